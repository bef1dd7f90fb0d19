//! A component's loops over the members of an update list.

use super::chart::{self, Visit};
use super::watch::Wakes;
use super::{Lowerer, Unit, fields, handlers, probes, scripts, this};
use crate::program::{BlockId, ComponentId, Hook, State, StateId};
use crate::run::code::{Atom, CodeId, ComponentCode, Function, Label, Op, Purpose, Reg};
use crate::run::rules::sweep;

pub(super) fn lower_all(unit: &mut Unit) {
    for id in (0..unit.program.components.len()).map(ComponentId::from) {
        let code = ComponentCode {
            update: update_loop(unit, id, Purpose::Update, |state| state.update),
            update_after: update_loop(unit, id, Purpose::UpdateAfter, |state| state.update_after),
            scan: scan_loop(unit, id),
        };
        unit.code.components.push(code);
    }
    handlers::lower_all(unit);
}

pub(super) fn add(unit: &mut Unit, function: Function, purpose: Purpose) -> CodeId {
    unit.code.functions.push(Function {
        purpose,
        ..function
    });
    CodeId::from(unit.code.functions.len() - 1)
}

/// A function that does something for each entity that an instruction brings up.
pub(super) fn each_entity(
    unit: &mut Unit,
    (id, parameters): (ComponentId, usize),
    next: impl Fn(Label) -> Op,
    write: impl FnOnce(&mut Lowerer),
) -> Function {
    let span = unit.program[id].declared.span;
    let mut lowerer = Lowerer::new(unit, Some(id), parameters, span);
    lowerer.opens_turns = true;
    let body = lowerer.out.label();
    lowerer.out.emit(next(body));
    lowerer.out.land(body);
    write(&mut lowerer);
    lowerer.out.emit(next(body));
    Function {
        is_loop: true,
        ..lowerer.finish()
    }
}

fn each_member(
    unit: &mut Unit,
    id: ComponentId,
    purpose: Purpose,
    write: impl FnOnce(&mut Lowerer),
) -> CodeId {
    let next = |body: Label| Op::NextMember {
        closes: purpose != Purpose::Scan,
        target: body.0,
    };
    // These loops are never nested in anything, so the only depth is that of a member's turn.
    let free_depth = unit.code.call_depth.saturating_sub(1) as u8;
    let function = each_entity(unit, (id, Reg::DT.index() + 1), next, |lowerer| {
        lowerer.has_dt = purpose != Purpose::Scan;
        lowerer.out.known.free_depth = free_depth;
        write(lowerer);
    });
    add(unit, function, purpose)
}

/// In a loop over entities, opens the present one's turn unless that has been done.
pub(super) fn open_turn(lowerer: &mut Lowerer) {
    if lowerer.opens_turns && !lowerer.out.known.is_turn_open {
        lowerer.out.emit(Op::OpenOwnTurn);
        lowerer.out.known.is_turn_open = true;
    }
}

/// Writes a block of actions for the own row. A fault ends only that block.
pub(super) fn contained(lowerer: &mut Lowerer, block: BlockId) {
    let end = lowerer.out.label();
    let outer = lowerer.out.begin_catch(end, false);
    lowerer.inline(block, Reg::ROW, Vec::new());
    lowerer.out.end_catch(outer);
    lowerer.out.land(end);
}

