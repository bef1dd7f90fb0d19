//! Fields whose values follow from others, and what states change while they are active.

use std::collections::BTreeMap;

use super::{BlockId, FieldId};
use crate::diagnostic::Span;

/// The expressions of a component's field that read other fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Follows {
    pub formula: Option<BlockId>,
    pub default: Option<BlockId>,
    pub min: Option<BlockId>,
    pub max: Option<BlockId>,
}

impl Follows {
    pub fn blocks(self) -> impl Iterator<Item = BlockId> {
        [self.formula, self.default, self.min, self.max]
            .into_iter()
            .flatten()
    }

    /// The same, each after its key.
    #[cfg(feature = "cli")]
    pub fn keyed(self) -> impl Iterator<Item = (&'static str, BlockId)> {
        let keys = ["formula", "default", "min", "max"].into_iter();
        let all = keys.zip([self.formula, self.default, self.min, self.max]);
        all.filter_map(|(key, block)| Some((key, block?)))
    }

    pub fn is_empty(self) -> bool {
        self == Follows::default()
    }

    pub fn has_bounds(self) -> bool {
        self.min.or(self.max).is_some()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Modifier {
    pub field: FieldId,
    /// Where the field is named.
    pub span: Span,
    pub is_for_parent: bool,
    pub guard: Option<BlockId>,
    /// Gives a value of the field's type.
    pub set: Option<BlockId>,
    /// Gives a duration for a duration. This and the rest otherwise give floats.
    pub add: Option<BlockId>,
    pub percent: Option<BlockId>,
    pub times: Option<BlockId>,
}

impl Modifier {
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        [self.guard, self.set, self.add, self.percent, self.times]
            .into_iter()
            .flatten()
    }
}

/// One entry of a `scales_time`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub clock: Scaled,
    pub factor: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scaled {
    World,
    Own,
    Parent,
}

/// A field's base or, if it has modifiers, its value after those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reading {
    pub field: FieldId,
    pub is_modified: bool,
}

/// A reading that must be worked out again when another changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reader {
    /// Its position in [`Derivations::order`].
    pub rank: u32,
    /// It is that of the entity's parent.
    pub is_parents: bool,
}

/// Which fields follow from which. It has no cycles.
#[derive(Debug, Default)]
pub(crate) struct Derivations {
    /// Everything that has to be worked out, each after what it reads.
    pub order: Vec<Reading>,
    /// By field: the ranks of its base and of its modified value, as far as they are worked out.
    pub ranks: Vec<[Option<u32>; 2]>,
    pub readers: BTreeMap<Reading, Vec<Reader>>,
}

impl Reading {
    pub fn base(field: FieldId) -> Reading {
        Reading {
            field,
            is_modified: false,
        }
    }

    pub fn modified(field: FieldId) -> Reading {
        Reading {
            field,
            is_modified: true,
        }
    }
}

impl Derivations {
    pub fn rank(&self, reading: Reading) -> Option<u32> {
        self.ranks.get(reading.field.index())?[usize::from(reading.is_modified)]
    }

    /// Whether a write to a field has anything to be worked out again.
    pub fn involves(&self, field: FieldId) -> bool {
        let base = Reading::base(field);
        self.rank(base).is_some() || self.readers.contains_key(&base)
    }

    pub fn readers_of(&self, reading: Reading) -> &[Reader] {
        self.readers.get(&reading).map_or(&[], Vec::as_slice)
    }
}
