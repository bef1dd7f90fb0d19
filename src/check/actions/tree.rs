//! Actions with every name resolved, every operator chosen and every conversion written out.

use std::sync::Arc;

use crate::diagnostic::Span;
use crate::program::{
    Action, Binary, Builtin, ComponentId, FieldId, Group, MessageId, PrefabId, Reg, Route, StateId,
    Unary,
};
use crate::value::{FunctionId, Type, Value, id};

id! {
    /// A local or a parameter, within its block.
    LocalId
}

/// What becomes one block of code.
#[derive(Debug, Default)]
pub(super) struct Routine {
    pub statements: Vec<Statement>,
    /// The parameters come first.
    pub locals: Vec<Local>,
    pub params: usize,
    pub returns: Option<Type>,
}

#[derive(Debug)]
pub(super) struct Local {
    pub ty: Type,
    /// Something writes to it after its first value.
    pub assigned: bool,
    /// A `.pop()` may change it in the middle of an expression.
    pub popped: bool,
}

#[derive(Debug)]
pub(super) enum Statement {
    Let(LocalId, Term),
    Assign(Box<Assignment>),
    If(Vec<(Term, Vec<Statement>)>, Vec<Statement>),
    For(Box<Loop>),
    Return(Option<Term>, Span),
    /// Evaluated for its effect.
    Do(Term),
}

#[derive(Debug)]
pub(super) struct Assignment {
    pub place: Place,
    /// As in `+=`: the value starts from [`Head::Current`].
    pub compound: bool,
    pub value: Term,
    pub span: Span,
}

#[derive(Debug)]
pub(super) struct Loop {
    pub variable: LocalId,
    pub source: Source,
    pub body: Vec<Statement>,
    pub span: Span,
}

#[derive(Debug)]
pub(super) enum Source {
    List(Term),
    Range(Term, Term),
}

/// Something that can be written.
#[derive(Debug)]
pub(super) struct Place {
    pub root: Root,
    /// Indices and keys, each with the type that it leads to.
    pub path: Vec<(Term, Type)>,
    /// A part of the vector at the end of the path.
    pub part: Option<usize>,
    pub span: Span,
}

#[derive(Debug)]
pub(super) enum Root {
    Local(LocalId),
    /// With the entity that holds it, which a global ignores.
    Field(Term, FieldId),
}

/// An expression: a first value, and what is then done to it. A chain of any length stays flat.
///
/// A call that gives no value, or whose value is not wanted, has the type `Unknown`.
#[derive(Debug)]
pub(super) struct Term {
    pub head: Box<Head>,
    pub head_type: Type,
    pub head_span: Span,
    pub links: Vec<Link>,
}

#[derive(Debug)]
pub(super) enum Head {
    /// It had an error, which has been reported.
    Invalid,
    Literal(Value),
    Constant(FieldId),
    Local(LocalId),
    /// One of the machine's own registers.
    Register(Reg),
    Sender,
    /// What the place being assigned holds.
    Current,
    Group(Group),
    Member(Group, Term),
    List(Vec<Term>),
    Text(Vec<Fragment>),
    Not(Term),
    /// `or` stops at the first operand that is true, and `and` at the first that is false.
    Logic {
        stops_at: bool,
        operands: Vec<Term>,
    },
    If(Vec<(Term, Term)>, Term),
    Builtin(Builtin, Vec<Term>),
    Formula(Formula, Vec<Term>),
    Edit(Box<Place>, Change),
    Verb(Box<Verb>),
}

#[derive(Debug)]
pub(super) struct Link {
    pub kind: LinkKind,
    pub ty: Type,
    /// The whole expression up to here.
    pub span: Span,
}

#[derive(Debug)]
pub(super) enum LinkKind {
    /// On each part of a vector.
    Unary(Unary),
    /// On each part of a vector, with a lone number used for every part.
    Binary(Binary, Order, Term),
    /// A built-in of two arguments.
    Builtin(Builtin, Order, Term),
    /// Appends more text.
    Join(Vec<Term>),
    Part(usize),
    /// A global or a telegram's field ignores the entity before it.
    Field(FieldId),
    Call(Call),
    Live,
    Has(ComponentId),
    Is(ComponentId, StateId),
    IndexOf,
    ParentOf,
}

