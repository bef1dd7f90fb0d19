//! Taking transitions: exits, actions, entries, and what history and `previous` remember.

use super::choose::Mark;
use super::hop::Hop;
use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::program::{BlockId, StateId, StateKind};
use crate::run::{Instance, Subject, Telegram, TraceKind};

/// Some states on the stack of states.
type Run = (usize, usize);

impl Machine<'_> {
    /// Takes the choices made since a mark, and releases it.
    pub(super) fn take(&mut self, at: Instance, mark: Mark, telegram: Option<&Telegram>) -> Flow {
        let chosen = mark.choices..self.work.choices.len();
        let exits = self.push_exits(at, mark);
        let remembers = self.layout.chart(at.component).remembers;
        if remembers {
            self.record_history(at, exits);
        }
        let entries = self.push_entries(at, mark);
        if let Some(first) = self.work.choices.get(mark.choices) {
            let span = first.span;
            self.charge(entries.1 - exits.0, &span)?;
            if self.state.outbox.tracing && entries.1 > entries.0 {
                self.trace_transition(at, exits, entries, &span)?;
            }
        }
        if remembers {
            self.record_previous(at, mark, exits, entries);
        }

        for position in (exits.0..exits.1).rev() {
            self.exit_state(at, self.work.states[position])?;
        }
        for choice in chosen {
            self.run_actions(self.work.choices[choice].actions, at, telegram)?;
        }
        for position in entries.0..entries.1 {
            self.enter_state(at, self.work.states[position])?;
        }
        if entries.1 > entries.0 {
            self.finish_transition(at);
        }
        self.release(mark);
        Ok(())
    }

    #[inline]
    pub(super) fn finish_transition(&mut self, at: Instance) {
        self.refresh_lanes(at);
        self.state.changed_since_update = true;
        self.count(at.component, |account| account.transitions += 1);
    }

    /// Arms a new component's own timers, and enters its initial states.
    pub(super) fn enter_initial_states(&mut self, at: Instance) -> Flow {
        let component = &self.program[at.component];
        if !component.state(StateId::ROOT).timers.is_empty() {
            self.arm_timers(at, StateId::ROOT)?;
        }
        if component.states.len() == 1 {
            return Ok(());
        }
        if self.can_hop(at) {
            let (root, span) = (StateId::ROOT, &component.declared.span);
            return self.hop(
                at,
                Hop {
                    domain: root,
                    target: root,
                    actions: None,
                    span,
                },
                None,
            );
        }
        let mark = self.mark();
        let entries = self.push_below(at, StateId::ROOT, (mark.states, mark.states));
        self.charge(entries.1 - entries.0, &component.declared.span)?;
        if self.state.outbox.tracing {
            self.trace_transition(at, (0, 0), entries, &component.declared.span)?;
        }
        for position in entries.0..entries.1 {
            self.enter_state(at, self.work.states[position])?;
        }
        self.release(mark);
        Ok(())
    }

    /// Exits every state of a component that is leaving.
    pub(super) fn exit_all_states(&mut self, at: Instance) -> Flow {
        let chart = self.layout.chart(at.component);
        loop {
            match self.state.store.last_active(chart, at.row) {
                StateId::ROOT => return Ok(()),
                state => self.exit_state(at, state)?,
            }
        }
    }

    #[inline(always)]
    pub(super) fn exit_state(&mut self, at: Instance, id: StateId) -> Flow {
        let (state, chart) = (
            self.program[at.component].state(id),
            self.layout.chart(at.component),
        );
        self.leave_state(at, id);
        self.run_actions(state.exit, at, None)?;
        self.state.store.set_active(chart, at.row, id, false);
        Ok(())
    }

    /// Cancels a state's timers, and lets its `always` guards report a fault again.
    #[inline(always)]
    pub(super) fn leave_state(&mut self, at: Instance, id: StateId) {
        let state = self.program[at.component].state(id);
        if !state.timers.is_empty() {
            let ticket = self.layout.chart(at.component).states[id.index()].ticket;
            self.state.store.set_ticket(ticket, at.row, None);
        }
        if !self.state.faulted_guards.is_empty() {
            let guards = state.always.iter().filter_map(|handler| handler.guard);
            guards.for_each(|guard: BlockId| {
                self.state
                    .faulted_guards
                    .remove(&(at.component, at.row, guard));
            });
        }
    }

    #[inline(always)]
    pub(super) fn enter_state(&mut self, at: Instance, id: StateId) -> Flow {
        let (state, chart) = (
            self.program[at.component].state(id),
            self.layout.chart(at.component),
        );
        self.state.store.set_active(chart, at.row, id, true);
        self.run_actions(state.enter, at, None)?;
        if !state.timers.is_empty() {
            self.arm_timers(at, id)?;
        }
        if state.kind == StateKind::Final {
            self.announce_done(at, id);
        }
        Ok(())
    }

    /// Gives a `done` to each state that entering a final one has finished.
    fn announce_done(&mut self, at: Instance, last: StateId) {
        let component = &self.program[at.component];
        for above in component.ancestors(last) {
            if !self.is_finished(at, above) {
                return;
            }
            if !component.state(above).done.is_empty() {
                self.inbox(at.entity).dones.push_back((at, above));
            }
        }
    }

    pub(super) fn is_finished(&self, at: Instance, id: StateId) -> bool {
        let (component, chart) = (&self.program[at.component], self.layout.chart(at.component));
        let (state, store) = (component.state(id), &self.state.store);
        store.is_active(chart, at.row, id)
            && match state.kind {
                StateKind::Final => true,
                StateKind::Parallel => {
                    let mut regions = state.children.iter().rev();
                    regions.len() > 0 && regions.all(|&region| self.is_finished(at, region))
                }
                _ => {
                    let child = store.active_between(chart, at.row, (id, state.end)).next();
                    child.is_some_and(|child| component.state(child).kind == StateKind::Final)
                }
            }
    }

    /// Pushes what the choices exit, in written order.
    fn push_exits(&mut self, at: Instance, mark: Mark) -> Run {
        let (component, chart) = (&self.program[at.component], self.layout.chart(at.component));
        let start = self.work.states.len();
        for domain in self.work.choices[mark.choices..]
            .iter()
            .filter_map(|choice| choice.domain)
        {
            let below = (domain, component.state(domain).end);
            self.work
                .states
                .extend(self.state.store.active_between(chart, at.row, below));
        }
        self.work.states[start..].sort_unstable();
        (start, self.work.states.len())
    }

    /// Pushes what the choices enter, in written order.
    fn push_entries(&mut self, at: Instance, mark: Mark) -> Run {
        let start = self.work.states.len();
        for choice in mark.choices..self.work.choices.len() {
            let choice = self.work.choices[choice];
            if let Some(domain) = choice.domain {
                self.push_below(at, domain, choice.targets);
            }
        }
        self.work.states[start..].sort_unstable();
        (start, self.work.states.len())
    }

    /// Pushes the states to enter below one, so as to reach some targets, in written order.
    pub(super) fn push_below(&mut self, at: Instance, domain: StateId, targets: Run) -> Run {
        let mut entries = std::mem::take(&mut self.work.entries);
        let start = self.work.states.len();
        for position in targets.0..targets.1 {
            self.push_resolved(at, self.work.states[position]);
        }
        self.work.states[start..].sort_unstable();
        self.collect_entries(at, domain, (start, self.work.states.len()), &mut entries);
        self.work.states.truncate(start);
        self.work.states.append(&mut entries);
        self.work.entries = entries;
        (start, self.work.states.len())
    }

    /// `targets` are sorted, and none is a history state.
    fn collect_entries(
        &mut self,
        at: Instance,
        id: StateId,
        targets: Run,
        into: &mut Vec<StateId>,
    ) {
        let component = &self.program[at.component];
        let state = component.state(id);
        if state.children.is_empty() {
            return;
        }
        let given = &self.work.states[targets.0..targets.1];
        let before = |bound: StateId| targets.0 + given.partition_point(|&target| target < bound);
        let mut inside = (before(StateId(id.0 + 1)), before(state.end));
        if inside.0 == inside.1 {
            let start = self.work.states.len();
            state
                .initial
                .iter()
                .for_each(|&initial| self.push_resolved(at, initial));
            self.work.states[start..].sort_unstable();
            inside = (start, self.work.states.len());
        }
        let mut children = state.children.as_slice();
        if state.kind != StateKind::Parallel {
            let first = self.work.states[inside.0..inside.1].first();
            let child = first.map_or(0, |first| children.partition_point(|c| c <= first) - 1);
            children = &children[child..=child];
        }
        for &child in children {
            into.push(child);
            self.collect_entries(at, child, inside, into);
        }
    }

    /// Pushes a target or, for a history state, the states that it stands for.
    pub(super) fn push_resolved(&mut self, at: Instance, target: StateId) {
        let component = &self.program[at.component];
        let states = &mut self.work.states;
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
            let remembered = self.state.memories.get(&(at.component, at.row, id));
            let defaults = [&state.initial, &parent.initial, &parent.children];
            states.extend(
                remembered
                    .or(defaults.into_iter().find(|d| !d.is_empty()))
                    .into_iter()
                    .flatten(),
            );
        }
    }

    fn record_history(&mut self, at: Instance, exits: Run) {
        let component = &self.program[at.component];
        let exits = &self.work.states[exits.0..exits.1];
        for (position, &parent) in exits.iter().enumerate() {
            for &history in &component.state(parent).histories {
                let is_deep = component.state(history).kind == StateKind::DeepHistory;
                let below = exits[position + 1..]
                    .iter()
                    .take_while(|&&s| component.holds(parent, s));
                let remembered = below.filter(|&&id| match is_deep {
                    true => component.state(id).children.is_empty(),
                    false => component.state(id).parent == Some(parent),
                });
                let memory = self
                    .state
                    .memories
                    .entry((at.component, at.row, history))
                    .or_default();
                memory.clear();
                memory.extend(remembered);
            }
        }
    }

    fn record_previous(&mut self, at: Instance, mark: Mark, exits: Run, entries: Run) {
        let (component, chart) = (&self.program[at.component], self.layout.chart(at.component));
        let states = &self.work.states;
        for domain in self.work.choices[mark.choices..]
            .iter()
            .filter_map(|choice| choice.domain)
        {
            let own = |(start, end): Run| {
                let all = &states[start..end];
                let first = all.partition_point(|&id| id <= domain);
                &all[first..all.partition_point(|&id| id < component.state(domain).end)]
            };
            let (exits, entries) = (own(exits), own(entries));
            let from_outside = entries.iter().filter(|id| exits.binary_search(id).is_err());
            let changed = (exits != entries).then_some(&StateId::ROOT);
            for &id in from_outside.chain(changed) {
                if chart.states[id.index()].remembers_previous {
                    let leaves = exits
                        .iter()
                        .filter(|&&id| component.state(id).children.is_empty());
                    let memory = self
                        .state
                        .memories
                        .entry((at.component, at.row, id))
                        .or_default();
                    memory.clear();
                    memory.extend(leaves);
                }
            }
        }
    }

    fn trace_transition(&mut self, at: Instance, exits: Run, entries: Run, span: &Span) -> Flow {
        let entered = Subject::States(
            at.component,
            self.work.states[entries.0..entries.1].to_vec(),
        );
        let text = self.describe(at, exits, entries);
        self.trace_about(TraceKind::Transition, at.entity, span, |_| (text, entered))
    }

    /// `guard: patrol -> alert`.
    fn describe(&self, at: Instance, exits: Run, entries: Run) -> String {
        let component = &self.program[at.component];
        let leaves = |(start, end): Run| {
            let states = self.work.states[start..end]
                .iter()
                .map(|&id| component.state(id));
            let leaves = states.filter(|state| state.children.is_empty());
            leaves
                .map(|leaf| leaf.declared.name.as_str())
                .collect::<Vec<&str>>()
                .join(", ")
        };
        let arrow = if exits.0 == exits.1 {
            "starts in "
        } else {
            " -> "
        };
        format!(
            "{}: {}{arrow}{}",
            component.declared.name,
            leaves(exits),
            leaves(entries)
        )
    }
}
