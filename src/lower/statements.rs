//! Code for statements and loops.

use super::expressions::{self, branch, evaluate};
use super::{Exit, Lowerer, assignments};
use crate::builtins::{Sequence, sequence};
use crate::program::Binary;
use crate::program::tree::{Body, LocalId, Loop, Source, Statement, Term};
use crate::run::code::{Atom, Op, Operand, Reg};
use crate::state::header;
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
        Statement::Return(value) => give(lowerer, value.as_ref()),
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
        Exit::Function(mark) => {
            let value = value.map_or(Operand::default(), |value| {
                expressions::evaluate_held(lowerer, value)
            });
            lowerer.out.hand_over(&value);
            lowerer.out.release_since(mark);
            leave(lowerer, &value.atoms);
        }
    }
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

/// A loop counts in strides from where its counter starts up to an end.
struct Rounds {
    end: Atom,
    stride: u16,
    /// The counter is the address of an element of a list, and not the variable's value itself.
    is_address: bool,
}

fn repeat(lowerer: &mut Lowerer, repetition: &Loop) {
    let counter = lowerer.out.allocate(1);
    let rounds = rounds(lowerer, &repetition.source, counter);
    let (top, exit) = (lowerer.out.label(), lowerer.out.label());
    let end = lowerer.out.register(rounds.end);
    let begins = lowerer
        .out
        .binary(Binary::LessInt, Atom::Named(counter), Atom::Named(end));
    lowerer.out.jump_if(begins, false, exit);
    lowerer.out.land(top);
    let mark = lowerer.out.mark();
    let item = match rounds.is_address {
        true => (0..rounds.stride)
            .map(|part| lowerer.out.load(Atom::Named(counter), part.into()))
            .collect(),
        false => Atom::Named(counter).into(),
    };
    lend(lowerer, repetition.variable, item);
    block(lowerer, &repetition.body);
    lowerer.out.rewind(mark);
    lowerer.out.span = repetition.span;
    lowerer.out.emit(Op::Loop {
        counter,
        end,
        stride: rounds.stride,
        target: top.0,
    });
    lowerer.out.land(exit);
}

fn rounds(lowerer: &mut Lowerer, source: &Source, counter: Reg) -> Rounds {
    let list = match source {
        Source::Range(from, until) => {
            expressions::evaluate_into(lowerer, from, counter);
            let end = match evaluate(lowerer, until).word() {
                // The body may assign to it.
                Atom::Named(from) => lowerer.out.copy(from),
                other => other,
            };
            return Rounds {
                end,
                stride: 1,
                is_address: false,
            };
        }
        Source::List(list) => list,
    };
    let sequence = expressions::sequence(lowerer, list, true);
    if let Sequence::Group(group) = sequence
        && let Ok(stride) = u16::try_from(group.stride)
    {
        let first = EntityRef::declared(group.first).0;
        lowerer.out.assign(counter, Atom::Constant(first));
        let end = Atom::Constant(first + Word::from(group.count) * Word::from(stride));
        return Rounds {
            end,
            stride,
            is_address: false,
        };
    }
    let out = &mut lowerer.out;
    let held = sequence::whole(out, sequence);
    let (held, (_, width)) = (
        out.retain(held, list.ty()).word().shared(),
        sequence::shape(out, list.ty()),
    );
    let first = out.binary(Binary::AddInt, held, Atom::Constant(header::SIZE as Word));
    out.assign(counter, first);
    let mut words = out.load(held, header::LEN);
    if width > 1 {
        words = out.binary(Binary::MultiplyInt, words, Atom::Constant(width as Word));
    }
    Rounds {
        end: out.binary(Binary::AddInt, Atom::Named(counter), words),
        stride: width as u16,
        is_address: true,
    }
}
