//! The values that a world's files give to fields.

use std::collections::HashMap;
use std::rc::Rc;

use crate::program::{ComponentId, FieldId, Program, TemplateId};
use crate::run::View;
use crate::value::{EntityRef, Value};

/// For each field of a component, its value in the files. A required one may have none.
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
                let default = (!program[id].required).then_some(&program[id].default);
                written.get(&id).copied().or(default)
            };
            program[component].fields.ids().map(value).collect()
        });
        row.clone()
    }
}

/// Whether a field of `owner` holds what the files give. A removed entity counts as `none`.
pub(super) fn is_as_given(view: View, owner: EntityRef, held: &Value, given: &Value) -> bool {
    let live = |entity: EntityRef| view.state.entities.live(entity);
    let are_alike = || {
        held.elements()
            .zip(given.elements())
            .all(|(held, given)| is_as_given(view, owner, held, given))
    };
    match (held, given) {
        (Value::Entity(held), Value::Entity(given)) => live(*held) == live(*given),
        (Value::Fn(held), Value::Fn(given)) => {
            let is_method = held
                .function
                .is_some_and(|id| view.program[id].component.is_some());
            held.function == given.function && (!is_method || held.entity == owner)
        }
        (Value::Text(held), Value::Text(given)) => held == given,
        (Value::List(held), Value::List(given)) => held.len() == given.len() && are_alike(),
        (Value::Map(held), Value::Map(given)) => held.keys().eq(given.keys()) && are_alike(),
        _ => held.words() == given.words(),
    }
}
