//! The built-ins on delayed telegrams, scheduled calls and `lasts`.

use super::{Arguments, Body, Builtin, Effect};
use crate::program::ComponentId;
use crate::run::rules::lasting;
use crate::value::{EntityRef, Type, Word};

const ON_TIMER: Builtin = Builtin {
    arguments: Arguments::Typed(&[Type::Timer]),
    ..Builtin::PLAIN
};

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "pending",
        result: |_| Some(Type::Bool),
        effect: Effect::World,
        body: Body::Run(|machine, args| {
            let [timer] = machine.arguments(args);
            machine.give(args, machine.state.timers.get(timer).is_some().into())
        }),
        ..ON_TIMER
    },
    Builtin {
        name: "remaining",
        result: |_| Some(Type::Duration),
        arguments: Arguments::Timer,
        effect: Effect::Clock,
        body: Body::Run(|machine, args| {
            let [timer] = machine.arguments(args);
            let waiting = machine.state.timers.get(timer);
            let left = waiting.map_or(0, |it| it.due - machine.state.time_of(it.keeper));
            machine.give(args, left.max(0) as Word)
        }),
        ..ON_TIMER
    },
    Builtin {
        name: "lasts",
        effect: Effect::Clock,
        body: Body::Run(|machine, args| {
            let [entity, component] = machine.arguments(args);
            let at = machine
                .state
                .instance(EntityRef(entity), ComponentId(component as u32));
            machine.give(
                args,
                at.map_or(0, |at| lasting::remaining(machine.view(), at)) as Word,
            )
        }),
        has_syntax: true,
        ..ON_TIMER
    },
    Builtin {
        name: "cancel_all",
        arguments: Arguments::Typed(&[Type::Entity]),
        effect: Effect::Acts,
        body: Body::Run(|machine, args| {
            let [entity] = machine.arguments(args).map(EntityRef);
            machine
                .state
                .timers
                .cancel_calls(entity, &mut machine.state.heap, |_| true);
            Ok(())
        }),
        ..Builtin::PLAIN
    },
    Builtin {
        name: "cancel",
        effect: Effect::Acts,
        body: Body::Run(|machine, args| {
            let [timer] = machine.arguments(args);
            machine.state.timers.cancel(timer, &mut machine.state.heap);
            Ok(())
        }),
        has_syntax: true,
        ..ON_TIMER
    },
];
