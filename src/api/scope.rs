//! What it takes to turn the world's values into the game's, and back.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::time::Duration;

use super::identities::Identities;
use super::{Entity, Error, ErrorKind};
use crate::limits::Limits;
use crate::run::{Tag, View};
use crate::value::{EntityRef, Type};

#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub view: View<'a>,
    pub identities: &'a Identities,
    /// Entities that have been removed since the event being read.
    pub departed: Option<&'a BTreeMap<EntityRef, Tag>>,
    /// Elements and bytes that may still be copied. Shared lists can be far larger than they look.
    allowance: Cell<u64>,
}

/// Limits whose `steps` are all that one frame may copy out, to be shared by its scopes.
pub(super) fn for_a_frame(limits: Limits, view: View) -> Limits {
    Limits {
        steps: limits.steps_for(view.state.entities.count),
        steps_per_entity: 0,
        ..limits
    }
}

impl<'a> Scope<'a> {
    #[inline]
    pub fn new(view: View<'a>, identities: &'a Identities, limits: &Limits) -> Scope<'a> {
        Scope {
            view,
            identities,
            departed: None,
            allowance: Cell::new(limits.steps),
        }
    }

    pub fn charge(&self, amount: usize) -> Result<(), Error> {
        let too_large = || Error::new(ErrorKind::OutOfRange, "this value is too large to copy out");
        let left = self.allowance.get().checked_sub(amount as u64);
        self.allowance.set(left.ok_or_else(too_large)?);
        Ok(())
    }

    /// What may still be copied.
    pub fn allowance(&self) -> u64 {
        self.allowance.get()
    }

    /// The handle of an entity that exists.
    #[inline]
    pub fn existing(&self, reference: EntityRef) -> Entity {
        self.identities
            .entity(reference, self.view.state.entities.tag(reference))
    }

    /// `None` for `none`.
    #[inline]
    pub fn entity(&self, reference: EntityRef) -> Option<Entity> {
        if self.view.state.entities.exists(reference) {
            return Some(self.existing(reference));
        }
        Some(
            self.identities
                .entity(reference, *self.departed?.get(&reference)?),
        )
    }

    #[inline]
    pub fn reference(&self, entity: Entity) -> Result<EntityRef, Error> {
        self.identities.reference(self.view, entity)
    }

    pub fn reference_or_none(&self, entity: Option<Entity>) -> Result<EntityRef, Error> {
        entity.map_or(Ok(EntityRef::NONE), |entity| self.reference(entity))
    }

    pub fn units(&self, duration: Duration) -> Result<i64, Error> {
        let too_long = || {
            Error::new(
                ErrorKind::OutOfRange,
                format!("{duration:?} is too long a time"),
            )
        };
        self.view.program.clock.units(duration).ok_or_else(too_long)
    }

    pub fn duration(&self, units: i64) -> Duration {
        self.view.program.clock.duration(units)
    }

    pub fn mismatch(&self, ty: &Type) -> Error {
        let name = self.view.program.type_name(ty);
        Error::new(
            ErrorKind::WrongType,
            format!("a value of type `{name}` is needed"),
        )
    }
}
