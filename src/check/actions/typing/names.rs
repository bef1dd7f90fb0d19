//! What a name means, and what to say when it means nothing.

use super::postfix::{Callable, Subject};
use super::{Typer, mentions};
use crate::builtins;
use crate::check::Namespace;
use crate::check::job::Trigger;
use crate::check::type_text::{callable_type, callable_types};
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Chosen, Head, LinkKind, Order, Term};
use crate::program::{Binary, ComponentId, FieldId, MessageId, Names, Owner, StateId};
use crate::syntax::ast::Name;
use crate::syntax::{foreign_name_hint, is_verb};
use crate::value::{FRAME, Type, Value};

pub(super) const CLOCK_NAMES: [&str; 4] = ["dt", "time", "frame", "real_time"];
/// How many components or enums are searched for a name that was not found, only to give a hint.
const SEARCHED: usize = 256;

pub(super) fn bare_name(typer: &mut Typer, name: Name, span: Span) -> Subject {
    if let Some(term) = local(typer, name, span) {
        mentions::mention(
            typer,
            typer.scope.place(name.text).map(Namespace::Local),
            name,
        );
        return Subject::Value(term);
    }
    if let Some(term) = own_field(typer, name, span) {
        mentions::mention(typer, mentions::own_fields(typer), name);
        return Subject::Value(term);
    }
    let component = typer.program.names.components.get(name.text);
    if let Some(component) = component.filter(|&it| is_required(typer, it)) {
        mentions::mention(typer, [Namespace::Components], name);
        return Subject::Component(Term::own_entity(span), component);
    }
    if let Some(term) = constant(typer, name, span).or_else(|| clock(name, span)) {
        mentions::mention(typer, [Namespace::Constants], name);
        return Subject::Value(term);
    }
    if component.is_some() {
        mentions::mention(typer, [Namespace::Components], name);
        report_unrequired(typer, name);
    } else {
        mentions::mention_unknown(typer, name);
        report_unknown_name(typer, name);
    }
    Subject::invalid(span)
}

pub(super) fn called_name(typer: &mut Typer, name: Name, span: Span) -> Subject {
    let mut uncallable = None;
    for (value, among) in values_named(typer, name, span) {
        if matches!(value.ty(), Type::Fn(_) | Type::Unknown) {
            mentions::mention(typer, [among], name);
            return Subject::Value(value);
        }
        uncallable.get_or_insert(value);
    }
    let method = typer.own().and_then(|own| own.methods.get(name.text));
    if let Some(function) = method.or(typer.program.names.functions.get(name.text)) {
        mentions::mention(
            typer,
            [Namespace::of_callee(typer.program[function].component)],
            name,
        );
        return Subject::Callable(Callable::Function(Term::own_entity(span), function));
    }
    let builtin = builtins::find(name.text);
    let is_hidden = |ty: &Type| {
        let is_enum = matches!(*ty, Type::Enum(id) if !typer.program[id].has_none());
        is_enum && builtin.is_some_and(|id| !builtins::row(id).yields_to_enum)
    };
    if let Some(ty) = callable_type(typer.program, name.text).filter(|ty| !is_hidden(ty)) {
        mentions::mention(typer, [Namespace::Types], name);
        return Subject::Callable(Callable::Type(ty));
    }
    if let Some(builtin) = builtin {
        return Subject::Callable(Callable::Builtin(builtin));
    }
    mentions::mention_unknown(typer, name);
    if let Some(value) = uncallable {
        return Subject::Value(value);
    }
    if is_verb(name.text) {
        report_called_verb(typer, name);
        return Subject::Callable(Callable::Verb);
    }
    report_unknown_function(typer, name);
    Subject::invalid(span)
}

/// The local, the field and the constant with a name, as far as there are any.
fn values_named(
    typer: &Typer,
    name: Name,
    span: Span,
) -> impl Iterator<Item = (Term, Namespace)> + use<> {
    let values = [
        local(typer, name, span).zip(typer.scope.place(name.text).map(Namespace::Local)),
        own_field(typer, name, span).zip(mentions::own_fields(typer)),
        constant(typer, name, span).zip(Some(Namespace::Constants)),
    ];
    values.into_iter().flatten()
}

