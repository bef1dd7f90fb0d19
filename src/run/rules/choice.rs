//! Choosing which handlers a component takes, after appendix D of the W3C's SCXML.

use std::ops::Range;

use super::calls::{self, Fields};
use super::turn::{self, Goto, Settling};
use super::{causes, scripts, transition};
use crate::diagnostic::Span;
use crate::program::{BlockId, Component, Handler, StateId, StateKind, Target};
use crate::run::code::Receiver;
use crate::run::machine::contain;
use crate::run::{Flow, Machine};
use crate::state::{Instance, Progress, rows};
use crate::value::{EntityRef, Word};

/// A handler or a `goto` that has been chosen.
#[derive(Clone)]
pub(super) struct Choice {
    pub source: StateId,
    /// What is active below it is exited. `None` without a target.
    pub domain: Option<StateId>,
    /// Where its targets are on the stack of states.
    pub targets: Range<usize>,
    pub actions: Option<BlockId>,
    /// The wait that it ends.
    pub wait: Option<usize>,
    pub consume: bool,
    pub span: Span,
    /// It is a handler, and not one with a score whose targets are active already.
    pub is_handler: bool,
    /// A later choice has won against it.
    is_beaten: bool,
}

/// Where one choosing begins on the stacks of choices and of states.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub choices: usize,
    pub states: usize,
}

/// What came of offering a telegram.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reception {
    #[default]
    Ignored,
    Handled,
    Consumed,
}

impl Reception {
    /// What a compiled function gave.
    #[inline]
    pub fn from_word(word: Word) -> Reception {
        match word {
            0 => Reception::Ignored,
            word => Reception::of(word == Reception::Consumed as Word),
        }
    }

    pub fn of(handler_consumes: bool) -> Reception {
        match handler_consumes {
            true => Reception::Consumed,
            false => Reception::Handled,
        }
    }
}

/// What handlers are tried for.
#[derive(Clone, Copy)]
pub(super) enum Stimulus {
    Telegram(Fields),
    Always,
    /// A timer or a `done`.
    Plain,
}

pub(super) fn mark(machine: &Machine) -> Mark {
    Mark {
        choices: machine.work.rules.choices.len(),
        states: machine.work.rules.states.len(),
    }
}

pub(super) fn rewind(machine: &mut Machine, mark: Mark) {
    machine.work.rules.choices.truncate(mark.choices);
    machine.work.rules.states.truncate(mark.states);
}

/// Offers a telegram or a receipt to a component that has no code for it, as with parallel states.
pub(super) fn react_in_parallel(
    machine: &mut Machine,
    at: Instance,
    receiver: &Receiver,
    is_receipt: bool,
    telegram: Fields,
) -> Flow<Reception> {
    let (mark, component) = (mark(machine), &machine.program[at.component]);
    let handlers = |position: usize| {
        let state = component.state(receiver.states[position]);
        let reactions = if is_receipt {
            &state.on_receipt
        } else {
            &state.on
        };
        reactions[receiver.reactions[position]].handlers.as_slice()
    };
    choose_in_parallel(
        machine,
        at,
        &receiver.states,
        handlers,
        Stimulus::Telegram(telegram),
    )?;
    if machine.outbox.linking {
        for position in mark.choices..machine.work.rules.choices.len() {
            causes::handled(machine, machine.work.rules.choices[position].span);
        }
    }
    let chosen = machine.work.rules.choices[mark.choices..].iter();
    let reception = chosen.map(|choice| Reception::of(choice.consume)).max();
    transition::take_choices(machine, at, mark, telegram)?;
    Ok(reception.unwrap_or_default())
}

/// Takes the `always` handlers of the first component that has one that holds.
pub(super) fn take_always(
    machine: &mut Machine,
    entity: EntityRef,
    settling: &mut Settling,
) -> Flow<bool> {
    let mut row = machine.state.entities.status(entity).first_always;
    while row != 0 {
        let at;
        (at, row) = rows::follow_always(machine.state.heap.words(), entity, row);
        let component = &machine.program[at.component];
        let chart = machine.layout.chart(at.component);
        let active = chart.active(machine.state.heap.words(), at.address());
        if !active.meets(&chart.always) {
            continue;
        }
        if chart.has_parallel {
            let (mark, states) = (mark(machine), &chart.always.states);
            let handlers = |position: usize| component.state(states[position]).always.as_slice();
            choose_in_parallel(machine, at, states, handlers, Stimulus::Always)?;
            if machine.work.rules.choices.len() > mark.choices {
                return take_if_allowed(machine, at, mark, settling).map(|()| true);
            }
            continue;
        }
        let mut next = Some(active.last());
        while let Some(source) = next {
            let state = component.state(source);
            if let Some(handler) =
                first_holding(machine, at, source, &state.always, Stimulus::Always)?
            {
                if turn::may_take(machine, settling, at, &handler.span)? {
                    take_handler(machine, at, source, handler, Fields::default())?;
                }
                return Ok(true);
            }
            next = state.parent;
        }
    }
    Ok(false)
}

