//! The state of a running world, and its limits.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::{Index, IndexMut};

use super::clocks::Clock;
use super::derived::Expression;
use super::scripts::Run;
use super::subscriptions::Subscription;
use super::telegrams::Receipt;
use super::timers::Timer;
use super::turns::{Deferred, Inbox};
use super::values::{Fields, with_defaults};
use crate::diagnostic::Span;
use crate::differential::fact::Event;
use crate::limits::Limits;
use crate::program::{BlockId, ComponentId, FieldId, PrefabId, Program, Reading, State, StateId};
use crate::value::{EntityRef, Stream};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Fault,
    Halt,
}

pub(super) type Flow<T = ()> = Result<T, Stop>;

/// Lets everything go on after a fault.
pub(super) fn contain<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Err(Stop::Fault) => Ok(None),
        other => other.map(Some),
    }
}

/// One component of one entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct At {
    pub entity: EntityRef,
    pub component: ComponentId,
}

#[derive(Default)]
pub(super) struct Instance {
    /// Tells it from an earlier attachment of the same component.
    pub serial: u64,
    /// What was last written to each.
    pub fields: Fields,
    /// The fields that still follow their defaults.
    pub following: BTreeSet<FieldId>,
    /// The expressions that faulted when an operation last ended.
    pub faulty: BTreeMap<Reading, BTreeSet<Expression>>,
    /// Its modifiers and its `scales_time` count.
    pub counts: bool,
    pub scripts: BTreeMap<StateId, Run>,
    /// The component itself is among them.
    pub active: BTreeSet<StateId>,
    pub history: BTreeMap<StateId, Vec<StateId>>,
    pub previous: BTreeMap<StateId, Vec<StateId>>,
    /// The `always` guards that have reported a fault since their state was entered.
    pub faulted: BTreeSet<(StateId, BlockId)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Alive,
    Doomed,
    /// It is having its last turn.
    Leaving,
    /// Its children have been removed, and it takes no more.
    Childless,
    Removed,
}

pub(super) struct Entity {
    pub name: String,
    /// The one that it was spawned from, or else those that it extends.
    pub prefabs: Vec<PrefabId>,
    pub index: u32,
    pub parent: EntityRef,
    pub order: i64,
    pub stream: Stream,
    pub offspring: u64,
    pub clock: Clock,
    pub fate: Fate,
    pub is_busy: bool,
    pub components: BTreeMap<ComponentId, Instance>,
    pub inbox: Inbox,
}

impl Entity {
    /// One that is busy until its first turn.
    pub fn new(name: String, parent: EntityRef, stream: Stream) -> Entity {
        Entity {
            name,
            prefabs: Vec::new(),
            index: 0,
            parent,
            order: 0,
            stream,
            offspring: 0,
            clock: Clock::steady(0),
            fate: Fate::Alive,
            is_busy: true,
            components: BTreeMap::new(),
            inbox: Inbox::default(),
        }
    }
}

pub(super) struct World<'p> {
    pub program: &'p Program,
    pub limits: Limits,
    pub frame: i64,
    pub globals: Fields,
    /// All that were ever made, oldest first, after an entry for the world's own clock and random stream.
    pub entities: Vec<Entity>,
    /// Those whose components, parent or fate have changed in this operation.
    pub changed: BTreeSet<EntityRef>,
    /// How many have not been removed.
    pub population: u64,
    pub spawns: BTreeMap<PrefabId, u64>,
    /// Oldest first.
    pub subscriptions: Vec<Subscription>,
    /// In the order that they were set.
    pub timers: Vec<Timer>,
    pub timer_ids: u64,
    pub serials: u64,
    pub receipts: Vec<Receipt>,
    pub deferred: VecDeque<Deferred>,
    pub events: Vec<Event>,
    /// The innermost `self`.
    pub this: EntityRef,
    pub open_turns: usize,
    /// Open turns and calls.
    pub depth: usize,
    pub steps: u64,
    /// Roughly how often the engine has worked out a field in this frame. It counts those as steps.
    pub reckonings: u64,
    pub is_broadcasting: bool,
}

