//! Writing one function: handing out registers, folding constants, fusing instructions, patching
//! jumps, and keeping track of which registers hold objects.

use super::op::Test;
use super::{
    Args, Atom, Catch, Code, CodeId, Function, Note, Op, Operand, Pc, Reg, Routine, RoutineId, Run,
    Site, Switch,
};
use crate::diagnostic::Span;
use crate::program::{Binary, Program, Unary};
use crate::run::{Flow, Machine};
use crate::state::TypeId;
use crate::value::{Type, Word};

/// Registers that are filled with constants as a function starts. Further ones are loaded where used.
const MOST_CONSTANTS: usize = 24;
/// More objects than this are released by one instruction, so that code grows with its source.
const MOST_RELEASED_SINGLY: usize = 8;

/// A place that jumps lead to. Instructions hold its number until the function is finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub Pc);

/// The registers that were in use, and the objects that were held, at some point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    top: u32,
    held: usize,
}

/// What is known to have been done on every path to a point, and need not be done again.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Known {
    /// How many calls may be opened without passing the limit.
    pub free_depth: u8,
    /// A loop over entities has opened the present one's turn.
    pub is_turn_open: bool,
}

impl Known {
    fn meet(self, other: Option<Known>) -> Known {
        other.map_or(self, |other| Known {
            free_depth: self.free_depth.min(other.free_depth),
            is_turn_open: self.is_turn_open && other.is_turn_open,
        })
    }
}

pub(crate) struct Emitter<'a> {
    pub program: &'a Program,
    pub code: &'a mut Code,
    /// What the next instructions belong to: their place, `self`, and the inlined calls around them.
    pub span: Span,
    pub this: Reg,
    pub depth: u8,
    pub known: Known,
    catch: u32,
    is_rare: bool,
    /// The lengths of `ops`, `switches` and `catches` when the function began.
    first: (usize, usize, usize),
    parameters: usize,
    constants: Vec<Word>,
    top: u32,
    registers: u32,
    /// Each label's position, and what is known where it is jumped to from.
    labels: Vec<(Pc, Option<Known>)>,
    /// Instructions before this one are final, since a jump leads past them.
    barrier: usize,
    /// The registers that hold objects, each with its entry in `Code::held`.
    held: Vec<(Reg, u32)>,
}

