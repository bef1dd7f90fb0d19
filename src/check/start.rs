//! What is set going at the start: `schedules`, `telegrams` and `commands`.

use super::contents::find;
use super::given::{self, is_given};
use super::names::Kind;
use super::values::{self, Setting, all};
use super::{Checker, Namespace, is_set};
use crate::diagnostic::{Code, Span, counted, one_of};
use crate::load::LiteralMap;
use crate::model::{self, Raw, Spanned, Text};
use crate::program::{Found, Given, InitialCall, InitialTelegram, Line, MessageId, Owner};
use crate::value::{EntityRef, FunctionId, Value};

pub(super) fn line(text: &Text) -> Option<Line> {
    Some(Line {
        text: text.value.clone()?,
        span: text.span,
    })
}

pub(super) fn read_start(checker: &mut Checker) {
    for file in checker.files {
        for written in &file.schedules {
            let call = read_schedule(checker, written);
            checker.program.schedules.extend(call);
        }
        for written in &file.telegrams {
            let telegram = read_telegram(checker, written);
            checker.program.telegrams.extend(telegram);
        }
        let commands = file.commands.iter().filter_map(line);
        checker.program.commands.extend(commands);
    }
}

fn named_entity(checker: &mut Checker, text: &Text) -> Option<Found> {
    super::paths::find_entity(checker, text.as_str()?, text.span)
}

fn read_schedule<'a>(
    checker: &mut Checker<'a>,
    spanned: &'a Spanned<model::Schedule>,
) -> Option<InitialCall> {
    let written = spanned.get()?;
    let is_whole = !spanned.has_unknown_key;
    if written.after.is_none() && written.every.is_none() && is_whole {
        let message = "a schedule needs `after` or `every`";
        checker
            .problems
            .report(Code::MissingKey, spanned.span, message);
    }
    let after = written
        .after
        .as_ref()
        .and_then(|it| values::read_duration(checker, it));
    let every = written
        .every
        .as_ref()
        .and_then(|it| read_period(checker, it));
    let (name, span) = (written.call.as_str(), written.call.span);
    let (entity, function) = match &written.entity {
        Some(path) => {
            let found = named_entity(checker, path)?;
            let method = find_method(checker, found, path.as_str()?, name?, span)?;
            (found.group.member(0)?, method)
        }
        None => (
            EntityRef::NONE,
            find_function(checker, name?, span, is_whole)?,
        ),
    };
    if !is_whole && written.args.is_empty() {
        return None;
    }
    Some(InitialCall {
        span: spanned.span,
        function,
        entity,
        args: read_arguments(checker, function, &written.args, span)?,
        after,
        every,
    })
}

fn read_period<'a>(checker: &mut Checker<'a>, written: &'a Spanned<Raw>) -> Option<i64> {
    let period = values::read_duration(checker, written)?;
    if period <= 0 {
        let message = "the period of `every` must be above zero";
        checker
            .problems
            .report(Code::OutOfRange, written.span, message)
            .help("for each frame, write `\"1 frame\"`");
    }
    Some(period)
}

pub(super) fn find_function(
    checker: &mut Checker,
    name: &str,
    span: Span,
    is_whole: bool,
) -> Option<FunctionId> {
    checker.mentions.note(Namespace::Functions, name, span);
    let functions = &checker.program.names.functions;
    let mut scope = checker.doubts.top_level_scope(Kind::Function, functions);
    // The key that was lost may have been `entity`.
    scope.is_partial |= !is_whole;
    scope.find(name, span, checker.problems).exact()
}

/// Finds `heal` or `health.heal` among the components of an entity.
fn find_method(
    checker: &mut Checker,
    found: Found,
    path: &str,
    call: &str,
    span: Span,
) -> Option<FunctionId> {
    if checker.mentions.are_wanted() {
        mention_method(checker, found, call, span);
    }
    let program = &checker.program;
    let parts = &program[found.template].parts;
    let components = parts.iter().map(|part| &program[part.component]);
    let matches: Vec<FunctionId> = match call.split_once('.') {
        Some((component, name)) => {
            let id = program.names.components.get(component);
            let part = id.and_then(|id| find(parts, id));
            Vec::from_iter(part.and_then(|part| program[part.component].methods.get(name)))
        }
        None => components.filter_map(|it| it.methods.get(call)).collect(),
    };
    match matches[..] {
        [only] => return Some(only),
        [] => report_unknown_method(checker, found, path, call, span),
        _ => {
            let names: Vec<String> = matches
                .iter()
                .map(|&id| program.function_name(id))
                .collect();
            let message = format!("`{path}` has more than one method `{call}`");
            checker
                .problems
                .report(Code::AmbiguousName, span, message)
                .help(format!(
                    "write {}",
                    one_of(names.iter().map(String::as_str))
                ));
        }
    }
    None
}

