//! A telegram as the game writes and reads it.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Data;

use super::error::look_up;
use super::scope::Scope;
use super::{Entity, Error, ErrorKind, data};
use crate::program::{self};
use crate::run::Dispatch;

use crate::value::EntityRef;

/// Whom a telegram goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// One entity. A world may also send to `none`.
    Direct(Option<Entity>),
    /// Every listener.
    Broadcast,
    /// The sender's observers.
    Notify,
    /// An entity and its descendants.
    Cascade(Option<Entity>),
}

/// A telegram that the game is about to send, has watched, or has found pending.
///
/// ```
/// # use std::time::Duration;
/// # use worldloom::{Files, Runtime, Sent, Telegram, World};
/// # let text = "messages.Hit.fields.damage = 1\nentities.alice.components.health = {}
/// # components.health = { fields.hp = 10, on.Hit = 'hp -= msg.damage' }";
/// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
/// # let mut game = Runtime::start(&world)?;
/// #[derive(serde::Serialize)]
/// struct Hit {
///     damage: i64,
/// }
/// let hit = Telegram::direct("Hit", game.entity("alice")?).with_fields(Hit { damage: 4 });
/// assert_eq!(game.send(&hit)?, Sent::Handled);
///
/// let later = game.send(&hit.with_delay(Duration::from_secs(2)))?;
/// assert!(matches!(later, Sent::Pending(_)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Telegram {
    message: String,
    route: Route,
    sender: Option<Entity>,
    /// A failure to convert them waits until they are used.
    fields: Result<Data, Error>,
    delay: Duration,
    receipt: bool,
}

impl Telegram {
    fn new(message: &str, route: Route) -> Telegram {
        Telegram {
            message: message.to_owned(),
            route,
            sender: None,
            fields: Ok(Data::Null),
            delay: Duration::ZERO,
            receipt: false,
        }
    }

    /// A telegram to one entity.
    pub fn direct(message: &str, to: Entity) -> Telegram {
        Telegram::new(message, Route::Direct(Some(to)))
    }

    /// A telegram to every listener.
    pub fn broadcast(message: &str) -> Telegram {
        Telegram::new(message, Route::Broadcast)
    }

    /// A telegram from an entity to its observers.
    pub fn notify(message: &str, from: Entity) -> Telegram {
        Telegram::new(message, Route::Notify).with_sender(from)
    }

    /// A telegram to an entity and its descendants.
    pub fn cascade(message: &str, top: Entity) -> Telegram {
        Telegram::new(message, Route::Cascade(Some(top)))
    }

    /// Gives its fields, as any serde struct or map. Those left out take their defaults.
    ///
    /// Types are as for [`Runtime::extract`](crate::Runtime::extract). A duration or an entity may
    /// also be text, as in a file.
    pub fn with_fields(self, fields: impl Serialize) -> Telegram {
        Telegram {
            fields: data::encode(fields),
            ..self
        }
    }

    /// Gives one field, beside any that it has.
    pub fn with_field(self, name: &str, value: impl Serialize) -> Telegram {
        let fields = self.fields.and_then(|fields| {
            let earlier = data::members(&fields)?.map(|(name, data)| (name.as_str(), data.clone()));
            Ok(earlier.chain([(name, data::encode(value)?)]).collect())
        });
        Telegram { fields, ..self }
    }

    /// Sends it in an entity's name. Otherwise `sender` is `none`.
    pub fn with_sender(self, sender: Entity) -> Telegram {
        Telegram {
            sender: Some(sender),
            ..self
        }
    }

    /// Sends it later, counting from the last frame that ran.
    pub fn with_delay(self, delay: Duration) -> Telegram {
        Telegram { delay, ..self }
    }

    /// Has it go back to its sender's `on_receipt` once it has been offered.
    pub fn with_receipt(self) -> Telegram {
        Telegram {
            receipt: true,
            ..self
        }
    }

    /// The name of its message.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Whom it goes to.
    pub fn route(&self) -> Route {
        self.route
    }

    /// Who sent it. In an event, the handle is given even if the sender has been removed since.
    pub fn sender(&self) -> Option<Entity> {
        self.sender
    }

    /// Whether it asks for a receipt.
    pub fn has_receipt(&self) -> bool {
        self.receipt
    }

    /// Its fields, as any serde type.
    ///
    /// # Errors
    ///
    /// They do not fit `T`.
    pub fn fields<T: DeserializeOwned>(&self) -> Result<T, Error> {
        data::decode(self.fields.as_ref().map_err(Error::clone)?)
    }

    /// One of its fields, as any serde type.
    ///
    /// # Errors
    ///
    /// It has no such field, or that does not fit `T`.
    pub fn field<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        let fields = self.fields.as_ref().map_err(Error::clone)?;
        match fields.get(name) {
            Some(field) => data::decode(field).map_err(|error| error.within(name)),
            None => Err(Error::unknown(
                "field",
                name,
                data::members(fields)?.map(|(name, _)| name.as_str()),
            )),
        }
    }

    pub(super) fn seen(dispatch: &Dispatch, scope: &Scope) -> Telegram {
        let message = &scope.view.program[dispatch.message];
        let route = match dispatch.route {
            program::Route::Direct(to) => Route::Direct(scope.entity(to)),
            program::Route::Broadcast => Route::Broadcast,
            program::Route::Notify => Route::Notify,
            program::Route::Cascade(top) => Route::Cascade(scope.entity(top)),
        };
        Telegram {
            sender: scope.entity(dispatch.sender),
            fields: scope.export_fields(&message.fields, &dispatch.payload),
            receipt: dispatch.receipt,
            ..Telegram::new(&message.declared.name, route)
        }
    }

    /// The telegram in the world's terms, and its delay.
    pub(super) fn admit(&self, scope: &Scope) -> Result<(Dispatch, i64), Error> {
        let program = scope.view.program;
        let message = look_up(&program.names.messages, "message", &self.message)?;
        let fields = self.fields.as_ref().map_err(Error::clone)?;
        let values = scope.import_all_fields(&program[message].fields, fields)?;
        let sender = scope.reference_or_none(self.sender)?;
        if self.receipt && sender == EntityRef::NONE {
            return Err(Error::new(
                ErrorKind::Refused,
                "a receipt needs a sender to go back to",
            ));
        }
        let route = match self.route {
            Route::Direct(to) => program::Route::Direct(scope.reference_or_none(to)?),
            Route::Broadcast => program::Route::Broadcast,
            Route::Notify => program::Route::Notify,
            Route::Cascade(top) => program::Route::Cascade(scope.reference_or_none(top)?),
        };
        let (fields, span) = (
            program.message_fields(message, values),
            program[message].declared.span,
        );
        let dispatch = Dispatch {
            sender,
            receipt: self.receipt,
            ..Dispatch::new(message, route, fields, span)
        };
        // The shortest delay is still a delay.
        let least = i64::from(!self.delay.is_zero());
        Ok((dispatch, scope.units(self.delay)?.max(least)))
    }
}
