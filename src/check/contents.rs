//! What each template holds: its components with their values, and its subscriptions.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;

use super::amendments::{Amending, Step};
use super::entries::{Entries, EntryId, Written};
use super::merge::{Layer, LayerId, Merged};
use super::names::{without_repeats, words};
use super::{Checker, edits, given, paths};
use crate::diagnostic::{Code, Span};
use crate::model::{self, Raw, Table};
use crate::program::{ComponentId, Given, MessageId, Observed, Owner, Part, Program, Reason};

/// How many broken exclusions are reported for one template.
const CONFLICTS_SHOWN: usize = 8;

/// What one entry says itself. It is read once, however often it is inherited.
#[derive(Default)]
struct Own {
    parts: Vec<Part>,
    without: Vec<(ComponentId, Span)>,
    listens: Vec<MessageId>,
    observes: Vec<Observed>,
    edits: edits::Edits,
    is_doubtful: bool,
    doubted: Vec<ComponentId>,
}

impl Own {
    /// About the work of applying it, in the units of the allowance.
    fn size(&self) -> usize {
        let values: usize = self.parts.iter().map(|part| part.values.len()).sum();
        let subscriptions = (self.listens.len() + self.observes.len()) / 2;
        self.parts.len() + values + self.without.len() + subscriptions
    }
}

/// What a layer holds, with all that it inherits.
#[derive(Clone, Default)]
pub(super) struct Contents {
    pub parts: Arc<[Part]>,
    pub listens: Arc<[MessageId]>,
    pub observes: Arc<[Observed]>,
    /// Broken exclusions that have been reported.
    conflicts: Arc<[[ComponentId; 2]]>,
    /// It may have other components.
    pub is_doubtful: bool,
    /// The components that may have other values.
    pub doubted: Arc<[ComponentId]>,
}

impl Contents {
    pub fn is_whole(&self) -> bool {
        !self.is_doubtful && self.doubted.is_empty()
    }

    pub fn doubt(&mut self, component: ComponentId) {
        self.doubted = joined(&self.doubted, [&component]);
    }
}

pub(super) fn fill_templates<'a>(
    checker: &mut Checker<'a>,
    entries: &Entries<'a>,
    merged: &mut Merged,
) {
    let owns: Vec<Own> = entries.all.iter().map(|it| read_own(checker, it)).collect();
    let mut present = vec![false; checker.program.components.len()];
    let is_needed = needed_layers(merged, entries, &owns);
    let mut amendments: Vec<Vec<Step>> = owns.iter().map(|_| Vec::new()).collect();
    let mut filled = vec![Contents::default(); merged.layers.len()];
    for (at, layer) in merged.layers.iter().enumerate() {
        let is_wanted = is_needed[at] && !merged.allowance.is_spent();
        let Some(entry) = layer.entry.filter(|_| is_wanted) else {
            continue;
        };
        let (below, added) = entries_since_needed(&merged.layers, &is_needed, at);
        let (below, own) = (&filled[below], &owns[entry.index()]);
        let run: Vec<&Own> = added.iter().map(|entry| &owns[entry.index()]).collect();
        let mut contents = stack(&checker.program, below, &run, &mut present);
        contents.is_doubtful |= layer.is_doubtful;
        own.edits.apply(checker, entries[entry].name, &mut contents);
        let is_home = merged.homes[entry.index()] == Some(LayerId::from(at));
        let mut amending = Amending {
            name: entries[entry].name,
            below,
            contents: &mut contents,
            present: &mut present,
            span: entries[entry].declared.span,
        };
        match &mut amendments[entry.index()] {
            steps if is_home => *steps = amending.judge(checker, entries[entry].amendments()),
            steps => steps.iter().for_each(|step| amending.apply(checker, step)),
        }

        // What was reported where an entry is written is not reported where it is inherited.
        let homes = added.iter().filter_map(|entry| merged.homes[entry.index()]);
        let reported = homes.flat_map(|home| &filled[home.index()].conflicts[..]);
        contents.conflicts = joined(&contents.conflicts, reported);
        if is_home {
            check_without(checker, &entries[entry], own, below, &contents);
        }
        if layer.template.is_some() {
            check_conflicts(checker, &entries[entry], own, &mut contents);
        }
        store(checker, layer, &contents);

        let passed_over = run.iter().rev().skip(1).map(|own| own.size());
        let cost = cost(below, &contents) + passed_over.sum::<usize>();
        let span = entries[entry].declared.span;
        merged.allowance.spend(cost, span, checker.problems);
        filled[at] = contents;
    }
    if merged.allowance.is_spent() {
        let templates = merged.layers.iter().filter_map(|layer| layer.template);
        checker.doubts.templates.extend(templates);
        checker.doubts.top_level = true;
    }
}

