//! Writing a function so that it can reach only what it may.
//!
//! Every load, store, call, branch and division is written here. Its user gets Cranelift's builder
//! only to add arithmetic, and [`Checked::finish`] refuses a function that has anything more. That
//! guards against mistakes, and not against Rust code that sets out to rewrite instructions.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{
    AliasRegionData, Block, BlockArg, Inst, InstBuilder, InstructionData, JumpTableData,
    MemFlagsData, Opcode, Type, Value,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, Variable};

use super::layout::{Array, Cell, Field, StatusField};
use super::target::{Target, signature};
use super::{Refusal, call_out};
use crate::run::code::CodeId;
use crate::run::native::call_outs::{ARGUMENTS, CallOut, status};
use crate::value::Word;

/// A function with more than these would take longer to compile than it could repay: Cranelift's
/// instructions, the ways from one block to another, and the values that go along those.
const MOST_INSTRUCTIONS: usize = 60_000;
const MOST_EDGES: usize = 20_000;
const MOST_CARRIED: usize = 100_000;

/// An index that has been found to be below an array's limit, which never falls.
struct Proof {
    array: Array,
    index: Value,
    /// What was known before it.
    earlier: Known,
}

/// A chain of proofs: the position of its last plus one, or 0 for none.
type Known = usize;

/// The parts of an array's description.
const START: usize = 0;
const LIMIT: usize = 1;

/// Only this many of the latest proofs are searched, so that the time stays linear.
const MOST_RECALLED: usize = 32;

/// Memory that no store to another region can change.
#[derive(Clone, Copy)]
enum Region {
    Elements(Array),
    Descriptions,
    Cell(Cell),
}

pub(in crate::run::native) struct Checked<'a> {
    builder: FunctionBuilder<'a>,
    target: &'a Target,
    entries: &'a [AtomicUsize],
    machine: Value,
    /// Where the function's registers start on the stack.
    pub base: Value,
    out_of_bounds: Block,
    /// The heap's address and its limit, which are read again after each call.
    heap: [Variable; 2],
    proofs: Vec<Proof>,
    /// What holds on every path to here, and to each block that has been jumped to.
    known: Known,
    incoming: BTreeMap<Block, Known>,
    /// What each block that has been begun relies on. `None` if nothing more may jump there.
    assumed: BTreeMap<Block, Option<Known>>,
    edges: usize,
    is_cold: bool,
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
        target: &'a Target,
        entries: &'a [AtomicUsize],
    ) -> Checked<'a> {
        let (entry, out_of_bounds) = (builder.create_block(), builder.create_block());
        builder.append_block_params_for_function_params(entry);
        builder.set_cold_block(out_of_bounds);
        builder.switch_to_block(entry);
        builder.seal_block(entry);
        let mut checked = Checked {
            heap: [(); 2].map(|()| builder.declare_var(I64)),
            known: 0,
            is_cold: false,
            machine: builder.block_params(entry)[0],
            base: builder.block_params(entry)[1],
            builder,
            target,
            entries,
            out_of_bounds,
            proofs: Vec::new(),
            incoming: BTreeMap::new(),
            assumed: BTreeMap::from([(entry, None)]),
            edges: 0,
            guarded: 0,
            is_sound: true,
        };
        checked.find_heap();
        checked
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
        let layout = &function.layout;
        let instructions = || layout.blocks().flat_map(|block| layout.block_insts(block));
        let guarded = instructions().filter(|&it| is_guarded(function.dfg.insts[it].opcode()));
        if guarded.count() != self.guarded || !self.is_sound {
            return Err(Refusal::Invalid("it breaks the rules of access".to_owned()));
        }
        let graph = &function.dfg;
        let edges = instructions().flat_map(|it| {
            graph.insts[it].branch_destination(&graph.jump_tables, &graph.exception_tables)
        });
        if edges
            .map(|edge| edge.len(&graph.value_lists))
            .sum::<usize>()
            > MOST_CARRIED
        {
            return Err(Refusal::TooLarge);
        }
        self.builder.finalize(self.target.isa.frontend_config());
        Ok(())
    }

    pub fn is_too_large(&self) -> bool {
        self.builder.func.dfg.num_insts() > MOST_INSTRUCTIONS || self.edges > MOST_EDGES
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
        self.is_sound &= !self.heap.contains(&variable);
        self.builder.def_var(variable, value);
    }
}

