//! Arithmetic, comparisons, `in`, `has` and `is`.

use super::coercion::{self, Need, floated, need, unit_help, wider};
use super::{Typer, builtins, expressions, names};
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Chosen, Head, Link, LinkKind, Order, Term};
use crate::program::{Binary, Unary};
use crate::syntax::ast::{Arithmetic, Comparison, Expr, ExprKind, Name, Operator, StateTest};
use crate::value::{Type, Value};

/// How an operator applies to two types.
struct Choice {
    op: Binary,
    order: Order,
    result: Type,
    /// Whether its ints, and its durations, are first turned into floats.
    floats_ints: bool,
    floats_durations: bool,
}

fn choose(operator: Arithmetic, left: &Type, right: &Type) -> Option<Choice> {
    use Arithmetic::{Add, Divide, FloorDivide, Multiply, Remainder, Subtract};
    use Type::{Duration, Float, Int, Vec2, Vec3};

    let (on_ints, on_floats) = match operator {
        Add => (Binary::AddInt, Binary::AddFloat),
        Subtract => (Binary::SubtractInt, Binary::SubtractFloat),
        Multiply => (Binary::MultiplyInt, Binary::MultiplyFloat),
        Divide => (Binary::DurationOverInt, Binary::DivideFloat),
        FloorDivide => (Binary::FloorDivideInt, Binary::FloorDivideFloat),
        Remainder => (Binary::RemainderInt, Binary::RemainderFloat),
    };
    let (op, result) = match (left, operator, right) {
        (Int, _, Int) if operator != Divide => (on_ints, &Int),
        (Int | Float, _, Int | Float) | (Duration, Divide, Duration) => (on_floats, &Float),
        (Duration, Add | Subtract, Duration)
        | (Duration, Multiply | Divide, Int)
        | (Int, Multiply, Duration) => (on_ints, &Duration),
        (Duration, Multiply, Float) | (Float, Multiply, Duration) => {
            (Binary::DurationTimesFloat, &Duration)
        }
        (Duration, Divide, Float) => (Binary::DurationOverFloat, &Duration),
        (Vec2 | Vec3, Add | Subtract, _) if left == right => (on_floats, left),
        (Vec2 | Vec3, Multiply | Divide, Int | Float) => (on_floats, left),
        (Int | Float, Multiply, Vec2 | Vec3) => (on_floats, right),
        _ => return None,
    };
    Some(Choice {
        op,
        order: match (left, right) {
            (Float, Duration) => Order::Swapped,
            _ => Order::Written,
        },
        floats_ints: op == on_floats,
        floats_durations: *result == Float,
        result: result.clone(),
    })
}

impl Choice {
    fn prepare(&self, operand: Term) -> Term {
        match operand.ty() {
            Type::Duration if self.floats_durations => {
                operand.unary(Unary::IntToFloat, Type::Float)
            }
            _ if self.floats_ints => floated(operand),
            _ => operand,
        }
    }
}

pub(super) fn arithmetic(
    typer: &mut Typer,
    first: &Expr,
    rest: &[(Operator, Expr)],
    hint: Option<&Type>,
) -> Term {
    // A list of names, or an empty one, takes its type from the list that it is joined to.
    let is_needy = |it: &Expr| matches!(it.kind, ExprKind::List(_)) && need(it) != Need::Nothing;
    let second = rest
        .first()
        .filter(|(_, second)| is_needy(first) && !is_needy(second));
    let mut second = second.map(|(_, second)| expressions::infer(typer, second, list_hint(hint)));
    let mut term = expressions::infer(
        typer,
        first,
        list_hint(second.as_ref().map(Term::ty).or(hint)),
    );
    for (operator, operand) in rest {
        let right = (second.take())
            .unwrap_or_else(|| expressions::infer(typer, operand, list_hint(Some(term.ty()))));
        let span = typer.span(first.range.to(operand.range));
        term = apply(typer, term, *operator, right, span);
    }
    term
}

fn list_hint(ty: Option<&Type>) -> Option<&Type> {
    ty.filter(|ty| matches!(ty, Type::List(_)))
}

pub(super) fn apply(
    typer: &mut Typer,
    left: Term,
    operator: Operator,
    right: Term,
    span: Span,
) -> Term {
    match (left.ty(), operator.kind, right.ty()) {
        (Type::Unknown, ..) | (.., Type::Unknown) => return Term::invalid(span),
        (Type::Text, Arithmetic::Add, Type::Text) => return join(left, right, Type::Text, span),
        (Type::List(_), Arithmetic::Add, Type::List(_)) => {
            let ty = wider(left.ty(), right.ty());
            if coercion::fits(&left, &ty) && coercion::fits(&right, &ty) {
                let [left, right] = [left, right].map(|side| coercion::coerce(typer, side, &ty));
                return join(left, right, ty, span);
            }
        }
        _ => {}
    }
    let Some(choice) = choose(operator.kind, left.ty(), right.ty()) else {
        report_operands(typer, &left, operator, &right);
        return Term::invalid(span);
    };
    let link = LinkKind::Binary(choice.op, choice.order, choice.prepare(right));
    choice.prepare(left).then(link, choice.result, span)
}

