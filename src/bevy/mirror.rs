//! A world's component, copied to a Bevy component and back.

use std::any::type_name;
use std::fmt::Display;
use std::mem;

use bevy_ecs::component::Component;
use bevy_ecs::entity::{Entity as BevyEntity, EntityHashMap, EntityHashSet};
use bevy_ecs::world::World as Ecs;
use indexmap::IndexSet;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Data;

use super::changes::{Follower, Removals, Writes};
use super::{Host, LOG, WorldEntity, links, or_marker, probe};
use crate::{Entity, Error, ErrorKind, FieldMeta, Runtime, Serde, Tracker, World};

pub(super) trait Mirror: Send + Sync {
    /// From the world to Bevy.
    fn show(&mut self, ecs: &mut Ecs, runtime: &Runtime<Host>);

    /// From Bevy to the world.
    fn store(&mut self, _ecs: &mut Ecs, _runtime: &mut Runtime<Host>) {}

    /// New files may have new mistakes, or the same ones, and those are logged again.
    fn forget_complaints(&mut self);
}

pub(super) struct OneWay<T: Component> {
    component: String,
    follower: Follower,
    removals: Removals,
    writes: Writes<T>,
    /// The twins that have been given a `T`.
    shown: EntityHashSet,
    /// The entities to read again.
    outdated: IndexSet<Entity>,
    has_complained: bool,
}

impl<T: Component + DeserializeOwned + PartialEq> OneWay<T> {
    pub fn new(ecs: &mut Ecs, component: &str) -> OneWay<T> {
        OneWay {
            component: component.to_owned(),
            follower: Follower::default(),
            removals: Removals::of::<T>(ecs),
            writes: Writes::new(ecs),
            shown: EntityHashSet::default(),
            outdated: IndexSet::new(),
            has_complained: false,
        }
    }

    fn complain(&mut self, why: &dyn Display) {
        if !mem::replace(&mut self.has_complained, true) {
            let (component, type_name) = (&self.component, type_name::<T>());
            log::error!(target: LOG, "cannot mirror `{component}` as `{type_name}`: {why}");
        }
    }

    /// The twins whose `T` has been written since the last call, each with its entity.
    fn take_written(&mut self, ecs: &mut Ecs) -> Vec<(BevyEntity, Entity)> {
        let written = self.writes.take(ecs).into_iter();
        let shown = written.filter(|twin| self.shown.contains(twin));
        let with_entity = |twin| Some((twin, ecs.get::<WorldEntity>(twin)?.get()));
        shown.filter_map(with_entity).collect()
    }

    fn follow_world(&mut self, ecs: &Ecs, runtime: &Runtime<Host>) {
        let mut mistake = None;
        let changed = self.follower.changed(ecs, runtime, || {
            let tracker = track::<T>(runtime, &self.component);
            tracker.map_err(|why| mistake = Some(why)).ok()
        });
        self.outdated.extend(changed);
        if let Some(why) = mistake {
            self.complain(&why);
        }
    }

    /// Shows what `read` gives for each entity that has changed. `note` sees it first, and is given
    /// `None` for a twin that loses its `T`.
    fn show_noting<E: Display>(
        &mut self,
        ecs: &mut Ecs,
        runtime: &Runtime<Host>,
        read: impl Fn(Entity, &str) -> Result<T, E>,
        mut note: impl FnMut(BevyEntity, Option<&T>),
    ) {
        self.follow_world(ecs, runtime);
        for (twin, entity) in self.removals.take() {
            if self.shown.contains(&twin) {
                self.outdated.insert(entity);
            }
            if ecs.get_entity(twin).is_err() {
                self.shown.remove(&twin);
                note(twin, None);
            }
        }
        for entity in mem::take(&mut self.outdated) {
            let Some((entity, twin)) = links::pair(ecs, entity) else {
                continue;
            };
            let Ok(mut twin) = ecs.get_entity_mut(twin) else {
                continue;
            };
            let is_attached = runtime.has(entity, &self.component) == Ok(true);
            let value = is_attached.then(|| or_marker(read(entity, &self.component)));
            let value = value.and_then(|it| it.inspect_err(|why| self.complain(why)).ok());
            note(twin.id(), value.as_ref());
            if let Some(value) = value {
                self.shown.insert(twin.id());
                if twin.get::<T>() != Some(&value) {
                    twin.insert(value);
                }
            } else if self.shown.remove(&twin.id()) {
                twin.remove::<T>();
            }
        }
    }
}

/// Tracks only the fields that `T` reads.
fn track<T: DeserializeOwned>(runtime: &Runtime<Host>, component: &str) -> Result<Tracker, Error> {
    let declared = runtime.world().component(component).into_iter();
    let fields = declared.flat_map(|it| it.fields());
    let mut names: Vec<&str> = fields.map(|field| field.name()).collect();
    if let Some(read) = probe::names_read_by::<T>() {
        names.retain(|name| read.contains(name));
    }
    runtime.track_fields(component, &names)
}

impl<T: Component + DeserializeOwned + PartialEq> Mirror for OneWay<T> {
    fn show(&mut self, ecs: &mut Ecs, runtime: &Runtime<Host>) {
        let written = self.take_written(ecs).into_iter();
        self.outdated.extend(written.map(|(_, entity)| entity));
        let read = |entity, component: &str| runtime.extract(entity, component);
        self.show_noting(ecs, runtime, read, |_, _| {});
        self.writes.skip_own(ecs);
    }

