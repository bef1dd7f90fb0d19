//! Prefabs as values: what they have, and what they extend.

use std::collections::HashSet;

use super::{ComponentId, PrefabId, Program};

/// The place of a component among a prefab's, if it has it.
pub(crate) fn position(
    program: &Program,
    prefab: PrefabId,
    component: ComponentId,
) -> Option<usize> {
    let parts = &program[program[prefab].template].parts;
    parts
        .binary_search_by_key(&component, |part| part.component)
        .ok()
}

/// Whether one of some prefabs is or extends another, and how many were looked at to tell.
pub(crate) fn descends(program: &Program, from: &[PrefabId], base: PrefabId) -> (bool, usize) {
    // A single line of bases is the rule, and needs no memory.
    let (mut next, mut steps) = (from, 0);
    while let [only] = *next {
        if only == base {
            return (true, steps);
        }
        (next, steps) = (&program[only].extends, steps + 1);
    }
    let (mut waiting, mut seen) = (next.to_vec(), HashSet::new());
    while let Some(prefab) = waiting.pop() {
        steps += 1;
        if prefab == base {
            return (true, steps);
        }
        if seen.insert(prefab) {
            waiting.extend(&program[prefab].extends);
        }
    }
    (false, steps)
}
