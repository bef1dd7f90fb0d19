//! The built-ins on text, lists and maps.

use super::{Body, Builtin, sequence};
use crate::run::code::Args;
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
];

fn keys(machine: &mut Machine, args: Args) -> Flow {
    let ([map], ty, key_list) = (machine.arguments(args), args.types[0], args.types[1]);
    if !map::knows_keys(&machine.state.heap, map, ty) {
        let length = machine.state.heap.len(map);
        objects::pay_for(machine, key_list, length, length, args.span)?;
    }
    let keys = map::keys(&mut machine.state.heap, map, ty, key_list);
    machine.give(args, keys)
}
