//! What the schema says about a place in a file.

use serde_json::Value;

use crate::diagnostic::Span;
use crate::load::{Kind, Node, Pair};
use crate::model;

/// The schemas that one value may fit.
pub(super) struct Shapes(Vec<&'static Value>);

/// A key or a fixed word, with its description.
pub(super) type Described = (&'static str, &'static str);

/// What the cursor is on, with the schemas that apply there.
pub(super) enum KeyOrValue<'a> {
    Key {
        table: Shapes,
        pair: &'a Pair<'a>,
        siblings: &'a [Pair<'a>],
    },
    Value(Shapes),
}

fn description(schema: &'static Value) -> &'static str {
    schema["description"].as_str().unwrap_or("")
}

impl Shapes {
    fn new(schemas: impl Iterator<Item = &'static Value>) -> Shapes {
        let (mut shapes, mut waiting) = (Vec::new(), Vec::from_iter(schemas));
        while let Some(schema) = waiting.pop() {
            let target = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
            waiting.extend(target.and_then(|pointer| model::schema().pointer(pointer)));
            for key in ["anyOf", "oneOf", "allOf"] {
                waiting.extend(schema[key].as_array().into_iter().flatten().rev());
            }
            shapes.push(schema);
        }
        Shapes(shapes)
    }

    fn under(&self, key: &str) -> Shapes {
        let inner = |&shape: &&'static Value| {
            shape["properties"]
                .get(key)
                .or(shape.get("additionalProperties"))
        };
        Shapes::new(self.0.iter().filter_map(inner))
    }

    fn items(&self) -> Shapes {
        Shapes::new(self.0.iter().filter_map(|&shape| shape.get("items")))
    }

    pub fn keys(&self) -> impl Iterator<Item = Described> {
        let keys = self.0.iter().flat_map(|&it| model::keys_in_order(it));
        keys.filter(|(_, schema)| schema.get("not").is_none())
            .map(|(key, schema)| (key.as_str(), description(schema)))
    }

    /// The words that it may be, if they are fixed.
    pub fn words(&self) -> impl Iterator<Item = Described> {
        self.0.iter().flat_map(|&shape| {
            let listed = shape["enum"].as_array().into_iter().flatten();
            let words = listed.chain(shape.get("const")).filter_map(Value::as_str);
            words.map(|word| (word, description(shape)))
        })
    }

    /// Whether it may have keys beside the fixed ones.
    pub fn is_open(&self) -> bool {
        let mut others = self.0.iter().map(|shape| &shape["additionalProperties"]);
        others.any(Value::is_object)
    }

    pub fn is_flag(&self) -> bool {
        self.0.iter().any(|shape| shape["type"] == "boolean")
    }
}

/// The key or the text that lies at an offset in a file.
pub(super) fn locate<'a>(root: &'a Node<'a>, offset: usize) -> Option<KeyOrValue<'a>> {
    let mut path = Vec::new();
    let key = descend(root, offset, &mut path)?;
    let mut shapes = Shapes::new(std::iter::once(model::schema()));
    for step in path.into_iter().rev() {
        shapes = step.map_or_else(|| shapes.items(), |key| shapes.under(key));
    }
    Some(match key {
        Some((pair, siblings)) => KeyOrValue::Key {
            table: shapes,
            pair,
            siblings,
        },
        None => KeyOrValue::Value(shapes),
    })
}

/// The keys above the key or the text that lies at an offset in a file, outermost first.
pub(super) fn path_to<'a>(root: &'a Node<'a>, offset: usize) -> Vec<&'a str> {
    let mut path = Vec::new();
    descend(root, offset, &mut path);
    path.into_iter().rev().flatten().collect()
}

/// The places of all the keys and plain values in a node.
pub(super) fn places(node: &Node) -> Vec<Span> {
    let (mut found, mut waiting) = (Vec::new(), vec![node]);
    while let Some(node) = waiting.pop() {
        match &node.kind {
            Kind::List(items) => waiting.extend(items),
            Kind::Table(pairs) => {
                found.extend(pairs.iter().map(|pair| pair.span));
                waiting.extend(pairs.iter().map(|pair| &pair.value));
            }
            _ => found.push(node.span),
        }
    }
    found
}

type KeyInTable<'a> = (&'a Pair<'a>, &'a [Pair<'a>]);

/// If the offset is in this node, gives the key that it is in, if any. `path` gets the way there,
/// innermost first, with `None` for an item of a list.
fn descend<'a>(
    node: &'a Node<'a>,
    offset: usize,
    path: &mut Vec<Option<&'a str>>,
) -> Option<Option<KeyInTable<'a>>> {
    let holds = |span: Span| span.range().contains(&offset);
    match &node.kind {
        Kind::Text(_) => holds(node.span).then_some(None),
        Kind::List(items) => {
            let found = items.iter().find_map(|item| descend(item, offset, path))?;
            path.push(None);
            Some(found)
        }
        Kind::Table(pairs) => pairs.iter().find_map(|pair| {
            if holds(pair.span) {
                return Some(Some((pair, &pairs[..])));
            }
            let found = descend(&pair.value, offset, path)?;
            path.push(Some(&pair.key));
            Some(found)
        }),
        _ => None,
    }
}
