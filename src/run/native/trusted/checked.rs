//! Writing a function so that it can reach only what it may.
//!
//! Every load, store, call, branch and division is written here. Its user gets Cranelift's builder
//! only for arithmetic, and [`Checked::finish`] refuses a function that has anything more.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{
    AliasRegionData, Block, BlockArg, Inst, InstBuilder, InstructionData, JumpTableData,
    MemFlagsData, Opcode, Type, Value,
};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, Variable};

use super::layout::{Array, Cell, Field, StatusField};
use super::{Refusal, call_out, signature};
use crate::run::code::CodeId;
use crate::run::native::call_outs::{CallOut, status};
use crate::value::Word;

/// Compiling more of Cranelift's instructions than this would take longer than it could repay.
const MOST_INSTRUCTIONS: usize = 60_000;
/// No access is this many elements past its index, so that offsets in bytes fit 32 bits.
const FURTHEST: usize = 1 << 24;

/// Some elements of an array that are known to be there. A call may move or shorten any array.
#[derive(Clone, Copy, PartialEq)]
struct Proof {
    array: Array,
    index: Value,
    count: usize,
    address: Value,
}

/// Memory that no store to another region can change.
#[derive(Clone, Copy)]
enum Region {
    Elements(Array),
    Descriptions,
    Cell(Cell),
}

pub(in crate::run::native) struct Checked<'a> {
    builder: FunctionBuilder<'a>,
    isa: &'a OwnedTargetIsa,
    entries: &'a [AtomicUsize],
    machine: Value,
    /// Where the function's registers start on the stack.
    pub base: Value,
    out_of_bounds: Block,
    /// What holds on every path to here, and to each block that has been jumped to.
    proofs: Vec<Proof>,
    incoming: BTreeMap<Block, Vec<Proof>>,
    /// What each block that has been begun relies on.
    assumed: BTreeMap<Block, Vec<Proof>>,
    /// How many instructions have been written here that are more than arithmetic.
    guarded: usize,
    is_sound: bool,
}

fn is_guarded(opcode: Opcode) -> bool {
    opcode.can_load()
        || opcode.can_store()
        || opcode.can_trap()
        || opcode.is_call()
        || opcode.is_terminator()
        || opcode.other_side_effects()
}

/// Beginning and ending; arithmetic.
impl<'a> Checked<'a> {
    pub(super) fn new(
        mut builder: FunctionBuilder<'a>,
        isa: &'a OwnedTargetIsa,
        entries: &'a [AtomicUsize],
    ) -> Checked<'a> {
        let (entry, out_of_bounds) = (builder.create_block(), builder.create_block());
        builder.append_block_params_for_function_params(entry);
        builder.set_cold_block(out_of_bounds);
        builder.switch_to_block(entry);
        builder.seal_block(entry);
        Checked {
            machine: builder.block_params(entry)[0],
            base: builder.block_params(entry)[1],
            builder,
            isa,
            entries,
            out_of_bounds,
            proofs: Vec::new(),
            incoming: BTreeMap::new(),
            assumed: BTreeMap::from([(entry, Vec::new())]),
            guarded: 0,
            is_sound: true,
        }
    }

    pub(super) fn finish(mut self) -> Result<(), Refusal> {
        if self.is_too_large() {
            return Err(Refusal::TooLarge);
        }
        self.enter(self.out_of_bounds);
        let status = self.constant(status::OUT_OF_BOUNDS);
        self.leave(status);
        self.builder.seal_all_blocks();
        let function = &self.builder.func;
        let blocks = function.layout.blocks();
        let instructions = blocks.flat_map(|block| function.layout.block_insts(block));
        let guarded = instructions.filter(|&it| is_guarded(function.dfg.insts[it].opcode()));
        if guarded.count() != self.guarded || !self.is_sound {
            return Err(Refusal::Invalid("it breaks the rules of access".to_owned()));
        }
        self.builder.finalize(self.isa.frontend_config());
        Ok(())
    }

    pub fn is_too_large(&self) -> bool {
        self.builder.func.dfg.num_insts() > MOST_INSTRUCTIONS
    }

    /// For one instruction of arithmetic.
    pub fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    fn guarded(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.guarded += 1;
        self.builder.ins()
    }

    pub fn constant(&mut self, word: Word) -> Value {
        self.ins().iconst(I64, word as i64)
    }

    /// The instruction that gives a value, with its type.
    pub fn source(&self, value: Value) -> Option<InstructionData> {
        let graph = &self.builder.func.dfg;
        graph.value_def(value).inst().map(|it| graph.insts[it])
    }

    /// Unsigned. A divisor of 0 counts as 1, since the processor would trap.
    pub fn divide(&mut self, dividend: Value, divisor: Value) -> Value {
        let one = self.constant(1);
        let divisor = self.ins().umax(divisor, one);
        self.guarded().udiv(dividend, divisor)
    }

    pub fn variable(&mut self) -> Variable {
        self.builder.declare_var(I64)
    }

    pub fn read(&mut self, variable: Variable) -> Value {
        self.builder.use_var(variable)
    }

    pub fn write(&mut self, variable: Variable, value: Value) {
        self.builder.def_var(variable, value);
    }
}

