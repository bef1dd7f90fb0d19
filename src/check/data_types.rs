//! The names of enums, records and tables, and of their values and rows.

use indexmap::IndexMap;

use super::names::Kind;
use super::{Checker, Declarations, Namespace, is_damaged, rows};
use crate::diagnostic::{Code, Span};
use crate::model::{self, Entry, Form};
use crate::program::{Declared, Enum, EnumKind, Record};
use crate::value::{EnumId, RecordId};

pub(super) struct Types<'a> {
    pub records: Declarations<'a, RecordId, model::Record>,
    pub tables: Vec<Table<'a>>,
}

/// A table, over all the files that write to it.
pub(super) struct Table<'a> {
    pub id: EnumId,
    pub fields: &'a [Entry<Form<model::Field>>],
    /// The first is at position 1.
    pub rows: Vec<rows::Row<'a>>,
}

pub(super) fn declare_types<'a>(checker: &mut Checker<'a>) -> Types<'a> {
    let mut tables: IndexMap<&str, Vec<&Entry<model::DataTable>>> = IndexMap::new();
    for entry in checker.entries(|file| &file.tables) {
        tables.entry(&entry.name).or_default().push(entry);
    }
    for entry in checker.distinct(Kind::Enum, checker.entries(|file| &file.enums)) {
        declare_enum(checker, entry);
    }
    let tables = tables
        .values()
        .filter_map(|parts| declare_table(checker, parts));
    let tables = tables.collect();
    let records = checker.distinct(Kind::Record, checker.entries(|file| &file.records));
    let records = records
        .into_iter()
        .filter_map(|entry| declare_record(checker, entry));
    Types {
        records: records.collect(),
        tables,
    }
}

/// Reports a name that a type of another kind has, and gives whether it is free.
fn is_free(checker: &mut Checker, name: &str, span: Span) -> bool {
    let Some(id) = checker.program.names.enums.get(name) else {
        return true;
    };
    let other = checker.program[id].declared.span;
    checker
        .problems
        .report(
            Code::DuplicateName,
            span.max(other),
            format!("type `{name}` is defined twice"),
        )
        .related(span.min(other), "first defined here")
        .help("enums, records and tables share their names");
    checker.doubts.top_level = true;
    false
}

fn add_enum(checker: &mut Checker, mut values: Enum) -> EnumId {
    let id = EnumId::from(checker.program.enums.len());
    if values.positions.ids().len() == 0 {
        checker.doubts.enums.insert(id);
    }
    if values.values.is_empty() {
        // Even an enum that had an error has a zero.
        values.values.push(Declared::default());
    }
    checker.program.names.enums.add(&values.declared.name, id);
    checker.program.enums.push(values);
    id
}

fn declare_enum(checker: &mut Checker, entry: &Entry<Form<model::Enum>>) {
    let mut declared = Enum::new(checker.declared(Kind::Enum, entry), EnumKind::Plain);
    let values = entry.value.get().map_or(&[][..], |written| &written.values);
    if values.is_empty() && !is_damaged(&entry.value) {
        let message = format!("enum `{}` has no values", entry.name);
        checker
            .problems
            .report(Code::InvalidValue, entry.value.span, message)
            .help("list at least one");
    }
    for written in values.iter().filter_map(|value| value.get()) {
        let (Some(name), span) = (written.name.as_str(), written.name.span) else {
            continue;
        };
        if let Some(first) = declared.positions.get(name) {
            let first = declared.values[first as usize].span;
            checker.report_duplicate(Kind::EnumValue, name, span, first);
            continue;
        }
        checker.check_name(Kind::EnumValue, name, span);
        declared.add(checker.with_notes(
            Declared {
                span,
                ..Declared::named(name)
            },
            written,
        ));
    }
    add_enum(checker, declared);
}

fn declare_record<'a>(
    checker: &mut Checker<'a>,
    entry: &'a Entry<model::Record>,
) -> Option<(RecordId, &'a model::Record)> {
    is_free(checker, &entry.name, entry.span).then_some(())?;
    let (id, written) = (
        RecordId::from(checker.program.records.len()),
        entry.value.get(),
    );
    let declared = checker.declared(Kind::Record, entry);
    if is_damaged(&entry.value) || written.is_some_and(|it| it.fields.is_broken) {
        checker.doubts.records.insert(id);
    }
    checker.program.names.records.add(&entry.name, id);
    checker.program.records.push(Record {
        declared,
        ..Record::default()
    });
    Some((id, written?))
}

fn declare_table<'a>(
    checker: &mut Checker<'a>,
    parts: &[&'a Entry<model::DataTable>],
) -> Option<Table<'a>> {
    let written = || parts.iter().filter_map(|entry| entry.value.get());
    let mut with_fields = parts
        .iter()
        .filter(|entry| entry.value.get().is_some_and(|it| !it.fields.is_empty()));
    let home = with_fields.next().unwrap_or(&parts[0]);
    is_free(checker, &home.name, home.span).then_some(())?;
    for part in parts.iter().filter(|part| part.span != home.span) {
        let mentions = checker.mentions;
        mentions.note(Namespace::Types, &part.name, part.span);
    }
    let mut declared = checker.named(Kind::Table, home);
    for notes in written() {
        declared = checker.with_notes(declared, notes);
    }
    let mut is_partial = parts.iter().any(|entry| is_damaged(&entry.value));
    for again in with_fields {
        let message = format!("the `fields` of table `{}` are declared twice", home.name);
        checker
            .problems
            .report(Code::DuplicateName, again.span, message)
            .related(home.span, "first declared here")
            .help("one file declares the fields, and any file may add rows");
        is_partial = true;
    }
    is_partial |= written().any(|it| it.fields.is_broken || it.rows.is_broken);

    let mut table = Enum::new(declared, EnumKind::Table);
    let entries = checker.distinct(Kind::Row, written().flat_map(|it| &it.rows));
    if entries.is_empty() && !is_partial && !checker.doubts.top_level {
        let message = format!("table `{}` has no rows", home.name);
        checker
            .problems
            .report(Code::InvalidValue, home.span, message)
            .help("write at least one under `rows`");
    }
    for &entry in &entries {
        table.add(rows::declared(checker, entry));
    }
    let id = add_enum(checker, table);
    if is_partial || checker.doubts.top_level {
        checker.doubts.enums.insert(id);
        checker.doubts.tables.insert(id);
    }
    Some(Table {
        id,
        fields: home.value.get().map_or(&[], |it| &it.fields),
        rows: rows::read_rows(checker, id, &entries),
    })
}

/// Makes the values of the types `prefab` and `component`.
pub(super) fn list_prefabs_and_components(checker: &mut Checker) {
    let program = &mut checker.program;
    program.prefab_values = Enum::new(Declared::named("prefab"), EnumKind::Prefabs);
    for prefab in &program.prefabs {
        program.prefab_values.add(prefab.declared.clone());
    }
    program.component_values = Enum::new(Declared::named("component"), EnumKind::Components);
    for component in &program.components {
        program.component_values.add(component.declared.clone());
    }
    if checker.doubts.top_level {
        checker
            .doubts
            .enums
            .extend([EnumId::PREFABS, EnumId::COMPONENTS]);
    }
}
