//! The built-ins that draw random numbers. How each uses its stream is fixed for every release.

use super::{Arguments, Body, Builtin, Call, Effect, Sequence, lists, sequence};
use crate::run::code::{Args, Emitter, Operand};
use crate::run::{Flow, Machine, objects};
use crate::state::list;
use crate::value::{Stream, Type, Word};

const BAD_RANGE: &str = "`random` needs a finite range, its lower end first";
const EMPTY: &str = "cannot pick from an empty list";

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "random",
        counts: &[0, 2],
        arguments: Arguments::Alike(2),
        result: |types| match types.first() {
            None => Some(Type::Float),
            Some(ty) => matches!(ty, Type::Int | Type::Float | Type::Duration).then(|| ty.clone()),
        },
        takes: "numbers or durations",
        effect: Effect::Draws,
        body: Body::Inline(random),
        ..Builtin::PLAIN
    },
    Builtin {
        name: "chance",
        arguments: Arguments::Typed(&[Type::Float]),
        result: |_| Some(Type::Bool),
        effect: Effect::Draws,
        body: Body::Run(|machine, args| {
            let [share] = machine.arguments(args).map(f64::from_bits);
            require(machine, !share.is_nan(), "`chance` was given a NaN", args)?;
            let happens = stream(machine).unit() < share;
            machine.give(args, happens.into())
        }),
        ..Builtin::PLAIN
    },
    Builtin {
        name: "pick",
        counts: &[1, 2],
        arguments: Arguments::Any,
        result: |types| match &types[0] {
            Type::List(element) => Some(Type::clone(element)),
            _ => None,
        },
        takes: "a list",
        effect: Effect::Draws,
        body: Body::Over(pick),
        ..Builtin::PLAIN
    },
    Builtin {
        name: "shuffled",
        effect: Effect::Draws,
        body: Body::Run(shuffled),
        ..lists::SAME_LIST
    },
];

fn stream<'m>(machine: &'m mut Machine) -> &'m mut Stream {
    &mut machine.state.entities.record_mut(machine.this).stream
}

fn require(machine: &mut Machine, condition: bool, otherwise: &str, args: Args) -> Flow {
    match condition {
        true => Ok(()),
        false => Err(machine.fault(args.span, otherwise)),
    }
}

fn random(out: &mut Emitter, call: &Call) -> Operand {
    let ends: Vec<_> = call.args.iter().map(Operand::word).collect();
    Operand::from(match call.types.first() {
        None => out.ask(&ends, |machine, _| Ok(stream(machine).unit().to_bits())),
        Some(Type::Float) => out.ask(&ends, |machine, args| {
            let [low, high] = machine.arguments(args).map(f64::from_bits);
            require(
                machine,
                low <= high && (high - low).is_finite(),
                BAD_RANGE,
                args,
            )?;
            Ok((low + (high - low) * stream(machine).unit())
                .min(high)
                .to_bits())
        }),
        Some(_) => out.ask(&ends, |machine, args| {
            let [low, high] = machine.arguments(args).map(|word| word as i64);
            require(machine, low <= high, BAD_RANGE, args)?;
            Ok(stream(machine).between(low, high) as Word)
        }),
    })
}

/// From the last element back to the second, each changes places with one that is not after it.
fn shuffled(machine: &mut Machine, args: Args) -> Flow {
    let [list] = machine.arguments(args);
    let list = objects::rearrange(
        machine,
        (list, args.types[0]),
        args.span,
        |machine, order| {
            for last in (1..order.len()).rev() {
                order.swap(last, stream(machine).between(0, last as i64) as usize);
            }
        },
    )?;
    machine.give(args, list)
}

fn pick(out: &mut Emitter, list: &Sequence, call: &Call) -> Operand {
    let length = sequence::len(out, list);
    let index = match (call.args, call.types) {
        ([weights], [ty]) => {
            let (id, are_ints) = (out.type_id(ty), *ty.innermost() == Type::Int);
            out.ask(&[length, weights.word()], move |machine, args| {
                let [length, weights] = machine.arguments(args);
                let words = list::elements(&machine.state.heap, weights, id).iter();
                let weights = words.map(|&word| {
                    if are_ints {
                        word as i64 as f64
                    } else {
                        f64::from_bits(word)
                    }
                });
                pick_weighted(
                    machine,
                    length as usize,
                    &weights.collect::<Vec<f64>>(),
                    args,
                )
            })
        }
        _ => out.ask(&[length], |machine, args| {
            let [length] = machine.arguments(args);
            require(machine, length > 0, EMPTY, args)?;
            Ok(stream(machine).between(0, length as i64 - 1) as Word)
        }),
    };
    sequence::element(out, list, index)
}

fn pick_weighted(machine: &mut Machine, length: usize, weights: &[f64], args: Args) -> Flow<Word> {
    machine.charge(weights.len(), args.span)?;
    require(machine, length > 0, EMPTY, args)?;
    require(
        machine,
        length == weights.len(),
        "`pick` needs one weight for each element",
        args,
    )?;
    let total = weights.iter().fold(0.0, |sum, weight| sum + weight);
    let are_sound = weights.iter().all(|&weight| weight >= 0.0) && total.is_finite() && total > 0.0;
    require(
        machine,
        are_sound,
        "`pick` needs finite weights that are not negative, and not all zero",
        args,
    )?;
    let point = stream(machine).unit() * total;
    let (mut sum, mut picked) = (0.0, 0);
    for (at, weight) in weights
        .iter()
        .enumerate()
        .filter(|(_, weight)| **weight > 0.0)
    {
        (sum, picked) = (sum + weight, at);
        if point < sum {
            break;
        }
    }
    Ok(picked as Word)
}
