//! Written values, read by the type that is expected. `None` means that a problem is known.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Checker, Namespace};
use crate::diagnostic::{Code, SourceMap, Span, one_of};
use crate::load::{Format, LiteralMap};
use crate::model::{Entry, Raw, Spanned};
use crate::program::{Children, ComponentId, Found};
use crate::value::{DurationError, EntityRef, EnumId, FnRef, Key, Signature, Type, Value};

/// A `fn` value may name a method of `component`.
pub(super) fn read_value(
    checker: &mut Checker,
    written: &Spanned<Raw>,
    ty: &Type,
    component: Option<ComponentId>,
) -> Option<Value> {
    let (raw, span) = (written.get()?, written.span);
    match (ty, raw) {
        (Type::Unknown, _) => None,
        (Type::Bool, Raw::Bool(flag)) => Some(Value::Bool(*flag)),
        (Type::Int, Raw::Int(number)) => Some(Value::Int(*number)),
        (Type::Float, _) => read_float(checker, written).map(Value::Float),
        (Type::Text, Raw::Text(text)) => Some(Value::text(text)),
        (Type::Duration, _) => read_duration(checker, written).map(Value::Duration),
        (Type::Vec2, Raw::List(parts)) => read_vector(checker, parts, span).map(Value::Vec2),
        (Type::Vec3, Raw::List(parts)) => read_vector(checker, parts, span).map(Value::Vec3),
        (Type::Enum(id), Raw::Text(word)) => {
            Some(Value::Enum(*id, enum_position(checker, *id, word, span)?))
        }
        (Type::Entity, Raw::Text(path)) if path == "none" => Some(ty.zero()),
        (Type::Entity, Raw::Text(path)) => {
            let found = find_entity(checker, path, span)?;
            found.group.member(0).map(Value::Entity)
        }
        (Type::Fn(_), Raw::Text(name)) if name == "none" => Some(ty.zero()),
        (Type::Fn(signature), Raw::Text(name)) => {
            read_fn(checker, name, span, signature, component)
        }
        (Type::List(element), Raw::List(_) | Raw::Empty) => {
            let items = raw.as_list()?.iter();
            let values = items.map(|item| read_value(checker, item, element, component));
            all(values).map(Value::list)
        }
        (Type::Map(key, element), Raw::Table(_) | Raw::Empty) => {
            read_map(checker, raw.as_table()?, key, element, component)
        }
        _ => mismatch(checker, ty, raw, span),
    }
}

fn mismatch<T>(checker: &mut Checker, ty: &Type, raw: &Raw, span: Span) -> Option<T> {
    let expected = checker.program.type_name(ty);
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
    checker
        .problems
        .report(Code::TypeMismatch, span, message)
        .help = help.map(str::to_owned);
    None
}

fn refuse<T>(
    checker: &mut Checker,
    span: Span,
    message: String,
    help: impl Into<String>,
) -> Option<T> {
    checker
        .problems
        .report(Code::InvalidValue, span, message)
        .help(help);
    None
}

fn read_float(checker: &mut Checker, written: &Spanned<Raw>) -> Option<f64> {
    match written.get()? {
        Raw::Int(number) => Some(*number as f64),
        Raw::Float(number) if number.is_finite() => Some(*number),
        Raw::Float(number) => {
            let message = format!("`{number}` cannot be stored");
            refuse(checker, written.span, message, "write a finite number")
        }
        other => mismatch(checker, &Type::Float, other, written.span),
    }
}

fn read_vector<const N: usize>(
    checker: &mut Checker,
    parts: &[Spanned<Raw>],
    span: Span,
) -> Option<[f64; N]> {
    if parts.len() != N {
        let message = format!("a `vec{N}` has {N} numbers, not {}", parts.len());
        checker.problems.report(Code::TypeMismatch, span, message);
        return None;
    }
    all(parts.iter().map(|part| read_float(checker, part)))?
        .try_into()
        .ok()
}

pub(super) fn read_duration(checker: &mut Checker, written: &Spanned<Raw>) -> Option<i64> {
    let span = written.span;
    let text = match written.get()? {
        Raw::Text(text) => text,
        Raw::Int(number) => &number.to_string(),
        Raw::Float(number) => &number.to_string(),
        other => return mismatch(checker, &Type::Duration, other, span),
    };
    match checker.program.clock.parse(text) {
        Ok(units) => Some(units),
        Err(DurationError::NoUnit) => refuse(
            checker,
            span,
            format!("the duration `{text}` needs a unit"),
            format!("write `\"{text}s\"`, or use `ms`, `min`, `h` or `frames`"),
        ),
        Err(DurationError::Malformed) => refuse(
            checker,
            span,
            format!("`{text}` is not a duration"),
            "write one such as `\"250ms\"`, `\"1.5s\"`, `\"2min\"`, `\"1h\"` or `\"3 frames\"`",
        ),
        Err(DurationError::TooLong) => {
            let longest = checker.program.clock.format(i64::MAX);
            let message = format!("the duration `{text}` is too long");
            refuse(checker, span, message, format!("the longest is {longest}"))
        }
    }
}

