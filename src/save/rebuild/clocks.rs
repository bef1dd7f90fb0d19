//! Clocks under the new files, and the times that are set on them.

use super::Rebuild;
use crate::save::snapshot::{Clock, Due, Keeper, Who};
use crate::save::validate::MOST_COUNTED;
use crate::save::{Refusal, capture};
use crate::state::REAL_TIME;
use crate::value::EntityRef;

pub(super) fn too_late() -> Refusal {
    Refusal::TooLarge("has run for longer than this tick rate can count".to_owned())
}

/// A saved clock in today's units. One that has kept real time goes on doing so.
fn rescaled(rebuild: &Rebuild, keeper: Keeper) -> Clock {
    let clock = rebuild.snapshot.clock_of(keeper);
    let reading = match clock.reading == Clock::real(rebuild.snapshot.frame).reading {
        true => rebuild.machine.state.real_time(),
        false => rebuild.values.rescale(clock.reading),
    };
    Clock { reading, ..clock }
}

/// For survivors that have their parents, and no timers yet.
pub(super) fn restore_clocks(rebuild: &mut Rebuild) -> Result<(), Refusal> {
    restore_clock(rebuild, 0)?;
    let entities = &rebuild.machine.state.entities;
    let mut all: Vec<Who> = (1..rebuild.survivors.len() as Who).collect();
    all.sort_by_cached_key(|&who| entities.lineage(rebuild.entity(who)).count());
    for who in all {
        let Some(survivor) = rebuild.survivors[who as usize] else {
            continue;
        };
        let (catalog, templates) = (&rebuild.snapshot.catalog, survivor.successor);
        let own_clock = rebuild.program[templates.new].own_clock;
        if own_clock != catalog.templates[templates.old.index()].own_clock {
            rebuild.changed(who, format!("`own_clock` is now {own_clock}"));
        }
        rebuild
            .machine
            .state
            .start_clock(survivor.entity, own_clock);
        restore_clock(rebuild, who)?;
    }
    Ok(())
}

/// Only an entity that differs from its parent is given a clock to itself.
fn restore_clock(rebuild: &mut Rebuild, who: Who) -> Result<(), Refusal> {
    let (entity, clock) = (rebuild.entity(who), rescaled(rebuild, Keeper::Owner(who)));
    if clock.reading > MOST_COUNTED as i64 {
        return Err(too_late());
    }
    let (state, layout) = (&mut *rebuild.machine.state, rebuild.machine.layout);
    if capture::clock(state, entity) != clock {
        let numbers = [clock.reading, clock.rate, clock.speed];
        state.restore_clock(layout, entity, numbers, clock.is_paused);
    }
    Ok(())
}

/// Whose clock something now goes by, and when it is due on that.
pub(super) fn schedule(rebuild: &Rebuild, due: &Due) -> (EntityRef, i64) {
    let (keeper, state) = (due.task.keeper(), &rebuild.machine.state);
    let time = rebuild.values.rescale(due.time);
    let mut left = time.saturating_sub(rescaled(rebuild, keeper).reading);
    if rebuild.snapshot.time_left(due) > 0 {
        left = left.max(1);
    }
    let heir = heir(rebuild, keeper);
    let now = match heir {
        REAL_TIME => state.real_time(),
        entity => state.time_of(entity),
    };
    (heir, now.saturating_add(left))
}

/// An entity that the files have lost passes its time on, as one that is removed does.
fn heir(rebuild: &Rebuild, keeper: Keeper) -> EntityRef {
    let Keeper::Owner(who) = keeper else {
        return REAL_TIME;
    };
    if who == 0 || rebuild.survivors[who as usize].is_some() {
        return rebuild.entity(who);
    }
    let (snapshot, saved) = (
        rebuild.snapshot,
        &rebuild.snapshot.entities[who as usize - 1],
    );
    match snapshot.catalog.templates[rebuild.saved.template(saved).index()].own_clock {
        true => REAL_TIME,
        false => heir(rebuild, Keeper::Owner(saved.parent)),
    }
}
