//! Sources, includes, and TOML and RON read into one tree with spans.

mod confined;
mod encoding;
mod folder;
mod glob;
mod includes;
mod literal;
mod lookalikes;
pub(crate) mod path;
mod ron;
mod source;
mod toml;
mod tree;

pub(crate) use confined::Confined;
#[cfg(feature = "cli")]
pub(crate) use encoding::decode;
pub use folder::Folder;
pub(crate) use includes::{Include, When, load_all, read_text, reason};
pub(crate) use literal::LiteralMap;
pub use source::{Files, Source};
#[cfg(any(feature = "cli", test))]
pub(crate) use tree::parse;
pub(crate) use tree::{Document, Format, Kind, Node, Pair, parse_within};
