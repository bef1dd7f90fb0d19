//! `worldloom show`.

mod origins;
mod subject;

use std::path::PathBuf;

use self::origins::Origins;
use self::subject::Subject;
use super::output::{Failure, Output, Verdict};
use super::roots;
use crate::diagnostic::one_line;
use crate::program::{Group, Observed, Part, PrefabId, Program, Reason, Template};
use crate::value::{EntityRef, Value};

/// A longer value pushes its own origin aside, and not those of the other fields.
const WIDEST_COLUMN: usize = 40;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A world's root file, or a folder that holds one
    world: PathBuf,
    /// A prefab or an entity, such as `wolf` or `wolf[3]/tail`
    name: String,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let world = match roots::load(&roots::only_root(&arguments.world)?, output)? {
        Ok(world) => world,
        Err(verdict) => return Ok(verdict),
    };
    let program = &*world.program;
    let name = arguments.name.strip_prefix('@').unwrap_or(&arguments.name);
    let subjects = [subject::prefab, subject::entity].map(|find| find(program, name));
    match subjects {
        [None, None] => {
            let hint = subject::hint(program, name).map(|hint| format!("; {hint}"));
            let hint = hint.unwrap_or_default();
            let why = format!("no prefab or entity is named `{name}`{hint}");
            return Err(Failure::Call(why));
        }
        [Some(_), Some(_)] => {
            output.remark(format_args!(
                "note: `{name}` is both a prefab and an entity"
            ))?;
        }
        _ => {}
    }
    let mut page = Page {
        program,
        origins: Origins::new(&program.sources, world.limits.nesting),
        lines: Vec::new(),
    };
    for subject in subjects.iter().flatten() {
        page.subject(name, subject);
    }
    for line in &page.lines {
        output.result(one_line(line))?;
    }
    Ok(Verdict::Fine)
}

struct Page<'a> {
    program: &'a Program,
    origins: Origins<'a>,
    lines: Vec<String>,
}

impl Page<'_> {
    fn subject(&mut self, name: &str, subject: &Subject) {
        if !self.lines.is_empty() {
            self.lines.push(String::new());
        }
        let (noun, place) = (subject.noun, self.origins.line(subject.declared.span));
        self.lines.push(format!("{noun} {name} ({place})"));
        let doc = subject.declared.doc.iter().flat_map(|doc| doc.lines());
        self.lines.extend(doc.map(|line| format!("  # {line}")));
        self.list("count", subject.count.map(|count| count.to_string()));
        let template = &self.program[subject.template];
        self.relations(template, subject.extends);
        for part in template.parts.iter() {
            self.part(part);
        }
    }

    fn list(&mut self, label: &str, items: impl IntoIterator<Item = String>) {
        let items: Vec<String> = items.into_iter().collect();
        if !items.is_empty() {
            self.lines.push(format!("  {label}: {}", items.join(", ")));
        }
    }

    fn relations(&mut self, template: &Template, extends: &[PrefabId]) {
        let program = self.program;
        let bases = extends.iter();
        self.list(
            "extends",
            bases.map(|&id| program[id].declared.name.clone()),
        );
        self.list("order", [template.order.to_string()]);

        let own = template.listens.iter();
        let own = own.map(|&id| program[id].declared.name.clone());
        let through_parts = template.parts.iter().flat_map(|part| {
            let component = &program[part.component];
            let name = &component.declared.name;
            let messages = component.listens.iter();
            messages.map(move |&id| format!("{} (through {name})", program[id].declared.name))
        });
        self.list("listens", own.chain(through_parts));

        let observed = template.observes.iter().filter_map(|entry| match *entry {
            Observed::Declared(group) => (group.count > 0).then(|| group_name(program, group)),
            Observed::Relative(path) => Some(program[path].written.clone()),
        });
        self.list("observes", observed);
        let children = template.children.list.iter().map(|it| match it.count {
            Some(count) => format!("{} (count {count})", it.declared.name),
            None => it.declared.name.clone(),
        });
        self.list("children", children);
    }

    fn part(&mut self, part: &Part) {
        let program = self.program;
        let component = &program[part.component];
        let reason = match part.reason {
            Reason::Written(span) => format!("from {}", self.origins.describe(span)),
            Reason::RequiredBy(user) => format!("required by {}", program[user].declared.name),
        };
        let name = &component.declared.name;
        self.lines.push(format!("  component {name}: {reason}"));

        let mut rows = Vec::new();
        for id in component.fields.ids() {
            let field = &program[id];
            let declared = self.origins.line(field.declared.span);
            let (value, origin) = match part.values.iter().find(|given| given.field == id) {
                Some(given) => (
                    spell(program, &given.value),
                    format!("from {}", self.origins.describe(given.span)),
                ),
                None if field.required => ("?".to_owned(), format!("needs a value, {declared}")),
                None => (
                    spell(program, &field.default),
                    format!("default, {declared}"),
                ),
            };
            rows.push((format!("{} = {value}", field.declared.name), origin));
        }
        let widths = rows.iter().map(|row| row.0.chars().count());
        let width = widths.max().unwrap_or(0).min(WIDEST_COLUMN);
        for (value, origin) in rows {
            self.lines.push(format!("    {value:width$}  {origin}"));
        }
    }
}

fn entity_name(program: &Program, position: u32) -> String {
    let mut name = String::new();
    program.append_path(&mut name, &program.entities, position);
    name
}

/// All the instances of a `count` go by its bare name.
fn group_name(program: &Program, group: Group) -> String {
    let first = entity_name(program, group.first);
    match first.strip_suffix("[0]") {
        Some(bare) if group.count > 1 => bare.to_owned(),
        _ => first,
    }
}

/// A value as an action would spell it.
fn spell(program: &Program, value: &Value) -> String {
    match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Duration(units) => program.clock.format(*units),
        Value::Vec2([x, y]) => format!("vec2({x:?}, {y:?})"),
        Value::Vec3([x, y, z]) => format!("vec3({x:?}, {y:?}, {z:?})"),
        Value::Enum(id, at) => program[*id].values[*at as usize].name.clone(),
        Value::Entity(entity) if *entity != EntityRef::NONE => {
            format!("@{}", entity_name(program, entity.slot()))
        }
        Value::Entity(_) | Value::Timer(_) => "none".to_owned(),
        Value::Fn(named) => match named.function {
            Some(id) => program.function_name(id),
            None => "none".to_owned(),
        },
        Value::Text(text) => format!("{text:?}"),
        Value::List(list) => {
            let items: Vec<_> = list.iter().map(|item| spell(program, item)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Record(id, values) => {
            let fields = program[*id].fields.names().zip(values.iter());
            let fields = fields.map(|(name, value)| format!("{name}: {}", spell(program, value)));
            let fields: Vec<String> = fields.collect();
            format!("{}({})", program[*id].declared.name, fields.join(", "))
        }
        Value::Map(map) => {
            let entries = map.iter().map(|(key, item)| {
                let key = spell(program, &key.to_value());
                format!("{key}: {}", spell(program, item))
            });
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}
