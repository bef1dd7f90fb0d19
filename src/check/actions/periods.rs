//! Periods that are known, before anything runs, not to be above zero.

use crate::diagnostic::{Code, Problems};
use crate::program::tree::{Statement, Verb};
use crate::program::{Block, Program, known};

/// Reports those of a block's `schedule`s, and its own result if that is a period.
pub(super) fn check(program: &Program, block: &Block, gives_period: bool, problems: &mut Problems) {
    let scheduled = block
        .verbs()
        .into_iter()
        .filter_map(|(verb, _)| match verb {
            Verb::Schedule(schedule) => schedule.every.as_ref(),
            _ => None,
        });
    let result = match &block.body.statements[..] {
        [Statement::Return(period)] if gives_period => period.as_ref(),
        _ => None,
    };
    for period in scheduled.chain(result) {
        if known(program, period).is_some_and(|units| units as i64 <= 0) {
            problems
                .report(
                    Code::OutOfRange,
                    period.span(),
                    "a period must be longer than zero",
                )
                .help("to repeat in every frame, write `1 frame`");
        }
    }
}
