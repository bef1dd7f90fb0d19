//! A prefab or an entity, as it is after merging.

use super::page::{Page, Traced};
use super::subject::{self, Subject};
use crate::program::{FieldId, Group, Observed, Part, PrefabId, Program, Reason, Template, Verb};

pub(super) fn show(page: &mut Page, name: &str, subject: &Subject) {
    page.heading(subject.noun, name, subject.declared);
    page.list("count", subject.count.map(|count| count.to_string()));
    let template = &page.program[subject.template];
    relations(page, template, subject.extends);
    for part in template.parts.iter() {
        show_part(page, part);
    }
    page.edits(
        &subject::entries(page.program, subject, name),
        leaves_no_origin,
    );
}

/// Whether an edit of an entry is neither among the origins of its values nor on a child's page.
fn leaves_no_origin(keys: &[&str], verb: Verb) -> bool {
    match keys {
        ["components", _] | ["components", _, _] => verb == Verb::Remove,
        ["components", ..] | ["children", _, _, ..] => false,
        _ => true,
    }
}

fn relations(page: &mut Page, template: &Template, extends: &[PrefabId]) {
    let program = page.program;
    let bases = extends.iter();
    page.list(
        "extends",
        bases.map(|&id| program[id].declared.name.clone()),
    );
    page.list("order", [template.order.to_string()]);
    page.list("own_clock", template.own_clock.then(|| "true".to_owned()));

    let own = template.listens.iter();
    let own = own.map(|&id| program[id].declared.name.clone());
    let through_parts = template.parts.iter().flat_map(|part| {
        let component = &program[part.component];
        let name = &component.declared.name;
        let messages = component.listens.iter();
        messages.map(move |&id| format!("{} (through {name})", program[id].declared.name))
    });
    page.list("listens", own.chain(through_parts));

    let observed = template.observes.iter().filter_map(|entry| match *entry {
        Observed::Declared(group) => (group.count > 0).then(|| group_name(program, group)),
        Observed::Relative(path) => Some(program[path].written.clone()),
    });
    page.list("observes", observed);
    let children = template.children.list.iter().map(|it| match it.count {
        Some(count) => format!("{} (count {count})", it.declared.name),
        None => it.declared.name.clone(),
    });
    page.list("children", children);
}

fn show_part(page: &mut Page, part: &Part) {
    let program = page.program;
    let component = &program[part.component];
    let reason = match part.reason {
        Reason::Written(span) => page.origins.source(span),
        Reason::RequiredBy(user) => format!("required by {}", program[user].declared.name),
    };
    let name = &component.declared.name;
    page.lines.push(format!("  component {name}: {reason}"));
    let values = component.fields.ids().map(|id| trace(program, part, id));
    page.values("    ", &values.collect::<Vec<Traced>>());
}

fn trace<'a>(program: &'a Program, part: &'a Part, id: FieldId) -> Traced<'a> {
    let (field, given) = (&program[id], part.values.iter().find(|it| it.field == id));
    let mut step = given.map(|given| (given.span, given.base));
    let mut changes = Vec::new();
    while let Some((span, Some(base))) = step {
        changes.push(span);
        step = program[base];
    }
    changes.reverse();
    let default = (!field.required).then_some(&field.default);
    Traced {
        field,
        value: given.map(|given| &given.value).or(default),
        source: step.map(|(span, _)| span),
        changes,
    }
}

/// All the instances of a `count` go by its bare name.
fn group_name(program: &Program, group: Group) -> String {
    let first = program.declared_name(group.first);
    match first.strip_suffix("[0]") {
        Some(bare) if group.count > 1 => bare.to_owned(),
        _ => first,
    }
}
