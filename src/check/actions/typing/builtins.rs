//! The built-in functions.

use super::Typer;
use super::coercion::floated;
use super::postfix::Subject;
use crate::check::Namespace;
use crate::check::actions::effects::EffectKind;
use crate::check::actions::tree::{Formula, Fragment, Head, LinkKind, Order, Term, Verb};
use crate::diagnostic::{Code, Span};
use crate::program::{Binary, Builtin, Unary};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::{Type, Value};

pub(super) struct Entry {
    name: &'static str,
    /// The numbers of arguments that it may be given.
    counts: &'static [usize],
    rule: Rule,
}

/// How a built-in is checked, and what it becomes.
#[derive(Clone, Copy)]
enum Rule {
    /// On a float, giving a float.
    Float(Unary),
    TwoFloats(Binary),
    Rounding(Unary),
    /// For ints or durations, and for floats.
    Signed(Unary, Unary),
    Extreme(Binary, Binary),
    Clamp,
    Random,
    Lerp,
    ToFloat,
    Seconds,
    MakeVector,
    /// With how many of its arguments are vectors. The rest are floats.
    Vectors(Formula, usize),
    /// With its parameters' types, and the type of its result if it has one.
    Fixed(Builtin, &'static [Type], Option<&'static Type>),
    Children,
    Index,
    Parent,
    All,
    Len,
    Keys,
    Pick,
    Print,
    Command,
}

const fn entry(name: &'static str, counts: &'static [usize], rule: Rule) -> Entry {
    Entry { name, counts, rule }
}

static BUILTINS: [Entry; 43] = {
    use Builtin::{CancelAll, Chance, Child, Name, Pending, Remaining, SetOrder, SetParent};
    use Rule::{Extreme, Fixed, Rounding, Signed, TwoFloats, Vectors};
    use Type::{Bool, Duration, Entity, Float, Int, Text, Timer};
    [
        entry("min", &[2], Extreme(Binary::MinInt, Binary::MinFloat)),
        entry("max", &[2], Extreme(Binary::MaxInt, Binary::MaxFloat)),
        entry("clamp", &[3], Rule::Clamp),
        entry("abs", &[1], Signed(Unary::AbsInt, Unary::AbsFloat)),
        entry("sign", &[1], Signed(Unary::SignInt, Unary::SignFloat)),
        entry("lerp", &[3], Rule::Lerp),
        entry("sqrt", &[1], Rule::Float(Unary::Sqrt)),
        entry("pow", &[2], TwoFloats(Binary::Pow)),
        entry("exp", &[1], Rule::Float(Unary::Exp)),
        entry("ln", &[1], Rule::Float(Unary::Ln)),
        entry("sin", &[1], Rule::Float(Unary::Sin)),
        entry("cos", &[1], Rule::Float(Unary::Cos)),
        entry("atan2", &[2], TwoFloats(Binary::Atan2)),
        entry("floor", &[1], Rounding(Unary::Floor)),
        entry("ceil", &[1], Rounding(Unary::Ceil)),
        entry("round", &[1], Rounding(Unary::Round)),
        entry("float", &[1], Rule::ToFloat),
        entry("seconds", &[1], Rule::Seconds),
        entry("vec2", &[2], Rule::MakeVector),
        entry("vec3", &[3], Rule::MakeVector),
        entry("length", &[1], Vectors(Formula::Length, 1)),
        entry("distance", &[2], Vectors(Formula::Distance, 2)),
        entry("dot", &[2], Vectors(Formula::Dot, 2)),
        entry("normalize", &[1], Vectors(Formula::Normalize, 1)),
        entry("move_toward", &[3], Vectors(Formula::MoveToward, 2)),
        entry("len", &[1], Rule::Len),
        entry("keys", &[1], Rule::Keys),
        entry("random", &[0, 2], Rule::Random),
        entry("chance", &[1], Fixed(Chance, &[Float], Some(&Bool))),
        entry("pick", &[1, 2], Rule::Pick),
        entry("name", &[1], Fixed(Name, &[Entity], Some(&Text))),
        entry("index", &[1], Rule::Index),
        entry("parent", &[1], Rule::Parent),
        entry("children", &[1], Rule::Children),
        entry("child", &[2], Fixed(Child, &[Entity, Text], Some(&Entity))),
        entry("all", &[1], Rule::All),
        entry(
            "set_parent",
            &[2],
            Fixed(SetParent, &[Entity, Entity], None),
        ),
        entry("set_order", &[2], Fixed(SetOrder, &[Entity, Int], None)),
        entry("pending", &[1], Fixed(Pending, &[Timer], Some(&Bool))),
        entry(
            "remaining",
            &[1],
            Fixed(Remaining, &[Timer], Some(&Duration)),
        ),
        entry("cancel_all", &[1], Fixed(CancelAll, &[Entity], None)),
        entry("print", &[1], Rule::Print),
        entry("command", &[1], Rule::Command),
    ]
};

