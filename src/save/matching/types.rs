//! Comparing a saved type, which is text, with one of today's.

use std::collections::HashMap;

use crate::program::Program;
use crate::save::renaming::former_names;
use crate::value::Type;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::save) enum Retyping {
    /// Each value may still have to be judged: a prefab, say, for its components.
    Same,
    /// The same, with floats for ints.
    Widened,
    Other,
}

pub(super) struct Types<'p> {
    program: &'p Program,
    /// Today's name for each former one.
    renamed: HashMap<&'p str, &'p str>,
}

impl<'p> Types<'p> {
    pub fn new(program: &'p Program) -> Types<'p> {
        let enums = program.enums.iter().map(|it| &it.declared);
        let records = program.records.iter().filter(|it| it.message.is_none());
        let all = enums.chain(records.map(|it| &it.declared));
        Types {
            program,
            renamed: former_names(all.map(|it| (it.name.as_str(), it))),
        }
    }

    /// What an enum, a table or a record has become.
    pub fn successor(&self, name: &str) -> Option<Type> {
        let renamed = || self.program.declared_type(self.renamed.get(name)?);
        self.program.declared_type(name).or_else(renamed)
    }

    pub fn retyping(&self, old: &str, new: &Type) -> Retyping {
        self.compare(old, new).unwrap_or(Retyping::Other)
    }

    fn compare(&self, old: &str, new: &Type) -> Option<Retyping> {
        let inside = |opening: &str| old.strip_prefix(opening)?.strip_suffix('>');
        let is_same = match new {
            Type::List(element) => return self.compare(inside("list<")?, element),
            Type::Map(key, element) => {
                let (old_key, old_element) = inside("map<")?.split_once(", ")?;
                return self
                    .compare(old_key, key)
                    .and(self.compare(old_element, element));
            }
            Type::Float if old == "int" => return Some(Retyping::Widened),
            Type::Fn(_) => old.starts_with("fn("),
            Type::Prefab(_) => old == "prefab",
            // Its value tells which message it came from.
            Type::Record(id) if self.program[*id].message.is_some() => {
                let declared = &self.program[*id].declared;
                declared.name == old || declared.was.iter().any(|name| name == old)
            }
            _ => old == self.program.type_name(new) || self.successor(old).as_ref() == Some(new),
        };
        is_same.then_some(Retyping::Same)
    }
}
