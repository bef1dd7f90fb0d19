//! What holds for declared entities but not for prefabs: there are not too many of them, and
//! their required fields are filled.

use std::collections::HashSet;

use super::Checker;
use super::entries::{Entries, EntryId};
use super::given::is_given;
use crate::diagnostic::{Code, Span, one_of};
use crate::program::{Child, FieldId, Owner, Part, Program, TemplateId};

/// For each template, the required fields that it leaves open.
struct OpenFields {
    own: Vec<Vec<FieldId>>,
    /// Whether it or any descendant has one.
    anywhere: Vec<bool>,
}

/// How many open fields of one entity are looked for: one more than a message lists.
const OPEN_FIELDS_KEPT: usize = 13;

pub(super) fn check_population_size(checker: &mut Checker) {
    let program = &checker.program;
    // A position in tree order has 32 bits.
    let limit = checker.limits.entities.min(u64::from(u32::MAX - 1));
    if program.entities.size <= limit {
        return;
    }
    let size = |child: &&Child| {
        let each = program[child.template].children.size.saturating_add(1);
        each.saturating_mul(child.count.unwrap_or(1).into())
    };
    if let Some(largest) = program.entities.list.iter().max_by_key(size) {
        let (name, size) = (&largest.declared.name, size(&largest));
        let message = format!("the world has more than the limit of {limit} entities");
        let at_least = if size == u64::MAX { "more than " } else { "" };
        checker
            .problems
            .report(Code::Limit, largest.declared.span, message)
            .help(format!("`{name}` alone makes {at_least}{size}"));
    }
}

pub(super) fn check_required_fields(checker: &mut Checker, entries: &Entries) {
    if !checker.program.fields.iter().any(|field| field.required) {
        return;
    }
    let open = open_fields(checker);
    for &entry in &entries.entities {
        let name = entries[entry].name;
        if let Some(found) = checker.program.find_path(&checker.program.entities, name) {
            check_filled(checker, entries, &open, entry, found.template, name);
        }
    }
}

fn open_fields(checker: &Checker) -> OpenFields {
    let program = &checker.program;
    let required: Vec<Vec<FieldId>> = (program.components.iter())
        .map(|it| it.fields.ids().filter(|&id| program[id].required).collect())
        .collect();
    let mut open = OpenFields {
        own: Vec::new(),
        anywhere: Vec::new(),
    };
    // A template comes after those of its children.
    for (id, template) in program.templates.iter().enumerate() {
        let is_whole = |part: &&Part| !checker.doubts.values.contains(&(id.into(), part.component));
        let own = template.parts.iter().filter(is_whole).flat_map(|part| {
            let fields = required[part.component.index()].iter().copied();
            fields.filter(|&field| !is_given(&part.values, field))
        });
        let mut own: Vec<FieldId> = own.take(OPEN_FIELDS_KEPT).collect();
        if checker.doubts.contents.contains(&id.into()) {
            own.clear();
        }
        let mut children = template.children.list.iter();
        let below = children.any(|child| open.anywhere[child.template.index()])
            && !checker.doubts.templates.contains(&id.into());
        open.anywhere.push(below || !own.is_empty());
        open.own.push(own);
    }
    open
}

/// Blames the innermost entry that is written in the entity itself.
fn check_filled(
    checker: &mut Checker,
    entries: &Entries,
    open: &OpenFields,
    entry: EntryId,
    template: TemplateId,
    path: &str,
) {
    if !open.anywhere[template.index()] {
        return;
    }
    let written = &entries[entry];
    report_open(
        checker,
        &open.own[template.index()],
        path,
        written.declared.span,
    );
    let mut own_children = HashSet::new();
    for &child in &written.children {
        let name = entries[child].name;
        own_children.insert(name);
        if let Some(found) = checker
            .program
            .find_path(&checker.program[template].children, name)
        {
            check_filled(
                checker,
                entries,
                open,
                child,
                found.template,
                &format!("{path}/{name}"),
            );
        }
    }
    let children = checker.program[template].children.list.iter();
    let mut inherited = children.filter(|it| !own_children.contains(&*it.declared.name));
    let first = inherited.find_map(|child| first_open(&checker.program, open, child, path));
    if let Some((path, template)) = first {
        report_open(
            checker,
            &open.own[template.index()],
            &path,
            written.declared.span,
        );
    }
}

fn report_open(checker: &mut Checker, fields: &[FieldId], path: &str, span: Span) {
    let Some(&first) = fields.first() else { return };
    let program = &checker.program;
    let full_name = |&id: &FieldId| match program[id].owner {
        Owner::Component(owner) => {
            format!(
                "{}.{}",
                program[owner].declared.name, program[id].declared.name
            )
        }
        _ => program[id].declared.name.clone(),
    };
    let names: Vec<String> = fields.iter().map(full_name).collect();
    let listed = one_of(names.iter().map(String::as_str));
    let message = format!("`{path}` has no value for the required field {listed}");
    checker
        .problems
        .report(Code::MissingValue, span, message)
        .help(format!("set `components.{}`", names[0]))
        .related(program[first].declared.span, "it is required here");
}

/// The path and template of the first entity, from a child downwards, that has an open field.
fn first_open(
    program: &Program,
    open: &OpenFields,
    child: &Child,
    parent: &str,
) -> Option<(String, TemplateId)> {
    if !open.anywhere[child.template.index()] {
        return None;
    }
    let path = format!("{parent}/{}", child.declared.name);
    if !open.own[child.template.index()].is_empty() {
        return Some((path, child.template));
    }
    let mut children = program[child.template].children.list.iter();
    children.find_map(|child| first_open(program, open, child, &path))
}
