//! Between words in the state and [`Value`]s outside it. What was shared stays shared, since nested
//! sharing can stand for more than would fit in memory.

use std::collections::HashMap;
use std::sync::Arc;

use super::heap::{Handle, Heap};
use super::types::{Kind, TypeId};
use super::{State, list, map, text};
use crate::value::{Key, KeyOrder, Value, Word};

/// Reads values out of one state, which must not change meanwhile.
pub(crate) struct Exporter {
    shared: HashMap<Handle, Value>,
    /// How many more elements it may copy. Values are cut short past that.
    left: usize,
    is_cut: bool,
    /// Puts keys in order, if maps are only to be listed.
    keys: Option<KeyOrder>,
}

impl Exporter {
    /// A text counts as an element for each of these that it has.
    const BYTES_PER_ELEMENT: usize = size_of::<Value>();

    pub fn unlimited() -> Exporter {
        Exporter::limited(usize::MAX)
    }

    /// One with no limit, for a whole state. Its maps can be listed, but not searched.
    pub fn for_saving() -> Exporter {
        Exporter {
            keys: Some(KeyOrder::default()),
            ..Exporter::unlimited()
        }
    }

    pub fn limited(elements: usize) -> Exporter {
        Exporter {
            shared: HashMap::new(),
            left: elements,
            is_cut: false,
            keys: None,
        }
    }

    /// Whether something has been left out.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// The value that starts at the first of these words.
    #[inline]
    pub fn value(&mut self, state: &State, words: &[Word], ty: TypeId) -> Value {
        match state.heap.types()[ty].kind {
            Kind::Scalar(scalar) => Value::from_words(scalar, |part| words[part]),
            _ => self.object(state, words[0], ty),
        }
    }

    /// The members of a tuple, which are in these words.
    pub fn members(&mut self, state: &State, words: &[Word], tuple: TypeId) -> Vec<Value> {
        let members = state.heap.types().members(tuple);
        members
            .map(|(ty, offset)| self.value(state, &words[offset..], ty))
            .collect()
    }

    fn object(&mut self, state: &State, object: Handle, ty: TypeId) -> Value {
        // The empty object has every type.
        let is_shared = object != 0 && state.heap.holders(object) > 1;
        if is_shared && let Some(known) = self.shared.get(&object) {
            return known.clone();
        }
        let value = self.copy(state, object, ty);
        if is_shared {
            self.shared.insert(object, value.clone());
        }
        value
    }

    /// How many of some elements may be copied.
    fn take(&mut self, wanted: usize) -> usize {
        let taken = wanted.min(self.left);
        self.is_cut |= taken < wanted;
        taken
    }

    fn copy(&mut self, state: &State, object: Handle, ty: TypeId) -> Value {
        let heap = &state.heap;
        let (info, length) = (&heap.types()[ty], heap.len(object));
        match info.kind {
            Kind::List(element) => {
                let elements = list::elements(heap, object, ty).chunks(info.stride);
                let mut list = Vec::with_capacity(self.take(length));
                for words in elements {
                    if self.take(1) == 0 {
                        break;
                    }
                    self.left -= 1;
                    list.push(self.value(state, words, element));
                }
                Value::list(list)
            }
            Kind::ArrayMap { key, value, .. } | Kind::HashMap { key, value, .. } => {
                let mut entries = Vec::new();
                if self.take(length) > 0 {
                    let found = match self.keys {
                        Some(_) => map::unsorted(heap, &state.entities, object, ty).collect(),
                        None => map::sorted(heap, &state.entities, object, ty),
                    };
                    for (name, at) in found {
                        if self.take(1) == 0 {
                            break;
                        }
                        self.left -= 1;
                        let name = match self.value(state, &[name], key) {
                            Value::Entity(it) => Some(Key::Entity(state.entities.age(it), it)),
                            other => Key::of(&other),
                        };
                        let value = self.value(state, &heap.words()[at..], value);
                        entries.extend(name.map(|name| (name, value)));
                    }
                }
                match &mut self.keys {
                    Some(keys) => keys.map(entries),
                    None => Value::Map(Arc::new(entries.into_iter().collect())),
                }
            }
            // It is never cut short, though what it holds may be.
            Kind::Tuple(Some(id), ref fields) => {
                self.left = self.left.saturating_sub(fields.len());
                let fields = self.members(state, list::elements(heap, object, ty), ty);
                Value::Record(id, Arc::new(fields))
            }
            _ => {
                let taken = self.take(length / Self::BYTES_PER_ELEMENT);
                self.left -= taken;
                let most = (taken + 1) * Self::BYTES_PER_ELEMENT;
                let bytes = &text::bytes(heap.words(), object)[..length.min(most)];
                Value::text(&String::from_utf8_lossy(bytes))
            }
        }
    }
}

