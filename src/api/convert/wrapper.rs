//! A serde type where a [`ValueType`](super::ValueType) is wanted.

use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::Value as Data;

/// Any serde type as a [`ValueType`](crate::ValueType), such as a map that is keyed by integers or by
/// [`Entity`](crate::Entity). A type of the game's own can be a [`SerdeType`](crate::SerdeType) instead.
///
/// It is converted as by [`Runtime::extract`](crate::Runtime::extract), and has both `Serialize`
/// and `Deserialize`. Whether it fits is found out when a handle is made or a closure bound.
///
/// ```
/// # use worldloom::{Files, Runtime, Serde, World};
/// let text = r#"
/// records.slot.fields = { label = "", n = 1 }
/// globals.held = { type = "slot", default = { label = "rope" } }
/// "#;
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Slot {
///     label: String,
///     n: u32,
/// }
/// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
/// # let mut game = Runtime::start(&world)?;
/// let Serde(slot): Serde<Slot> = game.global("held")?;
/// game.set_global("held", Serde(Slot { n: 3, ..slot }))?;
/// assert_eq!(game.command("world get held")?.unwrap(), "slot(label: rope, n: 3)");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

/// As `T`, except that an [`Entity`](crate::Entity) that keys a map becomes text, which JSON needs.
impl<T: Serialize> Serialize for Serde<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(TextKeys(serializer))
    }
}

/// A serializer, or a compound that one has begun, which is given all that it holds as [`Serde`].
struct TextKeys<S>(S);

macro_rules! pass_on {
    ($($method:ident($($arg:ident: $ty:ty),*);)*) => {$(
        fn $method(self, $($arg: $ty),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($arg),*)
        }
    )*};
}

macro_rules! wrap_value {
    ($($method:ident($($arg:ident: $ty:ty),*);)*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $($arg: $ty,)* value: &T) -> Result<S::Ok, S::Error> {
            self.0.$method($($arg,)* &Serde(value))
        }
    )*};
}

macro_rules! wrap_compound {
    ($($compound:ident = $method:ident($($arg:ident: $ty:ty),*);)*) => {$(
        type $compound = TextKeys<S::$compound>;

        fn $method(self, $($arg: $ty),*) -> Result<Self::$compound, S::Error> {
            self.0.$method($($arg),*).map(TextKeys)
        }
    )*};
}

type Name = &'static str;

impl<S: Serializer> Serializer for TextKeys<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    pass_on! {
        serialize_bool(value: bool);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_i128(value: i128);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u64(value: u64);
        serialize_u128(value: u128);
        serialize_f32(value: f32);
        serialize_f64(value: f64);
        serialize_char(value: char);
        serialize_str(value: &str);
        serialize_bytes(value: &[u8]);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: Name);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    wrap_value! {
        serialize_some();
        serialize_newtype_struct(name: Name);
        serialize_newtype_variant(name: Name, index: u32, variant: Name);
    }

    wrap_compound! {
        SerializeSeq = serialize_seq(len: Option<usize>);
        SerializeTuple = serialize_tuple(len: usize);
        SerializeTupleStruct = serialize_tuple_struct(name: Name, len: usize);
        SerializeTupleVariant = serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize);
        SerializeMap = serialize_map(len: Option<usize>);
        SerializeStruct = serialize_struct(name: Name, len: usize);
        SerializeStructVariant = serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize);
    }

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }
}

macro_rules! compounds {
    ($($compound:ident::$method:ident($($key:ident)?);)*) => {$(
        impl<S: ser::$compound> ser::$compound for TextKeys<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), S::Error> {
                self.0.$method($($key,)? &Serde(value))
            }

            fn end(self) -> Result<S::Ok, S::Error> {
                self.0.end()
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element();
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(key);
    SerializeStructVariant::serialize_field(key);
}

impl<S: ser::SerializeMap> ser::SerializeMap for TextKeys<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), S::Error> {
        let data = serde_json::to_value(key).unwrap_or_default();
        match data {
            Data::Object(_) => {
                let entity: crate::Entity = serde_json::from_value(data).map_err(|_| {
                    S::Error::custom("a key must be text, a name, an integer or an `Entity`")
                })?;
                self.0.serialize_key(&entity.to_key())
            }
            _ => self.0.serialize_key(key),
        }
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), S::Error> {
        self.0.serialize_value(&Serde(value))
    }

    fn end(self) -> Result<S::Ok, S::Error> {
        self.0.end()
    }
}
