//! Faults, halts and other output.

use super::{Flow, Machine, Stop};
use crate::diagnostic::{Span, one_line};
use crate::program::{ComponentId, FieldId};
use crate::run::{Account, Incident, Output};
use crate::value::EntityRef;

impl Machine<'_> {
    pub(super) fn name_if_any(&self, entity: EntityRef) -> Option<String> {
        self.state
            .entities
            .exists(entity)
            .then(|| self.view().name(entity))
    }

    fn incident(&self, entity: EntityRef, span: &Span, message: &str) -> Incident {
        let (entity, frame) = (self.name_if_any(entity), self.state.frame);
        Incident {
            message: one_line(message),
            span: *span,
            entity,
            frame,
        }
    }

    /// Reports a fault of the innermost `self`.
    #[cold]
    pub(super) fn fault(&mut self, span: &Span, message: impl AsRef<str>) -> Stop {
        self.fault_of(self.this(), span, message.as_ref())
    }

    #[cold]
    pub(super) fn fault_of(&mut self, entity: EntityRef, span: &Span, message: &str) -> Stop {
        if self.muted {
            return Stop::Fault;
        }
        let fault = Output::Fault(self.incident(entity, span, message));
        self.emit(fault, span).err().unwrap_or(Stop::Fault)
    }

    /// The fault that has just been reported.
    pub fn last_fault(&self) -> Option<&Incident> {
        self.state
            .outbox
            .unread
            .iter()
            .rev()
            .find_map(|output| match output {
                Output::Fault(fault) => Some(fault),
                _ => None,
            })
    }

    #[cold]
    pub(super) fn halt(&mut self, span: &Span, message: String) -> Stop {
        let halt = self.incident(self.this(), span, &message);
        self.state.halt.get_or_insert(halt);
        Stop::Halt
    }

    /// The fault of reaching for a component that is not there.
    #[cold]
    pub(super) fn missing(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        span: &Span,
    ) -> Stop {
        let component = &self.program[component].declared.name;
        let message = match self.name_if_any(entity) {
            Some(name) => format!("`{name}` has no `{component}`"),
            None => format!("cannot reach `{component}` through `none`"),
        };
        self.fault(span, message)
    }

    #[cold]
    pub(super) fn not_finite(&mut self, field: FieldId, span: &Span) -> Stop {
        let name = &self.program[field].declared.name;
        self.fault(
            span,
            format!("a NaN or an infinity cannot be stored in `{name}`"),
        )
    }

    pub fn emit(&mut self, output: Output, span: &Span) -> Flow {
        let bytes = output.bytes();
        self.state.outbox.unread.push_back(output);
        self.grow(bytes, span)
    }

    /// Gives the time from now on to a component, if the run is being profiled.
    #[inline]
    pub(super) fn account_to(&mut self, component: Option<ComponentId>) {
        if let Some(profile) = &mut self.work.profile {
            profile.switch(component);
        }
    }

    #[inline]
    pub(super) fn count(&mut self, component: ComponentId, add: impl FnOnce(&mut Account)) {
        if let Some(profile) = &mut self.work.profile {
            add(profile.account(Some(component)));
        }
    }
}
