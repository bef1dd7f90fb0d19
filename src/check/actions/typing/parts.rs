//! The parts of a test's condition, whose values a failure shows.

use super::{Typer, coercion, expressions};
use crate::program::ComponentId;
use crate::program::tree::{Body, Statement};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::Type;

pub(in crate::check::actions) struct Part {
    pub text: String,
    pub body: Body,
    /// It is the entity of an `is`, which asks about this component.
    pub chart: Option<ComponentId>,
}

/// Gives whether the condition is of a kind that has parts.
pub(super) fn collect(typer: &mut Typer, text: &str, condition: &Expr) -> bool {
    let conditions = match &condition.kind {
        ExprKind::And(operands) | ExprKind::Or(operands) => operands.as_slice(),
        ExprKind::Not { operand, .. } => std::slice::from_ref(&**operand),
        ExprKind::Compare { left, right, .. } => {
            add(typer, text, left, None);
            add(typer, text, right, None);
            &[]
        }
        ExprKind::Is(test) => {
            let chart = typer.program.names.components.get(test.component.text);
            if let Some(entity) = &test.entity {
                add(typer, text, entity, chart);
            }
            &[]
        }
        _ => return false,
    };
    for inner in conditions {
        if !collect(typer, text, inner) {
            add(typer, text, inner, None);
        }
    }
    true
}

fn add(typer: &mut Typer, text: &str, part: &Expr, chart: Option<ComponentId>) {
    if is_literal(part) || coercion::takes_type_from_context(part) {
        return;
    }
    let outer = std::mem::take(&mut typer.scope);
    let value = match chart {
        Some(_) => coercion::expect(typer, part, &Type::Entity),
        None => expressions::infer(typer, part, None),
    };
    let body = Body {
        returns: Some(value.ty().clone()),
        statements: vec![Statement::Return(Some(value))],
        locals: std::mem::replace(&mut typer.scope, outer).into_locals(),
        ..Body::default()
    };
    let written = text.get(part.range.start..part.range.end);
    let text = written.unwrap_or_default().to_owned();
    typer.operands.push(Part { text, body, chart });
}

fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Int(_)
        | ExprKind::Float(_)
        | ExprKind::Duration(_)
        | ExprKind::Bool(_)
        | ExprKind::None
        | ExprKind::Text(_) => true,
        ExprKind::Negate { operand, .. } => is_literal(operand),
        ExprKind::List(elements) => elements.iter().all(is_literal),
        _ => false,
    }
}
