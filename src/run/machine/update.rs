//! The update: group by group, component by component, oldest first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::{Flow, Machine};
use crate::program::{BlockId, ComponentId, State, StateId};
use crate::run::Instance;
use crate::run::state::{CrewId, Lane, Member, Seat};
use crate::value::EntityRef;

/// An entity after its age, so that sorting puts the oldest first.
pub(super) type Aged = (u64, EntityRef);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Update,
    UpdateAfter,
}

impl Phase {
    #[inline]
    pub fn actions(self, state: &State) -> Option<BlockId> {
        match self {
            Phase::Update => state.update,
            Phase::UpdateAfter => state.update_after,
        }
    }
}

/// How far the update has got with a group.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Updating,
    Settling,
    /// Its descendants are done too.
    Closing,
}

#[derive(Default)]
pub(super) struct Update {
    /// While an update runs: how many entities had been made when it began.
    made_before: Option<u64>,
    /// Groups that have yet to run their `update_after`, outermost first.
    open: Vec<usize>,
    /// While a group settles: the group, and the least age that has yet to settle.
    sweep: Option<(usize, u64)>,
    /// Who settles in this sweep: those known when it began, and those woken since.
    candidates: Vec<Aged>,
    woken: BinaryHeap<Reverse<Aged>>,
    /// Members that gained an `always` during this update, by path. They have no seat for it
    /// yet, but settle with their group.
    latecomers: BTreeSet<(Vec<i64>, Aged)>,
    /// The path of the group at work. Every earlier one has settled, even if it has no crew.
    reached: (Vec<i64>, Stage),
    pub path: Vec<i64>,
    pub members: Vec<(Member, [bool; 4])>,
}

