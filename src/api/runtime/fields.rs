//! The methods of [`Runtime`] that read and write one field at a time.

use super::Runtime;
use crate::api::scope::{Scope, for_a_frame};
use crate::api::{Entity, Error, Field, ValueType, WorldView, fields};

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

    /// Reads an entity's field, with its modifiers.
    ///
    /// # Errors
    ///
    /// The entity lacks the component, `T` cannot hold the value, as an [`Entity`] cannot hold
    /// `none`, or the value has more elements than [`Limits::steps`](crate::Limits::steps).
    #[inline]
    pub fn get<T: ValueType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        self.view().get(entity, field)
    }

    /// Reads a field's base, which is its value before any modifier. A value for [`Runtime::set`]
    /// should be worked out from this, or the modifiers would be stored for good.
    ///
    /// # Errors
    ///
    /// As [`Runtime::get`].
    #[inline]
    pub fn get_base<T: ValueType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        self.view().get_base(entity, field)
    }

    /// Writes a field's base. As with a write by another entity, no `on_set` runs, and an
    /// `always` sees it in the next frame.
    ///
    /// # Errors
    ///
    /// The entity lacks the component, the field has a formula, or the value is outside its
    /// present range.
    pub fn set<T: ValueType>(
        &mut self,
        entity: Entity,
        field: Field<T>,
        value: T,
    ) -> Result<(), Error> {
        let (id, component) = self.scope().resolve(field)?;
        fields::write(self, self.scope().instance(entity, component)?, id, value)
    }

    /// Every entity that has a field, with its value, in the order of storage. For the order of
    /// age use [`Runtime::all`]. It leaves out what it cannot give: `none` in a `Field<Entity>`
    /// or a `Field<String>`, a value that does not fit a [`Serde`](crate::Serde), and lists, maps,
    /// records and long text once it has copied as many elements as a frame has steps.
    #[inline]
    pub fn iter<T: ValueType>(
        &self,
        field: Field<T>,
    ) -> Result<impl Iterator<Item = (Entity, T)>, Error> {
        let view = self.engine.view();
        let limits = for_a_frame(self.engine.limits, view);
        WorldView(Scope::new(view, &self.identities, &limits)).iter(field)
    }
}
