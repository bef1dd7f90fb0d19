//! The values that the files give to the fields of a component or a message.

use super::names::{Kind, Lookup, Scope};
use super::patches::{self, Patch};
use super::values::{Setting, leaves_out};
use super::{Checker, Namespace};
use crate::diagnostic::{Code, Problems, Span};
use crate::model::{Entry, Raw};
use crate::program::{Field, FieldId, Given, Owner, admission};
use crate::value::Value;

/// The values of one table.
pub(super) struct GivenValues {
    /// Sorted by field.
    pub values: Vec<Given>,
    /// Those for a component that build on what is inherited.
    pub changes: Vec<Change>,
    /// Every key was understood, so a field that is left out was meant to be.
    pub is_whole: bool,
}

pub(super) struct Change {
    pub field: FieldId,
    pub patch: Patch,
    pub span: Span,
}

/// A field whose value is wrong, or whose name is misspelt, still counts as given.
pub(super) fn read_given<'a>(
    checker: &mut Checker<'a>,
    entries: &'a [Entry<Raw>],
    owner: Owner,
) -> GivenValues {
    let (mut values, mut changes) = (Vec::with_capacity(entries.len()), Vec::new());
    let setting = owner
        .component()
        .map_or(Setting::default(), Setting::in_entity);
    let mut is_whole = true;
    for entry in entries {
        let (lookup, span) = (
            find_field(checker, owner, &entry.name, entry.span),
            entry.value.span,
        );
        let Some(field) = lookup.or_guess() else {
            is_whole = false;
            continue;
        };
        if lookup.exact().is_some_and(|id| {
            leaves_out(&checker.program, entry, id) || refuse_formula(checker, id, entry.span)
        }) {
            continue;
        }
        let read = |id| patches::read_for(checker, id, &entry.value, setting);
        let value = match lookup.exact().map_or(Patch::Broken, read) {
            Patch::Set(value) => Some(value),
            patch @ Patch::Fields(..) if owner.component().is_some() => {
                changes.push(Change { field, patch, span });
                continue;
            }
            patch => {
                let base = start(checker, field);
                patches::apply(checker, &patch, (field, base), true)
            }
        };
        let value = value.unwrap_or_else(|| checker.program[field].default.clone());
        values.push(Given {
            field,
            value,
            span,
            base: None,
        });
    }
    values.sort_by_key(|given| given.field);
    values.dedup_by_key(|given| given.field);
    GivenValues {
        values,
        changes,
        is_whole,
    }
}

/// Reports a value for a field that has a formula, and gives whether this is one.
pub(super) fn refuse_formula(checker: &mut Checker, id: FieldId, span: Span) -> bool {
    report_formula(&checker.program[id], span, checker.problems)
}

pub(super) fn report_formula(field: &Field, span: Span, problems: &mut Problems) -> bool {
    let Some(message) = admission::formula_refusal(field) else {
        return false;
    };
    problems
        .report(Code::NotAssignable, span, message)
        .help("change a field that the formula reads, or use a modifier")
        .related(field.declared.span, "declared here");
    true
}

/// What a field holds before it is given anything. A required one holds nothing.
pub(super) fn start(checker: &mut Checker, id: FieldId) -> Option<Value> {
    let field = &checker.program[id];
    (!field.required).then(|| {
        checker.settling.need(id, 0);
        field.default.clone()
    })
}

pub(super) fn find_field(
    checker: &mut Checker,
    owner: Owner,
    word: &str,
    span: Span,
) -> Lookup<FieldId> {
    checker.mentions.note(Namespace::of(owner), word, span);
    let Some((declared, names)) = checker.program.fields_of(owner) else {
        return Lookup::Missing;
    };
    let scope = Scope {
        names,
        kind: Kind::Field,
        owner: Some(&declared.name),
        is_partial: checker.doubts.lost_fields(&checker.program, owner),
    };
    scope.find(word, span, checker.problems)
}

/// Whether values that are sorted by field have one for this field.
pub(super) fn is_given(values: &[Given], field: FieldId) -> bool {
    let found = values.binary_search_by_key(&field, |given| given.field);
    found.is_ok()
}
