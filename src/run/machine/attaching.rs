//! Attaching a component to an entity that is already there.

use super::turn::Mail;
use super::{Flow, Machine, contain};
use crate::diagnostic::Span;
use crate::program::{ComponentId, FieldId};
use crate::run::{TraceKind, View};
use crate::value::{EntityRef, Value};

impl Machine<'_> {
    /// Attaches a component to an existing entity, or leaves that in its mailbox.
    pub fn attach(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        values: Vec<(FieldId, Value)>,
        span: &Span,
    ) -> Flow {
        let refusal = |view: View| view.attach_refusal(entity, component);
        self.check_change(entity, refusal, span)?;
        self.hand(entity, Mail::Attach(component, values, *span), span)
    }

    /// Judges an attach or a detach that will happen at once, as the fault of whoever asks.
    pub(super) fn check_change(
        &mut self,
        entity: EntityRef,
        refusal: impl FnOnce(View) -> Option<String>,
        span: &Span,
    ) -> Flow {
        if !self.state.entities.exists(entity) {
            return Err(self.fault(span, "cannot change the components of `none`"));
        }
        if self.is_busy(entity) {
            return Ok(());
        }
        match refusal(self.view()) {
            Some(refusal) => Err(self.fault(span, refusal)),
            None => self.check_depth(span),
        }
    }

    /// Attaches a component and its missing requirements, within a turn of the entity.
    pub(super) fn attach_now(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        values: Vec<(FieldId, Value)>,
        span: &Span,
    ) -> Flow {
        if let Some(refusal) = self.view().attach_refusal(entity, component) {
            return Err(self.fault_of(entity, span, &refusal));
        }
        let missing = self.view().missing_for(entity, component);
        let mut components = [self.view().components(entity), &missing].concat();
        components.sort_unstable();
        self.charge(components.len(), span)?;
        self.reshape(entity, &components, span)?;
        for &new in &missing {
            self.add_component(entity, new, span)?;
            let name = |view: View| view.program[new].declared.name.clone();
            self.trace(TraceKind::Attach, entity, span, name)?;
            self.note_latecomer(entity, new);
        }
        self.give(entity, values, span)?;

        let mut listenings = Vec::new();
        self.register_components(entity, missing.iter().copied(), &mut listenings)?;
        self.create_components(entity, missing.iter().copied())?;
        let providers_before = self.state.subscriptions.serials;
        contain(self.start_components(entity, missing.into_iter()))?;
        listenings
            .into_iter()
            .try_for_each(|new| self.greet(new, providers_before, span))
    }

    pub fn reshape(&mut self, entity: EntityRef, components: &[ComponentId], span: &Span) -> Flow {
        let shape = self.state.shapes.intern(components, self.layout);
        self.state.entities.set_shape(entity, shape);
        self.grow(size_of_val(components), span)
    }
}
