//! How a partial line could end.

use std::collections::BTreeMap;

use super::command::{Object, Reader};
use super::offered;
use super::opening::{self, Next};
use crate::line::{self, Word};
use crate::program::{ComponentId, FieldId, Names, admission, lookup};
use crate::run::{Offer, Role, View};
use crate::state::QueuedLine;
use crate::value::{EntityRef, Type, Value};

const MOST_WORDS: usize = 1000;
/// How many of a crowd stand for it. Two have only the crowd's name in common.
const SHOWN_OF_A_CROWD: usize = 2;

/// Where the last word starts, and what may replace it.
pub(crate) fn complete(view: View, offers: &[Offer], partial: &str) -> (usize, Vec<String>) {
    // A stand-in for the next letter makes the last word reach the end, unless it is in a comment.
    let line = QueuedLine::typed(&format!("{partial}_"), None);
    let letters = line::letters(&line);
    let words = line::split(&letters).words;
    let is_at_the_end = |word: &Word| word.0.as_ptr_range().end == letters.as_ptr_range().end;
    let Some((&last, before)) = words.split_last().filter(|(last, _)| is_at_the_end(last)) else {
        let head = partial.trim_end_matches(|letter: char| !letter.is_whitespace());
        return (head.len(), Vec::new());
    };
    // What has been typed of a word that reaches the end.
    let tail = |word: Word| {
        let mut starts = partial.char_indices().map(|(at, _)| at);
        let start = starts.nth(letters.len() - word.0.len());
        &partial[start.unwrap_or(partial.len())..]
    };
    // In `mood=ha` only the value is completed.
    let (named, word) = match last.split_once(&['=']) {
        Some((name, value)) if takes_fields(before) => (Some(name.text()), value),
        _ => (None, last),
    };
    let mut completer = Completer {
        reader: Reader::new(view.program, &view, offers),
        view,
        typed: unopened(tail(word)),
        named: named.as_deref(),
    };
    let next = completer.after(before);
    let (next, word) = opening::innermost(view.program, next, word);
    let (value, typed) = (tail(word), unopened(tail(word)));
    let opening = &value[..value.len() - typed.len()];
    completer.typed = typed;
    let mut found = match next {
        Next::Words(words) => words,
        Next::Value(ty) | Next::Rest(ty) => completer.values(&ty),
        Next::Key(ty) => {
            let keys = completer.values(&ty).into_iter();
            keys.filter(|key| key != "none").collect()
        }
    };
    found.retain(|word| word.starts_with(typed));
    match opening {
        "" => {}
        "@" => found.retain(|word| view.find(word).is_some()),
        _ => found.retain(|word| !word.ends_with(['=', ':', '('])),
    }
    found.sort_unstable();
    found.dedup();
    found.truncate(MOST_WORDS);
    let closing = opening.trim_start_matches('@');
    let found = found.iter().map(|word| format!("{opening}{word}{closing}"));
    (partial.len() - value.len(), found.collect())
}

fn unopened(word: &str) -> &str {
    word.strip_prefix(['"', '\'', '@']).unwrap_or(word)
}

/// Whether the next word is of the form `FIELD=VALUE`.
fn takes_fields(before: &[Word]) -> bool {
    let verbs = ["send", "broadcast", "attach", "spawn"];
    matches!(before, [_, verb, _, ..] if verbs.contains(&verb.text().as_str()))
}

/// A name without the numbers that tell the members of a crowd apart: `wolf[]/tail`, `wolf#`.
fn without_numbers(name: &str) -> String {
    let mut is_in_number = false;
    let is_kept = |&letter: &char| {
        let is_dropped = is_in_number && letter.is_ascii_digit();
        is_in_number = is_dropped || matches!(letter, '[' | '#');
        !is_dropped
    };
    name.chars().filter(is_kept).collect()
}

struct Completer<'a> {
    reader: Reader<'a>,
    view: View<'a>,
    typed: &'a str,
    /// The field before the `=` of the last word.
    named: Option<&'a str>,
}

fn owned<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    names.into_iter().map(str::to_owned).collect()
}

