//! The cells of tables, each worked out from what its row inherits and what it says itself.

use std::collections::{HashMap, HashSet};

use super::data_types::Table;
use super::patches::{self, Edit, Patch};
use super::rows::Row;
use super::settling::{Progress, Slot};
use super::values::{self, Setting};
use super::{Checker, given};
use crate::diagnostic::{Code, Span};
use crate::model::{self, Entry, Raw, ValueEdit, Verb};
use crate::program::{FieldId, Owner, Writing};
use crate::value::{EnumId, Value};

/// What a cell costs of the allowance.
const CELL_COST: usize = 4;

/// A cell's value, or an edit of it.
type Written<'a> = (Way, &'a Entry<Raw>);

#[derive(Clone, Copy)]
enum Way {
    Value,
    Edit(Edit),
    ByMod(Verb),
}

pub(super) struct Cells<'a, 't> {
    rows: HashMap<EnumId, &'t [Row<'a>]>,
    /// What each row writes for a field: its value, then its `remove`, then its `add`, then the
    /// edits of mods.
    written: HashMap<Slot, Vec<Written<'a>>>,
    /// The same once it has been read, for rows that inherit it.
    patches: HashMap<Slot, Vec<Patch>>,
    /// Rows with a key that was not understood.
    doubtful: HashSet<(EnumId, u32)>,
}

