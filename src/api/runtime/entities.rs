//! The methods of [`Runtime`] that find, make, move and remove entities.

use serde::Serialize;

use super::Runtime;
use crate::api::{Entity, Error, entities};
use crate::diagnostic::Span;
use crate::run::rules::{moves, removal};
use crate::value::EntityRef;

/// Entities.
impl<S> Runtime<S> {
    /// Finds an entity by its full name, such as `alice/sword`, `wolf[3]` or `imp#1`.
    ///
    /// # Errors
    ///
    /// There is none, or it has been removed.
    pub fn entity(&self, name: &str) -> Result<Entity, Error> {
        self.view().entity(name)
    }

    /// Whether a handle names an entity that this runtime has now.
    pub fn contains(&self, entity: Entity) -> bool {
        self.scope().reference(entity).is_ok()
    }

    /// An entity's full name.
    pub fn name(&self, entity: Entity) -> Result<String, Error> {
        self.view().name(entity)
    }

    /// Every entity, depth first, parents first.
    pub fn entities(&self) -> Vec<Entity> {
        self.handles(
            self.engine
                .view()
                .tree()
                .into_iter()
                .map(|(entity, _)| entity),
        )
    }

    /// The entities that have a component, oldest first.
    ///
    /// # Errors
    ///
    /// The component is unknown.
    pub fn all(&self, component: &str) -> Result<Vec<Entity>, Error> {
        self.view().all(component)
    }

    pub(in crate::api) fn handles(
        &self,
        existing: impl IntoIterator<Item = EntityRef>,
    ) -> Vec<Entity> {
        let scope = self.scope();
        existing
            .into_iter()
            .map(|entity| scope.existing(entity))
            .collect()
    }

    /// An entity's parent, unless it is at the top level.
    pub fn parent(&self, entity: Entity) -> Result<Option<Entity>, Error> {
        let scope = self.scope();
        Ok(scope.entity(self.engine.state.entities.parent(scope.reference(entity)?)))
    }

    /// An entity's children, or with `None` the top level, by `order` and then oldest first.
    pub fn children(&self, parent: impl Into<Option<Entity>>) -> Result<Vec<Entity>, Error> {
        let (parent, mut children) = (self.scope().reference_or_none(parent.into())?, Vec::new());
        self.engine.state.push_children(parent, &mut children);
        Ok(self.handles(children))
    }

    /// Moves an entity under another, or with `None` to the top level.
    ///
    /// # Errors
    ///
    /// That would make a loop, or nest too deep.
    pub fn set_parent(
        &mut self,
        entity: Entity,
        parent: impl Into<Option<Entity>>,
    ) -> Result<(), Error> {
        entities::set_parent(self, entity, parent)
    }

    /// An entity's `order` among its siblings.
    pub fn order(&self, entity: Entity) -> Result<i64, Error> {
        Ok(self
            .engine
            .state
            .entities
            .record(self.scope().reference(entity)?)
            .order)
    }

    /// Changes an entity's `order` among its siblings.
    pub fn set_order(&mut self, entity: Entity, order: i64) -> Result<(), Error> {
        let entity = self.scope().reference(entity)?;
        self.operate(|machine| {
            moves::set_order(machine, entity, order);
            Ok(())
        })
    }

    /// Makes and starts an instance of a prefab, at the top level.
    ///
    /// # Errors
    ///
    /// The prefab is unknown, or leaves a required field open.
    pub fn spawn(&mut self, prefab: &str) -> Result<Entity, Error> {
        self.spawn_with(prefab, None, ())
    }

    /// As [`Runtime::spawn`], under a parent and with values: any serde struct or map that has
    /// a struct or map of fields for each of some components.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// # let text = "components.health.fields.hp = 10\nprefabs.wolf.components.health = {}";
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let mut game = Runtime::start(&world)?;
    /// let wolf = game.spawn_with("wolf", None, serde_json::json!({ "health": { "hp": 5 } }))?;
    /// assert_eq!(game.name(wolf)?, "wolf#1");
    /// assert_eq!(game.get(wolf, game.field::<i64>("health.hp")?)?, 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A name is unknown, a value does not fit or is for a formula, a required one is missing, or
    /// it would nest too deep.
    pub fn spawn_with(
        &mut self,
        prefab: &str,
        parent: impl Into<Option<Entity>>,
        values: impl Serialize,
    ) -> Result<Entity, Error> {
        entities::spawn_with(self, prefab, parent.into(), &values)
    }

    /// Removes an entity and its descendants.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        let entity = self.scope().reference(entity)?;
        self.operate(|machine| removal::despawn(machine, entity, &Span::default()))
    }
}
