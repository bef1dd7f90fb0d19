//! Maps in the heap: an array for a small enum's keys, and otherwise a hash table with linear probing.
//!
//! A removed entity stays among a map's keys until the room is needed, but nothing sees it: it is
//! not listed or counted, and it is looked up as `none`.

use super::entities::Entities;
use super::heap::header::{EXTRA, LEN, META, SIZE};
use super::heap::{Handle, Heap, fixed};
use super::memory::Address;
use super::types::{Kind, TypeId, Types};
use super::{list, text};
use crate::value::{EntityRef, Scalar, Word};

/// The words of a hash table's entry.
pub(crate) const HASH: usize = 0;
pub(crate) const KEY: usize = 1;
pub(crate) const VALUE: usize = 2;
const FEWEST_ENTRIES: usize = 4;
/// The words after the entries of a map keyed by entities: [`Entities::epoch`] when its keys were
/// last looked over, and how many had been removed.
const TALLY: usize = 2;
/// Spreads a word over all the bits of its hash.
pub(crate) const MULTIPLIER: Word = 0x9E37_79B9_7F4A_7C15;

/// How a map's keys are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keys {
    Array,
    Words,
    Texts,
}

impl Keys {
    /// For a type of map, with the width of its values.
    pub fn of(types: &Types, map: TypeId) -> (Keys, usize) {
        let stride = types[map].stride;
        match types[map].kind {
            Kind::HashMap {
                key: Types::TEXT, ..
            } => (Keys::Texts, stride - VALUE),
            Kind::HashMap { .. } => (Keys::Words, stride - VALUE),
            _ => (Keys::Array, stride),
        }
    }
}

#[inline(always)]
fn hash_of_word(words: &[Word], key: Word) -> Word {
    let mixed = u128::from(key ^ words[fixed::HASH_SEED]) * u128::from(MULTIPLIER);
    (mixed as Word ^ (mixed >> 64) as Word).max(1)
}

fn hash(words: &mut [Word], key: Word, keys: Keys) -> Word {
    match keys {
        Keys::Texts => text::hash(words, key),
        _ => hash_of_word(words, key),
    }
}

/// The address of the value for a key, or 0 if the map lacks it.
pub(crate) fn find(
    words: &mut [Word],
    map: Handle,
    key: Word,
    keys: Keys,
    width: usize,
) -> Address {
    match keys {
        Keys::Array => find_in_array(words, map, key, width),
        Keys::Words => find_word(words, map, key, width),
        Keys::Texts => {
            let hash = text::hash(words, key);
            find_text(words, map, (key, hash), width)
        }
    }
}

#[inline(always)]
pub(crate) fn find_in_array(words: &[Word], map: Handle, key: Word, width: usize) -> Address {
    match words[map as Address + EXTRA] >> (key % 64) & 1 {
        0 => 0,
        _ => map as Address + SIZE + key as usize * width,
    }
}

#[inline(always)]
pub(crate) fn find_word(words: &[Word], map: Handle, key: Word, width: usize) -> Address {
    let hash = hash_of_word(words, key);
    probe(words, map, hash, width, |found| found == key)
}

/// The key comes with its hash.
#[inline(always)]
pub(crate) fn find_text(
    words: &[Word],
    map: Handle,
    (key, hash): (Handle, Word),
    width: usize,
) -> Address {
    probe(
        words,
        map,
        hash,
        width,
        #[inline(always)]
        |found| text::equal(words, found, key),
    )
}

#[inline(always)]
fn probe(
    words: &[Word],
    map: Handle,
    hash: Word,
    width: usize,
    is_key: impl Fn(Word) -> bool,
) -> Address {
    let Some(mask) = ((words[map as Address + META] >> 32) as usize).checked_sub(1) else {
        return 0;
    };
    let mut position = hash as usize;
    loop {
        let entry = map as Address + SIZE + (position & mask) * (VALUE + width);
        match words[entry + HASH] {
            0 => return 0,
            other if other == hash && is_key(words[entry + KEY]) => return entry + VALUE,
            _ => position = position.wrapping_add(1),
        }
    }
}

