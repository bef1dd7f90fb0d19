//! Calls of built-ins, checked by what their rows say.

use super::postfix::Subject;
use super::{Typer, calls, coercion, data, expressions, fields, names, operators, verbs};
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
    let hint = list_hint(typer, id, args, span);
    let (terms, types) = match row.arguments {
        Arguments::Line => return command(typer, &args[0], span),
        Arguments::Enumeration => return Subject::Value(data::listed(typer, &args[0], span)),
        Arguments::Field => return Subject::Value(fields::base(typer, &args[0], span)),
        Arguments::Timer => match fields::lasting(typer, &args[0], span) {
            Ok(remaining) => return Subject::Value(remaining),
            Err(timer) => (vec![timer], Vec::new()),
        },
        Arguments::Place => (fields::place(typer, args), Vec::new()),
        Arguments::Clock(rest) => {
            let types = [&[Type::Entity][..args.len() - rest.len()], rest].concat();
            (calls::arguments(typer, args, &types), types)
        }
        Arguments::Following(_) => {
            let first = expressions::infer(typer, &args[0], hint.as_ref());
            return call_on(typer, id, first, &args[1..], span);
        }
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
            let (mut terms, ty) = coercion::unify(typer, &Vec::from_iter(alike), hint.as_ref());
            terms.extend(calls::arguments(typer, floats, [&Type::Float]));
            (terms, vec![ty; alike.len()])
        }
        Arguments::Any | Arguments::Sorted => {
            let check = |(at, arg)| match (at, &hint) {
                (0, Some(hint)) => expressions::infer(typer, arg, Some(hint)),
                _ => expressions::shown(typer, arg),
            };
            let terms: Vec<Term> = args.iter().enumerate().map(check).collect();
            let types = terms.iter().map(|term| term.ty().clone()).collect();
            (terms, types)
        }
    };
    finish(typer, id, terms, &types, span)
}

/// For a call such as `pick(['wet', 'dry'])` whose result must be of a type that is written by name: the
/// type that its list must have for that.
fn list_hint(typer: &Typer, id: BuiltinId, args: &[Expr], span: Span) -> Option<Type> {
    let (_, wanted) = typer.wanted.as_ref().filter(|it| it.0 == span)?;
    wanted.innermost().enumeration()?;
    args.first()
        .filter(|it| matches!(it.kind, ExprKind::List(_)))?;
    let gives_wanted = |ty: &Type| {
        (builtins::row(id).result)(&vec![ty.clone(); args.len()]).as_ref() == Some(wanted)
    };
    [Type::List(wanted.clone().into()), wanted.clone()]
        .into_iter()
        .find(gives_wanted)
}

/// A call whose first argument has been checked, and decides the types of the rest.
pub(super) fn call_on(
    typer: &mut Typer,
    id: BuiltinId,
    first: Term,
    rest: &[Expr],
    span: Span,
) -> Subject {
    let wanted = match builtins::row(id).arguments {
        Arguments::Following(wanted) => wanted(first.ty()),
        _ => return Subject::invalid(span),
    };
    let mut terms = calls::arguments(typer, rest, &wanted);
    let key = operators::as_key(terms.remove(0), first.ty());
    terms.splice(0..0, [first, key]);
    let types: Vec<Type> = terms.iter().map(|term| term.ty().clone()).collect();
    finish(typer, id, terms, &types, span)
}

fn finish(
    typer: &mut Typer,
    id: BuiltinId,
    terms: Vec<Term>,
    types: &[Type],
    span: Span,
) -> Subject {
    let row = builtins::row(id);
    let Some(result) = (row.result)(types) else {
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
    match (row.arguments, &terms[..]) {
        (Arguments::Any, [_, weights]) => check_weights(typer, weights),
        (Arguments::Sorted, [.., keys]) => check_order(typer, keys),
        _ => {}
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
        builtins::find_by_syntax(word)?,
        std::slice::from_ref(operand),
        span,
    ) {
        Subject::Nothing(term) => Some(term),
        _ => None,
    }
}

/// A call of a built-in that is written in a way of its own, with arguments that have been checked.
pub(super) fn by_syntax(name: &str, args: Vec<Term>, ty: Type, span: Span) -> Term {
    match builtins::find_by_syntax(name) {
        Some(id) => Term::new(Head::Builtin(id, args), ty, span),
        None => Term::invalid(span),
    }
}

fn check_order(typer: &mut Typer, keys: &Term) {
    match keys.ty() {
        Type::Unknown => {}
        Type::List(key)
            if matches!(**key, Type::Int | Type::Float | Type::Duration | Type::Text) => {}
        other => {
            let message = format!(
                "`sorted` goes by a list of numbers, durations or text, not {}",
                typer.quoted(other)
            );
            typer
                .problems
                .report(Code::TypeMismatch, keys.span(), message)
                .help("give a key for each element, as in `sorted(xs, [x.price for x in xs])`");
        }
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
