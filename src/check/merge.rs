//! Merges the shape of prefabs and entities: their children, counts and order.
//!
//! A merged thing is a stack of layers, each of them one entry on top of the layer below. Stacks
//! share their lower layers and their children, so inheriting costs only what it changes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Checker;
use super::allowance::Allowance;
use super::entries::{Entries, EntryId, Written};
use super::trie::{Trie, Tries};
use crate::diagnostic::{Code, Span};
use crate::program::{Child, Children, Prefab, PrefabId, Template, TemplateId};
use crate::value::id;

id! {
    /// An entry on top of what it inherits. A layer comes after all that it is made from.
    LayerId
}

/// Nothing at all: the bottom of every stack.
const EMPTY: LayerId = LayerId(0);

/// Stands for the slot of a child that a mod has removed.
const REMOVED: u32 = u32::MAX;

/// What merging may cost, in units of about the memory of one component of a template.
const ALLOWANCE: usize = 8_000_000;
const ALLOWANCE_PER_PREFAB_ENTRY: usize = 64;
const ALLOWANCE_PER_ENTITY_ENTRY: usize = 512;
const LAYER_COST: usize = 8;
const CHILD_COST: usize = 4;

#[derive(Clone, Default)]
pub(super) struct Layer {
    pub below: LayerId,
    /// `None` for the empty layer.
    pub entry: Option<EntryId>,
    /// Only a layer that tops some stack has one.
    pub template: Option<TemplateId>,
    /// A part of it, or of a layer below, was not understood.
    pub is_doubtful: bool,
    /// The prefabs in its stack, as keys.
    applied: Trie,
    /// From the number of a child's name to its index in `Merger::slots`.
    children: Trie,
    child_count: u32,
    order: i64,
    own_clock: bool,
    /// What the entries in its stack that are not prefabs extend.
    bases: Arc<[PrefabId]>,
    /// How many levels its descendants span.
    height: usize,
    /// Descendants were dropped for being too deep, which has been reported.
    is_cut: bool,
}

/// A child within a layer.
#[derive(Clone, Copy)]
struct Slot {
    /// Among its siblings. Overriding a child does not move it.
    position: u32,
    /// The last entry that was written for it, and the last with `doc` or `was`.
    entry: EntryId,
    notes: EntryId,
    count: Option<u32>,
    layer: LayerId,
}

pub(super) struct Merged {
    pub layers: Vec<Layer>,
    /// For each entry, its layer where it is written rather than where it is inherited.
    pub homes: Vec<Option<LayerId>>,
    pub allowance: Allowance,
}

struct Merger<'a, 'b> {
    checker: &'b mut Checker<'a>,
    entries: &'b Entries<'a>,
    merged: Merged,
    prefab_sets: Tries,
    child_maps: Tries,
    /// A number for each name that some child has.
    child_names: HashMap<&'a str, usize>,
    slots: Vec<Slot>,
    /// The cached results of [`Self::apply`].
    known: HashMap<(LayerId, EntryId), LayerId>,
    /// The layer shared by all entries that extend one prefab and add nothing.
    instances: HashMap<PrefabId, LayerId>,
    /// The places where mods remove a child that the entry inherits, and does not only write itself.
    disinherited: HashSet<Span>,
}

/// Makes every template, still without components and subscriptions.
pub(super) fn merge_entries<'a>(checker: &mut Checker<'a>, entries: &Entries<'a>) -> Merged {
    let shares = entries.all.iter().map(|written| match written.within {
        Some(_) => ALLOWANCE_PER_PREFAB_ENTRY,
        None => ALLOWANCE_PER_ENTITY_ENTRY,
    });
    let mut child_names = HashMap::new();
    for &child in entries.all.iter().flat_map(|written| &written.children) {
        let next = child_names.len();
        child_names.entry(entries[child].name).or_insert(next);
    }
    let mut merger = Merger {
        checker,
        entries,
        merged: Merged {
            layers: vec![Layer::default()],
            homes: vec![None; entries.all.len()],
            allowance: Allowance::new(shares.fold(ALLOWANCE, usize::saturating_add)),
        },
        prefab_sets: Tries::new(entries.prefabs.len()),
        child_maps: Tries::new(child_names.len()),
        child_names,
        slots: Vec::new(),
        known: HashMap::new(),
        instances: HashMap::new(),
        disinherited: HashSet::new(),
    };
    merger.merge_prefabs();
    merger.merge_entities();
    let merged = merger.merged;
    checker.doubts.top_level |= merged.allowance.is_spent();
    merged
}

