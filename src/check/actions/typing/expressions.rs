//! The kinds of expression, and literals.
//!
//! The functions that recurse hold little, so that the deepest nesting fits a debug build's stack.

use std::sync::Arc;

use super::Typer;
use super::coercion::same;
use crate::check::Namespace;
use crate::diagnostic::{Code, Span, one_of};
use crate::program::tree::{Fragment, Head, Term};
use crate::syntax::ast::{Branch, Expr, ExprKind, TextPart};
use crate::value::{DurationError, EntityRef, EnumId, FnRef, FunctionId, Type, Value};

impl Typer<'_, '_> {
    /// Checks an expression. The hint gives literals their type, but nothing is held to it.
    pub(super) fn infer(&mut self, expr: &Expr, hint: Option<&Type>) -> Term {
        let span = self.span(expr.range);
        match &expr.kind {
            ExprKind::None => self.none(hint, span),
            ExprKind::Text(text) => self.text_literal(text, hint, span),
            ExprKind::List(elements) => self.list(elements, hint, span),
            ExprKind::If {
                branches,
                otherwise,
            } => self.choice(branches, otherwise, hint, span),
            _ => self.self_typed(expr, span),
        }
    }

    fn self_typed(&mut self, expr: &Expr, span: Span) -> Term {
        let receiver = self.receiver.take();
        let term = match &expr.kind {
            ExprKind::Interpolated(parts) => self.interpolation(parts, span),
            ExprKind::Negate { count, operand } => self.negation(*count, operand, span),
            ExprKind::Not { count, operand } => self.not(*count, operand, span),
            ExprKind::Arithmetic { first, rest } => self.arithmetic(first, rest),
            ExprKind::Compare {
                left,
                comparison,
                right,
                ..
            } => self.comparison(left, *comparison, right, span),
            ExprKind::Has { entity, component } => self.has(entity, component, span),
            ExprKind::Is(test) => self.state_test(test, span),
            ExprKind::And(operands) => self.logic(false, operands, span),
            ExprKind::Or(operands) => self.logic(true, operands, span),
            _ => self.chain_value(expr),
        };
        self.receiver = receiver;
        term
    }

    /// A number, a duration or a bool.
    pub(super) fn plain_literal(&mut self, kind: &ExprKind, span: Span) -> Term {
        let (value, ty) = match *kind {
            ExprKind::Int(number) => (Value::Int(number), Type::Int),
            ExprKind::Float(number) => (Value::Float(number), Type::Float),
            ExprKind::Bool(flag) => (Value::Bool(flag), Type::Bool),
            ExprKind::Duration(written) => return self.duration(written, span),
            _ => return Term::invalid(span),
        };
        Term::literal(value, ty, span)
    }

    fn duration(&mut self, written: &str, span: Span) -> Term {
        let (code, message) = match self.program.clock.parse(written) {
            Ok(units) => return Term::literal(Value::Duration(units), Type::Duration, span),
            Err(DurationError::TooLong) => (Code::OutOfRange, "this duration is too long"),
            Err(_) => (
                Code::InvalidValue,
                "a duration is plain digits and a unit, such as `1.5s`",
            ),
        };
        self.problems.report(code, span, message);
        Term::invalid(span)
    }

    fn none(&mut self, hint: Option<&Type>, span: Span) -> Term {
        match hint {
            Some(ty @ (Type::Entity | Type::Timer | Type::Fn(_))) => {
                return Term::literal(ty.zero(), ty.clone(), span);
            }
            Some(Type::Unknown) => {}
            Some(ty) => {
                let message = format!("expected {}, found `none`", self.quoted(ty));
                self.problems
                    .report(Code::TypeMismatch, span, message)
                    .help("only an entity, a timer or a `fn` can be `none`");
            }
            None => self.report_untyped("none", "entity", span),
        }
        Term::invalid(span)
    }

    fn empty(&mut self, hint: Option<&Type>, span: Span) -> Term {
        match hint {
            Some(ty @ (Type::List(_) | Type::Map(..))) => {
                return Term::literal(ty.zero(), ty.clone(), span);
            }
            Some(Type::Unknown) => {}
            Some(ty) => {
                let message = format!("expected {}, found `[]`", self.quoted(ty));
                self.problems.report(Code::TypeMismatch, span, message);
            }
            None => self.report_untyped("[]", "list<int>", span),
        }
        Term::invalid(span)
    }

    fn report_untyped(&mut self, literal: &str, example: &str, span: Span) {
        let message = format!("nothing here says what type `{literal}` has");
        self.problems
            .report(Code::TypeMismatch, span, message)
            .help(format!("name it, as in `let x: {example} = {literal}`"));
    }

    fn text_literal(&mut self, text: &str, hint: Option<&Type>, span: Span) -> Term {
        let term = match hint {
            Some(Type::Enum(id)) => self.enum_literal(text, *id, span),
            Some(ty @ Type::Fn(_)) => self.fn_literal(text, ty, span),
            Some(Type::Unknown) => None,
            _ => Some(Term::literal(Value::text(text), Type::Text, span)),
        };
        term.unwrap_or_else(|| Term::invalid(span))
    }

    fn enum_literal(&mut self, text: &str, id: EnumId, span: Span) -> Option<Term> {
        self.settings
            .mentions
            .note(Namespace::Values(id), text, span);
        let declared = &self.program[id];
        if let Some(position) = declared.positions.get(text) {
            let value = Value::Enum(id, position);
            return Some(Term::literal(value, Type::Enum(id), span));
        }
        // An enum without values has been reported.
        let values = declared.positions.names();
        values.clone().next()?;
        let message = format!("`{text}` is not a value of `{}`", declared.declared.name);
        self.problems
            .report_unknown(Code::InvalidValue, span, message, text, values.clone())
            .help
            .get_or_insert_with(|| format!("use {}", one_of(values)));
        None
    }

