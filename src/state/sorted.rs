//! A sorted map and set that are quick at any size, and can be cloned into without allocating.

use std::ops::{Bound, RangeBounds};

use super::reuse::clone_in_place;

#[derive(Debug)]
struct Entry<K, V> {
    key: K,
    value: V,
}

clone_in_place!(Entry [K, V] where [K: Clone, V: Clone] { key, value });

/// A chunk, and a position in it.
type Cursor = (usize, usize);

/// Its entries lie in chunks of at most `CHUNK`. Larger ones make `nth` quicker, and changes slower.
#[derive(Debug)]
pub(crate) struct SortedMap<K, V, const CHUNK: usize = 128> {
    /// Only a lone chunk may be empty.
    chunks: Vec<Vec<Entry<K, V>>>,
    /// For each chunk but the first, the least key that belongs in it.
    bounds: Vec<K>,
    /// How many come before each of the first chunks. The rest are counted when they are needed.
    starts: Vec<usize>,
    /// Empty chunks, kept so that their memory is.
    spare: Vec<Vec<Entry<K, V>>>,
    len: usize,
}

impl<K, V, const CHUNK: usize> Default for SortedMap<K, V, CHUNK> {
    fn default() -> Self {
        SortedMap {
            chunks: Vec::new(),
            bounds: Vec::new(),
            starts: Vec::new(),
            spare: Vec::new(),
            len: 0,
        }
    }
}

impl<K: Clone, V: Clone, const CHUNK: usize> Clone for SortedMap<K, V, CHUNK> {
    fn clone(&self) -> Self {
        let mut copy = SortedMap::default();
        copy.clone_from(self);
        copy
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        // A world has many maps that are small or empty, such as one for each parent.
        match (&mut self.chunks[..], &source.chunks[..]) {
            ([], []) => {}
            ([chunk], [original]) => chunk.clone_from(original),
            _ => self.clone_chunks_from(source),
        }
        self.starts.clear();
        self.len = source.len;
    }
}

impl<K: Clone, V: Clone, const CHUNK: usize> SortedMap<K, V, CHUNK> {
    fn clone_chunks_from(&mut self, source: &Self) {
        while self.chunks.len() > source.chunks.len() {
            self.retire(self.chunks.len() - 1);
        }
        self.chunks
            .resize_with(source.chunks.len(), || self.spare.pop().unwrap_or_default());
        for (chunk, original) in self.chunks.iter_mut().zip(&source.chunks) {
            chunk.reserve_exact(original.capacity().saturating_sub(chunk.len()));
            chunk.clone_from(original);
        }
        self.bounds.clone_from(&source.bounds);
    }
}

impl<K, V, const CHUNK: usize> SortedMap<K, V, CHUNK> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.chunks.iter().flatten().map(|it| (&it.key, &it.value))
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.chunks.iter_mut().flatten().map(|it| &mut it.value)
    }

    fn retire(&mut self, at: usize) {
        let mut chunk = self.chunks.remove(at);
        chunk.clear();
        self.spare.push(chunk);
    }
}

impl<K: Copy + Ord, V, const CHUNK: usize> SortedMap<K, V, CHUNK> {
    /// Where a key is, or else where it belongs.
    #[inline]
    fn find(&self, key: &K) -> Result<Cursor, Cursor> {
        let at = self.bounds.partition_point(|bound| bound <= key);
        let chunk = self.chunks.get(at).ok_or((0, 0))?;
        match chunk.binary_search_by(|entry| entry.key.cmp(key)) {
            Ok(position) => Ok((at, position)),
            Err(position) => Err((at, position)),
        }
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        let (at, position) = self.find(key).ok()?;
        Some(&self.chunks[at][position].value)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        let (at, position) = self.find(key).ok()?;
        Some(&mut self.chunks[at][position].value)
    }

    pub fn contains_key(&self, key: &K) -> bool {
        self.find(key).is_ok()
    }

