//! The instructions. Every value is words, and no instruction tests a type.
//!
//! One that can fault has a [`Site`](super::Site) that says where, and what to clear up.

use super::{CodeId, RoutineId};
use crate::program::{Arithmetic, Binary, ComponentId, MessageId, Unary, with_operators};
use crate::state::map::Keys;
use crate::value::{FunctionId, Word, id};

id! {
    /// A word of a function's frame. A value of several words takes consecutive ones.
    Reg
}

impl Reg {
    /// The innermost `self`, which a function inherits from its caller.
    pub const THIS: Reg = Reg(0);
    /// The address of the row of a component's own code.
    pub const ROW: Reg = Reg(1);
    /// The parameters, or a telegram's sender and then its fields.
    pub const FIRST_PARAMETER: Reg = Reg(2);

    /// A loop over entities has these instead. It goes from a position up to an end.
    pub const POSITION: Reg = Reg(2);
    pub const END: Reg = Reg(3);
    /// The address of an update list's rows, or of a broadcast's routes.
    pub const MEMBERS: Reg = Reg(4);
    /// The address of the bits that say which members of an update list to visit.
    pub const WANTED: Reg = Reg(5);
    /// In a broadcast: whether any listener has taken a handler.
    pub const HANDLED: Reg = Reg(5);
    /// Set once the present entity needs the rules' attention. The loop then returns.
    pub const STOPS: Reg = Reg(6);
    /// In an update: the `dt` of all the members that this run of the loop visits.
    pub const DT: Reg = Reg(7);
    /// In a broadcast: whether any listener might be busy or doomed.
    pub const MAY_BE_HINDERED: Reg = Reg(7);
    /// In a broadcast: the sender, and then the fields.
    pub const BROADCAST: Reg = Reg(8);

    /// A script has these after the sender: one more than the wait that it goes on from, or 0; the
    /// locals that it kept there, which it takes over; and the record that the wait gives.
    pub const PLACE: Reg = Reg(3);
    pub const KEPT: Reg = Reg(4);
    pub const HEARD: Reg = Reg(5);

    pub fn plus(self, words: usize) -> Reg {
        Reg(self.0 + words as u32)
    }
}

/// The position of an instruction in the whole program's code.
pub(crate) type Pc = u32;

/// The operands of a comparison that jumps if its result equals `when`.
pub(crate) struct Test {
    pub op: Binary,
    pub a: Reg,
    pub b: Reg,
    pub when: bool,
}

