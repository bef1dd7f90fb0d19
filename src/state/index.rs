//! For each component, the index from an entity to its row.
//!
//! An index is a table of pages, and a page has a word for each of a run of slots. Only pages with
//! an entry in use exist, so memory follows what is attached. All the others share one empty page.

use super::heap::{Heap, fixed};
use super::memory::{Address, Block};
use crate::program::ComponentId;
use crate::value::{EntityRef, Word};

pub(crate) const PAGE_BITS: u8 = 8;
pub(crate) const PAGE: usize = 1 << PAGE_BITS;

/// Every word here has two halves. A component's word in the fixed part of the heap has the length
/// and the address of its table. A table's word has a page's count of entries and its address. A
/// page's word has one more than the entity's generation, and its row.
#[inline(always)]
fn halves(word: Word) -> (usize, Address) {
    ((word >> 32) as usize, word as u32 as Address)
}

fn join(high: usize, low: Address) -> Word {
    (high as Word) << 32 | low as Word
}

#[inline(always)]
fn page_and_place(entity: EntityRef) -> (usize, usize) {
    let slot = entity.slot() as usize;
    (slot / PAGE, slot % PAGE)
}

#[inline(always)]
fn occupant_of(entity: EntityRef) -> usize {
    (entity.generation() as usize).wrapping_add(1)
}

/// The row of an entity's component, unless it lacks that or has been removed.
#[inline(always)]
pub(crate) fn find(words: &[Word], entity: EntityRef, component: ComponentId) -> Option<u32> {
    let (pages, table) = halves(words[fixed::INDEXES + component.index()]);
    let (number, place) = page_and_place(entity);
    if number >= pages {
        return None;
    }
    let (_, page) = halves(words[table + number]);
    let (occupant, row) = halves(words[page + place]);
    (occupant == occupant_of(entity)).then_some(row as u32)
}

#[inline]
pub(super) fn insert(heap: &mut Heap, entity: EntityRef, component: ComponentId, row: u32) {
    let (number, place) = page_and_place(entity);
    let (pages, mut table) = halves(heap.words()[fixed::INDEXES + component.index()]);
    if number >= pages {
        table = lengthen(heap, component, number + 1);
    }
    let (count, mut page) = halves(heap.words()[table + number]);
    if count == 0 {
        page = heap.memory.allocate_zeroed(PAGE).address;
    }
    let words = heap.words_mut();
    words[table + number] = join(count + 1, page);
    words[page + place] = join(occupant_of(entity), row as Address);
}

/// Gives a table room for this many pages, and gives its new address.
#[cold]
fn lengthen(heap: &mut Heap, component: ComponentId, pages: usize) -> Address {
    let (length, old) = halves(heap.words()[fixed::INDEXES + component.index()]);
    let new = heap.memory.allocate(pages);
    let words = heap.words_mut();
    words.copy_within(old..old + length, new.address);
    words[new.address..][length..new.size()].fill(join(0, fixed::EMPTY_PAGE));
    words[fixed::INDEXES + component.index()] = join(new.size(), new.address);
    if let Some(class) = length.checked_ilog2() {
        heap.memory.free(Block {
            address: old,
            class: class as u8,
        });
    }
    new.address
}

pub(super) fn remove(heap: &mut Heap, entity: EntityRef, component: ComponentId) {
    let (words, (number, place)) = (heap.words_mut(), page_and_place(entity));
    let (_, table) = halves(words[fixed::INDEXES + component.index()]);
    let (count, page) = halves(words[table + number]);
    words[page + place] = 0;
    words[table + number] = join(count - 1, if count == 1 { fixed::EMPTY_PAGE } else { page });
    if count == 1 {
        heap.memory.free(Block {
            address: page,
            class: PAGE_BITS,
        });
    }
}