    fn forget_complaints(&mut self) {
        self.has_complained = false;
    }
}

pub(super) struct TwoWay<T: Component> {
    one_way: OneWay<T>,
    /// Each value as the plugin last saw it. A difference from that is the game's doing.
    known: EntityHashMap<T>,
    /// The twins whose last write was refused. A system may well try it in every frame.
    refused: EntityHashSet,
}

impl<T: Component + DeserializeOwned + Serialize + Clone + PartialEq> TwoWay<T> {
    pub fn new(ecs: &mut Ecs, component: &str) -> TwoWay<T> {
        TwoWay {
            one_way: OneWay::new(ecs, component),
            known: EntityHashMap::default(),
            refused: EntityHashSet::default(),
        }
    }
}

impl<T: Component + DeserializeOwned + Serialize + Clone + PartialEq> Mirror for TwoWay<T> {
    fn show(&mut self, ecs: &mut Ecs, runtime: &Runtime<Host>) {
        let declared = runtime.world().component(self.one_way.component.as_str());
        let fields = declared.into_iter().flat_map(|it| it.fields());
        let formulas = fields.filter(FieldMeta::has_formula);
        let formulas: Vec<&str> = formulas.map(|field| field.name()).collect();
        let read = |entity, component: &str| read_to_write(runtime, entity, component, &formulas);
        self.one_way.show_noting(ecs, runtime, read, |twin, value| {
            if let Some(value) = value {
                self.known.insert(twin, value.clone());
            } else {
                self.known.remove(&twin);
                self.refused.remove(&twin);
            }
        });
    }

    fn store(&mut self, ecs: &mut Ecs, runtime: &mut Runtime<Host>) {
        for (twin, entity) in self.one_way.take_written(ecs) {
            let (Some(now), Some(known)) = (ecs.get::<T>(twin), self.known.get_mut(&twin)) else {
                continue;
            };
            if now == known {
                continue;
            }
            let before = mem::replace(known, now.clone());
            // The world may refuse it, or hold it in another form.
            self.one_way.outdated.insert(entity);
            let component = &self.one_way.component;
            match store_changes(runtime, entity, component, &before, now) {
                Ok(()) => {
                    self.refused.remove(&twin);
                }
                Err(why) if self.refused.insert(twin) => {
                    let name = runtime.name(entity).unwrap_or_default();
                    log::warn!(target: LOG, "a change to `{component}` of `{name}` is put back: {why}");
                }
                Err(_) => {}
            }
        }
    }

    fn forget_complaints(&mut self) {
        self.one_way.forget_complaints();
        self.refused.clear();
    }
}

/// A field that can be written is its base, so that `speed += 1` in a system stores no modifier.
fn read_to_write<T: DeserializeOwned>(
    runtime: &Runtime<Host>,
    entity: Entity,
    component: &str,
    formulas: &[&str],
) -> Result<T, Box<dyn std::error::Error>> {
    if formulas.is_empty() {
        return Ok(runtime.extract_base(entity, component)?);
    }
    let mut fields: Data = runtime.extract_base(entity, component)?;
    let mut modified: Data = runtime.extract(entity, component)?;
    for &name in formulas {
        fields[name] = modified[name].take();
    }
    Ok(serde_path_to_error::deserialize(&fields)?)
}

/// Stores only the fields that differ, so that an `f32` does not round those left alone.
fn store_changes<T: Serialize>(
    runtime: &mut Runtime<Host>,
    entity: Entity,
    component: &str,
    before: &T,
    now: &T,
) -> Result<(), Box<dyn std::error::Error>> {
    // A change to what has just gone is no mistake of the game's.
    if runtime.has(entity, component) != Ok(true) {
        return Ok(());
    }
    let before = serde_json::to_value(Serde(before))?;
    let mut now = serde_json::to_value(Serde(now))?;
    if let Data::Object(fields) = &mut now {
        fields.retain(|name, value| before.get(name) != Some(value));
    }
    let (world, mut held) = (runtime.world(), None);
    let declared = world.component(component).into_iter();
    for field in declared.flat_map(|component| component.fields()) {
        let name = field.name();
        if let Some(changed) = now.get_mut(name)
            && world.record(&field.type_name()).is_some()
        {
            let held: &Data = match &mut held {
                Some(held) => held,
                unread => unread.insert(runtime.extract_base(entity, component)?),
            };
            keep_unchanged(world, field, &held[name], &before[name], changed);
        }
    }
    match runtime.set_fields(entity, component, now) {
        Err(why) if why.kind() != ErrorKind::Halted => Err(why.into()),
        _ => Ok(()),
    }
}

/// A record is stored whole, so what the game has not changed or does not know of is taken from `held`.
fn keep_unchanged(world: &World, field: FieldMeta, held: &Data, before: &Data, now: &mut Data) {
    let (Some(record), Data::Object(now)) = (world.record(&field.type_name()), now) else {
        return;
    };
    for field in record.fields() {
        let name = field.name();
        match now.get_mut(name) {
            Some(changed) if before.get(name) != Some(changed) => {
                keep_unchanged(world, field, &held[name], &before[name], changed);
            }
            _ => drop(now.insert(name.to_owned(), held[name].clone())),
        }
    }
}
