//! Calls of built-ins, checked by what their rows say.

use super::Typer;
use super::postfix::Subject;
use crate::builtins::{self, Arguments, Effect};
use crate::check::Namespace;
use crate::check::actions::effects::EffectKind;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{BuiltinId, Fragment, Head, Term, Verb};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::Type;

impl Typer<'_, '_> {
    pub(super) fn call_builtin(&mut self, id: BuiltinId, args: &[Expr], span: Span) -> Subject {
        let row = builtins::row(id);
        if let (Arguments::Named, [_, last]) = (row.arguments, args)
            && let ExprKind::Text(name) = &last.kind
        {
            self.settings
                .mentions
                .note(Namespace::AnyEntity, name, self.span(last.range));
        }
        if !row.counts.contains(&args.len()) {
            self.report_arity(&format!("`{}`", row.name), row.counts, args.len(), span);
            return self.abandon(args, span);
        }
        let (terms, types) = match row.arguments {
            Arguments::Line => return self.command(&args[0], span),
            Arguments::Component => (
                vec![self.component_argument(row.name, &args[0])],
                Vec::new(),
            ),
            Arguments::Typed(types) => (self.arguments(args, types), types.to_vec()),
            Arguments::Named => (
                self.arguments(args, &[Type::Entity, Type::Text]),
                Vec::new(),
            ),
            Arguments::Alike(count) => {
                let (alike, floats) = args.split_at(count.min(args.len()));
                let (mut terms, ty) = self.unify(&Vec::from_iter(alike), None);
                terms.extend(self.arguments(floats, [&Type::Float]));
                (terms, vec![ty; alike.len()])
            }
            Arguments::Any => {
                let terms: Vec<Term> = args.iter().map(|arg| self.shown(arg)).collect();
                let types = terms.iter().map(|term| term.ty().clone()).collect();
                (terms, types)
            }
        };
        let Some(result) = (row.result)(&types) else {
            if types[0] != Type::Unknown {
                let message = format!(
                    "`{}` takes {}, not {}",
                    row.name,
                    row.takes,
                    self.quoted(&types[0])
                );
                self.problems
                    .report(Code::TypeMismatch, terms[0].span(), message);
            }
            return Subject::invalid(span);
        };
        if let (Arguments::Any, [_, weights]) = (row.arguments, &terms[..]) {
            self.check_weights(weights);
        }
        match row.effect {
            Effect::Acts => self.note(EffectKind::Acts(row.name), span),
            Effect::Draws => self.note(EffectKind::Draws, span),
            Effect::Prints => self.note(EffectKind::Prints, span),
            Effect::Pure | Effect::OwnEntity | Effect::World | Effect::Clock => {}
        }
        let term = Term::new(Head::Builtin(id, terms), result, span);
        match row.effect {
            Effect::Acts | Effect::Prints if *term.ty() == Type::Unknown => Subject::Nothing(term),
            _ => Subject::Value(term),
        }
    }

    /// A statement that is a word and one operand.
    pub(super) fn builtin_statement(
        &mut self,
        word: &str,
        operand: &Expr,
        span: Span,
    ) -> Option<Term> {
        match self.call_builtin(
            builtins::find_statement(word)?,
            std::slice::from_ref(operand),
            span,
        ) {
            Subject::Nothing(term) => Some(term),
            _ => None,
        }
    }

    fn check_weights(&mut self, weights: &Term) {
        match weights.ty() {
            Type::Unknown => {}
            Type::List(weight) if matches!(**weight, Type::Int | Type::Float | Type::Unknown) => {}
            other => {
                let message = format!("weights are a list of numbers, not {}", self.quoted(other));
                self.problems
                    .report(Code::TypeMismatch, weights.span(), message);
            }
        }
    }

    fn component_argument(&mut self, builtin: &str, component: &Expr) -> Term {
        let found = match component.kind {
            ExprKind::Name(name) => self.component_named(name),
            ExprKind::Error => None,
            _ => {
                let message = format!("`{builtin}` takes the name of a component");
                self.report(Code::WrongArguments, component.range, message)
                    .help(format!(
                        "write it without quotes, as in `{builtin}(health)`"
                    ));
                None
            }
        };
        Term::new(
            found.map_or(Head::Invalid, Head::Component),
            Type::Int,
            self.span(component.range),
        )
    }

    fn command(&mut self, line: &Expr, span: Span) -> Subject {
        self.settings.mentions.record(|it| {
            it.commands
                .push((self.span(line.range), self.job.context.component))
        });
        let fragments = match &line.kind {
            ExprKind::Text(text) => vec![Fragment::Text(text.as_ref().into())],
            ExprKind::Interpolated(parts) => self.fragments(parts),
            ExprKind::Error => Vec::new(),
            _ => {
                let message = "`command` takes only a text literal";
                self.report(Code::WrongArguments, line.range, message)
                    .help("put values into it with braces: `command('{self} set hp {n}')`");
                Vec::new()
            }
        };
        Subject::Nothing(self.verb("command", Verb::Command(fragments), span))
    }
}
