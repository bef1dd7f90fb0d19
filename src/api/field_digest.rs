//! Reducing the values of a field to a word each, to tell whether they have changed.

use std::collections::HashMap;

use crate::program::FieldId;
use crate::run::View;
use crate::state::layout::FieldLayout;
use crate::state::{Exporter, Instance, Kind};
use crate::value::{EntityRef, Scalar, Value, Word, mix};

pub(super) struct FieldDigest<'a> {
    view: View<'a>,
    field: FieldLayout,
    /// Its words, if they say all that there is to say.
    plain_width: Option<usize>,
    exporter: Exporter,
    /// By address, each with the object, which keeps that from being reused. Lists that are shared
    /// can be far larger than they look.
    objects: HashMap<usize, (Value, u64)>,
}

impl<'a> FieldDigest<'a> {
    pub fn new(view: View<'a>, id: FieldId) -> FieldDigest<'a> {
        let field = view.layout.field(id);
        let plain_width = match view.state.heap.types()[field.ty].kind {
            Kind::Scalar(Scalar::Entity | Scalar::Fn) => None,
            Kind::Scalar(scalar) => Some(scalar.width()),
            _ => None,
        };
        FieldDigest {
            view,
            field,
            plain_width,
            exporter: Exporter::unlimited(),
            objects: HashMap::new(),
        }
    }

    /// Goes on from a digest with an entity's value and its base.
    #[inline]
    pub fn add(&mut self, digest: u64, at: Instance) -> u64 {
        let FieldLayout { offset, base, .. } = self.field;
        let digest = self.add_words(digest, at.address() + offset);
        match base == offset {
            true => digest,
            false => self.add_words(digest, at.address() + base),
        }
    }

    #[inline]
    fn add_words(&mut self, digest: u64, address: usize) -> u64 {
        let words = &self.view.state.heap.words()[address..];
        if let Some(width) = self.plain_width {
            return words[..width].iter().fold(digest, |sum, &it| mix(sum, it));
        }
        let value = self.exporter.value(self.view.state, words, self.field.ty);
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
