//! Reading values as any serde type.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::time::Duration;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserializer, Serialize, forward_to_deserialize_any};

use super::Value;
use super::misfit::Misfit;
use super::parts::Parts;
use super::typed::{finite, narrow};
use super::value_serde::{self, Sort};
use crate::api::Error;
use crate::api::fields::at_base;
use crate::api::scope::Scope;
use crate::program::FieldId;
use crate::state::Instance;
use crate::value::Value as Held;

/// Something that a value is read from when its turn comes.
pub(in crate::api) trait Source {
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Misfit>;
}

#[inline]
pub(in crate::api) fn read<T: DeserializeOwned>(source: impl Source) -> Result<T, Error> {
    source.read(PhantomData).map_err(|misfit| misfit.0)
}

/// Reads named values as a struct or a map.
#[inline]
pub(in crate::api) fn read_fields<'n, T: DeserializeOwned>(
    fields: impl Iterator<Item = (&'n str, impl Source)>,
) -> Result<T, Error> {
    T::deserialize(Fields::new(fields)).map_err(|misfit| misfit.0)
}

impl Source for Reader<'_> {
    #[inline]
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Misfit> {
        seed.deserialize(self)
    }
}

impl Source for &Value {
    #[inline]
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Misfit> {
        seed.deserialize(Reader::Value(self))
    }
}

impl Source for (&Scope<'_>, &Held) {
    #[inline(always)]
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Misfit> {
        let (scope, held) = self;
        match Scope::export_plain(held) {
            // It owns nothing, and the compiler would not see through a call to drop it.
            Some(plain) => seed.deserialize(Reader::Value(&ManuallyDrop::new(plain))),
            None => read_other(scope, held, seed),
        }
    }
}

fn read_other<'de, S: DeserializeSeed<'de>>(
    scope: &Scope,
    held: &Held,
    seed: S,
) -> Result<S::Value, Misfit> {
    let exported;
    seed.deserialize(match held {
        Held::Enum(..) => (scope.text(held)?).map_or(Reader::Value(&Value::None), Reader::Name),
        _ => {
            exported = scope.export(held)?;
            Reader::Value(&exported)
        }
    })
}

/// A field in a row, which is loaded only when it is asked for.
pub(in crate::api) struct Stored<'a> {
    pub scope: &'a Scope<'a>,
    pub at: Instance,
    pub id: FieldId,
    /// Whether its base is wanted.
    pub is_base: bool,
}

impl Source for Stored<'_> {
    #[inline(always)]
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Misfit> {
        let (scope, view) = (self.scope, self.scope.view);
        let mut field = view.layout.field(self.id);
        if self.is_base {
            field = at_base(field);
        }
        let Some(scalar) = view.program[self.id].ty.scalar() else {
            return read_other(scope, &scope.copy_field(self.at, field)?, seed);
        };
        let words = &view.state.heap.words()[self.at.address() + field.offset..];
        let held = ManuallyDrop::new(Held::from_words(scalar, |part| words[part]));
        (scope, &*held).read(seed)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Reader<'a> {
    Value(&'a Value),
    /// As [`Value::Name`], with nothing copied.
    Name(&'a str),
    /// The parts of a value.
    Unsigned(u64),
    Float(f64),
}

impl<'a> Reader<'a> {
    #[inline]
    fn text(self) -> Option<&'a str> {
        match self {
            Reader::Name(name) => Some(name),
            Reader::Value(Value::Text(text) | Value::Name(text)) => Some(text),
            Reader::Value(Value::Function { path, .. }) => path.rsplit('.').next(),
            _ => None,
        }
    }
}

impl<'de> IntoDeserializer<'de, Misfit> for Reader<'_> {
    type Deserializer = Self;

    #[inline]
    fn into_deserializer(self) -> Self {
        self
    }
}

#[inline]
fn visit_all<'a, 'de, V: Visitor<'de>>(
    elements: impl Iterator<Item = Reader<'a>>,
    visitor: V,
) -> Result<V::Value, Misfit> {
    SeqDeserializer::new(elements).deserialize_any(visitor)
}

#[inline]
fn visit_parts<'de, T: Serialize + DeserializeOwned, V: Visitor<'de>>(
    whole: &T,
    visitor: V,
) -> Result<V::Value, Misfit> {
    visitor.visit_map(Fields::new(Parts::split(whole)?.entries()))
}