fn store(checker: &mut Checker, layer: &Layer, contents: &Contents) {
    let Some(id) = layer.template else { return };
    let template = &mut checker.program.templates[id.index()];
    template.parts = contents.parts.clone();
    template.listens = contents.listens.to_vec();
    template.observes = contents.observes.to_vec();
    if contents.is_doubtful {
        checker.doubts.contents.insert(id);
    }
    let doubted = contents.doubted.iter().map(|&component| (id, component));
    checker.doubts.values.extend(doubted);
}

fn read_own<'a>(checker: &mut Checker<'a>, written: &Written<'a>) -> Own {
    let mut own = Own::default();
    let Some(keys) = written.keys else { return own };
    for entry in &keys.components {
        read_part(checker, entry, &mut own);
    }
    own.parts.sort_by_key(|part| part.component);
    own.parts.dedup_by_key(|part| part.component);
    for (word, span) in words(&keys.without) {
        let dropped = checker.find_component(word, span).exact();
        own.without.extend(dropped.map(|id| (id, span)));
    }
    own.without.sort_unstable();
    own.is_doubtful |= own.without.len() < keys.without.len();
    own.listens = checker.find_messages(&keys.listens);
    for (path, span) in words(&keys.observes) {
        own.observes
            .extend(paths::read_observed(checker, path, span));
    }
    for &(edit, written) in &written.edits {
        own.edits.read(checker, edit, written);
    }
    own
}

fn read_part<'a>(checker: &mut Checker<'a>, entry: &'a model::Entry<Table<Raw>>, own: &mut Own) {
    let lookup = checker.find_component(&entry.name, entry.span);
    own.is_doubtful |= lookup.exact().is_none();
    let Some(component) = lookup.or_guess() else {
        return;
    };
    let table = entry.value.get().filter(|table| !table.is_broken);
    let given = given::read_given(
        checker,
        table.map_or(&[], |table| table),
        Owner::Component(component),
    );
    if table.is_none() || !given.is_whole {
        own.doubted.push(component);
    }
    own.edits.values.extend(given.changes);
    own.parts.push(Part {
        component,
        reason: Reason::Written(entry.span),
        values: shared(given.values),
    });
}

fn check_without(
    checker: &mut Checker,
    written: &Written,
    own: &Own,
    below: &Contents,
    after: &Contents,
) {
    for &(id, span) in &own.without {
        if find(&below.parts, id).is_some() {
            check_not_required(checker, &after.parts, id, span);
        } else if !after.is_doubtful {
            let name = &checker.program[id].declared.name;
            let message = format!("`{}` does not inherit `{name}`", written.name);
            checker
                .problems
                .report(Code::InvalidWithout, span, message)
                .help("`without` drops only components that come from a prefab");
        }
    }
}

/// Reports a component that has been dropped, but is back because another requires it.
pub(super) fn check_not_required(
    checker: &mut Checker,
    parts: &[Part],
    id: ComponentId,
    span: Span,
) {
    if let Some(Reason::RequiredBy(user)) = find(parts, id).map(|it| it.reason) {
        let [name, user] = [id, user].map(|id| &checker.program[id].declared.name);
        let message = format!("`{name}` cannot be dropped: `{user}` still requires it");
        checker
            .problems
            .report(Code::InvalidWithout, span, message)
            .help(format!("keep it, or drop `{user}` too"));
    }
}

fn check_conflicts(checker: &mut Checker, written: &Written, own: &Own, contents: &mut Contents) {
    let parts = &contents.parts;
    let pairs = parts.iter().flat_map(|part| {
        let excluded = checker.program[part.component].excludes.iter();
        let both = excluded.filter(|&&id| part.component < id && find(parts, id).is_some());
        both.map(|&other| [part.component, other])
    });
    let mut pairs: Vec<[ComponentId; 2]> = pairs.take(CONFLICTS_SHOWN).collect();
    pairs.retain(|pair| !contents.conflicts.contains(pair));
    if pairs.is_empty()
        || parts
            .iter()
            .any(|it| checker.impossible.contains(&it.component))
    {
        return;
    }
    for &pair in &pairs {
        report_conflict(checker, written, own, parts, pair);
    }
    contents.conflicts = joined(&contents.conflicts, &pairs);
}

