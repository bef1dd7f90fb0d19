//! Loops, and lists that are built by one.

use super::{Typer, coercion, expressions, mentions, statements};
use crate::builtins;
use crate::diagnostic::{Code, Span};
use crate::program::Binary;
use crate::program::tree::{
    Assignment, Change, Head, LinkKind, LocalId, Loop, Order, Place, Root, Source, Statement, Term,
};
use crate::syntax::ast::{Block, Comprehension, LoopHead, LoopSource, Name};
use crate::value::{Type, Value};

pub(super) fn body(typer: &mut Typer, block: &Block) -> Vec<Statement> {
    typer.loops += 1;
    let statements = statements::check_block(typer, block);
    typer.loops -= 1;
    statements
}

/// Reports a `break` or a `continue` that is in no loop, and gives whether it is in one.
pub(super) fn leave(typer: &mut Typer, word: &str, span: Span) -> bool {
    if typer.loops == 0 {
        typer
            .problems
            .report(
                Code::OutOfScope,
                span,
                format!("`{word}` can be used only in a loop"),
            )
            .help("to end the actions, write `return`");
    }
    typer.loops > 0
}

fn declare(typer: &mut Typer, name: Name, ty: &Type) -> LocalId {
    mentions::declare_local(typer, name.text, typer.span(name.range), ty.clone())
}

fn local(id: LocalId, ty: &Type, span: Span) -> Term {
    Term::new(Head::Local(id), ty.clone(), span)
}

fn place(id: LocalId, span: Span) -> Place {
    Place {
        root: Root::Local(id),
        path: Vec::new(),
        part: None,
        span,
    }
}

/// A loop with two variables becomes one with one, in a block that has what else it needs.
pub(super) fn repetition(
    typer: &mut Typer,
    head: &LoopHead,
    span: Span,
    body: impl FnOnce(&mut Typer) -> Vec<Statement>,
) -> Statement {
    let (source, mark) = (source(typer, head), typer.scope.mark());
    let (mut before, mut each_round) = (Vec::new(), Vec::new());
    let (variable, source) = match (source, head.position) {
        (Source::List(map), Some(name))
            if let Type::Map(key_type, value_type) = map.ty().clone() =>
        {
            let (ty, at) = (map.ty().clone(), map.span());
            let held = typer.scope.unnamed(span, ty.clone(), false);
            before.push(Statement::Let(held, map));
            let key = declare(typer, name, &key_type);
            let lookup = LinkKind::Element(local(key, &key_type, at));
            let value = local(held, &ty, at).then(lookup, Type::clone(&value_type), at);
            each_round.push(Statement::Let(
                declare(typer, head.variable, &value_type),
                value,
            ));
            let keys = builtins::find("keys").map_or(Head::Invalid, |id| {
                Head::Builtin(id, vec![local(held, &ty, at)])
            });
            (key, Source::List(Term::new(keys, Type::List(key_type), at)))
        }
        (source, position) => {
            let element = match &source {
                Source::List(list) if let Type::List(element) = list.ty() => Type::clone(element),
                Source::List(_) => Type::Unknown,
                Source::Range(..) => Type::Int,
            };
            if let Some(name) = position {
                let int = |number| Term::literal(Value::Int(number), Type::Int, span);
                let count = typer.scope.unnamed(span, Type::Int, true);
                before.push(Statement::Let(count, int(0)));
                let ty = if element == Type::Unknown {
                    &element
                } else {
                    &Type::Int
                };
                each_round.push(Statement::Let(
                    declare(typer, name, ty),
                    local(count, ty, span),
                ));
                let step = LinkKind::Binary(Binary::AddInt, Order::Written, int(1));
                each_round.push(Statement::Assign(Box::new(Assignment {
                    place: place(count, span),
                    compound: false,
                    value: local(count, &Type::Int, span).then(step, Type::Int, span),
                    span,
                })));
            }
            (declare(typer, head.variable, &element), source)
        }
    };
    each_round.extend(body(typer));
    typer.scope.leave(mark);
    let repetition = Statement::For(Box::new(Loop {
        variable,
        source,
        body: each_round,
        span,
    }));
    if before.is_empty() {
        return repetition;
    }
    before.push(repetition);
    Statement::If(Vec::new(), before)
}

/// What a loop goes over. It is a map only if there are two variables.
fn source(typer: &mut Typer, head: &LoopHead) -> Source {
    let list = match &head.source {
        LoopSource::Range { from, until } => {
            let from = coercion::expect(typer, from, &Type::Int);
            return Source::Range(from, coercion::expect(typer, until, &Type::Int));
        }
        LoopSource::List(list) => expressions::infer(typer, list, None),
    };
    let help = match list.ty() {
        Type::List(_) | Type::Unknown => return Source::List(list),
        Type::Map(..) if head.position.is_some() => return Source::List(list),
        Type::Map(..) => Some("write `for key, value in map`, or `for key in keys(map)`"),
        Type::Int => Some("count with a range: `for i in 0..n`"),
        _ => None,
    };
    let message = format!(
        "`for` needs a list or a range, not {}",
        typer.quoted(list.ty())
    );
    typer
        .problems
        .report(Code::TypeMismatch, list.span(), message)
        .help = help.map(str::to_owned);
    Source::List(Term::invalid(list.span()))
}

pub(super) fn comprehension(
    typer: &mut Typer,
    written: &Comprehension,
    hint: Option<&Type>,
    span: Span,
) -> Term {
    let (list, mut element_type) = (
        typer.scope.unnamed(span, Type::Unknown, true),
        Type::Unknown,
    );
    let building = repetition(typer, &written.head, span, |typer| {
        let condition = written
            .condition
            .as_ref()
            .map(|it| coercion::expect(typer, it, &Type::Bool));
        let element = expressions::infer(typer, &written.element, hint);
        element_type = hint
            .filter(|it| coercion::fits(&element, it))
            .unwrap_or(element.ty())
            .clone();
        let change = Change::Push(coercion::coerce(typer, element, &element_type));
        let edit = Head::Edit(Box::new(place(list, span)), change);
        let push = vec![Statement::Do(Term::new(edit, Type::Unknown, span))];
        match condition {
            Some(condition) => vec![Statement::If(vec![(condition, push)], Vec::new())],
            None => push,
        }
    });
    let Some(ty) = expressions::list_type(typer, element_type, span) else {
        return Term::invalid(span);
    };
    typer.scope.local_mut(list).ty = ty.clone();
    Term::new(Head::Comprehension(list, Box::new(building)), ty, span)
}
