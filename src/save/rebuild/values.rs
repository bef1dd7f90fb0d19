//! Saved values and places in today's terms.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::diagnostic::{FileId, Span};
use crate::program::{Program, admission};
use crate::save::Checked;
use crate::save::capture::fingerprint;
use crate::save::matching::Matches;
use crate::save::snapshot::{Datum, Object, SourceRange, Where};
use crate::value::{EntityRef, EnumId, FnRef, Key, Type, Value};

pub(super) struct Values<'a> {
    saved: &'a Checked,
    program: &'a Program,
    matches: &'a Matches,
    /// By `Who`.
    pub entities: Vec<EntityRef>,
    /// Each object is converted once for each type, so what was shared is shared again.
    objects: HashMap<(u32, Type), Option<Value>>,
    /// So is each value of an enum, whose name may be long.
    enums: HashMap<(u32, u32, Type), Option<Value>>,
    /// The timers that some value holds.
    pub timers: BTreeSet<u64>,
    spans: Vec<Option<Span>>,
}

/// The same text, if it is still in the same place.
fn span(program: &Program, place: &SourceRange) -> Option<Span> {
    let file = program.sources.get(FileId(place.file))?;
    let span = Span::new(
        FileId(place.file),
        file.offset(place.start)?..file.offset(place.end)?,
    );
    let is_text = file.text.get(span.range()).is_some();
    (is_text && fingerprint(&program.sources, span) == place.fingerprint).then_some(span)
}

impl<'a> Values<'a> {
    pub fn new(saved: &'a Checked, program: &'a Program, matches: &'a Matches) -> Values<'a> {
        Values {
            saved,
            program,
            matches,
            entities: Vec::new(),
            objects: HashMap::new(),
            enums: HashMap::new(),
            timers: BTreeSet::new(),
            spans: saved
                .snapshot
                .places
                .iter()
                .map(|place| span(program, place))
                .collect(),
        }
    }

    pub fn span(&self, place: Where) -> Option<Span> {
        self.spans[place? as usize]
    }

    /// A time or a duration in today's units, rounded up.
    pub fn rescale(&self, units: i64) -> i64 {
        let (old, new) = (self.saved.snapshot.tick_rate, self.program.clock.tick_rate);
        if old == new {
            return units;
        }
        let scaled =
            (i128::from(units) * i128::from(new) + i128::from(old) - 1).div_euclid(old.into());
        scaled.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// The value, if it is one of this type. Anything is of `Type::Unknown`.
    pub fn fit(&mut self, datum: Datum, ty: &Type) -> Option<Value> {
        let value = match (datum, ty) {
            (Datum::Object(at), _) => return self.object(at, ty),
            (Datum::Int(number), Type::Float) => Value::Float(number as f64),
            (Datum::Bool(flag), _) => Value::Bool(flag),
            (Datum::Int(number), _) => Value::Int(number),
            (Datum::Float(number), _) => Value::Float(number),
            (Datum::Duration(units), _) => Value::Duration(self.rescale(units)),
            (Datum::Vec2(parts), _) => Value::Vec2(parts),
            (Datum::Vec3(parts), _) => Value::Vec3(parts),
            (Datum::Entity(who), _) => Value::Entity(self.entities[who as usize]),
            (Datum::Enum(id, at), _) => self.enum_value(id, at, ty)?,
            (Datum::Timer(id), _) => {
                self.timers.insert(id);
                Value::Timer(id)
            }
            (Datum::Fn(None, _), _) => Value::Fn(FnRef::default()),
            (Datum::Fn(Some(function), who), _) => {
                let function = self.matches.functions[function as usize]?;
                // A method of `NONE` would be bound to whoever next stored it.
                let owner =
                    Some(self.entities[who as usize]).filter(|&owner| owner != EntityRef::NONE);
                let entity = self.program[function]
                    .component
                    .map_or(EntityRef::NONE, |_| owner.unwrap_or(EntityRef::GONE));
                Value::Fn(FnRef {
                    function: Some(function),
                    entity,
                })
            }
        };
        (*ty == Type::Unknown || admission::is_storable(self.program, &value, ty)).then_some(value)
    }

    fn enum_value(&mut self, id: u32, at: u32, ty: &Type) -> Option<Value> {
        let key = (id, at, ty.clone());
        if let Some(known) = self.enums.get(&key) {
            return known.clone();
        }
        let value = self.convert_enum(id, at, ty);
        self.enums.entry(key).or_insert(value).clone()
    }

    fn convert_enum(&self, id: u32, at: u32, ty: &Type) -> Option<Value> {
        let values = &self.saved.snapshot.catalog.enums[id as usize];
        let (name, today) = (&values[at as usize], self.program.enums.get(id as usize));
        let id = match ty {
            Type::Enum(id) => *id,
            Type::Unknown if today.is_some_and(|today| today.positions.get(name).is_some()) => {
                EnumId(id)
            }
            // It is only to be printed or typed, so its name will do.
            Type::Unknown => return Some(Value::text(name)),
            _ => return None,
        };
        Some(Value::Enum(id, self.program[id].positions.get(name)?))
    }

    fn object(&mut self, at: u32, ty: &Type) -> Option<Value> {
        let key = (at, ty.clone());
        if let Some(known) = self.objects.get(&key) {
            return known.clone();
        }
        let value = self.convert(&self.saved.snapshot.objects[at as usize], ty);
        self.objects.entry(key).or_insert(value).clone()
    }

    fn convert(&mut self, object: &Object, ty: &Type) -> Option<Value> {
        let (key_type, element) = match (object, ty) {
            (Object::Text(_), Type::Text) | (_, Type::Unknown) => (ty, ty),
            (Object::List(_), Type::List(element)) => (ty, &**element),
            (Object::Map(_), Type::Map(key, element)) => (&**key, &**element),
            _ => return None,
        };
        match object {
            Object::Text(text) => Some(Value::text(text)),
            Object::List(list) => list
                .iter()
                .map(|&datum| self.fit(datum, element))
                .collect::<Option<Vec<Value>>>()
                .map(Value::list),
            Object::Map(entries) => {
                let entries = entries.as_chunks().0.iter().map(|&[key, datum]| {
                    Some((
                        Key::of(&self.fit(key, key_type)?)?,
                        self.fit(datum, element)?,
                    ))
                });
                Some(Value::Map(Arc::new(
                    entries.collect::<Option<BTreeMap<Key, Value>>>()?,
                )))
            }
        }
    }
}