fn next_argument(params: &[Type], given: usize) -> Option<Next> {
    match (params.get(given), params.last()) {
        (Some(_), Some(Type::List(element))) if given + 1 == params.len() => {
            Some(Next::Rest(Type::clone(element)))
        }
        (None, Some(Type::List(element))) => Some(Next::Value(Type::clone(element))),
        (param, _) => param.cloned().map(Next::Value),
    }
}

impl Completer<'_> {
    fn after(&self, before: &[Word]) -> Next {
        let offers = self.reader.offers;
        let Some((object, words)) = before.split_first() else {
            let others = offers
                .iter()
                .map(|offer| offer.object.as_str())
                .chain(["world"]);
            return Next::Words([self.entities(), owned(others)].concat());
        };
        let name = object.text();
        if let Some((at, given)) = offered::offer_in(&self.reader, &name, words) {
            let next = next_argument(&offers[at].signature.params, given.len());
            return next.unwrap_or(Next::Words(Vec::new()));
        }
        let offered = |role: Role| {
            owned(
                offered::offers_of(&self.reader, &name, role).map(|(_, offer)| offer.name.as_str()),
            )
        };
        let words: Vec<String> = words.iter().map(|word| word.text()).collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let mut found = match words.as_slice() {
            [] if offered(Role::Get).is_empty() => offered(Role::Command),
            [] => [offered(Role::Command), owned(["get", "set", "show"])].concat(),
            ["get" | "set"] => offered(Role::Get),
            _ => Vec::new(),
        };
        let object = self.reader.object(name.clone()).ok();
        match object.and_then(|object| self.of_object(&object, &words)) {
            Some(Next::Words(words)) => found.extend(words),
            Some(value) => return value,
            None => {}
        }
        // A field cannot be given twice.
        found.retain(|it| !it.ends_with('=') || !words.iter().any(|word| word.starts_with(it)));
        Next::Words(found)
    }

    fn of_object(&self, object: &Object, words: &[&str]) -> Option<Next> {
        let (program, names) = (self.view.program, &self.view.program.names);
        let is_world = object.entity == EntityRef::NONE;
        let Some((&verb, given)) = words.split_first() else {
            let built_in = line::built_in_commands(is_world);
            let own = match is_world {
                true => owned(names.functions.names()),
                false => self.members(&object.components, |it| &it.methods),
            };
            let built_in = owned(built_in.iter().map(|(name, _)| *name));
            return Some(Next::Words([built_in, own].concat()));
        };
        if let Some(function) = self.reader.function(object, verb).ok()? {
            return next_argument(&program[function].signature().params, given.len());
        }
        let attached = || {
            object
                .components
                .iter()
                .map(|&id| program[id].declared.name.as_str())
        };
        let value = |field: FieldId| Some(Next::Value(program[field].ty.clone()));
        Some(Next::Words(match (verb, given, is_world) {
            ("get" | "set", [], true) => owned(names.globals.names()),
            ("get", [], false) => self.members(&object.components, |it| &it.fields),
            ("set", [], false) => self.writable(&object.components),
            ("set", [name], _) => return value(self.reader.attribute(object, name).ok()?),
            ("send", [], false) | ("broadcast", [], true) => owned(names.messages.names()),
            ("send" | "broadcast", [name, ..], _) => {
                return self.fields(&program[names.messages.get(name)?].fields);
            }
            ("goto", [], false) => {
                let components = object.components.iter().map(|&id| &program[id]);
                let machines = components.filter(|it| it.state_names.names().next().is_some());
                owned(machines.map(|it| it.declared.name.as_str()))
            }
            ("detach", [], false) => owned(attached()),
            ("goto", [name], false) => {
                owned(program[names.components.get(name)?].state_names.names())
            }
            ("attach", [], false) => owned(names.components.names()),
            ("attach", [name, ..], false) => {
                return self.fields(&program[names.components.get(name)?].fields);
            }
            ("spawn", [], true) => owned(names.prefabs.names()),
            ("spawn", [name, ..], true) => {
                let parts = program[program[names.prefabs.get(name)?].template]
                    .parts
                    .iter();
                let components: Vec<ComponentId> = parts.map(|part| part.component).collect();
                match self.named {
                    Some(name) => {
                        let field = lookup::member(program, &components, name, |it| &it.fields);
                        return value(field.ok()??);
                    }
                    None => self
                        .writable(&components)
                        .into_iter()
                        .map(|name| name + "=")
                        .collect(),
                }
            }
            ("cancel", [], true) => self.values(&Type::Timer),
            _ => return None,
        }))
    }

    /// Bare names where they are not ambiguous, and full ones once something has been typed.
    fn members<T: Copy>(
        &self,
        components: &[ComponentId],
        members: fn(&crate::program::Component) -> &Names<T>,
    ) -> Vec<String> {
        let is_clear =
            |name: &str| lookup::member(self.view.program, components, name, members).is_ok();
        let mut names = self.reader.member_names(components, members);
        names.retain(|name| match name.split_once('.') {
            Some((_, bare)) => !is_clear(bare) || !self.typed.is_empty(),
            None => is_clear(name),
        });
        // `h` should lead to `hp` alone, not also to `health.hp`.
        let is_needless =
            |name: &String| name.split_once('.').is_some_and(|(_, bare)| is_clear(bare));
        if names
            .iter()
            .any(|name| !name.contains('.') && name.starts_with(self.typed))
        {
            names.retain(|name| !is_needless(name));
        }
        names
    }

    fn takes_values(&self, field: FieldId) -> bool {
        admission::formula_refusal(&self.view.program[field]).is_none()
    }

    /// The fields of some components that can be given a value.
    fn writable(&self, components: &[ComponentId]) -> Vec<String> {
        let mut names = self.members(components, |it| &it.fields);
        names.retain(|name| {
            let field = lookup::member(self.view.program, components, name, |it| &it.fields);
            matches!(field, Ok(Some(id)) if self.takes_values(id))
        });
        names
    }

    fn fields(&self, fields: &Names<FieldId>) -> Option<Next> {
        Some(match self.named {
            Some(name) => Next::Value(self.view.program[fields.get(name)?].ty.clone()),
            None => {
                let all = fields.names().zip(fields.ids());
                let open = all.filter(|&(_, id)| self.takes_values(id));
                Next::Words(open.map(|(name, _)| format!("{name}=")).collect())
            }
        })
    }

    fn values(&self, ty: &Type) -> Vec<String> {
        let program = self.view.program;
        match ty {
            Type::Bool => owned(["false", "true"]),
            _ if let Some(id) = ty.enumeration() => {
                let fits =
                    |at: u32| admission::name_refusal(program, &Value::Enum(id, at), ty).is_none();
                let names = program[id]
                    .values
                    .iter()
                    .map(|it| it.name.as_str())
                    .zip(0..);
                let names = names.filter(|&(name, at)| name.starts_with(self.typed) && fits(at));
                owned(names.map(|(name, _)| name))
            }
            Type::Record(id) => vec![format!("{}(", program[*id].declared.name)],
            Type::Entity => [self.entities(), owned(["none"])].concat(),
            Type::Timer => self
                .view
                .state
                .timers
                .jobs()
                .map(|pending| pending.id.to_string())
                .collect(),
            Type::Fn(signature) => {
                let functions = program.names.functions.ids().map(|id| &program[id]);
                let fitting = functions.filter(|function| function.signature() == **signature);
                owned(
                    fitting
                        .map(|function| function.declared.name.as_str())
                        .chain(["none"]),
                )
            }
            _ => Vec::new(),
        }
    }

    /// Only a few of each crowd until its `[` or `#` is typed, so that a crowd hides nobody.
    fn entities(&self) -> Vec<String> {
        let mut crowds: BTreeMap<String, usize> = BTreeMap::new();
        let is_shown = |name: &String| {
            let Some(untyped) = name.strip_prefix(self.typed) else {
                return false;
            };
            let seen = crowds.entry(without_numbers(untyped)).or_default();
            *seen += 1;
            *seen <= SHOWN_OF_A_CROWD
        };
        let entities = self.view.state.entities.iter();
        let names = entities.map(|entity| self.view.name(entity));
        names.filter(is_shown).take(MOST_WORDS).collect()
    }
}
