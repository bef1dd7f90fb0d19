//! The methods of [`Runtime`] for the terminal.

use super::Runtime;
use crate::api::closure::IntoClosure;
use crate::api::{Completions, Error, ErrorKind, HostFn, Line, ValueType};
use crate::run::Role;
use crate::terminal;

/// The terminal.
impl<S> Runtime<S> {
    /// Runs a terminal line at once, and gives its reply.
    ///
    /// # Errors
    ///
    /// The line is wrong, a closure of the game refused it, or a fault cut it short.
    pub fn command(&mut self, line: impl Into<Line>) -> Result<Option<String>, Error> {
        let Line(line) = line.into();
        let outcome = self.operate(|machine| terminal::read_and_run(machine, &line))?;
        outcome.map_err(|why| Error::new(ErrorKind::Command, why))
    }

    /// Queues a terminal line for the end of the next frame. What comes of it is an
    /// [`Event::Reply`](crate::Event::Reply).
    pub fn queue_command(&mut self, line: impl Into<Line>) -> Result<(), Error> {
        self.check_running()?;
        self.engine.state.commands.push_back(line.into().0);
        Ok(())
    }

    /// The objects, commands, attributes or values that could finish a partial line.
    pub fn complete(&self, partial: &str) -> Completions {
        let (start, words) = terminal::complete(self.engine.view(), &self.bindings.offers, partial);
        Completions { start, words }
    }

    /// Adds a command to the terminal, in place of any with these names.
    ///
    /// `object` is a new name, such as `camera`, or an entity's, or `world`. The closure's
    /// parameters are read as a method's are. What it gives is the reply, and an `Err` fails the line.
    /// It hides a method or function of the same name from the terminal.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// # let world = World::load_from(&Files::new().with("w.toml", ""), "w.toml")?;
    /// let mut game = Runtime::builder(&world, 1.0).start()?;
    /// game.register_command("camera", "reset", |zoom: &mut f64| *zoom = 1.0)?;
    /// game.register_attribute("camera", "zoom", |zoom| *zoom, |zoom: &mut f64, to: f64| *zoom = to)?;
    ///
    /// game.command("camera set zoom 2.5")?;
    /// assert_eq!(*game.host(), 2.5);
    /// assert_eq!(game.complete("camera re").words, ["reset"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A name is not one plain word, or the command is called `get` or `set`.
    pub fn register_command<Params>(
        &mut self,
        object: &str,
        name: &str,
        command: impl HostFn<S, Params>,
    ) -> Result<(), Error> {
        self.bindings
            .offer((object, name), Role::Command, command.into_closure())
    }

    /// Adds an attribute to the terminal, for `get` and `set`. `set` may refuse with an `Err`.
    /// If the object is the game's own, `show` lists its attributes.
    ///
    /// # Errors
    ///
    /// A name is not one plain word.
    pub fn register_attribute<T: ValueType>(
        &mut self,
        object: &str,
        name: &str,
        get: impl FnMut(&mut S) -> T + Send + 'static,
        set: impl HostFn<S, (T,)>,
    ) -> Result<(), Error> {
        self.bindings.offer(
            (object, name),
            Role::Get,
            IntoClosure::<S, ()>::into_closure(get),
        )?;
        self.bindings
            .offer((object, name), Role::Set, set.into_closure())
    }

    /// Removes the game's command or attribute of this name, and gives whether there was one.
    pub fn unregister(&mut self, object: &str, name: &str) -> bool {
        self.bindings
            .withdraw(|offer| offer.object == object && offer.name == name)
    }

    /// Removes all that the game has registered for an object, and gives whether there was any.
    pub fn unregister_object(&mut self, object: &str) -> bool {
        self.bindings.withdraw(|offer| offer.object == object)
    }
}
