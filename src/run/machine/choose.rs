//! Choosing which handlers a component takes, after appendix D of the W3C's SCXML.

use super::domain::{domain, nearest_holding};
use super::hop::Hop;
use super::turn::{Goto, Settling};
use super::{Flow, Machine, contain};
use crate::diagnostic::Span;
use crate::program::{BlockId, Handler, State, StateId, Target};
use crate::run::{Instance, Telegram};
use crate::value::EntityRef;

/// Comparisons of two choices that count as one step.
const COMPARISONS_PER_STEP: usize = 16;

/// A handler or a `goto` that has been chosen.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub source: StateId,
    /// What is active below it is exited. `None` without a target.
    pub domain: Option<StateId>,
    /// Where its targets are on the stack of states.
    pub targets: (usize, usize),
    pub actions: Option<BlockId>,
    pub consume: bool,
    pub span: Span,
}

/// Where one choosing begins on the stacks of choices and of states.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub choices: usize,
    pub states: usize,
}

/// What a component is offered.
#[derive(Clone, Copy)]
pub(super) enum Stimulus<'t> {
    Telegram(&'t Telegram),
    Receipt(&'t Telegram),
    Always,
    /// A timer or a `done`, which only its own state is offered.
    Own,
}

/// What came of offering a telegram.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reception {
    #[default]
    Ignored,
    Handled,
    Consumed,
}

impl<'t> Stimulus<'t> {
    #[inline]
    pub fn telegram(self) -> Option<&'t Telegram> {
        match self {
            Stimulus::Telegram(telegram) | Stimulus::Receipt(telegram) => Some(telegram),
            Stimulus::Always | Stimulus::Own => None,
        }
    }

    #[inline]
    pub fn handlers(self, state: &State) -> &[Handler] {
        let (reactions, telegram) = match self {
            Stimulus::Telegram(telegram) => (&state.on, telegram),
            Stimulus::Receipt(telegram) => (&state.on_receipt, telegram),
            Stimulus::Always => return &state.always,
            Stimulus::Own => return &[],
        };
        let reaction = reactions
            .iter()
            .find(|reaction| reaction.message == telegram.message);
        reaction.map_or(&[], |reaction| &reaction.handlers)
    }
}

impl<'a> Machine<'a> {
    #[inline]
    pub(super) fn mark(&self) -> Mark {
        Mark {
            choices: self.work.choices.len(),
            states: self.work.states.len(),
        }
    }

    #[inline]
    pub(super) fn release(&mut self, mark: Mark) {
        self.work.choices.truncate(mark.choices);
        self.work.states.truncate(mark.states);
    }

    /// Offers a telegram or a receipt to one component.
    #[inline]
    pub(super) fn react(&mut self, at: Instance, stimulus: Stimulus) -> Flow<Reception> {
        if self.layout.chart(at.component).has_parallel {
            return self.react_in_parallel(at, stimulus);
        }
        let Some((source, handler)) = self.innermost_holding(at, stimulus)? else {
            return Ok(Reception::Ignored);
        };
        self.take_handler(at, source, handler, stimulus.telegram())?;
        Ok(if handler.consume {
            Reception::Consumed
        } else {
            Reception::Handled
        })
    }

    fn react_in_parallel(&mut self, at: Instance, stimulus: Stimulus) -> Flow<Reception> {
        let mark = self.mark();
        self.choose_in_parallel(at, stimulus)?;
        let chosen = self.work.choices[mark.choices..].iter();
        let reception = chosen
            .map(|choice| {
                if choice.consume {
                    Reception::Consumed
                } else {
                    Reception::Handled
                }
            })
            .max();
        self.take(at, mark, stimulus.telegram())?;
        Ok(reception.unwrap_or_default())
    }

