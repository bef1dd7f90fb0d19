//! Code for statements and loops.

use super::Generator;
use super::emit::Label;
use super::registers::{Atom, Operand};
use crate::check::actions::tree::{Head, LocalId, Loop, Source, Statement, Term};
use crate::diagnostic::Span;
use crate::program::{Binary, Builtin, Group, Op, Reg, Var};
use crate::value::{Scalar, Type};

/// A loop counts from where its counter starts up to `end`.
struct Rounds {
    counter: Reg,
    end: Atom,
    items: Items,
}

/// What a loop's variable is in each round.
enum Items {
    Counter,
    Members(Group),
    Elements(Var),
}

impl Generator<'_> {
    pub(super) fn block(&mut self, statements: &[Statement]) {
        let outer = self.registers.mark();
        for statement in statements {
            if let Statement::Let(local, _) = statement {
                self.declare(*local);
            }
            let mark = self.registers.mark();
            self.statement(statement);
            self.registers.release(mark);
        }
        self.registers.release(outer);
    }

    fn declare(&mut self, local: LocalId) -> Var {
        let var = self.registers.local(&self.routine.locals[local.index()].ty);
        self.locals[local.index()] = Some(var);
        var
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(local, value) => {
                if let Some(var) = self.locals[local.index()] {
                    self.evaluate_into(value, var);
                }
            }
            Statement::Assign(assignment) => self.assignment(assignment),
            Statement::If(branches, otherwise) => self.conditional(branches, otherwise),
            Statement::For(repetition) => self.repetition(repetition),
            Statement::Return(value, span) => {
                if let (Some(value), Some(result)) = (value, self.result) {
                    self.evaluate_into(value, result);
                }
                self.emit(Op::Return, *span);
            }
            Statement::Do(term) => {
                self.evaluate(term);
            }
        }
    }

    fn conditional(&mut self, branches: &[(Term, Vec<Statement>)], otherwise: &[Statement]) {
        let mut end = Label::default();
        for (at, (condition, body)) in branches.iter().enumerate() {
            let mut next = Label::default();
            self.branch(condition, false, &mut next);
            self.block(body);
            let is_last = at + 1 == branches.len() && otherwise.is_empty();
            if !is_last && !matches!(body.last(), Some(Statement::Return(..))) {
                self.jump(&mut end, condition.span());
            }
            self.land(next);
        }
        self.block(otherwise);
        self.land(end);
    }

    fn repetition(&mut self, repetition: &Loop) {
        let span = repetition.span;
        let rounds = self.rounds(&repetition.source, span);
        let mut exit = Label::default();
        let top = self.here();
        self.begin_round(repetition.variable, &rounds, &mut exit, span);
        self.block(&repetition.body);
        let step = Op::Binary {
            op: Binary::AddInt,
            to: rounds.counter,
            a: rounds.counter,
            b: self.registers.of(Atom::Constant(1)),
        };
        self.emit(step, span);
        self.emit(Op::Repeat { target: top }, span);
        self.land(exit);
    }

    fn rounds(&mut self, source: &Source, span: Span) -> Rounds {
        let counter = self.registers.words(1);
        let counter_var = Var::Words(counter, Scalar::Int);
        let (end, items) = match source {
            Source::Range(from, until) => {
                self.evaluate_into(from, counter_var);
                let until = self.evaluate(until);
                (self.keep(until, &Type::Int, span).word(), Items::Counter)
            }
            Source::List(list) => {
                self.assign(counter_var, Operand::single(Scalar::Int, Atom::ZERO), span);
                self.items(list, span)
            }
        };
        Rounds {
            counter,
            end,
            items,
        }
    }

    /// How many items a list has, and how to reach them.
    fn items(&mut self, list: &Term, span: Span) -> (Atom, Items) {
        if let Some(Head::Group(group)) = list.bare() {
            return (Atom::Constant(group.count.into()), Items::Members(*group));
        }
        let value = self.evaluate(list);
        let kept = self.keep(value, list.ty(), span);
        let kept = self.whole(kept, span);
        let length = self.builtin(Builtin::Len, vec![kept], &Type::Int, span);
        (length.word(), Items::Elements(kept))
    }

    /// Puts a value where the body of a loop cannot change it.
    fn keep(&mut self, value: Operand, ty: &Type, span: Span) -> Operand {
        if self.registers.known(&value).is_some() {
            return value;
        }
        let kept = self.registers.local(ty);
        self.assign(kept, value, span);
        Operand::named(kept)
    }

    /// Leaves the loop if it is over, and otherwise sets its variable.
    fn begin_round(&mut self, variable: LocalId, rounds: &Rounds, exit: &mut Label, span: Span) {
        let local = &self.routine.locals[variable.index()];
        let counter = Var::Words(rounds.counter, Scalar::Int);
        let var = match rounds.items {
            Items::Counter if !local.assigned => *self.locals[variable.index()].insert(counter),
            _ => self.declare(variable),
        };
        let mark = self.registers.mark();
        let position = Atom::Named(rounds.counter);
        let goes_on = self.binary(Binary::LessInt, position, rounds.end, span);
        self.jump_if(goes_on, false, exit, span);
        let item = match rounds.items {
            Items::Counter => Operand::named(counter),
            Items::Members(group) => self.member_at(group, position, span),
            Items::Elements(list) => {
                self.builtin(Builtin::Element, vec![list, counter], &local.ty, span)
            }
        };
        self.assign(var, item, span);
        self.registers.release(mark);
    }
}
