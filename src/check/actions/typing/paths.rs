//! Paths to declared entities, such as `@wolf[3]/tail`, and names in quotes.

use super::{Typer, builtins, coercion};
use crate::diagnostic::{Code, Span, did_you_mean};
use crate::program::tree::{Head, Term};
use crate::syntax::ast::{Expr, Name, TextRange};
use crate::value::{EntityRef, Type, Value};

pub(super) fn entity_path(typer: &mut Typer, path: Name, span: Span) -> Term {
    let program = typer.program;
    let start = path.range.start;
    typer
        .settings
        .mentions
        .note_path(program, None, path.text, |bytes| {
            typer.literal.span(start + bytes.start..start + bytes.end)
        });
    let number = spawn_number(typer, path);
    let meant =
        number.map(|number| format!("for a spawned entity, write `@'{}#{number}'`", path.text));
    let found = program.find_path(&program.entities, path.text);
    match (found, meant) {
        (Some(_), Some(help)) => {
            let message = format!("this is `@{}` and a comment", path.text);
            typer
                .problems
                .report(Code::CommentInName, span, message)
                .help(help);
        }
        (None, Some(help)) => {
            let message = format!("unknown entity `{}`", path.text);
            typer
                .report(Code::UnknownEntity, path.range, message)
                .help(help);
        }
        (None, None) => report_unknown_path(typer, path),
        (Some(_), None) => {}
    }
    let Some(found) = found else {
        return Term::invalid(span);
    };
    if found.is_list {
        let ty = Type::List(Type::Entity.into());
        return Term::new(Head::Group(found.group), ty, span);
    }
    let entity = EntityRef::declared(found.group.first);
    Term::literal(Value::Entity(entity), Type::Entity, span)
}

/// The digits of a `#1` that follows a path directly, and so starts a comment.
fn spawn_number<'a>(typer: &Typer<'a, '_>, path: Name) -> Option<&'a str> {
    let rest = typer.job.text?.get(path.range.end..)?.strip_prefix('#')?;
    let digits = rest.split(|letter: char| !letter.is_ascii_digit()).next();
    digits.filter(|digits| !digits.is_empty())
}

/// `@'wolf#1'`, which is looked up as it runs.
pub(super) fn named_entity(typer: &mut Typer, name: &Expr, span: Span) -> Term {
    let literal = typer.span(name.range);
    let mentions = typer.settings.mentions;
    mentions.record(|it| it.entity_names.push(literal));
    let name = coercion::expect(typer, name, &Type::Text);
    builtins::by_syntax("@", vec![name], Type::Entity, span)
}

/// Reports the first part of a path that leads nowhere.
fn report_unknown_path(typer: &mut Typer, path: Name) {
    let program = typer.program;
    let (mut siblings, mut start) = (&program.entities, path.range.start);
    let doubts = typer.settings.doubts;
    let mut is_partial = doubts.top_level;
    for segment in path.text.split('/') {
        let text = segment.split('[').next().unwrap_or(segment);
        let range = TextRange::new(start, start + segment.len());
        let is_last = range.end - path.range.start == path.text.len();
        let whole = program.find_path(siblings, text);
        let mut nearest = None;
        let help = match (program.find_path(siblings, segment), whole) {
            (Some(found), _) if is_last || !found.is_list => {
                (siblings, start) = (&program[found.template].children, range.end + 1);
                is_partial |= doubts.templates.contains(&found.template);
                continue;
            }
            (_, Some(whole)) if whole.is_list => Some(format!(
                "`{text}` has `count = {}`, and is picked by an index from 0",
                whole.group.count
            )),
            (_, Some(_)) => Some(format!("`{text}` has no `count`, so it takes no index")),
            _ if is_partial => return,
            _ => {
                let names = siblings.list.iter().map(|it| it.declared.name.as_str());
                nearest = typer.problems.nearest(text, names);
                nearest.map(did_you_mean)
            }
        };
        let message = format!("unknown entity `{}`", path.text);
        let problem = typer.report(Code::UnknownEntity, range, message);
        problem.help = help;
        problem.replacement = nearest.map(|name| format!("{name}{}", &segment[text.len()..]));
        return;
    }
}
