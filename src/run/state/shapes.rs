//! The sets of components that entities have, each stored once.

use std::collections::BTreeMap;

use crate::program::{ComponentId, Program, TemplateId};
use crate::run::Layout;
use crate::value::id;

id! {
    /// A set of components.
    ShapeId
}

#[derive(Debug)]
struct Shape {
    /// In component order.
    components: Box<[ComponentId]>,
    with_always: Box<[ComponentId]>,
}

#[derive(Debug, Default)]
pub(crate) struct Shapes {
    all: Vec<Shape>,
    by_components: BTreeMap<Box<[ComponentId]>, ShapeId>,
    of_templates: Vec<Option<ShapeId>>,
}

impl Shapes {
    /// Takes components in component order.
    pub fn intern(&mut self, components: &[ComponentId], layout: &Layout) -> ShapeId {
        if let Some(&known) = self.by_components.get(components) {
            return known;
        }
        let has_always = |id: &ComponentId| !layout.chart(*id).always.is_empty();
        let with_always = components.iter().copied().filter(has_always).collect();
        let id = self.all.len().into();
        self.all.push(Shape {
            components: components.into(),
            with_always,
        });
        self.by_components.insert(components.into(), id);
        id
    }

    pub fn of_template(&mut self, id: TemplateId, program: &Program, layout: &Layout) -> ShapeId {
        match self.of_templates.get(id.index()) {
            Some(&Some(known)) => known,
            _ => self.learn_template(id, program, layout),
        }
    }

    #[cold]
    fn learn_template(&mut self, id: TemplateId, program: &Program, layout: &Layout) -> ShapeId {
        self.of_templates.resize(program.templates.len(), None);
        let parts = program[id].parts.iter();
        let components: Vec<ComponentId> = parts.map(|part| part.component).collect();
        let shape = self.intern(&components, layout);
        self.of_templates[id.index()] = Some(shape);
        shape
    }

    #[inline]
    pub fn components(&self, shape: ShapeId) -> &[ComponentId] {
        self.all
            .get(shape.index())
            .map_or(&[], |shape| &shape.components)
    }

    #[inline]
    pub fn with_always(&self, shape: ShapeId) -> &[ComponentId] {
        self.all
            .get(shape.index())
            .map_or(&[], |shape| &shape.with_always)
    }

    pub(super) fn bytes(&self) -> usize {
        self.all
            .iter()
            .map(|shape| 2 * (size_of::<Shape>() + size_of_val(&*shape.components)))
            .sum()
    }
}
