//! Finding a save's declarations in a program: by name, then by `was`.

use std::collections::{HashMap, HashSet};

use super::changes::{Changes, brief};
use super::snapshot::{self, Catalog};
use crate::program::{
    ComponentId, Declared, FieldId, MessageId, Names, PrefabId, Program, StateId,
};
use crate::value::FunctionId;

/// For each old name, its position among the new declarations. No two share one.
pub(crate) fn find_renamed<'a>(
    old: impl Iterator<Item = &'a str>,
    new: impl Iterator<Item = &'a Declared>,
) -> Vec<Option<usize>> {
    let mut unmatched: HashMap<&str, usize> = HashMap::new();
    let mut found = Vec::new();
    for name in old {
        unmatched.entry(name).or_insert(found.len());
        found.push(None);
    }
    let mut strangers = Vec::new();
    for (position, declared) in new.enumerate() {
        match unmatched.remove(declared.name.as_str()) {
            Some(at) => found[at] = Some(position),
            None => strangers.push((position, declared)),
        }
    }
    for (position, declared) in strangers {
        if let Some(at) = declared
            .was
            .iter()
            .find_map(|name| unmatched.remove(name.as_str()))
        {
            found[at] = Some(position);
        }
    }
    found
}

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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Retyping {
    Same,
    /// The same, with floats for ints.
    Widened,
    Other,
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
    /// For each saved timer, its state and its position there.
    pub timers: Vec<Option<(StateId, usize)>>,
    pub new_timers: Vec<(StateId, usize)>,
}

/// Each list is in the order of the catalog's.
pub(super) struct Matches {
    pub globals: Fields,
    pub messages: Vec<Option<(MessageId, Fields)>>,
    pub components: Vec<Option<Component>>,
    pub functions: Vec<Option<FunctionId>>,
    pub prefabs: Vec<Option<PrefabId>>,
}

struct Matcher<'a> {
    program: &'a Program,
    changes: &'a mut Changes,
}

impl Matches {
    pub fn new(catalog: &Catalog, program: &Program, changes: &mut Changes) -> Matches {
        let mut matcher = Matcher { program, changes };
        let names = &program.names;
        let old = catalog.messages.iter().map(|message| message.name.as_str());
        let messages = matcher.find(("message", None), old, &names.messages, |id| {
            &program[id].declared
        });
        let messages = messages.into_iter().zip(&catalog.messages);
        let messages = messages
            .map(|(id, old)| {
                id.map(|id| {
                    (
                        id,
                        matcher.fields(
                            &program[id].declared.name,
                            &old.fields,
                            &program[id].fields,
                        ),
                    )
                })
            })
            .collect();

        let old = catalog
            .components
            .iter()
            .map(|component| component.name.as_str());
        let components = matcher.find(("component", None), old, &names.components, |id| {
            &program[id].declared
        });
        let components = components.into_iter().zip(&catalog.components);
        let components: Vec<Option<Component>> = components
            .map(|(id, old)| Some(matcher.component(old, id?)))
            .collect();

        let old = catalog.prefabs.iter().map(|prefab| prefab.name.as_str());
        Matches {
            prefabs: matcher.find(("prefab", None), old, &names.prefabs, |id| {
                &program[id].declared
            }),
            globals: matcher.fields("world", &catalog.globals, &names.globals),
            functions: matcher.functions(catalog, &components),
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

fn retyping(old: &str, new: &str) -> Retyping {
    let (old_core, new_core) = (old.trim_end_matches('>'), new.trim_end_matches('>'));
    let around = old_core.strip_suffix("int").filter(|before| {
        before.is_empty() || before.ends_with(['<', ' ']) && !before.contains('(')
    });
    if old == new {
        Retyping::Same
    } else if around.is_some_and(|before| new_core.strip_suffix("float") == Some(before)) {
        Retyping::Widened
    } else {
        Retyping::Other
    }
}

impl<'a> Matcher<'a> {
    fn find<'o, T: Copy>(
        &mut self,
        (what, owner): (&str, Option<&str>),
        old: impl Iterator<Item = &'o str> + Clone,
        new: &Names<T>,
        declared: impl Fn(T) -> &'o Declared,
    ) -> Vec<Option<T>> {
        let ids: Vec<T> = new.ids().collect();
        let found = find_renamed(old.clone(), ids.iter().map(|&id| declared(id)));
        let found: Vec<Option<T>> = found.into_iter().map(|at| at.map(|at| ids[at])).collect();
        let of = owner.map_or(String::new(), |owner| format!(" of `{owner}`"));
        for (old, id) in old.zip(&found) {
            if let Some(new) = id.map(|id| &declared(id).name).filter(|new| *new != old) {
                let text = format!("the {what} `{}`{of} is now called `{new}`", brief(old));
                self.changes.changed(text, || None);
            }
        }
        found
    }

    fn fields(&mut self, owner: &str, old: &[snapshot::Field], new: &Names<FieldId>) -> Fields {
        let program = self.program;
        let found = self.find(
            ("field", Some(owner)),
            old.iter().map(|field| field.name.as_str()),
            new,
            |id| &program[id].declared,
        );
        let saved: HashMap<FieldId, usize> = found
            .iter()
            .enumerate()
            .filter_map(|(at, id)| Some(((*id)?, at)))
            .collect();
        let source = |id: FieldId| match saved.get(&id) {
            Some(&at) => Source::Saved {
                at,
                ty: retyping(&old[at].ty, &program.type_name(&program[id].ty)),
            },
            None => Source::New,
        };
        Fields {
            sources: new.ids().map(|id| (id, source(id))).collect(),
            dropped: (0..old.len()).filter(|&at| found[at].is_none()).collect(),
        }
    }

    fn component(&mut self, old: &snapshot::Component, id: ComponentId) -> Component {
        let new = &self.program[id];
        let mut states = vec![Some(StateId::ROOT)];
        states.extend(self.find(
            ("state", Some(new.declared.name.as_str())),
            old.states.iter().map(String::as_str),
            &new.state_names,
            |id| &new.state(id).declared,
        ));
        let mut taken = HashSet::new();
        let timers = old.timers.iter().map(|timer| {
            let state = states[timer.state as usize]?;
            let mut candidates = new.state(state).timers.iter();
            let position =
                candidates.position(|new| new.repeats == timer.repeats && new.key == timer.key)?;
            taken.insert((state, position)).then_some((state, position))
        });
        let timers = timers.collect();
        let all = new
            .states
            .iter()
            .enumerate()
            .flat_map(|(id, state)| (0..state.timers.len()).map(move |at| (id.into(), at)));
        Component {
            id,
            fields: self.fields(&new.declared.name, &old.fields, &new.fields),
            new_timers: all.filter(|timer| !taken.contains(timer)).collect(),
            states,
            timers,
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
            let (what, new) = match catalog.functions[group[0]]
                .component
                .map(|owner| &components[owner as usize])
            {
                None => (("function", None), &program.names.functions),
                Some(Some(owner)) => {
                    let owner = &program[owner.id];
                    (
                        ("method", Some(owner.declared.name.as_str())),
                        &owner.methods,
                    )
                }
                Some(None) => continue,
            };
            let old = group.iter().map(|&at| catalog.functions[at].name.as_str());
            for (&at, id) in group
                .iter()
                .zip(self.find(what, old, new, |id| &program[id].declared))
            {
                found[at] = id;
            }
        }
        found
    }
}
