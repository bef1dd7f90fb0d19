//! The Rust types that stand for the world's, for field handles and closures.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::scope::Scope;
use super::shape::Shape;
use super::{Entity, Error, ErrorKind, Serde, Timer, data};
use crate::program::{EnumKind, admission, types};
use crate::value::{EntityRef, Key, Scalar, Type, Value};

/// A Rust type that a [`Field`](crate::Field) is read as, or that a bound closure takes or gives.
///
/// | In a world | In Rust |
/// |---|---|
/// | `bool`, `int` | `bool`, `i64` |
/// | `float` | `f64` or `f32` |
/// | `vec2`, `vec3` | An array of two or three of either |
/// | `string`, an enum | `String` |
/// | A row, `prefab`, `component` | `Option<String>`, or `String` where `none` is an error |
/// | `duration` | [`Duration`]. A negative one reads as zero. |
/// | `entity` | `Option<Entity>`, or [`Entity`] where `none` is an error |
/// | `timer` | `Option<Timer>` |
/// | `list<T>`, `map<K, T>` | `Vec<T>`, `BTreeMap<String, T>` |
/// | A record, `map<int, T>`, `map<entity, T>`, or anything else | [`Serde<T>`] |
#[expect(private_bounds, reason = "the trait is sealed")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not stand for a type of a world",
    note = "use bool, i64, f64, f32, String, Duration, Entity, an array of floats, a Vec or a BTreeMap with String keys",
    note = "wrap any other serde type in `worldloom::Serde`"
)]
pub trait ValueType: Convert {}

impl<T: Convert> ValueType for T {}

pub(super) trait Convert: Sized + 'static {
    /// How it is held, unless it may be an object.
    const SCALAR: Option<Scalar> = None;

    /// The types that it stands for.
    fn shape() -> Shape;

    /// Takes a value of a type that it fits.
    fn read(value: &Value, scope: &Scope) -> Result<Self, Error>;

    /// Gives a value of a type that it fits.
    fn write(self, ty: &Type, scope: &Scope) -> Result<Value, Error>;
}

pub(super) fn finite(number: f64) -> Result<f64, Error> {
    let refusal = || {
        Error::new(
            ErrorKind::OutOfRange,
            "a NaN or an infinity cannot be stored",
        )
    };
    number.is_finite().then_some(number).ok_or_else(refusal)
}

fn all_finite<const N: usize>(parts: [f64; N]) -> Result<[f64; N], Error> {
    parts.iter().try_for_each(|&part| finite(part).map(drop))?;
    Ok(parts)
}

