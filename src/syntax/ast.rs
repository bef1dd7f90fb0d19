//! The tree that the parser builds. It borrows its names from the text.
//!
//! Chains are flat lists, so the tree's depth grows only with real nesting, which is limited.

use std::borrow::Cow;

/// Byte offsets within the parsed text, on character boundaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TextRange {
    pub start: usize,
    pub end: usize,
}

impl TextRange {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// From the start of this range to the end of `last`.
    pub fn to(self, last: TextRange) -> Self {
        Self::new(self.start, last.end)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Name<'a> {
    pub text: &'a str,
    pub range: TextRange,
}

/// Statements between braces, or a whole action.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Block<'a> {
    pub statements: Vec<Statement<'a>>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StatementKind<'a> {
    Let {
        name: Name<'a>,
        annotation: Option<Box<TypeExpr<'a>>>,
        value: RightSide<'a>,
    },
    /// The target is any expression. With an operator, as in `+=`, the value is never an effect.
    Assign {
        target: Box<Expr<'a>>,
        operator: Option<Operator>,
        value: RightSide<'a>,
    },
    If {
        branches: Vec<Branch<'a, Block<'a>>>,
        otherwise: Option<Block<'a>>,
    },
    For {
        head: Box<LoopHead<'a>>,
        body: Block<'a>,
    },
    While(Box<Branch<'a, Block<'a>>>),
    Break,
    Continue,
    Wait(Box<Wait<'a>>),
    Return(Option<RightSide<'a>>),
    /// Always an [`ExprKind::Postfix`] whose last step is a call.
    Call(Expr<'a>),
    /// An effect whose result, if it has one, is not kept.
    Effect(Box<Effect<'a>>),
    /// One state or more.
    Goto(Vec<Name<'a>>),
    /// `goto previous`, with the place of that word.
    GotoPrevious(TextRange),
    Cancel(Expr<'a>),
    Listen(Name<'a>),
    Unlisten(Name<'a>),
    Observe(Expr<'a>),
    Unobserve(Expr<'a>),
    Attach {
        component: Name<'a>,
        fields: Vec<FieldValue<'a>>,
        to: Option<Box<Expr<'a>>>,
    },
    Detach {
        component: Name<'a>,
        from: Option<Box<Expr<'a>>>,
    },
    Despawn(Expr<'a>),
    /// Already reported. It may have been anything, a `return` included.
    Error,
}

/// An `if` or an `else if`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Branch<'a, Body> {
    pub condition: Expr<'a>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wait<'a> {
    pub kind: WaitKind<'a>,
    pub label: Option<Name<'a>>,
    /// Its words up to the label, with single spaces between them.
    pub wording: String,
    /// The statement as a reader is shown it, on one line and without comments.
    pub text: String,
    /// The next statement stores what it gives.
    pub is_wanted: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum WaitKind<'a> {
    Time(Expr<'a>),
    Until(Expr<'a>),
    For(Name<'a>, Option<Expr<'a>>),
}

/// `x in xs`, or `i, x in xs`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LoopHead<'a> {
    /// The index in a list, or the key in a map.
    pub position: Option<Name<'a>>,
    pub variable: Name<'a>,
    pub source: LoopSource<'a>,
}

/// `[element for x in xs if condition]`
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Comprehension<'a> {
    pub element: Expr<'a>,
    pub head: LoopHead<'a>,
    pub condition: Option<Expr<'a>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LoopSource<'a> {
    List(Expr<'a>),
    Range { from: Expr<'a>, until: Expr<'a> },
}

/// What follows `let x =`, `x =` or `return`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RightSide<'a> {
    Expr(Expr<'a>),
    /// A send here always has an `after`.
    Effect(Box<Effect<'a>>),
}

/// A statement that can also give a value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Effect<'a> {
    pub kind: EffectKind<'a>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum EffectKind<'a> {
    Send(Telegram<'a>),
    Schedule(Schedule<'a>),
    Spawn(Spawn<'a>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Telegram<'a> {
    pub message: Name<'a>,
    pub fields: Vec<FieldValue<'a>>,
    pub route: Route<'a>,
    pub after: Option<Expr<'a>>,
    /// The place of `with receipt`.
    pub receipt: Option<TextRange>,
}

/// The verb of a telegram, with what follows `to`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Route<'a> {
    Send(Expr<'a>),
    Broadcast,
    Notify,
    Cascade(Expr<'a>),
}

/// It has at least one of `after` and `every`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Schedule<'a> {
    /// Always an [`ExprKind::Postfix`] whose last step is a call.
    pub call: Expr<'a>,
    pub after: Option<Expr<'a>>,
    pub every: Option<Expr<'a>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spawn<'a> {
    pub prefab: Name<'a>,
    pub fields: Vec<ComponentValue<'a>>,
    pub under: Option<Expr<'a>>,
}

/// `field: value`
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldValue<'a> {
    pub field: Name<'a>,
    pub value: Expr<'a>,
}

/// `component.field: value`
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ComponentValue<'a> {
    pub component: Name<'a>,
    pub field: Name<'a>,
    pub value: Expr<'a>,
}

/// Round brackets leave no node, and are not part of the range of what they hold.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind<'a> {
    /// A minus sign just before the digits is part of the literal.
    Int(i64),
    /// Always finite.
    Float(f64),
    /// As written, with a known unit: `1.5s`, `1_000ms`, `3 frames`.
    Duration(&'a str),
    Bool(bool),
    None,
    /// Text without interpolation, with its escapes decoded.
    Text(Cow<'a, str>),
    /// Text with at least one `{value}`.
    Interpolated(Vec<TextPart<'a>>),
    List(Vec<Expr<'a>>),
    Comprehension(Box<Comprehension<'a>>),
    /// Stands for the `wait for` in `let x = wait for M`, which becomes the statement before.
    Heard,
    /// A verb's name too, where it is called.
    Name(Name<'a>),
    SelfEntity,
    Msg,
    Sender,
    Listener,
    World,
    /// A path without its `@`: `alice/sword`, `wolf[3]`. Any index but plain digits is a step.
    Entity(Name<'a>),
    /// `@'wolf#1'`, with its text.
    NamedEntity(Box<Expr<'a>>),
    /// One step or more, applied left to right.
    Postfix {
        base: Box<Expr<'a>>,
        steps: Vec<Step<'a>>,
    },
    /// A run of `count` minus signs, one or more.
    Negate {
        count: usize,
        operand: Box<Expr<'a>>,
    },
    /// A run of `count` times `not`, one or more.
    Not {
        count: usize,
        operand: Box<Expr<'a>>,
    },
    /// Operators of one precedence, one or more, applied left to right.
    Arithmetic {
        first: Box<Expr<'a>>,
        rest: Vec<(Operator, Expr<'a>)>,
    },
    Compare {
        left: Box<Expr<'a>>,
        comparison: Comparison,
        /// The place of the operator.
        at: TextRange,
        right: Box<Expr<'a>>,
    },
    Has {
        entity: Box<Expr<'a>>,
        component: Name<'a>,
    },
    Is(Box<StateTest<'a>>),
    /// Two operands or more.
    And(Vec<Expr<'a>>),
    /// Two operands or more.
    Or(Vec<Expr<'a>>),
    If {
        branches: Vec<Branch<'a, Expr<'a>>>,
        otherwise: Box<Expr<'a>>,
    },
    /// Already reported.
    Error,
}

/// `guard is alert`, or with an entity, `e.guard is alert`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StateTest<'a> {
    pub entity: Option<Expr<'a>>,
    pub component: Name<'a>,
    pub state: Name<'a>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TextPart<'a> {
    /// Never empty, and with its escapes decoded.
    Literal(Cow<'a, str>),
    /// `{value}` or `{value:.2}`. The decimals are at most 17.
    Value {
        value: Expr<'a>,
        decimals: Option<u8>,
    },
}

/// The range covers the step alone, with its dot or brackets.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step<'a> {
    pub kind: StepKind<'a>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StepKind<'a> {
    Member(Name<'a>),
    Index(Expr<'a>),
    Call(Vec<Expr<'a>>),
    /// Round brackets with one value or more, each after its field's name.
    Fields(Vec<FieldValue<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operator {
    pub kind: Arithmetic,
    pub range: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::FloorDivide => "//",
            Self::Remainder => "%",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::In => "in",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TypeExpr<'a> {
    pub kind: TypeKind<'a>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TypeKind<'a> {
    /// Any bare name: `int`, an enum, a typo, or `list` without its `<T>`.
    Named(Name<'a>),
    List(Box<TypeExpr<'a>>),
    /// `prefab<health, body>`
    Prefab(Vec<Name<'a>>),
    Map {
        key: Box<TypeExpr<'a>>,
        value: Box<TypeExpr<'a>>,
    },
    Function {
        parameters: Vec<TypeExpr<'a>>,
        returns: Option<Box<TypeExpr<'a>>>,
    },
    /// Already reported.
    Error,
}

/// `amount: int`, or `amount: int = 1`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parameter<'a> {
    pub name: Name<'a>,
    pub annotation: TypeExpr<'a>,
    pub default: Option<Expr<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SyntaxError {
    pub range: TextRange,
    pub message: String,
    pub help: Option<String>,
    /// The word that was probably meant in its place.
    pub meant: Option<&'static str>,
    /// The text went past the limit on nesting, and may be well formed otherwise.
    pub too_deep: bool,
}

/// A tree, with an `Error` node wherever one of the errors broke it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parsed<T> {
    pub tree: T,
    pub errors: Vec<SyntaxError>,
}
