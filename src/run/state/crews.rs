//! Who takes part in the update, kept up to date so that a frame never visits an idle entity.
//!
//! Children of siblings update as if they were siblings, so an entity's group is given by the
//! `order`s on its way down from the top level: its *path*. Groups update in the order of their
//! paths. A *crew* is the members of one group that have one component, oldest first.

use std::collections::BTreeMap;

use crate::program::ComponentId;
use crate::value::{EntityRef, Word, id};

id! {
    /// A crew.
    CrewId
}

/// A reason to visit a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    Update,
    UpdateAfter,
    /// It has an `always` that is asked in every frame.
    Polled,
    /// Something that its `always` reads may have changed since it last settled.
    Stirred,
}

const LANES: [Lane; 4] = [Lane::Update, Lane::UpdateAfter, Lane::Polled, Lane::Stirred];
const VACANT: u32 = u32::MAX;

/// A place in a crew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Seat {
    pub crew: CrewId,
    pub position: usize,
}

impl Seat {
    #[inline]
    pub fn from_word(word: Word) -> Option<Seat> {
        let crew = CrewId(((word >> 32) as u32).checked_sub(1)?);
        Some(Seat {
            crew,
            position: word as u32 as usize,
        })
    }

    pub fn to_word(self) -> Word {
        Word::from(self.crew.0 + 1) << 32 | self.position as Word
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub age: u64,
    pub row: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Crew {
    pub component: ComponentId,
    /// Its group's position in [`Crews::groups`].
    pub group: usize,
    pub rows: Vec<u32>,
    pub ages: Vec<u64>,
    /// For each lane, a bit for each position, and how many are set.
    bits: [Vec<Word>; 4],
    counts: [usize; 4],
    vacant: usize,
    /// A member has joined behind a younger one.
    disordered: bool,
}

impl Crew {
    #[inline]
    pub fn count(&self, lane: Lane) -> usize {
        self.counts[lane as usize]
    }

    #[inline]
    pub fn is_in(&self, lane: Lane, position: usize) -> bool {
        self.bits[lane as usize][position / 64] >> (position % 64) & 1 != 0
    }

    /// Appends a lane's positions from `from` on, until there are `most`.
    pub fn push_positions(&self, lane: Lane, from: usize, most: usize, into: &mut Vec<u32>) {
        let mut wanted = Word::MAX << (from % 64);
        for (at, word) in self.bits[lane as usize].iter().enumerate().skip(from / 64) {
            let (mut word, first) = (word & wanted, at as u32 * 64);
            if word == Word::MAX {
                into.extend_from_slice(&std::array::from_fn::<u32, 64, _>(|bit| {
                    first + bit as u32
                }));
            } else {
                into.extend((0..word.count_ones()).map(|_| {
                    let position = first + word.trailing_zeros();
                    word &= word - 1;
                    position
                }));
            }
            wanted = Word::MAX;
            if into.len() >= most {
                return into.truncate(most);
            }
        }
    }

    #[inline]
    pub fn set(&mut self, lane: Lane, position: usize, on: bool) {
        let word = &mut self.bits[lane as usize][position / 64];
        let bit = 1 << (position % 64);
        if (*word & bit != 0) == on {
            return;
        }
        *word ^= bit;
        let count = &mut self.counts[lane as usize];
        *count = if on { *count + 1 } else { *count - 1 };
    }

    /// The first position in a lane that is not before `from`.
    #[inline]
    pub fn next(&self, lane: Lane, from: usize) -> Option<usize> {
        if self.count(lane) == 0 {
            return None;
        }
        let bits = &self.bits[lane as usize];
        let mut at = from / 64;
        let mut word = bits.get(at)? & Word::MAX << (from % 64);
        while word == 0 {
            at += 1;
            word = *bits.get(at)?;
        }
        Some(at * 64 + word.trailing_zeros() as usize)
    }

    pub fn positions(&self, lane: Lane) -> impl Iterator<Item = usize> {
        std::iter::successors(self.next(lane, 0), move |&position| {
            self.next(lane, position + 1)
        })
    }

    pub fn clear(&mut self, lane: Lane) {
        if std::mem::take(&mut self.counts[lane as usize]) > 0 {
            self.bits[lane as usize].fill(0);
        }
    }

    /// Gives the new position, which is in no lane.
    pub fn push(&mut self, member: Member) -> usize {
        self.disordered |= self.ages.last().is_some_and(|&last| last > member.age);
        if self.rows.len().is_multiple_of(64) {
            self.bits.iter_mut().for_each(|bits| bits.push(0));
        }
        self.rows.push(member.row);
        self.ages.push(member.age);
        self.rows.len() - 1
    }

    pub fn vacate(&mut self, position: usize) {
        for lane in LANES {
            self.set(lane, position, false);
        }
        self.rows[position] = VACANT;
        self.vacant += 1;
    }

    pub fn needs_tidying(&self) -> bool {
        self.disordered || self.vacant * 4 > self.rows.len()
    }

    /// Closes up vacant seats and restores the order of age. Every position may change.
    pub fn tidy(&mut self, scratch: &mut Vec<(Member, [bool; 4])>) {
        for (position, (&row, &age)) in self.rows.iter().zip(&self.ages).enumerate() {
            if row != VACANT {
                let is_in = |lane: Lane| self.is_in(lane, position);
                scratch.push((Member { age, row }, LANES.map(is_in)));
            }
        }
        if self.disordered {
            scratch.sort_by_key(|(member, _)| member.age);
        }
        self.rows.clear();
        self.ages.clear();
        self.bits.iter_mut().for_each(Vec::clear);
        (self.counts, self.vacant, self.disordered) = ([0; 4], 0, false);
        for (member, lanes) in scratch.drain(..) {
            let position = self.push(member);
            for (lane, on) in LANES.into_iter().zip(lanes) {
                self.set(lane, position, on);
            }
        }
    }
}

#[derive(Debug)]
pub(crate) struct Group {
    pub path: Vec<i64>,
    /// In component order.
    pub crews: Vec<CrewId>,
}

#[derive(Debug, Default)]
pub(crate) struct Crews {
    pub all: Vec<Crew>,
    free: Vec<CrewId>,
    by_path: BTreeMap<Vec<i64>, BTreeMap<ComponentId, CrewId>>,
    /// In the order of updating, as of the last [`Crews::regroup`].
    pub groups: Vec<Group>,
    has_new_crews: bool,
    /// Components that take their seats when the next update begins.
    pub arrivals: Vec<(EntityRef, ComponentId)>,
    /// Entities whose parent or order has changed since the last update began, with their path
    /// at that time.
    pub moved: BTreeMap<EntityRef, Vec<i64>>,
}

impl Crews {
    /// Finds or makes a crew.
    pub fn crew_for(&mut self, path: &[i64], component: ComponentId) -> CrewId {
        if let Some(&known) = self
            .by_path
            .get(path)
            .and_then(|crews| crews.get(&component))
        {
            return known;
        }
        let id = self.free.pop().unwrap_or_else(|| {
            self.all.push(Crew::default());
            (self.all.len() - 1).into()
        });
        self.all[id.index()] = Crew {
            component,
            ..Crew::default()
        };
        self.by_path
            .entry(path.to_vec())
            .or_default()
            .insert(component, id);
        self.has_new_crews = true;
        id
    }

    /// Brings `groups` up to date with new crews, and drops the empty ones on the way.
    pub fn regroup(&mut self) {
        if !std::mem::take(&mut self.has_new_crews) {
            return;
        }
        self.groups.clear();
        self.by_path.retain(|path, crews| {
            crews.retain(|_, id| {
                let crew = &mut self.all[id.index()];
                crew.group = self.groups.len();
                let is_empty = crew.vacant == crew.rows.len();
                self.free.extend(is_empty.then_some(*id));
                !is_empty
            });
            if !crews.is_empty() {
                let crews = crews.values().copied().collect();
                self.groups.push(Group {
                    path: path.clone(),
                    crews,
                });
            }
            !crews.is_empty()
        });
    }
}
