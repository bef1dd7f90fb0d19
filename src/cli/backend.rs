//! The flag that every command which runs a world has.

#[derive(clap::Args, Clone, Copy, Default)]
pub(super) struct Backend {
    /// Run all code in the interpreter
    #[arg(long)]
    no_jit: bool,
}