macro_rules! define_ops {
    (unary: $($unary:ident)*; binary: $($binary:ident)*;) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Op {
            Move { to: Reg, from: Reg },
            Constant { to: Reg, word: Word },
            // Each operator has an instruction, of its result and then its operands.
            $($unary(Reg, Reg),)*
            $($binary(Reg, Reg, Reg),)*

            Jump { target: Pc },
            /// Jumps if whether the word is not zero equals `when`.
            JumpIf { word: Reg, when: bool, target: Pc },
            JumpEqual { a: Reg, b: Reg, when: bool, target: Pc },
            JumpLessInt { a: Reg, b: Reg, when: bool, target: Pc },
            JumpLessFloat { a: Reg, b: Reg, when: bool, target: Pc },
            JumpAtMostFloat { a: Reg, b: Reg, when: bool, target: Pc },
            /// Tests one bit of the word at an address, as for whether a state is active.
            JumpBit { base: Reg, offset: u32, bit: u8, when: bool, target: Pc },
            /// Jumps by the innermost active state, through an entry of `Code::switches`.
            Switch { row: Reg, table: u32 },
            /// Jumps if whether an object has several holders equals `when`.
            JumpShared { object: Reg, when: bool, target: Pc },
            JumpUnlessHosted { function: FunctionId, target: Pc },
            JumpIfWatched { message: MessageId, target: Pc },
            /// Adds `stride` to a counter, and goes back while it is below `end`. That is a step.
            Loop { counter: Reg, end: Reg, stride: u16, target: Pc },
            /// Starts a loop over a list, or jumps if that is empty. Three registers from `cursor`
            /// on get an element's address, the address of the end, and the element's first word.
            FirstElement { cursor: Reg, list: Reg, width: u16, target: Pc },
            /// Goes back with the next element, if there is one. That is a step.
            NextElement { cursor: Reg, width: u16, target: Pc },
            /// Puts the next wanted member of an update list in `THIS` and `ROW`, and jumps. It
            /// returns if there is none, or if `STOPS` is set. With `closes` that stands for an
            /// open turn, which it closes instead if nothing is left to do.
            NextMember { closes: bool, target: Pc },
            /// The same for a broadcast. It also returns before a listener that is busy or doomed,
            /// or whose route does not lead to this component.
            NextListener { component: ComponentId, target: Pc },

            /// In a loop over entities: opens the present one's turn, unless `STOPS` says that it is open.
            OpenOwnTurn,
            /// Opens an entity's turn, which is a step. It jumps instead if the rules must decide.
            BeginTurn { entity: Reg, depth: u8, target: Pc },
            /// Closes that turn and jumps, unless the entity has to settle.
            EndTurn { entity: Reg, target: Pc },

            /// The callee's frame starts at `window`, which holds its arguments and gets its result.
            /// `depth` is how many inlined calls are open.
            Call { function: CodeId, window: Reg, this: Reg, depth: u8, is_step: bool },
            /// Calls Rust, with a window as for `Call`.
            Routine { routine: RoutineId, window: Reg, this: Reg, depth: u8 },
            Return { from: Reg, words: u32 },
            /// Faults unless one more call may be opened inside this many inlined ones.
            CheckDepth { depth: u8 },
            /// Faults if the word is zero.
            Require { word: Reg },
            /// Faults if a float is a NaN or an infinity.
            Finite { value: Reg },
            /// Faults unless an index is within a length.
            Within { index: Reg, len: Reg },

            Load { to: Reg, base: Reg, offset: u32 },
            Store { base: Reg, offset: u32, from: Reg },
            StoreFinite { base: Reg, offset: u32, from: Reg },
            /// A load and a multiplication of floats in one.
            MultiplyLoaded { to: Reg, base: Reg, offset: u16, by: Reg },
            /// `+=` or `-=` on a word in memory. The sum must be finite, or not overflow.
            AddToFloat { base: Reg, offset: u32, from: Reg, subtracts: bool },
            AddToInt { base: Reg, offset: u32, from: Reg, subtracts: bool },

            /// The address of an entity's row, or 0 if it has none. With `must` that is a fault.
            Row { to: Reg, entity: Reg, component: ComponentId, must: bool },
            /// A word of an entity's row. It faults if there is none.
            Field { to: Reg, entity: Reg, component: ComponentId, offset: u16 },
            /// The entity, or `NONE` if it has been removed.
            Live { to: Reg, entity: Reg },
            /// These two fault if the entity has been removed.
            Index { to: Reg, entity: Reg },
            Parent { to: Reg, entity: Reg },

            Retain { object: Reg },
            Release { object: Reg },
            /// Releases what the site holds, down to an entry of `Code::held`.
            ReleaseAll { until: u32 },
            /// An element of one word. These three fault if the index is not there.
            Element { to: Reg, list: Reg, index: Reg },
            SetElement { list: Reg, index: Reg, from: Reg },
            ElementAddress { to: Reg, list: Reg, index: Reg, width: u16 },
            /// Adds an element of one word and jumps, unless the list is shared or full.
            Push { list: Reg, from: Reg, target: Pc },
            /// A value of one word in an array map. It faults if the key is not there.
            ArrayEntry { to: Reg, map: Reg, key: Reg },
            /// The address of a key's value, or 0 if there is none.
            Find { to: Reg, map: Reg, key: Reg, keys: Keys, width: u16 },
            /// The same, but it faults if there is none.
            Entry { to: Reg, map: Reg, key: Reg, keys: Keys, width: u16 },
            EqualText { to: Reg, a: Reg, b: Reg },
        }

        impl Op {
            pub fn unary(op: Unary, to: Reg, a: Reg) -> Op {
                match op {
                    $(Unary::$unary => Op::$unary(to, a),)*
                }
            }

            pub fn binary(op: Binary, to: Reg, a: Reg, b: Reg) -> Op {
                match op {
                    $(Binary::$binary => Op::$binary(to, a, b),)*
                }
            }

            /// The operator, its result and its operand.
            pub fn as_unary(self) -> Option<(Unary, Reg, Reg)> {
                match self {
                    $(Op::$unary(to, a) => Some((Unary::$unary, to, a)),)*
                    _ => None,
                }
            }

            pub fn as_binary(self) -> Option<(Binary, Reg, Reg, Reg)> {
                match self {
                    $(Op::$binary(to, a, b) => Some((Binary::$binary, to, a, b)),)*
                    _ => None,
                }
            }

            /// The register that it writes, if working out that one word is all that it does.
            pub fn result_mut(&mut self) -> Option<&mut Reg> {
                match self {
                    $(Op::$unary(to, _) => Some(to),)*
                    $(Op::$binary(to, ..) => Some(to),)*
                    Op::Move { to, .. }
                    | Op::Constant { to, .. }
                    | Op::Load { to, .. }
                    | Op::MultiplyLoaded { to, .. }
                    | Op::Row { to, .. }
                    | Op::Field { to, .. }
                    | Op::Live { to, .. }
                    | Op::Index { to, .. }
                    | Op::Parent { to, .. }
                    | Op::Element { to, .. }
                    | Op::ElementAddress { to, .. }
                    | Op::ArrayEntry { to, .. }
                    | Op::Find { to, .. }
                    | Op::Entry { to, .. }
                    | Op::EqualText { to, .. } => Some(to),
                    _ => None,
                }
            }
        }
    };
}
with_operators!(define_ops);

