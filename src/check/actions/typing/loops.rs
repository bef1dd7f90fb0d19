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

/// A local for a loop's own use. It has a name that no action can spell, so that a script keeps it.
fn hidden(
    typer: &mut Typer,
    (variable, purpose): (Name, &str),
    value: Term,
    before: &mut Vec<Statement>,
) -> LocalId {
    let name = format!("{} {purpose}", variable.text);
    let id = typer.scope.declare(&name, value.span(), value.ty().clone());
    before.push(Statement::Let(id, value));
    id
}

fn int(number: i64, span: Span) -> Term {
    Term::literal(Value::Int(number), Type::Int, span)
}

fn increment(typer: &mut Typer, counter: LocalId, span: Span) -> Statement {
    typer.scope.local_mut(counter).assigned = true;
    let step = LinkKind::Binary(Binary::AddInt, Order::Written, int(1, span));
    Statement::Assign(Box::new(Assignment {
        place: place(counter, span),
        compound: false,
        value: local(counter, &Type::Int, span).then(step, Type::Int, span),
        span,
    }))
}

fn builtin(name: &str, argument: Term, ty: Type) -> Term {
    let span = argument.span();
    let head = builtins::find(name).map_or(Head::Invalid, |id| Head::Builtin(id, vec![argument]));
    Term::new(head, ty, span)
}

/// A loop with two variables becomes one with one, in a block that has what else it needs. One that
/// `waits` becomes a `while`, so that all its progress is in locals.
pub(super) fn repetition(
    typer: &mut Typer,
    (head, waits): (&LoopHead, bool),
    span: Span,
    body: impl FnOnce(&mut Typer) -> Vec<Statement>,
) -> Statement {
    let (source, mark) = (source(typer, head), typer.scope.mark());
    let (mut before, mut each_round) = (Vec::new(), Vec::new());
    // Locals are in scope in the order in which they get their values.
    let (name, source, second) = match (source, head.position) {
        (Source::List(map), Some(name)) if let Type::Map(key, value) = map.ty().clone() => {
            let (ty, at) = (map.ty().clone(), map.span());
            let held = hidden(typer, (name, "map"), map, &mut before);
            let keys = builtin("keys", local(held, &ty, at), Type::List(key));
            (
                name,
                Source::List(keys),
                Some(Second::Value(local(held, &ty, at), Type::clone(&value))),
            )
        }
        (source, position) => {
            let count = |name| {
                Second::Index(
                    name,
                    hidden(typer, (name, "count"), int(0, span), &mut before),
                )
            };
            (head.variable, source, position.map(count))
        }
    };
    let element = match &source {
        Source::List(list) if let Type::List(element) = list.ty() => Type::clone(element),
        Source::List(_) => Type::Unknown,
        Source::Range(..) => Type::Int,
    };
    let progress = match waits {
        true => Err(unfold(typer, (name, &element), source, &mut before, span)),
        false => Ok(source),
    };
    let variable = declare(typer, name, &element);
    match second {
        Some(Second::Value(map, ty)) => {
            let at = map.span();
            let value = map.then(
                LinkKind::Element(local(variable, &element, at)),
                ty.clone(),
                at,
            );
            each_round.push(Statement::Let(declare(typer, head.variable, &ty), value));
        }
        Some(Second::Index(name, count)) => {
            let ty = if element == Type::Unknown {
                &element
            } else {
                &Type::Int
            };
            each_round.push(Statement::Let(
                declare(typer, name, ty),
                local(count, ty, span),
            ));
            each_round.push(increment(typer, count, span));
        }
        None => {}
    }
    each_round.extend(body(typer));
    typer.scope.leave(mark);
    let repetition = match progress {
        Ok(source) => Statement::For(Box::new(Loop {
            variable,
            source,
            body: each_round,
            span,
        })),
        Err(Unfolded {
            goes_on,
            element,
            next,
        }) => {
            each_round.splice(0..0, [Statement::Let(variable, element), next]);
            Statement::While(goes_on, each_round, span)
        }
    };
    if before.is_empty() {
        return repetition;
    }
    before.push(repetition);
    Statement::If(Vec::new(), before)
}

/// Where a loop's other variable comes from.
enum Second<'a> {
    /// A map, and the type of its values.
    Value(Term, Type),
    /// The variable's name, and the local that counts the rounds.
    Index(Name<'a>, LocalId),
}

/// The parts of a `for` as a `while`.
struct Unfolded {
    goes_on: Term,
    element: Term,
    next: Statement,
}

fn unfold(
    typer: &mut Typer,
    (name, ty): (Name, &Type),
    source: Source,
    before: &mut Vec<Statement>,
    span: Span,
) -> Unfolded {
    let read = |id| local(id, &Type::Int, span);
    let (next, end, element) = match source {
        Source::Range(from, until) => {
            let next = hidden(typer, (name, "next"), from, before);
            (
                next,
                read(hidden(typer, (name, "end"), until, before)),
                read(next),
            )
        }
        Source::List(list) => {
            let list_type = list.ty().clone();
            let list = hidden(typer, (name, "list"), list, before);
            let next = hidden(typer, (name, "index"), int(0, span), before);
            let whole = || local(list, &list_type, span);
            let element = whole().then(LinkKind::Element(read(next)), ty.clone(), span);
            (next, builtin("len", whole(), Type::Int), element)
        }
    };
    Unfolded {
        goes_on: read(next).then(
            LinkKind::Binary(Binary::LessInt, Order::Written, end),
            Type::Bool,
            span,
        ),
        element,
        next: increment(typer, next, span),
    }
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
    let building = repetition(typer, (&written.head, false), span, |typer| {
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
