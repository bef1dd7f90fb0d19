//! The operators. Those that are more than a few instructions, and the rare cases of the others,
//! call the one definition in `program/operator.rs`.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

use super::{Translator, calls, faults};
use crate::program::{Binary, Unary};
use crate::run::code::{Op, Reg};
use crate::run::native::call_outs::Operate;

pub(super) fn operate(t: &mut Translator, op: Op) {
    let (to, result) = match (op.as_unary(), op.as_binary()) {
        (Some((op, to, a)), _) => (to, unary(t, op, a)),
        (_, Some((op, to, a, b))) => (to, binary(t, op, a, b)),
        _ => return,
    };
    t.set(to, result);
}

fn in_rust(t: &mut Translator, a: Value, b: Value) -> Value {
    let pc = t.out.constant(t.pc.into());
    calls::ask::<Operate>(t, &[pc, a, b])
}

pub(super) fn unless_overflowed(t: &mut Translator, (result, overflows): (Value, Value)) -> Value {
    faults::forbid(t, overflows);
    result
}

fn ints(t: &mut Translator, test: IntCC, a: Value, b: Value) -> Value {
    let holds = t.out.ins().icmp(test, a, b);
    t.out.ins().uextend(I64, holds)
}

fn floats(t: &mut Translator, test: FloatCC, x: Value, y: Value) -> Value {
    let holds = t.out.ins().fcmp(test, x, y);
    t.out.ins().uextend(I64, holds)
}

fn unary(t: &mut Translator, op: Unary, a: Reg) -> Value {
    let (i, x, zero) = (t.get(a), t.float(a), t.out.constant(0));
    let float = match op {
        Unary::Not => return ints(t, IntCC::Equal, i, zero),
        Unary::NegateInt | Unary::AbsInt => {
            let overflows = t.equals(i, i64::MIN as u64);
            faults::forbid(t, overflows);
            return match op {
                Unary::AbsInt => t.out.ins().iabs(i),
                _ => t.out.ins().ineg(i),
            };
        }
        Unary::SignInt => {
            let above = ints(t, IntCC::SignedGreaterThan, i, zero);
            let below = ints(t, IntCC::SignedLessThan, i, zero);
            return t.out.ins().isub(above, below);
        }
        Unary::Floor | Unary::Ceil => return round(t, op, x),
        Unary::Round | Unary::Exp | Unary::Ln | Unary::Sin | Unary::Cos => return in_rust(t, i, i),
        Unary::IntToFloat => t.out.ins().fcvt_from_sint(F64, i),
        Unary::NegateFloat => t.out.ins().fneg(x),
        Unary::AbsFloat => t.out.ins().fabs(x),
        Unary::Sqrt => t.out.ins().sqrt(x),
        Unary::SignFloat => return sign(t, i, x),
    };
    t.bits(float)
}

fn sign(t: &mut Translator, bits: Value, x: Value) -> Value {
    let (one, zero) = (t.out.ins().f64const(1.0), t.out.ins().f64const(0.0));
    let unit = t.out.ins().fcopysign(one, x);
    let (unit, no_bits) = (t.bits(unit), t.out.constant(0));
    let is_zero = t.out.ins().fcmp(FloatCC::Equal, x, zero);
    let is_nan = t.out.ins().fcmp(FloatCC::Unordered, x, x);
    let number = t.out.ins().select(is_zero, no_bits, unit);
    t.out.ins().select(is_nan, bits, number)
}

fn round(t: &mut Translator, op: Unary, x: Value) -> Value {
    let limit = -(i64::MIN as f64);
    for (test, bound) in [
        (FloatCC::GreaterThanOrEqual, -limit),
        (FloatCC::LessThan, limit),
    ] {
        let bound = t.out.ins().f64const(bound);
        let is_within = t.out.ins().fcmp(test, x, bound);
        faults::require(t, is_within);
    }
    let whole = t.out.ins().fcvt_to_sint_sat(I64, x);
    let back = t.out.ins().fcvt_from_sint(F64, whole);
    if op == Unary::Floor {
        let is_above = floats(t, FloatCC::GreaterThan, back, x);
        return t.out.ins().isub(whole, is_above);
    }
    let is_below = floats(t, FloatCC::LessThan, back, x);
    t.out.ins().iadd(whole, is_below)
}

