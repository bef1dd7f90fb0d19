//! Lists and tuples in the heap.

use super::heap::header::{LEN, SIZE};
use super::heap::{Handle, Heap};
use super::memory::Address;
use super::types::TypeId;
use crate::value::Word;

/// The words of all its elements.
#[inline]
pub(crate) fn elements(heap: &Heap, list: Handle, ty: TypeId) -> &[Word] {
    &heap.words()[list as Address + SIZE..][..heap.len(list) * heap.types()[ty].stride]
}

/// An empty list with room for at least this many elements.
pub(crate) fn with_capacity(heap: &mut Heap, ty: TypeId, elements: usize) -> Handle {
    let stride = heap.types()[ty].stride;
    let list = heap.create(ty, elements * stride);
    let capacity = (heap.block(list).size() - SIZE) / stride.max(1);
    heap.set_capacity(list, capacity);
    list
}

/// A list of these elements, or a tuple as a list of one. It becomes a holder of their objects.
pub(crate) fn create(heap: &mut Heap, ty: TypeId, length: usize, words: &[Word]) -> Handle {
    let list = with_capacity(heap, ty, length);
    heap.words_mut()[list as Address + SIZE..][..words.len()].copy_from_slice(words);
    *heap.at(list, LEN) = length as Word;
    heap.retain_entries(list, length, ty);
    list
}

/// A list of plain single words.
pub(crate) fn collect(
    heap: &mut Heap,
    ty: TypeId,
    length: usize,
    words: impl Iterator<Item = Word>,
) -> Handle {
    let list = with_capacity(heap, ty, length);
    let room = &mut heap.words_mut()[list as Address + SIZE..][..length];
    room.iter_mut().zip(words).for_each(|(to, word)| *to = word);
    *heap.at(list, LEN) = length as Word;
    list
}

/// Whether a list can take more elements where it is.
pub(crate) fn has_room(heap: &Heap, list: Handle, more: usize) -> bool {
    heap.holders(list) == 1 && heap.len(list) + more <= heap.capacity(list)
}

/// Takes over a list, and gives an equal one that is not shared and has room for more elements.
pub(crate) fn unshare(heap: &mut Heap, old: Handle, ty: TypeId, more: usize) -> Handle {
    let length = heap.len(old);
    if has_room(heap, old, more) {
        return old;
    }
    let new = with_capacity(heap, ty, length + more);
    let (from, words) = (old as Address + SIZE, length * heap.types()[ty].stride);
    heap.words_mut()
        .copy_within(from..from + words, new as Address + SIZE);
    *heap.at(new, LEN) = length as Word;
    heap.hand_over(old, new, length, ty);
    new
}

/// Adds to a list that is not shared and has room. The list takes over the element.
pub(crate) fn push(heap: &mut Heap, list: Handle, element: &[Word]) {
    let end = list as Address + SIZE + heap.len(list) * element.len();
    heap.words_mut()[end..][..element.len()].copy_from_slice(element);
    *heap.at(list, LEN) += 1;
}

/// Takes an element out of a list that is not shared, and releases it.
pub(crate) fn remove(heap: &mut Heap, list: Handle, ty: TypeId, index: usize) {
    let (stride, first) = (heap.types()[ty].stride, list as Address + SIZE);
    let (at, end) = (first + index * stride, first + heap.len(list) * stride);
    release_entry(heap, at, ty);
    heap.words_mut().copy_within(at + stride..end, at);
    *heap.at(list, LEN) -= 1;
}

/// Empties a list that is not shared, and keeps its room.
pub(crate) fn clear(heap: &mut Heap, list: Handle, ty: TypeId) {
    let info = &heap.types()[ty];
    if !info.handles.is_empty() {
        let stride = info.stride;
        for index in 0..heap.len(list) {
            release_entry(heap, list as Address + SIZE + index * stride, ty);
        }
    }
    *heap.at(list, LEN) = 0;
}

/// Releases the objects in one entry of an object of this type.
pub(super) fn release_entry(heap: &mut Heap, entry: Address, ty: TypeId) {
    for at in 0..heap.types()[ty].handles.len() {
        heap.release(heap.words()[entry + heap.types()[ty].handles[at]]);
    }
}
