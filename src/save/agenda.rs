//! What is pending, in the order in which it was set.
//!
//! That order decides between things that fall due together, and a change of speed can bring any two
//! on different clocks together. Only where it can never matter is it left out: among one entity's
//! alarms, and between a `lasts` and anything else.

use super::radix;
use crate::run::View;
use crate::state::layout::TimerKind;
use crate::state::{Instance, StateAlarm, Waiting};

/// Alarms and jobs, each of which a `T` stands for.
pub(super) struct Agenda<T> {
    /// When each was set, and in the highest bit its `is_last`.
    ranks: Vec<u64>,
    items: Vec<Item<T>>,
}

struct Item<T> {
    /// The slot of the entity whose alarm it is, or 0 for a job.
    owner: u32,
    /// It follows all else that is due with it.
    is_last: bool,
    time: i64,
    what: T,
}

impl<T> Agenda<T> {
    #[inline(always)]
    pub fn new(
        view: View,
        of_alarm: impl Fn(StateAlarm, Instance) -> T,
        mut of_job: impl FnMut(&Waiting) -> T,
    ) -> Agenda<T> {
        let (timers, words) = (&view.state.timers, view.state.heap.words());
        let mut ranks = Vec::with_capacity(timers.most_pending());
        let mut items = Vec::with_capacity(timers.most_pending());
        timers.visit_alarms(
            view.layout,
            words,
            #[inline(always)]
            |alarm| {
                let site = &view.layout.timers[alarm.timer];
                let at = Instance::at(words, site.component, alarm.row);
                let is_last = site.kind == TimerKind::Expiry;
                ranks.push(u64::from(is_last) << 63 | alarm.number);
                items.push(Item {
                    owner: at.entity.slot(),
                    is_last,
                    time: alarm.due,
                    what: of_alarm(alarm, at),
                });
            },
        );
        timers.visit_jobs(
            #[inline(always)]
            |waiting| {
                ranks.push(waiting.number);
                items.push(Item {
                    owner: 0,
                    is_last: false,
                    time: waiting.due,
                    what: of_job(waiting),
                });
            },
        );
        Agenda { ranks, items }
    }

    /// Each with the time that it is due.
    pub fn in_order(&self) -> impl Iterator<Item = (i64, &T)> {
        let item = |position: u32| &self.items[position as usize];
        let is_one_run = |&a: &u32, &b: &u32| {
            let (a, b) = (item(a), item(b));
            a.owner == b.owner && a.owner != 0 && a.is_last == b.is_last
        };
        let mut order = radix::ascending(&self.ranks);
        // Most runs are of one, and need not be looked for one by one.
        let mut rest = &mut order[..];
        while let Some(first) = rest.windows(2).position(|it| is_one_run(&it[0], &it[1])) {
            let length = rest[first..]
                .chunk_by(is_one_run)
                .next()
                .map_or(0, <[u32]>::len);
            let (run, later) = rest[first..].split_at_mut(length);
            run.sort_by_key(|&position| item(position).time);
            rest = later;
        }
        order.into_iter().map(item).map(|it| (it.time, &it.what))
    }
}
