//! Deciding where each field lies, and what new rows hold.

use std::collections::HashMap;
use std::sync::Arc;

use super::watch::{self, Dependence, Wakes};
use super::{Unit, chart};
use crate::program::tree::{Chosen, Verb};
use crate::program::{ComponentId, FieldId, Given, Owner, Part, Target, types};
use crate::state::header;
use crate::state::layout::{FieldLayout, PartLayout, RowLayout, row};
use crate::value::{RecordId, Type, Value, Word};

pub(super) fn lay_out(unit: &mut Unit) {
    let program = unit.program;
    let dependence = Dependence::new(program, unit.facts);
    let all_wakes = watch::find_wakes(program, unit.facts, &dependence);
    lay_out_types(unit);
    let (types, layout) = (unit.code.heap.types_mut(), &mut unit.code.layout);
    for (field, wakes) in layout.fields.iter_mut().zip(all_wakes) {
        field.is_watched = wakes != Wakes::Nothing;
    }
    for message in &program.messages {
        let tuple = types.tuple(message.fields.ids().map(|id| &program[id].ty), program);
        for (id, (_, offset)) in message.fields.ids().zip(types.members(tuple)) {
            layout.fields[id.index()].offset = offset;
        }
        layout.messages.push(tuple);
    }
    for function in &program.functions {
        layout
            .parameters
            .push(types.tuple(function.params.iter().map(|param| &param.ty), program));
        layout.returns.push(
            function
                .returns
                .as_ref()
                .map(|ty| types.intern(ty, program)),
        );
    }
    layout.provided = vec![false; program.messages.len()];
    for reaction in program
        .components
        .iter()
        .flat_map(|component| &component.provides)
    {
        layout.provided[reaction.message.index()] = true;
    }
    for id in (0..program.components.len()).map(ComponentId::from) {
        let row = lay_out_row(unit, id, &dependence);
        unit.code.layout.components.push(row);
        for required in &program[id].requires {
            unit.code.layout.components[required.index()]
                .dependents
                .push(id);
        }
    }
    note_verbs(unit);
    lay_out_globals(unit);
    lay_out_tables(unit);
    lay_out_templates(unit);
}

/// The types of all fields, and the places of those of records.
pub(super) fn lay_out_types(unit: &mut Unit) {
    let program = unit.program;
    let (types, layout) = (unit.code.heap.types_mut(), &mut unit.code.layout);
    layout
        .fields
        .extend(program.fields.iter().map(|field| FieldLayout {
            ty: types.intern(&field.ty, program),
            ..FieldLayout::default()
        }));
    for id in (0..program.records.len()).map(RecordId::from) {
        let tuple = types.intern(&Type::Record(id), program);
        for (id, (_, offset)) in program[id].fields.ids().zip(types.members(tuple)) {
            layout.fields[id.index()].offset = header::SIZE + offset;
        }
    }
}

/// A column for each word of each field, so that a row is an offset and a cell is one load.
fn lay_out_tables(unit: &mut Unit) {
    let program = unit.program;
    for id in program.enums.iter().flat_map(|table| table.fields.ids()) {
        let rows = program[id].cells.len();
        let first = unit.code.heap.reserve(rows * program[id].ty.width());
        unit.code.layout.fields[id.index()].offset = first;
        for (row, cell) in program[id].cells.iter().enumerate().skip(1) {
            for (part, word) in constant(unit, cell, id).into_iter().enumerate() {
                unit.code.heap.words_mut()[first + part * rows + row] = word;
            }
        }
    }
}

fn constant(unit: &mut Unit, value: &Value, field: FieldId) -> Vec<Word> {
    unit.constants.words(
        &mut unit.code.heap,
        unit.program,
        value,
        &unit.program[field].ty,
    )
}

/// Puts a field at the end of a row.
fn append(unit: &mut Unit, row: &mut RowLayout, id: FieldId) {
    let field = &unit.program[id];
    unit.code.layout.fields[id.index()].offset = row.defaults.len();
    row.handles
        .extend(field.ty.scalar().is_none().then_some(row.defaults.len()));
    row.unbound.extend(
        types::holds(unit.program, &field.ty)
            .functions
            .then_some(id),
    );
    row.defaults.extend(constant(unit, &field.default, id));
}

