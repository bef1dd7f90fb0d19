//! Written values, read by the type that is expected. `None` means that a problem is known.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Checker, Namespace};
use crate::diagnostic::{Code, SourceMap, Span, one_of};
use crate::load::{Format, LiteralMap};
use crate::model::{Entry, Raw, Spanned};
use crate::program::{Children, ComponentId, Found};
use crate::value::{DurationError, EntityRef, EnumId, FnRef, Key, Signature, Type, Value};

impl Checker<'_> {
    /// A `fn` value may name a method of `component`.
    pub(super) fn read_value(
        &mut self,
        written: &Spanned<Raw>,
        ty: &Type,
        component: Option<ComponentId>,
    ) -> Option<Value> {
        let (raw, span) = (written.get()?, written.span);
        match (ty, raw) {
            (Type::Unknown, _) => None,
            (Type::Bool, Raw::Bool(flag)) => Some(Value::Bool(*flag)),
            (Type::Int, Raw::Int(number)) => Some(Value::Int(*number)),
            (Type::Float, _) => self.read_float(written).map(Value::Float),
            (Type::Text, Raw::Text(text)) => Some(Value::text(text)),
            (Type::Duration, _) => self.read_duration(written).map(Value::Duration),
            (Type::Vec2, Raw::List(parts)) => self.read_vector(parts, span).map(Value::Vec2),
            (Type::Vec3, Raw::List(parts)) => self.read_vector(parts, span).map(Value::Vec3),
            (Type::Enum(id), Raw::Text(word)) => {
                Some(Value::Enum(*id, self.enum_position(*id, word, span)?))
            }
            (Type::Entity, Raw::Text(path)) if path == "none" => Some(ty.zero()),
            (Type::Entity, Raw::Text(path)) => {
                let found = self.find_entity(path, span)?;
                found.group.member(0).map(Value::Entity)
            }
            (Type::Fn(_), Raw::Text(name)) if name == "none" => Some(ty.zero()),
            (Type::Fn(signature), Raw::Text(name)) => {
                self.read_fn(name, span, signature, component)
            }
            (Type::List(element), Raw::List(_) | Raw::Empty) => {
                let items = raw.as_list()?.iter();
                let values = items.map(|item| self.read_value(item, element, component));
                all(values).map(Value::list)
            }
            (Type::Map(key, element), Raw::Table(_) | Raw::Empty) => {
                self.read_map(raw.as_table()?, key, element, component)
            }
            _ => self.mismatch(ty, raw, span),
        }
    }

    fn mismatch<T>(&mut self, ty: &Type, raw: &Raw, span: Span) -> Option<T> {
        let expected = self.program.type_name(ty);
        let message = format!("expected `{expected}`, found {}", describe(raw));
        let help = match (ty, raw) {
            (Type::Int, Raw::Float(_)) => Some("write a whole number"),
            (Type::Int | Type::Float, Raw::Text(text)) if text.parse::<f64>().is_ok() => {
                Some("write the number without quotes")
            }
            (Type::Bool, _) => Some("write `true` or `false`, without quotes"),
            (Type::Vec2, _) => Some("write it as `[1, 2.5]`"),
            (Type::Vec3, _) => Some("write it as `[1, 2.5, 0]`"),
            (Type::List(_), _) => Some("write the elements between `[` and `]`"),
            (Type::Timer, _) => Some("a timer cannot be written: `schedule` gives one"),
            _ => None,
        };
        self.problems.report(Code::TypeMismatch, span, message).help = help.map(str::to_owned);
        None
    }

    fn refuse<T>(&mut self, span: Span, message: String, help: impl Into<String>) -> Option<T> {
        self.problems
            .report(Code::InvalidValue, span, message)
            .help(help);
        None
    }

    fn read_float(&mut self, written: &Spanned<Raw>) -> Option<f64> {
        match written.get()? {
            Raw::Int(number) => Some(*number as f64),
            Raw::Float(number) if number.is_finite() => Some(*number),
            Raw::Float(number) => {
                let message = format!("`{number}` cannot be stored");
                self.refuse(written.span, message, "write a finite number")
            }
            other => self.mismatch(&Type::Float, other, written.span),
        }
    }

    fn read_vector<const N: usize>(
        &mut self,
        parts: &[Spanned<Raw>],
        span: Span,
    ) -> Option<[f64; N]> {
        if parts.len() != N {
            let message = format!("a `vec{N}` has {N} numbers, not {}", parts.len());
            self.problems.report(Code::TypeMismatch, span, message);
            return None;
        }
        all(parts.iter().map(|part| self.read_float(part)))?
            .try_into()
            .ok()
    }

    pub(super) fn read_duration(&mut self, written: &Spanned<Raw>) -> Option<i64> {
        let span = written.span;
        let text = match written.get()? {
            Raw::Text(text) => text,
            Raw::Int(number) => &number.to_string(),
            Raw::Float(number) => &number.to_string(),
            other => return self.mismatch(&Type::Duration, other, span),
        };
        match self.program.clock.parse(text) {
            Ok(units) => Some(units),
            Err(DurationError::NoUnit) => self.refuse(
                span,
                format!("the duration `{text}` needs a unit"),
                format!("write `\"{text}s\"`, or use `ms`, `min`, `h` or `frames`"),
            ),
            Err(DurationError::Malformed) => self.refuse(
                span,
                format!("`{text}` is not a duration"),
                "write one such as `\"250ms\"`, `\"1.5s\"`, `\"2min\"`, `\"1h\"` or `\"3 frames\"`",
            ),
            Err(DurationError::TooLong) => {
                let longest = self.program.clock.format(i64::MAX);
                let message = format!("the duration `{text}` is too long");
                self.refuse(span, message, format!("the longest is {longest}"))
            }
        }
    }

    fn enum_position(&mut self, id: EnumId, word: &str, span: Span) -> Option<u32> {
        let (name, positions) = (&self.program[id].declared.name, &self.program[id].positions);
        self.mentions.note(Namespace::Values(id), word, span);
        let position = positions.get(word);
        // An enum without values has been reported.
        if position.is_some() || positions.ids().len() == 0 {
            return position;
        }
        let nearest = self.problems.nearest(word, positions.names());
        let message = format!("`{name}` has no value `{word}`");
        self.problems
            .report(Code::InvalidValue, span, message)
            .help(format!("write {}", one_of(positions.names())))
            .suggest(nearest);
        None
    }

    fn read_map(
        &mut self,
        entries: &[Entry<Raw>],
        key: &Type,
        element: &Type,
        component: Option<ComponentId>,
    ) -> Option<Value> {
        let pairs = all(entries.iter().map(|entry| {
            let key = match *key {
                Type::Enum(id) => self
                    .enum_position(id, &entry.name, entry.span)
                    .map(|position| Key::Enum(id, position)),
                _ => Some(Key::Text(entry.name.as_str().into())),
            };
            key.zip(self.read_value(&entry.value, element, component))
        }))?;
        Some(Value::Map(Arc::new(BTreeMap::from_iter(pairs))))
    }

    fn read_fn(
        &mut self,
        name: &str,
        span: Span,
        expected: &Arc<Signature>,
        component: Option<ComponentId>,
    ) -> Option<Value> {
        let program = &self.program;
        let methods = component.map(|id| &program[id].methods);
        let method = methods.and_then(|methods| methods.get(name));
        let Some(id) = method.or(program.names.functions.get(name)) else {
            for owner in [component, None] {
                self.mentions.note(Namespace::of_callee(owner), name, span);
            }
            let doubted = component.is_some_and(|id| self.doubts.components.contains(&id));
            if !doubted && !self.doubts.top_level {
                let scopes = methods.into_iter().chain([&program.names.functions]);
                let known = scopes.flat_map(|names| names.names());
                let noun = component.map_or("function", |_| "method or function");
                let message = format!("unknown {noun} `{name}`");
                self.problems
                    .report_unknown(Code::UnknownFunction, span, message, name, known);
            }
            return None;
        };
        let among = Namespace::of_callee(program[id].component);
        self.mentions.note(among, name, span);
        let actual = program[id].signature();
        if actual == **expected {
            return Some(Value::Fn(FnRef {
                function: Some(id),
                entity: EntityRef::NONE,
            }));
        }
        let mut types = actual.params.iter().chain(&actual.returns);
        if !types.any(|ty| *ty == Type::Unknown) && !self.doubts.functions.contains(&id) {
            let expected = program.type_name(&Type::Fn(expected.clone()));
            let actual = program.type_name(&Type::Fn(actual.into()));
            let message = format!("expected `{expected}`, but `{name}` is `{actual}`");
            self.problems
                .report(Code::TypeMismatch, span, message)
                .related(program[id].declared.span, "declared here");
        }
        None
    }

    /// The single entity that a path names.
    pub(super) fn find_entity(&mut self, path: &str, span: Span) -> Option<Found> {
        let found = self.find_entities(path, span)?;
        if !found.is_list {
            return Some(found);
        }
        let message = format!("`{path}` has a `count`, but one entity is needed");
        self.problems
            .report(Code::AmbiguousName, span, message)
            .help(format!("pick one, such as `{path}[0]`"));
        None
    }

    /// The entity that a path names, or all the instances of a `count`.
    pub(super) fn find_entities(&mut self, path: &str, span: Span) -> Option<Found> {
        let place = |bytes| LiteralMap::new(&self.program.sources, span).span(bytes);
        self.mentions.note_path(&self.program, None, path, place);
        let path = path.strip_prefix('@').unwrap_or(path);
        let found = self.program.find_path(&self.program.entities, path);
        if found.is_none() {
            self.report_unknown_path(path, span);
        }
        found
    }

    /// Reports a path that leads nowhere, unless that may be no mistake.
    fn report_unknown_path(&mut self, path: &str, span: Span) {
        let message = format!("unknown entity `{path}`");
        let program = &self.program;
        let mut siblings: &Children = &program.entities;
        let mut is_partial = self.doubts.top_level;
        let mut start = 0;
        for segment in path.split('/') {
            let name = segment.split('[').next().unwrap_or(segment);
            let (before, after) = (&path[..start], &path[start + name.len()..]);
            let Some(bare) = program.find_path(siblings, name) else {
                if is_partial {
                    return;
                }
                let names = siblings.list.iter().map(|it| it.declared.name.as_str());
                let nearest = self.problems.nearest(name, names);
                let meant = nearest.map(|name| format!("{before}{name}{after}"));
                self.problems
                    .report(Code::UnknownEntity, span, message)
                    .suggest(meant.as_deref());
                return;
            };
            is_partial = self.doubts.templates.contains(&bare.template);
            if program
                .find_path(siblings, segment)
                .is_none_or(|it| it.is_list)
            {
                if !is_partial {
                    self.problems
                        .report(Code::UnknownEntity, span, message)
                        .help(index_help(name, bare));
                }
                return;
            }
            siblings = &program[bare.template].children;
            start += segment.len() + 1;
        }
        self.problems.report(Code::UnknownEntity, span, message);
    }
}

