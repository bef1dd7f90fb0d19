//! The values in the brackets of a record, a telegram, an `attach` or a `spawn`.

use std::collections::BTreeMap;

use super::{Typer, coercion, names};
use crate::check::given::report_formula;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Chosen, Values};
use crate::program::{FieldId, Owner, PrefabId, Template, lineage};
use crate::syntax::ast::{ComponentValue, Expr, FieldValue, Name, Spawn};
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

/// The values for a message, a component or a record, which has this name and is named here.
pub(super) fn field_values(
    typer: &mut Typer,
    owner: Option<Owner>,
    of: (&str, Span),
    written: &[FieldValue],
) -> Values {
    let mut given = Given::default();
    for FieldValue { field: name, value } in written {
        let field = owner.and_then(|owner| names::field_named(typer, owner, *name));
        give(typer, &mut given, field, *name, value);
    }
    let program = typer.program;
    let required: Vec<FieldId> = match owner {
        Some(Owner::Component(id)) => typer.catalog.required_fields(id).to_vec(),
        _ => {
            let fields = owner
                .and_then(|it| program.fields_of(it))
                .into_iter()
                .flat_map(|it| it.1.ids());
            fields.filter(|&it| program[it].required).collect()
        }
    };
    require_values(typer, &given, &required, of, false);
    given.values
}

pub(super) fn prefab_values(
    typer: &mut Typer,
    prefab: Option<&Chosen<PrefabId>>,
    spawn: &Spawn,
) -> Values {
    let program = typer.program;
    let mut given = Given::default();
    for written in &spawn.fields {
        let field = prefab.and_then(|it| prefab_field(typer, it, spawn.prefab, written));
        give(typer, &mut given, field, written.field, &written.value);
    }
    if let Some(&Chosen::Declared(id)) = prefab
        && !typer.lost_contents(program[id].template)
    {
        let open = typer.catalog.open_fields(program[id].template).to_vec();
        require_values(
            typer,
            &given,
            &open,
            (spawn.prefab.text, typer.span(spawn.prefab.range)),
            true,
        );
        require_complete_children(typer, &program[program[id].template], spawn.prefab);
    }
    given.values
}

fn prefab_field(
    typer: &mut Typer,
    prefab: &Chosen<PrefabId>,
    prefab_name: Name,
    written: &ComponentValue,
) -> Option<FieldId> {
    let (program, prefab_name, name) = (typer.program, prefab_name.text, written.component.text);
    let component = names::component_named(typer, written.component)?;
    let (message, help) = match prefab {
        &Chosen::Declared(id)
            if lineage::position(program, id, component).is_none()
                && !typer.lost_contents(program[id].template) =>
        {
            let help = "add it to the prefab, or `attach` it to the new entity".to_owned();
            (
                format!("prefab `{prefab_name}` has no component `{name}`"),
                help,
            )
        }
        Chosen::Value(value) if matches!(value.ty(), Type::Prefab(has) if !has.contains(&component)) =>
        {
            let message = format!(
                "`{prefab_name}` is {}, which may have no `{name}`",
                typer.quoted(value.ty())
            );
            (
                message,
                format!("list the component in its type, as in `prefab<{name}>`"),
            )
        }
        _ => return names::field_named(typer, Owner::Component(component), written.field),
    };
    typer
        .report(Code::UnknownComponent, written.component.range, message)
        .help(help);
    None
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
    report_formula(declared, typer.span(name.range), typer.problems);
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
    (of, span): (&str, Span),
    qualified: bool,
) {
    let missing = required.iter().filter(|it| !given.places.contains_key(it));
    let missing: Vec<FieldId> = missing.copied().take(LISTED_FIELDS).collect();
    let (Some(&first), false) = (missing.first(), given.has_unknown) else {
        return;
    };
    let names = missing.iter().map(|&it| field_name(typer, it, qualified));
    let names: Vec<String> = names.collect();
    let message = format!("`{of}` needs a value for `{}`", names.join("`, `"));
    let declared = typer.program[first].declared.span;
    typer
        .problems
        .report(Code::MissingValue, span, message)
        .help(format!("write `{of}({}: ...)`", names[0]))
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
