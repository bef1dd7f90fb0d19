//! The statements that act on the world.

use super::postfix::{self, Subject};
use super::{Typer, builtins, coercion, mentions, names, values};
use crate::builtins::{Effect, row};
use crate::check::Namespace;
use crate::check::actions::effects::EffectKind;
use crate::check::targets::check_targets;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Chosen, Deferred, Head, LinkKind, Schedule, Telegram, Term, Verb};
use crate::program::{Owner, Route, Target};
use crate::syntax::ast::{self, Expr, FieldValue, Name, StatementKind};
use crate::value::Type;

pub(super) fn verb_term(typer: &mut Typer, word: &'static str, verb: Verb, span: Span) -> Term {
    typer.note(EffectKind::Acts(word), span);
    let ty = match verb {
        Verb::Spawn(..) => Type::Entity,
        Verb::Send(_) | Verb::Schedule(_) => Type::Timer,
        _ => Type::Unknown,
    };
    Term::new(Head::Verb(Box::new(verb)), ty, span)
}

pub(super) fn verb_statement(typer: &mut Typer, kind: &StatementKind, span: Span) -> Option<Term> {
    let (word, verb) = match kind {
        StatementKind::Effect(effect) => return Some(check_effect(typer, effect)),
        StatementKind::Goto(states) => ("goto", goto(typer, states, span)?),
        StatementKind::GotoPrevious(_) => {
            names::require_self(typer, "`goto`", span)?;
            ("goto", Verb::Goto(Target::Previous))
        }
        StatementKind::Cancel(timer) => {
            return builtins::builtin_statement(typer, "cancel", timer, span);
        }
        StatementKind::Listen(name) => return listen(typer, "listen", *name, true, span),
        StatementKind::Unlisten(name) => return listen(typer, "unlisten", *name, false, span),
        StatementKind::Observe(entity) => return observe(typer, "observe", entity, true, span),
        StatementKind::Unobserve(entity) => {
            return observe(typer, "unobserve", entity, false, span);
        }
        StatementKind::Attach {
            component,
            fields,
            to,
        } => (
            "attach",
            attach(typer, *component, fields, to.as_deref(), span)?,
        ),
        StatementKind::Detach { component, from } => {
            let entity = entity_or_self(typer, from.as_deref(), "`detach` without `from`", span);
            let component = names::chosen_component(typer, *component)?;
            ("detach", Verb::Detach(component, entity))
        }
        StatementKind::Despawn(entity) => {
            return builtins::builtin_statement(typer, "despawn", entity, span);
        }
        _ => return None,
    };
    Some(verb_term(typer, word, verb, span))
}

pub(super) fn check_effect(typer: &mut Typer, effect: &ast::Effect) -> Term {
    let span = typer.span(effect.range);
    let (word, verb) = match &effect.kind {
        ast::EffectKind::Send(telegram) => {
            (route_word(&telegram.route), send(typer, telegram, span))
        }
        ast::EffectKind::Schedule(schedule) => ("schedule", check_schedule(typer, schedule)),
        ast::EffectKind::Spawn(spawn) => ("spawn", check_spawn(typer, spawn)),
    };
    match verb {
        Some(verb) => verb_term(typer, word, verb, span),
        None => Term::invalid(span),
    }
}

fn goto(typer: &mut Typer, names: &[Name], span: Span) -> Option<Verb> {
    let component = names::require_self(typer, "`goto`", span)?;
    let mut targets = Vec::with_capacity(names.len());
    for &name in names {
        let state = names::state_named(typer, component, name);
        targets.extend(state.map(|state| (state, typer.span(name.range))));
    }
    let is_legal = targets.len() == names.len()
        && check_targets(&typer.program[component], &targets, typer.problems);
    let states = targets.into_iter().map(|(state, _)| state).collect();
    is_legal.then_some(Verb::Goto(Target::States(states)))
}

fn listen(typer: &mut Typer, word: &'static str, name: Name, on: bool, span: Span) -> Option<Term> {
    let message = names::message_named(typer, name)?;
    names::require_self(typer, &format!("`{word}`"), span)?;
    Some(verb_term(typer, word, Verb::Listen(message, on), span))
}

fn observe(
    typer: &mut Typer,
    word: &'static str,
    entity: &Expr,
    on: bool,
    span: Span,
) -> Option<Term> {
    let entity = coercion::expect(typer, entity, &Type::Entity);
    names::require_self(typer, &format!("`{word}`"), span)?;
    Some(verb_term(typer, word, Verb::Observe(entity, on), span))
}

fn entity_or_self(typer: &mut Typer, entity: Option<&Expr>, words: &str, span: Span) -> Term {
    match entity {
        Some(entity) => coercion::expect(typer, entity, &Type::Entity),
        None => {
            names::require_self(typer, words, span);
            Term::own_entity(span)
        }
    }
}

