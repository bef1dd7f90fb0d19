//! Renaming. The edits are tried out first, and refused unless every name keeps its meaning.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::analysis::Analysis;
use super::discovery::roots_around;
use super::documents::{Overlay, name_of, real_path};
use super::index::{Index, Occurrence};
use super::navigation::Cursor;
use super::symbols::SymbolId;
use super::workspace::Workspace;
use crate::check::Namespace;
use crate::diagnostic::{Severity, Span, one_line};
use crate::syntax::is_name;

/// Why it cannot be done, for the author.
type Refusal = String;

struct Edit {
    end: usize,
    text: String,
    /// Which world's analysis `span` belongs to.
    world: usize,
    span: Span,
}

/// By file, and by where they start.
type Edits = BTreeMap<PathBuf, BTreeMap<usize, Edit>>;

/// A name as it must be written at a place: a bare TOML key is ASCII only.
pub(super) fn spelling(index: &Index, span: Span, name: &str) -> String {
    if !name.is_ascii() && index.repeats.is_bare_key(span) {
        format!("\"{name}\"")
    } else {
        name.to_owned()
    }
}

/// The name under a cursor, if it can be renamed.
pub(super) fn prepare(cursor: Option<Cursor>) -> Result<Occurrence, Refusal> {
    let cursor = cursor.ok_or("no world reads this file")?;
    require_sound(cursor.world)?;
    Ok(cursor
        .name()
        .ok_or("there is no name here that this world declares")?)
}

fn first_error(world: &Analysis) -> Option<String> {
    let first = world
        .problems
        .iter()
        .find(|it| it.code.severity() == Severity::Error)?;
    Some(format!(
        "{}: {}",
        world.place(first.span),
        one_line(&first.message)
    ))
}

/// An error may hide uses of a name, such as all those in a file that does not parse.
fn require_sound(world: &Analysis) -> Result<(), Refusal> {
    first_error(world).map_or(Ok(()), |error| {
        Err(format!(
            "a rename could miss uses until this is mended: {error}"
        ))
    })
}

pub(super) fn rename(
    workspace: &Workspace,
    real: &Path,
    offset: usize,
    name: &str,
) -> Result<Value, Refusal> {
    let mut source = Overlay::new(&workspace.documents);
    let worlds = worlds_around(workspace, &source, real);
    let own = worlds.first().and_then(|it| Cursor::new(it, real, offset));
    let start = prepare(own)?.span.start as usize;
    let (edits, touched) = collect_edits(&worlds, (real.to_owned(), start), name)?;

    let mut changes = Map::new();
    for (path, edits) in &edits {
        let Some(first) = edits.values().next() else {
            continue;
        };
        let (world, file) = (&worlds[first.world], first.span.file);
        source
            .trials
            .insert(path.clone(), edited(world.text(file), edits));
        let list = edits
            .values()
            .map(|it| json!({ "range": worlds[it.world].range(it.span), "newText": it.text }));
        changes.insert(world.file(file).uri.clone(), list.collect());
    }
    for before in touched.into_iter().map(|at| &worlds[at]) {
        compare(before, &Analysis::indexed(&source, &before.root), name)?;
    }
    Ok(json!({ "changes": changes }))
}

/// The file's own world and then every other that may share files with it, all read afresh.
fn worlds_around(workspace: &Workspace, source: &Overlay, real: &Path) -> Vec<Analysis> {
    let Some(own) = workspace.root_of(real) else {
        return Vec::new();
    };
    let path = workspace
        .documents
        .get(real)
        .map_or_else(|| name_of(real), |it| it.path.clone());
    let known = workspace.worlds().map(|world| world.root.clone());
    let roots = std::iter::once(own.to_owned())
        .chain(known)
        .chain(roots_around(source, &path, &workspace.folders));
    let mut seen = BTreeSet::new();
    let distinct = roots.filter(|root| seen.insert(real_path(root)));
    distinct
        .map(|root| Analysis::indexed(source, &root))
        .collect()
}

