//! The values in the brackets of a telegram, an `attach` or a `spawn`.

use std::collections::BTreeMap;

use super::Typer;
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

impl Typer<'_, '_> {
    pub(super) fn message_values(&mut self, id: Option<MessageId>, telegram: &Telegram) -> Values {
        let message = id.map(|id| &self.program[id]);
        let mut given = Given::default();
        for FieldValue { field: name, value } in &telegram.fields {
            let field = id.and_then(|id| self.message_field(id, *name));
            self.give(&mut given, field, *name, value);
        }
        let fields = message.into_iter().flat_map(|it| it.fields.ids());
        let required: Vec<FieldId> = fields.filter(|&it| self.program[it].required).collect();
        self.require_values(&given, &required, telegram.message, false);
        given.values
    }

    pub(super) fn component_values(
        &mut self,
        id: Option<ComponentId>,
        component_name: Name,
        written: &[FieldValue],
    ) -> Values {
        let mut given = Given::default();
        for FieldValue { field: name, value } in written {
            let field = id.and_then(|id| self.component_field(id, *name));
            self.give(&mut given, field, *name, value);
        }
        if let Some(id) = id {
            let required = self.catalog.required_fields(id).to_vec();
            self.require_values(&given, &required, component_name, false);
        }
        given.values
    }

    pub(super) fn prefab_values(&mut self, prefab: Option<PrefabId>, spawn: &Spawn) -> Values {
        let program = self.program;
        let template = prefab.map(|id| program[id].template);
        let mut given = Given::default();
        for written in &spawn.fields {
            let field = template.and_then(|it| self.prefab_field(it, spawn.prefab, written));
            self.give(&mut given, field, written.field, &written.value);
        }
        if let Some(template) = template.filter(|&it| !self.lost_contents(it)) {
            let open = self.catalog.open_fields(template).to_vec();
            self.require_values(&given, &open, spawn.prefab, true);
            self.require_complete_children(&program[template], spawn.prefab);
        }
        given.values
    }

    fn prefab_field(
        &mut self,
        template: TemplateId,
        prefab: Name,
        written: &ComponentValue,
    ) -> Option<FieldId> {
        let name = written.component;
        let component = self.component_named(name)?;
        let parts = &self.program[template].parts;
        let found = parts.binary_search_by_key(&component, |part| part.component);
        if found.is_err() && !self.lost_contents(template) {
            let message = format!("prefab `{}` has no component `{}`", prefab.text, name.text);
            self.report(Code::UnknownComponent, name.range, message)
                .help("add it to the prefab, or `attach` it to the new entity");
            return None;
        }
        self.component_field(component, written.field)
    }

    fn give(&mut self, given: &mut Given, field: Option<FieldId>, name: Name, value: &Expr) {
        let Some(field) = field else {
            given.has_unknown = true;
            self.expect(value, &Type::Unknown);
            return;
        };
        if let Some(first) = given.places.insert(field, self.span(name.range)) {
            let message = format!("`{}` is given twice", name.text);
            self.report(Code::DuplicateKey, name.range, message)
                .related(first, "first given here");
        }
        let declared = &self.program[field];
        if let Owner::Component(component) = declared.owner {
            self.receiver = Some(component);
        }
        given.values.push((field, self.expect(value, &declared.ty)));
        self.receiver = None;
    }

    fn require_values(&mut self, given: &Given, required: &[FieldId], of: Name, qualified: bool) {
        let missing = required.iter().filter(|it| !given.places.contains_key(it));
        let missing: Vec<FieldId> = missing.copied().take(LISTED_FIELDS).collect();
        let (Some(&first), false) = (missing.first(), given.has_unknown) else {
            return;
        };
        let names = missing.iter().map(|&it| self.field_name(it, qualified));
        let names: Vec<String> = names.collect();
        let message = format!("`{}` needs a value for `{}`", of.text, names.join("`, `"));
        let declared = self.program[first].declared.span;
        self.report(Code::MissingValue, of.range, message)
            .help(format!("write `{}({}: ...)`", of.text, names[0]))
            .related(declared, "this field is required");
    }

    fn require_complete_children(&mut self, template: &Template, prefab: Name) {
        let mut made = template
            .children
            .list
            .iter()
            .filter(|it| it.count != Some(0));
        let open = made.find_map(|it| Some((it, self.catalog.open_field_within(it.template)?)));
        let Some((child, field)) = open else { return };
        let message = format!(
            "`{}` cannot be spawned: its child `{}` leaves `{}` without a value",
            prefab.text,
            child.declared.name,
            self.field_name(field, true),
        );
        self.report(Code::MissingValue, prefab.range, message)
            .help("give the value in the prefab: a `spawn` fills only its own entity's fields")
            .related(child.declared.span, "the child is declared here");
    }

    fn field_name(&self, field: FieldId, qualified: bool) -> String {
        let name = &self.program[field].declared.name;
        match self.program[field].owner {
            Owner::Component(component) if qualified => {
                format!("{}.{name}", self.program[component].declared.name)
            }
            _ => name.clone(),
        }
    }
}
