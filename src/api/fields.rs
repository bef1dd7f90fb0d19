//! Reading and writing fields and globals.

use serde::de::DeserializeOwned;

use super::{Entity, Error, Runtime, ValueType, data};
use crate::program::FieldId;
use crate::state::Instance;
use crate::value::Value;

pub(super) fn write<S, T: ValueType>(
    runtime: &mut Runtime<S>,
    at: Instance,
    id: FieldId,
    value: T,
) -> Result<(), Error> {
    let scope = runtime.scope();
    let value = value.write(&scope.view.program[id].ty, &scope)?;
    scope.check_range(id, &value)?;
    runtime.operate(|machine| machine.write(at, id, &value))
}

pub(super) fn extract<S, T: DeserializeOwned>(
    runtime: &Runtime<S>,
    entity: Entity,
    component: &str,
) -> Result<T, Error> {
    let scope = runtime.scope();
    let at = scope.instance(entity, scope.component_id(component)?)?;
    let fields = &scope.view.program[at.component].fields;
    let values: Vec<Value> = scope.copy(|exporter| {
        fields
            .ids()
            .map(|id| scope.view.read(at, id, exporter))
            .collect()
    })?;
    data::decode(&scope.export_fields(fields, &values)?)
}
