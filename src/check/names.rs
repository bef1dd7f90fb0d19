//! Declaring names and looking them up.

use std::collections::HashMap;

use super::{Checker, Declarations, Namespace, is_damaged, is_set};
use crate::diagnostic::{Code, Problems, Span};
use crate::model::{self, Entry, Text};
use crate::program::{
    ComponentId, Declared, Message, MessageId, Names, Owner, PrefabId, Program, admission,
};
use crate::syntax::{is_name, is_reserved, is_verb};
use crate::value::{Type, Value};

/// A kind of thing that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Enum,
    EnumValue,
    Record,
    Table,
    Row,
    /// A field of a table.
    Column,
    Constant,
    Global,
    Field,
    Message,
    Function,
    Method,
    Parameter,
    Component,
    State,
    Prefab,
    Entity,
    Test,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Enum => "enum",
            Kind::EnumValue => "value",
            Kind::Record => "record",
            Kind::Table => "table",
            Kind::Row => "row",
            Kind::Constant => "constant",
            Kind::Global => "global",
            Kind::Field | Kind::Column => "field",
            Kind::Message => "message",
            Kind::Function => "function",
            Kind::Method => "method",
            Kind::Parameter => "parameter",
            Kind::Component => "component",
            Kind::State => "state",
            Kind::Prefab => "prefab",
            Kind::Entity => "entity",
            Kind::Test => "test",
        }
    }

    /// What a word already is, if that keeps it from naming a thing of this kind.
    pub fn other_use(self, word: &str) -> Option<&'static str> {
        let reserved = |is_taken: bool| is_taken.then_some("a reserved word");
        match self {
            Kind::Function | Kind::Method if matches!(word, "set" | "get") => {
                Some("a command of the terminal")
            }
            Kind::Function | Kind::Method => reserved(is_reserved(word) && !is_verb(word)),
            Kind::Column if model::Row::KEYS.contains(&word) => Some("a key of every row"),
            Kind::Row => reserved(word == "none"),
            Kind::Constant
            | Kind::Global
            | Kind::Field
            | Kind::Column
            | Kind::Parameter
            | Kind::Component => reserved(is_reserved(word) || is_verb(word)),
            Kind::State => reserved(word == "previous"),
            Kind::Entity => reserved(matches!(word, "world" | "none")),
            Kind::Record | Kind::Table if is_reserved(word) => reserved(true),
            Kind::Enum | Kind::Record | Kind::Table => {
                let is_simple = Type::SIMPLE.iter().any(|(name, _)| *name == word);
                (is_simple || matches!(word, "list" | "map" | "fn")).then_some("a built-in type")
            }
            Kind::EnumValue | Kind::Message | Kind::Prefab | Kind::Test => None,
        }
    }
}

/// A declaration that takes `doc` and `was`.
pub(super) trait Notes {
    fn doc(&self) -> Option<&Text>;
    fn was(&self) -> &[Text];
}

macro_rules! notes {
    ($($declaration:ty),*) => {$(
        impl Notes for $declaration {
            fn doc(&self) -> Option<&Text> {
                self.doc.as_ref()
            }

            fn was(&self) -> &[Text] {
                &self.was
            }
        }
    )*};
}

notes!(
    model::Component,
    model::State,
    model::Message,
    model::Entity,
    model::Record,
    model::DataTable,
    model::Form<model::Enum>,
    model::Form<model::EnumValue>,
    model::Form<model::Field>,
    model::Form<model::Method>
);

impl Notes for (Option<Text>, Vec<Text>) {
    fn doc(&self) -> Option<&Text> {
        self.0.as_ref()
    }

    fn was(&self) -> &[Text] {
        &self.1
    }
}

/// The readable items of a list of names.
pub(super) fn words(list: &[Text]) -> impl Iterator<Item = (&str, Span)> {
    list.iter()
        .filter_map(|text| Some((text.as_str()?, text.span)))
}

/// What a written name stands for.
#[derive(Clone, Copy)]
pub(super) enum Lookup<T> {
    Found(T),
    /// It was reported as unknown, and this has the nearest name.
    Guessed(T),
    Missing,
}

