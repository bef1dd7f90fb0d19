//! Code that changes a list or a map in place.

use super::Lowerer;
use super::expressions::evaluate_all;
use super::places::{Slot, Target, load, object_in, store, unshare};
use crate::builtins::{Sequence, sequence};
use crate::diagnostic::Span;
use crate::program::Binary;
use crate::program::tree::{Change, Place};
use crate::run::code::{Args, Atom, Note, Op, Operand};
use crate::run::{Flow, Machine, objects, traps};
use crate::state::{TypeId, header, list};
use crate::value::{Type, Word};

pub(super) fn edit(lowerer: &mut Lowerer, place: &Place, change: &Change, span: Span) -> Operand {
    let terms = change.operands();
    let Some(target) = Target::new(lowerer, place, &terms) else {
        return Operand::default();
    };
    // What is added may have been borrowed from the list that is about to change.
    let adds = matches!(
        change,
        Change::Push(_) | Change::Insert(..) | Change::Extend(_)
    );
    let operands = evaluate_all(lowerer, &terms, adds);
    let operand = operands.last().cloned().unwrap_or_default();
    lowerer.out.span = span;
    let (root, ty) = (target.root(lowerer), target.type_after(target.keys.len()));
    if let Some(added) = terms.last().filter(|_| adds) {
        target.require_finite(lowerer, &operand, added.ty());
    }
    let slot = target.reach(lowerer, root, target.keys.len());
    let id = lowerer.out.type_id(ty);
    let mut result = Operand::default();
    match (change, ty) {
        (Change::Push(_), _) => push(lowerer, slot, ty, &operand),
        (Change::Pop, Type::List(element)) => result = pop(lowerer, slot, ty, element),
        (Change::Insert(..), _) => {
            let index = operands[0].word().shared();
            let words = [vec![index], operand.shared().atoms].concat();
            replace(lowerer, slot, &words, move |machine, args| {
                insert(machine, args, id)
            });
            lowerer.out.hand_over(&operand);
        }
        (Change::RemoveAt(_), Type::List(element)) => {
            let (list, index) = (load(lowerer, slot, 1), operand.word().shared());
            result = sequence::element(&mut lowerer.out, &Sequence::Object(list, ty), index);
            result = lowerer.out.retain(result, element);
            replace(lowerer, slot, &[index], move |machine, args| {
                let [list, index] = machine.arguments(args);
                objects::remove_at(machine, list, id, index as usize, args.span)
            });
        }
        _ => {
            let words = operand.shared().atoms;
            match (change, ty) {
                (Change::Extend(_), _) => replace(lowerer, slot, &words, move |machine, args| {
                    objects::extend(machine, machine.arguments(args), id, args.span)
                }),
                (Change::Remove(_), Type::List(element)) => {
                    let types = [id, lowerer.out.type_id(element)];
                    replace(lowerer, slot, &words, move |machine, args| {
                        objects::remove_element(machine, args.at, types, args.span)
                    })
                }
                (Change::Remove(_), _) => replace(lowerer, slot, &words, move |machine, args| {
                    objects::remove_key(machine, machine.arguments(args), id, args.span)
                }),
                _ => replace(lowerer, slot, &words, move |machine, args| {
                    let [object] = machine.arguments(args);
                    Ok(objects::clear(&mut machine.state.heap, object, id))
                }),
            }
            lowerer.out.release(&operand);
        }
    }
    target.close(lowerer, span);
    result
}

/// Hands the object in a slot to a routine, with some more words, and stores what that gives.
fn replace(
    lowerer: &mut Lowerer,
    slot: Slot,
    words: &[Atom],
    run: impl Fn(&mut Machine, Args) -> Flow<Word> + Send + Sync + 'static,
) {
    let words = [&load(lowerer, slot, 1).atoms, words].concat();
    let new = lowerer.out.ask(&words, run);
    store(lowerer, slot, &[new]);
}

/// Its arguments are a list, an index and an element, which the list takes over.
fn insert(machine: &mut Machine, args: Args, ty: TypeId) -> Flow<Word> {
    let [list, index] = machine.arguments(args);
    let (length, width) = (
        machine.state.heap.len(list),
        machine.state.heap.types()[ty].stride,
    );
    if index > length as Word {
        return Err(machine.fault(args.span, traps::no_index(index, length)));
    }
    machine.charge(length - index as usize, args.span)?;
    let list = objects::unshare(machine, list, ty, 1, args.span)?;
    let (words, state) = machine.window(args);
    list::insert(&mut state.heap, list, index as usize, &words[2..][..width]);
    Ok(list)
}

/// The list takes over the element.
fn push(lowerer: &mut Lowerer, slot: Slot, ty: &Type, element: &Operand) {
    let list = object_in(lowerer, slot);
    let id = lowerer.out.type_id(ty);
    let end = lowerer.out.label();
    let width = element.atoms.len();
    if let [word] = element.atoms[..] {
        let from = lowerer.out.register(word);
        lowerer.out.emit(Op::Push {
            list,
            from,
            target: end.0,
        });
        lowerer.out.begin_rare();
    }
    let grown = lowerer.out.ask(
        &[&[Atom::Named(list)], element.shared().atoms.as_slice()].concat(),
        move |machine, args| {
            let list =
                objects::unshare(machine, machine.arguments::<1>(args)[0], id, 1, args.span)?;
            let (words, state) = machine.window(args);
            list::push(&mut state.heap, list, &words[1..=width]);
            Ok(list)
        },
    );
    store(lowerer, slot, &[grown]);
    lowerer.out.land(end);
    lowerer.out.hand_over(element);
}

fn pop(lowerer: &mut Lowerer, slot: Slot, ty: &Type, element: &Type) -> Operand {
    let list = unshare(lowerer, slot, ty);
    let length = lowerer.out.load(Atom::Named(list), header::LEN);
    let word = lowerer.out.register(length);
    lowerer.out.emit_noting(
        Op::Require { word },
        Note::Message("cannot pop from an empty list"),
    );
    let last = lowerer
        .out
        .binary(Binary::SubtractInt, length, Atom::ONE)
        .shared();
    let value = sequence::element(
        &mut lowerer.out,
        &Sequence::Object(Atom::Named(list).into(), ty),
        last,
    );
    store(lowerer, Slot::Memory(list, header::LEN), &[last]);
    lowerer.out.adopt(value, element)
}
