//! What is pending, in the order in which it was set.
//!
//! That order decides between things that fall due together, and a change of speed can bring any two
//! on different clocks together. Only where it can never matter is it left out: among one entity's
//! alarms, and between a `lasts` and anything else.

use super::pool::Pool;
use crate::program::{Owner, Route};
use crate::run::{Pending, Task, View};
use crate::save::snapshot::{self, Alarm, Due, Keeper};
use crate::state::layout::{TimerKind, TimerSite};
use crate::state::{Instance, REAL_TIME, Waiting};
use crate::value::EntityRef;

enum What {
    Alarm(Instance, TimerSite),
    Job(Box<Waiting>),
}

struct Item {
    /// Whether it follows all else that is due with it, and when it was set.
    rank: (bool, u64),
    time: i64,
    what: What,
}

fn have_one_owner(a: &Item, b: &Item) -> bool {
    matches!((&a.what, &b.what), (What::Alarm(a, _), What::Alarm(b, _)) if a.entity == b.entity)
}

pub(super) fn capture(view: View, pool: &mut Pool) -> Vec<Due> {
    let alarms = view.state_timers(|_| true).map(|(alarm, at)| {
        let site = view.layout.timers[alarm.timer];
        Item {
            rank: (site.kind == TimerKind::Expiry, alarm.number),
            time: alarm.due,
            what: What::Alarm(at, site),
        }
    });
    let jobs = view.state.timers.jobs().map(|waiting| Item {
        rank: (false, waiting.number),
        time: waiting.due,
        what: What::Job(Box::new(waiting)),
    });
    let mut all: Vec<Item> = alarms.chain(jobs).collect();
    all.sort_unstable_by_key(|item| item.rank);
    for run in all.chunk_by_mut(|a, b| a.rank.0 == b.rank.0 && have_one_owner(a, b)) {
        run.sort_by_key(|item| item.time);
    }
    let living = view.state.timers.living_keepers(&view.state.entities);
    let due = |Item { time, what, .. }| {
        let task = match what {
            What::Alarm(at, site) => alarm(pool, at, site),
            What::Job(waiting) => {
                let pending = view.pending(&waiting, &mut pool.exporter);
                job(pool, &pending, living(waiting.keeper))
            }
        };
        Due { time, task }
    };
    all.into_iter().map(due).collect()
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
