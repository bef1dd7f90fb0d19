//! What native code may touch, and where that is.

use std::mem::offset_of;
use std::ptr::from_mut;

use crate::run::Machine;
use crate::run::interpreter::WINDOW;
use crate::state::{Fate, MARGIN, Status};
use crate::value::Word;

/// An array that native code can index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::run::native) enum Array {
    Heap,
    Stack,
    Statuses,
    Hosted,
    Watched,
}

impl Array {
    /// The bytes of an element.
    pub(super) fn stride(self) -> usize {
        match self {
            Array::Heap | Array::Stack => size_of::<Word>(),
            Array::Statuses => size_of::<Status>(),
            Array::Hosted | Array::Watched => size_of::<bool>(),
        }
    }

    /// How many elements are there from any index that is below the array's limit.
    pub(super) const fn margin(self) -> usize {
        match self {
            Array::Heap => MARGIN,
            Array::Stack => WINDOW,
            Array::Statuses | Array::Hosted | Array::Watched => 1,
        }
    }

    /// Where in the machine its address is, and its limit.
    pub(super) fn description(self) -> [Field; 2] {
        let first = offset_of!(Machine, native.shared.arrays) + self as usize * size_of::<Extent>();
        [0, 1].map(|word| Field {
            offset: first + word * size_of::<usize>(),
            bytes: size_of::<usize>(),
        })
    }
}

/// An array's address, and the limit that an index must be below.
type Extent = [usize; 2];

/// The part of a machine that is there for native code.
#[derive(Default)]
pub(in crate::run::native) struct Shared {
    /// True whenever native code runs: they are written before it starts and after each call-out.
    arrays: [Extent; 5],
    has_flags: bool,
    /// What the last call-out gave.
    pub(super) status: Word,
    pub(super) result: Word,
}

impl Shared {
    #[inline(always)]
    fn describe<T>(&mut self, array: Array, elements: *const [T]) {
        let limit = elements.len().saturating_sub(array.margin() - 1);
        let extent = &mut self.arrays[array as usize];
        // Native code tests an index once, and goes on using it after a call. In a call-out this aborts.
        assert!(
            limit >= extent[1],
            "an array of the state has become shorter"
        );
        *extent = [elements.cast::<T>().expose_provenance(), limit];
    }
}

#[inline(always)]
pub(super) fn describe_all(machine: &mut Machine) {
    let shared = &mut machine.native.shared;
    if !shared.has_flags {
        shared.describe(Array::Hosted, machine.hosted);
        shared.describe(Array::Watched, machine.watched);
        shared.has_flags = true;
    }
    describe_changeable(machine);
}

/// The other two are borrowed from the engine for as long as the machine lasts, and cannot move.
#[inline(always)]
pub(super) fn describe_changeable(machine: &mut Machine) {
    let (shared, state) = (&mut machine.native.shared, &mut *machine.state);
    // These pointers are written through, so they come from mutable borrows.
    shared.describe(Array::Heap, from_mut(state.heap.words_mut()));
    shared.describe(Array::Stack, from_mut(machine.work.stack.as_mut_slice()));
    shared.describe(Array::Statuses, from_mut(state.entities.statuses_mut()));
}

/// Some bytes of a struct.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub offset: usize,
    pub bytes: usize,
}

/// A field of a struct. It does not compile unless the field has this type.
macro_rules! field {
    ($owner:ty, $($path:tt).+: $ty:ty) => {{
        let _: fn(&$owner) -> $ty = |owner| owner.$($path).+;
        Field {
            offset: offset_of!($owner, $($path).+),
            bytes: size_of::<$ty>(),
        }
    }};
}

/// A field of the machine.
#[derive(Clone, Copy, Debug)]
pub(in crate::run::native) enum Cell {
    StepsLeft,
    Depth,
    OpenTurns,
    Cause,
    HasDeferred,
    IsObserved,
    Status,
    Result,
}

impl Cell {
    pub(super) fn field(self) -> Field {
        match self {
            Cell::StepsLeft => field!(Machine, steps_left: i64),
            Cell::Depth => field!(Machine, depth: usize),
            Cell::OpenTurns => field!(Machine, turns.count: usize),
            Cell::Cause => field!(Machine, cause.0: u32),
            Cell::HasDeferred => field!(Machine, turns.has_deferred: bool),
            Cell::IsObserved => field!(Machine, turns.is_observed: bool),
            Cell::Status => field!(Machine, native.shared.status: Word),
            Cell::Result => field!(Machine, native.shared.result: Word),
        }
    }

    /// Whether any bits at all are a valid value for it.
    pub(super) fn is_number(self) -> bool {
        !matches!(self, Cell::HasDeferred | Cell::IsObserved)
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::run::native) enum StatusField {
    Generation,
    Index,
    Parent,
    FirstAlways,
    Inbox,
    Busy,
    Fate,
}

impl StatusField {
    pub(super) fn field(self) -> Field {
        match self {
            StatusField::Generation => field!(Status, generation: u32),
            StatusField::Index => field!(Status, index: u32),
            StatusField::Parent => field!(Status, parent: u32),
            StatusField::FirstAlways => field!(Status, first_always: u32),
            StatusField::Inbox => field!(Status, inbox: u32),
            StatusField::Busy => field!(Status, busy: bool),
            StatusField::Fate => field!(Status, fate: Fate),
        }
    }
}
