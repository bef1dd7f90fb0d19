//! Taking transitions: exits, actions, entries, and what history and `previous` remember.

use std::ops::Range;

use super::calls::{self, Fields};
use super::choice::{self, Choice, Mark};
use super::{causes, influence, scripts, sweep, timers, turn};
use crate::diagnostic::Span;
use crate::program::{BlockId, StateId, StateKind};
use crate::run::{Flow, Machine, Subject, TraceKind};
use crate::state::{Instance, Progress};

/// Some states on the stack of states.
type Run = Range<usize>;

/// Whether [`take_simple`] will do. It writes no trace, so tracing checks it against the general way.
#[inline]
pub(super) fn is_simple(machine: &Machine, at: Instance) -> bool {
    let chart = machine.layout.chart(at.component);
    !(chart.has_parallel || chart.remembers || machine.outbox.tracing)
}

/// A transition in a chart with no parallel states, history or `previous`. That has one active
/// leaf, so its exits and entries are two paths through the tree, and need no sets.
#[inline(always)]
pub(super) fn take_simple(
    machine: &mut Machine,
    at: Instance,
    (domain, target): (StateId, StateId),
    actions: Option<BlockId>,
    telegram: Fields,
    span: &Span,
) -> Flow {
    let component = &machine.program[at.component];
    let chart = machine.layout.chart(at.component);
    let mut state = chart
        .active(machine.state.heap.words(), at.address())
        .last();
    while state != domain {
        exit(machine, at, state)?;
        state = component.state(state).parent.unwrap_or(domain);
    }
    calls::run_actions(machine, actions, at, telegram)?;
    let leaf = chart.states[target.index()].default_leaf;
    while state != leaf {
        let above = component
            .ancestors(leaf)
            .take_while(|&above| above != state);
        state = above.last().unwrap_or(leaf);
        enter(machine, at, state)?;
    }
    machine.charge(1, span)?;
    finish(machine, at);
    Ok(())
}

/// Takes the choices made since a mark, and rewinds to it.
pub(super) fn take_choices(
    machine: &mut Machine,
    at: Instance,
    mark: Mark,
    telegram: Fields,
) -> Flow {
    let chosen = mark.choices..machine.work.rules.choices.len();
    let exits = push_exits(machine, at, mark);
    let remembers = machine.layout.chart(at.component).remembers;
    if remembers {
        record_history(machine, at, exits.clone());
    }
    let entries = push_entries(machine, at, mark);
    if let Some(first) = machine.work.rules.choices.get(mark.choices) {
        let span = first.span;
        if !entries.is_empty() {
            charge(machine, at, exits.len() + entries.len(), &span)?;
            trace(machine, at, exits.clone(), entries.clone(), &span)?;
        }
    }
    if remembers {
        record_previous(machine, at, mark, exits.clone(), entries.clone());
    }
    for position in exits.rev() {
        exit(machine, at, machine.work.rules.states[position])?;
    }
    for position in chosen {
        let Choice {
            source,
            actions,
            wait,
            span,
            is_handler,
            ..
        } = machine.work.rules.choices[position];
        if is_handler {
            machine.reach(span);
        }
        match wait {
            Some(wait) => scripts::end_wait(machine, at, source, wait, telegram)?,
            None => calls::run_actions(machine, actions, at, telegram)?,
        }
    }
    for position in entries.clone() {
        enter(machine, at, machine.work.rules.states[position])?;
    }
    if !entries.is_empty() {
        finish(machine, at);
    }
    choice::rewind(machine, mark);
    Ok(())
}

/// A transition is one step. With parallel states it has no bound but the chart's size, and so
/// each state counts.
fn charge(machine: &mut Machine, at: Instance, states: usize, span: &Span) -> Flow {
    machine.charge(
        if machine.layout.chart(at.component).has_parallel {
            states
        } else {
            1
        },
        span,
    )
}

#[inline(always)]
pub(super) fn finish(machine: &mut Machine, at: Instance) {
    if let Some(listing) = machine.state.refresh_flags(machine.layout, at) {
        sweep::join(machine, listing, at.entity);
    }
    machine.state.changed_since_update = true;
    if let Some(profile) = &mut machine.work.profile {
        profile.count_transition(at.component);
    }
}

