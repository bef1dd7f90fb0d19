//! The kinds of expression, and literals.
//!
//! The functions that recurse hold little, so that the deepest nesting fits a debug build's stack.

use std::sync::Arc;

use super::coercion::{self, same};
use super::{Typer, loops, operators, postfix};
use crate::check::Namespace;
use crate::check::values::unknown_value;
use crate::diagnostic::{Code, Span, one_of};
use crate::program::tree::{Fragment, Head, Term};
use crate::program::{EnumKind, types};
use crate::syntax::ast::{Branch, Expr, ExprKind, TextPart};
use crate::value::{DurationError, EntityRef, EnumId, FnRef, FunctionId, Type, Value};

/// Checks an expression. The hint gives literals their type, but nothing is held to it.
pub(super) fn infer(typer: &mut Typer, expr: &Expr, hint: Option<&Type>) -> Term {
    let span = typer.span(expr.range);
    match &expr.kind {
        ExprKind::None => none(typer, hint, span),
        ExprKind::Text(text) => text_literal(typer, text, hint, span),
        ExprKind::List(elements) => list(typer, elements, hint, span),
        ExprKind::If {
            branches,
            otherwise,
        } => choice(typer, branches, otherwise, hint, span),
        _ => self_typed(typer, expr, hint, span),
    }
}

fn self_typed(typer: &mut Typer, expr: &Expr, hint: Option<&Type>, span: Span) -> Term {
    let receiver = typer.receiver.take();
    let term = match &expr.kind {
        ExprKind::Interpolated(parts) => interpolation(typer, parts, span),
        ExprKind::Negate { count, operand } => operators::negation(typer, *count, operand, span),
        ExprKind::Not { count, operand } => not(typer, *count, operand, span),
        ExprKind::Arithmetic { first, rest } => operators::arithmetic(typer, first, rest, hint),
        ExprKind::Comprehension(written) => {
            loops::comprehension(typer, written, element_hint(hint), span)
        }
        ExprKind::Compare {
            left,
            comparison,
            right,
            ..
        } => operators::comparison(typer, left, *comparison, right, span),
        ExprKind::Has { entity, component } => operators::has(typer, entity, component, span),
        ExprKind::Is(test) => operators::state_test(typer, test, span),
        ExprKind::And(operands) => logic(typer, false, operands, span),
        ExprKind::Or(operands) => logic(typer, true, operands, span),
        _ => {
            typer.wanted = hint.map(|ty| (span, ty.clone()));
            postfix::chain_value(typer, expr)
        }
    };
    typer.receiver = receiver;
    term
}

/// A number, a duration or a bool.
pub(super) fn plain_literal(typer: &mut Typer, kind: &ExprKind, span: Span) -> Term {
    let (value, ty) = match *kind {
        ExprKind::Int(number) => (Value::Int(number), Type::Int),
        ExprKind::Float(number) => (Value::Float(number), Type::Float),
        ExprKind::Bool(flag) => (Value::Bool(flag), Type::Bool),
        ExprKind::Duration(written) => return duration(typer, written, span),
        _ => return Term::invalid(span),
    };
    Term::literal(value, ty, span)
}

fn duration(typer: &mut Typer, written: &str, span: Span) -> Term {
    let (code, message) = match typer.program.clock.parse(written) {
        Ok(units) => return Term::literal(Value::Duration(units), Type::Duration, span),
        Err(DurationError::TooLong) => (Code::OutOfRange, "this duration is too long"),
        Err(_) => (
            Code::InvalidValue,
            "a duration is plain digits and a unit, such as `1.5s`",
        ),
    };
    typer.problems.report(code, span, message);
    Term::invalid(span)
}

fn none(typer: &mut Typer, hint: Option<&Type>, span: Span) -> Term {
    match hint {
        Some(ty) if types::has_none(typer.program, ty) => {
            return Term::literal(types::zero(typer.program, ty), ty.clone(), span);
        }
        Some(Type::Unknown) => {}
        Some(ty) => {
            let message = format!("expected {}, found `none`", typer.quoted(ty));
            typer
                .problems
                .report(Code::TypeMismatch, span, message)
                .help(
                    "only an entity, a row, a prefab, a component, a timer or a `fn` can be `none`",
                );
        }
        None => report_untyped(typer, "none", "entity", span),
    }
    Term::invalid(span)
}

