//! Building many maps that share long keys, without reading those keys again for each.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Key, Value};

/// Texts up to this many bytes are compared faster than an answer is looked up.
const SHORT: usize = 512;

#[derive(Default)]
pub(crate) struct KeyOrder {
    /// By address. The texts are kept, so that their addresses are not used again.
    known: HashMap<[usize; 2], (Ordering, [Arc<str>; 2])>,
}

impl KeyOrder {
    /// A map that can be listed, but not searched. Of entries with equal keys it has the first.
    pub fn map(&mut self, mut entries: Vec<(Key, Value)>) -> Value {
        entries.sort_by(|a, b| self.compare(&a.0, &b.0));
        entries.dedup_by(|a, b| self.compare(&a.0, &b.0).is_eq());
        let is_long = |key: &Key| matches!(key, Key::Text(key) if key.text.len() > SHORT);
        if entries.iter().any(|(key, _)| is_long(key)) {
            for (place, (key, _)) in entries.iter_mut().enumerate() {
                if let Key::Text(key) = key {
                    key.place = place;
                }
            }
        }
        Value::Map(Arc::new(entries.into_iter().collect()))
    }

    fn compare(&mut self, a: &Key, b: &Key) -> Ordering {
        match (a, b) {
            (Key::Text(a), Key::Text(b)) if a.text.len().min(b.text.len()) > SHORT => {
                let (a, b) = (&a.text, &b.text);
                let addresses = [a, b].map(|text| Arc::as_ptr(text).cast::<u8>().addr());
                let read = || (a.cmp(b), [a.clone(), b.clone()]);
                self.known.entry(addresses).or_insert_with(read).0
            }
            _ => a.cmp(b),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_keys_are_read_once_for_all_maps() {
        let [a, b] = ["a", "b"].map(|end| Key::Text(("x".repeat(10_000) + end).into()));
        let mut order = KeyOrder::default();
        for round in 0..100 {
            let entries = [(&b, round), (&a, 1), (&b, -1)];
            let entries = entries.map(|(key, number)| (key.clone(), Value::Int(number)));
            let Value::Map(map) = order.map(entries.to_vec()) else {
                panic!("it is no map");
            };
            assert!(matches!(map.keys().last(), Some(Key::Text(key)) if key.place == 1));
            assert!(
                map.keys()
                    .map(Key::to_value)
                    .eq([&a, &b].map(Key::to_value))
            );
            assert!(map.values().eq(&[Value::Int(1), Value::Int(round)]));
        }
        assert!(order.known.len() <= 3);
    }
}
