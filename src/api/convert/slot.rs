//! A serializer for anything that takes atoms, sequences and tables, which is all that a world has.

use std::borrow::Cow;
use std::convert::Infallible;
use std::marker::PhantomData;

use serde::ser::{self, Serialize, Serializer};
use serde_json::value::Serializer as Recorder;

use super::misfit::Misfit;
use super::{Serde, data::Data};
use crate::api::Error;

/// With serde_json's feature `arbitrary_precision`, which any crate of a game may turn on, a number
/// is a struct of this name that holds its digits.
const JSON_NUMBER: &str = "$serde_json::private::Number";

#[derive(Clone, Copy)]
pub(super) enum Atom<'a> {
    /// `None` or `()`.
    Nothing,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(&'a str),
    /// A variant with no data, after its position in its enum.
    Variant(u32, &'static str),
}

impl<'a> Atom<'a> {
    /// What it is as a key.
    pub fn text(self) -> Result<Cow<'a, str>, Error> {
        Ok(match self {
            Atom::Text(text) | Atom::Variant(_, text) => text.into(),
            Atom::Bool(flag) => flag.to_string().into(),
            Atom::Int(number) => number.to_string().into(),
            Atom::Float(number) if number.is_finite() => format!("{number:?}").into(),
            Atom::Float(_) | Atom::Nothing => return Err(no_key()),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Sequence,
    /// A struct or a map.
    Table,
}

/// A place that a value is serialized into.
pub(super) trait Slot: Sized {
    type Filled;
    type Open: Open<Filled = Self::Filled>;

    fn atom(self, atom: Atom) -> Result<Self::Filled, Error>;

    fn open(self, kind: Kind) -> Result<Self::Open, Error>;

    #[inline]
    fn fill(self, value: &(impl Serialize + ?Sized)) -> Result<Self::Filled, Error> {
        value.serialize(Filling(self)).map_err(|misfit| misfit.0)
    }
}

/// A slot that is being given a sequence or a table. In a table each value comes after a name or a key.
pub(super) trait Open {
    type Filled;

    fn name(&mut self, name: &str) -> Result<(), Error>;

    fn key(&mut self, key: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        AsText(&mut |name| self.name(name)).fill(key)
    }

    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Error>;

    fn close(self) -> Result<Self::Filled, Error>;
}

/// What a slot that takes only atoms opens into.
pub(super) struct Never<T>(Infallible, PhantomData<T>);

impl<T> Open for Never<T> {
    type Filled = T;

    fn name(&mut self, _: &str) -> Result<(), Error> {
        match self.0 {}
    }

    fn value(&mut self, _: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        match self.0 {}
    }

    fn close(self) -> Result<T, Error> {
        match self.0 {}
    }
}

/// Hands on a key as text.
pub(super) struct AsText<'a>(pub &'a mut dyn FnMut(&str) -> Result<(), Error>);

fn no_key() -> Error {
    Error::wrong_type("a key must be text, a name, an integer or an `Entity`")
}

impl Slot for AsText<'_> {
    type Filled = ();
    type Open = Never<()>;

    fn atom(self, atom: Atom) -> Result<(), Error> {
        self.0(&atom.text()?)
    }

    fn open(self, _: Kind) -> Result<Never<()>, Error> {
        Err(no_key())
    }
}

struct Filling<S>(S);

type Name = &'static str;

macro_rules! atoms {
    ($($method:ident($($arg:tt: $ty:ty),*) => $atom:expr;)*) => {$(
        #[inline]
        fn $method(self, $($arg: $ty),*) -> Result<S::Filled, Misfit> {
            Ok(self.0.atom($atom)?)
        }
    )*};
}

macro_rules! compounds {
    ($($compound:ident = $method:ident($($ty:ty),*) => $kind:ident;)*) => {$(
        type $compound = Filling<S::Open>;

        #[inline]
        fn $method(self, $(_: $ty),*) -> Result<Filling<S::Open>, Misfit> {
            Ok(Filling(self.0.open(Kind::$kind)?))
        }
    )*};
}

impl<S: Slot> Serializer for Filling<S> {
    type Ok = S::Filled;
    type Error = Misfit;
    type SerializeStruct = Struct<S>;
    type SerializeTupleVariant = Recording<S, <Recorder as Serializer>::SerializeTupleVariant>;
    type SerializeStructVariant = Recording<S, <Recorder as Serializer>::SerializeStructVariant>;

    atoms! {
        serialize_bool(flag: bool) => Atom::Bool(flag);
        serialize_i8(number: i8) => Atom::Int(number.into());
        serialize_i16(number: i16) => Atom::Int(number.into());
        serialize_i32(number: i32) => Atom::Int(number.into());
        serialize_i64(number: i64) => Atom::Int(number.into());
        serialize_i128(number: i128) => Atom::Int(number);
        serialize_u8(number: u8) => Atom::Int(number.into());
        serialize_u16(number: u16) => Atom::Int(number.into());
        serialize_u32(number: u32) => Atom::Int(number.into());
        serialize_u64(number: u64) => Atom::Int(number.into());
        serialize_u128(number: u128) => Atom::Int(number.try_into().map_err(Error::wrong_type)?);
        serialize_f32(number: f32) => Atom::Float(number.into());
        serialize_f64(number: f64) => Atom::Float(number);
        serialize_char(letter: char) => Atom::Text(letter.encode_utf8(&mut [0; 4]));
        serialize_str(text: &str) => Atom::Text(text);
        serialize_none() => Atom::Nothing;
        serialize_unit() => Atom::Nothing;
        serialize_unit_struct(_: Name) => Atom::Nothing;
        serialize_unit_variant(_: Name, at: u32, name: Name) => Atom::Variant(at, name);
    }

    compounds! {
        SerializeSeq = serialize_seq(Option<usize>) => Sequence;
        SerializeTuple = serialize_tuple(usize) => Sequence;
        SerializeTupleStruct = serialize_tuple_struct(Name, usize) => Sequence;
        SerializeMap = serialize_map(Option<usize>) => Table;
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<S::Filled, Misfit> {
        self.collect_seq(bytes)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Filled, Misfit> {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: Name,
        value: &T,
    ) -> Result<S::Filled, Misfit> {
        value.serialize(self)
    }

    #[inline]
    fn serialize_struct(self, name: Name, _: usize) -> Result<Struct<S>, Misfit> {
        Ok(match name {
            JSON_NUMBER => Struct::Number(self.0, String::new()),
            _ => Struct::Open(self.0.open(Kind::Table)?),
        })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Filled, Misfit> {
        self.collect_map([(variant, value)])
    }

    fn serialize_tuple_variant(
        self,
        name: Name,
        at: u32,
        variant: Name,
        length: usize,
    ) -> Result<Self::SerializeTupleVariant, Misfit> {
        let recorder = Recorder.serialize_tuple_variant(name, at, variant, length);
        Ok(Recording(self.0, recorder.map_err(Error::wrong_type)?))
    }

    fn serialize_struct_variant(
        self,
        name: Name,
        at: u32,
        variant: Name,
        length: usize,
    ) -> Result<Self::SerializeStructVariant, Misfit> {
        let recorder = Recorder.serialize_struct_variant(name, at, variant, length);
        Ok(Recording(self.0, recorder.map_err(Error::wrong_type)?))
    }
}

macro_rules! sequences {
    ($($compound:ident::$method:ident;)*) => {$(
        impl<O: Open> ser::$compound for Filling<O> {
            type Ok = O::Filled;
            type Error = Misfit;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Misfit> {
                Ok(self.0.value(value)?)
            }

            #[inline]
            fn end(self) -> Result<O::Filled, Misfit> {
                Ok(self.0.close()?)
            }
        }
    )*};
}

sequences! {
    SerializeSeq::serialize_element;
    SerializeTuple::serialize_element;
    SerializeTupleStruct::serialize_field;
}

impl<O: Open> ser::SerializeMap for Filling<O> {
    type Ok = O::Filled;
    type Error = Misfit;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Misfit> {
        Ok(self.0.key(key)?)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Misfit> {
        Ok(self.0.value(value)?)
    }

    fn end(self) -> Result<O::Filled, Misfit> {
        Ok(self.0.close()?)
    }
}

enum Struct<S: Slot> {
    Open(S::Open),
    /// A [`JSON_NUMBER`].
    Number(S, String),
}

impl<S: Slot> ser::SerializeStruct for Struct<S> {
    type Ok = S::Filled;
    type Error = Misfit;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: Name,
        value: &T,
    ) -> Result<(), Misfit> {
        match self {
            Struct::Open(open) => open.name(name).and_then(|()| open.value(value))?,
            Struct::Number(_, digits) => *digits = text_of(value)?,
        }
        Ok(())
    }

    #[inline]
    fn end(self) -> Result<S::Filled, Misfit> {
        Ok(match self {
            Struct::Open(open) => open.close()?,
            Struct::Number(slot, digits) => slot.atom(number(&digits)?)?,
        })
    }
}

#[cold]
fn text_of(value: &(impl Serialize + ?Sized)) -> Result<String, Error> {
    let mut kept = String::new();
    let mut keep = |text: &str| {
        kept.push_str(text);
        Ok(())
    };
    AsText(&mut keep).fill(value)?;
    Ok(kept)
}

fn number(digits: &str) -> Result<Atom<'static>, Error> {
    let float = |_| digits.parse().map(Atom::Float).map_err(Error::wrong_type);
    digits.parse().map(Atom::Int).or_else(float)
}

/// A variant with several values. It is a table of one entry, which is known only at its end.
struct Recording<S, R>(S, R);

macro_rules! recordings {
    ($($compound:ident($($key:ident)?);)*) => {$(
        impl<S: Slot, R: ser::$compound<Ok = Data>> ser::$compound for Recording<S, R> {
            type Ok = S::Filled;
            type Error = Misfit;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), Misfit> {
                Ok(self.1.serialize_field($($key,)? &Serde(value)).map_err(Error::wrong_type)?)
            }

            fn end(self) -> Result<S::Filled, Misfit> {
                let mut data = self.1.end().map_err(Error::wrong_type)?;
                data.sort_all_objects();
                Ok(self.0.fill(&data)?)
            }
        }
    )*};
}

recordings! {
    SerializeTupleVariant();
    SerializeStructVariant(key);
}
