//! Hashing the globals, and the components that entities have.

use super::Checksum;
use super::digest::{Digest, Sum};
use crate::program::{ComponentId, FieldId, StateId};
use crate::save::capture::faults;
use crate::state::{Instance, Progress, TypeId, list};

/// Where a field's stored value is in its row, and its type.
type Column = (usize, TypeId);

impl Checksum<'_> {
    pub(super) fn globals(&mut self) -> Digest {
        let (program, mut digest) = (self.view.program, Digest::EMPTY);
        let words = &self.view.state.heap.words()[self.view.layout.globals..];
        for id in program.names.globals.ids() {
            if let Some((offset, ty)) = self.column(id) {
                digest = self.values.stored(digest, &words[offset..], ty);
            }
        }
        digest
    }

    /// A field with a formula is no part of the state.
    fn column(&self, id: FieldId) -> Option<Column> {
        let (field, formula) = (
            self.view.layout.field(id),
            self.view.program[id].follows.formula,
        );
        formula.is_none().then_some((field.stored, field.ty))
    }

    /// Goes by component and not by entity, which is how the rows lie.
    pub(super) fn parts(&mut self) -> Sum {
        let (view, mut sum, mut columns) = (self.view, Sum::default(), Vec::new());
        for component in (0..view.program.components.len()).map(ComponentId::from) {
            if view
                .state
                .instances(view.layout, component)
                .next()
                .is_none()
            {
                continue;
            }
            let fields = view.program[component].fields.ids();
            columns.clear();
            columns.extend(fields.filter_map(|id| self.column(id)));
            sum.add(self.rows(component, &columns));
        }
        sum
    }

    fn rows(&mut self, component: ComponentId, columns: &[Column]) -> Digest {
        let (layout, state) = (self.view.layout, self.view.state);
        let (row, mut sum) = (&layout.components[component.index()], Sum::default());
        let may_have_faults = !state.faulted_guards.is_empty() && !row.chart.always.is_empty()
            || !state.faulty.is_empty() && !row.tended.is_empty();
        state.instances(layout, component).for_each(|at| {
            let words = &state.heap.words()[at.address()..];
            let mut digest = Digest::of(self.ranks.of(at.entity));
            for &bits in &words[row.chart.active.clone()] {
                digest = digest.then(bits);
            }
            for &(offset, ty) in columns {
                digest = self.values.stored(digest, &words[offset..], ty);
            }
            if !row.chart.scripts.is_empty() {
                digest = digest.then(self.scripts(at));
            }
            sum.add(digest);
        });
        let memories = row.chart.remembers.then(|| self.memories(component));
        let faults = may_have_faults.then(|| self.faults(component));
        let sums = [Some(sum), memories, faults].map(Option::unwrap_or_default);
        sums.into_iter().fold(Digest::of(component.0), Digest::then)
    }

    fn scripts(&mut self, at: Instance) -> Sum {
        let view = self.view;
        let states = view.active_states(at).chain([StateId::ROOT]);
        let script = |id: StateId| {
            view.program[at.component].state(id).script.as_ref()?;
            let progress = view.state.progress(view.layout, at, id);
            let digest = Digest::of(id.0).then(progress.to_word());
            let Progress::Waiting(position) = progress else {
                return Some(digest);
            };
            let (heap, place) = (
                &view.state.heap,
                view.layout.chart(at.component).states[id.index()],
            );
            let tuple = view.layout.waits[place.first_wait + position].locals;
            let locals = heap.words()[at.address() + place.script + Progress::LOCALS];
            Some(
                self.values
                    .members(digest, list::elements(heap, locals, tuple), tuple),
            )
        };
        states.filter_map(script).collect()
    }

    fn memories(&self, component: ComponentId) -> Sum {
        let (layout, state, mut sum) = (self.view.layout, self.view.state, Sum::default());
        let stride = layout.components[component.index()].defaults.len();
        let from = |row: u32| state.memories.range((row, StateId::ROOT)..).peekable();
        let (mut later, mut next_row) = (from(0), 0);
        state.instances(layout, component).for_each(|at| {
            // Rows that lie side by side need only one search.
            if at.address() != next_row {
                later = from(at.row);
            }
            next_row = at.address() + stride;
            while let Some((&(_, keeper), states)) = later.next_if(|(key, _)| key.0 == at.row) {
                let states: Sum = states.iter().map(|id| Digest::of(id.0)).collect();
                sum.add(
                    Digest::of(self.ranks.of(at.entity))
                        .then(keeper.0)
                        .then(states),
                );
            }
        });
        sum
    }

    /// Those that have been reported, and must not be again.
    fn faults(&self, component: ComponentId) -> Sum {
        let (view, mut sum) = (self.view, Sum::default());
        for at in view.state.instances(view.layout, component) {
            let of_kind = |kind: u8| Digest::of(self.ranks.of(at.entity)).then(kind);
            for (state, position) in faults::guards(view, at) {
                sum.add(of_kind(0).then(state.0).then(position));
            }
            for &id in &view.layout.components[component.index()].tended {
                for (position, _) in faults::own(view, at, id) {
                    sum.add(of_kind(1).then(id.0).then(position));
                }
                for (source, owner, state) in faults::origins(view, at, id) {
                    let source = self.ranks.of(source);
                    sum.add(
                        of_kind(2)
                            .then(id.0)
                            .then(source)
                            .then(owner.0)
                            .then(state.0),
                    );
                }
            }
        }
        sum
    }
}
