//! Random worlds and mods. Each edit of a mod is also made by hand, in a plain tree of the world.

mod behaviour;
mod declarations;
mod entries;
mod tree;
mod writing;

use std::collections::BTreeSet;

use ordered_json::{Value, json};
use worldloom::{Diagnostics, Files, Loader, World};

use crate::support::dice::Dice;
use tree::{Path, path};

/// The part of a mod's file that an edit is in, in the order that they apply. Declarations have no key.
const VERBS: [&str; 4] = ["", "remove", "change", "add"];

/// A verb, a name for messages, and what makes such an edit by hand and gives it as a mod has it.
type Kind = (&'static str, &'static str, fn(&mut Author) -> Option<Edit>);

fn kinds() -> impl Iterator<Item = &'static Kind> {
    [declarations::KINDS, behaviour::KINDS, entries::KINDS]
        .into_iter()
        .flatten()
}

struct Edit {
    at: Path,
    value: Value,
    /// What two mods cannot both touch, if their order is not to matter.
    touches: Path,
}

impl Edit {
    fn new(at: Path, value: Value) -> Edit {
        let touches = at.clone();
        Edit { at, value, touches }
    }

    /// It puts a key last in a table whose order counts.
    fn appended(table: Path, key: &str, value: Value) -> Edit {
        Edit {
            at: table.key(key),
            value,
            touches: table,
        }
    }
}

/// The trees of a mod's files in reading order, so that the root is last.
#[derive(Clone)]
pub struct Mod {
    pub name: String,
    pub files: Vec<Value>,
    touches: Vec<Path>,
}

pub struct Author {
    pub dice: Dice,
    /// The world with all edits so far, in long forms.
    pub world: Value,
    /// The kinds of edit that mods have made.
    pub used: BTreeSet<[&'static str; 2]>,
    /// A mod may add a block to a hook that has one, which no edit by hand does exactly.
    adds_blocks: bool,
    /// Components that an entry has been given. No second entry is.
    worn: BTreeSet<String>,
    numbers: usize,
}

impl Author {
    pub fn new(seed: u64) -> Author {
        let start = include_str!("start.toml");
        let mut author = Author {
            dice: Dice::new(seed),
            world: toml::from_str(start).unwrap(),
            used: BTreeSet::new(),
            adds_blocks: false,
            worn: BTreeSet::new(),
            numbers: 100,
        };
        author.write_mod("history", None);
        author.used.clear();
        author.adds_blocks = author.dice.one_in(3);
        author
    }

    pub fn unused_kinds(used: &BTreeSet<[&str; 2]>) -> Vec<[&'static str; 2]> {
        let all = kinds().map(|&(verb, name, _)| [verb, name]);
        all.filter(|kind| !used.contains(kind)).collect()
    }

    /// One that touches nothing that `apart_from` does.
    pub fn write_mod(&mut self, name: &str, apart_from: Option<&Mod>) -> Mod {
        let avoided = apart_from.map_or(&[][..], |other| &other.touches);
        let (mut files, mut touches) = (Vec::new(), Vec::new());
        for _ in 0..=self.dice.below(2) {
            let mut file = json!({});
            for verb in VERBS {
                for edit in self.edits(verb, avoided) {
                    Path([path(verb).0, edit.at.0].concat()).set(&mut file, edit.value);
                    touches.push(edit.touches);
                }
            }
            files.push(file);
        }
        files.last_mut().unwrap()["mod"] = json!(name);
        Mod {
            name: name.to_owned(),
            files,
            touches,
        }
    }

    /// Edits that fit in one tree, and after each of which the world still loads.
    fn edits(&mut self, verb: &str, avoided: &[Path]) -> Vec<Edit> {
        let kinds: Vec<&Kind> = kinds().filter(|kind| kind.0 == verb).collect();
        let mut edits: Vec<Edit> = Vec::new();
        for _ in 0..self.dice.below(kinds.len() / 2 + 2) {
            let &(verb, name, make) = self.dice.pick(&kinds);
            let before = self.world.clone();
            let edit = make(self).filter(|edit| {
                !edits.iter().any(|other| other.at.overlaps(&edit.at))
                    && !avoided.iter().any(|other| other.overlaps(&edit.touches))
                    && self.still_loads()
            });
            match edit {
                Some(edit) => {
                    self.used.insert([verb, name]);
                    edits.push(edit);
                }
                None => self.world = before,
            }
        }
        edits
    }