const _: () = assert!(size_of::<Op>() == 16);

impl Op {
    /// A comparison and a jump in one, if there is an instruction for that.
    pub fn jump_on(Test { op, a, b, when }: Test, target: Pc) -> Option<Op> {
        Some(match op {
            Binary::Equal => Op::JumpEqual { a, b, when, target },
            Binary::LessInt => Op::JumpLessInt { a, b, when, target },
            Binary::LessFloat => Op::JumpLessFloat { a, b, when, target },
            Binary::AtMostFloat => Op::JumpAtMostFloat { a, b, when, target },
            Binary::NotEqual => Op::JumpEqual {
                a,
                b,
                when: !when,
                target,
            },
            Binary::AtMostInt => Op::JumpLessInt {
                a: b,
                b: a,
                when: !when,
                target,
            },
            _ => return None,
        })
    }

    pub fn target_mut(&mut self) -> Option<&mut Pc> {
        match self {
            Op::Jump { target }
            | Op::JumpIf { target, .. }
            | Op::JumpEqual { target, .. }
            | Op::JumpLessInt { target, .. }
            | Op::JumpLessFloat { target, .. }
            | Op::JumpAtMostFloat { target, .. }
            | Op::JumpBit { target, .. }
            | Op::JumpShared { target, .. }
            | Op::JumpUnlessHosted { target, .. }
            | Op::Loop { target, .. }
            | Op::JumpIfWatched { target, .. }
            | Op::FirstElement { target, .. }
            | Op::NextElement { target, .. }
            | Op::BeginTurn { target, .. }
            | Op::EndTurn { target, .. }
            | Op::NextMember { target, .. }
            | Op::NextListener { target, .. }
            | Op::Push { target, .. } => Some(target),
            _ => None,
        }
    }

    /// Whether the instruction after it is never the next to run.
    pub fn ends_block(self) -> bool {
        matches!(
            self,
            Op::Jump { .. }
                | Op::Switch { .. }
                | Op::Return { .. }
                | Op::NextMember { .. }
                | Op::NextListener { .. }
        )
    }

    /// Its operator's outcome for some operands, if it has an operator.
    pub fn apply(self, a: Word, b: Word) -> Option<Result<Word, Arithmetic>> {
        let unary = self.as_unary().map(|(op, ..)| op.apply(a));
        unary.or_else(|| self.as_binary().map(|(op, ..)| op.apply(a, b)))
    }

    /// Whether an overflow is its only fault.
    pub fn can_only_overflow(self) -> bool {
        matches!(
            self,
            Op::AddInt(..) | Op::SubtractInt(..) | Op::MultiplyInt(..) | Op::AddToInt { .. }
        )
    }

    /// The registers that the message of its fault is made from.
    pub fn suspects(self) -> [Option<Reg>; 2] {
        match self {
            Op::Within { index, len } => [Some(index), Some(len)],
            Op::Element { list, index, .. }
            | Op::SetElement { list, index, .. }
            | Op::ElementAddress { list, index, .. } => [Some(list), Some(index)],
            Op::Row { entity, .. } | Op::Field { entity, .. } => [Some(entity), None],
            Op::ArrayEntry { key, .. } | Op::Entry { key, .. } => [Some(key), None],
            _ if self.can_only_overflow() => [None; 2],
            _ => match (self.as_unary(), self.as_binary()) {
                (Some((_, _, a)), _) => [Some(a), None],
                (_, Some((_, _, a, b))) => [Some(a), Some(b)],
                _ => [None; 2],
            },
        }
    }
}
