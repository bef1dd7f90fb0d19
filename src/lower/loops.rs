//! A component's loops over the members of an update list.

use super::chart::{self, First};
use super::watch::Stir;
use super::{Lowerer, Unit, fields, handlers, this};
use crate::program::{BlockId, ComponentId, State, StateId};
use crate::run::code::{Atom, CodeId, ComponentCode, Function, Label, Op, Purpose, Reg};
use crate::run::rules::update;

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
    lowerer.finish()
}

fn each_member(
    unit: &mut Unit,
    id: ComponentId,
    purpose: Purpose,
    write: impl FnOnce(&mut Lowerer),
) -> CodeId {
    let function = each_entity(
        unit,
        (id, Reg::BROADCAST.index()),
        |body| Op::NextMember { target: body.0 },
        write,
    );
    add(unit, function, purpose)
}

/// In a loop over entities, opens the present one's turn unless that has been done.
pub(super) fn open_turn(lowerer: &mut Lowerer) {
    if !lowerer.opens_turns || lowerer.out.known.is_turn_open {
        return;
    }
    let is_open = lowerer.out.label();
    lowerer.out.jump_if(Atom::Named(Reg::STOPS), true, is_open);
    lowerer.out.perform(&[], |machine, _| {
        update::open_turn(machine);
        Ok(())
    });
    lowerer.out.assign(Reg::STOPS, Atom::ONE);
    lowerer.out.land(is_open);
    lowerer.out.known.is_turn_open = true;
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
    block_of: fn(&State) -> Option<BlockId>,
) -> Option<CodeId> {
    let component = &unit.program[id];
    let states = component
        .states
        .iter()
        .enumerate()
        .filter(|(_, state)| block_of(state).is_some());
    let states: Vec<StateId> = states.map(|(id, _)| id.into()).collect();
    let stir = component
        .states
        .iter()
        .filter_map(block_of)
        .map(|block| unit.facts[block].stir)
        .max()?;
    Some(each_member(unit, id, purpose, |lowerer| {
        chart::for_active(
            lowerer,
            (id, &states),
            First::Outer,
            &mut |lowerer, state| {
                block_of(component.state(state)).inspect(|&block| contained(lowerer, block));
            },
        );
        // An update's turn does not settle, so a sleeping `always` must be woken for the sweep.
        let wake = |lowerer: &mut Lowerer| fields::wake(lowerer, this(lowerer));
        match stir {
            Stir::None => {}
            Stir::Own if purpose == Purpose::Update => if_always_may_hold(lowerer, id, false, wake),
            Stir::Own | Stir::Others => wake(lowerer),
        }
    }))
}

fn scan_loop(unit: &mut Unit, id: ComponentId) -> Option<CodeId> {
    let stop = |lowerer: &mut Lowerer| lowerer.out.assign(Reg::STOPS, Atom::ONE);
    let has_always = !unit.code.layout.chart(id).always.is_empty();
    has_always.then(|| {
        each_member(unit, id, Purpose::Scan, |lowerer| {
            if_always_may_hold(lowerer, id, true, stop)
        })
    })
}

/// Tries the `always` guards of the active states, and does something unless all are sure to be false.
/// A guard that faults, or that it would show to ask twice, is left for the rules to ask.
pub(super) fn if_always_may_hold(
    lowerer: &mut Lowerer,
    id: ComponentId,
    with_polled: bool,
    then: impl FnOnce(&mut Lowerer),
) {
    let (component, chart) = (&lowerer.program[id], lowerer.out.code.layout.chart(id));
    let states = chart.always.states.iter().copied();
    let states: Vec<StateId> = states
        .filter(|&state| with_polled || !chart.polled.contains(state))
        .collect();
    if states.is_empty() {
        return;
    }
    let (may_hold, end) = (lowerer.out.label(), lowerer.out.label());
    let outer = lowerer.out.begin_catch(may_hold, true);
    chart::for_active(
        lowerer,
        (id, &states),
        First::Inner,
        &mut |lowerer, state| {
            for handler in &component.state(state).always {
                match handler.guard.filter(|&guard| {
                    lowerer.facts[guard].is_small() && !lowerer.facts[guard].is_costly
                }) {
                    Some(guard) => handlers::jump_on_guard(lowerer, guard, true, may_hold),
                    None => lowerer.out.jump(may_hold),
                }
            }
        },
    );
    lowerer.out.end_catch(outer);
    lowerer.out.jump(end);
    lowerer.out.land(may_hold);
    then(lowerer);
    lowerer.out.land(end);
}
