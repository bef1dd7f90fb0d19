//! The processor that code is made for, and turning a function into executable memory.

use std::sync::LazyLock;

use cranelift_codegen::Context;
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature, types};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError};

use super::Refusal;
use crate::run::native::call_outs::ARGUMENTS;

/// The most bytes of the processor's stack that one function may take. It is less than a page, so
/// that no frame can skip the guard page, and small enough for the deepest nesting of calls.
const LARGEST_FRAME: u32 = 2048;

pub(super) struct Target {
    pub isa: OwnedTargetIsa,
    /// The address of a function that makes a call-out and keeps every register as it was, so that
    /// a call on a rare path costs the usual one nothing. Its last argument is the call-out.
    pub trampoline: usize,
}

/// `None` if Cranelift does not know this processor, or the system gives no executable memory.
pub(super) static TARGET: LazyLock<Option<Target>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    flags.set("opt_level", "speed").ok()?;
    flags.set("unwind_info", "false").ok()?;
    // It would keep values in registers all through a loop for the sake of its rare paths.
    flags.set("enable_licm", "false").ok()?;
    // `define` verifies each function once, and not after every pass.
    flags.set("enable_verifier", "false").ok()?;
    let isa = cranelift_native::builder().ok()?;
    let isa = isa.finish(settings::Flags::new(flags)).ok();
    let isa = isa.filter(|isa| isa.pointer_type() == types::I64)?;
    let trampoline = trampoline(&isa).ok()?;
    Some(Target { isa, trampoline })
});

/// That of a function which takes some words and, if its convention allows, gives one.
pub(super) fn signature(convention: CallConv, words: usize) -> Signature {
    let (mut signature, word) = (Signature::new(convention), AbiParam::new(types::I64));
    signature.params.resize(words, word);
    signature
        .returns
        .extend((convention != CallConv::PreserveAll).then_some(word));
    signature
}

/// Dropping one leaves its code in place.
pub(super) fn module(isa: &OwnedTargetIsa) -> JITModule {
    let names = cranelift_module::default_libcall_names();
    JITModule::new(JITBuilder::with_isa(isa.clone(), names))
}

/// Compiles what `write` writes, and gives its address.
pub(super) fn define(
    module: &mut JITModule,
    signature: Signature,
    write: impl FnOnce(FunctionBuilder) -> Result<(), Refusal>,
) -> Result<usize, Refusal> {
    let refusal = |error: ModuleError| match error {
        ModuleError::Allocation { .. } | ModuleError::Backend(_) => Refusal::System,
        other => Refusal::Invalid(format!("{other:?}")),
    };
    let function = module.declare_anonymous_function(&signature);
    let function = function.map_err(refusal)?;
    let (mut context, mut scratch) = (Context::new(), FunctionBuilderContext::new());
    context.func.signature = signature;
    write(FunctionBuilder::new(&mut context.func, &mut scratch))?;
    let verified = context.verify(module.isa());
    verified.map_err(|errors| Refusal::Invalid(errors.to_string()))?;
    let defined = module.define_function(function, &mut context);
    defined.map_err(refusal)?;
    let frame = context
        .compiled_code()
        .and_then(|it| it.buffer.frame_layout());
    if frame.is_none_or(|frame| frame.frame_to_fp_offset > LARGEST_FRAME) {
        return Err(Refusal::TooLarge);
    }
    module.finalize_definitions().map_err(refusal)?;
    Ok(module.get_finalized_function(function).expose_provenance())
}

/// All worlds share it, so it is never freed.
fn trampoline(isa: &OwnedTargetIsa) -> Result<usize, Refusal> {
    let words = 1 + ARGUMENTS;
    let own = signature(CallConv::PreserveAll, words + 1);
    define(&mut module(isa), own, |mut builder| {
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        builder.seal_block(entry);
        let given = builder.block_params(entry).to_vec();
        let callee = builder.import_signature(signature(isa.default_call_conv(), words));
        builder
            .ins()
            .call_indirect(callee, given[words], &given[..words]);
        builder.ins().return_(&[]);
        builder.finalize(isa.frontend_config());
        Ok(())
    })
}
