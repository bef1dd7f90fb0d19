//! Making expressions agree with the type that is expected, and with each other.

use std::sync::Arc;

use super::{Typer, expressions};
use crate::diagnostic::Code;
use crate::program::tree::{Head, Link, LinkKind, Term};
use crate::program::{Binary, Unary};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::{Type, Value};

/// How much an expression needs its surroundings to have a type. The neediest are checked last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Nothing,
    /// A text literal, which may name an enum's value or a `fn`.
    Perhaps,
    /// `none` or `[]`.
    Everything,
}

pub(super) fn need(expr: &Expr) -> Need {
    match &expr.kind {
        ExprKind::Text(_) => Need::Perhaps,
        ExprKind::None => Need::Everything,
        ExprKind::List(elements) => elements.iter().map(need).min().unwrap_or(Need::Everything),
        ExprKind::If {
            branches,
            otherwise,
        } => {
            let needs = branches.iter().map(|branch| need(&branch.body));
            needs.fold(need(otherwise), Need::min)
        }
        _ => Need::Nothing,
    }
}

pub(super) fn takes_type_from_context(expr: &Expr) -> bool {
    need(expr) == Need::Everything
}

/// Whether two types are the same, as far as they are known.
pub(super) fn same(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Unknown, _) | (_, Type::Unknown) => true,
        (Type::List(a), Type::List(b)) => same(a, b),
        (Type::Map(a_key, a), Type::Map(b_key, b)) => same(a_key, b_key) && same(a, b),
        (Type::Fn(a), Type::Fn(b)) => {
            a.params.len() == b.params.len()
                && a.returns.is_some() == b.returns.is_some()
                && a.params.iter().zip(&b.params).all(|(a, b)| same(a, b))
                && a.returns.iter().zip(&b.returns).all(|(a, b)| same(a, b))
        }
        _ => a == b,
    }
}

/// Whether a value of one type can stand for one of another as it is.
fn is_within(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Prefab(has), Type::Prefab(needs)) => {
            needs.iter().all(|id| has.binary_search(id).is_ok())
        }
        (Type::List(a), Type::List(b)) => is_within(a, b),
        (Type::Map(a_key, a), Type::Map(b_key, b)) => is_within(a_key, b_key) && is_within(a, b),
        _ => same(a, b),
    }
}

/// The type that both might widen to, or else the first.
pub(super) fn wider(a: &Type, b: &Type) -> Type {
    match (a, b) {
        (Type::Unknown, _) | (Type::Int, Type::Float) => b.clone(),
        (Type::List(a), Type::List(b)) => Type::List(Arc::new(wider(a, b))),
        (Type::Prefab(a), Type::Prefab(b)) => Type::Prefab(
            a.iter()
                .copied()
                .filter(|id| b.binary_search(id).is_ok())
                .collect(),
        ),
        _ => a.clone(),
    }
}

/// Whether a term has this type, or has ints in plain sight that would give it by widening.
pub(super) fn fits(term: &Term, ty: &Type) -> bool {
    if is_within(term.ty(), ty) {
        return true;
    }
    match (term.bare(), ty) {
        (_, Type::Float) => *term.ty() == Type::Int,
        (Some(Head::List(elements)), Type::List(element)) => {
            elements.iter().all(|it| fits(it, element))
        }
        (Some(Head::If(branches, otherwise)), _) => {
            fits(otherwise, ty) && branches.iter().all(|(_, value)| fits(value, ty))
        }
        _ => false,
    }
}

/// Gives a term a type that it [`fits`].
fn widen(term: &mut Term, ty: &Type) {
    if is_within(term.ty(), ty) {
        return;
    }
    match (&mut *term.head, ty) {
        (Head::List(elements), Type::List(element)) => {
            elements.iter_mut().for_each(|it| widen(it, element));
            term.head_type = ty.clone();
        }
        (Head::If(branches, otherwise), Type::List(_)) => {
            branches.iter_mut().for_each(|(_, value)| widen(value, ty));
            widen(otherwise, ty);
            term.head_type = ty.clone();
        }
        _ => term.links.push(Link {
            kind: LinkKind::Unary(Unary::IntToFloat),
            ty: Type::Float,
            span: term.span(),
        }),
    }
}

/// Widens an int, and leaves anything else.
pub(super) fn floated(term: Term) -> Term {
    match term.ty() {
        Type::Int => term.unary(Unary::IntToFloat, Type::Float),
        _ => term,
    }
}

/// Checks an expression that must have a type.
pub(super) fn expect(typer: &mut Typer, expr: &Expr, ty: &Type) -> Term {
    let term = expressions::infer(typer, expr, Some(ty));
    coerce(typer, term, ty)
}

pub(super) fn coerce(typer: &mut Typer, mut term: Term, ty: &Type) -> Term {
    if fits(&term, ty) {
        widen(&mut term, ty);
        return term;
    }
    // `prefab('wolf')` has whatever components that prefab has.
    if let (Some(Head::Literal(value)), Type::Prefab(_), Type::Prefab(_)) =
        (term.bare(), term.ty(), ty)
    {
        return expressions::admitted(typer, value.clone(), ty, term.span());
    }
    report_mismatch(typer, &term, ty);
    Term::invalid(term.span())
}