/// Follows a name through all worlds that share a file where it is written, and gives those too.
fn collect_edits(
    worlds: &[Analysis],
    first: (PathBuf, usize),
    name: &str,
) -> Result<(Edits, BTreeSet<usize>), Refusal> {
    let (mut edits, mut touched, mut done) = (Edits::new(), BTreeSet::new(), BTreeSet::new());
    let mut waiting = vec![first];
    while let Some((path, offset)) = waiting.pop() {
        for (at, world) in worlds.iter().enumerate() {
            let Some(cursor) = Cursor::new(world, &path, offset) else {
                continue;
            };
            if touched.insert(at) {
                require_sound(world)?;
            }
            let Some(found) = cursor.name().filter(|it| done.insert((at, it.symbol))) else {
                continue;
            };
            check_name(cursor, found.symbol, name)?;
            for &Occurrence { span, .. } in cursor.index.of(found.symbol) {
                let (path, bytes) = (&world.file(span.file).real, span.range());
                let edit = Edit {
                    end: bytes.end,
                    text: spelling(cursor.index, span, name),
                    world: at,
                    span,
                };
                if edits
                    .entry(path.clone())
                    .or_default()
                    .insert(bytes.start, edit)
                    .is_none()
                {
                    waiting.push((path.clone(), bytes.start));
                }
            }
        }
    }
    Ok((edits, touched))
}

fn check_name(
    Cursor { world, index, .. }: Cursor,
    id: SymbolId,
    name: &str,
) -> Result<(), Refusal> {
    let symbol = index.symbol(id);
    let (old, noun) = (&symbol.name, symbol.noun());
    if !is_name(name) {
        return Err(format!(
            "`{}` is not a valid name: a name has only letters, digits and `_`, and does not start with a digit",
            one_line(name)
        ));
    }
    if let Some(other_use) = symbol.kind.other_use(name) {
        return Err(format!(
            "`{name}` is {other_use}, so no {noun} can have that name"
        ));
    }
    let is_home = |among: &&Namespace| index.symbols.find(**among, old) == [id];
    let homes = index.symbols.namespaces.keys().filter(is_home);
    let mut neighbours = homes.flat_map(|&among| index.symbols.find(among, name));
    if let Some(other) = neighbours
        .find(|&&other| other != id)
        .map(|&it| index.symbol(it))
    {
        let place = other.declarations.first().map(|&span| world.place(span));
        return Err(format!(
            "the {} `{name}` already exists, at {}",
            other.noun(),
            place.unwrap_or_default()
        ));
    }
    let is_shared = |[a, b]: &&[Occurrence; 2]| {
        a.span == b.span && a.symbol != b.symbol && [a.symbol, b.symbol].contains(&id)
    };
    match index.occurrences.array_windows().find(is_shared) {
        Some([unclear, _]) => Err(format!(
            "only a run can tell whether `{old}` at {} means this {noun}",
            world.place(unclear.span)
        )),
        None => Ok(()),
    }
}

fn edited(text: &str, edits: &BTreeMap<usize, Edit>) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (&start, edit) in edits {
        result += text.get(done..start).unwrap_or("");
        result += &edit.text;
        done = edit.end;
    }
    result + text.get(done..).unwrap_or("")
}

/// Each written name, with the position of the first that means the same.
fn meanings(world: &Analysis) -> Vec<(usize, Span)> {
    let mut firsts = HashMap::new();
    let all = world.index.iter().flat_map(|index| &index.occurrences);
    all.enumerate()
        .map(|(at, it)| (*firsts.entry(it.symbol).or_insert(at), it.span))
        .collect()
}

fn compare(before: &Analysis, after: &Analysis, name: &str) -> Result<(), Refusal> {
    if let Some(error) = first_error(after) {
        return Err(format!("`{name}` would cause an error: {error}"));
    }
    let (old, new) = (meanings(before), meanings(after));
    let same = old.iter().zip(&new).take_while(|(a, b)| a.0 == b.0).count();
    let changed = new.get(same).map(|it| after.place(it.1));
    match changed.or_else(|| old.get(same).map(|it| before.place(it.1))) {
        Some(place) => Err(format!(
            "`{name}` would clash with another name, and change what is meant at {place}"
        )),
        None => Ok(()),
    }
}