/// How an operator takes two operands, which are always evaluated as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Written,
    Swapped,
}

impl Order {
    pub fn arrange<T>(self, left: T, right: T) -> (T, T) {
        match self {
            Order::Written => (left, right),
            Order::Swapped => (right, left),
        }
    }
}

/// What comes before it is the method's entity, which a function ignores, or a `fn` value.
#[derive(Debug)]
pub(super) struct Call {
    /// `None` for a `fn` value.
    pub function: Option<FunctionId>,
    pub args: Vec<Term>,
}

/// A built-in that becomes several operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Formula {
    /// Its arguments side by side: a vector, or a lone number as it is.
    Gather,
    /// Gives a method, as a `fn` value, its entity.
    Bind,
    SameVector,
    Length,
    Distance,
    Dot,
    Normalize,
    MoveToward,
    Lerp,
    Clamp,
}

#[derive(Debug)]
pub(super) enum Fragment {
    Text(Arc<str>),
    Value(Term),
    Decimals(Term, usize),
}

#[derive(Debug)]
pub(super) enum Change {
    Push(Term),
    Pop,
    Remove(Term),
    Clear,
}

/// Values for fields, as written.
pub(super) type Values = Vec<(FieldId, Term)>;

#[derive(Debug)]
pub(super) enum Verb {
    /// One that has nothing to evaluate.
    Plain(Action),
    Command(Vec<Fragment>),
    Cancel(Term),
    Observe(Term, bool),
    Attach(ComponentId, Values, Term),
    Detach(ComponentId, Term),
    Despawn(Term),
    Spawn(PrefabId, Values, Option<Term>),
    Send(Telegram),
    Schedule(Schedule),
}

#[derive(Debug)]
pub(super) struct Telegram {
    pub message: MessageId,
    pub values: Values,
    pub route: Route<Term>,
    pub after: Option<Term>,
    pub receipt: bool,
}

#[derive(Debug)]
pub(super) struct Schedule {
    pub call: Deferred,
    pub after: Option<Term>,
    pub every: Option<Term>,
}

#[derive(Debug)]
pub(super) enum Deferred {
    Call(Term, Call),
    Print(Term),
}

impl Term {
    pub fn new(head: Head, ty: Type, span: Span) -> Term {
        Term {
            head: Box::new(head),
            head_type: ty,
            head_span: span,
            links: Vec::new(),
        }
    }

    pub fn invalid(span: Span) -> Term {
        Term::new(Head::Invalid, Type::Unknown, span)
    }

    pub fn literal(value: Value, ty: Type, span: Span) -> Term {
        Term::new(Head::Literal(value), ty, span)
    }

    pub fn own_entity(span: Span) -> Term {
        Term::new(Head::Register(Reg::SELF), Type::Entity, span)
    }

    pub fn ty(&self) -> &Type {
        self.links.last().map_or(&self.head_type, |link| &link.ty)
    }

    pub fn span(&self) -> Span {
        self.links.last().map_or(self.head_span, |link| link.span)
    }

    /// Its head, if that is all of it.
    pub fn bare(&self) -> Option<&Head> {
        self.links.is_empty().then_some(&*self.head)
    }

    pub fn is_own_entity(&self) -> bool {
        matches!(self.bare(), Some(Head::Register(Reg::SELF)))
    }

    pub fn then(mut self, kind: LinkKind, ty: Type, span: Span) -> Term {
        self.links.push(Link { kind, ty, span });
        self
    }

    pub fn unary(self, op: Unary, ty: Type) -> Term {
        let span = self.span();
        self.then(LinkKind::Unary(op), ty, span)
    }

    pub fn negated(self, span: Span) -> Term {
        Term::new(Head::Not(self), Type::Bool, span)
    }

    pub fn discarded(mut self) -> Term {
        match self.links.last_mut() {
            Some(link) => link.ty = Type::Unknown,
            None => self.head_type = Type::Unknown,
        }
        self
    }
}
