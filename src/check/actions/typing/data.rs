//! Records, rows and prefabs in expressions.

use super::postfix::{Callable, Subject};
use super::{Typer, calls, coercion, mentions, names, values};
use crate::check::Namespace;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Head, LinkKind, Term};
use crate::program::{ComponentId, Owner};
use crate::syntax::ast::{Expr, ExprKind, FieldValue, Name};
use crate::value::{RecordId, Type};

/// A field of a record, or a cell of a row.
pub(super) fn field(
    typer: &mut Typer,
    holder: Term,
    owner: Owner,
    name: Name,
    span: Span,
) -> Subject {
    match names::field_named(typer, owner, name) {
        Some(field) => Subject::Value(names::read(typer, holder, field, span)),
        None => Subject::invalid(span),
    }
}

/// What the files give a prefab for a field.
pub(super) fn preset(
    typer: &mut Typer,
    prefab: Term,
    component: ComponentId,
    name: Name,
    span: Span,
) -> Subject {
    match names::field_named(typer, Owner::Component(component), name) {
        Some(field) => Subject::Value(prefab.then(
            LinkKind::Preset(field),
            typer.program[field].ty.clone(),
            span,
        )),
        None => Subject::invalid(span),
    }
}

/// A type's name, with plain arguments.
pub(super) fn call_type(typer: &mut Typer, ty: &Type, args: &[Expr], span: Span) -> Subject {
    match (ty, args) {
        (&Type::Record(id), []) => Subject::Value(record(typer, id, &[], span)),
        (&Type::Record(id), [first, ..]) => {
            let record = &typer.program[id];
            let (name, field) = (
                &record.declared.name,
                record.fields.names().next().unwrap_or("field"),
            );
            typer
                .report(
                    Code::WrongArguments,
                    first.range,
                    format!("each value of a `{name}` needs its field's name"),
                )
                .help(format!("write `{name}({field}: ...)`"));
            let mark = typer.settings.mentions.mark();
            let abandoned = calls::abandon(typer, args, span);
            // A lone name is most likely a field's, with its value yet to be written.
            if let (ExprKind::Name(name), 1) = (&first.kind, args.len()) {
                typer.settings.mentions.rewind(mark);
                mentions::mention(typer, [Namespace::Members(id)], *name);
            }
            abandoned
        }
        (_, [name]) => {
            let mut value = coercion::expect(typer, name, ty);
            if value.links.is_empty() {
                value.head_span = span;
            }
            Subject::Value(value)
        }
        _ => {
            let callee = typer.quoted(ty);
            calls::report_arity(typer, &callee, &[1], args.len(), span);
            calls::abandon(typer, args, span)
        }
    }
}

/// Round brackets with named values, which only a record takes.
pub(super) fn with_fields(
    typer: &mut Typer,
    subject: Subject,
    written: &[FieldValue],
    span: Span,
) -> Subject {
    match subject {
        Subject::Callable(Callable::Type(Type::Record(id))) => {
            return Subject::Value(record(typer, id, written, span));
        }
        Subject::Callable(Callable::Verb) => {}
        Subject::Value(value) if *value.ty() == Type::Unknown => {}
        _ => {
            typer.report(Code::ActionSyntax, written[0].field.range, "a call takes its arguments without names")
                .help("give them in order; only a record, a telegram, an `attach` and a `spawn` name their values");
        }
    }
    for FieldValue { value, .. } in written {
        coercion::expect(typer, value, &Type::Unknown);
    }
    Subject::invalid(span)
}

fn record(typer: &mut Typer, id: RecordId, written: &[FieldValue], span: Span) -> Term {
    let name = &typer.program[id].declared.name;
    let values = values::field_values(typer, Some(Owner::Record(id)), (name, span), written);
    Term::new(Head::Record(values), Type::Record(id), span)
}

/// The list of all the values of an enum or a table that is named.
pub(super) fn listed(typer: &mut Typer, argument: &Expr, span: Span) -> Term {
    let ExprKind::Name(name) = argument.kind else {
        if argument.kind != ExprKind::Error {
            typer
                .report(
                    Code::WrongArguments,
                    argument.range,
                    "`values` takes the name of an enum or a table",
                )
                .help("write it without quotes; for a map's values, write `[v for k, v in m]`");
        }
        return Term::invalid(span);
    };
    mentions::mention(typer, [Namespace::Enums], name);
    let enums = &typer.program.names.enums;
    let is_value = typer.scope.find(name.text).is_some()
        || typer
            .own()
            .is_some_and(|own| own.fields.get(name.text).is_some());
    let is_record = typer.program.names.records.get(name.text).is_some();
    if (is_value || is_record) && enums.get(name.text).is_none() {
        let message = "`values` takes the name of an enum or a table";
        let help = match is_value {
            true => format!("for a map's values, write `[v for k, v in {}]`", name.text),
            false => format!("`{}` is a record, and has no rows", name.text),
        };
        typer
            .report(Code::WrongArguments, name.range, message)
            .help(help);
        return Term::invalid(span);
    }
    match names::declared(typer, enums, "enum or table", Code::UnknownType, name) {
        Some(id) => Term::literal(
            typer.program[id].listed(id).clone(),
            Type::List(Type::Enum(id).into()),
            span,
        ),
        None => Term::invalid(span),
    }
}
