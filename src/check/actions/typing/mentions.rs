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

impl Typer<'_, '_> {
    pub(super) fn mention(&self, among: impl IntoIterator<Item = Namespace>, name: Name) {
        let mentions = self.settings.mentions;
        if mentions.are_wanted() {
            for among in among {
                mentions.note(among, name.text, self.span(name.range));
            }
        }
    }

    pub(super) fn declare_local(&mut self, name: &str, span: Span, ty: Type) -> LocalId {
        self.settings.mentions.record(|record| {
            let mention = Mention::new(Namespace::Local(span), name, span);
            record.locals.push((mention, ty.clone()));
        });
        self.scope.declare(name, span, ty)
    }

    pub(super) fn own_fields(&self) -> Option<Namespace> {
        self.job.context.component.map(Namespace::Fields)
    }

    /// Notes all that a name could be, bare or called.
    pub(super) fn mention_unknown(&self, name: Name) {
        let locals = self.scope.places().take(LOCALS_TRIED);
        self.mention(locals.map(Namespace::Local), name);
        if let Some(own) = self.job.context.component {
            let members = [Namespace::Fields, Namespace::Methods, Namespace::Required];
            self.mention(members.map(|of| of(own)), name);
        }
        let rest = [
            Namespace::Constants,
            Namespace::Functions,
            Namespace::Builtins,
            Namespace::Words(&CLOCK_NAMES),
            Namespace::Keywords,
        ];
        self.mention(rest, name);
    }
}