impl<T> Lookup<T> {
    pub fn exact(self) -> Option<T> {
        match self {
            Lookup::Found(id) => Some(id),
            _ => None,
        }
    }

    pub fn or_guess(self) -> Option<T> {
        match self {
            Lookup::Found(id) | Lookup::Guessed(id) => Some(id),
            Lookup::Missing => None,
        }
    }
}

/// Where a name is looked for.
pub(super) struct Scope<'a, T> {
    pub names: &'a Names<T>,
    pub kind: Kind,
    /// Whose names they are, unless they are the world's.
    pub owner: Option<&'a str>,
    /// Some names could not be read, so one that is missing is not reported.
    pub is_partial: bool,
}

impl<T: Copy> Scope<'_, T> {
    pub fn find(&self, word: &str, span: Span, problems: &mut Problems) -> Lookup<T> {
        if let Some(id) = self.names.get(word) {
            return Lookup::Found(id);
        }
        if self.is_partial {
            return Lookup::Missing;
        }
        let code = match self.kind {
            Kind::Component => Code::UnknownComponent,
            Kind::Message => Code::UnknownMessage,
            Kind::State => Code::UnknownState,
            Kind::Field => Code::UnknownField,
            Kind::Prefab => Code::UnknownPrefab,
            Kind::Function => Code::UnknownFunction,
            _ => Code::UnknownName,
        };
        let noun = self.kind.noun();
        let message = match self.owner {
            Some(owner) => format!("`{owner}` has no {noun} `{word}`"),
            None => format!("unknown {noun} `{word}`"),
        };
        let nearest = problems.nearest(word, self.names.names());
        problems.report(code, span, message).suggest(nearest);
        let guess = nearest.and_then(|name| self.names.get(name));
        guess.map_or(Lookup::Missing, Lookup::Guessed)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn check_name(&mut self, kind: Kind, name: &str, span: Span) {
        let noun = kind.noun();
        if !is_name(name) {
            let message = format!("`{name}` is not a valid {noun} name");
            self.report_invalid_name(span, message);
        } else if let Some(other_use) = kind.other_use(name) {
            let message = format!("`{name}` is {other_use}, so no {noun} can have that name");
            self.problems
                .report(Code::InvalidName, span, message)
                .help("choose another name");
        }
    }

    fn report_invalid_name(&mut self, span: Span, message: String) {
        self.problems
            .report(Code::InvalidName, span, message)
            .help("a name has only letters, digits and `_`, and does not start with a digit");
    }

    pub(super) fn report_duplicate(&mut self, kind: Kind, name: &str, span: Span, first: Span) {
        let message = format!("{} `{name}` is defined twice", kind.noun());
        self.problems
            .report(Code::DuplicateName, span, message)
            .related(first, "first defined here");
    }

    /// The first entry of each name. Later ones are reported.
    pub(super) fn distinct<T>(
        &mut self,
        kind: Kind,
        entries: impl Iterator<Item = &'a Entry<T>>,
    ) -> Vec<&'a Entry<T>> {
        let mut kept: Vec<&Entry<T>> = entries.collect();
        let mut seen = HashMap::with_capacity(kept.len());
        kept.retain(|entry| {
            let Some(&first) = seen.get(entry.name.as_str()) else {
                seen.insert(entry.name.as_str(), entry.span);
                return true;
            };
            self.report_duplicate(kind, &entry.name, entry.span, first);
            self.doubts.redefined.insert(first);
            false
        });
        kept
    }

    /// Checks an entry's name, and gives it without notes.
    pub(super) fn named<T>(&mut self, kind: Kind, entry: &Entry<T>) -> Declared {
        if !entry.is_stand_in() {
            self.check_name(kind, &entry.name, entry.span);
        }
        Declared {
            name: entry.name.clone(),
            span: entry.span,
            ..Declared::default()
        }
    }

    /// Checks an entry's name and earlier names.
    pub(super) fn declared<T: Notes>(&mut self, kind: Kind, entry: &Entry<T>) -> Declared {
        let declared = self.named(kind, entry);
        match entry.value.get() {
            Some(notes) => self.with_notes(declared, notes),
            None => declared,
        }
    }

    /// Adds a note, and earlier names once they are checked.
    pub(super) fn with_notes(&mut self, mut declared: Declared, notes: &impl Notes) -> Declared {
        declared.doc = declared
            .doc
            .or(notes.doc().and_then(|doc| doc.value.clone()));
        for (name, span) in words(notes.was()) {
            if !is_name(name) {
                self.report_invalid_name(span, format!("`{name}` is not a valid name"));
            }
            declared.was.push(name.to_owned());
        }
        declared
    }

    pub(super) fn find_component(&mut self, word: &str, span: Span) -> Lookup<ComponentId> {
        self.mentions.note(Namespace::Components, word, span);
        let names = &self.program.names.components;
        let scope = self.doubts.top_level_scope(Kind::Component, names);
        scope.find(word, span, self.problems)
    }

    pub(super) fn find_message(&mut self, word: &str, span: Span) -> Lookup<MessageId> {
        self.mentions.note(Namespace::Messages, word, span);
        let names = &self.program.names.messages;
        let scope = self.doubts.top_level_scope(Kind::Message, names);
        scope.find(word, span, self.problems)
    }

    /// The messages of a `listens`, each once.
    pub(super) fn find_messages(&mut self, list: &[Text]) -> Vec<MessageId> {
        let found = words(list).filter_map(|(word, span)| self.find_message(word, span).or_guess());
        without_repeats(found)
    }
}

