//! The rows of a table: their own keys, and the order in which they inherit.

use std::collections::HashSet;

use super::names::Kind;
use super::{Checker, values};
use crate::diagnostic::{Code, Span};
use crate::digraph::Dependencies;
use crate::model::{self, Entry, Raw, Spanned, Text, ValueEdit};
use crate::program::Declared;
use crate::value::EnumId;

pub(super) struct Row<'a> {
    pub keys: &'a [Entry<Raw>],
    /// What mods have done to its cells.
    pub amendments: &'a [ValueEdit],
    /// The position of its first base, and of the rows that are laid over that one, in order.
    pub base: Option<u32>,
    pub layers: Vec<u32>,
    /// A part of it was not understood.
    pub is_doubtful: bool,
}

fn keys(entry: &Entry<model::Row>) -> &[Entry<Raw>] {
    entry.value.get().map_or(&[], |row| &row.0)
}

/// The text at one of a row's own keys, or each text of a list there.
fn texts(checker: &mut Checker, entry: &Entry<model::Row>, key: &str) -> Vec<Text> {
    let is_written = |it: &&Entry<Raw>| it.name == key && it.value.get() != Some(&Raw::None);
    let Some(Entry { value, .. }) = keys(entry).iter().find(is_written) else {
        return Vec::new();
    };
    let items = value.get().and_then(Raw::as_list).filter(|_| key != "doc");
    let text = |item: &Spanned<Raw>| {
        let value = match item.get() {
            Some(Raw::Text(text)) => Some(text.clone()),
            Some(Raw::None) => Some("None".to_owned()),
            Some(other) => {
                let message = format!("`{key}` takes text, not {}", values::describe(other));
                checker
                    .problems
                    .report(Code::WrongShape, item.span, message);
                None
            }
            None => None,
        };
        Text {
            span: item.span,
            value,
            has_unknown_key: false,
        }
    };
    items
        .unwrap_or(std::slice::from_ref(value))
        .iter()
        .map(text)
        .collect()
}

pub(super) fn declared(checker: &mut Checker, entry: &Entry<model::Row>) -> Declared {
    let notes = (
        texts(checker, entry, "doc").pop(),
        texts(checker, entry, "was"),
    );
    let named = checker.named(Kind::Row, entry);
    checker.with_notes(named, &notes)
}

pub(super) fn read_rows<'a>(
    checker: &mut Checker<'a>,
    table: EnumId,
    entries: &[&'a Entry<model::Row>],
) -> Vec<Row<'a>> {
    let (mut rows, mut bases) = (Vec::new(), vec![Vec::new()]);
    for &entry in entries {
        let names = texts(checker, entry, "extends");
        let find = |name: &Text| {
            Some((
                values::find_value(checker, table, name.as_str()?, name.span)?,
                name.span,
            ))
        };
        let found: Vec<(u32, Span)> = names.iter().filter_map(find).collect();
        let amendments = checker.amendments.rows.get(&entry.span);
        rows.push(Row {
            keys: keys(entry),
            amendments: amendments.map_or(&[], Vec::as_slice),
            base: None,
            layers: Vec::new(),
            is_doubtful: found.len() < names.len()
                || entry.value.get().is_none_or(|row| row.0.is_broken),
        });
        bases.push(found);
    }
    for member in cut_cycles(checker, table, &mut bases) {
        rows[member - 1].is_doubtful = true;
    }
    for (row, own) in rows.iter_mut().zip(&bases[1..]) {
        let Some((&(first, _), rest)) = own.split_first() else {
            continue;
        };
        row.base = Some(first);
        if let Some(&(_, span)) = rest.first().filter(|_| !checker.allowance.is_spent()) {
            let mut seen = HashSet::new();
            let mut steps = ancestry(&bases, first, &mut seen, &mut Vec::new());
            for &(base, _) in rest {
                steps += ancestry(&bases, base, &mut seen, &mut row.layers);
            }
            checker.afford(steps, span);
        }
    }
    let bases = |row: &Row| row.base.iter().chain(&row.layers).copied().collect();
    checker.program.enums[table.index()].bases = rows.iter().map(bases).collect();
    rows
}

/// Reports each cycle of `extends`, and gives the rows that it takes the bases from.
fn cut_cycles(checker: &mut Checker, table: EnumId, bases: &mut [Vec<(u32, Span)>]) -> Vec<usize> {
    let mut graph = Dependencies::new(bases.len());
    for (row, bases) in bases.iter().enumerate() {
        for &(base, span) in bases {
            graph.add(row, base as usize, span);
        }
    }
    let mut members = Vec::new();
    for cycle in graph.cycles() {
        let name = |row: usize| checker.program[table].values[row].name.as_str();
        let (first, round) = (name(cycle.members[0]), cycle.describe(name));
        let message = format!("row `{first}` extends itself, in a cycle: {round}");
        checker
            .problems
            .report(Code::RowCycle, cycle.span(), message);
        members.extend(cycle.members);
    }
    members.iter().for_each(|&member| bases[member].clear());
    members
}

/// Lists a row after its bases, leaving out those that have been seen. Gives the work that took.
fn ancestry(
    bases: &[Vec<(u32, Span)>],
    row: u32,
    seen: &mut HashSet<u32>,
    list: &mut Vec<u32>,
) -> usize {
    let begin = |row: u32| (row, bases[row as usize].iter());
    let (mut open, mut steps) = (Vec::from_iter(seen.insert(row).then(|| begin(row))), 0);
    while let Some((row, rest)) = open.last_mut() {
        steps += 1;
        match rest.next() {
            Some(&(base, _)) => open.extend(seen.insert(base).then(|| begin(base))),
            None => {
                list.push(*row);
                open.pop();
            }
        }
    }
    steps
}
