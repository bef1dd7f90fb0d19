//! Between the game's handles and what they stand for in a running world.

use std::marker::PhantomData;

use super::handle::RuntimeId;
use super::{Entity, Error, ErrorKind, Field, Function, Timer};
use crate::program::FieldId;
use crate::run::{Tag, View};
use crate::value::{EntityRef, FunctionId};

pub(super) struct Identities {
    runtime: RuntimeId,
    era: u32,
}

impl Identities {
    pub fn new() -> Identities {
        Identities {
            runtime: RuntimeId::fresh(),
            era: 0,
        }
    }

    #[inline]
    fn check_own(&self, runtime: RuntimeId) -> Result<(), Error> {
        let foreign = || Error::new(ErrorKind::ForeignHandle, "this handle is another runtime's");
        (runtime == self.runtime).then_some(()).ok_or_else(foreign)
    }

    /// The handle of an entity, which may since have been removed.
    #[inline]
    pub fn entity(&self, reference: EntityRef, tag: Tag) -> Entity {
        Entity {
            runtime: self.runtime,
            identity: tag.0,
            reference: reference.0,
            era: self.era,
        }
    }

    #[inline]
    pub fn reference(&self, view: View, entity: Entity) -> Result<EntityRef, Error> {
        self.check_own(entity.runtime)?;
        let (entities, hint) = (&view.state.entities, EntityRef(entity.reference));
        let is_there = entities.exists(hint) && self.entity(hint, entities.tag(hint)) == entity;
        let stale = || Error::new(ErrorKind::StaleHandle, "this entity has been removed");
        is_there.then_some(hint).ok_or_else(stale)
    }

    pub fn timer(&self, id: u64) -> Timer {
        Timer {
            runtime: self.runtime,
            id,
            era: self.era,
        }
    }

    pub fn timer_id(&self, timer: Timer) -> Result<u64, Error> {
        self.check_own(timer.runtime)?;
        Ok(timer.id)
    }

    pub fn field<T>(&self, id: FieldId) -> Field<T> {
        Field {
            runtime: self.runtime,
            number: id.0,
            ty: PhantomData,
        }
    }

    #[inline]
    pub fn field_id<T>(&self, field: Field<T>) -> Result<FieldId, Error> {
        self.check_own(field.runtime)?;
        Ok(FieldId(field.number))
    }

    pub fn function(&self, id: FunctionId) -> Function {
        Function {
            runtime: self.runtime,
            number: id.0,
        }
    }

    pub fn function_id(&self, function: Function) -> Result<FunctionId, Error> {
        self.check_own(function.runtime)?;
        Ok(FunctionId(function.number))
    }
}
