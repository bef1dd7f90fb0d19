//! From a running world to a snapshot. Nothing here may depend on slots, rows, serial numbers
//! or the order of declarations, so that equal states give equal snapshots.

mod catalog;
pub(super) mod faults;
mod mods;
mod pending;
mod pool;

use super::given::{Comparer, Givens, Likeness};
use super::snapshot::{self, Clock, Held, Random, Snapshot};
use crate::program::{FieldId, MessageId, Owner, StateId, TemplateId};
use crate::run::View;
use crate::state::{Instance, LinePiece, Progress, QueuedLine, State, Topic};
use crate::value::{EntityRef, Value};
use pool::Pool;
pub(super) use pool::plain;

struct Capture<'a> {
    view: View<'a>,
    pool: Pool<'a>,
    givens: Givens<'a>,
    comparer: Comparer,
}

/// Origins are the mods, and the places where things were written.
pub(super) fn capture(view: View, with_origins: bool) -> Snapshot {
    let (program, state) = (view.program, view.state);
    let by_age = state.entities.by_age();
    let mut capture = Capture {
        view,
        pool: Pool::new(view, &by_age, with_origins),
        givens: Givens::new(program),
        comparer: Comparer::default(),
    };
    let globals = capture.pool.catalog.by_name(Owner::Global);
    let globals = globals
        .iter()
        .map(|&(_, id)| capture.held(view.globals(), id, Some(&program[id].default)))
        .collect();
    Snapshot {
        world: program.name.clone(),
        tick_rate: program.clock.tick_rate,
        frame: state.frame(),
        clock: clock(state, EntityRef::NONE),
        timer_ids: state.timers.ids(),
        globals,
        random: capture.random(EntityRef::NONE),
        entities: by_age
            .iter()
            .map(|&entity| capture.entity(entity))
            .collect(),
        subscriptions: capture.subscriptions(&by_age),
        pending: pending::capture(view, &mut capture.pool),
        commands: state
            .commands
            .iter()
            .map(|line| capture.command(line))
            .collect(),
        // Only now is the catalog whole.
        mods: match with_origins {
            true => mods::capture(program, &mut capture.pool.catalog),
            false => Vec::new(),
        },
        catalog: capture.pool.catalog.finish(),
        objects: capture.pool.objects,
        places: capture.pool.places.into_iter().collect(),
    }
}

/// The same whether or not the entity happens to have a clock to itself.
pub(super) fn clock(state: &State, entity: EntityRef) -> Clock {
    let (running, (speed, is_paused)) = (state.clock_of(entity), state.speed_of(entity));
    Clock {
        reading: running.reading,
        rate: running.rate,
        speed,
        is_paused,
    }
}

/// An entity's clock, if it differs from one that has only ever gone by its parent's.
pub(super) fn own_clock(state: &State, entity: EntityRef) -> Option<Clock> {
    if state.clock_of(entity).entity != entity {
        return None;
    }
    let inherited = clock(state, state.entities.parent(entity)).follower();
    Some(clock(state, entity)).filter(|&own| own != inherited)
}

