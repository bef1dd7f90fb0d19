//! Opening saves of format 1. When today's format gains a part, the migration here gives it the
//! value that stands for a world without it.

mod types;

use super::snapshot as new;
use super::{Refusal, envelope};
use crate::value::Clock;
use types as old;

pub(super) fn read(body: &[u8]) -> Result<new::Snapshot, Refusal> {
    envelope::decode(body).map(snapshot)
}

fn each<A, B>(list: Vec<A>, migrate: impl FnMut(A) -> B) -> Vec<B> {
    list.into_iter().map(migrate).collect()
}

fn snapshot(old: old::Snapshot) -> new::Snapshot {
    // An impossible rate is refused later, and must not overflow before.
    let clock = Clock {
        tick_rate: old.tick_rate.clamp(1, 1000),
    };
    new::Snapshot {
        world: old.world,
        mods: Vec::new(),
        tick_rate: old.tick_rate,
        frame: old.frame,
        clock: new::Clock::real(old.frame),
        timer_ids: old.timer_ids,
        catalog: catalog(old.catalog, clock),
        objects: each(old.objects, object),
        places: each(old.places, place),
        random: random(old.random),
        globals: each(old.globals, held),
        entities: each(old.entities, entity),
        subscriptions: each(old.subscriptions, subscribers),
        pending: each(old.pending, due),
        commands: each(old.commands, command),
    }
}

fn catalog(old: old::Catalog, clock: Clock) -> new::Catalog {
    let enums = (0..).zip(old.enums).map(|(at, values)| new::Enum {
        set: new::Set::Numbered(at),
        values,
    });
    new::Catalog {
        enums: enums.collect(),
        records: Vec::new(),
        globals: each(old.globals, field),
        messages: each(old.messages, |old| new::Message {
            name: old.name,
            fields: each(old.fields, field),
        }),
        components: each(old.components, |old| component(old, clock)),
        functions: each(old.functions, |old| new::Function {
            component: old.component,
            name: old.name,
        }),
        templates: each(old.templates, template),
        prefabs: each(old.prefabs, |old| new::Prefab {
            name: old.name,
            template: old.template,
            spawns: old.spawns,
        }),
    }
}

fn field(old: old::Field) -> new::Field {
    new::Field {
        name: old.name,
        ty: old.ty,
    }
}

fn component(old: old::Component, clock: Clock) -> new::Component {
    new::Component {
        name: old.name,
        fields: each(old.fields, field),
        states: old.states,
        timers: each(old.timers, |old| new::StateTimer {
            state: old.state,
            repeats: old.repeats,
            duration: clock.parse(&old.key).ok(),
            key: old.key,
        }),
        waits: Vec::new(),
        has_lasts: false,
        listens: old.listens,
        provides: old.provides,
    }
}

fn template(old: old::Template) -> new::Template {
    new::Template {
        components: old.components,
        order: old.order,
        own_clock: false,
        listens: old.listens,
        observes: old.observes,
        observes_relatives: Vec::new(),
        children: each(old.children, |old| new::Child {
            name: old.name,
            count: old.count,
            template: old.template,
        }),
    }
}

fn datum(old: old::Datum) -> new::Datum {
    match old {
        old::Datum::Bool(flag) => new::Datum::Bool(flag),
        old::Datum::Int(number) => new::Datum::Int(number),
        old::Datum::Float(number) => new::Datum::Float(number),
        old::Datum::Duration(units) => new::Datum::Duration(units),
        old::Datum::Vec2(parts) => new::Datum::Vec2(parts),
        old::Datum::Vec3(parts) => new::Datum::Vec3(parts),
        old::Datum::Enum(id, at) => new::Datum::Enum(id, at),
        old::Datum::Entity(who) => new::Datum::Entity(who),
        old::Datum::Timer(id) => new::Datum::Timer(id),
        old::Datum::Fn(function, who) => new::Datum::Fn(function, who),
        old::Datum::Object(at) => new::Datum::Object(at),
    }
}

fn object(old: old::Object) -> new::Object {
    match old {
        old::Object::Text(text) => new::Object::Text(text),
        old::Object::List(elements) => new::Object::List(each(elements, datum)),
        old::Object::Map(entries) => new::Object::Map(each(entries, datum)),
    }
}

fn place(old: old::SourceRange) -> new::SourceRange {
    new::SourceRange {
        file: new::File::Own(old.file),
        start: old.start,
        end: old.end,
        fingerprint: old.fingerprint,
    }
}

fn random(old: old::Random) -> new::Random {
    new::Random {
        generator: old.generator,
        offspring: old.offspring,
    }
}

fn held(old: old::Held) -> new::Held {
    new::Held {
        value: datum(old.value),
        is_given: old.is_given,
    }
}

fn entity(old: old::Entity) -> new::Entity {
    new::Entity {
        spawn: old.spawn,
        position: old.position,
        parent: old.parent,
        order: old.order,
        random: random(old.random),
        clock: None,
        parts: each(old.parts, |old| new::Part {
            component: old.component,
            fields: each(old.fields, held),
            active: old.active,
            memories: old.memories,
            faulted: old.faulted,
            scripts: Vec::new(),
            faulty: Vec::new(),
        }),
    }
}

fn subscribers(old: old::Subscribers) -> new::Subscribers {
    new::Subscribers {
        topic: match old.topic {
            old::Topic::Listen(message) => new::Topic::Listen(message),
            old::Topic::Provide(message) => new::Topic::Provide(message),
            old::Topic::Observe(who) => new::Topic::Observe(who),
        },
        members: old.members,
    }
}

fn due(old: old::Due) -> new::Due {
    let task = match old.task {
        old::Task::StateTimer {
            entity,
            component,
            timer,
        } => new::Task::Alarm {
            entity,
            component,
            alarm: new::Alarm::StateTimer(timer),
        },
        old::Task::Telegram(old) => new::Task::Telegram(Box::new(telegram(*old))),
        old::Task::Call(old) => new::Task::Call(Box::new(call(*old))),
    };
    new::Due {
        time: old.time,
        task,
    }
}

fn telegram(old: old::Telegram) -> new::Telegram {
    new::Telegram {
        id: old.id,
        message: old.message,
        fields: each(old.fields, datum),
        sender: old.sender,
        route: match old.route {
            old::Route::Direct(to) => new::Route::Direct(to),
            old::Route::Broadcast => new::Route::Broadcast,
            old::Route::Notify => new::Route::Notify,
            old::Route::Cascade(top) => new::Route::Cascade(top),
        },
        receipt: old.receipt,
        keeper: new::Keeper::Owner(old.sender),
        place: old.place,
    }
}

fn call(old: old::Call) -> new::Call {
    new::Call {
        id: old.id,
        function: old.function,
        entity: old.entity,
        args: each(old.args, datum),
        every: old.every,
        // Who scheduled a function was not saved, so that goes by the world.
        keeper: new::Keeper::Owner(old.entity),
        place: old.place,
    }
}

fn command(old: old::Command) -> new::Command {
    new::Command {
        pieces: each(old.pieces, |(text, value)| (text, value.map(datum))),
        place: old.place,
    }
}
