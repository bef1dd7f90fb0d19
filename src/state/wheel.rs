//! A timing wheel: a queue by due time in which adding and taking cost the same at any size.
//!
//! Frames in this epoch and the next have a bucket each. Later ones share a bucket for each epoch,
//! which is dealt out when it comes near. A bucket is a chain of pages from one pool, so memory
//! follows the number of entries and a steady load allocates nothing.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BinaryHeap};

use crate::value::Clock;

const EPOCH: u64 = 512;
const PAGE: usize = 32;
const NO_PAGE: u32 = u32::MAX;
/// Pages of a sorted bucket that are taken at a time, so that they are reused while in the cache.
const PAGES_AT_ONCE: usize = 4;

/// Entries come out by due time, and of equals by number.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry<T> {
    pub due: i64,
    pub number: u64,
    pub item: T,
}

impl<T> Entry<T> {
    #[inline]
    pub fn key(&self) -> (i64, u64) {
        (self.due, self.number)
    }
}

impl<T> Ord for Entry<T> {
    fn cmp(&self, other: &Entry<T>) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl<T> PartialOrd for Entry<T> {
    fn partial_cmp(&self, other: &Entry<T>) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Entry<T> {
    fn eq(&self, other: &Entry<T>) -> bool {
        self.key() == other.key()
    }
}

impl<T> Eq for Entry<T> {}

#[derive(Clone, Copy, Debug)]
struct Bucket {
    first: u32,
    last: u32,
    /// Entries in the last page. The others are full.
    filled: usize,
    /// The key of the last entry, or the greatest of all once they are out of order.
    tail: (i64, u64),
}

impl Bucket {
    const EMPTY: Bucket = Bucket {
        first: NO_PAGE,
        last: NO_PAGE,
        filled: PAGE,
        tail: (i64::MIN, 0),
    };
    const UNSORTED: (i64, u64) = (i64::MAX, u64::MAX);
}

impl Default for Bucket {
    fn default() -> Bucket {
        Bucket::EMPTY
    }
}

#[derive(Clone, Debug, Default)]
struct Pages<T> {
    entries: Vec<[Entry<T>; PAGE]>,
    next: Vec<u32>,
    free: Vec<u32>,
}

impl<T: Copy + Default> Pages<T> {
    #[inline(always)]
    fn push(&mut self, bucket: &mut Bucket, entry: Entry<T>) {
        if bucket.filled == PAGE {
            self.extend(bucket);
        }
        bucket.tail = match entry.key() >= bucket.tail {
            true => entry.key(),
            false => Bucket::UNSORTED,
        };
        self.entries[bucket.last as usize][bucket.filled] = entry;
        bucket.filled += 1;
    }

    #[inline(never)]
    fn extend(&mut self, bucket: &mut Bucket) {
        let page = self.free.pop().unwrap_or_else(|| {
            self.entries.push([Entry::default(); PAGE]);
            self.next.push(NO_PAGE);
            self.free.reserve(self.next.len());
            self.next.len() as u32 - 1
        });
        self.next[page as usize] = NO_PAGE;
        match self.next.get_mut(bucket.last as usize) {
            Some(link) => *link = page,
            None => bucket.first = page,
        }
        (bucket.last, bucket.filled) = (page, 0);
    }

    fn filled(&self, bucket: Bucket, page: u32) -> &[Entry<T>] {
        let length = if page == bucket.last {
            bucket.filled
        } else {
            PAGE
        };
        &self.entries[page as usize][..length]
    }

    fn iter(&self, bucket: Bucket) -> impl Iterator<Item = &Entry<T>> {
        let link = |&page: &u32| self.next.get(page as usize).copied();
        let pages = std::iter::successors(Some(bucket.first), link);
        pages
            .take_while(|&page| page != NO_PAGE)
            .flat_map(move |page| self.filled(bucket, page))
    }

    /// Moves a bucket's entries to the end of a list.
    fn drain(&mut self, mut bucket: Bucket, into: &mut Vec<Entry<T>>) {
        self.drain_some(&mut bucket, usize::MAX, into);
    }

    fn drain_some(&mut self, bucket: &mut Bucket, pages: usize, into: &mut Vec<Entry<T>>) {
        for _ in 0..pages {
            if bucket.first == NO_PAGE {
                return;
            }
            into.extend_from_slice(self.filled(*bucket, bucket.first));
            self.free.push(bucket.first);
            bucket.first = self.next[bucket.first as usize];
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Wheel<T> {
    frame: u64,
    near: Vec<Bucket>,
    far: BTreeMap<u64, Bucket>,
    pages: Pages<T>,
    /// This frame's first entries, sorted; how many have been taken; and those that follow.
    current: Vec<Entry<T>>,
    taken: usize,
    rest: Bucket,
    /// Entries that were added for this frame after it began.
    added: BinaryHeap<Reverse<Entry<T>>>,
    len: usize,
}

impl<T: Copy + Default> Wheel<T> {
    pub fn at(frame: u64) -> Wheel<T> {
        Wheel {
            frame,
            ..Wheel::default()
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Whether a time is soon enough for its frame to have a bucket of its own.
    #[inline]
    pub fn is_near(&self, due: i64) -> bool {
        Clock::frame_at(due) <= self.frame + EPOCH
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry<T>) {
        self.len += 1;
        let frame = Clock::frame_at(entry.due);
        if frame <= self.frame {
            return self.added.push(Reverse(entry));
        }
        if self.near.is_empty() {
            self.near.resize(2 * EPOCH as usize, Bucket::EMPTY);
        }
        let bucket = match frame / EPOCH <= self.frame / EPOCH + 1 {
            true => &mut self.near[(frame % (2 * EPOCH)) as usize],
            false => far_bucket(&mut self.far, frame),
        };
        self.pages.push(bucket, entry);
    }

    /// Moves on one frame. Every entry of the last one has been taken.
    pub fn advance(&mut self) {
        self.frame += 1;
        let mut entries = std::mem::take(&mut self.current);
        entries.clear();
        if self.frame.is_multiple_of(EPOCH)
            && let Some(bucket) = self.far.remove(&(self.frame / EPOCH + 1))
        {
            self.pages.drain(bucket, &mut entries);
            self.len -= entries.len();
            entries.drain(..).for_each(|entry| self.push(entry));
        }
        let bucket = self.near.get_mut((self.frame % (2 * EPOCH)) as usize);
        self.rest = bucket.map(std::mem::take).unwrap_or_default();
        if self.rest.tail == Bucket::UNSORTED {
            self.pages
                .drain(std::mem::take(&mut self.rest), &mut entries);
            entries.sort_unstable_by_key(Entry::key);
        }
        (self.current, self.taken) = (entries, 0);
        self.note_taken(0);
    }

    #[inline]
    fn note_taken(&mut self, count: usize) {
        self.taken += count;
        if self.taken == self.current.len() && self.rest.first != NO_PAGE {
            self.take_pages();
        }
    }

    #[inline(never)]
    fn take_pages(&mut self) {
        self.current.clear();
        self.taken = 0;
        self.pages
            .drain_some(&mut self.rest, PAGES_AT_ONCE, &mut self.current);
    }

    /// Some of the entries that come next in this frame.
    #[inline]
    pub fn upcoming(&self) -> &[Entry<T>] {
        &self.current[self.taken..]
    }

    /// The key of the next entry that is due in this frame.
    #[inline]
    pub fn peek(&self) -> Option<(i64, u64)> {
        let sorted = self.current.get(self.taken).map(Entry::key);
        match self.added.peek() {
            None => sorted,
            Some(Reverse(added)) => {
                Some(sorted.map_or(added.key(), |sorted| sorted.min(added.key())))
            }
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Entry<T>> {
        let next = self.peek()?;
        self.len -= 1;
        match self.current.get(self.taken) {
            Some(&entry) if entry.key() == next => {
                self.note_taken(1);
                Some(entry)
            }
            _ => self.added.pop().map(|added| added.0),
        }
    }

    /// Every entry, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &Entry<T>> {
        let buckets = self
            .near
            .iter()
            .chain(self.far.values())
            .chain([&self.rest]);
        let now = self.current[self.taken..]
            .iter()
            .chain(self.added.iter().map(|added| &added.0));
        now.chain(buckets.flat_map(|&bucket| self.pages.iter(bucket)))
    }

    /// Drops entries of later frames.
    pub fn retain(&mut self, keep: impl Fn(&Entry<T>) -> bool) {
        let mut entries = Vec::new();
        for bucket in self.near.iter_mut().chain(self.far.values_mut()) {
            self.pages
                .drain(std::mem::replace(bucket, Bucket::EMPTY), &mut entries);
            for entry in entries.drain(..) {
                if keep(&entry) {
                    self.pages.push(bucket, entry);
                } else {
                    self.len -= 1;
                }
            }
        }
        self.far.retain(|_, bucket| bucket.first != NO_PAGE);
    }
}

#[inline(never)]
fn far_bucket(far: &mut BTreeMap<u64, Bucket>, frame: u64) -> &mut Bucket {
    far.entry(frame / EPOCH).or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{FRAME, Stream};

    #[test]
    fn entries_come_out_in_their_frame_by_due_time_then_number() {
        let mut random = Stream::seeded(5);
        let mut wheel = Wheel::<u8>::default();
        let (mut expected, mut got) = (Vec::new(), Vec::new());
        for frame in 0..5_000 {
            while let Some(entry) = wheel.pop() {
                assert_eq!(Clock::frame_at(entry.due), frame as u64);
                got.push(entry);
            }
            for _ in 0..if frame < 2_000 { 20 } else { 0 } {
                let due = frame * FRAME + random.between(1, 5_000) * FRAME / 2;
                // Some buckets are long and in order.
                let due = if frame % 100 < 50 {
                    due
                } else {
                    (frame / 100 + 50) * 60 * FRAME
                };
                let entry = Entry {
                    due,
                    number: expected.len() as u64,
                    item: 0,
                };
                wheel.push(entry);
                expected.push(entry);
            }
            if frame == 1_000 {
                wheel.retain(|_| true);
                assert_eq!(wheel.iter().count(), wheel.len());
            }
            wheel.advance();
        }
        expected.sort_unstable();
        assert_eq!(got, expected);
        assert_eq!(wheel.len(), 0);
    }
}
