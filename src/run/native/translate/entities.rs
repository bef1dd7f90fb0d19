//! Entities: finding their rows, opening their turns, and the loops over them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::{FoundRow, Translator, calls, faults};
use crate::program::ComponentId;
use crate::run::code::{Pc, Reg};
use crate::run::native::trusted::{Array, Cell, StatusField};
use crate::run::rules::turn::OpenTurns;
use crate::state::layout::row;
use crate::state::{Cause, Fate, fixed, index};
use crate::value::Word;

/// Each takes one of the processor's registers for as long as it is remembered and used.
const MOST_FOUND_ROWS: usize = 6;

/// Jumps if an entity has been removed.
fn require_existing(t: &mut Translator, entity: Value, gone: Block) {
    t.out.expect_or(Array::Statuses, entity, gone);
    let present = t.out.status(entity, StatusField::Generation);
    let wanted = t.high_half(entity);
    let exists = t.out.ins().icmp(IntCC::Equal, present, wanted);
    t.out.go_on_if(exists, true, gone);
}

/// Whether either of two fields of an entity's status is not zero.
fn either(t: &mut Translator, entity: Value, fields: [StatusField; 2]) -> Value {
    let [a, b] = fields.map(|field| t.out.status(entity, field));
    t.out.ins().bor(a, b)
}

/// Jumps if an entity is busy or doomed.
fn require_ready(t: &mut Translator, entity: Value, otherwise: Block) {
    const { assert!(Fate::Alive as u8 == 0) };
    let is_hindered = either(t, entity, [StatusField::Busy, StatusField::Fate]);
    t.out.go_on_if(is_hindered, false, otherwise);
}

/// Looks an entity up in a component's index, and jumps if it is not there.
fn find_row(t: &mut Translator, entity: Value, component: ComponentId, missing: Block) -> Value {
    let description = t.out.constant((fixed::INDEXES + component.index()) as Word);
    let description = t.word(description, 0);
    let (pages, slot) = (t.high_half(description), t.low_half(entity));
    let number = t.out.ins().ushr_imm_u(slot, i64::from(index::PAGE_BITS));
    let has_page = t.out.ins().icmp(IntCC::UnsignedLessThan, number, pages);
    t.out.go_on_if(has_page, true, missing);
    let page = follow(t, description, number);
    let place = t.out.ins().band_imm_u(entity, index::PAGE as i64 - 1);
    let entry = follow(t, page, place);
    let (occupant, generation) = (t.high_half(entry), t.high_half(entity));
    let wanted = t.plus(generation, 1);
    let is_wanted = t.out.ins().icmp(IntCC::Equal, occupant, wanted);
    t.out.go_on_if(is_wanted, true, missing);
    t.low_half(entry)
}

/// An element of the array whose address is the low half of a word.
fn follow(t: &mut Translator, word: Value, index: Value) -> Value {
    let first = t.low_half(word);
    let address = t.out.ins().iadd(first, index);
    t.word(address, 0)
}

fn found_row(t: &Translator, entity: Value, component: ComponentId) -> Option<Value> {
    let is_wanted = |it: &&FoundRow| it.entity == entity && it.component == component;
    t.rows.iter().find(is_wanted).map(|it| it.row)
}

/// An entity's row. It faults if there is none.
fn required_row(t: &mut Translator, (entity, component): (Reg, ComponentId)) -> Value {
    let entity = t.get(entity);
    found_row(t, entity, component).unwrap_or_else(|| {
        let row = faults::checking(t, |t, missing| find_row(t, entity, component, missing));
        t.rows.truncate(MOST_FOUND_ROWS - 1);
        t.rows.insert(
            0,
            FoundRow {
                entity,
                component,
                row,
            },
        );
        row
    })
}

/// Sets a register to what a search gives, or to 0 if that jumps.
fn set_or_zero(t: &mut Translator, to: Reg, search: impl FnOnce(&mut Translator, Block) -> Value) {
    t.with_rare_way(
        |t, missing| {
            let found = search(t, missing);
            t.set(to, found);
        },
        |t| {
            let nothing = t.out.constant(0);
            t.set(to, nothing);
        },
    );
}

pub(super) fn row(t: &mut Translator, to: Reg, of: (Reg, ComponentId), must: bool) {
    let entity = t.get(of.0);
    if !must && found_row(t, entity, of.1).is_none() {
        return set_or_zero(t, to, |t, missing| find_row(t, entity, of.1, missing));
    }
    let row = required_row(t, of);
    t.set(to, row);
}

