//! What counts of declarations.
//!
//! The order of a list counts wherever a run could show it. Lists of names that only serve to look
//! things up do not count, since each of those things says what it belongs to.

use super::{Counts, Digest, Shared, enums, stand_ins, structs};
use crate::program::{
    BlockId, Child, Children, Component, ComponentId, Declared, Derivations, Enum, EnumKind, Field,
    FieldId, Follows, Function, Given, Group, Handler, InitialCall, InitialTelegram, Message,
    MessageId, Modifier, Names, Observed, Owner, Param, Part, Prefab, PrefabId, Program, Reaction,
    Reading, Record, Relative, Scale, Scaled, State, StateId, StateKind, StateTimer, Target,
    Template, TemplateId,
};
use crate::value::{EnumId, FunctionId, RecordId, RelativeId};

structs! {
    // Templates, relatives and blocks count where something leads to them.
    Program {
        name, clock, seed, components, entities, derivations, schedules, telegrams;
        in any order: enums, records, fields, messages, functions, prefabs;
        not: sources, mods, prefab_values, component_values, templates, relatives, bases, names, blocks,
            commands, tests
    }
    // Former names decide what an old save becomes.
    Declared { name, was; not: span, doc }

    // The cells of a row are already merged with those of its bases.
    Enum { declared, kind, values; not: positions, fields, bases, listed }
    Record { declared, fields, message; not: holds }
    Field {
        declared, owner, ty, default, cells, min, max, follows, is_modified, required, on_set;
        not: has_default, writings
    }
    Follows { formula, default, min, max }
    Derivations { order; not: ranks, readers }
    Reading { field, is_modified }
    Message { declared, host, record; not: fields }
    Function { declared, component, params, returns, host, pure, body }
    Param { name, ty, default; not: span }

    Component {
        declared, requires, excludes, listens, on_create, on_attach, on_reattach, lasts, on_detach,
        on_destroy, states;
        in any order: provides;
        not: fields, methods, state_names
    }
    State {
        declared, kind, parent, end, children, histories, initial, enter, exit, update,
        update_after, timers, always, done, failed, script, modifiers, scales;
        in any order: on, on_receipt
    }
    Reaction { message, handlers; not: span }
    StateTimer { repeats, delay, handlers; not: key, span }
    Handler { guard, score, wait, actions, target, reenter, consume; not: span }
    Modifier { field, is_for_parent, guard, set, add, percent, times; not: span }
    Scale { clock, factor }

    Prefab { declared, template, extends }
    Template { parts, listens, observes, order, own_clock, children, extends }
    Part { component; in any order: values; not: reason }
    Given { field, value; not: span, base }
    Relative { up, down, may_be_many; not: written, span }
    Children { list; not: offsets, by_name, size, height }
    Child { declared, count, template }
    Group { first, count, stride }

    InitialCall { function, entity, args, after, every; not: span }
    InitialTelegram { message, from, to, after, receipt; in any order: data; not: span }
}

enums! {
    EnumKind { Plain, Table, Prefabs, Components }
    Owner { Component(id), Message(id), Record(id), Table(id), Global, Constant, Parameter }
    StateKind { Ordinary, Parallel, Final, History, DeepHistory }
    Target { States(states), Previous }
    Scaled { World, Own, Parent }
    Observed { Declared(group), Relative(path) }
}

stand_ins! {
    program;
    id: BlockId => program[id],
    id: TemplateId => Shared(&program[id]),
    id: RelativeId => Shared(&program[id]),

    id: ComponentId => Shared(&program[id].declared),
    id: MessageId => Shared(&program[id].declared),
    id: PrefabId => Shared(&program[id].declared),
    id: EnumId => (program[id].kind, Shared(&program[id].declared)),
    id: RecordId => (program[id].message, Shared(&program[id].declared)),
    id: FunctionId => (program[id].component, Shared(&program[id].declared)),
}

/// The order of a component's states counts, so a position tells them apart.
impl Counts for StateId {
    fn count(&self, digest: &mut Digest) {
        self.0.count(digest);
    }
}

impl Counts for FieldId {
    fn count(&self, digest: &mut Digest) {
        let field = &digest.program[*self];
        (field.owner, Shared(&field.declared)).count(digest);
        // The parameters of different functions may have one name.
        if field.owner == Owner::Parameter {
            field.default.count(digest);
        }
    }
}

impl Counts for Names<FieldId> {
    fn count(&self, digest: &mut Digest) {
        digest.in_order(self.ids());
    }
}
