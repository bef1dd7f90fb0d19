//! Reading a world, from outside or from the middle of one of its frames.

use std::fmt;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::error::look_up;
use super::scope::Scope;
use super::{Entity, Error, ErrorKind, Field, ValueType, data, fields};
use crate::program::{Enum, EnumKind};
use crate::run::rules::lasting;
use crate::value::{FRAME, Value};

/// A running world as it is at this moment, for a host function to read.
///
/// A [bound closure](crate::HostFn) gets one by taking `&WorldView` after the game's state.
/// Each method is as [`Runtime`](crate::Runtime)'s of the same name.
///
/// ```
/// use worldloom::{Error, Files, Runtime, World, WorldView};
///
/// let text = r#"
/// functions.count_above = { host = true, pure = true, params = ["least: int"], returns = "int" }
/// components.health.fields.hp = 10
/// entities.wolf = { count = 3, components.health = {} }
/// "#;
/// fn count_above(_: &mut (), world: &WorldView, least: i64) -> Result<i64, Error> {
///     let all = world.iter(world.field::<i64>("health.hp")?)?;
///     Ok(all.filter(|(_, hp)| *hp > least).count() as i64)
/// }
/// let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
/// let mut game = Runtime::builder(&world, ()).bind("count_above", count_above).start()?;
/// assert_eq!(game.call::<i64>(None, "count_above", (5,))?, 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct WorldView<'a>(pub(super) Scope<'a>);

impl<'a> WorldView<'a> {
    /// Finds an entity by its full name.
    pub fn entity(&self, name: &str) -> Result<Entity, Error> {
        Ok(self.0.existing(self.0.find(name)?))
    }

    /// An entity's full name.
    pub fn name(&self, entity: Entity) -> Result<String, Error> {
        Ok(self.0.view.name(self.0.reference(entity)?))
    }

    /// The entities that have a component and have not been despawned, oldest first.
    pub fn all(&self, component: &str) -> Result<Vec<Entity>, Error> {
        let all = self
            .0
            .view
            .state
            .all(self.0.view.layout, self.0.component_id(component)?);
        Ok(all
            .into_iter()
            .map(|entity| self.0.existing(entity))
            .collect())
    }

    /// Whether an entity has a component.
    pub fn has(&self, entity: Entity, component: &str) -> Result<bool, Error> {
        let (entity, id) = (self.0.reference(entity)?, self.0.component_id(component)?);
        Ok(self.0.view.state.instance(entity, id).is_some())
    }

    /// Whether a state of an entity's component is active.
    pub fn is_in(&self, entity: Entity, component: &str, state: &str) -> Result<bool, Error> {
        let (view, (at, state)) = (self.0.view, self.0.state_of(entity, component, state)?);
        Ok(view.state.active(view.layout, at).contains(state))
    }

    /// Finds a component's field, written as `health.hp`.
    pub fn field<T: ValueType>(&self, path: &str) -> Result<Field<T>, Error> {
        let Some((owner, name)) = path.split_once('.') else {
            let why = format!("write `{path}` with its component, as in `health.hp`");
            return Err(Error::new(ErrorKind::UnknownName, why));
        };
        let id = look_up(
            &self.0.view.program[self.0.component_id(owner)?].fields,
            "field",
            name,
        )?;
        self.0.check_type::<T>(id)?;
        Ok(self.0.identities.field(id))
    }

