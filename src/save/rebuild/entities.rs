//! Making the entities that survive, and those that the files have gained.

use super::{Rebuild, Survivor};
use crate::diagnostic::Span;
use crate::program::PrefabId;
use crate::run::rules::spawn;
use crate::save::changes::brief;
use crate::save::lineage::{Pair, Successor};
use crate::save::snapshot::{Entity, Random, Thing, Who};
use crate::save::validate::MOST_COUNTED;
use crate::save::{Checked, Refusal};
use crate::state::{NewEntity, Origin};
use crate::value::{EntityRef, Stream};

fn stream(random: Random) -> Stream {
    Stream::from_parts(random.generator.map(u64::from_le_bytes))
}

/// They have no components yet.
pub(super) fn make_survivors(rebuild: &mut Rebuild) -> Result<(), Refusal> {
    let snapshot = rebuild.snapshot;
    rebuild.within_limits(|rebuild| {
        spawn::make_room(
            &mut rebuild.machine,
            snapshot.entities.len() as u64,
            &Span::default(),
        )
    })?;
    let entities = &mut rebuild.machine.state.entities;
    entities.begin_restoring();
    let world = entities.record_mut(EntityRef::NONE);
    (world.stream, world.offspring) = (stream(snapshot.random), snapshot.random.offspring);
    let skipped = count_spawns(rebuild)?;
    for (who, saved) in (1..).zip(&snapshot.entities) {
        let survivor = match successor(rebuild, saved, &skipped) {
            Some((origin, successor)) => {
                Some(make_survivor(rebuild, who, saved, origin, successor)?)
            }
            None => {
                lose_entity(rebuild, who, saved);
                None
            }
        };
        rebuild.survivors.push(survivor);
    }
    for remark in std::mem::take(&mut rebuild.lineage.remarks) {
        rebuild.changed(0, remark);
    }
    rebuild.values.entities = (0..rebuild.survivors.len() as Who)
        .map(|who| rebuild.entity(who))
        .collect();
    Ok(())
}

/// Gives, for each saved prefab, what to add to the numbers of its spawns. Those of one that has
/// been merged into another come after the other's own.
fn count_spawns(rebuild: &mut Rebuild) -> Result<Vec<u64>, Refusal> {
    let saved = &rebuild.snapshot.catalog.prefabs;
    let heirs = rebuild.matches.prefabs.iter().enumerate();
    let mut heirs: Vec<_> = heirs.filter_map(|(at, it)| Some((at, (*it)?))).collect();
    heirs.sort_by_key(|(_, heir)| heir.is_merged);
    let mut skipped = vec![0; saved.len()];
    for (at, heir) in heirs {
        let count = &mut rebuild.machine.state.entities.spawns_by_prefab[heir.to.index()].count;
        skipped[at] = *count;
        *count += saved[at].spawns;
        if *count > MOST_COUNTED {
            return Err(Refusal::Damaged("a counter is impossible"));
        }
    }
    Ok(skipped)
}