    /// JSON is RON too.
    fn still_loads(&self) -> bool {
        let files = Files::new().with("world.ron", self.world.to_string());
        World::load_from(&files, "world.ron").is_ok()
    }

    /// Whether some hook has what a mod added as a block of its own.
    pub fn has_added_blocks(&self) -> bool {
        self.world.to_string().contains(behaviour::BLOCK)
    }

    /// One that has not been given before.
    fn number(&mut self) -> usize {
        self.numbers += 1;
        self.numbers
    }

    fn name(&mut self, stem: &str) -> String {
        format!("{stem}{}", self.number())
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.dice.pick(choices))
    }

    fn key_of(&mut self, table: &Path) -> Option<String> {
        self.one_of(&table.keys(&self.world))
    }

    fn member_of(&mut self, table: &Path) -> Option<Path> {
        Some(table.key(&self.key_of(table)?))
    }

    /// Writes a value, which a mod writes in the same place.
    fn set(&mut self, at: Path, value: Value) -> Option<Edit> {
        at.set(&mut self.world, value.clone());
        Some(Edit::new(at, value))
    }

    /// The same, for a new key of a table whose order counts.
    fn append(&mut self, table: Path, key: &str, value: Value) -> Option<Edit> {
        table.key(key).set(&mut self.world, value.clone());
        Some(Edit::appended(table, key, value))
    }

    fn push(&mut self, list: Path, element: Value) -> Option<Edit> {
        list.push(&mut self.world, element.clone());
        Some(Edit::new(list, json!([element])))
    }

    fn delete(&mut self, table: Path, key: &str) -> Option<Edit> {
        let touches = table.key(key);
        table.delete(&mut self.world, key).then(|| Edit {
            at: table,
            value: json!([key]),
            touches,
        })
    }

    fn delete_any(&mut self, table: Path) -> Option<Edit> {
        let key = self.key_of(&table)?;
        self.delete(table, &key)
    }

    fn discard_any(&mut self, list: Path) -> Option<Edit> {
        let element = self.one_of(&list.elements(&self.world))?;
        list.discard(&mut self.world, &element);
        Some(Edit::new(list, json!([element])))
    }
}

/// The files of a world and its mods.
#[derive(Clone)]
pub struct Written {
    /// Each with its path. The first is the world.
    pub texts: Vec<(String, String)>,
    /// The root file of each mod.
    pub roots: Vec<String>,
}

impl Written {
    pub fn new(world: &Value, mods: &[Mod], dice: &mut Dice) -> Written {
        let (extension, text) = writing::write(world, dice);
        let mut texts = vec![(format!("game/world.{extension}"), text)];
        let mut roots = Vec::new();
        for Mod { name, files, .. } in mods {
            let mut included = Vec::new();
            for (position, file) in files.iter().enumerate() {
                let mut file = file.clone();
                if position + 1 == files.len() && position > 0 {
                    file["include"] = json!(included);
                }
                let (extension, text) = writing::write(&file, dice);
                included.push(format!("file{position}.{extension}"));
                texts.push((format!("mods/{name}/file{position}.{extension}"), text));
            }
            roots.push(texts.last().unwrap().0.clone());
        }
        Written { texts, roots }
    }

    pub fn load(&self) -> Result<World, Diagnostics> {
        let add = |files: Files, (path, text): &(String, String)| files.with(path, text.clone());
        let files = self.texts.iter().fold(Files::new(), add);
        let mut loader = Loader::from_source(&files, &self.texts[0].0);
        for root in &self.roots {
            loader = loader.mods_from(&files, root);
        }
        loader.load()
    }
}

impl std::fmt::Display for Written {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut texts = self.texts.iter();
        texts.try_for_each(|(path, text)| writeln!(f, "==> {path}\n{text}\n"))
    }
}
