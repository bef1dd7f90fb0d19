//! The reply to `show`.

use std::collections::BTreeMap;

use crate::diagnostic::{Location, one_line};
use crate::program::{FieldId, StateId};
use crate::run::rules::lasting;
use crate::run::rules::modifiers::{self, Contribution};
use crate::run::{Flow, Machine, View};
use crate::state::Instance;
use crate::value::{EntityRef, FRAME};

/// Those that count on each of an entity's fields. Only a world that can run can work them out.
#[derive(Default)]
pub(crate) struct Modifiers(BTreeMap<FieldId, Vec<Contribution>>);

impl Modifiers {
    pub fn on(machine: &mut Machine, entity: EntityRef) -> Flow<Modifiers> {
        let (program, mut found) = (machine.program, BTreeMap::new());
        if entity == EntityRef::NONE {
            return Ok(Modifiers(found));
        }
        let instances: Vec<Instance> = machine.state.instances_of(entity).collect();
        for at in instances {
            let fields = program[at.component].fields.ids();
            for id in fields.filter(|&id| program[id].is_modified) {
                found.insert(id, modifiers::contributions(machine, at, id)?);
            }
        }
        Ok(Modifiers(found))
    }
}

/// A speed or a rate as it prints.
pub(super) fn speed(millionths: i64) -> String {
    format!("{:?}", millionths as f64 / FRAME as f64)
}

/// An entity's components with their states and fields, or for `NONE` the globals.
pub(super) fn lines(view: View, entity: EntityRef, modifiers: &Modifiers) -> Vec<String> {
    let (program, mut lines) = (view.program, Vec::new());
    if entity == EntityRef::NONE {
        let time = program.clock.format(view.state.now());
        lines.push(format!("frame {}, at {time}", view.state.frame()));
        lines.extend(clock(view, entity));
        let globals = program.names.globals.ids();
        lines.extend(globals.map(|id| assignment(view, entity, id)));
        return lines;
    }
    lines.extend(clock(view, entity));
    let components = view.components(entity).into_iter();
    for at in components.filter_map(|id| view.state.instance(entity, id)) {
        lines.push(heading(view, at));
        let states = [StateId::ROOT].into_iter().chain(view.active_states(at));
        lines.extend(states.filter_map(|state| wait(view, at, state)));
        for id in program[at.component].fields.ids() {
            lines.push(format!("  {}", assignment(view, entity, id)));
            lines.extend(workings(view, at, id, modifiers));
        }
    }
    lines
}

fn assignment(view: View, entity: EntityRef, field: FieldId) -> String {
    let name = &view.program[field].declared.name;
    format!("{name} = {}", view.show_field(entity, field))
}

/// `None` for an ordinary one: it runs at rate 1, and agrees with the world's or that with real time.
fn clock(view: View, entity: EntityRef) -> Option<String> {
    let (state, is_world) = (view.state, entity == EntityRef::NONE);
    let (own_speed, is_paused) = state.speed_of(entity);
    let (time, rate) = (state.time_of(entity), state.next_rate(entity));
    let mut notes = Vec::new();
    notes.extend((own_speed != FRAME).then(|| format!("speed {}", speed(own_speed))));
    notes.extend(is_paused.then(|| "paused".to_owned()));
    let has_own = !is_world && view.program[view.template(entity)].own_clock;
    notes.extend(has_own.then(|| "own_clock".to_owned()));
    let (usual, label, shown) = match is_world {
        true => (state.real_time(), "real time", state.real_time()),
        false => (state.now(), "time", time),
    };
    if notes.is_empty() && rate == FRAME && time == usual {
        return None;
    }
    let shown = view.program.clock.format(shown);
    notes.insert(0, format!("clock: {label} {shown}, rate {}", speed(rate)));
    Some(notes.join(", "))
}

fn heading(view: View, at: Instance) -> String {
    let component = &view.program[at.component];
    let mut heading = component.declared.name.clone();
    let name = |id| component.state(id).declared.name.as_str();
    let states: Vec<&str> = view.active_states(at).map(name).collect();
    if !states.is_empty() {
        heading += &format!(" is {}", states.join(", "));
    }
    if component.lasts.is_some() {
        let left = view.program.clock.format(lasting::remaining(view, at));
        heading += &format!(" ({left} left)");
    }
    heading
}

fn wait(view: View, at: Instance, state: StateId) -> Option<String> {
    let wait = view.wait(at, state)?;
    let name = &view.program[at.component].state(state).declared.name;
    let place = Location::new(&view.program.sources, wait.span);
    let text = one_line(&wait.text);
    Some(format!("  {name} waits at {place}: {text}"))
}

/// A field's base and its modifiers, unless it simply reads as its base.
pub(crate) fn workings(
    view: View,
    at: Instance,
    id: FieldId,
    modifiers: &Modifiers,
) -> Vec<String> {
    if !view.program[id].is_modified {
        return Vec::new();
    }
    let counting = modifiers.0.get(&id).map_or(&[][..], Vec::as_slice);
    let place = view.layout.field(id);
    let words = &view.state.heap.words()[at.address() + place.base..];
    let base = view.show_words(words, place.ty);
    if counting.is_empty() && base == view.show_field(at.entity, id) {
        return Vec::new();
    }
    let line = |it: &Contribution| format!("    {} from {}", it.amounts, source(view, at, it));
    let base = format!("    base {base}");
    [base]
        .into_iter()
        .chain(counting.iter().map(line))
        .collect()
}

/// `mired`, `guard.alert`, or `sword of ada/blade`.
fn source(view: View, target: Instance, contribution: &Contribution) -> String {
    let Contribution { source, state, .. } = *contribution;
    let mut name = view.program.state_name(source.component, state);
    if source.entity != target.entity {
        name += &format!(" of {}", view.name(source.entity));
    }
    name
}
