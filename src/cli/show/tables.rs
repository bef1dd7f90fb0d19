//! A table as a grid, and one of its rows with the origin of each cell.

use std::collections::HashMap;

use super::page::{Page, Traced, WIDEST_COLUMN};
use crate::model::Row;
use crate::program::{Enum, Field, Verb};

pub(super) fn show_table(page: &mut Page, table: &Enum) {
    let program = page.program;
    page.heading("table", &table.declared.name, &table.declared);
    let names = [""].into_iter().chain(table.positions.names());
    let mut columns = vec![names.map(str::to_owned).collect::<Vec<String>>()];
    for field in table.fields.ids().map(|id| &program[id]) {
        let heading = format!("{}: {}", field.declared.name, program.type_name(&field.ty));
        let cells = field.cells.iter().skip(1);
        let cells = cells.map(|cell| program.spell(cell, WIDEST_COLUMN));
        columns.push([heading].into_iter().chain(cells).collect());
    }
    let mut lines = vec![String::new(); table.values.len()];
    for column in columns {
        let widths = column.iter().map(|text| text.chars().count());
        // A cell that was cut has one more letter.
        let width = widths.max().unwrap_or(0).min(WIDEST_COLUMN + 1);
        for (line, text) in lines.iter_mut().zip(column) {
            *line += &format!("  {text:width$}");
        }
    }
    let lines = lines.iter().map(|line| line.trim_end().to_owned());
    page.lines.extend(lines.filter(|line| !line.is_empty()));
    page.edits(&[format!("tables.{}", table.declared.name)], |_, _| true);
}

pub(super) fn show_row(page: &mut Page, name: &str, (table, row): (&Enum, u32)) {
    let program = page.program;
    page.heading("row", name, &table.values[row as usize]);
    let order = merging_order(table, row);
    let bases = order.iter().filter(|&&it| it != row);
    let bases = bases.map(|&it| table.values[it as usize].name.clone());
    page.list("builds on", bases);
    let fields = table.fields.ids().map(|id| &program[id]);
    let ranks: HashMap<u32, usize> = order.iter().copied().zip(0..).collect();
    let cells: Vec<Traced> = fields.map(|field| trace(field, row, &ranks)).collect();
    page.values("  ", &cells);
    let path = |&row: &u32| {
        let row = &table.values[row as usize].name;
        format!("tables.{}.rows.{row}", table.declared.name)
    };
    page.edits(&Vec::from_iter(order.iter().map(path)), leaves_no_origin);
}

/// Whether an edit of a row is not among the origins of its cells.
fn leaves_no_origin(keys: &[&str], verb: Verb) -> bool {
    Row::KEYS.contains(&keys[0]) || verb == Verb::Remove && keys.len() == 1
}

/// All the rows that one builds on, and then itself.
fn merging_order(table: &Enum, row: u32) -> Vec<u32> {
    let (mut order, mut next) = (Vec::new(), Some(row));
    while let Some(row) = next {
        let bases = &table.bases[row as usize - 1];
        order.push(row);
        order.extend(bases.iter().skip(1).rev());
        next = bases.first().copied();
    }
    order.reverse();
    order
}

/// `ranks` has the place in the order of merging of each row that counts.
fn trace<'a>(field: &'a Field, row: u32, ranks: &HashMap<u32, usize>) -> Traced<'a> {
    let mut writings = field.writings.clone();
    writings.retain(|writing| ranks.contains_key(&writing.row));
    writings.sort_by_key(|writing| ranks[&writing.row]);
    let (mut source, mut changes) = (None, Vec::new());
    for writing in writings {
        if writing.replaces {
            (source, changes) = (Some(writing.span), Vec::new());
        } else {
            changes.push(writing.span);
        }
    }
    Traced {
        field,
        value: Some(&field.cells[row as usize]),
        source,
        changes,
    }
}