impl<'a> Merger<'a, '_> {
    fn merge_prefabs(&mut self) {
        let entries = self.entries;
        let mut layers = vec![EMPTY; entries.prefabs.len()];
        for prefab in &entries.prefab_order {
            layers[prefab.index()] = self.apply(EMPTY, entries.prefabs[prefab.index()], 1);
        }
        for (&entry, layer) in entries.prefabs.iter().zip(layers) {
            let prefab = Prefab {
                declared: entries[entry].declared.clone(),
                template: self.template(layer),
                extends: bases(&entries[entry]),
            };
            self.checker.program.prefabs.push(prefab);
        }
    }

    fn merge_entities(&mut self) {
        let mut list = Vec::with_capacity(self.entries.entities.len());
        for (position, &entry) in (0..).zip(&self.entries.entities) {
            let slot = self.merge_child(None, entry, position, 1);
            list.push(self.child(slot));
        }
        let program = &mut self.checker.program;
        program.entities = Children::new(list, &program.templates);
    }

    fn layer(&self, id: LayerId) -> &Layer {
        &self.merged.layers[id.index()]
    }

    fn spend(&mut self, cost: usize, entry: EntryId) {
        let span = self.entries[entry].declared.span;
        self.merged
            .allowance
            .spend(cost, span, self.checker.problems);
    }

    fn merge_child(
        &mut self,
        inherited: Option<Slot>,
        entry: EntryId,
        position: u32,
        depth: usize,
    ) -> Slot {
        let written = &self.entries[entry];
        if let Some(slot) = inherited {
            let first = self.entries[slot.entry].declared.span;
            let mentions = self.checker.mentions;
            mentions.note_merge(first, written.declared.span);
        }
        let is_missing = written.is_only_edited && inherited.is_none();
        if is_missing {
            self.report_missing_child(written.name, written.declared.span, "edit");
        }
        let has_notes = written.declared.doc.is_some() || !written.declared.was.is_empty();
        let layer = match (inherited, only_base(written)) {
            // Its parent is already too deep, and will lose its children.
            _ if depth > self.checker.limits.nesting => EMPTY,
            (Some(slot), _) => self.apply(slot.layer, entry, depth),
            (None, None) => {
                let layer = self.apply(EMPTY, entry, depth);
                let own = &mut self.merged.layers[layer.index()];
                own.is_doubtful |= is_missing && own.entry == Some(entry);
                layer
            }
            (None, Some(prefab)) => {
                let shared = self.instances.get(&prefab).copied();
                let layer = shared.unwrap_or_else(|| self.apply(EMPTY, entry, depth));
                self.instances.insert(prefab, layer);
                layer
            }
        };
        Slot {
            position,
            entry,
            notes: inherited
                .filter(|_| !has_notes)
                .map_or(entry, |slot| slot.notes),
            count: written.count.or(inherited.and_then(|slot| slot.count)),
            layer,
        }
    }

    fn report_missing_child(&mut self, name: &str, span: Span, purpose: &str) {
        let checker = &mut *self.checker;
        if !checker.doubts.top_level && checker.reported.insert(span) {
            let message = format!("there is no child `{name}` to {purpose}");
            let slots = self.slots.iter().map(|slot| &self.entries[slot.entry]);
            let names = slots.filter(|it| !it.is_only_edited).map(|it| it.name);
            (checker.problems).report_unknown(Code::UnknownEntity, span, message, name, names);
        }
    }

    /// Stacks an entry's bases that are not there yet, and then the entry. A chain of `extends`
    /// may have any length, so this keeps a stack of its own.
    fn apply(&mut self, base: LayerId, entry: EntryId, depth: usize) -> LayerId {
        if let Some(known) = self.recall(base, entry) {
            return known;
        }
        let entries = self.entries;
        let mut top = base;
        let mut open = vec![(base, entry, entries[entry].extends.iter())];
        while let Some((start, entry, bases)) = open.last_mut() {
            self.spend(1, *entry);
            if let Some((prefab, _)) = bases.next() {
                let next = entries.prefabs[prefab.index()];
                match self.recall(top, next) {
                    Some(known) => top = known,
                    None => open.push((top, next, entries[next].extends.iter())),
                }
            } else {
                top = self.add_layer(top, *entry, depth);
                if entries[*entry].within.is_some() {
                    self.known.insert((*start, *entry), top);
                }
                open.pop();
            }
        }
        top
    }

    /// The result of [`Self::apply`], if it takes no work.
    fn recall(&self, base: LayerId, entry: EntryId) -> Option<LayerId> {
        let applied = self.layer(base).applied;
        let prefab = self.entries.prefab_of(entry);
        let is_applied =
            prefab.is_some_and(|it| self.prefab_sets.get(applied, it.index()).is_some());
        if is_applied || self.merged.allowance.is_spent() {
            return Some(base);
        }
        self.known.get(&(base, entry)).copied()
    }

    fn add_layer(&mut self, below: LayerId, entry: EntryId, depth: usize) -> LayerId {
        self.spend(LAYER_COST, entry);
        if self.merged.allowance.is_spent() {
            return below;
        }
        let written = &self.entries[entry];
        let mut layer = Layer {
            below,
            entry: Some(entry),
            template: None,
            ..self.layer(below).clone()
        };
        layer.is_doubtful |= written.is_doubtful;
        if let Some(order) = written.keys.and_then(|keys| keys.order.as_ref()?.value) {
            layer.order = order;
        }
        if let Some(own_clock) = written.keys.and_then(|keys| keys.own_clock.as_ref()?.value) {
            layer.own_clock = own_clock;
        }
        if let Some(prefab) = self.entries.prefab_of(entry) {
            layer.applied = self.prefab_sets.with(layer.applied, prefab.index(), 0);
        } else if !written.extends.is_empty() {
            self.spend(layer.bases.len(), entry);
            layer.bases = layer.bases.iter().copied().chain(bases(written)).collect();
        }
        self.remove_children(&mut layer, entry);
        if !written.children.is_empty() {
            self.add_children(&mut layer, entry, depth);
        }
        let id = LayerId::from(self.merged.layers.len());
        self.merged.layers.push(layer);
        self.merged.homes[entry.index()].get_or_insert(id);
        id
    }

    fn slot_of(&self, layer: &Layer, name: usize) -> Option<Slot> {
        let index = self.child_maps.get(layer.children, name)?;
        (index != REMOVED).then(|| self.slots[index as usize])
    }

    fn remove_children(&mut self, layer: &mut Layer, entry: EntryId) {
        let removed = self.entries[entry].removed_children();
        let is_home = self.merged.homes[entry.index()].is_none();
        for (name, is_written) in removed {
            let (word, span) = (name.as_str().unwrap_or_default(), name.span);
            let number = self.child_names.get(word).copied();
            match number.and_then(|it| Some((it, self.slot_of(layer, it)?))) {
                Some((number, slot)) if is_home || self.disinherited.contains(&span) => {
                    self.disinherited.insert(span);
                    let first = self.entries[slot.entry].declared.span;
                    self.checker.mentions.note_merge(first, span);
                    layer.children = self.child_maps.with(layer.children, number, REMOVED);
                }
                None if is_home && !is_written => self.report_missing_child(word, span, "remove"),
                _ => {}
            }
        }
        self.spend(removed.len() * CHILD_COST, entry);
    }

    fn add_children(&mut self, layer: &mut Layer, entry: EntryId, depth: usize) {
        let entries = self.entries;
        for &child in &entries[entry].children {
            let name = self.child_names[entries[child].name];
            let inherited = self.slot_of(layer, name);
            let position = inherited.map_or(layer.child_count, |slot| slot.position);
            layer.child_count += u32::from(inherited.is_none());
            let slot = self.merge_child(inherited, child, position, depth + 1);
            layer.height = layer.height.max(self.layer(slot.layer).height + 1);
            layer.is_cut |= self.layer(slot.layer).is_cut;
            let index = self.slots.len() as u32;
            layer.children = self.child_maps.with(layer.children, name, index);
            self.slots.push(slot);
        }
        self.spend(entries[entry].children.len() * CHILD_COST, entry);

        let limit = self.checker.limits.nesting;
        if layer.height < limit {
            return;
        }
        if !layer.is_cut && self.merged.homes[entry.index()].is_none() {
            let declared = &entries[entry].declared;
            let message = format!("`{}` nests entities more than {limit} deep", declared.name);
            self.checker
                .problems
                .report(Code::Limit, declared.span, message);
        }
        layer.children = Trie::default();
        layer.child_count = 0;
        layer.height = 0;
        layer.is_cut = true;
        layer.is_doubtful = true;
    }

    /// A layer's children, in order.
    fn slots_of(&self, layer: &Layer) -> Vec<Slot> {
        let indices = self.child_maps.values(layer.children).into_iter();
        let indices = indices.filter(|&index| index != REMOVED);
        let mut slots: Vec<Slot> = indices.map(|index| self.slots[index as usize]).collect();
        slots.sort_unstable_by_key(|slot| slot.position);
        slots
    }

    fn child(&mut self, slot: Slot) -> Child {
        let mut declared = self.entries[slot.notes].declared.clone();
        declared.span = self.entries[slot.entry].declared.span;
        Child {
            declared,
            count: slot.count,
            template: self.template(slot.layer),
        }
    }

    fn template(&mut self, id: LayerId) -> TemplateId {
        if let Some(template) = self.layer(id).template {
            return template;
        }
        let layer = self.layer(id).clone();
        if let Some(entry) = layer.entry {
            self.spend(layer.child_count as usize * CHILD_COST, entry);
        }
        let is_spent = self.merged.allowance.is_spent();
        let slots = if is_spent {
            Vec::new()
        } else {
            self.slots_of(&layer)
        };
        let list = slots.into_iter().map(|slot| self.child(slot)).collect();

        let templates = &mut self.checker.program.templates;
        let template = TemplateId::from(templates.len());
        templates.push(Template {
            order: layer.order,
            own_clock: layer.own_clock,
            children: Children::new(list, templates),
            extends: layer.bases,
            ..Template::default()
        });
        if layer.is_doubtful || is_spent {
            self.checker.doubts.templates.insert(template);
        }
        self.merged.layers[id.index()].template = Some(template);
        template
    }
}

fn bases(written: &Written) -> Vec<PrefabId> {
    written.extends.iter().map(|&(prefab, _)| prefab).collect()
}

/// The prefab that an entry extends, if it adds nothing to it.
fn only_base(written: &Written) -> Option<PrefabId> {
    let (keys, &[(prefab, _)]) = (written.keys?, &written.extends[..]) else {
        return None;
    };
    let adds_nothing = keys.components.is_empty()
        && keys.without.is_empty()
        && keys.children.is_empty()
        && keys.order.is_none()
        && keys.own_clock.is_none()
        && keys.listens.is_empty()
        && keys.observes.is_empty()
        && written.edits.is_empty()
        && written.amended.is_none();
    (adds_nothing && !written.is_doubtful).then_some(prefab)
}