    /// Reads an entity's field.
    #[inline]
    pub fn get<T: ValueType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        let (view, (id, component)) = (self.0.view, self.0.resolve(field)?);
        self.0
            .read(self.0.instance(entity, component)?, view.layout.field(id))
    }

    /// Reads a field's base, which is its value before any modifier.
    #[inline]
    pub fn get_base<T: ValueType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        let (view, (id, component)) = (self.0.view, self.0.resolve(field)?);
        let at = self.0.instance(entity, component)?;
        self.0.read(at, fields::at_base(view.layout.field(id)))
    }

    /// Every entity that has a field, with its value. One that was despawned a moment ago is
    /// still among them.
    ///
    /// A restore changes their order. Where that could reach a result, as between two entities
    /// that are equally near, go by [`WorldView::all`] instead.
    #[inline]
    pub fn iter<T: ValueType>(
        &self,
        field: Field<T>,
    ) -> Result<impl Iterator<Item = (Entity, T)> + use<'a, T>, Error> {
        let (scope, (id, component)) = (self.0.clone(), self.0.resolve(field)?);
        let (view, field) = (scope.view, scope.view.layout.field(id));
        Ok(view.state.instances(view.layout, component).filter_map(
            #[inline(always)]
            move |at| {
                let value = scope.read(at, field).ok()?;
                Some((scope.existing(at.entity), value))
            },
        ))
    }

    /// Reads a global or a constant.
    pub fn global<T: ValueType>(&self, name: &str) -> Result<T, Error> {
        let program = self.0.view.program;
        let (id, value) = match look_up(&program.names.globals, "global", name) {
            Ok(id) => (
                id,
                self.0
                    .copy_field(self.0.view.globals(), self.0.view.layout.field(id))?,
            ),
            Err(unknown) => {
                let id = program.names.constants.get(name).ok_or(unknown)?;
                (id, program[id].default.clone())
            }
        };
        self.0.check_type::<T>(id)?;
        T::read(&value, &self.0)
    }

    /// Copies the cells of a table's row into any serde type.
    pub fn row<T: DeserializeOwned>(&self, table: &str, row: &str) -> Result<T, Error> {
        let (program, (table, row)) = (self.0.view.program, self.find_row(table, row)?);
        let cells = table.fields.ids().map(|id| program[id].cells[row].clone());
        let cells: Vec<Value> = cells.collect();
        data::decode(&self.0.export_fields(&table.fields, &cells)?)
    }

    /// Reads one cell of a table.
    pub fn cell<T: ValueType>(&self, table: &str, row: &str, field: &str) -> Result<T, Error> {
        let (table, row) = self.find_row(table, row)?;
        let id = look_up(&table.fields, "field", field)?;
        self.0.check_type::<T>(id)?;
        T::read(&self.0.view.program[id].cells[row], &self.0)
    }

    fn find_row(&self, table: &str, row: &str) -> Result<(&'a Enum, usize), Error> {
        let program = self.0.view.program;
        let is_table = |set: &&Enum| set.kind == EnumKind::Table;
        let found = program.names.enums.get(table).map(|id| &program[id]);
        let found = found.filter(is_table).ok_or_else(|| {
            let tables = program.enums.iter().filter(is_table);
            Error::unknown("table", table, tables.map(|it| it.declared.name.as_str()))
        })?;
        Ok((found, look_up(&found.positions, "row", row)? as usize))
    }
}

/// Clocks.
impl WorldView<'_> {
    /// The reading of the world's clock.
    pub fn time(&self) -> Duration {
        self.0.duration(self.0.view.state.now())
    }

    /// The reading of an entity's clock, or with `None` of the world's.
    pub fn time_of(&self, entity: impl Into<Option<Entity>>) -> Result<Duration, Error> {
        let entity = self.0.reference_or_none(entity.into())?;
        Ok(self.0.duration(self.0.view.state.time_of(entity)))
    }

    /// The frame's number over the tick rate.
    pub fn real_time(&self) -> Duration {
        self.0.duration(self.0.view.state.real_time())
    }

    /// An entity's own speed, or with `None` the world's.
    pub fn speed_of(&self, entity: impl Into<Option<Entity>>) -> Result<f64, Error> {
        let entity = self.0.reference_or_none(entity.into())?;
        Ok(self.0.view.state.speed_of(entity).0 as f64 / FRAME as f64)
    }

    /// Whether an entity, or with `None` the world, would stand still if a frame began now.
    pub fn is_paused(&self, entity: impl Into<Option<Entity>>) -> Result<bool, Error> {
        let entity = self.0.reference_or_none(entity.into())?;
        Ok(self.0.view.state.is_paused(entity))
    }

    /// How long a component that has `lasts` has left, or zero.
    pub fn remaining(&self, entity: Entity, component: &str) -> Result<Duration, Error> {
        let (entity, id) = (self.0.reference(entity)?, self.0.component_id(component)?);
        let at = self.0.view.state.instance(entity, id);
        let left = at.map_or(0, |at| lasting::remaining(self.0.view, at));
        Ok(self.0.duration(left))
    }
}

impl fmt::Debug for WorldView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldView")
            .field("frame", &self.0.view.state.frame())
            .finish_non_exhaustive()
    }
}
