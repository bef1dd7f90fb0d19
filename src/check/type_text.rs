//! Types and parameters, which are written as text.

use std::sync::Arc;

use super::names::Kind;
use super::values::all;
use super::{Checker, Doubts, Mentions, Namespace};
use crate::diagnostic::{Code, Problems, Span};
use crate::load::LiteralMap;
use crate::model::Text;
use crate::program::{Declared, Field, Owner, Param, Program};
use crate::syntax::ast::{Name, SyntaxError, TextRange, TypeExpr, TypeKind};
use crate::syntax::{parse_parameter, parse_type};
use crate::value::{FunctionId, Signature, Type};

pub(super) fn read_type(checker: &mut Checker, text: &Text) -> Type {
    let Some(source) = text.as_str() else {
        return Type::Unknown;
    };
    let parsed = parse_type(source, checker.limits.nesting);
    if !report_syntax(checker, text.span, parsed.errors) {
        return Type::Unknown;
    }
    resolve_type(checker, text.span, &parsed.tree)
}

/// One that cannot be read still counts, and puts its function in doubt.
pub(super) fn read_parameter<'a>(
    checker: &mut Checker<'a>,
    function: FunctionId,
    text: &'a Text,
) -> Param {
    let source = text.as_str().unwrap_or("");
    let mut param = Param {
        name: source.split([':', ' ']).next().unwrap_or("").to_owned(),
        span: text.span,
        ty: Type::Unknown,
        default: None,
    };
    if text.value.is_none() {
        checker.doubts.functions.insert(function);
        return param;
    }
    let parsed = parse_parameter(source, checker.limits.nesting);
    if let (true, Some(tree)) = (
        report_syntax(checker, text.span, parsed.errors),
        parsed.tree,
    ) {
        param.name = tree.name.text.to_owned();
        param.span = span_within(checker, text.span, tree.name.range);
        param.ty = resolve_type(checker, text.span, &tree.annotation);
        checker.check_name(Kind::Parameter, &param.name, param.span);
        if tree.default.is_some() {
            let declared = Declared {
                span: param.span,
                ..Declared::named(&param.name)
            };
            param.default = Some(checker.defaults.len().into());
            checker.defaults.push(text);
            (checker.program.fields).push(Field::new(declared, Owner::Parameter, param.ty.clone()));
        }
    } else {
        checker.doubts.functions.insert(function);
    }
    param
}

/// The built-in type that some text spells, if it spells one.
pub(super) fn spelt_type(checker: &Checker, text: &str) -> Option<Type> {
    let simple = Type::SIMPLE.into_iter().find(|(name, _)| *name == text);
    let opens = ["list<", "map<", "fn("];
    let is_compound = opens.iter().any(|opening| text.starts_with(opening))
        && parse_type(text, checker.limits.nesting).errors.is_empty();
    let compound = is_compound.then_some(Type::Unknown);
    simple.map(|(_, ty)| ty).or(compound)
}

fn span_within(checker: &Checker, literal: Span, range: TextRange) -> Span {
    LiteralMap::new(&checker.program.sources, literal).span(range.start..range.end)
}

/// Reports the first error, if any, and tells whether the text is sound.
fn report_syntax(checker: &mut Checker, literal: Span, errors: Vec<SyntaxError>) -> bool {
    let Some(error) = errors.into_iter().next() else {
        return true;
    };
    let code = if error.too_deep {
        Code::Limit
    } else {
        Code::ActionSyntax
    };
    let span = span_within(checker, literal, error.range);
    checker.problems.report(code, span, error.message).help = error.help;
    false
}

fn resolve_type(checker: &mut Checker, literal: Span, written: &TypeExpr) -> Type {
    let mut resolver = TypeResolver {
        program: &checker.program,
        doubts: &checker.doubts,
        mentions: checker.mentions,
        literal: &LiteralMap::new(&checker.program.sources, literal),
        problems: checker.problems,
    };
    resolver.resolve(written)
}

/// Gives a written type its meaning, in a declaration or in a `let`.
pub(super) struct TypeResolver<'a> {
    pub program: &'a Program,
    pub doubts: &'a Doubts,
    pub mentions: &'a Mentions,
    /// The text that the type is written in.
    pub literal: &'a LiteralMap,
    pub problems: &'a mut Problems,
}