fn record<'de>(fields: &[(String, Value)]) -> impl MapAccess<'de, Error = Misfit> {
    Fields::new(fields.iter().map(|(name, value)| (name.as_str(), value)))
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Misfit;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        let value = match self {
            Reader::Value(value) => value,
            Reader::Name(name) => return visitor.visit_str(name),
            Reader::Unsigned(number) => return visitor.visit_u64(number),
            Reader::Float(number) => return visitor.visit_f64(finite(number)?),
        };
        match value {
            Value::None => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Int(number @ 0..) => visitor.visit_u64(number.unsigned_abs()),
            Value::Int(number) => visitor.visit_i64(*number),
            Value::Float(number) => visitor.visit_f64(finite(*number)?),
            Value::Vec2(parts) => visit_all(parts.iter().copied().map(Reader::Float), visitor),
            Value::Vec3(parts) => visit_all(parts.iter().copied().map(Reader::Float), visitor),
            Value::Duration(length) => visit_parts(length, visitor),
            Value::NegativeDuration(_) => visit_parts(&Duration::ZERO, visitor),
            Value::Entity(entity) => visit_parts(entity, visitor),
            Value::Timer(timer) => visit_parts(timer, visitor),
            Value::Text(_) | Value::Name(_) | Value::Function { .. } => {
                visitor.visit_str(self.text().unwrap_or_default())
            }
            Value::List(list) => visit_all(list.iter().map(Reader::Value), visitor),
            Value::Map(entries) => map(entries).deserialize_any(visitor),
            Value::Record(fields) => visitor.visit_map(record(fields)),
        }
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self {
            Reader::Float(number) | Reader::Value(&Value::Float(number)) => {
                visitor.visit_f32(narrow(finite(number)?)?)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self {
            Reader::Value(Value::None) => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match name {
            value_serde::NAME => value_serde::hand_over(self, visitor),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match (self.text(), self) {
            (Some(name), _) => visitor.visit_enum(StrDeserializer::new(name)),
            (_, Reader::Value(Value::None)) => visitor.visit_enum(StrDeserializer::new("none")),
            (_, Reader::Value(Value::Map(entries))) if entries.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(map(entries)))
            }
            (_, Reader::Value(Value::Record(fields))) if fields.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(record(fields)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier
    }
}

fn map<'de>(
    entries: &[(Value, Value)],
) -> MapDeserializer<'de, impl Iterator<Item = (Key<'_>, Reader<'_>)>, Misfit> {
    MapDeserializer::new(
        entries
            .iter()
            .map(|(key, value)| (Key(key), Reader::Value(value))),
    )
}

/// A map's key. It is text to a type that asks for nothing else, as JSON needs.
#[derive(Clone, Copy)]
pub(super) struct Key<'a>(pub &'a Value);

impl<'de> IntoDeserializer<'de, Misfit> for Key<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! parsed_keys {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
            let reader = Reader::Value(self.0);
            match reader.text().and_then(|text| text.parse().ok()) {
                Some(parsed) => visitor.$visit(parsed),
                None => reader.$method(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Key<'_> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0 {
            Value::Int(number) => visitor.visit_string(number.to_string()),
            Value::Entity(entity) => visitor.visit_string(entity.to_key()),
            other => Reader::Value(other).deserialize_any(visitor),
        }
    }

    parsed_keys! {
        deserialize_bool visit_bool deserialize_f32 visit_f32 deserialize_f64 visit_f64
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32
        deserialize_i64 visit_i64 deserialize_i128 visit_i128
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32
        deserialize_u64 visit_u64 deserialize_u128 visit_u128
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match name {
            value_serde::NAME => value_serde::hand_over(Reader::Value(self.0), visitor),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        Reader::Value(self.0).deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        Reader::Value(self.0).deserialize_enum(name, variants, visitor)
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map identifier
        ignored_any
    }
}

/// Named values. An error says which it is about.
struct Fields<'n, I, S> {
    rest: I,
    next: Option<(&'n str, S)>,
}

impl<'n, I: Iterator<Item = (&'n str, S)>, S> Fields<'n, I, S> {
    #[inline]
    fn new(rest: I) -> Self {
        Fields { rest, next: None }
    }
}

impl<'n, 'de, I: Iterator<Item = (&'n str, S)>, S: Source> MapAccess<'de> for Fields<'n, I, S> {
    type Error = Misfit;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Misfit> {
        self.next = self.rest.next();
        let name = self.next.as_ref().map(|(name, _)| Reader::Name(name));
        name.map(|name| seed.deserialize(name)).transpose()
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Misfit> {
        let next = self.next.take();
        let (name, source) =
            next.ok_or_else(|| Error::wrong_type("a value needs its key first"))?;
        source.read(seed).map_err(|misfit| misfit.within(name))
    }
}

impl<'n, 'de, I: Iterator<Item = (&'n str, S)>, S: Source> Deserializer<'de> for Fields<'n, I, S> {
    type Error = Misfit;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_map(self)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_some(self)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match name {
            value_serde::NAME => value_serde::tell(Sort::Record, self, visitor),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        visitor.visit_enum(MapAccessDeserializer::new(self))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf seq
        tuple tuple_struct map struct identifier ignored_any
    }
}
