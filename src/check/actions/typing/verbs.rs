//! The statements that act on the world.

use super::Typer;
use super::postfix::Subject;
use crate::builtins::{self, Effect};
use crate::check::Namespace;
use crate::check::actions::effects::EffectKind;
use crate::check::targets::check_targets;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Deferred, Head, LinkKind, Schedule, Telegram, Term, Verb};
use crate::program::{Route, Target};
use crate::syntax::ast::{self, Expr, FieldValue, Name, StatementKind};
use crate::value::Type;

impl Typer<'_, '_> {
    pub(super) fn verb(&mut self, word: &'static str, verb: Verb, span: Span) -> Term {
        self.note(EffectKind::Acts(word), span);
        let ty = match verb {
            Verb::Spawn(..) => Type::Entity,
            Verb::Send(_) | Verb::Schedule(_) => Type::Timer,
            _ => Type::Unknown,
        };
        Term::new(Head::Verb(Box::new(verb)), ty, span)
    }

    pub(super) fn verb_statement(&mut self, kind: &StatementKind, span: Span) -> Option<Term> {
        let (word, verb) = match kind {
            StatementKind::Effect(effect) => return Some(self.effect(effect)),
            StatementKind::Goto(states) => ("goto", self.goto(states, span)?),
            StatementKind::GotoPrevious(_) => {
                self.require_self("`goto`", span)?;
                ("goto", Verb::Goto(Target::Previous))
            }
            StatementKind::Cancel(timer) => {
                return self.builtin_statement("cancel", timer, span);
            }
            StatementKind::Listen(name) => return self.listen("listen", *name, true, span),
            StatementKind::Unlisten(name) => return self.listen("unlisten", *name, false, span),
            StatementKind::Observe(entity) => return self.observe("observe", entity, true, span),
            StatementKind::Unobserve(entity) => {
                return self.observe("unobserve", entity, false, span);
            }
            StatementKind::Attach {
                component,
                fields,
                to,
            } => (
                "attach",
                self.attach(*component, fields, to.as_deref(), span)?,
            ),
            StatementKind::Detach { component, from } => {
                let entity = self.entity_or_self(from.as_deref(), "`detach` without `from`", span);
                let component = self.component_named(*component)?;
                ("detach", Verb::Detach(component, entity))
            }
            StatementKind::Despawn(entity) => {
                return self.builtin_statement("despawn", entity, span);
            }
            _ => return None,
        };
        Some(self.verb(word, verb, span))
    }

    pub(super) fn effect(&mut self, effect: &ast::Effect) -> Term {
        let span = self.span(effect.range);
        let (word, verb) = match &effect.kind {
            ast::EffectKind::Send(telegram) => {
                (route_word(&telegram.route), self.send(telegram, span))
            }
            ast::EffectKind::Schedule(schedule) => ("schedule", self.schedule(schedule)),
            ast::EffectKind::Spawn(spawn) => ("spawn", self.spawn(spawn)),
        };
        match verb {
            Some(verb) => self.verb(word, verb, span),
            None => Term::invalid(span),
        }
    }

    fn goto(&mut self, names: &[Name], span: Span) -> Option<Verb> {
        let component = self.require_self("`goto`", span)?;
        let mut targets = Vec::with_capacity(names.len());
        for &name in names {
            let state = self.state_named(component, name);
            targets.extend(state.map(|state| (state, self.span(name.range))));
        }
        let is_legal = targets.len() == names.len()
            && check_targets(&self.program[component], &targets, self.problems);
        let states = targets.into_iter().map(|(state, _)| state).collect();
        is_legal.then_some(Verb::Goto(Target::States(states)))
    }

    fn listen(&mut self, word: &'static str, name: Name, on: bool, span: Span) -> Option<Term> {
        let message = self.message_named(name)?;
        self.require_self(&format!("`{word}`"), span)?;
        Some(self.verb(word, Verb::Listen(message, on), span))
    }

    fn observe(&mut self, word: &'static str, entity: &Expr, on: bool, span: Span) -> Option<Term> {
        let entity = self.expect(entity, &Type::Entity);
        self.require_self(&format!("`{word}`"), span)?;
        Some(self.verb(word, Verb::Observe(entity, on), span))
    }

