//! Timers, delayed telegrams and scheduled calls.

use super::pool::Pool;
use crate::program::{Owner, Route};
use crate::run::{Pending, Task, View};
use crate::save::agenda::Agenda;
use crate::save::snapshot::{self, Alarm, Due, Keeper};
use crate::state::layout::{TimerKind, TimerSite};
use crate::state::{Instance, REAL_TIME, Waiting};
use crate::value::EntityRef;

enum What {
    Alarm(Instance, TimerSite),
    Job(Box<Waiting>),
}

pub(super) fn capture(view: View, pool: &mut Pool) -> Vec<Due> {
    let agenda = Agenda::new(
        view,
        |alarm, at| What::Alarm(at, view.layout.timers[alarm.timer]),
        |waiting| What::Job(Box::new(waiting.clone())),
    );
    let living = view.state.timers.living_keepers(&view.state.entities);
    let due = |(time, what): (i64, &What)| {
        let task = match what {
            What::Alarm(at, site) => alarm(pool, *at, *site),
            What::Job(waiting) => {
                let pending = view.pending(waiting, &mut pool.exporter);
                job(pool, &pending, living(waiting.keeper))
            }
        };
        Due { time, task }
    };
    agenda.in_order().map(due).collect()
}

fn alarm(pool: &mut Pool, at: Instance, site: TimerSite) -> snapshot::Task {
    let (catalog, owner) = (&mut pool.catalog, at.component);
    let alarm = match site.kind {
        TimerKind::Handlers(index) => Alarm::StateTimer(catalog.timer(owner, site.state, index)),
        TimerKind::Retry(index) => Alarm::Retry(catalog.timer(owner, site.state, index)),
        TimerKind::Wait => Alarm::Wait(catalog.state(owner, site.state)),
        TimerKind::Expiry => Alarm::Expiry,
    };
    snapshot::Task::Alarm {
        component: catalog.component(owner),
        entity: pool.who(at.entity),
        alarm,
    }
}

fn job(pool: &mut Pool, pending: &Pending, keeper: EntityRef) -> snapshot::Task {
    let keeper = match keeper {
        REAL_TIME => Keeper::RealTime,
        entity => Keeper::Owner(pool.who(entity)),
    };
    match &pending.task {
        Task::Call(call) => snapshot::Task::Call(Box::new(snapshot::Call {
            id: pending.id,
            function: call.function.map(|id| pool.catalog.function(id)),
            entity: pool.who(call.entity),
            args: call.args.iter().map(|arg| pool.datum(arg)).collect(),
            every: call.every,
            keeper,
            place: pool.place(call.span),
        })),
        Task::Telegram(telegram) => snapshot::Task::Telegram(Box::new(snapshot::Telegram {
            id: pending.id,
            message: pool.catalog.message(telegram.message),
            fields: pool.fields(Owner::Message(telegram.message), &telegram.payload),
            sender: pool.who(telegram.sender),
            route: match telegram.route {
                Route::Direct(to) => snapshot::Route::Direct(pool.who(to)),
                Route::Broadcast => snapshot::Route::Broadcast,
                Route::Notify => snapshot::Route::Notify,
                Route::Cascade(top) => snapshot::Route::Cascade(pool.who(top)),
            },
            receipt: telegram.receipt,
            keeper,
            place: pool.place(telegram.span),
        })),
    }
}