/// The first empty entry of a hash table that a hash leads to.
fn vacancy(heap: &Heap, map: Handle, hash: Word, stride: usize) -> Address {
    let mask = heap.capacity(map) - 1;
    let entry = |position: usize| map as Address + SIZE + (position & mask) * stride;
    let mut position = hash as usize & mask;
    while heap.words()[entry(position) + HASH] != 0 {
        position += 1;
    }
    entry(position)
}

/// How many entries a map needs to hold this many keys.
pub(crate) fn entries_for(types: &Types, ty: TypeId, keys: usize) -> usize {
    match types[ty].kind {
        Kind::ArrayMap { keys, .. } => keys,
        _ => (keys + keys / 2 + 1)
            .next_power_of_two()
            .max(FEWEST_ENTRIES),
    }
}

/// Whether a map can take more keys where it is.
pub(crate) fn has_room(heap: &Heap, map: Handle, ty: TypeId, more: usize) -> bool {
    let needed = entries_for(heap.types(), ty, heap.len(map) + more);
    heap.holders(map) == 1 && needed <= heap.capacity(map)
}

/// Takes over a map, and gives an equal one that is not shared and has room for more keys.
pub(crate) fn unshare(heap: &mut Heap, old: Handle, ty: TypeId, more: usize) -> Handle {
    match has_room(heap, old, ty, more) {
        true => old,
        false => rebuild(heap, old, ty, more),
    }
}

fn rebuild(heap: &mut Heap, old: Handle, ty: TypeId, more: usize) -> Handle {
    let entries = entries_for(heap.types(), ty, heap.len(old) + more);
    let (stride, is_array) = (heap.types()[ty].stride, is_array(heap, ty));
    let words = entries * stride + TALLY * usize::from(heap.types()[ty].is_keyed_by_entity());
    let new = heap.create(ty, words);
    heap.set_capacity(new, entries);
    heap.words_mut()[new as Address + SIZE..][..words].fill(0);
    for position in 0..heap.capacity(old) {
        let from = old as Address + SIZE + position * stride;
        let to = match heap.words()[from + HASH] {
            _ if is_array => new as Address + SIZE + position * stride,
            0 => continue,
            hash => vacancy(heap, new, hash, stride),
        };
        heap.words_mut().copy_within(from..from + stride, to);
    }
    if let Some((from, to)) = tally(heap, old, ty).zip(tally(heap, new, ty)) {
        heap.words_mut().copy_within(from..from + TALLY, to);
    }
    *heap.at(new, LEN) = heap.get(old, LEN);
    *heap.at(new, EXTRA) = heap.get(old, EXTRA);
    if !is_array && heap.holders(old) != 1 {
        heap.retain(heap.get(new, EXTRA));
    }
    heap.hand_over(old, new, entries, ty);
    new
}

/// Where the tally of a map is, unless that is the empty object or is not keyed by entities.
fn tally(heap: &Heap, map: Handle, ty: TypeId) -> Option<Address> {
    let info = &heap.types()[ty];
    let has_tally = map != 0 && info.is_keyed_by_entity();
    has_tally.then(|| map as Address + SIZE + heap.capacity(map) * info.stride)
}

/// Whether [`recount`] would have to look over the keys.
pub(crate) fn needs_recount(heap: &Heap, entities: &Entities, map: Handle, ty: TypeId) -> bool {
    tally(heap, map, ty).is_some_and(|at| heap.words()[at] != entities.epoch())
}

/// Notes which keys have been removed, and gives how many are left. No entry moves.
pub(crate) fn recount(heap: &mut Heap, entities: &Entities, map: Handle, ty: TypeId) -> usize {
    let Some(at) = tally(heap, map, ty) else {
        return heap.len(map);
    };
    if needs_recount(heap, entities, map, ty) {
        let removed = heap.len(map) - unsorted(heap, entities, map, ty).count();
        heap.words_mut()[at..][..TALLY].copy_from_slice(&[entities.epoch(), removed as Word]);
        forget_sorted_keys(heap, map);
    }
    heap.len(map) - heap.words()[at + 1] as usize
}

