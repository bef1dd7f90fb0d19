//! The entities that `all` or `children` gives, kept in order as they come and go.

use super::heap::{Handle, Heap};
use super::list;
use super::reuse::clone_in_place;
use super::sorted::SortedSet;
use super::types::Types;
use crate::program::ComponentId;
use crate::value::EntityRef;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum QueryId {
    All(ComponentId),
    Children(EntityRef),
}

/// An entity, after what it is sorted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Member {
    pub order: i64,
    pub age: u64,
    pub entity: EntityRef,
}

#[derive(Debug, Default)]
pub(crate) struct Query {
    members: SortedSet<Member, 512>,
    /// The members as a list, if that has been asked for since they last changed; or else 0.
    pub(super) list: Handle,
}

clone_in_place!(Query { members, list });

impl Query {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub(super) fn members(&self) -> impl Iterator<Item = Member> {
        self.members.iter().copied()
    }

    pub fn nth(&mut self, index: usize) -> Option<EntityRef> {
        self.members.nth(index).map(|member| member.entity)
    }

    /// Whether [`Query::list`] has nothing to build.
    pub fn is_listed(&self) -> bool {
        self.list != 0 || self.len() == 0
    }

    /// The members as a list, which the caller holds.
    pub fn list(&mut self, heap: &mut Heap) -> Handle {
        if !self.is_listed() {
            let entities = self.members().map(|member| member.entity.0);
            self.list = list::collect(heap, Types::ENTITY_LIST, self.len(), entities);
        }
        heap.retain(self.list);
        self.list
    }

    pub(super) fn insert(&mut self, member: Member, heap: &mut Heap) {
        heap.release(std::mem::take(&mut self.list));
        self.members.insert(member);
    }

    pub(super) fn remove(&mut self, member: Member, heap: &mut Heap) {
        if self.members.remove(&member) {
            heap.release(std::mem::take(&mut self.list));
        }
    }
}
