//! What could finish the last word of a partial line.

use super::command::{ENTITY_COMMANDS, Object, Reader, WORLD_COMMANDS};
use super::words::{self, Word};
use crate::program::{ComponentId, FieldId, Names};
use crate::run::{Offer, QueuedLine, Role, View};
use crate::value::{EntityRef, Type};

const MOST_WORDS: usize = 1000;

/// Where the last word starts, and what may replace it.
pub(crate) fn complete(view: View, offers: &[Offer], partial: &str) -> (usize, Vec<String>) {
    let head = partial.trim_end_matches(|letter: char| !letter.is_whitespace());
    let typed = &partial[head.len()..];
    let line = QueuedLine::typed(head, None);
    let letters = words::letters(&line);
    let Ok(before) = words::split(&letters) else {
        return (head.len(), Vec::new());
    };
    // In `mood=ha` only the value is completed.
    let (named, typed) = typed
        .split_once('=')
        .map_or((None, typed), |(name, value)| (Some(name), value));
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
    let mut found = completer.after(&before).unwrap_or_default();
    found.retain(|word| word.starts_with(typed));
    found.sort_unstable();
    found.dedup();
    found.truncate(MOST_WORDS);
    (partial.len() - typed.len(), found)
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
        if let Some((at, given)) = self.reader.offer_in(&name, words) {
            return self.next_argument(&offers[at].signature.params, given.len());
        }
        let offered = |role: Role| {
            owned(
                self.reader
                    .offers_of(&name, role)
                    .map(|(_, offer)| offer.name.as_str()),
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
        Some(found)
    }

    fn of_object(&self, object: &Object, words: &[&str]) -> Option<Vec<String>> {
        let (program, names) = (self.view.program, &self.view.program.names);
        let is_world = object.entity == EntityRef::NONE;
        let Some((&verb, given)) = words.split_first() else {
            let (built_in, own): (&[(&str, &str)], Vec<String>) = match is_world {
                true => (&WORLD_COMMANDS, owned(names.functions.names())),
                false => (
                    &ENTITY_COMMANDS,
                    self.members(&object.components, |it| &it.methods),
                ),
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
            ("goto" | "detach", [], false) => owned(attached()),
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
                        &program[program.member(&components, name, |it| &it.fields).ok()??].ty,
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
        let is_clear = |name: &str| self.view.program.member(components, name, members).is_ok();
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
            Type::Enum(id) => program[*id].values.clone(),
            Type::Entity => [self.entities(), owned(["none"])].concat(),
            Type::Timer => self
                .view
                .state
                .agenda
                .tasks()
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

    /// Of a `count` only the first until its bracket is typed, so that a crowd hides nobody.
    fn entities(&self) -> Vec<String> {
        let (entities, wants_all) = (&self.view.state.entities, self.typed.contains('['));
        let candidates = entities
            .iter()
            .filter(|&entity| wants_all || entities.status(entity).index == 0);
        let names = candidates.map(|entity| self.view.name(entity));
        names
            .filter(|name| name.starts_with(self.typed))
            .take(MOST_WORDS)
            .collect()
    }
}
