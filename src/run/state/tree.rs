//! Parents and children.
//!
//! Siblings are sorted when they are asked for, so that adding and removing one costs the same
//! among any number.

use super::Entities;
use crate::value::EntityRef;

impl Entities {
    #[inline]
    pub fn parent(&self, entity: EntityRef) -> EntityRef {
        self.at(self.record(entity).parent)
    }

    /// The entity, then its parent, and so on to the top level. `NONE` has none.
    pub fn lineage(&self, entity: EntityRef) -> impl Iterator<Item = EntityRef> {
        let chain = std::iter::successors(Some(entity), |&below| Some(self.parent(below)));
        chain.take_while(|&above| above != EntityRef::NONE)
    }

    /// Moves an entity under another, or under `NONE` to the top level.
    pub fn set_parent(&mut self, entity: EntityRef, parent: EntityRef) {
        let record = self.record(entity);
        let (old, previous, next) = (record.parent, record.previous_sibling, record.next_sibling);
        if previous != 0 {
            self.records[previous as usize].next_sibling = next;
        } else if old != 0 {
            self.records[old as usize].first_child = next;
        }
        if next != 0 {
            self.records[next as usize].previous_sibling = previous;
        }

        // Top-level entities are not linked: nothing on a hot path lists them.
        let mut next = 0;
        if parent != EntityRef::NONE {
            next = std::mem::replace(&mut self.record_mut(parent).first_child, entity.slot());
        }
        if next != 0 {
            self.records[next as usize].previous_sibling = entity.slot();
        }
        let record = self.record_mut(entity);
        (record.parent, record.previous_sibling, record.next_sibling) = (parent.slot(), 0, next);
    }

    /// Its children, doomed ones too, in no particular order.
    pub fn unsorted_children(&self, entity: EntityRef) -> impl Iterator<Item = EntityRef> {
        let first = Some(self.record(entity).first_child);
        let slots =
            std::iter::successors(first, |&at| Some(self.records[at as usize].next_sibling));
        slots
            .take_while(|&slot| slot != 0)
            .map(|slot| self.at(slot))
    }

    /// What siblings are sorted by.
    pub fn rank(&self, entity: EntityRef) -> (i64, u64) {
        let record = self.record(entity);
        (record.order, record.age)
    }

    /// Appends its children, doomed ones too, in sibling order. `NONE` gives the top level.
    pub fn push_children(&self, entity: EntityRef, list: &mut Vec<EntityRef>) {
        let first = list.len();
        if entity == EntityRef::NONE {
            list.extend(self.iter().filter(|&other| self.record(other).parent == 0));
        } else {
            list.extend(self.unsorted_children(entity));
        }
        list[first..].sort_unstable_by_key(|&child| self.rank(child));
    }

    /// The entity and its descendants, parents first and the last sibling first, each with how
    /// many levels below the entity it is.
    pub fn subtree(&self, entity: EntityRef) -> Vec<(EntityRef, usize)> {
        let (mut found, mut children) = (Vec::new(), Vec::new());
        let mut waiting = vec![(entity, 0)];
        while let Some((next, level)) = waiting.pop() {
            found.push((next, level));
            self.push_children(next, &mut children);
            waiting.extend(children.drain(..).map(|child| (child, level + 1)));
        }
        found
    }
}