fn update_loop(
    unit: &mut Unit,
    id: ComponentId,
    purpose: Purpose,
    hook_of: fn(&State) -> Hook,
) -> Option<CodeId> {
    let component = &unit.program[id];
    let blocks = component.states.iter().map(hook_of).flat_map(Hook::blocks);
    let wakes = blocks.map(|block| unit.facts[block].wakes).max()?;
    let chart = unit.code.layout.chart(id);
    // Guards can be tried on the way back out, as no later state's update can then change them.
    let tries_guards = wakes == Wakes::Own && purpose == Purpose::Update && !chart.has_parallel;
    let is_sleeping = |state| chart.always.contains(state) && !chart.polled.contains(state);
    let states: Vec<(StateId, bool)> = (0..component.states.len())
        .map(StateId::from)
        .map(|state| (state, tries_guards && is_sleeping(state)))
        .filter(|&(state, is_tried)| is_tried || !hook_of(component.state(state)).is_empty())
        .collect();
    let ids: Vec<StateId> = states.iter().map(|&(state, _)| state).collect();
    Some(each_member(unit, id, purpose, |lowerer| {
        let (may_hold, end) = (lowerer.out.label(), lowerer.out.label());
        chart::for_active(
            lowerer,
            (id, &ids),
            &mut |lowerer, state, visit| match visit {
                Visit::Before => {
                    for block in hook_of(component.state(state)).blocks() {
                        contained(lowerer, block);
                    }
                }
                Visit::After if states.binary_search(&(state, true)).is_ok() => {
                    try_guards(lowerer, (id, state), may_hold);
                }
                _ => {}
            },
        );
        if wakes == Wakes::Nothing {
            return;
        }
        // An update's turn does not settle, so a sleeping `always` must be woken for the sweep.
        if !tries_guards {
            return fields::wake(lowerer, this(lowerer));
        }
        lowerer.out.jump(end);
        lowerer.out.land_if_used(may_hold);
        lowerer.out.begin_rare();
        lowerer
            .out
            .perform(&[Atom::Named(Reg::ROW)], move |machine, args| {
                sweep::wake_component(machine, handlers::instance(machine, id, args));
                Ok(())
            });
        lowerer.out.land_if_used(end);
    }))
}

fn scan_loop(unit: &mut Unit, id: ComponentId) -> Option<CodeId> {
    let stop = |lowerer: &mut Lowerer| lowerer.out.assign(Reg::STOPS, Atom::ONE);
    let has_always = !unit.code.layout.chart(id).always.is_empty();
    has_always.then(|| {
        each_member(unit, id, Purpose::Scan, |lowerer| {
            if_always_may_hold(lowerer, id, stop)
        })
    })
}

/// Does something unless the `always` guards of all the active states are sure to be false.
pub(super) fn if_always_may_hold(
    lowerer: &mut Lowerer,
    id: ComponentId,
    then: impl FnOnce(&mut Lowerer),
) {
    let states = lowerer.out.code.layout.chart(id).always.states.clone();
    let (may_hold, end) = (lowerer.out.label(), lowerer.out.label());
    chart::for_active_outwards(lowerer, (id, &states), |lowerer, state| {
        try_guards(lowerer, (id, state), may_hold);
    });
    lowerer.out.jump(end);
    lowerer.out.land(may_hold);
    then(lowerer);
    lowerer.out.land(end);
}

/// Jumps unless a state's `always` guards are sure to be false. One that faults, or that it would
/// show to ask twice, is left for the rules to ask.
fn try_guards(lowerer: &mut Lowerer, (id, state): (ComponentId, StateId), may_hold: Label) {
    let outer = lowerer.out.begin_catch(may_hold, true);
    let facts = lowerer.facts;
    for handler in &lowerer.program[id].state(state).always {
        let (mark, next) = (lowerer.out.mark(), lowerer.out.label());
        if let Some(wait) = handler.wait {
            scripts::jump_unless_at(lowerer, state, wait, next);
        }
        let is_cheap = |&guard: &BlockId| facts[guard].is_small() && !facts[guard].is_costly;
        match handler.guard.filter(is_cheap) {
            Some(guard) => {
                handlers::jump_on_guard(lowerer, guard, true, may_hold);
                probes::denial(lowerer, (id, state), guard);
            }
            None => lowerer.out.jump(may_hold),
        }
        lowerer.out.land_if_used(next);
        lowerer.out.rewind(mark);
    }
    lowerer.out.end_catch(outer);
}
