//! The parsed tree, with what the schema says of each table and each `()`.

use std::collections::HashMap;

use serde_json::Value as Json;

use crate::cli::tree::{pairs, pairs_at};
use crate::diagnostic::Span;
use crate::load::{Kind, Node};

pub(super) enum Item<'a> {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(&'a str),
    /// One of the format's own words, such as `parallel`.
    Word(&'a str),
    List(Vec<Item<'a>>),
    Table(Keys, Vec<Entry<'a>>),
}

pub(super) type Entry<'a> = (&'a str, Item<'a>);

/// What a table's keys are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keys {
    /// The format's own, or the fields of a component or a message.
    Fixed,
    /// The names of things.
    Named,
    /// Those of a map, or of a table that the schema does not know.
    Data,
}

/// What is wanted in one place.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    schema: &'a Json,
    /// The declared type of a value, where this file gives it.
    ty: Option<&'a str>,
    /// The component or message that the keys here are fields of.
    owner: Option<Owner<'a>>,
}

/// A top-level key, and a name under it.
type Owner<'a> = (&'a str, &'a str);

pub(super) struct Shaper<'a> {
    definitions: &'a Json,
    field_types: HashMap<(Owner<'a>, &'a str), &'a str>,
    guesses: Vec<Span>,
}

impl<'a> Shaper<'a> {
    /// A whole file, and each `()` in it that might be a list or a map.
    pub fn shape(root: &'a Node<'a>) -> (Item<'a>, Vec<Span>) {
        let schema = crate::model::schema();
        let mut shaper = Shaper {
            definitions: &schema["definitions"],
            field_types: field_types(root),
            guesses: Vec::new(),
        };
        let wanted = Wanted {
            schema,
            ty: None,
            owner: None,
        };
        (shaper.item(root, wanted), shaper.guesses)
    }

    /// The first alternative of a schema that passes a test.
    fn choice(&self, schema: &'a Json, test: &impl Fn(&Json) -> bool) -> Option<&'a Json> {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.choice(&self.definitions[reference.rsplit('/').next()?], test);
        }
        let mut lists = ["anyOf", "oneOf", "allOf"].into_iter();
        match lists.find_map(|key| schema[key].as_array()) {
            Some(choices) => choices.iter().find_map(|it| self.choice(it, test)),
            None => test(schema).then_some(schema),
        }
    }

    fn of_type(&self, schema: &'a Json, name: &str) -> Option<&'a Json> {
        self.choice(schema, &|it| it["type"] == name)
    }

    fn item(&mut self, node: &'a Node<'a>, wanted: Wanted<'a>) -> Item<'a> {
        match &node.kind {
            Kind::Bool(flag) => Item::Bool(*flag),
            Kind::Int(number) => Item::Int(*number),
            Kind::Float(number) => Item::Float(*number),
            Kind::Text(text) => match self.choice(wanted.schema, &|it| it["const"] == **text) {
                Some(_) => Item::Word(text),
                None => Item::Text(text),
            },
            Kind::List(items) => {
                let list = self.of_type(wanted.schema, "array").unwrap_or(&Json::Null);
                let inner = Wanted {
                    schema: &list["items"],
                    ty: wanted.ty.and_then(element_type),
                    owner: None,
                };
                Item::List(items.iter().map(|item| self.item(item, inner)).collect())
            }
            Kind::Table(_) => self.table(node, wanted),
            // A file with anything broken in it is refused before it is shaped.
            Kind::Empty | Kind::Broken => self.empty(node, wanted),
        }
    }

    fn empty(&mut self, node: &'a Node<'a>, wanted: Wanted<'a>) -> Item<'a> {
        let is_map = wanted.ty.is_some_and(|ty| ty.trim().starts_with("map"));
        if is_map || self.of_type(wanted.schema, "object").is_some() {
            return self.table(node, wanted);
        }
        if wanted.ty.is_none() && self.of_type(wanted.schema, "array").is_none() {
            self.guesses.push(node.span);
        }
        Item::List(Vec::new())
    }

    fn table(&mut self, node: &'a Node<'a>, wanted: Wanted<'a>) -> Item<'a> {
        let schema = self.of_type(wanted.schema, "object").unwrap_or(&Json::Null);
        let others = &schema["additionalProperties"];
        let keys = match others {
            Json::Null => Keys::Data,
            // Only the values of fields may have any of several types.
            _ if others == false || others["type"].is_array() => Keys::Fixed,
            _ => Keys::Named,
        };
        let (ty, message) = (text_at(node, "type"), text_at(node, "message"));
        let entries = pairs(node).iter().map(|pair| {
            let key = &*pair.key;
            let inner = Wanted {
                schema: schema["properties"].get(key).unwrap_or(others),
                ty: match (keys, wanted.owner) {
                    (Keys::Data, _) => wanted.ty.and_then(element_type),
                    (_, Some(owner)) if others != false => {
                        self.field_types.get(&(owner, key)).copied()
                    }
                    _ => ty.filter(|_| key == "default"),
                },
                owner: match keys {
                    Keys::Named => Some(("components", key)),
                    _ => message.map(|name| ("messages", name)),
                },
            };
            (key, self.item(&pair.value, inner))
        });
        Item::Table(keys, entries.collect())
    }
}

fn text_at<'a>(node: &'a Node<'a>, key: &str) -> Option<&'a str> {
    match &node.pair(key)?.value.kind {
        Kind::Text(text) => Some(text),
        _ => None,
    }
}

fn field_types<'a>(root: &'a Node<'a>) -> HashMap<(Owner<'a>, &'a str), &'a str> {
    let mut types = HashMap::new();
    for section in ["components", "messages"] {
        for owner in pairs_at(root, section) {
            for field in pairs_at(&owner.value, "fields") {
                let place = ((section, &*owner.key), &*field.key);
                types.extend(text_at(&field.value, "type").map(|ty| (place, ty)));
            }
        }
    }
    types
}

/// The `T` of `list<T>` or `map<K, T>`.
fn element_type(ty: &str) -> Option<&str> {
    let (name, inside) = ty.trim().strip_suffix('>')?.split_once('<')?;
    match name.trim() {
        "map" => Some(inside.split_once(',')?.1),
        _ => Some(inside),
    }
}
