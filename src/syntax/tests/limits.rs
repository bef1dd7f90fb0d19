//! No text overflows the stack or panics.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::errors::FAULTS;
use super::grammar::{BLOCKS, EXPRESSIONS};
use super::{NESTING, outline};
use crate::syntax::ast::SyntaxError;
use crate::syntax::*;

/// Half of what a debug build may use, which leaves room for the callers.
const STACK: usize = 1 << 20;
const LONG: usize = 20_000;

fn errors_on_small_stack(text: String) -> Vec<SyntaxError> {
    let thread = std::thread::Builder::new().stack_size(STACK);
    let parse = move || parse_block(&text, NESTING).errors;
    thread.spawn(parse).unwrap().join().unwrap()
}

#[test]
fn nesting_is_allowed_up_to_the_limit() {
    for (before, open, core, close, after) in [
        ("x = ", "(", "1", ")", ""),
        ("x = ", "[", "1", "]", ""),
        ("x = ", "a or b and not c < d + e * -f(", "1", ")", ""),
        ("x = ", "'{", "1", "}'", ""),
        ("x = ", "if a { ", "1", " } else { 2 }", ""),
        ("x = ", "if ", "a", " { 1 } else { 2 }", ""),
        ("", "if a {\n", "f = 1", "\n}", ""),
        ("", "for a in b { ", "", " }", ""),
        ("let x: ", "list<", "int", ">", " = y"),
        ("let x: ", "fn() -> ", "int", "", " = y"),
    ] {
        let errors = |depth: usize| {
            let (open, close) = (open.repeat(depth), close.repeat(depth));
            errors_on_small_stack(format!("{before}{open}{core}{close}{after}"))
        };
        assert_eq!(errors(NESTING), [], "{open}");
        for depth in [NESTING + 1, LONG] {
            let errors = errors(depth);
            assert!(
                matches!(&errors[..], [only] if only.too_deep),
                "{open}: {errors:?}"
            );
        }
    }
}

#[test]
fn chains_have_no_limit() {
    for (before, link, after) in [
        ("x = ", "a + ", "1"),
        ("x = ", "a and b or ", "c"),
        ("x = ", "-", "a"),
        ("x = ", "not ", "a"),
        ("a", ".b[0](c)", ""),
        ("x = '", "{a} ", "'"),
        ("x = ", "if a { 1 } else ", "{ 2 }"),
        ("", "if a {} else ", "{}"),
    ] {
        let text = format!("{before}{}{after}", link.repeat(LONG));
        assert_eq!(errors_on_small_stack(text), [], "{link}");
    }
}

fn samples() -> Vec<&'static str> {
    let sound = BLOCKS.iter().chain(EXPRESSIONS).map(|(text, _)| *text);
    sound.chain(FAULTS.iter().map(|(text, ..)| *text)).collect()
}

/// A few samples, with characters dropped and put in.
fn mutated_action() -> impl Strategy<Value = String> {
    let letters: Vec<char> = "(){}[]'\"\\\n\r;#@/.,:=<>-+! 0e_sż“".chars().collect();
    let edit = (any::<Index>(), 0..4usize, prop::option::of(select(letters)));
    let lines = prop::collection::vec(select(samples()), 1..4);
    (lines, prop::collection::vec(edit, 0..6)).prop_map(|(lines, edits)| {
        let mut text: Vec<char> = lines.join("\n").chars().collect();
        for (place, dropped, added) in edits {
            let start = place.index(text.len() + 1);
            text.splice(start..text.len().min(start + dropped), added);
        }
        text.into_iter().collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mutated_actions_give_errors_within_the_text(text in mutated_action(), nesting in 1..8usize) {
        let block = parse_block(&text, nesting);
        // An error node with no error would let a broken action through.
        if block.errors.is_empty() && !text.contains('?') {
            prop_assert!(!outline::block(&block.tree).contains('?'));
        }
        let errors = [
            block.errors,
            parse_expression(&text, nesting).errors,
            parse_type(&text, nesting).errors,
            parse_parameter(&text, nesting).errors,
        ];
        for error in errors.iter().flatten() {
            prop_assert!(text.get(error.range.start..error.range.end).is_some());
            prop_assert!(!error.message.contains('\n'));
        }
    }
}