/// Registers and instructions.
impl<'a> Emitter<'a> {
    pub fn new(
        program: &'a Program,
        code: &'a mut Code,
        parameters: usize,
        span: Span,
    ) -> Emitter<'a> {
        let top = (parameters + MOST_CONSTANTS) as u32;
        Emitter {
            program,
            span,
            this: Reg::THIS,
            depth: 0,
            known: Known::default(),
            catch: 0,
            is_rare: false,
            first: (code.ops.len(), code.switches.len(), code.catches.len()),
            parameters,
            constants: Vec::new(),
            top,
            registers: top,
            labels: Vec::new(),
            barrier: code.ops.len(),
            held: Vec::new(),
            code,
        }
    }

    pub fn type_id(&mut self, ty: &Type) -> TypeId {
        self.code.heap.types_mut().intern(ty, self.program)
    }

    /// Consecutive new registers.
    pub fn allocate(&mut self, words: usize) -> Reg {
        self.top += words as u32;
        self.registers = self.registers.max(self.top);
        Reg(self.top - words as u32)
    }

    pub fn mark(&self) -> Mark {
        Mark {
            top: self.top,
            held: self.held.len(),
        }
    }

    /// Takes back the registers handed out since a mark, and releases what they hold.
    pub fn rewind(&mut self, mark: Mark) {
        self.release_since(mark);
        self.forget(mark);
    }

    /// The same on a path that never took any of that.
    pub fn forget(&mut self, mark: Mark) {
        self.held.truncate(mark.held);
        self.top = mark.top;
    }

    /// Whether an object has been taken since a mark and is still held.
    pub fn holds_since(&self, mark: Mark) -> bool {
        self.held.len() > mark.held
    }

    pub fn register(&mut self, atom: Atom) -> Reg {
        let word = match atom {
            Atom::Named(reg) | Atom::Temporary(reg) => return reg,
            Atom::Constant(word) => word,
        };
        let position = match self.constants.iter().position(|&known| known == word) {
            Some(position) => position,
            None if self.constants.len() < MOST_CONSTANTS => {
                self.constants.push(word);
                self.constants.len() - 1
            }
            None => {
                let to = self.allocate(1);
                self.emit(Op::Constant { to, word });
                return to;
            }
        };
        Reg::from(self.parameters + position)
    }

    pub fn emit(&mut self, op: Op) {
        self.emit_noting(op, Note::None);
    }

    pub fn emit_noting(&mut self, mut op: Op, note: Note) {
        if self.has_left() {
            return;
        }
        if let Some(&mut label) = op.target_mut() {
            self.note_jump(Label(label));
        }
        self.code.ops.push(op);
        self.code.sites.push(Site {
            span: self.span,
            this: self.this,
            held: self.held_entry(self.held.len()),
            catch: self.catch,
            is_rare: self.is_rare,
            note,
        });
    }

    /// Emits an instruction that writes one new word.
    pub fn produce(&mut self, note: Note, op: impl FnOnce(Reg) -> Op) -> Atom {
        let to = self.allocate(1);
        self.emit_noting(op(to), note);
        Atom::Temporary(to)
    }

    /// An operator that would fault is not folded, so that it faults if it is ever reached.
    pub fn unary(&mut self, op: Unary, a: Atom) -> Atom {
        if let Atom::Constant(a) = a
            && let Ok(word) = op.apply(a)
        {
            return Atom::Constant(word);
        }
        let a = self.register(a);
        self.produce(Note::None, |to| Op::unary(op, to, a))
    }

    pub fn binary(&mut self, op: Binary, a: Atom, b: Atom) -> Atom {
        if let (Atom::Constant(a), Atom::Constant(b)) = (a, b)
            && let Ok(word) = op.apply(a, b)
        {
            return Atom::Constant(word);
        }
        let (a, b) = (self.register(a), self.register(b));
        self.produce(Note::None, |to| Op::binary(op, to, a, b))
    }

    /// Applies an operator to each part of a vector.
    pub fn each_part(&mut self, op: Binary, a: &Operand, b: &Operand) -> Operand {
        let parts = 0..a.atoms.len().max(b.atoms.len());
        parts
            .map(|at| self.binary(op, a.part(at), b.part(at)))
            .collect()
    }

    /// Multiplies two floats that are not read again.
    pub fn multiply(&mut self, a: Atom, b: Atom) -> Atom {
        for (loaded, other) in [(a, b), (b, a)] {
            if let Some(&mut Op::Load { to, base, offset }) = self.source_of(loaded)
                && let Ok(offset) = u16::try_from(offset)
            {
                self.take_back();
                let by = self.register(other);
                self.emit(Op::MultiplyLoaded {
                    to,
                    base,
                    offset,
                    by,
                });
                return loaded;
            }
        }
        self.binary(Binary::MultiplyFloat, a, b)
    }

    fn take_back(&mut self) {
        self.code.ops.pop();
        self.code.sites.pop();
    }

    pub fn copy(&mut self, from: Reg) -> Atom {
        self.produce(Note::None, |to| Op::Move { to, from })
    }

    pub fn load(&mut self, base: Atom, offset: usize) -> Atom {
        let (base, offset) = (self.register(base), offset as u32);
        self.produce(Note::None, |to| Op::Load { to, base, offset })
    }

    /// A word of a row that has just been found, whose address is not read again.
    pub fn load_from_row(&mut self, row: Reg, offset: usize) -> Atom {
        if let Some(last) = self.source_of(Atom::Temporary(row))
            && let Op::Row {
                to,
                entity,
                component,
                must: true,
            } = *last
            && let Ok(offset) = u16::try_from(offset)
        {
            *last = Op::Field {
                to,
                entity,
                component,
                offset,
            };
            return Atom::Temporary(to);
        }
        self.load(Atom::Named(row), offset)
    }

    /// The last instruction, if all that it did was to work out this word.
    fn source_of(&mut self, atom: Atom) -> Option<&mut Op> {
        let last = self.code.ops[self.barrier..].last_mut()?;
        (Atom::Temporary(*last.result_mut()?) == atom).then_some(last)
    }

    pub fn assign(&mut self, to: Reg, atom: Atom) {
        if let Some(result) = self.source_of(atom).and_then(Op::result_mut) {
            *result = to;
            return;
        }
        match atom {
            Atom::Constant(word) => self.emit(Op::Constant { to, word }),
            Atom::Named(from) | Atom::Temporary(from) if from != to => {
                self.emit(Op::Move { to, from })
            }
            _ => {}
        }
    }

    pub fn assign_all(&mut self, first: Reg, atoms: &[Atom]) {
        let written = first..first.plus(atoms.len());
        let mut atoms = atoms.to_vec();
        // In `v = vec2(v.y, v.x)` a part would be overwritten before it is read.
        for (part, atom) in atoms.iter_mut().enumerate() {
            if let Some(from) = atom
                .register()
                .filter(|&from| written.contains(&from) && from != first.plus(part))
            {
                *atom = self.copy(from);
            }
        }
        let left = self.redirect_parts(first, &atoms);
        for (part, &atom) in atoms[..left].iter().enumerate().rev() {
            self.assign(first.plus(part), atom);
        }
    }

    /// Where the last instructions worked out the last parts of a vector, one each, has them write
    /// straight to its registers. Gives how many parts are left to move.
    fn redirect_parts(&mut self, first: Reg, atoms: &[Atom]) -> usize {
        let mut left = atoms.len();
        let mut read_later = Vec::new();
        for op in self.code.ops[self.barrier..].iter_mut().rev() {
            let (Some((&atom, earlier)), Some((operator, result, a, b))) =
                (atoms[..left].split_last(), op.as_binary())
            else {
                break;
            };
            let to = first.plus(earlier.len());
            let is_read = read_later.contains(&to) || read_later.contains(&result);
            if atom != Atom::Temporary(result) || is_read || earlier.contains(&atom) {
                break;
            }
            *op = Op::binary(operator, to, a, b);
            read_later.extend([a, b]);
            left -= 1;
        }
        left
    }

    /// Takes back the registers since a mark, but for a word that has just been worked out.
    pub fn keep_only(&mut self, mark: Mark, atom: Atom) -> Atom {
        if self.holds_since(mark) || self.source_of(atom).is_none() {
            return atom;
        }
        self.top = mark.top;
        let to = self.allocate(1);
        self.assign(to, atom);
        Atom::Temporary(to)
    }

    /// Takes back the last registers if they are just these results, in order. A routine that starts
    /// with the same ones then finds them in its window already.
    pub fn reuse_registers(&mut self, atoms: &[Atom]) {
        let first = Reg(self.top - atoms.len() as u32);
        if Operand::temporary(first, atoms.len()).atoms == atoms {
            self.top = first.0;
        }
    }

    /// Calls Rust with some words, and gives the words of its result.
    pub fn routine(
        &mut self,
        arguments: &[Atom],
        results: usize,
        types: &[TypeId],
        run: Box<Run>,
    ) -> Operand {
        let window = self.allocate(arguments.len().max(results));
        self.assign_all(window, arguments);
        let routine = RoutineId::from(self.code.routines.len());
        self.code.routines.push(Routine {
            run,
            arguments: arguments.len(),
            results,
            span: self.span,
            types: types.into(),
        });
        self.emit(Op::Routine {
            routine,
            window,
            this: self.this,
            depth: self.depth,
        });
        self.top = window.plus(results).0;
        Operand::temporary(window, results)
    }

    /// A routine that gives one word.
    pub fn ask(
        &mut self,
        arguments: &[Atom],
        run: impl Fn(&mut Machine, Args) -> Flow<Word> + Send + Sync + 'static,
    ) -> Atom {
        let run = move |machine: &mut Machine, args: Args| {
            run(machine, args).and_then(|word| machine.give(args, word))
        };
        self.routine(arguments, 1, &[], Box::new(run)).word()
    }

    /// A routine that gives nothing.
    pub fn perform(
        &mut self,
        arguments: &[Atom],
        run: impl Fn(&mut Machine, Args) -> Flow + Send + Sync + 'static,
    ) {
        self.routine(arguments, 0, &[], Box::new(run));
    }

    /// Calls a function with the words that follow its `self`, and gives the words of its result.
    pub fn call(
        &mut self,
        (function, is_step): (CodeId, bool),
        this: Atom,
        arguments: &[Option<Atom>],
        results: usize,
    ) -> Operand {
        let this = self.register(this);
        let window = self.allocate(results.max(1 + arguments.len()));
        for (at, argument) in arguments.iter().enumerate().rev() {
            argument.inspect(|&atom| self.assign(window.plus(1 + at), atom));
        }
        self.emit(Op::Call {
            function,
            window,
            this,
            depth: self.depth,
            is_step,
        });
        self.top = window.plus(results).0;
        Operand::temporary(window, results)
    }
}

