//! Which mod has done what at each path, and so where two of them conflict.

use std::collections::{BTreeMap, HashSet};
use std::mem::take;

use super::draft::Tree;
use super::elements::{self, Comparer};
use super::order::Precedence;
use crate::diagnostic::{Code, Problem, Problems, Span};
use crate::load::Kind;
use crate::model::Verb;
use crate::program::{Deed, Mod};
use crate::value::id;

id! {
    /// Some keys that lead from the top level of the world.
    PathId
}

pub(super) const TOP: PathId = PathId(0);

/// Characters of a key that a path shows.
const LONGEST_KEY: usize = 80;

#[derive(Clone, Copy)]
struct Mark {
    /// The mod, by its place in the load order.
    author: usize,
    verb: Verb,
    span: Span,
}

#[derive(Default)]
struct Place {
    parent: PathId,
    key: String,
    below: BTreeMap<String, PathId>,
    removal: Option<Mark>,
    additions: Vec<Mark>,
    /// What it was last changed to, and all who have changed it to that.
    value: Option<Tree>,
    changes: Vec<Mark>,
    /// For each mod that has since removed a part of it, the first such removal.
    thinnings: Vec<Mark>,
}

pub(super) struct Ledger<'a> {
    precedence: &'a Precedence,
    places: Vec<Place>,
    /// Those so far. The last is the one at work, and before the first the world is.
    mods: Vec<Mod>,
    most_deeds: usize,
}

