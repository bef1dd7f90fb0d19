//! Subscribing, and the providers that greet a new listener.

use super::calls::{self, Fields};
use super::choice::{self, Stimulus};
use super::turn::{self, Mail};
use crate::diagnostic::Span;
use crate::program::{ComponentId, MessageId, Route, StateId};
use crate::run::machine::contain;
use crate::run::{Dispatch, Flow, Machine};
use crate::state::{Subscriber, Subscriptions, Topic};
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

/// Registers a subscription or a provider. Gives a listening that providers should greet.
pub(super) fn register(
    machine: &mut Machine,
    entity: EntityRef,
    topic: Topic,
    holder: Option<ComponentId>,
    span: &Span,
) -> Flow<Option<Listening>> {
    machine.charge(1, span)?;
    machine.grow(Subscriptions::BYTES_EACH, span)?;
    if matches!(topic, Topic::Observe(other) if !machine.state.entities.exists(other)) {
        return Ok(None);
    }
    let serial = machine.state.subscriptions.join(entity, topic, holder);
    let (Topic::Listen(message), Some(serial)) = (topic, serial) else {
        return Ok(None);
    };
    let is_provided = machine.layout.provided[message.index()] || game_provides(machine, message);
    Ok(is_provided.then_some(Listening {
        listener: entity,
        message,
        serial,
    }))
}

/// Starts a subscription of a component, or with `None` of the entity's own entry.
pub(crate) fn subscribe(
    machine: &mut Machine,
    entity: EntityRef,
    topic: Topic,
    holder: Option<ComponentId>,
    span: &Span,
) -> Flow {
    if let Topic::Listen(message) = topic
        && (game_provides(machine, message)
            || !machine
                .state
                .subscriptions
                .subscribers(Topic::Provide(message))
                .is_empty())
    {
        machine.check_depth(span)?;
    }
    let listening = register(machine, entity, topic, holder, span)?;
    greet_all(
        machine,
        listening,
        machine.state.subscriptions.serials,
        span,
    )
}

/// For each listening, gives each provider whose serial is below `before` its turn.
pub(super) fn greet_all(
    machine: &mut Machine,
    listenings: impl IntoIterator<Item = Listening>,
    before: u64,
    span: &Span,
) -> Flow {
    for listening in listenings {
        let (topic, mut position) = (Topic::Provide(listening.message), 0);
        while let Some(&provider) = machine.state.subscriptions.subscribers(topic).get(position)
            && provider.serial < before
        {
            position += 1;
            machine.charge(1, span)?;
            let greeting = Greeting {
                provider,
                listening,
            };
            if is_wanted(machine, greeting) {
                contain(turn::hand(
                    machine,
                    provider.entity,
                    Mail::Greeting(greeting),
                    span,
                ))?;
            }
        }
        contain(greet_for_game(machine, listening, span))?;
    }
    Ok(())
}

fn game_provides(machine: &Machine, message: MessageId) -> bool {
    machine
        .host
        .provides(&machine.program[message].declared.name)
}

fn still_listens(machine: &Machine, listening: Listening) -> bool {
    let topic = Topic::Listen(listening.message);
    machine
        .state
        .subscriptions
        .lasts(listening.listener, topic, listening.serial)
}

fn greet_for_game(machine: &mut Machine, listening: Listening, span: &Span) -> Flow {
    let Listening {
        listener, message, ..
    } = listening;
    if !game_provides(machine, message) || !still_listens(machine, listening) {
        return Ok(());
    }
    let declared = &machine.program[message].declared;
    let values = machine
        .ask_host(|host, view| host.greet(message, listener, view))
        .map_err(|why| {
            let message = format!("the game's provider of `{}` failed: {why}", declared.name);
            machine.fault_of(listener, span, &message)
        })?;
    let Some(values) = values else {
        return Ok(());
    };
    let fields = machine.program.message_fields(message, values);
    machine
        .send(
            &Dispatch::new(message, Route::Direct(listener), fields, declared.span),
            0,
            false,
        )
        .map(drop)
}

fn is_wanted(
    machine: &Machine,
    Greeting {
        provider,
        listening,
    }: Greeting,
) -> bool {
    let topic = Topic::Provide(listening.message);
    machine
        .state
        .subscriptions
        .lasts(provider.entity, topic, provider.serial)
        && still_listens(machine, listening)
}

/// Runs a greeting, within a turn of its provider.
pub(super) fn greet_now(machine: &mut Machine, greeting: Greeting) -> Flow {
    let Greeting {
        provider,
        listening,
    } = greeting;
    let at = provider
        .holder
        .and_then(|id| machine.state.instance(provider.entity, id));
    let Some(at) = at.filter(|_| is_wanted(machine, greeting)) else {
        return Ok(());
    };
    let provides = &machine.program[at.component].provides;
    let Some(reaction) = provides
        .iter()
        .find(|reaction| reaction.message == listening.message)
    else {
        return Ok(());
    };
    // Code reads `listener` where it would read a telegram's sender.
    let listener = Fields(machine.top);
    machine.reserve_stack(listener.0, 1)[0] = listening.listener.0;
    machine.top += 1;
    if let Some(handler) = choice::first_holding(
        machine,
        at,
        StateId::ROOT,
        &reaction.handlers,
        Stimulus::Telegram(listener),
    )? {
        machine.reach(handler.span);
        calls::run_actions(machine, handler.actions, at, listener)?;
    }
    machine.top = listener.0;
    Ok(())
}