pub(super) fn take_done(
    machine: &mut Machine,
    at: Instance,
    state: StateId,
    settling: &mut Settling,
) -> Flow {
    if !transition::is_finished(machine, at, state) {
        return Ok(());
    }
    let written = machine.program[at.component].state(state);
    let has_failed = !written.failed.is_empty()
        && machine.state.progress(machine.layout, at, state) == Progress::Failed;
    let handlers = if has_failed {
        &written.failed
    } else {
        &written.done
    };
    let Some(handler) = first_holding(machine, at, state, handlers, Stimulus::Plain)? else {
        return Ok(());
    };
    if turn::may_take(machine, settling, at, &handler.span)? {
        take_handler(machine, at, state, handler, Fields::default())?;
    }
    Ok(())
}

pub(super) fn take_goto(machine: &mut Machine, goto: Goto, settling: &mut Settling) -> Flow {
    let (at, mark) = (goto.at, mark(machine));
    for _ in 0..goto.targets {
        let target = turn::inbox(machine, at.entity).targets.pop_front();
        machine.work.rules.states.extend(target);
    }
    if goto.targets == 0 {
        push_remembered(machine, at, goto.written_in);
    }
    let targets = mark.states..machine.work.rules.states.len();
    let Some(extent) = extent(machine, at, targets.clone()) else {
        return Ok(());
    };
    let active = machine.state.active(machine.layout, at);
    let domain = nearest_holding(&machine.program[at.component], extent, |id| {
        active.contains(id)
    });
    if transition::is_simple(machine, at) {
        rewind(machine, mark);
        if turn::may_take(machine, settling, at, &goto.span)? {
            transition::take_simple(
                machine,
                at,
                (domain, extent.1),
                None,
                Fields::default(),
                &goto.span,
            )?;
        }
        return Ok(());
    }
    machine.work.rules.choices.push(Choice {
        source: goto.written_in,
        domain: Some(domain),
        targets,
        actions: None,
        wait: None,
        consume: false,
        span: goto.span,
        is_handler: false,
        is_beaten: false,
    });
    take_if_allowed(machine, at, mark, settling)
}

fn take_if_allowed(
    machine: &mut Machine,
    at: Instance,
    mark: Mark,
    settling: &mut Settling,
) -> Flow {
    let span = machine.work.rules.choices[mark.choices].span;
    if turn::may_take(machine, settling, at, &span)? {
        return transition::take_choices(machine, at, mark, Fields::default());
    }
    rewind(machine, mark);
    Ok(())
}

/// Takes a single handler.
#[inline]
pub(crate) fn take_handler(
    machine: &mut Machine,
    at: Instance,
    source: StateId,
    handler: &Handler,
    telegram: Fields,
) -> Flow {
    match &handler.target {
        None if let Some(wait) = handler.wait => {
            scripts::end_wait(machine, at, source, wait, telegram)
        }
        _ if handler.score.is_some() && is_there_already(machine, at, source, handler) => Ok(()),
        None => {
            machine.reach(handler.span);
            calls::run_actions(machine, handler.actions, at, telegram)
        }
        Some(Target::States(targets))
            if let [target] = targets[..]
                && transition::is_simple(machine, at) =>
        {
            machine.reach(handler.span);
            let domain = domain(
                &machine.program[at.component],
                source,
                (target, target),
                handler.reenter,
            );
            transition::take_simple(
                machine,
                at,
                (domain, target),
                handler.actions,
                telegram,
                &handler.span,
            )
        }
        Some(_) => {
            let mark = mark(machine);
            let choice = choice_of(machine, at, source, handler);
            machine.work.rules.choices.push(choice);
            transition::take_choices(machine, at, mark, telegram)
        }
    }
}