fn attach(
    typer: &mut Typer,
    name: Name,
    fields: &[FieldValue],
    to: Option<&Expr>,
    span: Span,
) -> Option<Verb> {
    let component = names::chosen_component(typer, name);
    let owner = match (&component, fields.first()) {
        (&Some(Chosen::Declared(id)), _) => Some(Owner::Component(id)),
        (Some(Chosen::Value(_)), Some(first)) => {
            let message = format!(
                "`{}` could be any component, so it takes no fields",
                name.text
            );
            typer
                .report(Code::UnknownField, first.field.range, message)
                .help("attach the component by its own name to give it values");
            None
        }
        _ => None,
    };
    let values = values::field_values(typer, owner, (name.text, typer.span(name.range)), fields);
    let entity = entity_or_self(typer, to, "`attach` without `to`", span);
    Some(Verb::Attach(component?, values, entity))
}

fn check_spawn(typer: &mut Typer, spawn: &ast::Spawn) -> Option<Verb> {
    let is_prefab = |ty: &Type| matches!(ty, Type::Prefab(_));
    let prefab = names::chosen(typer, spawn.prefab, is_prefab, |typer, name| {
        mentions::mention(typer, [Namespace::Prefabs], name);
        let prefabs = &typer.program.names.prefabs;
        names::declared(typer, prefabs, "prefab", Code::UnknownPrefab, name)
    });
    let values = values::prefab_values(typer, prefab.as_ref(), spawn);
    let parent = spawn.under.as_ref();
    let parent = parent.map(|parent| coercion::expect(typer, parent, &Type::Entity));
    Some(Verb::Spawn(prefab?, values, parent))
}

fn send(typer: &mut Typer, telegram: &ast::Telegram, span: Span) -> Option<Verb> {
    let message = names::message_named(typer, telegram.message);
    let name = (telegram.message.text, typer.span(telegram.message.range));
    let values = values::field_values(typer, message.map(Owner::Message), name, &telegram.fields);
    let route = match &telegram.route {
        ast::Route::Send(entity) => Route::Direct(coercion::expect(typer, entity, &Type::Entity)),
        ast::Route::Cascade(entity) => {
            Route::Cascade(coercion::expect(typer, entity, &Type::Entity))
        }
        ast::Route::Broadcast => Route::Broadcast,
        ast::Route::Notify => Route::Notify,
    };
    if matches!(route, Route::Notify) {
        names::require_self(typer, "`notify`", span);
    } else if let Some(words) = telegram.receipt {
        names::require_self(typer, "`with receipt`", typer.span(words));
    }
    let after = optional_duration(typer, telegram.after.as_ref());
    Some(Verb::Send(Telegram {
        message: message?,
        values,
        route,
        after,
        receipt: telegram.receipt.is_some(),
    }))
}

fn optional_duration(typer: &mut Typer, written: Option<&Expr>) -> Option<Term> {
    written.map(|duration| coercion::expect(typer, duration, &Type::Duration))
}

fn check_schedule(typer: &mut Typer, schedule: &ast::Schedule) -> Option<Verb> {
    let call = deferred(typer, &schedule.call);
    let after = optional_duration(typer, schedule.after.as_ref());
    let every = optional_duration(typer, schedule.every.as_ref());
    Some(Verb::Schedule(Schedule {
        call: call?,
        after,
        every,
    }))
}

/// Checks a call as if it were made now, and then takes it apart.
fn deferred(typer: &mut Typer, written: &Expr) -> Option<Deferred> {
    let mut term = match postfix::chain(typer, written) {
        Subject::Value(term) if matches!(term.bare(), Some(Head::Invalid)) => return None,
        Subject::Value(term) | Subject::Nothing(term) => term,
        _ => return None,
    };
    let deferred = match (term.links.pop().map(|link| link.kind), &mut *term.head) {
        (Some(LinkKind::Call(call)), _) => Deferred::Call(term, call),
        (None, Head::Builtin(id, args)) if row(*id).effect == Effect::Prints => {
            Deferred::Print(args.pop()?)
        }
        _ => {
            let message = "only a method, a function, a `fn` value or `print` can be scheduled";
            typer
                .report(Code::WrongArguments, written.range, message)
                .help("put this in a method, and schedule that");
            return None;
        }
    };
    // The last effect noted is the call itself, which this block does not make.
    typer.effects.pop();
    Some(deferred)
}

fn route_word(route: &ast::Route) -> &'static str {
    match route {
        ast::Route::Send(_) => "send",
        ast::Route::Broadcast => "broadcast",
        ast::Route::Notify => "notify",
        ast::Route::Cascade(_) => "cascade",
    }
}
