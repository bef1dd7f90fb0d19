//! Values that are known before a run, put into the heap that every run starts from.

use super::Lowerer;
use crate::program::{FieldId, Program};
use crate::run::code::{Args, Atom, Operand};
use crate::run::{Machine, Stop, Written};
use crate::state::{Heap, Importer};
use crate::value::{Type, Value, Word};

pub(super) struct Constants(Importer);

impl Constants {
    pub fn new() -> Constants {
        Constants(Importer::interning())
    }

    pub fn words(
        &mut self,
        heap: &mut Heap,
        program: &Program,
        value: &Value,
        ty: &Type,
    ) -> Vec<Word> {
        if ty.scalar().is_some() {
            return value.words()[..ty.width()].to_vec();
        }
        let id = heap.types_mut().intern(ty, program);
        // A clone is shared, so the importer makes it only once.
        let [object, ..] = self.0.words(heap, &value.clone(), id);
        heap.keep_for_ever(object);
        vec![object]
    }
}

pub(super) fn constant(lowerer: &mut Lowerer, value: &Value, ty: &Type) -> Operand {
    let words = lowerer
        .constants
        .words(&mut lowerer.out.code.heap, lowerer.program, value, ty);
    words.into_iter().map(Atom::Constant).collect()
}

/// A field's default, which for a constant is its value.
pub(super) fn default(lowerer: &mut Lowerer, id: FieldId) -> Operand {
    let field = &lowerer.program[id];
    match lowerer.is_loading {
        true => ask(lowerer, Atom::ZERO, &field.ty, move |_| {
            Written::Default(id)
        }),
        false => constant(lowerer, &field.default, &field.ty),
    }
}

/// A field's `min` and `max`.
pub(super) fn range(lowerer: &mut Lowerer, id: FieldId) -> [Option<Atom>; 2] {
    let field = &lowerer.program[id];
    if lowerer.is_loading && matches!(field.ty, Type::Int | Type::Float | Type::Duration) {
        let ask = |bound| Some(ask(lowerer, Atom::ZERO, &field.ty, move |_| bound).word());
        return [Written::Min(id), Written::Max(id)].map(ask);
    }
    [&field.min, &field.max].map(|limit| limit.as_ref().map(|it| Atom::Constant(it.words()[0])))
}

/// While loading: a value in the files, perhaps of a row. The code stops if it is not known yet.
pub(super) fn ask(
    lowerer: &mut Lowerer,
    row: Atom,
    ty: &Type,
    which: impl Fn(u32) -> Written + Send + Sync + 'static,
) -> Operand {
    let run = move |machine: &mut Machine, args: Args| {
        let [row] = machine.arguments(args);
        let words = (machine.host).written(which(row as u32), &mut machine.state.heap);
        let words = words.ok_or(Stop::Halt)?;
        machine.window(args).0[..words.len()].copy_from_slice(&words);
        Ok(())
    };
    lowerer.out.routine(&[row], ty.width(), &[], Box::new(run))
}
