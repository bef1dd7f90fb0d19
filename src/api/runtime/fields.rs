//! The methods of [`Runtime`] that read and write fields through their handles.

use super::Runtime;
use crate::api::column::Column;
use crate::api::scope::{Scope, for_a_frame};
use crate::api::{Entity, Error, Field, Query, QueryMut, ValueType, fields, query};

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
    #[inline]
    pub fn set<T: ValueType>(
        &mut self,
        entity: Entity,
        field: Field<T>,
        value: T,
    ) -> Result<(), Error> {
        let column = Column::new(&self.scope(), field)?;
        let at = self.scope().instance(entity, column.component)?;
        let left = match column.has_hooks() || self.is_halted() {
            true => Some(value),
            false => column.store(self, at, value)?,
        };
        if let Some(value) = left {
            return fields::write(self, at, column.id, value);
        }
        self.engine.state.changed_since_update = true;
        Ok(())
    }

    /// Every entity that has a field, with its value, oldest first.
    ///
    /// It leaves out what it cannot give: `none` in a `Field<Entity>` or a `Field<String>`, a value
    /// that does not fit `T`, and lists, maps, records and long text once it has copied as many
    /// elements as a frame has steps.
    #[inline]
    pub fn iter<T: ValueType>(
        &self,
        field: Field<T>,
    ) -> Result<impl Iterator<Item = (Entity, T)>, Error> {
        self.query(field)
    }

    /// As [`Runtime::iter`], for every entity that has all of several fields. They may belong to
    /// different components.
    #[inline]
    pub fn query<Q: Query>(
        &self,
        query: Q,
    ) -> Result<impl Iterator<Item = (Entity, Q::Item)>, Error> {
        let view = self.engine.view();
        let limits = for_a_frame(self.engine.limits, view);
        query::read(Scope::new(view, &self.identities, &limits), query)
    }

    /// Visits every entity that has all of several fields, oldest first, and stores what the closure
    /// changes in those that are [mutable](Field::mutable).
    ///
    /// Each write is checked as by [`Runtime::set`]. The closure sees the world as it was before
    /// the query, and formulas, moving ranges and `near` catch up when the query ends.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// let text = r#"
    /// components.body.fields.position = { type = "vec2", default = [0, 0] }
    /// components.motion.fields.velocity = { type = "vec2", default = [1, 2] }
    /// entities.ball = { count = 3, components = { body = {}, motion = {} } }
    /// "#;
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let mut game = Runtime::start(&world)?;
    /// let position = game.field::<[f64; 2]>("body.position")?;
    /// let velocity = game.field::<[f64; 2]>("motion.velocity")?;
    /// game.query_mut((position.mutable(), velocity), |_, (position, velocity)| {
    ///     position[0] += velocity[0];
    ///     position[1] += velocity[1];
    /// })?;
    /// assert!(game.iter(position)?.all(|(_, position)| position == [1.0, 2.0]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A mutable field has a formula, and nothing has changed. Or a value could not be read or
    /// was refused: then all the other writes are made, and the error names one such entity.
    #[inline]
    pub fn query_mut<Q: QueryMut>(
        &mut self,
        query: Q,
        visit: impl FnMut(Entity, Q::Item<'_>),
    ) -> Result<(), Error> {
        query::read_and_write(self, query, visit)
    }
}
