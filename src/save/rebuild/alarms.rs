//! What components had set on their entities' clocks, under the new files.

use super::Rebuild;
use crate::program::{ComponentId, StateId};
use crate::run::rules::resume;
use crate::save::changes::brief;
use crate::save::matching::Timer;
use crate::save::snapshot::{Alarm, Part, Who};
use crate::state::Instance;
use crate::state::layout::TimerKind;

/// An alarm goes on if its state is still active. Those that are new have been seen to.
pub(super) fn restore(
    rebuild: &mut Rebuild,
    (who, component): (Who, u32),
    alarm: Alarm,
    time: i64,
) {
    let saved = &rebuild.snapshot.catalog.components[component as usize];
    let old = match alarm {
        Alarm::StateTimer(timer) | Alarm::Retry(timer) => saved.timers[timer as usize].state,
        Alarm::Wait(state) => state,
        Alarm::Expiry => 0,
    };
    let matched = rebuild.matches.components[component as usize].as_ref();
    let (Some(matched), Some((at, state))) = (matched, successor(rebuild, who, component, old))
    else {
        return;
    };
    let machine = &mut rebuild.machine;
    let (timer, kind): (u32, fn(usize) -> TimerKind) = match alarm {
        Alarm::StateTimer(timer) => (timer, TimerKind::Handlers),
        Alarm::Retry(timer) => (timer, TimerKind::Retry),
        Alarm::Wait(_) => return resume::rearm(machine, at, state, TimerKind::Wait, time),
        Alarm::Expiry => return resume::rearm(machine, at, state, TimerKind::Expiry, time),
    };
    match matched.timers.fates[timer as usize] {
        Timer::Kept(position) => return resume::rearm(machine, at, state, kind(position), time),
        Timer::Edited(position) if machine.state.active(machine.layout, at).contains(state) => {
            arm_afresh(rebuild, who, (matched.id, state, position));
        }
        Timer::Edited(_) | Timer::Gone => {}
    }
    let (key, state) = (
        brief(&saved.timers[timer as usize].key),
        saved.state_name(old),
    );
    let text = format!("the timer `{key}` of `{state}` is no longer declared");
    rebuild.changed(who, text);
}

/// Where a saved state's alarms go on. If that is nowhere, the loss has been told.
fn successor(
    rebuild: &Rebuild,
    who: Who,
    component: u32,
    state: u32,
) -> Option<(Instance, StateId)> {
    let matched = rebuild.matches.components[component as usize].as_ref()?;
    let added = rebuild.additions.get(&who);
    let is_new = added.is_some_and(|added| added.components.contains(&matched.id));
    let at = rebuild
        .machine
        .state
        .instance(rebuild.entity(who), matched.id)?;
    let goes_on = !is_new && matched.goes_on(rebuild.snapshot.part(who, component)?, state);
    Some((at, matched.states[state as usize].filter(|_| goes_on)?))
}

/// Has a timer of an active state armed when the entity resumes.
pub(super) fn arm_afresh(rebuild: &mut Rebuild, who: Who, timer: (ComponentId, StateId, usize)) {
    let state = rebuild.program[timer.0].state(timer.1);
    let (name, key) = (&state.declared.name, &state.timers[timer.2].key);
    rebuild.changed(
        who,
        format!("the timer `{key}` of `{name}` is armed afresh"),
    );
    rebuild.additions_to(who).timers.push(timer);
}

/// Sees to a `lasts` that a component has gained or lost. One that is only edited has been worked out.
pub(super) fn follow_lasts(rebuild: &mut Rebuild, who: Who, part: &Part, id: ComponentId) {
    let saved = &rebuild.snapshot.catalog.components[part.component as usize];
    let (name, has_lasts) = (
        &rebuild.program[id].declared.name,
        rebuild.program[id].lasts.is_some(),
    );
    if has_lasts && !saved.has_lasts {
        rebuild.changed(
            who,
            format!("`{name}` has gained a `lasts`, which counts from now"),
        );
        rebuild.additions_to(who).lasts.push(id);
    } else if saved.has_lasts && !has_lasts {
        rebuild.changed(who, format!("`{name}` has lost its `lasts`, and stays"));
    }
}
