//! What an editor shows after a name. It stays short, however large the declaration is.

use crate::diagnostic::counted;
use crate::program::{Enum, Field, FieldId, Function, Names, Param, Program};
use crate::value::EnumId;

/// How many values, fields or parameters are listed.
const LISTED: usize = 24;
/// How many letters of a value are shown.
const VALUE_LENGTH: usize = 80;

fn joined(items: impl Iterator<Item = String>, between: &str) -> String {
    let mut items: Vec<String> = items.take(LISTED + 1).collect();
    if let Some(extra) = items.get_mut(LISTED) {
        *extra = "…".to_owned();
    }
    items.join(between)
}

/// `: wet | dry`
pub(super) fn values(values: &Enum) -> String {
    let names = values.positions.names().map(str::to_owned);
    format!(": {}", joined(names, " | "))
}

/// `: int`, or with a formula `: int = level * 2`
pub(super) fn field(program: &Program, field: &Field) -> String {
    let typed = format!(": {}", program.type_name(&field.ty));
    let Some(formula) = field.follows.formula.map(|it| program.line_of(it)) else {
        return typed;
    };
    match formula.char_indices().nth(VALUE_LENGTH) {
        Some((at, _)) => format!("{typed} = {}…", &formula[..at]),
        None => format!("{typed} = {formula}"),
    }
}

/// `(item: item, weight: int)`
pub(super) fn fields(program: &Program, fields: &Names<FieldId>) -> String {
    let field = |id: FieldId| {
        let field = &program[id];
        format!("{}: {}", field.declared.name, program.type_name(&field.ty))
    };
    format!("({})", joined(fields.ids().map(field), ", "))
}

/// `(price: int), 2 rows`
pub(super) fn table(program: &Program, table: &Enum) -> String {
    let rows = counted(table.positions.ids().len(), "row");
    format!("{}, {rows}", fields(program, &table.fields))
}

/// `(what: item, n: int = 1) -> bool`
pub(super) fn function(program: &Program, function: &Function) -> String {
    let param = |param: &Param| {
        let typed = format!("{}: {}", param.name, program.type_name(&param.ty));
        match param.default.map(|id| &program[id].default) {
            Some(value) => format!("{typed} = {}", program.spell(value, VALUE_LENGTH)),
            None => typed,
        }
    };
    let params = joined(function.params.iter().map(param), ", ");
    match &function.returns {
        Some(ty) => format!("({params}) -> {}", program.type_name(ty)),
        None => format!("({params})"),
    }
}

/// The cells of a row, each on a line.
pub(super) fn cells(program: &Program, (table, row): (EnumId, u32)) -> String {
    let cell = |id: FieldId| {
        let field = &program[id];
        let value = program.spell(field.cells.get(row as usize)?, VALUE_LENGTH);
        Some(format!("{} = {value}", field.declared.name))
    };
    joined(program[table].fields.ids().filter_map(cell), "\n")
}
