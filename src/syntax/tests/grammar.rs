//! What sound text is read as.

use super::{NESTING, outline};
use crate::syntax::ast::{ExprKind, TextPart, TextRange};
use crate::syntax::*;

pub const EXPRESSIONS: &[(&str, &str)] = &[
    (
        "a or b and not c < d + e * -f.g",
        "(a or (b and (not (c < (d + (e * (-f.g)))))))",
    ),
    (
        "a - b + c * d // e % f / g",
        "(a - b + (c * d // e % f / g))",
    ),
    ("(a < b) == (not not c)", "((a < b) == (not not c))"),
    ("a--b - --7 // 2", "(a - (-b) - ((--7) // 2))"),
    ("-9223372036854775808", "-9223372036854775808"),
    (
        "[1_000, 1.5, 1e3, 2.5E-1, [],]",
        "[1000, 1.5, 1000.0, 0.25, []]",
    ),
    ("[250ms, 1.5s, 2min, 1h]", "[<250ms>, <1.5s>, <2min>, <1h>]"),
    (
        "3 frames + 1 frame * frame",
        "(<3 frames> + (<1 frame> * frame))",
    ),
    ("[self, msg.a, world.b]", "[SelfEntity, Msg.a, World.b]"),
    (
        "[sender, listener, none, true]",
        "[Sender, Listener, None, true]",
    ),
    (
        "@wolf[3]/tail.a[0](x).send()",
        "<@wolf[3]/tail>.a[0](x).send()",
    ),
    ("[@wolf[i], @wolf[1 + 2]]", "[<@wolf>[i], <@wolf>[(1 + 2)]]"),
    ("@a / b + @a/2 + @a/b", "((<@a> / b) + (<@a> / 2) + <@a/b>)"),
    ("x in a and e has b", "((x in a) and (e has b))"),
    (
        "g is a or e.g is return",
        "((g is a) or (g of e is return))",
    ),
    ("f(x).g is a", "(g of f(x) is a)"),
    (
        "if a { 1 } else if b { 2 } else { 3 } + 4",
        "((if a {1} else if b {2} else {3}) + 4)",
    ),
    (r#"'{{a}} # \n\t\\\'\"' + """#, "(«{a} # \n\t\\'\"» + «»)"),
    ("'{{{x:.2}}} ż'", "text(«{» x:2 «} ż»)"),
    (r#"'{f('a{b}', "}}")}'"#, "text(f(text(«a» b), «}»))"),
    (
        "'{if a { 'b' } else { 'c' }}'",
        "text((if a {«b»} else {«c»}))",
    ),
    ("\n a and # why\n b\n", "(a and b)"),
];

pub const BLOCKS: &[(&str, &str)] = &[
    (" ;\n# nothing", ""),
    (
        "let a: list<int>= []; a[0].x *= 2",
        "let a: list<int> = []; a[0].x *= 2",
    ),
    ("a =\r\n 1 +\r\n\r\n 2\r\nb()", "a = (1 + 2); call b()"),
    (
        "f(a\n, [b\n- c]\n)\n(g)()",
        "call f(a, [(b - c)]); call g()",
    ),
    (
        "if a { b() }\n# so\nelse if c {\n}\nelse { return }",
        "if a {call b()} else if c {} else {return}",
    ),
    (
        "a = if b {\n1\n}\nelse { 2 }\nreturn\nf()",
        "a = (if b {1} else {2}); return; call f()",
    ),
    (
        "for i in 0..n + 1 { for e in @a {} }",
        "for i in 0..(n + 1) {for e in <@a> {}}",
    ),
    (
        "goto a; goto [a, b]; goto previous",
        "goto [a]; goto [a, b]; goto previous",
    ),
    (
        "send M(a: 1, b: 2) to e after 1s with receipt",
        "send M(a: 1, b: 2) to e after <1s> with receipt",
    ),
    (
        "broadcast M; notify M(); cascade M to e",
        "broadcast M(); notify M(); cascade M() to e",
    ),
    (
        "send to to to after after; with = under",
        "send to() to to after after; with = under",
    ),
    (
        "t = schedule a[b](1) after c every d",
        "t = schedule a[b](1) after c every d",
    ),
    (
        "let t = notify M after d; cancel t",
        "let t = notify M() after d; cancel t",
    ),
    (
        "return spawn p(c.f: 1) under e",
        "return spawn p(c.f: 1) under e",
    ),
    (
        "attach c(f: 1) to e; attach c",
        "attach c(f: 1) to e; attach c()",
    ),
    ("detach c from e; detach c", "detach c from e; detach c"),
    ("listen M; unlisten M", "listen M; unlisten M"),
    ("observe a; unobserve b", "observe a; unobserve b"),
    (
        "despawn(a); despawn (a); a = spawn(1)",
        "call despawn(a); despawn a; a = spawn(1)",
    ),
    (
        "while = nil; elif(); let mut = 1",
        "while = nil; call elif(); let mut = 1",
    ),
    ("print('a\nb\r\nc')", "call print(«a\nb\nc»)"),
];

#[test]
fn expressions_group_as_documented() {
    for (text, expected) in EXPRESSIONS {
        let parsed = parse_expression(text, NESTING);
        assert_eq!(parsed.errors, [], "{text}");
        assert_eq!(outline::expr(&parsed.tree), *expected);
    }
}

#[test]
fn statements_are_read_as_documented() {
    for (text, expected) in BLOCKS {
        let parsed = parse_block(text, NESTING);
        assert_eq!(parsed.errors, [], "{text}");
        assert_eq!(outline::block(&parsed.tree), *expected);
    }
}

#[test]
fn types_and_parameters_are_read_whole() {
    for text in [
        "mood",
        "list<list<int>>",
        "map<mood, fn(int, string) -> fn()>",
    ] {
        let parsed = parse_type(text, NESTING);
        assert_eq!(parsed.errors, []);
        assert_eq!(outline::type_name(&parsed.tree), text);
        assert_eq!(parsed.tree.range, TextRange::new(0, text.len()));
    }
    let parameter = parse_parameter("to: list<int>", NESTING).tree.unwrap();
    assert_eq!(parameter.name.text, "to");
    assert_eq!(outline::type_name(&parameter.annotation), "list<int>");
}

#[test]
fn ranges_count_bytes_of_the_text_as_written() {
    let text = r"'ż\n{(a + b) * c}'";
    let ExprKind::Interpolated(parts) = parse_expression(text, NESTING).tree.kind else {
        panic!("not interpolated");
    };
    let TextPart::Value { value, .. } = &parts[1] else {
        panic!("not a value");
    };
    assert_eq!(&text[value.range.start..value.range.end], "(a + b) * c");
}

#[test]
fn names_are_of_any_script() {
    for name in ["_", "a1", "żółw", "e\u{301}", "हिन्दी", "狼"] {
        assert!(is_name(name), "{name}");
        assert_eq!(outline::expr(&parse_expression(name, NESTING).tree), name);
    }
    for other in ["", "1a", "a b", "a-b", "\u{301}", "🐺"] {
        assert!(!is_name(other), "{other}");
    }
    assert!(is_reserved("self") && !is_reserved("send") && !is_reserved("to"));
    assert!(is_verb("send") && !is_verb("self"));
}
