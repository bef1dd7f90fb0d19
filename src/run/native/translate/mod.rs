//! From a function's instructions to Cranelift's. Each means here what it does in the interpreter.
//!
//! Registers become Cranelift's variables. They are written to the stack only for whoever will read
//! them there: a callee, a routine, or the report of a fault.

mod branches;
mod calls;
mod entities;
mod faults;
mod fields;
mod objects;
mod operators;

use std::collections::{BTreeMap, BTreeSet};

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, InstructionData, MemFlagsData, Opcode, Value};
use cranelift_frontend::Variable;

use super::trusted::{Array, Checked};
use crate::program::ComponentId;
use crate::run::code::{Code, CodeId, Function, Op, Pc, Reg};
use crate::run::interpreter::WINDOW;
use crate::value::Word;

/// A longer function stays interpreted.
const MOST_OPS: usize = 3_000;

pub(super) fn is_worth_compiling(code: &Code, id: CodeId) -> bool {
    let function = code.function(id);
    function.ops.len() <= MOST_OPS && function.registers <= WINDOW
}

#[derive(Clone, Copy, PartialEq)]
struct FoundRow {
    entity: Value,
    component: ComponentId,
    row: Value,
}

struct Translator<'a, 'b> {
    out: &'a mut Checked<'b>,
    code: &'a Code,
    function: &'a Function,
    /// The instruction being translated.
    pc: Pc,
    registers: Vec<Variable>,
    /// The values of the registers that follow the parameters, which nothing writes.
    constants: Vec<Value>,
    /// Each block that is jumped to, and the rows that have been found on every way there.
    labels: BTreeMap<Pc, (Block, Vec<FoundRow>)>,
    /// The rows that have been found since the last call, which could have detached one.
    rows: Vec<FoundRow>,
    handlers: faults::Handlers,
    /// In a loop over entities, the block that brings up the next.
    next_entity: Option<Block>,
}

pub(super) fn translate(out: &mut Checked, code: &Code, id: CodeId) {
    let function = code.function(id);
    let mut t = Translator {
        registers: (0..function.registers).map(|_| out.variable()).collect(),
        constants: function
            .constants
            .iter()
            .map(|&it| out.constant(it))
            .collect(),
        out,
        code,
        function,
        pc: function.ops.start,
        labels: BTreeMap::new(),
        rows: Vec::new(),
        handlers: faults::Handlers::new(),
        next_entity: None,
    };
    (0..function.parameters).for_each(|at| t.reload(Reg::from(at)));
    let (loops, mut is_reached) = (loop_heads(code, function), true);
    for pc in function.ops.clone() {
        t.pc = pc;
        let turns_rare = is_reached && code.sites[pc as usize].is_rare != t.out.is_cold();
        if turns_rare || loops.contains(&pc) || t.labels.contains_key(&pc) {
            is_reached = t.land(is_reached, loops.contains(&pc));
        }
        if t.out.is_too_large() {
            return;
        }
        is_reached = is_reached && instruction(&mut t, code.ops[pc as usize]);
    }
}

/// The instructions that a later one jumps back to.
fn loop_heads(code: &Code, function: &Function) -> BTreeSet<Pc> {
    let head = |pc: Pc| match code.ops[pc as usize] {
        Op::NextMember { .. } | Op::NextListener { .. } => None,
        mut op => op.target_mut().copied().filter(|&target| target <= pc),
    };
    function.ops.clone().filter_map(head).collect()
}

