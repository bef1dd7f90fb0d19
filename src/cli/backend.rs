//! The flag that every command which runs a world has.

use crate::api::World;
use crate::run::{Engine, Jit};

#[derive(clap::Args, Clone, Copy)]
pub(super) struct Backend {
    /// Run all code in the interpreter, and compile none to native code
    #[arg(long)]
    pub no_jit: bool,
}

impl Backend {
    pub fn engine(self, world: &World) -> Engine {
        let mut engine = world.engine();
        engine.jit = Jit::new(!self.no_jit);
        engine
    }
}
