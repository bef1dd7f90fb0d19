//! The one queue of delayed telegrams, scheduled calls and state timers.

use std::collections::{BTreeMap, BTreeSet};

use super::wheel::{Entry, Wheel};
use super::{Dispatch, Parcel, Store};
use crate::diagnostic::Span;
use crate::program::Column;
use crate::run::{Cause, Layout};
use crate::value::{EntityRef, FunctionId, Value};

/// Entries that the wheel may hold before cancelled ones are first swept out.
const FIRST_SWEEP: usize = 1024;
/// The `timer` of an alarm that stands for a [`Pending`].
const PENDING: u32 = u32::MAX;

/// What the wheel holds: a state's timer and a row, or `PENDING` and a place in `pending`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Alarm {
    timer: u32,
    place: u32,
}

/// A scheduled call.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    /// `None` for `print`.
    pub function: Option<FunctionId>,
    /// Whose method it is, or `NONE`.
    pub entity: EntityRef,
    pub args: Vec<Value>,
    pub every: Option<i64>,
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Task {
    Telegram(Dispatch),
    Call(Call),
}

/// Something that has a timer ID.
#[derive(Clone, Debug)]
pub(crate) struct Pending {
    pub id: u64,
    pub due: i64,
    /// Orders it among things that are due at the same time.
    pub number: u64,
    pub task: Task,
}

/// What has come due.
pub(crate) enum Due {
    /// An entry of [`Layout::timers`], for a row.
    StateTimer {
        timer: usize,
        row: u32,
        due: i64,
    },
    Task(Task),
}

#[derive(Debug, Default)]
pub(crate) struct Agenda {
    wheel: Wheel<Alarm>,
    parcels: Wheel<Parcel>,
    pending: Vec<Option<Pending>>,
    free: Vec<u32>,
    /// Most telegrams' timers are thrown away, and those are left out.
    by_id: BTreeMap<u64, u32>,
    /// None with an ID up to this one is left out.
    indexed_through: u64,
    /// The scheduled calls of each entity's methods.
    by_entity: BTreeSet<(EntityRef, u64)>,
    /// How many things have been set, and how many timer IDs given.
    pub numbers: u64,
    pub ids: u64,
    /// The wheel's size after the last sweep.
    swept: usize,
}

impl Agenda {
    pub const BYTES_PER_TIMER: usize = size_of::<Entry<Alarm>>();
    pub const BYTES_PER_TASK: usize = size_of::<Entry<Alarm>>() + size_of::<Pending>();

    /// An empty one, in a later frame.
    pub fn at(frame: u64, ids: u64) -> Agenda {
        Agenda {
            wheel: Wheel::at(frame),
            parcels: Wheel::at(frame),
            ids,
            ..Agenda::default()
        }
    }

    #[inline(always)]
    fn set(&mut self, due: i64, item: Alarm) -> u64 {
        let number = self.numbers;
        self.numbers += 1;
        self.wheel.push(Entry { due, number, item });
        number
    }

    /// Sets a state's timer. It stays set while its ticket is not above its number.
    #[inline]
    pub fn arm(&mut self, timer: usize, row: u32, due: i64) {
        self.set(
            due,
            Alarm {
                timer: timer as u32,
                place: row,
            },
        );
    }

    /// Sets a task, and gives its timer ID. With `indexed` that can be looked up at once.
    #[inline]
    pub fn add(&mut self, task: Task, due: i64, indexed: bool) -> u64 {
        self.ids += 1;
        self.restore(self.ids, task, due, indexed);
        self.ids
    }

    /// Sets a task that has its timer ID.
    #[inline]
    pub fn restore(&mut self, id: u64, task: Task, due: i64, indexed: bool) {
        let number = self.numbers;
        self.numbers += 1;
        if let (Task::Telegram(dispatch), false) = (&task, indexed)
            && let Some(parcel) = Parcel::of(dispatch)
        {
            let item = Parcel { id, ..parcel };
            return self.parcels.push(Entry { due, number, item });
        }
        self.insert(
            Pending {
                id,
                due,
                number,
                task,
            },
            indexed,
        );
    }

    /// Sets a parcel for a later frame.
    #[inline(always)]
    pub fn post(&mut self, mut parcel: Parcel, due: i64) {
        let number = self.numbers;
        (self.ids, self.numbers) = (self.ids + 1, number + 1);
        parcel.id = self.ids;
        *self.parcels.make_room(due, number) = parcel;
    }

    /// Sets what already has its ID and number.
    fn insert(&mut self, pending: Pending, indexed: bool) {
        let place = self.free.pop().unwrap_or_else(|| {
            self.pending.push(None);
            self.free.reserve(self.pending.len());
            self.pending.len() as u32 - 1
        });
        let owner = pending.task.owner();
        let indexed = indexed || owner.is_some();
        if indexed {
            self.by_id.insert(pending.id, place);
            self.by_entity
                .extend(owner.map(|entity| (entity, pending.id)));
        }
        self.wheel.push(Entry {
            due: pending.due,
            number: pending.number,
            item: Alarm {
                timer: PENDING,
                place,
            },
        });
        self.pending[place as usize] = Some(pending);
    }

