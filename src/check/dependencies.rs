//! `requires` and `excludes`, and the component order that follows from them.

use std::collections::HashSet;

use super::names::{Kind, Lookup, without_repeats, words};
use super::{Checker, Components, Declarations, Namespace, is_damaged};
use crate::diagnostic::{Code, Span};
use crate::digraph::Dependencies;
use crate::model::{self, Entry};
use crate::program::{Component, ComponentId, Names};

/// One component, and one that it says it excludes.
struct Exclusion {
    pair: [ComponentId; 2],
    span: Span,
}

/// Gives each component its ID and its requirements.
pub(super) fn declare_components<'a>(
    checker: &mut Checker<'a>,
) -> Declarations<'a, ComponentId, model::Component> {
    let entries = checker.distinct(Kind::Component, checker.entries(|file| &file.components));
    let (order, requires) = order_components(checker, &entries);
    let mut ids = vec![ComponentId::default(); entries.len()];
    for (id, &position) in order.iter().enumerate() {
        ids[position] = id.into();
    }

    let mut readable = Vec::new();
    for position in order {
        let (id, entry) = (ids[position], entries[position]);
        let written = entry.value.get();
        let component = Component {
            declared: checker.declared(Kind::Component, entry),
            requires: without_repeats(requires[position].iter().map(|&other| ids[other])),
            ..Component::default()
        };
        let lost_members = written.is_some_and(|it| {
            let lost_requires = it.requires.iter().any(|name| name.value.is_none());
            it.fields.is_broken || it.methods.is_broken || lost_requires
        });
        let is_redefined = checker.doubts.is_redefined(&component.declared);
        if is_damaged(&entry.value) || lost_members || is_redefined {
            checker.doubts.components.insert(id);
        }
        checker.program.components.push(component);
        checker.program.names.components.add(&entry.name, id);
        readable.extend(written.map(|written| (id, written)));
    }
    readable
}

/// The component order, and what each requires, all as positions in `entries`.
fn order_components(
    checker: &mut Checker,
    entries: &[&Entry<model::Component>],
) -> (Vec<usize>, Vec<Vec<usize>>) {
    let mut positions = Names::default();
    for (position, entry) in entries.iter().enumerate() {
        positions.add(&entry.name, position);
    }
    let scope = checker.doubts.top_level_scope(Kind::Component, &positions);
    let mut graph = Dependencies::new(entries.len());
    let mut requires = vec![Vec::new(); entries.len()];
    for (position, entry) in entries.iter().enumerate() {
        let listed = entry.value.get().map_or(&[][..], |it| &it.requires);
        for (word, span) in words(listed) {
            checker.mentions.note(Namespace::Components, word, span);
            let lookup = scope.find(word, span, checker.problems);
            // A guess brings names into scope, but is not blamed for a cycle.
            if let Lookup::Found(other) = lookup {
                graph.add(position, other, span);
            }
            requires[position].extend(lookup.or_guess());
        }
    }
    for cycle in graph.cycles() {
        let round = cycle.describe(|position| &entries[position].name);
        let message = format!("`requires` forms a cycle: {round}");
        checker
            .problems
            .report(Code::RequiresCycle, cycle.span(), message)
            .help("drop one of them: `self.health.hp` reaches a component without `requires`");
    }
    (graph.order(), requires)
}

/// Reports a component that is required, and so could not leave when its time is up.
pub(super) fn check_lasting(checker: &mut Checker, components: &Components) {
    let program = &checker.program;
    for &(id, written) in components {
        for (word, span) in words(&written.requires) {
            let Some(lasts) = program
                .names
                .components
                .get(word)
                .and_then(|it| program[it].lasts)
            else {
                continue;
            };
            let name = &program[id].declared.name;
            let message = format!("`{name}` cannot require `{word}`, because that has `lasts`");
            checker
                .problems
                .report(Code::MisplacedKey, span, message)
                .help(format!("attach it instead, and reach it as `self.{word}`"))
                .related(
                    checker.jobs[lasts.index()].span,
                    "it leaves after this long",
                );
        }
    }
}

pub(super) fn check_exclusions(checker: &mut Checker, components: &Components) {
    let mut exclusions = Vec::new();
    let mut seen = HashSet::new();
    for &(id, written) in components {
        for (word, span) in words(&written.excludes) {
            let Some(other) = checker.find_component(word, span).exact() else {
                continue;
            };
            if other == id {
                let message = format!("component `{word}` excludes itself");
                checker
                    .problems
                    .report(Code::ExcludedComponent, span, message);
            } else if seen.insert((id.min(other), id.max(other))) {
                checker.program.components[id.index()].excludes.push(other);
                checker.program.components[other.index()].excludes.push(id);
                let pair = [id, other];
                exclusions.push(Exclusion { pair, span });
            }
        }
    }
    for component in &mut checker.program.components {
        component.excludes.sort_unstable();
    }
    for batch in exclusions.chunks(u64::BITS as usize) {
        find_impossible_components(checker, batch);
    }
}

/// Finds components that need both sides of an exclusion. Each exclusion of the batch has a
/// bit, so one walk in component order follows them all.
fn find_impossible_components(checker: &mut Checker, batch: &[Exclusion]) {
    let mut needs = vec![[0_u64; 2]; checker.program.components.len()];
    for (bit, exclusion) in batch.iter().enumerate() {
        for (side, id) in exclusion.pair.into_iter().enumerate() {
            needs[id.index()][side] |= 1 << bit;
        }
    }
    let sides = batch.iter().flat_map(|exclusion| exclusion.pair);
    for at in sides.min().map_or(0, ComponentId::index)..needs.len() {
        let mut inherited = 0;
        for required in &checker.program.components[at].requires {
            let [one, other] = needs[required.index()];
            inherited |= one & other;
            needs[at] = [needs[at][0] | one, needs[at][1] | other];
        }
        let broken = needs[at][0] & needs[at][1];
        if broken != 0 && checker.impossible.insert(at.into()) && inherited == 0 {
            report_impossible(checker, at.into(), &batch[broken.trailing_zeros() as usize]);
        }
    }
}

fn report_impossible(checker: &mut Checker, id: ComponentId, exclusion: &Exclusion) {
    let declared = &checker.program[id].declared;
    let name = &declared.name;
    let [one, other] = exclusion.pair.map(|id| &checker.program[id].declared.name);
    let message = format!(
        "`{name}` can never be attached: it needs `{one}` and `{other}`, which exclude each other"
    );
    checker
        .problems
        .report(Code::ExcludedComponent, declared.span, message)
        .related(exclusion.span, format!("`{one}` excludes `{other}` here"));
}
