//! Reading a word by the type that is expected.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::command::Reader;
use crate::diagnostic::{did_you_mean, nearest, one_of};
use crate::line::{Letter, Word};
use crate::program::{ComponentId, Field, admission, lookup, types};
use crate::value::{DurationError, EntityRef, Key, Type, Value};

/// Whose methods a `fn` argument may name.
pub(super) type Receiver = Option<(EntityRef, ComponentId)>;

impl Reader<'_> {
    /// A value for a field, which must be within its range.
    pub fn field_value(
        &self,
        word: Word,
        field: &Field,
        receiver: Receiver,
    ) -> Result<Value, String> {
        let value = self.argument(word, &field.ty, receiver)?;
        admission::range_refusal(self.program, field, &value).map_or(Ok(value), Err)
    }

    /// The arguments of a call. A last parameter that is a list takes the remaining words.
    pub fn arguments(
        &self,
        params: &[Type],
        words: &[Word],
        receiver: Receiver,
        usage: impl Fn() -> String,
    ) -> Result<Vec<Value>, String> {
        let (single, rest) = match params.split_last() {
            Some((Type::List(element), others)) => (others, Some(element)),
            _ => (params, None),
        };
        if words.len() < single.len() || rest.is_none() && words.len() > single.len() {
            let (wanted, given) = (params.len(), words.len());
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(format!(
                "`{}` takes {wanted} argument{plural}, but was given {given}",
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
            (Err(why), [only]) => self.argument(*only, &list, receiver).or(Err(why)),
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
            Type::Enum(id) => {
                let (positions, name) = (
                    &self.program[*id].positions,
                    &self.program[*id].declared.name,
                );
                let listed = || {
                    format!(
                        "`{name}` has no value `{text}`; it is {}",
                        one_of(positions.names())
                    )
                };
                let unknown = || match nearest(&text, positions.names()) {
                    Some(near) => format!("`{name}` has no value `{text}`; {}", did_you_mean(near)),
                    None => listed(),
                };
                Some(Value::Enum(*id, positions.get(&text).ok_or_else(unknown)?))
            }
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
            Type::Prefab(_) | Type::Record(_) => None,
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
        let mut map = BTreeMap::new();
        for entry in entries {
            let Some((name, value)) = entry.split_once(&[':', '=']) else {
                return Ok(None);
            };
            let Some(key) = Key::of(&self.exactly(name, key, receiver)?) else {
                return Ok(None);
            };
            if map
                .insert(key, self.exactly(value, element, receiver)?)
                .is_some()
            {
                return Err(format!("the key `{}` is given twice", name.text()));
            }
        }
        Ok(Some(Value::Map(Arc::new(map))))
    }
}
