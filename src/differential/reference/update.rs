//! The update: group by group, component by component, oldest first.

use std::collections::BTreeMap;

use super::statements::act;
use super::turns;
use super::world::{At, Flow, World};
use crate::program::{BlockId, ComponentId, State};
use crate::value::EntityRef;

/// The world as the update began. Later arrivals and moves wait for the next one.
struct Plan {
    /// Each entity with its parent and its order, oldest first.
    places: Vec<(EntityRef, EntityRef, i64)>,
    last_serial: u64,
}

/// `update` or `update_after`.
type Hook = fn(&State) -> Option<BlockId>;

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
        let after: Hook = |state| state.update_after;
        members.retain(|&member| {
            let mut instances = world.instances(member).into_iter();
            instances.any(|at| !blocks(world, plan, at, after).is_empty())
        });
        run_group(world, plan, &members, after)?;
    }
    Ok(())
}

/// What a component would run now, if it takes part in this update.
fn blocks(world: &World, plan: &Plan, at: At, hook: Hook) -> Vec<BlockId> {
    if !world.has(at.entity, at.component) || world[at].serial > plan.last_serial {
        return Vec::new();
    }
    let (chart, active) = (&world.program[at.component], world[at].active.iter());
    active
        .filter_map(|&state| hook(chart.state(state)))
        .collect()
}

fn run_group(world: &mut World, plan: &Plan, members: &[EntityRef], hook: Hook) -> Flow {
    let mut members = members.to_vec();
    members.retain(|&member| world[member].clock.rate > 0);
    for component in (0..world.program.components.len()).map(ComponentId::from) {
        for &entity in &members {
            let at = At { entity, component };
            let blocks = blocks(world, plan, at, hook);
            if !blocks.is_empty() {
                turns::operation(world, |world| {
                    turns::occupy(world, entity, |world| run_component(world, at, &blocks))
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

fn run_component(world: &mut World, at: At, blocks: &[BlockId]) -> Flow {
    world.charge(1)?;
    blocks
        .iter()
        .try_for_each(|&block| act(world, Some(block), at))?;
    let inbox = &world[at.entity].inbox;
    match inbox.gotos.is_empty() && inbox.mail.is_empty() {
        true => Ok(()),
        false => turns::settle(world, at.entity),
    }
}
