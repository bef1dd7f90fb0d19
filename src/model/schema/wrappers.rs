//! The JSON Schemas of the model's wrappers, which cannot be derived.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::order::KEY_ORDER;
use crate::model::{
    Enum, EnumValue, Field, Form, Handler, List, Method, OneOrMany, Raw, Row, Spanned, Table,
};

/// Gives a wrapper a schema that stands in its place, with no definition of its own.
macro_rules! inline_schema {
    (<$($item:ident)?> $wrapper:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($item: JsonSchema)?> JsonSchema for $wrapper {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

inline_schema!(<T> Spanned<T>, |generator| generator.subschema_for::<T>());
inline_schema!(<T> List<T>, |generator| generator.subschema_for::<Vec<T>>());
inline_schema!(<T> Table<T>, |generator| json_schema!({
    "type": "object",
    "additionalProperties": generator.subschema_for::<T>(),
}));
inline_schema!(<T> OneOrMany<T>, |generator| json_schema!({
    "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()],
}));
inline_schema!(<> Raw, |_| json_schema!({
    "type": ["boolean", "number", "string", "array", "object"],
    // Without this, tombi's strict mode warns of every key.
    "additionalProperties": true,
}));
inline_schema!(<> Form<Field>, |generator| json_schema!({
    "anyOf": [{ "type": ["boolean", "number", "string"] }, generator.subschema_for::<Field>()],
}));
inline_schema!(<> Form<Method>, |generator| text_or::<Method>(generator));
inline_schema!(<> Form<Handler>, |generator| text_or::<Handler>(generator));
inline_schema!(<> Form<EnumValue>, |generator| text_or::<EnumValue>(generator));
inline_schema!(<> Form<Enum>, |generator| json_schema!({
    "anyOf": [
        { "type": "string" },
        generator.subschema_for::<Vec<Form<EnumValue>>>(),
        generator.subschema_for::<Enum>(),
    ],
}));
inline_schema!(<> Row, |generator| {
    let described = |mut schema: Schema, description: &str| {
        schema.insert("description".to_owned(), description.into());
        schema
    };
    let names = generator.subschema_for::<OneOrMany<String>>();
    let cells = generator.subschema_for::<Table<Raw>>();
    json_schema!({
        "type": "object",
        "properties": {
            "doc": described(json_schema!({ "type": "string" }), "A note for readers."),
            "was": described(names.clone(), "An earlier name, or a list of them, so that old saves still find it."),
            "extends": described(names, "Rows of the same table to start from, left to right."),
            "remove": described(cells.clone(), "What to take out of inherited lists and maps. It comes before `add`."),
            "add": described(cells, "What to put at the end of inherited lists, and into inherited maps."),
        },
        "additionalProperties": generator.subschema_for::<Raw>(),
        KEY_ORDER: ["doc", "was", "extends", "remove", "add"],
    })
});

fn text_or<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<T>()] })
}
