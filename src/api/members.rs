//! Keeping the handles of what the files declare good through reloads.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::handles::{Buffers, Checks};
use crate::program::{ComponentId, Declared, FieldId, Names, Program};
use crate::save::find_renamed;

/// The numbering of each kind of thing that the files declare, and what else handles need.
#[derive(Clone, Default)]
pub(super) struct Declarations {
    /// Those of components, with the globals and the constants.
    pub fields: Members,
    pub functions: Members,
    pub components: Members,
    pub messages: Members,
    pub prefabs: Members,
    /// Their IDs here are counted as in [`Checks::first_states`].
    pub states: Members,
    pub checks: Arc<Checks>,
    pub buffers: Buffers,
}

impl Declarations {
    pub fn follow_reload(&mut self, old: &Program, new: &Program) {
        let old_checks = std::mem::take(&mut self.checks);
        let (programs, checks) = ([old, new], [&old_checks, &self.checks]);
        let both = |list: fn(&Program) -> Listing| programs.map(list);
        self.fields.follow(programs, both(fields));
        self.functions.follow(programs, both(functions));
        self.components.follow(programs, both(components));
        self.messages.follow(programs, both(messages));
        self.prefabs.follow(programs, both(prefabs));
        let states = [0, 1].map(|side| states(programs[side], checks[side]));
        self.states.follow(programs, states);
    }
}

/// Some members of a program, as ID and declaration, under their owner's name.
type Family<'p> = (&'p str, Vec<(u32, &'p Declared)>);

/// All that a program declares of one kind.
struct Listing<'p> {
    /// How many IDs the kind has.
    count: usize,
    /// That of each component, and then that of what belongs to none.
    families: Vec<Family<'p>>,
}

impl<'p> Listing<'p> {
    fn new(
        program: &'p Program,
        count: usize,
        members: impl Fn(Option<ComponentId>) -> Vec<(u32, &'p Declared)>,
    ) -> Listing<'p> {
        let owners = program.components.iter().enumerate();
        let owners = owners.map(|(at, owner)| (owner.declared.name.as_str(), Some(at.into())));
        let families = owners.chain([("", None)]);
        let families = families
            .map(|(name, owner)| (name, members(owner)))
            .collect();
        Listing { count, families }
    }

    fn of_top_level(program: &'p Program, all: impl Iterator<Item = &'p Declared>) -> Listing<'p> {
        let all: Vec<_> = (0..).zip(all).collect();
        Listing::new(program, all.len(), |owner| match owner {
            Some(_) => Vec::new(),
            None => all.clone(),
        })
    }
}

fn fields(program: &Program) -> Listing<'_> {
    let (globals, constants) = (&program.names.globals, &program.names.constants);
    let describe = |id: FieldId| (id.0, &program[id].declared);
    let is_shown = |constant: &(u32, &Declared)| globals.get(&constant.1.name).is_none();
    Listing::new(program, program.fields.len(), |owner| match owner {
        Some(owner) => program[owner].fields.ids().map(describe).collect(),
        None => {
            let constants = constants.ids().map(describe).filter(is_shown);
            globals.ids().map(describe).chain(constants).collect()
        }
    })
}

fn functions(program: &Program) -> Listing<'_> {
    Listing::new(program, program.functions.len(), |owner| {
        let names: &Names<_> = owner.map_or(&program.names.functions, |it| &program[it].methods);
        names
            .ids()
            .map(|id| (id.0, &program[id].declared))
            .collect()
    })
}

fn components(program: &Program) -> Listing<'_> {
    Listing::of_top_level(program, program.components.iter().map(|it| &it.declared))
}

fn messages(program: &Program) -> Listing<'_> {
    Listing::of_top_level(program, program.messages.iter().map(|it| &it.declared))
}

fn prefabs(program: &Program) -> Listing<'_> {
    Listing::of_top_level(program, program.prefabs.iter().map(|it| &it.declared))
}

fn states<'p>(program: &'p Program, checks: &Checks) -> Listing<'p> {
    let firsts = checks.first_states(program);
    Listing::new(
        program,
        firsts[program.components.len()] as usize,
        |owner| {
            let Some(owner) = owner else {
                return Vec::new();
            };
            let (component, first) = (&program[owner], firsts[owner.index()]);
            let ids = component.state_names.ids();
            ids.map(|id| (first + id.0, &component.state(id).declared))
                .collect()
        },
    )
}

/// A handle's number is what the ID was in the first program that had the member. Until a reload
/// all of this is empty, and the two are the same.
#[derive(Clone, Default)]
pub(super) struct Members {
    /// By number, today's ID.
    ids: Vec<Option<u32>>,
    /// By ID.
    numbers: Vec<u32>,
    /// The numbers of those that have gone, by owner and name, in case a later edit brings them back.
    gone: BTreeMap<(String, String), u32>,
}

impl Members {
    pub fn number(&self, id: u32) -> u32 {
        self.numbers.get(id as usize).copied().unwrap_or(id)
    }

    #[inline]
    pub fn id(&self, number: u32) -> Option<u32> {
        self.ids
            .get(number as usize)
            .copied()
            .unwrap_or(Some(number))
    }

    fn follow(&mut self, [old, new]: [&Program; 2], [before, after]: [Listing; 2]) {
        let names = old
            .components
            .iter()
            .map(|owner| owner.declared.name.as_str());
        let mut owners = find_renamed(names, new.components.iter().map(|owner| &owner.declared));
        owners.push(Some(new.components.len()));
        let new = after.families;

        let mut ids = vec![None; self.ids.len().max(before.count)];
        let mut numbers: Vec<Option<u32>> = vec![None; after.count];
        for ((owner, old), successor) in before.families.into_iter().zip(owners) {
            let heirs = successor.map_or([].as_slice(), |at| &new[at].1);
            let names = old.iter().map(|member| member.1.name.as_str());
            for (&(id, declared), heir) in old
                .iter()
                .zip(find_renamed(names, heirs.iter().map(|heir| heir.1)))
            {
                let number = self.number(id);
                match heir {
                    Some(at) => numbers[heirs[at].0 as usize] = Some(number),
                    None => drop(
                        self.gone
                            .insert((owner.to_owned(), declared.name.clone()), number),
                    ),
                }
            }
        }
        for (owner, members) in new {
            for (id, declared) in members {
                let returned = self.gone.remove(&(owner.to_owned(), declared.name.clone()));
                let number =
                    *numbers[id as usize].get_or_insert(returned.unwrap_or(ids.len() as u32));
                ids.resize(ids.len().max(number as usize + 1), None);
                ids[number as usize] = Some(id);
            }
        }
        self.ids = ids;
        self.numbers = numbers.into_iter().map(Option::unwrap_or_default).collect();
    }
}
