//! What a game calls.

mod convert;
mod error;
mod event;
mod handle;
mod runtime;
mod world;

pub use convert::FieldType;
pub use error::{Error, ErrorKind};
pub use event::{Event, Fault, Reply, Trace};
pub use handle::{Entity, Field};
pub use runtime::{Builder, Runtime};
pub use world::World;
