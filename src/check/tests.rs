//! Checks of declarations that are easiest to state against the program's tables.

use std::fmt::Write;

use super::check;
use crate::diagnostic::{Problems, SourceMap};
use crate::limits::Limits;
use crate::load::Files;
use crate::model;
use crate::program::Program;
use crate::value::Value;

/// The program, and the code of each problem in order of place.
fn checked(text: &str) -> (Program, Vec<&'static str>) {
    let files = Files::new().with("w.toml", format!("world = 'w'\n{text}"));
    let (mut sources, mut problems) = (SourceMap::default(), Problems::default());
    let limits = Limits::default();
    let loaded = model::read(&files, "w.toml", &limits, &mut sources, &mut problems);
    let program = check(&loaded, sources, &Limits::default(), &mut problems);
    let mut found = problems.into_vec();
    found.sort_by_key(|problem| problem.span);
    (program, found.iter().map(|it| it.code.name()).collect())
}

fn codes(text: &str) -> Vec<&'static str> {
    checked(text).1
}

/// `first`, then a line for each number with the one before it.
fn chain(first: &str, length: usize, line: fn(usize, usize) -> String) -> String {
    (1..length).fold(first.to_owned(), |mut text, at| {
        write!(text, "\n{}", line(at, at - 1)).unwrap();
        text
    })
}

#[test]
fn a_shared_base_overrides_nobody() {
    let (program, codes) = checked(
        "components.item.fields = { weight = 0, size = 0 }
        components.shiny = {}
        prefabs.thing.components = { item = { weight = 1, size = 1 }, shiny = {} }
        prefabs.bag.extends = 'thing'
        prefabs.bag.components.item.weight = 5
        prefabs.bag.children.strap.extends = 'thing'
        prefabs.coat = { extends = 'thing', components.item.size = 7 }
        [entities.pack]
        extends = ['bag', 'coat']
        without = 'shiny'
        children.strap.components.item.weight = 2",
    );
    assert_eq!(codes, [""; 0]);
    let values = |path| -> Vec<Vec<Value>> {
        let found = program.find_path(&program.entities, path).unwrap();
        let parts = program[found.template].parts.iter();
        parts
            .map(|part| part.values.iter().map(|it| it.value.clone()).collect())
            .collect()
    };
    assert_eq!(values("pack"), [[Value::Int(5), Value::Int(7)]]);
    assert_eq!(
        values("pack/strap"),
        [vec![Value::Int(2), Value::Int(1)], vec![]]
    );
}

#[test]
fn a_fault_in_a_prefab_is_reported_once() {
    let codes = codes(
        "components.a = { excludes = 'b', fields.n = 0 }
        components.b = {}
        prefabs.other = {}
        prefabs.p = { components = { a.n = 'x', b = {} }, without = 'b' }
        entities.one.extends = 'p'
        entities.two = { extends = ['other', 'p'], components.a.n = 2 }",
    );
    assert_eq!(
        codes,
        ["type-mismatch", "excluded-component", "invalid-without"]
    );
}

#[test]
fn an_entity_fills_the_required_fields_of_inherited_children() {
    let world = "components.c.fields.n = { type = 'int', required = true }
        prefabs.p.children.kid.components.c = {}
        entities.e.extends = 'p'\n";
    assert_eq!(codes(world), ["missing-value"]);
    let filled = format!("{world}entities.e.children.kid.components.c.n = 1");
    assert_eq!(codes(&filled), [""; 0]);
}

#[test]
fn a_component_whose_requirements_clash_is_blamed_alone() {
    let codes = codes(
        "components.a.excludes = 'b'
        components.b = {}
        components.both.requires = ['a', 'b']
        components.more.requires = 'both'
        entities.e.components.more = {}",
    );
    assert_eq!(codes, ["excluded-component"]);
}

#[test]
fn charts_are_refused_for_each_kind_of_fault() {
    let cases = [
        ("states = { a = {}, b = {} }", "missing-initial"),
        ("states.a.done = ''", "invalid-handler"),
        ("states.a.always = { if = 'true' }", "invalid-handler"),
        ("states.a.always.to = 'a'", "always-cycle"),
        ("states.a.states.a = {}", "duplicate-name"),
        (
            "initial = ['a', 'b']\nstates = { a = {}, b = {} }",
            "invalid-target",
        ),
        (
            "initial = 'h'\nstates = { a = {}, h.type = 'history' }",
            "invalid-target",
        ),
    ];
    for (chart, code) in cases {
        assert_eq!(
            codes(&format!("[components.c]\n{chart}")),
            [code],
            "{chart}"
        );
    }
}

#[test]
fn a_cycle_of_always_with_a_way_out_is_accepted() {
    let chart = "[components.c]
        initial = 'a'
        states.end = {}
        states.a.always.to = 'b'\n";
    for way_out in [
        "states.b.always = [{ if = 'frame > 1', to = 'end' }, { to = 'a' }]",
        "states.b = { always.to = 'a', enter = 'goto end' }",
    ] {
        assert_eq!(codes(&format!("{chart}{way_out}")), [""; 0]);
    }
}

#[test]
fn long_chains_are_merged() {
    let first = "entities.e.extends = 'p19999'\nprefabs.mixin = {}\nprefabs.p0 = {}";
    let extends = chain(first, 20_000, |at, before| {
        format!("prefabs.p{at}.extends = ['mixin', 'p{before}', 'p0']")
    });
    assert_eq!(codes(&extends), [""; 0]);

    let first = "entities.e.components.c19999 = {}\ncomponents.c0 = {}";
    let (program, codes) = checked(&chain(first, 20_000, |at, before| {
        format!("components.c{at}.requires = 'c{before}'")
    }));
    assert_eq!(codes, [""; 0]);
    assert_eq!(program.templates[0].parts.len(), 20_000);
}

#[test]
fn sizes_are_refused_once_without_being_expanded() {
    let doubling = |at, before| {
        format!("prefabs.p{at}.children = {{ a.extends = 'p{before}', b.extends = 'p{before}' }}")
    };
    let first = "entities.e.extends = 'p59'\nprefabs.p0 = {}";
    assert_eq!(codes(&chain(first, 60, doubling)), ["limit"]);
    assert_eq!(codes(&chain("prefabs.p0 = {}", 2000, doubling)), ["limit"]);
}
