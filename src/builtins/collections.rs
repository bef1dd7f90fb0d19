//! The built-ins that take more than one of text, lists and maps.

use super::{Arguments, Body, Builtin, Call, Sequence, sequence};
use crate::program::Binary;
use crate::run::code::{Args, Atom, Emitter, Operand};
use crate::run::{Flow, Machine, objects};
use crate::state::map;
use crate::value::Type;

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "len",
        result: |types| {
            matches!(types[0], Type::Text | Type::List(_) | Type::Map(..)).then_some(Type::Int)
        },
        takes: "text, a list or a map",
        body: Body::Over(|out, sequence, _| sequence::len(out, sequence).into()),
        ..Builtin::PLAIN
    },
    Builtin {
        name: "keys",
        result: |types| match &types[0] {
            Type::Map(key, _) => Some(Type::List(key.clone())),
            _ => None,
        },
        takes: "a map",
        body: Body::Run(keys),
        ..Builtin::PLAIN
    },
    Builtin {
        name: "values",
        arguments: Arguments::Enumeration,
        ..Builtin::YIELDING
    },
    Builtin {
        name: "get",
        counts: &[3],
        arguments: Arguments::Following(|ty| match ty {
            Type::List(element) => [Type::Int, Type::clone(element)],
            Type::Map(key, element) => [Type::clone(key), Type::clone(element)],
            _ => [Type::Unknown, Type::Unknown],
        }),
        result: |types| match &types[0] {
            Type::List(element) | Type::Map(_, element) => Some(Type::clone(element)),
            _ => None,
        },
        body: Body::Over(get),
        has_syntax: true,
        ..Builtin::YIELDING
    },
];

fn get(out: &mut Emitter, collection: &Sequence, call: &Call) -> Operand {
    let (key, fallback) = (call.args[0].word().shared(), call.args[1].shared());
    let (width, lacks, end) = (fallback.atoms.len(), out.label(), out.label());
    let result = out.allocate(width);
    let found = match collection {
        Sequence::Object(map, ty @ Type::Map(..)) => {
            let address = sequence::find(out, map.word(), ty, key).shared();
            out.jump_if(address, false, lacks);
            (0..width).map(|part| out.load(address, part)).collect()
        }
        _ => {
            let is_negative = out.binary(Binary::LessInt, key, Atom::ZERO);
            out.jump_if(is_negative, true, lacks);
            let length = sequence::len(out, collection);
            let is_within = out.binary(Binary::LessInt, key, length);
            out.jump_if(is_within, false, lacks);
            sequence::element(out, collection, key)
        }
    };
    out.assign_all(result, &found.atoms);
    out.jump(end);
    out.land(lacks);
    out.assign_all(result, &fallback.atoms);
    out.land(end);
    Operand::temporary(result, width)
}

fn keys(machine: &mut Machine, args: Args) -> Flow {
    let ([map], ty, key_list) = (machine.arguments(args), args.types[0], args.types[1]);
    let length = objects::count_keys(machine, map, ty, args.span)?;
    if !map::knows_keys(&machine.state.heap, map, ty) {
        objects::pay_for(machine, key_list, length, length, args.span)?;
    }
    let keys = map::keys(
        &mut machine.state.heap,
        &machine.state.entities,
        map,
        ty,
        key_list,
    );
    machine.give(args, keys)
}
