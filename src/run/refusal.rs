//! Which changes to an entity's components are allowed.

use super::View;
use crate::program::ComponentId;
use crate::value::EntityRef;

impl View<'_> {
    fn has(&self, entity: EntityRef, component: ComponentId) -> bool {
        self.state.store.instance(entity, component).is_some()
    }

    /// What attaching a component would add, in component order.
    pub fn missing_for(&self, entity: EntityRef, component: ComponentId) -> Vec<ComponentId> {
        if self.has(entity, component) {
            return Vec::new();
        }
        let mut missing = self.program.with_requirements([component]);
        missing.retain(|&needed| !self.has(entity, needed));
        missing
    }

    /// Why a component cannot be attached, if it cannot.
    pub fn attach_refusal(&self, entity: EntityRef, component: ComponentId) -> Option<String> {
        let program = self.program;
        let name = |id: ComponentId| &program[id].declared.name;
        let missing = self.missing_for(entity, component);
        let why = missing.iter().find_map(|&new| {
            let is_there = |id: &&ComponentId| self.has(entity, **id) || missing.contains(id);
            if let Some(&rival) = program[new].excludes.iter().find(is_there) {
                return Some(format!(
                    "`{}` cannot be together with `{}`",
                    name(new),
                    name(rival)
                ));
            }
            let mut fields = program[new].fields.ids().map(|id| &program[id]);
            let open = fields.find(|field| field.required && new != component)?;
            Some(format!(
                "it requires `{}`, whose `{}` needs a value",
                name(new),
                open.declared.name
            ))
        })?;
        Some(format!(
            "cannot attach `{}` to `{}`: {why}",
            name(component),
            self.name(entity)
        ))
    }

    /// Why a component cannot be detached, if it cannot.
    pub fn detach_refusal(&self, entity: EntityRef, component: ComponentId) -> Option<String> {
        let name = |id: ComponentId| &self.program[id].declared.name;
        let mut attached = self.components(entity).iter();
        let dependent = attached.find(|&&id| self.program[id].requires.contains(&component))?;
        let (component, entity, dependent) = (name(component), self.name(entity), name(*dependent));
        Some(format!(
            "cannot detach `{component}` from `{entity}`: `{dependent}` requires it"
        ))
    }
}
