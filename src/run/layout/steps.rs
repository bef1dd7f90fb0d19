//! A block's ops in a form that is quick to dispatch.
//!
//! Step `n` stands for op `n`, with its registers as bytes into a window on the register file, so
//! that they need no bounds checks. An op with no quick form is `General`, and so is, in effect,
//! any step that would fault: the scalar machine then runs the op itself.

use super::leaves::Leaves;
use super::{Layout, Watch};
use crate::program::{Binary, Block, Column, Op, Reg, Unary};

/// Registers that a step can name.
pub(crate) const WINDOW: usize = 256;

/// A register, counted from its block's first.
pub(crate) type Near = u8;

/// Hands a macro the operators that have steps of their own.
macro_rules! with_quick_operators {
    ($define:ident) => {
        $define! {
            unary: Not NegateInt NegateFloat AbsFloat IntToFloat Sqrt Floor;
            binary: And Equal NotEqual LessInt AtMostInt AddInt SubtractInt MultiplyInt
                FloorDivideInt RemainderInt MinInt MaxInt EqualFloat NotEqualFloat LessFloat
                AtMostFloat AddFloat SubtractFloat MultiplyFloat DivideFloat MinFloat MaxFloat;
            branch: Equal IfEqual, NotEqual IfNotEqual, LessInt IfLessInt, AtMostInt IfAtMostInt,
                LessFloat IfLessFloat, AtMostFloat IfAtMostFloat;
        }
    };
}
pub(crate) use with_quick_operators;

/// A comparison and the branch after it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Test {
    pub a: Near,
    pub b: Near,
    pub to: Near,
    pub when: bool,
    pub target: u16,
}

macro_rules! define_steps {
    (unary: $($unary:ident)*; binary: $($binary:ident)*; branch: $($test:ident $branch:ident),*;) => {
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Step {
            General,
            /// An entry of [`Layout::leaf_calls`].
            Call { leaf: u32 },
            Return,
            Copy { to: Near, from: Near },
            Jump { target: u32 },
            Repeat { target: u32 },
            Branch { condition: Near, when: bool, target: u32 },
            Require { condition: Near },
            Finite { value: Near },
            Load { to: Near, column: Column },
            Store { from: Near, column: Column },
            StoreFinite { from: Near, column: Column },
            LoadGlobal { to: Near, column: Column },
            StoreGlobal { from: Near, finite: bool, column: Column },
            LoadOf { to: Near, entity: Near, component: u16, column: u16 },
            LoadOfSelf { to: Near, component: u16, column: Column },
            StoreOfSelf { from: Near, finite: bool, component: u16, column: u16 },
            LoadMessage { to: Near, cell: u32 },
            Live { to: Near, entity: Near },
            IndexOfSelf { to: Near },
            $($unary(Near, Near),)*
            $($binary(Near, Near, Near),)*
            $($branch(Test),)*
        }

        fn unary_step(op: Unary, to: Near, a: Near) -> Option<Step> {
            match op {
                $(Unary::$unary => Some(Step::$unary(to, a)),)*
                _ => None,
            }
        }

        fn binary_step(op: Binary, to: Near, a: Near, b: Near) -> Option<Step> {
            match op {
                $(Binary::$binary => Some(Step::$binary(to, a, b)),)*
                _ => None,
            }
        }

        fn test_step(op: Binary, test: Test) -> Option<Step> {
            match op {
                $(Binary::$test => Some(Step::$branch(test)),)*
                _ => None,
            }
        }
    };
}
with_quick_operators!(define_steps);

pub(super) fn lower(block: &Block, layout: &Layout, leaves: &mut Leaves) -> Box<[Step]> {
    let mut quick = |at: usize| {
        let call = leaves.note(&block.ops[at]).map(|leaf| Step::Call { leaf });
        call.or_else(|| fused(block, at))
            .or_else(|| single(block, &block.ops[at], layout))
    };
    let steps = (0..block.ops.len()).map(|at| quick(at).filter(|_| layout.is_optimised));
    steps.map(|step| step.unwrap_or(Step::General)).collect()
}

