//! A sorted set in which adding, removing and finding the nth are all quick at any size.

/// A chunk is split when it grows past this.
const CHUNK: usize = 512;

#[derive(Clone, Debug)]
pub(super) struct SortedSet<T> {
    /// Only a lone chunk may be empty.
    chunks: Vec<Vec<T>>,
    /// How many come before each of the first chunks. The rest are counted when they are needed.
    starts: Vec<usize>,
    len: usize,
}

impl<T> Default for SortedSet<T> {
    fn default() -> SortedSet<T> {
        SortedSet {
            chunks: Vec::new(),
            starts: Vec::new(),
            len: 0,
        }
    }
}

impl<T: Copy + Ord> SortedSet<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.chunks.iter().flatten().copied()
    }

    /// The chunk that an item belongs in. The counts after it are forgotten.
    fn chunk_to_change(&mut self, item: T) -> usize {
        let earlier = &self.chunks[..self.chunks.len() - 1];
        let at = earlier.partition_point(|chunk| chunk.last() < Some(&item));
        self.starts.truncate(at);
        at
    }

    pub fn insert(&mut self, item: T) {
        if self.chunks.is_empty() {
            self.chunks = vec![Vec::with_capacity(1)];
        }
        let at = self.chunk_to_change(item);
        let chunk = &mut self.chunks[at];
        chunk.insert(chunk.partition_point(|&other| other < item), item);
        self.len += 1;
        if chunk.len() > CHUNK {
            let upper = chunk.split_off(CHUNK / 2);
            chunk.shrink_to_fit();
            self.chunks.insert(at + 1, upper);
        }
    }

    /// Gives whether it was there.
    pub fn remove(&mut self, item: T) -> bool {
        if self.len == 0 {
            return false;
        }
        let at = self.chunk_to_change(item);
        let Ok(position) = self.chunks[at].binary_search(&item) else {
            return false;
        };
        self.chunks[at].remove(position);
        self.len -= 1;
        if self.chunks[at].is_empty() && self.chunks.len() > 1 {
            self.chunks.remove(at);
        }
        true
    }

    pub fn nth(&mut self, index: usize) -> Option<T> {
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
        self.chunks[at].get(index - self.starts[at]).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Stream;

    #[test]
    fn it_agrees_with_a_sorted_vector() {
        let (mut set, mut wanted, mut dice) = (SortedSet::default(), Vec::new(), Stream::seeded(2));
        for round in 0..30_000 {
            let item = dice.between(0, 3_000);
            match wanted.binary_search(&item) {
                Ok(at) => assert!(set.remove(wanted.remove(at))),
                Err(_) if round > 10_000 => assert!(!set.remove(item)),
                Err(at) => {
                    wanted.insert(at, item);
                    set.insert(item);
                }
            }
            let index = dice.between(0, wanted.len() as i64) as usize;
            assert_eq!(set.nth(index), wanted.get(index).copied());
        }
        assert!(set.iter().eq(wanted));
    }
}
