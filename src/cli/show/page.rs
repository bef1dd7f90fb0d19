//! The lines that `show` prints, and the parts that all its subjects share.

use super::deeds::Deeds;
use super::origins::Origins;
use crate::diagnostic::Span;
use crate::program::{Declared, Field, Program, Verb};
use crate::value::Value;

/// A longer value pushes its own origin aside, and not those of the other fields.
pub(super) const WIDEST_COLUMN: usize = 40;
const WIDEST_EDIT: usize = 70;
/// How many letters of one value are shown.
const LONGEST_VALUE: usize = 100_000;

pub(super) struct Page<'a> {
    pub program: &'a Program,
    pub origins: Origins<'a>,
    deeds: Deeds<'a>,
    pub lines: Vec<String>,
}

/// A field's value, and how it came to be.
pub(super) struct Traced<'a> {
    pub field: &'a Field,
    /// `None` if it has yet to be given one.
    pub value: Option<&'a Value>,
    /// Where it was last written whole. Without that it starts from the default.
    pub source: Option<Span>,
    /// What was then laid over it, in order.
    pub changes: Vec<Span>,
}

impl<'a> Page<'a> {
    pub fn new(program: &'a Program, origins: Origins<'a>) -> Page<'a> {
        Page {
            program,
            origins,
            deeds: Deeds::new(program),
            lines: Vec::new(),
        }
    }

    pub fn heading(&mut self, noun: &str, name: &str, declared: &Declared) {
        if !self.lines.is_empty() {
            self.lines.push(String::new());
        }
        let place = self.origins.line(declared.span);
        self.lines.push(format!("{noun} {name} ({place})"));
        let doc = declared.doc.iter().flat_map(|doc| doc.lines());
        self.lines.extend(doc.map(|line| format!("  # {line}")));
    }

    pub fn list(&mut self, label: &str, items: impl IntoIterator<Item = String>) {
        let items: Vec<String> = items.into_iter().collect();
        if !items.is_empty() {
            self.lines.push(format!("  {label}: {}", items.join(", ")));
        }
    }

    /// The edits that mods made within some paths, of those that `is_wanted` by their further keys.
    pub fn edits(&mut self, paths: &[String], is_wanted: impl Fn(&[&str], Verb) -> bool) {
        let deeds = self.deeds.within(paths, is_wanted);
        if !deeds.is_empty() {
            self.lines.push("  edits by mods:".to_owned());
        }
        let rows = deeds.iter().map(|deed| {
            let edit = format!("{} {}", deed.verb.word(), deed.path);
            (edit, self.origins.line(deed.span))
        });
        self.columns("    ", rows.collect(), WIDEST_EDIT);
    }

    /// `hp = 10`, and where that comes from. A mod may have `replaced` its default.
    fn first_row(&mut self, traced: &Traced, replaced: Option<Span>) -> (String, String) {
        let (program, field) = (self.program, traced.field);
        let (name, follows) = (&field.declared.name, field.follows);
        let default = follows.default.filter(|_| traced.source.is_none());
        if let Some(block) = follows.formula.or(default) {
            let noun = follows.formula.map_or("following default", |_| "formula");
            let origin = format!("{noun}, {}", self.origins.line(program[block].span));
            return (format!("{name} = {}", program.line_of(block)), origin);
        }
        let spelt = traced.value.map(|it| program.spell(it, LONGEST_VALUE));
        let declared = self.origins.line(replaced.unwrap_or(field.declared.span));
        let origin = match traced.source {
            Some(span) => self.origins.source(span),
            None if spelt.is_none() => format!("needs a value, {declared}"),
            None if field.required => format!("required, {declared}"),
            None => format!("default, {declared}"),
        };
        (
            format!("{name} = {}", spelt.as_deref().unwrap_or("?")),
            origin,
        )
    }

    /// Each value with its origins beside it.
    pub fn values(&mut self, indent: &str, values: &[Traced]) {
        let mut rows = Vec::new();
        for traced in values {
            let (replaced, edits) = self.deeds.of_default(self.program, traced.field);
            rows.push(self.first_row(traced, replaced));
            for deed in edits.iter().filter(|_| traced.source.is_none()) {
                let (verb, line) = (deed.verb.word(), self.origins.line(deed.span));
                rows.push((String::new(), format!("then `{verb}` in {line}")));
            }
            for &span in &traced.changes {
                rows.push((String::new(), self.origins.change(span)));
            }
            let follows = traced.field.follows;
            for (words, bound) in [("at least", follows.min), ("at most", follows.max)] {
                if let Some(block) = bound {
                    let line = self.origins.line(self.program[block].span);
                    let bound = format!("  {words} {}", self.program.line_of(block));
                    rows.push((bound, format!("moving bound, {line}")));
                }
            }
        }
        self.columns(indent, rows, WIDEST_COLUMN);
    }

    fn columns(&mut self, indent: &str, rows: Vec<(String, String)>, widest: usize) {
        let widths = rows.iter().map(|row| row.0.chars().count());
        let width = widths.max().unwrap_or(0).min(widest);
        for (value, origin) in rows {
            self.lines.push(format!("{indent}{value:width$}  {origin}"));
        }
    }
}