/// A name after a verb or `has`: a value of a fitting type, or else a declaration.
pub(super) fn chosen<Id>(
    typer: &mut Typer,
    name: Name,
    fits: fn(&Type) -> bool,
    declared: impl FnOnce(&mut Typer, Name) -> Option<Id>,
) -> Option<Chosen<Id>> {
    let mut values = values_named(typer, name, typer.span(name.range));
    match values.find(|(value, _)| fits(value.ty()) || *value.ty() == Type::Unknown) {
        Some((value, among)) => {
            mentions::mention(typer, [among], name);
            fits(value.ty()).then_some(Chosen::Value(value))
        }
        None => {
            let found = declared(typer, name);
            if found.is_none() {
                mentions::mention_fitting(typer, name, fits);
            }
            found.map(Chosen::Declared)
        }
    }
}

pub(super) fn chosen_component(typer: &mut Typer, name: Name) -> Option<Chosen<ComponentId>> {
    chosen(typer, name, |ty| *ty == Type::COMPONENT, component_named)
}

fn local(typer: &Typer, name: Name, span: Span) -> Option<Term> {
    let (id, ty) = typer.scope.find(name.text)?;
    Some(Term::new(Head::Local(id), ty.clone(), span))
}

fn own_field(typer: &Typer, name: Name, span: Span) -> Option<Term> {
    let field = typer.own()?.fields.get(name.text)?;
    Some(read(typer, Term::own_entity(span), field, span))
}

pub(super) fn read(typer: &Typer, entity: Term, field: FieldId, span: Span) -> Term {
    entity.then(
        LinkKind::Field(field),
        typer.program[field].ty.clone(),
        span,
    )
}

fn constant(typer: &Typer, name: Name, span: Span) -> Option<Term> {
    let field = typer.program.names.constants.get(name.text)?;
    let ty = typer.program[field].ty.clone();
    Some(Term::new(Head::Constant(field), ty, span))
}

fn clock(name: Name, span: Span) -> Option<Term> {
    Some(match name.text {
        "dt" => Term::new(Head::Dt, Type::Float, span),
        "time" => Term::new(Head::Time, Type::Duration, span),
        "frame" => Term::new(Head::Frame, Type::Int, span),
        "real_time" => {
            let length = Term::literal(Value::Int(FRAME), Type::Int, span);
            let units = LinkKind::Binary(Binary::MultiplyInt, Order::Written, length);
            Term::new(Head::Frame, Type::Int, span).then(units, Type::Duration, span)
        }
        _ => return None,
    })
}

/// Whether it is this component, or one that it requires.
pub(super) fn is_required(typer: &mut Typer, component: ComponentId) -> bool {
    let own = typer.job.context.component;
    own.is_some_and(|own| typer.catalog.reaches(own, component))
}

pub(super) fn report_unrequired(typer: &mut Typer, component: Name) {
    let name = component.text;
    let Some(own) = typer.own() else {
        let message = format!("`{name}` is a component, and there is no `self` here");
        typer
            .report(Code::OutOfScope, component.range, message)
            .help(format!("say whose it is, as in `e.{name}`"));
        return;
    };
    let id = typer.job.context.component;
    if typer.settings.doubts.top_level || id.is_some_and(|id| typer.lost_requires(id)) {
        return;
    }
    let own = &own.declared.name;
    let message = format!("`{own}` uses `{name}` but does not require it");
    let requires = typer.example(&format!("requires = [\"{name}\"]"));
    typer
        .report(Code::MissingRequires, component.range, message)
        .help(format!(
            "add `{requires}` to `{own}`, or write `self.{name}` if it may be absent"
        ));
}

fn report_unknown_name(typer: &mut Typer, name: Name) {
    if typer.lost_bare_names() {
        return;
    }
    let help = misplaced_name_help(typer, name.text);
    let nearest = help.is_none().then(|| nearest_name(typer, name)).flatten();
    let message = format!("unknown name `{}`", name.text);
    let problem = typer.report(Code::UnknownName, name.range, message);
    problem.help = help;
    problem.suggest(nearest.as_deref());
}

