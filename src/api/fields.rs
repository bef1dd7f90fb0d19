//! Reading and writing fields and globals.

use serde::de::DeserializeOwned;

use super::error::look_up;
use super::scope::{Scope, for_a_frame};
use super::{Entity, Error, Field, Runtime, ValueType, WorldView, data};
use crate::program::FieldId;
use crate::state::Instance;
use crate::value::Value;

/// Fields.
impl<S> Runtime<S> {
    /// Finds a component's field, written as `health.hp`. Keep the handle: it is quick to use.
    ///
    /// # Errors
    ///
    /// There is none, or `T` does not stand for its type.
    pub fn field<T: ValueType>(&self, path: &str) -> Result<Field<T>, Error> {
        self.view().field(path)
    }

    /// Reads an entity's field.
    ///
    /// # Errors
    ///
    /// The entity lacks the component, an [`Entity`] is `none`, or the value has more elements
    /// than [`Limits::steps`](crate::Limits::steps).
    #[inline]
    pub fn get<T: ValueType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        self.view().get(entity, field)
    }

    /// Writes an entity's field. As with a write by another entity, no `on_set` runs, and an
    /// `always` sees it in the next frame.
    ///
    /// # Errors
    ///
    /// The entity lacks the component, or the value is outside the field's range.
    pub fn set<T: ValueType>(
        &mut self,
        entity: Entity,
        field: Field<T>,
        value: T,
    ) -> Result<(), Error> {
        let (id, component) = self.scope().resolve(field)?;
        self.write(self.scope().instance(entity, component)?, id, value)
    }

    fn write<T: ValueType>(&mut self, at: Instance, id: FieldId, value: T) -> Result<(), Error> {
        let scope = self.scope();
        let value = value.write(&scope.view.program[id].ty, &scope)?;
        scope.check_range(id, &value)?;
        self.operate(|machine| machine.write(at, id, &value))
    }

    /// Every entity that has a field, with its value, in the order of storage. For the order of
    /// age use [`Runtime::all`]. It leaves out what it cannot give: `none` in a `Field<Entity>`,
    /// and lists, maps and long text once it has copied as many elements as a frame has steps.
    #[inline]
    pub fn iter<T: ValueType>(
        &self,
        field: Field<T>,
    ) -> Result<impl Iterator<Item = (Entity, T)>, Error> {
        let view = self.engine.view();
        let limits = for_a_frame(self.engine.limits, view);
        WorldView(Scope::new(view, &self.identities, &limits)).iter(field)
    }

    /// Copies a component's fields into any serde type. A struct may leave some out.
    ///
    /// Types are as for [`ValueType`]. An enum's value also fits a Rust enum's variant of that
    /// name, a vector any sequence or tuple, and a `fn` gives its name.
    ///
    /// ```
    /// # let world = worldloom::World::load("worlds/outpost/world.toml")?;
    /// # let game = worldloom::Runtime::start(&world)?;
    /// #[derive(serde::Deserialize)]
    /// struct Health {
    ///     hp: u8,
    /// }
    /// let health: Health = game.extract(game.entity("bram")?, "health")?;
    /// assert_eq!(health.hp, 12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The component is unknown or not there, or its fields do not fit `T`.
    pub fn extract<T: DeserializeOwned>(
        &self,
        entity: Entity,
        component: &str,
    ) -> Result<T, Error> {
        let scope = self.scope();
        let at = scope.instance(entity, scope.component_id(component)?)?;
        let fields = &scope.view.program[at.component].fields;
        let values: Vec<Value> = scope.copy(|exporter| {
            fields
                .ids()
                .map(|id| scope.view.read(at, id, exporter))
                .collect()
        })?;
        data::decode(&scope.export_fields(fields, &values)?)
    }

    /// Reads a global or, if there is none of that name, a constant.
    ///
    /// # Errors
    ///
    /// There is neither, or `T` does not stand for its type.
    pub fn global<T: ValueType>(&self, name: &str) -> Result<T, Error> {
        self.view().global(name)
    }

    /// Writes a global. No `on_set` runs.
    ///
    /// # Errors
    ///
    /// There is none, `T` does not stand for its type, or the value is outside its range.
    pub fn set_global<T: ValueType>(&mut self, name: &str, value: T) -> Result<(), Error> {
        let id = look_up(&self.engine.program.names.globals, "global", name)?;
        self.scope().check_type::<T>(id)?;
        self.write(self.engine.view().globals(), id, value)
    }
}
