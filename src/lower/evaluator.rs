//! Working out the expressions in the files while a world loads, with the same code that runs it.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::constants::Constants;
use super::facts::Facts;
use super::{Unit, layout, standalone};
use crate::limits::Limits;
use crate::program::{Block, BlockId, Program};
use crate::run::code::{Code, Function};
use crate::run::{Engine, Host, Jit, Output, Written};
use crate::state::{Heap, Incident};
use crate::value::{Type, Value, Word};

/// The steps that each expression adds to those that all of them share.
const STEPS_EACH: u64 = 1_000;

pub(crate) enum Outcome {
    Value(Value),
    /// It reads a value that is not known yet.
    Awaits(Written),
    Fault(Incident),
    /// It has passed a limit, which all expressions share.
    Halt(Incident),
}

pub(crate) struct Evaluator {
    /// It holds the program only during a run, since the checker goes on filling that in.
    engine: Engine,
    facts: Facts,
    constants: Constants,
}

impl Evaluator {
    /// The program has the types of all its fields. Its blocks are empty, or read nothing of a world.
    pub fn new(program: &Program, limits: &Limits) -> Evaluator {
        let code = Arc::new(Code::new(program, limits.call_depth));
        let facts = Facts::new(program, &code);
        let mut engine = Engine::new(Arc::default(), code, *limits);
        engine.jit = Jit::Off;
        let mut evaluator = Evaluator {
            engine,
            facts,
            constants: Constants::new(),
        };
        evaluator.lower(program, |unit| {
            layout::lay_out_types(unit);
            for id in unit.facts.ids() {
                unit.code.functions[id.index()] = standalone(unit, id);
            }
        });
        evaluator
    }

    fn lower(&mut self, program: &Program, write: impl FnOnce(&mut Unit)) {
        let Some(code) = Arc::get_mut(&mut self.engine.code) else {
            return;
        };
        // There is only one run, so literals go straight into its heap.
        mem::swap(&mut code.heap, &mut self.engine.state.heap);
        write(&mut Unit {
            program,
            facts: &mut self.facts,
            code,
            constants: &mut self.constants,
            inlining_left: 0,
            is_loading: true,
        });
        mem::swap(&mut code.heap, &mut self.engine.state.heap);
    }

    /// Adds an expression to the program's blocks.
    pub fn add(&mut self, program: &mut Program, block: Block) -> BlockId {
        let id = BlockId::from(program.blocks.len());
        program.blocks.push(block);
        self.facts.push(program, &self.engine.code);
        self.lower(program, |unit| {
            unit.code.functions.push(Function::default());
            unit.code.functions[id.index()] = standalone(unit, id);
        });
        self.engine.limits.steps += STEPS_EACH;
        id
    }

    pub fn run(
        &mut self,
        program: &mut Program,
        id: BlockId,
        is_known: &dyn Fn(Written) -> bool,
    ) -> Outcome {
        let shared = Arc::new(mem::take(program));
        let empty = mem::replace(&mut self.engine.program, shared.clone());
        let mut supplier = Supplier {
            program: &shared,
            constants: &mut self.constants,
            is_known,
            awaited: None,
        };
        let mut machine = self.engine.machine(&mut supplier);
        let result = machine.evaluate(id).and_then(|value| {
            // What shares its parts can stand for more than any later pass could go through.
            let size = size_within(value.as_ref(), machine.allowance());
            machine.charge(size, &shared[id].span).map(|()| value)
        });
        self.engine.limits.steps = machine.allowance() as u64;
        let awaited = supplier.awaited;
        let mut output = VecDeque::new();
        self.engine.take_output(&mut output);
        self.engine.program = empty;
        *program = Arc::into_inner(shared).unwrap_or_default();
        match (
            result,
            awaited,
            self.engine.state.halt.take(),
            output.pop_back(),
        ) {
            (_, Some(awaited), ..) => Outcome::Awaits(awaited),
            (_, _, Some(halt), _) => Outcome::Halt(halt),
            (_, _, _, Some(Output::Fault(fault))) => Outcome::Fault(fault),
            (result, ..) => Outcome::Value(result.ok().flatten().unwrap_or_default()),
        }
    }
}

/// How many values one is made of, or else some number above the most that is of interest.
fn size_within(value: Option<&Value>, most: usize) -> usize {
    let (mut waiting, mut size) = (Vec::from_iter(value), 0);
    while let Some(value) = waiting.pop().filter(|_| size <= most) {
        let before = waiting.len();
        waiting.extend(value.elements());
        size += waiting.len() - before;
    }
    size
}

struct Supplier<'a> {
    program: &'a Program,
    constants: &'a mut Constants,
    is_known: &'a dyn Fn(Written) -> bool,
    awaited: Option<Written>,
}

impl Host for Supplier<'_> {
    fn written(&mut self, which: Written, heap: &mut Heap) -> Option<Vec<Word>> {
        if !(self.is_known)(which) {
            self.awaited = Some(which);
            return None;
        }
        let (Written::Default(id) | Written::Min(id) | Written::Max(id) | Written::Cell(id, _)) =
            which;
        let field = &self.program[id];
        let [least, most] = match field.ty {
            Type::Float => [f64::MIN, f64::MAX].map(Value::Float),
            _ => [i64::MIN, i64::MAX].map(Value::Int),
        };
        let value = match which {
            Written::Default(_) => &field.default,
            Written::Min(_) => field.min.as_ref().unwrap_or(&least),
            Written::Max(_) => field.max.as_ref().unwrap_or(&most),
            Written::Cell(_, row) => &field.cells[row as usize],
        };
        Some(self.constants.words(heap, self.program, value, &field.ty))
    }
}
