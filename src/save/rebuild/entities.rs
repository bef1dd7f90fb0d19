//! Making the entities that survive, and those that the files have gained.

use super::{Rebuild, Survivor};
use crate::diagnostic::Span;
use crate::program::PrefabId;
use crate::run::rules::spawn;
use crate::save::Refusal;
use crate::save::changes::brief;
use crate::save::lineage::{Pair, Successor};
use crate::save::snapshot::{Entity, Random, Who};
use crate::state::{NewEntity, Origin};
use crate::value::{EntityRef, Stream};

fn stream(random: Random) -> Stream {
    Stream::from_parts(random.generator.map(u64::from_le_bytes))
}

impl Rebuild<'_> {
    /// They have no components yet.
    pub(super) fn make_survivors(&mut self) -> Result<(), Refusal> {
        let snapshot = self.snapshot;
        self.within_limits(|rebuild| {
            spawn::make_room(
                &mut rebuild.machine,
                snapshot.entities.len() as u64,
                &Span::default(),
            )
        })?;
        let entities = &mut self.machine.state.entities;
        entities.begin_restoring();
        let world = entities.record_mut(EntityRef::NONE);
        (world.stream, world.offspring) = (stream(snapshot.random), snapshot.random.offspring);
        for (saved, id) in snapshot.catalog.prefabs.iter().zip(&self.matches.prefabs) {
            if let Some(id) = id {
                entities.spawns_by_prefab[id.index()].count = saved.spawns;
            }
        }
        for (who, saved) in (1..).zip(&snapshot.entities) {
            let survivor = match self.successor(saved) {
                Some((origin, successor)) => {
                    Some(self.make_survivor(who, saved, origin, successor)?)
                }
                None => {
                    self.lose_entity(who, saved);
                    None
                }
            };
            self.survivors.push(survivor);
        }
        self.values.entities = (0..self.survivors.len() as Who)
            .map(|who| self.entity(who))
            .collect();
        Ok(())
    }

    fn successor(&mut self, saved: &Entity) -> Option<(Origin, Successor)> {
        let (prefab, spawn) = match saved.spawn {
            Some((prefab, spawn)) => (self.matches.prefabs[prefab as usize]?, spawn),
            None => (PrefabId(0), 0),
        };
        let new = saved.spawn.map(|_| self.program[prefab].template);
        let successor = self.lineage.follow(
            Pair {
                old: self.saved.top(saved),
                new,
            },
            saved.position,
        )?;
        Some((
            Origin {
                prefab,
                position: successor.position,
                spawn,
            },
            successor,
        ))
    }

    fn lose_entity(&mut self, who: Who, saved: &Entity) {
        let prefab = saved
            .spawn
            .map(|(prefab, _)| prefab as usize)
            .filter(|&at| self.matches.prefabs[at].is_none());
        let text = match prefab.map(|at| brief(&self.snapshot.catalog.prefabs[at].name)) {
            Some(prefab) => format!("an entity whose prefab `{prefab}` is no longer declared"),
            None => "an entity that is no longer declared".to_owned(),
        };
        self.lost(who, text);
    }

    fn make_survivor(
        &mut self,
        who: Who,
        saved: &Entity,
        origin: Origin,
        successor: Successor,
    ) -> Result<Survivor, Refusal> {
        if origin.spawn == 0
            && self
                .machine
                .state
                .entities
                .exists(EntityRef::declared(origin.position))
        {
            return Err(Refusal::Damaged("two entities have one name"));
        }
        let (old, new) = (
            self.snapshot.catalog.templates[successor.old.index()].order,
            self.program[successor.new].order,
        );
        let order = if saved.order == old { new } else { saved.order };
        if order != saved.order {
            self.changed(who, format!("`order` is now {order}"));
        }
        let entities = &mut self.machine.state.entities;
        let entity = entities.create(NewEntity {
            origin,
            index: successor.index,
            order,
            stream: stream(saved.random),
        });
        entities.record_mut(entity).offspring = saved.random.offspring;
        entities.status_mut(entity).busy = false;
        if successor.is_renamed {
            let name = self.machine.view().name(entity);
            let name = name
                .rsplit('/')
                .next()
                .and_then(|last| last.split('[').next())
                .unwrap_or_default();
            self.changed(who, format!("an entity is now called `{name}`"));
        }
        Ok(Survivor { entity, successor })
    }

    /// One whose parent has vanished goes under the nearest ancestor that has not.
    pub(super) fn link_parents(&mut self) -> Result<(), Refusal> {
        for (who, saved) in (1..).zip(&self.snapshot.entities) {
            let (entity, mut parent) = (self.entity(who), saved.parent);
            if entity == EntityRef::NONE || parent == 0 {
                continue;
            }
            while parent != 0 && self.entity(parent) == EntityRef::NONE {
                parent = self.snapshot.entities[parent as usize - 1].parent;
            }
            if parent != saved.parent {
                self.changed(
                    who,
                    "an entity moves up, since its parent has gone".to_owned(),
                );
            }
            let parent = self.entity(parent);
            self.machine.state.set_parent(self.program, entity, parent);
        }
        let entities = &self.machine.state.entities;
        let mut refusals = entities
            .iter()
            .filter_map(|entity| spawn::parent_refusal(&self.machine, entities.parent(entity), 0));
        refusals
            .next()
            .map_or(Ok(()), |why| Err(Refusal::TooLarge(why)))
    }

    /// What has been despawned gains no children.
    pub(super) fn make_newcomers(&mut self) -> Result<(), Refusal> {
        self.add_children(
            EntityRef::NONE,
            Pair {
                old: self.saved.declared(),
                new: None,
            },
        )?;
        for at in 0..self.survivors.len() {
            if let Some(Survivor { entity, successor }) = self.survivors[at]
                && !self.program[successor.new].children.list.is_empty()
            {
                self.add_children(
                    entity,
                    Pair {
                        old: successor.old,
                        new: Some(successor.new),
                    },
                )?;
            }
        }
        Ok(())
    }

    fn add_children(&mut self, parent: EntityRef, pair: Pair) -> Result<(), Refusal> {
        let siblings = self.lineage.new_children(pair);
        for &(at, first) in &self.lineage.kinship(pair).additions {
            let child = &siblings.list[at];
            let height = self.program[child.template].children.height as usize;
            if let Some(why) = spawn::parent_refusal(&self.machine, parent, height) {
                return Err(Refusal::TooLarge(why));
            }
            for index in first..child.count.unwrap_or(1) {
                let entity = self.within_limits(|rebuild| {
                    spawn::make_late(&mut rebuild.machine, parent, siblings, at, index)
                })?;
                let name = || Some(self.machine.view().name(entity));
                self.changes
                    .changed("a newly declared entity starts".to_owned(), name);
            }
        }
        Ok(())
    }
}
