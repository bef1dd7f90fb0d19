//! Unknown keys: reporting them, and reading on as if they were spelt right.

use std::collections::HashSet;

use crate::diagnostic::{Code, Problem, Span, nearest};
use crate::load::{Kind, Node, Pair};

/// A declaration that takes fewer keys in one table than it does elsewhere.
pub(in crate::model) struct Narrowed {
    /// The key of that table.
    pub owner: &'static str,
    /// The declaration's name in Rust, then in the schema.
    declaration: &'static str,
    #[cfg(any(feature = "cli", test))]
    pub wide_name: &'static str,
    /// What it is called in that table.
    pub name: &'static str,
    pub without: &'static [&'static str],
    help: &'static str,
}

pub(in crate::model) const NARROWED: [Narrowed; 2] = [
    Narrowed {
        owner: "prefabs",
        declaration: "Entity",
        #[cfg(any(feature = "cli", test))]
        wide_name: "Entity",
        name: "Prefab",
        without: &["count"],
        help: "put `count` on the entity or child that extends this prefab",
    },
    Narrowed {
        owner: "methods",
        declaration: "Method",
        #[cfg(any(feature = "cli", test))]
        wide_name: "Function",
        name: "Method",
        without: &["host", "pure"],
        help: "the game can supply only what is under `functions`",
    },
];

/// The keys that one kind of declaration takes.
pub(super) struct FixedKeys {
    name: &'static str,
    keys: &'static [&'static str],
    narrowed: Option<&'static Narrowed>,
}

/// What became of a declaration's unknown keys.
#[derive(Default)]
pub(super) struct Mended {
    /// Those that now stand as their nearest key.
    pub guesses: Vec<Span>,
    pub lost_a_key: bool,
}

impl FixedKeys {
    pub fn new(name: &'static str, keys: &'static [&'static str], owner: &str) -> FixedKeys {
        let mut all = NARROWED.iter();
        let narrowed = all.find(|it| it.declaration == name && it.owner == owner);
        FixedKeys {
            name: narrowed.map_or(name, |narrowed| narrowed.name),
            keys,
            narrowed,
        }
    }

    fn keys(&self) -> impl Iterator<Item = &'static str> {
        let without = self.narrowed.map_or(&[][..], |narrowed| narrowed.without);
        self.keys
            .iter()
            .copied()
            .filter(|key| !without.contains(key))
    }

    fn takes(&self, pair: &Pair) -> bool {
        self.keys().any(|key| key == pair.key)
    }

    fn noun(&self) -> String {
        match self.name {
            "WorldFile" => "a world file".to_owned(),
            "Method" if self.narrowed.is_none() => "a function".to_owned(),
            "Entity" => "an entity".to_owned(),
            "Enum" => "an enum".to_owned(),
            "EnumValue" => "an enum's value".to_owned(),
            "DataTable" => "a table".to_owned(),
            "Edits" => "an `add` or a `remove`".to_owned(),
            "ScalesTime" => "a `scales_time`".to_owned(),
            name => format!("a {}", name.to_lowercase()),
        }
    }

    /// The help that names every key.
    pub fn listed(&self) -> String {
        let keys: Vec<_> = self.keys().collect();
        format!("{} takes the keys `{}`", self.noun(), keys.join("`, `"))
    }

    /// Whether a field's table is a map or a record, written as if it could be the short form.
    pub fn is_meant_as_default(&self, pairs: &[Pair]) -> bool {
        let guess = |pair: &Pair| nearest(&pair.key, self.keys());
        let is_telling = |pair: &Pair| {
            self.takes(pair) || matches!(guess(pair), Some("type" | "default" | "formula"))
        };
        self.name == "Field"
            && !pairs.iter().any(is_telling)
            && pairs.iter().any(|pair| guess(pair).is_none())
    }