pub(super) fn find(name: &str) -> Option<&'static Entry> {
    BUILTINS.iter().find(|entry| entry.name == name)
}

pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    BUILTINS.iter().map(|entry| entry.name)
}

/// A call of a built-in whose arguments have been checked.
struct Use {
    entry: &'static Entry,
    args: Vec<Term>,
    /// The type of the first argument, and of those that must agree with it.
    ty: Type,
    span: Span,
}

impl Typer<'_, '_> {
    pub(super) fn call_builtin(
        &mut self,
        entry: &'static Entry,
        args: &[Expr],
        span: Span,
    ) -> Subject {
        if let (Rule::Fixed(Builtin::Child, ..), [_, last]) = (entry.rule, args)
            && let ExprKind::Text(name) = &last.kind
        {
            self.settings
                .mentions
                .note(Namespace::AnyEntity, name, self.span(last.range));
        }
        if !entry.counts.contains(&args.len()) {
            self.report_arity(&format!("`{}`", entry.name), entry.counts, args.len(), span);
            return self.abandon(args, span);
        }
        match (entry.rule, args) {
            (Rule::All, [component]) => self.all(component, span),
            (Rule::Command, [line]) => self.command(line, span),
            _ => {
                let (args, ty) = self.builtin_arguments(entry.rule, args);
                self.finish_builtin(Use {
                    entry,
                    args,
                    ty,
                    span,
                })
            }
        }
    }

    fn builtin_arguments(&mut self, rule: Rule, args: &[Expr]) -> (Vec<Term>, Type) {
        let types: &[Type] = match rule {
            Rule::Float(_) | Rule::TwoFloats(_) | Rule::ToFloat | Rule::MakeVector => {
                &[Type::Float, Type::Float, Type::Float]
            }
            Rule::Seconds => &[Type::Duration],
            Rule::Children | Rule::Index | Rule::Parent => &[Type::Entity],
            Rule::Fixed(_, types, _) => types,
            Rule::Lerp => return self.alike_then_floats(args, 2),
            Rule::Vectors(_, count) => return self.alike_then_floats(args, count),
            Rule::Pick | Rule::Print => return self.unrelated(args),
            _ => return self.alike_then_floats(args, args.len()),
        };
        (self.arguments(args, types), types[0].clone())
    }

    fn alike_then_floats(&mut self, args: &[Expr], count: usize) -> (Vec<Term>, Type) {
        let (alike, floats) = args.split_at(count);
        let (mut terms, ty) = self.unify(&Vec::from_iter(alike), None);
        terms.extend(self.arguments(floats, [&Type::Float]));
        (terms, ty)
    }

    fn unrelated(&mut self, args: &[Expr]) -> (Vec<Term>, Type) {
        let mut terms = Vec::with_capacity(args.len());
        for arg in args {
            terms.push(self.shown(arg));
        }
        let ty = terms.first().map_or(&Type::Unknown, Term::ty).clone();
        (terms, ty)
    }

    fn finish_builtin(&mut self, call: Use) -> Subject {
        let span = call.span;
        let (builtin, result) = match (call.entry.rule, &call.ty) {
            (Rule::Fixed(builtin, _, result), _) => (builtin, result.cloned()),
            (Rule::Print, _) => (Builtin::Print, None),
            (Rule::Children, _) => (Builtin::Children, Some(Type::List(Type::Entity.into()))),
            (Rule::Keys, Type::Map(key, _)) => (Builtin::Keys, Some(Type::List(key.clone()))),
            (Rule::Random, _) if call.args.is_empty() => (Builtin::Random, Some(Type::Float)),
            (Rule::Random, Type::Int | Type::Float | Type::Duration) => {
                (Builtin::Random, Some(call.ty))
            }
            (Rule::Pick, Type::List(element)) => {
                self.check_weights(call.args.get(1));
                (Builtin::Pick, Some(Type::clone(element)))
            }
            (Rule::Len, Type::Text | Type::List(_) | Type::Map(..)) => {
                if let Some(Head::Group(group)) = call.args.first().and_then(Term::bare) {
                    let count = Value::Int(group.count.into());
                    return Subject::Value(Term::literal(count, Type::Int, span));
                }
                (Builtin::Len, Some(Type::Int))
            }
            _ => return Subject::Value(self.calculation(call)),
        };
        if builtin.changes_world() {
            self.note(EffectKind::Acts(call.entry.name), span);
        } else if builtin.draws() {
            self.note(EffectKind::Draws, span);
        } else if builtin == Builtin::Print {
            self.note(EffectKind::Prints, span);
        }
        let head = Head::Builtin(builtin, call.args);
        match result {
            Some(ty) => Subject::Value(Term::new(head, ty, span)),
            None => Subject::Nothing(Term::new(head, Type::Unknown, span)),
        }
    }

