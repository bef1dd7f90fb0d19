//! Keeping serde data that is given before there is a world to judge it, as a telegram's fields are.

use serde::Serialize;
use serde::de::DeserializeOwned;
pub(in crate::api) use serde_json::Value as Data;

use super::{Serde, Value, reader};
use crate::api::Error;
use crate::program::FieldId;
use crate::value::Value as Held;

pub(in crate::api) type Values = Vec<(FieldId, Held)>;

pub(in crate::api) fn encode(given: impl Serialize) -> Result<Data, Error> {
    let mut data = serde_json::to_value(Serde(given)).map_err(Error::wrong_type)?;
    // Their order would otherwise depend on the features that the game gives serde_json.
    data.sort_all_objects();
    Ok(data)
}

pub(in crate::api) fn decode<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    reader::read(value)
}

/// The members of a struct or a map. `()` has none.
pub(in crate::api) fn members(
    data: &Data,
) -> Result<impl Iterator<Item = (&String, &Data)>, Error> {
    match data {
        Data::Object(_) | Data::Null => Ok(data.as_object().into_iter().flatten()),
        _ => Err(super::givens::not_fields()),
    }
}
