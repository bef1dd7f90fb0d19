//! What mods did to the things that `show` prints.

use std::collections::BTreeMap;

use crate::diagnostic::Span;
use crate::program::{Deed, Field, Owner, Program, Verb};

/// The deeds of all mods by their paths, each with its place in their order.
pub(super) struct Deeds<'a>(BTreeMap<&'a str, Vec<(usize, &'a Deed)>>);

impl<'a> Deeds<'a> {
    pub fn new(program: &'a Program) -> Deeds<'a> {
        let mut by_path: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (order, deed) in program.mods.iter().flat_map(|it| &it.deeds).enumerate() {
            by_path.entry(&deed.path).or_default().push((order, deed));
        }
        Deeds(by_path)
    }

    /// The place of the last deed that made or removed all that is at a path.
    fn last_renewal(&self, path: &str) -> Option<usize> {
        let ends = path.match_indices('.').map(|(at, _)| at);
        let holders = ends.chain([path.len()]).map(|end| &path[..end]);
        let deeds = holders.filter_map(|holder| self.0.get(holder)?.last());
        deeds.map(|&(order, _)| order).max()
    }

    /// In order, the deeds on parts of what is now at some paths. `is_wanted` is given the keys
    /// that lead on from there.
    pub fn within(
        &self,
        paths: &[String],
        is_wanted: impl Fn(&[&str], Verb) -> bool,
    ) -> Vec<&'a Deed> {
        let mut found = BTreeMap::new();
        for path in paths {
            let (start, renewal) = (format!("{path}."), self.last_renewal(path));
            for (&whole, deeds) in self.0.range(&*start..) {
                let Some(rest) = whole.strip_prefix(&start) else {
                    break;
                };
                let keys: Vec<&str> = rest.split('.').collect();
                let current = deeds.iter().filter(|it| Some(it.0) > renewal);
                found.extend(current.filter(|it| is_wanted(&keys, it.1.verb)).copied());
            }
        }
        found.into_values().collect()
    }

    /// Where a mod last replaced a field's default, and the edits of its parts since.
    pub fn of_default(&self, program: &Program, field: &Field) -> (Option<Span>, Vec<&'a Deed>) {
        let (section, owner) = match field.owner {
            Owner::Component(id) => ("components", &program[id].declared.name),
            Owner::Table(id) => ("tables", &program[id].declared.name),
            _ => return (None, Vec::new()),
        };
        let path = format!("{section}.{owner}.fields.{}", field.declared.name);
        let whole = format!("{path}.default");
        let mut deeds = self.within(&[path], |keys, _| keys[0] == "default");
        let is_whole = |deed: &&Deed| deed.verb == Verb::Change && deed.path == whole;
        let Some(last) = deeds.iter().rposition(is_whole) else {
            return (None, deeds);
        };
        (Some(deeds[last].span), deeds.split_off(last + 1))
    }
}
