//! The typed tree: actions with every name resolved, every operator chosen and every conversion written out.

use std::sync::Arc;

use super::{Binary, ComponentId, FieldId, Group, MessageId, PrefabId, StateId, Target, Unary};
use crate::diagnostic::Span;
use crate::value::{FunctionId, Type, Value, id};

id! {
    /// A row of the table of built-ins.
    BuiltinId
}

id! {
    /// A local or a parameter, within its block.
    LocalId
}

/// The statements of one block, with their locals.
#[derive(Debug, Default)]
pub(crate) struct Body {
    pub statements: Vec<Statement>,
    /// The parameters come first.
    pub locals: Vec<Local>,
    pub params: usize,
    pub returns: Option<Type>,
}

#[derive(Debug)]
pub(crate) struct Local {
    pub ty: Type,
    /// Something writes to it after its first value.
    pub assigned: bool,
}

#[derive(Debug)]
pub(crate) enum Statement {
    Let(LocalId, Term),
    Assign(Box<Assignment>),
    /// With no condition at all, it is a plain block.
    If(Vec<(Term, Vec<Statement>)>, Vec<Statement>),
    For(Box<Loop>),
    While(Term, Vec<Statement>, Span),
    Break,
    Continue,
    Return(Option<Term>),
    /// A wait of the block's script, by its position, with the duration if it is for one. No `for`
    /// has one inside it.
    Wait(usize, Option<Term>),
    /// Evaluated for its effect.
    Do(Term),
}

