//! Whether the states of a list can be active together.

use crate::diagnostic::{Code, Problems, Span};
use crate::program::{Component, StateId, StateKind};

/// Reports the first two targets that do not lie in different regions of a parallel state.
pub(super) fn check_targets(
    component: &Component,
    targets: &[(StateId, Span)],
    problems: &mut Problems,
) -> bool {
    // In written order of the states, a list is legal if all neighbours are.
    let mut sorted = targets.to_vec();
    sorted.sort_by_key(|&(target, _)| territory(component, target));
    for pair in sorted.windows(2) {
        if let Some(message) = clash(component, pair[0].0, pair[1].0) {
            let (one, other) = (pair[0].1, pair[1].1);
            problems
                .report(Code::InvalidTarget, one.max(other), message)
                .help("the states of a list must lie in different regions of a parallel state")
                .related(one.min(other), "the other state is named here");
            return false;
        }
    }
    true
}

/// A history state may stand for anything inside its parent.
fn territory(component: &Component, target: StateId) -> StateId {
    let state = component.state(target);
    let parent = state.parent.filter(|_| state.kind.is_history());
    parent.unwrap_or(target)
}

fn clash(component: &Component, first: StateId, second: StateId) -> Option<String> {
    let name = |id| &component.state(id).declared.name;
    if first == second {
        return Some(format!("state `{}` is listed twice", name(first)));
    }
    let (outer, inner) = (territory(component, first), territory(component, second));
    let overlap = outer == inner || component.holds(outer, inner);
    let shared = component
        .ancestors(outer)
        .find(|&above| component.holds(above, inner));
    let side_by_side = shared.is_some_and(|id| component.state(id).kind == StateKind::Parallel);
    let (first, second) = (name(first), name(second));
    if overlap {
        Some(format!("`{first}` and `{second}` lie in the same region"))
    } else if side_by_side {
        None
    } else {
        Some(format!(
            "`{first}` and `{second}` cannot be active together"
        ))
    }
}
