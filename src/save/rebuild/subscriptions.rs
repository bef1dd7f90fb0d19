//! Who listens, observes and provides under the new files.
//!
//! What the files have stopped giving ends, what they have begun to give starts, and what was
//! begun or ended while running stays so.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::{Rebuild, Survivor};
use crate::diagnostic::Span;
use crate::program::{ComponentId, Group, MessageId, Observed, PrefabId, Relative, TemplateId};
use crate::run::Flow;
use crate::save::changes::brief;
use crate::save::lineage::{Pair, Successor};
use crate::save::snapshot::{self, Who};
use crate::state::{Origin, Subscriptions, Topic, names};
use crate::value::EntityRef;

/// What one component's or one template's subscriptions have lost and gained.
#[derive(Default)]
struct Difference {
    ended: BTreeSet<Topic>,
    begun: Vec<Topic>,
}

impl Difference {
    fn between(old: BTreeSet<Topic>, new: Vec<Topic>) -> Difference {
        let begun = new
            .iter()
            .copied()
            .filter(|topic| !old.contains(topic))
            .collect();
        let mut ended = old;
        new.iter().for_each(|topic| _ = ended.remove(topic));
        Difference { ended, begun }
    }
}

/// By the old template and the new, and by entity if either has a relative path.
type Entries = HashMap<(TemplateId, TemplateId, Option<Who>), Rc<Difference>>;

pub(super) fn fill_subscriptions(rebuild: &mut Rebuild) -> Flow {
    let components: Vec<Difference> = (0..rebuild.matches.components.len())
        .map(|at| component_difference(rebuild, at))
        .collect();
    let mut entries = Entries::new();
    for subscribers in &rebuild.snapshot.subscriptions {
        let Some(topic) = topic(rebuild, subscribers.topic) else {
            report_vanished(rebuild, subscribers);
            continue;
        };
        for &(who, holder) in &subscribers.members {
            let Some(survivor) = rebuild.survivors[who as usize] else {
                continue;
            };
            let has_ended = match holder {
                Some(holder) => components[holder as usize].ended.contains(&topic),
                None => entry_difference(rebuild, who, survivor, &mut entries)?
                    .ended
                    .contains(&topic),
            };
            if has_ended {
                rebuild.changed(
                    who,
                    format!("an entity no longer {}", describe(rebuild, topic)),
                );
            } else if let Some(holder) = restore_holder(rebuild, who, holder, topic) {
                rebuild
                    .machine
                    .state
                    .subscriptions
                    .join(survivor.entity, topic, holder);
                rebuild.grow(Subscriptions::BYTES_EACH)?;
            }
        }
    }
    begin_subscriptions(rebuild, &components, &mut entries)
}

/// An entity that was observed has been told as a loss of its own.
fn report_vanished(rebuild: &mut Rebuild, subscribers: &snapshot::Subscribers) {
    let (verb, message) = match subscribers.topic {
        snapshot::Topic::Listen(message) => ("listens to", message),
        snapshot::Topic::Provide(message) => ("provides", message),
        snapshot::Topic::Observe(_) => return,
    };
    let name = brief(&rebuild.snapshot.catalog.messages[message as usize].name);
    for holders in subscribers.members.chunk_by(|a, b| a.0 == b.0) {
        if rebuild.survivors[holders[0].0 as usize].is_some() {
            rebuild.changed(holders[0].0, format!("an entity no longer {verb} `{name}`"));
        }
    }
}

fn begin_subscriptions(
    rebuild: &mut Rebuild,
    components: &[Difference],
    entries: &mut Entries,
) -> Flow {
    for (who, saved) in (1..).zip(&rebuild.snapshot.entities) {
        let Some(survivor) = rebuild.survivors[who as usize] else {
            continue;
        };
        let own = entry_difference(rebuild, who, survivor, entries)?;
        let of_parts = saved
            .parts
            .iter()
            .map(|part| (Some(part.component), &components[part.component as usize]));
        for (holder, difference) in of_parts.chain([(None, &*own)]) {
            for &topic in &difference.begun {
                if let Some(holder) = restore_holder(rebuild, who, holder, topic) {
                    rebuild.changed(who, format!("an entity now {}", describe(rebuild, topic)));
                    rebuild
                        .additions_to(who)
                        .subscriptions
                        .push((topic, holder));
                    rebuild.grow(Subscriptions::BYTES_EACH)?;
                }
            }
        }
    }
    Ok(())
}

fn topic(rebuild: &Rebuild, saved: snapshot::Topic) -> Option<Topic> {
    match saved {
        snapshot::Topic::Listen(message) => rebuild.matches.message(message).map(Topic::Listen),
        snapshot::Topic::Provide(message) => rebuild.matches.message(message).map(Topic::Provide),
        snapshot::Topic::Observe(who) => {
            rebuild.survivors[who as usize].map(|it| Topic::Observe(it.entity))
        }
    }
}

/// Today's holder, if it is there and can hold the topic.
fn restore_holder(
    rebuild: &Rebuild,
    who: Who,
    saved: Option<u32>,
    topic: Topic,
) -> Option<Option<ComponentId>> {
    let Some(saved) = saved else {
        return (!matches!(topic, Topic::Provide(_))).then_some(None);
    };
    let id = rebuild.matches.component(saved)?;
    let provides = |message: MessageId| {
        rebuild.program[id]
            .provides
            .iter()
            .any(|it| it.message == message)
    };
    let can_hold = !matches!(topic, Topic::Provide(message) if !provides(message));
    rebuild
        .machine
        .state
        .instance(rebuild.entity(who), id)
        .filter(|_| can_hold)
        .map(|_| Some(id))
}

