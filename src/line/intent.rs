//! What a line will do, as far as can be told before the world runs.

use super::{Letter, Word, built_in_commands, letters, split};
use crate::program::tree::Fragment;
use crate::program::{ComponentId, MessageId, Names, PrefabId, Program, StateId};
use crate::state::{LinePiece, QueuedLine};
use crate::value::Value;

/// What stands for `{self}` in a line that has yet to be queued. Any other value prints as nothing.
const SELF: &str = "self";

/// Each `None` is a name that is interpolated, and so may be any.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Intent {
    Send(Option<MessageId>),
    Broadcast(Option<MessageId>),
    Attach(Option<ComponentId>),
    Spawn(Option<PrefabId>),
    Goto(Option<(ComponentId, Option<StateId>)>),
    /// The command itself is interpolated.
    Anything,
}

/// The line that a `command` will queue.
pub(crate) fn queued_by(fragments: &[Fragment]) -> QueuedLine {
    let piece = |fragment: &Fragment| match fragment {
        Fragment::Text(text) => LinePiece::Text(text.clone()),
        Fragment::Value(value) if value.is_own_entity() => {
            LinePiece::Data(Value::default(), SELF.to_owned())
        }
        _ => LinePiece::Data(Value::default(), String::new()),
    };
    QueuedLine {
        pieces: fragments.iter().map(piece).collect(),
        span: None,
    }
}

fn is_open(word: Word) -> bool {
    word.0
        .iter()
        .any(|letter| matches!(letter, Letter::Data(..)))
}

/// The outer `None` is a name that is not declared.
fn look_up<T: Copy>(names: &Names<T>, word: Word) -> Option<Option<T>> {
    match is_open(word) {
        true => Some(None),
        false => names.get(&word.text()).map(Some),
    }
}

/// `own` is the component whose actions queue the line.
pub(crate) fn intent(
    program: &Program,
    line: &QueuedLine,
    own: Option<ComponentId>,
) -> Option<Intent> {
    let (letters, names) = (letters(line), &program.names);
    let words = split(&letters).whole().ok()?;
    let [object, verb, name, ref rest @ ..] = words[..] else {
        return None;
    };
    if is_open(verb) {
        return Some(Intent::Anything);
    }
    let verb = verb.text();
    if is_declared(program, object, &verb, own) {
        return None;
    }
    Some(match verb.as_str() {
        "send" => Intent::Send(look_up(&names.messages, name)?),
        "broadcast" => Intent::Broadcast(look_up(&names.messages, name)?),
        "attach" => Intent::Attach(look_up(&names.components, name)?),
        "spawn" => Intent::Spawn(look_up(&names.prefabs, name)?),
        "goto" => Intent::Goto(match look_up(&names.components, name)? {
            Some(component) => Some((
                component,
                look_up(&program[component].state_names, *rest.first()?)?,
            )),
            None => None,
        }),
        _ => return None,
    })
}

/// Whatever could be a name in the values that a line gives. Their types may be known only in a run.
pub(crate) fn names_in_values(
    program: &Program,
    line: &QueuedLine,
    own: Option<ComponentId>,
) -> Vec<String> {
    let letters = letters(line);
    let words = split(&letters).words;
    let [object, verb, ref arguments @ ..] = words[..] else {
        return Vec::new();
    };
    let verb = verb.text();
    let mut built_in = built_in_commands(object.text() == "world").iter();
    let found = built_in.find(|(name, _)| *name == verb);
    let first_value = match found.filter(|_| !is_declared(program, object, &verb, own)) {
        Some((_, usage)) if usage.contains("VALUE") => 1,
        // These take no name, so one is for a method that hides them.
        Some((_, "" | "SPEED")) | None => 0,
        Some(_) => arguments.len(),
    };
    let is_separator = |letter: char| letter.is_whitespace() || "()[]{},:='\"".contains(letter);
    let mut names = Vec::new();
    for word in arguments.iter().skip(first_value) {
        names.extend(word.text().split(is_separator).map(str::to_owned));
    }
    names
}

/// Whether an object is known to have a function or a method of a name.
fn is_declared(program: &Program, object: Word, verb: &str, own: Option<ComponentId>) -> bool {
    let (name, has_method) = (object.text(), |id: ComponentId| {
        program[id].methods.get(verb).is_some()
    });
    if is_open(object) {
        return name == SELF && program.with_requirements(own).into_iter().any(has_method);
    }
    if name == "world" {
        return program.names.functions.get(verb).is_some();
    }
    let name = name.strip_prefix('@').unwrap_or(&name);
    let template = match program.find_in_spawn(name) {
        Some((_, _, template)) => Some(template),
        None => program
            .find_path(&program.entities, name)
            .map(|found| found.template),
    };
    template.is_some_and(|id| {
        program[id]
            .parts
            .iter()
            .any(|part| has_method(part.component))
    })
}
