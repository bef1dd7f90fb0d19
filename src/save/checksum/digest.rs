//! Hashing words, in sequence or in no order. Only numbers go in, so byte order makes no difference.

use std::hash::{BuildHasher, Hasher};

/// The hash of a sequence of words. Many are made that are a few words long, which a hasher of bytes
/// is slow to start and finish.
#[derive(Clone, Copy, Debug)]
pub(super) struct Digest(pub u64);

impl Digest {
    /// The digits of pi and of the golden ratio.
    pub const EMPTY: Digest = Digest(0x243F_6A88_85A3_08D3);
    const MULTIPLIER: u128 = 0x9E37_79B9_7F4A_7C15;

    #[inline]
    pub fn of(word: impl Into<u64>) -> Digest {
        Digest::EMPTY.then(word)
    }

    /// A folded multiply, which spreads each bit both upwards and downwards. The word is often another
    /// digest, and without the rotation the two could change places, or cancel if they were equal.
    #[inline]
    #[must_use]
    pub fn then(self, word: impl Into<u64>) -> Digest {
        let product = u128::from(self.0.rotate_left(23) ^ word.into()) * Digest::MULTIPLIER;
        Digest(product as u64 ^ (product >> 64) as u64)
    }

    /// Two small numbers for the price of one.
    #[inline]
    #[must_use]
    pub fn then_both(self, high: u32, low: u32) -> Digest {
        self.then(u64::from(high) << 32 | u64::from(low))
    }

    #[inline]
    #[must_use]
    pub fn then_signed(self, number: i64) -> Digest {
        self.then(number.cast_unsigned())
    }

    #[inline]
    #[must_use]
    pub fn then_bytes(self, bytes: &[u8]) -> Digest {
        self.then(xxhash_rust::xxh64::xxh64(bytes, 0))
    }
}

impl From<Digest> for u64 {
    #[inline]
    fn from(digest: Digest) -> u64 {
        digest.0
    }
}

/// The hash of some things whose order does not matter.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sum(u64);

impl Sum {
    /// Each is mixed once more, so that changes to the last words of two cannot cancel.
    #[inline]
    pub fn add(&mut self, digest: Digest) {
        self.0 = self.0.wrapping_add(digest.then(0u64).0);
    }
}

impl FromIterator<Digest> for Sum {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Digest>>(digests: I) -> Sum {
        let mut sum = Sum::default();
        digests.into_iter().for_each(|digest| sum.add(digest));
        sum
    }
}

impl From<Sum> for u64 {
    #[inline]
    fn from(sum: Sum) -> u64 {
        sum.0
    }
}

/// For a table that is keyed by words. The digest that it is built from is its seed.
impl BuildHasher for Digest {
    type Hasher = Digest;

    fn build_hasher(&self) -> Digest {
        *self
    }
}

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        *self = self.then_bytes(bytes);
    }

    fn write_u64(&mut self, word: u64) {
        *self = self.then(word);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn digests_of_digests_neither_cancel_nor_commute() {
        let digests = [0u8, 1, 2].map(Digest::of);
        let pairs = digests.iter().flat_map(|a| digests.map(|b| a.then(b).0));
        assert_eq!(pairs.collect::<BTreeSet<u64>>().len(), 9);
    }
}
