//! Finding a save's declarations in a program.

mod timers;
mod types;
mod waits;

use std::collections::HashMap;

use super::changes::{Changes, brief};
use super::renaming::{Heir, find_merged, refusal_to_merge};
use super::snapshot::{self, Catalog, Set};
use crate::program::{
    ComponentId, Declared, FieldId, MessageId, Names, PrefabId, Program, StateId,
};
use crate::value::{Clock, EnumId, FunctionId, RecordId, Type};
pub(super) use timers::{Timer, Timers};
pub(super) use types::Retyping;
use types::Types;
pub(super) use waits::{Lost, Place, outline};

/// How one of today's fields came by its value.
#[derive(Clone, Copy)]
pub(super) enum Source {
    New,
    /// A position among the saved fields, and how its type compares with today's.
    Saved {
        at: usize,
        ty: Retyping,
    },
}

#[derive(Default)]
pub(super) struct Fields {
    pub sources: Vec<(FieldId, Source)>,
    /// The saved ones that have no successor.
    pub dropped: Vec<usize>,
}

pub(super) struct Component {
    pub id: ComponentId,
    pub fields: Fields,
    /// With the component itself.
    pub states: Vec<Option<StateId>>,
    /// For each saved state, those that it has been merged with and that have a better claim.
    pub betters: Vec<Vec<u32>>,
    pub timers: Timers,
    /// For each saved wait.
    pub waits: Vec<Result<Place, Lost>>,
}

/// Each list is in the order of the catalog's.
pub(super) struct Matches {
    pub enums: Vec<Option<EnumId>>,
    pub records: Vec<Option<(RecordId, Fields)>>,
    pub globals: Fields,
    pub messages: Vec<Option<(MessageId, Fields)>>,
    pub components: Vec<Option<Component>>,
    pub functions: Vec<Option<FunctionId>>,
    pub prefabs: Vec<Option<Heir<PrefabId>>>,
}

/// A kind of declaration, and whether two of them can become one.
#[derive(Clone, Copy)]
enum Kind {
    Merging(&'static str),
    Separate(&'static str),
}

struct Matcher<'a> {
    program: &'a Program,
    types: Types<'a>,
    /// Of the save.
    clock: Clock,
    changes: &'a mut Changes,
}

impl Matches {
    pub fn new(saved: &snapshot::Snapshot, program: &Program, changes: &mut Changes) -> Matches {
        let (catalog, names) = (&saved.catalog, &program.names);
        let mut matcher = Matcher {
            program,
            types: Types::new(program),
            clock: Clock {
                tick_rate: saved.tick_rate,
            },
            changes,
        };
        let enums = catalog.enums.iter().map(|it| matcher.set(&it.set));
        let enums = enums.collect();
        let mut records: Vec<_> = catalog
            .records
            .iter()
            .map(|it| matcher.record(it))
            .collect();
        let messages = matcher.messages(catalog);
        for (matched, saved) in records.iter_mut().zip(&catalog.records) {
            if let Some(message) = saved.message {
                let message = messages[message as usize].as_ref();
                *matched = message.and_then(|it| record_of(program, it));
            }
        }
        let components = matcher.components(catalog);
        let old = catalog.prefabs.iter().map(|prefab| prefab.name.as_str());
        let kind = (Kind::Merging("prefab"), None);
        Matches {
            prefabs: matcher.find(kind, old, &names.prefabs, |id| &program[id].declared),
            globals: matcher.fields("world", &catalog.globals, &names.globals),
            functions: matcher.functions(catalog, &components),
            enums,
            records,
            messages,
            components,
        }
    }

    pub fn component(&self, saved: u32) -> Option<ComponentId> {
        self.components[saved as usize]
            .as_ref()
            .map(|component| component.id)
    }

