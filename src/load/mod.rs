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

pub(crate) use encoding::decode;
pub use folder::Folder;
pub(crate) use includes::{Include, load_all, read_text};
pub(crate) use literal::LiteralMap;
pub use source::{Files, Source};
pub(crate) use tree::{Document, Format, Kind, Node, Pair, parse};
