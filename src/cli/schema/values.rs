//! The schemas of the values that a world's types take in its files.

use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use super::naming::Naming;
use super::pieces::{list_of, nothing, reference, wrapped};
use crate::program::{Field, FieldId, Names, Program, admission};
use crate::value::{EnumId, Type, Value};

/// What a value is written for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Set,
    Add,
    Remove,
}

impl Purpose {
    pub const ALL: [Purpose; 3] = [Purpose::Set, Purpose::Add, Purpose::Remove];

    /// Its part in the names of definitions.
    pub fn name(self) -> &'static str {
        match self {
            Purpose::Set => "Values",
            Purpose::Add => "Additions",
            Purpose::Remove => "Removals",
        }
    }
}

/// Definitions go by number, since a reference cannot hold every letter that a name can.
pub(super) struct Values<'a> {
    pub program: &'a Program,
    pub naming: Naming,
    /// The types whose values have been referred to by name.
    named: IndexSet<Type>,
}

impl<'a> Values<'a> {
    pub fn new(program: &'a Program, naming: Naming) -> Values<'a> {
        Values {
            program,
            naming,
            named: IndexSet::new(),
        }
    }

    /// Adds all that the schemas which it has given refer to.
    pub fn define(mut self, definitions: &mut Json) {
        let program = self.program;
        definitions["Expression"] = json!({
            "description": "An expression, which is worked out as the world loads.",
            "type": "string",
            "pattern": "^=",
        });
        let records = program.records.iter().enumerate();
        for (index, record) in records.filter(|(_, record)| record.message.is_none()) {
            for purpose in Purpose::ALL {
                definitions[format!("Record{}{index}", purpose.name())] =
                    self.fields(&record.fields, purpose);
            }
        }
        for (index, ty) in self.named.iter().enumerate() {
            let names = admitted_names(program, ty).into_iter();
            definitions[format!("Names{index}")] = self.naming.one_of(names);
        }
    }

    /// The definition that lists an enum's values or a table's rows.
    pub fn names_of(&mut self, id: EnumId) -> String {
        self.names(&Type::Enum(id))
    }

    fn names(&mut self, ty: &Type) -> String {
        format!("Names{}", self.named.insert_full(ty.clone()).0)
    }

    /// No field is `required` here, since its value may be inherited.
    pub fn fields(&mut self, fields: &Names<FieldId>, purpose: Purpose) -> Json {
        let (program, naming) = (self.program, self.naming);
        let fields = fields.ids().map(|id| &program[id]);
        naming
            .closed(fields.filter_map(|field| Some((&field.declared, self.field(field, purpose)?))))
    }

    /// `None` if it takes no value for that purpose.
    fn field(&mut self, field: &Field, purpose: Purpose) -> Option<Json> {
        let ty = &field.ty;
        let mut schema = match (purpose, ty) {
            _ if admission::formula_refusal(field).is_some() => return None,
            (Purpose::Set, _) | (Purpose::Add, Type::List(_)) => self.value(ty),
            (_, Type::Record(id)) => wrapped(&format!("Record{}{}", purpose.name(), id.index())),
            (Purpose::Add, Type::Map(..)) => self.literal(ty),
            (Purpose::Remove, Type::List(item) | Type::Map(item, _)) => list_of(self.value(item)),
            _ => return None,
        };
        let mut description = format!("`{}`", self.program.type_name(ty));
        for (key, bound) in [("minimum", &field.min), ("maximum", &field.max)] {
            match bound {
                Some(Value::Int(number)) => schema["anyOf"][0][key] = json!(number),
                Some(Value::Float(number)) => schema["anyOf"][0][key] = json!(number),
                Some(Value::Duration(units)) => {
                    description += &format!(", {key} {}", self.program.clock.format(*units));
                }
                _ => {}
            }
        }
        schema["description"] = json!(description);
        Some(schema)
    }

    /// Unless any text will do, it is a choice, whose first alternative is the literal.
    fn value(&mut self, ty: &Type) -> Json {
        let (literal, expression) = (self.literal(ty), reference("Expression"));
        match ty {
            Type::Text | Type::Entity | Type::Fn(_) => literal,
            _ if ty
                .enumeration()
                .is_some_and(|id| self.program[id].has_none()) =>
            {
                json!({ "anyOf": [literal, { "type": "string", "const": "none" }, expression] })
            }
            _ => json!({ "anyOf": [literal, expression] }),
        }
    }

    fn literal(&mut self, ty: &Type) -> Json {
        match ty {
            Type::Bool => json!({ "type": "boolean" }),
            Type::Int => json!({ "type": "integer" }),
            Type::Float => json!({ "type": "number" }),
            Type::Text | Type::Entity | Type::Fn(_) => json!({ "type": "string" }),
            Type::Duration => json!({ "type": "string", "pattern": r"(s|min|h|frame)\s*$" }),
            Type::Vec2 | Type::Vec3 => {
                let (part, length) = (self.value(&Type::Float), ty.width());
                json!({ "type": "array", "items": part, "minItems": length, "maxItems": length })
            }
            Type::Enum(_) | Type::Prefab(_) => reference(&self.names(ty)),
            Type::Record(id) => reference(&format!("Record{}{}", Purpose::Set.name(), id.index())),
            Type::Timer | Type::Unknown => nothing(),
            Type::List(element) => list_of(self.value(element)),
            Type::Map(key, element) => json!({
                "type": "object",
                "propertyNames": self.key(key),
                "additionalProperties": self.value(element),
            }),
        }
    }

    fn key(&mut self, ty: &Type) -> Json {
        match ty {
            Type::Int => json!({ "type": "string", "pattern": "^(0|-?[1-9][0-9]*)$" }),
            _ => self.literal(ty),
        }
    }
}

/// The names that are values of a type. Not every prefab or component is one.
fn admitted_names<'a>(program: &'a Program, ty: &Type) -> Vec<&'a str> {
    let Some(id) = ty.enumeration() else {
        return Vec::new();
    };
    let is_admitted = |at| admission::name_refusal(program, &Value::Enum(id, at), ty).is_none();
    let positions = &program[id].positions;
    let all = positions.names().zip(positions.ids());
    let admitted = all.filter(|&(_, at)| is_admitted(at));
    admitted.map(|(name, _)| name).collect()
}