fn empty(typer: &mut Typer, hint: Option<&Type>, span: Span) -> Term {
    match hint {
        Some(ty @ (Type::List(_) | Type::Map(..))) => {
            return Term::literal(types::zero(typer.program, ty), ty.clone(), span);
        }
        Some(Type::Unknown) => {}
        Some(ty) => {
            let message = format!("expected {}, found `[]`", typer.quoted(ty));
            typer.problems.report(Code::TypeMismatch, span, message);
        }
        None => report_untyped(typer, "[]", "list<int>", span),
    }
    Term::invalid(span)
}

fn report_untyped(typer: &mut Typer, literal: &str, example: &str, span: Span) {
    let message = format!("nothing here says what type `{literal}` has");
    typer
        .problems
        .report(Code::TypeMismatch, span, message)
        .help(format!("name it, as in `let x: {example} = {literal}`"));
}

fn text_literal(typer: &mut Typer, text: &str, hint: Option<&Type>, span: Span) -> Term {
    let term = match hint {
        Some(ty) if let Some(id) = ty.enumeration() => enum_literal(typer, text, (id, ty), span),
        Some(ty @ Type::Fn(_)) => fn_literal(typer, text, ty, span),
        Some(Type::Unknown) => None,
        _ => Some(Term::literal(Value::text(text), Type::Text, span)),
    };
    term.unwrap_or_else(|| Term::invalid(span))
}

fn enum_literal(
    typer: &mut Typer,
    text: &str,
    (id, ty): (EnumId, &Type),
    span: Span,
) -> Option<Term> {
    typer
        .settings
        .mentions
        .note(Namespace::of_values(id), text, span);
    let declared = &typer.program[id];
    if let Some(position) = declared.positions.get(text) {
        return Some(admitted(typer, Value::Enum(id, position), ty, span));
    }
    if typer.settings.doubts.enums.contains(&id) {
        return None;
    }
    let (noun, values) = (declared.noun(), declared.positions.names());
    let message = match declared.kind {
        EnumKind::Plain | EnumKind::Table => {
            format!("`{text}` is not a {noun} of `{}`", declared.declared.name)
        }
        _ => format!("unknown {noun} `{text}`"),
    };
    let problem =
        typer
            .problems
            .report_unknown(unknown_value(id), span, message, text, values.clone());
    if declared.find(text).is_some() {
        problem.help("write `none` without quotes");
    } else if problem.help.is_none() && values.clone().next().is_some() {
        problem.help(format!("use {}", one_of(values)));
    }
    None
}

/// A named value as a literal of a type, which may ask more of a prefab or a component.
pub(super) fn admitted(typer: &mut Typer, value: Value, ty: &Type, span: Span) -> Term {
    let refusal = typer
        .settings
        .doubts
        .name_refusal(typer.program, &value, ty);
    if let Some(message) = refusal.filter(|_| !typer.settings.is_early) {
        typer.problems.report(Code::TypeMismatch, span, message);
    }
    Term::literal(value, ty.clone(), span)
}

fn fn_literal(typer: &mut Typer, text: &str, ty: &Type, span: Span) -> Option<Term> {
    let function = function_named(typer, text, span)?;
    if typer.settings.doubts.functions.contains(&function) {
        return None;
    }
    let found = Type::Fn(Arc::new(typer.program[function].signature()));
    if !same(&found, ty) {
        let (expected, found) = (typer.quoted(ty), typer.quoted(&found));
        let message = format!("expected {expected}, but `{text}` is {found}");
        typer
            .problems
            .report(Code::TypeMismatch, span, message)
            .related(typer.program[function].declared.span, "declared here");
        return None;
    }
    let component = typer.program[function].component;
    if component.is_some() && component != typer.receiver {
        return Some(Term::new(Head::Method(function), ty.clone(), span));
    }
    let unbound = Value::Fn(FnRef {
        function: Some(function),
        entity: EntityRef::NONE,
    });
    Some(Term::literal(unbound, ty.clone(), span))
}

fn function_named(typer: &mut Typer, text: &str, span: Span) -> Option<FunctionId> {
    let program = typer.program;
    let components = [typer.receiver, typer.job.context.component];
    let methods = components.into_iter().flatten();
    let tables = methods
        .map(|component| &program[component].methods)
        .chain([&program.names.functions]);
    let found = tables.clone().find_map(|table| table.get(text));
    let owners: &[_] = match found {
        Some(id) => &[program[id].component],
        None => &[components[0], components[1], None],
    };
    for &owner in owners {
        typer
            .settings
            .mentions
            .note(Namespace::of_callee(owner), text, span);
    }
    if found.is_none() && !typer.lost_callees() {
        let message = format!("unknown method or function `{text}`");
        let names = tables.flat_map(|table| table.names());
        typer
            .problems
            .report_unknown(Code::UnknownFunction, span, message, text, names);
    }
    found
}

