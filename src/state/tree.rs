//! Parents and children. Top-level entities are in no table: nothing on a hot path lists them.

use std::collections::BTreeSet;

use super::entities::{Entities, Fate};
use super::heap::Heap;
use super::names;
use super::query::{Member, Query};
use super::reuse::{Cache, clone_in_place};
use super::sorted::SortedSet;
use crate::program::Program;
use crate::value::EntityRef;

/// Among more children than this, one is found by name through an index.
const MOST_SCANNED: usize = 8;

/// The children of one entity.
#[derive(Debug, Default)]
struct Family {
    living: Query,
    doomed: SortedSet<Member>,
    /// The living, by the last part of their names, once one has been looked for.
    by_name: Cache<BTreeSet<(String, Member)>>,
}

clone_in_place!(Family {
    living,
    doomed,
    by_name
});

#[derive(Debug, Default)]
pub(super) struct Tree {
    families: Vec<Family>,
    free: Vec<u32>,
}

clone_in_place!(Tree { families, free });

fn member(entities: &Entities, entity: EntityRef) -> Member {
    let record = entities.record(entity);
    Member {
        order: record.order,
        age: record.age,
        entity,
    }
}

fn named(program: &Program, entities: &Entities, member: Member) -> (String, Member) {
    let origin = entities.record(member.entity).origin;
    (names::last_part(program, origin).into_owned(), member)
}

impl Tree {
    #[cfg(test)]
    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        self.families.iter().map(|family| &family.living)
    }

    fn family(&self, entities: &Entities, parent: EntityRef) -> Option<&Family> {
        let position = entities.record(parent).family.checked_sub(1)?;
        Some(&self.families[position as usize])
    }

    fn family_mut(&mut self, entities: &Entities, parent: EntityRef) -> Option<&mut Family> {
        let position = entities.record(parent).family.checked_sub(1)?;
        Some(&mut self.families[position as usize])
    }

    pub fn query(&mut self, entities: &Entities, parent: EntityRef) -> Option<&mut Query> {
        self.family_mut(entities, parent)
            .map(|family| &mut family.living)
    }

    /// Enters an entity among its parent's children, by its present order and fate.
    pub fn link(
        &mut self,
        entities: &mut Entities,
        heap: &mut Heap,
        program: &Program,
        child: EntityRef,
    ) {
        let parent = entities.parent(child);
        if parent == EntityRef::NONE {
            return;
        }
        let record = entities.record_mut(parent);
        if record.family == 0 {
            record.family = self.free.pop().unwrap_or_else(|| {
                self.families.push(Family::default());
                self.families.len() as u32
            });
        }
        let family = &mut self.families[record.family as usize - 1];
        let member = member(entities, child);
        if entities.status(child).fate != Fate::Alive {
            return family.doomed.insert(member);
        }
        family.living.insert(member, heap);
        if let Some(by_name) = &mut family.by_name.0 {
            by_name.insert(named(program, entities, member));
        }
    }

    /// Undoes [`Tree::link`], before any of those is changed.
    pub fn unlink(
        &mut self,
        entities: &Entities,
        heap: &mut Heap,
        program: &Program,
        child: EntityRef,
    ) {
        let Some(family) = self.family_mut(entities, entities.parent(child)) else {
            return;
        };
        let member = member(entities, child);
        if family.doomed.remove(&member) {
            return;
        }
        family.living.remove(member, heap);
        if let Some(by_name) = &mut family.by_name.0 {
            by_name.remove(&named(program, entities, member));
        }
    }

    /// For an entity that has no children left.
    pub fn forget(&mut self, entities: &mut Entities, parent: EntityRef) {
        if let Some(family) = self.family_mut(entities, parent) {
            family.by_name.0 = None;
            self.free
                .push(std::mem::take(&mut entities.record_mut(parent).family));
        }
    }

    /// The first living child whose name has this last part.
    pub fn child(
        &mut self,
        entities: &Entities,
        program: &Program,
        parent: EntityRef,
        name: &str,
    ) -> Option<EntityRef> {
        let Family {
            living, by_name, ..
        } = self.family_mut(entities, parent)?;
        if living.len() <= MOST_SCANNED {
            let mut children = living.members().map(|member| member.entity);
            return children
                .find(|&child| names::last_part(program, entities.record(child).origin) == name);
        }
        let index = || {
            living
                .members()
                .map(|member| named(program, entities, member))
                .collect()
        };
        let first = Member {
            order: i64::MIN,
            age: 0,
            entity: EntityRef::NONE,
        };
        let (found, member) = by_name
            .0
            .get_or_insert_with(index)
            .range((name.to_owned(), first)..)
            .next()?;
        (found == name).then_some(member.entity)
    }

    /// Appends an entity's children, doomed ones too, in sibling order. `NONE` gives the top level.
    pub fn push_children(&self, entities: &Entities, parent: EntityRef, list: &mut Vec<EntityRef>) {
        let first = list.len();
        if parent == EntityRef::NONE {
            list.extend(
                entities
                    .iter()
                    .filter(|&other| entities.status(other).parent == 0),
            );
        } else if let Some(family) = self.family(entities, parent) {
            let all = family.living.members().chain(family.doomed.iter().copied());
            list.extend(all.map(|member| member.entity));
            if family.doomed.is_empty() {
                return;
            }
        }
        list[first..].sort_by_key(|&child| member(entities, child));
    }
}
