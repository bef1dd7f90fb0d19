//! Edits of prefabs, entities, children and rows, whose values may be inherited.
//!
//! By hand, a part of a list or a map is edited with the entry's own `remove` and `add`.

use ordered_json::{Value, json};

use super::tree::{Path, path};
use super::{Author, Edit, Kind};

pub const KINDS: &[Kind] = &[
    ("", "a prefab", declare_prefab),
    ("", "an entity", declare_entity),
    ("add", "a row", add_row),
    ("remove", "a row", |it| {
        it.delete_any(path("tables.gun.rows"))
    }),
    ("add", "a child", add_child),
    ("remove", "a child", remove_child),
    ("add", "a base", add_base),
    ("change", "`order` or `count`", change_key),
    ("add", "a component", add_component),
    ("change", "a component's value", change_component),
    ("remove", "an entry's own component", remove_own_component),
    (
        "remove",
        "an inherited component",
        remove_inherited_component,
    ),
    ("change", "a plain value", change_plain),
    ("change", "a name", change_name),
    ("change", "a record", change_record),
    ("change", "a list", change_list),
    ("add", "to a list", add_to_list),
    ("remove", "from a list", remove_from_list),
    ("change", "a map", change_map),
    ("add", "to a map", add_to_map),
    ("remove", "from a map", remove_from_map),
];

/// One or two names from a table.
fn bases(author: &mut Author, table: &str) -> Value {
    let mut bases = Vec::new();
    for _ in 0..=author.dice.below(2) {
        bases.extend(author.key_of(&path(table)));
    }
    bases.dedup();
    json!(bases)
}

fn declare_prefab(author: &mut Author) -> Option<Edit> {
    let prefab = json!({ "extends": bases(author, "prefabs") });
    let name = author.name("prefab");
    author.set(path("prefabs").key(&name), prefab)
}

fn declare_entity(author: &mut Author) -> Option<Edit> {
    let entity = json!({ "extends": bases(author, "prefabs") });
    let name = author.name("entity");
    author.append(path("entities"), &name, entity)
}

fn add_row(author: &mut Author) -> Option<Edit> {
    let row = json!({ "extends": bases(author, "tables.gun.rows"), "n": author.number() });
    let name = author.name("row");
    author.append(path("tables.gun.rows"), &name, row)
}

/// A prefab or a top-level entity. Each has the component `body` and the child `kid`, from `beast`.
fn top(author: &mut Author) -> Option<Path> {
    let section = path(author.dice.pick(&["prefabs", "prefabs", "entities"]));
    author.member_of(&section)
}

fn add_child(author: &mut Author) -> Option<Edit> {
    let (parent, name) = (top(author)?, author.name("cub"));
    let child = json!({ "components": { "body": { "xs": [author.number()] } } });
    author.append(parent.key("children"), &name, child)
}

fn remove_child(author: &mut Author) -> Option<Edit> {
    let children = top(author)?.key("children");
    let name = author.key_of(&children).filter(|name| name != "kid")?;
    author.delete(children, &name)
}

fn add_base(author: &mut Author) -> Option<Edit> {
    let list = top(author)?.key("extends");
    let base = json!(author.key_of(&path("prefabs"))?);
    let is_new = !list.elements(&author.world).contains(&base);
    author.push(list, base).filter(|_| is_new)
}

fn change_key(author: &mut Author) -> Option<Edit> {
    let (entry, key) = (top(author)?, author.dice.pick(&["order", "count"]));
    let n = 1 + author.dice.below(2);
    author.set(entry.key(key), json!(n))
}

fn hat_among(author: &mut Author, table: &Path) -> Option<String> {
    let mut hats = table.keys(&author.world);
    hats.retain(|name| name.starts_with("hat"));
    author.one_of(&hats)
}

fn add_component(author: &mut Author) -> Option<Edit> {
    let hat = hat_among(author, &path("components")).filter(|name| name != "hat")?;
    let (entry, size) = (top(author)?, author.number());
    let edit = author.set(entry.key("components").key(&hat), json!({ "size": size }));
    edit.filter(|_| author.worn.insert(hat))
}

/// The `components` of an entry, and a hat that is written there.
fn own_hat(author: &mut Author) -> Option<(Path, String)> {
    let tops: Vec<Path> = (0..8).filter_map(|_| top(author)).collect();
    tops.into_iter().find_map(|entry| {
        let components = entry.key("components");
        let hat = hat_among(author, &components)?;
        Some((components, hat))
    })
}

fn change_component(author: &mut Author) -> Option<Edit> {
    let ((components, hat), size) = (own_hat(author)?, author.number());
    author.set(components.key(&hat).key("size"), json!(size))
}

fn remove_own_component(author: &mut Author) -> Option<Edit> {
    let (components, hat) = own_hat(author)?;
    author.delete(components, &hat)
}

