//! Edits of declarations, and of their fields, methods and lists.

use ordered_json::{Value, json};

use super::tree::{Path, path};
use super::{Author, Edit, Kind};

pub const KINDS: &[Kind] = &[
    ("", "a declaration", declare),
    ("", "a component", declare_component),
    ("", "a schedule", add_schedule),
    ("remove", "a declaration", remove_declaration),
    ("add", "a field", add_field),
    ("change", "a default", change_default),
    ("change", "a bound", change_bound),
    ("remove", "a field", remove_field),
    ("add", "to a default", add_to_default),
    ("change", "inside a default", change_inside_default),
    ("remove", "from a default", remove_from_default),
    ("add", "a method", add_method),
    ("change", "a method", change_method),
    ("remove", "a method", remove_method),
    ("add", "an enum's value", add_enum_value),
    ("change", "an enum", change_enum),
    ("remove", "an enum's value", remove_enum_value),
    ("add", "a schedule", add_schedule),
    ("remove", "a schedule", remove_schedule),
];

fn declare(author: &mut Author) -> Option<Edit> {
    let n = author.number();
    let (section, value) = author.dice.pick(&[
        ("constants", json!({ "default": n })),
        ("globals", json!({ "default": n })),
        ("messages", json!({ "fields": { "n": { "default": n } } })),
        ("records", json!({ "fields": { "n": { "default": n } } })),
        ("enums", json!({ "values": ["yes", "no"] })),
        ("functions", json!({ "do": format!("print({n})") })),
    ]);
    author.set(path(section).key(&format!("new{n}")), value)
}

fn declare_component(author: &mut Author) -> Option<Edit> {
    let name = author.name("hat");
    let component = json!({
        "fields": { "size": { "default": author.number() } },
        "on_attach": format!("print('{{self}} has {name}')"),
    });
    author.append(path("components"), &name, component)
}

fn remove_declaration(author: &mut Author) -> Option<Edit> {
    let mut sections = Path::default().keys(&author.world);
    sections.retain(|section| author.world[section].is_object());
    let section = author.dice.pick(&sections);
    author.delete_any(path(&section))
}

/// The `fields` of something.
fn fields(author: &mut Author) -> Option<Path> {
    let sections = ["components", "components", "messages", "records", "tables"];
    let section = path(author.dice.pick(&sections));
    Some(author.member_of(&section)?.key("fields"))
}

fn int_field(author: &mut Author) -> Option<Path> {
    let table = match author.dice.below(6) {
        0 => path("globals"),
        1 => path("constants"),
        _ => fields(author)?,
    };
    let field = author.member_of(&table)?;
    let default = field.key("default").get(&author.world)?;
    default.is_number().then_some(field)
}

fn add_field(author: &mut Author) -> Option<Edit> {
    let (table, name) = (fields(author)?, author.name("field"));
    let field = json!({ "default": author.number() });
    match table.0[0].as_str() {
        "records" => author.append(table, &name, field),
        _ => author.set(table.key(&name), field),
    }
}

fn change_default(author: &mut Author) -> Option<Edit> {
    let (field, n) = (int_field(author)?, author.number());
    author.set(field.key("default"), json!(n))
}

fn change_bound(author: &mut Author) -> Option<Edit> {
    let (field, n) = (int_field(author)?, author.number());
    author.set(field.key("max"), json!(n * 100))
}

fn remove_field(author: &mut Author) -> Option<Edit> {
    let table = fields(author)?;
    author.delete_any(table)
}

/// The default of the list `xs` or of the map `m`.
fn default_of(author: &mut Author, field: &str) -> Option<Path> {
    let owner = path(author.dice.pick(&["components.body", "tables.gun"]));
    let default = owner.key("fields").key(field).key("default");
    default.get(&author.world).is_some().then_some(default)
}

fn add_to_default(author: &mut Author) -> Option<Edit> {
    let n = author.number();
    if author.dice.one_in(2) {
        let list = default_of(author, "xs")?;
        return author.push(list, json!(n));
    }
    let map = default_of(author, "m")?;
    author.set(map.key(&format!("key{n}")), json!(n))
}

fn change_inside_default(author: &mut Author) -> Option<Edit> {
    let n = author.number();
    if author.dice.one_in(2) {
        let list = default_of(author, "xs")?;
        return author.set(list, json!([1, n]));
    }
    let map = default_of(author, "m")?;
    let entry = author.member_of(&map)?;
    author.set(entry, json!(n))
}

fn remove_from_default(author: &mut Author) -> Option<Edit> {
    if author.dice.one_in(2) {
        let list = default_of(author, "xs")?;
        return author.discard_any(list);
    }
    let map = default_of(author, "m")?;
    author.delete_any(map)
}

fn methods(author: &mut Author) -> Option<Path> {
    Some(author.member_of(&path("components"))?.key("methods"))
}

fn add_method(author: &mut Author) -> Option<Edit> {
    let (table, name) = (methods(author)?, author.name("method"));
    author.set(
        table.key(&name),
        json!({ "do": format!("print('{name}')") }),
    )
}

/// Its parameters stay.
fn change_method(author: &mut Author) -> Option<Edit> {
    let table = path(author.dice.pick(&["components.mind.methods", "functions"]));
    let (method, n) = (author.member_of(&table)?, author.number());
    let actions = match method.0.last()?.as_str() {
        "think" => format!("mood += n * {n}"),
        "ping" => format!("broadcast Ping(n: n); broadcast Pong(n: {n})"),
        "census" => return None,
        _ => format!("print({n})"),
    };
    author.set(method.key("do"), json!(actions))
}

fn remove_method(author: &mut Author) -> Option<Edit> {
    let table = methods(author)?;
    author.delete_any(table)
}

fn enum_values(author: &mut Author) -> Option<Path> {
    Some(author.member_of(&path("enums"))?.key("values"))
}

fn add_enum_value(author: &mut Author) -> Option<Edit> {
    let (list, name) = (enum_values(author)?, author.name("value"));
    author.push(list, json!(name))
}

fn change_enum(author: &mut Author) -> Option<Edit> {
    let list = enum_values(author)?;
    let backwards = list.elements(&author.world).into_iter().rev();
    author.set(list, backwards.collect())
}

fn remove_enum_value(author: &mut Author) -> Option<Edit> {
    let list = enum_values(author)?;
    author.discard_any(list)
}

fn add_schedule(author: &mut Author) -> Option<Edit> {
    let n = author.number();
    let schedule = json!({ "call": "ping", "args": [n], "after": format!("{n}ms") });
    author.push(path("schedules"), schedule)
}

/// It names only some of the entry's keys.
fn remove_schedule(author: &mut Author) -> Option<Edit> {
    let edit = author.discard_any(path("schedules"))?;
    let args: &Value = edit.value[0].get("args")?;
    Some(Edit::new(edit.at, json!([{ "args": args }])))
}
