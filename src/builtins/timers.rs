//! The built-ins on delayed telegrams and scheduled calls.

use super::{Arguments, Body, Builtin, Effect};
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
        effect: Effect::Clock,
        body: Body::Run(|machine, args| {
            let [timer] = machine.arguments(args);
            let due = machine
                .state
                .timers
                .get(timer)
                .map_or(0, |waiting| waiting.due);
            machine.give(args, (due - machine.state.now()).max(0) as Word)
        }),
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
