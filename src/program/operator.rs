//! The operators on words. Each is defined here once, for everything that runs or folds code.
//!
//! A duration is an int to all of them but those that name it.

use crate::value::{Word, divide_rounding};

/// Why an operator has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Overflow,
    DivisionByZero,
    NoInt,
}

impl Arithmetic {
    pub fn message(self) -> &'static str {
        match self {
            Arithmetic::Overflow => "overflow: the result is too large",
            Arithmetic::DivisionByZero => "division by zero",
            Arithmetic::NoInt => "this float cannot be rounded to an int",
        }
    }
}

type Outcome = Result<Word, Arithmetic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Not,
    NegateInt,
    AbsInt,
    SignInt,
    IntToFloat,
    NegateFloat,
    AbsFloat,
    /// Gives a float.
    SignFloat,
    /// These three give an int.
    Floor,
    Ceil,
    Round,
    Sqrt,
    Exp,
    Ln,
    Sin,
    Cos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    /// Of two bools, both already evaluated.
    And,
    /// Of bools, ints, enums, timers, and entities that have been through `Live`.
    Equal,
    NotEqual,
    LessInt,
    AtMostInt,
    AddInt,
    SubtractInt,
    MultiplyInt,
    FloorDivideInt,
    RemainderInt,
    MinInt,
    MaxInt,
    EqualFloat,
    NotEqualFloat,
    LessFloat,
    AtMostFloat,
    AddFloat,
    SubtractFloat,
    MultiplyFloat,
    DivideFloat,
    FloorDivideFloat,
    RemainderFloat,
    MinFloat,
    MaxFloat,
    Pow,
    Atan2,
    DurationTimesFloat,
    DurationOverFloat,
    DurationOverInt,
}

/// Hands a macro the name of every operator.
macro_rules! with_operators {
    ($define:ident) => {
        $define! {
            unary: Not NegateInt AbsInt SignInt IntToFloat NegateFloat AbsFloat SignFloat Floor
                Ceil Round Sqrt Exp Ln Sin Cos;
            binary: And Equal NotEqual LessInt AtMostInt AddInt SubtractInt MultiplyInt
                FloorDivideInt RemainderInt MinInt MaxInt EqualFloat NotEqualFloat LessFloat
                AtMostFloat AddFloat SubtractFloat MultiplyFloat DivideFloat FloorDivideFloat
                RemainderFloat MinFloat MaxFloat Pow Atan2 DurationTimesFloat DurationOverFloat
                DurationOverInt;
        }
    };
}
pub(crate) use with_operators;

#[inline(always)]
fn int(result: Option<i64>) -> Outcome {
    result
        .map(|number| number as Word)
        .ok_or(Arithmetic::Overflow)
}

#[inline(always)]
fn float(result: f64) -> Outcome {
    Ok(result.to_bits())
}

#[inline(always)]
fn flag(result: bool) -> Outcome {
    Ok(Word::from(result))
}

/// The float without its fraction, if that fits an int.
#[inline(always)]
fn truncate(number: f64) -> Option<i64> {
    const LIMIT: f64 = -(i64::MIN as f64);
    (-LIMIT..LIMIT).contains(&number).then_some(number as i64)
}

#[inline(always)]
fn whole(result: Option<i64>) -> Outcome {
    int(result).or(Err(Arithmetic::NoInt))
}

impl Unary {
    /// Whether it is more than a few of the processor's instructions.
    #[inline(always)]
    pub fn is_library_call(self) -> bool {
        matches!(
            self,
            Unary::Round | Unary::Exp | Unary::Ln | Unary::Sin | Unary::Cos
        )
    }

    #[inline(always)]
    pub fn apply(self, a: Word) -> Outcome {
        let (i, x) = (a as i64, f64::from_bits(a));
        match self {
            Unary::Not => flag(a == 0),
            Unary::NegateInt => int(i.checked_neg()),
            Unary::AbsInt => int(i.checked_abs()),
            Unary::SignInt => int(Some(i.signum())),
            Unary::IntToFloat => float(i as f64),
            Unary::NegateFloat => float(-x),
            Unary::AbsFloat => float(x.abs()),
            Unary::SignFloat => float(if x == 0.0 { 0.0 } else { x.signum() }),
            Unary::Floor => whole(truncate(x).map(|n| n - i64::from(n as f64 > x))),
            Unary::Ceil => whole(truncate(x).map(|n| n + i64::from((n as f64) < x))),
            Unary::Round => whole(truncate(libm::round(x))),
            // IEEE 754 fixes every bit of a square root, unlike the four below.
            Unary::Sqrt => float(x.sqrt()),
            Unary::Exp => float(libm::exp(x)),
            Unary::Ln => float(libm::log(x)),
            Unary::Sin => float(libm::sin(x)),
            Unary::Cos => float(libm::cos(x)),
        }
    }
}

