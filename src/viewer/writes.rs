//! Keeping who wrote each field, in few bytes, since an update writes in every frame.

use indexmap::IndexSet;

use super::entities::Followed;
use super::quotes::{Quotes, shorten};
use super::recording::{Link, Write};
use crate::run::Engine;

/// Roughly what one takes in the page, beside its value.
const BYTES_EACH: usize = 42;

#[derive(Default)]
pub(super) struct Writes {
    pub all: Vec<Write>,
    /// The names of entities and fields. The empty one stands for nobody.
    pub names: IndexSet<String>,
    pub bytes: usize,
}

impl Writes {
    /// Takes those that an engine has made, as far as they fit in some bytes. Gives whether all did.
    pub fn take(
        &mut self,
        engine: &mut Engine,
        (followed, places): (&Followed, &mut Quotes),
        room: usize,
    ) -> bool {
        let writes = std::mem::take(&mut engine.outbox.provenance.writes);
        let (view, most) = (engine.view(), self.bytes + room);
        for write in writes {
            if write.entity.as_ref().is_some_and(|it| !followed.covers(it)) {
                continue;
            }
            if self.bytes >= most {
                return false;
            }
            let value = shorten(&view.show(&write.value));
            self.bytes += value.len() + BYTES_EACH;
            let how = match (write.is_derived, write.is_base) {
                (true, _) => 2,
                (false, is_base) => is_base.into(),
            };
            let kept = Write(
                write.id.0,
                Link::to(write.cause),
                view.state.frame(),
                self.name(write.entity.unwrap_or_default()),
                self.name(view.program.field_name(write.field)),
                self.name(write.writer.unwrap_or_default()),
                places.note_if_any(&view.program.sources, write.span),
                how,
                value,
            );
            self.all.push(kept);
        }
        true
    }

    fn name(&mut self, name: String) -> usize {
        let length = name.len();
        let (position, is_new) = self.names.insert_full(name);
        self.bytes += usize::from(is_new) * (length + 3);
        position
    }
}