/// Reports an assignment that seems to lack its `let`, and tells whether this is one.
pub(super) fn refuse_undeclared(typer: &mut Typer, name: Name) -> bool {
    let (names, word) = (&typer.program.names, name.text);
    let is_known = typer.scope.find(word).is_some()
        || typer
            .own()
            .is_some_and(|own| own.fields.get(word).is_some())
        || names.components.get(word).is_some()
        || names.constants.get(word).is_some()
        || CLOCK_NAMES.contains(&word);
    if is_known
        || typer.lost_bare_names()
        || misplaced_name_help(typer, word).is_some()
        || nearest_name(typer, name).is_some()
    {
        return false;
    }
    typer
        .report(
            Code::UnknownName,
            name.range,
            format!("unknown name `{word}`"),
        )
        .help(format!("to make a local, write `let {word} = ...`"));
    true
}

fn nearest_name(typer: &mut Typer, name: Name) -> Option<String> {
    let program = typer.program;
    let own = typer.own();
    let fields = own.into_iter().flat_map(|own| own.fields.names());
    let candidates = (typer.scope.names().chain(fields))
        .chain(CLOCK_NAMES)
        .chain(["self", "sender", "msg", "world", "true", "false", "none"])
        .chain(program.names.constants.names())
        .chain(program.names.components.names());
    let nearest = typer.problems.nearest(name.text, candidates);
    nearest.map(str::to_owned)
}

/// Help for a name that is spelt right, but cannot stand alone.
fn misplaced_name_help(typer: &mut Typer, word: &str) -> Option<String> {
    let (program, own) = (typer.program, typer.own());
    if let Trigger::Telegram(Some(message)) = typer.trigger
        && program[message].fields.get(word).is_some()
    {
        return Some(format!("it is a field of the telegram: write `msg.{word}`"));
    }
    if program.names.globals.get(word).is_some() {
        return Some(format!("it is a global: write `world.{word}`"));
    }
    let method = own.and_then(|own| own.methods.get(word));
    if method.or(program.names.functions.get(word)).is_some() {
        return Some(format!(
            "call it as `{word}()`, or name it as a `fn` value with `'{word}'`"
        ));
    }
    if let Some(own) = own.filter(|own| own.state_names.get(word).is_some()) {
        let own = &own.declared.name;
        return Some(format!("it is a state: test it with `{own} is {word}`"));
    }
    if let Some(help) = other_component_help(typer, word) {
        return Some(help);
    }
    if program.find_path(&program.entities, word).is_some() {
        return Some(format!("a declared entity is written `@{word}`"));
    }
    if let Some(id) = program.names.enums.get(word) {
        let (noun, first) = (program[id].noun(), program[id].positions.names().next());
        let first = first.unwrap_or_default();
        return Some(format!(
            "it is a type: name a {noun} as in `{word}('{first}')`, or all of them with `values({word})`"
        ));
    }
    if program.names.records.get(word).is_some() {
        return Some(format!("it is a record: make one with `{word}()`"));
    }
    let mut enums = program.enums.iter().take(SEARCHED);
    if enums.any(|it| it.positions.get(word).is_some()) {
        return Some(format!(
            "an enum's value or a row is written in quotes: `'{word}'`"
        ));
    }
    if program.names.prefabs.get(word).is_some() {
        return Some(format!(
            "a prefab as a value is written in quotes: `'{word}'`"
        ));
    }
    foreign_name_hint(word).map(Into::into)
}

/// A component with this field or method: one that is directly required, if there is one.
pub(super) fn component_with(typer: &Typer, member: &str) -> Option<ComponentId> {
    let required = typer.own().into_iter().flat_map(|own| &own.requires);
    let all = typer.program.names.components.ids();
    let mut searched = required.copied().chain(all).take(SEARCHED);
    searched.find(|&id| {
        let component = &typer.program[id];
        component.fields.get(member).is_some() || component.methods.get(member).is_some()
    })
}

fn other_component_help(typer: &mut Typer, word: &str) -> Option<String> {
    let component = component_with(typer, word)?;
    let name = &typer.program[component].declared.name;
    let advice = match typer.own() {
        None => format!("say whose it is, as in `e.{name}.{word}`"),
        Some(_) if is_required(typer, component) => format!("write `{name}.{word}`"),
        Some(_) => format!("add `{name}` to `requires` and write `{name}.{word}`"),
    };
    Some(format!("it belongs to `{name}`: {advice}"))
}

