//! Expressions, with one rule for each precedence from the loosest to the tightest.

use super::ast::{
    Arithmetic, Branch, Comparison, Expr, ExprKind, Name, Operator, StateTest, Step, StepKind,
    TextRange,
};
use super::parser::{Attempt, Parser, Reported};
use super::token::{Bracket, Kind};
use super::words::Keyword;

const MINUS: Kind = Kind::Arithmetic(Arithmetic::Subtract);

type Rule<'a> = fn(&mut Parser<'a>) -> Attempt<Expr<'a>>;

impl<'a> Parser<'a> {
    pub fn whole_expression(&mut self) -> Expr<'a> {
        let parsed = self.whole("the end of the expression", Self::expression);
        parsed.unwrap_or(Expr {
            kind: ExprKind::Error,
            range: self.whole_range(),
        })
    }

    /// An expression made of everything taken since `start`.
    pub fn node(&self, start: usize, kind: ExprKind<'a>) -> Expr<'a> {
        let range = self.range_from(start);
        Expr { kind, range }
    }

    pub fn expression(&mut self) -> Attempt<Expr<'a>> {
        self.logical(Keyword::Or, Self::conjunction, ExprKind::Or)
    }

    fn conjunction(&mut self) -> Attempt<Expr<'a>> {
        self.logical(Keyword::And, Self::inversion, ExprKind::And)
    }

    fn logical(
        &mut self,
        word: Keyword,
        operand: Rule<'a>,
        join: fn(Vec<Expr<'a>>) -> ExprKind<'a>,
    ) -> Attempt<Expr<'a>> {
        let start = self.position;
        let first = operand(self)?;
        if self.peek() != Kind::Keyword(word) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat_operator(Kind::Keyword(word)) {
            operands.push(operand(self)?);
        }
        Ok(self.node(start, join(operands)))
    }

    fn count_prefixes(&mut self, prefix: Kind) -> usize {
        let start = self.position;
        while self.eat_operator(prefix) {}
        self.position - start
    }

    fn inversion(&mut self) -> Attempt<Expr<'a>> {
        let start = self.position;
        let count = self.count_prefixes(Kind::Keyword(Keyword::Not));
        if count == 0 {
            return self.comparison();
        }
        let operand = Box::new(self.comparison()?);
        Ok(self.node(start, ExprKind::Not { count, operand }))
    }

    fn at_comparison(&self) -> bool {
        matches!(
            self.peek(),
            Kind::Comparison(_) | Kind::Keyword(Keyword::In | Keyword::Has | Keyword::Is)
        )
    }

    fn comparison(&mut self) -> Attempt<Expr<'a>> {
        let start = self.position;
        let left = self.sum()?;
        if !self.at_comparison() {
            return Ok(left);
        }
        let operator = self.peek();
        let at = self.bump_operator();
        let kind = match operator {
            Kind::Keyword(Keyword::Has) => self.component_test(left),
            Kind::Keyword(Keyword::Is) => self.state_test(left),
            Kind::Comparison(comparison) => self.compare(left, comparison, at),
            _ => self.compare(left, Comparison::In, at),
        }?;
        if self.at_comparison() {
            let help = "join two with `and`, as in `a < b and b < c`";
            return Err(self.error(self.token().range, "comparisons do not chain", help));
        }
        Ok(self.node(start, kind))
    }

    fn compare(
        &mut self,
        left: Expr<'a>,
        comparison: Comparison,
        at: TextRange,
    ) -> Attempt<ExprKind<'a>> {
        Ok(ExprKind::Compare {
            left: Box::new(left),
            comparison,
            at,
            right: Box::new(self.sum()?),
        })
    }

    fn component_test(&mut self, entity: Expr<'a>) -> Attempt<ExprKind<'a>> {
        Ok(ExprKind::Has {
            entity: Box::new(entity),
            component: self.tested_name("a component's name", "write `not e has health`")?,
        })
    }

    fn state_test(&mut self, subject: Expr<'a>) -> Attempt<ExprKind<'a>> {
        let range = subject.range;
        let Some((entity, component)) = split_component(subject) else {
            let help = "write `guard is alert` or `e.guard is alert`; to compare, write `==`";
            return Err(self.error(range, "expected a component before `is`", help));
        };
        let help = "write `not guard is alert`; to compare, write `!=`";
        let state = self.tested_name("a state's name", help)?;
        Ok(ExprKind::Is(Box::new(StateTest {
            entity,
            component,
            state,
        })))
    }

    /// The name after `has` or `is`, where a `not` before it is a common slip.
    fn tested_name(&mut self, what: &str, help_for_not: &str) -> Attempt<Name<'a>> {
        let after = self.ahead(1);
        let is_operand = matches!(after.kind, Kind::Name | Kind::Keyword(Keyword::None));
        if self.peek() == Kind::Keyword(Keyword::Not) && is_operand && !after.starts_line {
            return Err(self.expected_with(what, help_for_not));
        }
        self.word(what)
    }

    fn sum(&mut self) -> Attempt<Expr<'a>> {
        self.arithmetic(&[Arithmetic::Add, Arithmetic::Subtract], Self::product)
    }

    fn product(&mut self) -> Attempt<Expr<'a>> {
        use Arithmetic::{Divide, FloorDivide, Multiply, Remainder};
        self.arithmetic(&[Multiply, Divide, FloorDivide, Remainder], Self::negation)
    }

    fn arithmetic(&mut self, operators: &[Arithmetic], operand: Rule<'a>) -> Attempt<Expr<'a>> {
        let start = self.position;
        let first = operand(self)?;
        let mut rest = Vec::new();
        while let Kind::Arithmetic(kind) = self.peek()
            && operators.contains(&kind)
        {
            let range = self.bump_operator();
            rest.push((Operator { kind, range }, operand(self)?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        let first = Box::new(first);
        Ok(self.node(start, ExprKind::Arithmetic { first, rest }))
    }

    fn negation(&mut self) -> Attempt<Expr<'a>> {
        let start = self.position;
        let mut count = self.count_prefixes(MINUS);
        let operand = if count > 0 && self.peek() == Kind::Int {
            count -= 1;
            self.negative_int()
        } else {
            self.postfix()
        }?;
        if count == 0 {
            return Ok(operand);
        }
        let operand = Box::new(operand);
        Ok(self.node(start, ExprKind::Negate { count, operand }))
    }

    /// The sign joins the digits because the most negative int has no positive twin.
    fn negative_int(&mut self) -> Attempt<Expr<'a>> {
        let sign = self.position - 1;
        let kind = self.int(true)?;
        Ok(self.node(sign, kind))
    }

    pub fn postfix(&mut self) -> Attempt<Expr<'a>> {
        let start = self.position;
        let base = self.primary()?;
        let mut steps = Vec::new();
        while let Some(step) = self.step()? {
            steps.push(step);
        }
        if steps.is_empty() {
            return Ok(base);
        }
        self.refuse_computed_path(&base, &steps)?;
        let base = Box::new(base);
        Ok(self.node(start, ExprKind::Postfix { base, steps }))
    }

    fn step(&mut self) -> Attempt<Option<Step<'a>>> {
        let start = self.position;
        let kind = match self.peek() {
            Kind::Dot => {
                self.bump_operator();
                self.word("a name").map(StepKind::Member)
            }
            Kind::Open(Bracket::Square) => self
                .bracketed(Bracket::Square, "`]`", Self::expression)
                .map(StepKind::Index),
            Kind::Open(Bracket::Round) => self
                .list(Bracket::Round, Self::expression)
                .map(StepKind::Call),
            _ => return Ok(None),
        }?;
        let range = self.range_from(start);
        Ok(Some(Step { kind, range }))
    }

    /// `@wolf[i]/tail` looks like a path, but would be read as dividing an entity.
    fn refuse_computed_path(&mut self, base: &Expr<'a>, steps: &[Step<'a>]) -> Attempt<()> {
        if let (ExprKind::Entity(_), [index]) = (&base.kind, steps)
            && matches!(index.kind, StepKind::Index(_))
            && self.peek() == Kind::Arithmetic(Arithmetic::Divide)
            && self.ahead(1).kind == Kind::Name
            && self.ahead(1).range.start == index.range.end + 1
        {
            let message = "a path cannot go on after a computed index";
            return Err(self.error(index.range, message, "write `child(@wolf[i], 'tail')`"));
        }
        Ok(())
    }

    fn primary(&mut self) -> Attempt<Expr<'a>> {
        let start = self.position;
        let kind = match self.peek() {
            Kind::Open(Bracket::Round) => {
                return self.bracketed(Bracket::Round, "`)`", Self::expression);
            }
            Kind::Open(Bracket::Square) => self
                .list(Bracket::Square, Self::expression)
                .map(ExprKind::List),
            Kind::Open(Bracket::Quote) => self.quoted_text(),
            Kind::Keyword(Keyword::If) => self.nested(self.lines_matter, Self::choice),
            Kind::Int => self.int(false),
            Kind::Float => self.float(),
            _ => self.atom(),
        }?;
        Ok(self.node(start, kind))
    }

    fn atom(&mut self) -> Attempt<ExprKind<'a>> {
        let range = self.token().range;
        let text = self.slice(range);
        let kind = match self.peek() {
            Kind::Verb(_) if self.verb().is_some() => return Err(self.misplaced_verb()),
            Kind::Name | Kind::Verb(_) => ExprKind::Name(Name { text, range }),
            Kind::Duration => ExprKind::Duration(text),
            Kind::Path => ExprKind::Entity(Name {
                text: &text[1..],
                range: TextRange::new(range.start + 1, range.end),
            }),
            Kind::Keyword(Keyword::True) => ExprKind::Bool(true),
            Kind::Keyword(Keyword::False) => ExprKind::Bool(false),
            Kind::Keyword(Keyword::None) => ExprKind::None,
            Kind::Keyword(Keyword::SelfEntity) => ExprKind::SelfEntity,
            Kind::Keyword(Keyword::Msg) => ExprKind::Msg,
            Kind::Keyword(Keyword::Sender) => ExprKind::Sender,
            Kind::Keyword(Keyword::Listener) => ExprKind::Listener,
            Kind::Keyword(Keyword::World) => ExprKind::World,
            _ => return Err(self.missing_value()),
        };
        self.bump();
        Ok(kind)
    }

    fn missing_value(&mut self) -> Reported {
        if self.peek() == Kind::Open(Bracket::Curly) && self.previous().kind == Kind::Assign(None) {
            self.expected_with(
                "a value",
                "a map starts as `[]` and gains keys by assignment",
            )
        } else {
            self.expected("a value")
        }
    }

    /// An `if` that gives a value.
    fn choice(&mut self) -> Attempt<ExprKind<'a>> {
        let keyword = self.token().range;
        let mut branches = Vec::new();
        while self.peek() == Kind::Keyword(Keyword::If) {
            self.bump();
            let condition = self.expression()?;
            let body = self.branch_value()?;
            branches.push(Branch { condition, body });
            if !self.eat_else() {
                let message = "an `if` that gives a value needs an `else`";
                return Err(self.error(keyword, message, "write `if c { a } else { b }`"));
            }
        }
        let otherwise = Box::new(self.branch_value()?);
        Ok(ExprKind::If {
            branches,
            otherwise,
        })
    }

    fn branch_value(&mut self) -> Attempt<Expr<'a>> {
        self.require_body()?;
        let opener = self.token();
        self.bump_operator();
        let outer = std::mem::replace(&mut self.lines_matter, true);
        let value = self.expression();
        self.lines_matter = outer;
        let value = value?;
        if opener.reach == 0 {
            return Err(self.unclosed(opener));
        }
        self.go_on();
        if self.peek() != Kind::Close(Bracket::Curly) {
            let help = "each branch of an `if` that gives a value is one expression";
            return Err(self.expected_with("`}`", help));
        }
        self.bump();
        Ok(value)
    }
}

/// Whether the last thing that an expression does is a call.
pub(super) fn is_call(expression: &Expr) -> bool {
    let ExprKind::Postfix { steps, .. } = &expression.kind else {
        return false;
    };
    matches!(steps.last().map(|step| &step.kind), Some(StepKind::Call(_)))
}

/// Takes `e.guard` apart into the entity and the component.
fn split_component<'a>(subject: Expr<'a>) -> Option<(Option<Expr<'a>>, Name<'a>)> {
    let (base, mut steps) = match subject.kind {
        ExprKind::Name(component) => return Some((None, component)),
        ExprKind::Postfix { base, steps } => (base, steps),
        _ => return None,
    };
    let StepKind::Member(component) = steps.pop()?.kind else {
        return None;
    };
    let entity = match steps.last() {
        None => *base,
        Some(last) => Expr {
            range: subject.range.to(last.range),
            kind: ExprKind::Postfix { base, steps },
        },
    };
    Some((Some(entity), component))
}