pub(super) fn field(t: &mut Translator, to: Reg, of: (Reg, ComponentId), offset: u16) {
    let row = required_row(t, of);
    let word = t.word(row, offset.into());
    t.set(to, word);
}

pub(super) fn live(t: &mut Translator, to: Reg, entity: Reg) {
    let entity = t.get(entity);
    set_or_zero(t, to, |t, gone| {
        require_existing(t, entity, gone);
        entity
    });
}

/// A field of an entity's status. It faults if the entity has been removed.
fn status(t: &mut Translator, entity: Reg, field: StatusField) -> Value {
    let entity = t.get(entity);
    faults::checking(t, |t, gone| require_existing(t, entity, gone));
    t.out.status(entity, field)
}

pub(super) fn index(t: &mut Translator, to: Reg, entity: Reg) {
    let index = status(t, entity, StatusField::Index);
    t.set(to, index);
}

pub(super) fn parent(t: &mut Translator, to: Reg, entity: Reg) {
    let slot = status(t, entity, StatusField::Parent);
    let generation = t.out.status(slot, StatusField::Generation);
    let high = t.out.ins().ishl_imm_u(generation, 32);
    let occupant = t.out.ins().bor(high, slot);
    let parent = t.out.ins().select(slot, occupant, slot);
    t.set(to, parent);
}

/// Opens or closes an entity's turn.
fn set_turn(t: &mut Translator, entity: Value, is_open: bool) {
    t.out.set_busy(entity, is_open);
    let before = t.out.get(Cell::OpenTurns);
    let open = t.out.ins().iadd_imm_s(before, if is_open { 1 } else { -1 });
    t.out.set(Cell::OpenTurns, open);
}

pub(super) fn open_own_turn(t: &mut Translator) {
    let (is_open, this, end) = (t.get(Reg::STOPS), t.get(Reg::THIS), t.out.block());
    t.out.go_on_if(is_open, false, end);
    set_turn(t, this, true);
    let update = t.out.ins().iconst(I32, i64::from(Cause::UPDATE.0));
    t.out.set(Cell::Cause, update);
    let yes = t.out.constant(1);
    t.set(Reg::STOPS, yes);
    t.out.jump(end, &[]);
    t.out.enter(end);
}

pub(super) fn begin_turn(t: &mut Translator, entity: Reg, inlined: u8, target: Pc) {
    let (entity, refused) = (t.get(entity), t.label(target));
    let is_observed = t.out.get(Cell::IsObserved);
    t.out.go_on_if(is_observed, false, refused);
    let open = t.out.get(Cell::OpenTurns);
    let most = OpenTurns::MOST as i64;
    let has_room = t.out.ins().icmp_imm_u(IntCC::UnsignedLessThan, open, most);
    t.out.go_on_if(has_room, true, refused);
    let (_, has_depth) = calls::has_depth(t, inlined);
    t.out.go_on_if(has_depth, true, refused);
    require_existing(t, entity, refused);
    require_ready(t, entity, refused);
    set_turn(t, entity, true);
    faults::charge_one(t);
}

pub(super) fn end_turn(t: &mut Translator, entity: Reg, target: Pc) {
    let (entity, settles, end) = (t.get(entity), t.out.block(), t.label(target));
    let has_work = either(t, entity, [StatusField::Inbox, StatusField::FirstAlways]);
    t.out.go_on_if(has_work, false, settles);
    set_turn(t, entity, false);
    t.out.jump(end, &[]);
    t.out.enter(settles);
}

/// Jumps to the one block that brings up the next entity, which is written the first time.
/// `bring_up` jumps if the loop is over.
fn next_entity(t: &mut Translator, target: Pc, bring_up: impl FnOnce(&mut Translator, Block)) {
    if let Some(block) = t.next_entity {
        return t.out.jump(block, &[]);
    }
    let (block, over, body) = (t.out.block(), t.out.cold_block(), t.label(target));
    t.next_entity = Some(block);
    t.out.jump(block, &[]);
    t.out.enter_shared(block);
    bring_up(t, over);
    t.out.jump(body, &[]);
    t.out.enter(over);
    for register in [Reg::THIS, Reg::POSITION, Reg::HANDLED, Reg::STOPS] {
        t.spill(register);
    }
    calls::give(t, Reg::THIS, 0);
}

