//! Following an entity from its position in the old files' tree to its position in the new.

use std::collections::HashMap;
use std::rc::Rc;

use super::changes::brief;
use super::renaming::{find_merged, refusal_to_merge};
use crate::program::{Children, Program, TemplateId};

/// An old template and its successor, or with `None` the two worlds' declared entities.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub old: TemplateId,
    pub new: Option<TemplateId>,
}

/// Where an entity is in the new files.
#[derive(Clone, Copy)]
pub(super) struct Successor {
    pub position: u32,
    /// Its number in a `count`.
    pub index: u32,
    pub old: TemplateId,
    pub new: TemplateId,
    pub is_renamed: bool,
}

/// How the children of a pair correspond.
pub(super) struct Kinship {
    /// For each old child, the new one.
    successors: Vec<Option<usize>>,
    /// Each new child that has instances which the old files did not, and the first of those.
    pub additions: Vec<(usize, u32)>,
}

pub(super) struct Lineage<'a> {
    old: &'a Program,
    new: &'a Program,
    kinships: HashMap<Pair, Rc<Kinship>>,
    /// What there is to say of each `was` that has been met and could not be followed.
    pub remarks: Vec<String>,
}

impl<'a> Lineage<'a> {
    pub fn new(old: &'a Program, new: &'a Program) -> Lineage<'a> {
        Lineage {
            old,
            new,
            kinships: HashMap::new(),
            remarks: Vec::new(),
        }
    }

    pub fn new_children(&self, pair: Pair) -> &'a Children {
        pair.new
            .map_or(&self.new.entities, |id| &self.new[id].children)
    }

    pub fn kinship(&mut self, pair: Pair) -> Rc<Kinship> {
        let (old, new) = (
            &self.old[pair.old].children.list,
            &self.new_children(pair).list,
        );
        let kinship = self.kinships.entry(pair).or_insert_with(|| {
            let names = old.iter().map(|child| child.declared.name.as_str());
            let heirs = find_merged(names, new.iter().map(|child| &child.declared));
            let mut successors = Vec::new();
            for (child, heir) in old.iter().zip(heirs) {
                if let Some(heir) = heir.filter(|heir| heir.is_merged) {
                    let subject = format!("the entity `{}`", brief(&child.declared.name));
                    let remark = refusal_to_merge(&subject, &new[heir.to].declared.name);
                    self.remarks.push(remark);
                }
                successors.push(heir.filter(|heir| !heir.is_merged).map(|heir| heir.to));
            }
            let mut inherited = vec![0; new.len()];
            for (child, successor) in old.iter().zip(&mut successors) {
                // `wolf` and `wolf[0]` are different names.
                *successor =
                    successor.filter(|&at| new[at].count.is_some() == child.count.is_some());
                if let Some(at) = *successor {
                    inherited[at] = child.count.unwrap_or(1);
                }
            }
            let additions = inherited
                .into_iter()
                .enumerate()
                .filter(|&(at, first)| first < new[at].count.unwrap_or(1));
            Rc::new(Kinship {
                successors,
                additions: additions.collect(),
            })
        });
        kinship.clone()
    }

    /// `None` if the new files do not declare it. Position 0 of the declared entities is nobody.
    pub fn follow(&mut self, mut pair: Pair, position: u32) -> Option<Successor> {
        let (mut left, mut reached, mut last_index, mut is_renamed) =
            (u64::from(position), 0_u64, 0, false);
        while let Some((at, index, below)) = self.old.step_down(&self.old[pair.old].children, left)
        {
            let (old, siblings) = (
                &self.old[pair.old].children.list[at],
                self.new_children(pair),
            );
            let successor = self.kinship(pair).successors[at]?;
            let new = &siblings.list[successor];
            if index >= new.count.unwrap_or(1) {
                return None;
            }
            reached = reached.saturating_add(self.new.offset_of(siblings, successor, index));
            is_renamed = old.declared.name != new.declared.name;
            (left, last_index) = (below, index);
            pair = Pair {
                old: old.template,
                new: Some(new.template),
            };
        }
        Some(Successor {
            position: reached.try_into().ok()?,
            index: last_index,
            old: pair.old,
            new: pair.new?,
            is_renamed,
        })
    }
}
