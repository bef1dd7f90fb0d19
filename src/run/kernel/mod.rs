//! Kernels: turns compiled for the batch machine, which runs one for many entities at a time.
//!
//! A kernel is a list of nodes without branches, each giving a word for every *lane*, that is, for
//! every entity. It changes nothing while it runs: its stores and sends are applied afterwards.
//! A lane that would fault, or reaches something that a kernel cannot do, *bails*: its results are
//! dropped and the scalar machine runs its turn. So kernels change nothing but speed.

mod actions;
mod blocks;
mod graph;
mod turns;

pub(crate) use turns::compile;

use crate::diagnostic::Span;
use crate::program::{Binary, Builtin, Column, ComponentId, Group, MessageId, Reg, Unary};
use crate::run::state::ShapeId;
use crate::value::{Scalar, Word, id};

id! {
    /// A node, which comes after those that it reads.
    NodeId
}

/// A kind of turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Job {
    /// `on_create`, which is no turn but is as free of order.
    Create,
    Update,
    UpdateAfter,
    /// The settling that follows a group's update.
    Settle(ShapeId),
    /// A telegram. With `shared` every lane has the same one.
    Deliver {
        message: MessageId,
        shape: ShapeId,
        shared: bool,
    },
}

/// `mask` is a node that is 1 in the lanes for which a node really runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(Word),
    /// `frame` or `time`.
    Register(Reg),
    Global(Column),
    Message(u32),
    Sender,
    /// The lane's own entity.
    Entity,
    /// A column of the kernel's component, for the lane's own entity.
    Own(Column),
    /// An entity's row in a component, or [`NO_ROW`].
    RowOf {
        entity: NodeId,
        component: ComponentId,
    },
    /// Gives 0 for `NO_ROW`.
    Gather {
        column: Column,
        row: NodeId,
    },
    Unary {
        op: Unary,
        a: NodeId,
        mask: NodeId,
    },
    Binary {
        op: Binary,
        a: NodeId,
        b: NodeId,
        mask: NodeId,
    },
    Select {
        mask: NodeId,
        yes: NodeId,
        no: NodeId,
    },
    Or(NodeId, NodeId),
    AndNot(NodeId, NodeId),
    Bit {
        word: NodeId,
        bit: u32,
    },
    Live(NodeId),
    /// A word that does not vary, copied to every lane.
    Spread(NodeId),
    Index {
        entity: NodeId,
        mask: NodeId,
    },
    Parent {
        entity: NodeId,
        mask: NodeId,
    },
    Member {
        group: Group,
        index: NodeId,
        mask: NodeId,
    },
    /// Draws from a copy of the lane's stream. `arity` of the arguments count.
    Draw {
        builtin: Builtin,
        args: [NodeId; 2],
        arity: usize,
        scalar: Scalar,
        mask: NodeId,
    },
    /// Bails where a float is not finite.
    Finite {
        value: NodeId,
        mask: NodeId,
    },
    /// Bails where a row is missing.
    Present {
        row: NodeId,
        mask: NodeId,
    },
    Bail {
        mask: NodeId,
    },
}

pub(crate) const NO_ROW: Word = u32::MAX as Word;

impl Node {
    /// The nodes that it reads.
    fn inputs_mut(&mut self) -> Vec<&mut NodeId> {
        match self {
            Node::Constant(_)
            | Node::Register(_)
            | Node::Global(_)
            | Node::Message(_)
            | Node::Sender
            | Node::Entity
            | Node::Own(_) => Vec::new(),
            Node::RowOf { entity: a, .. }
            | Node::Gather { row: a, .. }
            | Node::Bit { word: a, .. }
            | Node::Live(a)
            | Node::Spread(a)
            | Node::Bail { mask: a } => vec![a],
            Node::Unary { a, mask: b, .. }
            | Node::Or(a, b)
            | Node::AndNot(a, b)
            | Node::Index { entity: a, mask: b }
            | Node::Parent { entity: a, mask: b }
            | Node::Member {
                index: a, mask: b, ..
            }
            | Node::Finite { value: a, mask: b }
            | Node::Present { row: a, mask: b } => vec![a, b],
            Node::Binary { a, b, mask, .. }
            | Node::Select {
                yes: a,
                no: b,
                mask,
            }
            | Node::Draw {
                args: [a, b], mask, ..
            } => vec![a, b, mask],
        }
    }

    /// Whether it matters even if nothing reads it.
    fn has_effect(&self) -> bool {
        match self {
            Node::Unary { op, .. } => op.can_fail(),
            Node::Binary { op, .. } => op.can_fail(),
            Node::Index { .. }
            | Node::Parent { .. }
            | Node::Member { .. }
            | Node::Draw { .. }
            | Node::Finite { .. }
            | Node::Present { .. }
            | Node::Bail { .. } => true,
            _ => false,
        }
    }
}

/// What a column of the lane's own entity ends up holding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Write {
    pub column: Column,
    /// The row, unless the column is of the kernel's component.
    pub row: Option<NodeId>,
    pub value: NodeId,
}

/// A delayed telegram to one entity. All its nodes but the mask have a word for each lane.
#[derive(Clone, Debug)]
pub(crate) struct Posting {
    pub mask: NodeId,
    pub message: MessageId,
    pub to: NodeId,
    pub due: NodeId,
    /// Its payload, word by word.
    pub words: Vec<NodeId>,
    pub sender: NodeId,
    pub receipt: bool,
    pub span: Span,
}

/// Something in a turn that only the scalar machine can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Obstacle {
    pub span: Span,
    pub what: &'static str,
    /// No lane gets past it.
    pub is_certain: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Kernel {
    pub component: ComponentId,
    pub nodes: Vec<Node>,
    /// The first nodes are all that are `Own`. These are their columns.
    pub loads: Vec<Column>,
    /// For each node, whether it may differ between lanes. If not, it is worked out once.
    pub varies: Vec<bool>,
    pub writes: Vec<Write>,
    pub postings: Vec<Posting>,
    /// Nodes that hold other entities which it looks at.
    pub others: Vec<NodeId>,
    /// Each column that it reads through one of those.
    pub other_columns: Vec<(Column, NodeId)>,
    /// Nodes that read a global.
    pub globals: Vec<NodeId>,
    pub draws: bool,
    /// In which lanes the entity must then be woken, and in which a telegram was handled.
    pub wakes: Option<NodeId>,
    pub handled: Option<NodeId>,
    /// How deep its calls nest.
    pub depth: usize,
}
