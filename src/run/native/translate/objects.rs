//! Text, lists and maps.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::{Translator, calls, faults};
use crate::run::code::{Pc, Reg};
use crate::run::native::call_outs::{EqualText, FindText, Free};
use crate::run::native::trusted::Array;
use crate::state::fixed;
use crate::state::header::{EXTRA, LEN, META, REFS, SIZE};
use crate::state::map::{HASH, KEY, Keys, MULTIPLIER, VALUE};

/// The address of an object, moved on by some entries. They start `SIZE` words past it.
fn skip(t: &mut Translator, object: Value, entries: Value, width: usize) -> Value {
    let words = t.out.ins().imul_imm_u(entries, width as i64);
    t.out.ins().iadd(object, words)
}

/// Changes the count of an object's holders, and gives the new one.
fn add_holders(t: &mut Translator, object: Value, more: i64) -> Value {
    let before = t.word(object, REFS);
    let holders = t.out.ins().iadd_imm_s(before, more);
    t.out.store(Array::Heap, object, REFS, holders);
    holders
}

pub(super) fn retain(t: &mut Translator, object: Reg) {
    let object = t.get(object);
    add_holders(t, object, 1);
}

pub(super) fn release(t: &mut Translator, object: Reg) {
    let object = t.get(object);
    let holders = add_holders(t, object, -1);
    t.with_rare_way(
        |t, aside| t.out.go_on_if(holders, true, aside),
        |t| _ = calls::ask::<Free>(t, &[object]),
    );
}

/// As [`skip`], to an element that must be there.
fn skip_to_element(t: &mut Translator, [list, index]: [Reg; 2], width: usize) -> Value {
    let (list, index) = (t.get(list), t.get(index));
    let length = t.word(list, LEN);
    faults::require_below(t, index, length);
    skip(t, list, index, width)
}

pub(super) fn element(t: &mut Translator, to: Reg, place: [Reg; 2]) {
    let address = skip_to_element(t, place, 1);
    let word = t.word(address, SIZE);
    t.set(to, word);
}

pub(super) fn set_element(t: &mut Translator, place: [Reg; 2], from: Reg) {
    let (address, value) = (skip_to_element(t, place, 1), t.stored(from));
    t.out.store(Array::Heap, address, SIZE, value);
}

pub(super) fn element_address(t: &mut Translator, to: Reg, place: [Reg; 2], width: u16) {
    let skipped = skip_to_element(t, place, width.into());
    let address = t.plus(skipped, SIZE);
    t.set(to, address);
}

pub(super) fn push(t: &mut Translator, list: Reg, from: Reg, target: Pc) {
    let (list, refused) = (t.get(list), t.out.cold_block());
    let [holders, length, meta] = [REFS, LEN, META].map(|word| t.word(list, word));
    let (is_alone, capacity) = (t.equals(holders, 1), t.high_half(meta));
    t.out.go_on_if(is_alone, true, refused);
    let has_room = t.out.ins().icmp(IntCC::UnsignedLessThan, length, capacity);
    t.out.go_on_if(has_room, true, refused);
    let (end, value, longer) = (skip(t, list, length, 1), t.stored(from), t.plus(length, 1));
    t.out.store(Array::Heap, end, SIZE, value);
    t.out.store(Array::Heap, list, LEN, longer);
    let pushed = t.label(target);
    t.out.jump(pushed, &[]);
    t.out.enter(refused);
}

fn visit_element(t: &mut Translator, cursor: Reg, address: Value) {
    let word = t.word(address, 0);
    t.set(cursor, address);
    t.set(cursor.plus(2), word);
}

pub(super) fn first_element(t: &mut Translator, cursor: Reg, list: Reg, width: u16, target: Pc) {
    let (list, exit) = (t.get(list), t.label(target));
    let length = t.word(list, LEN);
    t.out.go_on_if(length, true, exit);
    let first = t.plus(list, SIZE);
    let end = skip(t, first, length, width.into());
    t.set(cursor.plus(1), end);
    visit_element(t, cursor, first);
}

pub(super) fn next_element(t: &mut Translator, cursor: Reg, width: u16, target: Pc) {
    faults::charge_one(t);
    let (last, end) = (t.get(cursor), t.get(cursor.plus(1)));
    let (next, exit, top) = (t.plus(last, width.into()), t.out.block(), t.label(target));
    let is_within = t.out.ins().icmp(IntCC::UnsignedLessThan, next, end);
    t.out.go_on_if(is_within, true, exit);
    visit_element(t, cursor, next);
    t.out.jump(top, &[]);
    t.out.enter(exit);
}

/// As [`skip`], to a key's value in an array map. It jumps if there is none.
fn skip_to_key(t: &mut Translator, [map, key]: [Reg; 2], width: usize, missing: Block) -> Value {
    let (map, key) = (t.get(map), t.get(key));
    let present = t.word(map, EXTRA);
    let is_there = t.bit(present, key);
    t.out.go_on_if(is_there, true, missing);
    skip(t, map, key, width)
}

pub(super) fn array_entry(t: &mut Translator, to: Reg, place: [Reg; 2]) {
    let address = faults::checking(t, |t, missing| skip_to_key(t, place, 1, missing));
    let word = t.word(address, SIZE);
    t.set(to, word);
}

pub(super) fn find(t: &mut Translator, to: Reg, place: [Reg; 2], shape: (Keys, u16)) {
    let (missing, end) = (t.out.block(), t.out.block());
    let address = look_up(t, place, shape, missing);
    t.set(to, address);
    t.out.jump(end, &[]);
    t.out.enter(missing);
    let nothing = t.out.constant(0);
    t.set(to, nothing);
    t.out.jump(end, &[]);
    t.out.enter(end);
}

