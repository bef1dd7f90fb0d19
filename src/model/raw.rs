//! Values whose type only the checker knows.

use serde::Deserialize;

use super::{Entry, Spanned, Table};

/// A default, a field's value, an argument or a delay, as it was written.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename = "$shape")]
pub(crate) enum Raw {
    Bool(bool),
    Int(i64),
    /// It may be infinite or NaN.
    Float(f64),
    /// A string, or a bare word in RON.
    Text(String),
    List(Box<[Spanned<Raw>]>),
    Table(Table<Raw>),
    /// RON's `()`: an empty list or an empty table.
    Empty,
    /// RON's `None`, whose meaning depends on the type.
    None,
}

impl Raw {
    pub fn as_list(&self) -> Option<&[Spanned<Raw>]> {
        match self {
            Raw::List(items) => Some(items),
            Raw::Empty => Some(&[]),
            _ => None,
        }
    }

    pub fn as_table(&self) -> Option<&[Entry<Raw>]> {
        match self {
            Raw::Table(table) => Some(table),
            Raw::Empty => Some(&[]),
            _ => None,
        }
    }
}