/// Translates one instruction, and gives whether the next can follow it.
fn instruction(t: &mut Translator, op: Op) -> bool {
    match op {
        Op::Move { to, from } => {
            let value = t.get(from);
            t.set(to, value);
        }
        Op::Constant { to, word } => {
            let value = t.out.constant(word);
            t.set(to, value);
        }
        Op::Jump { .. }
        | Op::JumpIf { .. }
        | Op::JumpEqual { .. }
        | Op::JumpLessInt { .. }
        | Op::JumpLessFloat { .. }
        | Op::JumpAtMostFloat { .. }
        | Op::JumpBit { .. }
        | Op::JumpShared { .. }
        | Op::JumpUnlessHosted { .. }
        | Op::JumpIfWatched { .. } => return branches::jump(t, op),
        Op::Switch { row, table } => branches::switch(t, row, table),
        Op::Loop {
            counter,
            end,
            stride,
            target,
        } => branches::count(t, [counter, end], stride, target),
        Op::FirstElement {
            cursor,
            list,
            width,
            target,
        } => objects::first_element(t, cursor, list, width, target),
        Op::NextElement {
            cursor,
            width,
            target,
        } => objects::next_element(t, cursor, width, target),
        Op::NextMember { closes, target } => entities::next_member(t, closes, target),
        Op::NextListener { component, target } => entities::next_listener(t, component, target),
        Op::OpenOwnTurn => entities::open_own_turn(t),
        Op::BeginTurn {
            entity,
            depth,
            target,
        } => entities::begin_turn(t, entity, depth, target),
        Op::EndTurn { entity, target } => entities::end_turn(t, entity, target),

        Op::Call {
            function,
            window,
            this,
            depth,
            is_step,
        } => calls::call(t, (function, is_step), [window, this], depth),
        Op::Routine {
            routine,
            window,
            this,
            depth,
        } => calls::routine(t, routine, [window, this], depth),
        Op::Return { from, words } => calls::give(t, from, words),
        Op::CheckDepth { depth } => _ = calls::check_depth(t, depth),
        Op::Require { word } => {
            let word = t.get(word);
            faults::require(t, word);
        }
        Op::Finite { value } => {
            let value = t.float(value);
            faults::require_finite(t, value);
        }
        Op::Within { index, len } => {
            let (index, len) = (t.get(index), t.get(len));
            faults::require_below(t, index, len);
        }

        Op::Load { .. }
        | Op::Store { .. }
        | Op::StoreFinite { .. }
        | Op::MultiplyLoaded { .. }
        | Op::AddToFloat { .. }
        | Op::AddToInt { .. } => fields::access(t, op, None),
        Op::Row {
            to,
            entity,
            component,
            must,
        } => entities::row(t, to, (entity, component), must),
        Op::Field {
            to,
            entity,
            component,
            offset,
        } => entities::field(t, to, (entity, component), offset),
        Op::Live { to, entity } => entities::live(t, to, entity),
        Op::Index { to, entity } => entities::index(t, to, entity),
        Op::Parent { to, entity } => entities::parent(t, to, entity),

        Op::Retain { object } => objects::retain(t, object),
        Op::Release { object } => objects::release(t, object),
        Op::ReleaseAll { until } => {
            let held = t.code.held_between(t.code.sites[t.pc as usize].held, until);
            held.for_each(|object| objects::release(t, object));
        }
        Op::Element { to, list, index } => objects::element(t, to, [list, index]),
        Op::SetElement { list, index, from } => objects::set_element(t, [list, index], from),
        Op::ElementAddress {
            to,
            list,
            index,
            width,
        } => objects::element_address(t, to, [list, index], width),
        Op::Push { list, from, target } => objects::push(t, list, from, target),
        Op::ArrayEntry { to, map, key } => objects::array_entry(t, to, [map, key]),
        Op::Find {
            to,
            map,
            key,
            keys,
            width,
        } => objects::find(t, to, [map, key], (keys, width)),
        Op::Entry {
            to,
            map,
            key,
            keys,
            width,
        } => objects::entry(t, to, [map, key], (keys, width)),
        Op::EqualText { to, a, b } => objects::equal_text(t, to, [a, b]),
        _ => operators::operate(t, op),
    }
    !op.ends_block()
}

/// Registers.
impl Translator<'_, '_> {
    fn get(&mut self, register: Reg) -> Value {
        let position = register.index().checked_sub(self.function.parameters);
        match position.and_then(|at| self.constants.get(at)) {
            Some(&constant) => constant,
            None => self.out.read(self.registers[register.index()]),
        }
    }

    fn set(&mut self, register: Reg, word: Value) {
        self.out.write(self.registers[register.index()], word);
    }

    /// The word in a value, if it is a constant.
    fn known(&self, value: Value) -> Option<Word> {
        match self.out.source(value)? {
            InstructionData::UnaryImm {
                opcode: Opcode::Iconst,
                imm,
            } => Some(imm.bits() as Word),
            _ => None,
        }
    }