fn enum_position(checker: &mut Checker, id: EnumId, word: &str, span: Span) -> Option<u32> {
    let (name, positions) = (
        &checker.program[id].declared.name,
        &checker.program[id].positions,
    );
    checker.mentions.note(Namespace::Values(id), word, span);
    let position = positions.get(word);
    // An enum without values has been reported.
    if position.is_some() || positions.ids().len() == 0 {
        return position;
    }
    let nearest = checker.problems.nearest(word, positions.names());
    let message = format!("`{name}` has no value `{word}`");
    checker
        .problems
        .report(Code::InvalidValue, span, message)
        .help(format!("write {}", one_of(positions.names())))
        .suggest(nearest);
    None
}

fn read_map(
    checker: &mut Checker,
    entries: &[Entry<Raw>],
    key: &Type,
    element: &Type,
    component: Option<ComponentId>,
) -> Option<Value> {
    let pairs = all(entries.iter().map(|entry| {
        let key = match *key {
            Type::Enum(id) => enum_position(checker, id, &entry.name, entry.span)
                .map(|position| Key::Enum(id, position)),
            _ => Some(Key::Text(entry.name.as_str().into())),
        };
        key.zip(read_value(checker, &entry.value, element, component))
    }))?;
    Some(Value::Map(Arc::new(BTreeMap::from_iter(pairs))))
}

fn read_fn(
    checker: &mut Checker,
    name: &str,
    span: Span,
    expected: &Arc<Signature>,
    component: Option<ComponentId>,
) -> Option<Value> {
    let program = &checker.program;
    let methods = component.map(|id| &program[id].methods);
    let method = methods.and_then(|methods| methods.get(name));
    let Some(id) = method.or(program.names.functions.get(name)) else {
        for owner in [component, None] {
            checker
                .mentions
                .note(Namespace::of_callee(owner), name, span);
        }
        let doubted = component.is_some_and(|id| checker.doubts.components.contains(&id));
        if !doubted && !checker.doubts.top_level {
            let scopes = methods.into_iter().chain([&program.names.functions]);
            let known = scopes.flat_map(|names| names.names());
            let noun = component.map_or("function", |_| "method or function");
            let message = format!("unknown {noun} `{name}`");
            checker
                .problems
                .report_unknown(Code::UnknownFunction, span, message, name, known);
        }
        return None;
    };
    let among = Namespace::of_callee(program[id].component);
    checker.mentions.note(among, name, span);
    let actual = program[id].signature();
    if actual == **expected {
        return Some(Value::Fn(FnRef {
            function: Some(id),
            entity: EntityRef::NONE,
        }));
    }
    let mut types = actual.params.iter().chain(&actual.returns);
    if !types.any(|ty| *ty == Type::Unknown) && !checker.doubts.functions.contains(&id) {
        let expected = program.type_name(&Type::Fn(expected.clone()));
        let actual = program.type_name(&Type::Fn(actual.into()));
        let message = format!("expected `{expected}`, but `{name}` is `{actual}`");
        checker
            .problems
            .report(Code::TypeMismatch, span, message)
            .related(program[id].declared.span, "declared here");
    }
    None
}

/// The single entity that a path names.
pub(super) fn find_entity(checker: &mut Checker, path: &str, span: Span) -> Option<Found> {
    let found = find_entities(checker, path, span)?;
    if !found.is_list {
        return Some(found);
    }
    let message = format!("`{path}` has a `count`, but one entity is needed");
    checker
        .problems
        .report(Code::AmbiguousName, span, message)
        .help(format!("pick one, such as `{path}[0]`"));
    None
}

/// The entity that a path names, or all the instances of a `count`.
pub(super) fn find_entities(checker: &mut Checker, path: &str, span: Span) -> Option<Found> {
    let place = |bytes| LiteralMap::new(&checker.program.sources, span).span(bytes);
    checker
        .mentions
        .note_path(&checker.program, None, path, place);
    let path = path.strip_prefix('@').unwrap_or(path);
    let found = checker.program.find_path(&checker.program.entities, path);
    if found.is_none() {
        report_unknown_path(checker, path, span);
    }
    found
}

/// Reports a path that leads nowhere, unless that may be no mistake.
fn report_unknown_path(checker: &mut Checker, path: &str, span: Span) {
    let message = format!("unknown entity `{path}`");
    let program = &checker.program;
    let mut siblings: &Children = &program.entities;
    let mut is_partial = checker.doubts.top_level;
    let mut start = 0;
    for segment in path.split('/') {
        let name = segment.split('[').next().unwrap_or(segment);
        let (before, after) = (&path[..start], &path[start + name.len()..]);
        let Some(bare) = program.find_path(siblings, name) else {
            if is_partial {
                return;
            }
            let names = siblings.list.iter().map(|it| it.declared.name.as_str());
            let nearest = checker.problems.nearest(name, names);
            let meant = nearest.map(|name| format!("{before}{name}{after}"));
            checker
                .problems
                .report(Code::UnknownEntity, span, message)
                .suggest(meant.as_deref());
            return;
        };
        is_partial = checker.doubts.templates.contains(&bare.template);
        if program
            .find_path(siblings, segment)
            .is_none_or(|it| it.is_list)
        {
            if !is_partial {
                checker
                    .problems
                    .report(Code::UnknownEntity, span, message)
                    .help(index_help(name, bare));
            }
            return;
        }
        siblings = &program[bare.template].children;
        start += segment.len() + 1;
    }
    checker.problems.report(Code::UnknownEntity, span, message);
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
