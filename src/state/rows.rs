//! A row of words for each attached component, and the directory through which an entity finds its own.
//!
//! A row stays where it is for as long as its component is attached. Memory follows what is
//! attached: a component has no entry for the entities that lack it.

use super::entities::{Entities, Status};
use super::heap::Heap;
use super::layout::{RowLayout, row};
use super::memory::{Address, Block};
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
#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    chunks: Vec<Block>,
    /// The first word of the last chunk that no row has had.
    next: Address,
    free: Vec<u32>,
}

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

/// The address of the directory's entry for a component, or else of the gap where it would go.
/// A directory is a hash table with linear probing, whose entries are [`Instance::entry`]s.
#[inline(always)]
fn probe(words: &[Word], status: &Status, component: ComponentId) -> Option<Address> {
    let mut position = component.0 & status.mask;
    loop {
        let address = status.directory as Address + position as Address;
        if split_entry(words[address]).0 == component || words[address] == 0 {
            return Some(address);
        }
        position = (position + 1) & status.mask;
        if position == component.0 & status.mask {
            return None;
        }
    }
}

/// The row of an entity's component, unless it lacks that or has been removed.
#[inline(always)]
pub(crate) fn find(
    words: &[Word],
    statuses: &[Status],
    entity: EntityRef,
    component: ComponentId,
) -> Option<u32> {
    let address = probe(words, Status::of(statuses, entity)?, component)?;
    Some(words[address] as u32).filter(|&row| row != 0)
}

/// An entity's components, in no particular order.
#[inline]
pub(super) fn instances<'a>(
    words: &'a [Word],
    status: &Status,
    entity: EntityRef,
) -> impl Iterator<Item = Instance> + use<'a> {
    let entries = words[status.directory as Address..][..=status.mask as usize].iter();
    entries.filter(|&&entry| entry != 0).map(move |&entry| {
        let (component, row) = split_entry(entry);
        Instance {
            entity,
            component,
            row,
        }
    })
}

fn directory(status: &Status) -> Option<Block> {
    (status.directory != Status::NO_DIRECTORY).then(|| Block {
        address: status.directory as Address,
        class: (status.mask + 1).ilog2() as u8,
    })
}

#[inline]
fn place(words: &mut [Word], status: &Status, entry: Word) {
    if let Some(address) = probe(words, status, split_entry(entry).0) {
        words[address] = entry;
    }
}

/// Gives an entity's directory room for this many components in all.
#[inline]
pub(super) fn reserve(heap: &mut Heap, status: &mut Status, components: usize) {
    let (old, needed) = (directory(status), components + components / 2);
    if needed <= old.map_or(0, Block::size) {
        return;
    }
    let new = heap.memory.allocate_zeroed(needed);
    (status.directory, status.mask) = (new.address as u32, new.size() as u32 - 1);
    let Some(old) = old else { return };
    for address in old.address..old.address + old.size() {
        let entry = heap.words()[address];
        if entry != 0 {
            place(heap.words_mut(), status, entry);
        }
    }
    heap.memory.free(old);
}

#[inline]
pub(super) fn link(heap: &mut Heap, entities: &mut Entities, at: Instance, has_always: bool) {
    let record = entities.record_mut(at.entity);
    record.components += 1;
    let components = record.components as usize;
    let status = entities.status_mut(at.entity);
    reserve(heap, status, components);
    let words = heap.words_mut();
    place(words, status, at.entry());
    if has_always {
        let next = relink(words, status, at.component, |_, _| at.row);
        words[at.address() + row::NEXT_ALWAYS] = Instance { row: next, ..at }.entry();
    }
}

pub(super) fn unlink(heap: &mut Heap, entities: &mut Entities, at: Instance, has_always: bool) {
    entities.record_mut(at.entity).components -= 1;
    let (status, words) = (entities.status_mut(at.entity), heap.words_mut());
    if has_always {
        relink(words, status, at.component, |words, own| {
            words[own as Address + row::NEXT_ALWAYS] as u32
        });
    }
    let Some(gap) = probe(words, status, at.component) else {
        return;
    };
    words[gap] = 0;
    // The entries after it are placed again, so that no search stops at the gap too soon.
    let (first, mask) = (status.directory as Address, status.mask as usize);
    for step in 1..=mask {
        match std::mem::take(&mut words[first + ((gap - first + step) & mask)]) {
            0 => break,
            entry => place(words, status, entry),
        }
    }
}

/// Frees the directory of an entity that has no components left.
pub(super) fn free_directory(heap: &mut Heap, status: &mut Status) {
    if let Some(block) = directory(status) {
        heap.memory.free(block);
    }
    (status.directory, status.mask) = (Status::NO_DIRECTORY, 0);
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