    fn fn_literal(&mut self, text: &str, ty: &Type, span: Span) -> Option<Term> {
        let function = self.function_named(text, span)?;
        if self.settings.doubts.functions.contains(&function) {
            return None;
        }
        let found = Type::Fn(Arc::new(self.program[function].signature()));
        if !same(&found, ty) {
            let (expected, found) = (self.quoted(ty), self.quoted(&found));
            let message = format!("expected {expected}, but `{text}` is {found}");
            self.problems
                .report(Code::TypeMismatch, span, message)
                .related(self.program[function].declared.span, "declared here");
            return None;
        }
        let component = self.program[function].component;
        if component.is_some() && component != self.receiver {
            return Some(Term::new(Head::Method(function), ty.clone(), span));
        }
        let unbound = Value::Fn(FnRef {
            function: Some(function),
            entity: EntityRef::NONE,
        });
        Some(Term::literal(unbound, ty.clone(), span))
    }

    fn function_named(&mut self, text: &str, span: Span) -> Option<FunctionId> {
        let program = self.program;
        let components = [self.receiver, self.job.context.component];
        let methods = components.into_iter().flatten();
        let tables = methods
            .map(|component| &program[component].methods)
            .chain([&program.names.functions]);
        let found = tables.clone().find_map(|table| table.get(text));
        let owners: &[_] = match found {
            Some(id) => &[program[id].component],
            None => &[components[0], components[1], None],
        };
        for &owner in owners {
            self.settings
                .mentions
                .note(Namespace::of_callee(owner), text, span);
        }
        if found.is_none() && !self.lost_callees() {
            let message = format!("unknown method or function `{text}`");
            let names = tables.flat_map(|table| table.names());
            self.problems
                .report_unknown(Code::UnknownFunction, span, message, text, names);
        }
        found
    }

    fn list(&mut self, elements: &[Expr], hint: Option<&Type>, span: Span) -> Term {
        if elements.is_empty() {
            return self.empty(hint, span);
        }
        let hint = match hint {
            Some(Type::List(element)) => Some(&**element),
            Some(Type::Unknown) => hint,
            _ => None,
        };
        let elements: Vec<&Expr> = elements.iter().collect();
        let (elements, ty) = self.unify(&elements, hint);
        self.list_of(elements, ty, span)
    }

    fn list_of(&mut self, elements: Vec<Term>, element: Type, span: Span) -> Term {
        let levels = std::iter::successors(Some(&element), |ty| match ty {
            Type::List(inner) | Type::Map(_, inner) => Some(inner),
            _ => None,
        });
        let limit = self.settings.nesting;
        if levels.count() > limit {
            let message = format!("this list's type is nested more than {limit} deep");
            self.problems.report(Code::Limit, span, message);
            return Term::invalid(span);
        }
        match element {
            Type::Unknown => Term::invalid(span),
            known => Term::new(Head::List(elements), Type::List(Arc::new(known)), span),
        }
    }

    fn choice(
        &mut self,
        branches: &[Branch<Expr>],
        otherwise: &Expr,
        hint: Option<&Type>,
        span: Span,
    ) -> Term {
        let mut conditions = Vec::with_capacity(branches.len());
        let mut values = Vec::with_capacity(branches.len() + 1);
        for branch in branches {
            conditions.push(self.expect(&branch.condition, &Type::Bool));
            values.push(&branch.body);
        }
        values.push(otherwise);
        let (values, ty) = self.unify(&values, hint);
        choice_of(conditions, values, ty, span)
    }

    fn not(&mut self, count: usize, operand: &Expr, span: Span) -> Term {
        let operand = self.expect(operand, &Type::Bool).negated(span);
        if count.is_multiple_of(2) {
            return operand.negated(span);
        }
        operand
    }

    fn logic(&mut self, stops_at: bool, written: &[Expr], span: Span) -> Term {
        let mut operands = Vec::with_capacity(written.len());
        for operand in written {
            operands.push(self.expect(operand, &Type::Bool));
        }
        Term::new(Head::Logic { stops_at, operands }, Type::Bool, span)
    }

    fn interpolation(&mut self, parts: &[TextPart], span: Span) -> Term {
        Term::new(Head::Text(self.fragments(parts)), Type::Text, span)
    }

    pub(super) fn fragments(&mut self, parts: &[TextPart]) -> Vec<Fragment> {
        let mut fragments = Vec::with_capacity(parts.len());
        for part in parts {
            fragments.push(match part {
                TextPart::Literal(text) => Fragment::Text(Arc::from(&**text)),
                TextPart::Value { value, decimals } => match *decimals {
                    None => Fragment::Value(self.shown(value)),
                    Some(count) => {
                        Fragment::Decimals(self.expect(value, &Type::Float), count.into())
                    }
                },
            });
        }
        fragments
    }

    /// Checks a value that is only printed, so that any type will do for `none` and `[]`.
    pub(super) fn shown(&mut self, expr: &Expr) -> Term {
        let hint = match &expr.kind {
            ExprKind::None => Some(Type::Entity),
            ExprKind::List(elements) if elements.is_empty() => Some(Type::List(Type::Int.into())),
            _ => None,
        };
        self.infer(expr, hint.as_ref())
    }
}

/// The last value is the one for `else`.
fn choice_of(conditions: Vec<Term>, mut values: Vec<Term>, ty: Type, span: Span) -> Term {
    let Some(otherwise) = values.pop() else {
        return Term::invalid(span);
    };
    let branches = conditions.into_iter().zip(values).collect();
    Term::new(Head::If(branches, otherwise), ty, span)
}
