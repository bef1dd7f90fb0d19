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
        let mut state = self.state.store.last_active(chart, at.row);
        while state != hop.domain {
            self.charge(1, hop.span)?;
            self.exit_state(at, state)?;
            state = component.state(state).parent.unwrap_or(hop.domain);
        }
        self.run_actions(hop.actions, at, telegram)?;
        let leaf = chart.states[hop.target.index()].default_leaf;
        while state != leaf {
            let is_next = |&id: &StateId| component.state(id).parent == Some(state);
            state = std::iter::once(leaf)
                .chain(component.ancestors(leaf))
                .find(is_next)
                .unwrap_or(leaf);
            self.charge(1, hop.span)?;
            self.enter_state(at, state)?;
        }
        self.finish_transition(at);
        Ok(())
    }
}
