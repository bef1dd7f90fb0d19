//! The methods of [`Runtime`] for pausing and slow motion.

use std::time::Duration;

use super::Runtime;
use crate::api::{Entity, Error, ErrorKind};
use crate::diagnostic::Span;
use crate::value::speed_from;

/// Clocks. Each `None` stands for the world's, and a change counts from the next frame.
impl<S> Runtime<S> {
    /// The reading of the world's clock in the last frame that ran.
    pub fn time(&self) -> Duration {
        self.view().time()
    }

    /// The reading of an entity's clock, which its actions know as `time`.
    pub fn time_of(&self, entity: impl Into<Option<Entity>>) -> Result<Duration, Error> {
        self.view().time_of(entity)
    }

    /// The last frame's number over the tick rate. No pause or speed changes it.
    pub fn real_time(&self) -> Duration {
        self.view().real_time()
    }

    /// Stops a clock, and those that follow it. Frames still run, for whatever has `own_clock`.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use worldloom::{Files, Runtime, World};
    /// let text = "tick_rate = 10\nentities = { guard = {}, menu.own_clock = true }";
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let mut game = Runtime::start(&world)?;
    /// game.pause(None)?;
    /// game.advance(Duration::from_millis(200))?;
    /// assert_eq!(game.time_of(game.entity("guard")?)?, Duration::ZERO);
    /// assert_eq!(game.time_of(game.entity("menu")?)?, Duration::from_millis(200));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pause(&mut self, entity: impl Into<Option<Entity>>) -> Result<(), Error> {
        self.set_paused(entity.into(), true)
    }

    /// Undoes any number of [pauses](Runtime::pause) of one clock. Its speed is as it was.
    pub fn resume(&mut self, entity: impl Into<Option<Entity>>) -> Result<(), Error> {
        self.set_paused(entity.into(), false)
    }

    fn set_paused(&mut self, entity: Option<Entity>, is_paused: bool) -> Result<(), Error> {
        let entity = self.scope().reference_or_none(entity)?;
        self.operate(|machine| machine.set_paused(entity, is_paused, &Span::default()))
    }

    /// Whether a clock would stand still if a frame began now, for whatever reason.
    pub fn is_paused(&self, entity: impl Into<Option<Entity>>) -> Result<bool, Error> {
        self.view().is_paused(entity)
    }

    /// Sets a clock's own speed, rounded to a millionth. It starts at 1.
    ///
    /// # Errors
    ///
    /// The speed is not from 0 to 1000.
    pub fn set_speed(
        &mut self,
        entity: impl Into<Option<Entity>>,
        speed: f64,
    ) -> Result<(), Error> {
        let entity = self.scope().reference_or_none(entity.into())?;
        let speed = speed_from(speed).map_err(|why| Error::new(ErrorKind::OutOfRange, why))?;
        self.operate(|machine| machine.set_speed(entity, speed, &Span::default()))
    }

    /// A clock's own speed, without its parent's, any `scales_time` or a pause.
    pub fn speed_of(&self, entity: impl Into<Option<Entity>>) -> Result<f64, Error> {
        self.view().speed_of(entity)
    }

    /// How long a component that has `lasts` has left, on its entity's clock. It is zero for any
    /// other component, and for one that is not there.
    ///
    /// # Errors
    ///
    /// The component is unknown.
    pub fn remaining(&self, entity: Entity, component: &str) -> Result<Duration, Error> {
        self.view().remaining(entity, component)
    }
}
