//! Where names are looked up, and among which names. Only an editor asks for this.

use std::cell::RefCell;
use std::ops::Range;

use crate::diagnostic::Span;
use crate::program::{ComponentId, MessageId, Owner, Program, TemplateId};
use crate::value::{EnumId, RecordId, Type};

/// A set of names in which none is there twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Types,
    Values(EnumId),
    Constants,
    Globals,
    Fields(ComponentId),
    Payload(MessageId),
    Members(RecordId),
    Columns(EnumId),
    Messages,
    Components,
    /// A component and those that it requires.
    Required(ComponentId),
    States(ComponentId),
    Functions,
    Methods(ComponentId),
    Prefabs,
    #[cfg(feature = "cli")]
    Tests,
    /// The children of a template, or the top-level entities.
    Entities(Option<TemplateId>),
    /// Entities and children anywhere: which one is meant shows only in a run.
    AnyEntity,
    /// The one local or parameter that is declared here.
    Local(Span),
    Builtins,
    /// Words of the language.
    Words(&'static [&'static str]),
    /// The reserved words that can open an expression or a statement.
    Keywords,
}

impl Namespace {
    pub fn of(owner: Owner) -> Namespace {
        match owner {
            Owner::Component(id) => Namespace::Fields(id),
            Owner::Message(id) => Namespace::Payload(id),
            Owner::Global => Namespace::Globals,
            Owner::Record(id) => Namespace::Members(id),
            Owner::Table(id) => Namespace::Columns(id),
            Owner::Constant | Owner::Parameter => Namespace::Constants,
        }
    }

    pub fn of_values(id: EnumId) -> Namespace {
        match id {
            EnumId::PREFABS => Namespace::Prefabs,
            EnumId::COMPONENTS => Namespace::Components,
            _ => Namespace::Values(id),
        }
    }

    pub fn of_callee(component: Option<ComponentId>) -> Namespace {
        component.map_or(Namespace::Functions, Namespace::Methods)
    }
}

/// A name that is found has one mention. One that is not has one for each place that was tried.
#[derive(Clone, Debug)]
#[cfg_attr(
    not(feature = "cli"),
    expect(dead_code, reason = "read by the language server")
)]
pub(crate) struct Mention {
    pub among: Namespace,
    pub name: String,
    /// With its quotes, if it is a whole literal.
    pub span: Span,
}

/// The mentions, and the declarations of which a program keeps no place.
#[derive(Debug, Default)]
pub(crate) struct Record {
    pub uses: Vec<Mention>,
    /// Parameters too.
    pub locals: Vec<(Mention, Type)>,
    /// The keys of an inherited child and of the entry that adds to it.
    pub merged_children: Vec<[Span; 2]>,
    /// The literals that actions give to `command`, each with the component that it is in.
    pub commands: Vec<(Span, Option<ComponentId>)>,
}

/// By default it keeps nothing, and costs next to nothing.
#[derive(Debug, Default)]
pub(crate) struct Mentions(Option<RefCell<Record>>);

impl Mention {
    pub fn new(among: Namespace, name: &str, span: Span) -> Mention {
        let name = name.to_owned();
        Mention { among, name, span }
    }
}

impl Mentions {
    #[cfg(feature = "cli")]
    pub fn wanted() -> Mentions {
        Mentions(Some(RefCell::default()))
    }

    pub fn are_wanted(&self) -> bool {
        self.0.is_some()
    }

    #[cfg(feature = "cli")]
    pub fn into_record(self) -> Record {
        self.0.map(RefCell::into_inner).unwrap_or_default()
    }

    pub fn record(&self, add: impl FnOnce(&mut Record)) {
        if let Some(record) = &self.0 {
            add(&mut record.borrow_mut());
        }
    }

    /// How many uses there are so far.
    pub fn mark(&self) -> usize {
        self.0
            .as_ref()
            .map_or(0, |record| record.borrow().uses.len())
    }

    /// Forgets those since a mark, which belong to work that will be done again.
    pub fn rewind(&self, mark: usize) {
        self.record(|record| record.uses.truncate(mark));
    }

    pub fn note(&self, among: Namespace, name: &str, span: Span) {
        self.record(|record| record.uses.push(Mention::new(among, name, span)));
    }

    /// Notes each segment of a path, as far as it leads. `place` finds some of the path's bytes.
    pub fn note_path(
        &self,
        program: &Program,
        mut parent: Option<TemplateId>,
        path: &str,
        place: impl Fn(Range<usize>) -> Span,
    ) {
        if !self.are_wanted() {
            return;
        }
        let mut start = usize::from(path.starts_with('@'));
        for segment in path[start..].split('/') {
            let name = segment.split('[').next().unwrap_or(segment);
            let span = place(start..start + name.len());
            self.note(Namespace::Entities(parent), name, span);
            let siblings = parent.map_or(&program.entities, |id| &program[id].children);
            let Some(found) = program.find_path(siblings, name) else {
                return;
            };
            parent = Some(found.template);
            start += segment.len() + 1;
        }
    }
}
