//! Which expressions can be written to.

use super::Typer;
use crate::check::actions::effects::EffectKind;
use crate::check::given;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Head, LinkKind, Place, Root, Step, Term};
use crate::program::{FieldId, Node, Owner};
use crate::value::Type;

/// Turns an expression that reads something into the place that it reads, and notes the write.
pub(super) fn place(typer: &mut Typer, mut term: Term) -> Option<Place> {
    let span = term.span();
    if *term.ty() == Type::Unknown {
        return None;
    }
    let (mut path, mut part) = (Vec::new(), None);
    let root = loop {
        let Some(link) = term.links.pop() else {
            break local_root(typer, &term.head, span)?;
        };
        match link.kind {
            LinkKind::Part(index) => part = Some(index),
            LinkKind::Element(key) => path.push((Step::Key(key), link.ty)),
            LinkKind::Field(field) if matches!(typer.program[field].owner, Owner::Record(_)) => {
                path.push((Step::Field(field), link.ty))
            }
            LinkKind::Field(field) => break field_root(typer, term, field, span)?,
            LinkKind::Preset(_) => {
                let message = "this is what the files give a prefab, and cannot be changed";
                typer
                    .problems
                    .report(Code::NotAssignable, span, message)
                    .help("give the value in the `spawn`, or change the entity afterwards");
                return None;
            }
            _ => return refuse_write(typer, span),
        }
    };
    path.reverse();
    Some(Place {
        root,
        path,
        part,
        span,
    })
}

fn local_root(typer: &mut Typer, head: &Head, span: Span) -> Option<Root> {
    match *head {
        Head::Local(local) => {
            typer.scope.local_mut(local).assigned = true;
            Some(Root::Local(local))
        }
        Head::Constant(field) => {
            let declared = &typer.program[field].declared;
            let name = &declared.name;
            let message = format!("`{name}` is a constant, and cannot be changed");
            typer
                .problems
                .report(Code::NotAssignable, span, message)
                .help(format!("move it to `globals`, and write `world.{name}`"))
                .related(declared.span, "declared here");
            None
        }
        Head::Invalid => None,
        _ => refuse_write(typer, span),
    }
}

fn field_root(typer: &mut Typer, entity: Term, field: FieldId, span: Span) -> Option<Root> {
    let own = match typer.program[field].owner {
        Owner::Message(_) => {
            let name = &typer.program[field].declared.name;
            let message = format!("`msg.{name}` belongs to the telegram, and cannot be changed");
            typer
                .problems
                .report(Code::NotAssignable, span, message)
                .help(format!("change a copy: `let {name} = msg.{name}`"));
            return None;
        }
        _ if given::report_formula(&typer.program[field], span, typer.problems) => return None,
        Owner::Component(component) => {
            entity.is_own_entity() && typer.job.context.component == Some(component)
        }
        Owner::Table(table) => {
            let (declared, table) = (
                &typer.program[field].declared,
                &typer.program[table].declared.name,
            );
            let message = format!(
                "`{}` is a cell of table `{table}`, and cannot be changed",
                declared.name
            );
            typer
                .problems
                .report(Code::NotAssignable, span, message)
                .help("keep what changes in a record or a component, beside the row")
                .related(declared.span, "declared here");
            return None;
        }
        _ => false,
    };
    typer.note(EffectKind::Writes { field, own }, span);
    Some(Root::Field(entity, field))
}

/// Warns of a modified field that is written from its own value, which stores its modifiers for good.
pub(super) fn check_feedback(typer: &mut Typer, place: &Place, value: &Term) {
    let Root::Field(entity, field) = &place.root else {
        return;
    };
    let (sources, mut read) = (&typer.program.sources, None);
    if !typer.program[*field].is_modified {
        return;
    }
    value.walk(|node| {
        if let Node::Link { link, bare, .. } = node
            && matches!(link.kind, LinkKind::Field(it) if it == *field)
            && match entity.is_own_entity() {
                true => matches!(bare, Some(Head::SelfEntity)),
                false => sources
                    .text(place.span)
                    .starts_with(sources.text(link.span)),
            }
        {
            read.get_or_insert(link.span);
        }
    });
    let Some(span) = read else { return };
    let name = &typer.program[*field].declared.name;
    let message = format!(
        "this stores the modified value of `{name}` as its base, so its modifiers will count twice"
    );
    typer
        .problems
        .report(Code::ModifiedWrite, span, message)
        .help(format!(
            "write `base({})`, or use `+=` or `*=`",
            sources.text(span)
        ));
}

fn refuse_write<T>(typer: &mut Typer, span: Span) -> Option<T> {
    typer
        .problems
        .report(Code::NotAssignable, span, "this cannot be changed")
        .help("only a local, a field or a global can be, or an element or a part of one");
    None
}