fn report_operands(typer: &mut Typer, left: &Term, operator: Operator, right: &Term) {
    let symbol = operator.kind.symbol();
    let (a, b) = (typer.quoted(left.ty()), typer.quoted(right.ty()));
    let adds = matches!(operator.kind, Arithmetic::Add | Arithmetic::Subtract);
    let help = match (left.ty(), right.ty()) {
        (Type::Duration, Type::Int | Type::Float) if adds => Some(unit_help(right)),
        (Type::Int | Type::Float, Type::Duration) if adds => Some(unit_help(left)),
        (Type::Duration, _) | (_, Type::Duration) => {
            Some("`seconds(d)` gives a duration as a float".to_owned())
        }
        (Type::Text, _) | (_, Type::Text) if adds => {
            Some("put a value into text with braces: `'total: {x}'`".to_owned())
        }
        (Type::List(_), _) if adds => Some(
            "`+` joins two lists of one type; change a list with `.push(x)` and `.remove(x)`"
                .to_owned(),
        ),
        _ => None,
    };
    let message = format!("`{symbol}` does not work on {a} and {b}");
    typer
        .report(Code::TypeMismatch, operator.range, message)
        .help = help;
}

pub(super) fn negation(typer: &mut Typer, count: usize, operand: &Expr, span: Span) -> Term {
    let operand = expressions::infer(typer, operand, None);
    negate(typer, count, operand, span)
}

fn negate(typer: &mut Typer, count: usize, mut term: Term, span: Span) -> Term {
    let ty = term.ty().clone();
    let op = match ty {
        Type::Int | Type::Duration => Unary::NegateInt,
        Type::Float | Type::Vec2 | Type::Vec3 => Unary::NegateFloat,
        Type::Unknown => return term,
        _ => {
            let message = format!("`-` does not work on {}", typer.quoted(&ty));
            typer.problems.report(Code::TypeMismatch, span, message);
            return Term::invalid(span);
        }
    };
    // Only the first can overflow, so two stand for any even number.
    for _ in 0..2 - count % 2 {
        term = term.then(LinkKind::Unary(op), ty.clone(), span);
    }
    term
}

pub(super) fn comparison(
    typer: &mut Typer,
    left: &Expr,
    comparison: Comparison,
    right: &Expr,
    span: Span,
) -> Term {
    if comparison == Comparison::In {
        return membership(typer, left, right, span);
    }
    let mark = typer.problems.mark();
    let sides = coercion::unify(typer, &[left, right], None);
    let types = || sides.0.iter().map(Term::ty);
    let is_mixed = sides.1 == Type::Unknown && types().all(|ty| *ty != Type::Unknown);
    if is_mixed
        && types().any(|ty| *ty == Type::Bool)
        && let Some(mismatch) = typer.problems.as_mut_slice()[mark..].last_mut()
    {
        mismatch
            .help("a `bool` is `true` or `false`, and is a condition by itself: `x` or `not x`");
    }
    compare(typer, sides, comparison, span)
}

fn compare(
    typer: &mut Typer,
    sides: (Vec<Term>, Type),
    comparison: Comparison,
    span: Span,
) -> Term {
    let (sides, ty) = sides;
    let (Ok([left, right]), false) = (<[Term; 2]>::try_from(sides), ty == Type::Unknown) else {
        return Term::invalid(span);
    };
    let (order, strict) = match comparison {
        Comparison::Less => (Order::Written, true),
        Comparison::LessOrEqual => (Order::Written, false),
        Comparison::Greater => (Order::Swapped, true),
        Comparison::GreaterOrEqual => (Order::Swapped, false),
        _ => return equality(left, comparison == Comparison::Equal, right, span),
    };
    let op = match (&ty, strict) {
        (Type::Int | Type::Duration, true) => Binary::LessInt,
        (Type::Int | Type::Duration, false) => Binary::AtMostInt,
        (Type::Float, true) => Binary::LessFloat,
        (Type::Float, false) => Binary::AtMostFloat,
        (Type::Text, _) => return text_order(left, order, strict, right, span),
        _ => {
            let symbol = comparison.symbol();
            let message = format!("`{symbol}` does not work on {}", typer.quoted(&ty));
            typer
                .problems
                .report(Code::TypeMismatch, span, message)
                .help("only numbers, durations and text have an order");
            return Term::invalid(span);
        }
    };
    left.then(LinkKind::Binary(op, order, right), Type::Bool, span)
}

fn membership(typer: &mut Typer, item: &Expr, collection: &Expr, span: Span) -> Term {
    if need(collection) > need(item) {
        let item = expressions::infer(typer, item, None);
        let list = Type::List(item.ty().clone().into());
        let collection = expressions::infer(typer, collection, Some(&list));
        return contains(typer, item, collection, span);
    }
    let collection = expressions::infer(typer, collection, None);
    let hint = match collection.ty() {
        Type::List(sought) | Type::Map(sought, _) => sought,
        Type::Text => &Type::Text,
        _ => &Type::Unknown,
    };
    let item = expressions::infer(typer, item, Some(hint));
    contains(typer, item, collection, span)
}