pub(super) fn entry(t: &mut Translator, to: Reg, place: [Reg; 2], shape: (Keys, u16)) {
    let address = faults::checking(t, |t, missing| look_up(t, place, shape, missing));
    t.set(to, address);
}

/// The address of a key's value. It jumps if there is none.
fn look_up(
    t: &mut Translator,
    place: [Reg; 2],
    (keys, width): (Keys, u16),
    missing: Block,
) -> Value {
    let width = usize::from(width);
    if keys == Keys::Array {
        let skipped = skip_to_key(t, place, width, missing);
        return t.plus(skipped, SIZE);
    }
    let map = t.get(place[0]);
    if keys == Keys::Words {
        let key = t.get(place[1]);
        let hash = hash_of_word(t, key);
        return probe(
            t,
            Search {
                map,
                key,
                hash,
                width,
            },
            missing,
            None,
        );
    }
    let (key, found) = (t.get(place[1]), t.out.variable());
    let steps = steps_of_text(t, key);
    faults::charge(t, steps);
    // Rust takes over for a text that has no hash yet, or that equals a key without being it.
    t.with_rare_way(
        |t, aside| {
            let meta = t.word(key, META);
            let hash = t.high_half(meta);
            t.out.go_on_if(hash, true, aside);
            let address = probe(
                t,
                Search {
                    map,
                    key,
                    hash,
                    width,
                },
                missing,
                Some(aside),
            );
            t.out.write(found, address);
        },
        |t| {
            let width = t.out.constant(width as u64);
            let address = calls::ask::<FindText>(t, &[map, key, width]);
            t.out.go_on_if(address, true, missing);
            t.out.write(found, address);
        },
    );
    t.out.read(found)
}

fn hash_of_word(t: &mut Translator, key: Value) -> Value {
    let [zero, one, multiplier] = [0, 1, MULTIPLIER].map(|word| t.out.constant(word));
    let seed = t.word(zero, fixed::HASH_SEED);
    let seeded = t.out.ins().bxor(key, seed);
    let low = t.out.ins().imul(seeded, multiplier);
    let high = t.out.ins().umulhi(seeded, multiplier);
    let mixed = t.out.ins().bxor(low, high);
    t.out.ins().umax(mixed, one)
}

struct Search {
    map: Value,
    key: Value,
    hash: Value,
    width: usize,
}

/// Goes through a hash table for the very key. With `alike` it jumps there on meeting another of
/// the same hash.
fn probe(t: &mut Translator, search: Search, missing: Block, alike: Option<Block>) -> Value {
    let meta = t.word(search.map, META);
    let capacity = t.high_half(meta);
    t.out.go_on_if(capacity, true, missing);
    let mask = t.out.ins().iadd_imm_s(capacity, -1);
    let [top, onwards, found] = [(); 3].map(|()| t.out.block());
    let position = t.out.parameter(top);
    t.out.jump(top, &[search.hash]);
    t.out.enter_loop(top);
    let index = t.out.ins().band(position, mask);
    let entry = skip(t, search.map, index, VALUE + search.width);
    let [key, hash] = [KEY, HASH].map(|word| t.word(entry, SIZE + word));
    t.out.go_on_if(hash, true, missing);
    let is_key = t.out.ins().icmp(IntCC::Equal, key, search.key);
    t.out.branch(is_key, found, onwards);
    t.out.enter(onwards);
    if let Some(alike) = alike {
        let is_alike = t.out.ins().icmp(IntCC::Equal, hash, search.hash);
        t.out.go_on_if(is_alike, false, alike);
    }
    let next = t.plus(position, 1);
    t.out.jump(top, &[next]);
    t.out.enter(found);
    t.plus(entry, SIZE + VALUE)
}

/// One for each whole word.
fn steps_of_text(t: &mut Translator, text: Value) -> Value {
    let bytes = t.word(text, LEN);
    t.out.ins().ushr_imm_u(bytes, 3)
}

pub(super) fn equal_text(t: &mut Translator, to: Reg, texts: [Reg; 2]) {
    let [a, b] = texts.map(|text| t.get(text));
    let [of_a, of_b] = [a, b].map(|text| steps_of_text(t, text));
    let steps = t.out.ins().umin(of_a, of_b);
    faults::charge(t, steps);
    t.with_rare_way(
        |t, aside| {
            let is_same = t.out.ins().icmp(IntCC::Equal, a, b);
            let could_be_equal = begin_alike(t, a, b);
            let is_settled = t.out.ins().icmp(IntCC::Equal, could_be_equal, is_same);
            t.out.go_on_if(is_settled, true, aside);
            let [yes, no] = [1, 0].map(|word| t.out.constant(word));
            let answer = t.out.ins().select(is_same, yes, no);
            t.set(to, answer);
        },
        |t| {
            let answer = calls::ask::<EqualText>(t, &[a, b]);
            t.set(to, answer);
        },
    );
}

/// Whether two texts have one length, and the same first word if they have any.
fn begin_alike(t: &mut Translator, a: Value, b: Value) -> Value {
    // An empty text is the empty object, which the words at fixed addresses follow.
    let [lengths, starts] = [LEN, SIZE].map(|word| {
        let (of_a, of_b) = (t.word(a, word), t.word(b, word));
        t.out.ins().bxor(of_a, of_b)
    });
    let difference = t.out.ins().bor(lengths, starts);
    t.equals(difference, 0)
}