    /// The float that a word was made from, so that it need not pass through an integer register.
    fn float_behind(&self, word: Value) -> Option<Value> {
        match self.out.source(word)? {
            InstructionData::LoadNoOffset {
                opcode: Opcode::Bitcast,
                arg,
                ..
            } => Some(arg),
            _ => None,
        }
    }

    fn float(&mut self, register: Reg) -> Value {
        let word = self.get(register);
        match (self.float_behind(word), self.known(word)) {
            (Some(float), _) => float,
            (_, Some(bits)) => self.out.ins().f64const(f64::from_bits(bits)),
            _ => self.out.ins().bitcast(F64, MemFlagsData::new(), word),
        }
    }

    fn bits(&mut self, float: Value) -> Value {
        self.out.ins().bitcast(I64, MemFlagsData::new(), float)
    }

    /// A register as whichever type is cheaper to store.
    fn stored(&mut self, register: Reg) -> Value {
        let word = self.get(register);
        self.float_behind(word).unwrap_or(word)
    }

    /// Writes a value to a register's place on the stack.
    fn put(&mut self, register: Reg, value: Value) {
        let base = self.out.base;
        self.out.store(Array::Stack, base, register.index(), value);
    }

    fn spill(&mut self, register: Reg) {
        let value = self.stored(register);
        self.put(register, value);
    }

    fn reload(&mut self, register: Reg) {
        let base = self.out.base;
        let word = self.out.load(Array::Stack, base, register.index(), I64);
        self.set(register, word);
    }
}

/// Words and blocks.
impl Translator<'_, '_> {
    /// A word of the heap, some way past an address.
    fn word(&mut self, address: Value, offset: usize) -> Value {
        self.out.load(Array::Heap, address, offset, I64)
    }

    fn plus(&mut self, word: Value, more: usize) -> Value {
        self.out.ins().iadd_imm_u(word, more as i64)
    }

    fn equals(&mut self, word: Value, other: Word) -> Value {
        self.out.ins().icmp_imm_u(IntCC::Equal, word, other as i64)
    }

    fn high_half(&mut self, word: Value) -> Value {
        self.out.ins().ushr_imm_u(word, 32)
    }

    fn low_half(&mut self, word: Value) -> Value {
        let half = self.out.ins().ireduce(I32, word);
        self.out.ins().uextend(I64, half)
    }

    /// Bit `position % 64` of a word.
    fn bit(&mut self, word: Value, position: Value) -> Value {
        let shifted = self.out.ins().ushr(word, position);
        self.out.ins().band_imm_u(shifted, 1)
    }

    /// The block of an instruction that is about to be jumped to.
    fn label(&mut self, target: Pc) -> Block {
        let is_rare = self.code.sites[target as usize].is_rare;
        let new = || (self.out.block_that_is(is_rare), self.rows.clone());
        let (block, rows) = self.labels.entry(target).or_insert_with(new);
        rows.retain(|row| self.rows.contains(row));
        *block
    }

    /// Begins the block of the present instruction, and gives whether anything leads there.
    fn land(&mut self, follows: bool, is_loop: bool) -> bool {
        if follows {
            let block = self.label(self.pc);
            self.out.jump(block, &[]);
        }
        let Some((block, rows)) = self.labels.get(&self.pc).cloned() else {
            return false;
        };
        self.rows = if is_loop { Vec::new() } else { rows };
        let is_reached = self.out.is_reached(block);
        match (is_reached, is_loop) {
            (true, true) => self.out.enter_loop(block),
            (true, false) => self.out.enter(block),
            (false, _) => {}
        }
        is_reached
    }

    /// Writes the usual way, which may jump to the rare one, and goes on after either.
    fn with_rare_way(
        &mut self,
        usual: impl FnOnce(&mut Self, Block),
        rare: impl FnOnce(&mut Self),
    ) {
        let (aside, end) = (self.out.cold_block(), self.out.block());
        usual(self, aside);
        self.out.jump(end, &[]);
        if self.out.is_reached(aside) {
            self.out.enter(aside);
            rare(self);
            self.out.jump(end, &[]);
        }
        self.out.enter(end);
    }
}