fn list(typer: &mut Typer, elements: &[Expr], hint: Option<&Type>, span: Span) -> Term {
    if elements.is_empty() {
        return empty(typer, hint, span);
    }
    let elements: Vec<&Expr> = elements.iter().collect();
    let (elements, ty) = coercion::unify(typer, &elements, element_hint(hint));
    match list_type(typer, ty, span) {
        Some(ty) => Term::new(Head::List(elements), ty, span),
        None => Term::invalid(span),
    }
}

fn element_hint(hint: Option<&Type>) -> Option<&Type> {
    match hint {
        Some(Type::List(element)) => Some(&**element),
        Some(Type::Unknown) => hint,
        _ => None,
    }
}

pub(super) fn list_type(typer: &mut Typer, element: Type, span: Span) -> Option<Type> {
    let levels = std::iter::successors(Some(&element), |ty| match ty {
        Type::List(inner) | Type::Map(_, inner) => Some(inner),
        _ => None,
    });
    let limit = typer.settings.nesting;
    if levels.count() > limit {
        let message = format!("this list's type is nested more than {limit} deep");
        typer.problems.report(Code::Limit, span, message);
        return None;
    }
    (element != Type::Unknown).then(|| Type::List(Arc::new(element)))
}

fn choice(
    typer: &mut Typer,
    branches: &[Branch<Expr>],
    otherwise: &Expr,
    hint: Option<&Type>,
    span: Span,
) -> Term {
    let mut conditions = Vec::with_capacity(branches.len());
    let mut values = Vec::with_capacity(branches.len() + 1);
    for branch in branches {
        conditions.push(coercion::expect(typer, &branch.condition, &Type::Bool));
        values.push(&branch.body);
    }
    values.push(otherwise);
    let (values, ty) = coercion::unify(typer, &values, hint);
    choice_of(conditions, values, ty, span)
}

fn not(typer: &mut Typer, count: usize, operand: &Expr, span: Span) -> Term {
    let operand = coercion::expect(typer, operand, &Type::Bool).negated(span);
    if count.is_multiple_of(2) {
        return operand.negated(span);
    }
    operand
}

fn logic(typer: &mut Typer, stops_at: bool, written: &[Expr], span: Span) -> Term {
    let mut operands = Vec::with_capacity(written.len());
    for operand in written {
        operands.push(coercion::expect(typer, operand, &Type::Bool));
    }
    Term::new(Head::Logic { stops_at, operands }, Type::Bool, span)
}

fn interpolation(typer: &mut Typer, parts: &[TextPart], span: Span) -> Term {
    Term::new(Head::Text(fragments(typer, parts)), Type::Text, span)
}

pub(super) fn fragments(typer: &mut Typer, parts: &[TextPart]) -> Vec<Fragment> {
    let mut fragments = Vec::with_capacity(parts.len());
    for part in parts {
        fragments.push(match part {
            TextPart::Literal(text) => Fragment::Text(Arc::from(&**text)),
            TextPart::Value { value, decimals } => match *decimals {
                None => Fragment::Value(shown(typer, value)),
                Some(count) => {
                    Fragment::Decimals(coercion::expect(typer, value, &Type::Float), count.into())
                }
            },
        });
    }
    fragments
}

/// Checks a value that is only printed, so that any type will do for `none` and `[]`.
pub(super) fn shown(typer: &mut Typer, expr: &Expr) -> Term {
    let hint = match &expr.kind {
        ExprKind::None => Some(Type::Entity),
        ExprKind::List(elements) if elements.is_empty() => Some(Type::List(Type::Int.into())),
        _ => None,
    };
    infer(typer, expr, hint.as_ref())
}

/// The last value is the one for `else`.
fn choice_of(conditions: Vec<Term>, mut values: Vec<Term>, ty: Type, span: Span) -> Term {
    let Some(otherwise) = values.pop() else {
        return Term::invalid(span);
    };
    let branches = conditions.into_iter().zip(values).collect();
    Term::new(Head::If(branches, otherwise), ty, span)
}
