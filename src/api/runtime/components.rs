//! The methods of [`Runtime`] for an entity's components and their states.

use serde::Serialize;

use super::Runtime;
use crate::api::{Entity, Error, entities};

/// Components and states.
impl<S> Runtime<S> {
    /// The names of an entity's components, in the order in which they update.
    pub fn components(&self, entity: Entity) -> Result<Vec<&str>, Error> {
        let view = self.engine.view();
        let ids = view.components(self.scope().reference(entity)?).into_iter();
        Ok(ids
            .map(|id| view.program[id].declared.name.as_str())
            .collect())
    }

    /// Whether an entity has a component.
    ///
    /// # Errors
    ///
    /// The component is unknown.
    pub fn has(&self, entity: Entity, component: &str) -> Result<bool, Error> {
        self.view().has(entity, component)
    }

    /// Attaches a component and what it requires. `fields` is any serde struct or map, or `()`.
    /// If the component is already there, the values are stored, its `on_reattach` runs and its
    /// `lasts` starts afresh.
    ///
    /// # Errors
    ///
    /// A name is unknown, a value does not fit, is missing or is for a formula, or another
    /// component excludes it.
    pub fn attach(
        &mut self,
        entity: Entity,
        component: &str,
        fields: impl Serialize,
    ) -> Result<(), Error> {
        entities::attach(self, entity, component, &fields)
    }

    /// Detaches a component, if it is there.
    ///
    /// # Errors
    ///
    /// The component is unknown, or another requires it.
    pub fn detach(&mut self, entity: Entity, component: &str) -> Result<(), Error> {
        self.scope().reference(entity)?;
        entities::detach(self, entity, self.scope().component_id(component)?)
    }

    /// The active states of an entity's component, parents first.
    ///
    /// # Errors
    ///
    /// The component is unknown or not there.
    pub fn states(&self, entity: Entity, component: &str) -> Result<Vec<&str>, Error> {
        let scope = self.scope();
        entities::states(&scope, entity, scope.component_id(component)?)
    }

    /// Whether a state of an entity's component is active.
    ///
    /// # Errors
    ///
    /// A name is unknown, or the component is not there.
    pub fn is_in(&self, entity: Entity, component: &str, state: &str) -> Result<bool, Error> {
        self.view().is_in(entity, component, state)
    }

    /// Takes an entity's component to a state, as `goto` does.
    ///
    /// # Errors
    ///
    /// A name is unknown, or the component is not there.
    pub fn goto(&mut self, entity: Entity, component: &str, state: &str) -> Result<(), Error> {
        let (at, state) = self.scope().state_of(entity, component, state)?;
        entities::goto(self, at, state)
    }
}