fn mention_method(checker: &Checker, found: Found, call: &str, span: Span) {
    let (program, mentions) = (&checker.program, checker.mentions);
    let Some((component, name)) = call.split_once('.') else {
        for part in program[found.template].parts.iter() {
            mentions.note(Namespace::Methods(part.component), call, span);
        }
        return;
    };
    let (literal, dot) = (LiteralMap::new(&program.sources, span), component.len());
    mentions.note(Namespace::Components, component, literal.span(0..dot));
    if let Some(id) = program.names.components.get(component) {
        mentions.note(
            Namespace::Methods(id),
            name,
            literal.span(dot + 1..call.len()),
        );
    }
}

fn report_unknown_method(checker: &mut Checker, found: Found, path: &str, call: &str, span: Span) {
    let (program, doubts) = (&checker.program, &checker.doubts);
    let components = program[found.template].parts.iter().map(|it| it.component);
    if doubts.top_level
        || doubts.contents.contains(&found.template)
        || components.clone().any(|id| doubts.components.contains(&id))
    {
        return;
    }
    let spelling = |id| match call.contains('.') {
        true => program.function_name(id),
        false => program[id].declared.name.clone(),
    };
    let methods = components.flat_map(|id| program[id].methods.ids());
    let names: Vec<String> = methods.map(spelling).collect();
    let message = format!("`{path}` has no method `{call}`");
    let names = names.iter().map(String::as_str);
    let problem =
        checker
            .problems
            .report_unknown(Code::UnknownFunction, span, message, call, names);
    if program.names.functions.get(call).is_some() {
        problem.help(format!("`{call}` is a function: leave out `entity`"));
    }
}

fn read_arguments<'a>(
    checker: &mut Checker<'a>,
    id: FunctionId,
    args: &'a [Spanned<Raw>],
    call: Span,
) -> Option<Vec<Value>> {
    let function = &checker.program[id];
    let types = function.signature().params;
    if function.arity().contains(&args.len()) {
        let pairs = args.iter().zip(&types);
        let mut args =
            all(pairs.map(|(arg, ty)| values::read_value(checker, arg, ty, Setting::default())))?;
        args.extend(checker.program.default_arguments(id, args.len()));
        return Some(args);
    }
    if !checker.doubts.functions.contains(&id) && args.iter().all(|arg| arg.value.is_some()) {
        let (name, wanted) = (&function.declared.name, types.len());
        let message = format!(
            "`{name}` takes {}, not {}",
            counted(wanted, "argument"),
            args.len()
        );
        let span = args
            .get(wanted)
            .or(args.last())
            .map_or(call, |arg| arg.span);
        checker
            .problems
            .report(Code::WrongArguments, span, message)
            .related(function.declared.span, "declared here");
    }
    None
}

fn read_telegram<'a>(
    checker: &mut Checker<'a>,
    spanned: &'a Spanned<model::Telegram>,
) -> Option<InitialTelegram> {
    let written = spanned.get()?;
    let [from, to] = [&written.from, &written.to]
        .map(|path| named_entity(checker, path.as_ref()?)?.group.member(0));
    let after = written
        .after
        .as_ref()
        .and_then(|it| values::read_duration(checker, it));
    let receipt = is_set(&written.receipt);
    if let (Some(flag), None) = (&written.receipt, &written.from)
        && receipt
        && !spanned.has_unknown_key
    {
        checker
            .problems
            .report(Code::MissingKey, flag.span, "a `receipt` needs `from`")
            .help("name the entity that the telegram returns to");
    }
    let name = &written.message;
    let message = checker.find_message(name.as_str()?, name.span).exact()?;
    let given = given::read_given(checker, &written.data, Owner::Message(message));
    if given.is_whole && !written.data.is_broken && !spanned.has_unknown_key {
        check_payload(checker, message, &given.values, name.span);
    }
    Some(InitialTelegram {
        span: spanned.span,
        message,
        data: given.values,
        from: from.unwrap_or(EntityRef::NONE),
        to,
        after: after.unwrap_or(0),
        receipt,
    })
}

fn check_payload(checker: &mut Checker, id: MessageId, values: &[Given], span: Span) {
    let program = &checker.program;
    let fields = program[id].fields.ids();
    let open = fields.filter(|&field| program[field].required && !is_given(values, field));
    let listed = one_of(open.map(|field| program[field].declared.name.as_str()));
    if !listed.is_empty() {
        let name = &program[id].declared.name;
        let message = format!("this `{name}` has no value for the required field {listed}");
        checker
            .problems
            .report(Code::MissingValue, span, message)
            .help("set it in `data`");
    }
}
