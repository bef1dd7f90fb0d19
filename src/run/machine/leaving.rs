//! How components and entities end: `detach`, `despawn` and removal.

use super::turn::{Deferred, Mail};
use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::program::{ComponentId, StateId};
use crate::run::state::Fate;
use crate::run::{Instance, Output, Topic, TraceKind, View};
use crate::value::EntityRef;

impl Machine<'_> {
    /// Detaches a component from an existing entity, or leaves that in its mailbox.
    pub fn detach(&mut self, entity: EntityRef, component: ComponentId, span: &Span) -> Flow {
        self.check_change(entity, |view| view.detach_refusal(entity, component), span)?;
        self.hand(entity, Mail::Detach(component, *span), span)
    }

    /// Detaches a component, within a turn of the entity.
    pub(super) fn detach_now(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        span: &Span,
    ) -> Flow {
        if let Some(refusal) = self.view().detach_refusal(entity, component) {
            return Err(self.fault_of(entity, span, &refusal));
        }
        let Some(at) = self.state.store.instance(entity, component) else {
            return Ok(());
        };
        let name = |view: View| view.program[component].declared.name.clone();
        self.trace(TraceKind::Detach, entity, span, name)?;
        self.end_component(at)?;
        let mut rest = self.view().components(entity).to_vec();
        rest.retain(|&other| other != component);
        self.reshape(entity, &rest, span)
    }

    fn end_component(&mut self, at: Instance) -> Flow {
        let program = self.program;
        self.exit_all_states(at)?;
        self.run_actions(program[at.component].on_detach, at, None)?;
        self.leave_state(at, StateId::ROOT);
        self.drop_transitions(at);
        self.unseat(at);
        let state = &mut *self.state;
        state
            .agenda
            .cancel_calls(at.entity, |id| program[id].component == Some(at.component));
        state.subscriptions.leave_all(at.entity, Some(at.component));
        if self.layout.chart(at.component).remembers {
            let key = |state: u32| (at.component, at.row, StateId(state));
            state
                .memories
                .extract_if(key(0)..=key(u32::MAX), |_, _| true)
                .for_each(drop);
        }
        state.store.remove(at, self.layout);
        Ok(())
    }

    /// Dooms an entity, and asks for its removal.
    pub fn despawn(&mut self, entity: EntityRef, span: &Span) -> Flow {
        if !self.state.entities.is_alive(entity) {
            return Ok(());
        }
        self.state.entities.set_fate(entity, Fate::Doomed);
        self.touch(entity);
        self.defer(Deferred::Removal(entity, *span, self.cause), span)
    }

    /// Removes an entity and its descendants, unless that has happened.
    ///
    /// It keeps its own stack, since `on_destroy` can hang ever more entities below the one leaving.
    pub(super) fn remove(&mut self, top: EntityRef, span: &Span) -> Flow {
        if !self.state.entities.exists(top) {
            return Ok(());
        }
        // Each entity whose last turn is open is followed by its children that are yet to go.
        let mut stack = std::mem::take(&mut self.work.leaving);
        stack.push((top, self.state.entities.parent(top)));
        let mut children = Vec::new();
        while let Some(&(entity, parent)) = stack.last() {
            let entities = &self.state.entities;
            let fate = entities
                .exists(entity)
                .then(|| entities.status(entity).fate);
            if fate != Some(Fate::Leaving) {
                if fate.is_none() || entities.parent(entity) != parent {
                    stack.pop();
                    continue;
                }
                self.begin_removal(entity, span)?;
            }
            self.state.entities.push_children(entity, &mut children);
            if children.is_empty() {
                stack.pop();
                self.finish_removal(entity, span)?;
            }
            for child in children.drain(..) {
                self.charge(1, span)?;
                if self.state.entities.status(child).fate == Fate::Leaving {
                    self.state.entities.set_parent(child, EntityRef::NONE);
                } else {
                    stack.push((child, entity));
                }
            }
        }
        self.work.leaving = stack;
        Ok(())
    }

    /// The entity's components that are still there, last first.
    fn for_each_component_reversed(
        &mut self,
        entity: EntityRef,
        visit: impl Fn(&mut Self, Instance) -> Flow,
    ) -> Flow {
        let shape = self.state.entities.status(entity).shape;
        for position in (0..self.state.shapes.components(shape).len()).rev() {
            let component = self.state.shapes.components(shape)[position];
            if let Some(at) = self.state.store.instance(entity, component) {
                visit(self, at)?;
            }
        }
        Ok(())
    }

    fn begin_removal(&mut self, entity: EntityRef, span: &Span) -> Flow {
        self.state.entities.set_fate(entity, Fate::Leaving);
        self.open_turn(entity, span)?;
        self.trace(TraceKind::Despawn, entity, span, |_| String::new())?;
        self.for_each_component_reversed(entity, |machine, at| {
            machine.run_actions(machine.program[at.component].on_destroy, at, None)
        })
    }

    fn finish_removal(&mut self, entity: EntityRef, span: &Span) -> Flow {
        self.state.entities.set_fate(entity, Fate::Childless);
        self.for_each_component_reversed(entity, Self::end_component)?;
        self.return_inbox(entity);
        self.close_turn(entity);
        self.state.subscriptions.leave_all(entity, None);
        self.state.subscriptions.clear(Topic::Observe(entity));
        let tag = self.state.entities.tag(entity);
        self.state.entities.remove(entity);
        self.steps_left -= self.limits.steps_per_entity as i64;
        if self.state.outbox.census {
            self.emit(Output::Despawned(entity, tag), span)?;
        }
        Ok(())
    }
}
