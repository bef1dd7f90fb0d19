//! Reading and writing fields and globals.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::convert::fit::Plan;
use super::convert::reader::{self, Later};
use super::convert::undo_rounding;
use super::handles::Finds;
use super::scope::Scope;
use super::{Entity, Error, Runtime, ValueType};
use crate::program::{ComponentId, FieldId};
use crate::state::Instance;
use crate::state::layout::FieldLayout;
use crate::value::Value;

pub(super) fn write<S, T: ValueType>(
    runtime: &mut Runtime<S>,
    at: Instance,
    id: FieldId,
    value: T,
) -> Result<(), Error> {
    let scope = runtime.scope();
    let plan = scope.check_field::<T>(id)?;
    scope.check_writable(id)?;
    let mut value = value.write_planned(&scope.view.program[id].ty, plan, &scope)?;
    if T::IS_ROUNDED && !matches!(plan, Plan::Exact) {
        undo_rounding(&scope, Some(at), id, &mut value);
    }
    scope.check_range(at, id, &value)?;
    runtime.operate(|machine| machine.write(at, id, &value))
}

pub(super) fn set_fields<S>(
    runtime: &mut Runtime<S>,
    entity: Entity,
    component: impl Finds<ComponentId>,
    fields: &impl Serialize,
) -> Result<(), Error> {
    runtime.with_buffers(|runtime, buffers| {
        let (scope, values) = (runtime.scope(), &mut buffers.fields);
        let (id, plan) = component.find(&scope)?;
        let (at, component) = (scope.instance(entity, id)?, &scope.view.program[id]);
        scope.import_fields((&component.fields, plan), Some(at), fields, values)?;
        let span = component.declared.span;
        runtime.operate(|machine| machine.store(at.entity, values, &span))
    })
}

/// Has a read of a field give its base.
#[inline]
pub(super) fn at_base(field: FieldLayout) -> FieldLayout {
    FieldLayout {
        offset: field.base,
        ..field
    }
}

/// `place` says which of each field's places in the row is read.
#[inline]
pub(super) fn extract<T: DeserializeOwned>(
    scope: &Scope,
    entity: Entity,
    component: impl Finds<ComponentId>,
    place: impl Fn(FieldLayout) -> FieldLayout + Copy,
) -> Result<T, Error> {
    let (id, plan) = component.find(scope)?;
    let (view, at) = (scope.view, scope.instance(entity, id)?);
    let load = |id: FieldId| {
        Later(scope, move || {
            let field = place(view.layout.field(id));
            let words = &view.state.heap.words()[at.address() + field.offset..];
            match view.program[id].ty.scalar() {
                Some(scalar) => Ok(Value::from_words(scalar, |part| words[part])),
                None => scope.copy_field(at, field),
            }
        })
    };
    let all = &view.program[id].fields;
    match plan.members() {
        Some(chosen) => {
            reader::read_fields(chosen.iter().map(|it| (it.name, load(FieldId(it.id)))))
        }
        None => reader::read_fields(all.names().zip(all.ids().map(load))),
    }
}
