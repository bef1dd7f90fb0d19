//! The arguments that name a field or a component, and not its value.

use super::builtins::by_syntax;
use super::postfix::{self, Subject};
use super::{Typer, coercion, expressions, mentions, names};
use crate::check::Namespace;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Head, LinkKind, Term};
use crate::program::{FieldId, Owner};
use crate::syntax::ast::{Expr, ExprKind, Name, TextRange};
use crate::value::{Type, Value};

/// `base(speed)`
pub(super) fn base(typer: &mut Typer, field: &Expr, span: Span) -> Term {
    let mut term = expressions::infer(typer, field, None);
    if let Some(link) = term.links.last_mut()
        && let LinkKind::Field(id) = link.kind
        && typer.program[id].owner.component().is_some()
    {
        (link.kind, link.span) = (LinkKind::Base(id), span);
        return term;
    }
    if *term.ty() != Type::Unknown {
        typer
            .report(
                Code::WrongArguments,
                field.range,
                "`base` takes a whole field of a component",
            )
            .help("write it as in `base(speed)` or `base(e.body.speed)`");
    }
    Term::invalid(span)
}

/// `remaining(e.mired)`. If the argument is no component, gives that as a timer instead.
pub(super) fn lasting(typer: &mut Typer, argument: &Expr, span: Span) -> Result<Term, Term> {
    if !matches!(argument.kind, ExprKind::Name(_) | ExprKind::Postfix { .. }) {
        return Err(coercion::expect(typer, argument, &Type::Timer));
    }
    let (entity, id) = match postfix::chain(typer, argument) {
        Subject::Component(entity, id) if *entity.ty() == Type::Entity => (entity, id),
        other => {
            let value = postfix::value_of(typer, other, typer.span(argument.range));
            return Err(coercion::coerce(typer, value, &Type::Timer));
        }
    };
    if typer.program[id].lasts.is_none() && typer.damaged(id).is_none() && !typer.settings.is_early
    {
        let message = format!(
            "`{}` has no `lasts`, so it has no time left",
            typer.program[id].declared.name
        );
        typer.report(Code::WrongArguments, argument.range, message);
    }
    let component = Term::new(Head::Component(id), Type::Int, span);
    Ok(by_syntax(
        "lasts",
        vec![entity, component],
        Type::Duration,
        span,
    ))
}

/// The arguments of `near`. The first becomes the field's ID.
pub(super) fn place(typer: &mut Typer, args: &[Expr]) -> Vec<Term> {
    let (field, span) = (vector_field(typer, &args[0]), typer.span(args[0].range));
    let ty = field.map_or(&Type::Unknown, |id| &typer.program[id].ty);
    vec![
        field.map_or(Term::invalid(span), |id| {
            Term::literal(Value::Int(id.0.into()), Type::Int, span)
        }),
        coercion::expect(typer, &args[1], ty),
        coercion::expect(typer, &args[2], &Type::Float),
    ]
}

fn vector_field(typer: &mut Typer, written: &Expr) -> Option<FieldId> {
    let parts = match &written.kind {
        ExprKind::Text(text) => text.split_once('.'),
        ExprKind::Error => return None,
        _ => None,
    };
    let Some((component, field)) = parts else {
        if let ExprKind::Text(text) = &written.kind {
            let range = written.range;
            mentions::mention(typer, [Namespace::Components], Name { text, range });
        }
        typer
            .report(
                Code::WrongArguments,
                written.range,
                "`near` takes the name of a component's field, in quotes",
            )
            .help("write it as in `near('body.pos', point, radius)`");
        return None;
    };
    // With an escape in it, its parts have no places of their own.
    let is_plain = written.range.end - written.range.start == component.len() + field.len() + 3;
    let name = |text, offset: usize| {
        let start = written.range.start + 1 + offset;
        let range = if is_plain {
            TextRange::new(start, start + str::len(text))
        } else {
            written.range
        };
        Name { text, range }
    };
    let (component, field) = (name(component, 0), name(field, component.len() + 1));
    let owner = Owner::Component(names::component_named(typer, component)?);
    let id = names::field_named(typer, owner, field)?;
    match &typer.program[id].ty {
        Type::Vec2 | Type::Vec3 => return Some(id),
        Type::Unknown => {}
        other => {
            let message = format!(
                "`near` needs a `vec2` or a `vec3`, but `{}` is {}",
                field.text,
                typer.quoted(other)
            );
            typer.report(Code::TypeMismatch, field.range, message);
        }
    }
    None
}
