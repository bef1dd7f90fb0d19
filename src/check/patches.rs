//! Values that build on another: some fields of a record, and the `add` and `remove` of a list or a map.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::values::{self, Setting};
use super::{Checker, fields, given, paths};
use crate::diagnostic::{Code, Problem, Span, one_of};
use crate::model::{Entry, Raw, Spanned, Verb};
use crate::program::{FieldId, Observed, Owner, Program, types};
use crate::value::{Key, RecordId, Type, Value};

/// How many elements are searched for the nearest name.
const MOST_CANDIDATES: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edit {
    Remove,
    Add,
}

#[derive(Clone, Debug)]
pub(super) enum Patch {
    /// It had an error, or waits for a constant.
    Broken,
    Set(Value),
    Fields(RecordId, Vec<(FieldId, Patch)>, Span),
    Append(Value, Span),
    /// Each takes out every element that it matches.
    RemoveElements(Vec<(Patch, Span)>),
    AddEntries(Vec<(Key, Value, Span)>),
    RemoveKeys(Vec<(Key, Span)>),
    /// Each is for an entry that has to be there.
    Entries(Vec<(Key, Patch, Span)>),
    /// As `Set`, where nothing may be written yet.
    Fill(Value, Span),
}

impl Patch {
    /// Whether it is a value of its own, and not laid over another.
    pub fn replaces(&self) -> bool {
        matches!(self, Patch::Set(_) | Patch::Fill(..))
    }

    /// Makes it fit to be applied again, over other bases than the one that it was judged by.
    pub fn stop_judging(&mut self) {
        match self {
            Patch::Fill(value, _) => *self = Patch::Set(std::mem::take(value)),
            Patch::Fields(_, patches, _) => patches.iter_mut().for_each(|it| it.1.stop_judging()),
            _ => {}
        }
    }
}

/// Reads a value of a type. One for a record may leave fields out.
pub(super) fn read<'a>(
    checker: &mut Checker<'a>,
    written: &'a Spanned<Raw>,
    ty: &Type,
    setting: Setting,
) -> Patch {
    match (ty, written.get().and_then(Raw::as_table)) {
        (&Type::Record(id), Some(entries)) => read_fields(
            checker,
            id,
            (entries, written.span),
            |checker, field, entry| read_for(checker, field, &entry.value, setting),
        ),
        _ => values::read_value(checker, written, ty, setting).map_or(Patch::Broken, Patch::Set),
    }
}

/// The same for a field, whose range it must keep.
pub(super) fn read_for<'a>(
    checker: &mut Checker<'a>,
    id: FieldId,
    written: &'a Spanned<Raw>,
    setting: Setting,
) -> Patch {
    let patch = read(checker, written, &checker.program[id].ty.clone(), setting);
    if let Patch::Set(value) = &patch
        && checker.settling.need(id, 0)
        && let Some(message) = fields::range_fault(checker, id, value)
    {
        checker
            .problems
            .report(Code::OutOfRange, written.span, message)
            .related(
                checker.program[id].declared.span,
                "its range is declared here",
            );
    }
    patch
}

fn read_fields<'a>(
    checker: &mut Checker<'a>,
    id: RecordId,
    (entries, span): (&'a [Entry<Raw>], Span),
    read: impl Fn(&mut Checker<'a>, FieldId, &'a Entry<Raw>) -> Patch,
) -> Patch {
    checker.mentions.note_struct(&checker.program, id, span);
    let patches = values::all(entries.iter().filter_map(|entry| {
        match given::find_field(checker, Owner::Record(id), &entry.name, entry.span).exact() {
            Some(field) if values::leaves_out(&checker.program, entry, field) => None,
            field => Some(field.map(|field| (field, read(checker, field, entry)))),
        }
    }));
    patches.map_or(Patch::Broken, |patches| Patch::Fields(id, patches, span))
}

