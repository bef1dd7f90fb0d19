//! Handles that the game keeps.

use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::program::FieldId;
use crate::value::EntityRef;

/// Tells one runtime's handles from another's. It never reaches a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuntimeId(u32);

impl RuntimeId {
    pub(crate) fn fresh() -> RuntimeId {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        RuntimeId(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// An entity of one runtime. Once the entity is removed, the handle never names another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity {
    pub(crate) runtime: RuntimeId,
    pub(crate) reference: EntityRef,
}

/// A component's field, found once and read as a `T`.
pub struct Field<T> {
    pub(crate) runtime: RuntimeId,
    pub(crate) id: FieldId,
    pub(crate) ty: PhantomData<fn() -> T>,
}

impl<T> Clone for Field<T> {
    fn clone(&self) -> Field<T> {
        *self
    }
}

impl<T> Copy for Field<T> {}

impl<T> fmt::Debug for Field<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Field").field(&self.id.0).finish()
    }
}
