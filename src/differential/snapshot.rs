//! All that can be observed of a running world, as lines to compare.
//!
//! `Debug` writes a float with enough digits to tell it from every other, and keeps a zero's sign.

use std::fmt::Write;

use crate::program::MessageId;
use crate::run::{Topic, View};
use crate::value::EntityRef;

pub(super) fn lines(view: View) -> Vec<String> {
    let state = view.state;
    let mut lines = Vec::new();
    for (entity, level) in view.tree() {
        describe_entity(view, entity, level, &mut lines);
        lines.extend(roster(view, Topic::Observe(entity)));
    }
    for id in view.program.names.globals.ids() {
        let name = &view.program[id].declared.name;
        lines.push(format!("{name}: {:?}", view.field(EntityRef::NONE, id)));
    }
    for message in (0..view.program.messages.len()).map(MessageId::from) {
        lines.extend(roster(view, Topic::Listen(message)));
        lines.extend(roster(view, Topic::Provide(message)));
    }
    lines.extend(agenda(view));
    let world = state.entities.record(EntityRef::NONE);
    lines.extend([
        format!("the world: {world:?}"),
        format!("frame {}", state.frame),
        format!("entities made: {}", state.entities.made),
        format!("timer IDs given: {}", state.agenda.ids),
        format!("commands: {:?}", state.commands),
        format!("histories: {:?}", state.memories),
        format!("faulted guards: {:?}", state.faulted_guards),
    ]);
    lines
}

fn describe_entity(view: View, entity: EntityRef, level: usize, lines: &mut Vec<String>) {
    let (name, entities) = (view.name(entity), &view.state.entities);
    let (status, record) = (entities.status(entity), entities.record(entity));
    lines.push(format!(
        "{name}: {entity:?}, level {level}, {:?}, busy {}, age {}, order {}, offspring {}, next draw {}",
        status.fate,
        status.busy,
        record.age,
        record.order,
        record.offspring,
        record.stream.clone().between(i64::MIN, i64::MAX),
    ));
    for &id in view.components(entity) {
        let component = &view.program[id];
        let at = view.state.store.instance(entity, id).unwrap();
        let mut line = format!("{name}.{}:", component.declared.name);
        for state in view.active_states(at) {
            write!(line, " {}", component.state(state).declared.name).unwrap();
        }
        for field in component.fields.ids().map(|id| &view.program[id]) {
            let value = view.state.store.read(field, at.row);
            write!(line, " {}={value:?}", field.declared.name).unwrap();
        }
        lines.push(line);
    }
}

fn roster(view: View, topic: Topic) -> impl Iterator<Item = String> {
    let subscriptions = &view.state.subscriptions;
    let entities = subscriptions.roster(topic).iter().map(|place| place.entity);
    let present = entities.filter(|&entity| entity != EntityRef::NONE);
    present.map(move |entity| {
        let holders: Vec<_> = subscriptions.holders(entity, topic).collect();
        format!("{topic:?}: {entity:?} through {holders:?}")
    })
}

/// Telegrams, calls and the timers of states, in the order that they will fire.
fn agenda(view: View) -> impl Iterator<Item = String> {
    let (agenda, store) = (&view.state.agenda, &view.state.store);
    let tasks = agenda.tasks().map(|pending| {
        let text = format!("timer {}, {:?}", pending.id, pending.task);
        (pending.due, pending.number, text)
    });
    let timers = agenda.state_timers(view.layout, store);
    let timers = timers.map(|(timer, row, due, number)| {
        let site = view.layout.timers[timer];
        let owner = view.name(store.instance_in(site.component, row).entity);
        let text = format!(
            "{owner}, {:?} {:?} {}",
            site.component, site.state, site.index
        );
        (due, number, text)
    });
    let mut all: Vec<_> = tasks.chain(timers).collect();
    all.sort_unstable();
    all.into_iter()
        .map(|(due, _, text)| format!("due at {due}: {text}"))
}
