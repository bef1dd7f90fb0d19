//! Tests of reading TOML.

use super::*;

fn outline(text: &str) -> String {
    parse(text, FileId(0), 64, u64::MAX).unwrap().root.outline()
}

fn refusal(text: &str) -> Problem {
    parse(text, FileId(0), 64, u64::MAX).unwrap_err()
}

#[test]
fn entries_are_ordered_by_first_appearance() {
    let text = "[a.x.k]\n[b]\n[a.y]\n[a.x]\nn = 0x1_0\n[a]\nz = -1_0.5";
    assert_eq!(
        outline(text),
        "{a: {x: {k: {}, n: 16}, y: {}, z: -10.5}, b: {}}"
    );
}

#[test]
fn written_crlf_becomes_lf_and_escaped_crlf_stays() {
    let text = "a = \"\"\"\r\nx\r\ny\\r\\n\"\"\"\r\n";
    assert_eq!(outline(text), r#"{a: "x\ny\r\n"}"#);
}

#[test]
fn a_repeated_key_shows_both_places() {
    for text in [
        "k = 1\nk = 2",
        "k = 1\n'k' = 2",
        "[a.k]\nx = 1\n[b]\n[a.k]\nx = 1",
        "a = [{ k = 1, k = 2 }]",
        "k = { x = 1 }\nk.y = 2",
        "k = 1\n[k.y]",
        "k = 1\n[[k]]",
        "[[a]]\nk = 1\nk = 2\n[[a]]",
    ] {
        let problem = refusal(text);
        assert_eq!(problem.message, "`k` is written twice", "{text}");
        assert!(problem.span.range().contains(&text.rfind('k').unwrap()));
        assert_eq!(problem.related[0].0.range().start, text.find('k').unwrap());
    }
}

#[test]
fn syntax_errors_speak_to_authors() {
    for (text, message) in [
        ("a = 3s", "this value has no quotes"),
        ("a = idle", "this value has no quotes"),
        ("a =\n", "a value is missing here"),
        ("a = \"x\nb = 1", "this text is not closed"),
        ("a = '''x\nb = 1", "this text is not closed"),
        ("a = \"\\q\"", "this is not an escape that TOML knows"),
        ("żółw = 1", "this key needs quotes"),
        ("a b = 1", "this key has no `=` after it"),
        ("[a\nb = 1", "this header is not closed"),
        ("a = ['x' 'y']", "a comma is missing here"),
    ] {
        assert_eq!(refusal(text).message, message, "{text}");
    }
}

#[test]
fn values_that_no_world_holds_are_broken() {
    let text = "a = 9223372036854775808\nb = 12:30:00\nc = 1";
    let document = parse(text, FileId(0), 64, u64::MAX).unwrap();
    assert_eq!(document.root.outline(), "{a: broken, b: broken, c: 1}");
    assert_eq!(document.problems.len(), 2);
}

#[test]
fn every_kind_of_nesting_stops_past_the_limit() {
    let shapes: [fn(usize) -> String; 4] = [
        |n| format!("a = {}{}", "[".repeat(n), "]".repeat(n)),
        |n| format!("a = {}1.5{}", "{a=".repeat(n), "}".repeat(n)),
        |n| format!("{}a = 1", "a.".repeat(n)),
        |n| format!("[{}a]", "a.".repeat(n - 1)),
    ];
    for shape in shapes {
        assert!(
            parse(&shape(64), FileId(0), 64, u64::MAX).is_ok(),
            "{}",
            shape(64)
        );
        assert_eq!(refusal(&shape(65)).code, Code::Limit);
        assert_eq!(refusal(&shape(100_000)).code, Code::Limit);
    }
    let level = format!("{}a = {{", "a.".repeat(60));
    assert_eq!(
        refusal(&(level.repeat(60) + &"}".repeat(60))).code,
        Code::Limit
    );
}

#[test]
fn brackets_in_text_and_comments_are_not_nesting() {
    let noise = "[.{".repeat(99);
    let text = format!("# {noise}\na = \"\\\"{noise}\"\nb = ['''\n{noise}'''', '{noise}']");
    assert!(parse(&text, FileId(0), 64, u64::MAX).is_ok());
}

#[test]
fn a_header_comes_twice_only_within_a_list() {
    let once = "[e.a]\n[e.b]\n[[t]]\n";
    assert_eq!(refusal(&once.repeat(2)).message, "`a` is written twice");
    for sound in [
        "[[t]]\n[t.d]\n[[t]]\n[t.d]\n[z]",
        "[['t']]\n[t.d]\n[['t']]\n[t.d]\n[z]",
        "[[ t ]]\n['t'.d]\n[[t]]\n['t'.d]\n[z]",
        "a = [\n[1],\n[1],\n]\nb = '''\n[c]\n[c]\n'''\n[z]",
    ] {
        assert!(outline(sound).ends_with("z: {}}"), "{sound}");
    }
}

#[test]
fn a_radix_without_digits_is_no_number() {
    for text in ["a = 0x", "a = 0o", "a = 0b"] {
        let problems = parse(text, FileId(0), 64, u64::MAX).unwrap().problems;
        assert_eq!(problems[0].message, "this is not a number");
    }
}
