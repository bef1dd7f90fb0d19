//! Writing fields for the rules and the game. Compiled code writes its own.

use std::sync::Arc;

use super::derived;
use crate::diagnostic::Span;
use crate::program::{FieldId, TemplateId, types};
use crate::run::{Flow, Machine};
use crate::state::{Exporter, Importer, Instance, TypeId, names};
use crate::value::{EntityRef, Scalar, Value, Word};

/// Values for some fields, side by side on the stack. They are borrowed.
#[derive(Clone, Copy)]
pub(crate) struct Givens<'a> {
    pub fields: &'a [FieldId],
    pub at: usize,
}

/// The words of a value from outside the world. The caller holds any object.
#[inline]
pub(crate) fn import(
    machine: &mut Machine,
    value: &Value,
    ty: TypeId,
    span: &Span,
) -> Flow<[Word; 3]> {
    if value.address().is_none() && !matches!(value, Value::Timer(_)) {
        return Ok(value.words());
    }
    index_timers(machine, value);
    import_with(machine, value, ty, &mut Importer::default(), span)
}

pub(crate) fn import_with(
    machine: &mut Machine,
    value: &Value,
    ty: TypeId,
    importer: &mut Importer,
    span: &Span,
) -> Flow<[Word; 3]> {
    let before = machine.state.heap.bytes_in_use();
    let words = importer.words(&mut machine.state.heap, value, ty);
    machine.grow(
        machine.state.heap.bytes_in_use().saturating_sub(before),
        span,
    )?;
    Ok(words)
}

/// Lets the timers in a value from outside the world be looked up.
fn index_timers(machine: &mut Machine, value: &Value) {
    match value {
        Value::Timer(0) => {}
        Value::Timer(id) => machine.state.timers.index(*id),
        _ => value
            .elements()
            .for_each(|element| index_timers(machine, element)),
    }
}

/// Puts a value at an offset in a row, which takes over any object. Gives whether its words were others.
#[inline]
pub(super) fn put(
    machine: &mut Machine,
    at: Instance,
    (ty, offset): (TypeId, usize),
    words: &[Word],
) -> bool {
    let heap = &mut machine.state.heap;
    let (width, is_object) = (heap.types()[ty].width, heap.types()[ty].is_object());
    let held = &mut heap.words_mut()[at.address() + offset..][..width];
    let (old, mut has_changed) = (held[0], false);
    for (held, &word) in held.iter_mut().zip(words) {
        has_changed |= std::mem::replace(held, word) != word;
    }
    if is_object {
        heap.release(old);
    }
    has_changed
}

#[inline]
fn replace(machine: &mut Machine, at: Instance, field: FieldId, words: &[Word]) {
    let field = &machine.layout.fields[field.index()];
    put(machine, at, (field.ty, field.stored), words);
}

/// Stores a value from outside the world.
pub(crate) fn write(
    machine: &mut Machine,
    at: Instance,
    field: FieldId,
    value: &Value,
    span: &Span,
) -> Flow {
    let words = import(machine, value, machine.layout.field(field).ty, span)?;
    replace(machine, at, field, &words);
    match machine.layout.fields[field.index()].is_heeded {
        true => derived::note_written(machine, at, field),
        false => Ok(()),
    }
}

/// Stores a value in which a method's name means that method of this entity.
pub(crate) fn initialise(
    machine: &mut Machine,
    at: Instance,
    field: FieldId,
    mut value: Value,
    importer: &mut Importer,
    span: &Span,
) -> Flow {
    if names_functions(machine, field) {
        bind(machine, &mut value, at.entity, span)?;
    }
    restore(machine, at, field, &value, importer, span)
}

/// Stores a value as it is, with the importer that keeps it shared with others.
pub(crate) fn restore(
    machine: &mut Machine,
    at: Instance,
    field: FieldId,
    value: &Value,
    importer: &mut Importer,
    span: &Span,
) -> Flow {
    let words = import_with(
        machine,
        value,
        machine.layout.field(field).ty,
        importer,
        span,
    )?;
    replace(machine, at, field, &words);
    derived::stop_following(machine, at, field);
    Ok(())
}

#[inline]
fn names_functions(machine: &Machine, field: FieldId) -> bool {
    let ty = &machine.program[field].ty;
    match ty.scalar() {
        Some(scalar) => scalar == Scalar::Fn,
        None => types::holds(machine.program, ty).functions,
    }
}

