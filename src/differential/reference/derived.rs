//! Formulas, following defaults, moving ranges and modifiers, worked out afresh for each read.

use std::collections::BTreeSet;

use super::modifiers::{self, Amounts};
use super::statements::{self, Stimulus};
use super::values::{float, is_finite, is_true};
use super::world::{At, Flow, World, contain};
use crate::program::{BlockId, FieldId, Modifier, Reading};
use crate::value::{EntityRef, Value};

/// An expression, and the entity that it is worked out for.
pub(super) type Expression = (EntityRef, BlockId);

/// The faults met in working out one reading.
#[derive(Default)]
struct Faults {
    /// With `None` no fault is reported. Otherwise all are, but for these.
    known: Option<BTreeSet<Expression>>,
    found: BTreeSet<Expression>,
}

/// A field as actions see it.
pub(super) fn read(world: &mut World, at: At, field: FieldId) -> Flow<Value> {
    match world.program[field].is_modified {
        true => modified(world, at, field, &mut Faults::default()),
        false => base(world, at, field),
    }
}

pub(super) fn base(world: &mut World, at: At, field: FieldId) -> Flow<Value> {
    unmodified(world, at, field, &mut Faults::default())
}

/// Makes a field's base what is stored, and its own from now on.
pub(super) fn commit(world: &mut World, at: At, field: FieldId) -> Flow {
    let value = base(world, at, field)?;
    world[at].fields.insert(field, value);
    world[at].following.remove(&field);
    Ok(())
}

fn unmodified(world: &mut World, at: At, id: FieldId, faults: &mut Faults) -> Flow<Value> {
    let field = &world.program[id];
    let mut value = world[at].fields[&id].clone();
    if field.follows.is_empty() {
        return Ok(value);
    }
    let is_following = world[at].following.contains(&id);
    let default = field.follows.default.filter(|_| is_following);
    if let Some(block) = field.follows.formula.or(default) {
        let result = result_of(world, at, block, faults)?;
        value = result.unwrap_or_else(|| crate::program::types::zero(world.program, &field.ty));
    }
    clamp(world, at, id, value, faults)
}

fn clamp(
    world: &mut World,
    at: At,
    id: FieldId,
    mut value: Value,
    faults: &mut Faults,
) -> Flow<Value> {
    let field = &world.program[id];
    let mut bound = |moving: Option<BlockId>, fixed: &Option<Value>| match moving {
        Some(block) => result_of(world, at, block, faults),
        None => Ok(fixed.clone()),
    };
    if let Some(min) = bound(field.follows.min, &field.min)?
        && value.is_below(&min)
    {
        value = min;
    }
    if let Some(max) = bound(field.follows.max, &field.max)?
        && max.is_below(&value)
    {
        value = max;
    }
    Ok(value)
}

fn modified(world: &mut World, at: At, field: FieldId, faults: &mut Faults) -> Flow<Value> {
    let mut counted = Vec::new();
    for (source, modifier) in modifiers::on(world, at.entity, field) {
        let name = (source.entity, modifier.blocks().next().unwrap());
        let outcome = attempt(world, name, faults, |it| amounts(it, source, modifier))?;
        counted.extend(outcome);
    }
    let value = modifiers::apply(base(world, at, field)?, &counted);
    clamp(world, at, field, value, &mut Faults::default())
}

fn amounts(world: &mut World, source: At, modifier: &Modifier) -> Flow<Amounts> {
    let mut value =
        |block: Option<BlockId>| block.map(|it| evaluate(world, source, it)).transpose();
    if value(modifier.guard)?.is_some_and(|holds| !is_true(&holds)) {
        return Ok(Amounts::default());
    }
    Ok(Amounts {
        set: value(modifier.set)?,
        add: value(modifier.add)?,
        percent: value(modifier.percent)?.as_ref().map(float),
        times: value(modifier.times)?.as_ref().map(float),
    })
}

fn result_of(world: &mut World, at: At, id: BlockId, faults: &mut Faults) -> Flow<Option<Value>> {
    attempt(world, (at.entity, id), faults, |it| evaluate(it, at, id))
}

fn evaluate(world: &mut World, at: At, block: BlockId) -> Flow<Value> {
    let value = statements::run(world, block, at.entity, &Stimulus::default(), Vec::new())?;
    match is_finite(&value) {
        true => Ok(value),
        false => Err(world.fault_of(at.entity, world.program[block].span)),
    }
}

/// Works something out in a way that does not depend on who asks, and costs them nothing.
fn attempt<'p, T>(
    world: &mut World<'p>,
    name: Expression,
    faults: &mut Faults,
    body: impl FnOnce(&mut World<'p>) -> Flow<T>,
) -> Flow<Option<T>> {
    let (events, steps) = (world.events.len(), world.steps);
    let depth = std::mem::take(&mut world.depth);
    let outcome = contain(body(world))?;
    if faults.known.is_some() {
        world.reckonings += world.steps - steps;
    }
    (world.depth, world.steps) = (depth, steps);
    if outcome.is_none() {
        faults.found.insert(name);
        if faults.known.as_ref().is_none_or(|it| it.contains(&name)) {
            world.events.truncate(events);
        }
    }
    Ok(outcome)
}

/// As an operation ends, new faults are reported, defaults stop being followed, and what is
/// stored is clamped. Only an entity that has changed, or is above one that has, can need that.
pub(super) fn conclude(world: &mut World) -> Flow {
    let mut concerned = BTreeSet::new();
    for entity in std::mem::take(&mut world.changed) {
        concerned.extend(super::tree::lineage(world, entity));
    }
    for entity in concerned {
        for &reading in &world.program.derivations.order {
            let component = world.program[reading.field].owner.component().unwrap();
            if world.has(entity, component) {
                conclude_reading(world, At { entity, component }, reading)?;
            }
        }
    }
    world.changed.clear();
    Ok(())
}

fn conclude_reading(world: &mut World, at: At, reading: Reading) -> Flow {
    let mut faults = Faults {
        known: Some(world[at].faulty.remove(&reading).unwrap_or_default()),
        found: BTreeSet::new(),
    };
    world.reckonings += 1;
    if reading.is_modified {
        modified(world, at, reading.field, &mut faults)?;
    } else {
        let value = unmodified(world, at, reading.field, &mut faults)?;
        world[at].fields.insert(reading.field, value);
        world[at].following.remove(&reading.field);
    }
    world[at].faulty.insert(reading, faults.found);
    Ok(())
}
