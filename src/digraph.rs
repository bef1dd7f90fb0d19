//! Order and cycles among things that depend on each other. Nothing here recurses, so a chain
//! may have any length.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, EdgeRef};

use crate::diagnostic::Span;

/// How many names of a cycle a message shows.
const SHOWN: usize = 12;

/// Things numbered as declared, with an edge for each place where one names another.
pub(crate) struct Dependencies(DiGraph<(), Span>);

/// A cycle through things that all depend on each other.
pub(crate) struct Cycle {
    /// Each one with the place where it names the next, starting with the first declared.
    pub steps: Vec<(usize, Span)>,
    /// The whole strongly connected group, sorted.
    pub members: Vec<usize>,
}

impl Dependencies {
    pub fn new(count: usize) -> Dependencies {
        let mut graph = DiGraph::with_capacity(count, count);
        for _ in 0..count {
            graph.add_node(());
        }
        Dependencies(graph)
    }

    pub fn add(&mut self, from: usize, to: usize, span: Span) {
        self.0
            .add_edge(NodeIndex::new(from), NodeIndex::new(to), span);
    }

    /// Everything as declared, each after what it depends on, in the order that was added.
    pub fn order(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.0.node_count());
        let mut walk = DfsPostOrder::empty(&self.0);
        for start in self.0.node_indices() {
            walk.move_to(start);
            while let Some(node) = walk.next(&self.0) {
                order.push(node.index());
            }
        }
        order
    }

    /// Again and again, the first that has nothing left to wait for. Those in a cycle never come,
    /// nor do those that wait for them.
    pub fn eager_order(&self) -> Vec<usize> {
        let count = self.0.node_count();
        let mut awaited: Vec<usize> = (0..count).map(|at| self.direct(at).count()).collect();
        let is_ready = |&at: &usize| awaited[at] == 0;
        let mut ready: BinaryHeap<_> = (0..count).filter(is_ready).map(Reverse).collect();
        let mut order = Vec::with_capacity(count);
        while let Some(Reverse(next)) = ready.pop() {
            order.push(next);
            for waiter in self.0.neighbors_directed(NodeIndex::new(next), Incoming) {
                awaited[waiter.index()] -= 1;
                ready.extend((awaited[waiter.index()] == 0).then_some(Reverse(waiter.index())));
            }
        }
        order
    }

    /// Those that one names.
    pub fn direct(&self, from: usize) -> impl Iterator<Item = usize> {
        self.0.neighbors(NodeIndex::new(from)).map(NodeIndex::index)
    }

    /// One cycle for each strongly connected group.
    pub fn cycles(&self) -> Vec<Cycle> {
        let groups = kosaraju_scc(&self.0).into_iter();
        groups.filter_map(|nodes| self.cycle_in(&nodes)).collect()
    }

    /// The shortest way from a group's first member back to itself.
    fn cycle_in(&self, group: &[NodeIndex]) -> Option<Cycle> {
        let first = *group.iter().min()?;
        if group.len() == 1 && !self.0.contains_edge(first, first) {
            return None;
        }
        let mut members: Vec<usize> = group.iter().map(|node| node.index()).collect();
        members.sort_unstable();

        let mut reached_from = HashMap::new();
        let mut waiting = VecDeque::from([first]);
        while let Some(node) = waiting.pop_front() {
            for edge in self.0.edges(node) {
                let next = edge.target();
                let is_member = members.binary_search(&next.index()).is_ok();
                if is_member && !reached_from.contains_key(&next) {
                    reached_from.insert(next, (node, *edge.weight()));
                    waiting.push_back(next);
                }
            }
        }

        let mut steps = Vec::new();
        let mut node = first;
        while steps.is_empty() || node != first {
            let &(before, span) = reached_from.get(&node)?;
            steps.push((before.index(), span));
            node = before;
        }
        steps.reverse();
        Some(Cycle { steps, members })
    }
}

impl Cycle {
    /// Where its first member names the next.
    pub fn span(&self) -> Span {
        self.steps[0].1
    }

    pub fn describe<'a>(&self, name: impl Fn(usize) -> &'a str) -> String {
        describe_round(self.steps.iter().map(|&(member, _)| name(member)))
    }
}

/// "`a` -> `b` -> `a`". A long way round is cut short.
pub(crate) fn describe_round<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let hidden = names.len().saturating_sub(SHOWN);
    let mut parts: Vec<String> = names.take(SHOWN).map(|name| format!("`{name}`")).collect();
    if hidden > 0 {
        parts.push(format!("{hidden} more"));
    }
    parts.extend(parts.first().cloned());
    parts.join(" -> ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Dependencies {
        let mut graph = Dependencies::new(count);
        for (from, to) in edges {
            graph.add(from, to, Span::default());
        }
        graph
    }

    #[test]
    fn requirements_come_first_as_listed() {
        let graph = graph(5, [(0, 3), (0, 1), (0, 4), (3, 4), (2, 1)]);
        assert_eq!(graph.order(), [4, 3, 1, 0, 2]);
        assert!(graph.cycles().is_empty());
    }

    #[test]
    fn a_connected_group_is_one_cycle_from_its_first_member() {
        let cycles = graph(4, [(0, 2), (2, 3), (3, 1), (1, 2), (3, 2)]).cycles();
        let [cycle] = &cycles[..] else {
            panic!("{} cycles", cycles.len());
        };
        let text = cycle.describe(|member| ["a", "b", "c", "d"][member]);
        assert_eq!(text, "`b` -> `c` -> `d` -> `b`");
    }

    #[test]
    fn a_long_cycle_is_found_and_cut_short() {
        let count = 100_000;
        let cycles = graph(count, (0..count).map(|at| (at, (at + 1) % count))).cycles();
        assert!(cycles[0].describe(|_| "a").ends_with("99988 more -> `a`"));
    }
}