/// Lets each active leaf supply a handler, and leaves the survivors on the stack of choices.
///
/// `states` are those that have handlers, and `handlers` takes a position among them. Leaves from
/// which no new state could be asked are skipped, so the work follows the handlers.
fn choose_in_parallel<'p>(
    machine: &mut Machine,
    at: Instance,
    states: &[StateId],
    handlers: impl Fn(usize) -> &'p [Handler],
    stimulus: Stimulus,
) -> Flow {
    let component = &machine.program[at.component];
    let first_choice = machine.work.rules.choices.len();
    // For each depth above the present leaf: whether that state has been asked, and whether one of
    // its handlers held.
    let (mut asked, mut held): (u128, u128) = (0, 0);
    let (mut from, mut last_leaf) = (Some(StateId::ROOT), StateId::ROOT);
    while let Some(leaf) = from.and_then(|from| next_leaf(machine, at, from)) {
        machine.charge(1, &component.declared.span)?;
        let shared = component
            .ancestors(leaf)
            .filter(|&above| component.holds(above, last_leaf))
            .count();
        (asked, held) = (asked & ((1 << shared) - 1), held & ((1 << shared) - 1));
        from = states
            .get(states.partition_point(|&state| state <= leaf))
            .copied();
        let way_up = std::iter::once(leaf).chain(component.ancestors(leaf));
        for (state, depth) in way_up.zip((0..=component.ancestors(leaf).count()).rev()) {
            if asked >> depth & 1 == 0
                && let Ok(position) = states.binary_search(&state)
                && let Some(handler) =
                    first_holding(machine, at, state, handlers(position), stimulus)?
            {
                held |= 1 << depth;
                propose(machine, at, state, handler, first_choice);
            }
            asked |= 1 << depth;
            if held >> depth & 1 != 0 {
                // The first leaf after this state may reach those above it.
                let end = component.state(state).end;
                from = Some(from.map_or(end, |next| next.min(end)));
                break;
            }
        }
        last_leaf = leaf;
    }
    let rules = &mut machine.work.rules;
    rules.domains.clear();
    rules
        .choices
        .extract_if(first_choice.., |choice| choice.is_beaten)
        .for_each(drop);
    Ok(())
}

/// The first active state without children that is not before a state.
fn next_leaf(machine: &Machine, at: Instance, from: StateId) -> Option<StateId> {
    let component = &machine.program[at.component];
    let active = machine.state.active(machine.layout, at);
    let mut states =
        std::iter::successors(active.next(from), |state| active.next(StateId(state.0 + 1)));
    states.find(|&state| component.state(state).children.is_empty())
}

/// The handler of a list that is to be taken: the best of those with a score, or else the first that holds.
#[inline]
pub(super) fn first_holding<'h>(
    machine: &mut Machine,
    at: Instance,
    source: StateId,
    handlers: &'h [Handler],
    stimulus: Stimulus,
) -> Flow<Option<&'h Handler>> {
    let telegram = match stimulus {
        Stimulus::Telegram(telegram) => telegram,
        Stimulus::Always | Stimulus::Plain => Fields::default(),
    };
    let mut best: Option<(f64, &Handler)> = None;
    for handler in handlers {
        if best.is_some() && handler.score.is_none() {
            break;
        }
        let is_always = matches!(stimulus, Stimulus::Always);
        let ask =
            |machine: &mut Machine| holds(machine, (at, source), handler, is_always, telegram);
        let holds = match handler.wait {
            Some(wait) if !scripts::is_at(machine, at, source, wait) => false,
            _ if is_always && machine.outbox.linking => {
                causes::ask(machine, (at, source), handler, ask)?
            }
            _ => holds(machine, (at, source), handler, is_always, telegram)?,
        };
        match handler.score {
            _ if !holds => {}
            None => return Ok(Some(handler)),
            Some(score) => {
                let score =
                    contain(calls::run(machine, score.into(), at, telegram))?.map(f64::from_bits);
                let score =
                    score.filter(|&it| !it.is_nan() && best.is_none_or(|(best, _)| it > best));
                best = score.map(|score| (score, handler)).or(best);
            }
        }
    }
    Ok(best.map(|(_, handler)| handler))
}

/// Whether a handler may be taken. If it stands for a wait, its script is there.
#[inline(always)]
fn holds(
    machine: &mut Machine,
    (at, source): (Instance, StateId),
    handler: &Handler,
    is_always: bool,
    telegram: Fields,
) -> Flow<bool> {
    if matches!(handler.target, Some(Target::Previous)) && !has_previous(machine, at, source) {
        return Ok(false);
    }
    match (handler.guard, handler.wait) {
        (_, Some(_)) => wait_is_over(machine, at, source, handler, telegram),
        (Some(guard), _) if is_always => always_holds(machine, guard, at),
        (guard, _) => Ok(ask(machine, guard, at, telegram)? == Some(true)),
    }
}

/// Asks the condition of a wait. If that faults, the script fails.
fn wait_is_over(
    machine: &mut Machine,
    at: Instance,
    source: StateId,
    handler: &Handler,
    telegram: Fields,
) -> Flow<bool> {
    let holds = ask(machine, handler.guard, at, telegram)?;
    if holds.is_none() {
        scripts::end(machine, at, source, Progress::Failed)?;
    }
    Ok(holds == Some(true))
}

/// Whether a handler has targets, and all are active.
fn is_there_already(machine: &Machine, at: Instance, source: StateId, handler: &Handler) -> bool {
    let targets = match &handler.target {
        Some(Target::States(states)) => Some(states),
        Some(Target::Previous) => machine.state.memories.get(&(at.row, source)),
        None => None,
    };
    let active = machine.state.active(machine.layout, at);
    targets.is_some_and(|states| states.iter().all(|&state| active.contains(state)))
}

