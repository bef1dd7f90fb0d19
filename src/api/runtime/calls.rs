//! The methods of [`Runtime`] that call, now or later.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Runtime;
use crate::api::convert::reader;
use crate::api::{Callee, Entity, Error, Function, Pending, Timer, Timing, Value, calls};

/// Calls.
impl<S> Runtime<S> {
    /// Finds a function, or a method written as `health.heal`, to call without looking it up again.
    /// [`Runtime::callable`] checks its types too.
    ///
    /// # Errors
    ///
    /// There is none.
    pub fn function(&self, path: &str) -> Result<Function, Error> {
        Ok(self
            .identities
            .function(calls::function_id(&self.engine.program, path)?))
    }

    /// Calls an entity's method, or with `None` a function, and gives its result.
    ///
    /// `args` is a tuple, or `()`, and may leave out the last parameters if they have defaults. The
    /// arguments and the result are any serde types, as for [`Runtime::extract`]. Ask for `()` to
    /// ignore the result.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// # let text = "entities.alice.components.health = {}\n[components.health]\nfields.hp = 10
    /// # methods.heal = { params = ['by: int'], returns = 'int', do = 'hp += by; return hp' }";
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let mut game = Runtime::start(&world)?;
    /// let alice = game.entity("alice")?;
    /// let hp: i64 = game.call(alice, "heal", (5,))?;
    /// assert_eq!(hp, 15);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The name is unknown, the component is not there, or an argument does not fit. Two errors
    /// come after the call has run: a fault cut it short, or its result does not fit `T`.
    pub fn call<T: DeserializeOwned>(
        &mut self,
        entity: impl Into<Option<Entity>>,
        callee: impl Callee,
        args: impl Serialize,
    ) -> Result<T, Error> {
        let result = calls::call(self, calls::untyped(entity.into(), callee, args))?;
        // `()` takes any result, and throws it away.
        match result.filter(|_| size_of::<T>() > 0) {
            Some(value) => reader::read((&self.scope(), &value)),
            None => reader::read(&Value::None),
        }
    }

    /// As [`Runtime::call`], but later.
    ///
    /// # Errors
    ///
    /// The name is unknown, the component is not there, an argument does not fit, or the period is zero.
    pub fn schedule(
        &mut self,
        entity: impl Into<Option<Entity>>,
        callee: impl Callee,
        args: impl Serialize,
        timing: Timing,
    ) -> Result<Timer, Error> {
        calls::schedule(self, calls::untyped(entity.into(), callee, args), timing)
    }

    /// Every delayed telegram and scheduled call, in the order that they will happen at the
    /// present rates. Those whose clocks stand still come last.
    ///
    /// At most [`Limits::steps`](crate::Limits::steps) elements of lists and maps are copied.
    /// Past that, [`Telegram::fields`](crate::Telegram::fields) gives an error.
    pub fn pending(&self) -> Vec<Pending> {
        calls::pending(self)
    }

    /// Cancels a scheduled call or a delayed telegram, and gives whether it was still pending.
    pub fn cancel(&mut self, timer: Timer) -> Result<bool, Error> {
        let id = self.identities.timer_id(timer)?;
        self.operate(|machine| Ok(machine.cancel(id)))
    }

    /// Cancels every scheduled call of an entity's methods.
    pub fn cancel_all(&mut self, entity: Entity) -> Result<(), Error> {
        calls::cancel_all(self, entity)
    }
}
