//! The whole state, and the changes that must keep several of its parts in step.

use std::collections::VecDeque;

use super::clocks::Clocks;
use super::entities::{Entities, Fate};
use super::heap::{Handle, Heap, fixed};
use super::influences::Influences;
use super::layout::{Active, Layout, row};
use super::places::{Places, Point};
use super::progress::Progress;
use super::query::{Member, Query, QueryId};
use super::reuse::clone_in_place;
use super::rosters::Rosters;
use super::rows::{self, Instance, Table};
use super::sorted::{SortedMap, SortedSet};
use super::subscriptions::Subscriptions;
use super::telegram::QueuedLine;
use super::timers::TimerQueue;
use super::tree::Tree;
use super::types::Types;
use super::update_lists::{Flag, Listing, UpdateLists};
use super::{LinePiece, index, list};
use crate::diagnostic::Span;
use crate::program::{BlockId, ComponentId, FieldId, Group, Program, Reading, StateId};
use crate::value::{EntityRef, FRAME, Word};

/// A fault or a halt.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Incident {
    pub message: String,
    pub span: Span,
    /// The name of the innermost `self`.
    pub entity: Option<String>,
    pub frame: u64,
}

impl Incident {
    /// "in `alice`, at frame 3".
    pub fn describe(entity: Option<&str>, frame: u64) -> String {
        match entity {
            Some(entity) => format!("in `{entity}`, at frame {frame}"),
            None => format!("at frame {frame}"),
        }
    }

    pub fn circumstances(&self) -> String {
        Incident::describe(self.entity.as_deref(), self.frame)
    }
}

/// Each public part keeps its own rules. The private ones follow from those.
#[derive(Debug)]
pub(crate) struct State {
    pub heap: Heap,
    pub entities: Entities,
    pub clocks: Clocks,
    pub timers: TimerQueue,
    pub subscriptions: Subscriptions,
    pub lists: UpdateLists,
    pub commands: VecDeque<QueuedLine>,
    /// By row: what a history state remembers, or what `previous` stands for in a state.
    pub memories: SortedMap<(u32, StateId), Vec<StateId>>,
    /// By row: the `always` guards that have reported a fault since their state was entered.
    pub faulted_guards: SortedSet<(u32, BlockId)>,
    pub influences: Influences,
    /// By row: the expressions of a field that were faulty when an operation last ended, each with whose it is.
    pub faulty: SortedMap<(u32, Reading), Vec<(EntityRef, BlockId)>>,
    pub places: Places,
    /// Something has happened since the last update began that a polled `always` has not seen.
    pub changed_since_update: bool,
    pub halt: Option<Incident>,
    pub(super) tick_rate: f64,
    tables: Vec<Table>,
    /// For each component, those who have it, once `all` has asked.
    queries: Vec<Option<Query>>,
    pub(super) rosters: Rosters,
    tree: Tree,
    /// Each `count` that has been used as a list, by its first position and its size.
    groups: SortedMap<(u32, u32), Handle>,
}

clone_in_place!(State {
    heap,
    entities,
    clocks,
    timers,
    subscriptions,
    lists,
    commands,
    memories,
    faulted_guards,
    influences,
    faulty,
    places,
    changed_since_update,
    halt,
    tick_rate,
    tables,
    queries,
    rosters,
    tree,
    groups,
});

impl State {
    /// A world with no entities, in a heap that holds the program's constants and globals.
    pub fn new(program: &Program, layout: &Layout, heap: Heap) -> State {
        let mut state = State {
            heap,
            clocks: Clocks::at(0),
            influences: Influences::default(),
            faulty: SortedMap::default(),
            places: Places::default(),
            tick_rate: program.clock.tick_rate.into(),
            entities: Entities::new(program),
            timers: TimerQueue::new(layout),
            subscriptions: Subscriptions::new(program.messages.len()),
            lists: UpdateLists::default(),
            commands: VecDeque::new(),
            memories: SortedMap::default(),
            faulted_guards: SortedSet::default(),
            changed_since_update: true,
            halt: None,
            tables: vec![Table::default(); program.components.len()],
            queries: vec![None; program.components.len()],
            rosters: Rosters::default(),
            tree: Tree::default(),
            groups: SortedMap::default(),
        };
        state.publish_time();
        state
    }

    #[inline]
    pub fn frame(&self) -> u64 {
        self.heap.words()[fixed::FRAME]
    }

    /// The reading of the world's clock.
    #[inline]
    pub fn now(&self) -> i64 {
        self.heap.words()[fixed::TIME] as i64
    }

    /// The frame's number over the tick rate.
    pub fn real_time(&self) -> i64 {
        (self.frame() as i64).saturating_mul(FRAME)
    }

