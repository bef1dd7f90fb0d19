//! The methods of [`Runtime`] for whole components, globals and tables.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Runtime;
use crate::api::error::look_up;
use crate::api::{Entity, Error, ValueType, fields};

/// Whole components, and globals.
impl<S> Runtime<S> {
    /// Writes the bases of some of a component's fields, all or none, and lets the entity settle.
    /// `fields` is any serde struct or map. No `on_set` or `on_reattach` runs.
    ///
    /// # Errors
    ///
    /// A name is unknown, the component is not there, a field has a formula, or a value does not
    /// fit its type or its present range.
    pub fn set_fields(
        &mut self,
        entity: Entity,
        component: &str,
        fields: impl Serialize,
    ) -> Result<(), Error> {
        fields::set_fields(self, entity, component, &fields)
    }

    /// Copies a component's fields into any serde type. A struct may leave some out. A
    /// [`Component`](crate::Component) handle does the same more quickly.
    ///
    /// Types are as for [`ValueType`]. A record is a struct, which may leave some fields out too.
    /// An enum's value, a row, a prefab or a component also fits a Rust enum's variant of that
    /// name, in an `Option` if it may be `none`. A vector fits any sequence or tuple, a map's keys
    /// may be integers or [`Entity`], and a `fn` gives its name.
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
        fields::extract(&self.scope(), entity, component, false)
    }

    /// As [`Runtime::extract`], with each field's [base](Runtime::get_base).
    pub fn extract_base<T: DeserializeOwned>(
        &self,
        entity: Entity,
        component: &str,
    ) -> Result<T, Error> {
        fields::extract(&self.scope(), entity, component, true)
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
        fields::write(self, self.engine.view().globals(), id, value)
    }
}

/// Tables. [`World::tables`](crate::World::tables) lists them, with their rows.
impl<S> Runtime<S> {
    /// Copies the cells of a table's row into any serde type, as [`Runtime::extract`] does a component.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// let text = r#"
    /// [tables.item]
    /// fields = { price = 1, icon = "" }
    /// rows.pearl = { price = 40, icon = "pearl.png" }
    /// "#;
    /// #[derive(serde::Deserialize)]
    /// struct Item {
    ///     icon: String,
    /// }
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let game = Runtime::start(&world)?;
    /// assert_eq!(game.row::<Item>("item", "pearl")?.icon, "pearl.png");
    /// assert_eq!(game.cell::<i64>("item", "pearl", "price")?, 40);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The table or the row is unknown, or its cells do not fit `T`.
    pub fn row<T: DeserializeOwned>(&self, table: &str, row: &str) -> Result<T, Error> {
        self.view().row(table, row)
    }

    /// Reads one cell of a table.
    ///
    /// # Errors
    ///
    /// A name is unknown, or `T` does not stand for the field's type.
    pub fn cell<T: ValueType>(&self, table: &str, row: &str, field: &str) -> Result<T, Error> {
        self.view().cell(table, row, field)
    }
}
