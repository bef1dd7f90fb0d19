//! The runs of like turns that are fed to the batch machine: updates, settlings and deliveries.

use std::ops::Range;

use super::Feed;
use super::chunk::{CHUNK, Chunk, Key};
use super::evaluate::Mailbag;
use crate::diagnostic::Span;
use crate::program::{ComponentId, MessageId, Route};
use crate::run::kernel::Job;
use crate::run::machine::choose::Reception;
use crate::run::machine::post::ReceiptId;
use crate::run::machine::update::{Aged, Phase};
use crate::run::machine::{Flow, Machine};
use crate::run::state::{CrewId, Fate, Lane, ShapeId};
use crate::run::{Dispatch, Telegram, Topic};
use crate::value::{EntityRef, Word};

/// Remembers the last few answers to a question that is asked for every lane.
struct Memo<K, V>([Option<(K, V)>; 64]);

impl<K: Copy + PartialEq, V: Copy> Memo<K, V> {
    fn new() -> Memo<K, V> {
        Memo([None; 64])
    }

    #[inline(always)]
    fn get(&mut self, hash: Word, key: K, answer: impl FnOnce() -> V) -> V {
        let place = &mut self.0[(hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58) as usize];
        match *place {
            Some((known, value)) if known == key => value,
            _ => place.insert((key, answer())).1,
        }
    }
}

impl Chunk {
    /// Adds a turn, in a part and with its row, or else for the scalar machine.
    #[inline(always)]
    fn push(&mut self, turn: usize, lane: Option<(usize, u32)>) {
        match lane {
            Some((part, row)) => self.parts[part].push(self.turns.len(), row),
            None => self.bailed.insert(self.turns.len()),
        }
        self.turns.push(turn as u32);
    }
}

/// Finds the lanes for deliveries.
struct Sorter {
    shared: bool,
    handlers: Memo<(ShapeId, MessageId), Option<ComponentId>>,
    parts: Memo<(ShapeId, MessageId, Word), Option<usize>>,
}

impl Sorter {
    fn new(shared: bool) -> Sorter {
        Sorter {
            shared,
            handlers: Memo::new(),
            parts: Memo::new(),
        }
    }

    #[inline(always)]
    fn lane(
        &mut self,
        machine: &mut Machine,
        chunk: &mut Chunk,
        to: EntityRef,
        message: MessageId,
    ) -> Option<(usize, u32)> {
        let shape = machine.ready_shape(to)?;
        let hash = Word::from(shape.0) << 20 ^ Word::from(message.0) << 40;
        let component = self.handlers.get(hash, (shape, message), || {
            machine.only_handler(shape, message)
        })?;
        let row = machine.state.store.tables[component.index()].row(to)?;
        let states = machine.states_word(component, row);
        let part = self.parts.get(hash ^ states, (shape, message, states), || {
            let key: Key = (
                Job::Deliver {
                    message,
                    shape,
                    shared: self.shared,
                },
                component,
                states,
            );
            machine.part_for(chunk, key, row)
        });
        Some((part?, row))
    }
}