    /// Sets the frame of a world that is about to be restored, and its clock to real time.
    pub fn begin_at(&mut self, frame: u64, timer_ids: u64) {
        self.heap.words_mut()[fixed::FRAME] = frame;
        self.clocks = Clocks::at(self.real_time());
        self.timers = self.timers.at(frame, timer_ids);
        self.publish_time();
    }

    pub fn advance(&mut self, layout: &Layout) {
        self.heap.words_mut()[fixed::FRAME] += 1;
        self.clocks.advance(&self.entities);
        self.publish_time();
        self.timers
            .advance(&self.clocks, &self.entities, layout, self.heap.words());
    }

    /// How far the script of an active state has got.
    pub fn progress(&self, layout: &Layout, at: Instance, state: StateId) -> Progress {
        let offset = layout.chart(at.component).states[state.index()].script;
        Progress::from_word(self.heap.words()[at.address() + offset])
    }

    /// A vector field as `near` sees it.
    #[inline]
    pub fn point(&self, layout: &Layout, row: u32, field: FieldId) -> Point {
        let field = &layout.fields[field.index()];
        let parts =
            &self.heap.words()[row as usize + field.offset..][..self.heap.types()[field.ty].width];
        std::array::from_fn(|axis| parts.get(axis).map_or(0.0, |&it| f64::from_bits(it)))
    }

    /// Tells `near` of a field that it searches.
    #[inline]
    pub fn note_place(&mut self, layout: &Layout, (entity, row): (EntityRef, u32), field: FieldId) {
        if !self.places.is_empty() {
            self.places
                .put(field, entity, self.point(layout, row, field));
        }
    }

    /// A row that only formulas can find, for working out what the files give a prefab.
    pub fn add_sample(&mut self, layout: &Layout, component: ComponentId) -> Instance {
        let row = self.tables[component.index()]
            .add(&mut self.heap, &layout.components[component.index()]);
        index::insert(&mut self.heap, EntityRef::GONE, component, row);
        Instance {
            entity: EntityRef::GONE,
            component,
            row,
        }
    }

    pub fn remove_sample(&mut self, layout: &Layout, at: Instance) {
        index::remove(&mut self.heap, at.entity, at.component);
        self.tables[at.component.index()].remove(
            &mut self.heap,
            &layout.components[at.component.index()],
            at,
        );
    }

    #[inline]
    pub fn instance(&self, entity: EntityRef, component: ComponentId) -> Option<Instance> {
        let row = index::find(self.heap.words(), entity, component)?;
        Some(Instance {
            entity,
            component,
            row,
        })
    }