/// Jumps.
impl Emitter<'_> {
    pub fn label(&mut self) -> Label {
        self.labels.push((0, None));
        Label(self.labels.len() as Pc - 1)
    }

    fn note_jump(&mut self, label: Label) {
        let known = &mut self.labels[label.0 as usize].1;
        *known = Some(self.known.meet(*known));
    }

    /// Puts a label before the next instruction.
    pub fn land(&mut self, label: Label) {
        if self.code.ops[self.barrier..].last() == Some(&Op::Jump { target: label.0 }) {
            self.take_back();
        }
        self.is_rare = false;
        let is_reached = !self.has_left();
        let (position, jumps) = &mut self.labels[label.0 as usize];
        (*position, self.barrier) = (self.code.ops.len() as Pc, self.code.ops.len());
        self.known = match jumps {
            Some(jumps) if !is_reached => *jumps,
            _ => self.known.meet(*jumps),
        };
    }

    /// The same, but what comes before stays open to fusing if nothing jumps there.
    pub fn land_if_used(&mut self, label: Label) {
        if self.labels[label.0 as usize].1.is_some() {
            self.land(label);
        }
    }

    /// Marks the instructions up to the next label as seldom reached.
    pub fn begin_rare(&mut self) {
        self.is_rare = !self.has_left();
    }

    /// Whether no path leads on from here.
    pub fn has_left(&self) -> bool {
        self.code.ops[self.barrier..]
            .last()
            .is_some_and(|last| last.ends_block())
    }

    pub fn jump(&mut self, label: Label) {
        self.emit(Op::Jump { target: label.0 });
    }

    /// Jumps if whether a word is not zero equals `when`.
    pub fn jump_if(&mut self, atom: Atom, when: bool, label: Label) {
        let Some(word) = atom.register() else {
            if (atom != Atom::ZERO) == when {
                self.jump(label);
            }
            return;
        };
        let comparison = self.source_of(atom).and_then(|last| last.as_binary());
        let fused =
            comparison.and_then(|(op, _, a, b)| Op::jump_on(Test { op, a, b, when }, label.0));
        if fused.is_some() {
            self.take_back();
        }
        self.emit(fused.unwrap_or(Op::JumpIf {
            word,
            when,
            target: label.0,
        }));
    }

    /// Its targets are the numbers of labels.
    pub fn switch(&mut self, row: Reg, switch: Switch) {
        for &label in switch.targets.iter().chain([&switch.otherwise]) {
            self.note_jump(Label(label));
        }
        let table = self.code.switches.len() as u32;
        self.code.switches.push(switch);
        self.emit(Op::Switch { row, table });
    }

    /// Has faults go on at a label from now on. Gives what [`Emitter::end_catch`] needs.
    pub fn begin_catch(&mut self, label: Label, is_silent: bool) -> u32 {
        self.note_jump(label);
        self.code.catches.push(Catch {
            target: label.0,
            held: self.held_entry(self.held.len()),
            is_silent,
        });
        std::mem::replace(&mut self.catch, self.code.catches.len() as u32 - 1)
    }

    pub fn end_catch(&mut self, outer: u32) {
        self.catch = outer;
    }

    pub fn finish(mut self) -> Function {
        // The interpreter copies them four at a time.
        self.constants
            .resize(self.constants.len().next_multiple_of(4), 0);
        let (code, labels) = (self.code, &self.labels);
        let resolve = |target: &mut Pc| *target = labels[*target as usize].0;
        code.ops[self.first.0..]
            .iter_mut()
            .filter_map(Op::target_mut)
            .for_each(resolve);
        for switch in &mut code.switches[self.first.1..] {
            switch
                .targets
                .iter_mut()
                .chain([&mut switch.otherwise])
                .for_each(resolve);
        }
        code.catches[self.first.2..]
            .iter_mut()
            .for_each(|catch| resolve(&mut catch.target));
        // A jump to an instruction that never goes on to the next one may as well be that instruction.
        for at in (self.first.0..code.ops.len()).rev() {
            if let Op::Jump { target } = code.ops[at]
                && code.ops[target as usize].ends_block()
            {
                code.ops[at] = code.ops[target as usize];
            }
        }
        Function {
            ops: self.first.0 as Pc..code.ops.len() as Pc,
            parameters: self.parameters,
            registers: self.registers as usize,
            constants: self.constants.into(),
            ..Function::default()
        }
    }
}

