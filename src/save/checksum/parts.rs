//! Hashing the globals, and the components that entities have.

use super::Checksum;
use super::digest::{Digest, Sum};
use super::lens::Lens;
use super::values::Values;
use crate::program::{ComponentId, StateId};
use crate::save::capture::faults;
use crate::state::layout::FieldLayout;
use crate::state::{Instance, Kind, Progress, TypeId, list};
use crate::value::{EntityRef, Scalar, Word};

/// Where the state is in the rows of one component, or in that of the globals.
#[derive(Default)]
struct Plan {
    /// Words that are equal in equal states. No field holds a NaN.
    plain: Vec<usize>,
    /// Objects, and values that name an entity.
    others: Vec<(usize, TypeId)>,
}

impl Plan {
    /// It is for one entity, or with `NONE` for any.
    fn fill(&mut self, it: &Checksum, component: Option<ComponentId>, entity: EntityRef) {
        let (view, lens) = (it.view, it.lens);
        let fields = component.map_or(&view.program.names.globals, |id| &view.program[id].fields);
        let active = component.map_or(0..0, |id| view.layout.chart(id).active.clone());
        self.plain.clear();
        self.others.clear();
        self.plain.extend(active);
        // A field with a formula is no part of the state.
        for id in fields
            .ids()
            .filter(|&id| view.program[id].follows.formula.is_none())
        {
            let FieldLayout { stored, ty, .. } = view.layout.field(id);
            match view.state.heap.types()[ty].kind {
                _ if lens.is_some_and(|lens| lens.ignores(id, entity)) => {}
                Kind::Scalar(Scalar::Timer) if lens.is_some() => self.others.push((stored, ty)),
                Kind::Scalar(scalar) if !matches!(scalar, Scalar::Entity | Scalar::Fn) => {
                    self.plain.extend(stored..stored + scalar.width());
                }
                _ => self.others.push((stored, ty)),
            }
        }
    }

    #[inline(always)]
    fn row(&self, mut digest: Digest, words: &[Word], values: &mut Values) -> Digest {
        for &offset in &self.plain {
            digest = digest.then(words[offset]);
        }
        for &(offset, ty) in &self.others {
            digest = values.stored(digest, &words[offset..], ty);
        }
        digest
    }
}

impl Checksum<'_> {
    /// Goes by component and not by entity, which is how the rows lie.
    pub(super) fn parts(&mut self) -> Digest {
        let (view, mut plan) = (self.view, Plan::default());
        plan.fill(self, None, EntityRef::NONE);
        let globals = &view.state.heap.words()[view.layout.globals..];
        let mut digest = plan.row(Digest::EMPTY, globals, &mut self.values);
        for (id, row) in (0..).map(ComponentId).zip(&view.layout.components) {
            if view.state.instances(view.layout, id).next().is_none() {
                continue;
            }
            digest = digest.then(id.0).then(self.rows(id, &mut plan));
            if !row.chart.scripts.is_empty() {
                let instances = view.state.instances(view.layout, id);
                digest = digest.then(instances.map(|at| self.scripts(at)).collect::<Sum>());
            }
            if row.chart.remembers {
                digest = digest.then(self.memories(id));
            }
            digest = digest.then(self.faults(id));
        }
        digest
    }

    fn rows(&mut self, component: ComponentId, plan: &mut Plan) -> Sum {
        let (view, words) = (self.view, self.view.state.heap.words());
        let is_selective = self.lens.is_some_and(Lens::is_selective);
        plan.fill(self, Some(component), EntityRef::NONE);
        let instances = view.state.instances(view.layout, component);
        let row = |at: Instance| {
            if is_selective {
                plan.fill(self, Some(component), at.entity);
            }
            let owner = Digest::of(self.ranks.in_slot(at.entity.slot()));
            plan.row(owner, &words[at.address()..], &mut self.values)
        };
        instances.map(row).collect()
    }

    fn scripts(&mut self, at: Instance) -> Digest {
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
        let scripts: Sum = states.filter_map(script).collect();
        Digest::of(self.ranks.of(at.entity)).then(scripts)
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
        let row = &view.layout.components[component.index()];
        let may_have_guards = !view.state.faulted_guards.is_empty() && !row.chart.always.is_empty();
        if !may_have_guards && (view.state.faulty.is_empty() || row.tended.is_empty()) {
            return sum;
        }
        for at in view.state.instances(view.layout, component) {
            let of_kind = |kind: u8| Digest::of(self.ranks.of(at.entity)).then(kind);
            for (state, position) in faults::guards(view, at) {
                sum.add(of_kind(0).then(state.0).then(position));
            }
            for &id in &row.tended {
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
