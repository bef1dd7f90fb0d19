//! Chains of `.name`, `[index]` and calls, which pass through things that are not values.

use super::Typer;
use crate::builtins;
use crate::check::Namespace;
use crate::check::job::Trigger;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{BuiltinId, Head, LinkKind, Term};
use crate::program::{ComponentId, FieldId, MessageId};
use crate::syntax::ast::{Expr, ExprKind, Name, Step, StepKind};
use crate::value::{FunctionId, Type};

const PARTS: [&str; 3] = ["x", "y", "z"];
const EDITS: [&str; 4] = ["push", "pop", "remove", "clear"];

/// What a chain has come to so far.
pub(super) enum Subject {
    Value(Term),
    /// A call that gives no value.
    Nothing(Term),
    /// A component of an entity.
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
    /// One of the ways to change a list or a map.
    Edit(Term, &'static str),
    /// A verb, by a mistake that has been reported. What its brackets hold may be anything.
    Verb,
}

impl Subject {
    pub fn invalid(span: Span) -> Subject {
        Subject::Value(Term::invalid(span))
    }
}

fn is_call(step: Option<&Step>) -> bool {
    step.is_some_and(|step| matches!(step.kind, StepKind::Call(_)))
}

impl Typer<'_, '_> {
    pub(super) fn chain_value(&mut self, expr: &Expr) -> Term {
        let subject = self.chain(expr);
        self.value_of(subject, self.span(expr.range))
    }

    pub(super) fn chain(&mut self, expr: &Expr) -> Subject {
        let ExprKind::Postfix { base, steps } = &expr.kind else {
            return self.start(expr, false);
        };
        let mut subject = self.start(base, is_call(steps.first()));
        for (at, step) in steps.iter().enumerate() {
            let span = self.span(base.range.to(step.range));
            subject = match &step.kind {
                StepKind::Member(name) => {
                    self.member(subject, name, is_call(steps.get(at + 1)), span)
                }
                StepKind::Index(index) => self.index(subject, index, span),
                StepKind::Call(args) => self.call(subject, args, span),
            };
        }
        subject
    }

    fn start(&mut self, expr: &Expr, called: bool) -> Subject {
        match self.single_word(expr, called) {
            Some(subject) => subject,
            None => Subject::Value(self.infer(expr, None)),
        }
    }

    fn single_word(&mut self, expr: &Expr, called: bool) -> Option<Subject> {
        let span = self.span(expr.range);
        let term = match (&expr.kind, self.job.context.trigger) {
            (ExprKind::Name(name), _) if called => return Some(self.called_name(*name, span)),
            (ExprKind::Name(name), _) => return Some(self.bare_name(*name, span)),
            (ExprKind::World, _) => return Some(Subject::World),
            (ExprKind::Msg, Trigger::Telegram(Some(id))) => return Some(Subject::Message(id)),
            (ExprKind::Msg, Trigger::Telegram(None)) | (ExprKind::Error, _) => Term::invalid(span),
            (ExprKind::Sender, Trigger::Telegram(_)) | (ExprKind::Listener, Trigger::Greeting) => {
                Term::new(Head::Sender, Type::Entity, span)
            }
            (ExprKind::Msg, _) => self.out_of_scope("msg", "`on` or `on_receipt`", span),
            (ExprKind::Sender, _) => self.out_of_scope("sender", "`on` or `on_receipt`", span),
            (ExprKind::Listener, _) => self.out_of_scope("listener", "`provides`", span),
            (ExprKind::SelfEntity, _) => match self.require_self("`self`", span) {
                Some(_) => Term::own_entity(span),
                None => Term::invalid(span),
            },
            (ExprKind::Entity(path), _) => self.entity_path(*path, span),
            (
                ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Duration(_) | ExprKind::Bool(_),
                _,
            ) => self.plain_literal(&expr.kind, span),
            _ => return None,
        };
        Some(Subject::Value(term))
    }

    fn out_of_scope(&mut self, word: &str, keys: &str, span: Span) -> Term {
        let message = format!("`{word}` can be used only in a handler under {keys}");
        self.problems
            .report(Code::OutOfScope, span, message)
            .help("have that handler pass it to a method, or keep it in a field");
        Term::invalid(span)
    }

