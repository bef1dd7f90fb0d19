//! Random streams. The bits are a promise: the same on every platform and in every release.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

/// One entity's stream of random numbers. The samplers are our own, so that no update of a
/// dependency changes a draw.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stream(Pcg32);

/// SplitMix64's finaliser, over two words.
#[inline]
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let mut bits = a.wrapping_add(b.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

impl Stream {
    /// The world's own stream.
    pub fn seeded(seed: u64) -> Stream {
        let key = mix(seed, 0);
        Stream(Pcg32::new(mix(key, 0), key))
    }

    /// The stream of what has this name within this one. Draws so far make no difference.
    pub fn named(&self, name: &str) -> Stream {
        let key = name
            .bytes()
            .fold(!self.0.stream(), |key, byte| mix(key, byte.into()));
        Stream::seeded(key)
    }

    /// The stream of what has this number within this one. Draws so far make no difference.
    pub fn numbered(&self, number: u64) -> Stream {
        Stream::seeded(mix(self.0.stream(), number))
    }

    /// Which stream it is, in 63 bits. Draws make no difference.
    #[inline]
    pub fn id(&self) -> u64 {
        self.0.stream()
    }

    /// Its ID, and how far it has got.
    #[inline]
    pub fn parts(&self) -> [u64; 2] {
        [self.0.stream(), self.0.state()]
    }

    pub fn from_parts([id, state]: [u64; 2]) -> Stream {
        Stream(Pcg32::from_state(state, id))
    }

    fn bits(&mut self) -> u64 {
        let low = self.0.next_u32();
        u64::from(self.0.next_u32()) << 32 | u64::from(low)
    }

    /// A float in [0, 1), a multiple of 2^-53.
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// An int from `low` to `high`, both included, each as likely. `low` is at most `high`.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        let Some(count) = high.abs_diff(low).checked_add(1) else {
            return self.bits() as i64;
        };
        // Lemire's method: scale, and draw again in the sliver that would favour some results.
        loop {
            let scaled = u128::from(self.bits()) * u128::from(count);
            let fraction = scaled as u64;
            if fraction >= count || fraction >= count.wrapping_neg() % count {
                return low.wrapping_add((scaled >> 64) as i64);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_gives_the_published_pcg32_sequence() {
        let mut stream = Stream(Pcg32::new(42, 54));
        assert_eq!(stream.bits(), 0x7b47_f409_a15c_02b7);
        assert_eq!(stream.bits(), 0x83d2_f293_ba1d_3330);
    }

    #[test]
    fn derived_streams_ignore_earlier_draws() {
        let fresh = Stream::seeded(7);
        let mut used = fresh.clone();
        used.unit();
        assert_eq!(fresh.named("alice"), used.named("alice"));
        assert_eq!(fresh.numbered(3), used.numbered(3));
        assert_ne!(fresh.named("alice"), fresh.named("bob"));
    }

    #[test]
    fn a_range_reaches_both_ends_and_nothing_else() {
        let mut stream = Stream::seeded(1);
        let mut seen: Vec<i64> = (0..200).map(|_| stream.between(-1, 2)).collect();
        seen.sort_unstable();
        seen.dedup();
        assert_eq!(seen, [-1, 0, 1, 2]);
        assert_eq!(stream.between(i64::MAX, i64::MAX), i64::MAX);
    }
}
