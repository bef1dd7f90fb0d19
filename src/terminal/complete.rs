//! How a partial line could end.

use std::collections::BTreeMap;

use super::command::{Object, Reader};
use super::offered;
use crate::line::{self, Word};
use crate::program::{ComponentId, FieldId, Names, lookup};
use crate::run::{Offer, Role, View};
use crate::state::QueuedLine;
use crate::value::{EntityRef, Type};

const MOST_WORDS: usize = 1000;
/// How many of a crowd stand for it. Two have only the crowd's name in common.
const SHOWN_OF_A_CROWD: usize = 2;

/// Where the last word starts, and what may replace it.
pub(crate) fn complete(view: View, offers: &[Offer], partial: &str) -> (usize, Vec<String>) {
    let head = partial.trim_end_matches(|letter: char| !letter.is_whitespace());
    // A stand-in for the last word is lost in a comment, and refused in a quote or a bracket.
    let line = QueuedLine::typed(&format!("{head}_"), None);
    let letters = line::letters(&line);
    let words = line::split(&letters).whole().unwrap_or_default();
    let is_at_the_end = |word: &Word| word.0.as_ptr_range().end == letters.as_ptr_range().end;
    let Some((_, before)) = words.split_last().filter(|(last, _)| is_at_the_end(last)) else {
        return (head.len(), Vec::new());
    };
    // In `mood=ha` only the value is completed.
    let word = &partial[head.len()..];
    let (named, value) = match word.split_once('=') {
        Some((name, value)) if takes_fields(before) => (Some(name), value),
        _ => (None, word),
    };
    let typed = value.strip_prefix(['"', '\'', '@']).unwrap_or(value);
    let opening = &value[..value.len() - typed.len()];
    let reader = Reader {
        program: view.program,
        directory: &view,
        offers,
    };
    let completer = Completer {
        reader,
        view,
        typed,
        named,
    };
    let mut found = completer.after(before).unwrap_or_default();
    found.retain(|word| word.starts_with(typed));
    match opening {
        "" => {}
        "@" => found.retain(|word| view.find(word).is_some()),
        _ => found.retain(|word| !word.ends_with('=')),
    }
    found.sort_unstable();
    found.dedup();
    found.truncate(MOST_WORDS);
    let closing = opening.trim_start_matches('@');
    let found = found.iter().map(|word| format!("{opening}{word}{closing}"));
    (partial.len() - value.len(), found.collect())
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

impl Completer<'_> {
    fn after(&self, before: &[Word]) -> Option<Vec<String>> {
        let offers = self.reader.offers;
        let Some((object, words)) = before.split_first() else {
            let others = offers
                .iter()
                .map(|offer| offer.object.as_str())
                .chain(["world"]);
            return Some([self.entities(), owned(others)].concat());
        };
        let name = object.text();
        if let Some((at, given)) = offered::offer_in(&self.reader, &name, words) {
            return self.next_argument(&offers[at].signature.params, given.len());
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
        if let Ok(object) = self.reader.object(name.clone()) {
            found.extend(self.of_object(&object, &words).unwrap_or_default());
        }
        // A field cannot be given twice.
        found.retain(|it| !it.ends_with('=') || !words.iter().any(|word| word.starts_with(it)));
        Some(found)
    }

    fn of_object(&self, object: &Object, words: &[&str]) -> Option<Vec<String>> {
        let (program, names) = (self.view.program, &self.view.program.names);
        let is_world = object.entity == EntityRef::NONE;
        let Some((&verb, given)) = words.split_first() else {
            let built_in = line::built_in_commands(is_world);
            let own = match is_world {
                true => owned(names.functions.names()),
                false => self.members(&object.components, |it| &it.methods),
            };
            return Some([owned(built_in.iter().map(|(name, _)| *name)), own].concat());
        };
        if let Some(function) = self.reader.function(object, verb).ok()? {
            return self.next_argument(&program[function].signature().params, given.len());
        }
        let attached = || {
            object
                .components
                .iter()
                .map(|&id| program[id].declared.name.as_str())
        };
        Some(match (verb, given, is_world) {
            ("get" | "set", [], true) => owned(names.globals.names()),
            ("get" | "set", [], false) => self.members(&object.components, |it| &it.fields),
            ("set", [name], _) => {
                self.values(&program[self.reader.attribute(object, name).ok()?].ty)
            }
            ("send", [], false) | ("broadcast", [], true) => owned(names.messages.names()),
            ("send" | "broadcast", [name, ..], _) => {
                self.fields(&program[names.messages.get(name)?].fields)?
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
                self.fields(&program[names.components.get(name)?].fields)?
            }
            ("spawn", [], true) => owned(names.prefabs.names()),
            ("spawn", [name, ..], true) => {
                let parts = program[program[names.prefabs.get(name)?].template]
                    .parts
                    .iter();
                let components: Vec<ComponentId> = parts.map(|part| part.component).collect();
                match self.named {
                    Some(name) => self.values(
                        &program[lookup::member(program, &components, name, |it| &it.fields)
                            .ok()??]
                        .ty,
                    ),
                    None => self
                        .members(&components, |it| &it.fields)
                        .into_iter()
                        .map(|name| name + "=")
                        .collect(),
                }
            }
            ("cancel", [], true) => self.values(&Type::Timer),
            _ => return None,
        })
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

    fn fields(&self, fields: &Names<FieldId>) -> Option<Vec<String>> {
        Some(match self.named {
            Some(name) => self.values(&self.view.program[fields.get(name)?].ty),
            None => fields.names().map(|name| format!("{name}=")).collect(),
        })
    }

    fn next_argument(&self, params: &[Type], given: usize) -> Option<Vec<String>> {
        match (params.get(given), params.last()) {
            (_, Some(Type::List(element))) if given + 1 >= params.len() => {
                Some(self.values(element))
            }
            (param, _) => param.map(|ty| self.values(ty)),
        }
    }

    fn values(&self, ty: &Type) -> Vec<String> {
        let program = self.view.program;
        match ty {
            Type::Bool => owned(["false", "true"]),
            Type::Enum(id) => program[*id]
                .values
                .iter()
                .map(|it| it.name.clone())
                .collect(),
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
