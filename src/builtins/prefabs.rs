//! The built-ins on prefabs and components as values.

use super::{Arguments, Body, Builtin, Effect};
use crate::program::{ComponentId, PrefabId, lineage};
use crate::run::code::Args;
use crate::run::{Flow, Machine};
use crate::state::{Types, names};
use crate::value::{EntityRef, Type, Value, Word};

/// Asks something of an entity or a prefab. It is false of `none`.
const TEST: Builtin = Builtin {
    counts: &[2],
    result: |types| matches!(types[0], Type::Entity | Type::Prefab(_)).then_some(Type::Bool),
    takes: "an entity or a prefab",
    effect: Effect::World,
    ..Builtin::YIELDING
};

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "prefab_of",
        arguments: Arguments::Typed(&[Type::Entity]),
        result: |_| Some(Type::any_prefab()),
        effect: Effect::World,
        body: Body::Run(|machine, args| {
            let [entity] = machine.arguments(args);
            let last = prefabs_of(machine, EntityRef(entity)).last().copied();
            machine.give(args, Value::prefab(last).words()[0])
        }),
        ..Builtin::YIELDING
    },
    Builtin {
        name: "is_a",
        arguments: Arguments::Following(|_| [Type::any_prefab(), Type::Unknown]),
        body: Body::Run(is_a),
        ..TEST
    },
    Builtin {
        name: "has",
        body: Body::Run(has),
        has_syntax: true,
        ..TEST
    },
];

/// The prefab or the component that a word stands for, unless it is `none`.
pub(crate) fn chosen<Id: From<usize>>(word: Word) -> Option<Id> {
    (word as usize).checked_sub(1).map(Id::from)
}

fn prefabs_of<'m>(machine: &'m Machine, entity: EntityRef) -> &'m [PrefabId] {
    let entities = &machine.state.entities;
    match entities.exists(entity) {
        true => names::prefabs(machine.program, &entities.record(entity).origin),
        false => &[],
    }
}

fn is_a(machine: &mut Machine, args: Args) -> Flow {
    let [subject, base] = machine.arguments(args);
    let prefab = chosen(subject);
    let from = match args.types[0] {
        Types::ENTITY => prefabs_of(machine, EntityRef(subject)),
        _ => prefab.as_slice(),
    };
    let found = chosen(base).map(|base| lineage::descends(machine.program, from, base));
    let (descends, steps) = found.unwrap_or_default();
    machine.charge(steps, args.span)?;
    machine.give(args, descends.into())
}

fn has(machine: &mut Machine, args: Args) -> Flow {
    let [subject, component] = machine.arguments(args);
    let has = chosen(component).is_some_and(|id: ComponentId| match args.types[0] {
        Types::ENTITY => machine.state.instance(EntityRef(subject), id).is_some(),
        _ => chosen(subject).is_some_and(|it| lineage::position(machine.program, it, id).is_some()),
    });
    machine.give(args, has.into())
}
