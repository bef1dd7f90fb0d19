//! What a name means, and what to say when it means nothing.

use super::Typer;
use super::postfix::{Callable, Subject};
use crate::builtins;
use crate::check::Namespace;
use crate::check::job::Trigger;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Head, LinkKind, Term};
use crate::program::{ComponentId, FieldId, MessageId, Names, StateId};
use crate::syntax::ast::Name;
use crate::syntax::{foreign_name_hint, is_verb};
use crate::value::{Type, Value};

pub(super) const CLOCK_NAMES: [&str; 3] = ["dt", "time", "frame"];
/// How many components or enums are searched for a name that was not found, only to give a hint.
const SEARCHED: usize = 256;

impl Typer<'_, '_> {
    pub(super) fn bare_name(&mut self, name: Name, span: Span) -> Subject {
        if let Some(term) = self.local(name, span) {
            self.mention(self.scope.place(name.text).map(Namespace::Local), name);
            return Subject::Value(term);
        }
        if let Some(term) = self.own_field(name, span) {
            self.mention(self.own_fields(), name);
            return Subject::Value(term);
        }
        let component = self.program.names.components.get(name.text);
        if let Some(component) = component.filter(|&it| self.is_required(it)) {
            self.mention([Namespace::Components], name);
            return Subject::Component(Term::own_entity(span), component);
        }
        if let Some(term) = self.constant(name, span).or_else(|| self.clock(name, span)) {
            self.mention([Namespace::Constants], name);
            return Subject::Value(term);
        }
        if component.is_some() {
            self.mention([Namespace::Components], name);
            self.report_unrequired(name);
        } else {
            self.mention_unknown(name);
            self.report_unknown_name(name);
        }
        Subject::invalid(span)
    }

    pub(super) fn called_name(&mut self, name: Name, span: Span) -> Subject {
        let values = [
            self.local(name, span)
                .zip(self.scope.place(name.text).map(Namespace::Local)),
            self.own_field(name, span).zip(self.own_fields()),
            self.constant(name, span).zip(Some(Namespace::Constants)),
        ];
        let mut uncallable = None;
        for (value, among) in values.into_iter().flatten() {
            if matches!(value.ty(), Type::Fn(_) | Type::Unknown) {
                self.mention([among], name);
                return Subject::Value(value);
            }
            uncallable.get_or_insert(value);
        }
        let method = self.own().and_then(|own| own.methods.get(name.text));
        if let Some(function) = method.or(self.program.names.functions.get(name.text)) {
            self.mention(
                [Namespace::of_callee(self.program[function].component)],
                name,
            );
            return Subject::Callable(Callable::Function(Term::own_entity(span), function));
        }
        if let Some(builtin) = builtins::find(name.text) {
            return Subject::Callable(Callable::Builtin(builtin));
        }
        self.mention_unknown(name);
        if let Some(value) = uncallable {
            return Subject::Value(value);
        }
        if is_verb(name.text) {
            self.report_called_verb(name);
            return Subject::Callable(Callable::Verb);
        }
        self.report_unknown_function(name);
        Subject::invalid(span)
    }

    fn local(&self, name: Name, span: Span) -> Option<Term> {
        let (id, ty) = self.scope.find(name.text)?;
        Some(Term::new(Head::Local(id), ty.clone(), span))
    }

    fn own_field(&self, name: Name, span: Span) -> Option<Term> {
        let field = self.own()?.fields.get(name.text)?;
        Some(self.read(Term::own_entity(span), field, span))
    }

    pub(super) fn read(&self, entity: Term, field: FieldId, span: Span) -> Term {
        entity.then(LinkKind::Field(field), self.program[field].ty.clone(), span)
    }

    fn constant(&self, name: Name, span: Span) -> Option<Term> {
        let field = self.program.names.constants.get(name.text)?;
        let ty = self.program[field].ty.clone();
        Some(Term::new(Head::Constant(field), ty, span))
    }

    fn clock(&self, name: Name, span: Span) -> Option<Term> {
        let frame_length = 1.0 / f64::from(self.program.clock.tick_rate);
        Some(match name.text {
            "dt" => Term::literal(Value::Float(frame_length), Type::Float, span),
            "time" => Term::new(Head::Time, Type::Duration, span),
            "frame" => Term::new(Head::Frame, Type::Int, span),
            _ => return None,
        })
    }

