//! The first file of a mod, fitted to its world.

use std::path::{Component, Path};

use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

use crate::cli::roots::real;
use crate::program::Program;
use crate::value::Value;

const MOD: &str = include_str!("mod.toml");

/// `None` if the way from the folder to the world's root file cannot be written as text.
pub(super) fn text(name: &str, folder: &Path, root: &Path, program: &Program) -> Option<String> {
    let quoted = |text| TomlStringBuilder::new(text).as_basic().to_toml_value();
    let base = way(&real(folder), &real(root))?;
    // The base goes in last, as only a path can hold braces.
    let text = MOD
        .replace("{stem}", &stem(name, program))
        .replace("{name}", &quoted(name))
        .replace("{example}", &example(program))
        .replace("{base}", &quoted(&base));
    Some(text)
}

/// The path from a folder to a file. It is absolute only if they have no root in common.
fn way(folder: &Path, file: &Path) -> Option<String> {
    let pairs = folder.components().zip(file.components());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return file.to_str().map(str::to_owned);
    }
    let up = folder.components().skip(shared);
    let up = up.map(|_| Component::ParentDir);
    let parts = up.chain(file.components().skip(shared));
    let parts: Option<Vec<&str>> = parts.map(|part| part.as_os_str().to_str()).collect();
    Some(parts?.join("/"))
}

/// How the starter's names begin, so that the world has none of them.
fn stem(name: &str, program: &Program) -> String {
    let name = if name.is_ascii() { name } else { "my_mod" };
    let is_taken = |stem: &str| {
        let start = format!("{stem}_");
        program.sources.files().any(|it| it.text.contains(&start))
    };
    let (mut stem, mut number) = (name.to_owned(), 1);
    while is_taken(&stem) {
        number += 1;
        stem = format!("{name}{number}");
    }
    stem
}

/// A change that the world would take, if it has a number to change.
fn example(program: &Program) -> String {
    let key = |name| TomlKeyBuilder::new(name).as_default().to_toml_key();
    let fields = program.fields.iter();
    let mut plain = fields.filter(|it| it.has_default && it.follows.default.is_none());
    let found = plain.find_map(|field| {
        let owner = key(&program[field.owner.component()?].declared.name);
        let value = match field.default {
            Value::Int(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            _ => return None,
        };
        let name = key(&field.declared.name);
        Some(format!("components.{owner}.fields.{name} = {value}"))
    });
    found.unwrap_or_else(|| "components.health.fields.hp = 20".to_owned())
}
