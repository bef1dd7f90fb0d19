//! A handle to a message.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{AsView, Finds, Number};
use crate::api::convert::fit::{self, Plan};
use crate::api::convert::probe::probe;
use crate::api::error::look_up;
use crate::api::scope::Scope;
use crate::api::{Delivery, Error, Runtime, Sent, Telegram, messaging};
use crate::program::MessageId;

handle! {
    /// A message, found once by [`Runtime::message`], whose fields are sent and read as a `T`.
    ///
    /// `T` is a serde struct with some of its fields, or `()` where none is wanted.
    ///
    /// ```
    /// # use worldloom::{Event, Files, Runtime, Sent, World};
    /// # let text = "messages.Hit.fields.damage = 1\nentities.alice.components.health = {}
    /// # components.health = { fields.hp = 10, on.Hit = 'hp -= msg.damage' }";
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let mut game = Runtime::start(&world)?;
    /// #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    /// struct Hit {
    ///     damage: u32,
    /// }
    /// let (hit, alice) = (game.message::<Hit>("Hit")?, game.entity("alice")?);
    /// hit.watch(&mut game)?;
    /// assert_eq!(hit.send(&mut game, alice, &Hit { damage: 4 })?, Sent::Handled);
    ///
    /// let Some(Event::Telegram(seen)) = game.events().next() else { panic!() };
    /// assert_eq!(hit.read(&seen)?, Some(Hit { damage: 4 }));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    Message<T = ()>
}

impl Finds<MessageId> for &str {
    fn find<'a>(self, scope: &Scope<'a>) -> Result<(MessageId, &'a Plan), Error> {
        let id = look_up(&scope.view.program.names.messages, "message", self)?;
        Ok((id, &Plan::Unknown))
    }
}

impl<T: DeserializeOwned + 'static> Finds<MessageId> for Message<T> {
    #[inline]
    fn find<'a>(self, scope: &Scope<'a>) -> Result<(MessageId, &'a Plan), Error> {
        let (program, id) = (scope.view.program, self.id(scope)?);
        let check = || {
            let plan = fit::fields(program, probe::<T>, &program[id].fields);
            plan.map_err(|error| error.within(&program[id].declared.name))
        };
        let place = (id.index(), program.messages.len());
        Ok((id, scope.checks().messages.get_or_check::<T>(place, check)?))
    }
}

impl<T> Message<T> {
    #[inline]
    fn id(self, scope: &Scope) -> Result<MessageId, Error> {
        let members = &scope.identities.declarations.messages;
        self.number.id(scope, members, "message").map(MessageId)
    }

    /// Its name in the files as they are now.
    pub fn name(self, world: &impl AsView) -> Result<&str, Error> {
        let scope = world.as_view().scope();
        Ok(&scope.view.program[self.id(&scope)?].declared.name)
    }

    /// As [`Runtime::watch`].
    pub fn watch<S>(self, runtime: &mut Runtime<S>) -> Result<(), Error> {
        let name = self.name(runtime)?.to_owned();
        runtime.watch(&name)
    }

    /// As [`Runtime::unwatch`].
    pub fn unwatch<S>(self, runtime: &mut Runtime<S>) -> Result<bool, Error> {
        let name = self.name(runtime)?.to_owned();
        Ok(runtime.unwatch(&name))
    }

    /// Whether a telegram that its runtime has reported, in an event or as pending, is of this message.
    #[inline]
    pub fn matches(self, telegram: &Telegram) -> bool {
        telegram.number() == Some(self.number)
    }
}

impl<T: DeserializeOwned + 'static> Message<T> {
    pub(super) fn look_up(scope: &Scope, name: &str) -> Result<Message<T>, Error> {
        let (MessageId(id), _) = Finds::find(name, scope)?;
        let handle = Message::new(Number::new(
            scope,
            &scope.identities.declarations.messages,
            id,
        ));
        handle.find(scope).map(|_| handle)
    }

    /// The fields of a telegram that it [matches](Message::matches), or `None` for any other.
    ///
    /// # Errors
    ///
    /// `T` cannot hold a value.
    #[inline]
    pub fn read(self, telegram: &Telegram) -> Result<Option<T>, Error> {
        let fields = || telegram.chosen_fields();
        self.matches(telegram).then(fields).transpose()
    }

    /// As [`Runtime::send`]. `to` is an [`Entity`](crate::Entity), or a [`Delivery`] for more.
    #[inline]
    pub fn send<S>(
        self,
        runtime: &mut Runtime<S>,
        to: impl Into<Delivery>,
        fields: &T,
    ) -> Result<Sent, Error>
    where
        T: Serialize,
    {
        messaging::send(runtime, self, to.into(), fields)
    }
}
