//! Prefabs and entities after merging, with counts left unexpanded.
//!
//! An instance's *position* is its place in tree order within what was made with it: among all
//! declared entities (from 1), or within one `spawn` (whose root is 0).

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;

use super::{ComponentId, Declared, FieldId, MessageId, Program, types};
use crate::diagnostic::Span;
use crate::value::{EntityRef, RelativeId, Value, id};

id! {
    /// A declared prefab.
    PrefabId
}

id! {
    /// A merged prefab, entity or child. Identical ones may share a template.
    TemplateId
}

#[derive(Debug)]
pub(crate) struct Prefab {
    pub declared: Declared,
    pub template: TemplateId,
    /// Its direct bases.
    pub extends: Vec<PrefabId>,
}

#[derive(Debug, Default)]
pub(crate) struct Template {
    /// In component order, with everything that they require.
    pub parts: Arc<[Part]>,
    /// Its own entry's subscriptions, each once. Its components' are not repeated here.
    pub listens: Vec<MessageId>,
    pub observes: Vec<Observed>,
    pub order: i64,
    /// Its clock does not follow its parent's.
    pub own_clock: bool,
    pub children: Children,
    /// For an entity or a child: the prefabs that it extends, where it is inherited from too.
    pub extends: Arc<[PrefabId]>,
}

/// One entry of an `observes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Observed {
    Declared(Group),
    Relative(RelativeId),
}

/// A path from the entity that holds it.
#[derive(Clone, Debug)]
pub(crate) struct Relative {
    /// How many parents it goes up by, and the path down from there, which may be empty.
    pub up: usize,
    pub down: String,
    pub written: String,
    pub span: Span,
    /// It may lead to all the instances of a `count`.
    pub may_be_many: bool,
}

/// One component of a template.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub component: ComponentId,
    pub reason: Reason,
    /// The values that differ from the component's defaults by being written, each field once.
    pub values: Arc<[Given]>,
}

/// Why a template has a component.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reason {
    Written(Span),
    RequiredBy(ComponentId),
}

/// A value written for a field.
#[derive(Clone, Debug)]
pub(crate) struct Given {
    pub field: FieldId,
    pub value: Value,
    pub span: Span,
    /// What it builds on, if `span` holds only an edit or some fields of a record.
    pub base: Option<BaseId>,
}

id! {
    /// A value that an edit, or some fields of a record, built on.
    BaseId
}

/// Where such a value was written, and what it built on in turn. `None` is the field's default.
pub(crate) type Base = Option<(Span, Option<BaseId>)>;

impl Given {
    /// The relative paths in its value.
    pub fn relatives(&self, program: &Program) -> Vec<RelativeId> {
        let mut found = Vec::new();
        if types::holds(program, &program[self.field].ty).entities {
            self.value.visit(&mut HashSet::new(), &mut |value| {
                if let Value::Entity(entity) = value {
                    found.extend(entity.as_relative());
                }
            });
        }
        found
    }
}

/// A top-level entity or a child: one instance, or `count` of them.
#[derive(Clone, Debug)]
pub(crate) struct Child {
    pub declared: Declared,
    pub count: Option<u32>,
    pub template: TemplateId,
}

/// Siblings in tree order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Children {
    pub list: Vec<Child>,
    /// For each, the position of its first instance, counted from its parent's.
    pub(super) offsets: Vec<u64>,
    pub(super) by_name: Vec<u32>,
    /// How many entities they and their descendants make. It saturates.
    pub size: u64,
    /// How many levels they and their descendants span.
    pub height: u32,
}

impl Children {
    /// Takes siblings as written. Their templates must be in `templates`, with `order` and
    /// `children` final.
    pub fn new(mut list: Vec<Child>, templates: &[Template]) -> Children {
        list.sort_by_key(|child| templates[child.template.index()].order);
        let mut children = Children::default();
        for child in &list {
            let below = &templates[child.template.index()].children;
            let instances = u64::from(child.count.unwrap_or(1));
            children.offsets.push(children.size.saturating_add(1));
            let made = below.size.saturating_add(1).saturating_mul(instances);
            children.size = children.size.saturating_add(made);
            children.height = children.height.max(below.height + 1);
        }
        children.by_name = (0..list.len() as u32).collect();
        children
            .by_name
            .sort_unstable_by_key(|&at| &list[at as usize].declared.name);
        Children { list, ..children }
    }

    /// The one with this name, and the position of its first instance.
    fn named(&self, name: &str) -> Option<(&Child, u64)> {
        let name_at = |at: &u32| self.list[*at as usize].declared.name.as_str();
        let found = self.by_name.binary_search_by_key(&name, name_at).ok()?;
        let at = self.by_name[found] as usize;
        Some((&self.list[at], self.offsets[at]))
    }
}

/// The instances of one `count`, or a single entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Group {
    /// The position of the first.
    pub first: u32,
    pub count: u32,
    /// Positions from one instance to the next.
    pub stride: u32,
}

impl Group {
    /// A member of a group of declared entities.
    #[inline]
    pub fn member(self, index: i64) -> Option<EntityRef> {
        let index = u32::try_from(index)
            .ok()
            .filter(|&index| index < self.count)?;
        let position = self.first.wrapping_add(index.wrapping_mul(self.stride));
        Some(EntityRef::declared(position))
    }

