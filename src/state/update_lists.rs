//! Who takes part in the update, kept up to date so that a frame never visits an idle entity.
//!
//! Children of siblings update as if they were siblings, so an entity's group is given by the
//! `order`s on its way down from the top level: its *path*. Groups update in the order of their
//! paths. An *update list* is the members of one group that have one component, oldest first.

use std::collections::HashMap;
use std::ops::Range;

use super::entities::Entities;
use super::heap::Heap;
use super::layout::next_bit;
use super::memory::{Address, Block};
use super::reuse::clone_in_place;
use crate::program::ComponentId;
use crate::value::{EntityRef, Word, id};

id! {
    /// An update list.
    ListId
}

/// A reason to visit a member. A list has a bit for each flag of each member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    Update,
    UpdateAfter,
    /// It has an `always` that is asked in every frame.
    Polled,
    /// One of its `always` may have come true since it last settled.
    Dirty,
    /// The pass that is under way is to visit it.
    Due,
}

pub(super) const FLAGS: [Flag; 5] = [
    Flag::Update,
    Flag::UpdateAfter,
    Flag::Polled,
    Flag::Dirty,
    Flag::Due,
];

/// A place in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Listing {
    pub list: ListId,
    pub position: usize,
}

impl Listing {
    /// Reads a row's word for it, which is 0 if it has no place.
    #[inline]
    pub(super) fn from_word(word: Word) -> Option<Listing> {
        Some(Listing {
            list: ListId(((word >> 32) as u32).checked_sub(1)?),
            position: word as u32 as usize,
        })
    }

    pub(super) fn to_word(self) -> Word {
        Word::from(self.list.0 + 1) << 32 | self.position as Word
    }
}

/// Its block of the heap holds the bits of each flag, then each member's row (0 once it has left),
/// then each member's age.
#[derive(Debug, Default)]
pub(crate) struct UpdateList {
    pub path: Vec<i64>,
    pub component: ComponentId,
    /// Where its group starts in [`UpdateLists::order`].
    pub group: usize,
    pub(super) block: Option<Block>,
    pub(super) len: usize,
    pub(super) vacant: usize,
    /// Cached from the block.
    address: Address,
    flag_words: usize,
    pub(super) capacity: usize,
    counts: [usize; FLAGS.len()],
}

clone_in_place!(UpdateList {
    path,
    component,
    group,
    block,
    len,
    vacant,
    address,
    flag_words,
    capacity,
    counts,
});

impl UpdateList {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// How many members have a flag. For `Due` it only tells whether any may.
    #[inline]
    pub fn count(&self, flag: Flag) -> usize {
        self.counts[flag as usize]
    }

    /// The words that hold a flag's bits.
    #[inline]
    pub fn bits(&self, flag: Flag) -> Range<Address> {
        let first = self.address + flag as usize * self.flag_words;
        first..first + self.len.div_ceil(64)
    }

    #[inline]
    pub fn rows(&self) -> Address {
        self.address + FLAGS.len() * self.flag_words
    }

    #[inline]
    pub fn row(&self, words: &[Word], position: usize) -> u32 {
        words[self.rows() + position] as u32
    }

    #[inline]
    pub fn ages<'a>(&self, words: &'a [Word]) -> &'a [Word] {
        &words[self.rows() + self.capacity..][..self.len]
    }

    /// The first position with a flag that is not before `from`.
    #[inline]
    pub fn next(&self, words: &[Word], flag: Flag, from: usize) -> Option<usize> {
        match self.count(flag) {
            0 => None,
            _ => next_bit(&words[self.bits(flag)], from),
        }
    }

    pub fn positions(&self, words: &[Word], flag: Flag) -> impl Iterator<Item = usize> {
        let after = move |&position: &usize| self.next(words, flag, position + 1);
        std::iter::successors(self.next(words, flag, 0), after)
    }

    pub fn has(&self, words: &[Word], flag: Flag, position: usize) -> bool {
        words[self.bits(flag).start + position / 64] >> (position % 64) & 1 != 0
    }

    #[inline]
    pub fn set(&mut self, words: &mut [Word], flag: Flag, position: usize, on: bool) {
        let word = &mut words[self.bits(flag).start + position / 64];
        let bit = 1 << (position % 64);
        if (*word & bit != 0) != on {
            *word ^= bit;
            let count = &mut self.counts[flag as usize];
            *count = if on { *count + 1 } else { *count - 1 };
        }
    }

    #[inline]
    pub fn clear(&mut self, words: &mut [Word], flag: Flag) {
        if std::mem::take(&mut self.counts[flag as usize]) > 0 {
            words[self.bits(flag)].fill(0);
        }
    }

    /// Makes exactly those members due that have one of some flags.
    #[inline]
    pub fn make_due(&mut self, words: &mut [Word], flags: &[Flag]) {
        self.clear(words, Flag::Due);
        for &flag in flags {
            if self.count(flag) > 0 {
                for (to, from) in self.bits(Flag::Due).zip(self.bits(flag)) {
                    words[to] |= words[from];
                }
                self.counts[Flag::Due as usize] += self.count(flag);
            }
        }
    }

    /// Gives it a block with room for this many, and no members.
    pub(super) fn allocate(&mut self, heap: &mut Heap, members: usize) {
        let capacity = |size: usize| (size - FLAGS.len() * (size / 128 + 1)) / 2;
        let mut size = 8;
        while capacity(size) < members {
            size *= 2;
        }
        let block = heap.memory.allocate(size);
        (self.block, self.address) = (Some(block), block.address);
        (self.flag_words, self.capacity) = (size / 128 + 1, capacity(size));
        (self.len, self.vacant, self.counts) = (0, 0, Default::default());
        heap.words_mut()[self.address..self.rows()].fill(0);
    }

    /// Adds a member with no flags to a list that has room, and gives its position.
    #[inline]
    pub(super) fn push(&mut self, words: &mut [Word], row: u32, age: u64) -> usize {
        words[self.rows() + self.len] = row.into();
        words[self.rows() + self.capacity + self.len] = age;
        self.len += 1;
        self.len - 1
    }
}

