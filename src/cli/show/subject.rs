//! From a name to the prefabs, entities, tables and rows that it stands for.

use std::collections::BTreeSet;

use crate::diagnostic::{did_you_mean, nearest};
use crate::program::{Children, Declared, Enum, EnumKind, PrefabId, Program, TemplateId};

pub(super) struct Subject<'a> {
    /// `prefab` or `entity`.
    pub noun: &'static str,
    pub declared: &'a Declared,
    pub template: TemplateId,
    pub extends: &'a [PrefabId],
    /// How many there are, if the name is a `count`'s bare name.
    pub count: Option<u32>,
}

/// A prefab, or a descendant of one.
pub(super) fn prefab<'a>(program: &'a Program, path: &str) -> Option<Subject<'a>> {
    let (name, below) = path.split_once('/').unzip();
    let prefab = &program[program.names.prefabs.get(name.unwrap_or(path))?];
    match below {
        Some(below) => descendant(program, "prefab", &program[prefab.template].children, below),
        None => Some(Subject {
            noun: "prefab",
            declared: &prefab.declared,
            template: prefab.template,
            extends: &prefab.extends,
            count: None,
        }),
    }
}

pub(super) fn entity<'a>(program: &'a Program, path: &str) -> Option<Subject<'a>> {
    descendant(program, "entity", &program.entities, path)
}

pub(super) fn table<'a>(program: &'a Program, name: &str) -> Option<&'a Enum> {
    let found = &program[program.names.enums.get(name)?];
    (found.kind == EnumKind::Table).then_some(found)
}

/// The table and the position of `item/coin`.
pub(super) fn row<'a>(program: &'a Program, path: &str) -> Option<(&'a Enum, u32)> {
    let (name, row) = path.split_once('/')?;
    let table = table(program, name)?;
    Some((table, table.positions.get(row)?))
}

fn descendant<'a>(
    program: &'a Program,
    noun: &'static str,
    top: &'a Children,
    path: &str,
) -> Option<Subject<'a>> {
    let found = program.find_path(top, path)?;
    let (siblings, last) = match path.rsplit_once('/') {
        Some((parent, last)) => {
            let parent = program.find_path(top, parent)?;
            (&program[parent.template].children, last)
        }
        None => (top, path),
    };
    let mut children = siblings.list.iter();
    let child = children.find(|child| child.declared.name == bare(last))?;
    Some(Subject {
        noun,
        declared: &child.declared,
        template: found.template,
        extends: &program[found.template].extends,
        count: child.count.filter(|_| found.is_list),
    })
}

/// The paths, as a mod writes them, of all the entries that the subject of a name may be merged from.
pub(super) fn entries(program: &Program, subject: &Subject, name: &str) -> Vec<String> {
    let is_prefab = subject.noun == "prefab";
    let (mut paths, mut start) = (Vec::<String>::new(), 0);
    for segment in name.split('/') {
        for path in &mut paths {
            *path += &format!(".children.{}", bare(segment));
        }
        if start == 0 {
            let section = if is_prefab { "prefabs" } else { "entities" };
            paths.push(format!("{section}.{}", bare(segment)));
        }
        let so_far = &name[..start + segment.len()];
        let found = match is_prefab {
            true => prefab(program, so_far),
            false => entity(program, so_far),
        };
        let bases = ancestors(program, found.map_or(&[], |it| it.extends));
        paths.extend(bases.iter().map(|name| format!("prefabs.{name}")));
        start = so_far.len() + 1;
    }
    paths
}

/// The names of some prefabs, and of all that they extend.
fn ancestors<'a>(program: &'a Program, bases: &[PrefabId]) -> BTreeSet<&'a str> {
    let (mut names, mut waiting) = (BTreeSet::new(), bases.to_vec());
    while let Some(id) = waiting.pop() {
        if names.insert(program[id].declared.name.as_str()) {
            waiting.extend(&program[id].extends);
        }
    }
    names
}

/// `wolf` for `wolf[3]`.
pub(super) fn bare(segment: &str) -> &str {
    segment.split('[').next().unwrap_or(segment)
}

/// A hint about the first step of a path that leads nowhere.
pub(super) fn hint(program: &Program, path: &str) -> Option<String> {
    row_hint(program, path).or_else(|| path_hint(program, path))
}

/// For a misspelt row, or one that is written as an action might write it.
fn row_hint(program: &Program, path: &str) -> Option<String> {
    let (name, row) = path.split_once(['/', '.'])?;
    let rows = &table(program, name)?.positions;
    let near = rows
        .get(row)
        .map_or_else(|| nearest(row, rows.names()), |_| Some(row))?;
    Some(did_you_mean(&format!("{name}/{near}")))
}

fn path_hint(program: &Program, path: &str) -> Option<String> {
    let mut names: Vec<&str> = names_of(&program.entities).collect();
    names.extend(program.names.prefabs.names());
    let types = program.names.enums.names();
    names.extend(types.filter(|name| table(program, name).is_some()));
    let find = |path: &str| entity(program, path).or_else(|| prefab(program, path));
    let mut start = 0;
    for segment in path.split('/') {
        let (name_end, end) = (start + bare(segment).len(), start + segment.len());
        let Some(named) = find(&path[..name_end]) else {
            let near = nearest(bare(segment), names)?;
            let (before, after) = (&path[..start], &path[name_end..]);
            return Some(did_you_mean(&format!("{before}{near}{after}")));
        };
        let Some(one) = find(&path[..end]).filter(|found| found.count.is_none()) else {
            return Some(index_hint(&path[..name_end], named.count));
        };
        names = names_of(&program[one.template].children).collect();
        start = end + 1;
    }
    None
}

fn names_of(children: &Children) -> impl Iterator<Item = &str> {
    children.list.iter().map(|it| it.declared.name.as_str())
}

fn index_hint(name: &str, count: Option<u32>) -> String {
    match count {
        None => format!("`{name}` has no `count`, so it takes no index"),
        Some(0) => format!("the `count` of `{name}` is 0"),
        Some(count) => format!("there are `{name}[0]` to `{name}[{}]`", count - 1),
    }
}