/// Whether `previous` stands for anything in a state.
pub(crate) fn has_previous(machine: &Machine, at: Instance, state: StateId) -> bool {
    machine.state.memories.contains_key(&(at.row, state))
}

/// `None` if the guard faults. Without one it holds.
#[inline]
pub(super) fn ask(
    machine: &mut Machine,
    guard: Option<BlockId>,
    at: Instance,
    telegram: Fields,
) -> Flow<Option<bool>> {
    let Some(guard) = guard else {
        return Ok(Some(true));
    };
    Ok(contain(calls::run(machine, guard.into(), at, telegram))?.map(|word| word != 0))
}

/// Asks a guard whose fault is reported only once for each entry of its state.
#[inline]
fn always_holds(machine: &mut Machine, guard: BlockId, at: Instance) -> Flow<bool> {
    let faulted = &machine.state.faulted_guards;
    machine.muted = !faulted.is_empty() && faulted.contains(&(at.row, guard));
    let outcome = ask(machine, Some(guard), at, Fields::default());
    machine.muted = false;
    if outcome == Ok(None) {
        machine.state.faulted_guards.insert((at.row, guard));
    }
    Ok(outcome? == Some(true))
}

fn choice_of(machine: &mut Machine, at: Instance, source: StateId, handler: &Handler) -> Choice {
    let start = machine.work.rules.states.len();
    let is_idle = handler.score.is_some() && is_there_already(machine, at, source, handler);
    match &handler.target {
        _ if is_idle => {}
        Some(Target::States(states)) => machine.work.rules.states.extend(states),
        Some(Target::Previous) => push_remembered(machine, at, source),
        None => {}
    }
    let targets = start..machine.work.rules.states.len();
    let component = &machine.program[at.component];
    Choice {
        source,
        domain: extent(machine, at, targets.clone())
            .map(|extent| domain(component, source, extent, handler.reenter)),
        targets,
        actions: handler.actions.filter(|_| !is_idle),
        wait: handler.wait,
        consume: handler.consume,
        span: handler.span,
        is_handler: !is_idle,
        is_beaten: false,
    }
}

/// Adds a handler to the choices from `first` on, unless one of them wins against it.
fn propose(machine: &mut Machine, at: Instance, source: StateId, handler: &Handler, first: usize) {
    let choice = choice_of(machine, at, source, handler);
    let component = &machine.program[at.component];
    let choices = &mut machine.work.rules.choices;
    let domains = &mut machine.work.rules.domains;
    if let Some(domain) = choice.domain {
        // The domains so far do not overlap, so those that conflict with this one lie side by side.
        let start = domains.partition_point(|other| component.state(other.0).end <= domain);
        let end = domains.partition_point(|other| other.0 < component.state(domain).end);
        let beats =
            |other: &(StateId, usize)| component.holds(choices[first + other.1].source, source);
        if !domains[start..end].iter().all(beats) {
            return;
        }
        for (_, position) in domains.splice(start..end, [(domain, choices.len() - first)]) {
            choices[first + position].is_beaten = true;
        }
    }
    choices.push(choice);
}

fn push_remembered(machine: &mut Machine, at: Instance, state: StateId) {
    let remembered = machine.state.memories.get(&(at.row, state));
    machine
        .work
        .rules
        .states
        .extend(remembered.into_iter().flatten());
}

/// The first and last of the states that some targets stand for. A state that properly holds
/// these two holds them all.
fn extent(
    machine: &mut Machine,
    at: Instance,
    targets: Range<usize>,
) -> Option<(StateId, StateId)> {
    let top = machine.work.rules.states.len();
    for position in targets {
        transition::push_resolved(machine, at, machine.work.rules.states[position]);
    }
    let resolved = machine.work.rules.states.drain(top..);
    resolved.fold(None, |extent, id| {
        Some(extent.map_or((id, id), |(first, last)| (id.min(first), id.max(last))))
    })
}

/// The nearest accepted state that is not parallel and properly holds an extent, or the component.
#[inline]
fn nearest_holding(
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
#[inline(always)]
fn domain(
    component: &Component,
    source: StateId,
    (first, last): (StateId, StateId),
    reenter: bool,
) -> StateId {
    let holds_targets = |&id: &StateId| component.holds(id, first) && component.holds(id, last);
    let mut candidate = Some(source).filter(|id| !reenter && holds_targets(id));
    while let Some(id) = candidate {
        let state = component.state(id);
        if state.kind != StateKind::Parallel {
            return id;
        }
        let before = &state.children[..state.children.partition_point(|&region| region <= first)];
        candidate = before.last().copied().filter(holds_targets);
    }
    nearest_holding(component, (first.min(source), last.max(source)), |_| true)
}