/// Each entry is a Rust type, the variant of `Type` and of `Value`, and the ways out and in.
macro_rules! convert {
    ($($rust:ty, $variant:ident, |$held:pat_param, $scope:pat_param| $read:expr, |$given:pat_param| $write:expr;)*) => {$(
        impl Convert for $rust {
            const SCALAR: Option<Scalar> = Some(Scalar::$variant);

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
    f32, Float, |number, _| number as f32, |number| finite(number.into())?;
    [f64; 2], Vec2, |parts, _| parts, |parts| all_finite(parts)?;
    [f64; 3], Vec3, |parts, _| parts, |parts| all_finite(parts)?;
    [f32; 2], Vec2, |parts, _| parts.map(|part| part as f32), |parts| all_finite(parts.map(f64::from))?;
    [f32; 3], Vec3, |parts, _| parts.map(|part| part as f32), |parts| all_finite(parts.map(f64::from))?;
    Duration, Duration, |units, scope| scope.duration(units), |time| scope.units(time)?;
    Entity, Entity, |held, scope| someone(held, scope)?, |entity| scope.reference(entity)?;
    Option<Entity>, Entity, |held, scope| scope.entity(held), |entity| scope.reference_or_none(entity)?;
    Option<Timer>, Timer, |id, scope| (id != 0).then(|| scope.identities.timer(id)),
        |timer| timer.map_or(Ok(0), |timer| scope.identities.timer_id(timer))?;
}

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
        let Some(id) = ty.enumeration() else {
            return Ok(Value::Text(self.into()));
        };
        let (program, set) = (scope.view.program, &scope.view.program[id]);
        let position = set.find(&self).ok_or_else(|| {
            let what = match set.kind {
                EnumKind::Plain | EnumKind::Table => format!("`{}` called", set.declared.name),
                EnumKind::Prefabs | EnumKind::Components => set.noun().to_owned(),
            };
            Error::unknown(&what, &self, set.positions.names())
        })?;
        let value = Value::Enum(id, position);
        let refusal = admission::name_refusal(program, &value, ty);
        refusal.map_or(Ok(value), |why| Err(Error::new(ErrorKind::WrongType, why)))
    }
}

impl Convert for Option<String> {
    fn shape() -> Shape {
        Shape::OptionalName
    }

    fn read(value: &Value, scope: &Scope) -> Result<Option<String>, Error> {
        let text: &str = match *value {
            Value::Text(ref text) => text,
            Value::Enum(id, 0) if scope.view.program[id].has_none() => return Ok(None),
            Value::Enum(id, at) => &scope.view.program[id].values[at as usize].name,
            _ => return Err(scope.mismatch(&Type::Text)),
        };
        scope.charge(text.len() / size_of::<Value>())?;
        Ok(Some(text.to_owned()))
    }

    fn write(self, ty: &Type, scope: &Scope) -> Result<Value, Error> {
        match self {
            Some(name) => name.write(ty, scope),
            None => Ok(types::zero(scope.view.program, ty)),
        }
    }
}

impl<T: Serialize + DeserializeOwned + 'static> Convert for Serde<T> {
    fn shape() -> Shape {
        Shape::Any
    }

    fn read(value: &Value, scope: &Scope) -> Result<Serde<T>, Error> {
        data::decode(&scope.export(value)?).map(Serde)
    }

    fn write(self, ty: &Type, scope: &Scope) -> Result<Value, Error> {
        scope.import(&data::encode(self.0)?, ty, None)
    }
}

impl<T: Convert> Convert for Vec<T> {
    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }

    fn read(value: &Value, scope: &Scope) -> Result<Vec<T>, Error> {
        let read = |element: &Value| scope.charge(1).and_then(|()| T::read(element, scope));
        value.elements().map(read).collect()
    }

    fn write(self, ty: &Type, scope: &Scope) -> Result<Value, Error> {
        let Type::List(element) = ty else {
            return Err(scope.mismatch(ty));
        };
        let elements = self.into_iter().map(|given| given.write(element, scope));
        Ok(Value::list(
            elements.collect::<Result<Vec<Value>, Error>>()?,
        ))
    }
}

impl<T: Convert> Convert for BTreeMap<String, T> {
    fn shape() -> Shape {
        Shape::Map(Box::new(T::shape()))
    }

    fn read(value: &Value, scope: &Scope) -> Result<BTreeMap<String, T>, Error> {
        let Value::Map(map) = value else {
            return Err(Error::new(ErrorKind::WrongType, "this is not a map"));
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
        write_map(self.into_iter(), ty, scope, |given, element| {
            given.write(element, scope)
        })
    }
}

pub(super) fn write_map<T>(
    entries: impl Iterator<Item = (String, T)>,
    ty: &Type,
    scope: &Scope,
    write: impl Fn(T, &Type) -> Result<Value, Error>,
) -> Result<Value, Error> {
    let Type::Map(key, element) = ty else {
        return Err(scope.mismatch(ty));
    };
    let mut map = BTreeMap::new();
    for (name, given) in entries {
        let key = read_key(name, key, scope)?;
        map.insert(key, write(given, element)?);
    }
    Ok(Value::Map(Arc::new(map)))
}

/// Every key comes from the game as text.
fn read_key(text: String, ty: &Type, scope: &Scope) -> Result<Key, Error> {
    let value = match ty {
        Type::Int => {
            let number = text.parse().map_err(|_| scope.mismatch(ty).within(&text))?;
            Value::Int(number)
        }
        Type::Entity => match Entity::from_key(&text) {
            Some(entity) => entity.write(ty, scope)?,
            None => Value::Entity(scope.find(&text)?),
        },
        _ => text.write(ty, scope)?,
    };
    let key = admission::key(scope.view.program, &value, ty);
    key.map_err(|why| Error::new(ErrorKind::WrongType, why))
}
