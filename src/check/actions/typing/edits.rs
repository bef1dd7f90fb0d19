//! The methods of lists and maps.

use super::postfix::Subject;
use super::{Typer, builtins, calls, coercion, operators, places};
use crate::builtins::find_by_syntax;
use crate::diagnostic::Span;
use crate::program::tree::{Change, Head, Term};
use crate::syntax::ast::Expr;
use crate::value::Type;

pub(super) fn call_method(
    typer: &mut Typer,
    target: Term,
    name: &str,
    args: &[Expr],
    span: Span,
) -> Subject {
    let (Type::List(item) | Type::Map(item, _)) = target.ty().clone() else {
        return calls::abandon(typer, args, span);
    };
    let mut expect = |arg: &Expr, ty: &Type| coercion::expect(typer, arg, ty);
    let change = match (name, args) {
        ("get", [_, _]) if let Some(id) = find_by_syntax(name) => {
            return builtins::call_on(typer, id, target, args, span);
        }
        ("push", [arg]) => Change::Push(expect(arg, &item)),
        ("insert", [index, arg]) => Change::Insert(expect(index, &Type::Int), expect(arg, &item)),
        ("remove", [arg]) => Change::Remove(operators::as_key(expect(arg, &item), target.ty())),
        ("remove_at", [index]) => Change::RemoveAt(expect(index, &Type::Int)),
        ("pop", []) => Change::Pop,
        ("clear", []) => Change::Clear,
        _ => {
            let count = match name {
                "pop" | "clear" => 0,
                "get" | "insert" => 2,
                _ => 1,
            };
            calls::report_arity(typer, &format!("`{name}`"), &[count], args.len(), span);
            return calls::abandon(typer, args, span);
        }
    };
    let Some(place) = places::place(typer, target) else {
        return Subject::invalid(span);
    };
    let gives_element = matches!(change, Change::Pop | Change::RemoveAt(_));
    let head = Head::Edit(Box::new(place), change);
    match gives_element {
        true => Subject::Value(Term::new(head, Type::clone(&item), span)),
        false => Subject::Nothing(Term::new(head, Type::Unknown, span)),
    }
}
