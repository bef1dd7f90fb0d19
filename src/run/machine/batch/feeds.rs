//! The runs of like turns that are fed to the batch machine: updates, settlings and deliveries.

use std::ops::Range;

use super::Feed;
use super::chunk::{CHUNK, Chunk};
use super::evaluate::Mailbag;
use crate::diagnostic::Span;
use crate::program::{ComponentId, MessageId};
use crate::run::kernel::Job;
use crate::run::machine::choose::Reception;
use crate::run::machine::post::ReceiptId;
use crate::run::machine::update::{Aged, Phase};
use crate::run::machine::warm::WARMED;
use crate::run::machine::{Flow, Machine};
use crate::run::state::{CrewId, Lane, Parcel, ShapeId};
use crate::run::{Telegram, Topic, View};
use crate::value::EntityRef;

impl Chunk {
    /// Sorts the turns of some entities, which are at the positions from `first` on.
    ///
    /// `plan` gives the job and the component for a shape. An entity that is `NONE` has no turn.
    #[inline]
    fn sort_entities<T>(
        &mut self,
        view: View,
        (turns, first): (&[T], usize),
        entity_of: impl Fn(&T) -> EntityRef,
        plan: impl Fn(ShapeId) -> Option<(Job, ComponentId)>,
    ) {
        let (entities, mut next) = (&view.state.entities, 0);
        while let Some(entity) = turns.get(next).map(&entity_of) {
            let planned = entities
                .ready_shape(entity)
                .and_then(|shape| Some((shape, plan(shape)?)));
            let start = next;
            if let Some((shape, (job, component))) = planned {
                let rows = view.state.store.tables[component.index()].rows_by_slot();
                let alike = turns[start..]
                    .iter()
                    .zip(&mut self.rows[first + start..])
                    .map_while(|(turn, row)| {
                        let entity = entity_of(turn);
                        *row = *rows.get(entity.slot() as usize)?;
                        (entities.ready_shape(entity) == Some(shape)).then_some(())
                    });
                next += alike.count();
                self.sort(view, job, component, first + start..first + next);
            }
            if next == start {
                if entity != EntityRef::NONE {
                    self.bailed.insert(first + start);
                }
                next += 1;
            }
        }
    }
}

/// The job of delivering a message to a shape, if only one of its components may handle it.
pub(super) fn delivery(
    view: View,
    shape: ShapeId,
    message: MessageId,
    shared: bool,
) -> Option<(Job, ComponentId)> {
    let components = view.state.shapes.components(shape).iter().copied();
    let mut handlers = components.filter(|&id| view.layout.chart(id).may_handle(message));
    let only = handlers.next().filter(|_| handlers.next().is_none())?;
    Some((
        Job::Deliver {
            message,
            shape,
            shared,
        },
        only,
    ))
}