impl<'a> Ledger<'a> {
    pub fn new(precedence: &'a Precedence) -> Ledger<'a> {
        Ledger {
            precedence,
            places: vec![Place::default()],
            mods: Vec::new(),
            most_deeds: 0,
        }
    }

    pub fn begin_mod(&mut self, about: Mod, most_deeds: usize) {
        self.mods.push(about);
        self.most_deeds = most_deeds;
    }

    pub fn into_mods(self) -> Vec<Mod> {
        self.mods
    }

    pub fn is_in_mod(&self) -> bool {
        !self.mods.is_empty()
    }

    /// The mod at work, by its place in the load order.
    pub fn author(&self) -> Option<usize> {
        self.mods.len().checked_sub(1)
    }

    /// Whether the present mod has been applied as far as it is to be.
    pub fn is_cut(&self) -> bool {
        let last = self.mods.last();
        last.is_some_and(|last| last.deeds.len() >= self.most_deeds)
    }

    pub fn below(&mut self, parent: PathId, key: &str) -> PathId {
        self.below_as(parent, key, key)
    }

    /// The same, for a key that is found by something other than what a path shows.
    pub fn below_as(&mut self, parent: PathId, identity: &str, key: &str) -> PathId {
        if let Some(&known) = self.places[parent.index()].below.get(identity) {
            return known;
        }
        let id = PathId::from(self.places.len());
        let below = &mut self.places[parent.index()].below;
        below.insert(identity.to_owned(), id);
        self.places.push(Place {
            parent,
            key: key.to_owned(),
            ..Place::default()
        });
        id
    }

    /// `prefabs.crab.order`.
    pub fn path(&self, mut at: PathId) -> String {
        let mut keys = Vec::new();
        while at != TOP {
            let Place { parent, key, .. } = &self.places[at.index()];
            let shown: String = key.chars().take(LONGEST_KEY).collect();
            let is_bare = shown.chars().all(|it| it.is_alphanumeric() || it == '_');
            let is_value = shown.starts_with(['{', '[']);
            keys.push(match is_bare || is_value {
                true => shown,
                false => format!("{shown:?}"),
            });
            at = *parent;
        }
        keys.reverse();
        keys.join(".")
    }

    /// Whether an edit may go to a path, or through it. It may not if a rival has removed that.
    pub fn admits(&self, at: PathId, span: Span, problems: &mut Problems) -> bool {
        let Some(removal) = self.places[at.index()]
            .removal
            .filter(|it| self.is_rival(it.author))
        else {
            return !self.is_cut();
        };
        let outcome = format!("removes `{}`, so this edit is skipped", self.path(at));
        problems.push(self.conflict(removal, span, &outcome));
        false
    }

    /// For each pattern whose element a rival may have taken out of a list: the warning to give,
    /// in place of an error, if it matches nothing.
    pub fn excuses(&self, list: PathId, patterns: &[Tree]) -> Vec<Problem> {
        let place = &self.places[list.index()];
        let [change, thinning] = [&place.changes, &place.thinnings]
            .map(|marks| marks.iter().rfind(|it| self.is_rival(it.author)));
        let excuse = |pattern: &Tree| {
            // The removal of a name has been met on the way. Two tables can differ and match alike.
            let is_table = matches!(pattern.kind, Kind::Table(_));
            let (&rival, does) = match change {
                Some(change) => (change, "replaces"),
                None => (thinning.filter(|_| is_table)?, "removes from"),
            };
            let path = self.path(list);
            let outcome = format!("{does} `{path}`, and this is not left there, so it is skipped");
            Some(self.conflict(rival, pattern.span, &outcome))
        };
        patterns.iter().filter_map(excuse).collect()
    }

    /// Notes a declaration or an addition.
    pub fn add(&mut self, verb: Verb, at: PathId, span: Span, added: &Tree) {
        let Some(mark) = self.note(verb, at, span) else {
            return;
        };
        let place = &mut self.places[at.index()];
        place.removal = None;
        place.additions.extend((verb == Verb::Add).then_some(mark));
        if let Kind::List(items) = &added.kind {
            for item in items {
                place.below.remove(&elements::label(item));
            }
        }
    }

    pub fn change(
        &mut self,
        (at, span): (PathId, Span),
        value: &Tree,
        comparer: &mut Comparer,
        problems: &mut Problems,
    ) {
        let mark = self.note(Verb::Change, at, span);
        let place = &mut self.places[at.index()];
        let earlier = place.value.replace(value.clone());
        let overruled = match earlier.is_some_and(|it| comparer.is_same(&it, value)) {
            true => Vec::new(),
            false => take(&mut place.changes),
        };
        place.changes.extend(mark);
        place.removal = None;
        place.below.clear();
        place.thinnings.clear();
        let outcome = |path| format!("changes `{path}` to something else, and this value wins");
        self.overrule(overruled, (at, span), outcome, problems);
    }

    pub fn remove(&mut self, at: PathId, span: Span, problems: &mut Problems) {
        let (mut undone, mut waiting) = (Vec::new(), vec![at]);
        while let Some(next) = waiting.pop() {
            let place = &mut self.places[next.index()];
            undone.append(&mut place.additions);
            undone.append(&mut place.changes);
            place.thinnings.clear();
            waiting.extend(take(&mut place.below).into_values());
        }
        let mark = self.note(Verb::Remove, at, span);
        self.places[at.index()].removal = mark;
        let parent = self.places[at.index()].parent;
        let thinnings = &mut self.places[parent.index()].thinnings;
        let last = thinnings.last().map(|it| it.author);
        thinnings.extend(mark.filter(|it| Some(it.author) != last));
        let outcome = |path| format!("edits `{path}`, and this removes it");
        self.overrule(undone, (at, span), outcome, problems);
    }

    fn note(&mut self, verb: Verb, at: PathId, span: Span) -> Option<Mark> {
        let (author, path) = (self.author()?, self.path(at));
        self.mods[author].deeds.push(Deed { verb, path, span });
        Some(Mark { author, verb, span })
    }

    /// Whether a mod is another than the present one, which is not declared to go after it.
    pub fn is_rival(&self, author: usize) -> bool {
        let own = self.mods.len() - 1;
        author != own && !self.precedence.is_after(own, author)
    }

    fn overrule(
        &self,
        marks: Vec<Mark>,
        (at, span): (PathId, Span),
        outcome: impl Fn(String) -> String,
        problems: &mut Problems,
    ) {
        let mut warned = HashSet::new();
        for mark in marks {
            if self.is_rival(mark.author) && warned.insert(mark.author) {
                problems.push(self.conflict(mark, span, &outcome(self.path(at))));
            }
        }
    }

    fn conflict(&self, rival: Mark, span: Span, outcome: &str) -> Problem {
        let (name, verb) = (&self.mods[rival.author].name, rival.verb.word());
        let mut problem = Problem::new(Code::ModConflict, span, format!("`{name}` {outcome}"));
        problem
            .related(rival.span, format!("the `{verb}` of `{name}` is here"))
            .help(format!(
                "to settle which goes last, list `{name}` under `after` or `before`"
            ));
        problem
    }
}
