//! Everything that a world declares, by the namespaces that hold it.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::signatures;
use crate::check::{Kind, Mention, Namespace, Record};
use crate::diagnostic::Span;
use crate::program::{Children, Declared, EnumKind, Owner, Program};
use crate::value::EnumId;

pub(super) type SymbolId = usize;

pub(super) struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// It is made by `let` or `for`. Its kind is that of a parameter, whose rules it shares.
    pub is_local: bool,
    /// The name of what it is declared in.
    pub owner: Option<String>,
    /// What follows its name in a declaration, such as `: int`.
    pub signature: String,
    pub doc: Option<String>,
    /// For a row: its table and its position.
    pub row: Option<(EnumId, u32)>,
    /// A child is declared again by each entry that adds to it.
    pub declarations: Vec<Span>,
}

impl Symbol {
    pub fn noun(&self) -> &'static str {
        if self.is_local {
            "local"
        } else {
            self.kind.noun()
        }
    }

    /// `field health.hp: int`
    pub fn summary(&self) -> String {
        let owner = self.owner.as_ref().map(|owner| format!("{owner}."));
        format!(
            "{} {}{}{}",
            self.noun(),
            owner.unwrap_or_default(),
            self.name,
            self.signature
        )
    }
}

#[derive(Default)]
pub(super) struct Symbols {
    pub all: Vec<Symbol>,
    /// In the order of declaration.
    pub namespaces: IndexMap<Namespace, IndexMap<String, SymbolId>>,
    /// Entities and children of every level, by name.
    entities: HashMap<String, Vec<SymbolId>>,
}

impl Symbols {
    pub fn new(program: &Program, record: &Record) -> Symbols {
        let mut symbols = Symbols::default();
        symbols.add_types(program);
        symbols.add_top_level(program);
        symbols.add_fields(program);
        symbols.add_functions(program, record);
        symbols.add_entities(program, record);
        symbols
    }

    /// What a name means in a namespace. Only among all entities can it be several things.
    pub fn find(&self, among: Namespace, name: &str) -> &[SymbolId] {
        if among == Namespace::AnyEntity {
            return self.entities.get(name).map_or(&[], Vec::as_slice);
        }
        let found = self.namespaces.get(&among).and_then(|it| it.get(name));
        found.map_or(&[], std::slice::from_ref)
    }

    fn add(&mut self, among: Namespace, kind: Kind, declared: &Declared) -> &mut Symbol {
        let names = self.namespaces.entry(among).or_default();
        names.entry(declared.name.clone()).or_insert(self.all.len());
        self.all.push_mut(Symbol {
            name: declared.name.clone(),
            kind,
            is_local: false,
            owner: None,
            signature: String::new(),
            doc: declared.doc.clone(),
            row: None,
            declarations: vec![declared.span],
        })
    }

    fn add_mention(&mut self, kind: Kind, mention: &Mention) -> &mut Symbol {
        let declared = Declared {
            name: mention.name.clone(),
            span: mention.span,
            ..Declared::default()
        };
        self.add(mention.among, kind, &declared)
    }

    fn add_types(&mut self, program: &Program) {
        for (id, values) in program.enums.iter().enumerate() {
            let (id, is_table) = (EnumId::from(id), values.kind == EnumKind::Table);
            let (kind, value_kind, signature) = match is_table {
                true => (Kind::Table, Kind::Row, signatures::table(program, values)),
                false => (Kind::Enum, Kind::EnumValue, signatures::values(values)),
            };
            self.add(Namespace::Types, kind, &values.declared).signature = signature;
            self.share_newest(&[Namespace::CallableTypes, Namespace::Enums]);
            for at in values.positions.ids() {
                let value = &values.values[at as usize];
                let symbol = self.add(Namespace::Values(id), value_kind, value);
                symbol.owner = Some(values.declared.name.clone());
                symbol.row = is_table.then_some((id, at));
            }
        }
        for record in program.records.iter().filter(|it| it.message.is_none()) {
            self.add(Namespace::Types, Kind::Record, &record.declared)
                .signature = signatures::fields(program, &record.fields);
            self.share_newest(&[Namespace::CallableTypes]);
        }
    }

    /// Puts the last symbol that was added into more namespaces.
    fn share_newest(&mut self, namespaces: &[Namespace]) {
        let id = self.all.len() - 1;
        for &among in namespaces {
            let names = self.namespaces.entry(among).or_default();
            names.entry(self.all[id].name.clone()).or_insert(id);
        }
    }

