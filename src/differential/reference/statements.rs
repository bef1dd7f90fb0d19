//! Running blocks, statements and calls.

use std::ops::ControlFlow::{self, Break, Continue};

use super::expressions::{evaluate, holds};
use super::values::{Fields, int};
use super::world::{At, Flow, World, contain};
use super::{places, scripts, turns};
use crate::diagnostic::Span;
use crate::program::tree::{Loop, Source, Statement};
use crate::program::{Block, BlockId, Hook};
use crate::value::{EntityRef, FunctionId, Value};

/// What a handler sees as `sender` or `listener`, and as `msg`.
#[derive(Clone, Default)]
pub(super) struct Stimulus {
    pub sender: EntityRef,
    pub fields: Fields,
}

/// One running block.
pub(super) struct Scope<'a> {
    pub block: &'a Block,
    pub stimulus: &'a Stimulus,
    pub locals: Vec<Value>,
    /// What the place of a compound assignment holds.
    pub current: Value,
    /// The wait that a script is going on from, until that has been found.
    pub sought: Option<usize>,
}

impl<'a> Scope<'a> {
    pub fn new(block: &'a Block, stimulus: &'a Stimulus, mut locals: Vec<Value>) -> Scope<'a> {
        locals.resize(block.body.locals.len(), Value::default());
        Scope {
            block,
            stimulus,
            locals,
            current: Value::default(),
            sought: None,
        }
    }
}

/// Why statements were left before their end.
pub(super) enum Jump {
    Return(Value),
    OutOfLoop,
    ToNextRound,
    /// With the duration, if it is for one.
    Wait(usize, Option<Value>),
}

pub(super) type Progress = ControlFlow<Jump>;
type Outcome = Flow<Progress>;

/// Runs a block with an entity as its `self`.
pub(super) fn run(
    world: &mut World,
    block: BlockId,
    this: EntityRef,
    stimulus: &Stimulus,
    locals: Vec<Value>,
) -> Flow<Value> {
    let mut scope = Scope::new(&world.program[block], stimulus, locals);
    match execute_as(world, this, &mut scope)? {
        Break(Jump::Return(value)) => Ok(value),
        _ => Ok(Value::default()),
    }
}

pub(super) fn execute_as(world: &mut World, this: EntityRef, scope: &mut Scope) -> Outcome {
    let outer = std::mem::replace(&mut world.this, this);
    let outcome = execute_all(world, scope, &scope.block.body.statements);
    world.this = outer;
    outcome
}

/// Runs a handler's actions, if it has any. A fault ends only them.
pub(super) fn react(
    world: &mut World,
    block: Option<BlockId>,
    at: At,
    stimulus: &Stimulus,
) -> Flow {
    if let Some(block) = block {
        contain(run(world, block, at.entity, stimulus, Vec::new()))?;
    }
    Ok(())
}

/// As [`react`], for each block of a hook. They see no telegram.
pub(super) fn act(world: &mut World, hook: Hook, at: At) -> Flow {
    hook.blocks()
        .try_for_each(|block| react(world, Some(block), at, &Stimulus::default()))
}

/// Calls a function, or an entity's method.
pub(super) fn call(
    world: &mut World,
    id: FunctionId,
    entity: EntityRef,
    args: Vec<Value>,
    span: Span,
) -> Flow<Value> {
    let function = &world.program[id];
    let mut this = world.this;
    if let Some(component) = function.component {
        world.require(world.has(entity, component), span)?;
        this = entity;
    }
    world.check_depth(span)?;
    let body = |world: &mut World| run(world, function.body, this, &Stimulus::default(), args);
    let may_change = function.component.is_some() && world.program[function.body].changes_world;
    if may_change && !world[entity].is_busy {
        return turns::take(world, entity, body);
    }
    world.charge(1)?;
    world.depth += 1;
    let result = body(world);
    world.depth -= 1;
    result
}

fn execute_all(world: &mut World, scope: &mut Scope, statements: &[Statement]) -> Outcome {
    for statement in statements {
        let alone = std::slice::from_ref(statement);
        if scope.sought.is_some_and(|it| !scripts::has_wait(alone, it)) {
            continue;
        }
        if let jump @ Break(_) = execute(world, scope, statement)? {
            return Ok(jump);
        }
    }
    Ok(Continue(()))
}

pub(super) fn execute(world: &mut World, scope: &mut Scope, statement: &Statement) -> Outcome {
    match statement {
        Statement::Let(local, term) => scope.locals[local.index()] = evaluate(world, scope, term)?,
        Statement::Assign(assignment) => places::assign(world, scope, assignment)?,
        Statement::Do(term) => drop(evaluate(world, scope, term)?),
        Statement::Return(None) => return Ok(Break(Jump::Return(Value::default()))),
        Statement::Return(Some(term)) => {
            return Ok(Break(Jump::Return(evaluate(world, scope, term)?)));
        }
        Statement::Break => return Ok(Break(Jump::OutOfLoop)),
        Statement::Continue => return Ok(Break(Jump::ToNextRound)),
        Statement::While(condition, body, _) => {
            while scope.sought.is_some() || holds(world, scope, condition)? {
                if let Some(outcome) = round(world, scope, body)? {
                    return Ok(outcome);
                }
            }
        }
        Statement::Wait(..) if scope.sought.is_some() => scope.sought = None,
        Statement::Wait(position, delay) => {
            let delay = delay.as_ref().map(|term| evaluate(world, scope, term));
            return Ok(Break(Jump::Wait(*position, delay.transpose()?)));
        }
        Statement::For(repetition) => return repeat(world, scope, repetition),
        Statement::If(branches, otherwise) => {
            for (condition, body) in branches {
                let is_taken = match scope.sought {
                    Some(wait) => scripts::has_wait(body, wait),
                    None => holds(world, scope, condition)?,
                };
                if is_taken {
                    return execute_all(world, scope, body);
                }
            }
            return execute_all(world, scope, otherwise);
        }
    }
    Ok(Continue(()))
}

fn repeat(world: &mut World, scope: &mut Scope, repetition: &Loop) -> Outcome {
    let list;
    let items: Box<dyn Iterator<Item = Value>> = match &repetition.source {
        Source::List(term) => {
            list = evaluate(world, scope, term)?;
            Box::new(list.elements().cloned())
        }
        Source::Range(from, until) => {
            let from = int(&evaluate(world, scope, from)?);
            let until = int(&evaluate(world, scope, until)?);
            Box::new((from..until).map(Value::Int))
        }
    };
    for item in items {
        scope.locals[repetition.variable.index()] = item;
        if let Some(outcome) = round(world, scope, &repetition.body)? {
            return Ok(outcome);
        }
    }
    Ok(Continue(()))
}

/// Runs a loop's body once. If that ends the loop, it gives the loop's outcome.
fn round(world: &mut World, scope: &mut Scope, body: &[Statement]) -> Flow<Option<Progress>> {
    world.charge(1)?;
    Ok(match execute_all(world, scope, body)? {
        Continue(()) | Break(Jump::ToNextRound) => None,
        Break(Jump::OutOfLoop) => Some(Continue(())),
        returned => Some(returned),
    })
}
