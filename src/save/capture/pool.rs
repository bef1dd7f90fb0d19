//! Numbering what a snapshot refers to: entities, objects and places.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;

use super::catalog::Cataloguer;
use crate::diagnostic::Span;
use crate::program::Owner;
use crate::run::View;
use crate::save::envelope::encode;
use crate::save::places;
use crate::save::snapshot::{Datum, File, Object, SourceRange, Where, Who};
use crate::state::Exporter;
use crate::value::{EntityRef, Key, Value};

pub(super) struct Pool<'a> {
    view: View<'a>,
    pub exporter: Exporter,
    pub catalog: Cataloguer<'a>,
    by_slot: Vec<Who>,
    pub objects: Vec<Object>,
    /// Equal objects are stored once, however they were shared.
    by_content: HashMap<Vec<u8>, u32>,
    /// A shared one is visited once: nested sharing can stand for more than would fit in memory.
    /// Each is kept, so that its address is not used again.
    by_address: HashMap<usize, (Value, u32)>,
    pub places: IndexSet<SourceRange>,
    by_span: HashMap<Span, u32>,
    /// `None` if places are left out.
    files: Option<Vec<File>>,
}

/// NaNs differ between platforms. Only a queued line or a local can hold one.
#[inline]
pub(in crate::save) fn plain(number: f64) -> f64 {
    if number.is_nan() {
        f64::from_bits(0x7FF8 << 48)
    } else {
        number
    }
}

impl<'a> Pool<'a> {
    pub fn new(view: View<'a>, by_age: &[EntityRef], with_places: bool) -> Pool<'a> {
        let mut by_slot = vec![0; view.state.entities.slots()];
        for (who, entity) in (1..).zip(by_age) {
            by_slot[entity.slot() as usize] = who;
        }
        Pool {
            view,
            exporter: Exporter::for_saving(),
            catalog: Cataloguer::new(view),
            by_slot,
            objects: Vec::new(),
            by_content: HashMap::new(),
            by_address: HashMap::new(),
            places: IndexSet::new(),
            by_span: HashMap::new(),
            files: with_places.then(|| places::files(view.program)),
        }
    }

    pub fn who(&self, entity: EntityRef) -> Who {
        self.by_slot[self.view.state.entities.live(entity).slot() as usize]
    }

    pub fn datum(&mut self, value: &Value) -> Datum {
        match value {
            Value::Bool(flag) => Datum::Bool(*flag),
            Value::Int(number) => Datum::Int(*number),
            Value::Float(number) => Datum::Float(plain(*number)),
            Value::Duration(units) => Datum::Duration(*units),
            Value::Vec2(parts) => Datum::Vec2(parts.map(plain)),
            Value::Vec3(parts) => Datum::Vec3(parts.map(plain)),
            Value::Enum(id, position) => self.catalog.value(*id, *position),
            Value::Entity(entity) => Datum::Entity(self.who(*entity)),
            Value::Timer(id) => Datum::Timer(*id),
            Value::Fn(named) => {
                let function = named.function.map(|id| self.catalog.function(id));
                Datum::Fn(function, self.who(named.entity))
            }
            Value::Text(text) => self.object(value, text, |_| Object::Text(text.to_string())),
            Value::List(list) => self.object(value, list, |pool| {
                Object::List(list.iter().map(|element| pool.datum(element)).collect())
            }),
            Value::Map(map) => self.object(value, map, |pool| {
                let program = pool.view.program;
                let mut entries: Vec<(&Key, &Value)> = map.iter().collect();
                entries.retain(|(key, _)| !pool.view.is_removed(key));
                entries.sort_by_key(|(key, _)| match **key {
                    Key::Enum(id, at) => Some(&program[id].values[at as usize].name),
                    _ => None,
                });
                let entries = entries
                    .into_iter()
                    .flat_map(|(key, element)| [pool.datum(&key.to_value()), pool.datum(element)]);
                Object::Map(entries.collect())
            }),
            Value::Record(id, values) => self.object(value, values, |pool| {
                let record = pool.catalog.record(*id, values);
                Object::Record(record, pool.fields(Owner::Record(*id), values))
            }),
        }
    }

    /// Takes the values of all the fields of a record or a message, in the order of the files.
    pub fn fields(&mut self, owner: Owner, values: &[Value]) -> Vec<Datum> {
        let fields = self.catalog.by_name(owner);
        fields.iter().map(|it| self.datum(&values[it.0])).collect()
    }

    fn object<T: ?Sized>(
        &mut self,
        value: &Value,
        shared: &Arc<T>,
        make: impl FnOnce(&mut Pool) -> Object,
    ) -> Datum {
        let address = Arc::as_ptr(shared).cast::<u8>().addr();
        if let Some(&(_, known)) = self.by_address.get(&address) {
            return Datum::Object(known);
        }
        let object = make(self);
        let at = *self
            .by_content
            .entry(encode(&object, Vec::new()))
            .or_insert_with(|| {
                self.objects.push(object);
                self.objects.len() as u32 - 1
            });
        if Arc::strong_count(shared) > 1 {
            self.by_address.insert(address, (value.clone(), at));
        }
        Datum::Object(at)
    }

    pub fn place(&mut self, span: Span) -> Where {
        let (sources, files) = (&self.view.program.sources, self.files.as_ref()?);
        let known = self.by_span.entry(span).or_insert_with(|| {
            let place = places::place(sources, files, span);
            self.places.insert_full(place).0 as u32
        });
        Some(*known)
    }
}
