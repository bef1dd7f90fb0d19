//! The order in which keys are declared, which a JSON object does not keep.

use schemars::Schema;
use serde::de::value::Error;
use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};
use serde_json::{Value, json};

/// The keyword that lists a table's keys in that order.
pub(super) const KEY_ORDER: &str = "x-key-order";

/// A transform for the schema of a struct.
pub(in crate::model) fn note_order<T: DeserializeOwned>(schema: &mut Schema) {
    let mut keys: &[&str] = &[];
    // It fails, having told its keys.
    _ = T::deserialize(Probe(&mut keys));
    schema.insert(KEY_ORDER.to_owned(), json!(keys));
}

/// The fixed keys of a table as they are declared, each with its schema. Any that were added come last.
pub(crate) fn keys_in_order(table: &Value) -> Vec<(&String, &Value)> {
    let order = table[KEY_ORDER].as_array().map_or(&[][..], Vec::as_slice);
    let mut keys: Vec<_> = table["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .collect();
    keys.sort_by_key(|&(key, _)| order.iter().position(|it| it == key).unwrap_or(order.len()));
    keys
}

/// Has no data, and only notes which keys a struct asks for.
struct Probe<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("there is no data"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = keys;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
