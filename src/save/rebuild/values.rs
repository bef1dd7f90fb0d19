//! Saved values and places in today's terms.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::notes::{Note, Notes};
use crate::diagnostic::Span;
use crate::program::{FieldId, Program, admission};
use crate::save::given::starts_at_first;
use crate::save::matching::{Matches, Retyping, Source};
use crate::save::renaming::former_names;
use crate::save::snapshot::{Datum, Object, Where};
use crate::save::{Checked, places};
use crate::value::{EntityRef, EnumId, FnRef, Key, KeyOrder, Type, Value};

/// A saved value as one of today's.
#[derive(Clone)]
pub(super) struct Fitted {
    pub value: Value,
    pub notes: Notes,
    /// It is a record in which a default stands for something that no longer exists.
    flaw: Option<Note>,
}

impl Fitted {
    fn exactly(value: Value) -> Fitted {
        Fitted::noting(value, Notes::default())
    }

    fn noting(value: Value, notes: Notes) -> Fitted {
        let flaw = None;
        Fitted { value, notes, flaw }
    }
}

/// The error is why there is no such value.
type Fit = Result<Fitted, Note>;

pub(super) struct Values<'a> {
    saved: &'a Checked,
    program: &'a Program,
    matches: &'a Matches,
    /// By `Who`.
    pub entities: Vec<EntityRef>,
    /// Each object is converted once for each type, so what was shared is shared again.
    objects: HashMap<(u32, Type, bool), Fit>,
    /// So is each value of an enum, whose name may be long.
    enums: HashMap<(u32, u32, Type), Fit>,
    former_names: HashMap<EnumId, HashMap<&'a str, u32>>,
    keys: KeyOrder,
    /// What is being fitted is a local, which may hold a NaN or an infinity.
    is_local: bool,
    /// The timers that some value holds.
    pub timers: BTreeSet<u64>,
    spans: Vec<Option<Span>>,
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
            former_names: HashMap::new(),
            keys: KeyOrder::default(),
            is_local: false,
            timers: BTreeSet::new(),
            spans: places::spans(program, &saved.snapshot.places),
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

    /// For each field of a record that has no default and an enum that now starts with another
    /// value, the one that it did start with.
    pub fn former_firsts(&mut self) -> HashMap<FieldId, Value> {
        let (program, mut found) = (self.program, HashMap::new());
        let records = self.saved.snapshot.catalog.records.iter();
        for (saved, matched) in records.zip(&self.matches.records) {
            let firsts: HashMap<u32, Datum> = saved.firsts.iter().copied().collect();
            for &(id, source) in matched.iter().flat_map(|matched| &matched.1.sources) {
                if let Source::Saved { at, .. } = source
                    && let Some(&first) = firsts.get(&(at as u32))
                    && starts_at_first(program, &program[id])
                    && let Ok(first) = self.fit(first, &program[id].ty)
                    && first.value != program[id].default
                {
                    found.insert(id, first.value);
                }
            }
        }
        found
    }

    /// The value, unless it is a record that names something which no longer exists. Three of some
    /// item that has gone must not become three of another.
    pub fn fit_whole(&mut self, datum: Datum, ty: &Type) -> Fit {
        let fitted = self.fit(datum, ty)?;
        fitted.flaw.map_or(Ok(fitted), Err)
    }

    /// The same for what a script keeps.
    pub fn fit_local(&mut self, datum: Datum, ty: &Type) -> Fit {
        self.is_local = true;
        let fitted = self.fit_whole(datum, ty);
        self.is_local = false;
        fitted
    }

    /// As much of the value as is of this type. Anything is of `Type::Unknown`.
    pub fn fit(&mut self, datum: Datum, ty: &Type) -> Fit {
        let value = match (datum, ty) {
            (Datum::Object(at), _) => return self.object(at, ty),
            (Datum::Enum(id, at), _) => return self.enum_value(id, at, ty),
            (Datum::Int(number), Type::Float) => Value::Float(number as f64),
            (Datum::Bool(flag), _) => Value::Bool(flag),
            (Datum::Int(number), _) => Value::Int(number),
            (Datum::Float(number), _) => Value::Float(number),
            (Datum::Duration(units), _) => Value::Duration(self.rescale(units)),
            (Datum::Vec2(parts), _) => Value::Vec2(parts),
            (Datum::Vec3(parts), _) => Value::Vec3(parts),
            (Datum::Entity(who), _) => Value::Entity(self.entities[who as usize]),
            (Datum::NoneOf(id), _) => match self.set(id, ty) {
                Some(set) if self.program[set].has_none() => Value::Enum(set, 0),
                _ if *ty == Type::Unknown => Value::text("none"),
                _ => return Err(Note::Unfit),
            },
            (Datum::Timer(id), _) => {
                self.timers.insert(id);
                Value::Timer(id)
            }
            (Datum::Fn(None, _), _) => Value::Fn(FnRef::default()),
            (Datum::Fn(Some(saved), who), _) => {
                let function = self.matches.functions[saved as usize];
                let function = function.ok_or(Note::FunctionGone(saved))?;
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
        let is_fit = match (&value, ty) {
            (_, Type::Unknown) => true,
            (Value::Float(_), Type::Float)
            | (Value::Vec2(_), Type::Vec2)
            | (Value::Vec3(_), Type::Vec3)
                if self.is_local =>
            {
                true
            }
            _ => admission::is_storable(self.program, &value, ty),
        };
        match is_fit {
            true => Ok(Fitted::exactly(value)),
            false => Err(Note::Unfit),
        }
    }

    /// Where to look for a value of a saved enum.
    fn set(&self, saved: u32, ty: &Type) -> Option<EnumId> {
        match ty {
            Type::Unknown => self.matches.enums[saved as usize],
            _ => ty.enumeration(),
        }
    }

    fn enum_value(&mut self, id: u32, at: u32, ty: &Type) -> Fit {
        let key = (id, at, ty.clone());
        if let Some(known) = self.enums.get(&key) {
            return known.clone();
        }
        let value = self.convert_enum(id, at, ty);
        self.enums.entry(key).or_insert(value).clone()
    }

    fn convert_enum(&mut self, id: u32, at: u32, ty: &Type) -> Fit {
        let name = self.saved.snapshot.catalog.value_name(id, at);
        let set = self.set(id, ty);
        let Some((set, position)) = set.and_then(|set| Some((set, self.position(set, name)?)))
        else {
            return match ty {
                // It is only to be printed or typed, so its name will do.
                Type::Unknown => Ok(Fitted::exactly(Value::text(name))),
                _ => Err(set.map_or(Note::Unfit, |_| Note::Gone(id, at))),
            };
        };
        let mut fitted = Fitted::exactly(Value::Enum(set, position));
        if *ty != Type::Unknown && !admission::is_storable(self.program, &fitted.value, ty) {
            return Err(Note::Refused(id, at));
        }
        if self.program[set].values[position as usize].name != name {
            fitted.notes.add(Note::Renamed((id, at), (set, position)));
        }
        Ok(fitted)
    }

    fn position(&mut self, set: EnumId, name: &str) -> Option<u32> {
        let today = &self.program[set];
        today.positions.get(name).or_else(|| {
            let former = self.former_names.entry(set);
            let former = former.or_insert_with(|| former_names((0..).zip(&today.values)));
            former.get(name).copied()
        })
    }

    fn object(&mut self, at: u32, ty: &Type) -> Fit {
        let key = (at, ty.clone(), self.is_local);
        if let Some(known) = self.objects.get(&key) {
            return known.clone();
        }
        let value = match (&self.saved.snapshot.objects[at as usize], ty) {
            (Object::Text(text), Type::Text | Type::Unknown) => {
                Ok(Fitted::exactly(Value::text(text)))
            }
            (Object::List(list), Type::List(element)) => Ok(self.list(list, element)),
            (Object::List(list), Type::Unknown) => Ok(self.list(list, ty)),
            (Object::Map(entries), Type::Map(key, element)) => Ok(self.map(entries, key, element)),
            (Object::Map(entries), Type::Unknown) => Ok(self.map(entries, ty, ty)),
            (Object::Record(id, values), _) => {
                // Its fields are as strict in a local as anywhere.
                let is_local = std::mem::take(&mut self.is_local);
                let record = self.record(*id, values, ty);
                self.is_local = is_local;
                record
            }
            _ => Err(Note::Unfit),
        };
        self.objects.entry(key).or_insert(value).clone()
    }

    /// An element, a key or the value for one. What there is to tell of it goes into `notes`.
    fn part(&mut self, datum: Datum, ty: &Type, notes: &mut Notes) -> Option<Value> {
        let fitted = self.fit_whole(datum, ty);
        let fitted = fitted.map_err(|why| notes.add(why)).ok()?;
        notes.extend(&fitted.notes);
        Some(fitted.value)
    }

    fn list(&mut self, list: &[Datum], element: &Type) -> Fitted {
        let mut notes = Notes::default();
        let elements = list
            .iter()
            .filter_map(|&it| self.part(it, element, &mut notes));
        Fitted::noting(Value::list(elements.collect()), notes)
    }

    fn map(&mut self, saved: &[Datum], key_type: &Type, element: &Type) -> Fitted {
        let (mut notes, mut keyed) = (Notes::default(), Vec::new());
        for (rank, &[saved_key, datum]) in (0..).zip(saved.as_chunks().0) {
            let mut remarks = Notes::default();
            let value = self.part(saved_key, key_type, &mut remarks);
            notes.extend(&remarks);
            let key = match value {
                None => continue,
                // It is only to be printed or typed, and keeps its order.
                Some(Value::Entity(it)) if *key_type == Type::Unknown => {
                    Some(Key::Entity(rank, it))
                }
                // An entity's entry goes with it.
                Some(Value::Entity(EntityRef::NONE)) => continue,
                Some(Value::Enum(set, 0)) if self.program[set].has_none() => None,
                Some(value) => Key::of(&value),
            };
            match key {
                Some(key) => keyed.push((!remarks.is_empty(), saved_key, key, datum)),
                None => notes.add(Note::Unfit),
            }
        }
        // Where `was` has merged two keys, the one that has not been renamed keeps its entry.
        keyed.sort_by_key(|&(is_renamed, ..)| is_renamed);
        let (mut taken, mut entries) = (BTreeSet::new(), Vec::new());
        for (_, saved_key, key, datum) in keyed {
            if let (Datum::Enum(id, at), &Key::Enum(set, position)) = (saved_key, &key)
                && !taken.insert((set, position))
            {
                notes.add(Note::Displaced((id, at), (set, position)));
            } else if let Some(value) = self.part(datum, element, &mut notes) {
                entries.push((key, value));
            }
        }
        Fitted::noting(self.keys.map(entries), notes)
    }

    fn record(&mut self, saved: u32, values: &[Datum], ty: &Type) -> Fit {
        let (id, fields) = self.matches.records[saved as usize]
            .as_ref()
            .filter(|(id, _)| matches!(ty, Type::Unknown) || *ty == Type::Record(*id))
            .ok_or(Note::Unfit)?;
        let (mut notes, mut flaw, mut record) = (Notes::default(), None, Vec::new());
        for &(id, source) in &fields.sources {
            let field = &self.program[id];
            let fitted = match source {
                Source::New => Err(Note::New(id)),
                Source::Saved {
                    ty: Retyping::Other,
                    ..
                } => Err(Note::Reset(id)),
                Source::Saved { at, ty } => {
                    if ty == Retyping::Widened {
                        notes.add(Note::Widened(id));
                    }
                    let fitted = self.fit(values[at], &field.ty);
                    flaw = flaw.or(fitted.as_ref().map_or_else(|why| Some(*why), |it| it.flaw));
                    fitted
                }
            };
            let value = match fitted {
                Ok(fitted) => {
                    notes.extend(&fitted.notes);
                    fitted.value
                }
                Err(note) => {
                    notes.add(note);
                    field.default.clone()
                }
            };
            let bound = field.passed_bound(&value).cloned();
            if bound.is_some() {
                notes.add(Note::Clamped(id));
            }
            record.push(bound.unwrap_or(value));
        }
        let dropped = fields.dropped.iter().take(Notes::MOST);
        dropped.for_each(|&at| notes.add(Note::Dropped(saved, at)));
        let value = Value::Record(*id, Arc::new(record));
        Ok(Fitted { value, notes, flaw })
    }
}
