//! Cloning into memory that is already there, so that a snapshot allocates nothing.

/// `Clone` for a struct, given all its fields. A derived `clone_from` would throw away every
/// buffer that the target has.
macro_rules! clone_in_place {
    (
        $name:ident $([$($arguments:tt)*] where [$($parameters:tt)*])?
        { $($(#[$condition:meta])* $field:ident),* $(,)? }
    ) => {
        impl$(<$($parameters)*>)? Clone for $name$(<$($arguments)*>)? {
            fn clone(&self) -> Self {
                $name { $($(#[$condition])* $field: self.$field.clone()),* }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $($(#[$condition])* self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(super) use clone_in_place;

/// What can be worked out again, and so is left out of a clone.
#[derive(Debug)]
pub(super) struct Cache<T>(pub Option<T>);

impl<T> Default for Cache<T> {
    fn default() -> Cache<T> {
        Cache(None)
    }
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Cache<T> {
        Cache(None)
    }
}
