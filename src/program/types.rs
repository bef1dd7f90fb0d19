//! The types that a world declares, and what follows from them for any type.

use std::sync::{Arc, OnceLock};

use super::{ComponentId, Declared, FieldId, MessageId, Names, PrefabId, Program};
use crate::value::{EnumId, Type, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum EnumKind {
    #[default]
    Plain,
    Table,
    Prefabs,
    Components,
}

/// A set of values that are written by name.
#[derive(Debug, Default)]
pub(crate) struct Enum {
    pub declared: Declared,
    pub kind: EnumKind,
    /// Never empty. The first is `none`, unless it is a plain enum.
    pub values: Vec<Declared>,
    /// Those that are declared, and so not `none`.
    pub positions: Names<u32>,
    /// The columns of a table.
    pub fields: Names<FieldId>,
    /// For each row of a table, from position 1: its first base, then the rows laid over that one.
    pub bases: Vec<Vec<u32>>,
    pub(super) listed: OnceLock<Value>,
}

impl Enum {
    /// One with no values yet, but for `none` if its kind has that.
    pub fn new(declared: Declared, kind: EnumKind) -> Enum {
        let none = (kind != EnumKind::Plain).then(|| Declared::named("none"));
        Enum {
            declared,
            kind,
            values: none.into_iter().collect(),
            ..Enum::default()
        }
    }

    /// Adds a value whose name is new.
    pub fn add(&mut self, value: Declared) {
        self.positions.add(&value.name, self.values.len() as u32);
        self.values.push(value);
    }

    /// All that are declared, as one list that its users share.
    pub fn listed(&self, id: EnumId) -> &Value {
        let values = || self.positions.ids().map(|at| Value::Enum(id, at));
        self.listed.get_or_init(|| Value::list(values().collect()))
    }

    pub fn has_none(&self) -> bool {
        self.kind != EnumKind::Plain
    }

    /// The position for a word in a file or a command line, where `none` is written as a name is.
    pub fn find(&self, word: &str) -> Option<u32> {
        let none = (self.has_none() && word == "none").then_some(0);
        self.positions.get(word).or(none)
    }

    /// What one of its values is called in a message.
    pub fn noun(&self) -> &'static str {
        match self.kind {
            EnumKind::Plain => "value",
            EnumKind::Table => "row",
            EnumKind::Prefabs => "prefab",
            EnumKind::Components => "component",
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Record {
    pub declared: Declared,
    /// Their IDs are consecutive.
    pub fields: Names<FieldId>,
    pub holds: Holds,
    /// It is not declared, but has the name and the fields of this message.
    pub message: Option<MessageId>,
}

impl Record {
    /// The place of one of its fields among them.
    pub fn position(&self, field: FieldId) -> usize {
        field.index() - self.fields.ids().next().unwrap_or(field).index()
    }
}

/// What the values of a type may have in them, at any depth.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Holds {
    pub entities: bool,
    pub functions: bool,
    pub timers: bool,
}

impl Holds {
    pub fn and(self, other: Holds) -> Holds {
        Holds {
            entities: self.entities || other.entities,
            functions: self.functions || other.functions,
            timers: self.timers || other.timers,
        }
    }
}

impl Declared {
    /// For something that is written nowhere.
    pub fn named(name: &str) -> Declared {
        Declared {
            name: name.to_owned(),
            ..Declared::default()
        }
    }
}

impl Value {
    pub fn prefab(id: Option<PrefabId>) -> Value {
        Value::Enum(EnumId::PREFABS, id.map_or(0, |id| id.0 + 1))
    }

    pub fn component(id: ComponentId) -> Value {
        Value::Enum(EnumId::COMPONENTS, id.0 + 1)
    }

    pub fn as_prefab(&self) -> Option<PrefabId> {
        match *self {
            Value::Enum(EnumId::PREFABS, position) => position.checked_sub(1).map(PrefabId),
            _ => None,
        }
    }

    pub fn as_component(&self) -> Option<ComponentId> {
        match *self {
            Value::Enum(EnumId::COMPONENTS, position) => position.checked_sub(1).map(ComponentId),
            _ => None,
        }
    }
}

pub(crate) fn holds(program: &Program, ty: &Type) -> Holds {
    match ty {
        Type::List(element) => holds(program, element),
        Type::Map(key, element) => holds(program, key).and(holds(program, element)),
        Type::Record(id) => program[*id].holds,
        _ => Holds {
            entities: *ty == Type::Entity,
            functions: matches!(ty, Type::Fn(_)),
            timers: *ty == Type::Timer,
        },
    }
}

/// The value that a field without a default starts at.
pub(crate) fn zero(program: &Program, ty: &Type) -> Value {
    match (ty.scalar(), ty) {
        (Some(scalar), _) => Value::from_words(scalar, |_| 0),
        (None, Type::List(_)) => Value::List(Arc::default()),
        (None, Type::Map(..)) => Value::Map(Arc::default()),
        (None, &Type::Record(id)) => {
            let defaults = program[id].fields.ids().map(|it| &program[it].default);
            Value::Record(id, Arc::new(defaults.cloned().collect()))
        }
        (None, _) => Value::Text(Arc::default()),
    }
}

/// Whether `none` is one of a type's values.
pub(crate) fn has_none(program: &Program, ty: &Type) -> bool {
    matches!(ty, Type::Entity | Type::Timer | Type::Fn(_))
        || ty.enumeration().is_some_and(|id| program[id].has_none())
}

/// A type as an author writes it.
pub(super) fn name(program: &Program, ty: &Type) -> String {
    match ty {
        Type::Enum(id) => program[*id].declared.name.clone(),
        Type::Record(id) => program[*id].declared.name.clone(),
        Type::Prefab(needs) if needs.is_empty() => "prefab".to_owned(),
        Type::Prefab(needs) => {
            let implied = needs.iter().flat_map(|&id| &program[id].requires);
            let implied: std::collections::HashSet<_> = implied.collect();
            let written = needs.iter().filter(|id| !implied.contains(id));
            let names: Vec<&str> = written.map(|&id| &*program[id].declared.name).collect();
            format!("prefab<{}>", names.join(", "))
        }
        Type::List(element) => format!("list<{}>", name(program, element)),
        Type::Map(key, element) => {
            format!("map<{}, {}>", name(program, key), name(program, element))
        }
        Type::Fn(signature) => {
            let params = signature.params.iter().map(|param| name(program, param));
            let params: Vec<String> = params.collect();
            let returns = signature.returns.as_ref();
            let returns = returns.map(|ty| format!(" -> {}", name(program, ty)));
            format!("fn({}){}", params.join(", "), returns.unwrap_or_default())
        }
        simple => {
            let named = Type::SIMPLE.into_iter().find(|(_, ty)| ty == simple);
            named.map_or("?", |(name, _)| name).to_owned()
        }
    }
}