#[derive(Debug)]
pub(crate) struct Assignment {
    pub place: Place,
    /// As in `+=`: the value starts from [`Head::Current`].
    pub compound: bool,
    pub value: Term,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub variable: LocalId,
    pub source: Source,
    pub body: Vec<Statement>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Source {
    List(Term),
    Range(Term, Term),
}

/// The target of an assignment or of a change to a list or a map.
#[derive(Debug)]
pub(crate) struct Place {
    pub root: Root,
    /// Each step comes with the type that it leads to.
    pub path: Vec<(Step, Type)>,
    /// A part of the vector at the end of the path.
    pub part: Option<usize>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Step {
    /// An index of a list, or a key of a map.
    Key(Term),
    /// A field of a record.
    Field(FieldId),
}

#[derive(Debug)]
pub(crate) enum Root {
    Local(LocalId),
    /// With the entity that holds it, which a global ignores.
    Field(Term, FieldId),
}

/// An expression: a first value, and what is then done to it. A chain of any length stays flat.
///
/// A call that gives no value, or whose value is not wanted, has the type `Unknown`.
#[derive(Debug)]
pub(crate) struct Term {
    pub head: Box<Head>,
    pub head_type: Type,
    pub head_span: Span,
    pub links: Vec<Link>,
}

#[derive(Debug)]
pub(crate) enum Head {
    /// It had an error, which has been reported.
    Invalid,
    Literal(Value),
    Constant(FieldId),
    Local(LocalId),
    SelfEntity,
    Time,
    Frame,
    Dt,
    /// The record that the `wait for` just before it gives.
    Heard,
    /// `sender`, or in a provider `listener`.
    Sender,
    /// A component as the argument of a built-in.
    Component(ComponentId),
    /// A method of `self` as a `fn` value.
    Method(FunctionId),
    /// What the place being assigned holds.
    Current,
    Group(Group),
    Member(Group, Term),
    List(Vec<Term>),
    /// The list that a loop builds in a local, which starts empty.
    Comprehension(LocalId, Box<Statement>),
    /// A record of the term's type. The fields that are left out have their defaults.
    Record(Values),
    Text(Vec<Fragment>),
    Not(Term),
    /// `or` stops at the first operand that is true, and `and` at the first that is false.
    Logic {
        stops_at: bool,
        operands: Vec<Term>,
    },
    If(Vec<(Term, Term)>, Term),
    Builtin(BuiltinId, Vec<Term>),
    Edit(Box<Place>, Change),
    Verb(Box<Verb>),
}

#[derive(Debug)]
pub(crate) struct Link {
    pub kind: LinkKind,
    pub ty: Type,
    /// The whole expression up to here.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum LinkKind {
    /// On each part of a vector.
    Unary(Unary),
    /// On each part of a vector, with a lone number used for every part.
    Binary(Binary, Order, Term),
    /// Indexes a list, or looks a key up in a map.
    Element(Term),
    /// Whether the value is an element of this list, or a key of this map.
    In(Term),
    /// `==` on values that are more than one plain word.
    Equal(Term),
    /// Whether one text sorts before another, by code point.
    Before(Order, Term),
    /// Appends more text, or more lists.
    Join(Vec<Term>),
    Part(usize),
    /// A field of an entity, a record or a row. A global or a telegram's field ignores what is
    /// before it.
    Field(FieldId),
    /// A field of an entity, without its modifiers.
    Base(FieldId),
    /// What the files give a prefab for a field.
    Preset(FieldId),
    Call(Call),
    /// The entity, or `none` if it has been removed: what `==` must compare.
    Live,
    Has(ComponentId),
    Is(ComponentId, StateId),
}

/// How an operator takes two operands, which are always evaluated as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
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
pub(crate) struct Call {
    /// `None` for a `fn` value.
    pub function: Option<FunctionId>,
    pub args: Vec<Term>,
}

#[derive(Debug)]
pub(crate) enum Fragment {
    Text(Arc<str>),
    Value(Term),
    Decimals(Term, usize),
}

#[derive(Debug)]
pub(crate) enum Change {
    Push(Term),
    /// `+=` on a list.
    Extend(Term),
    /// With the index, and then the element.
    Insert(Term, Term),
    Pop,
    RemoveAt(Term),
    Remove(Term),
    Clear,
}

/// Values for fields, as written.
pub(crate) type Values = Vec<(FieldId, Term)>;

#[derive(Debug)]
pub(crate) enum Verb {
    /// `previous` is that of the block's state.
    Goto(Target),
    Listen(MessageId, bool),
    Command(Vec<Fragment>),
    Observe(Term, bool),
    Attach(Chosen<ComponentId>, Values, Term),
    Detach(Chosen<ComponentId>, Term),
    Spawn(Chosen<PrefabId>, Values, Option<Term>),
    Send(Telegram),
    Schedule(Schedule),
}

/// The component or the prefab that a verb acts on.
#[derive(Debug)]
pub(crate) enum Chosen<Id> {
    Declared(Id),
    Value(Term),
}

impl<Id> Chosen<Id> {
    pub fn term(&self) -> Option<&Term> {
        match self {
            Chosen::Declared(_) => None,
            Chosen::Value(term) => Some(term),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Telegram {
    pub message: MessageId,
    pub values: Values,
    pub route: Route<Term>,
    pub after: Option<Term>,
    pub receipt: bool,
}

/// Who gets a telegram.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Route<Entity> {
    Direct(Entity),
    #[default]
    Broadcast,
    /// The sender's observers.
    Notify,
    Cascade(Entity),
}

impl<Entity> Route<Entity> {
    /// The entity that it names, if it names one.
    pub fn target(&self) -> Option<&Entity> {
        match self {
            Route::Direct(entity) | Route::Cascade(entity) => Some(entity),
            Route::Broadcast | Route::Notify => None,
        }
    }

    /// The same kind of route, to another entity.
    #[inline]
    pub fn to<Other>(&self, entity: Other) -> Route<Other> {
        match self {
            Route::Direct(_) => Route::Direct(entity),
            Route::Broadcast => Route::Broadcast,
            Route::Notify => Route::Notify,
            Route::Cascade(_) => Route::Cascade(entity),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Schedule {
    pub call: Deferred,
    pub after: Option<Term>,
    pub every: Option<Term>,
}

#[derive(Debug)]
pub(crate) enum Deferred {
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
        Term::new(Head::SelfEntity, Type::Entity, span)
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
        matches!(self.bare(), Some(Head::SelfEntity))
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
