//! The update: group by group, component by component, oldest first.

use std::collections::BTreeMap;

use super::statements::act;
use super::turns;
use super::world::{At, Flow, World};
use crate::program::{ComponentId, Hook, State};
use crate::value::EntityRef;

/// The world as the update began. Later arrivals and moves wait for the next one.
struct Plan {
    /// Each entity with its parent and its order, oldest first.
    places: Vec<(EntityRef, EntityRef, i64)>,
    last_serial: u64,
}

/// `update` or `update_after`.
type HookOf = fn(&State) -> Hook;

pub(super) fn update(world: &mut World) -> Flow {
    let place = |entity: EntityRef| (entity, world[entity].parent, world[entity].order);
    let plan = Plan {
        places: world.everyone().map(place).collect(),
        last_serial: world.serials,
    };
    update_children(world, &plan, &[EntityRef::NONE])
}

/// `parents` are sorted.
fn update_children(world: &mut World, plan: &Plan, parents: &[EntityRef]) -> Flow {
    let mut groups: BTreeMap<i64, Vec<EntityRef>> = BTreeMap::new();
    for &(entity, parent, order) in &plan.places {
        if parents.binary_search(&parent).is_ok() {
            groups.entry(order).or_default().push(entity);
        }
    }
    for mut members in groups.into_values() {
        run_group(world, plan, &members, |state| state.update)?;
        update_children(world, plan, &members)?;
        let after: HookOf = |state| state.update_after;
        members.retain(|&member| {
            let mut instances = world.instances(member).into_iter();
            instances.any(|at| !hooks(world, plan, at, after).is_empty())
        });
        run_group(world, plan, &members, after)?;
    }
    Ok(())
}

/// What a component would run now, if it takes part in this update.
fn hooks(world: &World, plan: &Plan, at: At, hook_of: HookOf) -> Vec<Hook> {
    if !world.has(at.entity, at.component) || world[at].serial > plan.last_serial {
        return Vec::new();
    }
    let (chart, active) = (&world.program[at.component], world[at].active.iter());
    active
        .map(|&state| hook_of(chart.state(state)))
        .filter(|hook| !hook.is_empty())
        .collect()
}

fn run_group(world: &mut World, plan: &Plan, members: &[EntityRef], hook_of: HookOf) -> Flow {
    let mut members = members.to_vec();
    members.retain(|&member| world[member].clock.rate > 0);
    for component in (0..world.program.components.len()).map(ComponentId::from) {
        for &entity in &members {
            let at = At { entity, component };
            let hooks = hooks(world, plan, at, hook_of);
            if !hooks.is_empty() {
                turns::operation(world, |world| {
                    turns::occupy(world, entity, |world| run_component(world, at, &hooks))
                })?;
            }
        }
    }
    for entity in members {
        if world.exists(entity) {
            turns::operation(world, |world| turns::take(world, entity, |_| Ok(())))?;
        }
    }
    Ok(())
}

fn run_component(world: &mut World, at: At, hooks: &[Hook]) -> Flow {
    world.charge(1)?;
    hooks.iter().try_for_each(|&hook| act(world, hook, at))?;
    let inbox = &world[at.entity].inbox;
    match inbox.gotos.is_empty() && inbox.mail.is_empty() {
        true => Ok(()),
        false => turns::settle(world, at.entity),
    }
}
