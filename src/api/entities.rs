//! Finding, making, moving and changing entities.

use serde::Serialize;

use super::data::{self, Values};
use super::error::look_up;
use super::{Entity, Error, ErrorKind, Runtime};
use crate::diagnostic::Span;
use crate::program::{PrefabId, StateId};
use crate::run::rules::{attach, moves, removal, spawn};
use crate::value::EntityRef;

fn refuse(refusal: Option<String>) -> Result<(), Error> {
    refusal.map_or(Ok(()), |why| Err(Error::new(ErrorKind::Refused, why)))
}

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

    pub(super) fn handles(&self, existing: impl IntoIterator<Item = EntityRef>) -> Vec<Entity> {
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
        let scope = self.scope();
        let (entity, parent) = (
            scope.reference(entity)?,
            scope.reference_or_none(parent.into())?,
        );
        let span = Span::default();
        refuse(self.operate(|machine| moves::refusal(machine, entity, parent, &span))?)?;
        self.operate(|machine| moves::set_parent(machine, entity, parent, &span))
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
    /// A name is unknown, a value does not fit, a required one is missing, or it would nest too deep.
    pub fn spawn_with(
        &mut self,
        prefab: &str,
        parent: impl Into<Option<Entity>>,
        values: impl Serialize,
    ) -> Result<Entity, Error> {
        let program = self.engine.program.clone();
        let parent = self.scope().reference_or_none(parent.into())?;
        let id = look_up(&program.names.prefabs, "prefab", prefab)?;
        let values = self.spawn_values(id, values)?;
        let height = program[program[id].template].children.height as usize;
        refuse(self.operate(|machine| Ok(spawn::parent_refusal(machine, parent, height)))?)?;
        // It may despawn itself at once, so its tag is taken while it is still there.
        let (entity, tag) = self.operate(|machine| {
            let entity = machine.spawn(id, &values, parent, &program[id].declared.span)?;
            Ok((entity, machine.state.entities.tag(entity)))
        })?;
        Ok(self.identities.entity(entity, tag))
    }

    fn spawn_values(&self, prefab: PrefabId, given: impl Serialize) -> Result<Values, Error> {
        let (program, mut values) = (&self.engine.program, Values::new());
        for (name, fields) in data::members(&data::encode(given)?)? {
            let component = self.scope().component_id(name)?;
            if program[program[prefab].template]
                .parts
                .iter()
                .all(|part| part.component != component)
            {
                let why = format!("`{}` has no `{name}`", program[prefab].declared.name);
                return Err(Error::new(ErrorKind::MissingComponent, why));
            }
            values.extend(
                self.scope()
                    .import_fields(&program[component].fields, fields)?,
            );
        }
        let refusal = program.spawn_refusal(prefab, &values);
        refusal.map_or(Ok(values), |why| Err(Error::new(ErrorKind::WrongType, why)))
    }

    /// Removes an entity and its descendants.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        let entity = self.scope().reference(entity)?;
        self.operate(|machine| removal::despawn(machine, entity, &Span::default()))
    }
}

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
    /// If the component is already there, the values are stored and nothing runs.
    ///
    /// # Errors
    ///
    /// A name is unknown, a value does not fit or is missing, or another component excludes it.
    pub fn attach(
        &mut self,
        entity: Entity,
        component: &str,
        fields: impl Serialize,
    ) -> Result<(), Error> {
        let (scope, id) = (self.scope(), self.scope().component_id(component)?);
        let (reference, declared) = (scope.reference(entity)?, &scope.view.program[id]);
        let (fields, span) = (data::encode(fields)?, declared.declared.span);
        let values = match self.has(entity, component)? {
            true => scope.import_fields(&declared.fields, &fields)?,
            false => scope.import_all_fields(&declared.fields, &fields)?,
        };
        refuse(attach::refusal(scope.view, reference, id))?;
        self.operate(|machine| machine.attach(reference, id, &values, &span))
    }

    /// Detaches a component, if it is there.
    ///
    /// # Errors
    ///
    /// The component is unknown, or another requires it.
    pub fn detach(&mut self, entity: Entity, component: &str) -> Result<(), Error> {
        let (entity, id) = (
            self.scope().reference(entity)?,
            self.scope().component_id(component)?,
        );
        refuse(removal::detach_refusal(self.engine.view(), entity, id))?;
        let span = self.engine.program[id].declared.span;
        self.operate(|machine| removal::detach(machine, entity, id, &span))
    }

    /// The active states of an entity's component, parents first.
    ///
    /// # Errors
    ///
    /// The component is unknown or not there.
    pub fn states(&self, entity: Entity, component: &str) -> Result<Vec<&str>, Error> {
        let (view, at) = (
            self.engine.view(),
            self.scope()
                .instance(entity, self.scope().component_id(component)?)?,
        );
        let name = |id: StateId| view.program[at.component].state(id).declared.name.as_str();
        Ok(view.active_states(at).map(name).collect())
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
        let span = self.engine.program[at.component].state(state).declared.span;
        self.operate(|machine| machine.goto(at.entity, at.component, state, &span))
    }
}
