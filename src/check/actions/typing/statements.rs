//! Locals, assignment and the flow of control.

use super::Typer;
use super::postfix::Subject;
use crate::builtins::{self, Effect};
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Assignment, Change, Head, LinkKind, Loop, Source, Statement, Term};
use crate::syntax::ast::{
    self, Block, Branch, Expr, LoopSource, Name, Operator, RightSide, StatementKind, TypeExpr,
};
use crate::value::Type;

impl Typer<'_, '_> {
    pub(super) fn block(&mut self, block: &Block) -> Vec<Statement> {
        let mark = self.scope.mark();
        let mut statements = Vec::with_capacity(block.statements.len());
        for statement in &block.statements {
            statements.extend(self.statement(statement));
        }
        self.scope.leave(mark);
        statements
    }

    fn statement(&mut self, statement: &ast::Statement) -> Option<Statement> {
        let span = self.span(statement.range);
        match &statement.kind {
            StatementKind::Let {
                name,
                annotation,
                value,
            } => Some(self.declaration(*name, annotation.as_deref(), value)),
            StatementKind::Assign {
                target,
                operator,
                value,
            } => self.assignment(target, *operator, value, span),
            StatementKind::If {
                branches,
                otherwise,
            } => Some(self.conditional(branches, otherwise.as_ref())),
            StatementKind::For {
                variable,
                source,
                body,
            } => Some(self.repetition(*variable, source, body, span)),
            StatementKind::Return(value) => Some(self.returning(value.as_ref(), span)),
            StatementKind::Call(call) => self.call_statement(call, span),
            verb => Some(Statement::Do(self.verb_statement(verb, span)?.discarded())),
        }
    }

    fn right_side(&mut self, value: &RightSide, ty: Option<&Type>) -> Term {
        let term = match value {
            RightSide::Expr(expr) => self.infer(expr, ty),
            RightSide::Effect(effect) => self.effect(effect),
        };
        match ty {
            Some(ty) => self.coerce(term, ty),
            None => term,
        }
    }

    fn declaration(
        &mut self,
        name: Name,
        annotation: Option<&TypeExpr>,
        value: &RightSide,
    ) -> Statement {
        let ty = annotation.map(|written| self.annotation(written));
        let value = self.right_side(value, ty.as_ref());
        let ty = ty.unwrap_or_else(|| value.ty().clone());
        Statement::Let(
            self.declare_local(name.text, self.span(name.range), ty),
            value,
        )
    }

    fn assignment(
        &mut self,
        target: &Expr,
        operator: Option<Operator>,
        value: &RightSide,
        span: Span,
    ) -> Option<Statement> {
        if let (ast::ExprKind::Name(name), None) = (&target.kind, operator)
            && self.refuse_undeclared(*name)
        {
            self.right_side(value, Some(&Type::Unknown));
            self.mention_unknown(*name);
            self.declare_local(name.text, self.span(name.range), Type::Unknown);
            return None;
        }
        let target = self.infer(target, None);
        let ty = target.ty().clone();
        let Some(place) = self.place(target) else {
            self.right_side(value, Some(&Type::Unknown));
            return None;
        };
        let value = match operator {
            None => self.right_side(value, Some(&ty)),
            Some(operator) => {
                let current = Term::new(Head::Current, ty.clone(), place.span);
                let right = self.right_side(value, None);
                let result = self.apply(current, operator, right, span);
                self.coerce(result, &ty)
            }
        };
        Some(Statement::Assign(Box::new(Assignment {
            place,
            compound: operator.is_some(),
            value,
            span,
        })))
    }

    fn conditional(&mut self, branches: &[Branch<Block>], otherwise: Option<&Block>) -> Statement {
        let mut checked = Vec::with_capacity(branches.len());
        for branch in branches {
            let condition = self.expect(&branch.condition, &Type::Bool);
            checked.push((condition, self.block(&branch.body)));
        }
        let otherwise = otherwise.map(|block| self.block(block));
        Statement::If(checked, otherwise.unwrap_or_default())
    }

    fn repetition(
        &mut self,
        variable: Name,
        source: &LoopSource,
        body: &Block,
        span: Span,
    ) -> Statement {
        let (source, ty) = self.loop_source(source);
        let mark = self.scope.mark();
        let variable = self.declare_local(variable.text, self.span(variable.range), ty);
        let body = self.block(body);
        self.scope.leave(mark);
        Statement::For(Box::new(Loop {
            variable,
            source,
            body,
            span,
        }))
    }

