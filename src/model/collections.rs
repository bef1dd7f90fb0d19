//! Named things and lists, in written order. Empty ones allocate nothing.

use std::ops::Deref;

use super::Spanned;
use crate::diagnostic::Span;

/// Names and what they stand for. No name is there twice. It dereferences to its entries.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table<T> {
    pub entries: Box<[Entry<T>]>,
    /// Something else was written here, and reported: the names that were meant are unknown.
    pub is_broken: bool,
}

/// One name in a [`Table`]. It keeps its name even if its value is broken.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry<T> {
    pub name: String,
    /// The key, with its quotes if it has any.
    pub span: Span,
    pub value: Spanned<T>,
}

impl<T> Entry<T> {
    /// Whether it only stands in for a key that was written outside its table, and reported.
    pub fn is_stand_in(&self) -> bool {
        self.value.value.is_none() && self.value.span == self.span
    }
}

/// A list, where a single item may also stand alone. It dereferences to its items.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OneOrMany<T> {
    pub items: Box<[Spanned<T>]>,
}

/// A list that is written as one. It dereferences to its items; anything else that was written
/// in its place is one broken item.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct List<T> {
    pub items: Box<[Spanned<T>]>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table {
            entries: Box::default(),
            is_broken: false,
        }
    }
}

/// Lets a collection be used as a slice.
macro_rules! slice_of {
    ($collection:ident, $field:ident, $item:ident) => {
        impl<T> Deref for $collection<T> {
            type Target = [$item<T>];

            fn deref(&self) -> &Self::Target {
                &self.$field
            }
        }

        impl<'a, T> IntoIterator for &'a $collection<T> {
            type Item = &'a $item<T>;
            type IntoIter = std::slice::Iter<'a, $item<T>>;

            fn into_iter(self) -> Self::IntoIter {
                self.$field.iter()
            }
        }
    };
}

slice_of!(Table, entries, Entry);
slice_of!(OneOrMany, items, Spanned);
slice_of!(List, items, Spanned);

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        let items = Box::default();
        OneOrMany { items }
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        let items = Box::default();
        List { items }
    }
}
