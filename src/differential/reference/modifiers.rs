//! Finding the modifiers of a field, and what they make of its base.

use super::values::{float, int};
use super::world::{At, Fate, World};
use crate::program::{FieldId, Modifier};
use crate::value::{EntityRef, Value};

/// What one modifier has come to.
#[derive(Default)]
pub(super) struct Amounts {
    pub set: Option<Value>,
    pub add: Option<Value>,
    pub percent: Option<f64>,
    pub times: Option<f64>,
}

/// An entity's own, and then those of its living children, oldest first. Each has its source.
pub(super) fn on<'p>(
    world: &World<'p>,
    target: EntityRef,
    field: FieldId,
) -> Vec<(At, &'p Modifier)> {
    let mut found = Vec::new();
    let mut collect = |entity, is_for_parent| {
        world.influences(entity, |at, state| {
            for modifier in &state.modifiers {
                if modifier.field == field && modifier.is_for_parent == is_for_parent {
                    found.push((at, modifier));
                }
            }
        });
    };
    collect(target, false);
    for (number, other) in world.entities.iter().enumerate() {
        if other.parent.0 == target.0 && other.fate == Fate::Alive {
            collect(EntityRef(number as u64), true);
        }
    }
    found
}

/// The result is not yet within the field's range.
pub(super) fn apply(base: Value, all: &[Amounts]) -> Value {
    if let Some(set) = all.iter().rev().find_map(|it| it.set.clone()) {
        return set;
    }
    let adds = || all.iter().filter_map(|it| it.add.as_ref());
    let percent = total(all.iter().filter_map(|it| it.percent));
    let factors = Vec::from_iter(all.iter().filter_map(|it| it.times));
    let scale = |mut number: f64| {
        if percent != 0.0 {
            number = finite(number * (100.0 + percent)) / 100.0;
        }
        factors.iter().fold(number, |it, by| finite(it * by))
    };
    let is_scaled = percent != 0.0 || !factors.is_empty();
    match base {
        Value::Float(base) => Value::Float(match total(adds().map(float)) {
            0.0 => scale(base),
            added => scale(finite(base + added)),
        }),
        Value::Int(base) => Value::Int(match total(adds().map(float)) {
            added if is_scaled || added.fract() != 0.0 => {
                scale(finite(base as f64 + added)).round() as i64
            }
            added => narrow(i128::from(base).saturating_add(added as i128)),
        }),
        Value::Duration(base) => {
            let sum = i128::from(base) + adds().map(|it| i128::from(int(it))).sum::<i128>();
            Value::Duration(match is_scaled {
                true => scale(sum as f64).round() as i64,
                false => narrow(sum),
            })
        }
        other => other,
    }
}

fn total(numbers: impl Iterator<Item = f64>) -> f64 {
    numbers.fold(0.0, |sum, next| finite(sum + next))
}

fn finite(number: f64) -> f64 {
    number.clamp(f64::MIN, f64::MAX)
}

fn narrow(number: i128) -> i64 {
    number.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}