    /// Whether it is this component, or one that it requires.
    pub(super) fn is_required(&mut self, component: ComponentId) -> bool {
        let own = self.job.context.component;
        own.is_some_and(|own| self.catalog.reaches(own, component))
    }

    pub(super) fn report_unrequired(&mut self, component: Name) {
        let name = component.text;
        let Some(own) = self.own() else {
            let message = format!("`{name}` is a component, and there is no `self` here");
            self.report(Code::OutOfScope, component.range, message)
                .help(format!("say whose it is, as in `e.{name}`"));
            return;
        };
        let id = self.job.context.component;
        if self.settings.doubts.top_level || id.is_some_and(|id| self.lost_requires(id)) {
            return;
        }
        let own = &own.declared.name;
        let message = format!("`{own}` uses `{name}` but does not require it");
        let requires = self.example(&format!("requires = [\"{name}\"]"));
        self.report(Code::MissingRequires, component.range, message)
            .help(format!(
                "add `{requires}` to `{own}`, or write `self.{name}` if it may be absent"
            ));
    }

    fn report_unknown_name(&mut self, name: Name) {
        if self.lost_bare_names() {
            return;
        }
        let help = self.misplaced_name_help(name.text);
        let nearest = help.is_none().then(|| self.nearest_name(name)).flatten();
        let message = format!("unknown name `{}`", name.text);
        let problem = self.report(Code::UnknownName, name.range, message);
        problem.help = help;
        problem.suggest(nearest.as_deref());
    }

    /// Reports an assignment that seems to lack its `let`, and tells whether this is one.
    pub(super) fn refuse_undeclared(&mut self, name: Name) -> bool {
        let (names, word) = (&self.program.names, name.text);
        let is_known = self.scope.find(word).is_some()
            || self.own().is_some_and(|own| own.fields.get(word).is_some())
            || names.components.get(word).is_some()
            || names.constants.get(word).is_some()
            || CLOCK_NAMES.contains(&word);
        if is_known
            || self.lost_bare_names()
            || self.misplaced_name_help(word).is_some()
            || self.nearest_name(name).is_some()
        {
            return false;
        }
        self.report(
            Code::UnknownName,
            name.range,
            format!("unknown name `{word}`"),
        )
        .help(format!("to make a local, write `let {word} = ...`"));
        true
    }

    fn nearest_name(&mut self, name: Name) -> Option<String> {
        let program = self.program;
        let own = self.own();
        let fields = own.into_iter().flat_map(|own| own.fields.names());
        let candidates = (self.scope.names().chain(fields))
            .chain(CLOCK_NAMES)
            .chain(["self", "sender", "msg", "world", "true", "false", "none"])
            .chain(program.names.constants.names())
            .chain(program.names.components.names());
        let nearest = self.problems.nearest(name.text, candidates);
        nearest.map(str::to_owned)
    }

    /// Help for a name that is spelt right, but cannot stand alone.
    fn misplaced_name_help(&mut self, word: &str) -> Option<String> {
        let (program, own) = (self.program, self.own());
        if let Trigger::Telegram(Some(message)) = self.job.context.trigger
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
        if let Some(help) = self.other_component_help(word) {
            return Some(help);
        }
        if program.find_path(&program.entities, word).is_some() {
            return Some(format!("a declared entity is written `@{word}`"));
        }
        let mut enums = program.enums.iter().take(SEARCHED);
        if enums.any(|it| it.positions.get(word).is_some()) {
            return Some(format!("an enum's value is written in quotes: `'{word}'`"));
        }
        foreign_name_hint(word).map(Into::into)
    }

    /// A component with this field or method: one that is directly required, if there is one.
    pub(super) fn component_with(&self, member: &str) -> Option<ComponentId> {
        let required = self.own().into_iter().flat_map(|own| &own.requires);
        let all = self.program.names.components.ids();
        let mut searched = required.copied().chain(all).take(SEARCHED);
        searched.find(|&id| {
            let component = &self.program[id];
            component.fields.get(member).is_some() || component.methods.get(member).is_some()
        })
    }

