//! Loads and stores.

use cranelift_codegen::ir::types::F64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData};

use super::branches::Selection;
use super::{Translator, faults, operators};
use crate::run::code::{Op, Reg};
use crate::run::native::trusted::Array;

/// Whether a register has the row of the component whose code this is.
pub(super) fn is_own_row(t: &Translator, register: Reg) -> bool {
    register == Reg::ROW && t.function.component.is_some()
}

/// Only a `Store` and the two that add can have a selection.
pub(super) fn access(t: &mut Translator, op: Op, selection: Option<Selection>) {
    match op {
        Op::Load { to, base, offset } => {
            let base = t.get(base);
            let word = t.word(base, offset as usize);
            t.set(to, word);
        }
        Op::Store { base, offset, from } => {
            let (base, mut value) = (t.get(base), t.stored(from));
            if let Some(selection) = selection {
                let (new, old) = (t.get(from), t.word(base, offset as usize));
                value = selection.choose(t, new, old);
            }
            t.out.store(Array::Heap, base, offset as usize, value);
        }
        Op::StoreFinite { base, offset, from } => {
            let (base, value) = (t.get(base), t.float(from));
            faults::require_finite(t, value);
            t.out.store(Array::Heap, base, offset as usize, value);
        }
        Op::MultiplyLoaded {
            to,
            base,
            offset,
            by,
        } => {
            let (base, by) = (t.get(base), t.float(by));
            let loaded = t.out.load(Array::Heap, base, offset.into(), F64);
            let product = t.out.ins().fmul(loaded, by);
            let word = t.bits(product);
            t.set(to, word);
        }
        Op::AddToFloat {
            base,
            offset,
            from,
            subtracts,
        } => {
            let (base, mut amount) = (t.get(base), t.float(from));
            if let Some(selection) = selection {
                // This leaves every float as it is, even a zero's sign.
                let nothing = t
                    .out
                    .constant(if subtracts { 0.0_f64 } else { -0.0 }.to_bits());
                let bits = t.get(from);
                let chosen = selection.choose(t, bits, nothing);
                amount = t.out.ins().bitcast(F64, MemFlagsData::new(), chosen);
            }
            let old = t.out.load(Array::Heap, base, offset as usize, F64);
            let new = match subtracts {
                false => t.out.ins().fadd(old, amount),
                true => t.out.ins().fsub(old, amount),
            };
            faults::require_finite(t, new);
            t.out.store(Array::Heap, base, offset as usize, new);
        }
        Op::AddToInt {
            base,
            offset,
            from,
            subtracts,
        } => {
            let (base, mut amount) = (t.get(base), t.get(from));
            if let Some(selection) = selection {
                let nothing = t.out.constant(0);
                amount = selection.choose(t, amount, nothing);
            }
            let old = t.word(base, offset as usize);
            let result = match subtracts {
                false => t.out.ins().sadd_overflow(old, amount),
                true => t.out.ins().ssub_overflow(old, amount),
            };
            let new = operators::unless_overflowed(t, result);
            t.out.store(Array::Heap, base, offset as usize, new);
        }
        _ => {}
    }
}
