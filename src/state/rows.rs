//! A row of words for each attached component, and each entity's directory: the list of its rows.
//!
//! A row stays where it is for as long as its component is attached.

use std::ops::Range;

use super::entities::Status;
use super::heap::Heap;
use super::index;
use super::layout::{RowLayout, row};
use super::memory::{Address, Block};
use super::reuse::clone_in_place;
use crate::program::ComponentId;
use crate::value::{EntityRef, Word};

/// A table's chunks double in size, up to this many words.
const LARGEST_CHUNK: usize = 1 << 14;

/// One component of one entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Instance {
    pub entity: EntityRef,
    pub component: ComponentId,
    pub row: u32,
}

impl Instance {
    #[inline]
    pub fn address(self) -> Address {
        self.row as Address
    }

    /// The addresses of some words of its row.
    #[inline(always)]
    pub fn words(self, offset: usize, count: usize) -> Range<Address> {
        // An offset fits 32 bits. Saying so spares the test of the range for overflow.
        let first = self.address() + offset as u32 as Address;
        first..first + count
    }

    /// The instance in a row that is in use.
    #[inline]
    pub fn at(words: &[Word], component: ComponentId, row: u32) -> Instance {
        Instance {
            entity: EntityRef(words[row as Address + row::OWNER]),
            component,
            row,
        }
    }

    /// The component and the row in one word, which is never 0.
    #[inline]
    pub fn entry(self) -> Word {
        Word::from(self.component.0) << 32 | Word::from(self.row)
    }
}

/// The component and the row of an [`Instance::entry`].
#[inline]
pub(crate) fn split_entry(entry: Word) -> (ComponentId, u32) {
    (ComponentId((entry >> 32) as u32), entry as u32)
}

/// The rows of one component. They are never given back to the heap, since a cancelled timer may
/// still name one.
#[derive(Debug, Default)]
pub(super) struct Table {
    chunks: Vec<Block>,
    /// The first word of the last chunk that no row has had.
    next: Address,
    free: Vec<u32>,
}

clone_in_place!(Table { chunks, next, free });

impl Table {
    #[inline]
    pub fn add(&mut self, heap: &mut Heap, layout: &RowLayout) -> u32 {
        let stride = layout.defaults.len();
        let address = match (self.free.pop(), self.chunks.last()) {
            (Some(row), _) => row as Address,
            (None, Some(last)) if self.next + stride <= last.address + last.size() => {
                self.next += stride;
                self.next - stride
            }
            (None, last) => {
                let words = last.map_or(0, |last| (2 * last.size()).min(LARGEST_CHUNK));
                let chunk = heap.memory.allocate(words.max(stride));
                self.chunks.push(chunk);
                self.next = chunk.address + stride;
                chunk.address
            }
        };
        heap.words_mut()[address..][..stride].copy_from_slice(&layout.defaults);
        address as u32
    }

    pub fn remove(&mut self, heap: &mut Heap, layout: &RowLayout, at: Instance) {
        for offset in &layout.handles {
            heap.release(heap.words()[at.address() + offset]);
        }
        heap.words_mut()[at.address() + row::OWNER] = EntityRef::NONE.0;
        self.free.push(at.row);
    }

    /// Every row that has been used, free ones too.
    #[inline]
    pub fn rows(&self, stride: usize) -> impl Iterator<Item = u32> + use<'_> {
        let last = self.chunks.last().copied();
        self.chunks.iter().flat_map(move |&chunk| {
            let end = match Some(chunk) == last {
                true => self.next,
                false => chunk.address + chunk.size(),
            };
            (0..(end - chunk.address) / stride).map(move |at| (chunk.address + at * stride) as u32)
        })
    }
}

/// The addresses of a directory's entries, which are [`Instance::entry`]s in no particular order.
#[inline]
pub(super) fn entries(status: &Status) -> Range<Address> {
    status.directory as Address..status.directory as Address + status.components as usize
}

#[inline]
pub(super) fn instance_at(words: &[Word], entity: EntityRef, entry: Address) -> Instance {
    let (component, row) = split_entry(words[entry]);
    Instance {
        entity,
        component,
        row,
    }
}

#[inline]
fn directory(status: &Status) -> Option<Block> {
    (status.directory != 0).then_some(Block {
        address: status.directory as Address,
        class: status.directory_class,
    })
}

/// Gives an entity's directory room for this many components in all.
#[inline(always)]
pub(super) fn reserve(heap: &mut Heap, status: &mut Status, components: usize) {
    if components <= directory(status).map_or(0, Block::size) {
        return;
    }
    let new = heap.memory.allocate(components);
    if let Some(old) = directory(status) {
        heap.words_mut().copy_within(entries(status), new.address);
        heap.memory.free(old);
    }
    (status.directory, status.directory_class) = (new.address as u32, new.class);
}

#[inline]
pub(super) fn link(heap: &mut Heap, status: &mut Status, at: Instance, has_always: bool) {
    index::insert(heap, at.entity, at.component, at.row);
    reserve(heap, status, status.components as usize + 1);
    let words = heap.words_mut();
    words[entries(status).end] = at.entry();
    status.components += 1;
    if has_always {
        let next = relink(words, status, at.component, |_, _| at.row);
        words[at.address() + row::NEXT_ALWAYS] = Instance { row: next, ..at }.entry();
    }
}

pub(super) fn unlink(heap: &mut Heap, status: &mut Status, at: Instance, has_always: bool) {
    index::remove(heap, at.entity, at.component);
    let words = heap.words_mut();
    if has_always {
        relink(words, status, at.component, |words, own| {
            words[own as Address + row::NEXT_ALWAYS] as u32
        });
    }
    // Components leave in reverse order, so this is usually the last.
    let entries = &mut words[entries(status)];
    if let Some(position) = entries.iter().rposition(|&entry| entry == at.entry()) {
        entries.swap(position, entries.len() - 1);
        status.components -= 1;
    }
}

/// Frees the directory of an entity that has no components left.
pub(super) fn free_directory(heap: &mut Heap, status: &mut Status) {
    if let Some(block) = directory(status) {
        heap.memory.free(block);
    }
    status.directory = 0;
}

/// In an entity's chain of rows with an `always`, replaces the link to the first row that is not
/// before a component. Gives the old link.
fn relink(
    words: &mut [Word],
    status: &mut Status,
    component: ComponentId,
    replace: impl FnOnce(&[Word], u32) -> u32,
) -> u32 {
    let (mut before, mut next) = (None, status.first_always);
    while next != 0 {
        let address = next as Address + row::NEXT_ALWAYS;
        let (owner, following) = split_entry(words[address]);
        if owner >= component {
            break;
        }
        (before, next) = (Some(address), following);
    }
    let new = replace(words, next);
    match before {
        Some(address) => words[address] = words[address] >> 32 << 32 | Word::from(new),
        None => status.first_always = new,
    }
    next
}

/// The instance in a row of that chain, and the next row or 0.
#[inline]
pub(crate) fn follow_always(words: &[Word], entity: EntityRef, row: u32) -> (Instance, u32) {
    let (component, next) = split_entry(words[row as Address + row::NEXT_ALWAYS]);
    let at = Instance {
        entity,
        component,
        row,
    };
    (at, next)
}
