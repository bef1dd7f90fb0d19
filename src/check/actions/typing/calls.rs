//! Calls of methods, functions and `fn` values, and the changes to lists and maps.

use super::Typer;
use super::postfix::{Callable, Subject};
use crate::check::actions::effects::EffectKind;
use crate::diagnostic::{Code, Problem, Span};
use crate::program::tree::{Call, Change, Head, LinkKind, Term};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::{FunctionId, Type};

impl Typer<'_, '_> {
    pub(super) fn call(&mut self, subject: Subject, args: &[Expr], span: Span) -> Subject {
        match subject {
            Subject::Callable(Callable::Function(entity, function)) => {
                self.call_function(entity, function, args, span)
            }
            Subject::Callable(Callable::Builtin(id)) => self.call_builtin(id, args, span),
            Subject::Callable(Callable::Edit(target, edit)) => self.edit(target, edit, args, span),
            Subject::Callable(Callable::Verb) => Subject::invalid(span),
            other => self.call_value(other, args, span),
        }
    }

    fn call_function(
        &mut self,
        entity: Term,
        function: FunctionId,
        args: &[Expr],
        span: Span,
    ) -> Subject {
        let declared = &self.program[function];
        if args.len() != declared.params.len() {
            if !self.lost_params(function) {
                self.report_function_arity(function, args.len(), span);
            }
            return self.abandon(args, span);
        }
        let args = self.arguments(args, declared.params.iter().map(|param| &param.ty));
        let own = entity.is_own_entity() && declared.component == self.job.context.component;
        self.note(EffectKind::Calls { function, own }, span);
        let returns = self.result_of(function);
        let function = Some(function);
        outcome(entity, Call { function, args }, &returns, span)
    }

    fn report_function_arity(&mut self, function: FunctionId, given: usize, span: Span) {
        let declared = &self.program[function];
        let name = &declared.declared.name;
        let params = declared.params.iter();
        let params: Vec<String> = params
            .map(|param| format!("{}: {}", param.name, self.program.type_name(&param.ty)))
            .collect();
        self.report_arity(&format!("`{name}`"), &[params.len()], given, span)
            .help(format!("it is `{name}({})`", params.join(", ")))
            .related(declared.declared.span, "declared here");
    }

    fn call_value(&mut self, subject: Subject, args: &[Expr], span: Span) -> Subject {
        let value = self.value_of(subject, span);
        let signature = match value.ty() {
            Type::Fn(signature) if signature.params.len() == args.len() => signature.clone(),
            _ => {
                self.report_uncallable(&value, args.len(), span);
                return self.abandon(args, span);
            }
        };
        let args = self.arguments(args, &signature.params);
        self.note(EffectKind::CallsValue, span);
        let function = None;
        outcome(value, Call { function, args }, &signature.returns, span)
    }

    fn report_uncallable(&mut self, value: &Term, given: usize, span: Span) {
        let ty = self.quoted(value.ty());
        match value.ty() {
            Type::Unknown => {}
            Type::Fn(signature) => {
                self.report_arity(&ty, &[signature.params.len()], given, span);
            }
            _ => {
                let message = format!("this is {ty}, which cannot be called");
                self.problems
                    .report(Code::TypeMismatch, value.span(), message);
            }
        }
    }

    pub(super) fn arguments<'t>(
        &mut self,
        args: &[Expr],
        types: impl IntoIterator<Item = &'t Type>,
    ) -> Vec<Term> {
        let mut terms = Vec::with_capacity(args.len());
        for (arg, ty) in args.iter().zip(types) {
            terms.push(self.expect(arg, ty));
        }
        terms
    }

    /// Gives up on a call, but still looks for faults in its arguments.
    pub(super) fn abandon(&mut self, args: &[Expr], span: Span) -> Subject {
        let components = &self.program.names.components;
        for arg in args {
            // The callee may have been `all`, which takes any component.
            if !matches!(&arg.kind, ExprKind::Name(name) if components.get(name.text).is_some()) {
                self.expect(arg, &Type::Unknown);
            }
        }
        Subject::invalid(span)
    }

    pub(super) fn report_arity(
        &mut self,
        callee: &str,
        counts: &[usize],
        given: usize,
        span: Span,
    ) -> &mut Problem {
        let wanted = match counts {
            [0] => "no arguments".to_owned(),
            [1] => "1 argument".to_owned(),
            _ => {
                let counts: Vec<String> = counts.iter().map(usize::to_string).collect();
                format!("{} arguments", counts.join(" or "))
            }
        };
        let message = format!("{callee} takes {wanted}, but is given {given}");
        self.problems.report(Code::WrongArguments, span, message)
    }

    /// What a message calls the callee of a call.
    pub(super) fn callee_name(&self, call: &Term) -> String {
        match call.links.last().map(|link| &link.kind) {
            Some(LinkKind::Call(Call {
                function: Some(function),
                ..
            })) => format!("`{}`", self.program.function_name(*function)),
            _ => "this call".to_owned(),
        }
    }

    fn edit(&mut self, target: Term, edit: &str, args: &[Expr], span: Span) -> Subject {
        let (Type::List(item) | Type::Map(item, _)) = target.ty().clone() else {
            return self.abandon(args, span);
        };
        let change = match (edit, args) {
            ("push", [arg]) => Change::Push(self.expect(arg, &item)),
            ("remove", [arg]) => Change::Remove(self.expect(arg, &item)),
            ("pop", []) => Change::Pop,
            ("clear", []) => Change::Clear,
            _ => {
                let count = usize::from(matches!(edit, "push" | "remove"));
                self.report_arity(&format!("`{edit}`"), &[count], args.len(), span);
                return self.abandon(args, span);
            }
        };
        self.change(target, change, &item, span)
    }

    fn change(&mut self, target: Term, change: Change, item: &Type, span: Span) -> Subject {
        let Some(place) = self.place(target) else {
            return Subject::invalid(span);
        };
        let pops = matches!(change, Change::Pop);
        let head = Head::Edit(Box::new(place), change);
        if pops {
            Subject::Value(Term::new(head, item.clone(), span))
        } else {
            Subject::Nothing(Term::new(head, Type::Unknown, span))
        }
    }
}

fn outcome(callee: Term, call: Call, returns: &Option<Type>, span: Span) -> Subject {
    let call = LinkKind::Call(call);
    match returns {
        Some(ty) => Subject::Value(callee.then(call, ty.clone(), span)),
        None => Subject::Nothing(callee.then(call, Type::Unknown, span)),
    }
}
