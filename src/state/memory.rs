//! One array of words that holds all rows, objects and update lists, and its allocator.
//!
//! Compiled code reaches the state through this one array, and a snapshot copies it whole.

use super::reuse::clone_in_place;
use crate::value::Word;

/// A position in the array.
pub(crate) type Address = usize;

/// The array has at least this many words past its last block, so that one test of an address
/// covers any small offset from it.
pub(crate) const MARGIN: usize = 64;

const CLASSES: usize = 40;
/// With fewer free words than this, merging them is not worth the time.
const FEWEST_MERGED: usize = 1 << 12;

/// A piece of the array, whose size is a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    pub address: Address,
    /// The logarithm of its size.
    pub class: u8,
}

impl Block {
    #[inline]
    pub fn size(self) -> usize {
        1 << self.class
    }
}

#[derive(Debug)]
pub(crate) struct Memory {
    /// It never gets shorter.
    words: Vec<Word>,
    /// Where the last block ends.
    end: Address,
    /// For each class, the first free block or 0. Each holds the address of the next.
    free: [Address; CLASSES],
    /// A bit for each class that has a free block.
    stocked: u64,
    free_words: usize,
    freed_since_merge: usize,
}

clone_in_place!(Memory {
    words,
    end,
    free,
    stocked,
    free_words,
    freed_since_merge
});

impl Memory {
    /// Its first words are at fixed addresses, and are never handed out.
    pub fn new(fixed: &[Word]) -> Memory {
        Memory {
            words: [fixed, &[0; MARGIN]].concat(),
            end: fixed.len(),
            free: [0; CLASSES],
            stocked: 0,
            free_words: 0,
            freed_since_merge: 0,
        }
    }

    #[inline]
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    #[inline]
    pub fn words_mut(&mut self) -> &mut [Word] {
        &mut self.words
    }

    pub fn end(&self) -> Address {
        self.end
    }

    pub fn words_in_use(&self) -> usize {
        self.end - self.free_words
    }

    /// A block of at least this many words, which hold anything.
    #[inline]
    pub fn allocate(&mut self, words: usize) -> Block {
        let class = words.next_power_of_two().ilog2() as u8;
        let address = match self.free[usize::from(class)] {
            0 => self.split_or_extend(class),
            _ => self.pop_free(class),
        };
        Block { address, class }
    }

    #[inline]
    pub fn allocate_zeroed(&mut self, words: usize) -> Block {
        let block = self.allocate(words);
        self.words[block.address..][..block.size()].fill(0);
        block
    }

    #[inline]
    pub fn free(&mut self, block: Block) {
        self.freed_since_merge += block.size();
        self.push_free(block);
    }

    #[inline]
    fn push_free(&mut self, block: Block) {
        let first = &mut self.free[usize::from(block.class)];
        self.words[block.address] = std::mem::replace(first, block.address) as Word;
        self.stocked |= 1 << block.class;
        self.free_words += block.size();
    }

    #[inline]
    fn pop_free(&mut self, class: u8) -> Address {
        let address = self.free[usize::from(class)];
        let next = self.words[address] as Address;
        self.free[usize::from(class)] = next;
        self.stocked &= !(u64::from(next == 0) << class);
        self.free_words -= 1 << class;
        address
    }

    fn split_or_extend(&mut self, class: u8) -> Address {
        let is_fragmented = self.free_words >= FEWEST_MERGED.max(1 << class)
            && self.freed_since_merge >= self.end / 4;
        if self.stocked >> class == 0 && is_fragmented {
            self.merge_free();
        }
        if self.stocked >> class == 0 {
            let address = self.end;
            self.end += 1 << class;
            self.words
                .resize(self.words.len().max(self.end + MARGIN), 0);
            return address;
        }
        let larger = class + (self.stocked >> class).trailing_zeros() as u8;
        let address = self.pop_free(larger);
        for class in class..larger {
            let address = address + (1 << class);
            self.push_free(Block { address, class });
        }
        address
    }

    /// Joins neighbouring free blocks, so that memory freed in one size can serve another.
    #[cold]
    fn merge_free(&mut self) {
        let mut ranges = Vec::new();
        while self.stocked != 0 {
            let class = self.stocked.trailing_zeros() as u8;
            let start = self.pop_free(class);
            ranges.push((start, start + (1 << class)));
        }
        ranges.sort_unstable();
        for run in ranges.chunk_by(|left, right| left.1 == right.0) {
            let (mut address, end) = (run[0].0, run[run.len() - 1].1);
            if end == self.end {
                self.end = address;
                break;
            }
            while address < end {
                let class = (end - address).ilog2() as u8;
                self.push_free(Block { address, class });
                address += 1 << class;
            }
        }
        self.freed_since_merge = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Stream;

    #[test]
    fn blocks_in_use_never_overlap() {
        let (mut memory, mut dice) = (Memory::new(&[0]), Stream::seeded(1));
        let mut held: Vec<(Block, Word)> = Vec::new();
        for round in 1..20_000 {
            if held.len() > 300 || !held.is_empty() && dice.between(0, 9) < round / 2_000 {
                let at = dice.between(0, held.len() as i64 - 1) as usize;
                let (block, mark) = held.swap_remove(at);
                let words = &memory.words()[block.address..][..block.size()];
                assert!(words.iter().all(|&word| word == mark));
                memory.free(block);
            } else {
                let block = memory.allocate(1 << dice.between(0, 1 + round / 2_000));
                memory.words_mut()[block.address..][..block.size()].fill(round as Word);
                held.push((block, round as Word));
            }
        }
        let in_use: usize = held.iter().map(|(block, _)| block.size()).sum();
        assert_eq!(memory.words_in_use(), in_use + 1);
    }

    #[test]
    fn memory_freed_in_one_size_serves_the_next() {
        let mut memory = Memory::new(&[0]);
        for class in 0..12 {
            let blocks = (0..(1 << 16) >> class).map(|_| memory.allocate(1 << class));
            let blocks: Vec<Block> = blocks.collect();
            blocks.into_iter().for_each(|block| memory.free(block));
        }
        assert!(memory.words().len() <= 2 << 16, "{}", memory.words().len());
    }
}
