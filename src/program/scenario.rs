//! A world's own tests.

#![cfg_attr(
    not(feature = "cli"),
    expect(dead_code, reason = "read by `worldloom test`")
)]

use std::ops::RangeInclusive;

use super::{BlockId, Declared, FieldId, Line};
use crate::diagnostic::Span;
use crate::value::{EntityRef, FunctionId};

#[derive(Debug)]
pub(crate) struct Test {
    pub declared: Declared,
    pub seed: Option<u64>,
    /// How many runs it has, if not one. It then has no `seed`.
    pub seeds: Option<u32>,
    pub passes: Option<Passes>,
    /// Host functions, each with the block that runs in place of its body.
    pub stand_ins: Vec<(FunctionId, BlockId)>,
    pub is_quiet: bool,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub(crate) struct Passes {
    pub span: Span,
    /// How many of the runs may pass.
    pub counts: RangeInclusive<u32>,
}

#[derive(Debug)]
pub(crate) enum Step {
    Do {
        block: BlockId,
        written: Line,
    },
    Expect(Condition),
    Until {
        condition: Condition,
        /// The most that it runs.
        frames: u64,
    },
    Printed(Line),
    NotPrinted(Line),
    /// A duration that is not negative.
    Run(i64),
    Command {
        line: Line,
        reply: Option<Line>,
    },
    Explore(Box<Exploration>),
}

#[derive(Debug)]
pub(crate) struct Condition {
    /// Gives a bool. Its [`Block::operands`](super::Block::operands) explain a failure.
    pub block: BlockId,
    pub written: Line,
}

#[derive(Debug)]
pub(crate) struct Exploration {
    pub span: Span,
    pub moves: Vec<Move>,
    /// It has at least one of the two.
    pub goal: Option<Condition>,
    pub never: Option<Condition>,
    /// Each with whose it is, or `NONE` for anyone's.
    pub ignored: Vec<(FieldId, EntityRef)>,
    pub ignores_random: bool,
    pub max_states: u32,
}

#[derive(Debug)]
pub(crate) struct Move {
    /// With its choices made. Its place is that of the line that has them all.
    pub line: Line,
    pub kind: MoveKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MoveKind {
    Command,
    Frames(u64),
    Do(BlockId),
}

impl Step {
    /// The terminal lines that it runs.
    pub fn lines(&self) -> Vec<&Line> {
        match self {
            Step::Command { line, .. } => vec![line],
            Step::Explore(exploration) => {
                let moves = exploration.moves.iter();
                let commands = moves.filter(|it| it.kind == MoveKind::Command);
                commands.map(|it| &it.line).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Its actions and expressions, without their operands.
    pub fn blocks(&self) -> Vec<BlockId> {
        match self {
            Step::Do { block, .. } => vec![*block],
            Step::Expect(condition) | Step::Until { condition, .. } => vec![condition.block],
            Step::Explore(exploration) => exploration.blocks().collect(),
            Step::Printed(_) | Step::NotPrinted(_) | Step::Run(_) | Step::Command { .. } => {
                Vec::new()
            }
        }
    }
}

impl Exploration {
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        let actions = self.moves.iter().filter_map(|it| match it.kind {
            MoveKind::Do(block) => Some(block),
            _ => None,
        });
        let conditions = self.goal.iter().chain(&self.never);
        actions.chain(conditions.map(|it| it.block))
    }
}
