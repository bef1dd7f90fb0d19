//! The tree of entities, found by scanning them all.

use super::world::{Fate, World};
use crate::program::Relative;
use crate::value::EntityRef;

/// By `order` and then oldest first. Doomed ones are among them.
pub(super) fn children(world: &World, parent: EntityRef) -> Vec<EntityRef> {
    let is_child = |&other: &EntityRef| world[other].parent == parent;
    let mut children: Vec<EntityRef> = world.everyone().filter(is_child).collect();
    children.sort_by_key(|&child| world[child].order);
    children
}

/// An entity, and then each child's subtree from the last child to the first.
pub(super) fn cascade_order(world: &World, top: EntityRef) -> Vec<EntityRef> {
    if !world.exists(top) {
        return Vec::new();
    }
    let children = children(world, top).into_iter().rev();
    let below = children.flat_map(|child| cascade_order(world, child));
    [top].into_iter().chain(below).collect()
}

/// Those that a relative path leads to. It goes by names, which moving an entity does not change.
pub(super) fn follow(world: &World, from: EntityRef, path: &Relative) -> Vec<EntityRef> {
    let mut wanted: Vec<&str> = world[from].name.split('/').collect();
    wanted.truncate(wanted.len() - path.up);
    wanted.extend(path.down.split_terminator('/'));
    // Without an index, a name stands for every instance of a `count`.
    let fits =
        |(part, wanted): (&str, &&str)| part == *wanted || part.split('[').next() == Some(wanted);
    let is_wanted = |&entity: &EntityRef| {
        let parts = || world[entity].name.split('/');
        parts().count() == wanted.len() && parts().zip(&wanted).all(fits)
    };
    world.everyone().filter(is_wanted).collect()
}

/// An entity and those above it.
pub(super) fn lineage(world: &World, entity: EntityRef) -> impl Iterator<Item = EntityRef> {
    let endless = std::iter::successors(Some(entity), |&below| Some(world[below].parent));
    endless.take_while(|&it| it != EntityRef::NONE)
}

/// How many levels there are below an entity.
fn height(world: &World, entity: EntityRef) -> usize {
    let children = children(world, entity).into_iter();
    children
        .map(|child| 1 + height(world, child))
        .max()
        .unwrap_or(0)
}

/// Whether a parent can take an entity with this many levels below it.
pub(super) fn has_room(world: &World, parent: EntityRef, height: usize) -> bool {
    let levels = lineage(world, parent).count() + 1 + height;
    world[parent].fate != Fate::Childless && levels <= world.limits.nesting
}

pub(super) fn relink(world: &mut World, entity: EntityRef, parent: EntityRef) {
    let old = std::mem::replace(&mut world[entity].parent, parent);
    world.changed.extend([entity, old]);
}

pub(super) fn may_move(world: &World, entity: EntityRef, parent: EntityRef) -> bool {
    lineage(world, parent).all(|above| above != entity)
        && has_room(world, parent, height(world, entity))
}
