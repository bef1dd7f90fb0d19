//! The load order, and the mistakes in what mods say of each other.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::{Code, Problems, Span};
use crate::digraph::Dependencies;
use crate::model::{ModKeys, Text};

/// For each mod in load order, a bit for each that it is declared to go after, however indirectly.
pub(super) struct Precedence(Vec<Vec<u64>>);

impl Precedence {
    /// A mod that it does not know was put last on purpose.
    pub fn is_after(&self, later: usize, earlier: usize) -> bool {
        let Some(bits) = self.0.get(later) else {
            return earlier < later;
        };
        let word = bits.get(earlier / 64);
        word.is_some_and(|word| word >> (earlier % 64) & 1 == 1)
    }

    fn push(&mut self, firsts: impl Iterator<Item = usize>) {
        let mut bits = vec![0; self.0.len().div_ceil(64)];
        for first in firsts {
            bits[first / 64] |= 1 << (first % 64);
            for (word, more) in bits.iter_mut().zip(&self.0[first]) {
                *word |= more;
            }
        }
        self.0.push(bits);
    }
}

fn words(list: &[Text]) -> impl Iterator<Item = (&str, Span)> {
    list.iter().filter_map(|it| Some((it.as_str()?, it.span)))
}

/// The positions of the mods that can be loaded, in load order. `found` also has the names of any
/// that could not be read.
pub(super) fn decide(
    mods: &[ModKeys],
    found: &HashSet<&str>,
    problems: &mut Problems,
) -> (Vec<usize>, Precedence) {
    let mut positions = name_positions(mods, problems);
    let is_unfit = |&(_, &at): &(&&str, &usize)| !fits(mods, at, &positions, found, problems);
    let mut named: Vec<(&&str, &usize)> = positions.iter().collect();
    named.sort_by_key(|it| it.1);
    let unfit: Vec<&str> = named.into_iter().filter(is_unfit).map(|it| *it.0).collect();
    for name in unfit {
        positions.remove(name);
    }
    let mut kept: Vec<usize> = positions.values().copied().collect();
    kept.sort_unstable();

    let mut graph = Dependencies::new(mods.len());
    for &at in &kept {
        let keys = &mods[at];
        let partners = keys.with.iter().map(|it| (it.name.as_str(), it.span));
        let there = |(name, span)| Some((*positions.get(name)?, span));
        let firsts = words(&keys.needs).chain(words(&keys.after)).chain(partners);
        for (first, span) in firsts.filter_map(there) {
            graph.add(at, first, span);
        }
        for (later, span) in words(&keys.before).filter_map(there) {
            graph.add(later, at, span);
        }
    }
    report_cycles(mods, &graph, problems);

    let mut order = graph.eager_order();
    order.retain(|at| kept.binary_search(at).is_ok());
    let mut places = vec![0; mods.len()];
    let mut precedence = Precedence(Vec::new());
    for (place, &at) in order.iter().enumerate() {
        places[at] = place;
        precedence.push(graph.direct(at).map(|first| places[first]));
    }
    (order, precedence)
}

fn name_of(keys: &ModKeys) -> Option<(&str, Span)> {
    words(keys.name.as_slice()).find(|(name, _)| !name.is_empty())
}

fn name_positions<'a>(mods: &'a [ModKeys], problems: &mut Problems) -> HashMap<&'a str, usize> {
    let mut positions = HashMap::new();
    for (at, keys) in mods.iter().enumerate() {
        let Some((name, span)) = name_of(keys) else {
            continue;
        };
        let first = *positions.entry(name).or_insert(at);
        if let Some((_, first)) = name_of(&mods[first]).filter(|_| first != at) {
            let message = format!("two mods are named `{name}`");
            problems
                .report(Code::DuplicateName, span, message)
                .related(first, "the other is here")
                .help("leave one out, or give it another name");
        }
    }
    positions
}

/// Reports what a mod needs and lacks, and what it excludes and meets. Gives whether there was none.
fn fits(
    mods: &[ModKeys],
    at: usize,
    positions: &HashMap<&str, usize>,
    found: &HashSet<&str>,
    problems: &mut Problems,
) -> bool {
    let errors = problems.errors();
    for (name, span) in words(&mods[at].needs).filter(|it| !found.contains(it.0)) {
        let others = mods.iter().filter_map(name_of).map(|it| it.0);
        let own = name_of(&mods[at]).map(|it| it.0);
        let nearest = problems.nearest(name, others.filter(|&it| Some(it) != own));
        let message = format!("it needs the mod `{name}`, which is not there");
        problems
            .report(Code::MissingMod, span, message)
            .help("load that mod too, or leave this one out")
            .suggest(nearest);
    }
    for (name, span) in words(&mods[at].excludes) {
        if let Some((_, other)) = positions.get(name).and_then(|&it| name_of(&mods[it])) {
            let message = format!("it cannot be loaded together with the mod `{name}`");
            problems
                .report(Code::ExcludedMod, span, message)
                .related(other, "that mod is here")
                .help("leave one of the two out");
        }
    }
    problems.errors() == errors
}

fn report_cycles(mods: &[ModKeys], graph: &Dependencies, problems: &mut Problems) {
    for cycle in graph.cycles() {
        let round = cycle.describe(|at| name_of(&mods[at]).map_or("", |it| it.0));
        let message = format!("each of these mods has to go after the next, in a cycle: {round}");
        let problem = problems.report(Code::ModCycle, cycle.span(), message);
        problem.help("take one of them out of a `needs`, `after`, `before` or `with`");
        for &(_, span) in cycle.steps.iter().skip(1).take(3) {
            problem.related(span, "the cycle goes on here");
        }
    }
}
