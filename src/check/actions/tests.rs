//! What is refused, and that long or deep actions fit the stack.

use crate::check::check;
use crate::diagnostic::{Problem, Problems, Severity, SourceMap};
use crate::limits::Limits;
use crate::load::Files;
use crate::lower::lower;
use crate::model;
use crate::program::Program;

const WORLD: &str = "
world = 'w'
enums.mood = ['happy', 'sad']
constants.reach = 2.5
globals.score = 0
messages.Hit.fields.damage = { type = 'int', required = true }
functions.twice = { params = ['n: int'], returns = 'int', do = 'return n * 2' }
functions.cheat = { returns = 'bool', do = 'world.score += 1; return true' }
functions.relay = { returns = 'bool', do = 'return cheat()' }
components.health.fields.hp = 10
prefabs.pup.components.health = {}
entities.wolf = { count = 3, components.health = {} }
[components.subject]
fields = { n = 0, x = 0.0, mood.type = 'mood', at.type = 'vec2', bag.type = 'list<int>' }
methods.bump = 'n += 1'
";

/// The program and its errors, with `actions` under one key of a component.
fn compiled(key: &str, actions: &str) -> (Program, Vec<Problem>) {
    let text = format!("{WORLD}{key} = \"\"\"\n{actions}\n\"\"\"");
    let files = Files::new().with("w.toml", text);
    let (mut sources, mut problems) = (SourceMap::default(), Problems::default());
    let limits = Limits::default();
    let loaded = model::read(&files, "w.toml", &limits, &mut sources, &mut problems);
    let program = check(&loaded, sources, &Limits::default(), &mut problems);
    let mut errors = problems.into_vec();
    errors.retain(|problem| problem.code.severity() == Severity::Error);
    (program, errors)
}

#[test]
fn literals_take_their_type_from_their_surroundings() {
    for actions in [
        "print('happy' == mood and mood in ['sad', 'happy'])",
        "print([] == bag or none == self or 1.5 in [1, 2])",
        "let all: list<list<float>> = [[], [1], [2.5]]",
        "x = if n > 0 { 1 } else { 2.5 }",
        "let f: fn(int) -> int = 'twice'; n = f(2)",
        "let m: map<mood, fn()> = []; m['sad'] = 'bump'; schedule m[mood]() after 1s",
    ] {
        assert_eq!(compiled("on_attach", actions).1, [], "{actions}");
    }
}

#[test]
fn each_mistake_gives_one_error_that_says_what_to_do() {
    for (key, actions, words) in [
        ("on_attach", "n = n / 2", "`//`"),
        ("on_attach", "hp = 1", "health.hp"),
        ("on_attach", "health.hp += 1", "requires"),
        ("on_attach", "score += 1", "world.score"),
        ("on_attach", "reach = 1", "constant"),
        ("on_attach", "despawn(self)", "despawn self"),
        ("on_attach", "schedule bump() after 5", "5s"),
        ("on_attach", "schedule bump() every 1s - 1s", "zero"),
        ("on_attach", "send Hit to self", "damage"),
        ("on_attach", "send Hit(damag: 1) to self", "damage"),
        ("on_attach", "mood = 'hapy'", "happy"),
        ("on_attach", "let e = none; print(e.health.hp)", "entity"),
        ("on_attach", "print(@wolf[3])", "count = 3"),
        ("on_attach", "n = bump()", "no value"),
        ("on_attach", "abs(n)", "not used"),
        ("on.Hit", "msg.damage = 1", "copy"),
        ("on.Hit.if", "relay()", "relay"),
        ("on.Hit.if", "bag.pop() > 0", "bag"),
        ("on_create", "bump(); @wolf[0].health.hp = 1", "on_attach"),
    ] {
        let (_, errors) = compiled(key, actions);
        let [error] = &errors[..] else {
            panic!("{actions}: {errors:#?}");
        };
        let said = format!("{} {:?}", error.message, error.help);
        assert!(said.contains(words), "{actions}: {said}");
    }
}

#[test]
fn the_deepest_nesting_fits_the_stack() {
    let operators = "false or true and not 1 == 1 + 2 * -";
    for (open, core, close) in [
        (format!("if {operators}"), "1", " { 1 } else { 2 }"),
        (format!("[if {operators}"), "1", " { 1 } else { 2 }][0]"),
        ("1 + 2 * -abs(".to_owned(), "1", ")"),
        ("1 + 2 * -twice(".to_owned(), "1", ")"),
        (format!("{operators}[1, "), "true", "][0]"),
        (format!("{operators}len('{{"), "1", "}')"),
        (format!("{operators}abs("), "1", ")"),
    ] {
        let nested = |depth| format!("print({}{core}{})", open.repeat(depth), close.repeat(depth));
        let is_too_deep = |depth| {
            let (program, errors) = compiled("on_attach", &nested(depth));
            if errors.is_empty() {
                lower(&program, &Limits::default());
            }
            errors.iter().any(|error| error.code.name() == "limit")
        };
        assert!(
            (1..=Limits::default().nesting + 1).any(is_too_deep),
            "{open}"
        );
    }
}

#[test]
fn a_type_that_nests_without_end_is_one_error() {
    let lists = format!("let a = 1{}", "; let a = [a]".repeat(20_000));
    assert_eq!(compiled("on_attach", &lists).1.len(), 1);
}
