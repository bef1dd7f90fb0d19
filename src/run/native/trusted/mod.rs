//! All the code that memory safety rests on, and the only `unsafe` in the crate.
//!
//! Native code is given a pointer to the [`Machine`]. It can read and write a few whole numbers in
//! that, and the arrays that [`Shared`] describes. [`Checked`] is the only way to write such code,
//! and tests every address against its array's length. So a mistake in lowering or in translating
//! can give a wrong result or a panic, as one in the interpreter can, but nothing worse.

mod checked;
mod layout;
mod target;

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, PoisonError};

use cranelift_jit::JITModule;

use super::call_outs::{CallOut, status};
use crate::run::code::CodeId;
use crate::run::{Flow, Machine, Stop};
use crate::value::Word;
pub(super) use checked::Checked;
pub(super) use layout::{Array, Cell, Shared, StatusField};

/// A native function takes where its registers start on the stack, and gives a status.
type Entry = unsafe extern "C" fn(*mut Machine, Word) -> Word;

/// Why a function stays interpreted.
#[derive(Debug)]
pub(super) enum Refusal {
    TooLarge,
    System,
    Invalid(String),
}

/// The native code of a world's functions. It calls one another's, so all of it is freed together.
#[derive(Default)]
pub(super) struct Functions {
    /// Each function's address, or 0. Native code reads these too, so they never move.
    entries: Box<[AtomicUsize]>,
    modules: Mutex<Vec<JITModule>>,
}

impl Functions {
    pub fn new(count: usize) -> Functions {
        Functions {
            entries: (0..count).map(|_| AtomicUsize::new(0)).collect(),
            modules: Mutex::default(),
        }
    }

    #[cfg(any(test, feature = "cli"))]
    pub fn has(&self, id: CodeId) -> bool {
        self.entries[id.index()].load(Acquire) != 0
    }

    /// Compiles what `write` writes, and makes it a function's native code.
    pub fn compile(&self, id: CodeId, write: impl FnOnce(&mut Checked)) -> Result<(), Refusal> {
        let target = target::TARGET.as_ref().ok_or(Refusal::System)?;
        let mut module = target::module(&target.isa);
        let signature = target::signature(target.isa.default_call_conv(), 2);
        let address = target::define(&mut module, signature, |builder| {
            let mut checked = Checked::new(builder, target, &self.entries);
            write(&mut checked);
            checked.finish()
        });
        // It may have memory even if it failed.
        let mut modules = self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        modules.push(module);
        self.entries[id.index()].store(address?, Release);
        Ok(())
    }

    /// Runs a function's native code, if it has any. Its registers start at `base`.
    #[inline(always)]
    pub fn call(&self, machine: &mut Machine, id: CodeId, base: usize) -> Option<Flow> {
        let address = self.entries[id.index()].load(Acquire);
        if address == 0 {
            return None;
        }
        // No function with more registers than the window is compiled.
        machine.reserve_stack(base, 0);
        layout::describe_all(machine);
        let code = std::ptr::with_exposed_provenance::<u8>(address);
        #[expect(unsafe_code, reason = "it runs code that was made at run time")]
        // SAFETY: Only `compile` stores an address: that of finished code with this signature, which
        // `self` keeps alive. That code was written through `Checked`, so it touches only the cells
        // of the machine and the arrays just described, all of which `machine` borrows.
        let status =
            unsafe { std::mem::transmute::<*const u8, Entry>(code)(machine, base as Word) };
        Some(match status {
            status::OK => Ok(()),
            _ => Err(stop(machine, status)),
        })
    }
}

#[cold]
fn stop(machine: &mut Machine, status: Word) -> Stop {
    if let Some(payload) = machine.work.panic.take() {
        panic::resume_unwind(payload);
    }
    match status {
        status::FAULT => Stop::Fault,
        status::HALT => Stop::Halt,
        _ => panic!("native code tried to reach outside an array"),
    }
}

impl Drop for Functions {
    fn drop(&mut self) {
        let modules = self.modules.get_mut();
        for module in modules.unwrap_or_else(PoisonError::into_inner).drain(..) {
            #[expect(unsafe_code, reason = "Cranelift never frees code by itself")]
            // SAFETY: The code runs only within `call`, which borrows `self`, and its addresses are
            // only in `entries`, which go with it.
            unsafe {
                module.free_memory();
            }
        }
    }
}

/// The way from native code back into Rust. No panic passes it.
///
/// # Safety
///
/// `machine` is the pointer that [`Functions::call`] gave to the native code which calls this.
#[expect(unsafe_code, reason = "native code can only hand back a raw pointer")]
unsafe extern "C" fn call_out<C: CallOut>(
    machine: *mut Machine,
    a: Word,
    b: Word,
    c: Word,
    d: Word,
) -> Word {
    // SAFETY: It came from a `&mut Machine` that is not used until the native code returns, and that
    // code is waiting for this call. It keeps no pointer into an array across it.
    let machine = unsafe { &mut *machine };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| C::run(machine, [a, b, c, d])));
    let (status, result) = outcome.unwrap_or_else(|payload| {
        machine.work.panic = Some(payload);
        (status::PANIC, 0)
    });
    machine.native.shared.status = status;
    machine.native.shared.result = result;
    layout::describe_changeable(machine);
    status
}
