//! Declarations that have a short form beside their table.

use std::ops::Deref;

use super::Spanned;

/// A declaration in either form. It dereferences to the long one, which a short one is turned into.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Form<T> {
    pub long: T,
    /// It was written as a bare value, not as a table.
    pub is_short: bool,
}

/// A declaration for which one value may stand.
pub(crate) trait ShortForm {
    type Short;

    fn from_short(short: Spanned<Self::Short>) -> Self;
}

impl<T> Deref for Form<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.long
    }
}