/// Frees the entries of removed entities, in a map that is not shared.
pub(crate) fn sweep(heap: &mut Heap, entities: &Entities, map: Handle, ty: TypeId) {
    let Some(at) = tally(heap, map, ty) else {
        return;
    };
    let stride = heap.types()[ty].stride;
    for position in 0..heap.capacity(map) {
        let entry = map as Address + SIZE + position * stride;
        // Erasing may move another entry here.
        while let [hash, key, ..] = heap.words()[entry..]
            && hash != 0
            && !entities.exists(EntityRef(key))
        {
            erase(heap, map, ty, key);
        }
    }
    heap.words_mut()[at..][..TALLY].copy_from_slice(&[entities.epoch(), 0]);
}

fn is_array(heap: &Heap, ty: TypeId) -> bool {
    matches!(heap.types()[ty].kind, Kind::ArrayMap { .. })
}

fn forget_sorted_keys(heap: &mut Heap, map: Handle) {
    let keys = std::mem::take(heap.at(map, EXTRA));
    heap.release(keys);
}

/// The address of a key's value in a map that is not shared and has room. A new value is all zeros.
pub(crate) fn entry(heap: &mut Heap, map: Handle, ty: TypeId, key: Word) -> Address {
    let (keys, width) = Keys::of(heap.types(), ty);
    let found = find(heap.words_mut(), map, key, keys, width);
    if found != 0 {
        return found;
    }
    *heap.at(map, LEN) += 1;
    if keys == Keys::Array {
        *heap.at(map, EXTRA) |= 1 << key;
        return map as Address + SIZE + key as usize * width;
    }
    if keys == Keys::Texts {
        heap.retain(key);
    }
    forget_sorted_keys(heap, map);
    let hash = hash(heap.words_mut(), key, keys);
    let entry = vacancy(heap, map, hash, VALUE + width);
    heap.words_mut()[entry..][..VALUE].copy_from_slice(&[hash, key]);
    entry + VALUE
}

/// Takes over a map that is not shared, and gives it without a key.
pub(crate) fn remove(heap: &mut Heap, map: Handle, ty: TypeId, key: Word) -> Handle {
    erase(heap, map, ty, key);
    // Listing and copying a table take as long as it has entries, whether they are in use or not.
    match heap.capacity(map) > 8 * entries_for(heap.types(), ty, heap.len(map)) {
        true => rebuild(heap, map, ty, 0),
        false => map,
    }
}

fn erase(heap: &mut Heap, map: Handle, ty: TypeId, key: Word) {
    let (keys, width) = Keys::of(heap.types(), ty);
    let value = find(heap.words_mut(), map, key, keys, width);
    if value == 0 {
        return;
    }
    *heap.at(map, LEN) -= 1;
    if keys == Keys::Array {
        *heap.at(map, EXTRA) &= !(1 << key);
        list::release_entry(heap, value, ty);
        return heap.words_mut()[value..][..width].fill(0);
    }
    forget_sorted_keys(heap, map);
    list::release_entry(heap, value - VALUE, ty);
    // Later entries move back into the gap, so that no search stops at it too soon.
    let (first, stride, mask) = (map as Address + SIZE, VALUE + width, heap.capacity(map) - 1);
    let words = heap.words_mut();
    let mut gap = (value - VALUE - first) / stride;
    let mut next = (gap + 1) & mask;
    while words[first + next * stride + HASH] != 0 {
        let from = first + next * stride;
        let displacement = next.wrapping_sub(words[from + HASH] as usize) & mask;
        if displacement >= next.wrapping_sub(gap) & mask {
            words.copy_within(from..from + stride, first + gap * stride);
            gap = next;
        }
        next = (next + 1) & mask;
    }
    words[first + gap * stride..][..stride].fill(0);
}