/// Control flow, which carries the proofs along.
impl Checked<'_> {
    pub fn block(&mut self) -> Block {
        self.builder.create_block()
    }

    /// One that is rarely run.
    pub fn cold_block(&mut self) -> Block {
        let block = self.block();
        self.builder.set_cold_block(block);
        block
    }

    /// Adds a word that every jump to a block must bring.
    pub fn parameter(&mut self, block: Block) -> Value {
        self.builder.append_block_param(block, I64)
    }

    pub fn is_reached(&self, block: Block) -> bool {
        self.incoming.contains_key(&block)
    }

    fn note_edge(&mut self, to: Block) {
        if let Some(assumed) = self.assumed.get(&to) {
            self.is_sound &= self.proofs.starts_with(assumed);
            return;
        }
        let others = self
            .incoming
            .entry(to)
            .or_insert_with(|| self.proofs.clone());
        let pairs = others.iter().zip(&self.proofs);
        others.truncate(pairs.take_while(|(a, b)| a == b).count());
    }

    /// Goes on in a block that nothing more will jump to.
    pub fn enter(&mut self, block: Block) {
        self.enter_loop(block, false);
        self.builder.seal_block(block);
    }

    /// Goes on in a block that more will jump to. Unless `has_calls`, no way back to it may call.
    pub fn enter_loop(&mut self, block: Block, has_calls: bool) {
        self.proofs = self.incoming.remove(&block).unwrap_or_default();
        if has_calls {
            self.proofs.clear();
        }
        self.is_sound &= self.assumed.insert(block, self.proofs.clone()).is_none();
        self.builder.switch_to_block(block);
    }

    pub fn jump(&mut self, to: Block, arguments: &[Value]) {
        self.note_edge(to);
        let arguments: Vec<BlockArg> = arguments.iter().map(|&value| value.into()).collect();
        self.guarded().jump(to, &arguments);
    }

    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.note_edge(then);
        self.note_edge(otherwise);
        self.guarded().brif(condition, then, &[], otherwise, &[]);
    }

    /// Goes on only if a condition equals `when`, and otherwise jumps.
    pub fn go_on_if(&mut self, condition: Value, when: bool, otherwise: Block) {
        let next = self.block();
        match when {
            true => self.branch(condition, next, otherwise),
            false => self.branch(condition, otherwise, next),
        }
        self.enter(next);
    }

    /// Jumps by the low 32 bits of a word.
    pub fn switch(&mut self, case: Value, targets: &[Block], otherwise: Block) {
        let mut edge = |to: Block| {
            self.note_edge(to);
            self.builder.func.dfg.block_call(to, &[])
        };
        let targets: Vec<_> = targets.iter().map(|&to| edge(to)).collect();
        let table = JumpTableData::new(edge(otherwise), &targets);
        let table = self.builder.create_jump_table(table);
        let case = self.ins().ireduce(I32, case);
        self.guarded().br_table(case, table);
    }

    pub fn leave(&mut self, status: Value) {
        self.guarded().return_(&[status]);
    }
}

