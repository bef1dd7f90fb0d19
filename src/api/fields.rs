//! Reading and writing fields and globals.

use serde::de::DeserializeOwned;

use super::error::look_up;
use super::scope::{Scope, for_a_frame};
use super::typed::fits;
use super::{Entity, Error, ErrorKind, Field, Runtime, ValueType, data};
use crate::program::{ComponentId, FieldId};
use crate::run::Instance;

/// Fields.
impl<S> Runtime<S> {
    /// Finds a component's field, written as `health.hp`. Keep the handle: it is quick to use.
    ///
    /// # Errors
    ///
    /// There is none, or `T` does not stand for its type.
    pub fn field<T: ValueType>(&self, path: &str) -> Result<Field<T>, Error> {
        let Some((owner, name)) = path.split_once('.') else {
            let why = format!("write `{path}` with its component, as in `health.hp`");
            return Err(Error::new(ErrorKind::UnknownName, why));
        };
        let id = look_up(
            &self.engine.program[self.component_id(owner)?].fields,
            "field",
            name,
        )?;
        self.check_type::<T>(id)?;
        Ok(self.identities.field(id))
    }

    #[inline]
    fn check_type<T: ValueType>(&self, id: FieldId) -> Result<(), Error> {
        let (program, offered) = (&self.engine.program, T::ty());
        if offered == program[id].ty || fits(&offered, &program[id].ty) {
            return Ok(());
        }
        let (declared, offered) = (
            program.type_name(&program[id].ty),
            program.type_name(&offered),
        );
        let why = format!(
            "`{}` is of type `{declared}`, not `{offered}`",
            program[id].declared.name
        );
        Err(Error::new(ErrorKind::WrongType, why))
    }

    #[inline]
    fn resolve<T: ValueType>(&self, field: Field<T>) -> Result<(FieldId, ComponentId), Error> {
        let id = self.identities.field_id(field)?;
        self.check_type::<T>(id)?;
        Ok((
            id,
            self.engine.program[id]
                .owner
                .component()
                .unwrap_or_default(),
        ))
    }

    /// Reads an entity's field.
    ///
    /// # Errors
    ///
    /// The entity lacks the component, an [`Entity`] is `none`, or the value has more elements
    /// than [`Limits::steps`](crate::Limits::steps).
    #[inline]
    pub fn get<T: ValueType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        let (id, component) = self.resolve(field)?;
        let row = self.instance(entity, component)?.row;
        T::read(
            &self.engine.state.store.read(&self.engine.program[id], row),
            &self.scope(),
        )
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
        let (id, component) = self.resolve(field)?;
        self.write(self.instance(entity, component)?, id, value)
    }

    fn write<T: ValueType>(&mut self, at: Instance, id: FieldId, value: T) -> Result<(), Error> {
        let scope = self.scope();
        let value = value.write(&scope.view.program[id].ty, &scope)?;
        scope.check_range(id, &value)?;
        self.operate(|machine| {
            machine.welcome([&value]);
            machine
                .state
                .store
                .write(&machine.program[id], at.row, value);
            if machine.program[id].owner.component().is_some() {
                machine.wrote(at.entity, id);
            }
            Ok(())
        })
    }

    /// Every entity that has a field, with its value, in the order of storage. For the order of
    /// age use [`Runtime::all`]. It leaves out what it cannot give: `none` in a `Field<Entity>`,
    /// and lists, maps and long text once it has copied as many elements as a frame has steps.
    #[inline]
    pub fn iter<T: ValueType>(
        &self,
        field: Field<T>,
    ) -> Result<impl Iterator<Item = (Entity, T)>, Error> {
        let (id, component) = self.resolve(field)?;
        let (store, field) = (&self.engine.state.store, &self.engine.program[id]);
        let read = store.reader(field);
        let view = self.engine.view();
        let limits = for_a_frame(self.engine.limits, view);
        let scope = Scope::new(view, &self.identities, &limits);
        Ok(store.instances(component).filter_map(move |at| {
            Some((
                scope.existing(at.entity),
                T::read(&read(&T::ty(), at.row), &scope).ok()?,
            ))
        }))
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
        let (program, at) = (
            &self.engine.program,
            self.instance(entity, self.component_id(component)?)?,
        );
        let read = |id: FieldId| self.engine.state.store.read(&program[id], at.row);
        data::decode(
            &self
                .scope()
                .export_fields(&program[at.component].fields, read)?,
        )
    }

    /// Reads a global or, if there is none of that name, a constant.
    ///
    /// # Errors
    ///
    /// There is neither, or `T` does not stand for its type.
    pub fn global<T: ValueType>(&self, name: &str) -> Result<T, Error> {
        let program = &self.engine.program;
        let (id, value) = match look_up(&program.names.globals, "global", name) {
            Ok(id) => (id, self.engine.state.store.read(&program[id], 0)),
            Err(unknown) => {
                let id = program.names.constants.get(name).ok_or(unknown)?;
                (id, program[id].default.clone())
            }
        };
        self.check_type::<T>(id)?;
        T::read(&value, &self.scope())
    }

    /// Writes a global. No `on_set` runs.
    ///
    /// # Errors
    ///
    /// There is none, `T` does not stand for its type, or the value is outside its range.
    pub fn set_global<T: ValueType>(&mut self, name: &str, value: T) -> Result<(), Error> {
        let id = look_up(&self.engine.program.names.globals, "global", name)?;
        self.check_type::<T>(id)?;
        self.write(Instance::default(), id, value)
    }
}
