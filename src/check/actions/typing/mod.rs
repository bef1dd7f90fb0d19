//! The type checker: from one job's text to its typed tree and the list of its effects.

mod builtins;
mod calls;
mod coercion;
mod data;
mod doubts;
mod edits;
mod expressions;
mod fields;
mod loops;
mod mentions;
mod names;
mod operators;
mod parts;
mod paths;
mod places;
mod postfix;
mod scope;
mod statements;
mod values;
mod verbs;
mod waits;

use std::collections::HashMap;

use super::Settings;
use super::catalog::Catalog;
use super::effects::{Effect, EffectKind};
use crate::check::examples::example;
use crate::check::job::{Job, Role, Trigger};
use crate::check::type_text::TypeResolver;
use crate::diagnostic::{Code, Problem, Problems, Span};
use crate::load::LiteralMap;
use crate::program::tree::{Body, Statement, Term};
use crate::program::{Component, ComponentId, Function, Program, Wait, types};
use crate::syntax::ast::{Name, Parsed, SyntaxError, TextRange, TypeExpr};
use crate::syntax::{parse_block, parse_expression, parse_parameter, parse_script, parse_value};
use crate::value::{FunctionId, Type};
pub(super) use parts::Part;
use scope::Scope;

pub(super) struct Typed {
    pub body: Body,
    pub effects: Vec<Effect>,
    /// For a condition of a test.
    pub operands: Vec<Part>,
    pub waits: Vec<(Wait, Option<Condition>)>,
}

/// What ends a wait, with its effects.
pub(super) type Condition = (Body, Vec<Effect>);

pub(super) fn check<'a, 'p>(
    program: &'p Program,
    job: &'a Job<'a>,
    settings: &'a Settings<'a>,
    catalog: &'a mut Catalog<'p>,
    problems: &'a mut Problems,
) -> Typed {
    let mut literal = LiteralMap::new(&program.sources, job.span);
    let (text, excerpt): (String, Job);
    let mut job = job;
    if let (Role::Excerpt(pieces), Some(whole)) = (&job.role, job.text) {
        text = pieces.iter().map(|piece| &whole[piece.clone()]).collect();
        literal.keep_only(pieces);
        excerpt = Job {
            text: Some(&text),
            ..job.clone()
        };
        job = &excerpt;
    }
    let mut typer = Typer {
        program,
        job,
        settings,
        catalog,
        problems,
        literal,
        scope: Scope::default(),
        returns: None,
        receiver: None,
        loops: 0,
        effects: Vec::new(),
        operands: Vec::new(),
        trigger: job.context.trigger,
        waits: Vec::new(),
        labels: HashMap::new(),
        heard: Type::Unknown,
        wanted: None,
    };
    let statements = typer.whole_job();
    let params = typer.function().map_or(0, |it| it.params.len());
    Typed {
        body: Body {
            statements,
            locals: typer.scope.into_locals(),
            params,
            returns: typer.returns,
        },
        effects: typer.effects,
        operands: typer.operands,
        waits: typer.waits,
    }
}

struct Typer<'a, 'p> {
    program: &'p Program,
    job: &'a Job<'a>,
    settings: &'a Settings<'a>,
    catalog: &'a mut Catalog<'p>,
    problems: &'a mut Problems,
    literal: LiteralMap,
    scope: Scope,
    returns: Option<Type>,
    /// In a value of an `attach` or a `spawn`: the component whose methods a literal may name.
    receiver: Option<ComponentId>,
    /// How many loops the present statement is in.
    loops: usize,
    effects: Vec<Effect>,
    operands: Vec<Part>,
    /// That of the job, except in the condition of a wait.
    trigger: Trigger,
    waits: Vec<(Wait, Option<Condition>)>,
    labels: HashMap<String, Span>,
    /// What the last wait gives.
    heard: Type,
    /// The last chain that had a type to fit, with that type.
    wanted: Option<(Span, Type)>,
}

