//! The built-ins that are written out as operators on single words.

use super::Generator;
use super::emit::Label;
use super::expressions::scalar;
use super::registers::{Atom, Operand};
use crate::check::actions::tree::{Formula, Term};
use crate::diagnostic::Span;
use crate::program::{Binary, Op, Unary, Var};
use crate::value::{Scalar, Type};

impl Generator<'_> {
    pub(super) fn formula(
        &mut self,
        formula: Formula,
        args: &[Term],
        ty: &Type,
        span: Span,
    ) -> Operand {
        let values = self.evaluate_all(args);
        let shape = args.first().map_or(Scalar::Float, |it| scalar(it.ty()));
        self.expand(formula, &values, shape, scalar(ty), span)
    }

    /// `shape` is that of the first argument.
    fn expand(
        &mut self,
        formula: Formula,
        args: &[Operand],
        shape: Scalar,
        result: Scalar,
        span: Span,
    ) -> Operand {
        let word = match (formula, args) {
            (Formula::Gather | Formula::Bind, _) => {
                return Operand::from_parts(result, |at| args[at].word());
            }
            (Formula::Normalize, [vector]) => return self.normalize(vector, result, span),
            (Formula::Lerp, [from, to, share]) => {
                let gap = self.each_part(Binary::SubtractFloat, to, from, result, span);
                return self.advance(from, &gap, share, result, span);
            }
            (Formula::MoveToward, [from, to, step]) => {
                return self.move_toward(from, to, step, result, span);
            }
            (Formula::SameVector, [a, b]) => {
                self.combine(Binary::EqualFloat, Binary::And, a, b, span)
            }
            (Formula::Length, [vector]) => self.length(vector, span),
            (Formula::Distance, [a, b]) => {
                let gap = self.each_part(Binary::SubtractFloat, b, a, shape, span);
                self.length(&gap, span)
            }
            (Formula::Dot, [a, b]) => self.dot(a, b, span),
            (Formula::Clamp, [value, low, high]) => {
                self.clamp(value.word(), low.word(), high.word(), result, span)
            }
            _ => return Operand::NOTHING,
        };
        Operand::single(result, word)
    }

    /// Applies `each` to the matching parts of two vectors, and `join` to the results in order.
    fn combine(
        &mut self,
        each: Binary,
        join: Binary,
        a: &Operand,
        b: &Operand,
        span: Span,
    ) -> Atom {
        let mut total = self.binary(each, a.word(), b.word(), span);
        for at in 1..a.atoms().len() {
            let next = self.binary(each, a.part(at), b.part(at), span);
            total = self.binary(join, total, next, span);
        }
        total
    }

    fn dot(&mut self, a: &Operand, b: &Operand, span: Span) -> Atom {
        self.combine(Binary::MultiplyFloat, Binary::AddFloat, a, b, span)
    }

    fn length(&mut self, vector: &Operand, span: Span) -> Atom {
        let square = self.dot(vector, vector, span);
        self.unary(Unary::Sqrt, square, span)
    }

    fn normalize(&mut self, vector: &Operand, shape: Scalar, span: Span) -> Operand {
        let length = self.length(vector, span);
        self.direction(vector, length, shape, span)
    }

    /// A vector over its length. A length of zero is taken as one, which needs no branch.
    fn direction(&mut self, vector: &Operand, length: Atom, shape: Scalar, span: Span) -> Operand {
        let is_zero = self.binary(Binary::EqualFloat, length, Atom::ZERO, span);
        let one_if_zero = self.unary(Unary::IntToFloat, is_zero, span);
        let divisor = self.binary(Binary::AddFloat, length, one_if_zero, span);
        let divisor = Operand::single(Scalar::Float, divisor);
        self.each_part(Binary::DivideFloat, vector, &divisor, shape, span)
    }

    /// `from + way * amount`
    fn advance(
        &mut self,
        from: &Operand,
        way: &Operand,
        amount: &Operand,
        shape: Scalar,
        span: Span,
    ) -> Operand {
        let moved = self.each_part(Binary::MultiplyFloat, way, amount, shape, span);
        self.each_part(Binary::AddFloat, from, &moved, shape, span)
    }

    fn move_toward(
        &mut self,
        from: &Operand,
        to: &Operand,
        step: &Operand,
        shape: Scalar,
        span: Span,
    ) -> Operand {
        let result = Var::Words(self.registers.words(shape.width()), shape);
        let gap = self.each_part(Binary::SubtractFloat, to, from, shape, span);
        let distance = self.length(&gap, span);
        let (mut arrives, mut end) = (Label::default(), Label::default());
        let is_near = self.binary(Binary::AtMostFloat, distance, step.word(), span);
        self.jump_if(is_near, true, &mut arrives, span);
        let direction = self.direction(&gap, distance, shape, span);
        let nearer = self.advance(from, &direction, step, shape, span);
        self.assign(result, nearer, span);
        self.jump(&mut end, span);
        self.land(arrives);
        // If nothing jumps here, the ops that gave `to` must still be left as they are.
        self.here();
        self.assign(result, *to, span);
        self.land(end);
        Operand::temporary(result)
    }

    fn clamp(&mut self, value: Atom, low: Atom, high: Atom, kind: Scalar, span: Span) -> Atom {
        let at_most = match kind {
            Scalar::Float => Binary::AtMostFloat,
            _ => Binary::AtMostInt,
        };
        let is_ordered = self.binary(at_most, low, high, span);
        if is_ordered != Atom::Constant(1) {
            let condition = self.registers.of(is_ordered);
            let otherwise = "`clamp` needs a lower bound that is not above its upper bound";
            self.emit(
                Op::Require {
                    condition,
                    otherwise,
                },
                span,
            );
        }
        self.bound(value, Some(low), Some(high), kind, span)
    }

    pub(super) fn bound(
        &mut self,
        mut value: Atom,
        low: Option<Atom>,
        high: Option<Atom>,
        kind: Scalar,
        span: Span,
    ) -> Atom {
        let (max, min) = match kind {
            Scalar::Float => (Binary::MaxFloat, Binary::MinFloat),
            _ => (Binary::MaxInt, Binary::MinInt),
        };
        for (op, limit) in [(max, low), (min, high)] {
            if let Some(limit) = limit {
                value = self.binary(op, value, limit, span);
            }
        }
        value
    }
}
