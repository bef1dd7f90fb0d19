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
/// The same for fields and constants, where they are tried one by one.
const FIELDS_TRIED: usize = 1024;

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

/// Notes the locals, fields and constants of some types, which an unknown name could have been.
pub(super) fn mention_fitting(typer: &Typer, name: Name, fits: fn(&Type) -> bool) {
    if !typer.settings.mentions.are_wanted() {
        return;
    }
    let (scope, program) = (&typer.scope, typer.program);
    let locals = scope.names().take(LOCALS_TRIED);
    let locals = locals.filter(|local| scope.find(local).is_some_and(|(_, ty)| fits(ty)));
    let places = locals.filter_map(|local| scope.place(local));
    mention(typer, places.map(Namespace::Local), name);
    let own = typer.own().into_iter().flat_map(|own| own.fields.ids());
    let fields = own.chain(program.names.constants.ids()).take(FIELDS_TRIED);
    let fields = fields.filter(|&id| fits(&program[id].ty));
    mention(typer, fields.map(Namespace::Field), name);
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
        Namespace::CallableTypes,
        Namespace::Words(&CLOCK_NAMES),
        Namespace::Keywords,
    ];
    mention(typer, rest, name);
}