impl<'p> World<'p> {
    pub fn new(program: &'p Program, limits: Limits) -> World<'p> {
        let root = Entity {
            fate: Fate::Removed,
            ..Entity::new(String::new(), EntityRef::NONE, Stream::seeded(program.seed))
        };
        World {
            program,
            limits,
            frame: 0,
            globals: with_defaults(program, &program.names.globals, []),
            entities: vec![root],
            changed: BTreeSet::new(),
            population: 0,
            spawns: BTreeMap::new(),
            subscriptions: Vec::new(),
            timers: Vec::new(),
            timer_ids: 0,
            serials: 0,
            receipts: Vec::new(),
            deferred: VecDeque::new(),
            events: Vec::new(),
            this: EntityRef::NONE,
            open_turns: 0,
            depth: 0,
            steps: 0,
            reckonings: 0,
            is_broadcasting: false,
        }
    }

    pub fn next_serial(&mut self) -> u64 {
        self.serials += 1;
        self.serials
    }

    pub fn exists(&self, entity: EntityRef) -> bool {
        self[entity].fate != Fate::Removed
    }

    pub fn is_alive(&self, entity: EntityRef) -> bool {
        self[entity].fate == Fate::Alive
    }

    /// The entity, or `none` once it has been removed.
    pub fn live(&self, entity: EntityRef) -> EntityRef {
        match self.exists(entity) {
            true => entity,
            false => EntityRef::NONE,
        }
    }

    pub fn has(&self, entity: EntityRef, component: ComponentId) -> bool {
        self[entity].components.contains_key(&component)
    }

    /// The entities that exist, oldest first.
    pub fn everyone(&self) -> impl Iterator<Item = EntityRef> {
        let ever = (1..self.entities.len() as u64).map(EntityRef);
        ever.filter(|&entity| self.exists(entity))
    }

    /// In component order.
    pub fn instances(&self, entity: EntityRef) -> Vec<At> {
        let components = self[entity].components.keys();
        components
            .map(|&component| At { entity, component })
            .collect()
    }

    /// Visits the states of an entity whose modifiers and `scales_time` count, in order.
    pub fn influences(&self, entity: EntityRef, mut visit: impl FnMut(At, &'p State)) {
        for (&component, instance) in &self[entity].components {
            if instance.counts {
                for &id in &instance.active {
                    visit(At { entity, component }, self.program[component].state(id));
                }
            }
        }
    }

    /// Reports a fault of the innermost `self`.
    pub fn fault(&mut self, span: Span) -> Stop {
        self.fault_of(self.this, span)
    }

    pub fn fault_of(&mut self, entity: EntityRef, span: Span) -> Stop {
        let name = self.exists(entity).then(|| self[entity].name.clone());
        self.events.push(Event::Fault(span, name));
        Stop::Fault
    }

    pub fn require(&mut self, condition: bool, span: Span) -> Flow {
        match condition {
            true => Ok(()),
            false => Err(self.fault(span)),
        }
    }

    /// Faults if no further turn or call may be opened.
    pub fn check_depth(&mut self, span: Span) -> Flow {
        self.require(self.depth < self.limits.call_depth, span)
    }

    /// Counts steps, and halts once there have been too many in this frame.
    pub fn charge(&mut self, steps: usize) -> Flow {
        self.steps += steps as u64;
        let allowed = self.limits.steps + self.limits.steps_per_entity * self.population;
        match self.steps <= allowed {
            true => Ok(()),
            false => Err(Stop::Halt),
        }
    }
}

impl Index<EntityRef> for World<'_> {
    type Output = Entity;

    fn index(&self, entity: EntityRef) -> &Entity {
        &self.entities[entity.slot() as usize]
    }
}

impl IndexMut<EntityRef> for World<'_> {
    fn index_mut(&mut self, entity: EntityRef) -> &mut Entity {
        &mut self.entities[entity.slot() as usize]
    }
}

impl Index<At> for World<'_> {
    type Output = Instance;

    fn index(&self, at: At) -> &Instance {
        &self[at.entity].components[&at.component]
    }
}

impl IndexMut<At> for World<'_> {
    fn index_mut(&mut self, at: At) -> &mut Instance {
        self.changed.insert(at.entity);
        self[at.entity].components.get_mut(&at.component).unwrap()
    }
}