/// Arms a new component's own timers, and enters its initial states.
#[inline]
pub(super) fn enter_initial_states(machine: &mut Machine, at: Instance) -> Flow {
    let component = &machine.program[at.component];
    let (root, span) = (StateId::ROOT, &component.declared.span);
    if component.state(root).has_timers() {
        timers::arm_all(machine, at, root)?;
    }
    if component.states.len() == 1 {
        if component.state(root).script.is_some() {
            scripts::make_ready(machine, at, root);
        }
        return Ok(());
    }
    if is_simple(machine, at) {
        return take_simple(machine, at, (root, root), None, Fields::default(), span);
    }
    let mark = choice::mark(machine);
    let entries = push_below(machine, at, root, 0..0);
    charge(machine, at, entries.len(), span)?;
    trace(machine, at, 0..0, entries.clone(), span)?;
    for position in entries {
        enter(machine, at, machine.work.rules.states[position])?;
    }
    choice::rewind(machine, mark);
    Ok(())
}

/// Enters what the active states lack: new ancestors, and the defaults below them.
pub(super) fn complete_states(machine: &mut Machine, at: Instance) -> Flow {
    let mark = choice::mark(machine);
    let active: Vec<StateId> = machine.view().active_states(at).collect();
    machine.work.rules.states.extend(active);
    let entries = push_below(
        machine,
        at,
        StateId::ROOT,
        mark.states..machine.work.rules.states.len(),
    );
    machine.charge(entries.len(), &machine.program[at.component].declared.span)?;
    for position in entries {
        let state = machine.work.rules.states[position];
        if !machine.state.active(machine.layout, at).contains(state) {
            enter(machine, at, state)?;
        }
    }
    choice::rewind(machine, mark);
    Ok(())
}

/// Exits every state of a component that is leaving.
pub(super) fn exit_all(machine: &mut Machine, at: Instance) -> Flow {
    let mark = choice::mark(machine);
    let end = machine.program[at.component].state(StateId::ROOT).end;
    let active = machine.state.active(machine.layout, at);
    machine
        .work
        .rules
        .states
        .extend(active.between(StateId::ROOT, end));
    for position in (mark.states..machine.work.rules.states.len()).rev() {
        exit(machine, at, machine.work.rules.states[position])?;
    }
    choice::rewind(machine, mark);
    Ok(())
}

#[inline(always)]
fn exit(machine: &mut Machine, at: Instance, id: StateId) -> Flow {
    let state = machine.program[at.component].state(id);
    let chart = machine.layout.chart(at.component);
    leave(machine, at, id);
    calls::run_hook(machine, state.exit, at)?;
    chart.set_active(machine.state.heap.words_mut(), at.address(), id, false);
    machine.report(at, id, false)?;
    if !chart.is_plain && state.has_influence() {
        return influence::set(machine, at, id, false);
    }
    Ok(())
}

/// Cancels a state's timers and its script, and lets its `always` guards report a fault again.
#[inline(always)]
pub(super) fn leave(machine: &mut Machine, at: Instance, id: StateId) {
    let state = machine.program[at.component].state(id);
    if state.script.is_some() {
        scripts::cancel(machine, at, id);
    }
    if state.has_timers() {
        let valid_from = machine.layout.chart(at.component).states[id.index()].valid_from;
        machine.state.heap.words_mut()[at.address() + valid_from] = 0;
    }
    if !machine.state.faulted_guards.is_empty() {
        for guard in state.always.iter().filter_map(|handler| handler.guard) {
            machine.state.faulted_guards.remove(&(at.row, guard));
        }
    }
}

#[inline(always)]
fn enter(machine: &mut Machine, at: Instance, id: StateId) -> Flow {
    let state = machine.program[at.component].state(id);
    let chart = machine.layout.chart(at.component);
    chart.set_active(machine.state.heap.words_mut(), at.address(), id, true);
    machine.report(at, id, true)?;
    if !chart.is_plain && state.has_influence() {
        influence::set(machine, at, id, true)?;
    }
    calls::run_hook(machine, state.enter, at)?;
    if state.has_timers() {
        timers::arm_all(machine, at, id)?;
        if state.script.is_some() {
            scripts::make_ready(machine, at, id);
        }
    }
    if state.kind == StateKind::Final {
        announce_done(machine, at, id);
    }
    Ok(())
}

