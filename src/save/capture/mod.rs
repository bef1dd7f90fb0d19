//! From a running world to a snapshot. Nothing here may depend on slots, rows or serial numbers,
//! so that equal states give equal snapshots.

mod catalog;
mod pool;

use super::given::{Givens, is_as_given};
use super::snapshot::{self, Held, Random, Snapshot};
use crate::program::{BlockId, FieldId, MessageId, Route, StateId, TemplateId};
use crate::run::{Pending, Task, View};
use crate::state::{Instance, LinePiece, QueuedLine, Topic};
use crate::value::{EntityRef, Value};
use pool::Pool;
pub(super) use pool::fingerprint;

struct Capture<'a> {
    view: View<'a>,
    pool: Pool<'a>,
    givens: Givens<'a>,
}

pub(super) fn capture(view: View, with_places: bool) -> Snapshot {
    let (program, state) = (view.program, view.state);
    let by_age = state.entities.by_age();
    let mut capture = Capture {
        view,
        pool: Pool::new(view, &by_age, with_places),
        givens: Givens::new(program),
    };
    let globals = program.names.globals.ids().map(|id| {
        held(
            &mut capture.pool,
            view,
            id,
            view.globals(),
            Some(&program[id].default),
        )
    });
    Snapshot {
        world: program.name.clone(),
        tick_rate: program.clock.tick_rate,
        frame: state.frame(),
        timer_ids: state.timers.ids(),
        catalog: catalog::catalog(view),
        globals: globals.collect(),
        random: capture.random(EntityRef::NONE),
        entities: by_age
            .iter()
            .map(|&entity| capture.entity(entity))
            .collect(),
        subscriptions: capture.subscriptions(&by_age),
        pending: capture.pending(),
        commands: state
            .commands
            .iter()
            .map(|line| capture.command(line))
            .collect(),
        objects: capture.pool.objects,
        places: capture.pool.places.into_iter().collect(),
    }
}

fn held(pool: &mut Pool, view: View, field: FieldId, at: Instance, given: Option<&Value>) -> Held {
    let value = view.read(at, field, &mut pool.exporter);
    Held {
        is_given: given.is_some_and(|given| is_as_given(view, at.entity, &value, given)),
        value: pool.datum(&value),
    }
}

fn numbers(states: impl Iterator<Item = StateId>) -> Vec<u32> {
    states.map(|state| state.0).collect()
}

