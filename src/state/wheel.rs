//! A timing wheel: a queue by due time in which adding and taking cost the same at any size.
//!
//! Frames in this epoch and the next have a bucket each. Later ones share a bucket for each epoch,
//! which is dealt out when it comes near. A bucket is a chain of pages from one pool, so memory
//! follows the number of entries and a steady load allocates nothing.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::ops::Range;

use super::sorted::SortedMap;
use crate::value::Clock;

const EPOCH: u64 = 512;
const NO_PAGE: u32 = u32::MAX;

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
    /// How many more entries fit in the last page. The others are full.
    room: usize,
    /// The key of the last entry, or the greatest of all once they are out of order.
    tail: (i64, u64),
}

impl Bucket {
    const EMPTY: Bucket = Bucket {
        first: NO_PAGE,
        last: NO_PAGE,
        room: 0,
        tail: (i64::MIN, 0),
    };
    const UNSORTED: (i64, u64) = (i64::MAX, u64::MAX);

    fn entries_in<const PAGE: usize>(self, page: u32) -> usize {
        match page {
            NO_PAGE => 0,
            _ if page == self.last => PAGE - self.room,
            _ => PAGE,
        }
    }
}

impl Default for Bucket {
    fn default() -> Bucket {
        Bucket::EMPTY
    }
}

#[derive(Debug, Default)]
struct Pages<T, const PAGE: usize> {
    entries: Vec<[Entry<T>; PAGE]>,
    next: Vec<u32>,
    free: Vec<u32>,
}

impl<T: Copy + Default, const PAGE: usize> Pages<T, PAGE> {
    #[inline(always)]
    fn push(&mut self, bucket: &mut Bucket, entry: Entry<T>) {
        if bucket.room == 0 {
            self.extend(bucket);
        }
        bucket.tail = match entry.key() >= bucket.tail {
            true => entry.key(),
            false => Bucket::UNSORTED,
        };
        self.entries[bucket.last as usize][bucket.room.wrapping_neg() % PAGE] = entry;
        bucket.room -= 1;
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
        (bucket.last, bucket.room) = (page, PAGE);
    }

    fn filled(&self, bucket: Bucket, page: u32) -> &[Entry<T>] {
        &self.entries[page as usize][..bucket.entries_in::<PAGE>(page)]
    }

    fn iter(&self, bucket: Bucket) -> impl Iterator<Item = &[Entry<T>]> {
        let link = |&page: &u32| self.next.get(page as usize).copied();
        let pages = std::iter::successors(Some(bucket.first), link);
        pages
            .take_while(|&page| page != NO_PAGE)
            .map(move |page| self.filled(bucket, page))
    }

    /// Copies only the entries of some buckets, since most pages of a small queue are nearly empty.
    fn copy_from(&mut self, source: &Self, buckets: impl Iterator<Item = Bucket>) {
        let blank = || [Entry::default(); PAGE];
        self.entries.resize_with(source.entries.len(), blank);
        self.next.clone_from(&source.next);
        self.free.clone_from(&source.free);
        for bucket in buckets {
            let mut page = bucket.first;
            while page != NO_PAGE {
                let filled = source.filled(bucket, page);
                self.entries[page as usize][..filled.len()].copy_from_slice(filled);
                page = source.next[page as usize];
            }
        }
    }

    /// Moves a bucket's entries to the end of a list.
    fn drain(&mut self, mut bucket: Bucket, into: &mut Vec<Entry<T>>) {
        while bucket.first != NO_PAGE {
            into.extend_from_slice(self.filled(bucket, bucket.first));
            self.free_first(&mut bucket);
        }
    }

    fn free_first(&mut self, bucket: &mut Bucket) {
        self.free.push(bucket.first);
        bucket.first = self.next[bucket.first as usize];
    }
}

/// `PAGE` is a power of two. Long pages are quicker to read back, and waste more in a sparse queue.
#[derive(Debug, Default)]
pub(crate) struct Wheel<T, const PAGE: usize> {
    frame: u64,
    near: Vec<Bucket>,
    far: SortedMap<u64, Bucket>,
    pages: Pages<T, PAGE>,
    /// This frame's entries in order, and the positions in its first page that are yet to be taken.
    current: Bucket,
    untaken: Range<usize>,
    is_page_new: bool,
    /// Empty, and kept so that its memory is.
    buffer: Vec<Entry<T>>,
    /// Entries that were added for this frame after it began.
    added: BinaryHeap<Reverse<Entry<T>>>,
    len: usize,
}

impl<T: Copy + Default, const PAGE: usize> Clone for Wheel<T, PAGE> {
    fn clone(&self) -> Self {
        let mut copy = Wheel::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Wheel {
            frame,
            near,
            far,
            pages,
            current,
            untaken,
            is_page_new,
            buffer: _,
            added,
            len,
        } = source;
        (self.frame, self.current, self.len) = (*frame, *current, *len);
        (self.untaken, self.is_page_new) = (untaken.clone(), *is_page_new);
        self.near.clone_from(near);
        self.far.clone_from(far);
        self.added.clone_from(added);
        let buckets = near.iter().chain(far.values()).chain([current]);
        self.pages.copy_from(pages, buckets.copied());
    }
}