/// Gives a `done` to each state that entering a final one has finished.
pub(super) fn announce_done(machine: &mut Machine, at: Instance, last: StateId) {
    let component = &machine.program[at.component];
    for above in component.ancestors(last) {
        if !is_finished(machine, at, above) {
            return;
        }
        if !component.state(above).done.is_empty() {
            let done = (at, above, machine.cause);
            turn::inbox(machine, at.entity).dones.push_back(done);
        }
    }
}

pub(super) fn is_finished(machine: &Machine, at: Instance, id: StateId) -> bool {
    let component = &machine.program[at.component];
    let active = machine.state.active(machine.layout, at);
    let state = component.state(id);
    active.contains(id)
        && match state.kind {
            StateKind::Final => true,
            StateKind::Parallel => {
                // Regions are entered in order, so the last is the likeliest not to have finished.
                let mut regions = state.children.iter().rev();
                regions.len() > 0 && regions.all(|&region| is_region_finished(machine, at, region))
            }
            _ if state.script.is_some() => {
                matches!(
                    machine.state.progress(machine.layout, at, id),
                    Progress::Finished | Progress::Failed
                )
            }
            _ => {
                let child = active.between(id, state.end).next();
                child.is_some_and(|child| component.state(child).kind == StateKind::Final)
            }
        }
}

/// To a parallel state, one whose script has ended is as good as a final one.
fn is_region_finished(machine: &Machine, at: Instance, id: StateId) -> bool {
    let (component, region) = (
        &machine.program[at.component],
        machine.program[at.component].state(id),
    );
    let child = machine
        .state
        .active(machine.layout, at)
        .between(id, region.end)
        .next();
    let scripted = child
        .filter(|&it| region.kind != StateKind::Parallel && component.state(it).script.is_some());
    is_finished(machine, at, scripted.unwrap_or(id))
}

/// Pushes what the choices exit, in written order.
fn push_exits(machine: &mut Machine, at: Instance, mark: Mark) -> Run {
    let (component, rules) = (&machine.program[at.component], &mut machine.work.rules);
    let (start, active) = (rules.states.len(), machine.state.active(machine.layout, at));
    for domain in rules.choices[mark.choices..]
        .iter()
        .filter_map(|choice| choice.domain)
    {
        rules
            .states
            .extend(active.between(domain, component.state(domain).end));
    }
    rules.states[start..].sort_unstable();
    start..rules.states.len()
}

/// Pushes what the choices enter, in written order.
fn push_entries(machine: &mut Machine, at: Instance, mark: Mark) -> Run {
    let start = machine.work.rules.states.len();
    for position in mark.choices..machine.work.rules.choices.len() {
        let choice = &machine.work.rules.choices[position];
        if let Some(domain) = choice.domain {
            push_below(machine, at, domain, choice.targets.clone());
        }
    }
    machine.work.rules.states[start..].sort_unstable();
    start..machine.work.rules.states.len()
}

/// Pushes the states to enter below one, so as to reach some targets, in written order.
fn push_below(machine: &mut Machine, at: Instance, domain: StateId, targets: Run) -> Run {
    let start = machine.work.rules.states.len();
    for position in targets {
        push_resolved(machine, at, machine.work.rules.states[position]);
    }
    machine.work.rules.states[start..].sort_unstable();
    collect_entries(machine, at, domain, start..machine.work.rules.states.len());
    let rules = &mut machine.work.rules;
    rules.states.truncate(start);
    rules.states.append(&mut rules.entries);
    start..rules.states.len()
}

/// `targets` are sorted, and none is a history state.
fn collect_entries(machine: &mut Machine, at: Instance, id: StateId, targets: Run) {
    let state = machine.program[at.component].state(id);
    if state.children.is_empty() {
        return;
    }
    let given = &machine.work.rules.states[targets.clone()];
    let before = |bound: StateId| targets.start + given.partition_point(|&target| target < bound);
    let mut inside = before(StateId(id.0 + 1))..before(state.end);
    if inside.is_empty() {
        let start = machine.work.rules.states.len();
        state
            .initial
            .iter()
            .for_each(|&initial| push_resolved(machine, at, initial));
        machine.work.rules.states[start..].sort_unstable();
        inside = start..machine.work.rules.states.len();
    }
    let mut children = state.children.as_slice();
    if state.kind != StateKind::Parallel {
        let first = machine.work.rules.states[inside.clone()].first();
        let child = first.map_or(0, |first| {
            children.partition_point(|child| child <= first) - 1
        });
        children = &children[child..=child];
    }
    for &child in children {
        machine.work.rules.entries.push(child);
        collect_entries(machine, at, child, inside.clone());
    }
}

