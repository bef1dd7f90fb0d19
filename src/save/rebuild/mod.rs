//! From a snapshot to a running world, under files that may have changed.
//!
//! No action runs here. What has to start is handed back, so that the caller can first judge the losses.

mod alarms;
mod charts;
mod clocks;
mod components;
mod entities;
mod faults;
mod fields;
mod mods;
mod notes;
mod pending;
mod ranges;
mod scripts;
mod subscriptions;
mod values;

use std::collections::BTreeMap;

use super::changes::Changes;
use super::given::{Comparer, Givens};
use super::lineage::{Lineage, Pair, Successor};
use super::matching::Matches;
use super::snapshot::{Snapshot, Thing, Who};
use super::{Change, Checked, Refusal};
use crate::diagnostic::Span;
use crate::program::Program;
use crate::run::rules::resume;
use crate::run::{Additions, Engine, Flow, Machine, StandIns};
use crate::state::Importer;
use crate::value::{EntityRef, FRAME};
use mods::Mods;
use ranges::Ranged;
use values::Values;

pub(crate) struct Rebuilt {
    pub changes: Vec<Change>,
    /// For [`resume::resume`], oldest entity first.
    pub additions: Vec<Additions>,
    /// What each saved entity has become, oldest first. It is `NONE` if it has vanished.
    pub entities: Vec<EntityRef>,
    pub ranged: Ranged,
}

/// What became of a saved entity.
#[derive(Clone, Copy)]
struct Survivor {
    entity: EntityRef,
    successor: Successor,
}

struct Rebuild<'a> {
    saved: &'a Checked,
    snapshot: &'a Snapshot,
    program: &'a Program,
    matches: &'a Matches,
    mods: Mods<'a>,
    machine: Machine<'a>,
    lineage: Lineage<'a>,
    givens: Givens<'a>,
    comparer: Comparer,
    values: Values<'a>,
    importer: Importer,
    /// By `Who`.
    survivors: Vec<Option<Survivor>>,
    additions: BTreeMap<Who, Additions>,
    changes: Changes,
    ranged: Ranged,
}

/// Fills an engine that has no entities.
pub(crate) fn rebuild(saved: &Checked, engine: &mut Engine) -> Result<Rebuilt, Refusal> {
    let (snapshot, program) = (&saved.snapshot, engine.program.clone());
    if snapshot.world != program.name {
        return Err(Refusal::OtherWorld(
            snapshot.world.clone(),
            program.name.clone(),
        ));
    }
    let mut changes = Changes::default();
    let mods = Mods::compare(&snapshot.mods, &program, &mut changes);
    let (old, new) = (snapshot.tick_rate, program.clock.tick_rate);
    if old != new {
        changes.changed(
            format!("the tick rate is now {new}, not {old}, and times are rounded up"),
            || None,
        );
    }
    let frame = (snapshot.frame * u64::from(new)).div_ceil(old.into());
    if frame > (i64::MAX / FRAME / 2) as u64 {
        return Err(clocks::too_late());
    }
    engine.state.begin_at(frame, snapshot.timer_ids);

    let (matches, mut host) = (Matches::new(snapshot, &program, &mut changes), StandIns);
    let mut rebuild = Rebuild {
        saved,
        snapshot,
        program: &program,
        matches: &matches,
        mods,
        machine: engine.machine(&mut host),
        lineage: Lineage::new(&saved.outline, &program),
        givens: Givens::new(&program),
        comparer: Comparer::default(),
        values: Values::new(saved, &program, &matches),
        importer: Importer::default(),
        survivors: vec![None],
        additions: BTreeMap::new(),
        changes,
        ranged: Ranged::default(),
    };
    rebuild.everything()?;
    Ok(Rebuilt {
        changes: rebuild.changes.into_list(),
        additions: rebuild.additions.into_values().collect(),
        entities: rebuild.values.entities.split_off(1),
        ranged: rebuild.ranged,
    })
}

impl Checked {
    /// For each entity that the old files declared, in tree order, its position in a program.
    pub(crate) fn declared_successors(&self, program: &Program) -> Vec<Option<u32>> {
        let (mut lineage, old) = (Lineage::new(&self.outline, program), self.declared());
        let positions = 1..=self.outline[old].children.size as u32;
        positions
            .map(|position| Some(lineage.follow(Pair { old, new: None }, position)?.position))
            .collect()
    }
}

impl Rebuild<'_> {
    fn everything(&mut self) -> Result<(), Refusal> {
        let entities = self.snapshot.entities.len() as u64 + self.program.entities.size;
        // Relative paths are followed for each entity, with a step or two for each subscription.
        let topics = self.snapshot.subscriptions.iter();
        let steps = topics.map(|it| 2 * it.members.len() as u64).sum();
        resume::allow_restoring(&mut self.machine, entities, steps);
        entities::make_survivors(self)?;
        entities::link_parents(self)?;
        clocks::restore_clocks(self)?;
        // Before the fields, whose new values may name them.
        entities::make_newcomers(self)?;
        // From here on entities can be found by name, which relative paths need.
        if !self.machine.state.entities.end_restoring() {
            return Err(Refusal::Damaged("two entities have one name"));
        }
        self.comparer.former_firsts = self.values.former_firsts();
        self.within_limits(fields::fill_globals)?;
        self.within_limits(components::fill_components)?;
        self.within_limits(subscriptions::fill_subscriptions)?;
        self.within_limits(pending::restore_pending)
    }

    /// No action runs, so only a limit can stop the machine.
    fn within_limits<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<T>) -> Result<T, Refusal> {
        work(self).map_err(|_| {
            let halt = self.machine.state.halt.as_ref();
            Refusal::TooLarge(halt.map_or("passed a limit".to_owned(), |halt| halt.message.clone()))
        })
    }

    fn grow(&mut self, bytes: usize) -> Flow {
        self.machine.grow(bytes, &Span::default())
    }

    /// `NONE` if it has not survived.
    fn entity(&self, who: Who) -> EntityRef {
        self.survivors[who as usize].map_or(EntityRef::NONE, |survivor| survivor.entity)
    }

    /// What an entity has yet to do before it can go on.
    fn additions_to(&mut self, who: Who) -> &mut Additions {
        let entity = self.entity(who);
        self.additions
            .entry(who)
            .or_insert_with(|| Additions::of(entity))
    }

    /// Notes a change to an entity, or with 0 to the world.
    fn changed(&mut self, who: Who, text: String) {
        self.changes
            .changed(text, || (who != 0).then(|| self.saved.name(who)));
    }

    /// `causes` are the things whose going would explain the loss, where those are known.
    fn lost(&mut self, who: Who, text: String, causes: impl IntoIterator<Item = Thing>) {
        let bringer = self.mods.bringer(causes);
        let blame = || self.mods.blame(bringer);
        let example = || (who != 0).then(|| self.saved.name(who));
        self.changes.lost(text, bringer, blame, example);
    }
}