    pub(super) fn value_of(&mut self, subject: Subject, span: Span) -> Term {
        let (message, help) = match subject {
            Subject::Value(term) => return term,
            Subject::Callable(_) => return Term::invalid(span),
            Subject::Nothing(call) => {
                let message = format!("{} gives no value", self.callee_name(&call));
                self.problems
                    .report(Code::TypeMismatch, call.span(), message)
                    .help("call it as a statement of its own");
                return Term::invalid(span);
            }
            Subject::Component(_, component) => {
                let name = &self.program[component].declared.name;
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
        self.problems
            .report(Code::TypeMismatch, span, message)
            .help(help);
        Term::invalid(span)
    }

    fn member(&mut self, subject: Subject, name: &Name, called: bool, span: Span) -> Subject {
        let field = match subject {
            Subject::Component(entity, component) => {
                return self.component_member(entity, component, *name, called, span);
            }
            Subject::World => self.global(*name),
            Subject::Message(message) => self.message_field(message, *name),
            other => {
                let value = self.value_of(other, span);
                return self.value_member(value, *name, called, span);
            }
        };
        match field {
            Some(field) => Subject::Value(self.read(Term::own_entity(span), field, span)),
            None => Subject::invalid(span),
        }
    }

    fn global(&mut self, name: Name) -> Option<FieldId> {
        self.mention([Namespace::Globals], name);
        let (names, word) = (&self.program.names, name.text);
        let is_bare = names.constants.get(word).is_some() || names.functions.get(word).is_some();
        if is_bare && names.globals.get(word).is_none() {
            let message = format!("`{word}` is not a global");
            self.report(Code::UnknownField, name.range, message)
                .help("a constant or a function is named without `world.`");
            return None;
        }
        self.declared(&names.globals, "global", Code::UnknownField, name)
    }

    fn component_member(
        &mut self,
        entity: Term,
        id: ComponentId,
        name: Name,
        called: bool,
        span: Span,
    ) -> Subject {
        let component = &self.program[id];
        let (owner, word) = (&component.declared.name, name.text);
        let method = component.methods.get(word);
        let field = component.fields.get(word).filter(|&field| {
            !called || method.is_none() || matches!(self.program[field].ty, Type::Fn(_))
        });
        let among: &[Namespace] = match (field, method) {
            (Some(_), _) => &[Namespace::Fields(id)],
            (None, Some(_)) => &[Namespace::Methods(id)],
            (None, None) => &[Namespace::Fields(id), Namespace::Methods(id)],
        };
        self.mention(among.iter().copied(), name);
        match (field, method) {
            (Some(field), _) => return Subject::Value(self.read(entity, field, span)),
            (None, Some(method)) if called => {
                return Subject::Callable(Callable::Function(entity, method));
            }
            (None, Some(_)) => {
                let message = format!("`{word}` is a method of `{owner}`, not a field");
                self.report(Code::UnknownField, name.range, message)
                    .help(format!("call it with brackets: `{word}()`"));
            }
            (None, None) if called && self.lost_methods(id) => {}
            (None, None) if called => {
                let message = format!("`{owner}` has no method `{word}`");
                let names = component.methods.names().chain(component.fields.names());
                self.report_unknown(Code::UnknownFunction, name, message, names);
            }
            (None, None) => {
                self.component_field(id, name);
            }
        }
        Subject::invalid(span)
    }

    fn value_member(&mut self, value: Term, name: Name, called: bool, span: Span) -> Subject {
        let members: &'static [&'static str] = match value.ty() {
            Type::Unknown => return Subject::invalid(span),
            Type::Entity => return self.entity_member(value, name, span),
            Type::Vec2 => &PARTS[..2],
            Type::Vec3 => &PARTS,
            Type::List(_) if called => &EDITS,
            Type::Map(..) if called => &EDITS[2..],
            _ => &[],
        };
        self.mention([Namespace::Words(members)], name);
        let found = members.iter().position(|&member| member == name.text);
        match (found, value.ty()) {
            (Some(part), Type::Vec2 | Type::Vec3) => {
                Subject::Value(value.then(LinkKind::Part(part), Type::Float, span))
            }
            (Some(edit), _) => Subject::Callable(Callable::Edit(value, members[edit])),
            (None, ty) => {
                self.report_unknown_member(ty, name, members);
                Subject::invalid(span)
            }
        }
    }

    fn report_unknown_member(&mut self, ty: &Type, name: Name, members: &[&str]) {
        let word = name.text;
        let message = format!("{} has no `.{word}`", self.quoted(ty));
        let help = match (ty, word) {
            (Type::List(_) | Type::Map(..) | Type::Text, "length" | "size" | "count") => {
                Some("use `len(x)`".to_owned())
            }
            (Type::List(_) | Type::Map(..), "contains") => Some("use `x in y`".to_owned()),
            (Type::List(_), "append" | "add") => Some("use `.push(x)`".to_owned()),
            _ if builtins::find(word).is_some() => Some(format!("write `{word}(x)`")),
            (Type::Map(..), _) if members.is_empty() => {
                Some(format!("look up a key with `['{word}']`"))
            }
            _ => None,
        };
        let members = members.iter().copied();
        let problem = self.report_unknown(Code::UnknownField, name, message, members);
        problem.help = help.or(problem.help.take());
    }

    fn entity_member(&mut self, entity: Term, name: Name, span: Span) -> Subject {
        let word = name.text;
        let is_component = self.program.names.components.get(word).is_some();
        if !is_component && let Some(owner) = self.component_with(word) {
            let owner = &self.program[owner].declared.name;
            let message = format!("`{word}` is not a component");
            self.report(Code::UnknownComponent, name.range, message)
                .help(format!("it belongs to `{owner}`: write `.{owner}.{word}`"));
            return Subject::invalid(span);
        }
        match self.component_named(name) {
            Some(component) => Subject::Component(entity, component),
            None => Subject::invalid(span),
        }
    }

    fn index(&mut self, subject: Subject, index: &Expr, span: Span) -> Subject {
        let collection = self.value_of(subject, span);
        let key = match collection.ty() {
            Type::List(_) => &Type::Int,
            Type::Map(key, _) => key,
            _ => &Type::Unknown,
        };
        let key = self.expect(index, key);
        Subject::Value(self.element(collection, key, span))
    }

    fn element(&mut self, collection: Term, key: Term, span: Span) -> Term {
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
                let message = format!("`[]` needs a list or a map, not {}", self.quoted(other));
                self.problems
                    .report(Code::TypeMismatch, collection.span(), message);
            }
        }
        Term::invalid(span)
    }
}