impl Machine<'_> {
    /// The shape of an entity that could have a turn now.
    #[inline(always)]
    fn ready_shape(&self, entity: EntityRef) -> Option<ShapeId> {
        let status = self.state.entities.status_if_exists(entity)?;
        (status.fate == Fate::Alive && !status.busy).then_some(status.shape)
    }

    #[cold]
    fn only_handler(&self, shape: ShapeId, message: MessageId) -> Option<ComponentId> {
        let components = self.state.shapes.components(shape).iter().copied();
        let mut handlers = components.filter(|&id| self.layout.chart(id).may_handle(message));
        handlers.next().filter(|_| handlers.next().is_none())
    }

    /// Runs `update` for a crew.
    pub(in crate::run::machine) fn update_crew(&mut self, id: CrewId) -> Flow {
        let component = self.state.crews.all[id.index()].component;
        let (feed, span) = (
            Feed::Update(component),
            &self.program[component].declared.span,
        );
        let (mut from, mut scalar_turns) = (0, 0);
        while let Some(position) = self.state.crews.all[id.index()].next(Lane::Update, from) {
            if scalar_turns == 0 {
                scalar_turns = self.scalar_turns(
                    feed,
                    self.state.crews.all[id.index()]
                        .count(Lane::Update)
                        .min(CHUNK),
                );
            }
            if scalar_turns > 0 {
                self.update_member(id, position)?;
                (from, scalar_turns) = (position + 1, scalar_turns - 1);
                continue;
            }
            let chunk = self.chunk_of_crew(id, position);
            let played = self.play(
                chunk,
                (feed, Mailbag::Empty, span),
                |machine, position, chunk| {
                    if machine.state.crews.all[id.index()].is_in(Lane::Update, position) {
                        machine.update_member(id, position)?;
                    }
                    Ok(!machine.has_roused(id, position, chunk))
                },
            )?;
            from = played.last_turn + 1;
        }
        Ok(())
    }

    fn chunk_of_crew(&mut self, id: CrewId, from: usize) -> Chunk {
        let mut chunk = self.new_chunk();
        let crew = &self.state.crews.all[id.index()];
        crew.push_positions(Lane::Update, from, CHUNK, &mut chunk.turns);
        let (component, chart) = (crew.component, self.layout.chart(crew.component));
        let mut parts: Memo<Word, Option<usize>> = Memo::new();
        let (mut rows, mut keys) = ([0; CHUNK], [0; CHUNK]);
        let count = chunk.turns.len();
        rows.iter_mut()
            .zip(&chunk.turns)
            .for_each(|(row, &position)| *row = crew.rows[position as usize]);
        if chart.active_words == 1 {
            let (active, relevant) = (
                &self.state.store.words[chart.active.index()],
                chart.in_frames,
            );
            keys.iter_mut()
                .zip(&rows[..count])
                .for_each(|(key, &row)| *key = active[row as usize] & relevant);
        } else {
            keys.iter_mut()
                .zip(&rows[..count])
                .for_each(|(key, &row)| *key = self.states_word(component, row));
        }
        for (position, (&row, &key)) in rows[..count].iter().zip(&keys).enumerate() {
            match parts.get(key, key, || {
                self.part_for(&mut chunk, (Job::Update, component, key), row)
            }) {
                Some(part) => chunk.parts[part].push(position, row),
                None => chunk.bailed.insert(position),
            }
        }
        chunk
    }

    /// Whether the last scalar turn gave work to a later member that a chunk has passed over.
    fn has_roused(&self, id: CrewId, position: usize, chunk: &[u32]) -> bool {
        let crew = &self.state.crews.all[id.index()];
        self.work.batch.touched.iter().any(|&entity| {
            let seat = self
                .state
                .store
                .instance(entity, crew.component)
                .and_then(|at| self.seat_of(at));
            seat.is_some_and(|seat| {
                let is_passed_over = chunk
                    .binary_search(&(seat.position as u32))
                    .is_err_and(|at| at < chunk.len());
                seat.crew == id
                    && seat.position > position
                    && is_passed_over
                    && crew.is_in(Lane::Update, seat.position)
            })
        })
    }

    /// Gives `count` turns in order, by chunks where that pays. `lane` places a turn in a chunk.
    fn run_turns(
        &mut self,
        (feed, mail, span): (Feed, Mailbag, &Span),
        count: usize,
        mut fill: impl FnMut(&mut Self, &mut Chunk, Range<usize>),
        mut scalar: impl FnMut(&mut Self, usize) -> Flow,
    ) -> Flow<bool> {
        let (mut next, mut handled) = (0, false);
        while next < count {
            let scalar_turns = self.scalar_turns(feed, count - next);
            (next..next + scalar_turns).try_for_each(|turn| scalar(self, turn))?;
            next += scalar_turns;
            if scalar_turns == 0 {
                let mut chunk = self.new_chunk();
                fill(self, &mut chunk, next..count.min(next + CHUNK));
                let mail = match mail {
                    Mailbag::Each(all) => Mailbag::Each(&all[next..]),
                    other => other,
                };
                let played = self.play(chunk, (feed, mail, span), |machine, turn, _| {
                    scalar(machine, turn).map(|()| true)
                })?;
                (next, handled) = (played.last_turn + 1, handled || played.handled);
            }
        }
        Ok(handled)
    }

    /// Runs a component's `update_after` for those of some members that have it.
    pub(in crate::run::machine) fn update_members_after(
        &mut self,
        component: ComponentId,
        members: &[Aged],
    ) -> Flow {
        let chart = self.layout.chart(component);
        let seated = |machine: &Self, turn: usize| {
            machine
                .state
                .store
                .instance(members[turn].1, component)
                .filter(|&at| machine.seat_of(at).is_some())
        };
        let fill = |machine: &mut Self, chunk: &mut Chunk, turns: Range<usize>| {
            let mut parts: Memo<Word, Option<usize>> = Memo::new();
            for turn in turns {
                let lane = seated(machine, turn).and_then(|at| {
                    let key = machine.states_word(component, at.row);
                    Some((
                        parts.get(key, key, || {
                            machine.part_for(chunk, (Job::UpdateAfter, component, key), at.row)
                        })?,
                        at.row,
                    ))
                });
                chunk.push(turn, lane);
            }
        };
        let feed = (
            Feed::UpdateAfter(component),
            Mailbag::Empty,
            &self.program[component].declared.span,
        );
        let scalar = |machine: &mut Self, turn: usize| match seated(machine, turn).filter(|at| {
            machine
                .state
                .store
                .any_active(chart, at.row, &chart.update_after)
        }) {
            Some(at) => machine
                .operation(|machine| machine.update_turn(at, Phase::UpdateAfter))
                .map(drop),
            None => Ok(()),
        };
        self.run_turns(feed, members.len(), fill, scalar).map(drop)
    }

    /// Settles the first few of some candidates, which are sorted and distinct. Gives how many.
    pub(in crate::run::machine) fn settle_some(&mut self, candidates: &[Aged]) -> Flow<usize> {
        let candidates = &candidates[..candidates.len().min(CHUNK)];
        let last = candidates.last().copied().unwrap_or_default();
        let scalar_turns = self.scalar_turns(Feed::Settle, candidates.len());
        for (turn, &candidate) in candidates[..scalar_turns].iter().enumerate() {
            self.settle_member(candidate)?;
            if turn + 1 == scalar_turns || self.has_woken_before(last) {
                return Ok(turn + 1);
            }
        }
        let mut chunk = self.new_chunk();
        let mut parts: Memo<ShapeId, Option<(ComponentId, usize)>> = Memo::new();
        for (turn, &(_, entity)) in candidates.iter().enumerate() {
            let lane = self.ready_shape(entity).and_then(|shape| {
                let (component, part) = parts.get(shape.0.into(), shape, || {
                    let at = self
                        .state
                        .store
                        .instance(entity, *self.state.shapes.with_always(shape).first()?)?;
                    Some((
                        at.component,
                        self.part_for(&mut chunk, (Job::Settle(shape), at.component, 0), at.row)?,
                    ))
                })?;
                Some((part, self.state.store.instance(entity, component)?.row))
            });
            chunk.push(turn, lane);
        }
        let span = chunk
            .parts()
            .next()
            .map(|(part, _)| self.program[part.key.1].declared.span);
        let played = self.play(
            chunk,
            (Feed::Settle, Mailbag::Empty, &span.unwrap_or_default()),
            |machine, turn, _| {
                machine.settle_member(candidates[turn])?;
                Ok(!machine.has_woken_before(last))
            },
        )?;
        Ok(played.last_turn + 1)
    }

    /// Gives a copy to each of the first places of a roster.
    pub(in crate::run::machine) fn deliver_round(
        &mut self,
        (topic, places): (Topic, usize),
        telegram: &Telegram,
        receipt: Option<ReceiptId>,
    ) -> Flow<bool> {
        let mut handled = false;
        let mut scalar = |machine: &mut Self, place: usize| {
            let entity = machine.state.subscriptions.roster(topic)[place].entity;
            handled |= entity != EntityRef::NONE
                && machine.deliver(entity, telegram, receipt)? != Reception::Ignored;
            Ok(())
        };
        if self.state.outbox.tracing {
            return (0..places)
                .try_for_each(|place| scalar(self, place))
                .map(|()| handled);
        }
        let fill = |machine: &mut Self, chunk: &mut Chunk, places: Range<usize>| {
            let mut sorter = Sorter::new(true);
            let mut entities = [EntityRef::NONE; CHUNK];
            let roster = &machine.state.subscriptions.roster(topic)[places.clone()];
            entities
                .iter_mut()
                .zip(roster)
                .for_each(|(entity, place)| *entity = place.entity);
            for (place, entity) in places
                .zip(entities)
                .filter(|(_, entity)| *entity != EntityRef::NONE)
            {
                let lane = sorter.lane(machine, chunk, entity, telegram.message);
                chunk.push(place, lane);
            }
        };
        let feed = (
            Feed::Broadcast(telegram.message),
            Mailbag::Shared(telegram),
            &telegram.span,
        );
        Ok(self.run_turns(feed, places, fill, scalar)? | handled)
    }

    /// Delivers the plain direct telegrams that are due next, each as an operation.
    pub(in crate::run::machine) fn deliver_due(&mut self) -> Flow {
        if self.state.outbox.tracing || !self.layout.is_optimised {
            return Ok(());
        }
        let mut due = std::mem::take(&mut self.work.batch.due);
        loop {
            self.state
                .agenda
                .take_plain_telegrams(&self.state.outbox.watched, CHUNK, &mut due);
            let Some(first) = due.first() else {
                self.work.batch.due = due;
                return Ok(());
            };
            let fill = |machine: &mut Self, chunk: &mut Chunk, turns: Range<usize>| {
                machine.sort_due(chunk, &due, turns)
            };
            let scalar = |machine: &mut Self, turn: usize| {
                machine
                    .operation(|machine| machine.dispatch(&due[turn]))
                    .map(drop)
            };
            self.run_turns(
                (Feed::Due, Mailbag::Each(&due), &first.telegram.span),
                due.len(),
                fill,
                scalar,
            )?;
            due.clear();
        }
    }

    /// An entity has one lane at most, since a second telegram must see what the first did.
    fn sort_due(&mut self, chunk: &mut Chunk, due: &[Dispatch], turns: Range<usize>) {
        let mut sorter = Sorter::new(false);
        self.work
            .batch
            .stamps
            .resize(self.state.entities.slots(), 0);
        for turn in turns {
            let Dispatch {
                route,
                ref telegram,
                ..
            } = due[turn];
            let to = match route {
                Route::Direct(to) if self.position_of(to, &chunk.entities).is_none() => to,
                _ => EntityRef::NONE,
            };
            let lane = sorter.lane(self, chunk, to, telegram.message);
            if let Some(stamp) = self.work.batch.stamps.get_mut(to.slot() as usize) {
                *stamp = chunk.entities.len() as u16;
            }
            chunk.entities.push(to);
            chunk.push(turn, lane);
        }
    }
}
