//! How much of a chart a transition exits.

use crate::program::{Component, StateId, StateKind};

/// The nearest accepted state that is not parallel and properly holds an extent, or the component.
pub(super) fn nearest_holding(
    component: &Component,
    (first, last): (StateId, StateId),
    accept: impl Fn(StateId) -> bool,
) -> StateId {
    let fits = |&id: &StateId| {
        component.state(id).kind != StateKind::Parallel && component.holds(id, last) && accept(id)
    };
    component
        .ancestors(first)
        .find(fits)
        .unwrap_or(StateId::ROOT)
}

/// The state below which a handler exits everything.
pub(super) fn domain(
    component: &Component,
    source: StateId,
    (first, last): (StateId, StateId),
    reenter: bool,
) -> StateId {
    let holds_targets = |id: StateId| component.holds(id, first) && component.holds(id, last);
    let mut stand_in = Some(source).filter(|&id| !reenter && holds_targets(id));
    while let Some(id) = stand_in {
        let state = component.state(id);
        if state.kind != StateKind::Parallel {
            return id;
        }
        stand_in = state
            .children
            .iter()
            .copied()
            .find(|&region| holds_targets(region));
    }
    nearest_holding(component, (first.min(source), last.max(source)), |_| true)
}
