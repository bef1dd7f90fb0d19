//! A handle to a prefab.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{AsView, Finds, Number};
use crate::api::convert::fit::{self, Plan};
use crate::api::convert::probe::probe;
use crate::api::error::look_up;
use crate::api::scope::Scope;
use crate::api::{Entity, Error, Runtime, entities};
use crate::program::PrefabId;

handle! {
    /// A prefab, found once by [`Runtime::prefab`], that is spawned with the values in a `T`.
    ///
    /// `T` is a serde struct that has a struct of fields for each of some components, or `()`.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// # let text = "components.health.fields.hp = 10\nprefabs.wolf.components.health = {}";
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let mut game = Runtime::start(&world)?;
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Serialize, Deserialize)]
    /// struct Health {
    ///     hp: u16,
    /// }
    /// #[derive(Serialize, Deserialize)]
    /// struct Wolf {
    ///     health: Health,
    /// }
    /// let wolf = game.prefab::<Wolf>("wolf")?;
    /// let cub = wolf.spawn_with(&mut game, None, &Wolf { health: Health { hp: 2 } })?;
    /// assert_eq!(game.name(cub)?, "wolf#1");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    Prefab<T = ()>
}

impl Finds<PrefabId> for &str {
    fn find<'a>(self, scope: &Scope<'a>) -> Result<(PrefabId, &'a Plan), Error> {
        let id = look_up(&scope.view.program.names.prefabs, "prefab", self)?;
        Ok((id, &Plan::Unknown))
    }
}

impl<T: DeserializeOwned + 'static> Finds<PrefabId> for Prefab<T> {
    #[inline]
    fn find<'a>(self, scope: &Scope<'a>) -> Result<(PrefabId, &'a Plan), Error> {
        let (program, id) = (scope.view.program, self.id(scope)?);
        let check = || {
            let plan = fit::prefab(program, probe::<T>, id);
            plan.map_err(|error| error.within(&program[id].declared.name))
        };
        let place = (id.index(), program.prefabs.len());
        Ok((id, scope.checks().prefabs.get_or_check::<T>(place, check)?))
    }
}

impl<T> Prefab<T> {
    #[inline]
    fn id(self, scope: &Scope) -> Result<PrefabId, Error> {
        let members = &scope.identities.declarations.prefabs;
        self.number.id(scope, members, "prefab").map(PrefabId)
    }

    /// Its name in the files as they are now.
    pub fn name(self, world: &impl AsView) -> Result<&str, Error> {
        let scope = world.as_view().scope();
        Ok(&scope.view.program[self.id(&scope)?].declared.name)
    }
}

impl<T: DeserializeOwned + 'static> Prefab<T> {
    pub(super) fn look_up(scope: &Scope, name: &str) -> Result<Prefab<T>, Error> {
        let (PrefabId(id), _) = Finds::find(name, scope)?;
        let handle = Prefab::new(Number::new(
            scope,
            &scope.identities.declarations.prefabs,
            id,
        ));
        handle.find(scope).map(|_| handle)
    }

    /// As [`Runtime::spawn`]: makes an instance at the top level, with the values in the files.
    pub fn spawn<S>(self, runtime: &mut Runtime<S>) -> Result<Entity, Error> {
        entities::spawn_with(runtime, self, None, &())
    }

    /// As [`Runtime::spawn_with`], except that a field with a formula is passed over.
    pub fn spawn_with<S>(
        self,
        runtime: &mut Runtime<S>,
        parent: impl Into<Option<Entity>>,
        values: &T,
    ) -> Result<Entity, Error>
    where
        T: Serialize,
    {
        entities::spawn_with(runtime, self, parent.into(), values)
    }
}
