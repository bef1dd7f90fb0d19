//! Making entities with their field values: the declared ones, and `spawn`.

use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::program::{Child, Children, ComponentId, FieldId, PrefabId, StateId, TemplateId};
use crate::run::state::{Birth, Entities, Fate, Origin};
use crate::run::{Instance, Output, TraceKind};
use crate::value::{EntityRef, Stream, Type, Value};

/// An entity that has been made, and has not yet had its first turn.
#[derive(Clone, Copy)]
pub(super) struct Newborn {
    pub entity: EntityRef,
    pub template: TemplateId,
}

/// An entity that is about to be made.
struct Plan {
    template: TemplateId,
    parent: EntityRef,
    index: u32,
    stream: Stream,
}

impl Plan {
    /// `named` is the stream of the child's name within its parent's.
    fn of(child: &Child, index: u32, parent: EntityRef, named: &Stream) -> Plan {
        Plan {
            template: child.template,
            parent,
            index,
            stream: child
                .count
                .map_or(named.clone(), |_| named.numbered(index.into())),
        }
    }
}

impl Machine<'_> {
    /// Makes and starts the declared entities.
    pub(super) fn start_entities(&mut self, span: &Span) -> Flow {
        let declared = &self.program.entities;
        self.make_room(declared.size, span)?;
        self.state.entities.reserve(declared.size as usize);
        self.work.newborn.reserve(declared.size as usize);
        let mut origin = Origin {
            prefab: PrefabId(0),
            position: 1,
            spawn: 0,
        };
        self.make_children(declared, EntityRef::NONE, &mut origin)?;
        self.start_newborn(0, span)?;
        self.work.newborn = Vec::new();
        Ok(())
    }

    pub fn make_room(&mut self, entities: u64, span: &Span) -> Flow {
        let limit = self.limits.entities;
        if self.state.entities.count.saturating_add(entities) > limit {
            return Err(self.halt(span, format!("passed the limit of {limit} entities")));
        }
        self.grow(
            (entities as usize).saturating_mul(Entities::BYTES_EACH),
            span,
        )
    }

    /// Why an entity with this many levels below it cannot go under a parent, if it cannot.
    pub fn parent_refusal(&self, parent: EntityRef, height: usize) -> Option<String> {
        let entities = &self.state.entities;
        let limit = self.limits.nesting;
        if parent != EntityRef::NONE && entities.status(parent).fate == Fate::Childless {
            let name = self.view().name(parent);
            return Some(format!(
                "`{name}` is being removed, and takes no more children"
            ));
        }
        let levels = entities.lineage(parent).count() + 1 + height;
        (levels > limit).then(|| format!("passed the limit of {limit} nested entities"))
    }

    /// Makes and starts an instance of a prefab. `values` fit their fields.
    pub fn spawn(
        &mut self,
        prefab: PrefabId,
        values: Vec<(FieldId, Value)>,
        parent: EntityRef,
        span: &Span,
    ) -> Flow<EntityRef> {
        let template = self.program[prefab].template;
        let children = &self.program[template].children;
        let parent = self.state.entities.live(parent);
        if let Some(refusal) = self.parent_refusal(parent, children.height as usize) {
            return Err(self.fault(span, refusal));
        }
        self.check_depth(span)?;
        self.make_room(children.size.saturating_add(1), span)?;

        let spawner = self.state.entities.record_mut(self.this());
        let stream = spawner.stream.numbered(spawner.offspring);
        spawner.offspring += 1;
        let brood = &mut self.state.entities.broods[prefab.index()];
        brood.spawns += 1;
        let mut origin = Origin {
            prefab,
            position: 0,
            spawn: brood.spawns,
        };

        let first = self.work.newborn.len();
        let entity = self.make(
            Plan {
                template,
                parent,
                index: 0,
                stream,
            },
            &mut origin,
            span,
        )?;
        self.give(entity, values, span)?;
        let outer = self.cause;
        self.trace(TraceKind::Spawn, entity, span, |view| {
            format!("under {}", view.name(parent))
        })?;
        self.start_newborn(first, span)?;
        self.cause = outer;
        Ok(entity)
    }

    fn make_children(
        &mut self,
        children: &Children,
        parent: EntityRef,
        origin: &mut Origin,
    ) -> Flow {
        for child in &children.list {
            let named = self
                .state
                .entities
                .record(parent)
                .stream
                .named(&child.declared.name);
            for index in 0..child.count.unwrap_or(1) {
                self.make(
                    Plan::of(child, index, parent, &named),
                    origin,
                    &child.declared.span,
                )?;
            }
        }
        Ok(())
    }

    /// Makes an instance of a child that its parent was made without. [`Machine::resume`] starts it.
    pub fn make_late(
        &mut self,
        parent: EntityRef,
        siblings: &Children,
        at: usize,
        index: u32,
    ) -> Flow<EntityRef> {
        let (child, record) = (&siblings.list[at], self.state.entities.record(parent));
        let plan = Plan::of(
            child,
            index,
            parent,
            &record.stream.named(&child.declared.name),
        );
        let mut origin = record.origin;
        self.make_room(
            self.program[child.template].children.size.saturating_add(1),
            &child.declared.span,
        )?;
        origin.position = origin
            .position
            .wrapping_add(self.program.offset_of(siblings, at, index) as u32);
        self.make(plan, &mut origin, &child.declared.span)
    }

    /// Makes an entity and its descendants, in tree order, with their field values.
    fn make(&mut self, plan: Plan, origin: &mut Origin, span: &Span) -> Flow<EntityRef> {
        let Plan {
            template: id,
            parent,
            index,
            stream,
        } = plan;
        let template = &self.program[id];
        self.steps_left += self.limits.steps_per_entity as i64;
        self.charge(1, span)?;
        let shape = self.state.shapes.of_template(id, self.program, self.layout);
        let birth = Birth {
            origin: *origin,
            shape,
            index,
            order: template.order,
            stream,
        };
        let entity = self.state.entities.create(birth);
        origin.position += 1;
        if parent != EntityRef::NONE {
            self.state.entities.set_parent(entity, parent);
        }
        for part in template.parts.iter() {
            let at = self.add_component(entity, part.component, span)?;
            for given in part.values.iter() {
                self.initialise(at, given.field, given.value.clone(), span)?;
            }
        }
        self.work.newborn.push(Newborn {
            entity,
            template: id,
        });
        if origin.spawn != 0 && self.state.outbox.census {
            self.emit(
                Output::Spawned(entity, self.state.entities.tag(entity)),
                span,
            )?;
        }
        self.make_children(&template.children, entity, origin)?;
        Ok(entity)
    }

    pub fn add_component(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        span: &Span,
    ) -> Flow<Instance> {
        let (at, bytes) = self.state.store.add(entity, component, self.layout);
        let layout = &self.layout.components[component.index()];
        self.state
            .store
            .set_active(&layout.chart, at.row, StateId::ROOT, true);
        for &field in &layout.unbound {
            self.initialise(at, field, self.program[field].default.clone(), span)?;
        }
        if layout.chart.seat.is_some() {
            self.state.crews.arrivals.push((entity, component));
        }
        self.grow(bytes, span)?;
        Ok(at)
    }

    /// Stores a value in which a method's name means that method of this entity.
    pub fn initialise(
        &mut self,
        at: Instance,
        field: FieldId,
        mut value: Value,
        span: &Span,
    ) -> Flow {
        let field = &self.program[field];
        if matches!(field.ty.innermost(), Type::Fn(_)) {
            self.bind(&mut value, at.entity, span)?;
        }
        self.state.store.write(field, at.row, value);
        Ok(())
    }

    /// Stores values in whichever of an entity's components own their fields.
    pub(super) fn give(
        &mut self,
        entity: EntityRef,
        values: Vec<(FieldId, Value)>,
        span: &Span,
    ) -> Flow {
        for (field, value) in values {
            let owner = self.program[field].owner.component();
            if let Some(at) = owner.and_then(|owner| self.state.store.instance(entity, owner)) {
                self.initialise(at, field, value, span)?;
            }
        }
        Ok(())
    }
}
