//! Comparing runs: each variant of the engine with the plain one, and all with the reference.

use std::fmt::Debug;

use super::engine::{self, Observation, Variant};
use super::fact::{Event, Frame};
use super::{is_large, reference};
use crate::api::World;
use crate::diagnostic::Location;
use crate::limits::Limits;

/// The engine and the reference count steps differently, but by less than this factor.
const MARGIN: u64 = 10;
/// The reference is slow, so it follows a world only until a frame takes more steps than this.
const PATIENCE: u64 = 20_000;
/// Walking the tree takes far more stack than the engine does.
const REFERENCE_STACK: usize = 256 << 20;

type Runs<'p> = [(Variant, Vec<Observation<'p>>); Variant::ALL.len()];

/// What runs agreed on.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Agreement {
    /// Whether the reference followed the world to the end.
    pub has_reference: bool,
    /// The frame in which they halted.
    pub halt: Option<u64>,
}

/// Runs frame 0 and some more in every way, and describes the first difference.
pub(super) fn compare(world: &World, frames: u64) -> Result<Agreement, String> {
    if is_large(world) || !reference::can_run(&world.program) {
        let halt = halt(&run_engines(world, frames)?);
        return Ok(Agreement {
            has_reference: false,
            halt,
        });
    }
    let limited = within_patience(world);
    let runs = run_engines(&limited, frames)?;
    let wanted = run_reference(&limited, halt(&runs).unwrap_or(frames));
    for (variant, run) in &runs {
        against_reference(&limited, &wanted, run)
            .map_err(|why| format!("reference and {variant:?}, {why}"))?;
    }
    let mut agreement = Agreement {
        has_reference: true,
        halt: halt(&runs),
    };
    if agreement.halt.is_some() && limited.limits != world.limits {
        let halt = halt(&run_engines(world, frames)?);
        agreement = Agreement {
            has_reference: halt == agreement.halt,
            halt,
        };
    }
    Ok(agreement)
}

/// Compares only the interpreter with the reference, which saves the time of compiling.
pub(super) fn compare_interpreter(world: &World, frames: u64) -> Result<(), String> {
    let world = &within_patience(world);
    let run = engine::run(
        world,
        &mut engine::configure(world, Variant::Plain),
        0..=frames,
    );
    counts_hold(&run)?;
    let reached = run.last().map_or(frames, |it| it.number);
    match reference::can_run(&world.program) {
        true => against_reference(world, &run_reference(world, reached), &run),
        false => Ok(()),
    }
}

fn within_patience(world: &World) -> World {
    let mut limited = world.clone();
    if world.limits.steps > PATIENCE {
        (limited.limits.steps, limited.limits.steps_per_entity) = (PATIENCE, 0);
    }
    limited
}

fn counts_hold(run: &[Observation]) -> Result<(), String> {
    match run.iter().find(|it| !it.miscounted.is_empty()) {
        Some(it) => Err(format!(
            "frame {}: miscounted {:?}",
            it.number, it.miscounted
        )),
        None => Ok(()),
    }
}

/// Runs each variant, and checks that they agree.
fn run_engines(world: &World, frames: u64) -> Result<Runs<'_>, String> {
    let run = |variant| engine::run(world, &mut engine::configure(world, variant), 0..=frames);
    let runs = Variant::ALL.map(|variant| (variant, run(variant)));
    for (variant, run) in &runs {
        counts_hold(run).map_err(|why| format!("{variant:?}, {why}"))?;
    }
    let (first, wanted) = &runs[0];
    for (variant, run) in &runs[1..] {
        between_engines(world, wanted, run)
            .map_err(|why| format!("{first:?} and {variant:?}, {why}"))?;
    }
    let [plain, traced, native, traced_native] = &runs;
    for ((first, wanted), (second, run)) in [(plain, native), (traced, traced_native)] {
        for (a, b) in wanted.iter().zip(run) {
            same(&a.details, &b.details)
                .map_err(|why| format!("{first:?} and {second:?}, frame {}: {why}", a.number))?;
        }
    }
    Ok(runs)
}

fn halt([(_, run), ..]: &Runs) -> Option<u64> {
    let halted = run.iter().find(|it| it.frame.state.is_none());
    halted.map(|it| it.number)
}

/// It halts only when it is far beyond the limit on steps.
fn run_reference(world: &World, frames: u64) -> Vec<(Frame<'_>, u64)> {
    let limits = Limits {
        steps: world.limits.steps * MARGIN,
        steps_per_entity: world.limits.steps_per_entity * MARGIN,
        ..world.limits
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(REFERENCE_STACK);
        let run = thread.spawn_scoped(scope, || reference::run(&world.program, limits, frames));
        run.unwrap().join().unwrap()
    })
}

/// Runs of the engine must halt in the same frame, though not at the same point in it.
pub(super) fn between_engines(
    world: &World,
    first: &[Observation],
    second: &[Observation],
) -> Result<(), String> {
    for (a, b) in first.iter().zip(second) {
        same(&[a.number], &[b.number])?;
        let outcome = same_frame(world, &a.frame, &b.frame).and_then(|()| match a.hash {
            Some(_) => same(&a.output, &b.output).and(same(&[a.hash], &[b.hash])),
            None => Ok(()),
        });
        outcome.map_err(|why| format!("frame {}: {why}", a.number))?;
    }
    same(&[first.len()], &[second.len()])
}

fn against_reference(
    world: &World,
    wanted: &[(Frame, u64)],
    run: &[Observation],
) -> Result<(), String> {
    for ((wanted, steps), got) in wanted.iter().zip(run) {
        let is_near_limit = steps * MARGIN > world.limits.steps;
        let outcome = match got.frame.state {
            None if is_near_limit => same_start(world, &wanted.events, &got.frame.events),
            _ => same_frame(world, wanted, &got.frame),
        };
        outcome.map_err(|why| format!("frame {}, of {steps} steps: {why}", got.number))?;
    }
    Ok(())
}

fn same_frame(world: &World, a: &Frame, b: &Frame) -> Result<(), String> {
    same_start(world, &a.events, &b.events)?;
    match (&a.state, &b.state) {
        (Some(first), Some(second)) => {
            same(&a.events, &b.events)
                .map_err(|why| with_places(world, why, &a.events, &b.events))?;
            same(first, second)
        }
        (None, None) => Ok(()),
        (None, Some(_)) => Err("only the first halts".to_owned()),
        (Some(_), None) => Err("only the second halts".to_owned()),
    }
}

/// Compares events as far as both runs got.
fn same_start(world: &World, a: &[Event], b: &[Event]) -> Result<(), String> {
    let length = a.len().min(b.len());
    same(&a[..length], &b[..length]).map_err(|why| with_places(world, why, a, b))
}

/// Adds where the first events that differ were written, if they are faults.
fn with_places(world: &World, mut why: String, a: &[Event], b: &[Event]) -> String {
    let position = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    for events in [a, b] {
        if let Some(&Event::Fault(span, _)) = events.get(position) {
            let sources = &world.program.sources;
            why += &format!("\n{}: {}", Location::new(sources, span), sources.text(span));
        }
    }
    why
}

fn same<T: Debug + PartialEq>(a: &[T], b: &[T]) -> Result<(), String> {
    match (0..a.len().max(b.len())).find(|&at| a.get(at) != b.get(at)) {
        Some(at) => Err(format!("\n{:?}\n{:?}", a.get(at), b.get(at))),
        None => Ok(()),
    }
}
