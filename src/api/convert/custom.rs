//! The game's own types, as types of a world.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fit::Plan;
use super::shape::Shape;
use super::typed::Convert;
use super::{Serde, ValueType};
use crate::api::scope::Scope;
use crate::api::{Error, ErrorKind};
use crate::value::{Scalar, Type, Value as Held};

/// Makes a type of the game's a [`ValueType`], by way of one that already is.
///
/// It then costs what that one does, beside its own two functions.
///
/// ```
/// use worldloom::CustomType;
///
/// #[derive(Debug, PartialEq)]
/// struct Percent(u8);
///
/// impl CustomType for Percent {
///     type Repr = u8;
///
///     fn from_repr(number: u8) -> Result<Percent, String> {
///         match number {
///             0..=100 => Ok(Percent(number)),
///             _ => Err(format!("{number} is more than 100 per cent")),
///         }
///     }
///
///     fn into_repr(self) -> u8 {
///         self.0
///     }
/// }
/// # use worldloom::{Files, Runtime, World};
/// # let world = World::load_from(&Files::new().with("w.toml", "globals.volume = 80"), "w.toml")?;
/// # let game = Runtime::start(&world)?;
/// assert_eq!(game.global("volume"), Ok(Percent(80)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait CustomType: Sized + 'static {
    /// What it is converted through. It fits the types of a world that this fits.
    type Repr: ValueType;

    /// Takes a value that has been read.
    ///
    /// # Errors
    ///
    /// Why the type cannot hold it. The read is then [`ErrorKind::OutOfRange`].
    fn from_repr(repr: Self::Repr) -> Result<Self, String>;

    /// Gives the value that is to be written.
    fn into_repr(self) -> Self::Repr;
}

/// Makes a serde type of the game's a [`ValueType`], with no [`Serde`] around it: an enum for an enum
/// or a table, or a struct for a record. An `Option` of it is one too, for a row that may be `none`.
///
/// ```
/// #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
/// #[serde(rename_all = "snake_case")]
/// enum Weather {
///     Clear,
///     HeavyRain,
/// }
///
/// impl worldloom::SerdeType for Weather {}
/// # use worldloom::{Files, Runtime, World};
/// # let text = "enums.sky = ['clear', 'heavy_rain']\nglobals.weather.type = 'sky'";
/// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
/// # let mut game = Runtime::start(&world)?;
/// game.set_global("weather", Weather::HeavyRain)?;
/// assert_eq!(game.global::<String>("weather")?, "heavy_rain");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait SerdeType: Serialize + DeserializeOwned + 'static {}

impl<T: SerdeType> SerdeType for Option<T> {}

impl<T: SerdeType> CustomType for T {
    type Repr = Serde<T>;

    #[inline]
    fn from_repr(repr: Serde<T>) -> Result<T, String> {
        Ok(repr.0)
    }

    #[inline]
    fn into_repr(self) -> Serde<T> {
        Serde(self)
    }
}

impl<T: CustomType> Convert for T {
    const SCALAR: Option<Scalar> = T::Repr::SCALAR;
    const IS_ROUNDED: bool = T::Repr::IS_ROUNDED;

    #[inline]
    fn shape() -> Shape {
        T::Repr::shape()
    }

    #[inline]
    fn read(value: &Held, scope: &Scope) -> Result<T, Error> {
        let repr = T::Repr::read(value, scope)?;
        T::from_repr(repr).map_err(|why| Error::new(ErrorKind::OutOfRange, why))
    }

    #[inline]
    fn write(self, ty: &Type, scope: &Scope) -> Result<Held, Error> {
        self.into_repr().write(ty, scope)
    }

    #[inline]
    fn write_planned(self, ty: &Type, plan: &Plan, scope: &Scope) -> Result<Held, Error> {
        self.into_repr().write_planned(ty, plan, scope)
    }
}