/// Reads what stands at a field's name under `add` or `remove`.
pub(super) fn read_edit<'a>(
    checker: &mut Checker<'a>,
    edit: Edit,
    ty: &Type,
    entry: &'a Entry<Raw>,
    setting: Setting,
) -> Patch {
    let written = &entry.value;
    let Some(raw) = written.get() else {
        return Patch::Broken;
    };
    let patch = match (edit, ty, raw.as_list(), raw.as_table()) {
        (_, Type::Unknown, ..) => None,
        (_, &Type::Record(record), _, Some(entries)) => Some(read_fields(
            checker,
            record,
            (entries, written.span),
            |checker, field, entry| {
                let ty = checker.program[field].ty.clone();
                read_edit(checker, edit, &ty, entry, setting)
            },
        )),
        (Edit::Add, Type::List(_), ..) => values::read_value(checker, written, ty, setting)
            .map(|it| Patch::Append(it, written.span)),
        (Edit::Add, Type::Map(key, element), _, Some(entries)) => {
            values::read_entries(checker, entries, [key, element], setting).map(Patch::AddEntries)
        }
        (Edit::Remove, Type::List(element), Some(items), _) => {
            let patterns = items
                .iter()
                .map(|item| (read(checker, item, element, setting), item.span));
            Some(Patch::RemoveElements(patterns.collect()))
        }
        (Edit::Remove, Type::Map(key, _), Some(items), _) => {
            let key = |item: &'a Spanned<Raw>| {
                let value = values::read_value(checker, item, key, Setting::default())?;
                Some((Key::of(&value)?, item.span))
            };
            values::all(items.iter().map(key)).map(Patch::RemoveKeys)
        }
        _ => {
            report_misfit(checker, edit, ty, entry);
            None
        }
    };
    patch.unwrap_or(Patch::Broken)
}

/// Reads what a mod has at a field's name.
pub(super) fn read_amendment<'a>(
    checker: &mut Checker<'a>,
    verb: Verb,
    id: FieldId,
    entry: &'a Entry<Raw>,
    setting: Setting,
) -> Patch {
    let ty = checker.program[id].ty.clone();
    let whole = |checker: &mut Checker<'a>| read_for(checker, id, &entry.value, setting);
    match verb {
        Verb::Declare => whole(checker),
        _ => {
            read_parts(checker, verb, &ty, entry, setting).unwrap_or_else(|| match whole(checker) {
                Patch::Set(value) if verb == Verb::Add => Patch::Fill(value, entry.value.span),
                patch => patch,
            })
        }
    }
}

/// The same for a value of a type, unless it stands for the whole of that value.
fn read_parts<'a>(
    checker: &mut Checker<'a>,
    verb: Verb,
    ty: &Type,
    entry: &'a Entry<Raw>,
    setting: Setting,
) -> Option<Patch> {
    Some(
        match (verb, ty, entry.value.get().and_then(Raw::as_table)) {
            (_, &Type::Record(id), Some(entries)) => read_fields(
                checker,
                id,
                (entries, entry.value.span),
                |checker, field, entry| read_amendment(checker, verb, field, entry, setting),
            ),
            (Verb::Change | Verb::Remove, Type::Map(key, element), Some(entries)) => {
                let patches = entries.iter().map(|entry| {
                    let patch = read_parts(checker, verb, element, entry, setting);
                    let patch =
                        patch.unwrap_or_else(|| read(checker, &entry.value, element, setting));
                    Some((values::read_key(checker, entry, key)?, patch, entry.span))
                });
                values::all(patches).map_or(Patch::Broken, Patch::Entries)
            }
            (Verb::Remove, ..) => read_edit(checker, Edit::Remove, ty, entry, setting),
            (Verb::Add, Type::List(_) | Type::Map(..), _) => {
                read_edit(checker, Edit::Add, ty, entry, setting)
            }
            _ => return None,
        },
    )
}

/// Reports a mod's `add` of a plain value where one is `written`, and gives whether this is one.
pub(super) fn refuse_written(checker: &mut Checker, patch: &Patch, written: Option<Span>) -> bool {
    let (&Patch::Fill(_, span), Some(written)) = (patch, written) else {
        return false;
    };
    report_written(checker, span).related(written, "it is written here");
    true
}

fn report_written<'c>(checker: &'c mut Checker, span: Span) -> &'c mut Problem {
    checker
        .problems
        .report(
            Code::InvalidEdit,
            span,
            "a value is already written for this field",
        )
        .help("to replace it, use `change`")
}

/// Reports a mod's `remove` of a value that an entry or a row does not give.
pub(super) fn report_unwritten(checker: &mut Checker, owner: &str, field: FieldId, span: Span) {
    let field = &checker.program[field].declared.name;
    let message = format!("`{owner}` has no value of its own for `{field}` to remove");
    checker
        .problems
        .report(Code::InvalidEdit, span, message)
        .help("to replace one that it inherits, use `change`");
}

