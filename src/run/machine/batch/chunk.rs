//! A chunk: some turns in order, sorted into parts that each share a kernel.

use std::sync::Arc;

use crate::program::{ComponentId, StateId};
use crate::run::Instance;
use crate::run::kernel::{self, Job, Kernel, NodeId};
use crate::run::machine::Machine;
use crate::value::{EntityRef, Stream, Word};

/// Turns in a chunk: enough to pay for dispatching, and few enough to stay in the cache.
pub(super) const CHUNK: usize = 512;
const MOST_PARTS: usize = 32;
/// Parallel states can be active in very many ways, each of which would want a kernel.
const MOST_KERNELS: usize = 4096;

/// What decides a lane's kernel: the job, the component, and its active states as a word.
pub(super) type Key = (Job, ComponentId, Word);

/// The lanes that share a kernel.
pub(super) struct Part {
    pub key: Key,
    /// Without one its lanes are left to the scalar machine.
    pub kernel: Option<Arc<Kernel>>,
    pub len: usize,
    pub rows: [u32; CHUNK],
    pub positions: [u16; CHUNK],
    /// Each node's word for each lane, node after node. One that does not vary has only its first.
    pub words: Vec<Word>,
    pub streams: Vec<Stream>,
    /// Lanes that have been played.
    pub played: usize,
}

/// A node's words.
#[derive(Clone, Copy)]
pub(super) enum Lanes<'a> {
    Same(Word),
    Each(&'a [Word]),
}

impl<'a> Lanes<'a> {
    #[inline(always)]
    pub fn of(node: NodeId, kernel: &Kernel, words: &'a [Word], len: usize) -> Lanes<'a> {
        let words = &words[node.index() * len..][..len];
        if kernel.varies[node.index()] {
            Lanes::Each(words)
        } else {
            Lanes::Same(words[0])
        }
    }

    #[inline(always)]
    pub fn at(self, lane: usize) -> Word {
        match self {
            Lanes::Same(word) => word,
            Lanes::Each(words) => words[lane],
        }
    }
}

impl Part {
    #[inline(always)]
    pub fn lanes(&self, kernel: &Kernel, node: NodeId) -> Lanes<'_> {
        Lanes::of(node, kernel, &self.words, self.len)
    }

    #[inline(always)]
    pub fn push(&mut self, position: usize, row: u32) {
        self.rows[self.len % CHUNK] = row;
        self.positions[self.len % CHUNK] = position as u16;
        self.len += 1;
    }
}

/// A bit for each position in a chunk.
#[derive(Clone, Copy, Default)]
pub(super) struct Positions([u64; CHUNK / 64]);

impl Positions {
    #[inline]
    pub fn insert(&mut self, position: usize) {
        self.0[position / 64] |= 1 << (position % 64);
    }

    pub fn next(&self, from: usize) -> Option<usize> {
        (from / 64..self.0.len()).find_map(|at| {
            let word = self.0[at]
                & if at == from / 64 {
                    u64::MAX << (from % 64)
                } else {
                    u64::MAX
                };
            (word != 0).then(|| at * 64 + word.trailing_zeros() as usize)
        })
    }
}

#[derive(Default)]
pub(super) struct Chunk {
    /// For each position, which of its feed's turns it is.
    pub turns: Vec<u32>,
    /// Those in use come first. The others are kept for their memory.
    pub parts: Vec<Part>,
    pub used: usize,
    pub bailed: Positions,
    /// For each position, its entity, once the slots have been stamped.
    pub entities: Vec<EntityRef>,
    /// For each position, its part and lane, if any part sends telegrams.
    pub lanes: Vec<(u16, u16)>,
    /// Whether any lane that has been played handled a telegram.
    pub handled: bool,
}

impl Chunk {
    pub fn parts(&self) -> impl Iterator<Item = (&Part, &Kernel)> {
        self.parts[..self.used]
            .iter()
            .filter_map(|part| Some((part, part.kernel.as_deref()?)))
    }
}

impl Machine<'_> {
    pub(super) fn new_chunk(&mut self) -> Chunk {
        let mut chunk = self.work.batch.spare.pop().unwrap_or_default();
        chunk.turns.clear();
        chunk.entities.clear();
        chunk.lanes.clear();
        (chunk.used, chunk.bailed, chunk.handled) = (0, Positions::default(), false);
        chunk
    }

    /// An instance's active states as a word that decides its kernel.
    #[inline(always)]
    pub(super) fn states_word(&self, component: ComponentId, row: u32) -> Word {
        let chart = self.layout.chart(component);
        match chart.active_words {
            1 => self.state.store.word(chart.active, row),
            _ => self.state.store.last_active(chart, row).0.into(),
        }
    }

    /// The part for a key, which `row` is an example of, unless the chunk has too many.
    #[cold]
    pub(super) fn part_for(&mut self, chunk: &mut Chunk, key: Key, row: u32) -> Option<usize> {
        if let Some(known) = chunk.parts[..chunk.used]
            .iter()
            .position(|part| part.key == key)
        {
            return Some(known);
        }
        if chunk.used == MOST_PARTS {
            return None;
        }
        let kernel = self.kernel_for(key, row);
        let kernel = kernel.filter(|kernel| self.depth + kernel.depth < self.limits.calls);
        match chunk.parts.get_mut(chunk.used) {
            Some(part) => (part.key, part.kernel, part.len, part.played) = (key, kernel, 0, 0),
            None => chunk.parts.push(Part {
                key,
                kernel,
                len: 0,
                rows: [0; CHUNK],
                positions: [0; CHUNK],
                words: Vec::new(),
                streams: Vec::new(),
                played: 0,
            }),
        }
        chunk.used += 1;
        Some(chunk.used - 1)
    }

    fn kernel_for(&mut self, key: Key, row: u32) -> Option<Arc<Kernel>> {
        let kernels = &self.work.batch.kernels;
        if let Some(known) = kernels.get(&key) {
            return known.clone();
        }
        let (job, component, _) = key;
        let chart = self.layout.chart(component);
        let is_keyed = match job {
            Job::Update | Job::UpdateAfter => !chart.has_parallel || chart.active_words == 1,
            Job::Deliver { .. } => !chart.has_parallel,
            Job::Settle(_) => true,
        };
        if !is_keyed || kernels.len() == MOST_KERNELS {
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
}
