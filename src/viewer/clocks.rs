//! Noting clocks. One that runs evenly needs a single entry, however long the run.

use super::recording::{Clock, Countdown, Track};
use crate::run::View;
use crate::value::EntityRef;

/// Roughly what an entry takes in the page.
const BYTES_EACH: usize = 60;

/// Adds a value, unless the last entry foretells it. Gives the bytes that this takes.
fn extend<T: Copy + PartialEq>(
    track: &mut Track<T>,
    (frame, value): (u64, T),
    advanced: impl Fn(T, i64) -> T,
) -> usize {
    let foretold = |&(since, last): &(u64, T)| advanced(last, (frame - since) as i64);
    if track.last().map(foretold) == Some(value) {
        return 0;
    }
    track.push((frame, value));
    BYTES_EACH
}

/// For an entity, or with `NONE` the world.
pub(super) fn note_clock(view: View, entity: EntityRef, track: &mut Track<Clock>) -> usize {
    let (speed, paused) = view.state.speed_of(entity);
    let clock = Clock {
        time: view.state.time_of(entity),
        rate: view.state.next_rate(entity),
        speed,
        paused,
    };
    extend(track, (view.state.frame(), clock), |last, frames| Clock {
        time: last.time.saturating_add(last.rate.saturating_mul(frames)),
        ..last
    })
}

/// For something that is due at a time on the clock of a keeper.
pub(super) fn note_countdown(
    view: View,
    (due, keeper): (i64, EntityRef),
    track: &mut Track<Countdown>,
) -> usize {
    let countdown = Countdown {
        left: due.saturating_sub(view.state.time_of(keeper)),
        rate: view.state.next_rate(keeper),
    };
    extend(track, (view.state.frame(), countdown), |last, frames| {
        Countdown {
            left: last.left.saturating_sub(last.rate.saturating_mul(frames)),
            ..last
        }
    })
}