#[inline(always)]
fn divisor<T: Default + PartialEq>(number: T) -> Result<T, Arithmetic> {
    if number == T::default() {
        Err(Arithmetic::DivisionByZero)
    } else {
        Ok(number)
    }
}

#[inline(always)]
fn floor_divide(a: i64, b: i64) -> Option<i64> {
    if a >= 0 && b > 0 {
        return Some((a as u64 / b as u64) as i64);
    }
    let quotient = a.checked_div(b)?;
    Some(quotient - i64::from(a % b != 0 && (a < 0) != (b < 0)))
}

#[inline(always)]
fn remainder(a: i64, b: i64) -> i64 {
    if a >= 0 && b > 0 {
        return (a as u64 % b as u64) as i64;
    }
    let rest = a.wrapping_rem(b);
    if rest != 0 && (rest < 0) != (b < 0) {
        rest + b
    } else {
        rest
    }
}

fn float_remainder(a: f64, b: f64) -> f64 {
    let rest = libm::fmod(a, b);
    if rest == 0.0 {
        0.0_f64.copysign(b)
    } else if (rest < 0.0) == (b < 0.0) {
        rest
    } else {
        rest + b
    }
}

impl Binary {
    /// Whether it is more than a few of the processor's instructions.
    #[inline(always)]
    pub fn is_library_call(self) -> bool {
        matches!(
            self,
            Binary::FloorDivideFloat
                | Binary::RemainderFloat
                | Binary::Pow
                | Binary::Atan2
                | Binary::DurationTimesFloat
                | Binary::DurationOverFloat
                | Binary::DurationOverInt
        )
    }

    /// For a comparison.
    #[inline(always)]
    pub fn holds(self, a: Word, b: Word) -> bool {
        self.apply(a, b) == Ok(1)
    }

    #[inline(always)]
    pub fn apply(self, a: Word, b: Word) -> Outcome {
        let (i, j) = (a as i64, b as i64);
        let (x, y) = (f64::from_bits(a), f64::from_bits(b));
        match self {
            Binary::And => Ok(a & b),
            Binary::Equal => flag(a == b),
            Binary::NotEqual => flag(a != b),
            Binary::LessInt => flag(i < j),
            Binary::AtMostInt => flag(i <= j),
            Binary::AddInt => int(i.checked_add(j)),
            Binary::SubtractInt => int(i.checked_sub(j)),
            Binary::MultiplyInt => int(i.checked_mul(j)),
            Binary::FloorDivideInt => int(floor_divide(i, divisor(j)?)),
            Binary::RemainderInt => int(Some(remainder(i, divisor(j)?))),
            Binary::MinInt => int(Some(i.min(j))),
            Binary::MaxInt => int(Some(i.max(j))),
            Binary::EqualFloat => flag(x == y),
            Binary::NotEqualFloat => flag(x != y),
            Binary::LessFloat => flag(x < y),
            Binary::AtMostFloat => flag(x <= y),
            Binary::AddFloat => float(x + y),
            Binary::SubtractFloat => float(x - y),
            Binary::MultiplyFloat => float(x * y),
            Binary::DivideFloat => float(x / divisor(y)?),
            Binary::FloorDivideFloat => float(libm::floor(x / divisor(y)?)),
            Binary::RemainderFloat => float(float_remainder(x, divisor(y)?)),
            // Not `f64::min`, which hides a NaN and may give either of two zeros.
            Binary::MinFloat => float(if y < x || y.is_nan() { y } else { x }),
            Binary::MaxFloat => float(if y > x || y.is_nan() { y } else { x }),
            Binary::Pow => float(libm::pow(x, y)),
            Binary::Atan2 => float(libm::atan2(x, y)),
            Binary::DurationTimesFloat => int(truncate(libm::round(i as f64 * y))),
            Binary::DurationOverFloat => int(truncate(libm::round(i as f64 / divisor(y)?))),
            Binary::DurationOverInt => int(divide_rounding(i.into(), divisor(j)?.into())
                .try_into()
                .ok()),
        }
    }
}