fn report_misfit(checker: &mut Checker, edit: Edit, ty: &Type, entry: &Entry<Raw>) {
    let (name, type_name) = (&entry.name, checker.program.type_name(ty));
    let (span, help) = match (edit, ty) {
        (Edit::Add, Type::Map(..)) => (entry.value.span, "write the new entries as a table"),
        (_, Type::Map(..)) => (
            entry.value.span,
            "list the keys to remove between `[` and `]`",
        ),
        (_, Type::List(_)) => (
            entry.value.span,
            "list the elements to remove between `[` and `]`",
        ),
        _ => (
            entry.span,
            "`add` and `remove` edit lists and maps; anything else is given a new value",
        ),
    };
    let message = format!("`{name}` is `{type_name}`, and cannot be edited like this");
    checker
        .problems
        .report(Code::InvalidEdit, span, message)
        .help(help);
}

/// Applies a patch to what a field holds so far, which for a required one may be nothing.
///
/// Unless `is_sure`, an error may have kept something out of that, and so nothing is missed aloud.
pub(super) fn apply(
    checker: &mut Checker,
    patch: &Patch,
    (field, base): (FieldId, Option<Value>),
    is_sure: bool,
) -> Option<Value> {
    match patch {
        Patch::Broken => None,
        Patch::Set(value) => Some(value.clone()),
        Patch::Fill(value, span) => {
            let is_written = base.is_some_and(|it| it != checker.program[field].default);
            if is_written && is_sure && checker.reported.insert(*span) {
                report_written(checker, *span);
            }
            Some(value.clone())
        }
        Patch::Fields(id, patches, span) => {
            fill_record(checker, (*id, patches, *span), base, is_sure)
        }
        _ => {
            let zero = || types::zero(&checker.program, &checker.program[field].ty);
            let mut value = base.unwrap_or_else(zero);
            edit(checker, patch, (field, &mut value), is_sure).map(|()| value)
        }
    }
}

/// A record with some fields patched. Without a base, the rest have their defaults.
pub(super) fn fill_record(
    checker: &mut Checker,
    (id, patches, span): (RecordId, &[(FieldId, Patch)], Span),
    base: Option<Value>,
    is_sure: bool,
) -> Option<Value> {
    let fields: Vec<FieldId> = checker.program[id].fields.ids().collect();
    checker.afford(fields.len(), span).then_some(())?;
    let mut values: Vec<Option<Value>> = match base {
        Some(base @ Value::Record(..)) => base.elements().cloned().map(Some).collect(),
        _ => {
            let is_set = |it: &&(FieldId, Patch)| matches!(it.1, Patch::Set(_));
            let set: HashSet<FieldId> = patches.iter().filter(is_set).map(|it| it.0).collect();
            let start = |&field| (!set.contains(&field)).then(|| given::start(checker, field))?;
            fields.iter().map(start).collect()
        }
    };
    let mut is_sound = true;
    for (field, patch) in patches {
        let value = &mut values[checker.program[id].position(*field)];
        *value = apply(checker, patch, (*field, value.take()), is_sure);
        is_sound &= value.is_some();
    }
    let open = fields
        .iter()
        .zip(&values)
        .filter(|(_, value)| value.is_none());
    let open = one_of(open.map(|(&field, _)| checker.program[field].declared.name.as_str()));
    if is_sound && is_sure && !open.is_empty() && checker.reported.insert(span) {
        let name = &checker.program[id].declared.name;
        let message = format!("this `{name}` has no value for the required field {open}");
        checker.problems.report(Code::MissingValue, span, message);
    }
    Some(Value::Record(
        id,
        Arc::new(values.into_iter().collect::<Option<_>>()?),
    ))
}