/// Writes values into one heap. Nothing that it has written may be freed while it is in use.
#[derive(Default)]
pub(crate) struct Importer {
    /// By address. Each value is kept, so that its address is not used again.
    shared: HashMap<(usize, TypeId), (Value, Handle)>,
    /// By content, if equal texts are to be one object.
    texts: Option<HashMap<Arc<str>, Handle>>,
}

impl Importer {
    /// One that makes equal texts one object, so that they are quick to compare and to look up.
    pub fn interning() -> Importer {
        Importer {
            texts: Some(HashMap::new()),
            ..Importer::default()
        }
    }

    /// The words of a value of this type, and then zeros. The caller holds any object.
    #[inline]
    pub fn words(&mut self, heap: &mut Heap, value: &Value, ty: TypeId) -> [Word; 3] {
        let (address, holders) = match value {
            Value::Text(text) => identity(text),
            Value::List(list) | Value::Record(_, list) => identity(list),
            Value::Map(map) => identity(map),
            scalar => return scalar.words(),
        };
        if holders == 1 {
            return [self.create(heap, value, ty), 0, 0];
        }
        if let Some(&(_, known)) = self.shared.get(&(address, ty)) {
            heap.retain(known);
            return [known, 0, 0];
        }
        let object = self.create(heap, value, ty);
        self.shared.insert((address, ty), (value.clone(), object));
        [object, 0, 0]
    }

    fn create(&mut self, heap: &mut Heap, value: &Value, ty: TypeId) -> Handle {
        match (value, heap.types()[ty].kind.clone()) {
            (Value::Text(content), _) => match &mut self.texts {
                Some(texts) => {
                    let known = texts.entry(content.clone());
                    let text = *known.or_insert_with(|| text::create(heap, content));
                    heap.keep_for_ever(text);
                    text
                }
                None => text::create(heap, content),
            },
            (Value::List(elements), Kind::List(element)) if !elements.is_empty() => {
                let object = list::with_capacity(heap, ty, elements.len());
                for value in elements.iter() {
                    let words = self.words(heap, value, element);
                    list::push(heap, object, &words[..heap.types()[element].width]);
                }
                object
            }
            (Value::Record(_, fields), Kind::Tuple(_, types)) => {
                let mut words = Vec::with_capacity(heap.types()[ty].stride);
                for (field, &ty) in fields.iter().zip(&types) {
                    words.extend(&self.words(heap, field, ty)[..heap.types()[ty].width]);
                }
                let object = list::with_capacity(heap, ty, 1);
                list::push(heap, object, &words);
                object
            }
            (
                Value::Map(entries),
                Kind::ArrayMap { key, value, .. } | Kind::HashMap { key, value, .. },
            ) if !entries.is_empty() => {
                let object = map::unshare(heap, 0, ty, entries.len());
                // Slot 0 holds no entity, so such a key stands for one that has gone.
                let is_key = |name: &Key| !matches!(name, Key::Entity(_, it) if it.slot() == 0);
                for (name, element) in entries.iter().filter(|(name, _)| is_key(name)) {
                    let [name, ..] = self.words(heap, &name.to_value(), key);
                    let words = self.words(heap, element, value);
                    let at = map::entry(heap, object, ty, name);
                    let width = heap.types()[value].width;
                    heap.words_mut()[at..][..width].copy_from_slice(&words[..width]);
                    if heap.types()[key].is_object() {
                        heap.release(name);
                    }
                }
                object
            }
            _ => 0,
        }
    }
}

fn identity<T: ?Sized>(shared: &Arc<T>) -> (usize, usize) {
    (
        Arc::as_ptr(shared).cast::<u8>().addr(),
        Arc::strong_count(shared),
    )
}
