//! Fields: their types, ranges and defaults, and the values that are given for them.

use super::job::Context;
use super::names::{Kind, Lookup, Scope};
use super::values::{self, example};
use super::{Checker, Components, Namespace, is_set, type_text};
use crate::diagnostic::{Code, Span};
use crate::model::{self, Entry, Form, Raw, Spanned};
use crate::program::{ComponentId, Field, FieldId, Given, MessageId, Names, Owner};
use crate::value::{DurationError, Type, Value};

type FieldEntry = Entry<Form<model::Field>>;

/// The values of one table, sorted by field.
pub(super) struct GivenValues {
    pub values: Vec<Given>,
    /// Every key was understood, so a field that is left out was meant to be.
    pub is_whole: bool,
}

fn component_of(owner: Owner) -> Option<ComponentId> {
    match owner {
        Owner::Component(id) => Some(id),
        _ => None,
    }
}

pub(super) fn declare_fields<'a>(
    checker: &mut Checker<'a>,
    components: &Components<'a>,
    messages: &[(MessageId, &'a model::Message)],
) {
    let constants = checker.distinct(Kind::Constant, checker.entries(|file| &file.constants));
    checker.program.names.constants = declare_table(checker, constants, Owner::Constant);
    let globals = checker.distinct(Kind::Global, checker.entries(|file| &file.globals));
    checker.program.names.globals = declare_table(checker, globals, Owner::Global);
    for &(id, written) in components {
        let fields = declare_table(checker, &written.fields, Owner::Component(id));
        checker.program.components[id.index()].fields = fields;
    }
    for &(id, written) in messages {
        let fields = declare_table(checker, &written.fields, Owner::Message(id));
        checker.program.messages[id.index()].fields = fields;
    }
}

fn declare_table<'a>(
    checker: &mut Checker<'a>,
    entries: impl IntoIterator<Item = &'a FieldEntry>,
    owner: Owner,
) -> Names<FieldId> {
    let mut names = Names::default();
    for entry in entries {
        let field = read_field(checker, entry, owner);
        names.add(&entry.name, checker.program.fields.len().into());
        checker.program.fields.push(field);
    }
    names
}

fn read_field<'a>(checker: &mut Checker<'a>, entry: &'a FieldEntry, owner: Owner) -> Field {
    let kind = match owner {
        Owner::Constant => Kind::Constant,
        Owner::Global => Kind::Global,
        Owner::Component(_) | Owner::Message(_) => Kind::Field,
    };
    let mistaken = type_written_as_default(checker, entry);
    let ty = mistaken
        .clone()
        .unwrap_or_else(|| field_type(checker, entry));
    let mut field = Field {
        declared: checker.declared(kind, entry),
        owner,
        default: ty.zero(),
        ty,
        min: None,
        max: None,
        required: false,
        on_set: None,
    };
    if let (Some(written), None) = (entry.value.get(), mistaken) {
        read_range(checker, &mut field, written);
        read_required(checker, &mut field, written);
        read_default(checker, &mut field, written, entry.value.has_unknown_key);
        read_on_set(checker, &mut field, written);
    }
    field
}

/// Reports `hp = "int"`, and gives the type that was meant.
fn type_written_as_default(checker: &mut Checker, entry: &FieldEntry) -> Option<Type> {
    let written = entry.value.get().filter(|form| form.is_short)?;
    let default = written.default.as_ref()?;
    let Raw::Text(text) = default.get()? else {
        return None;
    };
    let ty = type_text::spelt_type(checker, text)?;
    let name = &entry.name;
    let message = format!("`\"{text}\"` is the default of `{name}` here, not its type");
    let [as_type, as_text] = ["type", "default"].map(|key| {
        let toml = format!("{name} = {{ {key} = \"{text}\" }}");
        example(&checker.program.sources, entry.span, &toml)
    });
    let help = format!("write `{as_type}`, or for that text `{as_text}`");
    checker
        .problems
        .report(Code::InvalidValue, default.span, message)
        .help(help);
    Some(ty)
}

