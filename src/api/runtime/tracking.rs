//! The methods of [`Runtime`] for keeping a copy of the world up to date.

use super::Runtime;
use crate::api::error::look_up;
use crate::api::tracker::Subject;
use crate::api::{Entity, Error, Tracker};

/// Trackers.
impl<S> Runtime<S> {
    /// Tracks which entities there are, and the parent of each.
    pub fn track_entities(&self) -> Tracker {
        self.track(Subject::Tree(None))
    }

    /// Tracks which entities have a component, and the value and base of some of its fields.
    ///
    /// # Errors
    ///
    /// A name is unknown.
    pub fn track_fields(&self, component: &str, fields: &[&str]) -> Result<Tracker, Error> {
        let component = self.scope().component_id(component)?;
        let declared = &self.engine.program[component].fields;
        let ids = fields.iter().map(|name| look_up(declared, "field", name));
        let ids = ids.collect::<Result<_, Error>>()?;
        Ok(self.track(Subject::Fields(component, ids)))
    }

    /// Tracks which entities have a component, and its active states.
    ///
    /// # Errors
    ///
    /// The component is unknown.
    pub fn track_states(&self, component: &str) -> Result<Tracker, Error> {
        Ok(self.track(Subject::States(self.scope().component_id(component)?)))
    }

    fn track(&self, subject: Subject) -> Tracker {
        Tracker::new(&self.engine, &self.identities, subject)
    }

    /// The entities that differ, in what a tracker tracks, from when it was last given to this.
    /// The first call gives all that it tracks.
    ///
    /// Those that have been removed or have lost the component come first, and then the rest, oldest
    /// first. After a restore or a rollback, one may be given that is as it was, even twice.
    ///
    /// Frames cost nothing more for a tracker. This call compares each entity that has the component.
    /// For [`Runtime::track_entities`] it compares them all, but only if any has come, gone or moved.
    ///
    /// ```
    /// # use worldloom::{Runtime, World};
    /// # let mut game = Runtime::start(&World::load("worlds/outpost/world.toml")?)?;
    /// let mut wounds = game.track_fields("health", &["hp"])?;
    /// assert_eq!(game.changed(&mut wounds)?, game.all("health")?);
    ///
    /// game.command("bram set hp 3")?;
    /// assert_eq!(game.changed(&mut wounds)?, [game.entity("bram")?]);
    /// assert_eq!(game.changed(&mut wounds)?, []);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The tracker is another runtime's, or from before a reload.
    pub fn changed(&self, tracker: &mut Tracker) -> Result<Vec<Entity>, Error> {
        tracker.changed(&self.engine, &self.identities)
    }
}