fn edit(
    checker: &mut Checker,
    patch: &Patch,
    (field, value): (FieldId, &mut Value),
    is_sure: bool,
) -> Option<()> {
    match (patch, value) {
        (Patch::Append(more, span), Value::List(list)) => {
            checker
                .afford(list.len() + more.elements().count(), *span)
                .then_some(())?;
            Arc::make_mut(list).extend(more.elements().cloned());
        }
        (Patch::RemoveElements(patterns), Value::List(list)) => {
            for (pattern, span) in patterns {
                let length = list.len();
                checker.afford(length, *span).then_some(())?;
                Arc::make_mut(list).retain(|element| !matches(checker, pattern, element));
                if is_sure && list.len() == length && !is_broken(pattern) {
                    report_absent(checker, *span, "list", list.iter().cloned());
                }
            }
        }
        (Patch::AddEntries(entries), Value::Map(map)) => {
            for (key, value, span) in entries {
                checker.afford(1 + copied(map), *span).then_some(())?;
                if Arc::make_mut(map)
                    .insert(key.clone(), value.clone())
                    .is_some()
                    && checker.reported.insert(*span)
                {
                    let message = format!(
                        "the {} already has the key {}",
                        described(checker, *span, "map"),
                        quoted(checker, *span)
                    );
                    let help = match is_in_mod(checker, *span) {
                        true => "to replace its value, use `change`",
                        false => "to give it another value, `remove` it as well",
                    };
                    checker
                        .problems
                        .report(Code::InvalidEdit, *span, message)
                        .help(help);
                }
            }
        }
        (Patch::RemoveKeys(keys), Value::Map(map)) => {
            for (key, span) in keys {
                checker.afford(1 + copied(map), *span).then_some(())?;
                if Arc::make_mut(map).remove(key).is_none() && is_sure {
                    report_absent(checker, *span, "map", map.keys().map(Key::to_value));
                }
            }
        }
        (Patch::Entries(entries), Value::Map(map)) => {
            for (key, patch, span) in entries {
                checker.afford(1 + copied(map), *span).then_some(())?;
                if let Some(value) = Arc::make_mut(map).get_mut(key) {
                    *value = apply(
                        checker,
                        patch,
                        (field, Some(std::mem::take(value))),
                        is_sure,
                    )?;
                } else if is_sure {
                    report_absent(checker, *span, "map", map.keys().map(Key::to_value));
                }
            }
        }
        _ => return None,
    }
    Some(())
}

/// How many entries a change to a map copies.
fn copied(map: &Arc<BTreeMap<Key, Value>>) -> usize {
    map.len() * usize::from(Arc::strong_count(map) > 1)
}

/// Whether a patch leaves nothing of the value that it is applied to.
pub(super) fn is_whole(program: &Program, patch: &Patch) -> bool {
    match patch {
        Patch::Broken | Patch::Set(_) | Patch::Fill(..) => true,
        Patch::Fields(id, patches, _) => {
            patches.len() == program[*id].fields.ids().len()
                && patches.iter().all(|it| is_whole(program, &it.1))
        }
        _ => false,
    }
}

fn is_broken(patch: &Patch) -> bool {
    match patch {
        Patch::Fields(_, patches, _) => patches.iter().any(|(_, patch)| is_broken(patch)),
        _ => matches!(patch, Patch::Broken),
    }
}

fn matches(checker: &Checker, pattern: &Patch, value: &Value) -> bool {
    match (pattern, value) {
        (Patch::Set(Value::Entity(a)), Value::Entity(b)) => match a
            .as_relative()
            .zip(b.as_relative())
        {
            Some((a, b)) => paths::is_same(checker, Observed::Relative(a), Observed::Relative(b)),
            None => a == b,
        },
        (Patch::Set(wanted), _) => wanted == value,
        (Patch::Fields(id, patches, _), Value::Record(_, values)) => {
            patches.iter().all(|(field, pattern)| {
                matches(
                    checker,
                    pattern,
                    &values[checker.program[*id].position(*field)],
                )
            })
        }
        _ => false,
    }
}

pub(super) fn report_absent(
    checker: &mut Checker,
    span: Span,
    collection: &str,
    elements: impl IntoIterator<Item = Value>,
) {
    if !checker.reported.insert(span) || checker.amendments.excuse(span, checker.problems) {
        return;
    }
    let (element, collection) = (quoted(checker, span), described(checker, span, collection));
    let program = &checker.program;
    let elements: Vec<Value> = elements.into_iter().take(MOST_CANDIDATES).collect();
    let names = elements.iter().filter_map(|element| match element {
        Value::Text(text) => Some(&**text),
        &Value::Enum(id, at) => Some(&program[id].values.get(at as usize)?.name),
        _ => None,
    });
    let nearest = checker.problems.nearest(element.trim_matches('`'), names);
    checker
        .problems
        .report(
            Code::InvalidEdit,
            span,
            format!("{element} is not in the {collection}"),
        )
        .help("only what is there can be removed or changed")
        .suggest(nearest);
}

fn is_in_mod(checker: &Checker, edit: Span) -> bool {
    checker.program.sources.file(edit.file).mod_name.is_some()
}

/// A mod's edit may be of an entry's own value too.
fn described(checker: &Checker, edit: Span, collection: &str) -> String {
    match is_in_mod(checker, edit) {
        true => collection.to_owned(),
        false => format!("inherited {collection}"),
    }
}

/// How a short value is written, or else a word for it.
fn quoted(checker: &Checker, span: Span) -> String {
    match checker.program.sources.text(span).trim_matches(['"', '\'']) {
        text if text.len() <= 60 && !text.contains('\n') => format!("`{text}`"),
        _ => "this".to_owned(),
    }
}
