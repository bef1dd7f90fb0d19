//! Blocks, and the statements that do not start with a verb.

use super::ast::{
    Block, Branch, Comparison, Expr, ExprKind, LoopSource, Name, Operator, RightSide, Statement,
    StatementKind,
};
use super::expressions::is_call;
use super::hints::{foreign_statement_hint, quoted};
use super::parser::{Attempt, Parser, Reported};
use super::token::{Bracket, Kind};
use super::words::{Keyword, statement_words};
use crate::diagnostic::{did_you_mean, nearest};

const LET_HELP: &str = "a local is declared as `let x = 1` or `let x: int = 1`";

impl<'a> Parser<'a> {
    pub fn whole_block(&mut self) -> Block<'a> {
        self.lines_matter = true;
        Block {
            statements: self.statements(),
            range: self.whole_range(),
        }
    }

    fn block(&mut self) -> Attempt<Block<'a>> {
        self.require_body()?;
        self.nested(true, |parser| {
            let (start, opener) = (parser.position, parser.token());
            parser.bump();
            let statements = parser.statements();
            if parser.token().kind == Kind::End && !parser.braces_unreliable {
                parser.unclosed(opener);
                parser.braces_unreliable = true;
            }
            parser.bump();
            let range = parser.range_from(start);
            Ok(Block { statements, range })
        })
    }

    /// Fails unless a `{` is next.
    pub fn require_body(&mut self) -> Attempt<()> {
        let brace = self.token();
        match (self.peek(), brace.kind) {
            (Kind::Open(Bracket::Curly), _) => Ok(()),
            (_, Kind::Open(Bracket::Curly)) => {
                let help = "move it to the end of the line before";
                Err(self.error(brace.range, "a `{` cannot start a line", help))
            }
            (kind, _) if kind.opens_statement() || kind == Kind::Colon => {
                Err(self.expected_with("`{`", "a block stands between braces: `{ ... }`"))
            }
            _ => Err(self.expected("`{`")),
        }
    }

    fn statements(&mut self) -> Vec<Statement<'a>> {
        let mut statements = Vec::new();
        loop {
            self.go_on();
            match self.peek() {
                Kind::End => return statements,
                Kind::Close(Bracket::Curly) if self.depth > 0 => return statements,
                Kind::Semicolon => self.position += 1,
                _ => self.statement(&mut statements),
            }
        }
    }

    fn statement(&mut self, statements: &mut Vec<Statement<'a>>) {
        let start = self.position;
        let parsed = match self.peek() {
            Kind::Keyword(Keyword::If) => self.if_statement(),
            Kind::Keyword(Keyword::For) => self.for_statement(),
            _ => self.simple_statement(),
        };
        let mut is_sound = false;
        if let Ok(kind) = parsed {
            let range = self.range_from(start);
            is_sound = self.end_of_statement().is_ok();
            // What follows a block cannot change its meaning, so the block is still checked.
            if is_sound || matches!(kind, StatementKind::If { .. } | StatementKind::For { .. }) {
                statements.push(Statement { kind, range });
            }
        }
        if !is_sound {
            self.skip_statement(start);
            statements.push(Statement {
                kind: StatementKind::Error,
                range: self.range_from(start),
            });
        }
    }

    fn at_statement_end(&self) -> bool {
        let token = self.token();
        token.starts_line || token.kind.ends_statement()
    }

    fn end_of_statement(&mut self) -> Attempt<()> {
        if self.at_statement_end() {
            Ok(())
        } else {
            Err(self.expected("the end of the statement"))
        }
    }

    fn simple_statement(&mut self) -> Attempt<StatementKind<'a>> {
        if let Some(verb) = self.verb() {
            return self.verb_statement(verb);
        }
        match self.peek() {
            Kind::Keyword(Keyword::Let) => self.let_statement(),
            Kind::Keyword(Keyword::Return) => Ok(self.return_statement()),
            Kind::Keyword(Keyword::Else) => Err(self.stray("this `else` follows no `if`")),
            Kind::Close(Bracket::Curly) => Err(self.stray("this `}` closes nothing")),
            Kind::Name if self.braces_unreliable && self.at_lone_end() => Err(Reported),
            _ if self.starts_foreign_comment(self.position) => Err(self.expected("a statement")),
            _ => match self.foreign_declaration() {
                Some(declaration) => Ok(declaration),
                None => self.assignment_or_call(),
            },
        }
    }

    /// The `end` of a block that was written without braces.
    fn at_lone_end(&self) -> bool {
        let after = self.ahead(1);
        self.at_word("end") && (after.starts_line || after.kind.ends_statement())
    }

    fn stray(&mut self, message: &str) -> Reported {
        if self.braces_unreliable {
            return Reported;
        }
        self.record(self.token().range, message.to_owned(), None)
    }

    fn let_statement(&mut self) -> Attempt<StatementKind<'a>> {
        let start = self.position;
        self.bump();
        if self.at_word("mut") && self.ahead(1).kind == Kind::Name && !self.ahead(1).starts_line {
            let range = self.bump();
            self.error(range, "`mut` is not needed", "every local can be assigned");
        }
        let name = self.local_name()?;
        let mut annotation = None;
        let value = self.rest_of_statement(start, |parser| {
            if parser.peek() == Kind::Colon {
                parser.bump();
                annotation = Some(Box::new(parser.type_expression()?));
            }
            if !parser.eat_operator(Kind::Assign(None)) {
                return Err(parser.expected_with("`=` and a value", LET_HELP));
            }
            parser.right_side()
        });
        Ok(StatementKind::Let {
            name,
            annotation,
            value,
        })
    }

    /// `var x = 1`, `int x = 1` and `x := 1` are refused, but still declare their name.
    fn foreign_declaration(&mut self) -> Option<StatementKind<'a>> {
        let start = self.position;
        let [first, second, third] = [0, 1, 2].map(|distance| self.ahead(distance));
        let is_habit = foreign_statement_hint(self.slice(first.range)).is_some();
        if first.kind != Kind::Name || second.starts_line || third.starts_line || is_habit {
            return None;
        }
        match (second.kind, third.kind) {
            (Kind::Name, Kind::Assign(None)) => self.position += 1,
            (Kind::Colon, Kind::Assign(None)) => {}
            _ => return None,
        }
        self.error(first.range, "a local is declared with `let`", LET_HELP);
        Some(StatementKind::Let {
            name: self.bump_name(),
            annotation: None,
            value: self.rest_of_statement(start, |_| Err(Reported)),
        })
    }

    fn local_name(&mut self) -> Attempt<Name<'a>> {
        let name = self.word("a name")?;
        match self.previous().kind {
            Kind::Name => Ok(name),
            _ => Err(self.reserved(name, "a local")),
        }
    }

    pub fn reserved(&mut self, name: Name, what: &str) -> Reported {
        let message = format!("`{}` is reserved, and cannot name {what}", name.text);
        self.error(name.range, &message, "choose another name")
    }

    /// Reads a value that ends its statement. If it is broken, the statement around it is kept.
    fn rest_of_statement(
        &mut self,
        start: usize,
        rule: impl FnOnce(&mut Self) -> Attempt<RightSide<'a>>,
    ) -> RightSide<'a> {
        let value_start = self.position;
        match rule(self) {
            Ok(value) if self.end_of_statement().is_ok() => value,
            _ => {
                self.skip_statement(start);
                RightSide::Expr(self.node(value_start, ExprKind::Error))
            }
        }
    }

    fn return_statement(&mut self) -> StatementKind<'a> {
        let start = self.position;
        self.bump();
        let has_value = !self.at_statement_end();
        StatementKind::Return(has_value.then(|| self.rest_of_statement(start, Self::right_side)))
    }

    fn assignment_or_call(&mut self) -> Attempt<StatementKind<'a>> {
        let start = self.position;
        let target = self.expression()?;
        let Kind::Assign(arithmetic) = self.peek() else {
            return if is_call(&target) && self.at_statement_end() {
                Ok(StatementKind::Call(target))
            } else {
                Err(self.not_a_statement(start, &target))
            };
        };
        let range = self.bump_operator();
        let value = self.rest_of_statement(start, |parser| match arithmetic {
            Some(_) => parser.expression().map(RightSide::Expr),
            None => parser.right_side(),
        });
        Ok(StatementKind::Assign {
            target: Box::new(target),
            operator: arithmetic.map(|kind| Operator { kind, range }),
            value,
        })
    }

    fn not_a_statement(&mut self, start: usize, expression: &Expr) -> Reported {
        let first = self.tokens[start].range;
        let word = self.slice(first);
        let unknown = format!("{} is not a statement", quoted(word));
        if let Some(help) = foreign_statement_hint(word) {
            return self.error(first, &unknown, help);
        }
        if self.at_statement_end() {
            return self.unused_value(expression);
        }
        let next = self.peek();
        let has_operand = next.is_word() || matches!(next, Kind::Open(_) | Kind::Int | Kind::Path);
        if !has_operand || !matches!(expression.kind, ExprKind::Name(_)) {
            return self.expected("the end of the statement");
        }
        let meant = nearest(word, statement_words());
        let help = match meant {
            Some(meant) => did_you_mean(meant),
            None => format!("a call needs brackets: {}", quoted(&format!("{word}(...)"))),
        };
        let reported = self.error(first, &unknown, &help);
        if let Some(error) = self.errors.last_mut() {
            error.meant = meant;
        }
        reported
    }

    fn unused_value(&mut self, expression: &Expr) -> Reported {
        let help = match &expression.kind {
            ExprKind::Name(name) => {
                format!("to call it, write {}", quoted(&format!("{}()", name.text)))
            }
            ExprKind::Compare {
                comparison: Comparison::Equal,
                ..
            } => "to assign, write `=`; to give the result, put `return` before it".to_owned(),
            _ => self.comment_help(self.position - 1).unwrap_or_else(|| {
                "assign it, or put `return` before it; a line goes on only after an operator"
                    .to_owned()
            }),
        };
        self.error(expression.range, "this value is not used", &help)
    }

    /// Takes an `else`, which may start the next line.
    pub fn eat_else(&mut self) -> bool {
        let found = self.token().kind == Kind::Keyword(Keyword::Else);
        if found {
            self.bump();
        }
        found
    }

    fn if_statement(&mut self) -> Attempt<StatementKind<'a>> {
        let mut branches = Vec::new();
        let otherwise = loop {
            self.bump();
            let condition = self.head(Self::expression, |error| error)?;
            let body = self.block()?;
            branches.push(Branch { condition, body });
            if !self.eat_else() {
                break None;
            }
            if self.peek() != Kind::Keyword(Keyword::If) {
                break Some(self.block()?);
            }
        };
        Ok(StatementKind::If {
            branches,
            otherwise,
        })
    }

    fn for_statement(&mut self) -> Attempt<StatementKind<'a>> {
        self.bump();
        let variable = self.loop_variable()?;
        let source = Box::new(self.head(Self::loop_source, LoopSource::List)?);
        Ok(StatementKind::For {
            variable,
            source,
            body: self.block()?,
        })
    }

    fn loop_variable(&mut self) -> Attempt<Name<'a>> {
        let help = "write `for x in list { ... }` or `for i in 0..n { ... }`";
        if !self.peek().is_word() {
            return Err(self.expected_with("a name", help));
        }
        let variable = self.local_name()?;
        if !self.eat_operator(Kind::Keyword(Keyword::In)) {
            return Err(self.expected_with("`in`", help));
        }
        Ok(variable)
    }

    fn loop_source(&mut self) -> Attempt<LoopSource<'a>> {
        let from = self.expression()?;
        if !self.eat_operator(Kind::DotDot) {
            return Ok(LoopSource::List(from));
        }
        let until = self.expression()?;
        Ok(LoopSource::Range { from, until })
    }

    /// Reads what stands before a block. If it is broken, the block is still read.
    fn head<T>(
        &mut self,
        rule: fn(&mut Self) -> Attempt<T>,
        broken: fn(Expr<'a>) -> T,
    ) -> Attempt<T> {
        let start = self.position;
        if let Ok(head) = rule(self)
            && self.require_body().is_ok()
        {
            return Ok(head);
        }
        if self.skip_to_body(start) {
            Ok(broken(self.node(start, ExprKind::Error)))
        } else {
            Err(Reported)
        }
    }
}
