//! Subscribing, and the providers that greet a new listener.

use super::choose::Stimulus;
use super::turn::Mail;
use super::{Flow, Machine, contain};
use crate::diagnostic::Span;
use crate::program::{ComponentId, MessageId, Route, StateId};
use crate::run::state::{Subscriber, Subscriptions};
use crate::run::{Cause, Dispatch, Payload, Telegram, Topic};
use crate::value::EntityRef;

/// A subscription that has just begun.
#[derive(Clone, Copy)]
pub(super) struct Listening {
    listener: EntityRef,
    message: MessageId,
    serial: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Greeting {
    provider: Subscriber,
    listening: Listening,
}

impl Machine<'_> {
    /// Registers a subscription or a provider. Gives a listening that providers should greet.
    pub(super) fn register(
        &mut self,
        entity: EntityRef,
        topic: Topic,
        holder: Option<ComponentId>,
        span: &Span,
    ) -> Flow<Option<Listening>> {
        self.charge(1, span)?;
        self.grow(Subscriptions::BYTES_EACH, span)?;
        if matches!(topic, Topic::Observe(other) if !self.state.entities.exists(other)) {
            return Ok(None);
        }
        let serial = self.state.subscriptions.join(entity, topic, holder);
        Ok(match (topic, serial) {
            (Topic::Listen(message), Some(serial)) => Some(Listening {
                listener: entity,
                message,
                serial,
            }),
            _ => None,
        })
    }

    /// Starts a subscription of a component, or with `None` of the entity's own entry.
    pub fn subscribe(
        &mut self,
        entity: EntityRef,
        topic: Topic,
        holder: Option<ComponentId>,
        span: &Span,
    ) -> Flow {
        if let Topic::Listen(message) = topic
            && (self.game_provides(message)
                || !self
                    .state
                    .subscriptions
                    .roster(Topic::Provide(message))
                    .is_empty())
        {
            self.check_depth(span)?;
        }
        match self.register(entity, topic, holder, span)? {
            Some(listening) => self.greet(listening, self.state.subscriptions.serials, span),
            None => Ok(()),
        }
    }

    /// Gives each provider whose serial is below `before` its turn.
    pub(super) fn greet(&mut self, listening: Listening, before: u64, span: &Span) -> Flow {
        let topic = Topic::Provide(listening.message);
        let mut place = 0;
        while let Some(&provider) = self.state.subscriptions.roster(topic).get(place) {
            place += 1;
            if provider.serial >= before {
                break;
            }
            self.charge(1, span)?;
            let greeting = Greeting {
                provider,
                listening,
            };
            if self.is_wanted(greeting) {
                contain(self.hand(provider.entity, Mail::Greeting(greeting), span))?;
            }
        }
        contain(self.greet_for_game(listening, span)).map(drop)
    }

    pub(super) fn game_provides(&self, message: MessageId) -> bool {
        self.host.provides(&self.program[message].declared.name)
    }

    fn greet_for_game(&mut self, listening: Listening, span: &Span) -> Flow {
        let Listening {
            listener,
            message,
            serial,
        } = listening;
        if !self.game_provides(message)
            || !self
                .state
                .subscriptions
                .lasts(listener, Topic::Listen(message), serial)
        {
            return Ok(());
        }
        let declared = &self.program[message].declared;
        let values = self
            .ask_host(|host, view| host.greet(message, listener, view))
            .map_err(|why| {
                self.fault_of(
                    listener,
                    span,
                    &format!("the game's provider of `{}` failed: {why}", declared.name),
                )
            })?;
        let Some(values) = values else {
            return Ok(());
        };
        self.welcome(values.iter().map(|(_, value)| value));
        let telegram = Telegram {
            message,
            sender: EntityRef::NONE,
            payload: Payload::with_values(self.program, message, values),
            span: declared.span,
            cause: Cause::default(),
        };
        let route = Route::Direct(listener);
        self.send(
            Dispatch {
                telegram,
                route,
                receipt: false,
            },
            0,
            false,
        )
        .map(drop)
    }

    fn is_wanted(
        &self,
        Greeting {
            provider,
            listening,
        }: Greeting,
    ) -> bool {
        let subscriptions = &self.state.subscriptions;
        subscriptions.lasts(
            provider.entity,
            Topic::Provide(listening.message),
            provider.serial,
        ) && subscriptions.lasts(
            listening.listener,
            Topic::Listen(listening.message),
            listening.serial,
        )
    }

    /// Runs a greeting, within a turn of its provider.
    pub(super) fn greet_now(&mut self, greeting: Greeting) -> Flow {
        let Greeting {
            provider,
            listening,
        } = greeting;
        let at = provider
            .holder
            .and_then(|id| self.state.store.instance(provider.entity, id));
        let Some(at) = at.filter(|_| self.is_wanted(greeting)) else {
            return Ok(());
        };
        let provides = &self.program[at.component].provides;
        let Some(reaction) = provides.iter().find(|r| r.message == listening.message) else {
            return Ok(());
        };
        // Code reads `listener` where it would read a telegram's sender.
        let telegram = Telegram {
            message: listening.message,
            sender: listening.listener,
            payload: Payload::EMPTY,
            span: reaction.span,
            cause: Cause::default(),
        };
        let stimulus = Stimulus::Telegram(&telegram);
        match self.first_holding(at, StateId::ROOT, &reaction.handlers, stimulus)? {
            Some(handler) => self.run_actions(handler.actions, at, Some(&telegram)),
            None => Ok(()),
        }
    }
}
