//! Playing a chunk in order: applying what was worked out, and giving the other lanes their turns.

use std::ops::Range;

use super::Feed;
use super::chunk::{CHUNK, Chunk, Lanes, Part};
use super::columns::{self, TOGETHER};
use super::evaluate::Mailbag;
use crate::diagnostic::Span;
use crate::program::Column;
use crate::run::kernel::{Kernel, Node, NodeId, Posting};
use crate::run::machine::{Flow, Machine};
use crate::run::state::{Agenda, Lane, Parcel};
use crate::run::{Dispatch, Task};
use crate::value::{EntityRef, Word};

/// How far a chunk was played.
pub(super) struct Played {
    /// The last of its feed's turns that has been had.
    pub last_turn: usize,
    pub handled: bool,
}

impl Machine<'_> {
    /// Plays a chunk that is not empty, as far as it stays valid.
    ///
    /// `scalar` gives one of the feed's turns to the scalar machine, and says whether the chunk
    /// still holds the turns that come next.
    pub(super) fn play(
        &mut self,
        mut chunk: Box<Chunk>,
        (feed, mail, span): (Feed, Mailbag, &Span),
        mut scalar: impl FnMut(&mut Self, usize, &[u32]) -> Flow<bool>,
    ) -> Flow<Played> {
        for part in &mut chunk.parts[..chunk.used] {
            self.account_to(Some(part.key.1));
            part.kernel = self.kernel_for(part.key, part.rows[0]);
            self.evaluate_part(part, mail, &mut chunk.bailed);
        }
        self.bail_readers_of_writers(&mut chunk);
        if chunk
            .parts()
            .map(|(_, kernel)| kernel.postings.len())
            .sum::<usize>()
            > 1
        {
            chunk.index_lanes();
        }

        let was_playing = std::mem::replace(&mut self.is_playing, true);
        let (mut next, mut spared) = (0, 0);
        while next < chunk.turns.len() {
            let bailed = chunk.bailed.next(next).unwrap_or(chunk.turns.len());
            self.apply_results(&mut chunk, next..bailed, (feed, span))?;
            spared += bailed - next;
            next = chunk.turns.len().min(bailed + 1);
            if let Some(&turn) = chunk.turns.get(bailed) {
                self.work.batch.touched.clear();
                self.work.batch.upheaval = false;
                if !(scalar(self, turn as usize, &chunk.turns)?
                    && self.follow_up(&mut chunk, bailed))
                {
                    break;
                }
            }
        }
        // A chunk further out cannot tell what this one has changed.
        (self.is_playing, self.work.batch.upheaval) = (was_playing, true);
        self.adjust_pace(feed, chunk.turns.len(), spared);
        let played = Played {
            last_turn: chunk.turns[next - 1] as usize,
            handled: chunk.handled,
        };
        self.work.batch.spare.push(chunk);
        Ok(played)
    }

    /// Lets [`Machine::position_of`] find the entities of a chunk.
    fn stamp(&mut self, chunk: &mut Chunk) {
        if !chunk.entities.is_empty() {
            return;
        }
        chunk.entities.resize(chunk.turns.len(), EntityRef::NONE);
        let stamps = &mut self.work.batch.stamps;
        stamps.resize(self.state.entities.slots(), 0);
        for part in &chunk.parts[..chunk.used] {
            let owners = &self.state.store.tables[part.key.1.index()].owners;
            for lane in part.played..part.len {
                let (entity, position) = (owners[part.rows[lane] as usize], part.positions[lane]);
                chunk.entities[usize::from(position)] = entity;
                stamps[entity.slot() as usize] = position;
            }
        }
    }

    #[inline]
    pub(super) fn position_of(&self, entity: EntityRef, entities: &[EntityRef]) -> Option<usize> {
        let position = usize::from(*self.work.batch.stamps.get(entity.slot() as usize)?);
        (*entities.get(position)? == entity && entity != EntityRef::NONE).then_some(position)
    }

    /// A lane that reads what an earlier one writes has read it too soon.
    fn bail_readers_of_writers(&mut self, chunk: &mut Chunk) {
        for index in 0..chunk.used {
            let Some(kernel) = chunk.parts[index].kernel.clone() else {
                continue;
            };
            for &other in &kernel.others {
                let is_written = |&(column, entity): &(_, NodeId)| {
                    entity == other
                        && chunk
                            .parts()
                            .flat_map(|(_, kernel)| &kernel.writes)
                            .any(|write| write.column == column)
                };
                if !kernel.other_columns.iter().any(is_written) {
                    continue;
                }
                self.stamp(chunk);
                let part = &chunk.parts[index];
                let others = part.lanes(&kernel, other);
                for (lane, &position) in part.positions[..part.len].iter().enumerate() {
                    let writer = self.position_of(EntityRef(others.at(lane)), &chunk.entities);
                    if writer.is_some_and(|writer| writer <= position.into()) {
                        chunk.bailed.insert(position.into());
                    }
                }
            }
        }
    }

    /// Bails the lanes that depend on what a scalar turn has touched. False if the rest is void.
    fn follow_up(&mut self, chunk: &mut Chunk, position: usize) -> bool {
        let is_stale = |(part, kernel): (&Part, &Kernel)| {
            kernel
                .globals
                .iter()
                .any(|&node| match kernel.nodes[node.index()] {
                    Node::Global(column) => {
                        part.lanes(kernel, node).at(0) != self.state.store.word(column, 0)
                    }
                    _ => false,
                })
        };
        if self.work.batch.upheaval || chunk.parts().any(is_stale) {
            return false;
        }
        let mut bailed = chunk.bailed;
        for &entity in &self.work.batch.touched {
            if let Some(later) = self
                .position_of(entity, &chunk.entities)
                .filter(|&at| at > position)
            {
                bailed.insert(later);
            }
            for (part, kernel) in chunk.parts() {
                for &other in &kernel.others {
                    match part.lanes(kernel, other) {
                        Lanes::Same(word) if word == entity.0 => return false,
                        Lanes::Each(words) if words[part.played..].contains(&entity.0) => {
                            let readers =
                                (part.played..part.len).filter(|&lane| words[lane] == entity.0);
                            readers.for_each(|lane| bailed.insert(part.positions[lane].into()));
                        }
                        _ => {}
                    }
                }
            }
        }
        chunk.bailed = bailed;
        true
    }

    /// Applies the results of some positions, none of which has bailed, and passes over the next.
    fn apply_results(
        &mut self,
        chunk: &mut Chunk,
        positions: Range<usize>,
        (feed, span): (Feed, &Span),
    ) -> Flow {
        if positions.end < chunk.turns.len() {
            self.stamp(chunk);
        }
        self.charge(positions.len(), span)?;
        let mut posted = 0;
        for part in &mut chunk.parts[..chunk.used] {
            let waiting = &part.positions[part.played..part.len];
            let lanes = part.played
                ..part.played + waiting.partition_point(|&at| usize::from(at) < positions.end);
            let is_next_bailed = waiting
                .get(lanes.len())
                .is_some_and(|&at| usize::from(at) == positions.end);
            part.played = lanes.end + usize::from(is_next_bailed);
            if let Some(kernel) = part.kernel.as_deref().filter(|_| !lanes.is_empty()) {
                let handled = kernel.handled.map(|node| part.lanes(kernel, node));
                chunk.handled = chunk.handled
                    || handled
                        .is_some_and(|handled| lanes.clone().any(|lane| handled.at(lane) != 0));
                self.count(kernel.component, |account| {
                    account.batched += lanes.len() as u64
                });
                self.apply_lanes(part, kernel, lanes.clone());
                if let ([only], true) = (kernel.postings.as_slice(), chunk.lanes.is_empty()) {
                    posted += self.post_lanes((part, kernel), only, lanes.clone());
                }
                if let Some(flags) = kernel.wakes.map(|node| part.lanes(kernel, node)) {
                    for_each_flagged(flags, lanes, |lane| match feed {
                        // Its seat is known, and no sweep is under way.
                        Feed::Update(crew) => {
                            let seat = chunk.turns[usize::from(part.positions[lane])];
                            self.state.crews.all[crew.index()].set(
                                Lane::Stirred,
                                seat as usize,
                                true,
                            );
                        }
                        _ => self.wake(
                            self.state
                                .store
                                .instance_in(kernel.component, part.rows[lane])
                                .entity,
                        ),
                    });
                }
            }
        }
        for &(part, lane) in chunk.lanes.get(positions).into_iter().flatten().flatten() {
            let (part, lane) = (&chunk.parts[usize::from(part)], usize::from(lane));
            if let Some(kernel) = part.kernel.as_deref() {
                for posting in &kernel.postings {
                    posted += self.post_lanes((part, kernel), posting, lane..lane + 1);
                }
            }
        }
        self.grow(posted * Agenda::BYTES_PER_TASK, span)
    }

    fn apply_lanes(&mut self, part: &Part, kernel: &Kernel, lanes: Range<usize>) {
        let rows = &part.rows[lanes.clone()];
        let (mut scattered, mut waiting) = ([(Column(0), [].as_slice()); TOGETHER], 0);
        for write in &kernel.writes {
            let column = self.state.store.words[write.column.index()].as_mut_slice();
            match (
                write.row.map(|row| part.lanes(kernel, row)),
                part.lanes(kernel, write.value),
            ) {
                (None, Lanes::Each(words)) if part.is_contiguous => {
                    column[rows[0] as usize..][..rows.len()].copy_from_slice(&words[lanes.clone()]);
                }
                (None, Lanes::Each(words)) => {
                    scattered[waiting] = (write.column, &words[lanes.clone()]);
                    waiting = (waiting + 1) % TOGETHER;
                    if waiting == 0 {
                        columns::store(&mut self.state.store.words, &scattered, rows);
                    }
                }
                (None, Lanes::Same(word)) => {
                    rows.iter().for_each(|&row| column[row as usize] = word)
                }
                (Some(rows), words) => {
                    for lane in lanes.clone() {
                        if let Some(cell) = column.get_mut(rows.at(lane) as usize) {
                            *cell = words.at(lane);
                        }
                    }
                }
            }
        }
        columns::store(&mut self.state.store.words, &scattered[..waiting], rows);
        if kernel.draws {
            for (&row, stream) in rows.iter().zip(&part.streams[lanes.clone()]) {
                let entity = self.state.store.instance_in(kernel.component, row).entity;
                self.state.entities.record_mut(entity).stream = stream.clone();
            }
        }
    }

    /// Queues one statement's delayed telegrams for some lanes, and gives how many.
    fn post_lanes(
        &mut self,
        (part, kernel): (&Part, &Kernel),
        posting: &Posting,
        lanes: Range<usize>,
    ) -> usize {
        let (mask, len) = (part.lanes(kernel, posting.mask), lanes.len());
        let of = |node: &NodeId| &part.words[node.index() * part.len + lanes.start..][..len];
        let word = |at: usize| &posting.words.get(at).map_or([0; CHUNK].as_slice(), of)[..len];
        let (to, due, sender) = (of(&posting.to), of(&posting.due), of(&posting.sender));
        let (a, b, c, d) = (word(0), word(1), word(2), word(3));
        let (first_id, agenda) = (self.state.agenda.ids, &mut self.state.agenda);
        for at in 0..len {
            if mask.at(lanes.start + at) == 0 {
                continue;
            }
            let parcel = Parcel {
                id: 0,
                to: EntityRef(to[at]),
                sender: EntityRef(sender[at]),
                message: posting.message,
                span: posting.span,
                words: [a[at], b[at], c[at], d[at]],
            };
            if posting.receipt {
                let dispatch = Dispatch {
                    receipt: true,
                    ..parcel.dispatch()
                };
                agenda.add(Task::Telegram(dispatch), due[at] as i64, false);
            } else {
                agenda.post(parcel, due[at] as i64);
            }
        }
        (agenda.ids - first_id) as usize
    }
}

/// Few lanes are flagged, so they are passed over eight at a time.
#[inline(always)]
fn for_each_flagged(flags: Lanes, lanes: Range<usize>, mut visit: impl FnMut(usize)) {
    let flags = match flags {
        Lanes::Same(0) => return,
        Lanes::Same(_) => return lanes.for_each(visit),
        Lanes::Each(flags) => &flags[lanes.clone()],
    };
    let (eights, rest) = flags.as_chunks::<8>();
    let mut visit_among = |flags: &[Word], first: usize| {
        let mut bits = flags.iter().rev().fold(0, |bits, flag| bits << 1 | flag);
        while bits != 0 {
            visit(lanes.start + first + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    };
    for (at, flags) in eights.iter().enumerate() {
        if flags.iter().fold(0, |any, flag| any | flag) != 0 {
            visit_among(flags, at * 8);
        }
    }
    visit_among(rest, eights.len() * 8);
}

impl Chunk {
    fn index_lanes(&mut self) {
        self.lanes.resize(self.turns.len(), None);
        for (index, part) in (0..).zip(&self.parts[..self.used]) {
            for (lane, &position) in (0..).zip(&part.positions[..part.len]) {
                self.lanes[usize::from(position)] = Some((index, lane));
            }
        }
    }
}