fn describe(rebuild: &Rebuild, topic: Topic) -> String {
    match topic {
        Topic::Listen(message) => {
            format!("listens to `{}`", rebuild.program[message].declared.name)
        }
        Topic::Provide(message) => {
            format!("provides `{}`", rebuild.program[message].declared.name)
        }
        Topic::Observe(entity) if rebuild.machine.state.entities.exists(entity) => {
            format!("observes `{}`", rebuild.machine.view().name(entity))
        }
        Topic::Observe(entity) => {
            let mut name = String::new();
            rebuild
                .program
                .append_path(&mut name, &rebuild.program.entities, entity.slot());
            format!("observes `{name}`")
        }
    }
}

fn topics(rebuild: &Rebuild, saved: &[u32], topic: fn(MessageId) -> Topic) -> BTreeSet<Topic> {
    saved
        .iter()
        .filter_map(|&message| rebuild.matches.message(message))
        .map(topic)
        .collect()
}

fn component_difference(rebuild: &Rebuild, at: usize) -> Difference {
    let Some(new) = rebuild
        .matches
        .component(at as u32)
        .map(|id| &rebuild.program[id])
    else {
        return Difference::default();
    };
    let saved = &rebuild.snapshot.catalog.components[at];
    let old = &topics(rebuild, &saved.listens, Topic::Listen)
        | &topics(rebuild, &saved.provides, Topic::Provide);
    let provides = new
        .provides
        .iter()
        .map(|reaction| Topic::Provide(reaction.message));
    Difference::between(
        old,
        new.listens
            .iter()
            .copied()
            .map(Topic::Listen)
            .chain(provides)
            .collect(),
    )
}

fn entry_difference(
    rebuild: &mut Rebuild,
    who: Who,
    survivor: Survivor,
    entries: &mut Entries,
) -> Flow<Rc<Difference>> {
    let Successor { old, new, .. } = survivor.successor;
    let (saved, template) = (
        &rebuild.snapshot.catalog.templates[old.index()],
        &rebuild.program[new],
    );
    let is_relative = |entry: &Observed| matches!(entry, Observed::Relative(_));
    let is_personal =
        !saved.observes_relatives.is_empty() || template.observes.iter().any(is_relative);
    let key = (old, new, is_personal.then_some(who));
    if let Some(known) = entries.get(&key) {
        return Ok(known.clone());
    }
    if is_personal {
        let listed = saved.listens.len() + saved.observes.len();
        rebuild.machine.charge(listed, &Span::default())?;
    }
    let mut old = topics(rebuild, &saved.listens, Topic::Listen);
    let world = Origin {
        prefab: PrefabId(0),
        position: 0,
        spawn: 0,
    };
    for &[first, count, stride] in &saved.observes {
        let group = Group {
            first,
            count,
            stride,
        };
        old.extend(follow_group(
            rebuild,
            group,
            rebuild.saved.declared(),
            world,
        )?);
    }
    let entity = &rebuild.snapshot.entities[who as usize - 1];
    let (outline, top) = (&rebuild.saved.outline, rebuild.saved.top(entity));
    let origin = rebuild
        .machine
        .state
        .entities
        .record(survivor.entity)
        .origin;
    for (up, down) in &saved.observes_relatives {
        rebuild
            .machine
            .charge(1 + down.len() / 64, &Span::default())?;
        let path = Relative {
            up: *up as usize,
            down: down.clone(),
            written: String::new(),
            span: Span::default(),
            may_be_many: true,
        };
        if let Some(group) = outline.follow(&outline[top].children, entity.position, &path) {
            old.extend(follow_group(rebuild, group, top, origin)?);
        }
    }
    let entities = &rebuild.machine.state.entities;
    let observed = (template.observes.iter())
        .flat_map(|&entry| names::observed(rebuild.program, entities, survivor.entity, entry));
    let listened = template.listens.iter().copied().map(Topic::Listen);
    let new = listened.chain(observed.map(Topic::Observe)).collect();
    let difference = Rc::new(Difference::between(old, new));
    Ok(entries.entry(key).or_insert(difference).clone())
}

/// Observing what some positions under an old template have become, among the entities that were
/// made with one of today's origins.
fn follow_group(
    rebuild: &mut Rebuild,
    group: Group,
    old: TemplateId,
    origin: Origin,
) -> Flow<Vec<Topic>> {
    rebuild
        .machine
        .charge(group.count as usize, &Span::default())?;
    let new = (origin.spawn != 0).then(|| rebuild.program[origin.prefab].template);
    let follow = |member: EntityRef| {
        let position = rebuild
            .lineage
            .follow(Pair { old, new }, member.slot())?
            .position;
        match origin.spawn {
            0 => Some(EntityRef::declared(position)),
            _ => (rebuild.machine.state.entities).spawned(Origin { position, ..origin }),
        }
    };
    let members = group.members().filter_map(follow);
    Ok(members.map(Topic::Observe).collect())
}
