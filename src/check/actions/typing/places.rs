//! Which expressions can be written to.

use super::Typer;
use crate::check::actions::effects::EffectKind;
use crate::diagnostic::{Code, Span};
use crate::program::tree::{Head, LinkKind, Place, Root, Term};
use crate::program::{FieldId, Owner};
use crate::value::Type;

impl Typer<'_, '_> {
    /// Turns an expression that reads something into the place that it reads, and notes the write.
    pub(super) fn place(&mut self, mut term: Term) -> Option<Place> {
        let span = term.span();
        if *term.ty() == Type::Unknown {
            return None;
        }
        let (mut path, mut part) = (Vec::new(), None);
        let root = loop {
            let Some(link) = term.links.pop() else {
                break self.local_root(&term.head, span)?;
            };
            match link.kind {
                LinkKind::Part(index) => part = Some(index),
                LinkKind::Element(key) => path.push((key, link.ty)),
                LinkKind::Field(field) => break self.field_root(term, field, span)?,
                _ => return self.refuse_write(span),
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

    fn local_root(&mut self, head: &Head, span: Span) -> Option<Root> {
        match *head {
            Head::Local(local) => {
                self.scope.local_mut(local).assigned = true;
                Some(Root::Local(local))
            }
            Head::Constant(field) => {
                let declared = &self.program[field].declared;
                let name = &declared.name;
                let message = format!("`{name}` is a constant, and cannot be changed");
                self.problems
                    .report(Code::NotAssignable, span, message)
                    .help(format!("move it to `globals`, and write `world.{name}`"))
                    .related(declared.span, "declared here");
                None
            }
            Head::Invalid => None,
            _ => self.refuse_write(span),
        }
    }

    fn field_root(&mut self, entity: Term, field: FieldId, span: Span) -> Option<Root> {
        let own = match self.program[field].owner {
            Owner::Message(_) => {
                let name = &self.program[field].declared.name;
                let message =
                    format!("`msg.{name}` belongs to the telegram, and cannot be changed");
                self.problems
                    .report(Code::NotAssignable, span, message)
                    .help(format!("change a copy: `let {name} = msg.{name}`"));
                return None;
            }
            Owner::Component(component) => {
                entity.is_own_entity() && self.job.context.component == Some(component)
            }
            Owner::Global | Owner::Constant => false,
        };
        self.note(EffectKind::Writes { field, own }, span);
        Some(Root::Field(entity, field))
    }

    fn refuse_write<T>(&mut self, span: Span) -> Option<T> {
        self.problems
            .report(Code::NotAssignable, span, "this cannot be changed")
            .help("only a local, a field or a global can be, or an element or a part of one");
        None
    }
}
