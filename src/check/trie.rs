//! Persistent maps between small numbers: a changed copy shares most of the original's memory.

/// A map held in [`Tries`]. The default is the empty one.
#[derive(Clone, Copy, Default)]
pub(super) struct Trie(u32);

/// Binary tries over the bits of a key. Node 0 is empty at every level, and a leaf holds its value.
pub(super) struct Tries {
    nodes: Vec<[u32; 2]>,
    levels: u32,
}

impl Tries {
    /// For keys below `count`.
    pub fn new(count: usize) -> Tries {
        Tries {
            nodes: vec![[0, 0]],
            levels: count.next_power_of_two().trailing_zeros(),
        }
    }

    pub fn get(&self, trie: Trie, key: usize) -> Option<u32> {
        let step = |node: u32, level| self.nodes[node as usize][key >> level & 1];
        let leaf = (0..self.levels).fold(trie.0, step);
        (leaf != 0).then(|| self.nodes[leaf as usize][0])
    }

    pub fn with(&mut self, trie: Trie, key: usize, value: u32) -> Trie {
        let root = self.nodes.len() as u32;
        let mut old = trie.0;
        for level in 0..self.levels {
            let side = key >> level & 1;
            let mut copy = self.nodes[old as usize];
            old = std::mem::replace(&mut copy[side], root + level + 1);
            self.nodes.push(copy);
        }
        self.nodes.push([value, 0]);
        Trie(root)
    }

    /// In no particular order.
    pub fn values(&self, trie: Trie) -> Vec<u32> {
        let mut values = Vec::new();
        self.collect(trie.0, self.levels, &mut values);
        values
    }

    fn collect(&self, node: u32, levels: u32, values: &mut Vec<u32>) {
        match self.nodes[node as usize] {
            _ if node == 0 => {}
            [value, _] if levels == 0 => values.push(value),
            sides => {
                for side in sides {
                    self.collect(side, levels - 1, values);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_leaves_the_original_as_it_was() {
        let mut tries = Tries::new(6);
        let one = tries.with(Trie::default(), 5, 0);
        let two = tries.with(one, 1, 10);
        let changed = tries.with(two, 5, 50);
        let read = |trie| [0, 1, 5].map(|key| tries.get(trie, key));
        assert_eq!(read(one), [None, None, Some(0)]);
        assert_eq!(read(two), [None, Some(10), Some(0)]);
        assert_eq!(read(changed), [None, Some(10), Some(50)]);

        let mut values = tries.values(changed);
        values.sort_unstable();
        assert_eq!(values, [10, 50]);
        assert!(tries.values(Trie::default()).is_empty());
    }
}