fn remove_inherited_component(author: &mut Author) -> Option<Edit> {
    let (entry, hat) = (top(author)?, hat_among(author, &path("components"))?);
    let without = entry.key("without");
    if without.elements(&author.world).contains(&json!(hat)) {
        return None;
    }
    without.push(&mut author.world, json!(hat));
    Some(Edit::new(entry.key("components"), json!([hat])))
}

/// A field of a row, or of the `body` of a prefab, an entity or a child.
struct Slot {
    entry: Path,
    /// The keys from the entry to the table of values.
    inner: &'static str,
    field: &'static str,
}

impl Slot {
    fn any(author: &mut Author, field: &'static str) -> Option<Slot> {
        let (entry, inner) = match author.dice.below(6) {
            0 | 1 => (author.member_of(&path("tables.gun.rows"))?, ""),
            2 => {
                let children = top(author)?.key("children");
                let child = author.key_of(&children).unwrap_or("kid".to_owned());
                (children.key(&child), "components.body")
            }
            _ => (top(author)?, "components.body"),
        };
        Some(Slot {
            entry,
            inner,
            field,
        })
    }

    /// The table that has the field under the entry's `remove`, its `add`, or neither.
    fn table(&self, verb: &str) -> Path {
        self.entry.then(verb).then(self.inner)
    }

    fn under(&self, verb: &str) -> Path {
        self.table(verb).key(self.field)
    }

    fn at(&self) -> Path {
        self.under("")
    }

    /// Removes an element or a key that the entry does not add itself, unless it has done so already.
    fn remove(&self, world: &mut Value, what: &Value) -> Option<()> {
        let removed = self.under("remove");
        (!removed.elements(world).contains(what)).then(|| removed.push(world, what.clone()))
    }
}

fn change_plain(author: &mut Author) -> Option<Edit> {
    let (slot, n) = (Slot::any(author, "n")?, author.number());
    author.set(slot.at(), json!(n))
}

fn change_name(author: &mut Author) -> Option<Edit> {
    let (field, name) = match author.dice.one_in(2) {
        true => ("gun", json!(author.key_of(&path("tables.gun.rows"))?)),
        false => {
            let sides = path("enums.side.values").elements(&author.world);
            ("side", author.one_of(&sides)?)
        }
    };
    let slot = Slot::any(author, field)?;
    author.set(slot.at(), name)
}

fn change_record(author: &mut Author) -> Option<Edit> {
    let (slot, n) = (Slot::any(author, "r")?, author.number());
    let field = author.key_of(&path("records.pair.fields"))?;
    author.set(slot.at().key(&field), json!(n))
}

fn change_list(author: &mut Author) -> Option<Edit> {
    let slot = Slot::any(author, "xs")?;
    for verb in ["remove", "add"] {
        slot.table(verb).delete(&mut author.world, slot.field);
    }
    let list = json!([3, author.number(), author.number()]);
    author.set(slot.at(), list)
}

fn add_to_list(author: &mut Author) -> Option<Edit> {
    let (slot, n) = (Slot::any(author, "xs")?, author.number());
    slot.under("add").push(&mut author.world, json!(n));
    Some(Edit::new(slot.at(), json!([n])))
}

fn remove_from_list(author: &mut Author) -> Option<Edit> {
    let slot = Slot::any(author, "xs")?;
    let mut likely = Vec::from([1, 3, 4, 5].map(Value::from));
    likely.extend(slot.at().elements(&author.world));
    likely.extend(slot.under("add").elements(&author.world));
    let element = author.dice.pick(&likely);
    if !slot.under("add").discard(&mut author.world, &element) {
        slot.remove(&mut author.world, &element)?;
    }
    Some(Edit::new(slot.at(), json!([element])))
}

/// A map, and a key that it no longer has.
fn take_from_map(author: &mut Author) -> Option<(Slot, String)> {
    let slot = Slot::any(author, "m")?;
    let mut likely = Vec::from(["a", "b", "c"].map(String::from));
    likely.extend(slot.under("add").keys(&author.world));
    let key = author.dice.pick(&likely);
    if !slot.under("add").delete(&mut author.world, &key) {
        slot.remove(&mut author.world, &json!(key))?;
    }
    Some((slot, key))
}

fn put_in_map(author: &mut Author, slot: &Slot, key: &str) -> Option<Edit> {
    let n = json!(author.number());
    slot.under("add").key(key).set(&mut author.world, n.clone());
    Some(Edit::new(slot.at().key(key), n))
}

fn change_map(author: &mut Author) -> Option<Edit> {
    let (slot, key) = take_from_map(author)?;
    put_in_map(author, &slot, &key)
}

fn add_to_map(author: &mut Author) -> Option<Edit> {
    let (slot, key) = (Slot::any(author, "m")?, author.name("key"));
    put_in_map(author, &slot, &key)
}

fn remove_from_map(author: &mut Author) -> Option<Edit> {
    let (slot, key) = take_from_map(author)?;
    Some(Edit::new(slot.at(), json!([key])))
}
