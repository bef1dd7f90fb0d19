//! The Rust types that stand for the world's, for field handles and closures.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fit::Plan;
use super::shape::Shape;
use super::writer::int;
use super::{Serde, probe, reader};
use crate::api::scope::Scope;
use crate::api::{Entity, Error, ErrorKind, Timer};
use crate::program::types;
use crate::value::{EntityRef, Key, Scalar, Type, Value};

/// A Rust type that stands for a type of a world: in a [`Field`](crate::Field), a global, an
/// argument or a result.
///
/// | In a world | In Rust |
/// |---|---|
/// | `bool` | `bool` |
/// | `int` | `i64`, or any other integer up to 64 bits |
/// | `float` | `f64` or `f32` |
/// | `vec2`, `vec3` | An array of two or three of either; a vector of glam or mint, with that feature |
/// | `string`, an enum | `String` |
/// | A row, `prefab`, `component` | `Option<String>`, or `String` where `none` is an error |
/// | `duration` | [`Duration`]. A negative one reads as zero. |
/// | `entity` | `Option<Entity>`, or [`Entity`] where `none` is an error |
/// | `timer` | `Option<Timer>` |
/// | `list<T>`, `map<K, T>` | `Vec<T>`, `BTreeMap<String, T>` |
/// | An enum, a row or a record | An enum or a struct that is a [`SerdeType`](crate::SerdeType) |
/// | Any | [`Serde<T>`], [`Value`](crate::Value), or a [`CustomType`](crate::CustomType) |
///
/// A number that the Rust type cannot hold is [`ErrorKind::OutOfRange`]. An integer literal whose type
/// nothing decides is an `i64`.
#[expect(private_bounds, reason = "the trait is sealed")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not stand for a type of a world",
    note = "use bool, a number, String, Duration, Entity, an array of floats, a Vec or a BTreeMap with String keys",
    note = "implement `worldloom::SerdeType` or `worldloom::CustomType` for a type of your own, or wrap it in `worldloom::Serde`"
)]
pub trait ValueType: Convert {}

#[diagnostic::do_not_recommend]
impl<T: Convert> ValueType for T where dyn Literal<i64, Is = ()>: Literal<T, Is = ()> {}

/// Makes the `5` in `set_global("g", 5)` an `i64`. With several integers to choose from it would be an
/// `i32`, which holds less than an `int`. The bound above is true of every type, but where `T` is an
/// undecided integer the compiler settles it by the trait object's own parameter.
trait Literal<T> {
    type Is;
}

impl<T, Any: ?Sized> Literal<T> for Any {
    type Is = ();
}

pub(in crate::api) trait Convert: Sized + 'static {
    /// How it is held, unless it may be an object.
    const SCALAR: Option<Scalar> = None;

    /// Whether a `float` may have been rounded on its way into it.
    const IS_ROUNDED: bool = false;

    /// The types that it stands for.
    fn shape() -> Shape;

    /// Takes a value of a type that it fits.
    fn read(value: &Value, scope: &Scope) -> Result<Self, Error>;

    /// Gives a value of a type that it fits.
    fn write(self, ty: &Type, scope: &Scope) -> Result<Value, Error>;

    /// The same, with what [`Shape::check`] has found out.
    #[inline]
    fn write_planned(self, ty: &Type, _: &Plan, scope: &Scope) -> Result<Value, Error> {
        self.write(ty, scope)
    }
}

#[inline]
pub(super) fn finite(number: f64) -> Result<f64, Error> {
    let refusal = || {
        Error::new(
            ErrorKind::OutOfRange,
            "a NaN or an infinity cannot be stored",
        )
    };
    number.is_finite().then_some(number).ok_or_else(refusal)
}

#[cold]
fn too_large(number: impl std::fmt::Debug, rust: &str) -> Error {
    let why = format!("{number:?} does not fit in the game's `{rust}`");
    Error::new(ErrorKind::OutOfRange, why)
}

#[inline]
pub(super) fn narrow(number: f64) -> Result<f32, Error> {
    match number as f32 {
        narrow if narrow.is_infinite() && number.is_finite() => Err(too_large(number, "f32")),
        narrow => Ok(narrow),
    }
}

#[inline]
fn all_narrow<const N: usize>(parts: [f64; N]) -> Result<[f32; N], Error> {
    parts.iter().try_for_each(|&part| narrow(part).map(drop))?;
    Ok(parts.map(|part| part as f32))
}

#[inline]
fn all_finite<const N: usize>(parts: [f64; N]) -> Result<[f64; N], Error> {
    parts.iter().try_for_each(|&part| finite(part).map(drop))?;
    Ok(parts)
}

/// Each entry is a Rust type, the variant of `Type` and of `Value`, and the ways out and in.
macro_rules! convert {
    ($($rust:ty, $variant:ident, |$held:pat_param, $scope:pat_param| $read:expr, |$given:pat_param| $write:expr;)*) => {$(
        impl Convert for $rust {
            const SCALAR: Option<Scalar> = Some(Scalar::$variant);
            const IS_ROUNDED: bool = matches!(Scalar::$variant, Scalar::Float) && size_of::<$rust>() < size_of::<f64>();

            #[inline]
            fn shape() -> Shape {
                Shape::Exactly(Type::$variant)
            }

            #[inline]
            fn read(value: &Value, scope: &Scope) -> Result<$rust, Error> {
                match (value, scope) {
                    (&Value::$variant($held), $scope) => Ok($read),
                    _ => Err(scope.mismatch(&Type::$variant)),
                }
            }

            #[inline]
            fn write(self, _: &Type, scope: &Scope) -> Result<Value, Error> {
                let ($given, $scope) = (self, scope);
                Ok(Value::$variant($write))
            }
        }
    )*};
}

