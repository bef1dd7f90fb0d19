//! What is declared once and shared by every instance.

use super::{BlockId, Follows, Handler, Hook, Names, Reaction, State, StateId};
use crate::diagnostic::Span;
use crate::value::{ComponentId, EnumId, FunctionId, RecordId, Signature, Type, Value, id};

id! {
    /// A field of anything, a global or a constant.
    FieldId
}

id! {
    /// A kind of telegram.
    MessageId
}

/// What every declared thing has.
#[derive(Clone, Debug, Default)]
pub(crate) struct Declared {
    pub name: String,
    /// Where the name is written.
    pub span: Span,
    pub doc: Option<String>,
    /// Earlier names.
    pub was: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Owner {
    Component(ComponentId),
    Message(MessageId),
    Record(RecordId),
    Table(EnumId),
    Global,
    Constant,
    /// It is the constant that stands for an argument that is left out.
    Parameter,
}

impl Owner {
    pub fn component(self) -> Option<ComponentId> {
        match self {
            Owner::Component(component) => Some(component),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Field {
    pub declared: Declared,
    pub owner: Owner,
    pub ty: Type,
    /// The written default, or else the type's zero.
    pub default: Value,
    pub has_default: bool,
    /// In a table: its value in each row, by the row's position. The first is never read.
    pub cells: Vec<Value>,
    /// In a table: what its rows write for it. Those of one row are in the order that they apply in.
    pub writings: Vec<Writing>,
    pub min: Option<Value>,
    pub max: Option<Value>,
    pub follows: Follows,
    /// Some component or state has a modifier for it.
    pub is_modified: bool,
    pub required: bool,
    pub on_set: Hook,
}

/// A value that a row gives to a cell, or an edit that it makes there.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    not(feature = "cli"),
    expect(dead_code, reason = "read by `worldloom show`")
)]
pub(crate) struct Writing {
    pub row: u32,
    pub span: Span,
    /// It leaves nothing of what was there.
    pub replaces: bool,
}

impl Field {
    /// The component that declares it. Means nothing for a field with another kind of owner.
    pub fn component(&self) -> ComponentId {
        self.owner.component().unwrap_or_default()
    }

    /// One with no range, whose default is yet to be worked out.
    pub fn new(declared: Declared, owner: Owner, ty: Type) -> Field {
        Field {
            declared,
            owner,
            ty,
            default: Value::default(),
            has_default: false,
            cells: Vec::new(),
            writings: Vec::new(),
            min: None,
            max: None,
            follows: Follows::default(),
            is_modified: false,
            required: false,
            on_set: Hook::default(),
        }
    }

    /// The bound that a value lies beyond, if any.
    pub fn passed_bound(&self, value: &Value) -> Option<&Value> {
        let min = self.min.as_ref().filter(|min| value.is_below(min));
        min.or(self.max.as_ref().filter(|max| max.is_below(value)))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Message {
    pub declared: Declared,
    pub fields: Names<FieldId>,
    /// The game sends or watches it.
    pub host: bool,
    /// What `wait for` gives, if a script asks for that.
    pub record: Option<RecordId>,
}

#[derive(Debug, Default)]
pub(crate) struct Component {
    pub declared: Declared,
    /// Direct requirements, as listed.
    pub requires: Vec<ComponentId>,
    /// Those that it excludes and those that exclude it, sorted.
    pub excludes: Vec<ComponentId>,
    pub fields: Names<FieldId>,
    pub methods: Names<FunctionId>,
    /// As listed, each once.
    pub listens: Vec<MessageId>,
    pub provides: Vec<Reaction>,
    pub on_create: Hook,
    pub on_attach: Hook,
    pub on_reattach: Hook,
    /// Gives a duration.
    pub lasts: Option<BlockId>,
    pub on_detach: Hook,
    pub on_destroy: Hook,
    /// The component itself, then its states: parents first, in written order.
    pub states: Vec<State>,
    /// Every state but the component itself.
    pub state_names: Names<StateId>,
}

impl Component {
    #[inline]
    pub fn state(&self, id: StateId) -> &State {
        &self.states[id.index()]
    }

    /// Whether `inner` lies properly inside `outer`.
    #[inline]
    pub fn holds(&self, outer: StateId, inner: StateId) -> bool {
        outer < inner && inner < self.state(outer).end
    }

    /// The states above one, innermost first, ending with the component itself.
    pub fn ancestors(&self, id: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(self.state(id).parent, |&above| self.state(above).parent)
    }

    /// Every handler of every state, with its state. Providers' are not among them.
    pub fn handlers(&self) -> impl Iterator<Item = (StateId, &Handler)> {
        let states = self.states.iter().enumerate();
        states.flat_map(|(id, state)| state.handlers().map(move |handler| (id.into(), handler)))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Param {
    pub name: String,
    pub span: Span,
    pub ty: Type,
    /// The constant that it has if it is left out. Every later parameter then has one too.
    pub default: Option<FieldId>,
}

/// A function or, with a component, a method.
#[derive(Debug)]
pub(crate) struct Function {
    pub declared: Declared,
    pub component: Option<ComponentId>,
    pub params: Vec<Param>,
    pub returns: Option<Type>,
    /// The game supplies it, and `body` is the stand-in.
    pub host: bool,
    /// A host function that does not change the world.
    pub pure: bool,
    /// Without a `do`, this does nothing and returns the type's zero.
    pub body: BlockId,
}

impl Function {
    /// How many arguments it can be given.
    pub fn arity(&self) -> std::ops::RangeInclusive<usize> {
        let needed = self.params.iter().rposition(|it| it.default.is_none());
        needed.map_or(0, |last| last + 1)..=self.params.len()
    }

    pub fn signature(&self) -> Signature {
        Signature {
            params: self.params.iter().map(|param| param.ty.clone()).collect(),
            returns: self.returns.clone(),
        }
    }
}
