//! The built-ins on numbers and durations.

use super::{Arguments, Body, Builtin, Call, lists, vectors};
use crate::program::{Binary, Unary};
use crate::run::code::{Atom, Emitter, Note, Op, Operand};
use crate::value::Type;

const FLOATS: Arguments = Arguments::Typed(&[Type::Float, Type::Float]);

/// Takes numbers or durations of one type, and gives that type.
const ORDERED: Builtin = Builtin {
    result: |types| {
        matches!(types[0], Type::Int | Type::Float | Type::Duration).then(|| types[0].clone())
    },
    takes: "numbers or durations",
    ..Builtin::PLAIN
};

/// Takes two of those, or a list of them.
const EXTREME: Builtin = Builtin {
    counts: &[1, 2],
    arguments: Arguments::Alike(2),
    result: |types| match types {
        [Type::List(element)] => (ORDERED.result)(std::slice::from_ref(element)),
        [_] => None,
        _ => (ORDERED.result)(types),
    },
    takes: "two numbers or durations, or a list of them",
    ..Builtin::PLAIN
};

const ON_FLOATS: Builtin = Builtin {
    arguments: FLOATS,
    result: |_| Some(Type::Float),
    ..Builtin::PLAIN
};

const ROUNDING: Builtin = Builtin {
    result: |types| matches!(types[0], Type::Int | Type::Float).then_some(Type::Int),
    takes: "a number",
    ..Builtin::PLAIN
};

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "min",
        body: Body::Inline(|out, call| extreme(out, call, [Binary::MinInt, Binary::MinFloat])),
        ..EXTREME
    },
    Builtin {
        name: "max",
        body: Body::Inline(|out, call| extreme(out, call, [Binary::MaxInt, Binary::MaxFloat])),
        ..EXTREME
    },
    Builtin {
        name: "clamp",
        counts: &[3],
        arguments: Arguments::Alike(3),
        body: Body::Inline(clamp),
        ..ORDERED
    },
    Builtin {
        name: "abs",
        body: Body::Inline(|out, call| {
            unary(
                out,
                by_type(call.types[0], Unary::AbsInt, Unary::AbsFloat),
                call,
            )
        }),
        ..ORDERED
    },
    Builtin {
        name: "sign",
        result: |types| {
            by_type(
                &types[0],
                (ORDERED.result)(types).and(Some(Type::Int)),
                Some(Type::Float),
            )
        },
        body: Body::Inline(|out, call| {
            unary(
                out,
                by_type(call.types[0], Unary::SignInt, Unary::SignFloat),
                call,
            )
        }),
        ..ORDERED
    },
    Builtin {
        name: "lerp",
        counts: &[3],
        arguments: Arguments::Alike(2),
        result: |types| match types[0] {
            Type::Int | Type::Float => Some(Type::Float),
            Type::Vec2 | Type::Vec3 => Some(types[0].clone()),
            _ => None,
        },
        takes: "numbers or vectors",
        body: Body::Inline(lerp),
        ..Builtin::PLAIN
    },
    Builtin {
        name: "sqrt",
        body: Body::Inline(|out, call| unary(out, Unary::Sqrt, call)),
        ..ON_FLOATS
    },
    Builtin {
        name: "pow",
        counts: &[2],
        body: Body::Inline(|out, call| out.each_part(Binary::Pow, &call.args[0], &call.args[1])),
        ..ON_FLOATS
    },
    Builtin {
        name: "exp",
        body: Body::Inline(|out, call| unary(out, Unary::Exp, call)),
        ..ON_FLOATS
    },
    Builtin {
        name: "ln",
        body: Body::Inline(|out, call| unary(out, Unary::Ln, call)),
        ..ON_FLOATS
    },
    Builtin {
        name: "sin",
        body: Body::Inline(|out, call| unary(out, Unary::Sin, call)),
        ..ON_FLOATS
    },
    Builtin {
        name: "cos",
        body: Body::Inline(|out, call| unary(out, Unary::Cos, call)),
        ..ON_FLOATS
    },
    Builtin {
        name: "atan2",
        counts: &[2],
        body: Body::Inline(|out, call| out.each_part(Binary::Atan2, &call.args[0], &call.args[1])),
        ..ON_FLOATS
    },
    Builtin {
        name: "floor",
        body: Body::Inline(|out, call| round(out, Unary::Floor, call)),
        ..ROUNDING
    },
    Builtin {
        name: "ceil",
        body: Body::Inline(|out, call| round(out, Unary::Ceil, call)),
        ..ROUNDING
    },
    Builtin {
        name: "round",
        body: Body::Inline(|out, call| round(out, Unary::Round, call)),
        ..ROUNDING
    },
    Builtin {
        name: "float",
        body: Body::Inline(|_, call| call.args[0].clone()),
        ..ON_FLOATS
    },
    Builtin {
        name: "seconds",
        arguments: Arguments::Typed(&[Type::Duration]),
        body: Body::Inline(|out, call| {
            let units = out.unary(Unary::IntToFloat, call.args[0].word());
            let second = Atom::Constant((out.program.clock.second() as f64).to_bits());
            out.binary(Binary::DivideFloat, units, second).into()
        }),
        ..ON_FLOATS
    },
];

