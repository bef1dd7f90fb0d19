//! What native code may touch, and where that is.

use std::mem::offset_of;

use crate::run::Machine;
use crate::state::{Fate, Status};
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

    /// Where in the machine its address is, and its length.
    pub(super) fn description(self) -> [Field; 2] {
        let first = offset_of!(Machine, native.shared.arrays) + self as usize * size_of::<Extent>();
        [0, 1].map(|word| Field {
            offset: first + word * size_of::<usize>(),
            bytes: size_of::<usize>(),
        })
    }
}

/// An array's address, and its length in elements.
type Extent = [usize; 2];

/// The part of a machine that is there for native code.
#[derive(Default)]
pub(in crate::run::native) struct Shared {
    /// True whenever native code runs: they are written before it starts and after each call-out.
    arrays: [Extent; 5],
    /// What the last call-out gave.
    pub(super) result: Word,
}

#[inline(always)]
fn extent_mut<T>(array: &mut [T]) -> Extent {
    [array.as_mut_ptr().expose_provenance(), array.len()]
}

#[inline(always)]
fn extent<T>(array: &[T]) -> Extent {
    [array.as_ptr().expose_provenance(), array.len()]
}

#[inline(always)]
pub(super) fn describe_all(machine: &mut Machine) {
    let arrays = &mut machine.native.shared.arrays;
    arrays[Array::Hosted as usize] = extent(machine.hosted);
    arrays[Array::Watched as usize] = extent(machine.watched);
    describe_changeable(machine);
}

/// The other two are only borrowed by the machine, so they cannot move while it lasts.
#[inline(always)]
pub(super) fn describe_changeable(machine: &mut Machine) {
    let arrays = &mut machine.native.shared.arrays;
    arrays[Array::Heap as usize] = extent_mut(machine.state.heap.words_mut());
    arrays[Array::Stack as usize] = extent_mut(&mut machine.work.stack);
    arrays[Array::Statuses as usize] = extent_mut(machine.state.entities.statuses_mut());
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
    Directory,
    Mask,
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
            StatusField::Directory => field!(Status, directory: u32),
            StatusField::Mask => field!(Status, mask: u32),
            StatusField::Index => field!(Status, index: u32),
            StatusField::Parent => field!(Status, parent: u32),
            StatusField::FirstAlways => field!(Status, first_always: u32),
            StatusField::Inbox => field!(Status, inbox: u32),
            StatusField::Busy => field!(Status, busy: bool),
            StatusField::Fate => field!(Status, fate: Fate),
        }
    }
}
