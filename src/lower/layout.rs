//! Deciding where each field lies, and what new rows hold.

use std::collections::HashMap;
use std::sync::Arc;

use super::watch::{self, Dependence, Wakes};
use super::{Unit, chart};
use crate::builtins::{self, Arguments};
use crate::program::tree::{Chosen, Head, Verb};
use crate::program::{
    Component, ComponentId, FieldId, Given, Node, Owner, Part, Reading, StateId, Target, Until,
    types,
};
use crate::state::layout::{
    FieldLayout, PartLayout, RowLayout, TimerKind, TimerSite, WaitLayout, row,
};
use crate::state::{Progress, header};
use crate::value::{RecordId, Type, Value, Word};

pub(super) fn lay_out(unit: &mut Unit) {
    let program = unit.program;
    let dependence = Dependence::new(program, unit.facts);
    let all_wakes = watch::find_wakes(program, unit.facts, &dependence);
    lay_out_types(unit);
    note_searches(unit);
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
        layout.records.push(tuple);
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

/// Puts a field at the end of a row: what is stored, and then whatever is worked out from that.
fn append(unit: &mut Unit, row: &mut RowLayout, id: FieldId) {
    let (program, field) = (unit.program, &unit.program[id]);
    let default = constant(unit, &field.default, id);
    let add = |row: &mut RowLayout, words: &[Word], is_object: bool| {
        row.handles.extend(is_object.then_some(row.defaults.len()));
        row.defaults.extend(words);
        row.defaults.len() - words.len()
    };
    let (place, is_object) = (
        &mut unit.code.layout.fields[id.index()],
        field.ty.scalar().is_none(),
    );
    place.stored = add(row, &default, is_object);
    place.base = place.stored;
    if field.follows.has_bounds() {
        let widest = match field.ty {
            Type::Float => [f64::MIN, f64::MAX].map(f64::to_bits),
            _ => [i64::MIN, i64::MAX].map(i64::cast_unsigned),
        };
        let range = [(&field.min, widest[0]), (&field.max, widest[1])];
        place.base = add(row, &default, false);
        place.range = add(
            row,
            &range.map(|(bound, widest)| bound.as_ref().map_or(widest, |it| it.words()[0])),
            false,
        );
    }
    place.offset = if field.is_modified {
        add(row, &default, is_object)
    } else {
        place.base
    };
    if field.follows.default.is_some() {
        place.following = add(row, &[1], false);
    }
    place.is_heeded = place.is_indexed || program.derivations.involves(id);
    let is_worked_out = field.is_modified || program.derivations.rank(Reading::base(id)).is_some();
    row.tended
        .extend((place.is_indexed || is_worked_out).then_some(id));
    row.unbound
        .extend(types::holds(program, &field.ty).functions.then_some(id));
    unit.code.layout.has_tended |= !row.tended.is_empty();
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
    lay_out_waits(unit, id, dependence, &mut row);
    note_influence(&unit.program[id], &mut row);
    if unit.program[id].lasts.is_some() {
        row.expiry = Some(unit.code.layout.timers.len());
        let (state, kind, valid_from) = (StateId::ROOT, TimerKind::Expiry, row.defaults.len());
        unit.code.layout.timers.push(TimerSite {
            component: id,
            state,
            kind,
            valid_from,
        });
        row.defaults.extend([0; 2]);
    }
    for field in unit.program[id].fields.ids() {
        append(unit, &mut row, field);
    }
    row
}

fn lay_out_waits(unit: &mut Unit, id: ComponentId, dependence: &Dependence, row: &mut RowLayout) {
    let (program, code) = (unit.program, &mut *unit.code);
    let scripts = row.chart.scripts.clone().step_by(Progress::WORDS);
    row.handles
        .extend(scripts.map(|offset| offset + Progress::LOCALS));
    for (state, layout) in program[id].states.iter().zip(&mut row.chart.states) {
        layout.first_wait = code.layout.waits.len();
        for (position, wait) in state.script.iter().flat_map(|it| &it.waits).enumerate() {
            let condition = wait.guard.filter(|_| wait.until == Until::Condition);
            code.layout.waits.push(WaitLayout {
                word: Progress::Waiting(position).to_word()
                    | condition.map_or(0, |it| dependence.flags(it)),
                locals: code
                    .heap
                    .types_mut()
                    .tuple(wait.locals.iter().map(|it| &it.ty), program),
            });
        }
    }
}

fn note_influence(component: &Component, row: &mut RowLayout) {
    for (id, state) in component.states.iter().enumerate() {
        row.has_influence |= state.has_influence();
        row.modifies_parent |= state.modifiers.iter().any(|it| it.is_for_parent);
        let modifiers = state.modifiers.iter().enumerate();
        row.modifiers
            .extend(modifiers.map(|(index, it)| (it.field, id.into(), index)));
    }
    row.modifiers.sort_unstable();
}

/// Marks the fields that `near` is asked about.
fn note_searches(unit: &mut Unit) {
    for block in &unit.program.blocks {
        block.walk(|node| {
            if let Node::Head(Head::Builtin(id, args), _) = node
                && matches!(builtins::row(*id).arguments, Arguments::Place)
                && let Head::Literal(field) = &*args[0].head
            {
                unit.code.layout.fields[field.words()[0] as usize].is_indexed = true;
            }
        });
    }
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
        let field = unit.code.layout.field(given.field);
        let value = (field.stored..).zip(constant(unit, &given.value, given.field));
        value.chain((field.following != 0).then_some((field.following, 0)))
    };
    values.iter().flat_map(words).collect()
}