/// Pushes a target or, for a history state, the states that it stands for.
pub(super) fn push_resolved(machine: &mut Machine, at: Instance, target: StateId) {
    let component = &machine.program[at.component];
    let states = &mut machine.work.rules.states;
    let mut next = states.len();
    states.push(target);
    while let Some(&id) = states.get(next) {
        let state = component.state(id);
        if !state.kind.is_history() {
            next += 1;
            continue;
        }
        states.swap_remove(next);
        let parent = component.state(state.parent.unwrap_or_default());
        let defaults = [&state.initial, &parent.initial, &parent.children];
        let default = defaults.into_iter().find(|states| !states.is_empty());
        states.extend(
            machine
                .state
                .memories
                .get(&(at.row, id))
                .or(default)
                .into_iter()
                .flatten(),
        );
    }
}

fn record_history(machine: &mut Machine, at: Instance, exits: Run) {
    let component = &machine.program[at.component];
    let exits = &machine.work.rules.states[exits];
    for (position, &parent) in exits.iter().enumerate() {
        for &history in &component.state(parent).histories {
            let is_deep = component.state(history).kind == StateKind::DeepHistory;
            let below = exits[position + 1..]
                .iter()
                .take_while(|&&id| component.holds(parent, id));
            let remembered = below.filter(|&&id| match is_deep {
                true => component.state(id).children.is_empty(),
                false => component.state(id).parent == Some(parent),
            });
            let memory = machine.state.memories.get_or_default((at.row, history));
            memory.clear();
            memory.extend(remembered);
        }
    }
}

fn record_previous(machine: &mut Machine, at: Instance, mark: Mark, exits: Run, entries: Run) {
    let component = &machine.program[at.component];
    let chart = machine.layout.chart(at.component);
    let rules = &machine.work.rules;
    for domain in rules.choices[mark.choices..]
        .iter()
        .filter_map(|choice| choice.domain)
    {
        let own = |run: &Run| {
            let all = &rules.states[run.clone()];
            &all[all.partition_point(|&id| id <= domain)
                ..all.partition_point(|&id| id < component.state(domain).end)]
        };
        let (exits, entries) = (own(&exits), own(&entries));
        let from_outside = entries.iter().filter(|id| exits.binary_search(id).is_err());
        let changed = (exits != entries).then_some(&StateId::ROOT);
        for &id in from_outside.chain(changed) {
            if chart.states[id.index()].remembers_previous {
                let memory = machine.state.memories.get_or_default((at.row, id));
                memory.clear();
                memory.extend(
                    exits
                        .iter()
                        .filter(|&&id| component.state(id).children.is_empty()),
                );
            }
        }
    }
}

/// Traces `guard: patrol -> alert`.
fn trace(machine: &mut Machine, at: Instance, exits: Run, entries: Run, span: &Span) -> Flow {
    if !machine.outbox.tracing {
        return Ok(());
    }
    let (component, states) = (&machine.program[at.component], &machine.work.rules.states);
    let leaves = |run: Run| {
        let leaves = states[run]
            .iter()
            .map(|&id| component.state(id))
            .filter(|state| state.children.is_empty());
        leaves
            .map(|leaf| leaf.declared.name.as_str())
            .collect::<Vec<&str>>()
            .join(", ")
    };
    let arrow = if exits.is_empty() {
        "starts in "
    } else {
        " -> "
    };
    let entered = Subject::States(at.component, states[entries.clone()].to_vec());
    let text = format!(
        "{}: {}{arrow}{}",
        component.declared.name,
        leaves(exits),
        leaves(entries.clone())
    );
    machine.trace(TraceKind::Transition, at.entity, span, |_| (text, entered))?;
    for position in entries {
        causes::entered(machine, at, machine.work.rules.states[position]);
    }
    Ok(())
}