    /// Reports each unknown key, and renames it to its nearest key or leaves it out.
    pub fn mend(&self, pairs: &mut Vec<Pair>, problems: &mut Vec<Problem>) -> Mended {
        let mut mended = Mended::default();
        if pairs.iter().all(|pair| self.takes(pair)) {
            return mended;
        }
        let unknown: Vec<_> = pairs.extract_if(.., |pair| !self.takes(pair)).collect();
        let mut merged = Vec::new();
        for mut pair in unknown {
            let advice = self.advice(&pair.key);
            let guess = nearest(&pair.key, self.keys()).filter(|_| advice.is_none());
            let help = advice.map(str::to_owned);
            let help = help.or_else(|| self.field_advice(&pair));
            let message = format!("unknown key `{}` in {}", pair.key, self.noun());
            problems
                .push_mut(Problem::new(Code::UnknownKey, pair.span, message))
                .help(help.unwrap_or_else(|| self.listed()))
                .suggest(guess);
            let Some(guess) = guess else {
                mended.lost_a_key = true;
                if advice.is_none() && stand_in_as_field(pair, pairs) {
                    merged.push("fields");
                }
                continue;
            };
            match pairs.iter_mut().find(|known| known.key == guess) {
                None => {
                    pair.key = guess.into();
                    mended.guesses.push(pair.span);
                    pairs.push(pair);
                }
                // `[component.a]` beside `[components.b]` still declares `a`.
                Some(known) => match (&mut known.value.kind, pair.value.kind) {
                    (Kind::Table(entries), Kind::Table(more)) => {
                        entries.extend(more);
                        merged.push(guess);
                    }
                    _ => mended.lost_a_key = true,
                },
            }
        }
        for pair in pairs.iter_mut().filter(|pair| merged.contains(&&*pair.key)) {
            restore_table(pair);
        }
        mended
    }

    /// Help for a number or a flag that is written beside `fields` rather than in it.
    fn field_advice(&self, pair: &Pair) -> Option<String> {
        let is_value = matches!(
            pair.value.kind,
            Kind::Bool(_) | Kind::Int(_) | Kind::Float(_)
        );
        (is_value && self.keys.contains(&"fields"))
            .then(|| format!("if `{}` is a field, put it under `fields`", pair.key))
    }

    /// Help for a key that belongs to a neighbouring kind of declaration.
    fn advice(&self, key: &str) -> Option<&'static str> {
        match (self.name, key, self.narrowed) {
            (_, _, Some(narrowed)) if narrowed.without.contains(&key) => Some(narrowed.help),
            ("WorldFile", "change" | "add" | "remove", _) => {
                Some("only a mod's files have edits, and a mod is loaded apart from its world")
            }
            ("WorldFile", "mod", _) => Some("a mod is loaded apart from its world, not included"),
            ("Component", "enter", _) => Some("a component has `on_attach`; states have `enter`"),
            ("Component", "exit", _) => Some("a component has `on_detach`; states have `exit`"),
            ("Handler", "target" | "next", _) => Some("the state to go to is `to`"),
            ("Handler", "guard" | "when" | "cond" | "condition", _) => {
                Some("the condition is `if`")
            }
            ("Handler", "action" | "actions" | "run", _) => Some("the actions are `do`"),
            ("Entity", "prefab" | "inherits" | "base", _) => Some("prefabs are named in `extends`"),
            _ => None,
        }
    }
}

/// Drops the keys that are `None`, but for a field's `default` or a modifier's `set` that no other
/// key rules out. Those may mean a value.
pub(super) fn leave_out_nones(pairs: &mut Vec<Pair>) {
    if !pairs.iter().any(|pair| pair.value.is_none()) {
        return;
    }
    let has_any = |keys: &[&str]| {
        let mut written = pairs.iter().filter(|pair| keys.contains(&&*pair.key));
        written.any(|pair| !matches!(pair.value.kind, Kind::None | Kind::Bool(false)))
    };
    let may_default = !has_any(&["required", "formula"]);
    let may_set = !has_any(&["add", "percent", "times"]);
    pairs.retain(|pair| match &*pair.key {
        _ if !pair.value.is_none() => true,
        "default" => may_default,
        "set" => may_set,
        _ => false,
    });
}

/// Adds an unknown key to the `fields` beside it, if there are any, as a field of no known type.
fn stand_in_as_field<'a>(mut stray: Pair<'a>, known: &mut [Pair<'a>]) -> bool {
    let fields = known.iter_mut().find(|pair| pair.key == "fields");
    match fields.map(|pair| &mut pair.value.kind) {
        Some(Kind::Table(fields)) if !fields.is_empty() => {
            stray.value = Node::new(stray.span, Kind::Broken);
            fields.push(stray);
            true
        }
        _ => false,
    }
}

/// Puts a merged table back in written order, with no key twice.
fn restore_table(table: &mut Pair) {
    if let Kind::Table(entries) = &mut table.value.kind {
        let mut seen = HashSet::new();
        entries.retain(|entry| seen.insert(entry.key.clone()));
        entries.sort_by_key(|entry| entry.span);
    }
}