fn field_type(checker: &mut Checker, entry: &FieldEntry) -> Type {
    let Some(written) = entry.value.get() else {
        return Type::Unknown;
    };
    if let Some(text) = &written.type_name {
        return type_text::read_type(checker, text);
    }
    let long_form = match written.default.as_ref().map(Spanned::get) {
        Some(Some(Raw::Bool(_))) => return Type::Bool,
        Some(Some(Raw::Int(_))) => return Type::Int,
        Some(Some(Raw::Float(_))) => return Type::Float,
        // The key that was lost may have been `type`.
        _ if entry.value.has_unknown_key => return Type::Unknown,
        Some(None) => return Type::Unknown,
        Some(Some(Raw::Text(text))) => {
            return match checker.program.clock.parse(text) {
                Ok(_) | Err(DurationError::TooLong) => Type::Duration,
                Err(_) => Type::Text,
            };
        }
        Some(Some(Raw::List(_) | Raw::Empty)) => "{ type = \"list<int>\", default = [1, 2] }",
        Some(Some(Raw::Table(_))) => "{ type = \"map<string, int>\", default = { a = 1 } }",
        None => "{ type = \"int\" }",
    };
    let name = &entry.name;
    let long_form = example(
        &checker.program.sources,
        entry.span,
        &format!("{name} = {long_form}"),
    );
    checker
        .problems
        .report(
            Code::MissingKey,
            entry.span,
            format!("`{name}` needs a `type`"),
        )
        .help(format!("write it like `{long_form}`"));
    Type::Unknown
}

fn read_range(checker: &mut Checker, field: &mut Field, written: &model::Field) {
    let (min, max) = (written.min.as_ref(), written.max.as_ref());
    let Some(last) = max.or(min) else { return };
    let name = &field.declared.name;
    if !matches!(
        field.ty,
        Type::Int | Type::Float | Type::Duration | Type::Unknown
    ) {
        let ty = checker.program.type_name(&field.ty);
        let message = format!("`{name}` is `{ty}`, so it cannot have a range");
        checker
            .problems
            .report(Code::MisplacedKey, last.span, message)
            .help("`min` and `max` are for `int`, `float` and `duration`");
        return;
    }
    let [min, max] = [min, max].map(|bound| values::read_value(checker, bound?, &field.ty, None));
    if let (Some(min), Some(max)) = (&min, &max)
        && max.is_below(min)
    {
        let (min, max) = (number_text(checker, min), number_text(checker, max));
        let message = format!("the `max` of `{name}`, {max}, is below its `min`, {min}");
        checker
            .problems
            .report(Code::OutOfRange, last.span, message);
        return;
    }
    (field.min, field.max) = (min, max);
}

fn read_required(checker: &mut Checker, field: &mut Field, written: &model::Field) {
    let Some(flag) = written
        .required
        .as_ref()
        .filter(|_| is_set(&written.required))
    else {
        return;
    };
    let name = &field.declared.name;
    if matches!(field.owner, Owner::Constant | Owner::Global) {
        let message = format!("`{name}` cannot be `required`: nothing could give its value");
        checker
            .problems
            .report(Code::MisplacedKey, flag.span, message)
            .help("give it a `default`");
    } else if let Some(default) = &written.default {
        let message = format!("`{name}` is `required`, so its `default` is never used");
        checker
            .problems
            .report(Code::MisplacedKey, flag.span, message)
            .help("remove one of the two")
            .related(default.span, "the default");
    } else {
        field.required = true;
    }
}

fn read_default(
    checker: &mut Checker,
    field: &mut Field,
    written: &model::Field,
    has_lost_key: bool,
) {
    if let Some(default) = &written.default {
        if let Some(value) =
            values::read_value(checker, default, &field.ty, component_of(field.owner))
        {
            if let Some(message) = range_fault(checker, field, &value) {
                checker
                    .problems
                    .report(Code::OutOfRange, default.span, message);
            }
            field.default = value;
        }
        return;
    }
    let flag = written.required.as_ref();
    if has_lost_key || flag.is_some_and(|flag| flag.value != Some(false)) {
        return;
    }
    if let Some(message) = range_fault(checker, field, &field.default) {
        checker
            .problems
            .report(Code::OutOfRange, field.declared.span, message)
            .help("without a `default` it starts at zero: give it one that is in range");
    }
}