impl Capture<'_> {
    fn held(&mut self, at: Instance, field: FieldId, given: Option<&Value>) -> Held {
        let value = self.view.read_stored(at, field, &mut self.pool.exporter);
        let likeness =
            given.map(|given| (self.comparer).compare(self.view, at.entity, field, &value, given));
        Held {
            is_given: likeness == Some(Likeness::Same),
            value: self.pool.datum(&value),
        }
    }

    fn random(&self, entity: EntityRef) -> Random {
        let record = self.view.state.entities.record(entity);
        Random {
            generator: record.stream.parts().map(u64::to_le_bytes),
            offspring: record.offspring,
        }
    }

    fn entity(&mut self, entity: EntityRef) -> snapshot::Entity {
        let (view, state) = (self.view, self.view.state);
        let (record, template) = (state.entities.record(entity), view.template(entity));
        let mut instances: Vec<Instance> = state.instances_of(entity).collect();
        instances.sort_unstable_by_key(|at| &view.program[at.component].declared.name);
        let mut parts: Vec<snapshot::Part> = instances
            .iter()
            .map(|&at| self.part(at, template))
            .collect();
        parts.sort_unstable_by_key(|part| part.component);
        let (origin, parent) = (record.origin, state.entities.parent(entity));
        snapshot::Entity {
            spawn: (origin.spawn != 0)
                .then(|| (self.pool.catalog.prefab(origin.prefab), origin.spawn)),
            position: origin.position,
            parent: self.pool.who(parent),
            order: record.order,
            random: self.random(entity),
            clock: own_clock(state, entity),
            parts,
        }
    }

    fn part(&mut self, at: Instance, template: TemplateId) -> snapshot::Part {
        let (view, declared) = (self.view, &self.view.program[at.component]);
        let givens = self.givens.of(template, at.component);
        let fields = self.pool.catalog.by_name(Owner::Component(at.component));
        let fields = fields
            .iter()
            .map(|&(position, id)| self.held(at, id, givens[position]))
            .collect();

        let catalog = &mut self.pool.catalog;
        let active = catalog.states(at.component, view.active_states(at));
        let key = |state: u32| (at.row, StateId(state));
        let mut memories: Vec<_> = view.state.memories.range(key(0)..=key(u32::MAX)).collect();
        // A state may have the name of its component.
        let is_inner = |state: StateId| state != StateId::ROOT;
        memories.sort_by_key(|(key, _)| (is_inner(key.1), &declared.state(key.1).declared.name));
        let memories = memories.into_iter().map(|(key, states)| {
            let keeper = catalog.state(at.component, key.1);
            (keeper, catalog.states(at.component, states.iter().copied()))
        });
        snapshot::Part {
            memories: memories.collect(),
            component: catalog.component(at.component),
            fields,
            active,
            faulted: faults::of_guards(view, &mut self.pool, at),
            scripts: self.scripts(at),
            faulty: faults::of_fields(view, &mut self.pool, at),
        }
    }

    fn scripts(&mut self, at: Instance) -> Vec<(u32, snapshot::Progress)> {
        let (view, pool) = (self.view, &mut self.pool);
        if view.layout.chart(at.component).scripts.is_empty() {
            return Vec::new();
        }
        let mut states: Vec<(u32, StateId)> = (view.active_states(at).chain([StateId::ROOT]))
            .filter(|&id| view.program[at.component].state(id).script.is_some())
            .map(|id| (pool.catalog.state(at.component, id), id))
            .collect();
        states.sort_unstable();
        let script = |(number, state): (u32, StateId)| {
            let progress = match view.state.progress(view.layout, at, state) {
                Progress::Idle => return None,
                Progress::Finished => snapshot::Progress::Finished,
                Progress::Failed => snapshot::Progress::Failed,
                Progress::Waiting(position) => {
                    let wait = pool.catalog.wait(at.component, state, position)?;
                    let locals = view.kept(at, state, &mut pool.exporter);
                    let locals = locals.iter().map(|local| pool.datum(local));
                    snapshot::Progress::Waiting(wait, locals.collect())
                }
            };
            Some((number, progress))
        };
        states.into_iter().filter_map(script).collect()
    }

    fn subscriptions(&mut self, by_age: &[EntityRef]) -> Vec<snapshot::Subscribers> {
        let program = self.view.program;
        let mut messages: Vec<MessageId> = program.names.messages.ids().collect();
        messages.sort_unstable_by_key(|&id| &program[id].declared.name);
        let topics = messages
            .into_iter()
            .flat_map(|id| [Topic::Listen(id), Topic::Provide(id)]);
        let topics = topics.chain(by_age.iter().copied().map(Topic::Observe));
        topics.filter_map(|topic| self.subscribers(topic)).collect()
    }

    fn subscribers(&mut self, topic: Topic) -> Option<snapshot::Subscribers> {
        let (subscriptions, mut members) = (&self.view.state.subscriptions, Vec::new());
        for place in subscriptions.subscribers(topic) {
            let (who, first) = (self.pool.who(place.entity), members.len());
            let holders = subscriptions
                .holders(place.entity, topic)
                .filter(|held| held.1 == place.serial);
            for (holder, _) in holders {
                members.push((who, holder.map(|id| self.pool.catalog.component(id))));
            }
            members[first..].sort_unstable();
        }
        if members.is_empty() {
            return None;
        }
        let topic = match topic {
            Topic::Listen(id) => snapshot::Topic::Listen(self.pool.catalog.message(id)),
            Topic::Provide(id) => snapshot::Topic::Provide(self.pool.catalog.message(id)),
            Topic::Observe(entity) => snapshot::Topic::Observe(self.pool.who(entity)),
        };
        Some(snapshot::Subscribers { topic, members })
    }

    fn command(&mut self, line: &QueuedLine) -> snapshot::Command {
        let pieces = line.pieces.iter().map(|piece| match piece {
            LinePiece::Text(text) => (text.to_string(), None),
            LinePiece::Data(value, printed) => (printed.clone(), Some(self.pool.datum(value))),
        });
        snapshot::Command {
            pieces: pieces.collect(),
            place: line.span.and_then(|span| self.pool.place(span)),
        }
    }
}