fn report_mismatch(typer: &mut Typer, term: &Term, ty: &Type) {
    let (expected, found) = (typer.quoted(ty), typer.quoted(term.ty()));
    let message = format!("expected {expected}, found {found}");
    let problem = typer
        .problems
        .report(Code::TypeMismatch, term.span(), message);
    problem.help = conversion_help(term, ty);
}

/// Checks expressions that must have one type, and gives that type.
pub(super) fn unify(typer: &mut Typer, exprs: &[&Expr], hint: Option<&Type>) -> (Vec<Term>, Type) {
    let mut terms = infer_together(typer, exprs, hint);
    let ty = agree(typer, &mut terms);
    terms.sort_by_key(|(at, _)| *at);
    (terms.into_iter().map(|(_, term)| term).collect(), ty)
}

/// Gives each term with its position, those that know their own type first.
fn infer_together(typer: &mut Typer, exprs: &[&Expr], hint: Option<&Type>) -> Vec<(usize, Term)> {
    let mut terms: Vec<(usize, Term)> = Vec::with_capacity(exprs.len());
    for at in by_need(exprs) {
        let first = terms.first().map(|(_, term)| term.ty());
        let term = expressions::infer(typer, exprs[at], hint.or(first));
        terms.push((at, term));
    }
    terms
}

/// Widens terms to one type. If that cannot be done, one is reported and the type is unknown.
fn agree(typer: &mut Typer, terms: &mut [(usize, Term)]) -> Type {
    if terms.iter().any(|(_, term)| *term.ty() == Type::Unknown) {
        return Type::Unknown;
    }
    let ty = terms
        .iter()
        .fold(Type::Unknown, |ty, (_, term)| wider(&ty, term.ty()));
    if let Some((_, odd)) = terms.iter().find(|(_, term)| !fits(term, &ty)) {
        report_mismatch(typer, odd, &ty);
        return Type::Unknown;
    }
    terms.iter_mut().for_each(|(_, term)| widen(term, &ty));
    ty
}

fn by_need(exprs: &[&Expr]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..exprs.len()).collect();
    order.sort_by_cached_key(|&at| need(exprs[at]));
    order
}

fn conversion_help(term: &Term, wanted: &Type) -> Option<String> {
    let help = match (term.ty(), wanted) {
        (Type::Int | Type::Float, Type::Duration) => return Some(unit_help(term)),
        (Type::Duration, Type::Int | Type::Float) => {
            "`seconds(d)` gives a duration as a float, and a number with a unit is a duration: `5s`"
        }
        (Type::Float, Type::Int) if divides_ints(term) => {
            "`/` always gives a float: use `//` to divide and round down"
        }
        (Type::Float, Type::Int) => "`floor`, `ceil` or `round` turns a float into an int",
        (Type::Int, Type::Bool) if matches!(term.bare(), Some(Head::Literal(_))) => {
            "write `true` or `false`"
        }
        (Type::Int | Type::Float, Type::Bool) => "compare it, as in `x != 0`",
        (Type::Entity | Type::Timer | Type::Fn(_), Type::Bool) => "compare it, as in `x != none`",
        (Type::Text, Type::Entity) => "a declared entity is written `@name`",
        (Type::Prefab(_), Type::Prefab(_)) => {
            "only a prefab whose type lists those components is sure to have them"
        }
        (Type::Text, Type::Enum(_) | Type::Prefab(_) | Type::Fn(_)) => {
            "only a plain text literal can name one, where its type is known; elsewhere write that too, as in `season('wet')`"
        }
        (Type::List(_), Type::Entity) if matches!(term.bare(), Some(Head::Group(_))) => {
            "this has a `count`, so pick one with an index such as `[0]`"
        }
        (_, Type::Text) => "put a value into text with braces: `'{x}'`",
        _ => return None,
    };
    Some(help.to_owned())
}

/// The help for a number that stands where a duration should.
pub(super) fn unit_help(number: &Term) -> String {
    let written = match number.bare() {
        Some(Head::Literal(Value::Int(number))) => number.to_string(),
        Some(Head::Literal(Value::Float(number))) => number.to_string(),
        _ => return "multiply it by a unit, as in `n * 1s`".to_owned(),
    };
    format!("give it a unit, such as `{written}s`, `{written}ms` or `{written} frames`")
}

fn divides_ints(term: &Term) -> bool {
    let widens = |link: &Link| matches!(link.kind, LinkKind::Unary(Unary::IntToFloat));
    let is_within = matches!(&*term.head, Head::Builtin(_, args) if args.iter().any(divides_ints));
    is_within
        || term
            .links
            .array_windows()
            .any(|[before, link]| match &link.kind {
                LinkKind::Binary(Binary::DivideFloat, _, divisor) => {
                    widens(before) && divisor.links.last().is_some_and(widens)
                }
                LinkKind::Binary(_, _, right) => divides_ints(right),
                _ => false,
            })
}
