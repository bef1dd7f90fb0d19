//! The limit on inheriting. A few lines can describe more combinations than would fit in memory.

use crate::diagnostic::{Code, Problems, Span};

/// For the cells of tables, and for elements that edits copy and compare.
pub(super) const FOR_VALUES: usize = 20_000_000;

/// What merging may still cost, or `None` once that is spent.
pub(super) struct Allowance(Option<usize>);

impl Allowance {
    pub fn new(units: usize) -> Allowance {
        Allowance(Some(units))
    }

    pub fn is_spent(&self) -> bool {
        self.0.is_none()
    }

    pub fn spend(&mut self, cost: usize, span: Span, problems: &mut Problems) {
        let Some(left) = self.0 else { return };
        self.0 = left.checked_sub(cost);
        if self.is_spent() {
            problems
                .report(
                    Code::Limit,
                    span,
                    "prefabs, entities and rows inherit too much to be merged",
                )
                .help("use shorter chains of `extends`, or `count` for entities that are alike");
        }
    }
}
