//! Locals, assignment and the flow of control.

use super::postfix::{self, Subject};
use super::{Typer, coercion, expressions, mentions, names, operators, places, verbs};
use crate::builtins::{self, Effect};
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Assignment, Change, Head, LinkKind, Loop, Source, Statement, Term};
use crate::syntax::ast::{
    self, Block, Branch, Expr, LoopSource, Name, Operator, RightSide, StatementKind, TypeExpr,
};
use crate::value::Type;

pub(super) fn check_block(typer: &mut Typer, block: &Block) -> Vec<Statement> {
    let mark = typer.scope.mark();
    let mut statements = Vec::with_capacity(block.statements.len());
    for statement in &block.statements {
        statements.extend(check_statement(typer, statement));
    }
    typer.scope.leave(mark);
    statements
}

fn check_statement(typer: &mut Typer, statement: &ast::Statement) -> Option<Statement> {
    let span = typer.span(statement.range);
    match &statement.kind {
        StatementKind::Let {
            name,
            annotation,
            value,
        } => Some(declaration(typer, *name, annotation.as_deref(), value)),
        StatementKind::Assign {
            target,
            operator,
            value,
        } => assignment(typer, target, *operator, value, span),
        StatementKind::If {
            branches,
            otherwise,
        } => Some(conditional(typer, branches, otherwise.as_ref())),
        StatementKind::For {
            variable,
            source,
            body,
        } => Some(repetition(typer, *variable, source, body, span)),
        StatementKind::Return(value) => Some(returning(typer, value.as_ref(), span)),
        StatementKind::Call(call) => call_statement(typer, call, span),
        verb => Some(Statement::Do(
            verbs::verb_statement(typer, verb, span)?.discarded(),
        )),
    }
}

fn right_side(typer: &mut Typer, value: &RightSide, ty: Option<&Type>) -> Term {
    let term = match value {
        RightSide::Expr(expr) => expressions::infer(typer, expr, ty),
        RightSide::Effect(effect) => verbs::check_effect(typer, effect),
    };
    match ty {
        Some(ty) => coercion::coerce(typer, term, ty),
        None => term,
    }
}

fn declaration(
    typer: &mut Typer,
    name: Name,
    annotation: Option<&TypeExpr>,
    value: &RightSide,
) -> Statement {
    let ty = annotation.map(|written| typer.annotation(written));
    let value = right_side(typer, value, ty.as_ref());
    let ty = ty.unwrap_or_else(|| value.ty().clone());
    Statement::Let(
        mentions::declare_local(typer, name.text, typer.span(name.range), ty),
        value,
    )
}

fn assignment(
    typer: &mut Typer,
    target: &Expr,
    operator: Option<Operator>,
    value: &RightSide,
    span: Span,
) -> Option<Statement> {
    if let (ast::ExprKind::Name(name), None) = (&target.kind, operator)
        && names::refuse_undeclared(typer, *name)
    {
        right_side(typer, value, Some(&Type::Unknown));
        mentions::mention_unknown(typer, *name);
        mentions::declare_local(typer, name.text, typer.span(name.range), Type::Unknown);
        return None;
    }
    let target = expressions::infer(typer, target, None);
    let ty = target.ty().clone();
    let Some(place) = places::place(typer, target) else {
        right_side(typer, value, Some(&Type::Unknown));
        return None;
    };
    let value = match operator {
        None => right_side(typer, value, Some(&ty)),
        Some(operator) => {
            let current = Term::new(Head::Current, ty.clone(), place.span);
            let right = right_side(typer, value, None);
            let result = operators::apply(typer, current, operator, right, span);
            coercion::coerce(typer, result, &ty)
        }
    };
    Some(Statement::Assign(Box::new(Assignment {
        place,
        compound: operator.is_some(),
        value,
        span,
    })))
}

