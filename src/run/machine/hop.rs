//! The shortcut for a transition in a chart with no parallel states, history or `previous`.
//!
//! Such a chart has one active leaf, so its exits and entries are two paths through the tree, and
//! need no sets.

use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::program::{BlockId, StateId};
use crate::run::{Instance, Telegram};

pub(super) struct Hop<'h> {
    /// What is active below it is exited.
    pub domain: StateId,
    pub target: StateId,
    pub actions: Option<BlockId>,
    pub span: &'h Span,
}

impl Machine<'_> {
    #[inline]
    pub(super) fn can_hop(&self, at: Instance) -> bool {
        self.layout.chart(at.component).is_simple && !self.state.outbox.tracing
    }

    pub(super) fn hop(&mut self, at: Instance, hop: Hop, telegram: Option<&Telegram>) -> Flow {
        let (component, chart) = (&self.program[at.component], self.layout.chart(at.component));
        let (mut state, mut steps) = (self.state.store.last_active(chart, at.row), 0);
        while state != hop.domain {
            self.exit_state(at, state)?;
            (state, steps) = (
                component.state(state).parent.unwrap_or(hop.domain),
                steps + 1,
            );
        }
        self.run_actions(hop.actions, at, telegram)?;
        let leaf = chart.states[hop.target.index()].default_leaf;
        while state != leaf {
            let mut next = leaf;
            while let Some(above) = component.state(next).parent.filter(|&above| above != state) {
                next = above;
            }
            self.enter_state(at, next)?;
            (state, steps) = (next, steps + 1);
        }
        self.charge(steps, hop.span)?;
        self.finish_transition(at);
        Ok(())
    }
}
