//! The checks that instructions make, and what happens when one fails.

use std::collections::BTreeMap;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::Translator;
use crate::run::code::{Reg, Site};
use crate::run::native::call_outs::{Fail, status};
use crate::run::native::trusted::Cell;
use crate::value::Word;

/// The blocks that report and clear up. Instructions with one `self`, the same objects held and
/// the same catch share one.
pub(super) type Handlers = BTreeMap<(Reg, u32, u32), Block>;

#[derive(Clone, Copy)]
enum Why {
    Known(Word),
    /// The status of a call.
    Given(Value),
}

/// Writes some checks, which jump to a block if the instruction is to fault.
pub(super) fn checking<T>(
    t: &mut Translator,
    checks: impl FnOnce(&mut Translator, Block) -> T,
) -> T {
    failing(t, Why::Known(status::NEW_FAULT), checks)
}

fn failing<T>(t: &mut Translator, why: Why, checks: impl FnOnce(&mut Translator, Block) -> T) -> T {
    // They are read first, since the instruction may write its result over one.
    let suspects = t.code.ops[t.pc as usize].suspects();
    let suspects = suspects.map(|register| register.map(|it| t.get(it)));
    let (failed, next) = (t.out.cold_block(), t.out.block());
    let result = checks(t, failed);
    t.out.jump(next, &[]);
    if t.out.is_reached(failed) {
        t.out.enter(failed);
        fail(t, why, suspects);
    }
    t.out.enter(next);
    result
}

fn fail(t: &mut Translator, why: Why, suspects: [Option<Value>; 2]) {
    let site = t.code.sites[t.pc as usize];
    let catch = t.code.catches[site.catch as usize];
    if matches!(why, Why::Known(status::NEW_FAULT)) && catch.is_silent && site.held == catch.held {
        let target = t.label(catch.target);
        return t.out.jump(target, &[]);
    }
    let place = Word::from(t.pc) << 32;
    let failure = match why {
        Why::Known(status) => t.out.constant(place | status),
        Why::Given(status) => t.out.ins().bor_imm_u(status, place as i64),
    };
    let [a, b] = suspects.map(|value| value.unwrap_or(failure));
    let key = (site.this, site.held, site.catch);
    if let Some(&handler) = t.handlers.get(&key) {
        return t.out.jump(handler, &[failure, a, b]);
    }
    let handler = t.out.cold_block();
    let parameters = [(); 3].map(|()| t.out.parameter(handler));
    t.handlers.insert(key, handler);
    t.out.jump(handler, &[failure, a, b]);
    t.out.enter_shared(handler);
    let rows = std::mem::take(&mut t.rows);
    handle(t, site, parameters);
    t.rows = rows;
}

fn handle(t: &mut Translator, site: Site, [failure, a, b]: [Value; 3]) {
    let catch = t.code.catches[site.catch as usize];
    t.spill(site.this);
    for register in t.code.held_between(site.held, catch.held) {
        t.spill(register);
    }
    let status = t.out.call_out::<Fail>(&[failure, t.out.base, a, b]);
    if site.catch != 0 {
        let (target, leaves) = (t.label(catch.target), t.out.cold_block());
        let is_fault = t.equals(status, status::FAULT);
        t.out.branch(is_fault, target, leaves);
        t.out.enter(leaves);
    }
    t.out.leave(status);
}

pub(super) fn require(t: &mut Translator, condition: Value) {
    checking(t, |t, failed| t.out.go_on_if(condition, true, failed));
}

pub(super) fn forbid(t: &mut Translator, condition: Value) {
    checking(t, |t, failed| t.out.go_on_if(condition, false, failed));
}

/// A negative index counts as a huge one.
pub(super) fn require_below(t: &mut Translator, index: Value, length: Value) {
    let is_below = t.out.ins().icmp(IntCC::UnsignedLessThan, index, length);
    require(t, is_below);
}

pub(super) fn require_finite(t: &mut Translator, float: Value) {
    // This is a NaN exactly if the float is a NaN or an infinity.
    let difference = t.out.ins().fsub(float, float);
    let is_finite = t.out.ins().fcmp(FloatCC::Ordered, difference, difference);
    require(t, is_finite);
}

/// Goes on only if a call went well.
pub(super) fn require_ok(t: &mut Translator, status: Value) {
    failing(t, Why::Given(status), |t, failed| {
        t.out.go_on_if(status, false, failed)
    });
}

pub(super) fn charge(t: &mut Translator, steps: Value) {
    let before = t.out.get(Cell::StepsLeft);
    let left = t.out.ins().isub(before, steps);
    t.out.set(Cell::StepsLeft, left);
    let is_over = t.out.ins().icmp_imm_s(IntCC::SignedLessThan, left, 0);
    let why = Why::Known(status::OUT_OF_STEPS);
    failing(t, why, |t, failed| t.out.go_on_if(is_over, false, failed));
}

pub(super) fn charge_one(t: &mut Translator) {
    let one = t.out.constant(1);
    charge(t, one);
}
