//! The values in the brackets of a telegram, an `attach` or a `spawn`.

use std::collections::BTreeMap;

use super::{Typer, coercion, names};
use crate::diagnostic::{Code, Span};
use crate::program::tree::Values;
use crate::program::{ComponentId, FieldId, MessageId, Owner, PrefabId, Template, TemplateId};
use crate::syntax::ast::{ComponentValue, Expr, FieldValue, Name, Spawn, Telegram};
use crate::value::Type;

/// How many missing fields one message names.
const LISTED_FIELDS: usize = 8;

#[derive(Default)]
struct Given {
    values: Values,
    places: BTreeMap<FieldId, Span>,
    /// A name was not found, and may have been meant for a field that seems to be missing.
    has_unknown: bool,
}

pub(super) fn message_values(
    typer: &mut Typer,
    id: Option<MessageId>,
    telegram: &Telegram,
) -> Values {
    let message = id.map(|id| &typer.program[id]);
    let mut given = Given::default();
    for FieldValue { field: name, value } in &telegram.fields {
        let field = id.and_then(|id| names::message_field(typer, id, *name));
        give(typer, &mut given, field, *name, value);
    }
    let fields = message.into_iter().flat_map(|it| it.fields.ids());
    let required: Vec<FieldId> = fields.filter(|&it| typer.program[it].required).collect();
    require_values(typer, &given, &required, telegram.message, false);
    given.values
}

pub(super) fn component_values(
    typer: &mut Typer,
    id: Option<ComponentId>,
    component_name: Name,
    written: &[FieldValue],
) -> Values {
    let mut given = Given::default();
    for FieldValue { field: name, value } in written {
        let field = id.and_then(|id| names::component_field(typer, id, *name));
        give(typer, &mut given, field, *name, value);
    }
    if let Some(id) = id {
        let required = typer.catalog.required_fields(id).to_vec();
        require_values(typer, &given, &required, component_name, false);
    }
    given.values
}

pub(super) fn prefab_values(typer: &mut Typer, prefab: Option<PrefabId>, spawn: &Spawn) -> Values {
    let program = typer.program;
    let template = prefab.map(|id| program[id].template);
    let mut given = Given::default();
    for written in &spawn.fields {
        let field = template.and_then(|it| prefab_field(typer, it, spawn.prefab, written));
        give(typer, &mut given, field, written.field, &written.value);
    }
    if let Some(template) = template.filter(|&it| !typer.lost_contents(it)) {
        let open = typer.catalog.open_fields(template).to_vec();
        require_values(typer, &given, &open, spawn.prefab, true);
        require_complete_children(typer, &program[template], spawn.prefab);
    }
    given.values
}

fn prefab_field(
    typer: &mut Typer,
    template: TemplateId,
    prefab: Name,
    written: &ComponentValue,
) -> Option<FieldId> {
    let name = written.component;
    let component = names::component_named(typer, name)?;
    let parts = &typer.program[template].parts;
    let found = parts.binary_search_by_key(&component, |part| part.component);
    if found.is_err() && !typer.lost_contents(template) {
        let message = format!("prefab `{}` has no component `{}`", prefab.text, name.text);
        typer
            .report(Code::UnknownComponent, name.range, message)
            .help("add it to the prefab, or `attach` it to the new entity");
        return None;
    }
    names::component_field(typer, component, written.field)
}

fn give(typer: &mut Typer, given: &mut Given, field: Option<FieldId>, name: Name, value: &Expr) {
    let Some(field) = field else {
        given.has_unknown = true;
        coercion::expect(typer, value, &Type::Unknown);
        return;
    };
    if let Some(first) = given.places.insert(field, typer.span(name.range)) {
        let message = format!("`{}` is given twice", name.text);
        typer
            .report(Code::DuplicateKey, name.range, message)
            .related(first, "first given here");
    }
    let declared = &typer.program[field];
    if let Owner::Component(component) = declared.owner {
        typer.receiver = Some(component);
    }
    given
        .values
        .push((field, coercion::expect(typer, value, &declared.ty)));
    typer.receiver = None;
}

fn require_values(
    typer: &mut Typer,
    given: &Given,
    required: &[FieldId],
    of: Name,
    qualified: bool,
) {
    let missing = required.iter().filter(|it| !given.places.contains_key(it));
    let missing: Vec<FieldId> = missing.copied().take(LISTED_FIELDS).collect();
    let (Some(&first), false) = (missing.first(), given.has_unknown) else {
        return;
    };
    let names = missing.iter().map(|&it| field_name(typer, it, qualified));
    let names: Vec<String> = names.collect();
    let message = format!("`{}` needs a value for `{}`", of.text, names.join("`, `"));
    let declared = typer.program[first].declared.span;
    typer
        .report(Code::MissingValue, of.range, message)
        .help(format!("write `{}({}: ...)`", of.text, names[0]))
        .related(declared, "this field is required");
}

fn require_complete_children(typer: &mut Typer, template: &Template, prefab: Name) {
    let mut made = template
        .children
        .list
        .iter()
        .filter(|it| it.count != Some(0));
    let open = made.find_map(|it| Some((it, typer.catalog.open_field_within(it.template)?)));
    let Some((child, field)) = open else { return };
    let message = format!(
        "`{}` cannot be spawned: its child `{}` leaves `{}` without a value",
        prefab.text,
        child.declared.name,
        field_name(typer, field, true),
    );
    typer
        .report(Code::MissingValue, prefab.range, message)
        .help("give the value in the prefab: a `spawn` fills only its own entity's fields")
        .related(child.declared.span, "the child is declared here");
}

fn field_name(typer: &Typer, field: FieldId, qualified: bool) -> String {
    let name = &typer.program[field].declared.name;
    match typer.program[field].owner {
        Owner::Component(component) if qualified => {
            format!("{}.{name}", typer.program[component].declared.name)
        }
        _ => name.clone(),
    }
}
