//! The batch machine: runs one kind of turn for a chunk of entities, a column at a time.
//!
//! A chunk is worked out aside, and then played in order. A lane that has bailed gets its turn from
//! the scalar machine. That turn may do anything, so what it touches is noted, and the later lanes
//! that depend on it bail too. Deleting this folder and `kernel` changes nothing but speed.

mod audience;
mod chunk;
mod columns;
mod evaluate;
mod feeds;
mod play;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Machine;
use crate::program::{ComponentId, MessageId, StateId};
use crate::run::Instance;
use crate::run::kernel::{self, Job, Kernel, Obstacle};
use crate::run::state::{CrewId, Parcel};
use crate::value::EntityRef;
use audience::Audience;
use chunk::{CHUNK, Chunk, Key};

/// Fewer turns than this are quicker one at a time.
pub(crate) const FEWEST_BATCHED: usize = 24;
/// Touched entities that are worth following up one by one.
const MOST_TOUCHES: usize = 24;
/// Parallel states can be active in very many ways, each of which would want a kernel.
const MOST_KERNELS: usize = 4096;
/// Turns that a kind of work rests for at most, after chunks that did not pay.
const LONGEST_REST: usize = 64 * CHUNK;

/// A run of like turns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Feed {
    Create(ComponentId),
    Update(CrewId),
    UpdateAfter(ComponentId),
    Settle,
    Broadcast(MessageId),
    Due,
}

/// Keeps work in which most lanes bail from being done twice.
#[derive(Clone, Copy, Default)]
struct Pace {
    /// Turns that go to the scalar machine before another chunk is tried.
    resting: usize,
    last_rest: usize,
}

#[derive(Default)]
pub(in crate::run) struct Batch {
    kernels: BTreeMap<Key, Option<Arc<Kernel>>>,
    pub obstacles: BTreeSet<(ComponentId, Obstacle)>,
    paces: BTreeMap<Feed, Pace>,
    #[expect(
        clippy::vec_box,
        reason = "a chunk is large, and is moved in and out for each use"
    )]
    spare: Vec<Box<Chunk>>,
    /// For each slot, the last position in a chunk that its entity was given.
    stamps: Vec<u16>,
    /// Entities that the scalar turn under way has touched.
    touched: Vec<EntityRef>,
    /// That turn has done too much to follow, so the rest of its chunk is void.
    upheaval: bool,
    /// Telegrams that have been taken from the agenda together.
    due: Vec<Parcel>,
    /// For each message that is broadcast to a crowd, what is known of its listeners.
    audiences: BTreeMap<MessageId, Audience>,
}

impl Machine<'_> {
    /// Notes that anything about an entity may have changed.
    #[inline]
    pub(super) fn touch(&mut self, entity: EntityRef) {
        if self.is_playing {
            self.note_touch(entity);
        }
    }

    fn note_touch(&mut self, entity: EntityRef) {
        let batch = &mut self.work.batch;
        if batch.touched.len() == MOST_TOUCHES {
            batch.upheaval = true;
        } else if batch.touched.last() != Some(&entity) {
            batch.touched.push(entity);
        }
    }

    /// The kernel for a key, of which `row` is an example, if there is one that can run now.
    fn kernel_for(&mut self, key: Key, row: u32) -> Option<Arc<Kernel>> {
        let kernel = match self.work.batch.kernels.get(&key) {
            Some(known) => known.clone(),
            None => self.compile_kernel(key, row),
        };
        kernel.filter(|kernel| self.depth + kernel.depth < self.limits.call_depth)
    }

    #[cold]
    fn compile_kernel(&mut self, key: Key, row: u32) -> Option<Arc<Kernel>> {
        let (job, component, _) = key;
        let chart = self.layout.chart(component);
        let is_keyed = match job {
            Job::Update | Job::UpdateAfter => !chart.has_parallel || chart.active_words == 1,
            Job::Deliver { .. } => !chart.has_parallel,
            Job::Create | Job::Settle(_) => true,
        };
        if !is_keyed || self.work.batch.kernels.len() == MOST_KERNELS {
            return None;
        }
        let at = Instance {
            component,
            row,
            ..Instance::default()
        };
        let active: Vec<StateId> = [StateId::ROOT]
            .into_iter()
            .chain(self.view().active_states(at))
            .collect();
        let (kernel, obstacles) = kernel::compile(self.view(), job, component, &active);
        let batch = &mut self.work.batch;
        batch
            .obstacles
            .extend(obstacles.into_iter().map(|obstacle| (component, obstacle)));
        batch
            .kernels
            .entry(key)
            .or_insert(kernel.map(Arc::new))
            .clone()
    }

    /// How many of some turns go to the scalar machine before a chunk is tried.
    fn scalar_turns(&mut self, feed: Feed, waiting: usize) -> usize {
        if waiting < FEWEST_BATCHED || !self.layout.is_optimised {
            return waiting;
        }
        let pace = self.work.batch.paces.entry(feed).or_default();
        let turns = pace.resting.min(waiting);
        pace.resting -= turns;
        turns
    }

    /// Notes how many of a chunk's lanes were spared the scalar machine.
    fn adjust_pace(&mut self, feed: Feed, lanes: usize, spared: usize) {
        let pace = self.work.batch.paces.entry(feed).or_default();
        pace.last_rest = match spared * 3 < lanes {
            true => (2 * pace.last_rest + lanes).min(LONGEST_REST),
            false => 0,
        };
        pace.resting = pace.last_rest;
    }
}