convert! {
    bool, Bool, |flag, _| flag, |flag| flag;
    i64, Int, |number, _| number, |number| number;
    f64, Float, |number, _| number, |number| finite(number)?;
    f32, Float, |number, _| narrow(number)?, |number| finite(number.into())?;
    [f64; 2], Vec2, |parts, _| parts, |parts| all_finite(parts)?;
    [f64; 3], Vec3, |parts, _| parts, |parts| all_finite(parts)?;
    [f32; 2], Vec2, |parts, _| all_narrow(parts)?, |parts| all_finite(parts.map(f64::from))?;
    [f32; 3], Vec3, |parts, _| all_narrow(parts)?, |parts| all_finite(parts.map(f64::from))?;
    Duration, Duration, |units, scope| scope.duration(units), |time| scope.units(time)?;
    Entity, Entity, |held, scope| someone(held, scope)?, |entity| scope.reference(entity)?;
    Option<Entity>, Entity, |held, scope| scope.entity(held), |entity| scope.reference_or_none(entity)?;
    Option<Timer>, Timer, |id, scope| (id != 0).then(|| scope.identities.timer(id)),
        |timer| timer.map_or(Ok(0), |timer| scope.identities.timer_id(timer))?;
}

macro_rules! integers {
    ($($rust:ident)*) => {
        convert! {$(
            $rust, Int,
            |number, _| $rust::try_from(number).map_err(|_| too_large(number, stringify!($rust)))?,
            |number| int(number as i128)?;
        )*}
    };
}

integers!(i8 i16 i32 isize u8 u16 u32 u64 usize);

#[inline]
fn someone(reference: EntityRef, scope: &Scope) -> Result<Entity, Error> {
    let why = "this is `none`, which takes an `Option<Entity>`";
    scope
        .entity(reference)
        .ok_or_else(|| Error::new(ErrorKind::WrongType, why))
}

impl Convert for String {
    fn shape() -> Shape {
        Shape::Text
    }

    fn read(value: &Value, scope: &Scope) -> Result<String, Error> {
        let why = "this is `none`, which takes an `Option<String>`";
        Option::<String>::read(value, scope)?.ok_or_else(|| Error::new(ErrorKind::WrongType, why))
    }

    fn write(self, ty: &Type, scope: &Scope) -> Result<Value, Error> {
        scope.text_or_name(&self, ty)
    }
}

impl Convert for Option<String> {
    fn shape() -> Shape {
        Shape::OptionalName
    }

    fn read(value: &Value, scope: &Scope) -> Result<Option<String>, Error> {
        Ok(scope.text(value)?.map(str::to_owned))
    }

    fn write(self, ty: &Type, scope: &Scope) -> Result<Value, Error> {
        match self {
            Some(name) => name.write(ty, scope),
            None => Ok(types::zero(scope.view.program, ty)),
        }
    }
}

impl<T: Serialize + DeserializeOwned + 'static> Convert for Serde<T> {
    const IS_ROUNDED: bool = true;

    fn shape() -> Shape {
        Shape::Serde(probe::probe::<T>, std::any::type_name::<T>())
    }

    #[inline]
    fn read(value: &Value, scope: &Scope) -> Result<Serde<T>, Error> {
        reader::read((scope, value)).map(Serde)
    }

    fn write(self, ty: &Type, scope: &Scope) -> Result<Value, Error> {
        self.write_planned(ty, &Plan::Unknown, scope)
    }

    #[inline]
    fn write_planned(self, ty: &Type, plan: &Plan, scope: &Scope) -> Result<Value, Error> {
        scope.import(&self.0, ty, plan)
    }
}

impl<T: ValueType> Convert for Vec<T> {
    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }

    fn read(value: &Value, scope: &Scope) -> Result<Vec<T>, Error> {
        let read = |element: &Value| scope.charge(1).and_then(|()| T::read(element, scope));
        value.elements().map(read).collect()
    }

    fn write(self, ty: &Type, scope: &Scope) -> Result<Value, Error> {
        self.write_planned(ty, &Plan::Unknown, scope)
    }

    fn write_planned(self, ty: &Type, plan: &Plan, scope: &Scope) -> Result<Value, Error> {
        let Type::List(element) = ty else {
            return Err(scope.mismatch(ty));
        };
        let write = |given: T| given.write_planned(element, plan.part(1), scope);
        let elements: Result<_, Error> = self.into_iter().map(write).collect();
        elements.map(Value::list)
    }
}

impl<T: ValueType> Convert for BTreeMap<String, T> {
    fn shape() -> Shape {
        Shape::Map(Box::new(T::shape()))
    }

    fn read(value: &Value, scope: &Scope) -> Result<BTreeMap<String, T>, Error> {
        let Value::Map(map) = value else {
            return Err(Error::wrong_type("this is not a map"));
        };
        scope.charge(map.len())?;
        let read = |(key, element): (&Key, &Value)| {
            Ok((
                String::read(&key.to_value(), scope)?,
                T::read(element, scope)?,
            ))
        };
        map.iter().map(read).collect()
    }

    fn write(self, ty: &Type, scope: &Scope) -> Result<Value, Error> {
        self.write_planned(ty, &Plan::Unknown, scope)
    }

    fn write_planned(self, ty: &Type, plan: &Plan, scope: &Scope) -> Result<Value, Error> {
        let Type::Map(key, element) = ty else {
            return Err(scope.mismatch(ty));
        };
        let mut map = BTreeMap::new();
        for (name, given) in self {
            let key = scope.key_from_text(&name, key)?;
            map.insert(key, given.write_planned(element, plan.part(1), scope)?);
        }
        Ok(Value::Map(Arc::new(map)))
    }
}