impl<T: Copy + Default, const PAGE: usize> Wheel<T, PAGE> {
    pub fn at(frame: u64) -> Self {
        Wheel {
            frame,
            ..Wheel::default()
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The memory of its buckets and pages, full or not.
    #[cfg(feature = "cli")]
    pub fn room(&self) -> usize {
        size_of_val(self.near.as_slice()) + size_of_val(self.pages.entries.as_slice())
    }

    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Whether a time is in a later frame that is soon enough to have a bucket of its own.
    #[inline]
    pub fn is_near(&self, due: i64) -> bool {
        Clock::frame_at(due).wrapping_sub(self.frame + 1) < EPOCH
    }

    /// Adds an entry for a frame that has a bucket of its own.
    #[inline(always)]
    pub fn push_near(&mut self, entry: Entry<T>) {
        self.len += 1;
        if self.near.is_empty() {
            std::hint::cold_path();
            self.near.resize(2 * EPOCH as usize, Bucket::EMPTY);
        }
        let position = Clock::frame_at(entry.due) % (2 * EPOCH);
        self.pages.push(&mut self.near[position as usize], entry);
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry<T>) {
        let frame = Clock::frame_at(entry.due);
        if frame > self.frame && frame / EPOCH <= self.frame / EPOCH + 1 {
            return self.push_near(entry);
        }
        self.len += 1;
        match frame <= self.frame {
            true => self.added.push(Reverse(entry)),
            false => self.pages.push(far_bucket(&mut self.far, frame), entry),
        }
    }

    /// Moves on one frame. Every entry of the last one has been taken.
    pub fn advance(&mut self) {
        self.frame += 1;
        let mut entries = std::mem::take(&mut self.buffer);
        if self.frame.is_multiple_of(EPOCH)
            && let Some(bucket) = self.far.remove(&(self.frame / EPOCH + 1))
        {
            self.pages.drain(bucket, &mut entries);
            self.len -= entries.len();
            entries.drain(..).for_each(|entry| self.push(entry));
        }
        let bucket = self.near.get_mut((self.frame % (2 * EPOCH)) as usize);
        self.current = bucket.map(std::mem::take).unwrap_or_default();
        if self.current.tail == Bucket::UNSORTED {
            let unsorted = std::mem::take(&mut self.current);
            self.pages.drain(unsorted, &mut entries);
            entries.sort_unstable_by_key(Entry::key);
            for entry in entries.drain(..) {
                self.pages.push(&mut self.current, entry);
            }
        }
        self.begin_page();
        self.buffer = entries;
    }

    fn begin_page(&mut self) {
        self.untaken = 0..self.current.entries_in::<PAGE>(self.current.first);
        self.is_page_new = !self.untaken.is_empty();
    }

    #[inline(never)]
    fn turn_page(&mut self) {
        self.pages.free_first(&mut self.current);
        self.begin_page();
    }

    /// Whether a page has been begun since this was last asked.
    #[inline(always)]
    pub fn take_news(&mut self) -> bool {
        let is_new = self.is_page_new;
        if is_new {
            self.is_page_new = false;
        }
        is_new
    }

    /// Some of the entries that come next in this frame.
    pub fn upcoming(&self) -> &[Entry<T>] {
        let page = self.pages.entries.get(self.current.first as usize);
        page.map_or(&[], |page| &page[self.untaken.clone()])
    }

    /// The next of the entries that were there as this frame began.
    #[inline(always)]
    pub fn next_sorted(&self) -> Option<&Entry<T>> {
        let page = self.pages.entries.get(self.current.first as usize)?;
        Some(&page[self.untaken.start % PAGE])
    }

    /// The key of the next entry that is due in this frame.
    #[inline(always)]
    pub fn peek(&self) -> Option<(i64, u64)> {
        let sorted = self.next_sorted().map(Entry::key);
        match self.added.peek() {
            None => sorted,
            Some(Reverse(added)) => Some(sorted.map_or(added.key(), |key| key.min(added.key()))),
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Entry<T>> {
        if !self.added.is_empty() && self.peek() != self.next_sorted().map(Entry::key) {
            self.len -= 1;
            return self.added.pop().map(|added| added.0);
        }
        let entry = *self.next_sorted()?;
        self.skip_sorted();
        Some(entry)
    }

    /// Drops the entry that [`Wheel::next_sorted`] has given.
    #[inline(always)]
    pub fn skip_sorted(&mut self) {
        self.len -= 1;
        self.untaken.start += 1;
        if self.untaken.is_empty() {
            self.turn_page();
        }
    }

    /// Every entry, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &Entry<T>> {
        self.slices().flatten()
    }

    /// The same, as they lie side by side.
    pub fn slices(&self) -> impl Iterator<Item = &[Entry<T>]> {
        let now = std::iter::once(self.upcoming()).chain(self.pages.iter(self.current).skip(1));
        let added = self.added.iter().map(|it| std::slice::from_ref(&it.0));
        let buckets = self.near.iter().chain(self.far.values());
        let filled = buckets.filter(|bucket| bucket.first != NO_PAGE);
        now.chain(added)
            .chain(filled.flat_map(|&bucket| self.pages.iter(bucket)))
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
fn far_bucket(far: &mut SortedMap<u64, Bucket>, frame: u64) -> &mut Bucket {
    far.get_or_default(frame / EPOCH)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{FRAME, Stream};

    #[test]
    fn entries_come_out_in_their_frame_by_due_time_then_number() {
        let mut random = Stream::seeded(5);
        let mut wheel = Wheel::<u8, 32>::default();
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
