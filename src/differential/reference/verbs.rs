//! The statements that act on the world. Each evaluates its operands, and hands them to a rule.

use super::expressions::{callee, evaluate, evaluate_all};
use super::statements::Scope;
use super::telegrams::{self, Telegram};
use super::timers::{self, Call};
use super::turns::Goto;
use super::values::{Fields, admit, entity, int, is_finite, with_defaults};
use super::world::{At, Flow, World};
use super::{life_cycle, subscriptions};
use crate::diagnostic::Span;
use crate::differential::fact::Topic;
use crate::program::tree::{self, Chosen, Deferred, Schedule, Term, Values, Verb};
use crate::value::{EntityRef, FnRef, Value};

pub(super) fn perform(
    world: &mut World,
    scope: &mut Scope,
    verb: &Verb,
    span: Span,
) -> Flow<Value> {
    let (this, holder) = (world.this, scope.block.component);
    match verb {
        Verb::Goto(target) => world[this].inbox.gotos.push_back(Goto {
            at: At {
                entity: this,
                component: holder.unwrap(),
            },
            target: target.clone(),
            written_in: scope.block.state,
            span,
        }),
        Verb::Listen(message, true) => subscriptions::listen(world, *message, holder, span)?,
        Verb::Listen(message, false) => {
            subscriptions::leave(world, Topic::Listen(*message), holder)
        }
        Verb::Observe(other, is_on) => {
            let topic = Topic::Observe(entity(&evaluate(world, scope, other)?));
            match is_on {
                true => _ = subscriptions::join(world, this, topic, holder),
                false => subscriptions::leave(world, topic, holder),
            }
        }
        Verb::Attach(component, given, to) => {
            let component = choose(world, scope, component, Value::as_component)?;
            let values = evaluate_given(world, scope, given)?;
            let entity = entity(&evaluate(world, scope, to)?);
            let values = admit_all(world, values, span)?;
            let component = component.ok_or_else(|| world.fault(span))?;
            life_cycle::attach(world, At { entity, component }, values, span)?;
        }
        Verb::Detach(component, from) => {
            let component = choose(world, scope, component, Value::as_component)?;
            let entity = entity(&evaluate(world, scope, from)?);
            let component = component.ok_or_else(|| world.fault(span))?;
            life_cycle::detach(world, At { entity, component }, span)?;
        }
        Verb::Spawn(prefab, given, parent) => {
            let prefab = choose(world, scope, prefab, Value::as_prefab)?;
            let values = evaluate_given(world, scope, given)?;
            let parent = optional(world, scope, parent.as_ref(), entity)?.unwrap_or_default();
            let values = admit_all(world, values, span)?;
            let prefab = prefab.ok_or_else(|| world.fault(span))?;
            return life_cycle::spawn(world, prefab, values, parent, span).map(Value::Entity);
        }
        Verb::Send(telegram) => return send(world, scope, telegram, span).map(Value::Timer),
        Verb::Schedule(call) => return schedule(world, scope, call, span).map(Value::Timer),
        Verb::Command(_) => panic!("the reference queues no commands"),
    }
    Ok(Value::default())
}

/// The prefab or the component that a verb acts on, unless that is `none`.
fn choose<Id: Copy>(
    world: &mut World,
    scope: &mut Scope,
    chosen: &Chosen<Id>,
    convert: fn(&Value) -> Option<Id>,
) -> Flow<Option<Id>> {
    match chosen {
        Chosen::Declared(id) => Ok(Some(*id)),
        Chosen::Value(term) => Ok(convert(&evaluate(world, scope, term)?)),
    }
}

fn optional<T>(
    world: &mut World,
    scope: &mut Scope,
    term: Option<&Term>,
    convert: fn(&Value) -> T,
) -> Flow<Option<T>> {
    Ok(evaluate_all(world, scope, term)?.first().map(convert))
}

pub(super) fn evaluate_given(world: &mut World, scope: &mut Scope, given: &Values) -> Flow<Fields> {
    let values = evaluate_all(world, scope, given.iter().map(|(_, term)| term))?;
    Ok(given.iter().map(|(field, _)| *field).zip(values).collect())
}

pub(super) fn admit_all(world: &mut World, values: Fields, span: Span) -> Flow<Fields> {
    let admit_one = |(field, value)| Ok((field, admit(world, field, value, span)?));
    values.into_iter().map(admit_one).collect()
}

fn send(world: &mut World, scope: &mut Scope, written: &tree::Telegram, span: Span) -> Flow<u64> {
    let values = evaluate_given(world, scope, &written.values)?;
    let target = optional(world, scope, written.route.target(), entity)?;
    let delay = optional(world, scope, written.after.as_ref(), int)?;
    let values = admit_all(world, values, span)?;
    let telegram = Telegram {
        message: written.message,
        fields: with_defaults(
            world.program,
            &world.program[written.message].fields,
            values,
        ),
        sender: scope
            .block
            .component
            .map_or(EntityRef::NONE, |_| world.this),
        route: written.route.to(target.unwrap_or_default()),
        receipt: written.receipt,
        span,
    };
    telegrams::send(world, telegram, world.this, delay.unwrap_or(0))
}

fn schedule(world: &mut World, scope: &mut Scope, written: &Schedule, span: Span) -> Flow<u64> {
    let (FnRef { function, entity }, args) = match &written.call {
        Deferred::Print(term) => (FnRef::default(), evaluate_all(world, scope, [term])?),
        Deferred::Call(before, call) => {
            let before = evaluate(world, scope, before)?;
            (
                callee(&before, call),
                evaluate_all(world, scope, &call.args)?,
            )
        }
    };
    let after = optional(world, scope, written.after.as_ref(), int)?;
    let every = optional(world, scope, written.every.as_ref(), int)?;
    let component = function.and_then(|id| world.program[id].component);
    world.require(
        function.is_some() || matches!(written.call, Deferred::Print(_)),
        span,
    )?;
    world.require(component.is_none_or(|id| world.has(entity, id)), span)?;
    world.require(every.is_none_or(|period| period > 0), span)?;
    world.require(args.iter().all(is_finite), span)?;
    let call = Call {
        function,
        entity: component.map_or(EntityRef::NONE, |_| entity),
        args,
        every,
        span,
    };
    timers::schedule(world, call, after)
}
