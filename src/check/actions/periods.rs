//! Periods that are known, before anything runs, not to be above zero.

use crate::diagnostic::{Code, Problems};
use crate::program::tree::{Head, LinkKind, Statement, Term, Verb};
use crate::program::{Block, Program};
use crate::value::Word;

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

/// The value of arithmetic on single numbers that are written out or are constants.
fn known(program: &Program, term: &Term) -> Option<Word> {
    let first = match &*term.head {
        _ if term.head_type.scalar()?.width() > 1 => return None,
        Head::Literal(value) => value.words()[0],
        Head::Constant(field) => program[*field].default.words()[0],
        _ => return None,
    };
    term.links
        .iter()
        .try_fold(first, |value, link| match &link.kind {
            LinkKind::Unary(op) => op.apply(value).ok(),
            LinkKind::Binary(op, order, right) => {
                let (a, b) = order.arrange(value, known(program, right)?);
                op.apply(a, b).ok()
            }
            _ => None,
        })
}
