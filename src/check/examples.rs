//! The examples in hints, each in the format of the file that its hint is about.

use crate::diagnostic::{Problem, SourceMap, Span};
use crate::load::Format;
use crate::model::{Entry, Raw, Spanned};
use crate::program::Program;

/// The keys whose settings the fixed words of some message quote.
const QUOTED_KEYS: [&str; 8] = [
    "allow", "count", "host", "pure", "seeds", "to", "type", "world",
];
/// The longest default that a hint repeats.
const LONGEST_DEFAULT: usize = 60;
/// How many enums are tried as the keys of a map.
const MOST_ENUMS: usize = 300;

fn is_ron(sources: &SourceMap, place: Span) -> bool {
    Format::of(&sources.file(place.file).name) == Some(Format::Ron)
}

/// An example that is given in TOML.
pub(super) fn example(sources: &SourceMap, place: Span, toml: &str) -> String {
    match is_ron(sources, place) {
        true => as_ron(toml),
        false => toml.to_owned(),
    }
}

fn as_ron(toml: &str) -> String {
    toml.replace("{ ", "(")
        .replace(" }", ")")
        .replace(" = ", ": ")
}

/// Messages quote keys as TOML has them. This rewrites those that are about a RON file.
pub(crate) fn respell_for_ron(problems: &mut [Problem], sources: &SourceMap) {
    for problem in problems.iter_mut().filter(|it| is_ron(sources, it.span)) {
        for text in problem.help.iter_mut().chain([&mut problem.message]) {
            let pieces = text.split('`').enumerate().map(|(at, piece)| {
                let quoted = (at % 2 == 1).then_some(piece);
                quoted.and_then(respell).unwrap_or_else(|| piece.to_owned())
            });
            *text = pieces.collect::<Vec<String>>().join("`");
        }
    }
}

fn respell(quoted: &str) -> Option<String> {
    if let Some((key, _)) = quoted.split_once(" = ") {
        return QUOTED_KEYS.contains(&key).then(|| as_ron(quoted));
    }
    match quoted.split('.').collect::<Vec<&str>>()[..] {
        ["on", message] if !message.contains(' ') && Format::of(quoted).is_none() => {
            Some(format!("on: {{\"{message}\": ...}}"))
        }
        ["components", name, field] => Some(format!("components: {{\"{name}\": ({field}: ...)}}")),
        _ => None,
    }
}

/// How to write a field whose default does not imply its type.
pub(super) fn long_form<T>(
    program: &Program,
    field: &Entry<T>,
    default: Option<&Spanned<Raw>>,
) -> String {
    let (name, sources) = (&field.name, &program.sources);
    let written = default.and_then(|it| Some((it.get()?, sources.text(it.span))));
    let Some((raw, text)) = written.filter(|(raw, _)| **raw != Raw::None) else {
        let form = example(
            sources,
            field.span,
            &format!("{name} = {{ type = \"int\" }}"),
        );
        return format!("write it like `{form}`");
    };
    // Dotted keys and a header write a table in no one place.
    let is_inline = text.starts_with(['{', '(']) || raw.as_list().is_some();
    let is_shown = is_inline && text.len() <= LONGEST_DEFAULT && !text.contains('\n');
    let ty = likely_type(program, &[raw]);
    let form = format!("{name} = {{ type = \"{ty}\", default = ... }}");
    let form =
        example(sources, field.span, &form).replace("...", if is_shown { text } else { "..." });
    let other = match raw {
        Raw::Table(_) => ", or with a record as its type".to_owned(),
        Raw::List(_) if ty.starts_with("vec") => ", or with the type `list<float>`".to_owned(),
        Raw::List(items) if ty == "list<int>" && matches!(items.len(), 2 | 3) => {
            format!(", or with the type `vec{}`", items.len())
        }
        _ => String::new(),
    };
    format!("write it like `{form}`{other}")
}

/// The type that some values probably share.
fn likely_type(program: &Program, values: &[&Raw]) -> String {
    match values.first() {
        Some(Raw::Bool(_)) => "bool".to_owned(),
        Some(Raw::Text(_)) => "string".to_owned(),
        Some(Raw::List(_) | Raw::Empty) => {
            let lists = || values.iter().filter_map(|it| it.as_list());
            let items: Vec<&Raw> = lists().flatten().filter_map(Spanned::get).collect();
            let element = likely_type(program, &items);
            let is_vector =
                |size: &usize| element == "float" && lists().all(|it| it.len() == *size);
            match [2, 3].into_iter().find(is_vector) {
                Some(size) => format!("vec{size}"),
                None => format!("list<{element}>"),
            }
        }
        Some(Raw::Table(_)) => {
            let entries = || values.iter().filter_map(|it| it.as_table()).flatten();
            let keys: Vec<&str> = entries().map(|it| it.name.as_str()).collect();
            let items: Vec<&Raw> = entries().filter_map(|it| it.value.get()).collect();
            let (key, element) = (likely_key(program, &keys), likely_type(program, &items));
            format!("map<{key}, {element}>")
        }
        _ if values.iter().any(|it| matches!(it, Raw::Float(_))) => "float".to_owned(),
        _ => "int".to_owned(),
    }
}

fn likely_key<'p>(program: &'p Program, keys: &[&str]) -> &'p str {
    let mut enums = program.enums.iter().take(MOST_ENUMS);
    match enums.find(|it| keys.iter().all(|key| it.positions.get(key).is_some())) {
        _ if keys.is_empty() => "string",
        Some(found) => &found.declared.name,
        None if keys.iter().all(|key| key.parse::<i64>().is_ok()) => "int",
        None => "string",
    }
}