fn index_help(name: &str, bare: Found) -> String {
    match bare.group.count.checked_sub(1) {
        _ if !bare.is_list => format!("`{name}` has no `count`, so it takes no index"),
        Some(last) => format!("its `count` makes `{name}[0]` to `{name}[{last}]`"),
        None => format!("the `count` of `{name}` is 0"),
    }
}

/// Like `collect`, but it goes on after a `None`, so that every item reports its problem.
pub(super) fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    let items: Vec<Option<T>> = items.collect();
    items.into_iter().collect()
}

fn describe(raw: &Raw) -> String {
    match raw {
        Raw::Bool(flag) => format!("`{flag}`"),
        Raw::Int(number) => format!("the number {number}"),
        Raw::Float(number) => format!("the float {number:?}"),
        Raw::Text(_) => "a string".to_owned(),
        Raw::List(_) => "a list".to_owned(),
        Raw::Table(_) => "a table".to_owned(),
        Raw::Empty => "`()`".to_owned(),
    }
}

/// An example for a hint, given in TOML, in the format of the file that the hint is about.
pub(super) fn example(sources: &SourceMap, place: Span, toml: &str) -> String {
    if Format::of(&sources.file(place.file).name) != Some(Format::Ron) {
        return toml.to_owned();
    }
    toml.replace("{ ", "(")
        .replace(" }", ")")
        .replace(" = ", ": ")
}