fn contains(typer: &mut Typer, item: Term, mut collection: Term, span: Span) -> Term {
    let sought = match (collection.ty(), collection.bare()) {
        (Type::List(element), Some(Head::List(_))) => {
            let element = wider(element, item.ty());
            collection = coercion::coerce(typer, collection, &Type::List(element.clone().into()));
            element
        }
        (Type::List(sought) | Type::Map(sought, _), _) => Type::clone(sought),
        (Type::Text, _) => Type::Text,
        (Type::Unknown, _) => return Term::invalid(span),
        (other, _) => {
            let message = format!(
                "`in` needs a list, a map or text, not {}",
                typer.quoted(other)
            );
            typer
                .problems
                .report(Code::TypeMismatch, collection.span(), message);
            return Term::invalid(span);
        }
    };
    let item = as_key(coercion::coerce(typer, item, &sought), collection.ty());
    item.then(LinkKind::In(collection), Type::Bool, span)
}

/// What is looked for in a collection. In a map, a removed entity is looked for as `none`.
pub(super) fn as_key(key: Term, collection: &Type) -> Term {
    let span = key.span();
    match collection {
        Type::Map(ty, _) if **ty == Type::Entity => key.then(LinkKind::Live, Type::Entity, span),
        _ => key,
    }
}

pub(super) fn has(typer: &mut Typer, entity: &Expr, component: &Name, span: Span) -> Term {
    let subject = match expressions::infer(typer, entity, Some(&Type::Entity)) {
        prefab if matches!(prefab.ty(), Type::Prefab(_)) => prefab,
        entity => coercion::coerce(typer, entity, &Type::Entity),
    };
    let component = match (names::chosen_component(typer, *component), subject.ty()) {
        (None, _) => return Term::invalid(span),
        (Some(Chosen::Value(component)), _) => component,
        (Some(Chosen::Declared(id)), Type::Prefab(_)) => {
            Term::literal(Value::component(id), Type::COMPONENT, span)
        }
        (Some(Chosen::Declared(id)), _) => {
            return subject.then(LinkKind::Has(id), Type::Bool, span);
        }
    };
    builtins::by_syntax("has", vec![subject, component], Type::Bool, span)
}

pub(super) fn state_test(typer: &mut Typer, test: &StateTest, span: Span) -> Term {
    let entity = match &test.entity {
        Some(entity) => coercion::expect(typer, entity, &Type::Entity),
        None => Term::own_entity(span),
    };
    match state_link(typer, test) {
        Some(link) => entity.then(link, Type::Bool, span),
        None => Term::invalid(span),
    }
}

fn state_link(typer: &mut Typer, test: &StateTest) -> Option<LinkKind> {
    let component = names::component_named(typer, test.component)?;
    if test.entity.is_none() && !names::is_required(typer, component) {
        names::report_unrequired(typer, test.component);
    }
    let state = names::state_named(typer, component, test.state)?;
    if typer.program[component].state(state).kind.is_history() {
        let message = format!("`{}` is a history state, and never active", test.state.text);
        typer.report(Code::InvalidState, test.state.range, message);
    }
    Some(LinkKind::Is(component, state))
}

/// A run of `+` is one link, so that its text is built once.
fn join(mut left: Term, right: Term, ty: Type, span: Span) -> Term {
    match left.links.last_mut() {
        Some(Link {
            kind: LinkKind::Join(rest),
            span: whole,
            ty: joined,
        }) => {
            rest.push(right);
            (*whole, *joined) = (span, ty);
            left
        }
        _ => left.then(LinkKind::Join(vec![right]), ty, span),
    }
}

/// Compares two terms of one type.
fn equality(left: Term, equal: bool, right: Term, span: Span) -> Term {
    let by_words = |left: Term, right: Term, if_equal: Binary, if_not: Binary| {
        let op = if equal { if_equal } else { if_not };
        left.then(
            LinkKind::Binary(op, Order::Written, right),
            Type::Bool,
            span,
        )
    };
    let live = |entity: Term| entity.then(LinkKind::Live, Type::Entity, span);
    let test = match left.ty() {
        Type::Vec2
        | Type::Vec3
        | Type::Text
        | Type::List(_)
        | Type::Map(..)
        | Type::Record(_)
        | Type::Fn(_) => left.then(LinkKind::Equal(right), Type::Bool, span),
        Type::Float => return by_words(left, right, Binary::EqualFloat, Binary::NotEqualFloat),
        Type::Entity => return by_words(live(left), live(right), Binary::Equal, Binary::NotEqual),
        _ => return by_words(left, right, Binary::Equal, Binary::NotEqual),
    };
    if equal { test } else { test.negated(span) }
}

/// `a <= b` is `not b < a`.
fn text_order(left: Term, order: Order, strict: bool, right: Term, span: Span) -> Term {
    let order = match (order, strict) {
        (Order::Written, true) | (Order::Swapped, false) => Order::Written,
        _ => Order::Swapped,
    };
    let link = LinkKind::Before(order, right);
    let test = left.then(link, Type::Bool, span);
    if strict { test } else { test.negated(span) }
}
