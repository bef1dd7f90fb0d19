//! `wait`.

use std::mem;

use super::{Condition, Typer, coercion, names};
use crate::check::job::Trigger;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Body, Statement, Term};
use crate::program::{Owner, Until, Wait};
use crate::syntax::ast::{self, Expr, ExprKind, Name, WaitKind};
use crate::value::Type;

/// The most locals that a script may keep at one wait. Each wait has code for all of them.
const MOST_KEPT: usize = 256;

pub(super) fn wait(typer: &mut Typer, written: &ast::Wait, span: Span) -> Option<Statement> {
    let (mut delay, mut guard) = (None, None);
    typer.heard = Type::Unknown;
    let until = match &written.kind {
        WaitKind::Time(duration) => {
            delay = Some(coercion::expect(typer, duration, &Type::Duration));
            Until::Time
        }
        WaitKind::Until(expr) => {
            guard = Some(condition(typer, expr, Trigger::None));
            Until::Condition
        }
        WaitKind::For(name, expr) => {
            let message = names::message_named(typer, *name);
            let doubts = typer.settings.doubts;
            let known =
                message.filter(|&id| !doubts.lost_fields(typer.program, Owner::Message(id)));
            guard = expr
                .as_ref()
                .map(|it| condition(typer, it, Trigger::Telegram(known)));
            let record = known
                .and_then(|id| typer.program[id].record)
                .filter(|_| written.is_wanted);
            typer.heard = record.map_or(Type::Unknown, Type::Record);
            Until::Telegram(message?, record)
        }
    };
    written.label.inspect(|&label| check_label(typer, label));
    if typer.scope.mark() > MOST_KEPT {
        let message = format!("a script can keep at most {MOST_KEPT} locals while it waits");
        typer
            .problems
            .report(Code::Limit, span, message)
            .help("keep some of them in a record or in fields");
        return None;
    }
    let wait = Wait {
        span,
        label: written.label.map(|it| it.text.to_owned()),
        wording: written.wording.clone(),
        text: written.text.clone(),
        until,
        guard: None,
        locals: typer.scope.kept(),
    };
    typer.waits.push((wait, guard));
    Some(Statement::Wait(typer.waits.len() - 1, delay))
}

/// It is a block of its own, whose parameters are the locals that the script keeps.
fn condition(typer: &mut Typer, expr: &Expr, trigger: Trigger) -> Condition {
    let inner = typer.scope.as_parameters();
    let params = inner.mark();
    let scope = mem::replace(&mut typer.scope, inner);
    let (effects, outer) = (
        mem::take(&mut typer.effects),
        mem::replace(&mut typer.trigger, trigger),
    );
    let holds = coercion::expect(typer, expr, &Type::Bool);
    typer.trigger = outer;
    let locals = mem::replace(&mut typer.scope, scope).into_locals();
    if locals[..params].iter().any(|local| local.assigned) {
        typer
            .problems
            .report(
                Code::SideEffect,
                holds.span(),
                "the condition of a `wait` may not change a local",
            )
            .help("change it before the `wait`, or after");
    }
    let body = Body {
        statements: vec![Statement::Return(Some(holds))],
        locals,
        params,
        returns: Some(Type::Bool),
    };
    (body, mem::replace(&mut typer.effects, effects))
}

fn check_label(typer: &mut Typer, label: Name) {
    if let Some(first) = typer
        .labels
        .insert(label.text.to_owned(), typer.span(label.range))
    {
        let message = format!("the label `{}` is used twice in this script", label.text);
        typer
            .report(Code::DuplicateName, label.range, message)
            .related(first, "first used here");
    }
}

/// Reports `msg` or `sender` at a place in a script that has none.
pub(super) fn out_of_scope(typer: &mut Typer, word: &ExprKind, span: Span) -> Term {
    let (message, help) = match word {
        ExprKind::Msg => (
            "in a script, `msg` can be used only after the `if` of a `wait for`",
            "keep the telegram's fields: `let answer = wait for Choose`",
        ),
        _ => (
            "`sender` holds only until the next `wait`",
            "keep it in a local first: `let who = sender`",
        ),
    };
    typer
        .problems
        .report(Code::OutOfScope, span, message)
        .help(help);
    Term::invalid(span)
}