/// Objects.
impl Emitter<'_> {
    fn held_entry(&self, count: usize) -> u32 {
        count.checked_sub(1).map_or(0, |last| self.held[last].1)
    }

    /// Notes that a register holds an object, which a fault must release.
    pub fn hold(&mut self, object: Reg) {
        self.code
            .held
            .push((object, self.held_entry(self.held.len())));
        self.held.push((object, self.code.held.len() as u32 - 1));
    }

    /// Marks the result of a call or a routine as held, if it is an object.
    pub fn adopt(&mut self, mut result: Operand, ty: &Type) -> Operand {
        if let (None, Some(object)) = (
            ty.scalar(),
            result.atoms.first().and_then(|atom| atom.register()),
        ) {
            self.hold(object);
            result = Operand {
                is_held: true,
                ..result.shared()
            };
        }
        result
    }

    /// Makes this code a holder of a value, if that is an object and it is not one already.
    pub fn retain(&mut self, value: Operand, ty: &Type) -> Operand {
        if value.is_held || ty.scalar().is_some() {
            return value;
        }
        let object = match value.word() {
            Atom::Constant(_) => return value,
            Atom::Temporary(object) => object,
            named => {
                let copy = self.allocate(1);
                self.assign(copy, named);
                copy
            }
        };
        self.emit(Op::Retain { object });
        self.adopt(Atom::Temporary(object).into(), ty)
    }

    /// Notes that something else has taken over a value.
    pub fn hand_over(&mut self, value: &Operand) {
        let object = value
            .atoms
            .first()
            .and_then(|atom| atom.register())
            .filter(|_| value.is_held);
        if let Some(position) = self.held.iter().rposition(|held| Some(held.0) == object) {
            let later = self.held.split_off(position);
            later[1..].iter().for_each(|held| self.hold(held.0));
        }
    }

    /// Lets go of a value that has served its purpose.
    pub fn release(&mut self, value: &Operand) {
        if value.is_held {
            self.hand_over(value);
            let object = self.register(value.word());
            self.emit(Op::Release { object });
        }
    }

    pub fn release_all(&mut self, values: &[Operand]) {
        values.iter().rev().for_each(|value| self.release(value));
    }

    /// Releases what has been taken since a mark, on a path that leaves its scope.
    pub fn release_since(&mut self, mark: Mark) {
        if self.held.len() > mark.held + MOST_RELEASED_SINGLY {
            let until = self.held_entry(mark.held);
            return self.emit(Op::ReleaseAll { until });
        }
        for position in (mark.held..self.held.len()).rev() {
            let object = self.held[position].0;
            self.emit(Op::Release { object });
        }
    }
}
