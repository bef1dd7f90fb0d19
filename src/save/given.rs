//! The values that a world's files give to fields.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use crate::program::{ComponentId, Field, FieldId, Program, TemplateId, types};
use crate::run::View;
use crate::state::names;
use crate::value::{EntityRef, Key, Value};

/// For each field of a component, its value in the files. It may have none, if it is required or
/// its default follows other fields.
type Row<'p> = Rc<[Option<&'p Value>]>;

pub(super) struct Givens<'p> {
    program: &'p Program,
    rows: HashMap<(TemplateId, ComponentId), Row<'p>>,
}

impl<'p> Givens<'p> {
    pub fn new(program: &'p Program) -> Givens<'p> {
        Givens {
            program,
            rows: HashMap::new(),
        }
    }

    /// What a template writes, or else the defaults.
    pub fn of(&mut self, template: TemplateId, component: ComponentId) -> Row<'p> {
        let program = self.program;
        let row = self.rows.entry((template, component)).or_insert_with(|| {
            let parts = &program[template].parts;
            let part = parts
                .binary_search_by_key(&component, |part| part.component)
                .map(|at| &parts[at]);
            let values = part.iter().flat_map(|part| part.values.iter());
            let written: HashMap<FieldId, &Value> =
                values.map(|given| (given.field, &given.value)).collect();
            let value = |id: FieldId| {
                let field = &program[id];
                let has_value = !field.required && field.follows.default.is_none();
                let default = has_value.then_some(&field.default);
                written.get(&id).copied().or(default)
            };
            program[component].fields.ids().map(value).collect()
        });
        row.clone()
    }
}

/// Whether a field's default is only whichever value comes first in an enum.
pub(super) fn starts_at_first(program: &Program, field: &Field) -> bool {
    let set = field.ty.enumeration();
    !field.has_default && set.is_some_and(|id| !program[id].has_none())
}

/// How a value compares with what the files give, from the least alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Different,
    /// It differs only where the files write nothing, and another value now comes first in an enum.
    Reordered,
    Same,
}

#[derive(Default)]
pub(super) struct Comparer {
    /// For each field of a record whose enum now starts with another value, the one that it did.
    pub former_firsts: HashMap<FieldId, Value>,
    /// By two addresses and an owner. Each held value is kept, so that its address is not used again.
    known: HashMap<(usize, usize, EntityRef), (Likeness, Value)>,
}

impl Comparer {
    /// Compares a field of `owner` with a value of the program. A removed entity counts as `none`.
    pub fn compare(
        &mut self,
        view: View,
        owner: EntityRef,
        field: FieldId,
        held: &Value,
        given: &Value,
    ) -> Likeness {
        // Most values are the same whoever has them, and then one answer serves all.
        let holds = types::holds(view.program, &view.program[field].ty);
        let is_personal = holds.entities || holds.functions;
        let owner = if is_personal { owner } else { EntityRef::NONE };
        self.values(view, owner, held, given)
    }

    fn values(&mut self, view: View, owner: EntityRef, held: &Value, given: &Value) -> Likeness {
        let addresses = held.address().zip(given.address());
        let Some((first, second)) = addresses.filter(|_| held.is_shared()) else {
            return self.contents(view, owner, held, given);
        };
        if let Some(known) = self.known.get(&(first, second, owner)) {
            return known.0;
        }
        let likeness = self.contents(view, owner, held, given);
        self.known
            .insert((first, second, owner), (likeness, held.clone()));
        likeness
    }

    fn contents(&mut self, view: View, owner: EntityRef, held: &Value, given: &Value) -> Likeness {
        let entities = &view.state.entities;
        let is_same = match (held, given) {
            (Value::Entity(held), Value::Entity(given)) => {
                let given = match given.as_relative() {
                    Some(path) => names::follow_to_one(view.program, entities, owner, path),
                    None => *given,
                };
                entities.live(*held) == entities.live(given)
            }
            (Value::Fn(held), Value::Fn(given)) => {
                let is_method = held
                    .function
                    .is_some_and(|id| view.program[id].component.is_some());
                held.function == given.function && (!is_method || held.entity == owner)
            }
            (Value::Text(held), Value::Text(given)) => held == given,
            (Value::List(held), Value::List(given)) if held.len() == given.len() => {
                let pairs = held.iter().zip(given.iter());
                return least(pairs.map(|(held, given)| self.values(view, owner, held, given)));
            }
            (Value::Map(held), Value::Map(given)) => return self.maps(view, owner, held, given),
            (Value::Record(id, held), Value::Record(_, given)) => {
                let fields = view.program[*id]
                    .fields
                    .ids()
                    .zip(held.iter().zip(given.iter()));
                return least(fields.map(|(field, (held, given))| {
                    let was_first = self.former_firsts.get(&field) == Some(held);
                    match was_first && *given == view.program[field].default {
                        true => Likeness::Reordered,
                        false => self.values(view, owner, held, given),
                    }
                }));
            }
            _ => held.address().is_none() && held.words() == given.words(),
        };
        match is_same {
            true => Likeness::Same,
            false => Likeness::Different,
        }
    }

    fn maps(&mut self, view: View, owner: EntityRef, held: &Map, given: &Map) -> Likeness {
        if held.len() > given.len() {
            return Likeness::Different;
        }
        let (held, given) = (entries(view, held), entries(view, given));
        if held.len() != given.len() {
            return Likeness::Different;
        }
        least(held.into_iter().zip(given).map(|(held, given)| {
            let keys = self.values(view, owner, &held.0, &given.0);
            keys.min(self.values(view, owner, held.1, given.1))
        }))
    }
}

type Map = BTreeMap<Key, Value>;

/// Without those of removed entities, and in an order that does not follow the entities' ages.
fn entries<'m>(view: View, map: &'m Map) -> Vec<(Value, &'m Value)> {
    let is_gone = |key: &Key| matches!(key, Key::Entity(_, it) if !view.state.entities.exists(*it));
    let mut entries: Vec<(Value, &Value)> = map
        .iter()
        .filter(|(key, _)| !is_gone(key))
        .map(|(key, value)| (key.to_value(), value))
        .collect();
    entries.sort_by_key(|(key, _)| key.words());
    entries
}

fn least(mut all: impl Iterator<Item = Likeness>) -> Likeness {
    let found = all.try_fold(Likeness::Same, |least, next| {
        (next != Likeness::Different).then_some(least.min(next))
    });
    found.unwrap_or(Likeness::Different)
}