fn report_conflict(
    checker: &mut Checker,
    written: &Written,
    own: &Own,
    parts: &[Part],
    pair: [ComponentId; 2],
) {
    let name_of = |id: ComponentId| &checker.program[id].declared.name;
    let origins = pair.map(|id| origin(parts, id));
    let own_origins = origins
        .iter()
        .flatten()
        .filter(|it| find(&own.parts, it.0).is_some());
    let span = own_origins
        .map(|it| it.1)
        .max()
        .unwrap_or(written.declared.span);
    let [one, other] = pair.map(name_of);
    let name = written.name;
    let message = format!("`{name}` has both `{one}` and `{other}`, which exclude each other");
    let problem = checker
        .problems
        .report(Code::ExcludedComponent, span, message);
    for (id, origin) in pair.into_iter().zip(origins) {
        let Some((cause, place)) = origin else {
            continue;
        };
        if cause != id {
            problem.help(format!("`{}` requires `{}`", name_of(cause), name_of(id)));
        }
        if place != span {
            problem.related(place, format!("`{}` comes from here", name_of(id)));
        }
    }
}

pub(super) fn find(parts: &[Part], component: ComponentId) -> Option<&Part> {
    let at = parts.binary_search_by_key(&component, |part| part.component);
    at.ok().map(|at| &parts[at])
}

/// The written component that brought one in, and where it is written.
fn origin(parts: &[Part], mut component: ComponentId) -> Option<(ComponentId, Span)> {
    loop {
        match find(parts, component)?.reason {
            Reason::Written(span) => return Some((component, span)),
            Reason::RequiredBy(user) => component = user,
        }
    }
}

/// The layers whose contents are worked out: those that are read, and those where stacks branch.
/// Doing it for each would be quadratic in the number of a prefab's bases.
fn needed_layers(merged: &Merged, entries: &Entries, owns: &[Own]) -> Vec<bool> {
    let has_template = merged.layers.iter().map(|layer| layer.template.is_some());
    let mut is_needed: Vec<bool> = has_template.collect();
    let mut is_built_on = vec![false; is_needed.len()];
    for layer in &merged.layers {
        let below = layer.below.index();
        is_needed[below] |= layer.entry.is_none() || is_built_on[below];
        is_built_on[below] = true;
    }
    for (at, layer) in merged.layers.iter().enumerate() {
        let Some(entry) = layer.entry else { continue };
        // A mod can put back what the entry inherits.
        let is_amended = !entries[entry].amendments().is_empty();
        is_needed[layer.below.index()] |= is_amended;
        is_needed[at] |= is_amended || !owns[entry.index()].edits.is_empty();
    }
    for (own, home) in owns.iter().zip(&merged.homes) {
        let Some(home) = home else { continue };
        is_needed[home.index()] = true;
        // `without` is checked against what is inherited.
        is_needed[merged.layers[home.index()].below.index()] |= !own.without.is_empty();
    }
    is_needed
}

/// The nearest needed layer below one, and the entries from there up to it, lowest first.
fn entries_since_needed(layers: &[Layer], is_needed: &[bool], top: usize) -> (usize, Vec<EntryId>) {
    let mut entries = Vec::from_iter(layers[top].entry);
    let mut below = layers[top].below.index();
    while !is_needed[below] {
        entries.extend(layers[below].entry);
        below = layers[below].below.index();
    }
    entries.reverse();
    (below, entries)
}

/// Applies entries in turn.
fn stack(program: &Program, below: &Contents, run: &[&Own], present: &mut [bool]) -> Contents {
    let changes_parts = |own: &&Own| !own.parts.is_empty() || !own.without.is_empty();
    let changing: Vec<&Own> = run.iter().copied().filter(changes_parts).collect();
    let parts = match changing.split_last() {
        None => below.parts.clone(),
        Some((last, [])) => stack_parts(program, &below.parts, last, present).into(),
        Some((last, earlier)) => stack_parts(
            program,
            &written_parts(&below.parts, earlier),
            last,
            present,
        )
        .into(),
    };
    Contents {
        parts,
        listens: joined(&below.listens, run.iter().flat_map(|own| &own.listens)),
        observes: joined(&below.observes, run.iter().flat_map(|own| &own.observes)),
        conflicts: below.conflicts.clone(),
        is_doubtful: below.is_doubtful || run.iter().any(|own| own.is_doubtful),
        doubted: joined(&below.doubted, run.iter().flat_map(|own| &own.doubted)),
    }
}

