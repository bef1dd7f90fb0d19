//! Between the world's values and any serde type, by way of serde_json's tree.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Data, json};

use super::error::look_up;
use super::scope::Scope;
use super::typed::{Convert, finite, write_map};
use super::{Entity, Error, ErrorKind, Serde, Timer};
use crate::program::{ComponentId, FieldId, Names, admission, lookup, types};
use crate::run::rules::derived;
use crate::state::Instance;
use crate::value::{EntityRef, Key, Type, Value};

pub(super) type Values = Vec<(FieldId, Value)>;

fn wrong(why: impl ToString) -> Error {
    Error::new(ErrorKind::WrongType, why.to_string())
}

#[inline]
fn within_range(refusal: Option<String>) -> Result<(), Error> {
    refusal.map_or(Ok(()), |why| Err(Error::new(ErrorKind::OutOfRange, why)))
}

pub(super) fn encode(given: impl Serialize) -> Result<Data, Error> {
    serde_json::to_value(Serde(given)).map_err(wrong)
}

pub(super) fn decode<T: DeserializeOwned>(data: &Data) -> Result<T, Error> {
    serde_path_to_error::deserialize(data).map_err(|error| match error.path().iter().len() {
        0 => wrong(error.inner()),
        _ => wrong(error.inner()).within(&error.path().to_string()),
    })
}

/// The members of a struct or a map. `()` has none.
pub(super) fn members(data: &Data) -> Result<impl Iterator<Item = (&String, &Data)>, Error> {
    match data {
        Data::Object(_) | Data::Null => Ok(data.as_object().into_iter().flatten()),
        _ => Err(wrong("fields must be given as a struct, a map or `()`")),
    }
}