/// Control flow, which carries the proofs along.
impl Checked<'_> {
    /// One that is run as often as the present one.
    pub fn block(&mut self) -> Block {
        self.block_that_is(self.is_cold)
    }

    /// One that is rarely run.
    pub fn cold_block(&mut self) -> Block {
        self.block_that_is(true)
    }

    pub fn is_cold(&self) -> bool {
        self.is_cold
    }

    pub fn block_that_is(&mut self, is_cold: bool) -> Block {
        let block = self.builder.create_block();
        if is_cold {
            self.builder.set_cold_block(block);
        }
        block
    }

    /// Adds a word that every jump to a block must bring.
    pub fn parameter(&mut self, block: Block) -> Value {
        self.builder.append_block_param(block, I64)
    }

    pub fn is_reached(&self, block: Block) -> bool {
        self.incoming.contains_key(&block)
    }

    /// What two chains of proofs have in common.
    fn common(&self, mut a: Known, mut b: Known) -> Known {
        while a != b && a.min(b) != 0 {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.proofs[*later - 1].earlier;
        }
        a.min(b)
    }

    /// Gives the block to jump to, which is another if the jump is not allowed.
    fn note_edge(&mut self, to: Block) -> Block {
        self.edges += 1;
        if let Some(&assumed) = self.assumed.get(&to) {
            self.is_sound &= assumed.is_some_and(|it| self.common(it, self.known) == it);
            return if self.is_sound {
                to
            } else {
                self.out_of_bounds
            };
        }
        let others = self.incoming.get(&to).copied().unwrap_or(self.known);
        self.incoming.insert(to, self.common(others, self.known));
        to
    }

    /// Goes on in a block that nothing more will jump to.
    pub fn enter(&mut self, block: Block) {
        self.enter_loop(block);
        self.assumed.insert(block, None);
        self.builder.seal_block(block);
    }

    /// Goes on in a block that more will jump to, all of it from after this point.
    pub fn enter_loop(&mut self, block: Block) {
        self.known = self.incoming.remove(&block).unwrap_or(0);
        self.is_sound &= self.assumed.insert(block, Some(self.known)).is_none();
        self.is_cold = self.builder.func.layout.is_cold(block);
        self.builder.switch_to_block(block);
    }

    /// Goes on in a block that anything may yet jump to.
    pub fn enter_shared(&mut self, block: Block) {
        self.incoming.insert(block, 0);
        self.enter_loop(block);
    }

    pub fn jump(&mut self, to: Block, arguments: &[Value]) {
        let to = self.note_edge(to);
        let arguments: Vec<BlockArg> = arguments.iter().map(|&value| value.into()).collect();
        self.guarded().jump(to, &arguments);
    }

    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        let (then, otherwise) = (self.note_edge(then), self.note_edge(otherwise));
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
            let to = self.note_edge(to);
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

    fn find_heap(&mut self) {
        for (variable, field) in self.heap.into_iter().zip(Array::Heap.description()) {
            let value = self.load_field(self.machine, field, Region::Descriptions);
            self.builder.def_var(variable, value);
        }
    }

    /// An array's `START` or its `LIMIT`.
    fn describe(&mut self, array: Array, part: usize) -> Value {
        match array {
            Array::Heap => self.builder.use_var(self.heap[part]),
            _ => self.load_field(
                self.machine,
                array.description()[part],
                Region::Descriptions,
            ),
        }
    }

    /// An entity stands for its slot.
    fn position(&mut self, array: Array, index: Value) -> Value {
        if array != Array::Statuses {
            return index;
        }
        let slot = self.ins().ireduce(I32, index);
        self.ins().uextend(I64, slot)
    }

    /// Jumps unless an index is below an array's limit.
    pub fn expect_or(&mut self, array: Array, index: Value, otherwise: Block) {
        let proof = |known: Known| self.proofs.get(known.wrapping_sub(1));
        let chain = std::iter::successors(proof(self.known), |last| proof(last.earlier));
        if chain
            .take(MOST_RECALLED)
            .any(|it| it.array == array && it.index == index)
        {
            return;
        }
        let (position, limit) = (self.position(array, index), self.describe(array, LIMIT));
        let is_within = self.ins().icmp(IntCC::UnsignedLessThan, position, limit);
        self.go_on_if(is_within, true, otherwise);
        let earlier = self.known;
        self.proofs.push(Proof {
            array,
            index,
            earlier,
        });
        self.known = self.proofs.len();
    }

    /// The address of an element, which the array's margin follows. Every access to an array goes
    /// through here, and uses the address at once.
    fn reach(&mut self, array: Array, index: Value) -> Value {
        self.expect_or(array, index, self.out_of_bounds);
        let start = self.describe(array, START);
        let position = self.position(array, index);
        let bytes = self.ins().imul_imm_u(position, array.stride() as i64);
        self.ins().iadd(start, bytes)
    }

    /// The address and the place of a word, some way past an index into the heap or the stack.
    fn word(&mut self, array: Array, index: Value, offset: usize) -> (Value, Field) {
        self.is_sound &= matches!(array, Array::Heap | Array::Stack);
        let (index, offset) = match offset < array.margin() {
            true => (index, offset),
            false => (self.ins().iadd_imm_u(index, offset as i64), 0),
        };
        let bytes = array.stride();
        let offset = offset * bytes;
        (self.reach(array, index), Field { offset, bytes })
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
        let address = self.reach(array, index);
        let field = Field {
            offset: 0,
            bytes: 1,
        };
        self.load_field(address, field, Region::Elements(array))
    }

    /// A field of the status in an entity's slot.
    pub fn status(&mut self, entity: Value, field: StatusField) -> Value {
        let address = self.reach(Array::Statuses, entity);
        self.load_field(address, field.field(), Region::Elements(Array::Statuses))
    }

    pub fn set_busy(&mut self, entity: Value, is_busy: bool) {
        let address = self.reach(Array::Statuses, entity);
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
    /// Calls an address with the machine and some words. Any array may then have moved.
    fn call(&mut self, convention: CallConv, address: Value, words: &[Value]) -> Value {
        let arguments = [&[self.machine], words].concat();
        let signature = self
            .builder
            .import_signature(signature(convention, arguments.len()));
        let call = self.guarded().call_indirect(signature, address, &arguments);
        self.find_heap();
        let result = self.builder.inst_results(call).first().copied();
        result.unwrap_or_else(|| self.get(Cell::Status))
    }

    /// Any further arguments that it takes are zero.
    pub fn call_out<C: CallOut>(&mut self, arguments: &[Value]) -> Value {
        let mut words = arguments.to_vec();
        words.resize(ARGUMENTS, self.constant(0));
        let address = self.constant((call_out::<C> as *const ()).expose_provenance() as Word);
        if !self.is_cold {
            return self.call(self.target.isa.default_call_conv(), address, &words);
        }
        words.push(address);
        let trampoline = self.constant(self.target.trampoline as Word);
        self.call(CallConv::PreserveAll, trampoline, &words)
    }

    /// Calls a function's native code, or jumps if it has none yet.
    pub fn call_native(&mut self, id: CodeId, base: Value, otherwise: Block) -> Value {
        let entry = self.entries[id.index()].as_ptr().expose_provenance();
        let entry = self.constant(entry as Word);
        let address = self
            .guarded()
            .atomic_load(I64, MemFlagsData::trusted(), entry);
        self.go_on_if(address, true, otherwise);
        self.call(self.target.isa.default_call_conv(), address, &[base])
    }
}
