//! The locals that are in sight.

use std::collections::BTreeMap;

use crate::diagnostic::Span;
use crate::program::Kept;
use crate::program::tree::{Local, LocalId};
use crate::value::Type;

#[derive(Default)]
pub(super) struct Scope {
    locals: Vec<Local>,
    /// Where each of `locals` is declared.
    places: Vec<Span>,
    visible: BTreeMap<String, LocalId>,
    /// Each local that is in scope, oldest first, with its name and the local that it hides.
    declared: Vec<(String, LocalId, Option<LocalId>)>,
}

impl Scope {
    pub fn declare(&mut self, name: &str, place: Span, ty: Type) -> LocalId {
        let id = self.unnamed(place, ty, false);
        let hidden = self.visible.insert(name.to_owned(), id);
        self.declared.push((name.to_owned(), id, hidden));
        id
    }

    /// One that no action can name.
    pub fn unnamed(&mut self, place: Span, ty: Type, assigned: bool) -> LocalId {
        self.places.push(place);
        self.locals.push(Local { ty, assigned });
        LocalId::from(self.locals.len() - 1)
    }

    pub fn find(&self, name: &str) -> Option<(LocalId, &Type)> {
        let id = *self.visible.get(name)?;
        Some((id, &self.locals[id.index()].ty))
    }

    pub fn place(&self, name: &str) -> Option<Span> {
        Some(self.places[self.visible.get(name)?.index()])
    }

    /// Where those that are in sight are declared, newest first.
    pub fn places(&self) -> impl Iterator<Item = Span> {
        self.names().filter_map(|name| self.place(name))
    }

    pub fn local_mut(&mut self, id: LocalId) -> &mut Local {
        &mut self.locals[id.index()]
    }

    /// Newest first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let names = self.declared.iter().rev().map(|(name, ..)| name.as_str());
        names.filter(|name| !name.contains(' '))
    }

    /// Those that are in scope, hidden or not, oldest first.
    pub fn kept(&self) -> Vec<Kept> {
        let kept = self.declared.iter().map(|&(ref name, id, _)| Kept {
            name: name.clone(),
            id,
            ty: self.locals[id.index()].ty.clone(),
        });
        kept.collect()
    }

    /// A scope that starts with just those, in the same order.
    pub fn as_parameters(&self) -> Scope {
        let mut scope = Scope::default();
        for Kept { name, id, ty } in self.kept() {
            scope.declare(&name, self.places[id.index()], ty);
        }
        scope
    }

    pub fn mark(&self) -> usize {
        self.declared.len()
    }

    /// Ends every local that was declared since the mark.
    pub fn leave(&mut self, mark: usize) {
        for (name, _, hidden) in self.declared.drain(mark..).rev() {
            match hidden {
                Some(id) => self.visible.insert(name, id),
                None => self.visible.remove(&name),
            };
        }
    }

    pub fn into_locals(self) -> Vec<Local> {
        self.locals
    }
}
