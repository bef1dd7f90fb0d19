//! Seeded choices for generated worlds.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

/// A seeded source of choices.
pub struct Dice(Pcg32);

impl Dice {
    /// The same seed gives the same choices.
    pub fn new(seed: u64) -> Dice {
        Dice(Pcg32::new(seed, 0))
    }

    /// A number from 0 up to but not `count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    /// True about once in `count` times.
    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    /// One of some choices.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
