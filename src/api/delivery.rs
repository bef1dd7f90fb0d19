//! How a telegram travels.

use std::time::Duration;

use super::scope::Scope;
use super::{Entity, Error, ErrorKind};
use crate::program::{self, MessageId};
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

/// Whom a [`Message`](crate::Message) handle sends to, from whom, and when.
///
/// An [`Entity`] converts into a direct one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Delivery {
    pub(super) route: Route,
    pub(super) sender: Option<Entity>,
    delay: Duration,
    pub(super) receipt: bool,
}

impl From<Entity> for Delivery {
    #[inline]
    fn from(to: Entity) -> Delivery {
        Delivery::direct(to)
    }
}

impl Delivery {
    #[inline]
    fn new(route: Route) -> Delivery {
        Delivery {
            route,
            sender: None,
            delay: Duration::ZERO,
            receipt: false,
        }
    }

    /// To one entity.
    #[inline]
    pub fn direct(to: Entity) -> Delivery {
        Delivery::new(Route::Direct(Some(to)))
    }

    /// To every listener.
    pub fn broadcast() -> Delivery {
        Delivery::new(Route::Broadcast)
    }

    /// From an entity to its observers.
    pub fn notify(from: Entity) -> Delivery {
        Delivery::new(Route::Notify).with_sender(from)
    }

    /// To an entity and its descendants.
    pub fn cascade(top: Entity) -> Delivery {
        Delivery::new(Route::Cascade(Some(top)))
    }

    /// In an entity's name. Otherwise `sender` is `none`.
    pub fn with_sender(self, sender: Entity) -> Delivery {
        Delivery {
            sender: Some(sender),
            ..self
        }
    }

    /// Later, counting from the last frame that ran.
    pub fn with_delay(self, delay: Duration) -> Delivery {
        Delivery { delay, ..self }
    }

    /// Has the telegram go back to its sender's `on_receipt` once it has been offered.
    pub fn with_receipt(self) -> Delivery {
        Delivery {
            receipt: true,
            ..self
        }
    }

    pub(super) fn seen(dispatch: &Dispatch, scope: &Scope) -> Delivery {
        let route = match dispatch.route {
            program::Route::Direct(to) => Route::Direct(scope.entity(to)),
            program::Route::Broadcast => Route::Broadcast,
            program::Route::Notify => Route::Notify,
            program::Route::Cascade(top) => Route::Cascade(scope.entity(top)),
        };
        Delivery {
            sender: scope.entity(dispatch.sender),
            receipt: dispatch.receipt,
            ..Delivery::new(route)
        }
    }

    /// A telegram in the world's terms that has no fields yet, and its delay.
    pub(super) fn admit(
        &self,
        message: MessageId,
        scope: &Scope,
    ) -> Result<(Dispatch, i64), Error> {
        let sender = scope.reference_or_none(self.sender)?;
        if self.receipt && sender == EntityRef::NONE {
            let why = "a receipt needs a sender to go back to";
            return Err(Error::new(ErrorKind::Refused, why));
        }
        let route = match self.route {
            Route::Direct(to) => program::Route::Direct(scope.reference_or_none(to)?),
            Route::Broadcast => program::Route::Broadcast,
            Route::Notify => program::Route::Notify,
            Route::Cascade(top) => program::Route::Cascade(scope.reference_or_none(top)?),
        };
        let span = scope.view.program[message].declared.span;
        let dispatch = Dispatch {
            sender,
            receipt: self.receipt,
            ..Dispatch::new(message, route, Vec::new(), span)
        };
        let delay = match self.delay.is_zero() {
            true => 0,
            // The shortest delay is still a delay.
            false => scope.units(self.delay)?.max(1),
        };
        Ok((dispatch, delay))
    }
}