    fn other_component_help(&mut self, word: &str) -> Option<String> {
        let component = self.component_with(word)?;
        let name = &self.program[component].declared.name;
        let advice = match self.own() {
            None => format!("say whose it is, as in `e.{name}.{word}`"),
            Some(_) if self.is_required(component) => format!("write `{name}.{word}`"),
            Some(_) => format!("add `{name}` to `requires` and write `{name}.{word}`"),
        };
        Some(format!("it belongs to `{name}`: {advice}"))
    }

    fn report_unknown_function(&mut self, name: Name) {
        if self.lost_callees() {
            return;
        }
        let methods = self.own().into_iter().flat_map(|own| own.methods.names());
        let functions = self.program.names.functions.names();
        let candidates = methods.chain(functions).chain(builtins::names());
        let help = self.other_component_help(name.text);
        let nearest = help
            .is_none()
            .then(|| self.problems.nearest(name.text, candidates));
        let message = format!("unknown method or function `{}`", name.text);
        let problem = self.report(Code::UnknownFunction, name.range, message);
        problem.help = help.or(foreign_name_hint(name.text).map(Into::into));
        problem.suggest(nearest.flatten());
    }

    fn report_called_verb(&mut self, name: Name) {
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
        self.report(Code::UnknownFunction, name.range, message)
            .help(format!("write it without brackets: `{verb} {rest}`"));
    }

    /// Looks up a top-level name of one kind.
    pub(super) fn declared<Id: Copy>(
        &mut self,
        names: &Names<Id>,
        kind: &str,
        code: Code,
        name: Name,
    ) -> Option<Id> {
        let found = names.get(name.text);
        if found.is_none() && !self.settings.doubts.top_level {
            let message = format!("unknown {kind} `{}`", name.text);
            self.report_unknown(code, name, message, names.names());
        }
        found
    }

    pub(super) fn component_named(&mut self, name: Name) -> Option<ComponentId> {
        self.mention([Namespace::Components], name);
        let names = &self.program.names.components;
        self.declared(names, "component", Code::UnknownComponent, name)
    }

    pub(super) fn message_named(&mut self, name: Name) -> Option<MessageId> {
        self.mention([Namespace::Messages], name);
        let names = &self.program.names.messages;
        self.declared(names, "message", Code::UnknownMessage, name)
    }

    pub(super) fn state_named(&mut self, id: ComponentId, name: Name) -> Option<StateId> {
        self.mention([Namespace::States(id)], name);
        let component = &self.program[id];
        let states = &component.state_names;
        if let Some(state) = states.get(name.text) {
            return Some(state);
        }
        // States may be lost at any depth, so there only a likely misspelling is reported.
        let nearest = self.problems.nearest(name.text, states.names());
        if nearest.is_some() || self.damaged(id).is_none() {
            let message = format!("`{}` has no state `{}`", component.declared.name, name.text);
            self.report(Code::UnknownState, name.range, message)
                .suggest(nearest);
        }
        None
    }

    pub(super) fn component_field(&mut self, id: ComponentId, name: Name) -> Option<FieldId> {
        self.mention([Namespace::Fields(id)], name);
        if self.lost_fields(id) {
            return None;
        }
        let component = &self.program[id];
        self.field_named(&component.declared.name, &component.fields, name)
    }

    pub(super) fn message_field(&mut self, id: MessageId, name: Name) -> Option<FieldId> {
        self.mention([Namespace::Payload(id)], name);
        if self.lost_message_fields(id) {
            return None;
        }
        let message = &self.program[id];
        self.field_named(&message.declared.name, &message.fields, name)
    }

    fn field_named(&mut self, owner: &str, fields: &Names<FieldId>, name: Name) -> Option<FieldId> {
        let found = fields.get(name.text);
        if found.is_none() {
            let message = format!("`{owner}` has no field `{}`", name.text);
            self.report_unknown(Code::UnknownField, name, message, fields.names());
        }
        found
    }

    /// Reports `words` if there is no `self`, and otherwise gives the component.
    pub(super) fn require_self(&mut self, words: &str, span: Span) -> Option<ComponentId> {
        let component = self.job.context.component;
        if component.is_none() {
            let message = format!("{words} can be used only in a component");
            self.problems
                .report(Code::OutOfScope, span, message)
                .help("functions, tests and globals belong to no entity, so they have no `self`");
        }
        component
    }
}
