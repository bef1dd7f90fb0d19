//! How time has gone back and branched in one runtime, as far as its handles need to know.
//!
//! Each restore, reload or rollback begins an *era*. What is spawned or scheduled again after time
//! has gone back is another thing of the same name, so a handle holds the era that its thing began in.

use std::collections::BTreeMap;

/// What a handle names, apart from its era.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Thing {
    Entity(u64),
    Timer(u64),
}

#[derive(Clone, Copy, Default)]
struct Era {
    /// How many timer IDs had been given when it began.
    timers: u64,
    /// The era that gave the last of those.
    parent: u32,
    /// An ancestor that may be far up, so that a search takes logarithmic time (Myers's skew-binary list).
    jump: u32,
    depth: u32,
}

#[derive(Clone)]
pub(super) struct Timeline {
    /// The last is the present one.
    eras: Vec<Era>,
    /// For a thing of an era, an earlier era whose thing of that name was saved in the very same state.
    twins: BTreeMap<(Thing, u32), u32>,
    /// The last frame that had run when a rollback undid it.
    pub replay_end: u64,
    /// It does not change during a frame or a call.
    pub is_replaying: bool,
    /// The last frame that had run when the game took its events. A replay gives later ones afresh,
    /// since the rollback has dropped them.
    pub heard_end: u64,
    pub is_repeating_events: bool,
}

impl Timeline {
    pub fn new() -> Timeline {
        Timeline {
            eras: vec![Era::default()],
            twins: BTreeMap::new(),
            replay_end: 0,
            is_replaying: false,
            heard_end: 0,
            is_repeating_events: false,
        }
    }

    #[inline]
    pub fn era(&self) -> u32 {
        (self.eras.len() - 1) as u32
    }

    fn get(&self, era: u32) -> Era {
        self.eras[era as usize]
    }

    /// Begins an era from a state of another, which had given this many timer IDs.
    pub fn branch(&mut self, from: u32, timers: u64) {
        let parent = self.era_of_timer(from, timers);
        let near = self.get(parent);
        let middle = self.get(near.jump);
        let is_even = near.depth - middle.depth == middle.depth - self.get(middle.jump).depth;
        self.eras.push(Era {
            timers,
            parent,
            jump: if is_even { middle.jump } else { parent },
            depth: near.depth + 1,
        });
    }

    /// Takes back a [`Timeline::branch`] of which nothing has come.
    pub fn unbranch(&mut self) {
        self.eras.pop();
    }

    /// The era that gave a timer ID, among one and its ancestors.
    pub fn era_of_timer(&self, mut era: u32, id: u64) -> u32 {
        let is_too_late = |era: u32| era != 0 && self.get(era).timers >= id;
        while is_too_late(era) {
            let Era { parent, jump, .. } = self.get(era);
            era = if is_too_late(jump) { jump } else { parent };
        }
        era
    }

    /// The first era that had this very thing.
    pub fn first_era(&self, thing: Thing, mut era: u32) -> u32 {
        while let Some(&earlier) = self.twins.get(&(thing, era)) {
            era = earlier;
        }
        era
    }

    pub fn is_same(&self, thing: Thing, [a, b]: [u32; 2]) -> bool {
        a == b || self.first_era(thing, a) == self.first_era(thing, b)
    }

    /// Takes the things of two eras for one from now on.
    pub fn unite(&mut self, thing: Thing, eras: [u32; 2]) {
        if !self.is_same(thing, eras) {
            let [a, b] = eras.map(|era| self.first_era(thing, era));
            self.twins.insert((thing, a.max(b)), a.min(b));
        }
    }

    /// To be called between frames and calls.
    #[inline]
    pub fn note_frame(&mut self, frame: u64) {
        self.is_replaying = frame < self.replay_end;
        self.is_repeating_events = frame < self.heard_end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Stream;

    #[test]
    fn each_timer_is_traced_to_the_era_that_gave_it() {
        let (mut timeline, mut dice) = (Timeline::new(), Stream::seeded(4));
        // For each era, the giver of each of its IDs.
        let mut givers: Vec<Vec<u32>> = vec![vec![0; 3]];
        for era in 1..600 {
            let from = dice.between((era - 3).max(0), era - 1) as usize;
            let mut own = givers[from].clone();
            own.truncate(own.len().saturating_sub(dice.between(0, 2) as usize));
            timeline.branch(from as u32, own.len() as u64);
            own.resize(own.len() + dice.between(0, 4) as usize, timeline.era());
            for (id, &giver) in (1..).zip(&own) {
                assert_eq!(timeline.era_of_timer(timeline.era(), id), giver);
            }
            givers.push(own);
        }
    }
}
