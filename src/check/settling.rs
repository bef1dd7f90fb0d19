//! The order in which constants are worked out: those declared as such, the defaults of parameters,
//! records and tables, and cells. Any of them may read any other.
//!
//! Which cells an expression reads shows only as it runs. So each is tried in turn, and one that
//! meets an unknown value is tried again once that is known. What is left over waits in a cycle.

use std::collections::{BTreeMap, VecDeque};

use super::cells::Cells;
use super::data_types::Table;
use super::fields::{self, Fields};
use super::job::Role;
use super::{Checker, computed};
use crate::diagnostic::{Code, Span};
use crate::digraph::Dependencies;
use crate::program::{FieldId, Owner, Program, types};
use crate::run::Written;

/// A field, and the position of a row. With 0 it is the field's own range and default.
pub(super) type Slot = (FieldId, u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Pending,
    Known,
    /// Its problem has been reported.
    Failed,
}

#[derive(Default)]
pub(super) struct Settling {
    /// By field and row. Whatever is not here is known.
    progress: Vec<Vec<Progress>>,
    /// The first pending one that the present attempt has met.
    awaited: Option<Slot>,
}

impl Settling {
    pub fn progress(&self, (field, row): Slot) -> Progress {
        let rows = self.progress.get(field.index());
        *rows
            .and_then(|rows| rows.get(row as usize))
            .unwrap_or(&Progress::Known)
    }

    /// Gives whether one has been settled. If not, the present attempt will be made again.
    pub fn need(&mut self, field: FieldId, row: u32) -> bool {
        let is_pending = self.progress((field, row)) == Progress::Pending;
        if is_pending {
            self.awaited.get_or_insert((field, row));
        }
        !is_pending
    }

    pub fn is_waiting(&self) -> bool {
        self.awaited.is_some()
    }
}

pub(super) fn slot(written: Written) -> Slot {
    match written {
        Written::Default(field) | Written::Min(field) | Written::Max(field) => (field, 0),
        Written::Cell(field, row) => (field, row),
    }
}

pub(super) fn settle_constants<'a>(
    checker: &mut Checker<'a>,
    fields: &Fields<'a>,
    tables: &[Table<'a>],
) {
    let mut cells = Cells::new(checker, tables);
    let mut ready = list_pending(checker);
    let mut waiting: BTreeMap<Slot, Vec<Slot>> = BTreeMap::new();
    while let Some(slot @ (id, row)) = ready.pop_front() {
        let marks = (
            checker.problems.mark(),
            checker.mentions.mark(),
            checker.reported.len(),
        );
        let is_known = match checker.program[id].owner {
            Owner::Parameter => read_argument(checker, id),
            _ if row == 0 => fields::read_values(checker, id, fields[id.index()]),
            _ => cells.settle(checker, slot),
        };
        let mut progress = if is_known {
            Progress::Known
        } else {
            Progress::Failed
        };
        if let Some(awaited) = checker.settling.awaited.take() {
            checker.problems.rewind(marks.0);
            checker.mentions.rewind(marks.1);
            checker.reported.truncate(marks.2);
            if !checker.allowance.is_spent() {
                waiting.entry(awaited).or_default().push(slot);
                continue;
            }
            progress = Progress::Failed;
        }
        checker.settling.progress[id.index()][row as usize] = progress;
        for waiter in waiting.remove(&slot).unwrap_or_default() {
            checker.afford(
                size(fields, &cells, waiter),
                place(&checker.program, waiter),
            );
            ready.push_back(waiter);
        }
    }
    report_cycles(checker, &cells, &waiting);
    for &(id, row) in waiting.values().flatten() {
        checker.settling.progress[id.index()][row as usize] = Progress::Failed;
    }
}

fn list_pending(checker: &mut Checker) -> VecDeque<Slot> {
    let (mut defaults, mut cells) = (VecDeque::new(), VecDeque::new());
    for (id, field) in checker.program.fields.iter().enumerate() {
        let count = usize::from(fields::is_constant(field.owner)).max(field.cells.len());
        checker
            .settling
            .progress
            .push(vec![Progress::Pending; count]);
        defaults.extend((count > 0).then_some((id.into(), 0)));
        cells.extend((1..count as u32).map(|row| (id.into(), row)));
    }
    defaults.append(&mut cells);
    defaults
}

fn read_argument(checker: &mut Checker, id: FieldId) -> bool {
    let (text, ty) = (checker.defaults[id.index()], checker.program[id].ty.clone());
    let value = computed::evaluate(
        checker,
        text.as_str().unwrap_or(""),
        text.span,
        Role::Default(ty.clone()),
    );
    let is_known = value.is_some();
    let value = value.unwrap_or_else(|| types::zero(&checker.program, &ty));
    checker.program.fields[id.index()].default = value;
    is_known
}

/// About the work of an attempt.
fn size(fields: &Fields, cells: &Cells, slot @ (id, row): Slot) -> usize {
    let default = fields[id.index()].and_then(|entry| entry.value.get()?.default.as_ref());
    let span = if row == 0 {
        default.map(|it| it.span)
    } else {
        cells.place(slot)
    };
    span.map_or(0, |span| (span.end - span.start) as usize / 8)
}

fn place(program: &Program, (id, row): Slot) -> Span {
    match program[id].owner {
        Owner::Table(table) if row > 0 => program[table].values[row as usize].span,
        _ => program[id].declared.span,
    }
}

fn name(program: &Program, (id, row): Slot) -> String {
    match program[id].owner {
        Owner::Table(table) if row > 0 => {
            format!(
                "{}.{}",
                program[table].values[row as usize].name, program[id].declared.name
            )
        }
        _ => program.field_name(id),
    }
}

fn report_cycles(checker: &mut Checker, cells: &Cells, waiting: &BTreeMap<Slot, Vec<Slot>>) {
    let program = &checker.program;
    let key = |&slot: &Slot| (place(program, slot), slot);
    let mut slots: Vec<Slot> = waiting.values().flatten().copied().collect();
    slots.sort_by_key(key);
    let mut graph = Dependencies::new(slots.len());
    let number = |slot: &Slot| slots.partition_point(|other| key(other) < key(slot));
    for (awaited, waiters) in waiting {
        for waiter in waiters {
            let span = cells.place(*waiter).unwrap_or(place(program, *waiter));
            graph.add(number(waiter), number(awaited), span);
        }
    }
    let names: Vec<String> = slots.iter().map(|&slot| name(program, slot)).collect();
    for cycle in graph.cycles() {
        let (first, round) = (&names[cycle.members[0]], cycle.describe(|at| &names[at]));
        let message = format!("the value of `{first}` depends on itself, in a cycle: {round}");
        checker
            .problems
            .report(Code::ValueCycle, cycle.span(), message)
            .help("write a plain value for one of these");
    }
}
