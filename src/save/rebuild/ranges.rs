//! Telling of values that a moving range has clamped. That is known only once the world has resumed,
//! since all that the files have gained may widen the range first.

use crate::program::FieldId;
use crate::run::View;
use crate::run::rules::derived;
use crate::save::Change;
use crate::save::changes::Changes;
use crate::state::Instance;
use crate::value::{EntityRef, Word};

/// What was put back in each field whose range moves.
#[derive(Default)]
pub(crate) struct Ranged(Vec<(EntityRef, FieldId, Word)>);

fn stored(view: View, at: Instance, id: FieldId) -> Word {
    view.state.heap.words()[at.address() + view.layout.field(id).stored]
}

impl Ranged {
    pub(super) fn note(&mut self, view: View, at: Instance, id: FieldId) {
        if view.program[id].follows.has_bounds() {
            self.0.push((at.entity, id, stored(view, at, id)));
        }
    }

    pub fn clamps(&self, view: View) -> Vec<Change> {
        let mut changes = Changes::default();
        for &(entity, id, before) in &self.0 {
            let Some(at) = view.holder(entity, id) else {
                continue;
            };
            let now = stored(view, at, id);
            if now != before && derived::range(view, at, id).contains(&Some(now)) {
                let name = view.program.field_name(id);
                let text = format!("`{name}` is clamped to its new range");
                changes.changed(text, || Some(view.name(entity)));
            }
        }
        changes.into_list()
    }
}
