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