fn report_unknown_function(typer: &mut Typer, name: Name) {
    if typer.lost_callees() {
        return;
    }
    let methods = typer.own().into_iter().flat_map(|own| own.methods.names());
    let functions = typer.program.names.functions.names();
    let candidates = methods
        .chain(functions)
        .chain(builtins::names())
        .chain(callable_types(typer.program));
    let help = other_component_help(typer, name.text);
    let nearest = help
        .is_none()
        .then(|| typer.problems.nearest(name.text, candidates));
    let message = format!("unknown method or function `{}`", name.text);
    let problem = typer.report(Code::UnknownFunction, name.range, message);
    problem.help = help.or(foreign_name_hint(name.text).map(Into::into));
    problem.suggest(nearest.flatten());
}

fn report_called_verb(typer: &mut Typer, name: Name) {
    let verb = name.text;
    let rest = match verb {
        "goto" => "state",
        "send" | "cascade" => "Message to target",
        "broadcast" | "notify" | "listen" | "unlisten" => "Message",
        "schedule" => "method() after 1s",
        "cancel" => "timer",
        "observe" | "unobserve" => "target",
        "attach" | "detach" => "component",
        "spawn" => "prefab",
        _ => "self",
    };
    let message = format!("`{verb}` is a statement, not a function");
    typer
        .report(Code::UnknownFunction, name.range, message)
        .help(format!("write it without brackets: `{verb} {rest}`"));
}

/// Looks up a top-level name of one kind.
pub(super) fn declared<Id: Copy>(
    typer: &mut Typer,
    names: &Names<Id>,
    kind: &str,
    code: Code,
    name: Name,
) -> Option<Id> {
    let found = names.get(name.text);
    if found.is_none() && !typer.settings.doubts.top_level {
        let message = format!("unknown {kind} `{}`", name.text);
        typer.report_unknown(code, name, message, names.names());
    }
    found
}

pub(super) fn component_named(typer: &mut Typer, name: Name) -> Option<ComponentId> {
    mentions::mention(typer, [Namespace::Components], name);
    let names = &typer.program.names.components;
    declared(typer, names, "component", Code::UnknownComponent, name)
}

pub(super) fn message_named(typer: &mut Typer, name: Name) -> Option<MessageId> {
    mentions::mention(typer, [Namespace::Messages], name);
    let names = &typer.program.names.messages;
    declared(typer, names, "message", Code::UnknownMessage, name)
}

pub(super) fn state_named(typer: &mut Typer, id: ComponentId, name: Name) -> Option<StateId> {
    mentions::mention(typer, [Namespace::States(id)], name);
    let component = &typer.program[id];
    let states = &component.state_names;
    if let Some(state) = states.get(name.text) {
        return Some(state);
    }
    // States may be lost at any depth, so there only a likely misspelling is reported.
    let nearest = typer.problems.nearest(name.text, states.names());
    if nearest.is_some() || typer.damaged(id).is_none() {
        let message = format!("`{}` has no state `{}`", component.declared.name, name.text);
        typer
            .report(Code::UnknownState, name.range, message)
            .suggest(nearest);
    }
    None
}

/// A field of a component, a message, a record or a table.
pub(super) fn field_named(typer: &mut Typer, owner: Owner, name: Name) -> Option<FieldId> {
    let among = match owner {
        Owner::Record(id) if let Some(message) = typer.program[id].message => {
            Owner::Message(message)
        }
        _ => owner,
    };
    mentions::mention(typer, [Namespace::of(among)], name);
    let (declared, fields) = typer.program.fields_of(owner)?;
    if typer.settings.doubts.lost_fields(typer.program, owner) {
        return None;
    }
    let found = fields.get(name.text);
    if found.is_none() {
        let message = format!("`{}` has no field `{}`", declared.name, name.text);
        typer.report_unknown(Code::UnknownField, name, message, fields.names());
    }
    found
}

/// Reports `words` if there is no `self`, and otherwise gives the component.
pub(super) fn require_self(typer: &mut Typer, words: &str, span: Span) -> Option<ComponentId> {
    let component = typer.job.context.component;
    if component.is_none() {
        let message = format!("{words} can be used only in a component");
        typer
            .problems
            .report(Code::OutOfScope, span, message)
            .help("functions, tests and globals belong to no entity, so they have no `self`");
    }
    component
}
