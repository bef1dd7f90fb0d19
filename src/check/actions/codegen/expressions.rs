//! Code for expressions and conditions.

use super::Generator;
use super::emit::Label;
use super::registers::{Atom, Operand};
use crate::check::actions::tree::{Call, Fragment, Head, Link, LinkKind, LocalId, Order, Term};
use crate::diagnostic::Span;
use crate::program::{Action, Binary, Builtin, Callee, Group, Op, Piece, Reg, Unary, Var};
use crate::value::{Scalar, Type, Value, Word};

/// How a type that is known to take words is held.
pub(super) fn scalar(ty: &Type) -> Scalar {
    ty.scalar().unwrap_or(Scalar::Int)
}

impl Generator<'_> {
    pub(super) fn evaluate(&mut self, term: &Term) -> Operand {
        let (mut value, mut links) = (self.head(term), &term.links[..]);
        while !links.is_empty() {
            value = self.follow(&value, &mut links);
        }
        value
    }

    /// Evaluates a term for an action.
    pub(super) fn variable(&mut self, term: &Term) -> Var {
        let value = self.evaluate(term);
        self.whole(value, term.span())
    }

    pub(super) fn variables(&mut self, terms: &[Term]) -> Vec<Var> {
        let mut vars = Vec::with_capacity(terms.len());
        for term in terms {
            vars.push(self.variable(term));
        }
        vars
    }

    /// Evaluates a term that takes one word.
    pub(super) fn register(&mut self, term: &Term) -> Reg {
        let word = self.evaluate(term).word();
        self.registers.of(word)
    }

    /// Writes `to` only once all else is evaluated, so the term may read it.
    pub(super) fn evaluate_into(&mut self, term: &Term, to: Var) {
        match term.bare() {
            Some(head @ (Head::If(..) | Head::Logic { .. })) => self.choose(head, to, term.span()),
            _ => {
                let value = self.evaluate(term);
                self.assign(to, value, term.span());
            }
        }
    }

    /// Evaluates an `if`, an `and` or an `or`.
    fn choose(&mut self, head: &Head, to: Var, span: Span) {
        let mut end = Label::default();
        if let Head::If(branches, otherwise) = head {
            for (condition, value) in branches {
                let mut next = Label::default();
                self.branch(condition, false, &mut next);
                self.evaluate_into(value, to);
                self.jump(&mut end, span);
                self.land(next);
            }
            self.evaluate_into(otherwise, to);
        } else if let Head::Logic { stops_at, operands } = head
            && let Some((last, rest)) = operands.split_last()
        {
            let mut stopped = Label::default();
            for operand in rest {
                self.branch(operand, *stops_at, &mut stopped);
            }
            self.evaluate_into(last, to);
            self.jump(&mut end, span);
            self.land(stopped);
            let answer = Atom::Constant(Word::from(*stops_at));
            self.assign(to, Operand::single(Scalar::Bool, answer), span);
        }
        self.land(end);
    }

    /// Jumps if a condition equals `when`, and otherwise goes on.
    pub(super) fn branch(&mut self, condition: &Term, when: bool, label: &mut Label) {
        match condition.bare() {
            Some(Head::Not(inner)) => self.branch(inner, !when, label),
            Some(Head::Logic { stops_at, operands }) => {
                let mut stopped = Label::default();
                for (at, operand) in operands.iter().enumerate() {
                    if when == *stops_at || at + 1 == operands.len() {
                        self.branch(operand, when, label);
                    } else {
                        self.branch(operand, *stops_at, &mut stopped);
                    }
                }
                self.land(stopped);
            }
            _ => {
                let mark = self.registers.mark();
                let flag = self.evaluate(condition).word();
                self.jump_if(flag, when, label, condition.span());
                self.registers.release(mark);
            }
        }
    }

    fn head(&mut self, term: &Term) -> Operand {
        let (ty, span) = (&term.head_type, term.head_span);
        match &*term.head {
            Head::Member(group, index) => self.member(*group, index, span),
            Head::List(elements) => self.list(elements, ty, span),
            Head::Text(fragments) => self.text(fragments, span),
            Head::Not(operand) => self.not(operand, span),
            head @ (Head::If(..) | Head::Logic { .. }) => self.chosen(head, ty, span),
            Head::Builtin(builtin, args) => {
                let args = self.variables(args);
                self.builtin(*builtin, args, ty, span)
            }
            Head::Formula(formula, args) => self.formula(*formula, args, ty, span),
            Head::Edit(place, change) => self.edit(place, change, ty, span),
            Head::Verb(verb) => self.verb(verb, ty, span),
            leaf => self.leaf(leaf, ty, span),
        }
    }

    fn leaf(&mut self, head: &Head, ty: &Type, span: Span) -> Operand {
        match head {
            Head::Literal(value) => self.registers.constant(value, ty),
            Head::Constant(field) => self.registers.constant(&self.program[*field].default, ty),
            Head::Local(local) => self.read_local(*local, span),
            Head::Register(reg) => Operand::single(scalar(ty), Atom::Named(*reg)),
            Head::Sender => {
                Operand::single(Scalar::Entity, self.produce(|to| Op::Sender { to }, span))
            }
            Head::Current => self.current.take().unwrap_or(Operand::NOTHING),
            Head::Group(group) => self.builtin(Builtin::Group(*group), Vec::new(), ty, span),
            _ => Operand::NOTHING,
        }
    }

    /// A local is used in place, unless the rest of the expression might change it.
    pub(super) fn read_local(&mut self, id: LocalId, span: Span) -> Operand {
        let local = &self.routine.locals[id.index()];
        let Some(from) = self.locals[id.index()] else {
            return Operand::NOTHING;
        };
        if !local.popped {
            return Operand::named(from);
        }
        let to = self.registers.temporary(&local.ty);
        self.act(Action::Move { to, from }, span);
        Operand::temporary(to)
    }

    fn chosen(&mut self, head: &Head, ty: &Type, span: Span) -> Operand {
        let to = self.registers.temporary(ty);
        self.choose(head, to, span);
        Operand::temporary(to)
    }

    fn not(&mut self, operand: &Term, span: Span) -> Operand {
        let flag = self.evaluate(operand).word();
        Operand::single(Scalar::Bool, self.unary(Unary::Not, flag, span))
    }

    fn member(&mut self, group: Group, index: &Term, span: Span) -> Operand {
        let index = self.evaluate(index).word();
        self.member_at(group, index, span)
    }

    pub(super) fn member_at(&mut self, group: Group, index: Atom, span: Span) -> Operand {
        if let Atom::Constant(index) = index
            && let Some(entity) = group.member(index as i64)
        {
            return Operand::single(Scalar::Entity, Atom::Constant(entity.0));
        }
        let index = self.registers.of(index);
        let entity = self.produce(|to| Op::Member { to, group, index }, span);
        Operand::single(Scalar::Entity, entity)
    }

    pub(super) fn evaluate_all(&mut self, terms: &[Term]) -> Vec<Operand> {
        let mut values = Vec::with_capacity(terms.len());
        for term in terms {
            values.push(self.evaluate(term));
        }
        values
    }

    fn list(&mut self, elements: &[Term], ty: &Type, span: Span) -> Operand {
        let elements = self.evaluate_all(elements);
        let known = elements.iter().map(|it| self.registers.known(it));
        if let Some(values) = known.collect() {
            return self.registers.constant(&Value::list(values), ty);
        }
        let args = elements
            .into_iter()
            .map(|it| self.whole(it, span))
            .collect();
        self.builtin(Builtin::List, args, ty, span)
    }

    pub(super) fn pieces(&mut self, fragments: &[Fragment]) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(fragments.len());
        for fragment in fragments {
            pieces.push(match fragment {
                Fragment::Text(text) => Piece::Text(text.clone()),
                Fragment::Value(value) => Piece::Value(self.variable(value)),
                Fragment::Decimals(value, count) => Piece::Decimals(self.register(value), *count),
            });
        }
        pieces
    }

    fn text(&mut self, fragments: &[Fragment], span: Span) -> Operand {
        let pieces = self.pieces(fragments);
        self.format(pieces, span)
    }

    fn format(&mut self, pieces: Vec<Piece>, span: Span) -> Operand {
        let to = self.registers.temporary(&Type::Text);
        self.act(Action::Format { to, pieces }, span);
        Operand::temporary(to)
    }

    /// Applies the first of `links` to a value, and takes it off.
    fn follow(&mut self, value: &Operand, links: &mut &[Link]) -> Operand {
        let Some(link) = links.split_off_first() else {
            return *value;
        };
        match &link.kind {
            LinkKind::Binary(op, order, right) => self.operator(*op, value, *order, right, link),
            LinkKind::Builtin(builtin, order, right) => {
                self.builtin_link(*builtin, value, *order, right, link)
            }
            LinkKind::Join(rest) => self.join(value, rest, link.span),
            LinkKind::Call(call) => self.call(value, call, link),
            LinkKind::Field(field) => {
                let part = take_part(links);
                let holder = self.holder(value.word(), *field);
                self.load(holder, *field, part, link.span)
            }
            _ => self.step(value, link),
        }
    }

    fn operator(
        &mut self,
        op: Binary,
        left: &Operand,
        order: Order,
        right: &Term,
        link: &Link,
    ) -> Operand {
        let right = self.evaluate(right);
        let (a, b) = order.arrange(left, &right);
        self.each_part(op, a, b, scalar(&link.ty), link.span)
    }

    pub(super) fn each_part(
        &mut self,
        op: Binary,
        a: &Operand,
        b: &Operand,
        scalar: Scalar,
        span: Span,
    ) -> Operand {
        Operand::from_parts(scalar, |at| self.binary(op, a.part(at), b.part(at), span))
    }

    fn builtin_link(
        &mut self,
        builtin: Builtin,
        left: &Operand,
        order: Order,
        right: &Term,
        link: &Link,
    ) -> Operand {
        let left = self.whole(*left, link.span);
        let (a, b) = order.arrange(left, self.variable(right));
        self.builtin(builtin, vec![a, b], &link.ty, link.span)
    }

    fn join(&mut self, first: &Operand, rest: &[Term], span: Span) -> Operand {
        let first = self.whole(*first, span);
        let texts = std::iter::once(first).chain(self.variables(rest));
        self.format(texts.map(Piece::Value).collect(), span)
    }

    fn call(&mut self, before: &Operand, call: &Call, link: &Link) -> Operand {
        let callee = self.callee(before, call, link.span);
        let args = self.variables(&call.args);
        self.act_for(&link.ty, |to| Action::Call { callee, args, to }, link.span)
    }

    pub(super) fn callee(&mut self, before: &Operand, call: &Call, span: Span) -> Callee {
        let Some(function) = call.function else {
            return match self.whole(*before, span) {
                Var::Words(value, _) => Callee::Value(value),
                _ => Callee::Value(Reg::SELF),
            };
        };
        match self.program[function].component {
            Some(component) if !self.is_own(before.word(), component) => {
                Callee::Of(self.registers.of(before.word()), function)
            }
            _ => Callee::Direct(function),
        }
    }

    /// Applies a link that has nothing of its own to evaluate.
    fn step(&mut self, value: &Operand, link: &Link) -> Operand {
        let (scalar, span, word) = (scalar(&link.ty), link.span, value.word());
        let result = match link.kind {
            LinkKind::Unary(op) => {
                return Operand::from_parts(scalar, |at| self.unary(op, value.part(at), span));
            }
            LinkKind::Part(at) => value.part(at),
            LinkKind::Live if matches!(word, Atom::ZERO | Atom::Named(Reg::SELF)) => word,
            _ => {
                let entity = self.registers.of(word);
                self.produce(|to| entity_query(&link.kind, to, entity), span)
            }
        };
        Operand::single(scalar, result)
    }
}

/// Takes off a `.x` that comes next, so that only that part of a field need be read.
fn take_part(links: &mut &[Link]) -> Option<usize> {
    let LinkKind::Part(part) = links.first()?.kind else {
        return None;
    };
    links.split_off_first();
    Some(part)
}

fn entity_query(kind: &LinkKind, to: Reg, entity: Reg) -> Op {
    match *kind {
        LinkKind::Has(component) => Op::Has {
            to,
            entity,
            component,
        },
        LinkKind::Is(component, state) => Op::Is {
            to,
            entity,
            component,
            state,
        },
        LinkKind::IndexOf => Op::IndexOf { to, entity },
        LinkKind::ParentOf => Op::ParentOf { to, entity },
        _ => Op::Live { to, entity },
    }
}
