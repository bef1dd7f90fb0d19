//! Code for statements and loops.

use super::expressions::{self, branch, evaluate};
use super::{Exit, Lowerer, Round, assignments, scripts};
use crate::builtins::{Sequence, sequence};
use crate::diagnostic::Span;
use crate::program::Binary;
use crate::program::tree::{Body, LocalId, Loop, Source, Statement, Term};
use crate::run::code::{Atom, Label, Op, Operand, Reg};
use crate::value::{EntityRef, Type, Word};

/// Writes a body, whose parameters are borrowed.
pub(super) fn body(lowerer: &mut Lowerer, body: &Body, arguments: Vec<Operand>) {
    let mark = lowerer.out.mark();
    lowerer.scope.locals = vec![Operand::default(); body.locals.len()];
    for (id, argument) in arguments.into_iter().enumerate() {
        lend(lowerer, id.into(), argument);
    }
    match body.statements.split_last() {
        // The last `return` needs no jump, and its result can be written where it is wanted.
        Some((Statement::Return(value), rest))
            if let Exit::Inlined { result, .. } = lowerer.scope.exit =>
        {
            rest.iter().for_each(|it| statement(lowerer, it));
            value
                .iter()
                .for_each(|value| expressions::evaluate_into(lowerer, value, result));
        }
        _ => body.statements.iter().for_each(|it| statement(lowerer, it)),
    }
    lowerer.out.rewind(mark);
}

fn local<'a>(lowerer: &Lowerer<'a>, id: LocalId) -> Option<(&'a Type, bool)> {
    let local = &lowerer.scope.block?.body.locals[id.index()];
    Some((&local.ty, local.assigned))
}

/// Gives a local a value that outlives it. It gets a copy only if it is assigned.
fn lend(lowerer: &mut Lowerer, id: LocalId, value: Operand) {
    match local(lowerer, id) {
        Some((ty, true)) => {
            let first = lowerer.out.allocate(ty.width());
            expressions::put(lowerer, value.shared(), ty, first);
            own(lowerer, id, first, ty);
        }
        _ => lowerer.scope.locals[id.index()] = value.shared(),
    }
}

/// Makes some registers a local, which holds any object in them.
fn own(lowerer: &mut Lowerer, id: LocalId, first: Reg, ty: &Type) {
    lowerer.scope.locals[id.index()] = lowerer
        .out
        .adopt(Operand::temporary(first, ty.width()), ty)
        .shared();
}

fn block(lowerer: &mut Lowerer, statements: &[Statement]) {
    let mark = lowerer.out.mark();
    statements.iter().for_each(|it| statement(lowerer, it));
    lowerer.out.rewind(mark);
}

fn statement(lowerer: &mut Lowerer, statement: &Statement) {
    let mark = lowerer.out.mark();
    match statement {
        Statement::Let(id, value) => {
            let ty = local(lowerer, *id).map_or(value.ty(), |(ty, _)| ty);
            let first = lowerer.out.allocate(ty.width());
            expressions::evaluate_into(lowerer, value, first);
            return own(lowerer, *id, first, ty);
        }
        Statement::Assign(assignment) => assignments::assign(lowerer, assignment),
        Statement::If(branches, otherwise) => conditional(lowerer, branches, otherwise),
        Statement::For(repetition) => repeat(lowerer, repetition),
        Statement::While(condition, body, span) => repeat_while(lowerer, condition, body, *span),
        Statement::Break => end_round(lowerer, |round| round.exit),
        Statement::Continue => end_round(lowerer, |round| round.next),
        Statement::Return(value) => give(lowerer, value.as_ref()),
        Statement::Wait(position, delay) => scripts::wait(lowerer, *position, delay.as_ref()),
        Statement::Do(term) => drop(evaluate(lowerer, term)),
    }
    lowerer.out.rewind(mark);
}

fn give(lowerer: &mut Lowerer, value: Option<&Term>) {
    match lowerer.scope.exit {
        Exit::Inlined { mark, result, end } => {
            value.inspect(|value| expressions::evaluate_into(lowerer, value, result));
            lowerer.out.release_since(mark);
            lowerer.out.jump(end);
        }
        Exit::Function(_) => {
            let value = value.map_or(Operand::default(), |value| {
                expressions::evaluate_held(lowerer, value)
            });
            lowerer.out.hand_over(&value);
            leave_all(lowerer, &value.atoms);
        }
    }
}

/// Releases all that the function holds, and returns from it.
pub(super) fn leave_all(lowerer: &mut Lowerer, result: &[Atom]) {
    if let Exit::Function(mark) = lowerer.scope.exit {
        lowerer.out.release_since(mark);
    }
    leave(lowerer, result);
}

/// Returns from the function.
pub(super) fn leave(lowerer: &mut Lowerer, result: &[Atom]) {
    let from = match *result {
        [] => Reg::THIS,
        [word] => lowerer.out.register(word),
        _ => {
            let first = lowerer.out.allocate(result.len());
            lowerer.out.assign_all(first, result);
            first
        }
    };
    lowerer.out.emit(Op::Return {
        from,
        words: result.len() as u32,
    });
}

fn conditional(
    lowerer: &mut Lowerer,
    branches: &[(Term, Vec<Statement>)],
    otherwise: &[Statement],
) {
    let end = lowerer.out.label();
    for (at, (condition, body)) in branches.iter().enumerate() {
        let next = lowerer.out.label();
        branch(lowerer, condition, false, next);
        block(lowerer, body);
        if at + 1 < branches.len() || !otherwise.is_empty() {
            lowerer.out.jump(end);
        }
        lowerer.out.land(next);
    }
    block(lowerer, otherwise);
    lowerer.out.land_if_used(end);
}

