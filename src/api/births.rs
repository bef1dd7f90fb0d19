//! The eras that a save's entities and timers began in.
//!
//! Equal states give equal bytes, so a save cannot hold these. The runtime remembers them for the
//! saves that it has made.

use std::collections::VecDeque;

use xxhash_rust::xxh64::xxh64;

use crate::state::Entities;

/// How many saves a runtime remembers, and how many runs of eras in all but the latest.
const MOST_SAVES: usize = 4096;
const MOST_RUNS: usize = 1 << 20;

#[derive(Clone, PartialEq)]
pub(super) struct Births {
    /// That of the state as a whole, which leads to those of its timers.
    pub era: u32,
    /// Oldest first, each era with how many entities in a row have it.
    runs: Vec<(u32, usize)>,
}

impl Births {
    pub fn of(entities: &Entities) -> Births {
        let era = entities.era;
        let runs = match era {
            0 => vec![(0, entities.count as usize)],
            _ => {
                let era_of = |entity| entities.tag(entity).era;
                let by_age = entities.by_age();
                let runs = by_age.chunk_by(|&a, &b| era_of(a) == era_of(b));
                runs.map(|run| (era_of(run[0]), run.len())).collect()
            }
        };
        Births { era, runs }
    }

    /// That of each entity, oldest first.
    pub fn eras(&self) -> impl Iterator<Item = u32> {
        let runs = self.runs.iter();
        runs.flat_map(|&(era, count)| std::iter::repeat_n(era, count))
    }
}

/// Each after the hash of its bytes, oldest first.
#[derive(Default)]
pub(super) struct KnownSaves(VecDeque<(u64, Births)>);

impl KnownSaves {
    pub fn remember(&mut self, save: &[u8], births: Births) {
        let entry = (xxh64(save, 0), births);
        self.0.retain(|known| *known != entry);
        let mut runs: usize = self.0.iter().map(|known| known.1.runs.len()).sum();
        while self.0.len() == MOST_SAVES || runs > MOST_RUNS {
            runs -= self.0.pop_front().map_or(0, |oldest| oldest.1.runs.len());
        }
        self.0.push_back(entry);
    }

    /// Those of each time that these very bytes were saved, latest first.
    pub fn recall(&self, save: &[u8]) -> Vec<Births> {
        let hash = xxh64(save, 0);
        let same = self.0.iter().rev().filter(|known| known.0 == hash);
        same.map(|known| known.1.clone()).collect()
    }
}
