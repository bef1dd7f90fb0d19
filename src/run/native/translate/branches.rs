//! Jumps and counted loops.

use std::ops::Range;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value};

use super::{Translator, faults, fields};
use crate::run::code::{Op, Pc, Reg};
use crate::run::native::trusted::Array;
use crate::state::header::REFS;

/// A jump whose arms have this many simple instructions or fewer is left out, and they take effect
/// or not by selection. That costs less than a branch that the processor often guesses wrongly.
const MOST_SELECTED: usize = 3;

/// Gives whether the next instruction can follow.
pub(super) fn jump(t: &mut Translator, mut op: Op) -> bool {
    let target = op.target_mut().map_or(t.pc, |target| *target);
    let Some((condition, when)) = condition(t, op) else {
        let label = t.label(target);
        t.out.jump(label, &[]);
        return false;
    };
    let Some(Arms {
        skipped,
        jumped_to,
        end,
    }) = arms(t, target)
    else {
        let label = t.label(target);
        t.out.go_on_if(condition, !when, label);
        return true;
    };
    let start = t.pc;
    for (arm, when) in [(skipped, !when), (jumped_to, when)] {
        for pc in arm {
            t.pc = pc;
            select(t, t.code.ops[pc as usize], Selection { condition, when });
        }
    }
    t.pc = start;
    let label = t.label(end);
    t.out.jump(label, &[]);
    false
}

/// What a jump tests, and the answer for which it jumps.
fn condition(t: &mut Translator, op: Op) -> Option<(Value, bool)> {
    let ints = |t: &mut Translator, test: IntCC, a: Reg, b: Reg| {
        let (a, b) = (t.get(a), t.get(b));
        t.out.ins().icmp(test, a, b)
    };
    let floats = |t: &mut Translator, test: FloatCC, a: Reg, b: Reg| {
        let (a, b) = (t.float(a), t.float(b));
        t.out.ins().fcmp(test, a, b)
    };
    Some(match op {
        Op::JumpIf { word, when, .. } => (t.get(word), when),
        Op::JumpEqual { a, b, when, .. } => (ints(t, IntCC::Equal, a, b), when),
        Op::JumpLessInt { a, b, when, .. } => (ints(t, IntCC::SignedLessThan, a, b), when),
        Op::JumpLessFloat { a, b, when, .. } => (floats(t, FloatCC::LessThan, a, b), when),
        Op::JumpAtMostFloat { a, b, when, .. } => (floats(t, FloatCC::LessThanOrEqual, a, b), when),
        Op::JumpBit {
            base,
            offset,
            bit,
            when,
            ..
        } => {
            let row = t.get(base);
            let word = t.word(row, offset as usize);
            (t.out.ins().band_imm_u(word, 1_i64 << (bit % 64)), when)
        }
        Op::JumpShared { object, when, .. } => {
            let object = t.get(object);
            let holders = t.word(object, REFS);
            (t.equals(holders, 1), !when)
        }
        Op::JumpUnlessHosted { function, .. } => {
            (t.out.flag(Array::Hosted, function.index()), false)
        }
        Op::JumpIfWatched { message, .. } => (t.out.flag(Array::Watched, message.index()), true),
        _ => return None,
    })
}

/// The two ways on from a jump, and where they join.
struct Arms {
    skipped: Range<Pc>,
    jumped_to: Range<Pc>,
    end: Pc,
}

/// The arms of the present jump, if selection can stand in for it.
fn arms(t: &Translator, target: Pc) -> Option<Arms> {
    let op = |pc: Pc| t.code.ops[pc as usize];
    let is_simple = |&pc: &Pc| match op(pc) {
        Op::Move { .. } | Op::Constant { .. } => true,
        Op::Store { base, .. } | Op::AddToInt { base, .. } | Op::AddToFloat { base, .. } => {
            fields::is_own_row(t, base)
        }
        _ => false,
    };
    let simple_from = |first: Pc, end: Pc| {
        first
            ..first
                + (first..end)
                    .take(MOST_SELECTED)
                    .take_while(is_simple)
                    .count() as Pc
    };
    let skipped = simple_from(t.pc + 1, target);
    let mut end = target;
    if skipped.end != target {
        // The first arm ends in a jump to the join, or in a copy of the instruction there.
        let last =
            Some(op(skipped.end)).filter(|last| last.ends_block() && skipped.end + 1 == target)?;
        let mut joins = target..=simple_from(target, t.function.ops.end).end;
        end = joins.find(|&pc| op(pc) == last || last == Op::Jump { target: pc })?;
    }
    Some(Arms {
        skipped,
        jumped_to: target..end,
        end,
    })
}

/// An instruction takes effect if a condition equals `when`.
#[derive(Clone, Copy)]
pub(super) struct Selection {
    condition: Value,
    when: bool,
}

impl Selection {
    pub fn choose(self, t: &mut Translator, if_taken: Value, otherwise: Value) -> Value {
        match self.when {
            true => t.out.ins().select(self.condition, if_taken, otherwise),
            false => t.out.ins().select(self.condition, otherwise, if_taken),
        }
    }
}

fn select(t: &mut Translator, op: Op, selection: Selection) {
    let (to, new) = match op {
        Op::Move { to, from } => (to, t.get(from)),
        Op::Constant { to, word } => (to, t.out.constant(word)),
        _ => return fields::access(t, op, Some(selection)),
    };
    let old = t.get(to);
    let value = selection.choose(t, new, old);
    t.set(to, value);
}

/// Jumps by the innermost active state, which is the last.
pub(super) fn switch(t: &mut Translator, row: Reg, table: u32) {
    let (switch, row) = (&t.code.switches[table as usize], t.get(row));
    let mut state = t.out.constant(0);
    for (at, offset) in switch.active.clone().enumerate() {
        let bits = t.word(row, offset);
        let (zeros, top) = (t.out.ins().clz(bits), t.out.constant(at as u64 * 64 + 63));
        let last = t.out.ins().isub(top, zeros);
        // The component itself is always active, so the first word is never zero.
        state = if at == 0 {
            last
        } else {
            t.out.ins().select(bits, last, state)
        };
    }
    let case = t.out.ins().iadd_imm_s(state, -i64::from(switch.first.0));
    let targets: Vec<_> = switch.targets.iter().map(|&to| t.label(to)).collect();
    let otherwise = t.label(switch.otherwise);
    t.out.switch(case, &targets, otherwise);
}

pub(super) fn count(t: &mut Translator, [counter, end]: [Reg; 2], stride: u16, target: Pc) {
    faults::charge_one(t);
    let (last, end) = (t.get(counter), t.get(end));
    let next = t.plus(last, stride.into());
    t.set(counter, next);
    let goes_on = t.out.ins().icmp(IntCC::SignedLessThan, next, end);
    let top = t.label(target);
    t.out.go_on_if(goes_on, false, top);
}
