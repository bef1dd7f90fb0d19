//! Keeping the handles of fields and functions good through reloads.

use std::collections::BTreeMap;

use crate::program::{Component, Declared, Names, Program};
use crate::save::find_renamed;

/// The numbering of each kind of thing that the files declare.
#[derive(Clone, Default)]
pub(super) struct Declarations {
    pub fields: Members,
    pub functions: Members,
}

impl Declarations {
    pub fn follow_reload(&mut self, old: &Program, new: &Program) {
        self.fields.follow_fields(old, new);
        self.functions.follow_functions(old, new);
    }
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

/// Some members of a program, as ID and declaration, under their owner's name.
type Family<'p> = (&'p str, Vec<(u32, &'p Declared)>);

/// Gives a component's members, or with `None` those that belong to none.
type MembersOf = for<'p> fn(&'p Program, Option<&'p Component>) -> Vec<(u32, &'p Declared)>;

fn listed<'p, T: Copy>(
    names: Option<&Names<T>>,
    describe: impl Fn(T) -> (u32, &'p Declared),
) -> Vec<(u32, &'p Declared)> {
    names
        .into_iter()
        .flat_map(Names::ids)
        .map(describe)
        .collect()
}

fn families(program: &Program, members: MembersOf) -> Vec<Family<'_>> {
    let owners = program
        .components
        .iter()
        .map(|owner| (owner.declared.name.as_str(), Some(owner)));
    owners
        .chain([("", None)])
        .map(|(name, owner)| (name, members(program, owner)))
        .collect()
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

    pub fn follow_fields(&mut self, old: &Program, new: &Program) {
        let members: MembersOf = |program, owner| {
            listed(owner.map(|owner| &owner.fields), |id| {
                (id.0, &program[id].declared)
            })
        };
        self.follow([old, new], [old.fields.len(), new.fields.len()], members);
    }

    pub fn follow_functions(&mut self, old: &Program, new: &Program) {
        let members: MembersOf = |program, owner| {
            let names = owner.map_or(&program.names.functions, |owner| &owner.methods);
            listed(Some(names), |id| (id.0, &program[id].declared))
        };
        self.follow(
            [old, new],
            [old.functions.len(), new.functions.len()],
            members,
        );
    }

    fn follow(
        &mut self,
        [old, new]: [&Program; 2],
        [old_count, new_count]: [usize; 2],
        members: MembersOf,
    ) {
        let names = old
            .components
            .iter()
            .map(|owner| owner.declared.name.as_str());
        let mut owners = find_renamed(names, new.components.iter().map(|owner| &owner.declared));
        owners.push(Some(new.components.len()));
        let new = families(new, members);

        let mut ids = vec![None; self.ids.len().max(old_count)];
        let mut numbers: Vec<Option<u32>> = vec![None; new_count];
        for ((owner, old), successor) in families(old, members).into_iter().zip(owners) {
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