fn conditional(
    typer: &mut Typer,
    branches: &[Branch<Block>],
    otherwise: Option<&Block>,
) -> Statement {
    let mut checked = Vec::with_capacity(branches.len());
    for branch in branches {
        let condition = coercion::expect(typer, &branch.condition, &Type::Bool);
        checked.push((condition, check_block(typer, &branch.body)));
    }
    let otherwise = otherwise.map(|block| check_block(typer, block));
    Statement::If(checked, otherwise.unwrap_or_default())
}

fn repetition(
    typer: &mut Typer,
    variable: Name,
    source: &LoopSource,
    body: &Block,
    span: Span,
) -> Statement {
    let (source, ty) = loop_source(typer, source);
    let mark = typer.scope.mark();
    let variable = mentions::declare_local(typer, variable.text, typer.span(variable.range), ty);
    let body = check_block(typer, body);
    typer.scope.leave(mark);
    Statement::For(Box::new(Loop {
        variable,
        source,
        body,
        span,
    }))
}

/// What a loop goes over, and the type of its variable.
fn loop_source(typer: &mut Typer, source: &LoopSource) -> (Source, Type) {
    let list = match source {
        LoopSource::Range { from, until } => {
            let from = coercion::expect(typer, from, &Type::Int);
            let until = coercion::expect(typer, until, &Type::Int);
            return (Source::Range(from, until), Type::Int);
        }
        LoopSource::List(list) => expressions::infer(typer, list, None),
    };
    let element = match list.ty() {
        Type::List(element) => Type::clone(element),
        Type::Unknown => Type::Unknown,
        other => {
            let message = format!("`for` needs a list or a range, not {}", typer.quoted(other));
            let problem = typer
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

fn returning(typer: &mut Typer, value: Option<&RightSide>, span: Span) -> Statement {
    let value = match (value, typer.returns.clone()) {
        (Some(value), Some(ty)) => Some(right_side(typer, value, Some(&ty))),
        (None, None | Some(Type::Unknown)) => None,
        (None, Some(ty)) => {
            let message = format!("this `return` must give {}", typer.quoted(&ty));
            typer.problems.report(Code::MissingReturn, span, message);
            None
        }
        (Some(value), None) => {
            report_unwanted_result(typer, value, span);
            None
        }
    };
    Statement::Return(value)
}

fn report_unwanted_result(typer: &mut Typer, value: &RightSide, span: Span) {
    if matches!(value, RightSide::Expr(expr) if expr.kind == ast::ExprKind::Error) {
        return;
    }
    let value = right_side(typer, value, Some(&Type::Unknown));
    let help = match (typer.function(), value.ty()) {
        (None, _) => "only a method or a function gives a value: write `return` alone".into(),
        (Some(_), Type::Unknown) => "declare its type with `returns`".into(),
        (Some(_), ty) => {
            let returns = format!("returns = \"{}\"", typer.program.type_name(ty));
            format!("declare it: `{}`", typer.example(&returns))
        }
    };
    let message = "this `return` gives a value, but none is expected";
    typer
        .problems
        .report(Code::TypeMismatch, span, message)
        .help(help);
}

/// Reports a function with `returns` whose end can be reached.
pub(super) fn require_return(typer: &mut Typer, body: &Block) {
    let (Some(function), Some(ty)) = (typer.function(), &typer.returns) else {
        return;
    };
    if always_returns(body) || *ty == Type::Unknown {
        return;
    }
    let (name, ty) = (&function.declared.name, typer.quoted(ty));
    let message = format!("`{name}` must return {ty} on every path");
    typer
        .problems
        .report(Code::MissingReturn, typer.job.span, message)
        .help("end it with a `return` that gives a value");
}

fn call_statement(typer: &mut Typer, call: &Expr, span: Span) -> Option<Statement> {
    let term = match postfix::chain(typer, call) {
        Subject::Nothing(term) => term,
        Subject::Value(term) if has_effect(&term) => term,
        Subject::Value(term) if *term.ty() != Type::Unknown => {
            let message = "this call only gives a value, which is not used";
            typer
                .problems
                .report(Code::ActionSyntax, span, message)
                .help("keep the value, as in `x = ...`");
            return None;
        }
        _ => return None,
    };
    Some(Statement::Do(term.discarded()))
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
