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
use crate::state::{Instance, REAL_TIME, StateAlarm, Waiting};
use crate::value::EntityRef;

enum What {
    Alarm(Instance, TimerSite),
    Job(Box<Waiting>),
}

/// Something pending, with what decides its place.
pub(in crate::save) struct Item<T> {
    /// When it was set. The highest bit says that it follows all else that is due with it.
    rank: u64,
    /// Whose alarm it is, or `NONE` for a job.
    owner: EntityRef,
    pub time: i64,
    pub what: T,
}

impl<T> Item<T> {
    const LAST: u64 = 1 << 63;

    #[inline]
    pub fn alarm(view: View, alarm: StateAlarm, at: Instance, what: T) -> Item<T> {
        let is_last = view.layout.timers[alarm.timer].kind == TimerKind::Expiry;
        Item {
            rank: alarm.number | if is_last { Self::LAST } else { 0 },
            owner: at.entity,
            time: alarm.due,
            what,
        }
    }

    #[inline]
    pub fn job(number: u64, time: i64, what: T) -> Item<T> {
        Item {
            rank: number,
            owner: EntityRef::NONE,
            time,
            what,
        }
    }

    fn is_in_run_with(&self, next: &Item<T>) -> bool {
        let is_same_sort = (self.rank ^ next.rank) & Self::LAST == 0;
        self.owner == next.owner && self.owner != EntityRef::NONE && is_same_sort
    }
}

pub(in crate::save) fn put_in_order<T>(all: &mut [Item<T>]) {
    all.sort_unstable_by_key(|item| item.rank);
    for run in all.chunk_by_mut(Item::is_in_run_with) {
        run.sort_by_key(|item| item.time);
    }
}

pub(super) fn capture(view: View, pool: &mut Pool) -> Vec<Due> {
    let alarms = view.state_timers(|_| true).map(|(alarm, at)| {
        let site = view.layout.timers[alarm.timer];
        Item::alarm(view, alarm, at, What::Alarm(at, site))
    });
    let jobs = view.state.timers.jobs();
    let jobs = jobs.map(|it| Item::job(it.number, it.due, What::Job(Box::new(it))));
    let mut all: Vec<Item<What>> = alarms.chain(jobs).collect();
    put_in_order(&mut all);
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
