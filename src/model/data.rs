//! Enums, records and tables.

use serde::Deserialize;

use super::form::ShortForm;
use super::{Field, Form, OneOrMany, Raw, Spanned, Table, Text};

/// A type with a fixed set of values. Their list alone may stand for it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Enum {
    /// A note for readers.
    pub doc: Option<Text>,
    /// An earlier name, or a list of them, so that old saves still find it.
    pub was: OneOrMany<String>,
    /// Its values, in order. A field without a default starts at the first.
    pub values: OneOrMany<Form<EnumValue>>,
}

impl ShortForm for Enum {
    type Short = OneOrMany<Form<EnumValue>>;

    fn from_short(values: Spanned<Self::Short>) -> Enum {
        Enum {
            values: values.value.unwrap_or_default(),
            ..Enum::default()
        }
    }
}

/// One value of an enum. Its name alone may stand for it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(deny_unknown_fields)]
pub(crate) struct EnumValue {
    /// How it is written and printed.
    pub name: Text,
    /// A note for readers.
    #[serde(default)]
    pub doc: Option<Text>,
    /// An earlier name, or a list of them, so that old saves still find it.
    #[serde(default)]
    pub was: OneOrMany<String>,
}

impl ShortForm for EnumValue {
    type Short = String;

    fn from_short(name: Text) -> EnumValue {
        EnumValue {
            name,
            doc: None,
            was: OneOrMany::default(),
        }
    }
}

/// A type whose values have named fields, and are copied as numbers are.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Record {
    /// A note for readers.
    pub doc: Option<Text>,
    /// An earlier name, or a list of them, so that old saves still find it.
    pub was: OneOrMany<String>,
    /// What it holds, written as a component's fields are, but without `on_set`.
    pub fields: Table<Form<Field>>,
}

/// A type whose values are named rows of constant cells.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "cli", schemars(rename = "Table"))]
pub(crate) struct DataTable {
    /// A note for readers.
    pub doc: Option<Text>,
    /// An earlier name, or a list of them, so that old saves still find it.
    pub was: OneOrMany<String>,
    /// Its columns, with their types and defaults. Only one file may have them.
    pub fields: Table<Form<Field>>,
    /// Its rows, in order. Any file may add some.
    pub rows: Table<Row>,
}

/// The cells of a row, beside the keys in [`Row::KEYS`].
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(transparent)]
pub(crate) struct Row(pub Table<Raw>);

impl Row {
    /// No field of a table may have one of these names.
    pub const KEYS: [&str; 5] = ["extends", "add", "remove", "doc", "was"];
}