    pub fn range(&self, keys: impl RangeBounds<K>) -> Range<'_, K, V> {
        let (at, position) = match keys.start_bound() {
            Bound::Unbounded => (0, 0),
            Bound::Included(key) => self.find(key).unwrap_or_else(|gap| gap),
            Bound::Excluded(key) => match self.find(key) {
                Ok((at, position)) => (at, position + 1),
                Err(gap) => gap,
            },
        };
        let mut chunks = self.chunks[at..].iter();
        let first = chunks.next().map_or(&[][..], |chunk| &chunk[position..]);
        Range {
            entries: first.iter(),
            chunks,
            end: keys.end_bound().cloned(),
        }
    }

    /// Gives the value that it replaces.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        match self.find(&key) {
            Ok((at, position)) => {
                let held = &mut self.chunks[at][position].value;
                Some(std::mem::replace(held, value))
            }
            Err(gap) => {
                self.insert_at(gap, Entry { key, value });
                None
            }
        }
    }

    pub fn get_or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        let (at, position) = self.find(&key).unwrap_or_else(|gap| {
            let value = V::default();
            self.insert_at(gap, Entry { key, value })
        });
        &mut self.chunks[at][position].value
    }

    /// Gives where it has gone.
    fn insert_at(&mut self, (mut at, mut position): Cursor, entry: Entry<K, V>) -> Cursor {
        self.starts.truncate(at);
        if self.chunks.is_empty() {
            self.chunks.reserve_exact(1);
            self.chunks.push(Vec::with_capacity(1));
        }
        if self.chunks[at].len() == CHUNK {
            let mut upper = self.spare.pop().unwrap_or_default();
            upper.reserve_exact(CHUNK);
            upper.extend(self.chunks[at].drain(CHUNK / 2..));
            self.bounds.insert(at, upper[0].key);
            self.chunks.insert(at + 1, upper);
            if position > CHUNK / 2 {
                (at, position) = (at + 1, position - CHUNK / 2);
            }
        }
        self.chunks[at].insert(position, entry);
        self.len += 1;
        (at, position)
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let (at, position) = self.find(key).ok()?;
        let entry = self.chunks[at].remove(position);
        self.len -= 1;
        self.starts.truncate(at.saturating_sub(1));
        self.join_if_thin(at);
        if at > 0 {
            self.join_if_thin(at - 1);
        }
        Some(entry.value)
    }

    /// Joins a chunk and the next, if one is empty or both have little. Gives whether it did.
    fn join_if_thin(&mut self, at: usize) -> bool {
        let [lower, upper, ..] = &mut self.chunks[at..] else {
            return false;
        };
        let is_thin = lower.is_empty() || upper.is_empty() || lower.len() + upper.len() < CHUNK / 2;
        if is_thin {
            lower.append(upper);
            self.bounds.remove(at);
            self.retire(at + 1);
        }
        is_thin
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        for chunk in &mut self.chunks {
            chunk.retain_mut(|entry| keep(&entry.key, &mut entry.value));
        }
        self.len = self.chunks.iter().map(Vec::len).sum();
        self.starts.clear();
        for at in (0..self.chunks.len()).rev() {
            while self.join_if_thin(at) {}
        }
    }

    fn nth_key(&mut self, index: usize) -> Option<K> {
        let known = self.starts.len();
        let mut start = known
            .checked_sub(1)
            .map_or(0, |last| self.starts[last] + self.chunks[last].len());
        for chunk in &self.chunks[known..] {
            if start > index {
                break;
            }
            self.starts.push(start);
            start += chunk.len();
        }
        let at = self
            .starts
            .partition_point(|&start| start <= index)
            .checked_sub(1)?;
        Some(self.chunks[at].get(index - self.starts[at])?.key)
    }
}

/// The entries of a map between two keys.
pub(crate) struct Range<'a, K, V> {
    entries: std::slice::Iter<'a, Entry<K, V>>,
    chunks: std::slice::Iter<'a, Vec<Entry<K, V>>>,
    end: Bound<K>,
}

impl<'a, K: Ord, V> Iterator for Range<'a, K, V> {
    type Item = (&'a K, &'a V);

    #[inline]
    fn next(&mut self) -> Option<(&'a K, &'a V)> {
        if self.entries.len() == 0 {
            self.entries = self.chunks.next()?.iter();
        }
        let Entry { key, value } = self.entries.next()?;
        let is_within = (Bound::Unbounded, self.end.as_ref()).contains(key);
        is_within.then_some((key, value))
    }
}

#[derive(Debug)]
pub(crate) struct SortedSet<T, const CHUNK: usize = 128> {
    map: SortedMap<T, (), CHUNK>,
}

clone_in_place!(SortedSet [T, CHUNK] where [T: Clone, const CHUNK: usize] { map });

impl<T, const CHUNK: usize> Default for SortedSet<T, CHUNK> {
    fn default() -> Self {
        let map = SortedMap::default();
        SortedSet { map }
    }
}

impl<T: Copy + Ord, const CHUNK: usize> SortedSet<T, CHUNK> {
    #[inline]
    pub fn len(&self) -> usize {
        self.map.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.map.is_empty()
    }

    pub fn contains(&self, item: &T) -> bool {
        self.map.contains_key(item)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.map.iter().map(|(item, ())| item)
    }

    pub fn range(&self, items: impl RangeBounds<T>) -> impl Iterator<Item = &T> {
        self.map.range(items).map(|(item, ())| item)
    }

    pub fn nth(&mut self, index: usize) -> Option<T> {
        self.map.nth_key(index)
    }

    pub fn insert(&mut self, item: T) {
        self.map.insert(item, ());
    }

    /// Gives whether it was there.
    pub fn remove(&mut self, item: &T) -> bool {
        self.map.remove(item).is_some()
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.map.retain(|item, ()| keep(item));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::value::Stream;

    #[test]
    fn it_agrees_with_the_standard_map() {
        let (mut map, mut copy) = (SortedMap::<i64, i64, 8>::default(), SortedMap::default());
        let (mut wanted, mut dice) = (BTreeMap::new(), Stream::seeded(2));
        for round in 0..20_000 {
            let key = dice.between(0, 300);
            // It grows and shrinks in turn.
            let removals = if round / 2_000 % 2 == 0 { 30 } else { 97 };
            match dice.between(0, 99) {
                0 => {
                    let keep = |held: &i64, _: &mut i64| !(key..key + 60).contains(held);
                    map.retain(keep);
                    wanted.retain(keep);
                }
                1 => {
                    copy.clone_from(&map);
                    std::mem::swap(&mut map, &mut copy);
                }
                roll if roll < removals => assert_eq!(map.remove(&key), wanted.remove(&key)),
                roll if roll % 2 == 0 => {
                    assert_eq!(map.insert(key, round), wanted.insert(key, round));
                }
                _ => assert_eq!(map.get_or_default(key), wanted.entry(key).or_default()),
            }
            let index = dice.between(0, wanted.len() as i64) as usize;
            assert_eq!(map.nth_key(index), wanted.keys().nth(index).copied());
            assert_eq!((map.len(), map.get(&key)), (wanted.len(), wanted.get(&key)));
            let after = (Bound::Excluded(key), Bound::Excluded(key + 20));
            assert!(map.range(after).eq(wanted.range(after)));
            assert!(map.range(key..=key + 20).eq(wanted.range(key..=key + 20)));
            assert!(map.iter().eq(&wanted));
        }
    }
}
