//! The built-ins that take the name of a field.

use super::{Arguments, Body, Builtin, Effect, entities};
use crate::program::FieldId;
use crate::run::rules::near;

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "base",
        arguments: Arguments::Field,
        ..Builtin::YIELDING
    },
    Builtin {
        name: "near",
        counts: &[3],
        arguments: Arguments::Place,
        result: |_| Some(entities::list_type()),
        effect: Effect::World,
        body: Body::Run(|machine, args| {
            let [field, rest @ ..] = machine.arguments::<5>(args);
            let (centre, radius) = match (
                rest.map(f64::from_bits),
                machine.state.heap.types()[args.types[1]].width,
            ) {
                ([x, y, radius, _], 2) => ([x, y, 0.0], radius),
                ([x, y, z, radius], _) => ([x, y, z], radius),
            };
            let found = near::near(machine, FieldId(field as u32), centre, radius, args.span)?;
            machine.give(args, found)
        }),
        ..Builtin::YIELDING
    },
];