impl<'p> Typer<'_, 'p> {
    fn whole_job(&mut self) -> Vec<Statement> {
        match self.job.role {
            Role::Value(ref ty) | Role::Default(ref ty) | Role::Derived(ref ty) => {
                self.whole_expression(ty.clone())
            }
            Role::Literal(ref value, ref ty) => {
                self.returns = Some(ty.clone());
                vec![Statement::Return(Some(Term::literal(
                    value.clone(),
                    ty.clone(),
                    self.job.span,
                )))]
            }
            Role::Asked { ref ty, .. } => match ty {
                Some(ty) => self.whole_expression(ty.clone()),
                None => self.any_expression(),
            },
            Role::Score => self.whole_expression(Type::Float),
            Role::Guard
            | Role::AlwaysGuard
            | Role::Until
            | Role::Expect
            | Role::Awaited
            | Role::Sought => self.whole_expression(Type::Bool),
            Role::Delay | Role::Period | Role::Lasts => self.whole_expression(Type::Duration),
            Role::BareHandler => match self.refuse_bare_state() {
                true => Vec::new(),
                false => self.whole_block(),
            },
            Role::Actions | Role::Excerpt(_) | Role::OnCreate | Role::Body(_) | Role::Script => {
                self.whole_block()
            }
        }
    }

    fn whole_block(&mut self) -> Vec<Statement> {
        if let Role::Body(function) = self.job.role {
            self.enter(function);
        }
        let Some(text) = self.job.text else {
            return self.return_zero();
        };
        let parse = if self.job.role == Role::Script {
            parse_script
        } else {
            parse_block
        };
        let parsed = parse(text, self.settings.nesting);
        let is_whole = parsed.errors.is_empty();
        self.report_syntax(parsed.errors);
        if is_whole {
            statements::require_return(self, &parsed.tree);
        }
        statements::check_block(self, &parsed.tree)
    }

    fn enter(&mut self, id: FunctionId) {
        let function = &self.program[id];
        self.returns = self.result_of(id);
        for param in &function.params {
            mentions::declare_local(self, &param.name, param.span, param.ty.clone());
        }
        if function.host && !function.pure {
            self.note(EffectKind::Hosted, function.declared.span);
        }
    }

    fn return_zero(&self) -> Vec<Statement> {
        let span = self.job.span;
        let zero = |ty: &Type| Term::literal(types::zero(self.program, ty), ty.clone(), span);
        vec![Statement::Return(self.returns.as_ref().map(zero))]
    }

    /// An expression that gives its block its type.
    fn any_expression(&mut self) -> Vec<Statement> {
        let parsed = parse_expression(self.job.text.unwrap_or_default(), self.settings.nesting);
        self.report_syntax(parsed.errors);
        let value = expressions::infer(self, &parsed.tree, None);
        self.returns = Some(value.ty().clone());
        vec![Statement::Return(Some(value))]
    }

    fn whole_expression(&mut self, ty: Type) -> Vec<Statement> {
        self.returns = Some(ty.clone());
        let Some(text) = self.job.text else {
            return Vec::new();
        };
        let errors_before = self.problems.errors();
        let parsed = match self.job.role {
            Role::Value(_) | Role::Derived(_) | Role::Lasts | Role::Score => {
                parse_value(text, self.settings.nesting)
            }
            Role::Default(_) => match parse_parameter(text, self.settings.nesting)
                .tree
                .and_then(|it| it.default)
            {
                Some(tree) => Parsed {
                    tree,
                    errors: Vec::new(),
                },
                None => return Vec::new(),
            },
            _ => parse_expression(text, self.settings.nesting),
        };
        self.report_syntax(parsed.errors);
        let value = coercion::expect(self, &parsed.tree, &ty);
        if matches!(self.job.role, Role::Expect | Role::Awaited | Role::Sought)
            && self.problems.errors() == errors_before
        {
            let effects_before = self.effects.len();
            parts::collect(self, text, &parsed.tree);
            self.effects.truncate(effects_before);
        }
        vec![Statement::Return(Some(value))]
    }

    /// Reports a handler that is only a state's name.
    fn refuse_bare_state(&mut self) -> bool {
        let word = self.job.text.unwrap_or_default().trim();
        let state = self.own().and_then(|own| own.state_names.get(word));
        if state.is_none() && word != "previous" {
            return false;
        }
        let message = format!("`{word}` is a state, but a handler that is a string holds actions");
        let handler = self.example(&format!("{{ to = \"{word}\" }}"));
        self.problems
            .report(Code::InvalidHandler, self.job.span, message)
            .help(format!("to go there, write `{handler}`"));
        true
    }

    fn report_syntax(&mut self, errors: Vec<SyntaxError>) {
        for error in errors {
            let code = if error.too_deep {
                Code::Limit
            } else {
                Code::ActionSyntax
            };
            let problem = self.report(code, error.range, error.message);
            problem.help = error.help;
            problem.suggest(error.meant);
        }
    }

    fn annotation(&mut self, written: &TypeExpr) -> Type {
        let mut resolver = TypeResolver {
            program: self.program,
            doubts: self.settings.doubts,
            mentions: self.settings.mentions,
            literal: &self.literal,
            problems: self.problems,
        };
        resolver.resolve(written)
    }

    fn function(&self) -> Option<&'p Function> {
        match self.job.role {
            Role::Body(function) => Some(&self.program[function]),
            _ => None,
        }
    }

    /// The component in which the actions are written.
    fn own(&self) -> Option<&'p Component> {
        self.job.context.component.map(|id| &self.program[id])
    }

    fn span(&self, range: TextRange) -> Span {
        self.literal.span(range.start..range.end)
    }

    fn note(&mut self, kind: EffectKind, span: Span) {
        self.effects.push(Effect { kind, span });
    }

    fn report(&mut self, code: Code, range: TextRange, message: impl Into<String>) -> &mut Problem {
        let span = self.span(range);
        self.problems.report(code, span, message)
    }

    fn report_unknown<'n>(
        &mut self,
        code: Code,
        name: Name,
        message: String,
        candidates: impl IntoIterator<Item = &'n str>,
    ) -> &mut Problem {
        let span = self.span(name.range);
        self.problems
            .report_unknown(code, span, message, name.text, candidates)
    }

    fn example(&self, toml: &str) -> String {
        example(&self.program.sources, self.job.span, toml)
    }

    /// A type in backticks.
    fn quoted(&self, ty: &Type) -> String {
        format!("`{}`", self.program.type_name(ty))
    }
}