    /// What a loop goes over, and the type of its variable.
    fn loop_source(&mut self, source: &LoopSource) -> (Source, Type) {
        let list = match source {
            LoopSource::Range { from, until } => {
                let from = self.expect(from, &Type::Int);
                let until = self.expect(until, &Type::Int);
                return (Source::Range(from, until), Type::Int);
            }
            LoopSource::List(list) => self.infer(list, None),
        };
        let element = match list.ty() {
            Type::List(element) => Type::clone(element),
            Type::Unknown => Type::Unknown,
            other => {
                let message = format!("`for` needs a list or a range, not {}", self.quoted(other));
                let problem = self
                    .problems
                    .report(Code::TypeMismatch, list.span(), message);
                problem.help = match other {
                    Type::Map(..) => Some("go over its keys: `for key in keys(map)`".to_owned()),
                    Type::Int => Some("count with a range: `for i in 0..n`".to_owned()),
                    _ => None,
                };
                Type::Unknown
            }
        };
        (Source::List(list), element)
    }

    fn returning(&mut self, value: Option<&RightSide>, span: Span) -> Statement {
        let value = match (value, self.returns.clone()) {
            (Some(value), Some(ty)) => Some(self.right_side(value, Some(&ty))),
            (None, None | Some(Type::Unknown)) => None,
            (None, Some(ty)) => {
                let message = format!("this `return` must give {}", self.quoted(&ty));
                self.problems.report(Code::MissingReturn, span, message);
                None
            }
            (Some(value), None) => {
                self.report_unwanted_result(value, span);
                None
            }
        };
        Statement::Return(value)
    }

    fn report_unwanted_result(&mut self, value: &RightSide, span: Span) {
        if matches!(value, RightSide::Expr(expr) if expr.kind == ast::ExprKind::Error) {
            return;
        }
        let value = self.right_side(value, Some(&Type::Unknown));
        let help = match (self.function(), value.ty()) {
            (None, _) => "only a method or a function gives a value: write `return` alone".into(),
            (Some(_), Type::Unknown) => "declare its type with `returns`".into(),
            (Some(_), ty) => {
                let returns = format!("returns = \"{}\"", self.program.type_name(ty));
                format!("declare it: `{}`", self.example(&returns))
            }
        };
        let message = "this `return` gives a value, but none is expected";
        self.problems
            .report(Code::TypeMismatch, span, message)
            .help(help);
    }

    /// Reports a function with `returns` whose end can be reached.
    pub(super) fn require_return(&mut self, body: &Block) {
        let (Some(function), Some(ty)) = (self.function(), &self.returns) else {
            return;
        };
        if always_returns(body) || *ty == Type::Unknown {
            return;
        }
        let (name, ty) = (&function.declared.name, self.quoted(ty));
        let message = format!("`{name}` must return {ty} on every path");
        self.problems
            .report(Code::MissingReturn, self.job.span, message)
            .help("end it with a `return` that gives a value");
    }

    fn call_statement(&mut self, call: &Expr, span: Span) -> Option<Statement> {
        let term = match self.chain(call) {
            Subject::Nothing(term) => term,
            Subject::Value(term) if has_effect(&term) => term,
            Subject::Value(term) if *term.ty() != Type::Unknown => {
                let message = "this call only gives a value, which is not used";
                self.problems
                    .report(Code::ActionSyntax, span, message)
                    .help("keep the value, as in `x = ...`");
                return None;
            }
            _ => return None,
        };
        Some(Statement::Do(term.discarded()))
    }
}

/// Whether a call that gives a value is worth making without it.
fn has_effect(call: &Term) -> bool {
    match (call.links.last(), &*call.head) {
        (Some(link), _) => matches!(link.kind, LinkKind::Call(_)),
        (None, Head::Builtin(id, _)) => builtins::row(*id).effect == Effect::Draws,
        (None, head) => matches!(head, Head::Edit(_, Change::Pop)),
    }
}

fn always_returns(block: &Block) -> bool {
    let returns = |statement: &ast::Statement| match &statement.kind {
        StatementKind::Return(_) | StatementKind::Error => true,
        StatementKind::If {
            branches,
            otherwise: Some(otherwise),
        } => always_returns(otherwise) && branches.iter().all(|it| always_returns(&it.body)),
        _ => false,
    };
    block.statements.iter().any(returns)
}