    pub fn members(self) -> impl Iterator<Item = EntityRef> {
        (0..self.count).filter_map(move |index| self.member(index.into()))
    }
}

/// What a path leads to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found {
    pub group: Group,
    /// The path ends in a `count`'s bare name, and so means all its instances.
    pub is_list: bool,
    pub template: TemplateId,
}

/// Splits `wolf[3]` into its name and its index, which is written without sign or leading zeros.
fn split_index(segment: &str) -> Option<(&str, Option<u32>)> {
    let Some((name, rest)) = segment.split_once('[') else {
        return Some((segment, None));
    };
    let digits = rest.strip_suffix(']')?;
    let plain = digits == "0" || !digits.starts_with(['0', '+']);
    Some((name, Some(digits.parse().ok().filter(|_| plain)?)))
}

impl Program {
    /// The prefab, the number and the template of `wolf#1` or of `wolf#1/tail`.
    pub fn find_in_spawn(&self, name: &str) -> Option<(PrefabId, u64, TemplateId)> {
        let (root, path) = name
            .split_once('/')
            .map_or((name, None), |(root, path)| (root, Some(path)));
        let (prefab, number) = root.split_once('#')?;
        let prefab = self.names.prefabs.get(prefab)?;
        let mut template = self[prefab].template;
        if let Some(path) = path {
            template = self
                .find_path(&self[template].children, path)
                .filter(|found| !found.is_list)?
                .template;
        }
        Some((prefab, number.parse().ok()?, template))
    }

    /// Follows a path such as `wolf[3]/tail` down from some siblings, whose parent is at position 0.
    pub fn find_path(&self, top: &Children, path: &str) -> Option<Found> {
        let mut found: Option<Found> = None;
        for segment in path.split('/') {
            let (siblings, parent) = match found {
                None => (top, 0),
                Some(above) if above.is_list => return None,
                Some(above) => (&self[above.template].children, above.group.first),
            };
            let (name, index) = split_index(segment)?;
            let (child, offset) = siblings.named(name)?;
            let count = match (child.count, index) {
                (Some(count), None) => count,
                (Some(count), Some(index)) if index < count => 1,
                (None, None) => 1,
                _ => return None,
            };
            // Positions wrap only in a world that is refused for its size.
            let stride = (self[child.template].children.size as u32).wrapping_add(1);
            let skipped = index.unwrap_or(0).wrapping_mul(stride);
            let first = parent.wrapping_add(offset as u32).wrapping_add(skipped);
            found = Some(Found {
                group: Group {
                    first,
                    count,
                    stride,
                },
                is_list: child.count.is_some() && index.is_none(),
                template: child.template,
            });
        }
        found
    }

    /// Follows a relative path from a position among some siblings and their descendants.
    pub fn follow(&self, top: &Children, position: u32, path: &Relative) -> Option<Group> {
        // Each one on the way down: its position, and its children.
        let mut line = vec![(0, top)];
        let (mut siblings, mut left) = (top, u64::from(position));
        while let Some((at, _, below)) = self.step_down(siblings, left) {
            (siblings, left) = (&self[siblings.list[at].template].children, below);
            line.push((position - below as u32, siblings));
        }
        let (first, children) = *line.iter().rev().nth(path.up)?;
        let group = match path.down.as_str() {
            "" => Group {
                first: 0,
                count: 1,
                stride: 1,
            },
            down => self.find_path(children, down)?.group,
        };
        Some(Group {
            first: first.wrapping_add(group.first),
            ..group
        })
    }

    /// Each entry on the way down to a position, with the index of the instance taken.
    pub fn descend<'a>(
        &'a self,
        top: &'a Children,
        position: u32,
    ) -> impl Iterator<Item = (&'a Child, u32)> {
        let (mut siblings, mut left) = (top, u64::from(position));
        std::iter::from_fn(move || {
            let (at, index, below) = self.step_down(siblings, left)?;
            let child = &siblings.list[at];
            (siblings, left) = (&self[child.template].children, below);
            Some((child, index))
        })
    }

    /// Which sibling, and which instance of it, leads to a position; and the position from there.
    pub fn step_down(&self, siblings: &Children, position: u64) -> Option<(usize, u32, u64)> {
        let at = siblings
            .offsets
            .partition_point(|&offset| offset <= position)
            .checked_sub(1)?;
        let (within, stride) = (
            position - siblings.offsets[at],
            self.stride(&siblings.list[at]),
        );
        Some((at, (within / stride) as u32, within % stride))
    }

    /// The position of an instance of a sibling, counted from its parent's.
    pub fn offset_of(&self, siblings: &Children, at: usize, index: u32) -> u64 {
        let skipped = self.stride(&siblings.list[at]).saturating_mul(index.into());
        siblings.offsets[at].saturating_add(skipped)
    }

    /// Positions from one instance to the next.
    fn stride(&self, child: &Child) -> u64 {
        self[child.template].children.size.saturating_add(1)
    }

    /// Appends the path of a position to a name, with a `/` if the name is not empty.
    pub fn append_path(&self, name: &mut String, top: &Children, position: u32) {
        for (child, index) in self.descend(top, position) {
            if !name.is_empty() {
                name.push('/');
            }
            name.push_str(&child.declared.name);
            if child.count.is_some() {
                // Writing to a string cannot fail.
                let _ = write!(name, "[{index}]");
            }
        }
    }
}