impl Machine<'_> {
    pub(super) fn update(&mut self) -> Flow {
        self.seat_everyone();
        self.state.changed_since_update = false;
        let update = &mut self.work.update;
        update.made_before = Some(self.state.entities.made);
        update.reached.0.clear();
        update.reached.1 = Stage::Updating;

        let mut next = 0;
        loop {
            let group = self.state.crews.groups.get(next).map(|group| &group.path);
            let late = self.work.update.latecomers.first().map(|(path, _)| path);
            let late = late.filter(|&late| group.is_none_or(|group| late < group));
            if let Some(&open) = self.work.update.open.last()
                && late
                    .or(group)
                    .is_none_or(|p| !p.starts_with(&self.state.crews.groups[open].path))
            {
                self.work.update.open.pop();
                self.update_after(open)?;
            } else if let Some(path) = late {
                self.work.update.reached = (path.clone(), Stage::Settling);
                self.sweep(None)?;
            } else if group.is_some() {
                self.update_group(next)?;
                next += 1;
            } else {
                self.work.update.made_before = None;
                return Ok(());
            }
        }
    }

    fn crew_count(&self, group: usize) -> usize {
        self.state.crews.groups[group].crews.len()
    }

    fn crew_id(&self, group: usize, position: usize) -> CrewId {
        self.state.crews.groups[group].crews[position]
    }

    fn update_group(&mut self, group: usize) -> Flow {
        self.reach(group, Stage::Updating);
        let mut updates_after = false;
        for position in 0..self.crew_count(group) {
            let crew = self.crew_id(group, position);
            self.update_crew(crew)?;
            let component = self.state.crews.all[crew.index()].component;
            updates_after |= !self.layout.chart(component).update_after.is_empty();
        }
        self.reach(group, Stage::Settling);
        for position in 0..self.crew_count(group) {
            let crew = self.crew_id(group, position);
            self.enlist(crew, Lane::Polled);
            self.enlist(crew, Lane::Stirred);
            self.state.crews.all[crew.index()].clear(Lane::Stirred);
        }
        self.sweep(Some(group))?;
        self.work.update.open.extend(updates_after.then_some(group));
        Ok(())
    }

    fn reach(&mut self, group: usize, stage: Stage) {
        let reached = &mut self.work.update.reached;
        reached.0.clone_from(&self.state.crews.groups[group].path);
        reached.1 = stage;
    }

    #[inline]
    pub(super) fn update_member(&mut self, id: CrewId, position: usize) -> Flow {
        let crew = &self.state.crews.all[id.index()];
        let at = self
            .state
            .store
            .instance_in(crew.component, crew.rows[position]);
        self.operation(|machine| machine.update_turn(at, Phase::Update))
            .map(drop)
    }

    fn update_after(&mut self, group: usize) -> Flow {
        self.reach(group, Stage::Closing);
        for position in 0..self.crew_count(group) {
            self.enlist(self.crew_id(group, position), Lane::UpdateAfter);
        }
        let mut members = std::mem::take(&mut self.work.update.candidates);
        members.sort_unstable();
        members.dedup();
        for position in 0..self.crew_count(group) {
            let component = self.state.crews.all[self.crew_id(group, position).index()].component;
            if !self.layout.chart(component).update_after.is_empty() {
                self.update_members_after(component, &members)?;
            }
        }
        let (entities, shapes) = (&self.state.entities, &self.state.shapes);
        members.retain(|&(_, entity)| {
            entities
                .status_if_exists(entity)
                .is_some_and(|status| !shapes.with_always(status.shape).is_empty())
        });
        self.work.update.candidates = members;
        self.sweep_candidates()
    }

    /// One component's update, which settles only if a `goto` or mail is waiting.
    #[inline]
    pub(super) fn update_turn(&mut self, at: Instance, phase: Phase) -> Flow {
        let (component, chart) = (&self.program[at.component], self.layout.chart(at.component));
        self.open_turn(at.entity, &component.declared.span)?;
        let (mut from, mut stirs) = (StateId::ROOT, false);
        while let Some(state) = self.state.store.next_active(chart, at.row, from) {
            from = StateId(state.0 + 1);
            if let Some(actions) = phase.actions(component.state(state)) {
                self.run_actions(Some(actions), at, None)?;
                stirs |= self.layout.stirs[actions.index()];
            }
        }
        if self.waiting(at.entity).is_some() {
            self.settle(at.entity)?;
        } else if stirs {
            self.wake(at.entity);
        }
        self.close_turn(at.entity);
        Ok(())
    }

    /// Adds a lane's members to the candidates.
    fn enlist(&mut self, crew: CrewId, lane: Lane) {
        let crew = &self.state.crews.all[crew.index()];
        if crew.count(lane) == 0 {
            return;
        }
        let owners = &self.state.store.tables[crew.component.index()].owners;
        let aged = |at: usize| (crew.ages[at], owners[crew.rows[at] as usize]);
        self.work
            .update
            .candidates
            .extend(crew.positions(lane).map(aged));
    }

    /// Settles the members of the group just reached that may have an `always` that holds.
    fn sweep(&mut self, group: Option<usize>) -> Flow {
        let update = &mut self.work.update;
        update.sweep = Some((group.unwrap_or(usize::MAX), 0));
        update.candidates.sort_unstable();
        update.candidates.dedup();
        while update
            .latecomers
            .first()
            .is_some_and(|(path, _)| *path == update.reached.0)
        {
            update
                .woken
                .extend(update.latecomers.pop_first().map(|(_, aged)| Reverse(aged)));
        }
        self.sweep_candidates()?;
        self.work.update.sweep = None;
        Ok(())
    }

    fn sweep_candidates(&mut self) -> Flow {
        let mut candidates = std::mem::take(&mut self.work.update.candidates);
        let mut rest = candidates.as_slice();
        loop {
            let woken = self.work.update.woken.peek().map(|woken| woken.0);
            let older = woken.map_or(rest.len(), |woken| {
                rest.partition_point(|&listed| listed < woken)
            });
            if older > 0 {
                rest = &rest[self.settle_some(&rest[..older])?..];
            } else if let Some(Reverse(woken)) = self.work.update.woken.pop() {
                rest = rest.strip_prefix(&[woken]).unwrap_or(rest);
                self.settle_member(woken)?;
            } else {
                break;
            }
        }
        candidates.clear();
        self.work.update.candidates = candidates;
        Ok(())
    }

    /// Whether an entity has been woken whose place comes no later than this one's.
    #[inline]
    pub(super) fn has_woken_before(&self, last: Aged) -> bool {
        self.work
            .update
            .woken
            .peek()
            .is_some_and(|woken| woken.0 <= last)
    }

    pub(super) fn settle_member(&mut self, (age, entity): Aged) -> Flow {
        if let Some((_, least_age)) = &mut self.work.update.sweep {
            if age < *least_age {
                return Ok(());
            }
            *least_age = age + 1;
        }
        if !self.state.entities.is_alive(entity) {
            return Ok(());
        }
        let shape = self.state.entities.status(entity).shape;
        if let Some(&first) = self.state.shapes.with_always(shape).first() {
            let span = &self.program[first].declared.span;
            self.operation(|machine| machine.turn(entity, span, |_| Ok(())))?;
        }
        Ok(())
    }

    /// Has a seated entity settle in the sweep under way, if its place there is yet to come.
    #[inline]
    pub(super) fn join_sweep(&mut self, seat: Seat, entity: EntityRef) {
        let Some((group, least_age)) = self.work.update.sweep else {
            return;
        };
        let crew = &self.state.crews.all[seat.crew.index()];
        let age = crew.ages[seat.position];
        if crew.group == group && age >= least_age {
            self.work.update.woken.push(Reverse((age, entity)));
        }
    }

    /// Notes a component that has just been attached.
    pub(super) fn note_latecomer(&mut self, entity: EntityRef, component: ComponentId) {
        let age = self.state.entities.age(entity);
        if self.work.update.made_before.is_none_or(|made| age >= made)
            || self.layout.chart(component).always.is_empty()
        {
            return;
        }
        let mut path = Vec::new();
        self.find_path(entity, &mut path);
        let update = &mut self.work.update;
        let (reached, stage) = &update.reached;
        if path == *reached && *stage != Stage::Updating {
            if update.sweep.is_some_and(|(_, least_age)| age >= least_age) {
                update.woken.push(Reverse((age, entity)));
            }
        } else if path >= *reached && !(*stage == Stage::Closing && path.starts_with(reached)) {
            update.latecomers.insert((path, (age, entity)));
        }
    }
}
