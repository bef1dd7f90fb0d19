//! The cells of tables, each worked out from what its row inherits and what it says itself.

use std::collections::{HashMap, HashSet};

use super::data_types::Table;
use super::patches::{self, Edit, Patch};
use super::rows::Row;
use super::settling::{Progress, Slot};
use super::values::{self, Setting};
use super::{Checker, given};
use crate::diagnostic::{Code, Span};
use crate::model::{self, Entry, Raw};
use crate::program::{FieldId, Owner};
use crate::value::{EnumId, Value};

/// What a cell costs of the allowance.
const CELL_COST: usize = 4;

/// A cell's value, or an edit of it.
type Written<'a> = (Option<Edit>, &'a Entry<Raw>);

pub(super) struct Cells<'a, 't> {
    rows: HashMap<EnumId, &'t [Row<'a>]>,
    /// What each row writes for a field: its value, then its `remove`, then its `add`.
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
        let mut entries: Vec<_> = values.map(|entry| (None, entry)).collect();
        for (key, edit) in [("remove", Edit::Remove), ("add", Edit::Add)] {
            let Some(written) = row.keys.iter().find(|it| it.name == key) else {
                continue;
            };
            match written.value.get().map(|raw| raw.as_table().ok_or(raw)) {
                Some(Ok(fields)) => entries.extend(fields.iter().map(|entry| (Some(edit), entry))),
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
            match find_field(checker, table, entry) {
                Some(field) => self
                    .written
                    .entry((field, position))
                    .or_default()
                    .push((edit, entry)),
                None => is_doubtful = true,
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
        let own = written.iter().map(|&(edit, entry)| match edit {
            Some(edit) => patches::read_edit(checker, edit, field, entry, Setting::default()),
            None => patches::read_for(checker, field, &entry.value, Setting::default()),
        });
        let own: Vec<Patch> = own.collect();
        let value = self.work_out(checker, slot, &own);
        if !own.is_empty() {
            self.patches.insert(slot, own);
        }
        let cell = &mut checker.program.fields[field.index()].cells[row as usize];
        value.map(|value| *cell = value).is_some()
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

fn find_field(checker: &mut Checker, table: EnumId, entry: &Entry<Raw>) -> Option<FieldId> {
    let fields = &checker.program[table].fields;
    let is_unknown = fields.get(&entry.name).is_none();
    let nearest = is_unknown.then(|| {
        checker
            .problems
            .nearest(&entry.name, fields.names().chain(model::Row::KEYS))
    });
    if let Some(key) = nearest.flatten().filter(|it| model::Row::KEYS.contains(it)) {
        let message = format!("unknown key `{}` in a row", entry.name);
        checker
            .problems
            .report(Code::UnknownKey, entry.span, message)
            .suggest(Some(key));
        return None;
    }
    given::find_field(checker, Owner::Table(table), &entry.name, entry.span).exact()
}
