//! Chains of `.name`, `[index]` and calls, which pass through things that are not values.

use super::{Typer, calls, coercion, data, expressions, mentions, names, operators, paths, waits};
use crate::builtins;
use crate::check::Namespace;
use crate::check::job::{Role, Trigger};
use crate::diagnostic::{Code, Span};
use crate::program::tree::{BuiltinId, Head, LinkKind, Term};
use crate::program::{ComponentId, EnumKind, FieldId, MessageId, Owner};
use crate::syntax::ast::{Expr, ExprKind, Name, Step, StepKind};
use crate::value::{FunctionId, Type};

const PARTS: [&str; 3] = ["x", "y", "z"];
/// Maps have the last three.
const METHODS: [&str; 7] = [
    "push",
    "pop",
    "insert",
    "remove_at",
    "remove",
    "clear",
    "get",
];

/// What a chain has come to so far.
pub(super) enum Subject {
    Value(Term),
    /// A call that gives no value.
    Nothing(Term),
    /// A component of an entity or a prefab.
    Component(Term, ComponentId),
    World,
    Message(MessageId),
    /// Only where the next step is a call.
    Callable(Callable),
}

pub(super) enum Callable {
    /// With the entity whose method it is.
    Function(Term, FunctionId),
    Builtin(BuiltinId),
    /// A record to make, or the type that a name is to be read as.
    Type(Type),
    /// One of the methods of a list or a map.
    Method(Term, &'static str),
    /// A verb, by a mistake that has been reported. What its brackets hold may be anything.
    Verb,
}

impl Subject {
    pub fn invalid(span: Span) -> Subject {
        Subject::Value(Term::invalid(span))
    }
}

fn is_call(step: Option<&Step>) -> bool {
    step.is_some_and(|step| matches!(step.kind, StepKind::Call(_) | StepKind::Fields(_)))
}

pub(super) fn chain_value(typer: &mut Typer, expr: &Expr) -> Term {
    let subject = chain(typer, expr);
    value_of(typer, subject, typer.span(expr.range))
}

pub(super) fn chain(typer: &mut Typer, expr: &Expr) -> Subject {
    let ExprKind::Postfix { base, steps } = &expr.kind else {
        return start(typer, expr, false);
    };
    let mut subject = start(typer, base, is_call(steps.first()));
    for (at, step) in steps.iter().enumerate() {
        let span = typer.span(base.range.to(step.range));
        subject = match &step.kind {
            StepKind::Member(name) => {
                member(typer, subject, name, is_call(steps.get(at + 1)), span)
            }
            StepKind::Index(index) => check_index(typer, subject, index, span),
            StepKind::Call(args) => calls::call(typer, subject, args, span),
            StepKind::Fields(values) => data::with_fields(typer, subject, values, span),
        };
    }
    subject
}

fn start(typer: &mut Typer, expr: &Expr, called: bool) -> Subject {
    match single_word(typer, expr, called) {
        Some(subject) => subject,
        None => Subject::Value(expressions::infer(typer, expr, None)),
    }
}

fn single_word(typer: &mut Typer, expr: &Expr, called: bool) -> Option<Subject> {
    let span = typer.span(expr.range);
    let term = match (&expr.kind, typer.trigger) {
        (ExprKind::Name(name), _) if called => return Some(names::called_name(typer, *name, span)),
        (ExprKind::Name(name), _) => return Some(names::bare_name(typer, *name, span)),
        (ExprKind::World, _) => return Some(Subject::World),
        (ExprKind::Msg, Trigger::Telegram(Some(id))) => return Some(Subject::Message(id)),
        (ExprKind::Msg, Trigger::Telegram(None)) | (ExprKind::Error, _) => Term::invalid(span),
        (ExprKind::Sender, Trigger::Telegram(_) | Trigger::Script)
        | (ExprKind::Listener, Trigger::Greeting) => Term::new(Head::Sender, Type::Entity, span),
        (ExprKind::Heard, _) => Term::new(Head::Heard, typer.heard.clone(), span),
        (ExprKind::Msg | ExprKind::Sender, _) if typer.job.role == Role::Script => {
            waits::out_of_scope(typer, &expr.kind, span)
        }
        (ExprKind::Msg, _) => out_of_scope(typer, "msg", "`on` or `on_receipt`", span),
        (ExprKind::Sender, _) => out_of_scope(typer, "sender", "`on` or `on_receipt`", span),
        (ExprKind::Listener, _) => out_of_scope(typer, "listener", "`provides`", span),
        (ExprKind::SelfEntity, _) => match names::require_self(typer, "`self`", span) {
            Some(_) => Term::own_entity(span),
            None => Term::invalid(span),
        },
        (ExprKind::Entity(path), _) => paths::entity_path(typer, *path, span),
        (ExprKind::NamedEntity(name), _) => paths::named_entity(typer, name, span),
        (ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Duration(_) | ExprKind::Bool(_), _) => {
            expressions::plain_literal(typer, &expr.kind, span)
        }
        _ => return None,
    };
    Some(Subject::Value(term))
}

fn out_of_scope(typer: &mut Typer, word: &str, keys: &str, span: Span) -> Term {
    let message = format!("`{word}` can be used only in a handler under {keys}");
    typer
        .problems
        .report(Code::OutOfScope, span, message)
        .help("have that handler pass it to a method, or keep it in a field");
    Term::invalid(span)
}

pub(super) fn value_of(typer: &mut Typer, subject: Subject, span: Span) -> Term {
    let (message, help) = match subject {
        Subject::Value(term) => return term,
        Subject::Callable(_) => return Term::invalid(span),
        Subject::Nothing(call) => {
            let message = format!("{} gives no value", calls::callee_name(typer, &call));
            typer
                .problems
                .report(Code::TypeMismatch, call.span(), message)
                .help("call it as a statement of its own");
            return Term::invalid(span);
        }
        Subject::Component(_, component) => {
            let name = &typer.program[component].declared.name;
            let help = format!("name one of its fields, or test for it with `e has {name}`");
            (format!("`{name}` is a component, not a value"), help)
        }
        Subject::World => (
            "`world` is not a value".to_owned(),
            "name a global, as in `world.score`".to_owned(),
        ),
        Subject::Message(_) => (
            "`msg` is not a value".to_owned(),
            "name one of its fields, as in `msg.level`".to_owned(),
        ),
    };
    typer
        .problems
        .report(Code::TypeMismatch, span, message)
        .help(help);
    Term::invalid(span)
}

fn member(typer: &mut Typer, subject: Subject, name: &Name, called: bool, span: Span) -> Subject {
    let field = match subject {
        Subject::Component(prefab, component) if *prefab.ty() != Type::Entity => {
            return data::preset(typer, prefab, component, *name, span);
        }
        Subject::Component(entity, component) => {
            return component_member(typer, entity, component, *name, called, span);
        }
        Subject::World => global(typer, *name),
        Subject::Message(message) => names::field_named(typer, Owner::Message(message), *name),
        other => {
            let value = value_of(typer, other, span);
            return value_member(typer, value, *name, called, span);
        }
    };
    match field {
        Some(field) => Subject::Value(names::read(typer, Term::own_entity(span), field, span)),
        None => Subject::invalid(span),
    }
}

fn global(typer: &mut Typer, name: Name) -> Option<FieldId> {
    mentions::mention(typer, [Namespace::Globals], name);
    let (names, word) = (&typer.program.names, name.text);
    let is_bare = names.constants.get(word).is_some() || names.functions.get(word).is_some();
    if is_bare && names.globals.get(word).is_none() {
        let message = format!("`{word}` is not a global");
        typer
            .report(Code::UnknownField, name.range, message)
            .help("a constant or a function is named without `world.`");
        return None;
    }
    names::declared(typer, &names.globals, "global", Code::UnknownField, name)
}

fn component_member(
    typer: &mut Typer,
    entity: Term,
    id: ComponentId,
    name: Name,
    called: bool,
    span: Span,
) -> Subject {
    let component = &typer.program[id];
    let (owner, word) = (&component.declared.name, name.text);
    let method = component.methods.get(word);
    let field = component.fields.get(word).filter(|&field| {
        !called || method.is_none() || matches!(typer.program[field].ty, Type::Fn(_))
    });
    let among: &[Namespace] = match (field, method) {
        (Some(_), _) => &[Namespace::Fields(id)],
        (None, Some(_)) => &[Namespace::Methods(id)],
        (None, None) => &[Namespace::Fields(id), Namespace::Methods(id)],
    };
    mentions::mention(typer, among.iter().copied(), name);
    match (field, method) {
        (Some(field), _) => return Subject::Value(names::read(typer, entity, field, span)),
        (None, Some(method)) if called => {
            return Subject::Callable(Callable::Function(entity, method));
        }
        (None, Some(_)) => {
            let message = format!("`{word}` is a method of `{owner}`, not a field");
            typer
                .report(Code::UnknownField, name.range, message)
                .help(format!("call it with brackets: `{word}()`"));
        }
        (None, None) if called && typer.lost_methods(id) => {}
        (None, None) if called => {
            let message = format!("`{owner}` has no method `{word}`");
            let names = component.methods.names().chain(component.fields.names());
            typer.report_unknown(Code::UnknownFunction, name, message, names);
        }
        (None, None) => {
            names::field_named(typer, Owner::Component(id), name);
        }
    }
    Subject::invalid(span)
}

fn value_member(typer: &mut Typer, value: Term, name: Name, called: bool, span: Span) -> Subject {
    let members: &'static [&'static str] = match value.ty() {
        Type::Unknown => return Subject::invalid(span),
        Type::Entity | Type::Prefab(_) => return entity_member(typer, value, name, span),
        &Type::Record(id) => return data::field(typer, value, Owner::Record(id), name, span),
        &Type::Enum(id) if typer.program[id].kind == EnumKind::Table => {
            return data::field(typer, value, Owner::Table(id), name, span);
        }
        Type::Vec2 => &PARTS[..2],
        Type::Vec3 => &PARTS,
        Type::List(_) if called => &METHODS,
        Type::Map(..) if called => &METHODS[4..],
        _ => &[],
    };
    mentions::mention(typer, [Namespace::Words(members)], name);
    let found = members.iter().position(|&member| member == name.text);
    match (found, value.ty()) {
        (Some(part), Type::Vec2 | Type::Vec3) => {
            Subject::Value(value.then(LinkKind::Part(part), Type::Float, span))
        }
        (Some(edit), _) => Subject::Callable(Callable::Method(value, members[edit])),
        (None, ty) => {
            report_unknown_member(typer, ty, name, members);
            Subject::invalid(span)
        }
    }
}

