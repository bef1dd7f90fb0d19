//! A handle to a global.

use super::{AsView, Number};
use crate::api::error::look_up;
use crate::api::scope::Scope;
use crate::api::{Error, ErrorKind, Runtime, ValueType, fields};
use crate::program::{FieldId, Owner};

handle! {
    /// A global or a constant, found once by [`Runtime::global_handle`] and read as a `T`.
    Global<T>
}

impl<T: ValueType> Global<T> {
    pub(super) fn look_up(scope: &Scope, name: &str) -> Result<Global<T>, Error> {
        let names = &scope.view.program.names;
        let id = look_up(&names.globals, "global", name)
            .or_else(|unknown| names.constants.get(name).ok_or(unknown))?;
        scope.check_field::<T>(id)?;
        let members = &scope.identities.declarations.fields;
        Ok(Global::new(Number::new(scope, members, id.0)))
    }

    #[inline]
    fn id(self, scope: &Scope) -> Result<FieldId, Error> {
        let members = &scope.identities.declarations.fields;
        let id = FieldId(self.number.id(scope, members, "global")?);
        scope.check_field::<T>(id).map(|_| id)
    }

    /// Reads it.
    ///
    /// # Errors
    ///
    /// `T` cannot hold the value.
    #[inline]
    pub fn get(self, world: &impl AsView) -> Result<T, Error> {
        let scope = world.as_view().scope();
        let (view, id) = (scope.view, self.id(&scope)?);
        match view.program[id].owner {
            Owner::Global => scope.read(view.globals(), view.layout.field(id)),
            _ => T::read(&view.program[id].default, &scope),
        }
    }

    /// As [`Runtime::set_global`].
    ///
    /// # Errors
    ///
    /// It is a constant, or the value is outside its range.
    #[inline]
    pub fn set<S>(self, runtime: &mut Runtime<S>, value: T) -> Result<(), Error> {
        let (view, id) = (runtime.engine.view(), self.id(&runtime.scope())?);
        if view.program[id].owner != Owner::Global {
            let why = format!("`{}` is a constant", view.program[id].declared.name);
            return Err(Error::new(ErrorKind::Refused, why));
        }
        let at = view.globals();
        fields::write(runtime, at, id, value)
    }
}
