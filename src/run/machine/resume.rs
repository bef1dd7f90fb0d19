//! Going on from a save: putting back what was running, and starting what the files have gained.

use super::{Flow, Machine, contain};
use crate::diagnostic::Span;
use crate::limits::Limits;
use crate::program::{ComponentId, StateId};
use crate::run::{Instance, Topic};
use crate::value::EntityRef;

/// What a restored entity does in a first turn, because its files have changed.
#[derive(Default)]
pub(crate) struct Renewal {
    entity: EntityRef,
    /// Components that are there, and have yet to start.
    pub components: Vec<ComponentId>,
    pub subscriptions: Vec<(Topic, Option<ComponentId>)>,
    /// Components whose active states fall short of a configuration.
    pub charts: Vec<ComponentId>,
    /// New timers of active states, each by its position in its state.
    pub timers: Vec<(ComponentId, StateId, usize)>,
}

impl Renewal {
    pub fn of(entity: EntityRef) -> Renewal {
        Renewal {
            entity,
            ..Renewal::default()
        }
    }
}

impl Machine<'_> {
    /// Allows the steps for putting entities back. A low limit on frames is not meant for that.
    pub fn allow_restoring(&mut self, entities: u64) {
        let steps = Limits::default().steps_for(entities);
        let own = self.limits.steps_per_entity * entities;
        self.steps_left = self.steps_left.saturating_add_unsigned(steps.max(own));
    }

    /// Makes states active without entering them, ready for their timers.
    pub fn reactivate(&mut self, at: Instance, states: &[StateId]) {
        let (component, chart) = (&self.program[at.component], self.layout.chart(at.component));
        for &state in states.iter().chain([&StateId::ROOT]) {
            self.state.store.set_active(chart, at.row, state, true);
            if !component.state(state).timers.is_empty() {
                self.state
                    .store
                    .set_ticket(chart.states[state.index()].ticket, at.row, Some(0));
            }
        }
    }

    /// Sets a state's timer for a time, if the state is active.
    pub fn rearm(&mut self, at: Instance, state: StateId, position: usize, due: i64) {
        let chart = self.layout.chart(at.component);
        if self.state.store.is_active(chart, at.row, state) {
            self.state.agenda.arm(
                chart.states[state.index()].first_timer as usize + position,
                at.row,
                due,
            );
        }
    }

    /// Starts the new entities and components, in the steps of frame 0.
    pub fn resume(&mut self, renewals: &[Renewal]) -> Flow {
        let span = &Span::default();
        let resume = |machine: &mut Self| {
            let mut listenings = Vec::new();
            for renewal in renewals {
                machine.state.entities.status_mut(renewal.entity).busy = true;
            }
            for Renewal {
                entity,
                components,
                subscriptions,
                ..
            } in renewals
            {
                machine.register_components(
                    *entity,
                    components.iter().copied(),
                    &mut listenings,
                )?;
                for &(topic, holder) in subscriptions {
                    machine.register_for_greeting(*entity, topic, holder, span, &mut listenings)?;
                }
                machine.create_components(*entity, components.iter().copied())?;
            }
            let newborn = machine.prepare_newborn(0, span, &mut listenings)?;
            let providers_before = machine.state.subscriptions.serials;
            for renewal in renewals {
                machine.turn(renewal.entity, span, |machine| machine.renew(renewal))?;
            }
            machine.give_first_turns(newborn, span)?;
            listenings
                .into_iter()
                .try_for_each(|new| machine.greet(new, providers_before, span))
        };
        self.operation(resume).map(drop)
    }

    fn renew(&mut self, renewal: &Renewal) -> Flow {
        for &(component, state, position) in &renewal.timers {
            if let Some(at) = self.state.store.instance(renewal.entity, component) {
                let id = self.layout.chart(component).states[state.index()].first_timer as usize
                    + position;
                let timer = &self.program[component].state(state).timers[position];
                contain(self.arm(at, id, timer, self.state.now()))?;
            }
        }
        for &component in &renewal.charts {
            if let Some(at) = self.state.store.instance(renewal.entity, component) {
                self.complete_states(at)?;
            }
        }
        self.start_components(renewal.entity, renewal.components.iter().copied())
    }

    /// Enters what the active states lack: new ancestors, and the defaults below them.
    fn complete_states(&mut self, at: Instance) -> Flow {
        let (mark, chart) = (self.mark(), self.layout.chart(at.component));
        let active: Vec<StateId> = self.view().active_states(at).collect();
        self.work.states.extend(active);
        let entries = self.push_below(at, StateId::ROOT, (mark.states, self.work.states.len()));
        self.charge(
            entries.1 - entries.0,
            &self.program[at.component].declared.span,
        )?;
        for position in entries.0..entries.1 {
            let state = self.work.states[position];
            if !self.state.store.is_active(chart, at.row, state) {
                self.enter_state(at, state)?;
            }
        }
        self.release(mark);
        Ok(())
    }
}
