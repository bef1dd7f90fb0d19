//! The types of fields and expressions.

use std::sync::Arc;

use super::{EnumId, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Bool,
    Int,
    Float,
    Text,
    Duration,
    Vec2,
    Vec3,
    Enum(EnumId),
    Entity,
    Timer,
    Fn(Arc<Signature>),
    List(Arc<Type>),
    /// Key and element. The key is `Text` or an enum.
    Map(Arc<Type>, Arc<Type>),
    /// Stands in for a type that had an error, and fits anywhere. No loaded world has one.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub params: Vec<Type>,
    pub returns: Option<Type>,
}

/// A type whose values are held in words. Text, lists and maps are held as shared objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Bool,
    Int,
    Float,
    Duration,
    Vec2,
    Vec3,
    Enum(EnumId),
    Entity,
    Timer,
    Fn,
}

impl Scalar {
    /// How many consecutive words a value takes.
    pub fn width(self) -> usize {
        match self {
            Scalar::Vec2 | Scalar::Fn => 2,
            Scalar::Vec3 => 3,
            _ => 1,
        }
    }

    /// Whether its words are floats.
    pub fn is_floating(self) -> bool {
        matches!(self, Scalar::Float | Scalar::Vec2 | Scalar::Vec3)
    }
}

impl Type {
    /// The types that one word names.
    pub const SIMPLE: [(&str, Type); 9] = [
        ("bool", Type::Bool),
        ("int", Type::Int),
        ("float", Type::Float),
        ("string", Type::Text),
        ("duration", Type::Duration),
        ("vec2", Type::Vec2),
        ("vec3", Type::Vec3),
        ("entity", Type::Entity),
        ("timer", Type::Timer),
    ];

    /// How it is held in words, or `None` if it is an object.
    #[inline]
    pub fn scalar(&self) -> Option<Scalar> {
        Some(match self {
            Type::Bool => Scalar::Bool,
            Type::Int | Type::Unknown => Scalar::Int,
            Type::Float => Scalar::Float,
            Type::Duration => Scalar::Duration,
            Type::Vec2 => Scalar::Vec2,
            Type::Vec3 => Scalar::Vec3,
            Type::Enum(id) => Scalar::Enum(*id),
            Type::Entity => Scalar::Entity,
            Type::Timer => Scalar::Timer,
            Type::Fn(_) => Scalar::Fn,
            Type::Text | Type::List(_) | Type::Map(..) => return None,
        })
    }

    /// How many words a value takes. An object takes one, which is its handle.
    pub fn width(&self) -> usize {
        self.scalar().map_or(1, Scalar::width)
    }

    /// The value that a field without a default starts at.
    pub fn zero(&self) -> Value {
        match (self.scalar(), self) {
            (Some(scalar), _) => Value::from_words(scalar, |_| 0),
            (None, Type::List(_)) => Value::List(Arc::default()),
            (None, Type::Map(..)) => Value::Map(Arc::default()),
            (None, _) => Value::Text(Arc::default()),
        }
    }

    pub fn holds_floats(&self) -> bool {
        self.innermost().scalar().is_some_and(Scalar::is_floating)
    }

    /// What is inside all its lists and maps, or else itself.
    pub fn innermost(&self) -> &Type {
        let mut inner = self;
        while let Type::List(element) | Type::Map(_, element) = inner {
            inner = element;
        }
        inner
    }
}