impl Capture<'_> {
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
        instances.sort_unstable_by_key(|at| at.component);
        let parts = instances
            .iter()
            .map(|&at| self.part(at, template))
            .collect();
        snapshot::Entity {
            spawn: (record.origin.spawn != 0)
                .then_some((record.origin.prefab.0, record.origin.spawn)),
            position: record.origin.position,
            parent: self.pool.who(state.entities.parent(entity)),
            order: record.order,
            random: self.random(entity),
            parts,
        }
    }

    fn part(&mut self, at: Instance, template: TemplateId) -> snapshot::Part {
        let (view, component) = (self.view, &self.view.program[at.component]);
        let givens = self.givens.of(template, at.component);
        let fields = component.fields.ids().zip(givens.iter());
        let fields = fields.map(|(id, &given)| held(&mut self.pool, view, id, at, given));
        let key = |state: u32| (at.row, StateId(state));
        let memories = view.state.memories.range(key(0)..=key(u32::MAX));
        let memories = memories.map(|(key, states)| {
            let mut states = numbers(states.iter().copied());
            states.sort_unstable();
            (key.1.0, states)
        });
        snapshot::Part {
            component: at.component.0,
            fields: fields.collect(),
            active: numbers(view.active_states(at)),
            memories: memories.collect(),
            faulted: self.faulted(at),
        }
    }

    fn faulted(&self, at: Instance) -> Vec<(u32, u32)> {
        let (faulted, mut found) = (&self.view.state.faulted_guards, Vec::new());
        if faulted.is_empty() {
            return found;
        }
        let has_faulted = |guard: BlockId| faulted.contains(&(at.row, guard));
        for state in self.view.active_states(at).chain([StateId::ROOT]) {
            let handlers = (0..).zip(&self.view.program[at.component].state(state).always);
            let silent = handlers.filter(|(_, handler)| handler.guard.is_some_and(has_faulted));
            found.extend(silent.map(|(position, _)| (state.0, position)));
        }
        found
    }

    fn subscriptions(&self, by_age: &[EntityRef]) -> Vec<snapshot::Subscribers> {
        let messages = (0..self.view.program.messages.len()).map(MessageId::from);
        let topics = messages.flat_map(|id| [Topic::Listen(id), Topic::Provide(id)]);
        let topics = topics.chain(by_age.iter().copied().map(Topic::Observe));
        topics.filter_map(|topic| self.subscribers(topic)).collect()
    }

    fn subscribers(&self, topic: Topic) -> Option<snapshot::Subscribers> {
        let (subscriptions, mut members) = (&self.view.state.subscriptions, Vec::new());
        for place in subscriptions.subscribers(topic) {
            let holders = subscriptions
                .holders(place.entity, topic)
                .filter(|held| held.1 == place.serial);
            members.extend(
                holders.map(|(holder, _)| (self.pool.who(place.entity), holder.map(|id| id.0))),
            );
        }
        let topic = match topic {
            Topic::Listen(message) => snapshot::Topic::Listen(message.0),
            Topic::Provide(message) => snapshot::Topic::Provide(message.0),
            Topic::Observe(entity) => snapshot::Topic::Observe(self.pool.who(entity)),
        };
        (!members.is_empty()).then_some(snapshot::Subscribers { topic, members })
    }

    fn pending(&mut self) -> Vec<snapshot::Due> {
        let view = self.view;
        let timers = view.state_timers(|_| true).map(|(alarm, at)| {
            let task = snapshot::Task::StateTimer {
                entity: self.pool.who(at.entity),
                component: at.component.0,
                timer: (alarm.timer - view.layout.chart(at.component).states[0].first_timer) as u32,
            };
            (
                alarm.number,
                snapshot::Due {
                    time: alarm.due,
                    task,
                },
            )
        });
        let mut all: Vec<(u64, snapshot::Due)> = timers.collect();
        for pending in view.all_pending(&mut self.pool.exporter) {
            all.push((
                pending.number,
                snapshot::Due {
                    time: pending.due,
                    task: self.task(&pending),
                },
            ));
        }
        all.sort_unstable_by_key(|(number, due)| (due.time, *number));
        all.into_iter().map(|(_, due)| due).collect()
    }

    fn task(&mut self, pending: &Pending) -> snapshot::Task {
        let pool = &mut self.pool;
        match &pending.task {
            Task::Call(call) => snapshot::Task::Call(Box::new(snapshot::Call {
                id: pending.id,
                function: call.function.map(|id| id.0),
                entity: pool.who(call.entity),
                args: call.args.iter().map(|arg| pool.datum(arg)).collect(),
                every: call.every,
                place: pool.place(call.span),
            })),
            Task::Telegram(telegram) => snapshot::Task::Telegram(Box::new(snapshot::Telegram {
                id: pending.id,
                message: telegram.message.0,
                fields: telegram
                    .payload
                    .iter()
                    .map(|value| pool.datum(value))
                    .collect(),
                sender: pool.who(telegram.sender),
                route: match telegram.route {
                    Route::Direct(to) => snapshot::Route::Direct(pool.who(to)),
                    Route::Broadcast => snapshot::Route::Broadcast,
                    Route::Notify => snapshot::Route::Notify,
                    Route::Cascade(top) => snapshot::Route::Cascade(pool.who(top)),
                },
                receipt: telegram.receipt,
                place: pool.place(telegram.span),
            })),
        }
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
