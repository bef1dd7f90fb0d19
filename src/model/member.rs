//! Fields, methods and messages.

use serde::Deserialize;

use super::form::ShortForm;
use super::{Form, OneOrMany, Raw, Spanned, Table, Text};

/// A typed value. Its default alone may stand for it: `hp = 100`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Field {
    /// A note for readers.
    pub doc: Option<Text>,
    /// An earlier name, or a list of them, so that old saves still find it.
    pub was: OneOrMany<String>,
    /// `bool`, `int`, `float`, `string`, `duration`, `vec2`, `vec3`, `entity`, `timer`, an enum,
    /// a record, a table, `prefab`, `prefab<C>`, `component`, `list<T>`, `map<K, T>` or `fn(T) -> R`. A default of the first five kinds implies it.
    #[serde(rename = "type")]
    pub type_name: Option<Text>,
    /// The value that it starts with; its type's zero if left out. With a `type` that is not
    /// `string`, text that starts with `=` is an expression.
    pub default: Option<Spanned<Raw>>,
    /// In a component: an expression over other fields, which it always equals.
    pub formula: Option<Text>,
    /// The least that it can hold.
    pub min: Option<Spanned<Raw>>,
    /// The most that it can hold.
    pub max: Option<Spanned<Raw>>,
    /// Whether every use has to give it a value.
    pub required: Option<Spanned<bool>>,
    /// Actions that run once the terminal's `set` has stored a value here.
    pub on_set: Option<Text>,
}

impl ShortForm for Field {
    type Short = Raw;

    fn from_short(default: Spanned<Raw>) -> Field {
        Field {
            default: Some(default),
            ..Field::default()
        }
    }
}

/// Actions that can be called, scheduled or typed as a command. The actions alone may stand for it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "cli", schemars(rename = "Function"))]
pub(crate) struct Method {
    /// A note for readers.
    pub doc: Option<Text>,
    /// An earlier name, or a list of them, so that old saves still find it.
    pub was: OneOrMany<String>,
    /// Each parameter's name and type, such as `"amount: int"`. The last ones may have defaults: `"n: int = 1"`.
    pub params: OneOrMany<String>,
    /// The type of its result. Every path must then end in `return`.
    pub returns: Option<Text>,
    /// Its actions. For a host function, the stand-in that runs where there is no game.
    #[serde(rename = "do")]
    pub actions: Option<Text>,
    /// Whether the game supplies this function.
    pub host: Option<Spanned<bool>>,
    /// Whether this host function leaves the world unchanged, so that guards may call it.
    pub pure: Option<Spanned<bool>>,
}

impl ShortForm for Method {
    type Short = String;

    fn from_short(actions: Text) -> Method {
        Method {
            actions: Some(actions),
            ..Method::default()
        }
    }
}

/// A kind of telegram.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Message {
    /// A note for readers.
    pub doc: Option<Text>,
    /// An earlier name, or a list of them, so that old saves still find it.
    pub was: OneOrMany<String>,
    /// What it carries. Handlers read these as `msg.level`.
    pub fields: Table<Form<Field>>,
    /// Whether the game sends or watches it, so that it needs no sender or handler here.
    pub host: Option<Spanned<bool>>,
}
