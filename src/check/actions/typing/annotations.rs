//! The type written in a `let`.

use std::sync::Arc;

use super::Typer;
use crate::diagnostic::Code;
use crate::syntax::ast::{Name, TypeExpr, TypeKind};
use crate::value::{Signature, Type};

impl Typer<'_, '_> {
    pub(super) fn annotation(&mut self, written: &TypeExpr) -> Type {
        self.written_type(written).unwrap_or(Type::Unknown)
    }

    /// `None` if any part of it is unknown. Every part is looked at.
    fn written_type(&mut self, written: &TypeExpr) -> Option<Type> {
        match &written.kind {
            TypeKind::Named(name) => self.named_type(*name),
            TypeKind::List(element) => Some(Type::List(self.written_type(element)?.into())),
            TypeKind::Map { key, value } => {
                let (key, value) = (self.key_type(key), self.written_type(value));
                Some(Type::Map(key?.into(), value?.into()))
            }
            TypeKind::Function {
                parameters,
                returns,
            } => {
                let params: Vec<_> = parameters.iter().map(|it| self.written_type(it)).collect();
                let returns = match returns {
                    Some(ty) => Some(self.written_type(ty)?),
                    None => None,
                };
                let params = params.into_iter().collect::<Option<_>>()?;
                Some(Type::Fn(Arc::new(Signature { params, returns })))
            }
            TypeKind::Error => None,
        }
    }

    fn key_type(&mut self, written: &TypeExpr) -> Option<Type> {
        let ty = self.written_type(written)?;
        if matches!(ty, Type::Text | Type::Enum(_)) {
            return Some(ty);
        }
        let found = self.quoted(&ty);
        let message = format!("the keys of a map are `string` or an enum, not {found}");
        self.report(Code::TypeMismatch, written.range, message);
        None
    }

    fn named_type(&mut self, name: Name) -> Option<Type> {
        let enums = &self.program.names.enums;
        let simple = Type::SIMPLE.into_iter().find(|(it, _)| *it == name.text);
        let found = simple.map(|(_, ty)| ty);
        let found = found.or(enums.get(name.text).map(Type::Enum));
        if found.is_none() && !self.settings.names_incomplete {
            let known = Type::SIMPLE.map(|(name, _)| name).into_iter();
            let message = format!("unknown type `{}`", name.text);
            self.report_unknown(Code::UnknownType, name, message, known.chain(enums.names()))
                .help
                .get_or_insert_with(|| "types are written like `int` or `list<string>`".into());
        }
        found
    }
}
