//! The steps by which new entities and components start: registering, creating and a first turn.

use std::ops::Range;

use super::greeting::Listening;
use super::making::Newborn;
use super::{FEWEST_BATCHED, Flow, Machine};
use crate::diagnostic::Span;
use crate::program::{ComponentId, TemplateId};
use crate::run::Topic;
use crate::value::EntityRef;

impl Machine<'_> {
    /// Registers, creates, starts and greets the entities made since `first`.
    pub(super) fn start_newborn(&mut self, first: usize, span: &Span) -> Flow {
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
}
