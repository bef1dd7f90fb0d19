//! Whether one component requires another, without walking a long chain for each question.

use std::collections::HashSet;

use crate::program::{ComponentId, Program};

/// Entries of `requires` that all the searches of one pass may follow.
const MOST_STEPS: usize = 2_000_000;

pub(super) struct Requirements<'a> {
    program: &'a Program,
    steps_left: usize,
}

impl Requirements<'_> {
    pub fn new(program: &Program) -> Requirements<'_> {
        Requirements {
            program,
            steps_left: MOST_STEPS,
        }
    }

    /// Whether `wanted` is `component` or is required by it, directly or not. `None` once the
    /// searches have gone on for too long.
    pub fn brings(&mut self, component: ComponentId, wanted: ComponentId) -> Option<bool> {
        let (mut seen, mut waiting) = (HashSet::new(), vec![component]);
        while let Some(id) = waiting.pop() {
            if id == wanted {
                return Some(true);
            }
            // A component requires only those before it in component order.
            if id > wanted && seen.insert(id) {
                let requires = &self.program[id].requires;
                self.steps_left = self.steps_left.checked_sub(requires.len())?;
                waiting.extend(requires);
            }
        }
        Some(false)
    }
}
