//! Keeping the crews in step with the entity tree and with active states.

use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::program::FieldId;
use crate::run::Instance;
use crate::run::layout::Watch;
use crate::run::state::{Lane, Member, Seat};
use crate::value::EntityRef;

impl Machine<'_> {
    #[inline]
    pub(super) fn seat_of(&self, at: Instance) -> Option<Seat> {
        let column = self.layout.chart(at.component).seat?;
        Seat::from_word(self.state.store.word(column, at.row))
    }

    fn record_seat(&mut self, at: Instance, seat: Option<Seat>) {
        if let Some(column) = self.layout.chart(at.component).seat {
            *self.state.store.word_mut(column, at.row) = seat.map_or(0, Seat::to_word);
        }
    }

    pub(super) fn unseat(&mut self, at: Instance) {
        if let Some(seat) = self.seat_of(at) {
            self.state.crews.all[seat.crew.index()].vacate(seat.position);
            self.record_seat(at, None);
        }
    }

    /// Puts a component in the lanes that its active states ask for.
    #[inline]
    pub(super) fn refresh_lanes(&mut self, at: Instance) {
        let Some(seat) = self.seat_of(at) else {
            return;
        };
        let (chart, store) = (self.layout.chart(at.component), &self.state.store);
        let crew = &mut self.state.crews.all[seat.crew.index()];
        crew.set(
            Lane::Update,
            seat.position,
            store.any_active(chart, at.row, &chart.update),
        );
        let updates_after = store.any_active(chart, at.row, &chart.update_after);
        crew.set(Lane::UpdateAfter, seat.position, updates_after);
        crew.set(
            Lane::Polled,
            seat.position,
            store.any_active(chart, at.row, &chart.polled),
        );
        self.join_sweep(seat, at.entity);
    }

    /// Makes sure that an entity settles at its next place in an update.
    pub(super) fn wake(&mut self, entity: EntityRef) {
        let shape = self.state.entities.status(entity).shape;
        for position in 0..self.state.shapes.with_always(shape).len() {
            let component = self.state.shapes.with_always(shape)[position];
            let at = self.state.store.instance(entity, component);
            if let Some(seat) = at.and_then(|at| self.seat_of(at)) {
                self.state.crews.all[seat.crew.index()].set(Lane::Stirred, seat.position, true);
                self.join_sweep(seat, entity);
            }
        }
    }

    /// Notes a write to an entity's field that may have come from outside its turn.
    #[inline]
    pub fn wrote(&mut self, entity: EntityRef, field: FieldId) {
        self.touch(entity);
        if self.layout.watch(field) != Watch::Nobody {
            self.wake(entity);
        }
    }

    /// The orders on the way down to an entity, as they were when the last update began.
    pub(super) fn find_path(&self, entity: EntityRef, path: &mut Vec<i64>) {
        path.clear();
        for step in self.state.entities.lineage(entity) {
            if let Some(earlier) = self.state.crews.moved.get(&step) {
                path.extend(earlier.iter().rev());
                break;
            }
            path.push(self.state.entities.record(step).order);
        }
        path.reverse();
    }

    fn note_move(&mut self, entity: EntityRef) {
        let mut path = Vec::new();
        self.find_path(entity, &mut path);
        self.state.crews.moved.entry(entity).or_insert(path);
    }

    pub fn set_order(&mut self, entity: EntityRef, order: i64) {
        if self.state.entities.record(entity).order != order {
            self.note_move(entity);
            self.state.entities.record_mut(entity).order = order;
        }
    }

    /// Why an existing entity cannot be moved under a parent, if it cannot.
    pub fn move_refusal(
        &mut self,
        entity: EntityRef,
        parent: EntityRef,
        span: &Span,
    ) -> Flow<Option<String>> {
        if self
            .state
            .entities
            .lineage(parent)
            .any(|above| above == entity)
        {
            let (entity, parent) = (self.view().name(entity), self.view().name(parent));
            return Ok(Some(format!(
                "putting `{entity}` under `{parent}` would make a loop"
            )));
        }
        let subtree = self.state.entities.subtree(entity);
        self.charge(subtree.len(), span)?;
        let height = subtree.iter().map(|(_, level)| *level).max().unwrap_or(0);
        Ok(self.parent_refusal(parent, height))
    }

    /// Moves an existing entity under another, or under `NONE` to the top level.
    pub fn set_parent(&mut self, entity: EntityRef, parent: EntityRef, span: &Span) -> Flow {
        let parent = self.state.entities.live(parent);
        if let Some(refusal) = self.move_refusal(entity, parent, span)? {
            return Err(self.fault(span, refusal));
        }
        self.note_move(entity);
        self.touch(entity);
        self.state.entities.set_parent(entity, parent);
        Ok(())
    }

    /// Seats the components that have arrived or moved since the last update began.
    pub(super) fn seat_everyone(&mut self) {
        self.unseat_moved();
        let mut arrivals = std::mem::take(&mut self.state.crews.arrivals);
        let mut path = std::mem::take(&mut self.work.update.path);
        for (entity, component) in arrivals.drain(..) {
            let at = self.state.store.instance(entity, component);
            if let Some(at) = at.filter(|&at| self.seat_of(at).is_none()) {
                self.find_path(entity, &mut path);
                self.seat(at, &path);
            }
        }
        (self.state.crews.arrivals, self.work.update.path) = (arrivals, path);
        self.state.crews.regroup();
        for crew in 0..self.state.crews.all.len() {
            if self.state.crews.all[crew].needs_tidying() {
                self.tidy_crew(crew);
            }
        }
    }

    fn unseat_moved(&mut self) {
        while let Some((top, _)) = self.state.crews.moved.pop_first() {
            if !self.state.entities.exists(top) {
                continue;
            }
            for (entity, _) in self.state.entities.subtree(top) {
                for position in 0..self.view().components(entity).len() {
                    let component = self.view().components(entity)[position];
                    let at = self.state.store.instance(entity, component);
                    if let Some(at) = at.filter(|&at| self.seat_of(at).is_some()) {
                        self.unseat(at);
                        self.state.crews.arrivals.push((entity, component));
                    }
                }
            }
        }
    }

    fn seat(&mut self, at: Instance, path: &[i64]) {
        let chart = self.layout.chart(at.component);
        let id = self.state.crews.crew_for(path, at.component);
        let crew = &mut self.state.crews.all[id.index()];
        let position = crew.push(Member {
            age: self.state.entities.age(at.entity),
            row: at.row,
        });
        // Writes could not wake it while it had no seat.
        let is_waiting = self.state.store.any_active(chart, at.row, &chart.always);
        crew.set(Lane::Stirred, position, is_waiting);
        self.record_seat(at, Some(Seat { crew: id, position }));
        self.refresh_lanes(at);
    }

    fn tidy_crew(&mut self, id: usize) {
        let crew = &mut self.state.crews.all[id];
        crew.tidy(&mut self.work.update.members);
        if let Some(column) = self.layout.chart(crew.component).seat {
            for (position, &row) in crew.rows.iter().enumerate() {
                let seat = Seat {
                    crew: id.into(),
                    position,
                };
                *self.state.store.word_mut(column, row) = seat.to_word();
            }
        }
    }
}