/// Each key with the address of its value, in an order that must reach no result.
pub(crate) fn unsorted(
    heap: &Heap,
    entities: &Entities,
    map: Handle,
    ty: TypeId,
) -> impl Iterator<Item = (Word, Address)> {
    let (stride, is_array) = (heap.types()[ty].stride, is_array(heap, ty));
    let may_be_gone = heap.types()[ty].is_keyed_by_entity();
    let entries = (0..heap.capacity(map)).filter_map(move |position| {
        let entry = map as Address + SIZE + position * stride;
        match is_array {
            true => {
                (heap.get(map, EXTRA) >> position & 1 != 0).then_some((position as Word, entry))
            }
            false => (heap.words()[entry + HASH] != 0)
                .then(|| (heap.words()[entry + KEY], entry + VALUE)),
        }
    });
    entries.filter(move |&(key, _)| !may_be_gone || entities.exists(EntityRef(key)))
}

/// The same, in the order of the keys.
pub(crate) fn sorted(
    heap: &Heap,
    entities: &Entities,
    map: Handle,
    ty: TypeId,
) -> Vec<(Word, Address)> {
    let mut entries: Vec<(Word, Address)> = unsorted(heap, entities, map, ty).collect();
    let Kind::HashMap { key, .. } = heap.types()[ty].kind else {
        return entries;
    };
    match heap.types()[key].kind {
        Kind::Text => entries.sort_unstable_by_key(|&(key, _)| text::bytes(heap.words(), key)),
        Kind::Scalar(Scalar::Entity) => {
            entries.sort_unstable_by_key(|&(key, _)| entities.age(EntityRef(key)))
        }
        _ => entries.sort_unstable_by_key(|&(key, _)| key as i64),
    }
    entries
}

/// Whether [`keys`] has nothing to build.
pub(crate) fn knows_keys(heap: &Heap, map: Handle, ty: TypeId) -> bool {
    heap.len(map) == 0 || !is_array(heap, ty) && heap.get(map, EXTRA) != 0
}

/// Its keys in order, as a list of type `key_list`. A hash table keeps that until its keys change.
/// A map keyed by entities must have been recounted.
pub(crate) fn keys(
    heap: &mut Heap,
    entities: &Entities,
    map: Handle,
    ty: TypeId,
    key_list: TypeId,
) -> Handle {
    let (length, extra) = (heap.len(map), heap.get(map, EXTRA));
    if knows_keys(heap, map, ty) {
        heap.retain(extra);
        return extra;
    }
    if is_array(heap, ty) {
        let present = (0..64).filter(|key| extra >> key & 1 != 0);
        return list::collect(heap, key_list, length, present);
    }
    let keys: Vec<Word> = sorted(heap, entities, map, ty)
        .into_iter()
        .map(|entry| entry.0)
        .collect();
    let list = list::create(heap, key_list, keys.len(), &keys);
    heap.retain(list);
    *heap.at(map, EXTRA) = list;
    list
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::program::Program;
    use crate::value::{Stream, Type};

    #[test]
    fn a_hash_table_agrees_with_a_sorted_map_and_leaves_nothing_behind() {
        let (mut heap, mut dice) = (Heap::new(0), Stream::seeded(3));
        let written = Type::Map(Type::Text.into(), Type::Int.into());
        let ty = heap.types_mut().intern(&written, &Program::default());
        let before = heap.memory.words_in_use();
        let (mut map, mut wanted) = (0, BTreeMap::new());
        for round in 0..5_000 {
            let name = format!("key {}", dice.between(0, 60));
            let key = text::create(&mut heap, &name);
            map = unshare(&mut heap, map, ty, 1);
            if dice.between(0, 1) == 0 {
                let value = entry(&mut heap, map, ty, key);
                heap.words_mut()[value] = round;
                wanted.insert(name, round);
            } else {
                map = remove(&mut heap, map, ty, key);
                wanted.remove(&name);
            }
            heap.release(key);
            let words = heap.words();
            let got = sorted(&heap, &Entities::new(&Program::default()), map, ty).into_iter();
            let got = got.map(|(key, value)| (text::read(words, key), words[value]));
            assert!(got.eq(wanted.iter().map(|(key, value)| (key.as_str(), *value))));
        }
        heap.release(map);
        assert_eq!(heap.memory.words_in_use(), before);
    }
}