pub(super) fn is_flat(block: &Block, steps: &[Step]) -> bool {
    let nests =
        |(op, step): (&Op, &Step)| matches!(op, Op::Act(_)) && !matches!(step, Step::Call { .. });
    block.objects.is_empty() && !block.ops.iter().zip(steps).any(nests)
}

fn near(block: &Block, register: Reg) -> Option<Near> {
    register.0.checked_sub(block.words.start)?.try_into().ok()
}

/// The branch keeps its own step, for whatever jumps to it.
fn fused(block: &Block, at: usize) -> Option<Step> {
    let [
        Op::Binary { op, to, a, b },
        Op::Branch {
            condition,
            when,
            target,
        },
    ] = *block.ops.get(at..at + 2)?
    else {
        return None;
    };
    let test = Test {
        a: near(block, a)?,
        b: near(block, b)?,
        to: near(block, to).filter(|_| to == condition)?,
        when,
        target: target.try_into().ok()?,
    };
    test_step(op, test)
}

fn single(block: &Block, op: &Op, layout: &Layout) -> Option<Step> {
    let near = |register: Reg| near(block, register);
    let component = |column: Column| layout.columns[column.index()].component.0.try_into().ok();
    let is_unwatched =
        |column: Column| layout.watch(layout.columns[column.index()].field) == Watch::Nobody;
    Some(match *op {
        Op::Return => Step::Return,
        Op::Copy { to, from } => Step::Copy {
            to: near(to)?,
            from: near(from)?,
        },
        Op::Unary { op, to, a } => unary_step(op, near(to)?, near(a)?)?,
        Op::Binary { op, to, a, b } => binary_step(op, near(to)?, near(a)?, near(b)?)?,
        Op::Jump { target } => Step::Jump { target },
        Op::Repeat { target } => Step::Repeat { target },
        Op::Branch {
            condition,
            when,
            target,
        } => Step::Branch {
            condition: near(condition)?,
            when,
            target,
        },
        Op::Require { condition, .. } => Step::Require {
            condition: near(condition)?,
        },
        Op::Finite { value, .. } => Step::Finite {
            value: near(value)?,
        },
        Op::Load { to, column } => Step::Load {
            to: near(to)?,
            column,
        },
        Op::Store {
            column,
            from,
            finite: false,
        } => Step::Store {
            from: near(from)?,
            column,
        },
        Op::Store {
            column,
            from,
            finite: true,
        } => Step::StoreFinite {
            from: near(from)?,
            column,
        },
        Op::LoadGlobal { to, column } => Step::LoadGlobal {
            to: near(to)?,
            column,
        },
        Op::StoreGlobal {
            column,
            from,
            finite,
        } => Step::StoreGlobal {
            from: near(from)?,
            finite,
            column,
        },
        Op::LoadOf {
            to,
            entity: Reg::SELF,
            column,
        } => Step::LoadOfSelf {
            to: near(to)?,
            component: component(column)?,
            column,
        },
        Op::LoadOf { to, entity, column } => Step::LoadOf {
            to: near(to)?,
            entity: near(entity)?,
            component: component(column)?,
            column: column.0.try_into().ok()?,
        },
        Op::StoreOf {
            entity: Reg::SELF,
            column,
            from,
            finite,
        } if is_unwatched(column) => Step::StoreOfSelf {
            from: near(from)?,
            finite,
            component: component(column)?,
            column: column.0.try_into().ok()?,
        },
        Op::LoadMessage { to, cell } => Step::LoadMessage {
            to: near(to)?,
            cell,
        },
        Op::Live { to, entity } => Step::Live {
            to: near(to)?,
            entity: near(entity)?,
        },
        Op::IndexOf {
            to,
            entity: Reg::SELF,
        } => Step::IndexOfSelf { to: near(to)? },
        _ => return None,
    })
}
