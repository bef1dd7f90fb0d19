//! Hashing values by what they hold, in the heap or outside it.
//!
//! This recurses as deep as types nest, which the checker limits.

use std::collections::HashMap;

use super::digest::{Digest, Sum};
use super::lens::TimerPlaces;
use super::ranks::Ranks;
use crate::run::View;
use crate::save::capture::plain;
use crate::state::{Handle, Kind, TypeId, fixed, header, list, map};
use crate::value::{EntityRef, Scalar, Value, Word};

/// An object of no more words than this, with no objects in it, is quicker to hash again than to
/// remember. So is a text of no more bytes than that.
const MOST_HASHED_AGAIN: usize = 16;
const LONGEST_HASHED_AGAIN: usize = MOST_HASHED_AGAIN * size_of::<Word>();

pub(super) struct Values<'a> {
    view: View<'a>,
    ranks: &'a Ranks,
    /// A shared object is hashed once: nested sharing can stand for more than would fit in memory.
    by_handle: HashMap<Handle, Digest, Digest>,
    by_address: HashMap<u64, Digest, Digest>,
    /// Unless timer IDs are to count.
    pub timers: Option<TimerPlaces>,
}

impl<'a> Values<'a> {
    pub fn new(view: View<'a>, ranks: &'a Ranks) -> Values<'a> {
        let seed = Digest(view.state.heap.words()[fixed::HASH_SEED]);
        Values {
            view,
            ranks,
            by_handle: HashMap::with_hasher(seed),
            by_address: HashMap::with_hasher(seed),
            timers: None,
        }
    }

    /// Goes on from a digest with the value that starts at the first of these words.
    #[inline(always)]
    pub fn stored(&mut self, digest: Digest, words: &[Word], ty: TypeId) -> Digest {
        match self.view.state.heap.types()[ty].kind {
            Kind::Scalar(scalar) => self.scalar(digest, words, scalar),
            Kind::Text if self.view.state.heap.len(words[0]) <= LONGEST_HASHED_AGAIN => {
                digest.then(self.text(words[0]))
            }
            _ => digest.then(self.object(words[0], ty)),
        }
    }

    /// The same for all the members of a tuple.
    #[inline(always)]
    pub fn members(&mut self, mut digest: Digest, words: &[Word], tuple: TypeId) -> Digest {
        for (ty, offset) in self.view.state.heap.types().members(tuple) {
            digest = self.stored(digest, &words[offset..], ty);
        }
        digest
    }

    #[inline(always)]
    fn scalar(&self, digest: Digest, words: &[Word], scalar: Scalar) -> Digest {
        let float = |part: usize| plain(f64::from_bits(words[part])).to_bits();
        let entity = |part: usize| self.ranks.of(EntityRef(words[part]));
        match scalar {
            Scalar::Bool => digest.then(words[0] != 0),
            Scalar::Int | Scalar::Duration => digest.then(words[0]),
            Scalar::Timer => digest.then(self.timer(words[0])),
            Scalar::Enum(_) => digest.then(words[0] as u32),
            Scalar::Float => digest.then(float(0)),
            Scalar::Vec2 => digest.then(float(0)).then(float(1)),
            Scalar::Vec3 => digest.then(float(0)).then(float(1)).then(float(2)),
            Scalar::Entity => digest.then(entity(0)),
            Scalar::Fn => digest.then(words[0] as u32).then(entity(1)),
        }
    }

    #[inline]
    pub fn timer(&self, id: u64) -> u64 {
        self.timers.as_ref().map_or(id, |places| places.of(id))
    }

    /// Its last word is padded with zeros.
    #[inline]
    fn text(&self, text: Handle) -> Digest {
        let heap = &self.view.state.heap;
        let length = heap.len(text);
        let words = &heap.words()[text as usize + header::SIZE..];
        let words = words[..length.div_ceil(size_of::<Word>())].iter();
        words.fold(Digest::of(length as u64), |it, &word| {
            it.then(Word::from_le(word))
        })
    }

    fn object(&mut self, object: Handle, ty: TypeId) -> Digest {
        let heap = &self.view.state.heap;
        let info = &heap.types()[ty];
        let size = heap.len(object) * info.stride;
        let is_flat = info.handles.is_empty() && !matches!(info.kind, Kind::Text);
        let is_quick = is_flat && size <= MOST_HASHED_AGAIN;
        // The empty object has every type.
        if is_quick || object == 0 || heap.holders(object) == 1 {
            return self.contents(object, ty);
        }
        if let Some(&known) = self.by_handle.get(&object) {
            return known;
        }
        let digest = self.contents(object, ty);
        self.by_handle.insert(object, digest);
        digest
    }

    fn contents(&mut self, object: Handle, ty: TypeId) -> Digest {
        let (heap, entities) = (&self.view.state.heap, &self.view.state.entities);
        let info = &heap.types()[ty];
        match info.kind {
            Kind::List(element) => {
                let mut digest = Digest::of(heap.len(object) as u64);
                for words in list::elements(heap, object, ty).chunks(info.stride) {
                    digest = self.stored(digest, words, element);
                }
                digest
            }
            Kind::ArrayMap { key, value, .. } | Kind::HashMap { key, value, .. } => {
                let entries = map::unsorted(heap, entities, object, ty).map(|(name, at)| {
                    let digest = self.stored(Digest::EMPTY, &[name], key);
                    self.stored(digest, &heap.words()[at..], value)
                });
                Digest::of(entries.collect::<Sum>())
            }
            Kind::Tuple(..) => self.members(Digest::EMPTY, list::elements(heap, object, ty), ty),
            Kind::Text | Kind::Scalar(_) => self.text(object),
        }
    }

    /// A value that a queued line or a scheduled `print` keeps outside the heap. Nothing else tells
    /// its type.
    pub fn kept(&mut self, value: &Value) -> Digest {
        let address = value.address().filter(|_| value.is_shared());
        let Some(address) = address.map(|address| address as u64) else {
            return self.kept_contents(value);
        };
        if let Some(&known) = self.by_address.get(&address) {
            return known;
        }
        let digest = self.kept_contents(value);
        self.by_address.insert(address, digest);
        digest
    }

    fn kept_contents(&mut self, value: &Value) -> Digest {
        let scalar = |kind: Digest, scalar| self.scalar(kind, &value.words(), scalar);
        let kind = |number: u8| Digest::of(number);
        match value {
            Value::Bool(_) => scalar(kind(0), Scalar::Bool),
            Value::Int(_) => scalar(kind(1), Scalar::Int),
            Value::Float(_) => scalar(kind(2), Scalar::Float),
            Value::Duration(_) => scalar(kind(3), Scalar::Duration),
            Value::Vec2(_) => scalar(kind(4), Scalar::Vec2),
            Value::Vec3(_) => scalar(kind(5), Scalar::Vec3),
            Value::Enum(id, _) => scalar(kind(6).then(id.0), Scalar::Enum(*id)),
            Value::Entity(_) => scalar(kind(7), Scalar::Entity),
            Value::Timer(_) => scalar(kind(8), Scalar::Timer),
            Value::Fn(_) => scalar(kind(9), Scalar::Fn),
            Value::Text(text) => kind(10).then_bytes(text.as_bytes()),
            Value::List(elements) => self.all_kept(kind(11), elements.iter()),
            Value::Record(id, fields) => self.all_kept(kind(12).then(id.0), fields.iter()),
            Value::Map(map) => {
                let (view, mut digest) = (self.view, kind(13));
                for (key, element) in map.iter().filter(|(key, _)| !view.is_removed(key)) {
                    digest = self.all_kept(digest, [&key.to_value(), element]);
                }
                digest
            }
        }
    }

    fn all_kept<'v>(&mut self, digest: Digest, all: impl IntoIterator<Item = &'v Value>) -> Digest {
        let add = |digest: Digest, value| digest.then(self.kept(value));
        all.into_iter().fold(digest, add)
    }
}
