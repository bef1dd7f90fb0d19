//! Who listens, observes and provides under the new files.
//!
//! What the files have stopped giving ends, what they have begun to give starts, and what was
//! begun or ended while running stays so.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::{Rebuild, Survivor};
use crate::diagnostic::Span;
use crate::program::{ComponentId, Group, MessageId, TemplateId};
use crate::run::Flow;
use crate::save::changes::brief;
use crate::save::lineage::Pair;
use crate::save::snapshot::{self, Who};
use crate::state::{Subscriptions, Topic};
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

type Entries = HashMap<(TemplateId, TemplateId), Rc<Difference>>;

impl Rebuild<'_> {
    pub(super) fn fill_rosters(&mut self) -> Flow {
        let components: Vec<Difference> = (0..self.matches.components.len())
            .map(|at| self.component_difference(at))
            .collect();
        let mut entries = Entries::new();
        for roster in &self.snapshot.rosters {
            let Some(topic) = self.topic(roster.topic) else {
                self.report_vanished(roster);
                continue;
            };
            for &(who, holder) in &roster.members {
                let Some(survivor) = self.survivors[who as usize] else {
                    continue;
                };
                let has_ended = match holder {
                    Some(holder) => components[holder as usize].ended.contains(&topic),
                    None => self
                        .entry_difference(survivor, &mut entries)?
                        .ended
                        .contains(&topic),
                };
                if has_ended {
                    self.changed(who, format!("an entity no longer {}", self.describe(topic)));
                } else if let Some(holder) = self.holder(who, holder, topic) {
                    self.machine
                        .state
                        .subscriptions
                        .join(survivor.entity, topic, holder);
                    self.grow(Subscriptions::BYTES_EACH)?;
                }
            }
        }
        self.begin_subscriptions(&components, &mut entries)
    }

    /// An entity that was observed has been told as a loss of its own.
    fn report_vanished(&mut self, roster: &snapshot::Roster) {
        let (verb, message) = match roster.topic {
            snapshot::Topic::Listen(message) => ("listens to", message),
            snapshot::Topic::Provide(message) => ("provides", message),
            snapshot::Topic::Observe(_) => return,
        };
        let name = brief(&self.snapshot.catalog.messages[message as usize].name);
        for holders in roster.members.chunk_by(|a, b| a.0 == b.0) {
            if self.survivors[holders[0].0 as usize].is_some() {
                self.changed(holders[0].0, format!("an entity no longer {verb} `{name}`"));
            }
        }
    }

    fn begin_subscriptions(&mut self, components: &[Difference], entries: &mut Entries) -> Flow {
        for (who, saved) in (1..).zip(&self.snapshot.entities) {
            let Some(survivor) = self.survivors[who as usize] else {
                continue;
            };
            let own = self.entry_difference(survivor, entries)?;
            let of_parts = saved
                .parts
                .iter()
                .map(|part| (Some(part.component), &components[part.component as usize]));
            for (holder, difference) in of_parts.chain([(None, &*own)]) {
                for &topic in &difference.begun {
                    if let Some(holder) = self.holder(who, holder, topic) {
                        self.changed(who, format!("an entity now {}", self.describe(topic)));
                        self.renewal(who).subscriptions.push((topic, holder));
                        self.grow(Subscriptions::BYTES_EACH)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn topic(&self, saved: snapshot::Topic) -> Option<Topic> {
        match saved {
            snapshot::Topic::Listen(message) => self.matches.message(message).map(Topic::Listen),
            snapshot::Topic::Provide(message) => self.matches.message(message).map(Topic::Provide),
            snapshot::Topic::Observe(who) => {
                self.survivors[who as usize].map(|it| Topic::Observe(it.entity))
            }
        }
    }

    /// Today's holder, if it is there and can hold the topic.
    fn holder(&self, who: Who, saved: Option<u32>, topic: Topic) -> Option<Option<ComponentId>> {
        let Some(saved) = saved else {
            return (!matches!(topic, Topic::Provide(_))).then_some(None);
        };
        let id = self.matches.component(saved)?;
        let provides = |message: MessageId| {
            self.program[id]
                .provides
                .iter()
                .any(|it| it.message == message)
        };
        let can_hold = !matches!(topic, Topic::Provide(message) if !provides(message));
        self.machine
            .state
            .instance(self.entity(who), id)
            .filter(|_| can_hold)
            .map(|_| Some(id))
    }

    fn describe(&self, topic: Topic) -> String {
        match topic {
            Topic::Listen(message) => {
                format!("listens to `{}`", self.program[message].declared.name)
            }
            Topic::Provide(message) => {
                format!("provides `{}`", self.program[message].declared.name)
            }
            Topic::Observe(entity) => {
                let mut name = String::new();
                self.program
                    .append_path(&mut name, &self.program.entities, entity.slot());
                format!("observes `{name}`")
            }
        }
    }

    fn topics(&self, saved: &[u32], topic: fn(MessageId) -> Topic) -> BTreeSet<Topic> {
        saved
            .iter()
            .filter_map(|&message| self.matches.message(message))
            .map(topic)
            .collect()
    }

    fn component_difference(&self, at: usize) -> Difference {
        let Some(new) = self
            .matches
            .component(at as u32)
            .map(|id| &self.program[id])
        else {
            return Difference::default();
        };
        let saved = &self.snapshot.catalog.components[at];
        let old = &self.topics(&saved.listens, Topic::Listen)
            | &self.topics(&saved.provides, Topic::Provide);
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
        &mut self,
        survivor: Survivor,
        entries: &mut Entries,
    ) -> Flow<Rc<Difference>> {
        let key = (survivor.successor.old, survivor.successor.new);
        if let Some(known) = entries.get(&key) {
            return Ok(known.clone());
        }
        let (saved, new) = (
            &self.snapshot.catalog.templates[key.0.index()],
            &self.program[key.1],
        );
        let mut old = self.topics(&saved.listens, Topic::Listen);
        let declared = Pair {
            old: self.saved.declared(),
            new: None,
        };
        for &[first, count, stride] in &saved.observes {
            self.machine.charge(count as usize, &Span::default())?;
            let members = Group {
                first,
                count,
                stride,
            }
            .members();
            let positions = members.map(EntityRef::slot);
            let successors =
                positions.filter_map(|position| self.lineage.follow(declared, position));
            old.extend(
                successors.map(|successor| Topic::Observe(EntityRef::declared(successor.position))),
            );
        }
        let observed = new
            .observes
            .iter()
            .flat_map(|group| group.members())
            .map(Topic::Observe);
        let new = new
            .listens
            .iter()
            .copied()
            .map(Topic::Listen)
            .chain(observed)
            .collect();
        Ok(entries
            .entry(key)
            .or_insert(Rc::new(Difference::between(old, new)))
            .clone())
    }
}
