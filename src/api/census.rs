//! The events that take a game from one state to another, when the state is replaced.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Event;
use super::identities::Identities;
use super::inbox::{self, Notice};
use super::timeline::{Thing, Timeline};
use crate::program::{ComponentId, Program, StateId};
use crate::run::{Engine, Interest, Output, View};
use crate::state::{Instance, Status, Tag};
use crate::value::EntityRef;

/// A state, and what the game watches in it.
#[derive(Clone, Copy)]
pub(super) struct Census<'a> {
    pub program: &'a Arc<Program>,
    pub view: View<'a>,
    pub interests: &'a [Interest],
}

/// An entity, or with a component and a state a part of it.
type Fact = (EntityRef, Option<(ComponentId, StateId)>);

impl Census<'_> {
    pub fn of(engine: &Engine) -> Census<'_> {
        Census {
            program: &engine.program,
            view: engine.view(),
            interests: &engine.outbox.interests,
        }
    }

    /// What the other lacks. It may also have what has only changed its slot.
    fn facts_beyond(self, other: Census) -> Vec<Fact> {
        let (entities, theirs) = (&self.view.state.entities, other.view.state.entities.tags());
        let mut facts = Vec::new();
        for (slot, tag) in entities.tags().iter().enumerate() {
            if theirs.get(slot) != Some(tag) && *tag != Tag::default() {
                facts.push((Status::occupant(entities.statuses(), slot as u32), None));
            }
        }
        let watched = self.interests.iter().enumerate();
        for (component, interest) in watched.filter(|(_, it)| **it != Interest::default()) {
            let View { layout, state, .. } = self.view;
            for at in state.instances(layout, component.into()) {
                let twin = self.twin_in(other, at);
                let kept = twin.map(|twin| other.view.state.active(layout, twin));
                let is_kept = |id| kept.is_some_and(|it| id == StateId::ROOT || it.contains(id));
                let states = self.view.active_states(at).chain([StateId::ROOT]);
                let lacking = states.filter(|&id| interest.covers(id) && !is_kept(id));
                facts.extend(lacking.map(|id| (at.entity, Some((at.component, id)))));
            }
        }
        facts
    }

    fn twin_in(self, other: Census, at: Instance) -> Option<Instance> {
        let theirs = &other.view.state.entities;
        let is_there = Arc::ptr_eq(self.program, other.program)
            && theirs.tag(at.entity) == self.view.state.entities.tag(at.entity);
        let entity = is_there.then(|| Status::occupant(theirs.statuses(), at.entity.slot()))?;
        other.view.state.instance(entity, at.component)
    }

    fn notice(self, identities: &Identities, fact: Fact, is_gained: bool) -> Option<Notice> {
        let ((entity, part), state) = (fact, self.view.state);
        let tag = state.entities.tag(entity);
        let output = match (part, is_gained) {
            (None, true) => Output::Spawned(entity, tag),
            (None, false) => Output::Despawned(entity, tag, state.entities.record(entity).origin),
            (Some((id, part)), true) => Output::Entered(state.instance(entity, id)?, tag, part),
            (Some((id, part)), false) => Output::Left(state.instance(entity, id)?, tag, part),
        };
        inbox::structural(&output, self.program, identities)
    }
}

/// What goes, from the inside out, and then what comes. [`net`] drops what does both.
pub(super) fn between(old: Census, new: Census, identities: &Identities) -> Vec<Notice> {
    let (mut gone, mut come) = (old.facts_beyond(new), new.facts_beyond(old));
    // Children go before their parents, which may be younger.
    let entities = &old.view.state.entities;
    gone.sort_by_cached_key(|&(it, part)| (entities.lineage(it).count(), entities.age(it), part));
    come.sort_unstable_by_key(|&(it, part)| (new.view.state.entities.age(it), part));
    let gone = gone.into_iter().rev();
    let gone = gone.filter_map(|fact| old.notice(identities, fact, false));
    let come = come.into_iter();
    let come = come.filter_map(|fact| new.notice(identities, fact, true));
    gone.chain(come).collect()
}

/// An entity, its era, and the names of a component and a state.
type Subject<'a> = (Thing, u32, Option<&'a str>, Option<&'a str>);

/// What an event is about, and 1 if that has come or -1 if it has gone.
fn effect<'a>(event: &'a Event, timeline: &Timeline) -> Option<(Subject<'a>, i32)> {
    let (entity, component, state) = match event {
        Event::Spawned(entity) | Event::Despawned(entity) => (*entity, None, None),
        Event::Attached(it) | Event::Detached(it) => (it.entity(), Some(it.component()), None),
        Event::Entered(it) | Event::Left(it) => {
            (it.entity(), Some(it.component()), Some(it.state()))
        }
        _ => return None,
    };
    let has_come = matches!(
        event,
        Event::Spawned(_) | Event::Attached(_) | Event::Entered(_)
    );
    let thing = Thing::Entity(entity.identity);
    let subject = (
        thing,
        timeline.first_era(thing, entity.era),
        component,
        state,
    );
    Some((subject, if has_come { 1 } else { -1 }))
}

/// Keeps only the events by which something has come or gone for good, with those that go first.
pub(super) fn net(
    notices: Vec<Notice>,
    timeline: &Timeline,
) -> impl Iterator<Item = Notice> + use<> {
    let effects = notices.iter().map(|it| effect(&it.event, timeline));
    let effects: Vec<Option<(Subject, i32)>> = effects.collect();
    let mut sums: BTreeMap<Subject, i32> = BTreeMap::new();
    for &(subject, sign) in effects.iter().flatten() {
        *sums.entry(subject).or_default() += sign;
    }
    let mut signs = vec![0; notices.len()];
    for (at, effect) in effects.iter().enumerate().rev() {
        if let Some((subject, sign)) = effect
            && let Some(sum) = sums.get_mut(subject).filter(|sum| sum.signum() == *sign)
        {
            (signs[at], *sum) = (*sign, 0);
        }
    }
    let signed = signs.into_iter().zip(notices);
    let mut kept: Vec<(i32, Notice)> = signed.filter(|(sign, _)| *sign != 0).collect();
    kept.sort_by_key(|(sign, _)| *sign);
    kept.into_iter().map(|(_, notice)| notice)
}