fn lay_out_row(unit: &mut Unit, id: ComponentId, dependence: &Dependence) -> RowLayout {
    let states = &unit.program[id].states;
    let has_always = states.iter().any(|state| !state.always.is_empty());
    let mut row = RowLayout {
        defaults: vec![
            0;
            1 + if has_always {
                row::NEXT_ALWAYS
            } else {
                row::OWNER
            }
        ],
        ..RowLayout::default()
    };
    row.chart = chart::lay_out(
        &unit.program[id],
        id,
        dependence,
        &mut row.defaults,
        &mut unit.code.layout.timers,
    );
    if has_always || !row.chart.update.is_empty() || !row.chart.update_after.is_empty() {
        row.listing = Some(row.defaults.len());
        row.defaults.push(0);
    }
    unit.code.layout.has_always |= has_always;
    for field in unit.program[id].fields.ids() {
        append(unit, &mut row, field);
    }
    row
}

/// Notes what the layout must know of the actions.
fn note_verbs(unit: &mut Unit) {
    let (program, layout) = (unit.program, &mut unit.code.layout);
    let (mut attached, mut may_attach_any) = (Vec::new(), false);
    for block in &program.blocks {
        for (verb, _) in block.verbs() {
            match (verb, block.component) {
                (Verb::Attach(Chosen::Declared(component), ..), _) => attached.push(*component),
                (Verb::Attach(Chosen::Value(_), ..), _) => may_attach_any = true,
                (Verb::Goto(Target::Previous), Some(component)) => {
                    let chart = &mut layout.components[component.index()].chart;
                    (
                        chart.remembers,
                        chart.states[block.state.index()].remembers_previous,
                    ) = (true, true);
                }
                _ => {}
            }
        }
    }
    let mut attached = program.with_requirements(attached).into_iter();
    layout.attaches_always = may_attach_any && layout.has_always
        || attached.any(|id| !layout.chart(id).always.is_empty());
}

fn lay_out_globals(unit: &mut Unit) {
    let mut row = RowLayout::default();
    for id in (0..unit.program.fields.len()).map(FieldId::from) {
        if unit.program[id].owner == Owner::Global {
            append(unit, &mut row, id);
        }
    }
    let address = unit.code.heap.reserve(row.defaults.len());
    unit.code.heap.words_mut()[address..][..row.defaults.len()].copy_from_slice(&row.defaults);
    unit.code.layout.globals = address;
}

/// What templates share in the program, they share here.
fn lay_out_templates(unit: &mut Unit) {
    let mut by_parts: HashMap<*const [Part], Arc<[PartLayout]>> = HashMap::new();
    let mut by_values: HashMap<*const [Given], PartLayout> = HashMap::new();
    for template in &unit.program.templates {
        let parts = by_parts
            .entry(Arc::as_ptr(&template.parts))
            .or_insert_with(|| {
                let part = |part: &Part| {
                    let known = by_values.entry(Arc::as_ptr(&part.values));
                    known
                        .or_insert_with(|| lay_out_values(unit, &part.values))
                        .clone()
                };
                template.parts.iter().map(part).collect()
            });
        unit.code.layout.templates.push(parts.clone());
        if !unit.program.relatives.is_empty() {
            let values = template.parts.iter().flat_map(|part| part.values.iter());
            let wired = values.filter(|given| !given.relatives(unit.program).is_empty());
            unit.code
                .layout
                .wires
                .push(wired.map(|given| given.field).collect());
        }
    }
}

fn lay_out_values(unit: &mut Unit, values: &[Given]) -> PartLayout {
    let words = |given: &Given| {
        (unit.code.layout.field(given.field).offset..).zip(constant(
            unit,
            &given.value,
            given.field,
        ))
    };
    values.iter().flat_map(words).collect()
}
