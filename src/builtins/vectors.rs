//! The built-ins on vectors, written out as operators on their parts.

use super::{Arguments, Body, Builtin, Call};
use crate::program::{Binary, Unary};
use crate::run::code::{Atom, Emitter, Operand};
use crate::value::Type;

const MAKING: Builtin = Builtin {
    arguments: Arguments::Typed(&[Type::Float, Type::Float, Type::Float]),
    body: Body::Inline(|_, call| call.args.iter().map(Operand::word).collect()),
    ..Builtin::PLAIN
};

const GIVING_VECTOR: Builtin = Builtin {
    result: |types| matches!(types[0], Type::Vec2 | Type::Vec3).then(|| types[0].clone()),
    takes: "vectors",
    ..Builtin::PLAIN
};

const GIVING_FLOAT: Builtin = Builtin {
    result: |types| (GIVING_VECTOR.result)(types).and(Some(Type::Float)),
    ..GIVING_VECTOR
};

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "vec2",
        counts: &[2],
        result: |_| Some(Type::Vec2),
        ..MAKING
    },
    Builtin {
        name: "vec3",
        counts: &[3],
        result: |_| Some(Type::Vec3),
        ..MAKING
    },
    Builtin {
        name: "length",
        body: Body::Inline(|out, call| length(out, &call.args[0]).into()),
        ..GIVING_FLOAT
    },
    Builtin {
        name: "distance",
        counts: &[2],
        arguments: Arguments::Alike(2),
        body: Body::Inline(|out, call| {
            let gap = out.each_part(Binary::SubtractFloat, &call.args[1], &call.args[0]);
            length(out, &gap).into()
        }),
        ..GIVING_FLOAT
    },
    Builtin {
        name: "dot",
        counts: &[2],
        arguments: Arguments::Alike(2),
        body: Body::Inline(|out, call| dot(out, &call.args[0], &call.args[1]).into()),
        ..GIVING_FLOAT
    },
    Builtin {
        name: "normalize",
        body: Body::Inline(|out, call| {
            let length = length(out, &call.args[0]);
            direction(out, &call.args[0], length)
        }),
        ..GIVING_VECTOR
    },
    Builtin {
        name: "move_toward",
        counts: &[3],
        arguments: Arguments::Alike(2),
        body: Body::Inline(move_toward),
        ..GIVING_VECTOR
    },
];

/// Applies `each` to the matching parts of two vectors, and `join` to the results in order.
fn combine(out: &mut Emitter, each: Binary, join: Binary, a: &Operand, b: &Operand) -> Atom {
    let first = out.binary(each, a.word(), b.word());
    (1..a.atoms.len()).fold(first, |total, at| {
        let next = out.binary(each, a.part(at), b.part(at));
        out.binary(join, total, next)
    })
}

pub(crate) fn same_vector(out: &mut Emitter, each: Binary, a: &Operand, b: &Operand) -> Atom {
    combine(out, each, Binary::And, a, b)
}

fn dot(out: &mut Emitter, a: &Operand, b: &Operand) -> Atom {
    combine(out, Binary::MultiplyFloat, Binary::AddFloat, a, b)
}

fn length(out: &mut Emitter, vector: &Operand) -> Atom {
    let square = dot(out, vector, vector);
    out.unary(Unary::Sqrt, square)
}

/// A vector over its length. A length of zero is taken as one, which needs no branch.
fn direction(out: &mut Emitter, vector: &Operand, length: Atom) -> Operand {
    let is_zero = out.binary(Binary::EqualFloat, length, Atom::ZERO);
    let one_if_zero = out.unary(Unary::IntToFloat, is_zero);
    let divisor = out.binary(Binary::AddFloat, length, one_if_zero);
    out.each_part(Binary::DivideFloat, vector, &divisor.into())
}

/// `from + way * amount`
pub(super) fn advance(
    out: &mut Emitter,
    from: &Operand,
    way: &Operand,
    amount: &Operand,
) -> Operand {
    let moved = out.each_part(Binary::MultiplyFloat, way, amount);
    out.each_part(Binary::AddFloat, from, &moved)
}

fn move_toward(out: &mut Emitter, call: &Call) -> Operand {
    let [from, to, step] = [0, 1, 2].map(|at| call.args[at].shared());
    let (result, arrives, end) = (out.allocate(from.atoms.len()), out.label(), out.label());
    let gap = out.each_part(Binary::SubtractFloat, &to, &from);
    let distance = length(out, &gap);
    let is_near = out.binary(Binary::AtMostFloat, distance, step.word());
    out.jump_if(is_near, true, arrives);
    let direction = direction(out, &gap, distance);
    let nearer = advance(out, &from, &direction, &step);
    out.assign_all(result, &nearer.atoms);
    out.jump(end);
    out.land(arrives);
    out.assign_all(result, &to.atoms);
    out.land(end);
    Operand::temporary(result, from.atoms.len())
}
