//! Code that stops a script at a wait, and goes on from there.
//!
//! At a wait its locals are put in a tuple, which its row holds. To go on, it jumps to the wait and
//! takes them out again. It enters a loop only from the top, as native code needs.

use std::ops::Range;

use super::expressions::{evaluate, words};
use super::places::{Slot, store};
use super::{Lowerer, statements};
use crate::program::tree::{Statement, Term};
use crate::program::{Binary, Block, BlockId, Program, Script, StateId};
use crate::run::code::{Atom, Label, Op, Operand, Reg};
use crate::run::objects;
use crate::state::layout::WaitLayout;
use crate::state::{Progress, header, list};
use crate::value::Word;

/// The script of the state that a block is written in.
fn script_beside<'p>(program: &'p Program, block: &Block) -> Option<&'p Script> {
    program[block.component?].state(block.state).script.as_ref()
}

/// The script that a block is, if it is one.
pub(super) fn script_of(program: &Program, id: BlockId) -> Option<&Script> {
    script_beside(program, &program[id]).filter(|script| script.block == id)
}

/// The offset of a script's progress in the own row, and the layout of one of its waits.
fn locate(lowerer: &Lowerer, state: StateId, wait: usize) -> (usize, WaitLayout) {
    let layout = &lowerer.out.code.layout;
    let state = layout
        .chart(lowerer.scope.component.unwrap_or_default())
        .states[state.index()];
    (state.script, layout.waits[state.first_wait + wait])
}

/// The members of the tuple that a wait keeps. Objects are borrowed.
fn unpack(lowerer: &mut Lowerer, kept: Atom, wait: WaitLayout) -> Vec<Operand> {
    let types = lowerer.out.code.heap.types();
    let members: Vec<Range<usize>> = types
        .members(wait.locals)
        .map(|(ty, at)| at..at + types[ty].width)
        .collect();
    let load = |words: Range<usize>| {
        words
            .map(|at| lowerer.out.load(kept.shared(), header::SIZE + at))
            .collect()
    };
    members.into_iter().map(load).collect()
}

/// The locals that a block reads, if it is the condition of a wait.
pub(super) fn kept_for(lowerer: &mut Lowerer, block: &Block) -> Option<Vec<Operand>> {
    let (offset, wait) = locate(lowerer, block.state, block.wait?);
    let kept = lowerer
        .out
        .load(Atom::Named(Reg::ROW), offset + Progress::LOCALS);
    Some(
        unpack(lowerer, kept, wait)
            .iter()
            .map(Operand::shared)
            .collect(),
    )
}

pub(super) fn jump_unless_at(lowerer: &mut Lowerer, state: StateId, wait: usize, label: Label) {
    let (offset, wait) = locate(lowerer, state, wait);
    let progress = lowerer.out.load(Atom::Named(Reg::ROW), offset);
    let is_there = lowerer
        .out
        .binary(Binary::Equal, progress, Atom::Constant(wait.word));
    lowerer.out.jump_if(is_there, false, label);
}

/// The waits among some statements, which are numbered as they are written.
pub(super) fn waits_in(statements: &[Statement]) -> Range<usize> {
    let join = |a: Range<usize>, b: Range<usize>| match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => a.start..b.end,
    };
    let each = statements.iter().map(|statement| match statement {
        &Statement::Wait(wait, _) => wait..wait + 1,
        Statement::While(_, body, _) => waits_in(body),
        Statement::If(branches, otherwise) => {
            let bodies = branches.iter().map(|it| &it.1).chain([otherwise]);
            bodies.map(|body| waits_in(body)).fold(0..0, join)
        }
        _ => 0..0,
    });
    each.fold(0..0, join)
}

/// Has all that is on its way to one of some waits come here first.
pub(super) fn gather(lowerer: &mut Lowerer, waits: Range<usize>) {
    waits.for_each(|wait| lowerer.out.land(lowerer.scope.resumes[wait]));
}

/// Jumps towards whichever of some waits the script is going on from, if any.
pub(super) fn dispatch(lowerer: &mut Lowerer, waits: Range<usize>) {
    if waits.is_empty() {
        return;
    }
    let onward = lowerer.out.label();
    lowerer
        .scope
        .resumes
        .resize(lowerer.scope.resumes.len().max(waits.end), onward);
    lowerer.out.jump_if(Atom::Named(Reg::PLACE), false, onward);
    bisect(lowerer, waits);
    lowerer.out.land(onward);
}

fn bisect(lowerer: &mut Lowerer, waits: Range<usize>) {
    let (mark, label, middle) = (
        lowerer.out.mark(),
        lowerer.out.label(),
        waits.start.midpoint(waits.end),
    );
    if waits.len() == 1 {
        lowerer.scope.resumes[waits.start] = label;
        return lowerer.out.jump(label);
    }
    let is_early = lowerer.out.binary(
        Binary::AtMostInt,
        Atom::Named(Reg::PLACE),
        Atom::Constant(middle as Word),
    );
    lowerer.out.jump_if(is_early, false, label);
    lowerer.out.rewind(mark);
    bisect(lowerer, waits.start..middle);
    lowerer.out.land(label);
    bisect(lowerer, middle..waits.end);
}

/// Returns with the duration, if there is one, and then writes the way back in.
pub(super) fn wait(lowerer: &mut Lowerer, position: usize, delay: Option<&Term>) {
    let Some((block, script)) = lowerer
        .scope
        .block
        .and_then(|it| Some((it, script_beside(lowerer.program, it)?)))
    else {
        return;
    };
    let (written, (offset, wait)) = (
        &script.waits[position],
        locate(lowerer, block.state, position),
    );
    let mark = lowerer.out.mark();
    let delay = delay.map_or(Atom::ZERO, |term| evaluate(lowerer, term).word());
    let delay = delay.register().map_or(delay, |it| lowerer.out.copy(it));
    lowerer.out.span = written.span;
    let locals: Vec<Operand> = written
        .locals
        .iter()
        .map(|it| lowerer.scope.locals[it.id.index()].clone())
        .collect();
    let kept = match words(&locals) {
        atoms if atoms.is_empty() => Atom::ZERO,
        atoms => {
            let count = atoms.len();
            lowerer.out.ask(&atoms, move |machine, args| {
                objects::pay_for(machine, wait.locals, 1, 0, args.span)?;
                let (words, state) = machine.window(args);
                Ok(list::create(
                    &mut state.heap,
                    wait.locals,
                    1,
                    &words[..count],
                ))
            })
        }
    };
    store(
        lowerer,
        Slot::Memory(Reg::ROW, offset),
        &[Atom::Constant(wait.word), kept],
    );
    statements::leave_all(lowerer, &[delay]);

    lowerer.out.land(lowerer.scope.resumes[position]);
    lowerer.out.forget(mark);
    lowerer.out.assign(Reg::PLACE, Atom::ZERO);
    let values = unpack(lowerer, Atom::Named(Reg::KEPT), wait);
    for ((kept, local), value) in written.locals.iter().zip(&locals).zip(values) {
        let Some(first) = local.word().register() else {
            continue;
        };
        lowerer.out.assign_all(first, &value.shared().atoms);
        if kept.ty.scalar().is_none() {
            lowerer.out.emit(Op::Retain { object: first });
        }
    }
    if !locals.is_empty() {
        lowerer.out.emit(Op::Release { object: Reg::KEPT });
    }
}
