//! Text, lists, maps and records: objects that are shared until one is written.
//!
//! A handle is the address of an object's header, and its entries follow. The header counts who
//! holds it, so whether a write copies depends on the state alone.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::Arc;

use super::memory::{Address, Block, Memory};
use super::reuse::clone_in_place;
use super::types::{Kind, TypeId, Types};
use crate::value::Word;

/// An object. 0 is the empty text, list and map all at once.
pub(crate) type Handle = Word;

/// The words of a header.
pub(crate) mod header {
    pub const REFS: usize = 0;
    /// Bytes of a text, elements of a list, or keys of a map.
    pub const LEN: usize = 1;
    /// From the lowest bit: 7 of size class, 1 of `SHIFTED` and 24 of type; then 32 of capacity in entries, or
    /// for a text its hash (0 until it is asked for).
    pub const META: usize = 2;
    /// A text's characters, an array map's bit for each key, or a hash map's list of sorted keys
    /// (0 until it is asked for). In a list, how far it has been shifted.
    pub const EXTRA: usize = 3;
    pub const SIZE: usize = 4;
}

/// The words at fixed addresses, after the header of the empty object.
pub(crate) mod fixed {
    pub const FRAME: usize = 4;
    /// The world's clock, and whether any entity's reads otherwise.
    pub const TIME: usize = 5;
    pub const TIME_DIFFERS: usize = 6;
    /// The same for `dt`.
    pub const DT: usize = 7;
    pub const DT_DIFFERS: usize = 8;
    /// Differs from run to run, so that no content can make keys collide. Maps are sorted
    /// whenever they are listed, so it reaches no result.
    pub const HASH_SEED: usize = 9;
    /// Zeros, which stand for every page that an index lacks.
    pub const EMPTY_PAGE: usize = 10;
    /// A word for each component, which leads to its index.
    pub const INDEXES: usize = EMPTY_PAGE + crate::state::index::PAGE;
}

use header::{EXTRA, LEN, META, REFS, SIZE};

/// The header has moved forwards within its block, over elements that were taken from the front.
pub(super) const SHIFTED: Word = 1 << 7;

/// The count of a constant, which is so high that holders need not be counted.
const IMMORTAL: Word = 1 << 62;

#[derive(Debug)]
pub(crate) struct Heap {
    pub(super) memory: Memory,
    pub(super) types: Arc<Types>,
    /// Objects that are being freed.
    dying: Vec<Handle>,
    /// Every object, so that tests can find one that nothing holds.
    #[cfg(test)]
    pub(super) objects: std::collections::BTreeSet<Handle>,
}

clone_in_place!(Heap {
    memory,
    types,
    dying,
    #[cfg(test)]
    objects
});

impl Heap {
    pub fn new(components: usize) -> Heap {
        let mut words = vec![0; fixed::INDEXES + components];
        words[REFS] = IMMORTAL;
        words[fixed::HASH_SEED] = RandomState::new().hash_one(0);
        Heap {
            memory: Memory::new(&words),
            types: Arc::new(Types::new()),
            dying: Vec::new(),
            #[cfg(test)]
            objects: Default::default(),
        }
    }

    #[inline]
    pub fn words(&self) -> &[Word] {
        self.memory.words()
    }

    #[inline]
    pub fn words_mut(&mut self) -> &mut [Word] {
        self.memory.words_mut()
    }

    #[inline]
    pub fn types(&self) -> &Types {
        &self.types
    }

    pub fn types_mut(&mut self) -> &mut Types {
        Arc::make_mut(&mut self.types)
    }

    /// Reserves words that are never given back.
    pub fn reserve(&mut self, words: usize) -> Address {
        self.memory.allocate_zeroed(words).address
    }

    #[inline]
    pub(super) fn get(&self, object: Handle, word: usize) -> Word {
        self.words()[object as Address + word]
    }

    #[inline]
    pub(super) fn at(&mut self, object: Handle, word: usize) -> &mut Word {
        &mut self.words_mut()[object as Address + word]
    }

    #[inline]
    pub fn len(&self, object: Handle) -> usize {
        self.get(object, LEN) as usize
    }

    #[inline]
    pub fn holders(&self, object: Handle) -> Word {
        self.get(object, REFS)
    }

    #[inline]
    pub(super) fn capacity(&self, object: Handle) -> usize {
        (self.get(object, META) >> 32) as usize
    }