impl<'a, 't> Cells<'a, 't> {
    pub fn new(checker: &mut Checker<'a>, tables: &'t [Table<'a>]) -> Self {
        let mut cells = Cells {
            rows: tables
                .iter()
                .map(|table| (table.id, &table.rows[..]))
                .collect(),
            written: HashMap::new(),
            patches: HashMap::new(),
            doubtful: HashSet::new(),
        };
        for table in tables {
            let (rows, span) = (table.rows.len(), checker.program[table.id].declared.span);
            for field in checker.program[table.id]
                .fields
                .ids()
                .collect::<Vec<FieldId>>()
            {
                let rows = if checker.afford(rows * CELL_COST, span) {
                    rows
                } else {
                    0
                };
                checker.program.fields[field.index()].cells = vec![Value::default(); 1 + rows];
            }
            for (position, row) in (1..).zip(&table.rows) {
                cells.index(checker, (table.id, position), row);
            }
        }
        cells
    }

    fn index(
        &mut self,
        checker: &mut Checker,
        at @ (table, position): (EnumId, u32),
        row: &Row<'a>,
    ) {
        let values = row
            .keys
            .iter()
            .filter(|it| !model::Row::KEYS.contains(&&*it.name));
        let mut entries: Vec<_> = values.map(|entry| (Way::Value, entry)).collect();
        for (key, edit) in [("remove", Edit::Remove), ("add", Edit::Add)] {
            let Some(written) = row.keys.iter().find(|it| it.name == key) else {
                continue;
            };
            match written.value.get().map(|raw| raw.as_table().ok_or(raw)) {
                Some(Ok(fields)) => {
                    entries.extend(fields.iter().map(|entry| (Way::Edit(edit), entry)))
                }
                Some(Err(Raw::None)) => {}
                Some(Err(other)) => {
                    let message = format!(
                        "`{key}` takes a table of fields, not {}",
                        values::describe(other)
                    );
                    checker
                        .problems
                        .report(Code::WrongShape, written.value.span, message);
                }
                None => {}
            }
        }
        let mut is_doubtful = row.is_doubtful;
        for (edit, entry) in entries {
            match find_field(checker, table, &entry.name, entry.span) {
                Some(field) if values::leaves_out(&checker.program, entry, field) => {}
                Some(field) => self
                    .written
                    .entry((field, position))
                    .or_default()
                    .push((edit, entry)),
                None => is_doubtful = true,
            }
        }
        for edit in row.amendments {
            let (name, span) = edit.name();
            let Some(field) = find_field(checker, table, name, span) else {
                is_doubtful = true;
                continue;
            };
            let written = self.written.entry((field, position)).or_default();
            match edit {
                ValueEdit::Write(_, entry)
                    if values::leaves_out(&checker.program, entry, field) => {}
                ValueEdit::Write(verb, entry) => written.push((Way::ByMod(*verb), entry)),
                ValueEdit::Erase(_) if written.is_empty() && !is_doubtful => {
                    let row = checker.program[table].values[position as usize]
                        .name
                        .clone();
                    patches::report_unwritten(checker, &row, field, span);
                }
                ValueEdit::Erase(_) => written.clear(),
            }
        }
        self.doubtful.extend(is_doubtful.then_some(at));
    }

    /// Where a row writes a cell, if it does.
    pub fn place(&self, slot: Slot) -> Option<Span> {
        Some(self.written.get(&slot)?.first()?.1.value.span)
    }

    /// Works a cell out, and gives whether it could.
    pub fn settle(&mut self, checker: &mut Checker<'a>, slot @ (field, row): Slot) -> bool {
        let written = self.written.get(&slot).map_or(&[][..], Vec::as_slice);
        let (mut own, mut earlier, setting) = (Vec::new(), None, Setting::default());
        let mut writings = Vec::new();
        for &(way, entry) in written {
            let ty = checker.program[field].ty.clone();
            let patch = match way {
                Way::Value => patches::read_for(checker, field, &entry.value, setting),
                Way::Edit(edit) => patches::read_edit(checker, edit, &ty, entry, setting),
                Way::ByMod(verb) => patches::read_amendment(checker, verb, field, entry, setting),
            };
            if !patches::refuse_written(checker, &patch, earlier.replace(entry.value.span)) {
                let (span, replaces) = (entry.value.span, patch.replaces());
                writings.push(Writing {
                    row,
                    span,
                    replaces,
                });
                own.push(patch);
            }
        }
        let value = self.work_out(checker, slot, &own);
        if !own.is_empty() {
            own.iter_mut().for_each(Patch::stop_judging);
            self.patches.insert(slot, own);
        }
        let Some(value) = value else {
            return false;
        };
        let field = &mut checker.program.fields[field.index()];
        field.cells[row as usize] = value;
        field.writings.extend(writings);
        true
    }

    fn work_out(
        &self,
        checker: &mut Checker,
        (field, position): Slot,
        own: &[Patch],
    ) -> Option<Value> {
        let Owner::Table(table) = checker.program[field].owner else {
            return None;
        };
        let row = &self.rows[&table][position as usize - 1];
        let is_sure = !self.doubtful.contains(&(table, position));
        let (mut value, mut inherited) = (None, Vec::new());
        if !matches!(own.first(), Some(Patch::Set(_) | Patch::Broken)) {
            for &base in row.base.iter().chain(&row.layers) {
                checker.settling.need(field, base);
                (checker.settling.progress((field, base)) == Progress::Known).then_some(())?;
            }
            checker
                .afford(row.layers.len(), checker.program[field].declared.span)
                .then_some(())?;
            value = match row.base {
                Some(base) => Some(checker.program[field].cells[base as usize].clone()),
                None => given::start(checker, field),
            };
            inherited.extend(
                row.layers
                    .iter()
                    .filter_map(|&it| self.patches.get(&(field, it)))
                    .flatten(),
            );
        }
        (!checker.settling.is_waiting()).then_some(())?;
        for patch in inherited.into_iter().chain(own) {
            value = Some(patches::apply(checker, patch, (field, value), is_sure)?);
        }
        if value.is_none() && is_sure {
            let (row, field) = (
                &checker.program[table].values[position as usize],
                &checker.program[field].declared,
            );
            let message = format!(
                "row `{}` has no value for the required field `{}`",
                row.name, field.name
            );
            checker
                .problems
                .report(Code::MissingValue, row.span, message)
                .related(field.span, "it is required here");
        }
        value
    }
}

fn find_field(checker: &mut Checker, table: EnumId, name: &str, span: Span) -> Option<FieldId> {
    let fields = &checker.program[table].fields;
    let is_unknown = fields.get(name).is_none();
    let nearest = is_unknown.then(|| {
        checker
            .problems
            .nearest(name, fields.names().chain(model::Row::KEYS))
    });
    if let Some(key) = nearest.flatten().filter(|it| model::Row::KEYS.contains(it)) {
        let message = format!("unknown key `{name}` in a row");
        checker
            .problems
            .report(Code::UnknownKey, span, message)
            .suggest(Some(key));
        return None;
    }
    given::find_field(checker, Owner::Table(table), name, span).exact()
}
