//! The states that a search has met, and the moves between them.

use std::collections::HashMap;

/// A state, by the order in which they were met. The first is 0.
pub(super) type Node = u32;

#[derive(Default)]
pub(super) struct Graph {
    by_key: HashMap<u64, Node>,
    /// For each but the first, the state and the move that first led to it.
    arrivals: Vec<(Node, u32)>,
    /// Each from one state to another, without repeats.
    edges: Vec<(Node, Node)>,
    pub goals: Vec<Node>,
}

impl Graph {
    pub fn len(&self) -> usize {
        self.arrivals.len()
    }

    /// With room for its lists to double.
    pub fn bytes(&self) -> usize {
        let per_state = size_of::<(u64, Node)>() + size_of::<(Node, u32)>() + size_of::<Node>();
        3 * (self.len() * per_state + size_of_val(self.edges.as_slice()))
    }

    /// Gives the state, and whether it is new.
    pub fn meet(&mut self, key: u64, from: Node, by: usize) -> (Node, bool) {
        let next = self.len() as Node;
        let node = *self.by_key.entry(key).or_insert(next);
        if node == next {
            self.arrivals.push((from, by as u32));
        }
        (node, node == next)
    }

    pub fn link(&mut self, from: Node, targets: &mut Vec<Node>) {
        targets.sort_unstable();
        targets.dedup();
        let others = targets.drain(..).filter(|&to| to != from);
        self.edges.extend(others.map(|to| (from, to)));
    }

    /// The moves by which a state was first met. No way there is shorter.
    pub fn way_to(&self, mut node: Node) -> Vec<usize> {
        let mut moves = Vec::new();
        while node != 0 {
            let (from, by) = self.arrivals[node as usize];
            moves.push(by as usize);
            node = from;
        }
        moves.reverse();
        moves
    }

    /// The states from which no goal can be reached, nearest first.
    pub fn dead_ends(&mut self) -> Vec<Node> {
        self.edges.sort_unstable_by_key(|&(_, to)| to);
        let (mut is_alive, mut waiting) = (vec![false; self.len()], self.goals.clone());
        waiting.iter().for_each(|&it| is_alive[it as usize] = true);
        while let Some(node) = waiting.pop() {
            let first = self.edges.partition_point(|&(_, to)| to < node);
            for &(from, _) in self.edges[first..].iter().take_while(|it| it.1 == node) {
                if !std::mem::replace(&mut is_alive[from as usize], true) {
                    waiting.push(from);
                }
            }
        }
        let all = 0..self.len() as Node;
        all.filter(|&it| !is_alive[it as usize]).collect()
    }
}