fn end_round(lowerer: &mut Lowerer, label: fn(Round) -> Label) {
    if let Some(round) = lowerer.scope.round {
        lowerer.out.release_since(round.mark);
        lowerer.out.jump(label(round));
    }
}

fn repeat_while(lowerer: &mut Lowerer, condition: &Term, body: &[Statement], span: Span) {
    let waits = if lowerer.scope.resumes.is_empty() {
        0..0
    } else {
        scripts::waits_in(body)
    };
    scripts::gather(lowerer, waits.clone());
    let out = &mut lowerer.out;
    let (top, exit, counter) = (out.label(), out.label(), out.allocate(1));
    let end = out.register(Atom::ONE);
    out.assign(counter, Atom::ZERO);
    out.land(top);
    scripts::dispatch(lowerer, waits);
    branch(lowerer, condition, false, exit);
    round(lowerer, exit, span, |lowerer| block(lowerer, body));
    // It never gets further, so it only counts the step.
    lowerer.out.emit(Op::Loop {
        counter,
        end,
        stride: 0,
        target: top.0,
    });
    lowerer.out.land(exit);
}

/// Gives the list that a loop builds in a local.
pub(super) fn build(lowerer: &mut Lowerer, id: LocalId, building: &Statement) -> Operand {
    let list = lowerer.out.allocate(1);
    lowerer.out.assign(list, Atom::ZERO);
    lowerer.out.hold(list);
    lowerer.scope.locals[id.index()] = Atom::Named(list).into();
    // The loop's own assignments must not take what a compound one around it has read.
    let current = lowerer.scope.current.take();
    statement(lowerer, building);
    lowerer.scope.current = current;
    Operand {
        is_held: true,
        ..Atom::Named(list).into()
    }
}

fn repeat(lowerer: &mut Lowerer, repetition: &Loop) {
    let list = match &repetition.source {
        Source::Range(from, until) => {
            let counter = lowerer.out.allocate(1);
            expressions::evaluate_into(lowerer, from, counter);
            let end = match evaluate(lowerer, until).word() {
                // The body may assign to it.
                Atom::Named(from) => lowerer.out.copy(from),
                other => other,
            };
            return count(lowerer, repetition, counter, end, 1);
        }
        Source::List(list) => list,
    };
    let sequence = expressions::sequence(lowerer, list, true);
    if let Sequence::Group(group) = sequence
        && let Ok(stride) = u16::try_from(group.stride)
    {
        let counter = lowerer.out.allocate(1);
        let first = EntityRef::declared(group.first).0;
        lowerer.out.assign(counter, Atom::Constant(first));
        let end = Atom::Constant(first + Word::from(group.count) * Word::from(stride));
        return count(lowerer, repetition, counter, end, stride);
    }
    let whole = sequence::whole(&mut lowerer.out, sequence);
    let held = lowerer.out.retain(whole, list.ty()).word();
    let (_, width) = sequence::shape(&mut lowerer.out, list.ty());
    go_through(lowerer, repetition, held, width as u16);
}

/// A loop whose variable counts in strides, from where its counter is up to an end.
fn count(lowerer: &mut Lowerer, repetition: &Loop, counter: Reg, end: Atom, stride: u16) {
    let out = &mut lowerer.out;
    let (top, exit, end) = (out.label(), out.label(), out.register(end));
    let begins = out.binary(Binary::LessInt, Atom::Named(counter), Atom::Named(end));
    out.jump_if(begins, false, exit);
    out.land(top);
    visit(lowerer, repetition, Atom::Named(counter).into(), exit);
    lowerer.out.emit(Op::Loop {
        counter,
        end,
        stride,
        target: top.0,
    });
    lowerer.out.land(exit);
}

/// A loop over a list that is held, whose elements have this many words.
fn go_through(lowerer: &mut Lowerer, repetition: &Loop, list: Atom, width: u16) {
    let out = &mut lowerer.out;
    let (top, exit, list) = (out.label(), out.label(), out.register(list));
    let cursor = out.allocate(3);
    out.emit(Op::FirstElement {
        cursor,
        list,
        width,
        target: exit.0,
    });
    out.land(top);
    let element = (0..width).map(|part| match part {
        0 => Atom::Named(cursor.plus(2)),
        _ => out.load(Atom::Named(cursor), part.into()),
    });
    let element = element.collect();
    visit(lowerer, repetition, element, exit);
    lowerer.out.emit(Op::NextElement {
        cursor,
        width,
        target: top.0,
    });
    lowerer.out.land(exit);
}

fn visit(lowerer: &mut Lowerer, repetition: &Loop, item: Operand, exit: Label) {
    round(lowerer, exit, repetition.span, |lowerer| {
        lend(lowerer, repetition.variable, item);
        block(lowerer, &repetition.body);
    });
}

/// Writes one round of a loop, up to the instruction that goes back.
fn round(lowerer: &mut Lowerer, exit: Label, span: Span, body: impl FnOnce(&mut Lowerer)) {
    let (mark, next) = (lowerer.out.mark(), lowerer.out.label());
    let outer = lowerer.scope.round.replace(Round { mark, next, exit });
    body(lowerer);
    lowerer.out.rewind(mark);
    lowerer.out.land_if_used(next);
    (lowerer.scope.round, lowerer.out.span) = (outer, span);
}
