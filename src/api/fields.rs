//! Reading and writing fields and globals.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Entity, Error, Runtime, ValueType, data};
use crate::program::FieldId;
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
    scope.check_writable(id)?;
    let value = value.write(&scope.view.program[id].ty, &scope)?;
    scope.check_range(at, id, &value)?;
    runtime.operate(|machine| machine.write(at, id, &value))
}

pub(super) fn set_fields<S>(
    runtime: &mut Runtime<S>,
    entity: Entity,
    component: &str,
    fields: impl Serialize,
) -> Result<(), Error> {
    let scope = runtime.scope();
    let at = scope.instance(entity, scope.component_id(component)?)?;
    let component = &scope.view.program[at.component];
    let values = scope.import_fields(&component.fields, &data::encode(fields)?)?;
    for (id, value) in &values {
        scope.check_range(at, *id, value)?;
    }
    let span = component.declared.span;
    runtime.operate(|machine| machine.store(at.entity, &values, &span))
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
pub(super) fn extract<S, T: DeserializeOwned>(
    runtime: &Runtime<S>,
    entity: Entity,
    component: &str,
    place: impl Fn(FieldLayout) -> FieldLayout,
) -> Result<T, Error> {
    let scope = runtime.scope();
    let at = scope.instance(entity, scope.component_id(component)?)?;
    let fields = &scope.view.program[at.component].fields;
    let state = scope.view.state;
    let row = &state.heap.words()[at.address()..];
    let values: Vec<Value> = scope.copy(|exporter| {
        fields
            .ids()
            .map(|id| place(scope.view.layout.field(id)))
            .map(|field| exporter.value(state, &row[field.offset..], field.ty))
            .collect()
    })?;
    data::decode(&scope.export_fields(fields, &values)?)
}
