//! Lists and tuples in the heap.

use super::heap::header::{EXTRA, LEN, META, SIZE};
use super::heap::{Handle, Heap, SHIFTED};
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
    heap.retain_entries(list, 0..length, ty);
    list
}

/// A new list of some of the elements of another.
pub(crate) fn gather(
    heap: &mut Heap,
    from: Handle,
    ty: TypeId,
    indices: impl ExactSizeIterator<Item = usize>,
) -> Handle {
    let (length, stride) = (indices.len(), heap.types()[ty].stride);
    let list = with_capacity(heap, ty, length);
    for (at, index) in indices.enumerate() {
        let start = from as Address + SIZE + index * stride;
        let to = list as Address + SIZE + at * stride;
        heap.words_mut().copy_within(start..start + stride, to);
    }
    *heap.at(list, LEN) = length as Word;
    heap.retain_entries(list, 0..length, ty);
    list
}

/// Adds the elements of another list to one that is not shared and has room.
pub(crate) fn extend(heap: &mut Heap, list: Handle, ty: TypeId, more: Handle) {
    let (length, added, stride) = (heap.len(list), heap.len(more), heap.types()[ty].stride);
    let (from, to) = (
        more as Address + SIZE,
        list as Address + SIZE + length * stride,
    );
    heap.words_mut()
        .copy_within(from..from + added * stride, to);
    *heap.at(list, LEN) += added as Word;
    heap.retain_entries(list, length..length + added, ty);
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
    // A queue must gain room to spare, or it would be copied again after a few more rounds.
    let is_queue = heap.get(old, META) & SHIFTED != 0 && more > 0;
    let new = with_capacity(
        heap,
        ty,
        length + more + if is_queue { length / 2 } else { 0 },
    );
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

/// As [`push`], but the element goes before the one at an index.
pub(crate) fn insert(heap: &mut Heap, list: Handle, index: usize, element: &[Word]) {
    push(heap, list, element);
    let (first, length) = (list as Address + SIZE, heap.len(list));
    let moved = first + index * element.len()..first + length * element.len();
    heap.words_mut()[moved].rotate_right(element.len());
}

/// How many elements [`remove`] moves.
pub(crate) fn moved_by_removing(length: usize, index: usize) -> usize {
    index.min(length - 1 - index)
}

/// Takes over a list that is not shared, and gives it without an element, which is released. It
/// closes the gap from the nearer end.
pub(crate) fn remove(heap: &mut Heap, list: Handle, ty: TypeId, index: usize) -> Handle {
    let (stride, length) = (heap.types()[ty].stride, heap.len(list));
    let (start, first) = (list as Address, list as Address + SIZE);
    let at = first + index * stride;
    release_entry(heap, at, ty);
    *heap.at(list, LEN) -= 1;
    if index >= length - 1 - index {
        (heap.words_mut()).copy_within(at + stride..first + length * stride, at);
        return list;
    }
    heap.set_capacity(list, heap.capacity(list) - 1);
    *heap.at(list, META) |= SHIFTED;
    *heap.at(list, EXTRA) += stride as Word;
    heap.words_mut().copy_within(start..at, start + stride);
    #[cfg(test)]
    {
        heap.objects.remove(&list);
        heap.objects.insert(list + stride as Word);
    }
    list + stride as Word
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
