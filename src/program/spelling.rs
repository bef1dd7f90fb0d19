//! The values of a world's files, spelt for a reader.

use super::{BlockId, Program};
use crate::load::{self, Format, Kind};
use crate::value::{EntityRef, Value};

impl Program {
    /// A value as an action would spell it, but for names, which get no quotes.
    ///
    /// It is cut after `limit` letters: a value that shares its parts can be of any length.
    pub fn spell(&self, value: &Value, limit: usize) -> String {
        let mut speller = Speller {
            program: self,
            text: String::new(),
            room: limit,
        };
        if speller.value(value).is_none() {
            speller.text.push('…');
        }
        speller.text
    }

    /// What a block says, without the quotes and escapes of its string or a leading `=`.
    pub fn source_of(&self, block: BlockId) -> String {
        let span = self[block].span;
        let written = self.sources.text(span);
        let format = Format::of(&self.sources.file(span.file).name).unwrap_or(Format::Toml);
        let file = match format {
            Format::Toml => format!("it = {written}"),
            Format::Ron => format!("(it: {written})"),
        };
        let parsed = load::parse(&file, span.file, format, 4).ok();
        let pair = parsed.as_ref().and_then(|it| it.root.pair("it"));
        match pair.map(|pair| &pair.value.kind) {
            Some(Kind::Text(text)) => text.strip_prefix('=').unwrap_or(text).trim().to_owned(),
            _ => written.to_owned(),
        }
    }

    /// The same on one line.
    pub fn line_of(&self, block: BlockId) -> String {
        let source = self.source_of(block);
        let lines = source.lines().map(str::trim).filter(|it| !it.is_empty());
        lines.collect::<Vec<&str>>().join(" ")
    }

    /// The full name of the declared entity at a position.
    pub fn declared_name(&self, position: u32) -> String {
        let mut name = String::new();
        self.append_path(&mut name, &self.entities, position);
        name
    }
}

/// Each of its methods gives `None` once the room is used up.
struct Speller<'a> {
    program: &'a Program,
    text: String,
    room: usize,
}

impl Speller<'_> {
    fn write(&mut self, text: &str) -> Option<()> {
        for letter in text.chars() {
            self.room = self.room.checked_sub(1)?;
            self.text.push(letter);
        }
        Some(())
    }

    fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Option<()>,
    ) -> Option<()> {
        self.write(open)?;
        for (at, item) in items.enumerate() {
            self.write(if at > 0 { ", " } else { "" })?;
            write(self, item)?;
        }
        self.write(close)
    }

    fn value(&mut self, value: &Value) -> Option<()> {
        let program = self.program;
        match value {
            Value::Bool(flag) => self.write(&flag.to_string()),
            Value::Int(number) => self.write(&number.to_string()),
            Value::Float(number) => self.write(&format!("{number:?}")),
            Value::Duration(units) => self.write(&program.clock.format(*units)),
            Value::Vec2([x, y]) => self.write(&format!("vec2({x:?}, {y:?})")),
            Value::Vec3([x, y, z]) => self.write(&format!("vec3({x:?}, {y:?}, {z:?})")),
            Value::Enum(id, at) => self.write(&program[*id].values[*at as usize].name),
            Value::Entity(entity) if let Some(path) = entity.as_relative() => {
                self.write(&program[path].written)
            }
            Value::Entity(entity) if *entity != EntityRef::NONE => {
                self.write(&format!("@{}", program.declared_name(entity.slot())))
            }
            Value::Fn(named) if let Some(id) = named.function => {
                self.write(&program.function_name(id))
            }
            Value::Entity(_) | Value::Timer(_) | Value::Fn(_) => self.write("none"),
            Value::Text(text) => {
                let shown: String = text.chars().take(self.room).collect();
                self.write(&format!("{shown:?}"))
            }
            Value::List(list) => self.list(["[", "]"], list.iter(), Self::value),
            Value::Record(id, values) => {
                self.write(&program[*id].declared.name)?;
                let fields = program[*id].fields.names().zip(values.iter());
                self.list(["(", ")"], fields, |speller, (name, value)| {
                    speller.write(name)?;
                    speller.write(": ")?;
                    speller.value(value)
                })
            }
            Value::Map(map) => self.list(["{", "}"], map.iter(), |speller, (key, value)| {
                speller.value(&key.to_value())?;
                speller.write(": ")?;
                speller.value(value)
            }),
        }
    }
}
