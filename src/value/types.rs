//! The types of fields and expressions.

use std::sync::Arc;

use super::{ComponentId, EnumId, RecordId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Bool,
    Int,
    Float,
    Text,
    Duration,
    Vec2,
    Vec3,
    /// An enum, a table, or `component`.
    Enum(EnumId),
    /// With the components that it must have and all that those require, in order.
    Prefab(Arc<[ComponentId]>),
    Record(RecordId),
    Entity,
    Timer,
    Fn(Arc<Signature>),
    List(Arc<Type>),
    /// Key and element.
    Map(Arc<Type>, Arc<Type>),
    /// Stands in for a type that had an error, and fits anywhere. No loaded world has one.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub params: Vec<Type>,
    pub returns: Option<Type>,
}

/// A type whose values are held in words. Text, lists, maps and records are held as shared objects.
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
    #[inline(always)]
    pub fn width(self) -> usize {
        match self {
            Scalar::Vec2 | Scalar::Fn => 2,
            Scalar::Vec3 => 3,
            _ => 1,
        }
    }

    /// Its type, if only one is held in this way.
    #[inline(always)]
    pub fn simple_type(self) -> Option<&'static Type> {
        Some(match self {
            Scalar::Bool => &Type::Bool,
            Scalar::Int => &Type::Int,
            Scalar::Float => &Type::Float,
            Scalar::Duration => &Type::Duration,
            Scalar::Vec2 => &Type::Vec2,
            Scalar::Vec3 => &Type::Vec3,
            Scalar::Entity => &Type::Entity,
            Scalar::Timer => &Type::Timer,
            Scalar::Enum(_) | Scalar::Fn => return None,
        })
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

    pub const COMPONENT: Type = Type::Enum(EnumId::COMPONENTS);

    /// `prefab`, with no demand on its components.
    pub fn any_prefab() -> Type {
        Type::Prefab(Arc::default())
    }

    /// The set that its values are from, if they are written by name.
    pub fn enumeration(&self) -> Option<EnumId> {
        match self.scalar()? {
            Scalar::Enum(id) => Some(id),
            _ => None,
        }
    }

    pub fn can_be_key(&self) -> bool {
        matches!(self, Type::Text | Type::Int | Type::Entity) || self.enumeration().is_some()
    }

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
            Type::Prefab(_) => Scalar::Enum(EnumId::PREFABS),
            Type::Entity => Scalar::Entity,
            Type::Timer => Scalar::Timer,
            Type::Fn(_) => Scalar::Fn,
            Type::Text | Type::List(_) | Type::Map(..) | Type::Record(_) => return None,
        })
    }

    /// How many words a value takes. An object takes one, which is its handle.
    pub fn width(&self) -> usize {
        self.scalar().map_or(1, Scalar::width)
    }

    /// Whether it could hold a NaN. A record cannot, since its fields refuse one.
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