    #[inline]
    pub(super) fn block(&self, object: Handle) -> Block {
        let meta = self.get(object, META);
        let shift = match meta & SHIFTED {
            0 => 0,
            _ => self.get(object, EXTRA),
        };
        Block {
            address: (object - shift) as Address,
            class: (meta % SHIFTED) as u8,
        }
    }

    /// The bytes that an object takes, without those that it holds.
    pub fn bytes(&self, object: Handle) -> usize {
        self.block(object).size() * size_of::<Word>()
    }

    #[inline]
    pub fn bytes_in_use(&self) -> usize {
        self.memory.words_in_use() * size_of::<Word>()
    }

    /// The bytes that a new object with room for this many words would take.
    pub fn bytes_for(words: usize) -> usize {
        (SIZE + words)
            .next_power_of_two()
            .saturating_mul(size_of::<Word>())
    }

    /// An empty object with one holder, and room for this many words.
    #[inline]
    pub(super) fn create(&mut self, ty: TypeId, words: usize) -> Handle {
        let block = self.memory.allocate(SIZE + words);
        let meta = Word::from(block.class) | Word::from(ty.0) << 8;
        self.words_mut()[block.address..][..SIZE].copy_from_slice(&[1, 0, meta, 0]);
        #[cfg(test)]
        self.objects.insert(block.address as Handle);
        block.address as Handle
    }

    /// Gives back an object's memory, without looking at what it holds.
    #[inline]
    fn discard(&mut self, object: Handle) {
        #[cfg(test)]
        self.objects.remove(&object);
        self.memory.free(self.block(object));
    }

    #[inline]
    pub(super) fn set_capacity(&mut self, object: Handle, entries: usize) {
        let meta = self.at(object, META);
        *meta = *meta & Word::from(u32::MAX) | (entries as Word) << 32;
    }

    /// Makes an object a constant.
    pub fn keep_for_ever(&mut self, object: Handle) {
        *self.at(object, REFS) = IMMORTAL;
    }

    #[cfg(test)]
    pub(super) fn is_constant(&self, object: Handle) -> bool {
        self.holders(object) > IMMORTAL / 2
    }

    #[inline]
    pub fn retain(&mut self, object: Handle) {
        *self.at(object, REFS) += 1;
    }

    #[inline]
    pub fn release(&mut self, object: Handle) {
        let holders = self.at(object, REFS);
        *holders -= 1;
        if *holders == 0 {
            self.free(object);
        }
    }

    /// Frees an object that has lost its last holder, and releases what it holds.
    #[inline(never)]
    pub fn free(&mut self, object: Handle) {
        let mut next = Some(object);
        while let Some(object) = next {
            let info = &self.types[TypeId(self.get(object, META) as u32 >> 8)];
            let (entries, keys) = match info.kind {
                Kind::HashMap { .. } => (self.capacity(object), Some(object as Address + EXTRA)),
                Kind::ArrayMap { keys, .. } => (keys, None),
                _ => (self.len(object), None),
            };
            let words = self.memory.words_mut();
            let held = handles_in(object, 0..entries, info.stride, &info.handles);
            for address in held.chain(keys) {
                let inner = words[address];
                words[inner as Address] -= 1;
                if words[inner as Address] == 0 {
                    self.dying.push(inner);
                }
            }
            self.discard(object);
            next = self.dying.pop();
        }
    }

    /// Makes an object that has just been filled by copying a holder of what it holds.
    pub(super) fn retain_entries(&mut self, object: Handle, entries: Range<usize>, ty: TypeId) {
        let (info, words) = (&self.types[ty], self.memory.words_mut());
        for address in handles_in(object, entries, info.stride, &info.handles) {
            words[words[address] as Address] += 1;
        }
    }

    /// Lets go of an object whose entries have been copied to another, which now holds them.
    pub(super) fn hand_over(&mut self, old: Handle, new: Handle, entries: usize, ty: TypeId) {
        if self.holders(old) == 1 {
            return self.discard(old);
        }
        self.retain_entries(new, 0..entries, ty);
        self.release(old);
    }
}

/// The addresses of the handles in some of an object's entries.
#[inline]
fn handles_in(
    object: Handle,
    entries: Range<usize>,
    stride: usize,
    offsets: &[usize],
) -> impl Iterator<Item = Address> {
    let first = object as Address + SIZE;
    let column = move |offset| {
        entries
            .clone()
            .map(move |entry| first + entry * stride + offset)
    };
    offsets.iter().flat_map(column)
}