fn by_type<T>(ty: &Type, for_ints: T, for_floats: T) -> T {
    if *ty == Type::Float {
        for_floats
    } else {
        for_ints
    }
}

fn unary(out: &mut Emitter, op: Unary, call: &Call) -> Operand {
    out.unary(op, call.args[0].word()).into()
}

fn round(out: &mut Emitter, op: Unary, call: &Call) -> Operand {
    match call.types[0] {
        Type::Float => unary(out, op, call),
        _ => call.args[0].clone(),
    }
}

fn lerp(out: &mut Emitter, call: &Call) -> Operand {
    let [from, to] = [0, 1].map(|at| match call.types[at] {
        Type::Int => out.unary(Unary::IntToFloat, call.args[at].word()).into(),
        _ => call.args[at].clone(),
    });
    let gap = out.each_part(Binary::SubtractFloat, &to, &from);
    vectors::advance(out, &from, &gap, &call.args[2])
}

fn clamp(out: &mut Emitter, call: &Call) -> Operand {
    let [value, low, high] = [0, 1, 2].map(|at| call.args[at].word());
    let is_ordered = out.binary(
        by_type(call.types[0], Binary::AtMostInt, Binary::AtMostFloat),
        low,
        high,
    );
    if is_ordered != Atom::ONE {
        let word = out.register(is_ordered);
        let message = "`clamp` needs a lower bound that is not above its upper bound";
        out.emit_noting(Op::Require { word }, Note::Message(message));
    }
    bound(out, value, [Some(low), Some(high)], call.types[0]).into()
}

/// Brings a value within a lower and an upper bound.
pub(crate) fn bound(out: &mut Emitter, value: Atom, limits: [Option<Atom>; 2], ty: &Type) -> Atom {
    let ops = by_type(
        ty,
        [Binary::MaxInt, Binary::MinInt],
        [Binary::MaxFloat, Binary::MinFloat],
    );
    let steps = ops.into_iter().zip(limits);
    steps.fold(value, |value, (op, limit)| {
        limit.map_or(value, |limit| out.binary(op, value, limit))
    })
}

fn extreme(out: &mut Emitter, call: &Call, [on_ints, on_floats]: [Binary; 2]) -> Operand {
    let op = by_type(call.types[0].innermost(), on_ints, on_floats);
    match call.args {
        [a, b] => out.binary(op, a.word(), b.word()).into(),
        _ => lists::fold(
            out,
            call,
            op,
            Some("an empty list has no least or greatest element"),
        ),
    }
}
