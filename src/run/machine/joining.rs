//! How entities and components begin: the declared ones, `spawn` and `attach`.

use std::ops::Range;

use super::greeting::Listening;
use super::turn::Mail;
use super::{FEWEST_BATCHED, Flow, Machine, contain};
use crate::diagnostic::Span;
use crate::program::{Child, Children, ComponentId, FieldId, PrefabId, StateId, TemplateId};
use crate::run::state::{Birth, Entities, Fate, Origin};
use crate::run::{Instance, Output, Topic, TraceKind, View};
use crate::value::{EntityRef, Stream, Type, Value};

/// An entity that has been made, and has not yet had its first turn.
#[derive(Clone, Copy)]
pub(super) struct Newborn {
    pub entity: EntityRef,
    template: TemplateId,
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
    fn give(&mut self, entity: EntityRef, values: Vec<(FieldId, Value)>, span: &Span) -> Flow {
        for (field, value) in values {
            let owner = self.program[field].owner.component();
            if let Some(at) = owner.and_then(|owner| self.state.store.instance(entity, owner)) {
                self.initialise(at, field, value, span)?;
            }
        }
        Ok(())
    }

    /// Registers, creates, starts and greets the entities made since `first`.
    fn start_newborn(&mut self, first: usize, span: &Span) -> Flow {
        let mut listenings = Vec::new();
        let newborn = self.prepare_newborn(first, span, &mut listenings)?;
        let providers_before = self.state.subscriptions.serials;
        self.give_first_turns(newborn, span)?;
        listenings
            .into_iter()
            .try_for_each(|new| self.greet(new, providers_before, span))
    }

    /// Registers and creates the entities made since `first`, and gives their range.
    pub(super) fn prepare_newborn(
        &mut self,
        first: usize,
        span: &Span,
        listenings: &mut Vec<Listening>,
    ) -> Flow<Range<usize>> {
        let mut next = first;
        while let Some(&Newborn { template, .. }) = self.work.newborn.get(next) {
            let alike = self.work.newborn[next..]
                .iter()
                .take_while(|new| new.template == template);
            let alike = next..next + alike.count();
            next = alike.end;
            // No `on_create` can tell who has been registered, so the two need not alternate.
            self.register_alike(template, alike.clone(), span, listenings)?;
            self.create_alike(template, alike)?;
        }
        Ok(first..next)
    }

    pub(super) fn give_first_turns(&mut self, newborn: Range<usize>, span: &Span) -> Flow {
        for position in newborn.clone() {
            let Newborn { entity, template } = self.work.newborn[position];
            let parts = self.program[template]
                .parts
                .iter()
                .map(|part| part.component);
            self.turn(entity, span, |machine| {
                machine.start_components(entity, parts)
            })?;
        }
        self.work.newborn.truncate(newborn.start);
        Ok(())
    }

    fn register_alike(
        &mut self,
        template: TemplateId,
        newborn: Range<usize>,
        span: &Span,
        listenings: &mut Vec<Listening>,
    ) -> Flow {
        let (program, template) = (self.program, &self.program[template]);
        let parts = template.parts.iter().map(|part| part.component);
        let is_silent =
            |id: ComponentId| program[id].listens.is_empty() && program[id].provides.is_empty();
        if template.listens.is_empty()
            && template.observes.is_empty()
            && parts.clone().all(is_silent)
        {
            return Ok(());
        }
        for position in newborn {
            let entity = self.work.newborn[position].entity;
            self.register_components(entity, parts.clone(), listenings)?;
            let listens = template
                .listens
                .iter()
                .map(|&message| Topic::Listen(message));
            let observed = template.observes.iter().flat_map(|group| group.members());
            for topic in listens.chain(observed.map(Topic::Observe)) {
                self.register_for_greeting(entity, topic, None, span, listenings)?;
            }
        }
        Ok(())
    }

    fn create_alike(&mut self, template: TemplateId, mut newborn: Range<usize>) -> Flow {
        let program = self.program;
        let parts = program[template].parts.iter().map(|part| part.component);
        let mut creators = parts.filter(|&id| program[id].on_create.is_some());
        let all = creators.clone();
        match (creators.next(), creators.next()) {
            (None, _) => Ok(()),
            (Some(only), None) if newborn.len() >= FEWEST_BATCHED => {
                self.create_crowd(only, newborn)
            }
            _ => newborn.try_for_each(|at| {
                self.create_components(self.work.newborn[at].entity, all.clone())
            }),
        }
    }