impl Scope<'_> {
    pub fn export(&self, value: &Value) -> Result<Data, Error> {
        Ok(match value {
            Value::Bool(flag) => json!(flag),
            Value::Int(number) => json!(number),
            Value::Float(number) => json!(finite(*number)?),
            Value::Vec2(parts) => json!(parts),
            Value::Vec3(parts) => json!(parts),
            Value::Duration(units) => json!(self.duration(*units)),
            Value::Text(_) | Value::Enum(..) => Option::<String>::read(value, self)?.into(),
            Value::Entity(reference) => json!(self.entity(*reference)),
            Value::Timer(_) => json!(Option::<Timer>::read(value, self)?),
            Value::Fn(named) => json!(
                named
                    .function
                    .map(|id| &self.view.program[id].declared.name)
            ),
            Value::List(list) => {
                self.charge(list.len())?;
                let elements = list.iter().map(|element| self.export(element));
                elements.collect::<Result<Data, Error>>()?
            }
            Value::Record(id, values) => {
                self.charge(values.len())?;
                self.export_fields(&self.view.program[*id].fields, values)?
            }
            Value::Map(map) => {
                self.charge(map.len())?;
                let mut entries = serde_json::Map::new();
                for (key, element) in map.iter() {
                    if let Some(key) = self.export_key(key)? {
                        entries.insert(key, self.export(element)?);
                    }
                }
                entries.into()
            }
        })
    }

    /// An entity that has been removed is no longer a key.
    fn export_key(&self, key: &Key) -> Result<Option<String>, Error> {
        match *key {
            Key::Int(number) => Ok(Some(number.to_string())),
            Key::Entity(_, reference) => Ok(self.entity(reference).map(Entity::to_key)),
            Key::Text(_) | Key::Enum(..) => Option::<String>::read(&key.to_value(), self),
        }
    }

    pub fn export_fields(&self, fields: &Names<FieldId>, values: &[Value]) -> Result<Data, Error> {
        let entries = fields.names().zip(values);
        entries
            .map(|(name, value)| Ok((name, self.export(value)?)))
            .collect()
    }

    /// Durations and entities may also be text, as in a file. A `fn` may name a method of `owner`.
    pub fn import(
        &self,
        data: &Data,
        ty: &Type,
        owner: Option<ComponentId>,
    ) -> Result<Value, Error> {
        let program = self.view.program;
        match (ty, data) {
            // A float that is not finite has become null on its way here.
            (Type::Float, Data::Null) => f64::NAN.write(ty, self),
            (_, Data::Null) if types::has_none(program, ty) => Ok(types::zero(program, ty)),
            (Type::Duration, Data::String(text)) => program
                .clock
                .parse(text)
                .map(Value::Duration)
                .map_err(|_| self.mismatch(ty)),
            (Type::Entity, Data::String(name)) => self.find(name).map(Value::Entity),
            (Type::Fn(signature), Data::String(name)) => {
                let receiver = owner.map(|owner| (EntityRef::NONE, owner));
                lookup::function_value(program, name, signature, receiver).map_err(wrong)
            }
            (Type::Vec2 | Type::Vec3, Data::Object(parts)) => {
                let names = ["x", "y", "z"].get(..parts.len()).unwrap_or_default();
                let parts = names.iter().filter_map(|&name| parts.get(name).cloned());
                let parts: Vec<Data> = parts.collect();
                if parts.len() < names.len() {
                    return Err(self.mismatch(ty));
                }
                self.import(&parts.into(), ty, owner)
            }
            (Type::Vec2 | Type::Vec3, Data::Array(parts)) if parts.contains(&Data::Null) => {
                f64::NAN.write(ty, self)
            }
            (Type::List(element), Data::Array(all)) => {
                let elements = all.iter().map(|data| self.import(data, element, owner));
                Ok(Value::list(
                    elements.collect::<Result<Vec<Value>, Error>>()?,
                ))
            }
            (Type::Map(..), Data::Object(entries)) => {
                let entries = entries.iter().map(|(key, data)| (key.clone(), data));
                write_map(entries, ty, self, |data, element| {
                    self.import(data, element, owner)
                })
            }
            (&Type::Record(id), Data::Object(_)) => {
                let given = self.import_members(&program[id].fields, data, owner)?;
                admission::record(program, id, given).map_err(wrong)
            }
            (Type::Int, Data::Number(number)) if number.is_u64() && !number.is_i64() => {
                Err(Error::new(
                    ErrorKind::OutOfRange,
                    format!("{number} is too large for an `int`"),
                ))
            }
            (Type::Bool, _) => self.import_as::<bool>(data, ty),
            (Type::Int, _) => self.import_as::<i64>(data, ty),
            (Type::Float, _) => self.import_as::<f64>(data, ty),
            (Type::Vec2, _) => self.import_as::<[f64; 2]>(data, ty),
            (Type::Vec3, _) => self.import_as::<[f64; 3]>(data, ty),
            (Type::Text | Type::Enum(_) | Type::Prefab(_), _) => self.import_as::<String>(data, ty),
            (Type::Duration, _) => self.import_as::<Duration>(data, ty),
            (Type::Entity, _) => self.import_as::<Entity>(data, ty),
            (Type::Timer, _) => self.import_as::<Option<Timer>>(data, ty),
            _ => Err(self.mismatch(ty)),
        }
    }

    fn import_as<'d, T: Convert + Deserialize<'d>>(
        &self,
        data: &'d Data,
        ty: &Type,
    ) -> Result<Value, Error> {
        T::deserialize(data)
            .map_err(|_| self.mismatch(ty))?
            .write(ty, self)
    }

    /// Values for some of a component's or a message's fields, each within its constant bounds.
    pub fn import_fields(&self, fields: &Names<FieldId>, data: &Data) -> Result<Values, Error> {
        self.import_members(fields, data, None)
    }

    /// A record's fields belong to no component, so they come with that of what holds the record.
    fn import_members(
        &self,
        fields: &Names<FieldId>,
        data: &Data,
        holder: Option<ComponentId>,
    ) -> Result<Values, Error> {
        let import = |(name, data): (&String, &Data)| {
            let id = look_up(fields, "field", name)?;
            let field = &self.view.program[id];
            self.check_writable(id)?;
            let value = self.import(data, &field.ty, field.owner.component().or(holder));
            let value = value.map_err(|error| error.within(name))?;
            within_range(admission::range_refusal(self.view.program, field, &value))?;
            Ok((id, value))
        };
        members(data)?.map(import).collect()
    }

    /// As [`Scope::import_fields`], where every required one must be given.
    pub fn import_all_fields(&self, fields: &Names<FieldId>, data: &Data) -> Result<Values, Error> {
        let values = self.import_fields(fields, data)?;
        let refusal = admission::unfilled(self.view.program, fields.ids(), &values);
        refusal.map(wrong).map_or(Ok(values), Err)
    }

    #[inline]
    pub fn check_writable(&self, id: FieldId) -> Result<(), Error> {
        let refusal = admission::formula_refusal(&self.view.program[id]);
        refusal.map_or(Ok(()), |why| Err(Error::new(ErrorKind::Refused, why)))
    }

    /// Against the range as it is now.
    #[inline]
    pub fn check_range(&self, at: Instance, id: FieldId, value: &Value) -> Result<(), Error> {
        within_range(derived::range_refusal(self.view, at, id, value))
    }

    pub fn find(&self, name: &str) -> Result<EntityRef, Error> {
        self.view.find(name).ok_or_else(|| {
            Error::unknown(
                "entity",
                name,
                self.view.some_names().iter().map(String::as_str),
            )
        })
    }
}
