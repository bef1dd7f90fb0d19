//! Mods that give every hook of a generated world more blocks.

use toml::{Table, Value};

const HOOKS: [&str; 9] = [
    "enter",
    "exit",
    "update",
    "update_after",
    "on_create",
    "on_attach",
    "on_reattach",
    "on_detach",
    "on_destroy",
];

/// The first faults or returns for some entities. The second says again what the world says, since
/// that is sure to fit the place. The third shows that it was reached.
pub(super) fn mods(world: &str) -> [String; 3] {
    let mut hooks = Vec::new();
    let world: Table = world.parse().unwrap_or_default();
    find_hooks(world.get("components"), "add.components", &mut hooks);
    let troubled = "let n = index(self) % 3; if n == 1 { return }; print([n][n])";
    let texts = [
        ("troubled", Some(troubled)),
        ("again", None),
        ("last", Some("print(self)")),
    ];
    texts.map(|(name, text)| {
        let line = |(path, own): &(String, &str)| format!("{path} = {:?}\n", text.unwrap_or(own));
        format!(
            "mod = '{name}'\n{}",
            String::from_iter(hooks.iter().map(line))
        )
    })
}

/// Looks through a table of components or of states.
fn find_hooks<'a>(table: Option<&'a Value>, path: &str, found: &mut Vec<(String, &'a str)>) {
    for (name, state) in table.and_then(Value::as_table).into_iter().flatten() {
        for hook in HOOKS {
            let actions = state.get(hook).and_then(Value::as_str);
            found.extend(actions.map(|text| (format!("{path}.{name}.{hook}"), text)));
        }
        find_hooks(state.get("states"), &format!("{path}.{name}.states"), found);
    }
}