fn binary(t: &mut Translator, op: Binary, a: Reg, b: Reg) -> Value {
    let (i, j) = (t.get(a), t.get(b));
    let checked = match op {
        Binary::And => return t.out.ins().band(i, j),
        Binary::Equal => return ints(t, IntCC::Equal, i, j),
        Binary::NotEqual => return ints(t, IntCC::NotEqual, i, j),
        Binary::LessInt => return ints(t, IntCC::SignedLessThan, i, j),
        Binary::AtMostInt => return ints(t, IntCC::SignedLessThanOrEqual, i, j),
        Binary::MinInt => return t.out.ins().smin(i, j),
        Binary::MaxInt => return t.out.ins().smax(i, j),
        Binary::FloorDivideInt | Binary::RemainderInt => return divide(t, op, i, j),
        Binary::AddInt => t.out.ins().sadd_overflow(i, j),
        Binary::SubtractInt => t.out.ins().ssub_overflow(i, j),
        Binary::MultiplyInt => t.out.ins().smul_overflow(i, j),
        _ => return on_floats(t, op, a, b),
    };
    unless_overflowed(t, checked)
}

fn on_floats(t: &mut Translator, op: Binary, a: Reg, b: Reg) -> Value {
    let (x, y) = (t.float(a), t.float(b));
    let float = match op {
        Binary::EqualFloat => return floats(t, FloatCC::Equal, x, y),
        Binary::NotEqualFloat => return floats(t, FloatCC::NotEqual, x, y),
        Binary::LessFloat => return floats(t, FloatCC::LessThan, x, y),
        Binary::AtMostFloat => return floats(t, FloatCC::LessThanOrEqual, x, y),
        Binary::MinFloat => return extreme(t, FloatCC::LessThan, a, b),
        Binary::MaxFloat => return extreme(t, FloatCC::GreaterThan, a, b),
        Binary::AddFloat => t.out.ins().fadd(x, y),
        Binary::SubtractFloat => t.out.ins().fsub(x, y),
        Binary::MultiplyFloat => t.out.ins().fmul(x, y),
        Binary::DivideFloat => {
            let zero = t.out.ins().f64const(0.0);
            let is_zero = t.out.ins().fcmp(FloatCC::Equal, y, zero);
            faults::forbid(t, is_zero);
            t.out.ins().fdiv(x, y)
        }
        _ => {
            let (i, j) = (t.get(a), t.get(b));
            return in_rust(t, i, j);
        }
    };
    t.bits(float)
}

/// The second float if it passes a test against the first or is a NaN, and otherwise the first.
fn extreme(t: &mut Translator, test: FloatCC, a: Reg, b: Reg) -> Value {
    let (x, y, first, second) = (t.float(a), t.float(b), t.get(a), t.get(b));
    let wins = t.out.ins().fcmp(test, y, x);
    let is_nan = t.out.ins().fcmp(FloatCC::Unordered, y, y);
    let number = t.out.ins().select(wins, second, first);
    t.out.ins().select(is_nan, second, number)
}

fn divide(t: &mut Translator, op: Binary, a: Value, b: Value) -> Value {
    if t.known(b).is_some_and(|divisor| divisor as i64 > 0) {
        return divide_by_positive(t, op, a, b);
    }
    let result = t.out.variable();
    t.with_rare_way(
        |t, aside| {
            let is_positive = t.out.ins().icmp_imm_s(IntCC::SignedGreaterThan, b, 0);
            t.out.go_on_if(is_positive, true, aside);
            let value = divide_by_positive(t, op, a, b);
            t.out.write(result, value);
        },
        |t| {
            let value = in_rust(t, a, b);
            t.out.write(result, value);
        },
    );
    t.out.read(result)
}

fn divide_by_positive(t: &mut Translator, op: Binary, a: Value, b: Value) -> Value {
    let quotient = match t.known(b).filter(|divisor| divisor.is_power_of_two()) {
        Some(divisor) => t.out.ins().sshr_imm_u(a, i64::from(divisor.ilog2())),
        None => {
            // Flipping the bits of a negative dividend, and of its quotient, rounds down.
            let sign = t.out.ins().sshr_imm_u(a, 63);
            let magnitude = t.out.ins().bxor(a, sign);
            let quotient = t.out.divide(magnitude, b);
            t.out.ins().bxor(quotient, sign)
        }
    };
    if op == Binary::FloorDivideInt {
        return quotient;
    }
    let whole = t.out.ins().imul(quotient, b);
    t.out.ins().isub(a, whole)
}
