//! Tests of reading RON.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ron::{Number, Value};

use super::*;

const SAMPLE: &str = r##"#![enable(implicit_some)]
// A comment.
World(
    name: "out\"po\u{17c}\x41st\n", /* nested /* twice */ */
    r#raw.key: r#"say "hi""#,
    numbers: [1, -2, 0x1F, 1_000, 0.1, -1e3, .5, 7u8, inf],
    map: {"a": (1, 2.5), "b": (), "c": Some(Thing(on: true, off: None,))},
    żółw: (kind: final, letter: 'x', none: []),
)
"##;

fn refusal(text: &str) -> Problem {
    parse(text, FileId(0), 64, u64::MAX).unwrap_err()
}

#[test]
fn every_form_is_read() {
    let expected = concat!(
        r#"{name: "out\"pożAst\n", raw.key: "say \"hi\"", "#,
        "numbers: [1, -2, 31, 1000, 0.1, -1000.0, 0.5, 7, inf], ",
        "map: {a: [1, 2.5], b: (), c: {on: true, off: None}}, ",
        r#"żółw: {kind: "final", letter: "x", none: []}}"#,
    );
    assert_eq!(
        parse(SAMPLE, FileId(0), 64, u64::MAX)
            .unwrap()
            .root
            .outline(),
        expected
    );
}

#[test]
fn a_backslash_joins_lines_without_their_indent() {
    for text in ["(a: \"x\\\n   y\")", "(a: \"x\\\r\n\r\n\ty\")"] {
        let document = parse(text, FileId(0), 64, u64::MAX).unwrap();
        assert_eq!(document.root.outline(), r#"{a: "xy"}"#);
    }
}

#[test]
fn syntax_errors_have_their_place() {
    for (text, place, message) in [
        ("(a: 1 b: 2)", "b", "expected `,` or `)`, found `b`"),
        ("(a: b\"x\")", "b", "a world cannot hold bytes"),
        ("(a: br#\"x\"#)", "b", "a world cannot hold bytes"),
        ("(a: 3s)", "3s", "`3s` is not a number"),
        ("(a: [1,", "[", "this bracket is not closed"),
        (
            "(a: \"x\\q\")",
            "\\q",
            "this is not an escape that RON knows",
        ),
        (
            "(a: 'ab')",
            "'",
            "single quotes hold only one character in RON",
        ),
        (
            "(\"a\": 1)",
            "\"a\"",
            "a key between `(` and `)` cannot have quotes",
        ),
        ("() /* /* */", "/*", "this comment is not closed"),
        ("", "", "expected a value, but the file ends"),
    ] {
        let problem = refusal(text);
        assert_eq!(
            (&text[problem.span.range()], &*problem.message),
            (place, message)
        );
    }
}

#[test]
fn a_repeated_key_is_reported_and_reading_goes_on() {
    for others in [0, 50] {
        let others: String = (0..others).map(|n| format!("k{n}: 0, ")).collect();
        let text = format!("(a: 1, {others}a: 2, z: 99999999999999999999)");
        let document = parse(&text, FileId(0), 64, u64::MAX).unwrap();
        assert_eq!(document.root.pair("a").unwrap().value.outline(), "1");
        let [too_large, repeat] = &document.problems[..] else {
            panic!("{:?}", document.problems);
        };
        assert_eq!(too_large.code, Code::OutOfRange);
        assert_eq!(repeat.span.range().start, text.rfind('a').unwrap());
        assert_eq!(repeat.related[0].0.range(), 1..2);
    }
}

#[test]
fn nesting_stops_past_the_limit() {
    let nested = |open: &str, n| format!("(a: {}1{})", open.repeat(n), ")".repeat(n));
    assert!(parse(&nested("(a:", 64), FileId(0), 64, u64::MAX).is_ok());
    assert_eq!(refusal(&nested("(a:", 65)).code, Code::Limit);
    assert_eq!(refusal(&nested("Name(", 100_000)).code, Code::Limit);
    assert!(parse(&nested("Some(", 100_000), FileId(0), 64, u64::MAX).is_ok());
}

fn agrees(ours: &Node, theirs: &Value) -> bool {
    match (&ours.kind, theirs) {
        (_, Value::Option(Some(inner))) => agrees(ours, inner),
        (Kind::None, Value::Option(None)) => true,
        (Kind::Bool(a), Value::Bool(b)) => a == b,
        (Kind::Float(a), Value::Number(b @ (Number::F32(_) | Number::F64(_)))) => {
            *a == b.into_f64()
        }
        (Kind::Int(a), Value::Number(b)) => *a as f64 == b.into_f64(),
        (Kind::Text(a), Value::String(b)) => a == b,
        (Kind::Text(a), Value::Char(b)) => *a == b.to_string(),
        // `ron` forgets a bare word.
        (Kind::Text(_) | Kind::Empty, Value::Unit) => true,
        (Kind::Empty, Value::Seq(items)) => items.is_empty(),
        (Kind::List(a), Value::Seq(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b))
        }
        (Kind::Table(pairs), Value::Map(map)) => {
            map.len() == pairs.len()
                && pairs.iter().all(|pair| {
                    let value = map.get(&Value::String(pair.key.to_string()));
                    let value = value.or_else(|| map.get(&Value::Unit));
                    value.is_some_and(|value| agrees(&pair.value, value))
                })
        }
        _ => false,
    }
}

/// RON that no world can use: a range, bytes, or a key that is not text.
fn is_foreign(value: &Value) -> bool {
    match value {
        Value::Bytes(_) => true,
        Value::Option(Some(inner)) => is_foreign(inner),
        Value::Seq(items) => items.iter().any(is_foreign),
        Value::Map(map) => map.iter().any(|(key, value)| {
            let is_name = matches!(key, Value::String(key) if key != "start" && key != "end");
            !is_name || is_foreign(value)
        }),
        _ => false,
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn typos_are_judged_as_ron_judges_them(
        at in 0..SAMPLE.chars().count() - 2,
        removed in 0..3_usize,
        typed in prop::sample::select(Vec::from_iter("()[]{},:\"'\\/*#r_.-+e1xż “!".chars())),
        is_typed in prop::bool::weighted(0.8),
    ) {
        let mut letters: Vec<char> = SAMPLE.chars().collect();
        letters.splice(at..at + removed, is_typed.then_some(typed));
        let text = String::from_iter(letters);
        match (parse(&text, FileId(0), 64, u64::MAX), ron::from_str::<Value>(&text)) {
            (Ok(ours), Ok(theirs)) => {
                prop_assert!(!ours.problems.is_empty() || agrees(&ours.root, &theirs), "{text}");
            }
            (Err(problem), Ok(theirs)) => prop_assert!(is_foreign(&theirs), "{problem:?} {text}"),
            (Ok(_), Err(error)) => prop_assert!(false, "{error} {text}"),
            (Err(problem), Err(_)) => prop_assert!(text.get(problem.span.range()).is_some()),
        }
    }
}
