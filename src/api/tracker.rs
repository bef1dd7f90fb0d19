//! Keeping a copy of some part of a world up to date, without events.

use std::fmt;
use std::sync::Arc;

use super::handle::RuntimeId;
use super::identities::Identities;
use super::sightings::{Differences, Sightings};
use super::{Entity, Error, ErrorKind};
use crate::program::{ComponentId, FieldId, Program};
use crate::run::Engine;

/// Remembers how some part of a world stood, for [`Runtime::changed`](crate::Runtime::changed).
///
/// It is for keeping a copy of the world up to date. Unlike a watch it makes no events and needs
/// none, so it misses nothing whoever takes those, and any number of them can track one thing.
/// It is good in the runtime that it came from, until that is reloaded.
pub struct Tracker {
    runtime: RuntimeId,
    program: Arc<Program>,
    subject: Subject,
    sightings: Sightings,
}

pub(super) enum Subject {
    /// With the [`tree_version`] of the last look.
    Tree(Option<[u64; 4]>),
    Fields(ComponentId, Vec<FieldId>),
    States(ComponentId),
}

/// It differs whenever an entity has come, gone or moved.
fn tree_version(engine: &Engine) -> [u64; 4] {
    let (entities, moves) = (&engine.state.entities, engine.outbox.moves);
    [entities.era.into(), entities.made, entities.count, moves]
}

impl Tracker {
    pub(super) fn new(engine: &Engine, identities: &Identities, subject: Subject) -> Tracker {
        Tracker {
            runtime: identities.runtime(),
            program: engine.program.clone(),
            subject,
            sightings: Sightings::default(),
        }
    }

    pub(super) fn changed(
        &mut self,
        engine: &Engine,
        identities: &Identities,
    ) -> Result<Vec<Entity>, Error> {
        identities.check_own(self.runtime)?;
        if !Arc::ptr_eq(&self.program, &engine.program) {
            let why = "this tracker is from before a reload; make a new one";
            return Err(Error::new(ErrorKind::StaleHandle, why));
        }
        let (gone, differing) = self.look(engine);
        let entities = &engine.state.entities;
        let differing = differing.into_iter().map(|it| (it, entities.tag(it)));
        let all = gone.into_iter().chain(differing);
        Ok(all.map(|(it, tag)| identities.entity(it, tag)).collect())
    }

    fn look(&mut self, engine: &Engine) -> Differences {
        let (view, sightings) = (engine.view(), &mut self.sightings);
        match &mut self.subject {
            Subject::Tree(last) => {
                let version = tree_version(engine);
                match last.replace(version) == Some(version) {
                    true => Differences::default(),
                    false => sightings.of_tree(&view.state.entities),
                }
            }
            Subject::Fields(component, ids) => sightings.of_fields(view, *component, ids),
            Subject::States(component) => sightings.of_states(view, *component),
        }
    }
}

impl fmt::Debug for Tracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracker").finish_non_exhaustive()
    }
}
