//! Telling which of a state's timers each saved one is. They have no names, only their durations.

use crate::program::{Component, Program, StateId};
use crate::save::snapshot;
use crate::value::Clock;

/// What has become of a saved timer. The number is a position among its state's timers.
#[derive(Clone, Copy)]
pub(in crate::save) enum Timer {
    Kept(usize),
    /// It has another duration.
    Edited(usize),
    Gone,
}

pub(in crate::save) struct Timers {
    /// In the order of the saved ones.
    pub fates: Vec<Timer>,
    /// For each saved state, those of its successor's timers that it did not have.
    pub gained: Vec<Vec<usize>>,
}

struct Candidate<'a> {
    at: usize,
    repeats: bool,
    key: &'a str,
    /// In a unit that both tick rates share.
    duration: Option<i128>,
}

/// The timers of a saved state and of its successor that have not been paired yet.
struct Pairing<'a> {
    old: Vec<Candidate<'a>>,
    new: Vec<Candidate<'a>>,
    fates: &'a mut [Timer],
}

fn scaled(duration: Option<i64>, other: Clock) -> Option<i128> {
    Some(i128::from(duration?) * i128::from(other.tick_rate))
}

fn letters(key: &str) -> impl Iterator<Item = char> {
    key.chars().filter(|letter| !letter.is_whitespace())
}

impl Timers {
    pub fn new(
        (old, clock): (&snapshot::Component, Clock),
        (new, program): (&Component, &Program),
        states: &[Option<StateId>],
    ) -> Timers {
        let mut by_state: Vec<Vec<Candidate>> = states.iter().map(|_| Vec::new()).collect();
        for (at, timer) in old.timers.iter().enumerate() {
            by_state[timer.state as usize].push(Candidate {
                at,
                repeats: timer.repeats,
                key: &timer.key,
                duration: scaled(timer.duration, program.clock),
            });
        }
        let mut fates = vec![Timer::Gone; old.timers.len()];
        let gained = by_state.into_iter().zip(states).map(|(old, state)| {
            let timers = state.iter().flat_map(|&id| &new.state(id).timers);
            let new = timers.enumerate().map(|(at, timer)| Candidate {
                at,
                repeats: timer.repeats,
                key: &timer.key,
                duration: scaled(timer.known_duration(program), clock),
            });
            let (new, fates) = (new.collect(), &mut fates);
            Pairing { old, new, fates }.finish()
        });
        Timers {
            gained: gained.collect(),
            fates,
        }
    }
}

impl Pairing<'_> {
    /// Gives the new timers that are left over.
    fn finish(mut self) -> Vec<usize> {
        self.pair(Timer::Kept, |old, new| old.key == new.key);
        self.pair(Timer::Kept, |old, new| {
            old.duration.is_some() && old.duration == new.duration
                || letters(old.key).eq(letters(new.key))
        });
        // An edited `every` is simply a new one, but an `after` must remember that it has fired.
        let (repeating, once): (Vec<_>, _) = self.new.drain(..).partition(|timer| timer.repeats);
        self.new = once;
        self.old.retain(|timer| !timer.repeats);
        if self.old.len() != self.new.len() {
            self.pair_nearest();
        }
        self.pair(Timer::Edited, |_, _| true);
        self.new.extend(repeating);
        self.new.iter().map(|timer| timer.at).collect()
    }

    /// Pairs timers of one kind, in written order.
    fn pair(&mut self, fate: fn(usize) -> Timer, is_pair: fn(&Candidate, &Candidate) -> bool) {
        self.old.retain(|old| {
            let mut candidates = self.new.iter();
            let found = candidates.position(|new| old.repeats == new.repeats && is_pair(old, new));
            if let Some(found) = found {
                self.fates[old.at] = fate(self.new.remove(found).at);
            }
            found.is_none()
        });
    }

    /// Where timers have come or gone too, the edited ones are taken to be those that changed least.
    fn pair_nearest(&mut self) {
        let known = |timers: &[Candidate], is_new: bool| -> Vec<(i128, bool, usize)> {
            let point = |timer: &Candidate| Some((timer.duration?, is_new, timer.at));
            timers.iter().filter_map(point).collect()
        };
        let mut line = [known(&self.old, false), known(&self.new, true)].concat();
        line.sort_unstable();
        // The nearest two are always neighbours.
        while let Some(at) = (1..line.len())
            .filter(|&at| line[at - 1].1 != line[at].1)
            .min_by_key(|&at| line[at].0 - line[at - 1].0)
        {
            let (later, earlier) = (line.remove(at), line.remove(at - 1));
            let (old, new) = match later.1 {
                true => (earlier.2, later.2),
                false => (later.2, earlier.2),
            };
            self.fates[old] = Timer::Edited(new);
            self.old.retain(|timer| timer.at != old);
            self.new.retain(|timer| timer.at != new);
        }
    }
}
