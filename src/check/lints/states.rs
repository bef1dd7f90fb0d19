//! States that nothing leads to.

use super::usage::Usage;
use crate::diagnostic::{Code, Problems};
use crate::program::{Component, ComponentId, Program, StateId, StateKind, Target};

pub(super) fn unreachable_states(program: &Program, usage: &Usage, problems: &mut Problems) {
    for (at, component) in program.components.iter().enumerate() {
        if usage.open.goto || usage.steered.contains(&ComponentId::from(at)) {
            continue;
        }
        let reached = reached_states(component, &usage.gotos[at]);
        for (state, &is_reached) in component.states.iter().zip(&reached) {
            // The states inside an unreachable one share its cause.
            if is_reached || !state.parent.is_some_and(|parent| reached[parent.index()]) {
                continue;
            }
            let name = &state.declared.name;
            let message = format!("state `{name}` is never entered");
            problems
                .report(Code::UnreachableState, state.declared.span, message)
                .help(format!(
                    "lead to it with `to = \"{name}\"` or `goto {name}` from a state that is \
                     entered, or remove it"
                ));
        }
    }
}

/// Errs on the side of reaching: every guard may hold, and a state that can be active may be
/// entered by default. So history states and `previous`, which only lead back, add nothing.
fn reached_states(component: &Component, gotos: &[(StateId, StateId)]) -> Vec<bool> {
    let mut goto_targets = vec![Vec::new(); component.states.len()];
    for &(from, to) in gotos {
        goto_targets[from.index()].push(to);
    }
    let mut reached = vec![false; component.states.len()];
    let mut waiting = vec![StateId::ROOT];
    while let Some(id) = waiting.pop() {
        if std::mem::replace(&mut reached[id.index()], true) {
            continue;
        }
        let state = component.state(id);
        waiting.extend(state.parent);
        waiting.extend(&state.initial);
        waiting.extend(&goto_targets[id.index()]);
        if state.kind == StateKind::Parallel {
            waiting.extend(&state.children);
        }
        for handler in state.handlers() {
            if let Some(Target::States(targets)) = &handler.target {
                waiting.extend(targets);
            }
        }
    }
    reached
}
