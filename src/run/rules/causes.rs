//! Noting what is behind each change and each condition, while the trace is linked.

use crate::diagnostic::Span;
use crate::program::{BlockId, FieldId, Handler, Reading, StateId};
use crate::run::provenance::{Change, Reads, Stay, Write, excerpt};
use crate::run::{Aspect, Flow, Happening, Machine, Subject};
use crate::state::{Cause, Instance};
use crate::value::EntityRef;

/// Writes that are kept of one frame. Later ones are only numbered.
const MOST_WRITES: usize = 200_000;

fn is_covered(machine: &Machine, entity: EntityRef) -> bool {
    machine.outbox.linking && machine.outbox.provenance.covers(machine.view(), entity)
}

/// For a write by the innermost `self`. Gives its line, unless it changed nothing.
pub(crate) fn wrote(
    machine: &mut Machine,
    entity: EntityRef,
    field: FieldId,
    span: &Span,
) -> Option<Cause> {
    let at = machine.view().holder(entity, field)?;
    note_value(machine, at, field, (machine.cause, false), span)
}

/// Makes a write the cause of the fields that are worked out from it, until this is given `None`.
pub(crate) fn set_trigger(machine: &mut Machine, write: Option<Cause>) {
    machine.outbox.provenance.trigger = write;
}

/// For a reading that has been worked out, and has changed.
#[cold]
pub(super) fn derived(machine: &mut Machine, at: Instance, reading: Reading) {
    let field = &machine.program[reading.field];
    if reading.is_modified == field.is_modified {
        let cause = machine.outbox.provenance.trigger.unwrap_or(machine.cause);
        let span = &field.declared.span;
        note_value(machine, at, reading.field, (cause, true), span);
    }
}

fn note_value(
    machine: &mut Machine,
    at: Instance,
    field: FieldId,
    (cause, is_derived): (Cause, bool),
    span: &Span,
) -> Option<Cause> {
    if !is_covered(machine, at.entity) {
        return None;
    }
    let (aspect, writer) = match is_derived {
        true => (Aspect::Value(field), EntityRef::NONE),
        false => (Aspect::written(machine.program, field), machine.this),
    };
    let is_base = aspect != Aspect::Value(field);
    let (value, is_whole) = excerpt(machine.view(), at, field, !is_derived);
    let provenance = &mut machine.outbox.provenance;
    let last = provenance.changes.entry((at.entity, aspect)).or_default();
    if last.value.as_ref() == Some(&value) {
        return None;
    }
    // A moving range changes a base without a write.
    last.value = (is_whole && !is_base).then(|| value.clone());
    // The rounds of a loop count as one write.
    if last.line > provenance.sealed
        && last.writer == writer
        && let Ok(position) = (provenance.writes).binary_search_by_key(&last.line, |it| it.id)
        && let earlier = &mut provenance.writes[position]
        && (earlier.span, earlier.cause) == (*span, cause)
    {
        earlier.value = value;
        return Some(last.line);
    }
    let id = machine.outbox.number_line();
    let write = Write {
        id,
        cause,
        entity: machine.view().name_if_any(at.entity),
        field,
        is_base,
        value,
        writer: machine.view().name_if_any(writer),
        is_derived,
        span: *span,
    };
    let provenance = &mut machine.outbox.provenance;
    let last = provenance.changes.entry((at.entity, aspect)).or_default();
    (last.line, last.writer) = (id, writer);
    if provenance.writes.len() < MOST_WRITES {
        provenance.writes.push(write);
    }
    Some(id)
}

/// For any other change, which the last line tells of.
#[inline]
pub(super) fn changed(machine: &mut Machine, entity: EntityRef, aspect: Aspect) {
    if is_covered(machine, entity) {
        let change = Change {
            line: machine.cause,
            ..Change::default()
        };
        let changes = &mut machine.outbox.provenance.changes;
        changes.insert((entity, aspect), change);
    }
}

/// For a component that the last line has attached. Its fields may have had other values before.
#[inline]
pub(super) fn attached(machine: &mut Machine, at: Instance) {
    if machine.outbox.linking {
        changed(machine, at.entity, Aspect::Has(at.component));
        for field in machine.program[at.component].fields.ids() {
            changed(machine, at.entity, Aspect::Value(field));
        }
    }
}

/// For a state that the last line has entered, or with the root a component that starts.
#[inline]
pub(super) fn entered(machine: &mut Machine, at: Instance, state: StateId) {
    if is_covered(machine, at.entity) {
        let stay = Stay {
            entry: machine.cause,
            ..Stay::default()
        };
        let stays = &mut machine.outbox.provenance.stays;
        stays.insert((at.entity, at.component, state), stay);
        changed(machine, at.entity, Aspect::States(at.component));
    }
}

