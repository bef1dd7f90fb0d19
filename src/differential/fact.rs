//! What can be observed of a run, in a form that does not depend on what ran it.

use std::sync::Arc;

use crate::diagnostic::Span;
use crate::program::{ComponentId, FieldId, MessageId, Program, Route, StateId};
use crate::value::{EntityRef, FnRef, FunctionId, Key, Stream, Value};

#[derive(Debug, PartialEq)]
pub(super) struct Frame<'p> {
    pub events: Vec<Event>,
    /// `None` if the frame ended in a halt.
    pub state: Option<Vec<Fact<'p>>>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Event {
    Print(String),
    /// With the name of its entity.
    Fault(Span, Option<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    Listen(MessageId),
    Provide(MessageId),
    Observe(EntityRef),
}

/// A timer's ID, the time left, and whose clock that is on. With `None` it is real time.
type Timing = (u64, i64, Option<EntityRef>);

/// How far a script has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Waiting(usize),
    Finished,
    Failed,
}

/// What a state has set for a time. A number is a position among its timers.
#[derive(Debug, PartialEq)]
pub(super) enum Alarm {
    Handlers(usize),
    Retry(usize),
    Wait,
    Expiry,
}

/// One piece of the state. Entities are numbered from 1 as they were made, and a removed one is 0.
#[derive(Debug, PartialEq)]
pub(super) enum Fact<'p> {
    TimerIds(u64),
    /// With its name, parent and order.
    Entity(EntityRef, String, EntityRef, i64),
    /// With how many entities its owner has spawned.
    Random(EntityRef, [u64; 2], u64),
    /// What is active in a component, or what one of its history states remembers.
    States(EntityRef, &'p str, Vec<&'p str>),
    /// Its reading, its rate and its speed, and whether it has been paused.
    Clock(EntityRef, [i64; 3], bool),
    /// With its state, and the locals that it keeps.
    Script(EntityRef, &'p str, Stage, Vec<Value>),
    Field(EntityRef, &'p str, Value),
    Base(EntityRef, &'p str, Value),
    Subscription(Topic, EntityRef, Option<ComponentId>),
    /// With the time left, and its component and state.
    Alarm(i64, EntityRef, [&'p str; 2], Alarm),
    /// With its arguments and its period.
    Call(Timing, Value, Vec<Value>, Option<i64>),
    /// With its fields, its sender, and whether it wants a receipt.
    Telegram(
        Timing,
        &'p str,
        Vec<Value>,
        EntityRef,
        Route<EntityRef>,
        bool,
    ),
}

/// Collects the facts of a state.
pub(super) struct Recorder<'a, 'p> {
    program: &'p Program,
    /// Gives the number that an entity has in a fact.
    number: &'a dyn Fn(EntityRef) -> EntityRef,
    facts: Vec<Fact<'p>>,
}

impl<'a, 'p> Recorder<'a, 'p> {
    pub fn new(
        program: &'p Program,
        number: &'a dyn Fn(EntityRef) -> EntityRef,
        timer_ids: u64,
    ) -> Self {
        Recorder {
            program,
            number,
            facts: vec![Fact::TimerIds(timer_ids)],
        }
    }

    pub fn finish(self) -> Vec<Fact<'p>> {
        self.facts
    }

    pub fn entity(&mut self, entity: EntityRef, name: String, parent: EntityRef, order: i64) {
        let [entity, parent] = [entity, parent].map(self.number);
        self.facts.push(Fact::Entity(entity, name, parent, order));
    }

    pub fn random(&mut self, owner: EntityRef, stream: &Stream, offspring: u64) {
        self.facts.push(Fact::Random(
            (self.number)(owner),
            stream.parts(),
            offspring,
        ));
    }

    /// `owner` is the component itself, or a history state.
    pub fn states(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        owner: StateId,
        states: impl Iterator<Item = StateId>,
    ) {
        let component = &self.program[component];
        let name = |state| component.state(state).declared.name.as_str();
        let mut states: Vec<&str> = states.map(name).collect();
        states.sort_unstable();
        self.facts
            .push(Fact::States((self.number)(entity), name(owner), states));
    }

    pub fn field(&mut self, entity: EntityRef, field: FieldId, value: &Value) {
        let name = &self.program[field].declared.name;
        self.facts
            .push(Fact::Field((self.number)(entity), name, self.exact(value)));
    }

    pub fn base(&mut self, entity: EntityRef, field: FieldId, value: &Value) {
        let name = &self.program[field].declared.name;
        self.facts
            .push(Fact::Base((self.number)(entity), name, self.exact(value)));
    }

    pub fn clock(&mut self, owner: EntityRef, readings: [i64; 3], is_paused: bool) {
        self.facts
            .push(Fact::Clock((self.number)(owner), readings, is_paused));
    }

    pub fn script(
        &mut self,
        (entity, component): (EntityRef, ComponentId),
        state: StateId,
        stage: Stage,
        locals: &[Value],
    ) {
        let name = &self.program[component].state(state).declared.name;
        let (entity, locals) = ((self.number)(entity), self.exact_all(locals));
        self.facts.push(Fact::Script(entity, name, stage, locals));
    }

    pub fn subscription(&mut self, topic: Topic, entity: EntityRef, holder: Option<ComponentId>) {
        let topic = match topic {
            Topic::Observe(other) => Topic::Observe((self.number)(other)),
            other => other,
        };
        self.facts
            .push(Fact::Subscription(topic, (self.number)(entity), holder));
    }

    pub fn alarm(
        &mut self,
        left: i64,
        (entity, component): (EntityRef, ComponentId),
        state: StateId,
        alarm: Alarm,
    ) {
        let component = &self.program[component];
        let names = [&component.declared, &component.state(state).declared];
        let names = names.map(|it| it.name.as_str());
        self.facts
            .push(Fact::Alarm(left, (self.number)(entity), names, alarm));
    }

    pub fn call(
        &mut self,
        timing: Timing,
        (function, entity): (Option<FunctionId>, EntityRef),
        args: &[Value],
        every: Option<i64>,
    ) {
        let callee = self.exact(&Value::Fn(FnRef { function, entity }));
        self.facts.push(Fact::Call(
            self.timing(timing),
            callee,
            self.exact_all(args),
            every,
        ));
    }

    /// One that can no longer do anything is left out, since it may be dropped early.
    pub fn telegram(
        &mut self,
        timing: Timing,
        message: MessageId,
        fields: &[Value],
        (sender, route): (EntityRef, Route<EntityRef>),
        receipt: bool,
    ) {
        let sender = (self.number)(sender);
        let route = route.to((self.number)(route.target().copied().unwrap_or_default()));
        let may_arrive = match route {
            Route::Direct(to) | Route::Cascade(to) => to != EntityRef::NONE,
            Route::Notify => sender != EntityRef::NONE,
            Route::Broadcast => true,
        };
        if may_arrive || (receipt && sender != EntityRef::NONE) {
            let (name, fields) = (&self.program[message].declared.name, self.exact_all(fields));
            self.facts.push(Fact::Telegram(
                self.timing(timing),
                name,
                fields,
                sender,
                route,
                receipt,
            ));
        }
    }

    fn timing(&self, (id, left, keeper): Timing) -> Timing {
        (id, left, keeper.map(self.number))
    }

    fn exact_all(&self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| self.exact(value)).collect()
    }

    /// Numbers a value's entities, and spells its floats so that the two zeros differ.
    fn exact(&self, value: &Value) -> Value {
        match value {
            Value::Float(_) | Value::Vec2(_) | Value::Vec3(_) => Value::text(&format!("{value:?}")),
            Value::Entity(entity) => Value::Entity((self.number)(*entity)),
            Value::Fn(named) => Value::Fn(FnRef {
                entity: (self.number)(named.entity),
                ..*named
            }),
            Value::List(list) => Value::list(self.exact_all(list)),
            Value::Record(id, fields) => Value::Record(*id, Arc::new(self.exact_all(fields))),
            Value::Map(map) => {
                let entries =
                    map.iter()
                        .filter_map(|(key, it)| match self.exact(&key.to_value()) {
                            Value::Entity(EntityRef::NONE) => None,
                            key => Some((Key::of(&key)?, self.exact(it))),
                        });
                Value::Map(Arc::new(entries.collect()))
            }
            _ => value.clone(),
        }
    }
}
