//! Paths into the tree of a file.

use ordered_json::{Value, json};

#[derive(Clone, Debug, Default)]
pub struct Path(pub Vec<String>);

/// From keys with dots between them.
pub fn path(keys: &str) -> Path {
    Path::default().then(keys)
}

impl Path {
    pub fn then(&self, keys: &str) -> Path {
        let keys = keys.split('.').filter(|key| !key.is_empty());
        keys.fold(self.clone(), |path, key| path.key(key))
    }

    /// With one more key, which may have a dot in it.
    pub fn key(&self, key: &str) -> Path {
        Path([&self.0[..], &[key.to_owned()]].concat())
    }

    /// Whether one leads through the other.
    pub fn overlaps(&self, other: &Path) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a == b)
    }

    pub fn get<'a>(&self, tree: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(tree, |tree, key| tree.get(key))
    }

    /// The tables on the way are made if they are missing.
    fn reach<'a>(&self, tree: &'a mut Value) -> &'a mut Value {
        self.0.iter().fold(tree, |tree, key| &mut tree[key])
    }

    pub fn keys(&self, tree: &Value) -> Vec<String> {
        let table = self.get(tree).and_then(Value::as_object);
        table
            .into_iter()
            .flat_map(|it| it.keys().cloned())
            .collect()
    }

    pub fn elements(&self, tree: &Value) -> Vec<Value> {
        let list = self.get(tree).and_then(Value::as_array);
        list.cloned().unwrap_or_default()
    }

    pub fn set(&self, tree: &mut Value, value: Value) {
        *self.reach(tree) = value;
    }

    pub fn push(&self, tree: &mut Value, element: Value) {
        let list = [self.elements(tree), vec![element]].concat();
        self.set(tree, json!(list));
    }

    /// Takes a key out of the table, and gives whether it was there.
    pub fn delete(&self, tree: &mut Value, key: &str) -> bool {
        let is_there = self.key(key).get(tree).is_some();
        if is_there {
            self.reach(tree).as_object_mut().unwrap().shift_remove(key);
        }
        is_there
    }

    /// Takes an element out of the list, and gives whether it was there.
    pub fn discard(&self, tree: &mut Value, element: &Value) -> bool {
        let mut list = self.elements(tree);
        let is_there = list.contains(element);
        if is_there {
            list.retain(|it| it != element);
            self.set(tree, json!(list));
        }
        is_there
    }
}