/// Memory.
impl Checked<'_> {
    fn flags(&mut self, region: Region) -> MemFlagsData {
        let user_id = match region {
            Region::Descriptions => 0,
            Region::Elements(array) => 1 + 2 * array as u32,
            Region::Cell(cell) => 2 + 2 * cell as u32,
        };
        let description = "".into();
        let regions = &mut self.builder.func.dfg.alias_regions;
        let region = regions.insert(AliasRegionData {
            user_id,
            description,
        });
        MemFlagsData::trusted().with_alias_region(Some(region))
    }

    /// Gives a word, with zeros above the field's own bytes.
    fn load_field(&mut self, address: Value, field: Field, region: Region) -> Value {
        let (flags, offset) = (self.flags(region), field.offset as i32);
        match field.bytes {
            1 => self.guarded().uload8(I64, flags, address, offset),
            4 => self.guarded().uload32(flags, address, offset),
            bytes => {
                self.is_sound &= bytes == 8;
                self.guarded().load(I64, flags, address, offset)
            }
        }
    }

    fn store_bytes(&mut self, address: Value, field: Field, region: Region, value: Value) -> Inst {
        let (flags, ty) = (self.flags(region), self.builder.func.dfg.value_type(value));
        self.is_sound &= ty.bytes() as usize == field.bytes;
        self.guarded()
            .store(flags, value, address, field.offset as i32)
    }

    /// The address of the element at the low 32 bits of an index. It jumps unless there are `count`
    /// elements from there on. Every access to an array goes through here.
    fn reach(&mut self, array: Array, index: Value, count: usize, otherwise: Block) -> Value {
        let covers = |it: &&Proof| it.array == array && it.index == index && it.count >= count;
        if let Some(proof) = self.proofs.iter().rfind(covers) {
            return proof.address;
        }
        self.is_sound &= (1..=FURTHEST).contains(&count);
        let [start, length] = array.description();
        let narrow = self.ins().ireduce(I32, index);
        let first = self.ins().uextend(I64, narrow);
        let last = self.ins().iadd_imm_u(first, count as i64 - 1);
        let length = self.load_field(self.machine, length, Region::Descriptions);
        let is_within = self.ins().icmp(IntCC::UnsignedLessThan, last, length);
        self.go_on_if(is_within, true, otherwise);
        let start = self.load_field(self.machine, start, Region::Descriptions);
        let bytes = self.ins().imul_imm_u(first, array.stride() as i64);
        let address = self.ins().iadd(start, bytes);
        self.proofs.push(Proof {
            array,
            index,
            count,
            address,
        });
        address
    }

    /// Checks some elements at once, so that the accesses which follow need not.
    pub fn expect(&mut self, array: Array, index: Value, count: usize) -> Value {
        self.reach(array, index, count, self.out_of_bounds)
    }

    /// The same, where it is no bug if they are not there.
    pub fn expect_or(&mut self, array: Array, index: Value, count: usize, otherwise: Block) {
        self.reach(array, index, count, otherwise);
    }

    /// The address and the place of a word, some way past an index into the heap or the stack.
    fn word(&mut self, array: Array, index: Value, offset: usize) -> (Value, Field) {
        self.is_sound &= matches!(array, Array::Heap | Array::Stack);
        let address = self.expect(array, index, offset.saturating_add(1));
        let bytes = array.stride();
        let offset = offset.wrapping_mul(bytes);
        (address, Field { offset, bytes })
    }

    /// A word as an int or as a float.
    pub fn load(&mut self, array: Array, index: Value, offset: usize, ty: Type) -> Value {
        let (address, field) = self.word(array, index, offset);
        let flags = self.flags(Region::Elements(array));
        self.is_sound &= ty.bytes() as usize == field.bytes;
        self.guarded().load(ty, flags, address, field.offset as i32)
    }

    pub fn store(&mut self, array: Array, index: Value, offset: usize, value: Value) {
        let (address, field) = self.word(array, index, offset);
        self.store_bytes(address, field, Region::Elements(array), value);
    }

    /// The first byte of an element.
    pub fn flag(&mut self, array: Array, index: usize) -> Value {
        let index = self.constant(index as Word);
        let address = self.expect(array, index, 1);
        let field = Field {
            offset: 0,
            bytes: 1,
        };
        self.load_field(address, field, Region::Elements(array))
    }

    /// A field of the status in an entity's slot.
    pub fn status(&mut self, entity: Value, field: StatusField) -> Value {
        let address = self.expect(Array::Statuses, entity, 1);
        self.load_field(address, field.field(), Region::Elements(Array::Statuses))
    }

    pub fn set_busy(&mut self, entity: Value, is_busy: bool) {
        let address = self.expect(Array::Statuses, entity, 1);
        let value = self.ins().iconst(I8, i64::from(is_busy));
        let region = Region::Elements(Array::Statuses);
        self.store_bytes(address, StatusField::Busy.field(), region, value);
    }

    pub fn get(&mut self, cell: Cell) -> Value {
        self.load_field(self.machine, cell.field(), Region::Cell(cell))
    }

    /// The value must be as wide as the cell.
    pub fn set(&mut self, cell: Cell, value: Value) {
        self.is_sound &= cell.is_number();
        self.store_bytes(self.machine, cell.field(), Region::Cell(cell), value);
    }
}

/// Calls. Each gives a status.
impl Checked<'_> {
    fn call(&mut self, address: Value, words: &[Value]) -> Value {
        let arguments = [&[self.machine], words].concat();
        let signature = self
            .builder
            .import_signature(signature(self.isa, arguments.len()));
        let call = self.guarded().call_indirect(signature, address, &arguments);
        self.proofs.clear();
        self.builder.inst_results(call)[0]
    }

    /// Any further arguments that it takes are zero.
    pub fn call_out<C: CallOut>(&mut self, arguments: &[Value]) -> Value {
        let zero = self.constant(0);
        let words: [Value; 5] = std::array::from_fn(|at| *arguments.get(at).unwrap_or(&zero));
        let address = self.constant((call_out::<C> as *const ()).expose_provenance() as Word);
        self.call(address, &words)
    }

    /// Calls a function's native code, or jumps if it has none yet.
    pub fn call_native(&mut self, id: CodeId, base: Value, otherwise: Block) -> Value {
        let entry = self.entries[id.index()].as_ptr().expose_provenance();
        let entry = self.constant(entry as Word);
        let address = self
            .guarded()
            .atomic_load(I64, MemFlagsData::trusted(), entry);
        self.go_on_if(address, true, otherwise);
        self.call(address, &[base])
    }
}