    fn entity_or_self(&mut self, entity: Option<&Expr>, words: &str, span: Span) -> Term {
        match entity {
            Some(entity) => self.expect(entity, &Type::Entity),
            None => {
                self.require_self(words, span);
                Term::own_entity(span)
            }
        }
    }

    fn attach(
        &mut self,
        name: Name,
        fields: &[FieldValue],
        to: Option<&Expr>,
        span: Span,
    ) -> Option<Verb> {
        let component = self.component_named(name);
        let values = self.component_values(component, name, fields);
        let entity = self.entity_or_self(to, "`attach` without `to`", span);
        Some(Verb::Attach(component?, values, entity))
    }

    fn spawn(&mut self, spawn: &ast::Spawn) -> Option<Verb> {
        self.mention([Namespace::Prefabs], spawn.prefab);
        let prefabs = &self.program.names.prefabs;
        let prefab = self.declared(prefabs, "prefab", Code::UnknownPrefab, spawn.prefab);
        let values = self.prefab_values(prefab, spawn);
        let parent = spawn.under.as_ref();
        let parent = parent.map(|parent| self.expect(parent, &Type::Entity));
        Some(Verb::Spawn(prefab?, values, parent))
    }

    fn send(&mut self, telegram: &ast::Telegram, span: Span) -> Option<Verb> {
        let message = self.message_named(telegram.message);
        let values = self.message_values(message, telegram);
        let route = match &telegram.route {
            ast::Route::Send(entity) => Route::Direct(self.expect(entity, &Type::Entity)),
            ast::Route::Cascade(entity) => Route::Cascade(self.expect(entity, &Type::Entity)),
            ast::Route::Broadcast => Route::Broadcast,
            ast::Route::Notify => Route::Notify,
        };
        if matches!(route, Route::Notify) {
            self.require_self("`notify`", span);
        } else if let Some(words) = telegram.receipt {
            self.require_self("`with receipt`", self.span(words));
        }
        let after = self.optional_duration(telegram.after.as_ref());
        Some(Verb::Send(Telegram {
            message: message?,
            values,
            route,
            after,
            receipt: telegram.receipt.is_some(),
        }))
    }

    fn optional_duration(&mut self, written: Option<&Expr>) -> Option<Term> {
        written.map(|duration| self.expect(duration, &Type::Duration))
    }

    fn schedule(&mut self, schedule: &ast::Schedule) -> Option<Verb> {
        let call = self.deferred(&schedule.call);
        let after = self.optional_duration(schedule.after.as_ref());
        let every = self.optional_duration(schedule.every.as_ref());
        Some(Verb::Schedule(Schedule {
            call: call?,
            after,
            every,
        }))
    }

    /// Checks a call as if it were made now, and then takes it apart.
    fn deferred(&mut self, written: &Expr) -> Option<Deferred> {
        let mut term = match self.chain(written) {
            Subject::Value(term) if matches!(term.bare(), Some(Head::Invalid)) => return None,
            Subject::Value(term) | Subject::Nothing(term) => term,
            _ => return None,
        };
        let deferred = match (term.links.pop().map(|link| link.kind), &mut *term.head) {
            (Some(LinkKind::Call(call)), _) => Deferred::Call(term, call),
            (None, Head::Builtin(id, args)) if builtins::row(*id).effect == Effect::Prints => {
                Deferred::Print(args.pop()?)
            }
            _ => {
                let message = "only a method, a function, a `fn` value or `print` can be scheduled";
                self.report(Code::WrongArguments, written.range, message)
                    .help("put this in a method, and schedule that");
                return None;
            }
        };
        // The last effect noted is the call itself, which this block does not make.
        self.effects.pop();
        Some(deferred)
    }
}

fn route_word(route: &ast::Route) -> &'static str {
    match route {
        ast::Route::Send(_) => "send",
        ast::Route::Broadcast => "broadcast",
        ast::Route::Notify => "notify",
        ast::Route::Cascade(_) => "cascade",
    }
}
