//! Values that are known before a run, put into the heap that every run starts from.

use std::collections::HashMap;
use std::sync::Arc;

use crate::program::Program;
use crate::run::code::{Atom, Operand};
use crate::state::{Handle, Heap, Importer};
use crate::value::{Type, Value, Word};

#[derive(Default)]
pub(super) struct Constants {
    importer: Importer,
    /// Equal texts are one object, which makes them quick to compare.
    texts: HashMap<Arc<str>, Handle>,
}

impl Constants {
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
        let mut import = || self.importer.words(heap, &value.clone(), id)[0];
        let object = match value {
            Value::Text(text) => *self.texts.entry(text.clone()).or_insert_with(import),
            _ => import(),
        };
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