fn stay<'m>(machine: &'m Machine, at: Instance, state: StateId) -> Option<&'m Stay> {
    let stays = &machine.outbox.provenance.stays;
    stays.get(&(at.entity, at.component, state))
}

/// What entered an active state, and so armed its timers.
#[cold]
pub(super) fn entry(machine: &Machine, at: Instance, state: StateId) -> Cause {
    stay(machine, at, state).map_or(Cause::default(), |stay| stay.entry)
}

/// For a handler that the present delivery takes.
pub(crate) fn handled(machine: &mut Machine, place: Span) {
    let handlers = &mut machine.outbox.provenance.handlers;
    handlers.entry(machine.cause).or_default().push(place);
}

/// For a line that has joined the queue of commands.
pub(super) fn queued(machine: &mut Machine, span: &Span) {
    if machine.outbox.linking {
        let commands = &mut machine.outbox.provenance.commands;
        commands.push_back((*span, machine.cause));
    }
}

/// Goes on from what queued a command, if this is the next in the queue.
pub(crate) fn dequeued(machine: &mut Machine, span: &Span) {
    let commands = &mut machine.outbox.provenance.commands;
    if let Some((_, cause)) = commands.pop_front_if(|(queued, _)| queued == span) {
        machine.cause = cause;
    }
}

/// For what a guard may be reading. `None` is something that no line records.
pub(crate) fn read(machine: &mut Machine, input: Option<(EntityRef, Aspect)>) {
    match (&mut machine.outbox.provenance.reads, input) {
        (None, _) => {}
        (Some(reads), None) => reads.is_partial = true,
        (Some(reads), Some(input)) => drop(reads.aspects.insert(input)),
    }
}

/// For the guard of an `always` or of a `wait until` that has been found false.
pub(crate) fn denied(machine: &mut Machine, at: Instance, state: StateId, guard: Option<BlockId>) {
    let Some(guard) = guard.filter(|_| is_covered(machine, at.entity)) else {
        return;
    };
    let now = machine.outbox.seal();
    let stays = &mut machine.outbox.provenance.stays;
    let stay = stays.entry((at.entity, at.component, state)).or_default();
    stay.denials.insert(machine.program[guard].span, now.0);
}

/// Asks whether an `always` or a `wait until` holds. If it does, a line says what made it so.
#[cold]
pub(super) fn ask(
    machine: &mut Machine,
    (at, state): (Instance, StateId),
    handler: &Handler,
    holds: impl FnOnce(&mut Machine) -> Flow<bool>,
) -> Flow<bool> {
    // Whatever began this turn may have nothing to do with the guard, or with its fault.
    let outer = std::mem::take(&mut machine.cause);
    machine.outbox.provenance.reads = Some(Reads::default());
    let holds = holds(machine);
    let reads = machine.outbox.provenance.reads.take().unwrap_or_default();
    if !holds? {
        denied(machine, at, state, handler.guard);
        machine.cause = outer;
        return Ok(false);
    }
    let (causes, is_partial) = suspects(machine, (at, state), handler.guard, reads);
    if let [only] = causes[..] {
        machine.cause = only;
    }
    machine.cause = machine.link(Happening::Condition, at.entity, &handler.span, |view| {
        let key = match handler.wait {
            Some(_) => "wait until",
            None => "always",
        };
        let name = view.program.state_name(at.component, state);
        let subject = Subject::Condition { causes, is_partial };
        (format!("{name}: `{key}` holds"), subject)
    })?;
    Ok(true)
}

/// The last change to each thing that a guard read, if that came after it was last false. For one
/// that never was, the entry of its state too. Then whether something else may be the cause.
fn suspects(
    machine: &Machine,
    (at, state): (Instance, StateId),
    guard: Option<BlockId>,
    reads: Reads,
) -> (Vec<Cause>, bool) {
    let (place, stay) = (
        guard.map(|id| machine.program[id].span),
        stay(machine, at, state),
    );
    let denial = place.and_then(|place| stay?.denials.get(&place).copied());
    let (mut causes, mut is_partial) = (Vec::new(), reads.is_partial);
    if denial.is_none() {
        causes.push(entry(machine, at, state));
    }
    for (entity, aspect) in reads.aspects {
        is_partial |= machine.state.entities.exists(entity) && !is_covered(machine, entity);
        let change = machine.outbox.provenance.changes.get(&(entity, aspect));
        let line = change.map(|it| it.line).filter(|line| line.is_line());
        causes.extend(line.filter(|line| line.0 > denial.unwrap_or(0)));
    }
    is_partial |= causes.contains(&Cause::default());
    causes.retain(|&cause| cause != Cause::default());
    causes.sort_unstable();
    causes.dedup();
    (causes, is_partial)
}
