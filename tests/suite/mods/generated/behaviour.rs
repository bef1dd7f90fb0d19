//! Edits of states, handlers and hooks.

use ordered_json::{Value, json};

use super::tree::{Path, path};
use super::{Author, Edit, Kind};

pub const KINDS: &[Kind] = &[
    ("add", "a state", add_state),
    ("change", "`initial`", change_initial),
    ("remove", "a state", remove_state),
    ("add", "handlers", add_handlers),
    ("add", "handlers in front", add_handlers_in_front),
    ("change", "handlers", change_handlers),
    ("remove", "handlers", remove_handlers),
    ("add", "a hook", add_hook),
    ("add", "a block", add_block),
    ("change", "a hook", change_hook),
    ("remove", "a hook", remove_hook),
];

/// How actions are given locals of their own by hand.
pub const BLOCK: &str = "if true {";

const STATE_HOOKS: &[&str] = &["enter", "exit", "update", "update_after"];
const COMPONENT_HOOKS: &[&str] = &["on_create", "on_attach", "on_destroy", "update"];

/// The component `mind` and all its states.
fn states(world: &Value) -> Vec<Path> {
    let mut states = vec![path("components.mind")];
    states.retain(|it| it.get(world).is_some());
    let mut next = 0;
    while let Some(table) = states.get(next).map(|state| state.key("states")) {
        states.extend(table.keys(world).iter().map(|name| table.key(name)));
        next += 1;
    }
    states
}

fn state(author: &mut Author) -> Option<Path> {
    author.one_of(&states(&author.world))
}

fn actions(author: &mut Author) -> String {
    format!("let v = {}; print('{{self}} {{v}}')", author.number())
}

fn handlers(author: &mut Author) -> Vec<Value> {
    let count = 1 + author.dice.below(2);
    let handler = |_| {
        let mut handler = json!({ "do": actions(author) });
        if author.dice.one_in(2) {
            handler["if"] = json!(format!("frame % {} == 0", 2 + author.dice.below(3)));
        }
        if let Some(target) = state(author).filter(|it| it.0.len() > 2 && author.dice.one_in(2)) {
            handler["to"] = json!(target.0.last());
        }
        handler
    };
    (0..count).map(handler).collect()
}

fn add_state(author: &mut Author) -> Option<Edit> {
    let (parent, name) = (state(author)?, author.name("state"));
    let state = json!({ "enter": actions(author), "after": { "100ms": handlers(author) } });
    author.append(parent.key("states"), &name, state)
}

fn change_initial(author: &mut Author) -> Option<Edit> {
    let parent = state(author)?;
    let child = author.key_of(&parent.key("states"))?;
    author.set(parent.key("initial"), json!(child))
}

fn remove_state(author: &mut Author) -> Option<Edit> {
    let parent = state(author)?;
    author.delete_any(parent.key("states"))
}

/// An `on`, `after` or `every` that has events, and one of those.
fn event(author: &mut Author) -> Option<(Path, String)> {
    let states = states(&author.world).into_iter();
    let tables = states.flat_map(|state| ["on", "after", "every"].map(|key| state.key(key)));
    let tables: Vec<Path> = tables
        .filter(|it| !it.keys(&author.world).is_empty())
        .collect();
    let table = author.one_of(&tables)?;
    let key = author.key_of(&table)?;
    Some((table, key))
}

/// `300ms` may also be `0.3s`.
fn respelt(author: &mut Author, key: &str) -> String {
    match key.strip_suffix("00ms") {
        Some(tenths) if author.dice.one_in(2) => format!("0.{tenths}s"),
        _ => key.to_owned(),
    }
}

fn add_handlers(author: &mut Author) -> Option<Edit> {
    let (table, key) = author.dice.pick(&[
        ("on", "Ping"),
        ("on", "Pong"),
        ("after", "200ms"),
        ("after", "400ms"),
        ("every", "300ms"),
    ]);
    let table = state(author)?.key(table);
    if table.key(key).get(&author.world).is_some() {
        return None;
    }
    let handlers = handlers(author);
    author.append(table, key, json!(handlers))
}

/// Gives an event new handlers, after which come those that `kept` leaves of its own.
fn rewrite_handlers(author: &mut Author, kept: fn(Vec<Value>) -> Vec<Value>) -> Option<Edit> {
    let ((table, key), new) = (event(author)?, handlers(author));
    let old = kept(table.key(&key).elements(&author.world));
    let all = [&new[..], &old].concat();
    table.key(&key).set(&mut author.world, json!(all));
    // It takes the whole table, so that one tree never has a key in two spellings.
    Some(Edit::new(table, json!({ respelt(author, &key): new })))
}

fn add_handlers_in_front(author: &mut Author) -> Option<Edit> {
    rewrite_handlers(author, |old| old)
}

fn change_handlers(author: &mut Author) -> Option<Edit> {
    rewrite_handlers(author, |_| Vec::new())
}

fn remove_handlers(author: &mut Author) -> Option<Edit> {
    let (table, key) = event(author)?;
    table.delete(&mut author.world, &key);
    Some(Edit::new(table, json!([respelt(author, &key)])))
}

/// A state or a component, and a hook that it has or lacks.
fn hook(author: &mut Author, is_written: bool) -> Option<(Path, &'static str)> {
    let mut owners = states(&author.world);
    owners.extend(author.member_of(&path("components")));
    let mut hooks = Vec::new();
    for owner in owners {
        let keys = match owner.0.len() {
            2 => COMPONENT_HOOKS,
            _ => STATE_HOOKS,
        };
        hooks.extend(keys.iter().map(|&key| (owner.clone(), key)));
    }
    hooks.retain(|(owner, key)| owner.key(key).get(&author.world).is_some() == is_written);
    author.one_of(&hooks)
}

fn add_hook(author: &mut Author) -> Option<Edit> {
    let ((owner, key), actions) = (hook(author, false)?, actions(author));
    author.set(owner.key(key), json!(actions))
}

fn add_block(author: &mut Author) -> Option<Edit> {
    let (owner, key) = hook(author, true).filter(|_| author.adds_blocks)?;
    let (at, new) = (owner.key(key), actions(author));
    let old = at.get(&author.world)?.as_str()?;
    let both = format!("{BLOCK} {old} }}; {BLOCK} {new} }}");
    at.set(&mut author.world, json!(both));
    Some(Edit::new(at, json!(new)))
}

fn change_hook(author: &mut Author) -> Option<Edit> {
    let ((owner, key), actions) = (hook(author, true)?, actions(author));
    author.set(owner.key(key), json!(actions))
}

fn remove_hook(author: &mut Author) -> Option<Edit> {
    let (owner, key) = hook(author, true)?;
    author.delete(owner, key)
}
