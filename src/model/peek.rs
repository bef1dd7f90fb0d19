//! Telling what kind of file one is, without loading the world that it may belong to.

use super::schema;
use crate::diagnostic::{Problem, SourceMap};
use crate::limits::Limits;
use crate::load::{self, Kind, Node, Pair, Source};

/// Parses one file on its own, and asks something of its tree.
pub(crate) fn peek<T>(
    source: &dyn Source,
    name: &str,
    ask: impl FnOnce(&Node, &SourceMap) -> T,
) -> Result<T, Problem> {
    let (mut sources, limits) = (SourceMap::default(), Limits::default());
    let (file, format) = load::read_text(source, name, &limits, &mut sources)?;
    let document = load::parse(&sources.file(file).text, file, format, limits.nesting)?;
    Ok(ask(&document.root, &sources))
}

/// Whether a file has a top-level `world`. One that does not parse is judged by its looks, so
/// that a broken root is reported rather than passed over.
pub(crate) fn is_root(source: &dyn Source, name: &str) -> bool {
    let is_name = |pair: &Pair| !matches!(pair.value.kind, Kind::Table(_));
    peek(source, name, |root, _| {
        root.pair("world").is_some_and(is_name)
    })
    .unwrap_or_else(|_| {
        source
            .read(name, Limits::default().file_bytes)
            .map_or(true, names_a_world)
    })
}

fn names_a_world(mut bytes: Vec<u8>) -> bool {
    // What is left of UTF-16, of a byte order mark and of quotes reads as plain text.
    bytes.retain(|byte| byte.is_ascii() && !b"\0\"' \t".contains(byte));
    let mut entries = bytes.split(|byte| b"\n({,".contains(byte));
    entries.any(|entry| entry.starts_with(b"world=") || entry.starts_with(b"world:"))
}

/// Whether a file has keys, and none that a world's file may have.
pub(crate) fn is_foreign(source: &dyn Source, name: &str) -> bool {
    let ask = |root: &Node, _: &SourceMap| match &root.kind {
        Kind::Table(pairs) => !pairs.is_empty() && !pairs.iter().any(is_world_key),
        _ => false,
    };
    peek(source, name, ask).unwrap_or(false)
}

/// Whether a key is one that the top level of a world's file may have.
pub(crate) fn is_world_key(pair: &Pair) -> bool {
    schema()["properties"].get(&*pair.key).is_some()
}
