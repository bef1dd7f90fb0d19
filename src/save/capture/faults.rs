//! The faults that have been reported, and must not be again.

use super::pool::Pool;
use crate::program::{BlockId, FieldId, Reading, StateId};
use crate::run::View;
use crate::save::snapshot::Expression;
use crate::state::Instance;
use crate::value::EntityRef;

/// The value of `Part::faulted`.
pub(super) fn of_guards(view: View, pool: &mut Pool, at: Instance) -> Vec<(u32, u32)> {
    let (faulted, mut found) = (&view.state.faulted_guards, Vec::new());
    if faulted.is_empty() {
        return found;
    }
    let has_faulted = |guard: BlockId| faulted.contains(&(at.row, guard));
    for state in view.active_states(at).chain([StateId::ROOT]) {
        let handlers = (0..).zip(&view.program[at.component].state(state).always);
        let silent = handlers.filter(|(_, handler)| handler.guard.is_some_and(has_faulted));
        let state = pool.catalog.state(at.component, state);
        found.extend(silent.map(|(position, _)| (state, position)));
    }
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
        let expressions = [own(view, at, id), modifiers(view, pool, at, id)].concat();
        let name = &program[id].declared.name;
        found.extend(expressions.into_iter().map(|it| (name.clone(), it)));
    }
    found
}

fn known<'a>(view: View<'a>, at: Instance, reading: Reading) -> &'a [(EntityRef, BlockId)] {
    let faulty = view.state.faulty.get(&(at.row, reading));
    faulty.map_or(&[], Vec::as_slice)
}

fn own(view: View, at: Instance, id: FieldId) -> Vec<Expression> {
    let (follows, known) = (view.program[id].follows, known(view, at, Reading::base(id)));
    let all = [
        (follows.formula, Expression::Formula),
        (follows.min, Expression::Min),
        (follows.max, Expression::Max),
    ];
    let faulty = all
        .into_iter()
        .filter(|(block, _)| known.iter().any(|it| Some(it.1) == *block));
    faulty.map(|it| it.1).collect()
}

fn modifiers(view: View, pool: &mut Pool, at: Instance, id: FieldId) -> Vec<Expression> {
    let (program, known) = (view.program, known(view, at, Reading::modified(id)));
    let origin = |&(source, block): &(EntityRef, BlockId)| {
        let block = &program[block];
        Some((pool.who(source), block.component?, block.state))
    };
    let mut origins: Vec<_> = known.iter().filter_map(origin).collect();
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
