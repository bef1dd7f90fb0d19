//! Finding out what a serde type asks for, without making a value of it.
//!
//! A probe leads the type's `Deserialize` along one path, and fails there with what was asked for. So
//! no value has to be made up, which a type such as `NonZeroU8` could refuse.

use std::fmt::{self, Display};

use serde::Deserializer;
use serde::de::value::StrDeserializer;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

use super::reader::Key;
use super::{Value, value_serde};

type Names = &'static [&'static str];

/// What a type asks for, at one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::api) enum Form {
    Bool,
    Int,
    F32,
    F64,
    Text,
    /// `()`, a unit struct, or a variant with no data.
    Unit,
    Option,
    Sequence,
    Tuple(usize),
    Map,
    Struct(&'static str, Names),
    Enum(&'static str, Names),
    /// A variant with data.
    Variant,
    /// It takes whatever comes, or refused something on the way here.
    Unknown,
}

/// A way into a type.
pub(in crate::api) enum Step {
    /// What an option holds, the first element of a sequence or a tuple, or a map's key.
    First,
    /// The value that a map or a struct has under this key.
    Value(Value),
    Variant(String),
}

/// What one type asks for at the end of a path.
pub(in crate::api) type Probe = fn(&[Step]) -> Form;

#[inline]
pub(in crate::api) fn probe<T: DeserializeOwned>(path: &[Step]) -> Form {
    T::deserialize(Guide(path)).err().unwrap_or(Form::Unknown)
}

#[inline]
pub(super) fn field_names<T: DeserializeOwned>() -> Names {
    match probe::<T>(&[]) {
        Form::Struct(_, names) => names,
        _ => &[],
    }
}

impl Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Form::Bool => "a `bool`",
            Form::Int => "an integer",
            Form::F32 | Form::F64 => "a float",
            Form::Text => "text",
            Form::Unit => "`()`",
            Form::Option => "an `Option`",
            Form::Sequence => "a sequence",
            Form::Tuple(length) => return write!(f, "a tuple of {length}"),
            Form::Map => "a map",
            Form::Struct(name, _) | Form::Enum(name, _) => return write!(f, "`{name}`"),
            Form::Variant => "a variant with data",
            Form::Unknown => "any value",
        })
    }
}

impl std::error::Error for Form {}

impl de::Error for Form {
    fn custom<T: Display>(_: T) -> Form {
        Form::Unknown
    }
}

#[derive(Clone, Copy)]
struct Guide<'p>(&'p [Step]);

impl<'p> Guide<'p> {
    /// Fails with `form` if the path ends here.
    #[inline]
    fn enter(self, form: Form) -> Result<Inside<'p>, Form> {
        let (step, rest) = self.0.split_first().ok_or(form)?;
        Ok(Inside {
            step,
            rest: Guide(rest),
            has_begun: false,
        })
    }
}

macro_rules! leaves {
    ($($form:ident: $($method:ident)*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Form> {
            Err(Form::$form)
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Guide<'_> {
    type Error = Form;

    leaves! {
        Bool: deserialize_bool;
        Int: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128;
        Int: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128;
        F32: deserialize_f32;
        F64: deserialize_f64;
        Text: deserialize_char deserialize_str deserialize_string;
        Unit: deserialize_unit;
        Unknown: deserialize_any deserialize_ignored_any deserialize_identifier;
        Unknown: deserialize_bytes deserialize_byte_buf;
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, _: V) -> Result<V::Value, Form> {
        Err(Form::Unit)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Form> {
        visitor.visit_some(self.enter(Form::Option)?.rest)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Form> {
        match name {
            value_serde::NAME => Err(Form::Unknown),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Form> {
        visitor.visit_seq(self.enter(Form::Sequence)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Form> {
        visitor.visit_seq(self.enter(Form::Tuple(length))?)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Form> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Form> {
        visitor.visit_map(self.enter(Form::Map)?)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Form> {
        visitor.visit_map(self.enter(Form::Struct(name, fields))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Form> {
        visitor.visit_enum(self.enter(Form::Enum(name, variants))?)
    }
}

/// A compound that has only what the next step leads to.
struct Inside<'p> {
    step: &'p Step,
    rest: Guide<'p>,
    has_begun: bool,
}

impl Inside<'_> {
    /// A type that swallows an error and asks again is stopped here.
    fn begin(&mut self) -> Result<(), Form> {
        match std::mem::replace(&mut self.has_begun, true) {
            true => Err(Form::Unknown),
            false => Ok(()),
        }
    }
}

impl<'de> SeqAccess<'de> for Inside<'_> {
    type Error = Form;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Form> {
        self.begin()?;
        seed.deserialize(self.rest).map(Some)
    }
}

impl<'de> MapAccess<'de> for Inside<'_> {
    type Error = Form;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Form> {
        self.begin()?;
        match self.step {
            Step::Value(key) => seed.deserialize(Key(key)).or(Err(Form::Unknown)),
            _ => seed.deserialize(self.rest),
        }
        .map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Form> {
        seed.deserialize(self.rest)
    }
}

impl<'de> EnumAccess<'de> for Inside<'_> {
    type Error = Form;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Form> {
        let Step::Variant(name) = self.step else {
            return Err(Form::Unknown);
        };
        Ok((seed.deserialize(StrDeserializer::<Form>::new(name))?, self))
    }
}

impl<'de> VariantAccess<'de> for Inside<'_> {
    type Error = Form;

    fn unit_variant(self) -> Result<(), Form> {
        Err(Form::Unit)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, _: S) -> Result<S::Value, Form> {
        Err(Form::Variant)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, _: V) -> Result<V::Value, Form> {
        Err(Form::Variant)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: Names, _: V) -> Result<V::Value, Form> {
        Err(Form::Variant)
    }
}
