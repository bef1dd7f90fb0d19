//! A telegram as the game writes and reads it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::convert::data::{self, Data};
use super::convert::probe::{Form, probe};
use super::convert::reader;
use super::handles::{Heading, Number};
use super::scope::Scope;
use super::{Delivery, Entity, Error, Route, Runtime, Sent, Value, messaging};
use crate::run::Dispatch;

/// A telegram that the game is about to send, has watched, or has found pending.
///
/// It goes by names. A [`Message`](crate::Message) handle sends and reads more quickly.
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
#[derive(Clone, Debug)]
#[must_use]
pub struct Telegram {
    message: Arc<str>,
    /// That of its message, if a runtime has reported it.
    number: Option<Number>,
    delivery: Delivery,
    /// A failure to convert them waits until they are used.
    fields: Result<Fields, Error>,
}

#[derive(Clone, Debug)]
enum Fields {
    /// By the game, whose world is not known yet.
    Given(Data),
    /// By a runtime: all of them, and their values.
    Seen(Arc<[String]>, Vec<Value>),
}

impl Fields {
    fn data(&self) -> Result<Cow<'_, Data>, Error> {
        match self {
            Fields::Given(data) => Ok(Cow::Borrowed(data)),
            Fields::Seen(..) => data::encode(self).map(Cow::Owned),
        }
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Fields::Given(data) => data.serialize(serializer),
            Fields::Seen(names, values) => serializer.collect_map(names.iter().zip(values)),
        }
    }
}

/// One that was sent equals the same one watched.
impl PartialEq for Fields {
    fn eq(&self, other: &Fields) -> bool {
        self.data() == other.data()
    }
}

impl PartialEq for Telegram {
    fn eq(&self, other: &Telegram) -> bool {
        self.message == other.message
            && self.delivery == other.delivery
            && self.fields == other.fields
    }
}

impl Telegram {
    fn new(message: &str, delivery: Delivery) -> Telegram {
        Telegram {
            message: message.into(),
            number: None,
            delivery,
            fields: Ok(Fields::Given(Data::Null)),
        }
    }

    /// A telegram to one entity.
    pub fn direct(message: &str, to: Entity) -> Telegram {
        Telegram::new(message, Delivery::direct(to))
    }

    /// A telegram to every listener.
    pub fn broadcast(message: &str) -> Telegram {
        Telegram::new(message, Delivery::broadcast())
    }

    /// A telegram from an entity to its observers.
    pub fn notify(message: &str, from: Entity) -> Telegram {
        Telegram::new(message, Delivery::notify(from))
    }

    /// A telegram to an entity and its descendants.
    pub fn cascade(message: &str, top: Entity) -> Telegram {
        Telegram::new(message, Delivery::cascade(top))
    }

    /// Gives its fields, as any serde struct or map. Those left out take their defaults.
    ///
    /// Types are as for [`Runtime::extract`](crate::Runtime::extract). A duration or an entity may
    /// also be text, as in a file.
    pub fn with_fields(self, fields: impl Serialize) -> Telegram {
        Telegram {
            fields: data::encode(fields).map(Fields::Given),
            ..self
        }
    }

    /// Gives one field, beside any that it has.
    pub fn with_field(self, name: &str, value: impl Serialize) -> Telegram {
        let fields = self.fields.and_then(|fields| {
            let fields = fields.data()?;
            let earlier = data::members(&fields)?.map(|(name, data)| (name.as_str(), data.clone()));
            let all: BTreeMap<_, _> = earlier.chain([(name, data::encode(value)?)]).collect();
            Ok(Fields::Given(all.into_iter().collect()))
        });
        Telegram { fields, ..self }
    }

    /// Sends it in an entity's name. Otherwise `sender` is `none`.
    pub fn with_sender(self, sender: Entity) -> Telegram {
        let delivery = self.delivery.with_sender(sender);
        Telegram { delivery, ..self }
    }

    /// Sends it later, counting from the last frame that ran.
    pub fn with_delay(self, delay: Duration) -> Telegram {
        let delivery = self.delivery.with_delay(delay);
        Telegram { delivery, ..self }
    }

    /// Has it go back to its sender's `on_receipt` once it has been offered.
    pub fn with_receipt(self) -> Telegram {
        let delivery = self.delivery.with_receipt();
        Telegram { delivery, ..self }
    }

    /// The name of its message.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Whom it goes to.
    pub fn route(&self) -> Route {
        self.delivery.route
    }

    /// Who sent it. In an event, the handle is given even if the sender has been removed since.
    pub fn sender(&self) -> Option<Entity> {
        self.delivery.sender
    }

    /// Whether it asks for a receipt.
    pub fn has_receipt(&self) -> bool {
        self.delivery.receipt
    }

    /// Its fields, as any serde type.
    ///
    /// # Errors
    ///
    /// They do not fit `T`.
    pub fn fields<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.fields_where(|_| true)
    }

    /// One of its fields, as any serde type.
    ///
    /// # Errors
    ///
    /// It has no such field, or that does not fit `T`.
    pub fn field<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        let field = match self.converted()? {
            Fields::Given(data) => match data.get(name) {
                Some(field) => T::deserialize(field).map_err(Error::wrong_type),
                None => {
                    let names = data::members(data)?.map(|(name, _)| name.as_str());
                    return Err(Error::unknown("field", name, names));
                }
            },
            Fields::Seen(names, values) => {
                let at = names.iter().position(|it| it == name);
                let unknown = || Error::unknown("field", name, names.iter().map(String::as_str));
                reader::read(&values[at.ok_or_else(unknown)?])
            }
        };
        field.map_err(|error| error.within(name))
    }

    fn converted(&self) -> Result<&Fields, Error> {
        self.fields.as_ref().map_err(Error::clone)
    }

    #[inline]
    fn fields_where<T: DeserializeOwned>(
        &self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<T, Error> {
        match self.converted()? {
            Fields::Given(data) => T::deserialize(data).map_err(Error::wrong_type),
            Fields::Seen(names, values) => {
                let fields = names.iter().map(String::as_str).zip(values);
                reader::read_fields(fields.filter(|(name, _)| is_wanted(name)))
            }
        }
    }

    /// Only the fields that a struct has, as a handle reads them.
    #[inline]
    pub(super) fn chosen_fields<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let form = probe::<T>(&[]);
        self.fields_where(|name| match form {
            Form::Struct(_, chosen) => chosen.contains(&name),
            _ => true,
        })
    }

    #[inline]
    pub(super) fn number(&self) -> Option<Number> {
        self.number
    }

    pub(super) fn seen(dispatch: &Dispatch, scope: &Scope) -> Telegram {
        let (id, messages) = (dispatch.message, &scope.identities.declarations.messages);
        let Heading { message, fields } = scope.checks().heading(scope.view.program, id).clone();
        let values = scope.export_all(&dispatch.payload);
        Telegram {
            message,
            number: Some(Number::new(scope, messages, id.0)),
            delivery: Delivery::seen(dispatch, scope),
            fields: values.map(|values| Fields::Seen(fields, values)),
        }
    }

    pub(super) fn send<S>(&self, runtime: &mut Runtime<S>) -> Result<Sent, Error> {
        messaging::send(runtime, self.message(), self.delivery, self.converted()?)
    }
}
