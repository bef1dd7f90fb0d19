//! A table as a grid, and one of its rows with the origin of each cell.

use super::page::{Page, Traced, WIDEST_COLUMN};
use crate::program::{Enum, Field};
use crate::value::Type;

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
}

pub(super) fn show_row(page: &mut Page, name: &str, (table, row): (&Enum, u32)) {
    let program = page.program;
    page.heading("row", name, &table.values[row as usize]);
    let order = merging_order(table, row);
    let bases = order.iter().filter(|&&it| it != row);
    let bases = bases.map(|&it| table.values[it as usize].name.clone());
    page.list("builds on", bases);
    let fields = table.fields.ids().map(|id| &program[id]);
    let cells: Vec<Traced> = fields.map(|it| trace(page, table, &order, it)).collect();
    page.values("  ", &cells);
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

fn trace<'a>(page: &mut Page, table: &Enum, order: &[u32], field: &'a Field) -> Traced<'a> {
    let (mut source, mut changes) = (None, Vec::new());
    for &row in order {
        let place = table.values[row as usize].span;
        for cell in page.origins.cells(place, &field.declared.name) {
            if cell.is_edit || (cell.is_table && matches!(field.ty, Type::Record(_))) {
                changes.push(cell.span);
            } else {
                (source, changes) = (Some(cell.span), Vec::new());
            }
        }
    }
    Traced {
        field,
        value: order.last().map(|&row| &field.cells[row as usize]),
        source,
        changes,
    }
}
