//! A handle to a component.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{AsView, Finds, Number};
use crate::api::convert::fit::{self, Plan};
use crate::api::convert::probe::probe;
use crate::api::scope::Scope;
use crate::api::{Entity, Error, Runtime, entities, fields};
use crate::program::ComponentId;
use crate::run::rules::lasting;

handle! {
    /// A component, found once by [`Runtime::component`], whose fields are read and written as a `T`.
    ///
    /// `T` is a serde struct with some of its fields, or `()` where none is wanted.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// # let text = "components.health.fields = { hp = 10, armour = 0.5 }\nentities.alice.components.health = {}";
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let mut game = Runtime::start(&world)?;
    /// #[derive(serde::Serialize, serde::Deserialize)]
    /// struct Health {
    ///     hp: u16,
    ///     armour: f32,
    /// }
    /// let (health, alice) = (game.component::<Health>("health")?, game.entity("alice")?);
    ///
    /// let mut now = health.get_base(&game, alice)?;
    /// now.hp += 5;
    /// health.set(&mut game, alice, &now)?;
    /// assert_eq!(health.get(&game, alice)?.hp, 15);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    Component<T = ()>
}

impl Finds<ComponentId> for &str {
    fn find<'a>(self, scope: &Scope<'a>) -> Result<(ComponentId, &'a Plan), Error> {
        Ok((scope.component_id(self)?, &Plan::Unknown))
    }
}

impl<T: DeserializeOwned + 'static> Finds<ComponentId> for Component<T> {
    #[inline]
    fn find<'a>(self, scope: &Scope<'a>) -> Result<(ComponentId, &'a Plan), Error> {
        let (program, id) = (scope.view.program, self.id(scope)?);
        let check = || {
            let plan = fit::fields(program, probe::<T>, &program[id].fields);
            plan.map_err(|error| error.within(&program[id].declared.name))
        };
        let place = (id.index(), program.components.len());
        Ok((
            id,
            scope.checks().components.get_or_check::<T>(place, check)?,
        ))
    }
}

impl<T> Component<T> {
    #[inline]
    fn id(self, scope: &Scope) -> Result<ComponentId, Error> {
        let members = &scope.identities.declarations.components;
        self.number.id(scope, members, "component").map(ComponentId)
    }

    /// Its name in the files as they are now.
    pub fn name(self, world: &impl AsView) -> Result<&str, Error> {
        let scope = world.as_view().scope();
        Ok(&scope.view.program[self.id(&scope)?].declared.name)
    }

    /// Whether an entity has it.
    #[inline]
    pub fn is_on(self, world: &impl AsView, entity: Entity) -> Result<bool, Error> {
        let scope = world.as_view().scope();
        let (entity, id) = (scope.reference(entity)?, self.id(&scope)?);
        Ok(scope.view.state.instance(entity, id).is_some())
    }

    /// As [`Runtime::all`]: the entities that have it, oldest first.
    pub fn all(self, world: &impl AsView) -> Result<Vec<Entity>, Error> {
        let scope = world.as_view().scope();
        let all = scope.view.state.all(scope.view.layout, self.id(&scope)?);
        Ok(all.into_iter().map(|it| scope.existing(it)).collect())
    }

    /// As [`Runtime::states`]: the names of its active states on an entity, parents first.
    pub fn states(self, world: &impl AsView, entity: Entity) -> Result<Vec<&str>, Error> {
        let scope = world.as_view().scope();
        entities::states(&scope, entity, self.id(&scope)?)
    }

    /// As [`Runtime::remaining`]: how long it has left on an entity if it has `lasts`, or zero.
    pub fn remaining(self, world: &impl AsView, entity: Entity) -> Result<Duration, Error> {
        let scope = world.as_view().scope();
        let at = (scope.view.state).instance(scope.reference(entity)?, self.id(&scope)?);
        Ok(scope.duration(at.map_or(0, |at| lasting::remaining(scope.view, at))))
    }

    /// As [`Runtime::detach`].
    pub fn detach<S>(self, runtime: &mut Runtime<S>, entity: Entity) -> Result<(), Error> {
        let id = self.id(&runtime.scope())?;
        entities::detach(runtime, entity, id)
    }
}

impl<T: DeserializeOwned + 'static> Component<T> {
    pub(super) fn look_up(scope: &Scope, name: &str) -> Result<Component<T>, Error> {
        let members = &scope.identities.declarations.components;
        let handle = Component::new(Number::new(scope, members, scope.component_id(name)?.0));
        handle.find(scope).map(|_| handle)
    }

    /// Reads an entity's fields, with their modifiers.
    ///
    /// # Errors
    ///
    /// The entity lacks the component, or `T` cannot hold a value, as a `u8` cannot hold 300.
    #[inline]
    pub fn get(self, world: &impl AsView, entity: Entity) -> Result<T, Error> {
        fields::extract(&world.as_view().scope(), entity, self, false)
    }

    /// The same before any modifier. A value for [`Component::set`] should be worked out from this.
    #[inline]
    pub fn get_base(self, world: &impl AsView, entity: Entity) -> Result<T, Error> {
        fields::extract(&world.as_view().scope(), entity, self, true)
    }
}

impl<T: Serialize + DeserializeOwned + 'static> Component<T> {
    /// As [`Runtime::set_fields`], except that a field with a formula is passed over.
    #[inline]
    pub fn set<S>(self, runtime: &mut Runtime<S>, entity: Entity, fields: &T) -> Result<(), Error> {
        fields::set_fields(runtime, entity, self, fields)
    }

    /// As [`Runtime::attach`], except that a field with a formula is passed over.
    pub fn attach<S>(
        self,
        runtime: &mut Runtime<S>,
        entity: Entity,
        fields: &T,
    ) -> Result<(), Error> {
        entities::attach(runtime, entity, self, fields)
    }
}
