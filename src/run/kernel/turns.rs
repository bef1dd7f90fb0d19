//! What each kind of turn does, as a kernel.

use super::blocks::{Builder, Path};
use super::graph::{ALWAYS, NEVER};
use super::{Job, Kernel, NodeId, Obstacle, Write};
use crate::program::{ComponentId, Handler, MessageId, StateId};
use crate::run::View;
use crate::run::layout::Watch;
use crate::run::state::ShapeId;

/// States with an `always` that one kernel asks, at most.
const MOST_WATCHFUL_STATES: usize = 64;

/// The kernel for a component with these states active, the component itself first. There is none
/// if no lane could get through it. Also gives what stands in its way.
pub(crate) fn compile(
    view: View,
    job: Job,
    component: ComponentId,
    active: &[StateId],
) -> (Option<Kernel>, Vec<Obstacle>) {
    let mut builder = Builder::new(view.program, view.layout, component);
    let start = Path::of_all_lanes();
    let end = match job {
        Job::Create => view.program[component]
            .on_create
            .and_then(|actions| builder.follow(actions, start)),
        Job::Update | Job::UpdateAfter => builder.update(job, active, start),
        Job::Settle(shape) => builder.settle(view, shape, None, start),
        Job::Deliver { message, shape, .. } => {
            let offered = builder.offer(message, active, start);
            offered.and_then(|path| builder.settle(view, shape, Some(active), path))
        }
    };
    let Some(end) = end else {
        return (None, builder.obstacles);
    };
    for (&column, &value) in &end.written {
        let row = builder.own_row(view.layout.columns[column.index()].component);
        builder.kernel.writes.push(Write { column, row, value });
    }
    let shared = matches!(job, Job::Deliver { shared: true, .. });
    (
        Some(builder.graph.finish(builder.kernel, shared)),
        builder.obstacles,
    )
}

impl Builder<'_> {
    fn update(&mut self, job: Job, active: &[StateId], mut path: Path) -> Option<Path> {
        let component = &self.program[self.kernel.component];
        for state in active.iter().map(|&id| component.state(id)) {
            if let Some(actions) = if job == Job::Update {
                state.update
            } else {
                state.update_after
            } {
                path = self.follow(actions, path)?;
            }
        }
        let watches = path.written.keys().map(|column| {
            let written = self.layout.columns[column.index()];
            match self.layout.watch(written.field) {
                Watch::Own if written.component != self.kernel.component => Watch::Others,
                watch => watch,
            }
        });
        self.kernel.wakes = match watches.max().unwrap_or_default() {
            Watch::Nobody => None,
            Watch::Own => Some(self.would_wake(active, &path)),
            Watch::Others => Some(ALWAYS),
        };
        Some(path)
    }

    /// The lanes in which a sleeping `always` of the kernel's component now holds.
    fn would_wake(&mut self, active: &[StateId], path: &Path) -> NodeId {
        let (component, chart) = (
            &self.program[self.kernel.component],
            self.layout.chart(self.kernel.component),
        );
        let sleepers = active
            .iter()
            .filter(|&&state| !chart.polled.contains(state));
        let mut wakes = NEVER;
        for handler in sleepers.flat_map(|&state| &component.state(state).always) {
            let [holds, _] = self.ask(handler.guard, path.clone());
            wakes = self
                .graph
                .or(wakes, holds.map_or(NEVER, |holds| holds.mask));
        }
        wakes
    }

    /// Offers a telegram to a component without parallel states.
    fn offer(&mut self, message: MessageId, active: &[StateId], path: Path) -> Option<Path> {
        let component = &self.program[self.kernel.component];
        let reactions = active
            .iter()
            .rev()
            .flat_map(|&state| &component.state(state).on);
        let handlers = reactions
            .filter(|reaction| reaction.message == message)
            .flat_map(|reaction| &reaction.handlers);
        let (mut unhandled, mut handled) = (Some(path), None);
        for handler in handlers {
            let Some(path) = unhandled else {
                break;
            };
            let [holds, rest] = self.ask(handler.guard, path);
            let taken = holds.and_then(|holds| self.take(handler, holds));
            (unhandled, handled) = (rest, self.merge(handled, taken));
        }
        self.kernel.handled = handled.as_ref().map(|path| path.mask);
        self.merge(unhandled, handled)
    }

    fn take(&mut self, handler: &Handler, path: Path) -> Option<Path> {
        if handler.target.is_some() {
            self.bail(path.mask, handler.span, "changes state");
            return None;
        }
        match handler.actions {
            Some(actions) => self.follow(actions, path),
            None => Some(path),
        }
    }

    /// Bails where any `always` of the entity holds. The states of the kernel's component may be known.
    fn settle(
        &mut self,
        view: View,
        shape: ShapeId,
        known: Option<&[StateId]>,
        path: Path,
    ) -> Option<Path> {
        let mut asked = 0;
        for &id in view.state.shapes.with_always(shape) {
            let states = self.program[id].states.iter().enumerate();
            for (state, declared) in states.filter(|(_, state)| !state.always.is_empty()) {
                asked += 1;
                if asked > MOST_WATCHFUL_STATES {
                    self.bail(
                        ALWAYS,
                        declared.declared.span,
                        "has too many states with an `always`",
                    );
                    return None;
                }
                let is_active = match known.filter(|_| id == self.kernel.component) {
                    Some(active) if active.contains(&state.into()) => ALWAYS,
                    Some(_) => NEVER,
                    None => self.is_active(self.own, id, state.into(), path.mask),
                };
                let mask = self.graph.and(path.mask, is_active);
                for handler in &declared.always {
                    let holds = path
                        .narrowed(mask)
                        .and_then(|path| self.ask(handler.guard, path)[0].take());
                    self.bail(
                        holds.map_or(NEVER, |holds| holds.mask),
                        handler.span,
                        "changes state",
                    );
                }
            }
        }
        Some(path)
    }
}
