//! Which of a world's types a Rust type can stand for.

use std::sync::Arc;

use crate::program::Program;
use crate::value::{Signature, Type};

pub(super) enum Shape {
    Exactly(Type),
    /// Text, or anything that is written by name.
    Text,
    /// A row, a prefab or a component, which may be `none`.
    OptionalName,
    List(Box<Shape>),
    /// Its keys are [`Shape::Text`].
    Map(Box<Shape>),
    /// Serde judges each value as it comes.
    Any,
}

impl Shape {
    pub fn fits(&self, program: &Program, declared: &Type) -> bool {
        let named = declared.enumeration();
        match (self, declared) {
            (Shape::Exactly(ty), _) => ty == declared,
            (Shape::Text, _) => *declared == Type::Text || named.is_some(),
            (Shape::OptionalName, _) => named.is_some_and(|id| program[id].has_none()),
            (Shape::List(shape), Type::List(element)) => shape.fits(program, element),
            (Shape::Map(shape), Type::Map(key, element)) => {
                Shape::Text.fits(program, key) && shape.fits(program, element)
            }
            (Shape::List(_) | Shape::Map(_), _) => false,
            (Shape::Any, _) => true,
        }
    }

    /// The type that it has where the world declares none, if it can do without.
    fn own_type(&self) -> Option<Type> {
        Some(match self {
            Shape::Exactly(ty) => ty.clone(),
            Shape::Text => Type::Text,
            Shape::List(shape) => Type::List(Arc::new(shape.own_type()?)),
            Shape::Map(shape) => Type::Map(Arc::new(Type::Text), Arc::new(shape.own_type()?)),
            Shape::OptionalName | Shape::Any => return None,
        })
    }

    /// As an author would write it, where there is a way to.
    pub fn name(&self, program: &Program) -> String {
        match self {
            Shape::Exactly(ty) => program.type_name(ty),
            Shape::Text => program.type_name(&Type::Text),
            Shape::OptionalName => "Option<String>".to_owned(),
            Shape::List(shape) => format!("list<{}>", shape.name(program)),
            Shape::Map(shape) => format!("map<string, {}>", shape.name(program)),
            Shape::Any => "Serde<_>".to_owned(),
        }
    }
}

/// What a closure takes and gives.
pub(super) struct Shapes {
    pub params: Vec<Shape>,
    pub returns: Option<Shape>,
}

impl Shapes {
    pub fn fit(&self, program: &Program, declared: &Signature) -> bool {
        let mut params = self.params.iter().zip(&declared.params);
        self.params.len() == declared.params.len()
            && params.all(|(shape, ty)| shape.fits(program, ty))
            && match (&self.returns, &declared.returns) {
                (Some(shape), Some(ty)) => shape.fits(program, ty),
                (shape, ty) => shape.is_none() && ty.is_none(),
            }
    }

    /// As [`Shape::own_type`].
    pub fn own_signature(&self) -> Option<Signature> {
        let params = self.params.iter().map(Shape::own_type);
        let returns = match &self.returns {
            Some(shape) => Some(shape.own_type()?),
            None => None,
        };
        Some(Signature {
            params: params.collect::<Option<Vec<Type>>>()?,
            returns,
        })
    }

    pub fn name(&self, program: &Program) -> String {
        let params: Vec<String> = self.params.iter().map(|it| it.name(program)).collect();
        let returns = self.returns.as_ref();
        let returns = returns.map(|shape| format!(" -> {}", shape.name(program)));
        format!("fn({}){}", params.join(", "), returns.unwrap_or_default())
    }
}

/// What to add to a complaint about a type that only serde can carry.
pub(super) fn advice(declared: &Type) -> &'static str {
    match declared {
        Type::Record(_) => "; a record takes a `Serde<T>`",
        Type::Map(key, _) if matches!(**key, Type::Int | Type::Entity) => {
            "; a map with such keys takes a `Serde<T>`"
        }
        Type::List(element) | Type::Map(_, element) => advice(element),
        _ => "",
    }
}