/// Jumps unless a position is before the end of the loop.
fn require_before_end(t: &mut Translator, position: Value, over: Block) {
    let end = t.get(Reg::END);
    let is_within = t.out.ins().icmp(IntCC::UnsignedLessThan, position, end);
    t.out.go_on_if(is_within, true, over);
}

/// A word of the array whose address is in a register.
fn indexed(t: &mut Translator, array: Reg, index: Value) -> Value {
    let first = t.get(array);
    let address = t.out.ins().iadd(first, index);
    t.word(address, 0)
}

fn visit(t: &mut Translator, position: Value, row: Value, entity: Value) {
    let (next, no) = (t.plus(position, 1), t.out.constant(0));
    t.set(Reg::POSITION, next);
    t.set(Reg::ROW, row);
    t.set(Reg::THIS, entity);
    // It is zero already, but Cranelift cannot tell.
    t.set(Reg::STOPS, no);
}

pub(super) fn next_member(t: &mut Translator, closes: bool, target: Pc) {
    next_entity(t, target, |t, over| {
        close_own_turn(t, closes, over);
        let position = next_wanted(t, over);
        let row = indexed(t, Reg::MEMBERS, position);
        let entity = t.word(row, row::OWNER);
        visit(t, position, row, entity);
    });
}

/// Jumps if `STOPS` is set, unless that stands for a turn that can be closed here.
fn close_own_turn(t: &mut Translator, closes: bool, over: Block) {
    let stops = t.get(Reg::STOPS);
    if !closes {
        return t.out.go_on_if(stops, false, over);
    }
    t.with_rare_way(
        |t, aside| t.out.go_on_if(stops, false, aside),
        |t| {
            let this = t.get(Reg::THIS);
            let inbox = t.out.status(this, StatusField::Inbox);
            let has_deferred = t.out.get(Cell::HasDeferred);
            let has_work = t.out.ins().bor(inbox, has_deferred);
            t.out.go_on_if(has_work, false, over);
            set_turn(t, this, false);
            let no = t.out.constant(0);
            t.set(Reg::STOPS, no);
        },
    );
}

/// The first position from the present one on whose bit is set.
fn next_wanted(t: &mut Translator, over: Block) -> Value {
    let (top, onwards, found) = (t.out.block(), t.out.block(), t.out.block());
    let (position, start) = (t.out.parameter(top), t.get(Reg::POSITION));
    t.out.jump(top, &[start]);
    t.out.enter_loop(top);
    require_before_end(t, position, over);
    let index = t.out.ins().ushr_imm_u(position, 6);
    let bits = indexed(t, Reg::WANTED, index);
    let ahead = t.out.ins().ushr(bits, position);
    let is_wanted = t.out.ins().band_imm_u(ahead, 1);
    t.out.branch(is_wanted, found, onwards);

    t.out.enter(onwards);
    let gap = t.out.ins().ctz(ahead);
    let in_word = t.out.ins().iadd(position, gap);
    let last_of_word = t.out.ins().bor_imm_u(position, 63);
    let next_word = t.plus(last_of_word, 1);
    let next = t.out.ins().umin(in_word, next_word);
    t.out.jump(top, &[next]);

    t.out.enter(found);
    position
}

pub(super) fn next_listener(t: &mut Translator, component: ComponentId, target: Pc) {
    next_entity(t, target, |t, over| {
        let (stops, position) = (t.get(Reg::STOPS), t.get(Reg::POSITION));
        t.out.go_on_if(stops, false, over);
        require_before_end(t, position, over);
        let route = indexed(t, Reg::MEMBERS, position);
        // One test tells that the high half is the component, and that the row is not 0.
        let first = (i64::from(component.0) << 32) + 1;
        let past_first = t.out.ins().iadd_imm_s(route, -first);
        let rows = i64::from(u32::MAX);
        let is_ours = (t.out.ins()).icmp_imm_u(IntCC::UnsignedLessThan, past_first, rows);
        t.out.go_on_if(is_ours, true, over);
        let row = t.low_half(route);
        let listener = t.word(row, row::OWNER);
        let may_be_hindered = t.get(Reg::MAY_BE_HINDERED);
        t.with_rare_way(
            |t, aside| t.out.go_on_if(may_be_hindered, false, aside),
            |t| require_ready(t, listener, over),
        );
        visit(t, position, row, listener);
    });
}