    pub(super) fn register_for_greeting(
        &mut self,
        entity: EntityRef,
        topic: Topic,
        holder: Option<ComponentId>,
        span: &Span,
        listenings: &mut Vec<Listening>,
    ) -> Flow {
        let listening = self.register(entity, topic, holder, span)?;
        let is_provided = matches!(topic, Topic::Listen(id) if self.layout.provided[id.index()] || self.game_provides(id));
        listenings.extend(listening.filter(|_| is_provided));
        Ok(())
    }

    pub(super) fn register_components(
        &mut self,
        entity: EntityRef,
        components: impl Iterator<Item = ComponentId>,
        listenings: &mut Vec<Listening>,
    ) -> Flow {
        for id in components {
            let component = &self.program[id];
            let listens = component
                .listens
                .iter()
                .map(|&message| Topic::Listen(message));
            let provides = component.provides.iter().map(|r| Topic::Provide(r.message));
            for topic in listens.chain(provides) {
                let span = &component.declared.span;
                self.register_for_greeting(entity, topic, Some(id), span, listenings)?;
            }
        }
        Ok(())
    }

    pub(super) fn create_components(
        &mut self,
        entity: EntityRef,
        components: impl Iterator<Item = ComponentId>,
    ) -> Flow {
        for component in components {
            if let Some(at) = self.state.store.instance(entity, component) {
                self.run_actions(self.program[component].on_create, at, None)?;
            }
        }
        Ok(())
    }

    pub(super) fn start_components(
        &mut self,
        entity: EntityRef,
        components: impl Iterator<Item = ComponentId>,
    ) -> Flow {
        let start = self.cause;
        for component in components {
            if let Some(at) = self.state.store.instance(entity, component) {
                self.cause = start;
                self.run_actions(self.program[component].on_attach, at, None)?;
                self.enter_initial_states(at)?;
            }
        }
        Ok(())
    }

    /// Attaches a component to an existing entity, or leaves that in its mailbox.
    pub fn attach(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        values: Vec<(FieldId, Value)>,
        span: &Span,
    ) -> Flow {
        let refusal = |view: View| view.attach_refusal(entity, component);
        self.check_change(entity, refusal, span)?;
        self.hand(entity, Mail::Attach(component, values, *span), span)
    }

    /// Judges an attach or a detach that will happen at once, as the fault of whoever asks.
    pub(super) fn check_change(
        &mut self,
        entity: EntityRef,
        refusal: impl FnOnce(View) -> Option<String>,
        span: &Span,
    ) -> Flow {
        if !self.state.entities.exists(entity) {
            return Err(self.fault(span, "cannot change the components of `none`"));
        }
        if self.is_busy(entity) {
            return Ok(());
        }
        match refusal(self.view()) {
            Some(refusal) => Err(self.fault(span, refusal)),
            None => self.check_depth(span),
        }
    }

    /// Attaches a component and its missing requirements, within a turn of the entity.
    pub(super) fn attach_now(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        values: Vec<(FieldId, Value)>,
        span: &Span,
    ) -> Flow {
        if let Some(refusal) = self.view().attach_refusal(entity, component) {
            return Err(self.fault_of(entity, span, &refusal));
        }
        let missing = self.view().missing_for(entity, component);
        let mut components = [self.view().components(entity), &missing].concat();
        components.sort_unstable();
        self.charge(components.len(), span)?;
        self.reshape(entity, &components, span)?;
        for &new in &missing {
            self.add_component(entity, new, span)?;
            let name = |view: View| view.program[new].declared.name.clone();
            self.trace(TraceKind::Attach, entity, span, name)?;
            self.note_latecomer(entity, new);
        }
        self.give(entity, values, span)?;

        let mut listenings = Vec::new();
        self.register_components(entity, missing.iter().copied(), &mut listenings)?;
        self.create_components(entity, missing.iter().copied())?;
        let providers_before = self.state.subscriptions.serials;
        contain(self.start_components(entity, missing.into_iter()))?;
        listenings
            .into_iter()
            .try_for_each(|new| self.greet(new, providers_before, span))
    }

    pub fn reshape(&mut self, entity: EntityRef, components: &[ComponentId], span: &Span) -> Flow {
        let shape = self.state.shapes.intern(components, self.layout);
        self.state.entities.set_shape(entity, shape);
        self.grow(size_of_val(components), span)
    }
}
