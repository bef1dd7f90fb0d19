//! The sets of components that entities have, each stored once.

use indexmap::IndexMap;

use crate::program::{ComponentId, Program, TemplateId};
use crate::run::Layout;
use crate::value::id;

id! {
    /// A set of components.
    ShapeId
}

#[derive(Debug, Default)]
pub(crate) struct Shapes {
    /// Each set in component order, and those of its components that have an `always`.
    sets: IndexMap<Box<[ComponentId]>, Box<[ComponentId]>>,
    of_templates: Vec<Option<ShapeId>>,
}

impl Shapes {
    /// Takes components in component order.
    pub fn intern(&mut self, components: &[ComponentId], layout: &Layout) -> ShapeId {
        if let Some(known) = self.sets.get_index_of(components) {
            return known.into();
        }
        let has_always = |id: &ComponentId| !layout.chart(*id).always.is_empty();
        let watchful = components.iter().copied().filter(has_always).collect();
        self.sets.insert_full(components.into(), watchful).0.into()
    }

    pub fn of_template(&mut self, id: TemplateId, program: &Program, layout: &Layout) -> ShapeId {
        self.of_templates.resize(program.templates.len(), None);
        if let Some(known) = self.of_templates[id.index()] {
            return known;
        }
        let parts = program[id].parts.iter();
        let components: Vec<ComponentId> = parts.map(|part| part.component).collect();
        let shape = self.intern(&components, layout);
        self.of_templates[id.index()] = Some(shape);
        shape
    }

    #[inline]
    pub fn components(&self, shape: ShapeId) -> &[ComponentId] {
        self.sets
            .get_index(shape.index())
            .map_or(&[], |(components, _)| components)
    }

    #[inline]
    pub fn with_always(&self, shape: ShapeId) -> &[ComponentId] {
        self.sets
            .get_index(shape.index())
            .map_or(&[], |(_, watchful)| watchful)
    }

    pub(super) fn bytes(&self) -> usize {
        self.sets.keys().map(|set| 64 + size_of_val(&**set)).sum()
    }
}