/// Their fields come later.
pub(super) fn declare_messages<'a>(
    checker: &mut Checker<'a>,
) -> Declarations<'a, MessageId, model::Message> {
    let mut readable = Vec::new();
    for entry in checker.distinct(Kind::Message, checker.entries(|file| &file.messages)) {
        let id = MessageId::from(checker.program.messages.len());
        let written = entry.value.get();
        let message = Message {
            declared: checker.declared(Kind::Message, entry),
            host: written.is_some_and(|message| is_set(&message.host)),
            ..Message::default()
        };
        if is_damaged(&entry.value) || written.is_some_and(|it| it.fields.is_broken) {
            checker.doubts.messages.insert(id);
        }
        checker.program.messages.push(message);
        checker.program.names.messages.add(&entry.name, id);
        readable.extend(written.map(|written| (id, written)));
    }
    readable
}

impl super::Doubts {
    /// Whether a member that it lacks may be in a second definition.
    pub(super) fn is_redefined(&self, declared: &Declared) -> bool {
        self.redefined.contains(&declared.span)
    }

    pub(super) fn lost_fields(&self, program: &Program, owner: Owner) -> bool {
        let is_damaged = match owner {
            Owner::Component(id) => self.components.contains(&id),
            Owner::Message(id) => self.messages.contains(&id),
            Owner::Record(id) => self.records.contains(&id),
            Owner::Table(id) => return self.tables.contains(&id),
            Owner::Global | Owner::Constant | Owner::Parameter => false,
        };
        program.fields_of(owner).is_some_and(|(declared, fields)| {
            is_damaged && fields.ids().len() == 0 || self.is_redefined(declared)
        })
    }

    /// Why a prefab or a component is no value of a type, unless an error may be the cause.
    pub(super) fn name_refusal(
        &self,
        program: &Program,
        value: &Value,
        ty: &Type,
    ) -> Option<String> {
        let is_partial =
            |id: PrefabId| self.top_level || self.contents.contains(&program[id].template);
        admission::name_refusal(program, value, ty)
            .filter(|_| !value.as_prefab().is_some_and(is_partial))
    }

    pub(super) fn top_level_scope<'a, T>(&self, kind: Kind, names: &'a Names<T>) -> Scope<'a, T> {
        Scope {
            names,
            kind,
            owner: None,
            is_partial: self.top_level,
        }
    }
}

/// Keeps the first of equal items.
pub(super) fn without_repeats<T: std::hash::Hash + Eq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let distinct: indexmap::IndexSet<T> = items.collect();
    distinct.into_iter().collect()
}