/// The parts after some entries, in component order, less those that are only required.
fn written_parts(below: &[Part], run: &[&Own]) -> Vec<Part> {
    let mut writings: BTreeMap<ComponentId, Vec<&Part>> = BTreeMap::new();
    for part in below {
        if let Reason::Written(_) = part.reason {
            writings.insert(part.component, vec![part]);
        }
    }
    for own in run {
        for (dropped, _) in &own.without {
            writings.remove(dropped);
        }
        for part in &own.parts {
            writings.entry(part.component).or_default().push(part);
        }
    }
    let merge = |parts: Vec<&Part>| Part {
        values: overridden(parts.iter().map(|part| &part.values)),
        ..parts[0].clone()
    };
    writings.into_values().map(merge).collect()
}

fn stack_parts(program: &Program, below: &[Part], own: &Own, present: &mut [bool]) -> Vec<Part> {
    let is_kept = |part: &&Part| {
        let dropped = own.without.binary_search_by_key(&part.component, |it| it.0);
        matches!(part.reason, Reason::Written(_)) && dropped.is_err()
    };
    let mut parts = Vec::with_capacity(below.len() + own.parts.len());
    parts.extend(below.iter().filter(is_kept).cloned());
    let inherited = parts.len();
    for part in &own.parts {
        match parts[..inherited].binary_search_by_key(&part.component, |it| it.component) {
            Ok(at) => parts[at].values = overridden([&parts[at].values, &part.values].into_iter()),
            Err(_) => parts.push(part.clone()),
        }
    }
    with_requirements(program, parts, present)
}

/// Adds what some parts require, and sorts them all. `present` is scratch space with a `false` for
/// each component, and is left so.
pub(super) fn with_requirements(
    program: &Program,
    mut parts: Vec<Part>,
    present: &mut [bool],
) -> Vec<Part> {
    for part in &parts {
        present[part.component.index()] = true;
    }
    let mut next = 0;
    while let Some(user) = parts.get(next).map(|part| part.component) {
        for &component in &program[user].requires {
            if !std::mem::replace(&mut present[component.index()], true) {
                parts.push(Part {
                    component,
                    reason: Reason::RequiredBy(user),
                    values: Arc::default(),
                });
            }
        }
        next += 1;
    }
    for part in &parts {
        present[part.component.index()] = false;
    }
    parts.sort_by_key(|part| part.component);
    parts
}

/// Each field's value from the last list that has one.
fn overridden<'a>(lists: impl DoubleEndedIterator<Item = &'a Arc<[Given]>>) -> Arc<[Given]> {
    let lists: Vec<_> = lists.rev().filter(|list| !list.is_empty()).collect();
    if let [only] = lists[..] {
        return only.clone();
    }
    let mut values: Vec<Given> = lists.iter().flat_map(|list| list.iter().cloned()).collect();
    values.sort_by_key(|given| given.field);
    values.dedup_by_key(|given| given.field);
    shared(values)
}

fn joined<'a, T: Copy + Eq + Hash + 'a>(
    earlier: &Arc<[T]>,
    later: impl IntoIterator<Item = &'a T>,
) -> Arc<[T]> {
    let mut later = later.into_iter().copied().peekable();
    if later.peek().is_none() {
        return earlier.clone();
    }
    without_repeats(earlier.iter().copied().chain(later)).into()
}

/// An empty one is not allocated.
fn shared<T>(items: Vec<T>) -> Arc<[T]> {
    if items.is_empty() {
        Arc::default()
    } else {
        items.into()
    }
}

/// About how much memory a layer takes beyond what it shares with the one below.
fn cost(below: &Contents, contents: &Contents) -> usize {
    let subscriptions = (contents.listens.len() + contents.observes.len()) / 2;
    let subscriptions = subscriptions + contents.doubted.len();
    if Arc::ptr_eq(&below.parts, &contents.parts) {
        return subscriptions;
    }
    let is_new = |part: &&Part| Arc::strong_count(&part.values) == 1;
    let values = contents
        .parts
        .iter()
        .filter(is_new)
        .map(|it| it.values.len());
    subscriptions + contents.parts.len() + values.sum::<usize>()
}
