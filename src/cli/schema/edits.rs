//! The names that a mod's edits can reach in a world.

use serde_json::{Value as Json, json};

use super::naming::Naming;
use super::replace;
use crate::model::Verb;
use crate::program::Program;
use crate::program::outline::{Form, Holder, Section};

/// Restricts the top-level keys of an edit to what exists. `add` may create anything but a
/// declaration.
pub(super) fn narrow(program: &Program, naming: Naming, verb: Verb, keys: &mut Json) {
    let walk = Walk {
        program,
        naming,
        goes_down: verb != Verb::Add,
    };
    for section in Holder::World.sections(program) {
        let Some(key) = section.key else { continue };
        let mut general = keys[key].clone();
        if let Some(keys) = general.as_object_mut() {
            keys.remove("description");
        }
        replace(
            &mut keys[key],
            json!({ "allOf": [general, walk.names(&section)] }),
        );
    }
}

struct Walk<'a> {
    program: &'a Program,
    naming: Naming,
    goes_down: bool,
}

impl Walk<'_> {
    fn names(&self, section: &Section) -> Json {
        let names = section.names.iter();
        self.naming
            .closed(names.filter_map(|it| Some((it.declared?, self.inside(it.holder)))))
    }

    /// It says only which names there are: the general schema gives the shapes.
    fn inside(&self, holder: Holder) -> Json {
        let mut schema = json!({ "additionalProperties": true });
        // Entries share their children, so spelling them all out could take without end.
        if !self.goes_down || matches!(holder, Holder::Entry(_)) {
            return schema;
        }
        for section in holder.sections(self.program) {
            if let (Some(key), Form::Keys) = (section.key, section.form) {
                schema["type"] = json!("object");
                schema["properties"][key] = self.names(&section);
            }
        }
        schema
    }
}
