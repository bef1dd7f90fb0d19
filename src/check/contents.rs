//! What each template holds: its components with their values, and its subscriptions.

use std::hash::Hash;
use std::sync::Arc;

use super::Checker;
use super::entries::{Entries, Written};
use super::merge::{Layer, LayerId, Merged};
use super::names::{without_repeats, words};
use crate::diagnostic::{Code, Span};
use crate::model::{self, Raw, Table};
use crate::program::{ComponentId, Given, Group, MessageId, Owner, Part, Program, Reason};

/// How many broken exclusions are reported for one template.
const CONFLICTS_SHOWN: usize = 8;

/// What one entry says itself. It is read once, however often it is inherited.
#[derive(Default)]
struct Own {
    parts: Vec<Part>,
    without: Vec<(ComponentId, Span)>,
    listens: Vec<MessageId>,
    observes: Vec<Group>,
    is_doubtful: bool,
}

/// What a layer holds, with all that it inherits.
#[derive(Clone, Default)]
struct Contents {
    parts: Arc<[Part]>,
    listens: Arc<[MessageId]>,
    observes: Arc<[Group]>,
    /// Broken exclusions that have been reported.
    conflicts: Arc<[[ComponentId; 2]]>,
    is_doubtful: bool,
}

impl Checker<'_> {
    pub(super) fn fill_templates(&mut self, entries: &Entries, merged: &mut Merged) {
        let owns: Vec<Own> = entries.all.iter().map(|it| self.read_own(it)).collect();
        let mut present = vec![false; self.program.components.len()];
        let mut filled: Vec<Contents> = Vec::with_capacity(merged.layers.len());
        for layer in &merged.layers {
            let Some(entry) = layer.entry.filter(|_| !merged.allowance.is_spent()) else {
                filled.push(Contents::default());
                continue;
            };
            let (below, own) = (&filled[layer.below.index()], &owns[entry.index()]);
            let mut contents = stack(&self.program, below, own, &mut present);
            contents.is_doubtful |= layer.is_doubtful;
            let home = merged.homes[entry.index()].map(LayerId::index);
            match home.and_then(|home| filled.get(home)) {
                Some(home) => contents.conflicts = joined(&contents.conflicts, &home.conflicts),
                None => self.check_without(&entries[entry], own, below, &contents),
            }
            if layer.template.is_some() {
                self.check_conflicts(&entries[entry], own, &mut contents);
            }
            self.store(layer, &contents);
            let span = entries[entry].declared.span;
            merged
                .allowance
                .spend(cost(below, &contents), span, self.problems);
            filled.push(contents);
        }
        if merged.allowance.is_spent() {
            let templates = merged.layers.iter().filter_map(|layer| layer.template);
            self.doubts.templates.extend(templates);
            self.doubts.top_level = true;
        }
    }

    fn store(&mut self, layer: &Layer, contents: &Contents) {
        let Some(id) = layer.template else { return };
        let template = &mut self.program.templates[id.index()];
        template.parts = contents.parts.clone();
        template.listens = contents.listens.to_vec();
        template.observes = contents.observes.to_vec();
        if contents.is_doubtful {
            self.doubts.contents.insert(id);
        }
    }

    fn read_own(&mut self, written: &Written) -> Own {
        let mut own = Own::default();
        let Some(keys) = written.keys else { return own };
        for entry in &keys.components {
            self.read_part(entry, &mut own);
        }
        own.parts.sort_by_key(|part| part.component);
        own.parts.dedup_by_key(|part| part.component);
        for (word, span) in words(&keys.without) {
            let dropped = self.find_component(word, span).exact();
            own.without.extend(dropped.map(|id| (id, span)));
        }
        own.without.sort_unstable();
        own.is_doubtful |= own.without.len() < keys.without.len();
        own.listens = self.find_messages(&keys.listens);
        for (path, span) in words(&keys.observes) {
            own.observes
                .extend(self.find_entities(path, span).map(|found| found.group));
        }
        own
    }

    fn read_part(&mut self, entry: &model::Entry<Table<Raw>>, own: &mut Own) {
        let lookup = self.find_component(&entry.name, entry.span);
        own.is_doubtful |= lookup.exact().is_none();
        let Some(component) = lookup.or_guess() else {
            return;
        };
        let table = entry.value.get().filter(|table| !table.is_broken);
        let given = self.read_given(
            table.map_or(&[], |table| table),
            Owner::Component(component),
        );
        own.is_doubtful |= table.is_none() || !given.is_whole;
        own.parts.push(Part {
            component,
            reason: Reason::Written(entry.span),
            values: shared(given.values),
        });
    }

    fn check_without(&mut self, written: &Written, own: &Own, below: &Contents, after: &Contents) {
        let name_of = |id: ComponentId| &self.program[id].declared.name;
        for &(id, span) in &own.without {
            let name = name_of(id);
            if find(&below.parts, id).is_none() {
                if !after.is_doubtful {
                    let message = format!("`{}` does not inherit `{name}`", written.name);
                    self.problems
                        .report(Code::InvalidWithout, span, message)
                        .help("`without` drops only components that come from a prefab");
                }
            } else if let Some(Reason::RequiredBy(user)) =
                find(&after.parts, id).map(|it| it.reason)
            {
                let user = name_of(user);
                let message = format!("`{name}` cannot be dropped: `{user}` still requires it");
                self.problems
                    .report(Code::InvalidWithout, span, message)
                    .help(format!("keep it, or drop `{user}` too"));
            }
        }
    }

    fn check_conflicts(&mut self, written: &Written, own: &Own, contents: &mut Contents) {
        let parts = &contents.parts;
        let pairs = parts.iter().flat_map(|part| {
            let excluded = self.program[part.component].excludes.iter();
            let both = excluded.filter(|&&id| part.component < id && find(parts, id).is_some());
            both.map(|&other| [part.component, other])
        });
        let mut pairs: Vec<[ComponentId; 2]> = pairs.take(CONFLICTS_SHOWN).collect();
        pairs.retain(|pair| !contents.conflicts.contains(pair));
        if pairs.is_empty()
            || parts
                .iter()
                .any(|it| self.impossible.contains(&it.component))
        {
            return;
        }
        for &pair in &pairs {
            self.report_conflict(written, own, parts, pair);
        }
        contents.conflicts = joined(&contents.conflicts, &pairs);
    }

    fn report_conflict(
        &mut self,
        written: &Written,
        own: &Own,
        parts: &[Part],
        pair: [ComponentId; 2],
    ) {
        let name_of = |id: ComponentId| &self.program[id].declared.name;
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
        let problem = self.problems.report(Code::ExcludedComponent, span, message);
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

fn stack(program: &Program, below: &Contents, own: &Own, present: &mut [bool]) -> Contents {
    let keeps_parts = own.parts.is_empty() && own.without.is_empty();
    Contents {
        parts: if keeps_parts {
            below.parts.clone()
        } else {
            stack_parts(program, &below.parts, own, present).into()
        },
        listens: joined(&below.listens, &own.listens),
        observes: joined(&below.observes, &own.observes),
        conflicts: below.conflicts.clone(),
        is_doubtful: below.is_doubtful || own.is_doubtful,
    }
}

/// `present` is scratch space with a `false` for each component, and is left so.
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
            Ok(at) => parts[at].values = overridden(&parts[at].values, &part.values),
            Err(_) => parts.push(part.clone()),
        }
    }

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

fn overridden(earlier: &Arc<[Given]>, later: &Arc<[Given]>) -> Arc<[Given]> {
    if earlier.is_empty() || later.is_empty() {
        return if later.is_empty() { earlier } else { later }.clone();
    }
    let mut values = [&later[..], &earlier[..]].concat();
    values.sort_by_key(|given| given.field);
    values.dedup_by_key(|given| given.field);
    values.into()
}

fn joined<T: Copy + Eq + Hash>(earlier: &Arc<[T]>, later: &[T]) -> Arc<[T]> {
    if later.is_empty() {
        return earlier.clone();
    }
    without_repeats(earlier.iter().chain(later).copied()).into()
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