fn successor(
    rebuild: &mut Rebuild,
    saved: &Entity,
    skipped: &[u64],
) -> Option<(Origin, Successor)> {
    let (prefab, spawn) = match saved.spawn {
        Some((prefab, spawn)) => (
            rebuild.matches.prefabs[prefab as usize]?.to,
            skipped[prefab as usize] + spawn,
        ),
        None => (PrefabId(0), 0),
    };
    let new = saved.spawn.map(|_| rebuild.program[prefab].template);
    let successor = rebuild.lineage.follow(
        Pair {
            old: rebuild.saved.top(saved),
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

fn lose_entity(rebuild: &mut Rebuild, who: Who, saved: &Entity) {
    let prefab = saved
        .spawn
        .map(|(prefab, _)| prefab as usize)
        .filter(|&at| rebuild.matches.prefabs[at].is_none());
    let text = match prefab.map(|at| brief(&rebuild.snapshot.catalog.prefabs[at].name)) {
        Some(prefab) => format!("an entity whose prefab `{prefab}` is no longer declared"),
        None => "an entity that is no longer declared".to_owned(),
    };
    let prefab = prefab.map(|at| Thing::Prefab(at as u32));
    let causes = prefab.into_iter().chain(steps_to(rebuild.saved, saved));
    rebuild.lost(who, text, causes);
}

/// The children that lead down to an entity in the old files.
fn steps_to<'a>(saved: &'a Checked, entity: &Entity) -> impl Iterator<Item = Thing> + use<'a> {
    let (mut template, mut left) = (saved.top(entity), u64::from(entity.position));
    std::iter::from_fn(move || {
        let children = &saved.outline[template].children;
        let (at, _, below) = saved.outline.step_down(children, left)?;
        let step = Thing::Child(template.0, at as u32);
        (template, left) = (children.list[at].template, below);
        Some(step)
    })
}

fn make_survivor(
    rebuild: &mut Rebuild,
    who: Who,
    saved: &Entity,
    origin: Origin,
    successor: Successor,
) -> Result<Survivor, Refusal> {
    if origin.spawn == 0
        && rebuild
            .machine
            .state
            .entities
            .exists(EntityRef::declared(origin.position))
    {
        return Err(Refusal::Damaged("two entities have one name"));
    }
    let (old, new) = (
        rebuild.snapshot.catalog.templates[successor.old.index()].order,
        rebuild.program[successor.new].order,
    );
    let order = if saved.order == old { new } else { saved.order };
    if order != saved.order {
        rebuild.changed(who, format!("`order` is now {order}"));
    }
    let entities = &mut rebuild.machine.state.entities;
    let entity = entities.create(NewEntity {
        origin,
        index: successor.index,
        order,
        stream: stream(saved.random),
    });
    entities.record_mut(entity).offspring = saved.random.offspring;
    entities.status_mut(entity).busy = false;
    if successor.is_renamed {
        let name = rebuild.machine.view().name(entity);
        let name = name
            .rsplit('/')
            .next()
            .and_then(|last| last.split('[').next())
            .unwrap_or_default();
        rebuild.changed(who, format!("an entity is now called `{name}`"));
    }
    Ok(Survivor { entity, successor })
}

/// One whose parent has vanished goes under the nearest ancestor that has not.
pub(super) fn link_parents(rebuild: &mut Rebuild) -> Result<(), Refusal> {
    for (who, saved) in (1..).zip(&rebuild.snapshot.entities) {
        let (entity, mut parent) = (rebuild.entity(who), saved.parent);
        if entity == EntityRef::NONE || parent == 0 {
            continue;
        }
        while parent != 0 && rebuild.entity(parent) == EntityRef::NONE {
            parent = rebuild.snapshot.entities[parent as usize - 1].parent;
        }
        if parent != saved.parent {
            rebuild.changed(
                who,
                "an entity moves up, since its parent has gone".to_owned(),
            );
        }
        let parent = rebuild.entity(parent);
        rebuild
            .machine
            .state
            .set_parent(rebuild.program, entity, parent);
    }
    let entities = &rebuild.machine.state.entities;
    let mut refusals = entities
        .iter()
        .filter_map(|entity| spawn::parent_refusal(&rebuild.machine, entities.parent(entity), 0));
    refusals
        .next()
        .map_or(Ok(()), |why| Err(Refusal::TooLarge(why)))
}

/// What has been despawned gains no children.
pub(super) fn make_newcomers(rebuild: &mut Rebuild) -> Result<(), Refusal> {
    add_children(
        rebuild,
        EntityRef::NONE,
        Pair {
            old: rebuild.saved.declared(),
            new: None,
        },
    )?;
    for at in 0..rebuild.survivors.len() {
        if let Some(Survivor { entity, successor }) = rebuild.survivors[at]
            && !rebuild.program[successor.new].children.list.is_empty()
        {
            add_children(
                rebuild,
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

fn add_children(rebuild: &mut Rebuild, parent: EntityRef, pair: Pair) -> Result<(), Refusal> {
    let siblings = rebuild.lineage.new_children(pair);
    for &(at, first) in &rebuild.lineage.kinship(pair).additions {
        let child = &siblings.list[at];
        let height = rebuild.program[child.template].children.height as usize;
        if let Some(why) = spawn::parent_refusal(&rebuild.machine, parent, height) {
            return Err(Refusal::TooLarge(why));
        }
        for index in first..child.count.unwrap_or(1) {
            let entity = rebuild.within_limits(|rebuild| {
                spawn::make_late(&mut rebuild.machine, parent, siblings, at, index)
            })?;
            let name = || Some(rebuild.machine.view().name(entity));
            rebuild
                .changes
                .changed("a newly declared entity starts".to_owned(), name);
        }
    }
    Ok(())
}
