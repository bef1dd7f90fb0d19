//! Turns strings of actions into code: types first, then registers, then a check of effects.

mod catalog;
mod codegen;
mod effects;
#[cfg(test)]
mod tests;
mod tree;
mod typing;

use super::job::Job;
use super::{Doubts, Mentions};
use crate::diagnostic::Problems;
use crate::program::{BlockId, Code, Program, Reg};
use catalog::Catalog;
pub(crate) use typing::builtin_names;

pub(super) struct Settings<'a> {
    /// The limit on nested brackets and types.
    pub nesting: usize,
    pub doubts: &'a Doubts,
    pub mentions: &'a Mentions,
}

/// Compiles each job to the block with its index. The operands of each `expect` follow them.
///
/// The code means nothing if an error was reported.
pub(super) fn compile(
    program: &Program,
    jobs: &[Job],
    settings: &Settings,
    problems: &mut Problems,
) -> Code {
    let mut code = Code {
        words: vec![0; Reg::RESERVED],
        ..Code::default()
    };
    let mut catalog = Catalog::new(program);
    let mut effects = Vec::with_capacity(jobs.len());
    let mut operand_blocks = Vec::new();
    for job in jobs {
        let typed = typing::check(program, job, settings, &mut catalog, problems);
        let mut block = codegen::generate(program, job, &typed.routine, &mut code, problems);
        for (text, routine) in typed.operands {
            let id = BlockId::from(jobs.len() + operand_blocks.len());
            block.operands.push((text, id));
            operand_blocks.push(codegen::generate(
                program, job, &routine, &mut code, problems,
            ));
        }
        code.blocks.push(block);
        effects.push(typed.effects);
    }
    let changes = effects::check(program, jobs, &effects, problems);
    for (block, changes_world) in code.blocks.iter_mut().zip(changes) {
        block.changes_world = changes_world;
    }
    code.blocks.extend(operand_blocks);
    code
}