/// Makes each method that a field names without an entity that of the field's own.
pub(super) fn bind_field(machine: &mut Machine, at: Instance, field: FieldId, span: &Span) -> Flow {
    if derived::is_following(machine, at, field) {
        return Ok(());
    }
    let value = machine
        .view()
        .read_stored(at, field, &mut Exporter::unlimited());
    initialise(machine, at, field, value, &mut Importer::default(), span)
}

/// Makes each method that a value names without an entity that entity's.
pub(super) fn bind(
    machine: &mut Machine,
    value: &mut Value,
    entity: EntityRef,
    span: &Span,
) -> Flow {
    rewrite(machine, value, span, &|machine, value| {
        if let Value::Fn(named) = value
            && named.entity == EntityRef::NONE
            && (named.function).is_some_and(|id| machine.program[id].component.is_some())
        {
            named.entity = entity;
        }
    })
}

/// Follows the relative paths that a template wrote in an entity's fields. All that was made with
/// the entity must exist.
pub(super) fn wire(
    machine: &mut Machine,
    entity: EntityRef,
    template: TemplateId,
    span: &Span,
) -> Flow {
    for &field in &machine.layout.wires[template.index()] {
        let Some(at) = machine.view().holder(entity, field) else {
            continue;
        };
        let mut value = machine
            .view()
            .read_stored(at, field, &mut Exporter::unlimited());
        follow_paths(machine, &mut value, entity, span)?;
        restore(machine, at, field, &value, &mut Importer::default(), span)?;
    }
    Ok(())
}

/// Replaces each relative path in a value with where it leads from an entity.
pub(crate) fn follow_paths(
    machine: &mut Machine,
    value: &mut Value,
    entity: EntityRef,
    span: &Span,
) -> Flow {
    rewrite(machine, value, span, &|machine, value| {
        if let Value::Entity(named) = value
            && let Some(path) = named.as_relative()
        {
            *named = names::follow_to_one(machine.program, &machine.state.entities, entity, path);
        }
    })
}

/// Changes everything in a value that is not itself a list, a map or a record.
fn rewrite(
    machine: &mut Machine,
    value: &mut Value,
    span: &Span,
    change: &impl Fn(&Machine, &mut Value),
) -> Flow {
    match value {
        Value::List(list) | Value::Record(_, list) => {
            let is_shared = Arc::strong_count(list) > 1;
            machine.charge(list.len() * usize::from(is_shared), span)?;
            let mut elements = Arc::make_mut(list).iter_mut();
            elements.try_for_each(|element| rewrite(machine, element, span, change))
        }
        Value::Map(map) => {
            let is_shared = Arc::strong_count(map) > 1;
            machine.charge(map.len() * usize::from(is_shared), span)?;
            let mut elements = Arc::make_mut(map).values_mut();
            elements.try_for_each(|element| rewrite(machine, element, span, change))
        }
        _ => {
            change(machine, value);
            Ok(())
        }
    }
}

/// Stores values in whichever of an entity's components own their fields.
pub(in crate::run) fn give(
    machine: &mut Machine,
    entity: EntityRef,
    givens: Givens,
    span: &Span,
) -> Flow {
    let mut next = givens.at;
    for &field in givens.fields {
        let info = &machine.state.heap.types()[machine.layout.field(field).ty];
        let (words, is_object): ([Word; 3], bool) = (
            std::array::from_fn(|part| machine.work.stack[next + part]),
            info.is_object(),
        );
        next += info.width;
        let Some(at) = machine.view().holder(entity, field) else {
            continue;
        };
        if is_object {
            machine.state.heap.retain(words[0]);
        }
        replace(machine, at, field, &words);
        if machine.layout.field(field).is_heeded {
            derived::note_given(machine, at, field);
        }
        if names_functions(machine, field) {
            bind_field(machine, at, field, span)?;
        }
    }
    Ok(())
}

/// For each of some fields that lie side by side: where it starts if it is an object. Then their end.
pub(super) fn objects_among(machine: &Machine, fields: &[FieldId]) -> (Vec<usize>, usize) {
    let (mut objects, mut next) = (Vec::new(), 0);
    for &field in fields {
        let info = &machine.state.heap.types()[machine.layout.field(field).ty];
        objects.extend(info.is_object().then_some(next));
        next += info.width;
    }
    (objects, next)
}

/// Notes a write to an entity's field from outside its turn.
#[inline]
pub(crate) fn note_write(machine: &mut Machine, entity: EntityRef, field: FieldId) {
    if machine.layout.field(field).is_watched {
        super::sweep::wake(machine, entity);
    }
}