    pub fn message(&self, saved: u32) -> Option<MessageId> {
        self.messages[saved as usize]
            .as_ref()
            .map(|message| message.0)
    }
}

impl Component {
    /// Whether a saved state was active, and is the one whose timers its successor goes on with.
    pub fn goes_on(&self, part: &snapshot::Part, state: u32) -> bool {
        let mut betters = self.betters[state as usize].iter();
        part.is_in(state) && !betters.any(|&better| part.is_in(better))
    }
}

/// What a `wait for` gives has the fields of its message, in the same order.
fn record_of(
    program: &Program,
    (message, fields): &(MessageId, Fields),
) -> Option<(RecordId, Fields)> {
    let id = program[*message].record?;
    let sources = fields.sources.iter().map(|it| it.1);
    let fields = Fields {
        sources: program[id].fields.ids().zip(sources).collect(),
        dropped: fields.dropped.clone(),
    };
    Some((id, fields))
}

/// The value of [`Component::betters`], given what the states after state 0 have become.
fn betters(heirs: &[Option<Heir<StateId>>]) -> Vec<Vec<u32>> {
    let mut all = vec![Vec::new(); heirs.len() + 1];
    let heirs = (1..).zip(heirs).map(|(at, heir)| Some((at, (*heir)?)));
    let mut claims: Vec<(u32, Heir<StateId>)> = heirs.flatten().collect();
    claims.sort_by_key(|(_, heir)| (heir.to, heir.is_merged));
    for rivals in claims.chunk_by(|a, b| a.1.to == b.1.to) {
        for (rank, rival) in rivals.iter().enumerate() {
            all[rival.0 as usize] = rivals[..rank].iter().map(|it| it.0).collect();
        }
    }
    all
}

impl Matcher<'_> {
    fn find<'o, T: Copy>(
        &mut self,
        (kind, owner): (Kind, Option<&str>),
        old: impl Iterator<Item = &'o str> + Clone,
        new: &Names<T>,
        declared: impl Fn(T) -> &'o Declared,
    ) -> Vec<Option<Heir<T>>> {
        let ids: Vec<T> = new.ids().collect();
        let heirs = find_merged(old.clone(), ids.iter().map(|&id| declared(id)));
        let (Kind::Merging(what) | Kind::Separate(what)) = kind;
        let of = owner.map_or(String::new(), |owner| format!(" of `{owner}`"));
        let follow = |(old, heir): (&str, Option<Heir<usize>>)| {
            let Heir { to, is_merged } = heir?;
            let (to, new) = (ids[to], &declared(ids[to]).name);
            let is_refused = is_merged && matches!(kind, Kind::Separate(_));
            if new != old {
                let subject = format!("the {what} `{}`{of}", brief(old));
                let text = match is_merged {
                    true if is_refused => refusal_to_merge(&subject, new),
                    true => format!("{subject} is merged into `{new}`"),
                    false => format!("{subject} is now called `{new}`"),
                };
                self.changes.changed(text, || None);
            }
            (!is_refused).then_some(Heir { to, is_merged })
        };
        old.zip(heirs).map(follow).collect()
    }

    /// Today's enum, table or record.
    fn declared_type(&mut self, old: &str) -> Option<Type> {
        let ty = self.types.successor(old)?;
        let new = self.program.type_name(&ty);
        if new != old {
            let text = format!("the type `{}` is now called `{new}`", brief(old));
            self.changes.changed(text, || None);
        }
        Some(ty)
    }

    fn set(&mut self, old: &Set) -> Option<EnumId> {
        match *old {
            Set::Named(ref name) => self.declared_type(name)?.enumeration(),
            Set::Numbered(at) => self.program.enums.get(at as usize).map(|_| EnumId(at)),
            Set::Prefabs => Some(EnumId::PREFABS),
            Set::Components => Some(EnumId::COMPONENTS),
        }
    }

    /// One that was declared.
    fn record(&mut self, old: &snapshot::Record) -> Option<(RecordId, Fields)> {
        if old.message.is_some() {
            return None;
        }
        let Type::Record(id) = self.declared_type(&old.name)? else {
            return None;
        };
        let new = &self.program[id];
        Some((
            id,
            self.fields(&new.declared.name, &old.fields, &new.fields),
        ))
    }

    fn messages(&mut self, catalog: &Catalog) -> Vec<Option<(MessageId, Fields)>> {
        let (program, kind) = (self.program, (Kind::Merging("message"), None));
        let old = catalog.messages.iter().map(|message| message.name.as_str());
        let heirs = self.find(kind, old, &program.names.messages, |id| {
            &program[id].declared
        });
        let message = |(heir, old): (Option<Heir<MessageId>>, &snapshot::Message)| {
            let (id, new) = (heir?.to, &program[heir?.to]);
            Some((
                id,
                self.fields(&new.declared.name, &old.fields, &new.fields),
            ))
        };
        let pairs = heirs.into_iter().zip(&catalog.messages);
        pairs.map(message).collect()
    }

    fn fields(&mut self, owner: &str, old: &[snapshot::Field], new: &Names<FieldId>) -> Fields {
        let program = self.program;
        let found = self.find(
            (Kind::Separate("field"), Some(owner)),
            old.iter().map(|field| field.name.as_str()),
            new,
            |id| &program[id].declared,
        );
        let saved: HashMap<FieldId, usize> = found
            .iter()
            .enumerate()
            .filter_map(|(at, heir)| Some(((*heir)?.to, at)))
            .collect();
        let source = |id: FieldId| match saved.get(&id) {
            Some(&at) => Source::Saved {
                at,
                ty: self.types.retyping(&old[at].ty, &program[id].ty),
            },
            None => Source::New,
        };
        Fields {
            sources: new.ids().map(|id| (id, source(id))).collect(),
            dropped: (0..old.len()).filter(|&at| found[at].is_none()).collect(),
        }
    }

    fn components(&mut self, catalog: &Catalog) -> Vec<Option<Component>> {
        let (program, kind) = (self.program, (Kind::Separate("component"), None));
        let old = catalog.components.iter().map(|it| it.name.as_str());
        let heirs = self.find(kind, old, &program.names.components, |id| {
            &program[id].declared
        });
        let pairs = heirs.into_iter().zip(&catalog.components);
        pairs
            .map(|(heir, old)| Some(self.component(old, heir?.to)))
            .collect()
    }

    fn component(&mut self, old: &snapshot::Component, id: ComponentId) -> Component {
        let new = &self.program[id];
        let heirs = self.find(
            (Kind::Merging("state"), Some(new.declared.name.as_str())),
            old.states.iter().map(String::as_str),
            &new.state_names,
            |id| &new.state(id).declared,
        );
        let mut states = vec![Some(StateId::ROOT)];
        states.extend(heirs.iter().map(|heir| Some((*heir)?.to)));
        let place = |wait: &snapshot::Wait| {
            let script = states[wait.state as usize].and_then(|id| new.state(id).script.as_ref());
            waits::find(wait, script.map_or(&[], |it| &it.waits), &self.types)
        };
        Component {
            id,
            waits: old.waits.iter().map(place).collect(),
            fields: self.fields(&new.declared.name, &old.fields, &new.fields),
            timers: Timers::new((old, self.clock), (new, self.program), &states),
            betters: betters(&heirs),
            states,
        }
    }

    fn functions(
        &mut self,
        catalog: &Catalog,
        components: &[Option<Component>],
    ) -> Vec<Option<FunctionId>> {
        let program = self.program;
        let mut by_owner: Vec<usize> = (0..catalog.functions.len()).collect();
        by_owner.sort_by_key(|&at| catalog.functions[at].component);
        let mut found = vec![None; by_owner.len()];
        for group in by_owner
            .chunk_by(|&a, &b| catalog.functions[a].component == catalog.functions[b].component)
        {
            let (kind, new) = match catalog.functions[group[0]]
                .component
                .map(|owner| &components[owner as usize])
            {
                None => ((Kind::Merging("function"), None), &program.names.functions),
                Some(Some(owner)) => {
                    let owner = &program[owner.id];
                    let name = owner.declared.name.as_str();
                    ((Kind::Merging("method"), Some(name)), &owner.methods)
                }
                Some(None) => continue,
            };
            let old = group.iter().map(|&at| catalog.functions[at].name.as_str());
            let heirs = self.find(kind, old, new, |id| &program[id].declared);
            for (&at, heir) in group.iter().zip(heirs) {
                found[at] = heir.map(|heir| heir.to);
            }
        }
        found
    }
}
