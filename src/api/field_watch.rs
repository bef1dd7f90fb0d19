//! Finding the entities whose value of a watched field has changed.
//!
//! Compiled code writes fields with plain stores, and must cost nothing more for a game that
//! watches none. So a watch keeps a digest of each entity's value, and compares when it is asked.

use std::collections::HashMap;

use super::Field;
use crate::program::{ComponentId, FieldId};
use crate::run::View;
use crate::state::{Exporter, Instance, Kind, Tag, TypeId};
use crate::value::{EntityRef, Scalar, Value, Word, mix};

/// What was last seen in a slot.
#[derive(Clone, Copy, Default, PartialEq)]
struct Sighting {
    identity: u64,
    era: u32,
    /// The number of the look that saw it.
    look: u32,
    digest: u64,
}

pub(super) struct FieldWatch {
    pub field: Field<()>,
    seen: Vec<Sighting>,
    looks: u32,
}

impl FieldWatch {
    pub fn new(field: Field<()>) -> FieldWatch {
        FieldWatch {
            field,
            seen: Vec::new(),
            looks: 0,
        }
    }

    /// Gives each instance whose value or base is not as at the last look, oldest first.
    pub fn look(&mut self, view: View, id: FieldId, mut changed: impl FnMut(Instance, Tag)) {
        let component: ComponentId = view.program[id].owner.component().unwrap_or_default();
        let (field, entities) = (view.layout.field(id), &view.state.entities);
        let roster = view.state.roster(view.layout, &[component]);
        let slots = self.seen.len().max(entities.slots());
        self.seen.resize(slots, Sighting::default());
        let last = self.looks;
        self.looks = last.wrapping_add(1);
        let mut digester = Digester::new(view, field.ty);
        for (&entity, &row) in roster.entities.iter().zip(&roster.rows) {
            let mut digest = digester.field(0, row as usize + field.offset);
            if field.base != field.offset {
                digest = digester.field(digest, row as usize + field.base);
            }
            let tag = entities.tag(entity);
            let unchanged = Sighting {
                identity: tag.id,
                era: tag.era,
                look: last,
                digest,
            };
            let seen = &mut self.seen[entity.slot() as usize];
            if *seen != unchanged {
                let at = Instance {
                    entity,
                    component,
                    row,
                };
                changed(at, tag);
            }
            *seen = Sighting {
                look: self.looks,
                ..unchanged
            };
        }
    }
}

/// Reduces the values of one type to a word each.
struct Digester<'a> {
    view: View<'a>,
    ty: TypeId,
    /// Its words, if they say all that there is to say.
    plain_width: Option<usize>,
    exporter: Exporter,
    /// By address, each with the object, which keeps that from being reused. Lists that are shared
    /// can be far larger than they look.
    objects: HashMap<usize, (Value, u64)>,
}

impl<'a> Digester<'a> {
    fn new(view: View<'a>, ty: TypeId) -> Digester<'a> {
        let plain_width = match view.state.heap.types()[ty].kind {
            Kind::Scalar(Scalar::Entity | Scalar::Fn) => None,
            Kind::Scalar(scalar) => Some(scalar.width()),
            _ => None,
        };
        Digester {
            view,
            ty,
            plain_width,
            exporter: Exporter::unlimited(),
            objects: HashMap::new(),
        }
    }

    #[inline]
    fn field(&mut self, digest: u64, address: usize) -> u64 {
        let words = &self.view.state.heap.words()[address..];
        if let Some(width) = self.plain_width {
            return words[..width].iter().fold(digest, |sum, &it| mix(sum, it));
        }
        let value = self.exporter.value(self.view.state, words, self.ty);
        mix(digest, self.value(&value))
    }

    /// One that has been removed reads as `none`.
    fn entity(&self, entity: EntityRef) -> Word {
        let entities = &self.view.state.entities;
        let tag = entities.tag(entities.live(entity));
        mix(tag.id, tag.era.into())
    }

    fn value(&mut self, value: &Value) -> u64 {
        let address = value.address();
        if let Some(known) = address.and_then(|it| self.objects.get(&it)) {
            return known.1;
        }
        let mut digest = match value {
            Value::Entity(entity) => self.entity(*entity),
            Value::Fn(named) => mix(value.words()[0], self.entity(named.entity)),
            Value::Text(text) => xxhash_rust::xxh64::xxh64(text.as_bytes(), 0),
            Value::Map(map) => {
                (map.keys()).fold(0, |sum, key| mix(sum, self.value(&key.to_value())))
            }
            _ => value.words().into_iter().fold(0, mix),
        };
        for element in value.elements() {
            digest = mix(digest, self.value(element));
        }
        if let Some(address) = address {
            self.objects.insert(address, (value.clone(), digest));
        }
        digest
    }
}
