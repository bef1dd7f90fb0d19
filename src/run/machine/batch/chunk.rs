//! A chunk: some turns in order, sorted into parts that each share a kernel.

use std::ops::Range;
use std::sync::Arc;

use crate::program::ComponentId;
use crate::run::View;
use crate::run::kernel::{Job, Kernel, NodeId};
use crate::value::{EntityRef, Stream, Word};

/// Turns in a chunk: enough to pay for dispatching, and few enough to stay in the cache.
pub(super) const CHUNK: usize = 512;
const MOST_PARTS: usize = 32;
/// Places in the table from active states to parts.
const HINTS: usize = 64;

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
    /// Its rows follow one another, so its columns can be copied whole.
    pub is_contiguous: bool,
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
            let wanted = if at == from / 64 {
                u64::MAX << (from % 64)
            } else {
                u64::MAX
            };
            let word = self.0[at] & wanted;
            (word != 0).then(|| at * 64 + word.trailing_zeros() as usize)
        })
    }
}

/// A position that is in no part and has not bailed is a turn with nothing to do.
pub(super) struct Chunk {
    /// For each position, which of its feed's turns it is.
    pub turns: Vec<u32>,
    /// For each position that is about to be sorted, its row.
    pub rows: [u32; CHUNK],
    /// Those in use come first. The others are kept for their memory.
    pub parts: Vec<Part>,
    pub used: usize,
    pub bailed: Positions,
    /// For each position, its entity, once the slots have been stamped.
    pub entities: Vec<EntityRef>,
    /// For each position, its part and lane, if telegrams are sent from several places.
    pub lanes: Vec<Option<(u8, u16)>>,
    /// Whether any lane that has been played handled a telegram.
    pub handled: bool,
}

impl Chunk {
    pub fn new() -> Box<Chunk> {
        Box::new(Chunk {
            turns: Vec::new(),
            rows: [0; CHUNK],
            parts: Vec::new(),
            used: 0,
            bailed: Positions::default(),
            entities: Vec::new(),
            lanes: Vec::new(),
            handled: false,
        })
    }

    pub fn clear(&mut self) {
        self.turns.clear();
        self.entities.clear();
        self.lanes.clear();
        (self.used, self.bailed, self.handled) = (0, Positions::default(), false);
    }

    pub fn parts(&self) -> impl Iterator<Item = (&Part, &Kernel)> {
        self.parts[..self.used]
            .iter()
            .filter_map(|part| Some((part, part.kernel.as_deref()?)))
    }

    /// The part for a key, unless the chunk has too many.
    fn part_for(&mut self, key: Key) -> Option<usize> {
        if let Some(known) = self.parts[..self.used]
            .iter()
            .position(|part| part.key == key)
        {
            return Some(known);
        }
        if self.used == MOST_PARTS {
            return None;
        }
        match self.parts.get_mut(self.used) {
            Some(part) => (part.key, part.len, part.played) = (key, 0, 0),
            None => self.parts.push(Part {
                key,
                kernel: None,
                len: 0,
                rows: [0; CHUNK],
                positions: [0; CHUNK],
                is_contiguous: false,
                words: Vec::new(),
                streams: Vec::new(),
                played: 0,
            }),
        }
        self.used += 1;
        Some(self.used - 1)
    }

    /// Sorts positions that have one job on one component into parts, by their active states.
    pub fn sort(&mut self, view: View, job: Job, component: ComponentId, positions: Range<usize>) {
        if positions.is_empty() {
            return;
        }
        let (chart, store) = (view.layout.chart(component), &view.state.store);
        let relevant = match job {
            Job::Create | Job::Settle(_) => 1,
            Job::Update => chart.in_frames | 1,
            Job::UpdateAfter | Job::Deliver { .. } => Word::MAX,
        };
        if relevant == 1 && chart.active_words == 1
            || chart.states.len() == 1
            || matches!(job, Job::Create | Job::Settle(_))
        {
            self.put_together((job, component, 0), positions);
        } else if chart.active_words == 1 {
            let active = store.words[chart.active.index()].as_slice();
            self.put_apart((job, component), positions, |row| {
                active[row as usize] & relevant
            });
        } else {
            self.put_apart((job, component), positions, |row| {
                store.last_active(chart, row).0.into()
            });
        }
    }

    fn put_together(&mut self, key: Key, positions: Range<usize>) {
        let Some(part) = self.part_for(key) else {
            return positions.for_each(|position| self.bailed.insert(position));
        };
        let part = &mut self.parts[part];
        let lanes = part.len..part.len + positions.len();
        part.rows[lanes.clone()].copy_from_slice(&self.rows[positions.clone()]);
        for (offset, position) in part.positions[lanes.clone()].iter_mut().enumerate() {
            *position = (positions.start + offset) as u16;
        }
        part.len = lanes.end;
    }

    #[inline(never)]
    fn put_apart(
        &mut self,
        (job, component): (Job, ComponentId),
        positions: Range<usize>,
        states: impl Fn(u32) -> Word,
    ) {
        let hint_of = |states: Word| (states.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58) as usize;
        // The states and the part that were last met with each hash.
        let mut hints: [(Word, usize); HINTS] = [(0, usize::MAX); HINTS];
        let mut position = positions.start;
        while position < positions.end {
            let parts = self.parts.as_mut_slice();
            for &row in &self.rows[position..positions.end] {
                let states = states(row);
                let (known, part) = hints[hint_of(states)];
                let Some(part) = parts.get_mut(part).filter(|_| known == states) else {
                    break;
                };
                let lane = part.len % CHUNK;
                (part.rows[lane], part.positions[lane], part.len) =
                    (row, position as u16, part.len + 1);
                position += 1;
            }
            if let Some(&row) = self.rows[..positions.end].get(position) {
                let states = states(row);
                match self.part_for((job, component, states)) {
                    Some(part) => hints[hint_of(states)] = (states, part),
                    None => {
                        self.bailed.insert(position);
                        position += 1;
                    }
                }
            }
        }
    }
}
