//! The built-ins that draw random numbers. How each uses its stream is fixed for every release.

use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::program::Builtin;
use crate::value::{Stream, Value};

impl Machine<'_> {
    pub(super) fn draw(&mut self, builtin: Builtin, args: &[Value], span: &Span) -> Flow<Value> {
        if let [_, Value::List(weights)] = args {
            self.charge(weights.len(), span)?;
        }
        let this = self.this();
        self.touch(this);
        let stream = &mut self.state.entities.record_mut(this).stream;
        sample(stream, builtin, args).map_err(|why| self.fault(span, why))
    }
}

pub(super) fn sample(
    stream: &mut Stream,
    builtin: Builtin,
    args: &[Value],
) -> Result<Value, &'static str> {
    match *args {
        [] => Ok(Value::Float(stream.unit())),
        [Value::Float(p)] if !p.is_nan() => Ok(Value::Bool(stream.unit() < p)),
        [Value::Int(low), Value::Int(high)] if low <= high => {
            Ok(Value::Int(stream.between(low, high)))
        }
        [Value::Duration(low), Value::Duration(high)] if low <= high => {
            Ok(Value::Duration(stream.between(low, high)))
        }
        [Value::Float(low), Value::Float(high)] if low <= high && (high - low).is_finite() => {
            Ok(Value::Float((low + (high - low) * stream.unit()).min(high)))
        }
        [Value::List(ref list), ..] if list.is_empty() => Err("cannot pick from an empty list"),
        [Value::List(ref list)] => {
            Ok(list[stream.between(0, list.len() as i64 - 1) as usize].clone())
        }
        [Value::List(ref list), Value::List(ref weights)] if list.len() == weights.len() => {
            Ok(list[pick_weighted(stream, weights)?].clone())
        }
        _ => Err(match builtin {
            Builtin::Chance => "`chance` was given a NaN",
            Builtin::Pick => "`pick` needs one weight for each element",
            _ => "`random` needs a finite range, its lower end first",
        }),
    }
}

fn pick_weighted(stream: &mut Stream, weights: &[Value]) -> Result<usize, &'static str> {
    let weights = weights.iter().map(|weight| match *weight {
        Value::Int(weight) => weight as f64,
        Value::Float(weight) => weight,
        _ => 0.0,
    });
    let total = weights.clone().fold(0.0, |sum, weight| sum + weight);
    if weights.clone().any(|weight| weight < 0.0) || !total.is_finite() || total <= 0.0 {
        return Err("`pick` needs finite weights that are not negative, and not all zero");
    }
    let point = stream.unit() * total;
    let (mut sum, mut picked) = (0.0, 0);
    for (at, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
        (sum, picked) = (sum + weight, at);
        if point < sum {
            break;
        }
    }
    Ok(picked)
}
