//! Turns strings of actions into typed trees, and checks what each may do.

mod catalog;
mod effects;
mod periods;
#[cfg(test)]
mod tests;
mod typing;

use super::job::{Job, Role};
use super::{Doubts, Mentions};
use crate::diagnostic::Problems;
use crate::program::{Block, BlockId, Program};
use catalog::Catalog;

pub(super) struct Settings<'a> {
    /// The limit on nested brackets and types.
    pub nesting: usize,
    pub doubts: &'a Doubts,
    pub mentions: &'a Mentions,
}

/// Makes each job the block with its index. The operands of each `expect` follow them.
pub(super) fn compile(
    program: &Program,
    jobs: &[Job],
    settings: &Settings,
    problems: &mut Problems,
) -> Vec<Block> {
    let mut catalog = Catalog::new(program);
    let (mut blocks, mut effects, mut operand_blocks) = (Vec::new(), Vec::new(), Vec::new());
    for job in jobs {
        let typed = typing::check(program, job, settings, &mut catalog, problems);
        let block_of = |body| Block {
            span: job.span,
            component: job.context.component,
            state: job.context.state,
            body,
            ..Block::default()
        };
        let mut block = block_of(typed.body);
        periods::check(program, &block, job.role == Role::Period, problems);
        for (text, body) in typed.operands {
            block
                .operands
                .push((text, BlockId::from(jobs.len() + operand_blocks.len())));
            operand_blocks.push(block_of(body));
        }
        blocks.push(block);
        effects.push(typed.effects);
    }
    let changes = effects::check(program, jobs, &effects, problems);
    for (block, changes_world) in blocks.iter_mut().zip(changes) {
        block.changes_world = changes_world;
    }
    blocks.extend(operand_blocks);
    blocks
}