fn read_on_set<'a>(checker: &mut Checker<'a>, field: &mut Field, written: &'a model::Field) {
    let Some(text) = &written.on_set else { return };
    if matches!(field.owner, Owner::Constant | Owner::Message(_)) {
        let name = &field.declared.name;
        let message = format!("`on_set` never runs, because the terminal cannot set `{name}`");
        checker
            .problems
            .report(Code::MisplacedKey, text.span, message)
            .help("only globals and the fields of components have `on_set`");
        return;
    }
    let context = Context {
        component: component_of(field.owner),
        ..Context::default()
    };
    field.on_set = checker.queue_actions(Some(text), context);
}

fn range_fault(checker: &Checker, field: &Field, value: &Value) -> Option<String> {
    let bound = field.passed_bound(value)?;
    let side = if value.is_below(bound) {
        "least"
    } else {
        "most"
    };
    let name = &field.declared.name;
    let (bound, value) = (number_text(checker, bound), number_text(checker, value));
    Some(format!(
        "`{name}` must be at {side} {bound}, but is {value}"
    ))
}

fn number_text(checker: &Checker, value: &Value) -> String {
    match *value {
        Value::Float(number) => format!("{number:?}"),
        Value::Duration(units) => checker.program.clock.format(units),
        _ => value.words()[0].cast_signed().to_string(),
    }
}

/// Reads values for the fields of a component or a message. A field whose value is wrong, or
/// whose name is misspelt, still counts as given.
pub(super) fn read_given(
    checker: &mut Checker,
    entries: &[Entry<Raw>],
    owner: Owner,
) -> GivenValues {
    let mut values = Vec::with_capacity(entries.len());
    let mut is_whole = true;
    for entry in entries {
        let lookup = find_field(checker, owner, &entry.name, entry.span);
        let Some(field) = lookup.or_guess() else {
            is_whole = false;
            continue;
        };
        let value = lookup
            .exact()
            .and_then(|id| read_for(checker, id, &entry.value));
        values.push(Given {
            field,
            value: value.unwrap_or_else(|| checker.program[field].default.clone()),
            span: entry.value.span,
        });
    }
    values.sort_by_key(|given| given.field);
    values.dedup_by_key(|given| given.field);
    GivenValues { values, is_whole }
}

fn read_for(checker: &mut Checker, id: FieldId, written: &Spanned<Raw>) -> Option<Value> {
    let (ty, owner) = (checker.program[id].ty.clone(), checker.program[id].owner);
    let value = values::read_value(checker, written, &ty, component_of(owner))?;
    let field = &checker.program[id];
    if let Some(message) = range_fault(checker, field, &value) {
        checker
            .problems
            .report(Code::OutOfRange, written.span, message)
            .related(field.declared.span, "its range is declared here");
    }
    Some(value)
}

fn find_field(checker: &mut Checker, owner: Owner, word: &str, span: Span) -> Lookup<FieldId> {
    checker.mentions.note(Namespace::of(owner), word, span);
    let (program, doubts) = (&checker.program, &checker.doubts);
    let (declared, names, is_partial) = match owner {
        Owner::Component(id) => {
            let is_partial = doubts.lost_fields(program, id);
            (&program[id].declared, &program[id].fields, is_partial)
        }
        Owner::Message(id) => {
            let is_partial = doubts.lost_message_fields(program, id);
            (&program[id].declared, &program[id].fields, is_partial)
        }
        Owner::Global | Owner::Constant => return Lookup::Missing,
    };
    let scope = Scope {
        names,
        kind: Kind::Field,
        owner: Some(&declared.name),
        is_partial,
    };
    scope.find(word, span, checker.problems)
}

/// Whether values that are sorted by field have one for this field.
pub(super) fn is_given(values: &[Given], field: FieldId) -> bool {
    let found = values.binary_search_by_key(&field, |given| given.field);
    found.is_ok()
}
