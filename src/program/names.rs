//! Looking things up by name.

use indexmap::IndexMap;

/// Names in written order, each with what it names.
#[derive(Clone, Debug)]
pub(crate) struct Names<T>(IndexMap<String, T>);

impl<T> Default for Names<T> {
    fn default() -> Names<T> {
        Names(IndexMap::new())
    }
}

impl<T: Copy> Names<T> {
    /// Adds a name, unless it is taken: then the error is what it names.
    pub fn insert(&mut self, name: &str, id: T) -> Result<(), T> {
        if let Some(first) = self.get(name) {
            return Err(first);
        }
        self.0.insert(name.to_owned(), id);
        Ok(())
    }

    /// Adds a name that is known to be new.
    pub fn add(&mut self, name: &str, id: T) {
        self.0.insert(name.to_owned(), id);
    }

    pub fn get(&self, name: &str) -> Option<T> {
        self.0.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.keys().map(String::as_str)
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = T> + Clone {
        self.0.values().copied()
    }
}
