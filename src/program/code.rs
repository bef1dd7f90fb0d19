//! Typed register code.
//!
//! The whole program has one file of word registers and one of object slots, and each block owns
//! a range of both. So an operand is a plain index, and a constant is a register that is never
//! written. A block that is entered while it is already running has its range set aside first.

use std::ops::Range;

use super::{Action, Binary, ComponentId, FieldId, Group, StateId, Unary};
use crate::diagnostic::Span;
use crate::value::{Scalar, Value, Word, id};

id! {
    /// A compiled string of actions, or a compiled expression.
    BlockId
}

id! {
    /// A word register. A vector or a `fn` takes consecutive ones.
    Reg
}

id! {
    /// An object register.
    Slot
}

id! {
    /// A column of words: one part of a component's field or of a global.
    Column
}

impl Reg {
    /// The running block's entity, or `none` in a function or a test.
    pub const SELF: Reg = Reg(0);
    pub const FRAME: Reg = Reg(1);
    pub const TIME: Reg = Reg(2);
    /// How many registers are the machine's own. Code only reads them.
    pub const RESERVED: usize = 3;

    pub fn plus(self, parts: usize) -> Reg {
        Reg(self.0 + parts as u32)
    }
}

/// Where a whole value of any type is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Var {
    Words(Reg, Scalar),
    /// An object that stays after it is read: a local or a parameter.
    Local(Slot),
    /// An object that reading moves out. One left behind would make the next write to the list
    /// that it shares copy that list.
    Temporary(Slot),
    /// An entry of [`Code::constants`].
    Constant(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Op {
    Copy {
        to: Reg,
        from: Reg,
    },
    Unary {
        op: Unary,
        to: Reg,
        a: Reg,
    },
    Binary {
        op: Binary,
        to: Reg,
        a: Reg,
        b: Reg,
    },

    /// Goes on at a later op. The block's length is its end.
    Jump {
        target: u32,
    },
    /// Goes on at a later op if a bool equals `when`.
    Branch {
        condition: Reg,
        when: bool,
        target: u32,
    },
    /// Goes back for a loop's next round, which is a step.
    Repeat {
        target: u32,
    },
    /// Ends the block. Any result is already in [`Block::result`].
    Return,
    /// Faults unless a bool is true. The text is the message.
    Require {
        condition: Reg,
        otherwise: &'static str,
    },
    /// Faults if a float that is about to be stored in this field is a NaN or an infinity.
    Finite {
        value: Reg,
        field: FieldId,
    },

    /// Reads this component.
    Load {
        to: Reg,
        column: Column,
    },
    /// Writes this component. With `finite` it first does as [`Op::Finite`]. It never clamps.
    Store {
        column: Column,
        from: Reg,
        finite: bool,
    },
    /// Reads a component of any entity, [`Reg::SELF`] included. Faults if it is not there.
    LoadOf {
        to: Reg,
        entity: Reg,
        column: Column,
    },
    StoreOf {
        entity: Reg,
        column: Column,
        from: Reg,
        finite: bool,
    },
    LoadGlobal {
        to: Reg,
        column: Column,
    },
    StoreGlobal {
        column: Column,
        from: Reg,
        finite: bool,
    },
    /// Reads a word of the telegram's payload.
    LoadMessage {
        to: Reg,
        cell: u32,
    },
    /// `sender`, or in a provider `listener`.
    Sender {
        to: Reg,
    },

    /// The entity, or `NONE` if it has been removed: what `==` must compare.
    Live {
        to: Reg,
        entity: Reg,
    },
    Has {
        to: Reg,
        entity: Reg,
        component: ComponentId,
    },
    /// Faults if the component is not there.
    Is {
        to: Reg,
        entity: Reg,
        component: ComponentId,
        state: StateId,
    },
    /// `index(e)`.
    IndexOf {
        to: Reg,
        entity: Reg,
    },
    /// `parent(e)`.
    ParentOf {
        to: Reg,
        entity: Reg,
    },
    /// `@wolf[i]`, without making the list.
    Member {
        to: Reg,
        group: Group,
        index: Reg,
    },

    /// Anything that works on whole values or acts on the world.
    Act(Box<Action>),
}

#[derive(Debug, Default)]
pub(crate) struct Block {
    /// The literal that it was written in.
    pub span: Span,
    /// The component whose fields `Load` and `Store` reach.
    pub component: Option<ComponentId>,
    /// The state in which it is written: the root for a method, a hook or a function.
    pub state: StateId,
    pub ops: Vec<Op>,
    /// For each op, the words of the action that a fault there should name.
    pub spans: Vec<Span>,
    /// Its registers, constants included, and its slots.
    pub words: Range<u32>,
    pub objects: Range<u32>,
    /// Where a caller puts the arguments. Never `Temporary` or `Constant`.
    pub params: Vec<Var>,
    /// Where it leaves its value, within its own registers. An object is left in a `Temporary`.
    pub result: Option<Var>,
    /// It has a statement, itself or in what it calls, that could change the world. For a host
    /// function's stand-in: the function is not `pure`.
    pub changes_world: bool,
    /// For an `expect`: the text of each side that is not a literal, and a block that gives it.
    pub operands: Vec<(String, BlockId)>,
}

impl Block {
    /// Its actions, each with its place.
    pub fn actions(&self) -> impl Iterator<Item = (&Action, Span)> {
        self.ops
            .iter()
            .zip(&self.spans)
            .filter_map(|(op, span)| match op {
                Op::Act(action) => Some((&**action, *span)),
                _ => None,
            })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Code {
    pub blocks: Vec<Block>,
    /// What each register starts as, the reserved ones included.
    pub words: Vec<Word>,
    /// How many object slots there are.
    pub objects: u32,
    /// Constant text, lists and maps.
    pub constants: Vec<Value>,
}