    /// An existing entity's components, in no particular order.
    #[inline]
    pub fn instances_of(&self, entity: EntityRef) -> impl Iterator<Item = Instance> + use<'_> {
        let entries = rows::entries(self.entities.status(entity));
        entries.map(move |entry| rows::instance_at(self.heap.words(), entity, entry))
    }

    /// Every instance of a component, in no particular order.
    #[inline]
    pub fn instances(
        &self,
        layout: &Layout,
        component: ComponentId,
    ) -> impl Iterator<Item = Instance> + use<'_> {
        let stride = layout.components[component.index()].defaults.len();
        let rows = self.tables[component.index()].rows(stride);
        let all = rows.map(move |row| Instance::at(self.heap.words(), component, row));
        all.filter(|at| at.entity != EntityRef::NONE)
    }

    #[inline]
    pub fn active(&self, layout: &Layout, at: Instance) -> Active<'_> {
        layout
            .chart(at.component)
            .active(self.heap.words(), at.address())
    }

    /// Prepares an entity for having this many components.
    #[inline]
    pub fn reserve_components(&mut self, entity: EntityRef, components: usize) {
        rows::reserve(&mut self.heap, self.entities.status_mut(entity), components);
    }

    /// Gives an entity a row that holds the defaults.
    #[inline]
    pub fn add_component(
        &mut self,
        layout: &Layout,
        entity: EntityRef,
        component: ComponentId,
    ) -> Instance {
        let row_layout = &layout.components[component.index()];
        let at = Instance {
            entity,
            component,
            row: self.tables[component.index()].add(&mut self.heap, row_layout),
        };
        self.heap.words_mut()[at.address() + row::OWNER] = entity.0;
        rows::link(
            &mut self.heap,
            self.entities.status_mut(at.entity),
            at,
            !row_layout.chart.always.is_empty(),
        );
        self.note_in_rosters(at);
        if row_layout.listing.is_some() {
            self.lists.arrivals.push((entity, component));
        }
        if let Some(query) = &mut self.queries[component.index()]
            && self.entities.is_alive(entity)
        {
            query.insert(by_age(&self.entities, entity), &mut self.heap);
        }
        at
    }

    pub fn remove_component(&mut self, layout: &Layout, at: Instance) {
        let row_layout = &layout.components[at.component.index()];
        self.unlist(layout, at);
        self.leave_query(at);
        self.note_in_rosters(at);
        if row_layout.chart.remembers {
            let all = (at.row, StateId::ROOT)..=(at.row, StateId(u32::MAX));
            while let Some((&key, _)) = self.memories.range(all.clone()).next() {
                self.memories.remove(&key);
            }
        }
        for &field in &row_layout.tended {
            self.places.remove(field, at.entity);
            self.faulty.remove(&(at.row, Reading::base(field)));
            self.faulty.remove(&(at.row, Reading::modified(field)));
        }
        rows::unlink(
            &mut self.heap,
            self.entities.status_mut(at.entity),
            at,
            !row_layout.chart.always.is_empty(),
        );
        self.tables[at.component.index()].remove(&mut self.heap, row_layout, at);
    }

    /// To be called after an attach or a detach on an entity that may be listening.
    pub fn note_new_components(&mut self, entity: EntityRef) {
        self.subscriptions.forget_routes(entity, &mut self.heap);
    }

    #[inline]
    fn note_in_rosters(&mut self, at: Instance) {
        let member = || (self.entities.age(at.entity), at.entity);
        self.rosters.note(at.component, member);
    }

    fn leave_query(&mut self, at: Instance) {
        if let Some(query) = &mut self.queries[at.component.index()] {
            query.remove(by_age(&self.entities, at.entity), &mut self.heap);
        }
    }

    /// Changes what decides an entity's place among its parent's children.
    fn relink(&mut self, program: &Program, entity: EntityRef, change: impl FnOnce(&mut Entities)) {
        self.tree
            .unlink(&self.entities, &mut self.heap, program, entity);
        change(&mut self.entities);
        self.tree
            .link(&mut self.entities, &mut self.heap, program, entity);
    }

    /// Moves an entity under another, or under `NONE` to the top level.
    pub fn set_parent(&mut self, program: &Program, entity: EntityRef, parent: EntityRef) {
        self.relink(program, entity, |entities| {
            entities.status_mut(entity).parent = parent.slot()
        });
    }

    pub fn set_order(&mut self, program: &Program, entity: EntityRef, order: i64) {
        self.relink(program, entity, |entities| {
            entities.record_mut(entity).order = order
        });
    }

    /// Takes an entity further on its way out.
    pub fn set_fate(&mut self, program: &Program, entity: EntityRef, fate: Fate) {
        let status = *self.entities.status(entity);
        if status.fate != Fate::Alive {
            self.entities.status_mut(entity).fate = fate;
            return;
        }
        self.relink(program, entity, |entities| {
            entities.status_mut(entity).fate = fate
        });
        for entry in rows::entries(&status) {
            self.leave_query(rows::instance_at(self.heap.words(), entity, entry));
        }
    }

    /// Empties the slot of an entity that has no components and no children.
    pub fn remove_entity(&mut self, program: &Program, entity: EntityRef) {
        self.stop_clock(entity);
        self.set_parent(program, entity, EntityRef::NONE);
        self.tree.forget(&mut self.entities, entity);
        rows::free_directory(&mut self.heap, self.entities.status_mut(entity));
        self.entities.remove(entity);
    }

    /// Appends an entity's children, doomed ones too, in sibling order. `NONE` gives the top level.
    pub fn push_children(&self, parent: EntityRef, list: &mut Vec<EntityRef>) {
        self.tree.push_children(&self.entities, parent, list);
    }

    /// The first living child whose name has this last part.
    pub fn child(
        &mut self,
        program: &Program,
        parent: EntityRef,
        name: Handle,
    ) -> Option<EntityRef> {
        let name = super::text::read(self.heap.words(), name);
        self.tree.child(&self.entities, program, parent, name)
    }

    /// The entity and its descendants, parents first and the last sibling first, each with how
    /// many levels below the entity it is.
    pub fn subtree(&self, entity: EntityRef) -> Vec<(EntityRef, usize)> {
        let (mut found, mut children) = (Vec::new(), Vec::new());
        let mut waiting = vec![(entity, 0)];
        while let Some((next, level)) = waiting.pop() {
            found.push((next, level));
            self.push_children(next, &mut children);
            waiting.extend(children.drain(..).map(|child| (child, level + 1)));
        }
        found
    }

    /// The entities with a component that are not doomed, oldest first.
    pub fn all(&self, layout: &Layout, component: ComponentId) -> Vec<EntityRef> {
        let owners = self.instances(layout, component).map(|at| at.entity);
        let mut all: Vec<EntityRef> = owners
            .filter(|&owner| self.entities.is_alive(owner))
            .collect();
        all.sort_by_cached_key(|&entity| self.entities.age(entity));
        all
    }

    /// A query, with the heap that its list is in. `None` if it is sure to be empty.
    #[inline]
    pub fn query(&mut self, layout: &Layout, id: QueryId) -> Option<(&mut Query, &mut Heap)> {
        let query = match id {
            QueryId::Children(parent) => self.tree.query(&self.entities, parent)?,
            QueryId::All(component) => {
                if self.queries[component.index()].is_none() {
                    self.queries[component.index()] = Some(self.first_query(layout, component));
                }
                self.queries[component.index()].as_mut()?
            }
        };
        Some((query, &mut self.heap))
    }

    #[cold]
    fn first_query(&mut self, layout: &Layout, component: ComponentId) -> Query {
        let mut query = Query::default();
        for entity in self.all(layout, component) {
            query.insert(by_age(&self.entities, entity), &mut self.heap);
        }
        query
    }

    /// The lists that queries keep.
    #[cfg(test)]
    pub(super) fn query_lists(&self) -> impl Iterator<Item = Handle> {
        let all = self.queries.iter().flatten().chain(self.tree.queries());
        all.map(|query| query.list)
    }

    pub fn has_group_list(&self, group: Group) -> bool {
        self.groups.contains_key(&(group.first, group.count))
    }

    /// The instances of a `count` as a list, which is a constant.
    pub fn group_list(&mut self, group: Group) -> Handle {
        let key = (group.first, group.count);
        if let Some(&list) = self.groups.get(&key) {
            return list;
        }
        let (count, members) = (group.count as usize, group.members().map(|it| it.0));
        let list = list::collect(&mut self.heap, Types::ENTITY_LIST, count, members);
        self.heap.keep_for_ever(list);
        self.groups.insert(key, list);
        list
    }

    /// A component's place in the update, if it has one yet.
    #[inline]
    pub fn listing(&self, layout: &Layout, at: Instance) -> Option<Listing> {
        let offset = layout.components[at.component.index()].listing?;
        Listing::from_word(self.heap.words()[at.address() + offset])
    }

    /// Takes a component out of its update list, and gives whether it was in one.
    pub(super) fn unlist(&mut self, layout: &Layout, at: Instance) -> bool {
        let offset = layout.components[at.component.index()].listing;
        let (Some(listing), Some(offset)) = (self.listing(layout, at), offset) else {
            return false;
        };
        self.lists.vacate(self.heap.words_mut(), listing);
        self.heap.words_mut()[at.address() + offset] = 0;
        true
    }

    #[inline]
    pub fn set_flag(&mut self, listing: Listing, flag: Flag) {
        self.lists[listing.list].set(self.heap.words_mut(), flag, listing.position, true);
    }

    /// Gives a component the flags that its active states ask for, if it has a place in the update.
    #[inline(always)]
    pub fn refresh_flags(&mut self, layout: &Layout, at: Instance) -> Option<Listing> {
        let (listing, chart) = (self.listing(layout, at)?, layout.chart(at.component));
        let (list, words) = (&mut self.lists[listing.list], self.heap.words_mut());
        for (flag, states) in [
            (Flag::Update, &chart.update),
            (Flag::UpdateAfter, &chart.update_after),
            (Flag::Polled, &chart.polled),
        ] {
            if !states.is_empty() {
                let is_wanted = chart.active(words, at.address()).meets(states);
                list.set(words, flag, listing.position, is_wanted);
            }
        }
        if !chart.scripts.is_empty() {
            let is_polled = chart.active(words, at.address()).meets(&chart.polled)
                || chart.is_waiting(words, at.address(), Progress::POLLED);
            list.set(words, Flag::Polled, listing.position, is_polled);
        }
        Some(listing)
    }

    /// Roughly the memory that a clone takes, with the room that is not in use.
    #[cfg(feature = "cli")]
    pub fn footprint(&self) -> usize {
        let tables = self.tables.len() * (size_of::<Table>() + size_of::<Option<Query>>());
        let room = size_of_val(self.heap.words()) + self.timers.room() + self.subscriptions.room();
        size_of::<State>() + tables + room + self.bytes()
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        let pieces = self.commands.iter().flat_map(|line| &line.pieces);
        let queued: usize = pieces
            .map(|piece| size_of::<LinePiece>() + piece.text().len())
            .sum();
        // Free blocks that are too scattered to use count too, once they are half of the heap.
        let words = self
            .heap
            .memory
            .words_in_use()
            .max(self.heap.memory.end() / 2);
        words * size_of::<Word>()
            + self.entities.slots() * Entities::BYTES_EACH
            + self.timers.bytes()
            + self.clocks.bytes()
            + self.influences.bytes()
            + self.subscriptions.bytes()
            + self.commands.len() * size_of::<QueuedLine>()
            + queued
    }
}

fn by_age(entities: &Entities, entity: EntityRef) -> Member {
    Member {
        order: 0,
        age: entities.age(entity),
        entity,
    }
}
