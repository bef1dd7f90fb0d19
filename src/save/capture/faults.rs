//! The faults that have been reported, and must not be again.

use super::pool::Pool;
use crate::program::{BlockId, ComponentId, FieldId, Reading, StateId};
use crate::run::View;
use crate::save::snapshot::Expression;
use crate::state::Instance;
use crate::value::EntityRef;

/// The `always` handlers whose guards have faulted, each by its state and its position there.
pub(in crate::save) fn guards(view: View, at: Instance) -> impl Iterator<Item = (StateId, u32)> {
    let has_faulted = move |guard: BlockId| view.state.faulted_guards.contains(&(at.row, guard));
    let states = view.active_states(at).chain([StateId::ROOT]);
    states.flat_map(move |state| {
        let handlers = (0..).zip(&view.program[at.component].state(state).always);
        let silent = handlers.filter(move |(_, handler)| handler.guard.is_some_and(has_faulted));
        silent.map(move |(position, _)| (state, position))
    })
}

/// The value of `Part::faulted`.
pub(super) fn of_guards(view: View, pool: &mut Pool, at: Instance) -> Vec<(u32, u32)> {
    if view.state.faulted_guards.is_empty() {
        return Vec::new();
    }
    let numbered = |(state, position)| (pool.catalog.state(at.component, state), position);
    let mut found: Vec<(u32, u32)> = guards(view, at).map(numbered).collect();
    found.sort_unstable();
    found
}

/// The value of `Part::faulty`.
pub(super) fn of_fields(view: View, pool: &mut Pool, at: Instance) -> Vec<(String, Expression)> {
    let (program, mut found) = (view.program, Vec::new());
    if view.state.faulty.is_empty() {
        return found;
    }
    let mut fields = view.layout.components[at.component.index()].tended.clone();
    fields.sort_unstable_by_key(|&id| &program[id].declared.name);
    for id in fields {
        let expressions = own(view, at, id).map(|it| it.1);
        let expressions = expressions.chain(modifiers(view, pool, at, id));
        let name = &program[id].declared.name;
        found.extend(expressions.map(|it| (name.clone(), it)));
    }
    found
}

fn known<'a>(view: View<'a>, at: Instance, reading: Reading) -> &'a [(EntityRef, BlockId)] {
    let faulty = view.state.faulty.get(&(at.row, reading));
    faulty.map_or(&[], Vec::as_slice)
}

/// A field's own expressions that are faulty, each after a number that tells it from the others.
pub(in crate::save) fn own(
    view: View,
    at: Instance,
    id: FieldId,
) -> impl Iterator<Item = (u8, Expression)> {
    let (follows, known) = (view.program[id].follows, known(view, at, Reading::base(id)));
    let all = [
        (follows.formula, Expression::Formula),
        (follows.min, Expression::Min),
        (follows.max, Expression::Max),
    ];
    (0..)
        .zip(all)
        .filter_map(move |(number, (block, expression))| {
            let is_faulty = known.iter().any(|it| Some(it.1) == block);
            is_faulty.then_some((number, expression))
        })
}

/// Whose each of a field's faulty modifiers is, and where it is written.
pub(in crate::save) fn origins(
    view: View,
    at: Instance,
    id: FieldId,
) -> impl Iterator<Item = (EntityRef, ComponentId, StateId)> {
    let known = known(view, at, Reading::modified(id)).iter();
    known.filter_map(move |&(source, block)| {
        let block = &view.program[block];
        Some((source, block.component?, block.state))
    })
}

fn modifiers(view: View, pool: &mut Pool, at: Instance, id: FieldId) -> Vec<Expression> {
    let program = view.program;
    let numbered = |(source, owner, state)| (pool.who(source), owner, state);
    let mut origins: Vec<_> = origins(view, at, id).map(numbered).collect();
    origins.sort_unstable_by_key(|&(source, owner, state)| {
        let names = [
            &program[owner].declared,
            &program[owner].state(state).declared,
        ];
        (source, names.map(|it| &it.name), state != StateId::ROOT)
    });
    let expression = |(source, owner, state)| Expression::Modifier {
        source,
        component: pool.catalog.component(owner),
        state: pool.catalog.state(owner, state),
    };
    origins.into_iter().map(expression).collect()
}
