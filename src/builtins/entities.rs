//! The built-ins on entities and their tree.

use super::{Arguments, Body, Builtin, Effect};
use crate::program::ComponentId;
use crate::run::code::{Args, Atom, Emitter, Note, Op};
use crate::run::rules::{moves, removal, text};
use crate::run::{Flow, Machine, traps};
use crate::state::{self, QueryId};
use crate::value::{EntityRef, Type, Value};

const ON_ENTITY: Builtin = Builtin {
    arguments: Arguments::Typed(&[Type::Entity]),
    effect: Effect::World,
    ..Builtin::PLAIN
};

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "name",
        result: |_| Some(Type::Text),
        body: Body::Run(|machine, args| {
            let entity = existing(machine, "name", args)?;
            let name = text::printed(machine, &Value::Entity(entity), args.span)?;
            machine.grow(name.len(), args.span)?;
            let name = state::text::create(&mut machine.state.heap, &name);
            machine.give(args, name)
        }),
        ..ON_ENTITY
    },
    Builtin {
        name: "index",
        result: |_| Some(Type::Int),
        effect: Effect::OwnEntity,
        body: Body::Inline(|out, call| index(out, "index", call.args[0].word()).into()),
        ..ON_ENTITY
    },
    Builtin {
        name: "parent",
        result: |_| Some(Type::Entity),
        body: Body::Inline(|out, call| {
            let entity = out.register(call.args[0].word());
            out.produce(Note::Builtin("parent"), |to| Op::Parent { to, entity })
                .into()
        }),
        ..ON_ENTITY
    },
    Builtin {
        name: "children",
        result: |_| Some(list_type()),
        body: Body::Query(|parent| QueryId::Children(EntityRef(parent))),
        ..ON_ENTITY
    },
    Builtin {
        name: "child",
        counts: &[2],
        arguments: Arguments::Named,
        result: |_| Some(Type::Entity),
        body: Body::Run(|machine, args| {
            let (parent, [_, name]) = (existing(machine, "child", args)?, machine.arguments(args));
            let child = machine.state.child(machine.program, parent, name);
            machine.give(args, child.unwrap_or_default().0)
        }),
        ..ON_ENTITY
    },
    Builtin {
        name: "all",
        arguments: Arguments::Component,
        result: |_| Some(list_type()),
        body: Body::Query(|component| QueryId::All(ComponentId(component as u32))),
        ..ON_ENTITY
    },
    Builtin {
        name: "@",
        arguments: Arguments::Typed(&[Type::Text]),
        result: |_| Some(Type::Entity),
        body: Body::Run(|machine, args| {
            let ([name], words) = (machine.arguments(args), machine.state.heap.words());
            let found = machine.view().find(state::text::read(words, name));
            machine.charge(state::text::steps(words, name), args.span)?;
            machine.give(args, found.unwrap_or_default().0)
        }),
        has_syntax: true,
        ..ON_ENTITY
    },
    Builtin {
        name: "set_parent",
        counts: &[2],
        arguments: Arguments::Typed(&[Type::Entity, Type::Entity]),
        effect: Effect::Acts,
        body: Body::Run(|machine, args| {
            let entity = existing(machine, "set_parent", args)?;
            let [_, parent] = machine.arguments(args);
            moves::set_parent(machine, entity, EntityRef(parent), args.span)
        }),
        ..ON_ENTITY
    },
    Builtin {
        name: "set_order",
        counts: &[2],
        arguments: Arguments::Typed(&[Type::Entity, Type::Int]),
        effect: Effect::Acts,
        body: Body::Run(|machine, args| {
            let entity = existing(machine, "set_order", args)?;
            let [_, order] = machine.arguments(args);
            moves::set_order(machine, entity, order as i64);
            Ok(())
        }),
        ..ON_ENTITY
    },
    Builtin {
        name: "despawn",
        effect: Effect::Acts,
        body: Body::Run(|machine, args| {
            let [entity] = machine.arguments(args);
            removal::despawn(machine, EntityRef(entity), args.span)
        }),
        has_syntax: true,
        ..ON_ENTITY
    },
];

pub(super) fn list_type() -> Type {
    Type::List(Type::Entity.into())
}

/// An entity's number in its `count`. A built-in of this name faults if it has been removed.
pub(super) fn index(out: &mut Emitter, builtin: &'static str, entity: Atom) -> Atom {
    let entity = out.register(entity);
    out.produce(Note::Builtin(builtin), |to| Op::Index { to, entity })
}

/// The first argument, or the fault of giving `none` to a built-in.
fn existing(machine: &mut Machine, builtin: &str, args: Args) -> Flow<EntityRef> {
    let [entity] = machine.arguments(args).map(EntityRef);
    match machine.state.entities.exists(entity) {
        true => Ok(entity),
        false => Err(machine.fault(args.span, traps::given_none(builtin))),
    }
}
