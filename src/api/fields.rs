//! Reading and writing fields and globals.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::convert::fit::Plan;
use super::convert::reader::{self, Stored};
use super::handles::Finds;
use super::scope::Scope;
use super::{Entity, Error, Runtime, ValueType};
use crate::program::{ComponentId, FieldId};
use crate::state::Instance;
use crate::state::layout::FieldLayout;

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
    let is_rounded = T::IS_ROUNDED && !matches!(plan, Plan::Exact);
    scope.admit(Some(at), id, &mut value, is_rounded)?;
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

/// Reads each field's base, or else its value with modifiers.
#[inline]
pub(super) fn extract<T: DeserializeOwned>(
    scope: &Scope,
    entity: Entity,
    component: impl Finds<ComponentId>,
    is_base: bool,
) -> Result<T, Error> {
    let (id, plan) = component.find(scope)?;
    let (view, at) = (scope.view, scope.instance(entity, id)?);
    let load = |id: FieldId| Stored {
        scope,
        at,
        id,
        is_base,
    };
    let all = &view.program[id].fields;
    match plan.members() {
        Some(chosen) => {
            reader::read_fields(chosen.iter().map(|it| (it.name, load(FieldId(it.id)))))
        }
        None => reader::read_fields(all.names().zip(all.ids().map(load))),
    }
}