fn report_unknown_member(typer: &mut Typer, ty: &Type, name: Name, members: &[&str]) {
    let word = name.text;
    let message = format!("{} has no `.{word}`", typer.quoted(ty));
    let help = match (ty, word) {
        (Type::List(_) | Type::Map(..) | Type::Text, "length" | "size" | "count") => {
            Some("use `len(x)`".to_owned())
        }
        (Type::List(_) | Type::Map(..), "contains") => Some("use `x in y`".to_owned()),
        (Type::List(_), "append" | "add") => Some("use `.push(x)`".to_owned()),
        (Type::Text, "contains") => Some("use `x in y`".to_owned()),
        _ if builtins::find(word).is_some() => Some(format!("write `{word}(x)`")),
        (Type::Text, _) => {
            Some("to name a row or a prefab here, write its type: `item('coin')`".to_owned())
        }
        (Type::Map(..), _) if members.is_empty() => {
            Some(format!("look up a key with `['{word}']`"))
        }
        _ => None,
    };
    let members = members.iter().copied();
    let problem = typer.report_unknown(Code::UnknownField, name, message, members);
    problem.help = help.or(problem.help.take());
}

fn entity_member(typer: &mut Typer, entity: Term, name: Name, span: Span) -> Subject {
    let word = name.text;
    let is_component = typer.program.names.components.get(word).is_some();
    if !is_component && let Some(owner) = names::component_with(typer, word) {
        let owner = &typer.program[owner].declared.name;
        let message = format!("`{word}` is not a component");
        typer
            .report(Code::UnknownComponent, name.range, message)
            .help(format!("it belongs to `{owner}`: write `.{owner}.{word}`"));
        return Subject::invalid(span);
    }
    match names::component_named(typer, name) {
        Some(component) => Subject::Component(entity, component),
        None => Subject::invalid(span),
    }
}

fn check_index(typer: &mut Typer, subject: Subject, index: &Expr, span: Span) -> Subject {
    let collection = value_of(typer, subject, span);
    let key = match collection.ty() {
        Type::List(_) => &Type::Int,
        Type::Map(key, _) => key,
        _ => &Type::Unknown,
    };
    let key = operators::as_key(coercion::expect(typer, index, key), collection.ty());
    Subject::Value(element(typer, collection, key, span))
}

fn element(typer: &mut Typer, collection: Term, key: Term, span: Span) -> Term {
    if let Some(Head::Group(group)) = collection.bare() {
        return Term::new(Head::Member(*group, key), Type::Entity, span);
    }
    match collection.ty() {
        Type::List(element) | Type::Map(_, element) => {
            let element = Type::clone(element);
            return collection.then(LinkKind::Element(key), element, span);
        }
        Type::Unknown => {}
        other => {
            let message = format!("`[]` needs a list or a map, not {}", typer.quoted(other));
            typer
                .problems
                .report(Code::TypeMismatch, collection.span(), message);
        }
    }
    Term::invalid(span)
}
