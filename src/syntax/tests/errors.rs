//! What is said about broken text, and what is kept of it.

use super::{NESTING, outline};
use crate::syntax::ast::SyntaxError;
use crate::syntax::*;

/// The text, the part that its one error points at, and words of the message or the help.
pub const FAULTS: &[(&str, &str, &str)] = &[
    ("if a && b &&\n c { f() }", "&&", "write `and`"),
    ("x = a || b", "||", "write `or`"),
    ("if !a { f() } else { g() }", "!", "write `not`"),
    ("if a = 1 { f() }", "=", "`==`"),
    ("x++\nf()", "++", "`+= 1`"),
    ("x--\ny = 1", "--", "`-= 1`"),
    ("x == 1", "x == 1", "to assign"),
    ("heal", "heal", "`heal()`"),
    ("print 'a'", "print", "`print(...)`"),
    ("sned M to e", "sned", "did you mean `send`"),
    ("if a {} elif b {\n}\nelse {}", "elif", "`else if`"),
    ("if a {}\nelif b {\n}\nelse {}", "elif", "`else if`"),
    ("while a < 3\n{\n f()\n}", "{", "line before"),
    ("if a then\n f()\nelse\n g()\nend", "then", "braces"),
    ("if a\n{\n f()\n}", "{", "line before"),
    ("for (i = 0; i < 3; i++) {\n}", "(", "`for x in list"),
    ("var x = 1", "var", "`let x = 1`"),
    ("let mut x = 1", "mut", "not needed"),
    ("let send = 1", "send", "reserved"),
    ("// don't\nf()", "//", "`#`"),
    ("-- note", "-", "`#`"),
    ("f() // note", "f() // note", "`#`"),
    ("x = 1 -- a note", "note", "`#`"),
    ("x = .5", ".5", "`0.5`"),
    ("x = 5.", "5.", "`5.0`"),
    ("x = 5sec", "5sec", "`5s`"),
    ("x = 5m", "5m", "`5min`"),
    ("x = 5 s", "s", "`5s`"),
    ("x = 1e3s", "1e3s", "exponent"),
    (
        "x = 9223372036854775808",
        "9223372036854775808",
        "too large",
    ),
    ("x = 1e999", "1e999", "too large"),
    ("x = a < b < c", "<", "do not chain"),
    ("x = a not in b", "not", "`not x in list`"),
    ("x = g is not a", "not", "`not guard is alert`"),
    ("x = self is a", "self", "component"),
    ("x = a\n and b", "and", "line before"),
    ("x = a +\nlet y = 1", "+", "expected a value after `+`"),
    ("x = if a { 1 }", "if", "`else`"),
    ("x = @wolf[i]/tail", "[i]", "`child("),
    ("x = @ a", "@", "no spaces"),
    ("send M(a: 1)\nf()", ")", "expected `to`"),
    ("send M e", "e", "expected `to`"),
    ("send M(1) to e", "1", "field"),
    ("broadcast M to e", "to", "`send`"),
    ("notify M with receipt after 1s", "after", "comes before"),
    ("let t = send M to e", "send", "without `after`"),
    ("schedule f after 1s", "f", "brackets"),
    ("schedule f()", ")", "`after` or `every`"),
    ("schedule f() every a after b", "after", "comes before"),
    ("f(spawn p)", "spawn", "whole right side"),
    ("x += schedule f() after 1s", "schedule", "whole right side"),
    ("spawn p(hp: 1)", "hp", "`(health.hp: 5)`"),
    ("goto 'a'", "'", "without quotes"),
    ("goto []", "[]", "no state"),
    ("print('a)\nprint('b')", "'", "never closed"),
    ("if a { print('b) }\nf()", "'", "never closed"),
    ("if a == 'b {\n f()\n}", "'", "never closed"),
    ("print('{a')", "{", "`{{`"),
    ("print('it's')", "s", r"`\'`"),
    ("print('a}')", "}", "`}}`"),
    ("print('{}')", "{}", "no value"),
    (r"print('\q')", r"\q", "escape"),
    ("print('{a:.18}')", ":.18", "17"),
    ("print('{a:.2f}')", ":", "`{x:.2}`"),
    ("print(“a”)", "“", "straight quotes"),
    ("x =\u{a0}1", "\u{a0}", "U+00A0"),
    ("f(a,\n b\ng()", "(", "never closed"),
    ("if a { x = [1 }\nf()", "[", "never closed"),
    ("if a { if b {\nf()", "{", "never closed"),
    ("f() }", "}", "closes nothing"),
];

fn assert_one(text: &str, errors: &[SyntaxError], place: &str, words: &str) {
    let [error] = errors else {
        panic!("{text}: {errors:#?}");
    };
    assert_eq!(
        &text[error.range.start..error.range.end],
        place,
        "{text}: {error:?}"
    );
    let said = format!("{} {}", error.message, error.help.as_deref().unwrap_or(""));
    assert!(said.contains(words) && !error.too_deep, "{text}: {said}");
}

#[test]
fn one_fault_gives_one_error() {
    for (text, place, words) in FAULTS {
        assert_one(text, &parse_block(text, NESTING).errors, place, words);
    }
}

#[test]
fn reading_resumes_after_each_fault() {
    let text = "let a: int = 1 +* 2\nf(b\nif c && d { e = ; g() }\nvar h = 1\nreturn 5.\nk()";
    let parsed = parse_block(text, NESTING);
    assert_eq!(
        outline::block(&parsed.tree),
        "let a: int = ?; ?; if ? {e = ?; call g()}; let h = ?; return ?; call k()"
    );
    assert_eq!(parsed.errors.len(), 6);
}

#[test]
fn a_guard_is_one_expression() {
    for (text, place, words) in [
        ("a = 1", "=", "`==`"),
        ("", "", "nothing"),
        ("a; b", ";", "end"),
    ] {
        let parsed = parse_expression(text, NESTING);
        assert_one(text, &parsed.errors, place, words);
        assert_eq!(outline::expr(&parsed.tree), "?");
    }
}

#[test]
fn a_broken_parameter_keeps_its_name() {
    for (text, place, words) in [
        ("a", "a", "`amount: int`"),
        ("a: map<int>", ">", "two types"),
        ("a: list<int", "int", "`>`"),
        ("a: Vec<int>", "Vec<", "`list<T>`"),
        ("a: fn(b: int)", "b", "only the types"),
    ] {
        let parsed = parse_parameter(text, NESTING);
        assert_one(text, &parsed.errors, place, words);
        assert_eq!(parsed.tree.unwrap().name.text, "a");
    }
    let text = "self: int";
    assert_one(
        text,
        &parse_parameter(text, NESTING).errors,
        "self",
        "reserved",
    );
}

#[test]
fn other_spellings_of_none_have_a_hint() {
    assert_eq!(foreign_name_hint("nil"), Some("write `none`"));
    assert_eq!(foreign_name_hint("hp"), None);
}
