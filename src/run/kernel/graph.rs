//! Building a kernel's nodes: sharing, simplifying, and dropping what nothing needs.

use std::collections::HashMap;

use super::{Kernel, Node, NodeId};
use crate::program::{Binary, Unary};
use crate::value::Word;

pub(super) const NEVER: NodeId = NodeId(0);
pub(super) const ALWAYS: NodeId = NodeId(1);

pub(super) struct Graph {
    pub nodes: Vec<Node>,
    known: HashMap<Node, NodeId>,
}

impl Graph {
    pub fn new() -> Graph {
        let mut graph = Graph {
            nodes: Vec::new(),
            known: HashMap::new(),
        };
        graph.constant(0);
        graph.constant(1);
        graph
    }

    /// Adds a node, unless an equal one is there. No two draws are equal.
    pub fn add(&mut self, node: Node) -> NodeId {
        let fresh = NodeId::from(self.nodes.len());
        let id = match node {
            Node::Draw { .. } => fresh,
            _ => *self.known.entry(node).or_insert(fresh),
        };
        if id == fresh {
            self.nodes.push(node);
        }
        id
    }

    pub fn constant(&mut self, word: Word) -> NodeId {
        self.add(Node::Constant(word))
    }

    fn value(&self, id: NodeId) -> Option<Word> {
        match self.nodes[id.index()] {
            Node::Constant(word) => Some(word),
            _ => None,
        }
    }

    pub fn unary(&mut self, op: Unary, a: NodeId, mask: NodeId) -> NodeId {
        match self.value(a).and_then(|a| op.apply(a).ok()) {
            Some(word) => self.constant(word),
            None if op.can_fail() || op.is_costly() => self.add(Node::Unary { op, a, mask }),
            None => self.add(Node::Unary {
                op,
                a,
                mask: ALWAYS,
            }),
        }
    }

    pub fn binary(&mut self, op: Binary, a: NodeId, b: NodeId, mask: NodeId) -> NodeId {
        match self
            .value(a)
            .zip(self.value(b))
            .and_then(|(a, b)| op.apply(a, b).ok())
        {
            Some(word) => self.constant(word),
            None if op.can_fail() || op.is_costly() => self.add(Node::Binary { op, a, b, mask }),
            None => self.add(Node::Binary {
                op,
                a,
                b,
                mask: ALWAYS,
            }),
        }
    }

    pub fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (a, b) {
            (NEVER, _) | (_, NEVER) => NEVER,
            (ALWAYS, other) | (other, ALWAYS) => other,
            _ => self.binary(Binary::And, a, b, ALWAYS),
        }
    }

    pub fn and_not(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (a, b) {
            (NEVER, _) | (_, ALWAYS) => NEVER,
            (_, NEVER) => a,
            _ => self.add(Node::AndNot(a, b)),
        }
    }

    pub fn or(&mut self, a: NodeId, b: NodeId) -> NodeId {
        // The two sides of a branch make up the mask that came to it.
        let rejoined = |taken: NodeId, other: NodeId| match (
            self.nodes[other.index()],
            self.nodes[taken.index()],
        ) {
            (Node::AndNot(ALWAYS, condition), _) if condition == taken => Some(ALWAYS),
            (
                Node::AndNot(whole, condition),
                Node::Binary {
                    op: Binary::And,
                    a,
                    b,
                    ..
                },
            ) => ((a, b) == (whole, condition)).then_some(whole),
            _ => None,
        };
        match (a, b) {
            (ALWAYS, _) | (_, ALWAYS) => ALWAYS,
            (NEVER, other) | (other, NEVER) => other,
            _ => rejoined(a, b)
                .or(rejoined(b, a))
                .unwrap_or_else(|| self.add(Node::Or(a, b))),
        }
    }

    pub fn select(&mut self, mask: NodeId, yes: NodeId, no: NodeId) -> NodeId {
        match self.nodes[mask.index()] {
            _ if yes == no => yes,
            Node::AndNot(ALWAYS, opposite) => self.select(opposite, no, yes),
            _ => self.add(Node::Select { mask, yes, no }),
        }
    }

    /// Gives a kernel the nodes that it needs. With `shared` all lanes have one telegram.
    pub fn finish(mut self, mut kernel: Kernel, shared: bool) -> Kernel {
        let mut needed: Vec<bool> = self.nodes.iter().map(Node::has_effect).collect();
        for root in roots(&mut kernel) {
            needed[root.index()] = true;
        }
        for at in (0..self.nodes.len()).rev() {
            if needed[at] {
                self.nodes[at]
                    .inputs_mut()
                    .into_iter()
                    .for_each(|input| needed[input.index()] = true);
            }
        }
        let mut renumbered = vec![NodeId::default(); self.nodes.len()];
        let mut order: Vec<usize> = (0..self.nodes.len()).collect();
        order.sort_by_key(|&at| !matches!(self.nodes[at], Node::Own(_)));
        for at in order {
            let mut node = self.nodes[at];
            renumbered[at] = NodeId::from(kernel.nodes.len());
            if needed[at] {
                if let Node::Own(column) = node {
                    kernel.loads.push(column);
                }
                node.inputs_mut()
                    .into_iter()
                    .for_each(|input| *input = renumbered[input.index()]);
                if matches!(node, Node::Global(_)) {
                    kernel.globals.push(kernel.nodes.len().into());
                }
                kernel.varies.push(varies(node, &kernel.varies, shared));
                kernel.nodes.push(node);
            }
        }
        roots(&mut kernel)
            .into_iter()
            .for_each(|root| *root = renumbered[root.index()]);
        for posting in &mut kernel.postings {
            let parts = [&mut posting.to, &mut posting.due, &mut posting.sender];
            for part in parts.into_iter().chain(&mut posting.words) {
                if !kernel.varies[part.index()] {
                    kernel.nodes.push(Node::Spread(*part));
                    kernel.varies.push(true);
                    *part = (kernel.nodes.len() - 1).into();
                }
            }
        }
        kernel
    }
}

fn varies(mut node: Node, earlier: &[bool], shared: bool) -> bool {
    match node {
        Node::Entity | Node::Own(_) | Node::Draw { .. } => true,
        Node::Message(_) | Node::Sender => !shared,
        // A mask only says in which lanes a failure counts.
        Node::Unary { a, .. }
        | Node::Index { entity: a, .. }
        | Node::Parent { entity: a, .. }
        | Node::Member { index: a, .. } => earlier[a.index()],
        Node::Binary { a, b, .. } => earlier[a.index()] || earlier[b.index()],
        _ => node
            .inputs_mut()
            .into_iter()
            .any(|input| earlier[input.index()]),
    }
}

/// The nodes that are read after a kernel has run.
fn roots(kernel: &mut Kernel) -> Vec<&mut NodeId> {
    let mut roots: Vec<&mut NodeId> = Vec::new();
    for write in &mut kernel.writes {
        roots.push(&mut write.value);
        roots.extend(&mut write.row);
    }
    for posting in &mut kernel.postings {
        roots.extend([
            &mut posting.mask,
            &mut posting.to,
            &mut posting.due,
            &mut posting.sender,
        ]);
        roots.extend(&mut posting.words);
    }
    roots.extend(&mut kernel.others);
    roots.extend(kernel.other_columns.iter_mut().map(|(_, entity)| entity));
    roots.extend(kernel.wakes.iter_mut().chain(&mut kernel.handled));
    roots
}
