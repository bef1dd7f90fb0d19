//! Calls of functions, of routines and of Rust, and returns.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::{Translator, faults};
use crate::run::code::{CodeId, Reg, RoutineId};
use crate::run::native::call_outs::{CallOut, Enter, Routine, status};
use crate::run::native::trusted::{Array, Cell};

/// The depth, and whether one more call may be opened inside some inlined ones.
pub(super) fn has_depth(t: &mut Translator, inlined: u8) -> (Value, Value) {
    let depth = t.out.get(Cell::Depth);
    let limit = t.code.call_depth.saturating_sub(inlined.into()) as i64;
    (
        depth,
        t.out
            .ins()
            .icmp_imm_u(IntCC::UnsignedLessThan, depth, limit),
    )
}

/// Gives the depth.
pub(super) fn check_depth(t: &mut Translator, inlined: u8) -> Value {
    let (depth, has_room) = has_depth(t, inlined);
    faults::require(t, has_room);
    depth
}

pub(super) fn call(
    t: &mut Translator,
    (id, is_step): (CodeId, bool),
    [window, this]: [Reg; 2],
    inlined: u8,
) {
    let callee = t.code.function(id);
    t.rows.clear();
    let depth = check_depth(t, inlined);
    if is_step {
        faults::charge_one(t);
    }
    let this = t.get(this);
    t.put(window, this);
    (1..callee.parameters).for_each(|at| t.spill(window.plus(at)));
    let inner = t.plus(depth, usize::from(inlined) + 1);
    t.out.set(Cell::Depth, inner);
    let (base, outcome) = (t.plus(t.out.base, window.index()), t.out.variable());
    t.with_rare_way(
        |t, aside| {
            t.out.expect_or(Array::Stack, base, aside);
            let status = t.out.call_native(id, base, aside);
            t.out.write(outcome, status);
        },
        |t| {
            let id = t.out.constant(id.0.into());
            let status = t.out.call_out::<Enter>(&[id, base]);
            t.out.write(outcome, status);
        },
    );
    t.out.set(Cell::Depth, depth);
    let status = t.out.read(outcome);
    faults::require_ok(t, status);
    let results = callee.returns.map_or(0, |ty| t.code.heap.types()[ty].width);
    (0..results).for_each(|at| t.reload(window.plus(at)));
}

pub(super) fn routine(t: &mut Translator, id: RoutineId, [window, this]: [Reg; 2], inlined: u8) {
    let routine = &t.code.routines[id.index()];
    t.rows.clear();
    (0..routine.arguments).for_each(|at| t.spill(window.plus(at)));
    let [id, inlined] = [id.0, inlined.into()].map(|word| t.out.constant(word.into()));
    let (at, this) = (t.plus(t.out.base, window.index()), t.get(this));
    let status = t.out.call_out::<Routine>(&[id, at, this, inlined]);
    faults::require_ok(t, status);
    (0..routine.results).for_each(|at| t.reload(window.plus(at)));
}

/// Calls Rust, and gives its result.
pub(super) fn ask<C: CallOut>(t: &mut Translator, arguments: &[Value]) -> Value {
    let status = t.out.call_out::<C>(arguments);
    faults::require_ok(t, status);
    t.out.get(Cell::Result)
}

pub(super) fn give(t: &mut Translator, from: Reg, words: u32) {
    for at in 0..words as usize {
        let value = t.stored(from.plus(at));
        t.put(Reg::from(at), value);
    }
    let status = t.out.constant(status::OK);
    t.out.leave(status);
}
