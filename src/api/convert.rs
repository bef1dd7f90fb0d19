//! Between Rust's values and the world's.

use serde::Serialize;
use serde_json::Value as Json;

use super::{Error, ErrorKind};
use crate::program::{FieldId, Message};
use crate::run::View;
use crate::value::{Key, Type, Value};

/// A Rust type that a field can be read as: `bool`, `i64`, `f64`, `String`, `[f64; 2]` or `[f64; 3]`.
pub trait FieldType: sealed::Sealed {}

pub(super) mod sealed {
    /// A value on its way out.
    pub struct Carried(pub(crate) crate::value::Value);

    pub trait Sealed: Sized {
        /// The type's name in a world.
        const NAME: &'static str;

        fn from_value(value: Carried) -> Option<Self>;
    }
}

macro_rules! field_types {
    ($($rust:ty, $name:literal, $variant:ident;)*) => {$(
        impl FieldType for $rust {}

        impl sealed::Sealed for $rust {
            const NAME: &'static str = $name;

            fn from_value(value: sealed::Carried) -> Option<$rust> {
                match value.0 {
                    Value::$variant(inner) => Some(inner.to_owned().into_rust()),
                    _ => None,
                }
            }
        }
    )*};
}

trait IntoRust<T> {
    fn into_rust(self) -> T;
}

impl<T> IntoRust<T> for T {
    fn into_rust(self) -> T {
        self
    }
}

impl IntoRust<String> for std::sync::Arc<str> {
    fn into_rust(self) -> String {
        self.to_string()
    }
}

field_types! {
    bool, "bool", Bool;
    i64, "int", Int;
    f64, "float", Float;
    String, "string", Text;
    [f64; 2], "vec2", Vec2;
    [f64; 3], "vec3", Vec3;
}

/// A message's fields, from any serde struct or map.
pub(super) fn payload(
    view: View,
    message: &Message,
    data: impl Serialize,
) -> Result<Vec<(FieldId, Value)>, Error> {
    let wrong = |why: String| Error::new(ErrorKind::WrongType, why);
    let fields = match serde_json::to_value(data).map_err(|why| wrong(why.to_string()))? {
        Json::Object(fields) => fields,
        Json::Null => serde_json::Map::new(),
        _ => {
            return Err(wrong(
                "a telegram's fields must be a struct, a map or `()`".to_owned(),
            ));
        }
    };
    let mut values = Vec::new();
    for (name, data) in &fields {
        let id = message.fields.get(name);
        let id = id.ok_or_else(|| Error::unknown("field", name, message.fields.names()))?;
        let field = &view.program[id];
        let value = from_json(view, data, &field.ty).ok_or_else(|| {
            wrong(format!(
                "`{name}` must be of type `{}`",
                view.program.type_name(&field.ty)
            ))
        })?;
        if let Some(refusal) = view.program.range_refusal(field, &value) {
            return Err(Error::new(ErrorKind::OutOfRange, refusal));
        }
        values.push((id, value));
    }
    view.program
        .unfilled(message.fields.ids(), &values)
        .map(wrong)
        .map_or(Ok(values), Err)
}

/// Durations and entities are text, as in a file.
fn from_json(view: View, data: &Json, ty: &Type) -> Option<Value> {
    let floats = || {
        data.as_array()?
            .iter()
            .map(Json::as_f64)
            .collect::<Option<Vec<f64>>>()
    };
    Some(match ty {
        Type::Bool => Value::Bool(data.as_bool()?),
        Type::Int => Value::Int(data.as_i64()?),
        Type::Float => Value::Float(data.as_f64()?),
        Type::Text => Value::text(data.as_str()?),
        Type::Duration => Value::Duration(view.program.clock.parse(data.as_str()?).ok()?),
        Type::Vec2 => Value::Vec2(floats()?.try_into().ok()?),
        Type::Vec3 => Value::Vec3(floats()?.try_into().ok()?),
        Type::Enum(id) => Value::Enum(*id, view.program[*id].positions.get(data.as_str()?)?),
        Type::Entity | Type::Timer | Type::Fn(_) if data.is_null() => ty.zero(),
        Type::Entity => Value::Entity(view.find(data.as_str()?)?),
        Type::List(element) => {
            let elements = data
                .as_array()?
                .iter()
                .map(|data| from_json(view, data, element));
            Value::list(elements.collect::<Option<Vec<Value>>>()?)
        }
        Type::Map(key, element) => {
            let entries = data.as_object()?.iter().map(|(name, data)| {
                let key = Key::of(&from_json(view, &name.as_str().into(), key)?)?;
                Some((key, from_json(view, data, element)?))
            });
            Value::Map(std::sync::Arc::new(entries.collect::<Option<_>>()?))
        }
        Type::Timer | Type::Fn(_) | Type::Unknown => return None,
    })
}