impl Machine<'_> {
    fn new_chunk(&mut self, turns: Range<usize>) -> Box<Chunk> {
        let mut chunk = self.work.batch.spare.pop().unwrap_or_else(Chunk::new);
        chunk.clear();
        chunk.turns.extend(turns.start as u32..turns.end as u32);
        chunk
    }

    /// Runs `update` for a crew.
    pub(in crate::run::machine) fn update_crew(&mut self, id: CrewId) -> Flow {
        let component = self.state.crews.all[id.index()].component;
        let (feed, span) = (Feed::Update(id), &self.program[component].declared.span);
        let (mut from, mut scalar_turns) = (0, 0);
        while let Some(position) = self.state.crews.all[id.index()].next(Lane::Update, from) {
            if scalar_turns == 0 {
                let waiting = self.state.crews.all[id.index()].count(Lane::Update);
                scalar_turns = self.scalar_turns(feed, waiting.min(CHUNK));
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

    fn chunk_of_crew(&mut self, id: CrewId, from: usize) -> Box<Chunk> {
        let mut chunk = self.new_chunk(0..0);
        let crew = &self.state.crews.all[id.index()];
        crew.push_positions(Lane::Update, from, CHUNK, &mut chunk.turns);
        let count = chunk.turns.len();
        if chunk.turns.last() == Some(&((from + count - 1) as u32)) {
            chunk.rows[..count].copy_from_slice(&crew.rows[from..][..count]);
        } else {
            let rows = crew.rows.as_slice();
            chunk
                .rows
                .iter_mut()
                .zip(&chunk.turns)
                .for_each(|(row, &at)| *row = rows[at as usize]);
        }
        chunk.sort(self.view(), Job::Update, crew.component, 0..count);
        chunk
    }

    /// Whether the last scalar turn gave work to a later member that a chunk has passed over.
    fn has_roused(&self, id: CrewId, position: usize, chunk: &[u32]) -> bool {
        let crew = &self.state.crews.all[id.index()];
        let instances = self
            .work
            .batch
            .touched
            .iter()
            .filter_map(|&entity| self.state.store.instance(entity, crew.component));
        let seats = instances.filter_map(|at| self.seat_of(at));
        seats
            .filter(|seat| seat.crew == id && seat.position > position)
            .any(|seat| {
                let place = chunk.binary_search(&(seat.position as u32));
                place.is_err_and(|at| at < chunk.len()) && crew.is_in(Lane::Update, seat.position)
            })
    }

    /// Gives `count` turns in order, by chunks where that pays. `sort` sorts a chunk's turns.
    /// Gives whether a batched turn handled a telegram.
    fn run_turns(
        &mut self,
        (feed, mail, span): (Feed, Mailbag, &Span),
        count: usize,
        sort: impl Fn(&mut Self, &mut Chunk, Range<usize>),
        mut scalar: impl FnMut(&mut Self, usize) -> Flow,
    ) -> Flow<bool> {
        let (mut next, mut handled) = (0, false);
        while next < count {
            let scalar_turns = self.scalar_turns(feed, count - next);
            (next..next + scalar_turns).try_for_each(|turn| scalar(self, turn))?;
            next += scalar_turns;
            if scalar_turns == 0 {
                let turns = next..count.min(next + CHUNK);
                let mut chunk = self.new_chunk(turns.clone());
                sort(self, &mut chunk, turns);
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

    /// Runs a component's `on_create` for some new entities, which all have it.
    pub(in crate::run::machine) fn create_crowd(
        &mut self,
        component: ComponentId,
        newborn: Range<usize>,
    ) -> Flow {
        let instance = |machine: &Self, turn: usize| {
            let entity = machine.work.newborn[newborn.start + turn].entity;
            machine
                .state
                .store
                .instance(entity, component)
                .unwrap_or_default()
        };
        let sort = |machine: &mut Self, chunk: &mut Chunk, turns: Range<usize>| {
            for (row, turn) in chunk.rows.iter_mut().zip(turns.clone()) {
                *row = instance(machine, turn).row;
            }
            chunk.sort(machine.view(), Job::Create, component, 0..turns.len());
        };
        let scalar = |machine: &mut Self, turn: usize| {
            let at = instance(machine, turn);
            machine.touch(at.entity);
            machine.run_actions(machine.program[component].on_create, at, None)
        };
        let feed = (
            Feed::Create(component),
            Mailbag::Empty,
            &self.program[component].declared.span,
        );
        self.run_turns(feed, newborn.len(), sort, scalar).map(drop)
    }

    /// Runs a component's `update_after` for those of some members that have it.
    pub(in crate::run::machine) fn update_members_after(
        &mut self,
        component: ComponentId,
        members: &[Aged],
    ) -> Flow {
        let chart = self.layout.chart(component);
        let seated = |machine: &Self, turn: usize| {
            let at = machine.state.store.instance(members[turn].1, component);
            at.filter(|&at| machine.seat_of(at).is_some())
        };
        let sort = |machine: &mut Self, chunk: &mut Chunk, turns: Range<usize>| {
            let mut start = 0;
            for (position, turn) in turns.clone().enumerate() {
                match seated(machine, turn) {
                    Some(at) => chunk.rows[position] = at.row,
                    None => {
                        chunk.sort(machine.view(), Job::UpdateAfter, component, start..position);
                        start = position + 1;
                    }
                }
            }
            chunk.sort(
                machine.view(),
                Job::UpdateAfter,
                component,
                start..turns.len(),
            );
        };
        let scalar = |machine: &mut Self, turn: usize| match seated(machine, turn) {
            Some(at)
                if machine
                    .state
                    .store
                    .any_active(chart, at.row, &chart.update_after) =>
            {
                machine
                    .operation(|machine| machine.update_turn(at, Phase::UpdateAfter))
                    .map(drop)
            }
            _ => Ok(()),
        };
        let feed = (
            Feed::UpdateAfter(component),
            Mailbag::Empty,
            &self.program[component].declared.span,
        );
        self.run_turns(feed, members.len(), sort, scalar).map(drop)
    }

    /// Settles the first few of some candidates, which are sorted and distinct. Gives how many.
    pub(in crate::run::machine) fn settle_some(&mut self, candidates: &[Aged]) -> Flow<usize> {
        let candidates = &candidates[..candidates.len().min(CHUNK)];
        let last = candidates.last().copied().unwrap_or_default();
        let scalar_turns = self.scalar_turns(Feed::Settle, candidates.len());
        for (turn, &candidate) in candidates[..scalar_turns].iter().enumerate() {
            if turn % WARMED == 0 {
                self.warm_settlers(&candidates[turn..scalar_turns]);
            }
            self.settle_member(candidate)?;
            if turn + 1 == scalar_turns || self.has_woken_before(last) {
                return Ok(turn + 1);
            }
        }
        let mut chunk = self.new_chunk(0..candidates.len());
        let view = self.view();
        let plan = |shape: ShapeId| {
            Some((
                Job::Settle(shape),
                *view.state.shapes.with_always(shape).first()?,
            ))
        };
        chunk.sort_entities(view, (candidates, 0), |candidate| candidate.1, plan);
        let span = chunk.parts[..chunk.used]
            .first()
            .map(|part| self.program[part.key.1].declared.span);
        let feed = (Feed::Settle, Mailbag::Empty, &span.unwrap_or_default());
        let played = self.play(chunk, feed, |machine, turn, _| {
            machine.settle_member(candidates[turn])?;
            Ok(!machine.has_woken_before(last))
        })?;
        Ok(played.last_turn + 1)
    }

    /// Gives a copy to each of the first places of a roster, and says whether any was handled.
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
        let sort = |machine: &mut Self, chunk: &mut Chunk, places: Range<usize>| {
            if machine.sort_known_audience(chunk, topic, places.clone()) {
                return;
            }
            let view = machine.view();
            let roster = &view.state.subscriptions.roster(topic)[places];
            let plan = |shape: ShapeId| delivery(view, shape, telegram.message, true);
            chunk.sort_entities(view, (roster, 0), |place| place.entity, plan);
        };
        let feed = (
            Feed::Broadcast(telegram.message),
            Mailbag::Shared(telegram),
            &telegram.span,
        );
        Ok(self.run_turns(feed, places, sort, scalar)? | handled)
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
                .take_parcels(&self.state.outbox.watched, CHUNK, &mut due);
            let Some(first) = due.first() else {
                self.work.batch.due = due;
                return Ok(());
            };
            let sort = |machine: &mut Self, chunk: &mut Chunk, turns: Range<usize>| {
                machine.sort_due(chunk, &due[turns])
            };
            let scalar = |machine: &mut Self, turn: usize| {
                machine
                    .operation(|machine| machine.dispatch(&due[turn].dispatch()))
                    .map(drop)
            };
            self.run_turns(
                (Feed::Due, Mailbag::Each(&due), &first.span),
                due.len(),
                sort,
                scalar,
            )?;
            due.clear();
        }
    }

    /// An entity has one lane at most, since a second telegram must see what the first did.
    fn sort_due(&mut self, chunk: &mut Chunk, due: &[Parcel]) {
        self.work
            .batch
            .stamps
            .resize(self.state.entities.slots(), 0);
        let mut entities = std::mem::take(&mut chunk.entities);
        let stamps = self.work.batch.stamps.as_mut_slice();
        entities.extend(due.iter().map(|parcel| parcel.to));
        for position in 0..entities.len() {
            let to = entities[position];
            let is_first = |stamp: &&mut u16| {
                let stamped = entities.get(usize::from(**stamp));
                stamped.is_none_or(|stamped| stamped.slot() != to.slot())
                    || usize::from(**stamp) >= position
            };
            match stamps.get_mut(to.slot() as usize).filter(is_first) {
                Some(stamp) if to != EntityRef::NONE => *stamp = position as u16,
                _ => {
                    chunk.bailed.insert(position);
                    entities[position] = EntityRef::NONE;
                }
            }
        }
        let (view, mut first) = (self.view(), 0);
        for alike in due.chunk_by(|a, b| a.message == b.message) {
            let plan = |shape: ShapeId| delivery(view, shape, alike[0].message, false);
            chunk.sort_entities(
                view,
                (&entities[first..][..alike.len()], first),
                |&entity| entity,
                plan,
            );
            first += alike.len();
        }
        chunk.entities = entities;
    }
}
