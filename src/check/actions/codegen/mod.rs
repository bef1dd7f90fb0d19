//! The code generator: from a typed tree to register code.
//!
//! It also runs on trees with errors, to report what only folding finds. Their code is not used.

mod emit;
mod expressions;
mod fields;
mod formulas;
mod registers;
mod statements;
mod verbs;

use super::tree::{Routine, Statement, Term};
use crate::check::job::{Job, Role};
use crate::diagnostic::{self, Problems, Span};
use crate::program::{Block, Code, Op, Program, Var};
use registers::{Atom, Operand, Registers};

struct Generator<'a> {
    program: &'a Program,
    job: &'a Job<'a>,
    routine: &'a Routine,
    problems: &'a mut Problems,
    registers: Registers<'a>,
    ops: Vec<Op>,
    spans: Vec<Span>,
    /// The last place that a jump leads to. The ops before it are final.
    last_label: usize,
    /// Where each local lives, once it has been declared.
    locals: Vec<Option<Var>>,
    result: Option<Var>,
    /// What the target of the compound assignment being generated held.
    current: Option<Operand>,
}

pub(super) fn generate(
    program: &Program,
    job: &Job,
    routine: &Routine,
    code: &mut Code,
    problems: &mut Problems,
) -> Block {
    let mut registers = Registers::new(code);
    let params = routine.locals[..routine.params].iter();
    let params: Vec<Var> = params.map(|param| registers.local(&param.ty)).collect();
    let mut locals: Vec<Option<Var>> = params.iter().copied().map(Some).collect();
    locals.resize(routine.locals.len(), None);
    let result = routine.returns.as_ref().map(|ty| registers.temporary(ty));
    let mut generator = Generator {
        program,
        job,
        routine,
        problems,
        registers,
        ops: Vec::new(),
        spans: Vec::new(),
        last_label: 0,
        locals,
        result,
        current: None,
    };
    generator.body();
    let (words, objects) = generator.registers.ranges();
    Block {
        span: job.span,
        component: job.context.component,
        state: job.context.state,
        ops: generator.ops,
        spans: generator.spans,
        words,
        objects,
        params,
        result,
        ..Block::default()
    }
}

impl Generator<'_> {
    fn body(&mut self) {
        match (self.job.role, &self.routine.statements[..], self.result) {
            (Role::Period, [Statement::Return(Some(period), span)], Some(result)) => {
                let period = self.period(period);
                self.assign(result, period, *span);
            }
            (_, statements, _) => self.block(statements),
        }
        // The end of a block returns by itself, and a jump to this op becomes a jump to the end.
        if self.ops.last() == Some(&Op::Return) && self.last_label < self.ops.len() {
            self.ops.pop();
            self.spans.pop();
        }
    }

    /// Evaluates the period of a repeat, and reports it if it is known not to be above zero.
    fn period(&mut self, term: &Term) -> Operand {
        let period = self.evaluate(term);
        if matches!(period.word(), Atom::Constant(units) if units as i64 <= 0) {
            let message = "a period must be longer than zero";
            self.problems
                .report(diagnostic::Code::OutOfRange, term.span(), message)
                .help("to repeat in every frame, write `1 frame`");
        }
        period
    }
}