impl TypeResolver<'_> {
    pub fn resolve(&mut self, written: &TypeExpr) -> Type {
        self.try_type(written).unwrap_or(Type::Unknown)
    }

    fn span(&self, range: TextRange) -> Span {
        self.literal.span(range.start..range.end)
    }

    /// `None` if any part of it is unknown. Every part is looked at.
    fn try_type(&mut self, written: &TypeExpr) -> Option<Type> {
        match &written.kind {
            TypeKind::Named(name) => self.named_type(name),
            TypeKind::List(element) => Some(Type::List(self.try_type(element)?.into())),
            TypeKind::Prefab(components) => self.prefab_type(components, written.range),
            TypeKind::Map { key, value } => {
                let key = self.key_type(key);
                let value = self.try_type(value);
                Some(Type::Map(key?.into(), value?.into()))
            }
            TypeKind::Function {
                parameters,
                returns,
            } => {
                let mut resolve = |ty| self.try_type(ty);
                let params: Vec<Option<Type>> = parameters.iter().map(&mut resolve).collect();
                let returns = match returns {
                    Some(ty) => Some(resolve(ty)?),
                    None => None,
                };
                let params = params.into_iter().collect::<Option<_>>()?;
                Some(Type::Fn(Arc::new(Signature { params, returns })))
            }
            TypeKind::Error => None,
        }
    }

    fn key_type(&mut self, written: &TypeExpr) -> Option<Type> {
        let ty = self.try_type(written)?;
        if ty.can_be_key() {
            return Some(ty);
        }
        let name = self.program.type_name(&ty);
        let message = format!("`{name}` cannot be the key of a map");
        let span = self.span(written.range);
        self.problems
            .report(Code::TypeMismatch, span, message)
            .help("a key is `string`, `int`, `entity`, an enum, a table, `prefab` or `component`");
        None
    }

    fn prefab_type(&mut self, components: &[Name], range: TextRange) -> Option<Type> {
        if self.program.declared_type("prefab").is_some() {
            let message = "`prefab` is a declared type here, and cannot take `<`";
            self.problems
                .report(Code::UnknownType, self.span(range), message)
                .help("rename that type, which hides the built-in one");
            return None;
        }
        let scope = self
            .doubts
            .top_level_scope(Kind::Component, &self.program.names.components);
        let needs = all(components.iter().map(|name| {
            let span = self.span(name.range);
            self.mentions.note(Namespace::Components, name.text, span);
            scope.find(name.text, span, self.problems).exact()
        }))?;
        Some(Type::Prefab(self.program.with_requirements(needs).into()))
    }

    fn named_type(&mut self, name: &Name) -> Option<Type> {
        let word = name.text;
        self.mentions
            .note(Namespace::Types, word, self.span(name.range));
        let simple = Type::SIMPLE.into_iter().find(|(name, _)| *name == word);
        if let Some(ty) = simple
            .map(|(_, ty)| ty)
            .or_else(|| callable_type(self.program, word))
        {
            return Some(ty);
        }
        if self.doubts.top_level {
            return None;
        }
        let known = Type::SIMPLE.map(|(name, _)| name).into_iter();
        let nearest = self
            .problems
            .nearest(word, known.chain(callable_types(self.program)));
        let span = self.span(name.range);
        let message = format!("unknown type `{word}`");
        self.problems
            .report(Code::UnknownType, span, message)
            .help("a type is declared as an enum, a record or a table, or is built in, like `int` or `list<string>`")
            .suggest(our_spelling(word).or(nearest));
        None
    }
}

/// A type whose name can be called to give a value. A declared one hides a built-in one.
pub(super) fn callable_type(program: &Program, name: &str) -> Option<Type> {
    program.declared_type(name).or_else(|| match name {
        "prefab" => Some(Type::any_prefab()),
        "component" => Some(Type::COMPONENT),
        _ => None,
    })
}

pub(super) fn callable_types(program: &Program) -> impl Iterator<Item = &str> {
    let declared = program
        .names
        .enums
        .names()
        .chain(program.names.records.names());
    declared.chain(["prefab", "component"])
}

/// What an author means by a type's name from another language, or by half of one of ours.
fn our_spelling(word: &str) -> Option<&'static str> {
    Some(match word {
        "list" | "array" | "Vec" => "list<T>",
        "map" | "table" | "dict" => "map<string, T>",
        "fn" | "function" => "fn()",
        "integer" | "i32" | "i64" | "u32" | "u64" | "usize" => "int",
        "number" | "double" | "f32" | "f64" => "float",
        "str" | "text" => "string",
        "boolean" => "bool",
        _ => return None,
    })
}
