//! The built-ins on clocks. Without an entity they mean the world's.

use super::{Arguments, Body, Builtin, Effect};
use crate::run::code::Args;
use crate::run::{Flow, Machine, traps};
use crate::state::Types;
use crate::value::{EntityRef, FRAME, Type, speed_from};

const ON_CLOCK: Builtin = Builtin {
    counts: &[0, 1],
    arguments: Arguments::Clock(&[]),
    effect: Effect::Acts,
    ..Builtin::YIELDING
};

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "pause",
        body: Body::Run(|machine, args| switch(machine, "pause", true, args)),
        ..ON_CLOCK
    },
    Builtin {
        name: "resume",
        body: Body::Run(|machine, args| switch(machine, "resume", false, args)),
        ..ON_CLOCK
    },
    Builtin {
        name: "set_speed",
        counts: &[1, 2],
        arguments: Arguments::Clock(&[Type::Float]),
        body: Body::Run(|machine, args| {
            let entity = owner(machine, "set_speed", args)?;
            let speed = f64::from_bits(
                machine.arguments::<2>(args)[usize::from(entity != EntityRef::NONE)],
            );
            let speed = speed_from(speed).map_err(|why| machine.fault(args.span, why))?;
            machine.set_speed(entity, speed, args.span)
        }),
        ..ON_CLOCK
    },
    Builtin {
        name: "speed_of",
        result: |_| Some(Type::Float),
        effect: Effect::World,
        body: Body::Run(|machine, args| {
            let entity = owner(machine, "speed_of", args)?;
            let (speed, _) = machine.state.speed_of(entity);
            machine.give(args, (speed as f64 / FRAME as f64).to_bits())
        }),
        ..ON_CLOCK
    },
    Builtin {
        name: "paused",
        result: |_| Some(Type::Bool),
        effect: Effect::World,
        body: Body::Run(|machine, args| {
            let entity = owner(machine, "paused", args)?;
            machine.give(args, machine.state.is_paused(entity).into())
        }),
        ..ON_CLOCK
    },
];

/// The entity that is given, which must exist, or `NONE` for the world.
fn owner(machine: &mut Machine, builtin: &str, args: Args) -> Flow<EntityRef> {
    let [entity] = machine.arguments(args).map(EntityRef);
    match args.types {
        [Types::ENTITY, _, ..] if machine.state.entities.exists(entity) => Ok(entity),
        [Types::ENTITY, _, ..] => Err(machine.fault(args.span, traps::given_none(builtin))),
        _ => Ok(EntityRef::NONE),
    }
}

fn switch(machine: &mut Machine, builtin: &str, is_paused: bool, args: Args) -> Flow {
    let entity = owner(machine, builtin, args)?;
    machine.set_paused(entity, is_paused, args.span)
}
