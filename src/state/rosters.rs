//! The rows of the entities that have some components, oldest first, for the game to go through.
//!
//! They are only a cache. One is made when it is first asked for, and is mended from a list of the
//! entities that have gained or lost a component since.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::layout::Layout;
use super::world::State;
use crate::program::ComponentId;
use crate::value::EntityRef;

/// A roster is made afresh once it has missed this many more changes than it has members.
const SPARE_CHANGES: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Roster {
    pub entities: Vec<EntityRef>,
    /// For each entity, its row for each of the components.
    pub rows: Vec<u32>,
    ages: Vec<u64>,
}

impl Roster {
    fn clear(&mut self) {
        self.entities.clear();
        self.rows.clear();
        self.ages.clear();
    }

    fn extend(&mut self, other: &Roster, members: Range<usize>, width: usize) {
        let rows = members.start * width..members.end * width;
        self.rows.extend_from_slice(&other.rows[rows]);
        self.ages.extend_from_slice(&other.ages[members.clone()]);
        self.entities.extend_from_slice(&other.entities[members]);
    }

    /// Adds an entity if it has all the components.
    fn admit(&mut self, state: &State, components: &[ComponentId], (age, entity): Aged) {
        let first = self.rows.len();
        let instances = components
            .iter()
            .map_while(|&id| state.instance(entity, id));
        self.rows.extend(instances.map(|at| at.row));
        if self.rows.len() < first + components.len() {
            return self.rows.truncate(first);
        }
        self.ages.push(age);
        self.entities.push(entity);
    }
}

/// An entity after its age, so that sorting puts the oldest first.
type Aged = (u64, EntityRef);

#[derive(Debug, Default)]
struct Kept {
    components: Vec<ComponentId>,
    /// Shared with whoever is going through it.
    roster: Arc<Roster>,
    /// The one before, kept so that its memory is.
    spare: Roster,
    /// Whether `changed` has all that the roster has missed.
    is_followed: bool,
    changed: Vec<Aged>,
}

impl Kept {
    fn mend(&mut self, state: &State, layout: &Layout) {
        let (nobody, new) = (Roster::default(), &mut self.spare);
        let mut old = &*self.roster;
        if !std::mem::replace(&mut self.is_followed, true) {
            let instances = state.instances(layout, self.components[0]);
            let owners = instances.map(|at| (state.entities.age(at.entity), at.entity));
            self.changed.clear();
            self.changed.extend(owners);
            old = &nobody;
        }
        self.changed.sort_unstable();
        self.changed.dedup();
        new.clear();
        let (width, mut next) = (self.components.len(), 0);
        for (age, entity) in self.changed.drain(..) {
            let at = next + old.ages[next..].partition_point(|&other| other < age);
            new.extend(old, next..at, width);
            new.admit(state, &self.components, (age, entity));
            next = at + usize::from(old.ages.get(at) == Some(&age));
        }
        new.extend(old, next..old.ages.len(), width);
        std::mem::swap(Arc::make_mut(&mut self.roster), new);
    }
}

/// The lock lets those who only read the state mend one.
#[derive(Debug, Default)]
pub(super) struct Rosters(Mutex<Vec<Kept>>);

impl Clone for Rosters {
    fn clone(&self) -> Rosters {
        Rosters::default()
    }

    fn clone_from(&mut self, _: &Rosters) {
        for kept in self.all() {
            kept.is_followed = false;
        }
    }
}

impl Rosters {
    #[inline]
    fn all(&mut self) -> &mut [Kept] {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that an entity has gained or lost a component.
    #[inline]
    pub fn note(&mut self, component: ComponentId, member: impl Fn() -> Aged) {
        for kept in self.all() {
            if kept.is_followed && kept.components.contains(&component) {
                kept.changed.push(member());
                kept.is_followed = kept.changed.len() < kept.roster.ages.len() + SPARE_CHANGES;
            }
        }
    }
}

impl State {
    /// Those that have all of some components, doomed ones too. There is at least one component.
    pub fn roster(&self, layout: &Layout, components: &[ComponentId]) -> Arc<Roster> {
        let all = self.rosters.0.lock();
        let mut all = all.unwrap_or_else(PoisonError::into_inner);
        let found = all.iter().position(|kept| kept.components == components);
        let at = found.unwrap_or_else(|| {
            all.push(Kept {
                components: components.to_vec(),
                ..Kept::default()
            });
            all.len() - 1
        });
        let kept = &mut all[at];
        if !kept.is_followed || !kept.changed.is_empty() {
            kept.mend(self, layout);
        }
        kept.roster.clone()
    }
}