    /// Takes the `always` handlers of the first component that has one that holds.
    pub(super) fn take_always(&mut self, entity: EntityRef, settling: &mut Settling) -> Flow<bool> {
        let shape = self.state.entities.status(entity).shape;
        let mut next = 0;
        while let Some(&component) = self.state.shapes.with_always(shape).get(next) {
            next += 1;
            let chart = self.layout.chart(component);
            let store = &self.state.store;
            let at = store.instance(entity, component);
            let Some(at) = at.filter(|at| store.any_active(chart, at.row, &chart.always)) else {
                continue;
            };
            if chart.has_parallel {
                let mark = self.mark();
                self.choose_in_parallel(at, Stimulus::Always)?;
                if self.work.choices.len() > mark.choices {
                    return self.take_if_allowed(at, mark, settling).map(|()| true);
                }
            } else if let Some((source, handler)) = self.innermost_holding(at, Stimulus::Always)? {
                if self.may_take(settling, at, &handler.span)? {
                    self.take_handler(at, source, handler, None)?;
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn take_done(
        &mut self,
        at: Instance,
        state: StateId,
        settling: &mut Settling,
    ) -> Flow {
        if !self.is_finished(at, state) {
            return Ok(());
        }
        let handlers = &self.program[at.component].state(state).done;
        let Some(handler) = self.first_holding(at, state, handlers, Stimulus::Own)? else {
            return Ok(());
        };
        if self.may_take(settling, at, &handler.span)? {
            self.take_handler(at, state, handler, None)?;
        }
        Ok(())
    }

    pub(super) fn take_goto(&mut self, goto: Goto, settling: &mut Settling) -> Flow {
        let (at, mark) = (goto.at, self.mark());
        for _ in 0..goto.targets {
            let target = self.inbox(at.entity).targets.pop_front();
            self.work.states.extend(target);
        }
        if goto.targets == 0 {
            self.push_remembered(at, goto.written_in);
        }
        let targets = (mark.states, self.work.states.len());
        let Some(extent) = self.extent(at, targets) else {
            return Ok(());
        };
        let (component, chart) = (&self.program[at.component], self.layout.chart(at.component));
        let is_active = |id: StateId| self.state.store.is_active(chart, at.row, id);
        let domain = nearest_holding(component, extent, is_active);
        if self.can_hop(at) {
            self.release(mark);
            let hop = Hop {
                domain,
                target: extent.1,
                actions: None,
                span: &goto.span,
            };
            return if self.may_take(settling, at, &goto.span)? {
                self.hop(at, hop, None)
            } else {
                Ok(())
            };
        }
        self.work.choices.push(Choice {
            source: goto.written_in,
            domain: Some(domain),
            targets,
            actions: None,
            consume: false,
            span: goto.span,
        });
        self.take_if_allowed(at, mark, settling)
    }

    fn take_if_allowed(&mut self, at: Instance, mark: Mark, settling: &mut Settling) -> Flow {
        let span = self.work.choices[mark.choices].span;
        if self.may_take(settling, at, &span)? {
            return self.take(at, mark, None);
        }
        self.release(mark);
        Ok(())
    }

    /// Takes a single handler.
    #[inline]
    pub(super) fn take_handler(
        &mut self,
        at: Instance,
        source: StateId,
        handler: &Handler,
        telegram: Option<&Telegram>,
    ) -> Flow {
        let Handler {
            actions,
            ref span,
            reenter,
            ..
        } = *handler;
        match &handler.target {
            None => self.run_actions(actions, at, telegram),
            Some(Target::States(targets))
                if let [target] = targets[..]
                    && self.can_hop(at) =>
            {
                let domain = domain(
                    &self.program[at.component],
                    source,
                    (target, target),
                    reenter,
                );
                self.hop(
                    at,
                    Hop {
                        domain,
                        target,
                        actions,
                        span,
                    },
                    telegram,
                )
            }
            Some(_) => self.take_in_full(at, source, handler, telegram),
        }
    }

    fn take_in_full(
        &mut self,
        at: Instance,
        source: StateId,
        handler: &Handler,
        telegram: Option<&Telegram>,
    ) -> Flow {
        let mark = self.mark();
        self.propose(at, source, handler, mark.choices)?;
        self.take(at, mark, telegram)
    }

    /// The choice in a chart without parallel states, which has one active leaf.
    #[inline]
    fn innermost_holding(
        &mut self,
        at: Instance,
        stimulus: Stimulus,
    ) -> Flow<Option<(StateId, &'a Handler)>> {
        let component = &self.program[at.component];
        let mut next = Some(
            self.state
                .store
                .last_active(self.layout.chart(at.component), at.row),
        );
        while let Some(id) = next {
            let state = component.state(id);
            if let Some(handler) = self.first_holding(at, id, stimulus.handlers(state), stimulus)? {
                return Ok(Some((id, handler)));
            }
            next = state.parent;
        }
        Ok(None)
    }

    /// Lets each active leaf supply a handler, and leaves the survivors on the stack of choices.
    fn choose_in_parallel(&mut self, at: Instance, stimulus: Stimulus) -> Flow {
        let (component, chart) = (&self.program[at.component], self.layout.chart(at.component));
        let first_choice = self.work.choices.len();
        // A bit for each depth at which the state above the current leaf has been asked.
        let mut asked: u128 = 0;
        let mut from = StateId::ROOT;
        while let Some(id) = self.state.store.next_active(chart, at.row, from) {
            from = StateId(id.0 + 1);
            let depth = component.ancestors(id).count();
            asked &= (1 << depth) - 1;
            if !component.state(id).children.is_empty() {
                continue;
            }
            self.charge(1, &component.declared.span)?;
            let way_up = std::iter::once(id).chain(component.ancestors(id));
            for (state, depth) in way_up.zip((0..=depth).rev()) {
                if asked >> depth & 1 != 0 {
                    break;
                }
                asked |= 1 << depth;
                let handlers = stimulus.handlers(component.state(state));
                if let Some(handler) = self.first_holding(at, state, handlers, stimulus)? {
                    self.propose(at, state, handler, first_choice)?;
                    break;
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn first_holding(
        &mut self,
        at: Instance,
        source: StateId,
        handlers: &'a [Handler],
        stimulus: Stimulus,
    ) -> Flow<Option<&'a Handler>> {
        for handler in handlers {
            if matches!(handler.target, Some(Target::Previous))
                && !self
                    .state
                    .memories
                    .contains_key(&(at.component, at.row, source))
            {
                continue;
            }
            let holds = match (handler.guard, stimulus) {
                (None, _) => true,
                (Some(guard), Stimulus::Always) => self.always_holds(guard, at)?,
                (Some(guard), _) => contain(self.run(guard, at, stimulus.telegram()))? == Some(1),
            };
            if holds {
                return Ok(Some(handler));
            }
        }
        Ok(None)
    }

    /// Asks a guard whose fault is reported only once for each entry of its state.
    fn always_holds(&mut self, guard: BlockId, at: Instance) -> Flow<bool> {
        let key = (at.component, at.row, guard);
        self.muted = self.state.faulted_guards.contains(&key);
        let outcome = contain(self.run(guard, at, None));
        self.muted = false;
        if outcome == Ok(None) {
            self.state.faulted_guards.insert(key);
        }
        Ok(outcome? == Some(1))
    }

    /// Adds a handler to the choices from `first` on, unless one of them wins against it.
    fn propose(&mut self, at: Instance, source: StateId, handler: &Handler, first: usize) -> Flow {
        let component = &self.program[at.component];
        let start = self.work.states.len();
        match &handler.target {
            Some(Target::States(states)) => self.work.states.extend(states),
            Some(Target::Previous) => self.push_remembered(at, source),
            None => {}
        }
        let targets = (start, self.work.states.len());
        let extent = self.extent(at, targets);
        let choice = Choice {
            source,
            domain: extent.map(|extent| domain(component, source, extent, handler.reenter)),
            targets,
            actions: handler.actions,
            consume: handler.consume,
            span: handler.span,
        };
        let choices = &mut self.work.choices;
        let rivals = choices.len() - first;
        let conflicts = |other: &Choice| match (choice.domain, other.domain) {
            (Some(a), Some(b)) => a == b || component.holds(a, b) || component.holds(b, a),
            _ => false,
        };
        let beats = |other: &Choice| component.holds(other.source, source);
        if choices[first..]
            .iter()
            .filter(|other| conflicts(other))
            .all(beats)
        {
            if rivals > 0 {
                choices
                    .extract_if(first.., |other| conflicts(other))
                    .for_each(drop);
            }
            choices.push(choice);
        }
        self.charge(rivals / COMPARISONS_PER_STEP, &handler.span)
    }

    fn push_remembered(&mut self, at: Instance, state: StateId) {
        let remembered = self.state.memories.get(&(at.component, at.row, state));
        self.work.states.extend(remembered.into_iter().flatten());
    }

    /// The first and last of the states that some targets stand for. A state that properly holds
    /// these two holds them all.
    fn extent(&mut self, at: Instance, (start, end): (usize, usize)) -> Option<(StateId, StateId)> {
        let top = self.work.states.len();
        for position in start..end {
            self.push_resolved(at, self.work.states[position]);
        }
        let resolved = &self.work.states[top..];
        let extent = resolved
            .iter()
            .min()
            .copied()
            .zip(resolved.iter().max().copied());
        self.work.states.truncate(top);
        extent
    }
}
