//! What may be missing from a declaration that has an error, so that no follow-on error is reported.
//!
//! A lost key explains only a table or list that is wholly missing: beside one that was read,
//! an unknown name is a mistake of its own.

use super::Typer;
use crate::check::job::Role;
use crate::program::{Component, ComponentId, Owner, TemplateId};
use crate::value::{FunctionId, Type};

impl<'p> Typer<'_, 'p> {
    pub(super) fn damaged(&self, id: ComponentId) -> Option<&'p Component> {
        let is_damaged = self.settings.doubts.components.contains(&id);
        is_damaged.then(|| &self.program[id])
    }

    pub(super) fn lost_fields(&self, id: ComponentId) -> bool {
        self.settings
            .doubts
            .lost_fields(self.program, Owner::Component(id))
    }

    pub(super) fn lost_methods(&self, id: ComponentId) -> bool {
        self.damaged(id).is_some_and(|it| {
            it.methods.ids().len() == 0 || self.settings.doubts.is_redefined(&it.declared)
        })
    }

    pub(super) fn lost_requires(&self, id: ComponentId) -> bool {
        self.damaged(id).is_some_and(|it| it.requires.is_empty())
    }

    pub(super) fn lost_contents(&self, id: TemplateId) -> bool {
        self.settings.doubts.top_level || self.settings.doubts.contents.contains(&id)
    }

    pub(super) fn lost_params(&self, id: FunctionId) -> bool {
        let params = &self.program[id].params;
        self.settings.doubts.functions.contains(&id)
            && (params.is_empty() || params.iter().any(|it| it.ty == Type::Unknown))
    }

    /// What a function gives, which is unknown if it may have lost its `returns`.
    pub(super) fn result_of(&self, id: FunctionId) -> Option<Type> {
        let is_damaged = self.settings.doubts.functions.contains(&id);
        let declared = self.program[id].returns.clone();
        declared.or(is_damaged.then_some(Type::Unknown))
    }

    /// Whether a bare name that is not found may be a lost field or parameter.
    pub(super) fn lost_bare_names(&self) -> bool {
        let own = self.job.context.component;
        self.settings.doubts.top_level
            || own.is_some_and(|own| self.lost_fields(own))
            || matches!(self.job.role, Role::Body(id) if self.lost_params(id))
    }

    /// Whether a called name that is not found may be a lost method or function.
    pub(super) fn lost_callees(&self) -> bool {
        let mut components = [self.receiver, self.job.context.component]
            .into_iter()
            .flatten();
        self.settings.doubts.top_level || components.any(|id| self.lost_methods(id))
    }
}
