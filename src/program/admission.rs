//! Judging values that come from outside the world: from the terminal, the game or a save.

use std::collections::BTreeSet;

use super::{Field, FieldId, PrefabId, Program, Template};
use crate::value::{Type, Value};

/// Whether a value has a type, and holds no NaN and no infinity.
pub(crate) fn is_storable(program: &Program, value: &Value, ty: &Type) -> bool {
    match (value, ty) {
        (Value::Bool(_), Type::Bool)
        | (Value::Int(_), Type::Int)
        | (Value::Duration(_), Type::Duration)
        | (Value::Entity(_), Type::Entity)
        | (Value::Timer(_), Type::Timer)
        | (Value::Text(_), Type::Text) => true,
        (Value::Float(number), Type::Float) => number.is_finite(),
        (Value::Vec2(parts), Type::Vec2) => parts.iter().all(|part| part.is_finite()),
        (Value::Vec3(parts), Type::Vec3) => parts.iter().all(|part| part.is_finite()),
        (Value::Enum(id, _), Type::Enum(wanted)) => id == wanted,
        (Value::Fn(named), Type::Fn(signature)) => named
            .function
            .is_none_or(|id| program[id].signature() == **signature),
        (Value::List(list), Type::List(element)) => list
            .iter()
            .all(|value| is_storable(program, value, element)),
        (Value::Map(map), Type::Map(key_type, element)) => map.iter().all(|(key, value)| {
            is_storable(program, &key.to_value(), key_type) && is_storable(program, value, element)
        }),
        _ => false,
    }
}

/// Why a value is outside a field's range, if it is.
pub(crate) fn range_refusal(program: &Program, field: &Field, value: &Value) -> Option<String> {
    let show = |number: &Value| match *number {
        Value::Duration(units) => program.clock.format(units),
        Value::Float(number) => format!("{number:?}"),
        _ => (number.words()[0] as i64).to_string(),
    };
    let bound = field.passed_bound(value)?;
    let side = if value.is_below(bound) {
        "below the minimum"
    } else {
        "above the maximum"
    };
    Some(format!(
        "{} is {side} of `{}`, which is {}",
        show(value),
        field.declared.name,
        show(bound)
    ))
}

/// The complaint about the first of some fields that is required and has no value.
pub(crate) fn unfilled(
    program: &Program,
    fields: impl Iterator<Item = FieldId>,
    values: &[(FieldId, Value)],
) -> Option<String> {
    let mut required = fields.filter(|&id| program[id].required);
    let open = required.find(|id| values.iter().all(|(given, _)| given != id))?;
    Some(format!("`{}` needs a value", program[open].declared.name))
}

/// The fields that a template's own entity has no written value for.
fn unwritten<'a>(
    program: &'a Program,
    template: &'a Template,
) -> impl Iterator<Item = FieldId> + 'a {
    template.parts.iter().flat_map(|part| {
        let fields = program[part.component].fields.ids();
        fields
            .filter(|&id| program[id].required && part.values.iter().all(|given| given.field != id))
    })
}

/// Why a prefab cannot be spawned with these values, if it cannot.
pub(crate) fn spawn_refusal(
    program: &Program,
    prefab: PrefabId,
    values: &[(FieldId, Value)],
) -> Option<String> {
    let top = &program[program[prefab].template];
    if let Some(refusal) = unfilled(program, unwritten(program, top), values) {
        return Some(refusal);
    }
    let mut seen = BTreeSet::new();
    let mut waiting: Vec<_> = top.children.list.iter().collect();
    while let Some(child) = waiting.pop() {
        if child.count == Some(0) || !seen.insert(child.template) {
            continue;
        }
        if let Some(refusal) = unfilled(program, unwritten(program, &program[child.template]), &[])
        {
            return Some(format!("in the child `{}`, {refusal}", child.declared.name));
        }
        waiting.extend(&program[child.template].children.list);
    }
    None
}