    fn check_weights(&mut self, weights: Option<&Term>) {
        let Some(weights) = weights else { return };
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

    /// A built-in that becomes operators on words.
    fn calculation(&mut self, call: Use) -> Term {
        let (rule, ty, span) = (call.entry.rule, call.ty.clone(), call.span);
        let place = call.args.first().map_or(span, Term::span);
        let term = match formula(rule, &ty, call.args.len()) {
            Some((formula, result)) => {
                let widens = formula == Formula::Lerp;
                let args = call.args.into_iter();
                let args = args.map(|arg| if widens { floated(arg) } else { arg });
                let head = Head::Formula(formula, args.collect());
                Some(Term::new(head, result, span))
            }
            None => self.operator(rule, &ty, call.args, span),
        };
        term.unwrap_or_else(|| {
            if ty != Type::Unknown {
                let (name, found) = (call.entry.name, self.quoted(&ty));
                let message = format!("`{name}` takes {}, not {found}", takes(rule));
                self.problems.report(Code::TypeMismatch, place, message);
            }
            Term::invalid(span)
        })
    }

    fn operator(&self, rule: Rule, ty: &Type, args: Vec<Term>, span: Span) -> Option<Term> {
        let mut args = args.into_iter();
        let mut first = args.next()?;
        let mut binary = |op| Some(LinkKind::Binary(op, Order::Written, args.next()?));
        let (link, result) = match (rule, ty) {
            (Rule::ToFloat, _) | (Rule::Rounding(_), Type::Int) => {
                // A lone argument would pass for a place that can be assigned.
                let head = Head::Formula(Formula::Gather, vec![first]);
                return Some(Term::new(head, ty.clone(), span));
            }
            (Rule::Signed(Unary::SignInt, _), Type::Duration) => {
                (LinkKind::Unary(Unary::SignInt), &Type::Int)
            }
            (Rule::Float(op) | Rule::Signed(_, op), Type::Float)
            | (Rule::Signed(op, _), Type::Int | Type::Duration) => (LinkKind::Unary(op), ty),
            (Rule::TwoFloats(op) | Rule::Extreme(_, op), Type::Float)
            | (Rule::Extreme(op, _), Type::Int | Type::Duration) => (binary(op)?, ty),
            (Rule::Rounding(op), Type::Float) => (LinkKind::Unary(op), &Type::Int),
            (Rule::Index, _) => (LinkKind::IndexOf, &Type::Int),
            (Rule::Parent, _) => (LinkKind::ParentOf, &Type::Entity),
            (Rule::Seconds, _) => {
                first = first.unary(Unary::IntToFloat, Type::Float);
                let second = Value::Float(self.program.clock.second() as f64);
                let second = Term::literal(second, Type::Float, span);
                let link = LinkKind::Binary(Binary::DivideFloat, Order::Written, second);
                (link, &Type::Float)
            }
            _ => return None,
        };
        Some(first.then(link, result.clone(), span))
    }

    fn all(&mut self, component: &Expr, span: Span) -> Subject {
        let found = match component.kind {
            ExprKind::Name(name) => self.component_named(name),
            ExprKind::Error => None,
            _ => {
                let message = "`all` takes the name of a component";
                self.report(Code::WrongArguments, component.range, message)
                    .help("write it without quotes, as in `all(health)`");
                None
            }
        };
        let head = found.map_or(Head::Invalid, |id| {
            Head::Builtin(Builtin::All(id), Vec::new())
        });
        Subject::Value(Term::new(head, Type::List(Type::Entity.into()), span))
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

/// The formula for a built-in on this type, and the type that it gives.
fn formula(rule: Rule, ty: &Type, count: usize) -> Option<(Formula, Type)> {
    Some(match (rule, ty) {
        (Rule::MakeVector, _) if count == 2 => (Formula::Gather, Type::Vec2),
        (Rule::MakeVector, _) => (Formula::Gather, Type::Vec3),
        (Rule::Clamp, Type::Int | Type::Float | Type::Duration) => (Formula::Clamp, ty.clone()),
        (Rule::Lerp, Type::Int | Type::Float) => (Formula::Lerp, Type::Float),
        (Rule::Lerp, Type::Vec2 | Type::Vec3) => (Formula::Lerp, ty.clone()),
        (Rule::Vectors(formula, _), Type::Vec2 | Type::Vec3) => match formula {
            Formula::Normalize | Formula::MoveToward => (formula, ty.clone()),
            _ => (formula, Type::Float),
        },
        _ => return None,
    })
}

/// What a built-in that accepts several types accepts.
fn takes(rule: Rule) -> &'static str {
    match rule {
        Rule::Rounding(_) => "a number",
        Rule::Lerp => "numbers or vectors",
        Rule::Vectors(..) => "vectors",
        Rule::Len => "text, a list or a map",
        Rule::Keys => "a map",
        Rule::Pick => "a list",
        _ => "numbers or durations",
    }
}
