//! The built-ins on lists.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Arguments, Body, Builtin, Call, texts};
use crate::program::Binary;
use crate::run::code::{Args, Emitter, Operand};
use crate::run::{Flow, Machine, objects};
use crate::state::{Heap, Kind, TypeId, Types, list, text};
use crate::value::{Scalar, Type, Word};

/// Takes a list, and gives one of the same type.
pub(super) const SAME_LIST: Builtin = Builtin {
    result: |types| matches!(types[0], Type::List(_)).then(|| types[0].clone()),
    takes: "a list",
    ..Builtin::YIELDING
};

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "slice",
        counts: &[3],
        arguments: Arguments::Following(|_| [Type::Int, Type::Int]),
        result: |types| matches!(types[0], Type::List(_) | Type::Text).then(|| types[0].clone()),
        takes: "a list or text",
        body: Body::Run(slice),
        ..Builtin::YIELDING
    },
    Builtin {
        name: "reversed",
        body: Body::Run(|machine, args| {
            let [list] = machine.arguments(args);
            let indices = (0..machine.state.heap.len(list)).rev();
            let list = objects::gather(machine, (list, args.types[0]), indices, args.span)?;
            machine.give(args, list)
        }),
        ..SAME_LIST
    },
    Builtin {
        name: "sorted",
        counts: &[1, 2],
        arguments: Arguments::Sorted,
        body: Body::Run(sorted),
        ..SAME_LIST
    },
    Builtin {
        name: "index_of",
        counts: &[2],
        arguments: Arguments::Following(|ty| match ty {
            Type::List(element) => [Type::clone(element), Type::Unknown],
            _ => [Type::Unknown, Type::Unknown],
        }),
        result: |types| matches!(types[0], Type::List(_)).then_some(Type::Int),
        body: Body::Run(|machine, args| {
            let types = [args.types[0], args.types[1]];
            let found = objects::position(machine, args.at, types, args.span)?;
            machine.give(args, found.map_or(-1, |index| index as i64) as Word)
        }),
        ..SAME_LIST
    },
    Builtin {
        name: "sum",
        result: |types| match &types[0] {
            Type::List(element) => {
                let adds = matches!(
                    **element,
                    Type::Int | Type::Float | Type::Duration | Type::Vec2 | Type::Vec3
                );
                adds.then(|| Type::clone(element))
            }
            _ => None,
        },
        takes: "a list of numbers, durations or vectors",
        body: Body::Inline(|out, call| match call.types[0].holds_floats() {
            true => fold(out, call, Binary::AddFloat, None),
            false => fold(out, call, Binary::AddInt, None),
        }),
        ..Builtin::YIELDING
    },
];

/// Combines the elements of a list from the left. An empty one gives zero, or else a fault.
pub(super) fn fold(
    out: &mut Emitter,
    call: &Call,
    op: Binary,
    if_empty: Option<&'static str>,
) -> Operand {
    let (ty, width) = (
        out.type_id(call.types[0]),
        call.types[0].innermost().width(),
    );
    let run = move |machine: &mut Machine, args: Args| {
        let [list] = machine.arguments(args);
        let length = machine.state.heap.len(list);
        machine.charge(length, args.span)?;
        if let (0, Some(fault)) = (length, if_empty) {
            return Err(machine.fault(args.span, fault));
        }
        for part in 0..width {
            let words = list::elements(&machine.state.heap, list, ty).iter();
            let mut words = words.skip(part).step_by(width).copied();
            let first = words.next().unwrap_or(0);
            let total = words.try_fold(first, |total, word| op.apply(total, word));
            let total = total.map_err(|why| machine.fault(args.span, why.message()))?;
            machine.window(args).0[part] = total;
        }
        Ok(())
    };
    out.routine(&call.args[0].shared().atoms, width, &[], Box::new(run))
}

/// The positions from one up to another, as far as they are within a length.
fn clamped([from, to]: [Word; 2], length: usize) -> Range<usize> {
    let [from, to] = [from, to].map(|end| (end as i64).clamp(0, length as i64) as usize);
    from..to.max(from)
}

fn slice(machine: &mut Machine, args: Args) -> Flow {
    let ([whole, from, to], ty) = (machine.arguments(args), args.types[0]);
    // A text has no more characters than bytes.
    let range = clamped([from, to], machine.state.heap.len(whole));
    let part = match ty {
        Types::TEXT => texts::slice(machine, whole, range, args.span)?,
        _ => objects::gather(machine, (whole, ty), range, args.span)?,
    };
    machine.give(args, part)
}

fn sorted(machine: &mut Machine, args: Args) -> Flow {
    // Without keys, the list is its own.
    let last = args.types.len() - 2;
    let words: [Word; 2] = machine.arguments(args);
    let (list, keys, ty, heap) = (words[0], words[last], args.types[last], &machine.state.heap);
    let (length, elements) = (heap.len(list), list::elements(heap, keys, ty));
    let key = match heap.types()[ty].kind {
        Kind::List(key) => key,
        _ => ty,
    };
    if elements.len() != length {
        return Err(machine.fault(args.span, "`sorted` needs one key for each element"));
    }
    if elements
        .iter()
        .any(|&word| compare(heap, key, word, word).is_none())
    {
        return Err(machine.fault(args.span, "`sorted` was given a NaN"));
    }
    let weight = |&word: &Word| match key {
        Types::TEXT => 1 + text::steps(heap.words(), word),
        _ => 1,
    };
    let rounds = length.checked_ilog2().unwrap_or(0) as usize;
    machine.charge(
        elements
            .iter()
            .map(weight)
            .sum::<usize>()
            .saturating_mul(rounds),
        args.span,
    )?;
    let list = objects::rearrange(
        machine,
        (list, args.types[0]),
        args.span,
        |machine, order| {
            let heap = &machine.state.heap;
            let keys = list::elements(heap, keys, ty);
            // Unlike a stable sort, this one allocates nothing.
            order.sort_unstable_by(|&a, &b| {
                let order = compare(heap, key, keys[a], keys[b]);
                order.unwrap_or(Ordering::Equal).then(a.cmp(&b))
            });
        },
    )?;
    machine.give(args, list)
}

#[inline]
fn compare(heap: &Heap, ty: TypeId, a: Word, b: Word) -> Option<Ordering> {
    match heap.types()[ty].kind {
        Kind::Scalar(Scalar::Float) => f64::from_bits(a).partial_cmp(&f64::from_bits(b)),
        Kind::Text if a != b => {
            Some(text::bytes(heap.words(), a).cmp(text::bytes(heap.words(), b)))
        }
        _ => Some((a as i64).cmp(&(b as i64))),
    }
}
