//! The states that are yet to be explored, with copies of as many as fit in a share of memory.

use std::collections::VecDeque;

use super::graph::Node;
use crate::run::{Checkpoint, Engine};

pub(super) struct Frontier {
    waiting: VecDeque<(Node, Option<Box<Checkpoint>>)>,
    /// Copies that have served, kept so that their memory is.
    #[expect(clippy::vec_box, reason = "they move to and from `waiting`")]
    spare: Vec<Box<Checkpoint>>,
    copies: u64,
    /// The size of the largest state so far. Any copy may come to hold one of those.
    largest: u64,
    budget: u64,
}

impl Frontier {
    pub fn new(budget: u64) -> Frontier {
        Frontier {
            waiting: VecDeque::new(),
            spare: Vec::new(),
            copies: 0,
            largest: 0,
            budget,
        }
    }

    /// Adds the state that an engine is in.
    pub fn push(&mut self, node: Node, engine: &Engine) {
        self.largest = self.largest.max(engine.state.footprint() as u64);
        let most = self.budget / self.largest;
        while self.copies > most && self.spare.pop().is_some() {
            self.copies -= 1;
        }
        let copy = match self.spare.pop() {
            Some(mut spare) => {
                engine.overwrite(&mut spare);
                Some(spare)
            }
            None if self.copies < most => {
                self.copies += 1;
                Some(Box::new(engine.checkpoint()))
            }
            None => None,
        };
        self.waiting.push_back((node, copy));
    }

    /// Gives the next state. If it has a copy, that is swapped with `held` and this says so.
    pub fn pop(&mut self, held: &mut Box<Checkpoint>) -> Option<(Node, bool)> {
        let (node, copy) = self.waiting.pop_front()?;
        let is_held = copy.is_some();
        self.spare
            .extend(copy.map(|copy| std::mem::replace(held, copy)));
        Some((node, is_held))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Files, Limits, World, scenario};

    const DIALS: &str = r#"
world = "dials"
tick_rate = 1
components.dial = { fields.n = 0, methods.turn = "n = (n + 1) % 4" }
components.bell.every.3s = "@dial[0].dial.turn()"
entities = { dial = { count = 4, components.dial = {} }, bell.components.bell = {} }

[[tests.t.steps]]
explore = ["dial[{1|2|3}] turn", ":step"]
goal = "@dial[0].dial.n == 3 and @dial[3].dial.n == 2"
"#;

    fn world(memory: u64) -> World {
        let limits = Limits {
            memory,
            ..Limits::default()
        };
        World::load_with_limits(&Files::new().with("w.toml", DIALS), "w.toml", limits).unwrap()
    }

    #[test]
    fn copies_stop_at_the_budget() {
        let engine = world(1 << 30).engine();
        let mut frontier = Frontier::new(2 * engine.state.footprint() as u64);
        (0..3).for_each(|node| frontier.push(node, &engine));
        let mut held = Box::new(engine.checkpoint());
        let popped = std::iter::from_fn(|| frontier.pop(&mut held));
        assert!(popped.eq([(0, true), (1, true), (2, false)]));
    }

    #[test]
    fn a_search_finds_the_same_with_room_for_few_copies() {
        let [roomy, tight] = [1 << 30, 1 << 19].map(|memory| {
            let world = world(memory);
            let test = &world.program.tests[0];
            let report = scenario::run(&|| world.engine(), test, 0, &mut |_, _| {});
            assert!(report.failure.is_none(), "{:?}", report.failure);
            report.notes
        });
        assert!(roomy[0].contains("is 11 moves"), "{roomy:?}");
        assert_eq!(tight, roomy);
    }
}
