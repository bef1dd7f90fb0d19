//! Values that are known before a run, put into the heap that every run starts from.

use crate::program::Program;
use crate::run::code::{Atom, Operand};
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

pub(super) fn constant(lowerer: &mut super::Lowerer, value: &Value, ty: &Type) -> Operand {
    let words = lowerer
        .constants
        .words(&mut lowerer.out.code.heap, lowerer.program, value, ty);
    words.into_iter().map(Atom::Constant).collect()
}
