//! What each state enters by default.

use super::charts::{self, Chart};
use super::names::{Kind, Scope};
use super::targets::check_targets;
use super::values::all;
use super::{Checker, Namespace};
use crate::diagnostic::{Code, Span, one_of};
use crate::digraph::Dependencies;
use crate::model::Text;
use crate::program::{StateId, StateKind};

pub(super) fn read_initials(checker: &mut Checker, chart: &Chart) {
    for id in (0..chart.states.len()).map(StateId::from) {
        let behaviour = chart.states[id.index()].behaviour;
        let list = behaviour.map_or(&[][..], |behaviour| behaviour.initial);
        let written = if list.is_empty() {
            check_initial_is_implied(checker, chart, id);
            None
        } else {
            read_initial(checker, chart, id, list)
        };
        let state = charts::state_mut(checker, chart, id);
        let only_child = state.children.first().copied();
        let implied = only_child.filter(|_| state.kind == StateKind::Ordinary);
        state.initial = written.unwrap_or_else(|| implied.into_iter().collect());
    }
    check_history_defaults(checker, chart);
}

/// The states of a list, if every one is known.
pub(super) fn find_states(
    checker: &mut Checker,
    chart: &Chart,
    list: &[Text],
) -> Option<Vec<(StateId, Span)>> {
    let component = &checker.program[chart.component];
    let scope = Scope {
        names: &component.state_names,
        kind: Kind::State,
        owner: Some(&component.declared.name),
        is_partial: chart.is_partial,
    };
    all(list.iter().map(|text| {
        let among = Namespace::States(chart.component);
        checker.mentions.note(among, text.as_str()?, text.span);
        let lookup = scope.find(text.as_str()?, text.span, checker.problems);
        Some((lookup.exact()?, text.span))
    }))
}

fn check_initial_is_implied(checker: &mut Checker, chart: &Chart, id: StateId) {
    let component = &checker.program[chart.component];
    let state = component.state(id);
    let is_doubtful = chart.states[id.index()].is_doubtful;
    if state.kind != StateKind::Ordinary || state.children.len() < 2 || is_doubtful {
        return;
    }
    let children = state.children.iter().map(|&child| component.state(child));
    let choices = one_of(children.map(|child| child.declared.name.as_str()));
    let message = format!(
        "`{}` has several states but no `initial`",
        state.declared.name
    );
    checker
        .problems
        .report(Code::MissingInitial, state.declared.span, message)
        .help(format!("set `initial` to the one it starts in: {choices}"));
}

fn read_initial(
    checker: &mut Checker,
    chart: &Chart,
    id: StateId,
    list: &[Text],
) -> Option<Vec<StateId>> {
    let state = checker.program[chart.component].state(id);
    let has_none = !state.kind.is_history() && state.children.is_empty();
    if has_none && chart.states[id.index()].is_doubtful {
        return None;
    }
    let targets = find_states(checker, chart, list)?;
    let component = &checker.program[chart.component];
    let state = component.state(id);
    let container = state
        .parent
        .filter(|_| state.kind.is_history())
        .unwrap_or(id);
    let is_outside = |(target, _): &&(StateId, Span)| !component.holds(container, *target);
    if let Some(&(target, span)) = targets.iter().find(is_outside) {
        let [inner, outer] = [target, container].map(|id| &component.state(id).declared);
        let message = format!(
            "initial state `{}` is not inside `{}`",
            inner.name, outer.name
        );
        checker
            .problems
            .report(Code::InvalidTarget, span, message)
            .related(inner.span, "it is declared here");
        return None;
    }
    check_targets(component, &targets, checker.problems)
        .then(|| targets.into_iter().map(|(target, _)| target).collect())
}

/// Defaults lead downwards, except from one history state to another beside it.
fn check_history_defaults(checker: &mut Checker, chart: &Chart) {
    let component = &checker.program[chart.component];
    if component.states.iter().all(|it| it.histories.is_empty()) {
        return;
    }
    let mut graph = Dependencies::new(component.states.len());
    for (at, parent) in component.states.iter().enumerate() {
        for &id in &parent.histories {
            let own = chart.states[id.index()].behaviour.map(|it| it.initial);
            let giver = match own {
                Some(list) if list.is_empty() => at,
                _ => id.index(),
            };
            let written = chart.states[giver]
                .behaviour
                .and_then(|it| it.initial.first());
            let first = component.states[giver].initial.first();
            if let Some((target, text)) = first.zip(written)
                && !chart.states[id.index()].is_doubtful
            {
                graph.add(id.index(), target.index(), text.span);
            }
        }
    }
    for cycle in graph.cycles() {
        let round = cycle.describe(|id| &component.states[id].declared.name);
        let message = format!("the default of a history state leads back to it: {round}");
        checker
            .problems
            .report(Code::InvalidTarget, cycle.span(), message)
            .help("give it an `initial`: the state to enter while nothing is remembered");
    }
}