    #[inline]
    fn take(&mut self, place: u32) -> Option<Task> {
        let pending = self.pending[place as usize].take()?;
        self.free.push(place);
        self.by_id.remove(&pending.id);
        if let Some(entity) = pending.task.owner() {
            self.by_entity.remove(&(entity, pending.id));
        }
        Some(pending.task)
    }

    /// Makes an ID from outside the world known to [`Agenda::get`], if it is pending.
    pub fn index(&mut self, id: u64) {
        if id <= self.indexed_through || self.by_id.contains_key(&id) {
            return;
        }
        // Whoever asks for one has been scanning, and is likely to ask for more.
        self.indexed_through = self.ids;
        for (place, pending) in (0..).zip(&self.pending) {
            self.by_id
                .extend(pending.as_ref().map(|pending| (pending.id, place)));
        }
        let mut unpacked = Vec::new();
        self.parcels.for_each_mut(|entry| {
            unpacked.extend(unpack(entry));
            entry.item.id = 0;
        });
        unpacked
            .into_iter()
            .for_each(|pending| self.insert(pending, true));
    }

    /// Does [`Agenda::index`] for every timer in a value.
    pub fn index_within(&mut self, value: &Value) {
        match value {
            Value::Timer(0) => {}
            Value::Timer(id) => self.index(*id),
            _ => value
                .elements()
                .for_each(|element| self.index_within(element)),
        }
    }

    pub fn get(&self, id: u64) -> Option<&Pending> {
        self.pending[*self.by_id.get(&id)? as usize].as_ref()
    }

    /// Gives whether it was pending.
    pub fn cancel(&mut self, id: u64) -> bool {
        self.by_id
            .get(&id)
            .copied()
            .and_then(|place| self.take(place))
            .is_some()
    }

    /// Cancels the scheduled calls of an entity's methods: all, or those of one component.
    pub fn cancel_calls(&mut self, entity: EntityRef, chosen: impl Fn(FunctionId) -> bool) {
        let ids = self
            .by_entity
            .range((entity, 0)..=(entity, u64::MAX))
            .map(|call| call.1);
        let is_chosen = |id: &u64| match self.get(*id).map(|pending| &pending.task) {
            Some(Task::Call(call)) => call.function.is_some_and(&chosen),
            _ => false,
        };
        for id in ids.filter(is_chosen).collect::<Vec<u64>>() {
            self.cancel(id);
        }
    }

    /// Delayed telegrams and scheduled calls, in no particular order.
    pub fn tasks(&self) -> impl Iterator<Item = Pending> {
        let parcels = self.parcels.iter().filter_map(unpack);
        self.pending.iter().flatten().cloned().chain(parcels)
    }

    /// The same, in the order that they will happen.
    pub fn tasks_in_order(&self) -> Vec<Pending> {
        let mut tasks: Vec<Pending> = self.tasks().collect();
        tasks.sort_unstable_by_key(|pending| (pending.due, pending.number));
        tasks
    }

    /// The state timers that are set, as timer, row, due time and number, in no particular order.
    pub fn state_timers(
        &self,
        layout: &Layout,
        store: &Store,
    ) -> impl Iterator<Item = (usize, u32, i64, u64)> {
        self.some_state_timers(layout, store, |_, _| true)
    }

    /// The same, of the timers and rows that are wanted. The others cost next to nothing.
    pub fn some_state_timers(
        &self,
        layout: &Layout,
        store: &Store,
        is_wanted: impl Fn(usize, u32) -> bool,
    ) -> impl Iterator<Item = (usize, u32, i64, u64)> {
        let timers = self.wheel.iter().filter(move |entry| {
            let Alarm { timer, place } = entry.item;
            timer != PENDING && is_wanted(timer as usize, place)
        });
        timers
            .filter(|entry| is_set(entry, &self.pending, layout, store))
            .map(|entry| {
                (
                    entry.item.timer as usize,
                    entry.item.place,
                    entry.due,
                    entry.number,
                )
            })
    }

    pub fn is_empty(&self, layout: &Layout, store: &Store) -> bool {
        self.pending.len() == self.free.len()
            && self.parcels.iter().all(|entry| entry.item.id == 0)
            && self.state_timers(layout, store).next().is_none()
    }

    /// Spares a sweep of entries that are known to be set.
    pub fn note_all_set(&mut self) {
        self.swept = self.wheel.len();
    }

