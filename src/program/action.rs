//! The instructions that work on whole values or act on the world.
//!
//! Every operand has been evaluated, in written order, before an action runs. An action that
//! stores values in fields or sends them checks that they are finite, and clamps them, itself.

use std::sync::Arc;

use super::{ComponentId, FieldId, Group, MessageId, PrefabId, Reg, Slot, Target, Var};
use crate::value::FunctionId;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    /// Copies or moves an object.
    Move {
        to: Var,
        from: Var,
    },
    /// Reads a field of a component or a message, or a global, that holds an object.
    Load {
        to: Var,
        holder: Holder,
        field: FieldId,
    },
    /// Changes an object in place, or something inside it that list indices and map keys lead to.
    Edit {
        place: Place,
        path: Vec<Var>,
        edit: Edit,
    },
    Builtin {
        builtin: Builtin,
        args: Vec<Var>,
        to: Option<Var>,
    },
    /// Interpolates text.
    Format {
        to: Var,
        pieces: Vec<Piece>,
    },
    /// Queues a terminal line.
    Command {
        pieces: Vec<Piece>,
    },
    Call {
        callee: Callee,
        args: Vec<Var>,
        to: Option<Var>,
    },
    /// At least one of `after` and `every` is there. `to` takes the timer, if it is wanted.
    Schedule {
        callee: Callee,
        args: Vec<Var>,
        after: Option<Reg>,
        every: Option<Reg>,
        to: Option<Reg>,
    },
    Cancel {
        timer: Reg,
    },
    /// A transition of the block's component. `previous` is that of the block's state.
    Goto(Target),
    Send(Send),
    Listen {
        message: MessageId,
        on: bool,
    },
    Observe {
        entity: Reg,
        on: bool,
    },
    Attach {
        entity: Reg,
        component: ComponentId,
        values: Vec<(FieldId, Var)>,
    },
    Detach {
        entity: Reg,
        component: ComponentId,
    },
    /// `values` are fields of components that the prefab's own entity has.
    Spawn {
        prefab: PrefabId,
        values: Vec<(FieldId, Var)>,
        parent: Option<Reg>,
        to: Option<Reg>,
    },
    Despawn {
        entity: Reg,
    },
}

/// Whose field is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holder {
    /// The block's own component.
    Own,
    /// A component of any entity, `self` included. It is a fault if it is not there.
    Entity(Reg),
    World,
    /// The telegram being handled. Only read.
    Message,
}

/// An object that can be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Local(Slot),
    Field(Holder, FieldId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edit {
    /// With an empty path it replaces the whole object. A map's last key is added if missing.
    Set(Var),
    /// Sets one part of a vector.
    SetPart(usize, Reg),
    Push(Var),
    Pop(Option<Var>),
    /// The first equal element of a list, or a map's key.
    Remove(Var),
    Clear,
}

/// A part of interpolated text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    Text(Arc<str>),
    Value(Var),
    /// A float with this many decimals.
    Decimals(Reg, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    /// A function, or a method of the block's own component on this entity.
    Direct(FunctionId),
    /// A method on any entity, `self` included.
    Of(Reg, FunctionId),
    /// A `fn` value.
    Value(Reg),
    /// Only in `Schedule`, with one argument.
    Print,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Send {
    pub route: Route<Reg>,
    pub message: MessageId,
    /// Every field of the message, defaults included, in declared order.
    pub fields: Vec<(FieldId, Var)>,
    pub after: Option<Reg>,
    pub receipt: bool,
    /// Takes the timer, if it is wanted.
    pub to: Option<Reg>,
}

/// Who gets a telegram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route<Entity> {
    Direct(Entity),
    Broadcast,
    /// The sender's observers.
    Notify,
    Cascade(Entity),
}

impl<Entity> Route<Entity> {
    #[inline]
    pub fn map<Other>(self, convert: impl FnOnce(Entity) -> Other) -> Route<Other> {
        match self {
            Route::Direct(entity) => Route::Direct(convert(entity)),
            Route::Broadcast => Route::Broadcast,
            Route::Notify => Route::Notify,
            Route::Cascade(entity) => Route::Cascade(convert(entity)),
        }
    }
}

/// The built-ins that are not plain arithmetic, each with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Builtin {
    /// Any number of elements.
    List,
    /// None: `@wolf` as a list.
    Group(Group),
    /// A list and an index, or a map and a key.
    Element,
    /// An element and a list, or a key and a map.
    Contains,
    /// Two texts, lists, maps or `fn` values.
    Equal,
    /// Two texts: whether the first sorts before the second, by code point.
    Before,
    /// Text, a list or a map.
    Len,
    /// A map.
    Keys,
    /// None; or two ints, two floats or two durations.
    Random,
    /// A float.
    Chance,
    /// A list, and perhaps a list of ints or of floats.
    Pick,
    /// An entity.
    Name,
    /// An entity.
    Children,
    /// An entity and text.
    Child,
    /// None.
    All(ComponentId),
    /// Two entities.
    SetParent,
    /// An entity and an int.
    SetOrder,
    /// A timer.
    Pending,
    /// A timer.
    Remaining,
    /// An entity.
    CancelAll,
    /// Any value.
    Print,
}

impl Builtin {
    pub fn changes_world(self) -> bool {
        matches!(
            self,
            Builtin::SetParent | Builtin::SetOrder | Builtin::CancelAll
        )
    }

    pub fn draws(self) -> bool {
        matches!(self, Builtin::Random | Builtin::Chance | Builtin::Pick)
    }
}
