//! Reading a word by the type that is expected.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::command::Reader;
use crate::diagnostic::{did_you_mean, nearest, one_of, unknown};
use crate::line::{Letter, Word};
use crate::program::{ComponentId, EnumKind, Field, admission, lookup, types};
use crate::value::{DurationError, EntityRef, EnumId, RecordId, Type, Value};

/// The most fields that the records of one line may have between them.
const MOST_RECORD_FIELDS: usize = 1 << 20;

/// Whose methods a `fn` argument may name.
pub(super) type Receiver = Option<(EntityRef, ComponentId)>;

impl Reader<'_> {
    /// A value for a field, which must be within the bounds that are constant.
    pub fn field_value(
        &self,
        word: Word,
        field: &Field,
        receiver: Receiver,
    ) -> Result<Value, String> {
        admission::formula_refusal(field).map_or(Ok(()), Err)?;
        let value = self.argument(word, &field.ty, receiver)?;
        admission::range_refusal(self.program, field, &value).map_or(Ok(value), Err)
    }

    /// The arguments of a call, without those that are left to their defaults. A last parameter
    /// that is a list takes the remaining words.
    pub fn arguments(
        &self,
        params: &[Type],
        needed: usize,
        words: &[Word],
        receiver: Receiver,
        usage: impl Fn() -> String,
    ) -> Result<Vec<Value>, String> {
        let given = words.len();
        let filled = &params[..given.clamp(needed, params.len())];
        let (single, rest) = match filled.split_last() {
            Some((Type::List(element), others)) if filled.len() == params.len() => {
                (others, Some(element))
            }
            _ => (filled, None),
        };
        if given < single.len() || rest.is_none() && given > single.len() {
            let wanted = match params.len() {
                most if most > needed => format!("{needed} to {most} arguments"),
                1 => "1 argument".to_owned(),
                most => format!("{most} arguments"),
            };
            return Err(format!(
                "`{}` takes {wanted}, but was given {given}",
                usage()
            ));
        }
        let mut args = Vec::new();
        for (ty, &word) in single.iter().zip(words) {
            args.push(self.argument(word, ty, receiver)?);
        }
        if let Some(element) = rest {
            args.push(self.rest(&words[single.len()..], element, receiver)?);
        }
        Ok(args)
    }

    /// The remaining words as a list: one that reads as the whole list, or else an element each.
    fn rest(&self, words: &[Word], element: &Type, receiver: Receiver) -> Result<Value, String> {
        let list = Type::List(Arc::new(element.clone()));
        if let [only] = words
            && let Ok(whole) = self.exactly(*only, &list, receiver)
        {
            return Ok(whole);
        }
        let elements = words
            .iter()
            .map(|&word| self.argument(word, element, receiver));
        match (elements.collect::<Result<Vec<Value>, String>>(), words) {
            (Err(why), [only]) => {
                // A word in square brackets was meant as the list, unless an element may have them.
                let is_whole = only.elements('[', ']').is_some()
                    && !matches!(element, Type::List(_) | Type::Vec2 | Type::Vec3);
                let whole = self.argument(*only, &list, receiver);
                if is_whole { whole } else { whole.or(Err(why)) }
            }
            (elements, _) => elements.map(Value::list),
        }
    }

    pub fn argument(&self, word: Word, ty: &Type, receiver: Receiver) -> Result<Value, String> {
        self.exactly(word, ty, receiver).or_else(|why| {
            // A list or a vector may have come in quotes, or as text.
            let letters: Vec<Letter> = word.text().chars().map(Letter::Typed).collect();
            let is_new = letters.len() != word.0.len();
            if is_new {
                self.exactly(Word(&letters), ty, receiver).or(Err(why))
            } else {
                Err(why)
            }
        })
    }

    fn exactly(&self, word: Word, ty: &Type, receiver: Receiver) -> Result<Value, String> {
        if let Some(value) = word
            .data()
            .filter(|value| admission::is_storable(self.program, value, ty))
        {
            return Ok(value.clone());
        }
        let text = word.text();
        let float = |word: Word| {
            word.text()
                .replace('_', "")
                .parse()
                .ok()
                .filter(|x: &f64| x.is_finite())
        };
        let parts = || {
            let parts = word
                .elements('(', ')')
                .or_else(|| word.elements('[', ']'))?;
            parts.into_iter().map(float).collect::<Option<Vec<f64>>>()
        };
        let value = match ty {
            Type::Bool => text.parse().ok().map(Value::Bool),
            Type::Int => text.replace('_', "").parse().ok().map(Value::Int),
            Type::Float => float(word).map(Value::Float),
            Type::Text => Some(Value::text(&text)),
            Type::Duration => match self.program.clock.parse(&text) {
                Err(DurationError::NoUnit) => {
                    return Err(format!("`{text}` needs a unit, as in `{text}s`"));
                }
                parsed => parsed.ok().map(Value::Duration),
            },
            Type::Vec2 => parts()
                .and_then(|parts| parts.try_into().ok())
                .map(Value::Vec2),
            Type::Vec3 => parts()
                .and_then(|parts| parts.try_into().ok())
                .map(Value::Vec3),
            Type::Enum(id) => Some(self.named(&text, *id, ty)?),
            Type::Prefab(_) => Some(self.named(&text, EnumId::PREFABS, ty)?),
            Type::Entity | Type::Timer | Type::Fn(_) if text == "none" => {
                Some(types::zero(self.program, ty))
            }
            Type::Entity => Some(Value::Entity(self.entity(&text)?)),
            Type::Timer => text
                .parse()
                .ok()
                .filter(|&id| self.directory.has_timer(id))
                .map(Value::Timer),
            Type::Fn(signature) => Some(lookup::function_value(
                self.program,
                &text,
                signature,
                receiver,
            )?),
            Type::Record(id) => Some(self.record(word, *id, receiver)?),
            Type::List(element) => self.list(word, element, receiver)?,
            Type::Map(key, element) => self.map(word, [key, element], receiver)?,
            Type::Unknown => None,
        };
        value.ok_or_else(|| {
            format!(
                "`{text}` is not a value of type `{}`",
                self.program.type_name(ty)
            )
        })
    }

    /// An enum's value, a row, a prefab or a component.
    fn named(&self, text: &str, id: EnumId, ty: &Type) -> Result<Value, String> {
        let set = &self.program[id];
        let position = set.find(text).ok_or_else(|| {
            let (names, noun) = (set.positions.names(), set.noun());
            if matches!(set.kind, EnumKind::Prefabs | EnumKind::Components) {
                return unknown(&format!("there is no {noun}"), text, names);
            }
            let hint = match nearest(text, names.clone()) {
                Some(near) => did_you_mean(near),
                None => format!("it is {}", one_of(names)),
            };
            format!("`{}` has no {noun} `{text}`; {hint}", set.declared.name)
        })?;
        let value = Value::Enum(id, position);
        admission::name_refusal(self.program, &value, ty).map_or(Ok(value), Err)
    }

    /// `drop(item: coin, weight: 5)`.
    fn record(&self, word: Word, id: RecordId, receiver: Receiver) -> Result<Value, String> {
        let (name, fields) = (&self.program[id].declared.name, &self.program[id].fields);
        let misshapen = || {
            format!(
                "`{}` is not a value of type `{name}`; write it as `{name}(FIELD: VALUE, ...)`",
                word.text()
            )
        };
        let applied = word.applied().filter(|(head, _)| head.text() == *name);
        let entries = applied.and_then(|(_, rest)| rest.elements('(', ')'));
        let entries = entries.ok_or_else(misshapen)?;
        self.record_fields
            .update(|count| count + fields.ids().len());
        if self.record_fields.get() > MOST_RECORD_FIELDS {
            return Err(format!(
                "the records of one line may have at most {MOST_RECORD_FIELDS} fields"
            ));
        }
        let (mut given, mut seen) = (Vec::new(), BTreeSet::new());
        for entry in entries {
            let (label, value) = entry.split_once(&[':', '=']).ok_or_else(misshapen)?;
            let label = label.text();
            let field = fields.get(&label).ok_or_else(|| {
                unknown(&format!("`{name}` has no field"), &label, fields.names())
            })?;
            if !seen.insert(field) {
                return Err(format!("`{label}` is given twice"));
            }
            let declared = &self.program[field];
            let value = self.exactly(value, &declared.ty, receiver)?;
            admission::range_refusal(self.program, declared, &value).map_or(Ok(()), Err)?;
            given.push((field, value));
        }
        admission::record(self.program, id, given).map_err(|why| format!("in `{name}`, {why}"))
    }

    fn list(
        &self,
        word: Word,
        element: &Type,
        receiver: Receiver,
    ) -> Result<Option<Value>, String> {
        let Some(words) = word.elements('[', ']') else {
            return Ok(None);
        };
        let elements = words
            .into_iter()
            .map(|word| self.exactly(word, element, receiver));
        Ok(Some(Value::list(
            elements.collect::<Result<Vec<Value>, String>>()?,
        )))
    }

    fn map(
        &self,
        word: Word,
        [key, element]: [&Type; 2],
        receiver: Receiver,
    ) -> Result<Option<Value>, String> {
        let Some(entries) = word.elements('{', '}') else {
            return Ok(None);
        };
        let (mut map, mut entities) = (BTreeMap::new(), BTreeSet::new());
        for entry in entries {
            let Some((name, value)) = entry.split_once(&[':', '=']) else {
                return Ok(None);
            };
            let read = self.exactly(name, key, receiver)?;
            let read = admission::key(self.program, &read, key)?;
            let is_known = map
                .insert(read, self.exactly(value, element, receiver)?)
                .is_some();
            // Before a run, all the spawns of a prefab are one entity, and only their names differ.
            let is_repeated = match key {
                Type::Entity => !entities.insert(name.text().trim_start_matches('@').to_owned()),
                _ => is_known,
            };
            if is_repeated {
                return Err(format!("the key `{}` is given twice", name.text()));
            }
        }
        Ok(Some(Value::Map(Arc::new(map))))
    }
}