    fn add_top_level(&mut self, program: &Program) {
        for message in &program.messages {
            self.add(Namespace::Messages, Kind::Message, &message.declared)
                .signature = signatures::fields(program, &message.fields);
        }
        for (id, component) in program.components.iter().enumerate() {
            self.add(Namespace::Components, Kind::Component, &component.declared);
            for state in component.states.iter().skip(1) {
                let symbol = self.add(Namespace::States(id.into()), Kind::State, &state.declared);
                symbol.owner = Some(component.declared.name.clone());
            }
        }
        for prefab in &program.prefabs {
            self.add(Namespace::Prefabs, Kind::Prefab, &prefab.declared);
        }
        for test in &program.tests {
            self.add(Namespace::Tests, Kind::Test, &test.declared);
        }
    }

    fn add_fields(&mut self, program: &Program) {
        for field in &program.fields {
            let (kind, owner) = match field.owner {
                Owner::Component(id) => (Kind::Field, Some(&program[id].declared.name)),
                Owner::Message(id) => (Kind::Field, Some(&program[id].declared.name)),
                // The record of a `wait for` goes by its message's fields.
                Owner::Record(id) if program[id].message.is_some() => continue,
                Owner::Record(id) => (Kind::Field, Some(&program[id].declared.name)),
                Owner::Table(id) => (Kind::Column, Some(&program[id].declared.name)),
                Owner::Parameter => continue,
                Owner::Global => (Kind::Global, None),
                Owner::Constant => (Kind::Constant, None),
            };
            let symbol = self.add(Namespace::of(field.owner), kind, &field.declared);
            symbol.owner = owner.cloned();
            symbol.signature = signatures::field(program, field);
        }
    }

    fn add_functions(&mut self, program: &Program, record: &Record) {
        let mut parameters = std::collections::HashSet::new();
        for function in &program.functions {
            let kind = function.component.map_or(Kind::Function, |_| Kind::Method);
            let symbol = self.add(
                Namespace::of_callee(function.component),
                kind,
                &function.declared,
            );
            symbol.owner = function
                .component
                .map(|id| program[id].declared.name.clone());
            symbol.signature = signatures::function(program, function);
            parameters.extend(function.params.iter().map(|param| param.span));
        }
        for (local, ty) in &record.locals {
            // A test's stand-in declares its function's parameters again.
            if !self.find(local.among, &local.name).is_empty() {
                continue;
            }
            let symbol = self.add_mention(Kind::Parameter, local);
            symbol.is_local = !parameters.contains(&local.span);
            symbol.signature = format!(": {}", program.type_name(ty));
        }
    }

    /// Children that merge with each other are one symbol.
    fn add_entities(&mut self, program: &Program, record: &Record) {
        let mut merges: HashMap<Span, Vec<Span>> = HashMap::new();
        for &[one, other] in &record.merged_children {
            merges.entry(one).or_default().push(other);
            merges.entry(other).or_default().push(one);
        }
        let mut known: HashMap<Span, SymbolId> = HashMap::new();
        let templates = program.templates.iter().enumerate();
        let below = templates.map(|(id, template)| (Some(id.into()), &template.children));
        for (parent, Children { list, .. }) in [(None, &program.entities)].into_iter().chain(below)
        {
            for child in list {
                let (among, declared) = (Namespace::Entities(parent), &child.declared);
                if let Some(&id) = known.get(&declared.span) {
                    self.namespaces
                        .entry(among)
                        .or_default()
                        .insert(declared.name.clone(), id);
                    continue;
                }
                let id = self.all.len();
                self.entities
                    .entry(declared.name.clone())
                    .or_default()
                    .push(id);
                let symbol = self.add(among, Kind::Entity, declared);
                symbol.declarations = connected(&mut merges, declared.span);
                symbol.signature = child
                    .count
                    .map(|count| format!("[{count}]"))
                    .unwrap_or_default();
                known.extend(symbol.declarations.iter().map(|&span| (span, id)));
            }
        }
    }
}

/// A place and all that it is joined to, directly or not, sorted. Their links are used up.
fn connected(links: &mut HashMap<Span, Vec<Span>>, start: Span) -> Vec<Span> {
    let (mut found, mut waiting) = (Vec::new(), vec![start]);
    while let Some(span) = waiting.pop() {
        found.push(span);
        waiting.extend(links.remove(&span).unwrap_or_default());
    }
    found.sort_unstable();
    found.dedup();
    found
}