    /// Moves on one frame, and sweeps out cancelled entries if they may be half of all.
    pub fn advance(&mut self, layout: &Layout, store: &Store) {
        self.swept = self.swept.min(self.wheel.len());
        if self.wheel.len() > 2 * self.swept + FIRST_SWEEP {
            self.wheel
                .retain(|entry| is_set(entry, &self.pending, layout, store));
            self.swept = self.wheel.len();
        }
        self.wheel.advance();
        self.parcels.advance();
    }

    #[inline(always)]
    pub fn is_parcel_next(&self) -> bool {
        self.parcels.len() > 0
            && self.parcels.peek().is_some_and(|parcel| {
                let other = self.wheel.peek();
                other.is_none_or(|other| parcel.place_in_line() < other.place_in_line())
            })
    }

    /// Takes the parcels that are due next, up to one whose message is watched.
    pub fn take_parcels(&mut self, watched: &[bool], most: usize, into: &mut Vec<Parcel>) {
        let bound = self
            .wheel
            .peek()
            .map_or((i64::MAX, u64::MAX), Entry::place_in_line);
        let is_next = |entry: &&Entry<Parcel>| {
            entry.place_in_line() < bound
                && entry.item.id != 0
                && !watched[entry.item.message.index()]
        };
        loop {
            let upcoming = self.parcels.upcoming();
            let count = upcoming
                .iter()
                .take(most - into.len())
                .take_while(is_next)
                .count();
            if count == 0 {
                return;
            }
            into.extend(upcoming[..count].iter().map(|entry| entry.item));
            self.parcels.skip(count);
        }
    }

    /// The state timers among the next few things that are due, as timer and row.
    #[inline]
    pub fn upcoming_timers(&self, most: usize) -> impl Iterator<Item = (usize, u32)> + Clone {
        let alarms = self
            .wheel
            .upcoming()
            .iter()
            .take(most)
            .map(|entry| entry.item);
        alarms
            .filter(|alarm| alarm.timer != PENDING)
            .map(|alarm| (alarm.timer as usize, alarm.place))
    }

    /// The next thing that is due in this frame. A repeating call is set again first.
    #[inline]
    pub fn next_due(&mut self, layout: &Layout, store: &Store) -> Option<Due> {
        let entry = loop {
            if self.is_parcel_next() {
                if let Some(pending) = unpack(&self.parcels.pop()?) {
                    return Some(Due::Task(pending.task));
                }
                continue;
            }
            let entry = self.wheel.pop()?;
            if is_set(&entry, &self.pending, layout, store) {
                break entry;
            }
        };
        let Alarm { timer, place } = entry.item;
        if timer != PENDING {
            return Some(Due::StateTimer {
                timer: timer as usize,
                row: place,
                due: entry.due,
            });
        }
        let pending = self.pending[place as usize].as_mut()?;
        let Task::Call(Call {
            every: Some(period),
            ..
        }) = pending.task
        else {
            return self.take(place).map(Due::Task);
        };
        pending.due = pending.due.saturating_add(period);
        pending.number = self.numbers;
        let (due, task) = (pending.due, pending.task.clone());
        self.set(due, entry.item);
        Some(Due::Task(task))
    }

    pub(super) fn bytes(&self) -> usize {
        self.parcels.len() * size_of::<Entry<Parcel>>()
            + self.wheel.len() * Agenda::BYTES_PER_TIMER
            + size_of_val(self.pending.as_slice())
    }
}

/// A parcel in the general form, unless it has been moved out.
#[inline]
fn unpack(entry: &Entry<Parcel>) -> Option<Pending> {
    (entry.item.id != 0).then(|| Pending {
        id: entry.item.id,
        due: entry.due,
        number: entry.number,
        task: Task::Telegram(entry.item.dispatch()),
    })
}

#[inline]
fn is_set(
    entry: &Entry<Alarm>,
    pending: &[Option<Pending>],
    layout: &Layout,
    store: &Store,
) -> bool {
    let Alarm { timer, place } = entry.item;
    match layout.timers.get(timer as usize) {
        Some(site) => !store.word(site.ticket, place) <= entry.number,
        None => pending[place as usize]
            .as_ref()
            .is_some_and(|task| task.number == entry.number),
    }
}

impl Store {
    /// Keeps a state's timers set if they are numbered from `first` on. `None` cancels all.
    ///
    /// The ticket is stored inverted, so that a new row's zero cancels its last owner's timers.
    #[inline]
    pub fn set_ticket(&mut self, ticket: Column, row: u32, first: Option<u64>) {
        *self.word_mut(ticket, row) = !first.unwrap_or(u64::MAX);
    }
}

impl Task {
    /// The entity whose method is to be called.
    fn owner(&self) -> Option<EntityRef> {
        match self {
            Task::Call(call) if call.entity != EntityRef::NONE => Some(call.entity),
            _ => None,
        }
    }
}
