//! From a running world to a snapshot. Nothing here may depend on slots, rows, serial numbers
//! or the order of declarations, so that equal states give equal snapshots.

mod catalog;
mod pool;

use super::given::{Comparer, Givens, Likeness};
use super::snapshot::{self, Held, Random, Snapshot};
use crate::program::{BlockId, FieldId, MessageId, Owner, Route, StateId, TemplateId};
use crate::run::{Pending, Task, View};
use crate::state::{Instance, LinePiece, QueuedLine, Topic};
use crate::value::{EntityRef, Value};
use pool::Pool;
pub(super) use pool::fingerprint;

struct Capture<'a> {
    view: View<'a>,
    pool: Pool<'a>,
    givens: Givens<'a>,
    comparer: Comparer,
}

pub(super) fn capture(view: View, with_places: bool) -> Snapshot {
    let (program, state) = (view.program, view.state);
    let by_age = state.entities.by_age();
    let mut capture = Capture {
        view,
        pool: Pool::new(view, &by_age, with_places),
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
        timer_ids: state.timers.ids(),
        globals,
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
        catalog: capture.pool.catalog.finish(),
        objects: capture.pool.objects,
        places: capture.pool.places.into_iter().collect(),
    }
}

impl Capture<'_> {
    fn held(&mut self, at: Instance, field: FieldId, given: Option<&Value>) -> Held {
        let value = self.view.read(at, field, &mut self.pool.exporter);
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
        let origin = record.origin;
        snapshot::Entity {
            spawn: (origin.spawn != 0)
                .then(|| (self.pool.catalog.prefab(origin.prefab), origin.spawn)),
            position: origin.position,
            parent: self.pool.who(state.entities.parent(entity)),
            order: record.order,
            random: self.random(entity),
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
            faulted: self.faulted(at),
        }
    }

    fn faulted(&mut self, at: Instance) -> Vec<(u32, u32)> {
        let (faulted, mut found) = (&self.view.state.faulted_guards, Vec::new());
        if faulted.is_empty() {
            return found;
        }
        let has_faulted = |guard: BlockId| faulted.contains(&(at.row, guard));
        for state in self.view.active_states(at).chain([StateId::ROOT]) {
            let handlers = (0..).zip(&self.view.program[at.component].state(state).always);
            let silent = handlers.filter(|(_, handler)| handler.guard.is_some_and(has_faulted));
            let state = self.pool.catalog.state(at.component, state);
            found.extend(silent.map(|(position, _)| (state, position)));
        }
        found.sort_unstable();
        found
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

    fn pending(&mut self) -> Vec<snapshot::Due> {
        let view = self.view;
        let timers = view.state_timers(|_| true).filter_map(|(alarm, at)| {
            let site = view.layout.timers[alarm.timer];
            let crate::state::layout::TimerKind::Handlers(index) = site.kind else {
                return None;
            };
            let task = snapshot::Task::StateTimer {
                entity: self.pool.who(at.entity),
                component: self.pool.catalog.component(at.component),
                timer: self.pool.catalog.timer(at.component, site.state, index),
            };
            Some((
                alarm.number,
                snapshot::Due {
                    time: alarm.due,
                    task,
                },
            ))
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
                function: call.function.map(|id| pool.catalog.function(id)),
                entity: pool.who(call.entity),
                args: call.args.iter().map(|arg| pool.datum(arg)).collect(),
                every: call.every,
                place: pool.place(call.span),
            })),
            Task::Telegram(telegram) => snapshot::Task::Telegram(Box::new(snapshot::Telegram {
                id: pending.id,
                message: pool.catalog.message(telegram.message),
                fields: pool.fields(Owner::Message(telegram.message), &telegram.payload),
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
