//! Calls to small functions, which need none of the general call's bookkeeping.

use crate::program::{Action, BlockId, Callee, Op, Program, Reg, Var};

/// A call to a function, or a method of the caller's component, that only computes with words.
/// It calls nothing, so it is never already running.
#[derive(Debug)]
pub(crate) struct LeafCall {
    pub body: BlockId,
    /// Registers to copy before and after, as to and from.
    pub arguments: Box<[(Reg, Reg)]>,
    pub results: Box<[(Reg, Reg)]>,
}

pub(super) struct Leaves<'a> {
    program: &'a Program,
    /// For each function, whether it is a leaf.
    is_leaf: Vec<bool>,
    pub calls: Vec<LeafCall>,
}

impl<'a> Leaves<'a> {
    pub fn new(program: &'a Program) -> Leaves<'a> {
        let is_leaf = program.functions.iter().map(|function| {
            let body = &program[function.body];
            let acts = body.ops.iter().any(|op| matches!(op, Op::Act(_)));
            !function.host && !acts && body.objects.is_empty()
        });
        Leaves {
            program,
            is_leaf: is_leaf.collect(),
            calls: Vec::new(),
        }
    }

    /// Notes an op if it is such a call, and gives its position in `calls`.
    pub fn note(&mut self, op: &Op) -> Option<u32> {
        let Op::Act(action) = op else {
            return None;
        };
        let Action::Call {
            callee: Callee::Direct(function),
            ref args,
            to,
        } = **action
        else {
            return None;
        };
        let body = self.is_leaf[function.index()].then_some(self.program[function].body)?;
        let block = &self.program[body];
        self.calls.push(LeafCall {
            body,
            arguments: moves(block.params.iter().copied().zip(args.iter().copied()))?,
            results: moves(to.zip(block.result).into_iter())?,
        });
        Some(self.calls.len() as u32 - 1)
    }
}

fn moves(pairs: impl Iterator<Item = (Var, Var)>) -> Option<Box<[(Reg, Reg)]>> {
    let mut moves = Vec::new();
    for pair in pairs {
        let (to @ Var::Words(..), from @ Var::Words(..)) = pair else {
            return None;
        };
        moves.extend(to.registers().zip(from.registers()));
    }
    Some(moves.into())
}