#[derive(Debug, Default)]
pub(crate) struct UpdateLists {
    pub(super) all: Vec<UpdateList>,
    pub(super) free: Vec<ListId>,
    /// The lists that are in use, by path and then by component.
    pub(super) order: Vec<ListId>,
    /// Lists that have lost many members.
    pub(super) thinned: Vec<ListId>,
    /// Components that join their lists when the next update begins.
    pub(super) arrivals: Vec<(EntityRef, ComponentId)>,
    /// Entities whose parent or order has changed since the last update began.
    pub(super) moved: Vec<EntityRef>,
    /// For those that moved during this update: where in `old_orders` their path was.
    old_paths: HashMap<EntityRef, Range<usize>>,
    old_orders: Vec<i64>,
}

clone_in_place!(UpdateLists {
    all,
    free,
    order,
    thinned,
    arrivals,
    moved,
    old_paths,
    old_orders,
});

impl std::ops::Index<ListId> for UpdateLists {
    type Output = UpdateList;

    #[inline]
    fn index(&self, id: ListId) -> &UpdateList {
        &self.all[id.index()]
    }
}

impl std::ops::IndexMut<ListId> for UpdateLists {
    #[inline]
    fn index_mut(&mut self, id: ListId) -> &mut UpdateList {
        &mut self.all[id.index()]
    }
}

impl UpdateLists {
    #[inline]
    pub fn order(&self) -> &[ListId] {
        &self.order
    }

    pub fn has_arrivals(&self) -> bool {
        !self.arrivals.is_empty()
    }

    pub(super) fn vacate(&mut self, words: &mut [Word], Listing { list: id, position }: Listing) {
        let list = &mut self.all[id.index()];
        for flag in FLAGS {
            list.set(words, flag, position, false);
        }
        words[list.rows() + position] = 0;
        let is_thin = |vacant: usize| vacant * 4 > list.len;
        if !is_thin(list.vacant) && is_thin(list.vacant + 1) {
            self.thinned.push(id);
        }
        list.vacant += 1;
    }

    /// Appends the orders on the way down to an entity, as they were when the last update began.
    pub fn push_path(&self, entities: &Entities, entity: EntityRef, path: &mut Vec<i64>) {
        let first = path.len();
        for step in entities.lineage(entity) {
            if entities.status(step).has_moved
                && let Some(earlier) = self.old_paths.get(&step)
            {
                path.extend(self.old_orders[earlier.clone()].iter().rev());
                break;
            }
            path.push(entities.record(step).order);
        }
        path[first..].reverse();
    }

    /// Notes that an entity is about to move. Its present path is kept if it may yet be asked for.
    pub fn note_move(&mut self, entities: &mut Entities, entity: EntityRef, keeps_path: bool) {
        if entities.status(entity).has_moved {
            return;
        }
        if keeps_path {
            let mut path = Vec::new();
            self.push_path(entities, entity, &mut path);
            let first = self.old_orders.len();
            self.old_orders.extend(path);
            self.old_paths.insert(entity, first..self.old_orders.len());
        }
        entities.status_mut(entity).has_moved = true;
        self.moved.push(entity);
    }

    pub(super) fn forget_old_paths(&mut self) {
        self.old_paths.clear();
        self.old_orders.clear();
    }
}
