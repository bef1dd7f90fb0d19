//! Calls of built-ins, checked by what their rows say.

use super::postfix::Subject;
use super::{Typer, calls, coercion, expressions, names, verbs};
use crate::builtins::{self, Arguments, Effect};
use crate::check::Namespace;
use crate::check::actions::effects::EffectKind;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{BuiltinId, Fragment, Head, Term, Verb};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::Type;

pub(super) fn call_builtin(typer: &mut Typer, id: BuiltinId, args: &[Expr], span: Span) -> Subject {
    let row = builtins::row(id);
    if let (Arguments::Named, [_, last]) = (row.arguments, args)
        && let ExprKind::Text(name) = &last.kind
    {
        typer
            .settings
            .mentions
            .note(Namespace::AnyEntity, name, typer.span(last.range));
    }
    if !row.counts.contains(&args.len()) {
        calls::report_arity(
            typer,
            &format!("`{}`", row.name),
            row.counts,
            args.len(),
            span,
        );
        return calls::abandon(typer, args, span);
    }
    let (terms, types) = match row.arguments {
        Arguments::Line => return command(typer, &args[0], span),
        Arguments::Component => (
            vec![component_argument(typer, row.name, &args[0])],
            Vec::new(),
        ),
        Arguments::Typed(types) => (calls::arguments(typer, args, types), types.to_vec()),
        Arguments::Named => (
            calls::arguments(typer, args, &[Type::Entity, Type::Text]),
            Vec::new(),
        ),
        Arguments::Alike(count) => {
            let (alike, floats) = args.split_at(count.min(args.len()));
            let (mut terms, ty) = coercion::unify(typer, &Vec::from_iter(alike), None);
            terms.extend(calls::arguments(typer, floats, [&Type::Float]));
            (terms, vec![ty; alike.len()])
        }
        Arguments::Any => {
            let terms: Vec<Term> = args
                .iter()
                .map(|arg| expressions::shown(typer, arg))
                .collect();
            let types = terms.iter().map(|term| term.ty().clone()).collect();
            (terms, types)
        }
    };
    let Some(result) = (row.result)(&types) else {
        if types[0] != Type::Unknown {
            let message = format!(
                "`{}` takes {}, not {}",
                row.name,
                row.takes,
                typer.quoted(&types[0])
            );
            typer
                .problems
                .report(Code::TypeMismatch, terms[0].span(), message);
        }
        return Subject::invalid(span);
    };
    if let (Arguments::Any, [_, weights]) = (row.arguments, &terms[..]) {
        check_weights(typer, weights);
    }
    match row.effect {
        Effect::Acts => typer.note(EffectKind::Acts(row.name), span),
        Effect::Draws => typer.note(EffectKind::Draws, span),
        Effect::Prints => typer.note(EffectKind::Prints, span),
        Effect::Pure | Effect::OwnEntity | Effect::World | Effect::Clock => {}
    }
    let term = Term::new(Head::Builtin(id, terms), result, span);
    match row.effect {
        Effect::Acts | Effect::Prints if *term.ty() == Type::Unknown => Subject::Nothing(term),
        _ => Subject::Value(term),
    }
}

/// A statement that is a word and one operand.
pub(super) fn builtin_statement(
    typer: &mut Typer,
    word: &str,
    operand: &Expr,
    span: Span,
) -> Option<Term> {
    match call_builtin(
        typer,
        builtins::find_statement(word)?,
        std::slice::from_ref(operand),
        span,
    ) {
        Subject::Nothing(term) => Some(term),
        _ => None,
    }
}

fn check_weights(typer: &mut Typer, weights: &Term) {
    match weights.ty() {
        Type::Unknown => {}
        Type::List(weight) if matches!(**weight, Type::Int | Type::Float | Type::Unknown) => {}
        other => {
            let message = format!("weights are a list of numbers, not {}", typer.quoted(other));
            typer
                .problems
                .report(Code::TypeMismatch, weights.span(), message);
        }
    }
}

fn component_argument(typer: &mut Typer, builtin: &str, component: &Expr) -> Term {
    let found = match component.kind {
        ExprKind::Name(name) => names::component_named(typer, name),
        ExprKind::Error => None,
        _ => {
            let message = format!("`{builtin}` takes the name of a component");
            typer
                .report(Code::WrongArguments, component.range, message)
                .help(format!(
                    "write it without quotes, as in `{builtin}(health)`"
                ));
            None
        }
    };
    Term::new(
        found.map_or(Head::Invalid, Head::Component),
        Type::Int,
        typer.span(component.range),
    )
}

fn command(typer: &mut Typer, line: &Expr, span: Span) -> Subject {
    typer.settings.mentions.record(|it| {
        it.commands
            .push((typer.span(line.range), typer.job.context.component))
    });
    let fragments = match &line.kind {
        ExprKind::Text(text) => vec![Fragment::Text(text.as_ref().into())],
        ExprKind::Interpolated(parts) => expressions::fragments(typer, parts),
        ExprKind::Error => Vec::new(),
        _ => {
            let message = "`command` takes only a text literal";
            typer
                .report(Code::WrongArguments, line.range, message)
                .help("put values into it with braces: `command('{self} set hp {n}')`");
            Vec::new()
        }
    };
    Subject::Nothing(verbs::verb_term(
        typer,
        "command",
        Verb::Command(fragments),
        span,
    ))
}
