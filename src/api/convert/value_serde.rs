//! Serde's traits for [`Value`], so that it goes wherever a serde type does.
//!
//! Serde cannot tell a name from text, or a vector from a list. So a `Value` asks for a newtype with
//! a name of its own, and the runtime answers with an enum that says which sort of value follows.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use serde::de::value::{SeqDeserializer, U32Deserializer};
use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, Unexpected, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Value;
use super::data::Data;
use super::misfit::Misfit;
use super::reader::Reader;
use super::value::Seconds;
use crate::api::Entity;

pub(super) const NAME: &str = "$worldloom::Value";

/// Each value is in a form that the runtime takes back.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::None => serializer.serialize_none(),
            Value::Bool(flag) => flag.serialize(serializer),
            Value::Int(number) => number.serialize(serializer),
            Value::Float(number) => number.serialize(serializer),
            Value::Vec2(parts) => parts.serialize(serializer),
            Value::Vec3(parts) => parts.serialize(serializer),
            Value::Duration(length) => length.serialize(serializer),
            Value::NegativeDuration(length) => {
                serializer.collect_str(&format_args!("-{}", Seconds(*length)))
            }
            Value::Text(text) | Value::Name(text) => text.serialize(serializer),
            Value::Entity(entity) => entity.serialize(serializer),
            Value::Timer(timer) => timer.serialize(serializer),
            Value::Function { path, entity } => match path.contains('.') {
                true => (path, entity).serialize(serializer),
                false => path.serialize(serializer),
            },
            Value::List(list) => list.serialize(serializer),
            Value::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (AsKey(key), value)))
            }
            Value::Record(fields) => {
                serializer.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}

struct AsKey<'a>(&'a Value);

impl Serialize for AsKey<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Entity(entity) => entity.to_key().serialize(serializer),
            other => other.serialize(serializer),
        }
    }
}

/// From the runtime it is exact. From JSON a name is text, a vector a list and a map a record.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_newtype_struct(NAME, ValueVisitor)
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(variant_identifier)]
pub(super) enum Sort {
    None,
    Bool,
    Int,
    Float,
    Vec2,
    Vec3,
    Duration,
    NegativeDuration,
    Text,
    Name,
    Entity,
    Timer,
    Function,
    List,
    Map,
    Record,
}

/// Answers a [`Value`] that is being read.
pub(super) fn hand_over<'de, V: Visitor<'de>>(
    reader: Reader,
    visitor: V,
) -> Result<V::Value, Misfit> {
    let value = match reader {
        Reader::Value(value) => value,
        Reader::Name(_) => return tell(Sort::Name, reader, visitor),
        Reader::Unsigned(_) => return tell(Sort::Int, reader, visitor),
        Reader::Float(_) => return tell(Sort::Float, reader, visitor),
    };
    let sort = match value {
        Value::None => Sort::None,
        Value::Bool(_) => Sort::Bool,
        Value::Int(_) => Sort::Int,
        Value::Float(_) => Sort::Float,
        Value::Vec2(_) => Sort::Vec2,
        Value::Vec3(_) => Sort::Vec3,
        Value::Duration(_) => Sort::Duration,
        Value::Text(_) => Sort::Text,
        Value::Name(_) => Sort::Name,
        Value::Entity(_) => Sort::Entity,
        Value::Timer(_) => Sort::Timer,
        Value::List(_) => Sort::List,
        Value::Map(_) => Sort::Map,
        Value::Record(_) => Sort::Record,
        Value::NegativeDuration(length) => {
            let length = Value::Duration(*length);
            return tell(Sort::NegativeDuration, Reader::Value(&length), visitor);
        }
        Value::Function { path, entity } => {
            let entity = Value::from(*entity);
            let parts = [Reader::Name(path), Reader::Value(&entity)];
            return tell(
                Sort::Function,
                SeqDeserializer::new(parts.into_iter()),
                visitor,
            );
        }
    };
    tell(sort, reader, visitor)
}

pub(super) fn tell<'de, V: Visitor<'de>>(
    sort: Sort,
    content: impl Deserializer<'de, Error = Misfit>,
    visitor: V,
) -> Result<V::Value, Misfit> {
    visitor.visit_enum(Sorted(sort, content))
}

struct Sorted<D>(Sort, D);

impl<'de, D: Deserializer<'de, Error = Misfit>> EnumAccess<'de> for Sorted<D> {
    type Error = Misfit;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Misfit> {
        let sort = seed.deserialize(U32Deserializer::<Misfit>::new(self.0 as u32))?;
        Ok((sort, self))
    }
}

impl<'de, D: Deserializer<'de, Error = Misfit>> VariantAccess<'de> for Sorted<D> {
    type Error = Misfit;

    fn unit_variant(self) -> Result<(), Misfit> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Misfit> {
        seed.deserialize(self.1)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Misfit> {
        Err(de::Error::invalid_type(
            Unexpected::NewtypeVariant,
            &visitor,
        ))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        self.1.deserialize_any(visitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value of a world")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, sorted: A) -> Result<Value, A::Error> {
        let (sort, content) = sorted.variant()?;
        Ok(match sort {
            Sort::None => Value::None,
            Sort::Bool => Value::Bool(content.newtype_variant()?),
            Sort::Int => Value::Int(content.newtype_variant()?),
            Sort::Float => Value::Float(content.newtype_variant()?),
            Sort::Vec2 => Value::Vec2(content.newtype_variant()?),
            Sort::Vec3 => Value::Vec3(content.newtype_variant()?),
            Sort::Duration => Value::Duration(content.newtype_variant()?),
            Sort::NegativeDuration => Value::NegativeDuration(content.newtype_variant()?),
            Sort::Text => Value::Text(content.newtype_variant()?),
            Sort::Name => Value::Name(content.newtype_variant()?),
            Sort::Entity => Value::Entity(content.newtype_variant()?),
            Sort::Timer => Value::Timer(content.newtype_variant()?),
            Sort::Function => {
                let (path, entity) = content.newtype_variant()?;
                Value::Function { path, entity }
            }
            Sort::List => Value::List(content.newtype_variant()?),
            Sort::Map => Value::Map(content.struct_variant(&[], Entries(PhantomData))?),
            Sort::Record => Value::Record(content.struct_variant(&[], Entries(PhantomData))?),
        })
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, foreign: D) -> Result<Value, D::Error> {
        let mut data = Data::deserialize(foreign)?;
        data.sort_all_objects();
        Ok(from_data(data))
    }
}

struct Entries<K>(PhantomData<K>);

impl<'de, K: Deserialize<'de>> Visitor<'de> for Entries<K> {
    type Value = Vec<(K, Value)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

fn from_data(data: Data) -> Value {
    if data.is_object() {
        let known = (Entity::deserialize(&data).map(Value::Entity))
            .or_else(|_| Deserialize::deserialize(&data).map(Value::Timer))
            .or_else(|_| Duration::deserialize(&data).map(Value::Duration));
        if let Ok(known) = known {
            return known;
        }
    }
    match data {
        Data::Null => Value::None,
        Data::Bool(flag) => Value::Bool(flag),
        Data::Number(number) => match number.as_i64() {
            Some(whole) => Value::Int(whole),
            None => Value::Float(number.as_f64().unwrap_or(f64::NAN)),
        },
        Data::String(text) => Value::Text(text),
        Data::Array(list) => Value::List(list.into_iter().map(from_data).collect()),
        Data::Object(fields) => {
            let fields = fields.into_iter();
            Value::Record(fields.map(|(name, it)| (name, from_data(it))).collect())
        }
    }
}
