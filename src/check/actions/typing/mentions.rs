//! Telling an editor which names an action uses.

use super::Typer;
use super::names::CLOCK_NAMES;
use crate::check::{Mention, Namespace};
use crate::diagnostic::Span;
use crate::program::tree::LocalId;
use crate::syntax::ast::Name;
use crate::value::Type;

/// How many of the newest locals an unknown name is said to be looked for among.
const LOCALS_TRIED: usize = 256;

pub(super) fn mention(typer: &Typer, among: impl IntoIterator<Item = Namespace>, name: Name) {
    let mentions = typer.settings.mentions;
    if mentions.are_wanted() {
        for among in among {
            mentions.note(among, name.text, typer.span(name.range));
        }
    }
}

pub(super) fn declare_local(typer: &mut Typer, name: &str, span: Span, ty: Type) -> LocalId {
    typer.settings.mentions.record(|record| {
        let mention = Mention::new(Namespace::Local(span), name, span);
        record.locals.push((mention, ty.clone()));
    });
    typer.scope.declare(name, span, ty)
}

pub(super) fn own_fields(typer: &Typer) -> Option<Namespace> {
    typer.job.context.component.map(Namespace::Fields)
}

/// Notes all that a name could be, bare or called.
pub(super) fn mention_unknown(typer: &Typer, name: Name) {
    let locals = typer.scope.places().take(LOCALS_TRIED);
    mention(typer, locals.map(Namespace::Local), name);
    if let Some(own) = typer.job.context.component {
        let members = [Namespace::Fields, Namespace::Methods, Namespace::Required];
        mention(typer, members.map(|of| of(own)), name);
    }
    let rest = [
        Namespace::Constants,
        Namespace::Functions,
        Namespace::Builtins,
        Namespace::Types,
        Namespace::Words(&CLOCK_NAMES),
        Namespace::Keywords,
    ];
    mention(typer, rest, name);
}
