//! Scripts. To go on, one walks its tree from the top, and skips all that comes before its wait.

use std::ops::ControlFlow::Break;

use super::statements::{self, Jump, Scope, Stimulus};
use super::timers::{self, Task};
use super::transitions;
use super::values::{int, is_true};
use super::world::{At, Flow, World, contain};
use crate::differential::fact::Stage;
use crate::program::tree::Statement;
use crate::program::{Script, StateId, StateKind, Until, Wait};
use crate::value::Value;

/// A script that has started.
pub(super) struct Run {
    pub stage: Stage,
    /// All those of its block, in scope or not.
    pub locals: Vec<Value>,
}

/// A script that will go on when its entity settles.
pub(super) struct Ready {
    pub at: At,
    pub state: StateId,
    /// The telegram that it waited for, if any.
    pub heard: Stimulus,
}

pub(super) fn written<'p>(world: &World<'p>, at: At, state: StateId) -> Option<&'p Script> {
    world.program[at.component].state(state).script.as_ref()
}

pub(super) fn stage(world: &World, at: At, state: StateId) -> Option<Stage> {
    world[at].scripts.get(&state).map(|run| run.stage)
}

pub(super) fn has_ended(world: &World, at: At, state: StateId) -> bool {
    matches!(
        stage(world, at, state),
        Some(Stage::Finished | Stage::Failed)
    )
}

pub(super) fn make_ready(world: &mut World, at: At, state: StateId, heard: Stimulus) {
    let ready = Ready { at, state, heard };
    world[at.entity].inbox.scripts.push_back(ready);
}

/// The locals that are in scope at a wait.
pub(super) fn kept(run: &Run, wait: &Wait) -> Vec<Value> {
    let locals = wait.locals.iter();
    locals.map(|it| run.locals[it.id.index()].clone()).collect()
}

/// Whether a script is at a wait, and its condition holds. If that faults, the script fails.
pub(super) fn may_go_on(
    world: &mut World,
    at: At,
    state: StateId,
    position: usize,
    stimulus: &Stimulus,
) -> Flow<bool> {
    if stage(world, at, state) != Some(Stage::Waiting(position)) {
        return Ok(false);
    }
    let wait = &written(world, at, state).unwrap().waits[position];
    let Some(guard) = wait.guard else {
        return Ok(true);
    };
    let locals = kept(&world[at].scripts[&state], wait);
    let answer = contain(statements::run(world, guard, at.entity, stimulus, locals))?;
    if answer.is_none() {
        end(world, at, state, Stage::Failed);
    }
    Ok(answer.as_ref().is_some_and(is_true))
}

/// Runs a script until it has to wait, or ends.
pub(super) fn run(world: &mut World, ready: Ready) -> Flow {
    let (at, state, mut heard) = (ready.at, ready.state, ready.heard);
    let script = written(world, at, state).unwrap();
    loop {
        world.charge(1)?;
        let Some(Break(Jump::Wait(position, delay))) = go_on(world, at, state, &heard)? else {
            return Ok(());
        };
        heard = Stimulus::default();
        let wait = &script.waits[position];
        match wait.until {
            Until::Condition if may_go_on(world, at, state, position, &heard)? => continue,
            Until::Time => {
                let (task, delay) = (Task::Wait(at, state), int(&delay.unwrap()));
                if contain(timers::set(world, at.entity, task, delay, wait.span))?.is_none() {
                    end(world, at, state, Stage::Failed);
                }
            }
            Until::Condition | Until::Telegram(..) => {}
        }
        return Ok(());
    }
}

/// Runs a script to its next wait, and notes how far it has got. `None` is a fault.
fn go_on(
    world: &mut World,
    at: At,
    state: StateId,
    heard: &Stimulus,
) -> Flow<Option<statements::Progress>> {
    let block = &world.program[written(world, at, state).unwrap().block];
    let mut scope = Scope::new(block, heard, Vec::new());
    if let Some(Run {
        stage: Stage::Waiting(position),
        locals,
    }) = world[at].scripts.remove(&state)
    {
        (scope.sought, scope.locals) = (Some(position), locals);
    }
    let outcome = contain(statements::execute_as(world, at.entity, &mut scope))?;
    match outcome {
        Some(Break(Jump::Wait(position, _))) => {
            let (stage, locals) = (Stage::Waiting(position), scope.locals);
            world[at].scripts.insert(state, Run { stage, locals });
        }
        Some(_) => end(world, at, state, Stage::Finished),
        None => end(world, at, state, Stage::Failed),
    }
    Ok(outcome)
}

/// Whether a wait is among some statements, at any depth.
pub(super) fn has_wait(statements: &[Statement], sought: usize) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Wait(position, _) => *position == sought,
        Statement::While(_, body, _) => has_wait(body, sought),
        Statement::If(branches, otherwise) => {
            branches.iter().any(|it| has_wait(&it.1, sought)) || has_wait(otherwise, sought)
        }
        _ => false,
    })
}

/// Finishes a script's state. Only a parallel ancestor can be finished by that.
pub(super) fn end(world: &mut World, at: At, state: StateId, stage: Stage) {
    let (chart, locals) = (&world.program[at.component], Vec::new());
    world[at].scripts.insert(state, Run { stage, locals });
    world[at.entity].inbox.dones.push_back((at, state));
    let parent = chart.state(state).parent;
    let region = parent.filter(|&it| chart.state(it).kind != StateKind::Parallel);
    transitions::raise_done_above(world, at, region.unwrap_or(state));
}

/// Ends the script of a state that is being left, if it has one.
pub(super) fn cancel(world: &mut World, at: At, state: StateId) {
    if written(world, at, state).is_some() {
        world[at].scripts.remove(&state);
        let inbox = &mut world[at.entity].inbox;
        inbox.scripts.retain(|it| (it.at, it.state) != (at, state));
        inbox.dones.retain(|&done| done != (at, state));
    }
}
