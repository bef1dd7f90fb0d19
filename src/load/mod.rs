//! Sources, includes, and TOML and RON read into one tree with spans.

mod encoding;
mod folder;
mod glob;
mod includes;
mod literal;
mod lookalikes;
mod path;
mod ron;
mod source;
mod toml;
mod tree;

#[cfg(feature = "cli")]
pub(crate) use encoding::decode;
pub use folder::Folder;
#[cfg(feature = "cli")]
pub(crate) use includes::read_text;
pub(crate) use includes::{Include, load_all};
pub(crate) use literal::LiteralMap;
pub use source::{Files, Source};
pub(crate) use tree::{Document, Format, Kind, Node, Pair, parse};
