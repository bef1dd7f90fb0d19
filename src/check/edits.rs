//! What a prefab or an entity changes in the values and subscriptions that it inherits.

use std::sync::Arc;

use super::contents::Contents;
use super::given::{self, Change};
use super::names::words;
use super::patches::{self, Edit, Patch};
use super::values::{Setting, leaves_out};
use super::{Checker, paths};
use crate::diagnostic::{Code, Span};
use crate::model;
use crate::program::{FieldId, Given, MessageId, Observed, Owner, Part, Reason};

/// Each list is in the order that it applies in.
#[derive(Default)]
pub(super) struct Edits {
    pub values: Vec<Change>,
    listens: Vec<(Edit, MessageId, Span)>,
    observes: Vec<(Edit, Observed, Span)>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.listens.is_empty() && self.observes.is_empty()
    }

    pub fn read<'a>(&mut self, checker: &mut Checker<'a>, edit: Edit, written: &'a model::Edits) {
        for entry in &written.components {
            let component = checker.find_component(&entry.name, entry.span).exact();
            let Some((component, fields)) = component.zip(entry.value.get()) else {
                continue;
            };
            let (owner, setting) = (Owner::Component(component), Setting::in_entity(component));
            for entry in fields {
                let field = given::find_field(checker, owner, &entry.name, entry.span);
                let field = field
                    .exact()
                    .filter(|&id| !leaves_out(&checker.program, entry, id))
                    .filter(|&id| !given::refuse_formula(checker, id, entry.span));
                let Some(field) = field else { continue };
                let ty = checker.program[field].ty.clone();
                self.values.push(Change {
                    field,
                    patch: patches::read_edit(checker, edit, &ty, entry, setting),
                    span: entry.value.span,
                });
            }
        }
        for (word, span) in words(&written.listens) {
            let message = checker.find_message(word, span).exact();
            self.listens.extend(message.map(|it| (edit, it, span)));
        }
        for (path, span) in words(&written.observes) {
            let observed = paths::read_observed(checker, path, span);
            self.observes.extend(observed.map(|it| (edit, it, span)));
        }
    }

    pub fn apply(&self, checker: &mut Checker, name: &str, contents: &mut Contents) {
        let is_sure = !contents.is_doubtful;
        if !self.values.is_empty() {
            let mut parts = contents.parts.to_vec();
            for change in &self.values {
                let owner = checker.program[change.field].owner.component();
                let is_sure = is_sure && !owner.is_some_and(|it| contents.doubted.contains(&it));
                change_value(checker, (name, is_sure), change, &mut parts);
            }
            contents.parts = parts.into();
        }
        edit_list(
            checker,
            is_sure,
            &self.listens,
            &mut contents.listens,
            |_, a, b| a == b,
        );
        edit_list(
            checker,
            is_sure,
            &self.observes,
            &mut contents.observes,
            paths::is_same,
        );
    }
}

pub(super) fn change_value(
    checker: &mut Checker,
    (name, is_sure): (&str, bool),
    change: &Change,
    parts: &mut [Part],
) {
    let &Change { field, span, .. } = change;
    let component = checker.program[field].component();
    let Ok(at) = parts.binary_search_by_key(&component, |part| part.component) else {
        if is_sure && checker.reported.insert(span) {
            let component = &checker.program[component].declared.name;
            let message = format!("`{name}` has no `{component}` to edit");
            checker
                .problems
                .report(Code::InvalidEdit, span, message)
                .help("`add` and `remove` change the values of components that are already there");
        }
        return;
    };
    let part = &mut parts[at];
    if !checker.afford(part.values.len(), span) {
        return;
    }
    let mut values = part.values.to_vec();
    let position = values.binary_search_by_key(&field, |it| it.field);
    let is_refused = position.is_err() && refuse_following(checker, field, &change.patch, span);
    let base = (!change.patch.replaces()).then(|| checker.program.bases.len().into());
    let earlier = position.ok().map(|at| (values[at].span, values[at].base));
    checker.program.bases.extend(base.map(|_| earlier));
    let inherited = match position {
        Ok(at) => Some(values.remove(at).value),
        Err(_) => given::start(checker, field),
    };
    let value = patches::apply(
        checker,
        &change.patch,
        (field, inherited),
        is_sure && !is_refused,
    );
    let value = value.unwrap_or_else(|| checker.program[field].default.clone());
    values.insert(
        position.unwrap_or_else(|at| at),
        Given {
            field,
            value,
            span,
            base,
        },
    );
    part.values = values.into();
    // One that is only required would lose its values in the next layer.
    if let Reason::RequiredBy(_) = part.reason {
        part.reason = Reason::Written(span);
    }
}

/// Reports a change that builds on a default which is known only in a run, and gives whether this is one.
pub(super) fn refuse_following(
    checker: &mut Checker,
    id: FieldId,
    patch: &Patch,
    span: Span,
) -> bool {
    let field = &checker.program[id];
    if field.follows.default.is_none() || patches::is_whole(&checker.program, patch) {
        return false;
    }
    if !checker.reported.insert(span) {
        return true;
    }
    let message = format!(
        "the default of `{}` follows other fields, so a part of it cannot be changed here",
        field.declared.name
    );
    checker
        .problems
        .report(Code::InvalidEdit, span, message)
        .help("give it a whole value, or change it in `on_create`")
        .related(field.declared.span, "declared here");
    true
}

pub(super) fn edit_list<T: Copy>(
    checker: &mut Checker,
    is_sure: bool,
    edits: &[(Edit, T, Span)],
    list: &mut Arc<[T]>,
    is_same: fn(&Checker, T, T) -> bool,
) {
    for &(edit, item, span) in edits {
        if !checker.afford(list.len(), span) {
            return;
        }
        let others = list
            .iter()
            .copied()
            .filter(|&it| !is_same(checker, it, item));
        match (edit, others.collect::<Vec<T>>()) {
            (Edit::Add, others) if others.len() < list.len() => {}
            (Edit::Add, others) => *list = [others, vec![item]].concat().into(),
            (Edit::Remove, others) if others.len() < list.len() => *list = others.into(),
            (Edit::Remove, _) if is_sure => patches::report_absent(checker, span, "list", []),
            (Edit::Remove, _) => {}
        }
    }
}
