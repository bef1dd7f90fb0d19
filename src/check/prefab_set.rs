//! Sets of prefabs that share their structure, so that adding to a copy of one is cheap.

use crate::program::PrefabId;

/// A set held in [`PrefabSets`]. The default is the empty one.
#[derive(Clone, Copy, Default)]
pub(super) struct PrefabSet(u32);

/// Binary tries over the bits of a prefab's ID. Node 0 is empty at every level.
pub(super) struct PrefabSets {
    nodes: Vec<[u32; 2]>,
    levels: u32,
}

impl PrefabSets {
    /// For IDs below `count`.
    pub fn new(count: usize) -> PrefabSets {
        PrefabSets {
            nodes: vec![[0, 0]],
            levels: count.next_power_of_two().trailing_zeros(),
        }
    }

    pub fn contains(&self, set: PrefabSet, prefab: PrefabId) -> bool {
        let step = |node: u32, level| self.nodes[node as usize][prefab.index() >> level & 1];
        (0..self.levels).fold(set.0, step) != 0
    }

    pub fn with(&mut self, set: PrefabSet, prefab: PrefabId) -> PrefabSet {
        let root = self.nodes.len() as u32;
        let mut old = set.0;
        for level in 0..self.levels {
            let side = prefab.index() >> level & 1;
            let mut copy = self.nodes[old as usize];
            old = std::mem::replace(&mut copy[side], root + level + 1);
            self.nodes.push(copy);
        }
        self.nodes.push([0, 0]);
        PrefabSet(root)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_leaves_the_original_as_it_was() {
        let mut sets = PrefabSets::new(6);
        let one = sets.with(PrefabSet::default(), PrefabId(5));
        let two = sets.with(one, PrefabId(1));
        let members = |set| -> Vec<u32> {
            let held = |&id: &u32| sets.contains(set, PrefabId(id));
            (0..6).filter(held).collect()
        };
        assert_eq!(members(one), [5]);
        assert_eq!(members(two), [1, 5]);
    }
}
