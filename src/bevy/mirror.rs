//! A world's component, copied to a Bevy component and back.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::marker::PhantomData;
use std::mem;

use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity as BevyEntity;
use bevy_ecs::world::World as Ecs;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Data;

use super::{Host, LOG, WorldEntity, links, or_marker};
use crate::{Entity, ErrorKind, FieldMeta, Runtime, Serde, World};

pub(super) trait Mirror: Send + Sync {
    /// From the world to Bevy.
    fn show(&mut self, ecs: &mut Ecs, runtime: &Runtime<Host>);

    /// From Bevy to the world.
    fn store(&mut self, _ecs: &Ecs, _runtime: &mut Runtime<Host>) {}

    /// New files may have new mistakes, or the same ones, and those are logged again.
    fn forget_complaints(&mut self);
}

pub(super) struct OneWay<T> {
    component: String,
    /// The twins that have been given a `T`.
    shown: BTreeSet<BevyEntity>,
    has_complained: bool,
    ty: PhantomData<T>,
}

impl<T: Component + DeserializeOwned + PartialEq> OneWay<T> {
    pub fn new(component: &str) -> OneWay<T> {
        OneWay {
            component: component.to_owned(),
            shown: BTreeSet::new(),
            has_complained: false,
            ty: PhantomData,
        }
    }

    fn complain(&mut self, why: &dyn Display) {
        if !mem::replace(&mut self.has_complained, true) {
            let (component, type_name) = (&self.component, type_name::<T>());
            log::error!(target: LOG, "cannot mirror `{component}` as `{type_name}`: {why}");
        }
    }

    /// Shows each value that `read` gives, after `note` has seen it.
    fn show_noting<E: Display>(
        &mut self,
        ecs: &mut Ecs,
        runtime: &Runtime<Host>,
        read: impl Fn(Entity, &str) -> Result<T, E>,
        mut note: impl FnMut(BevyEntity, &T),
    ) {
        let owners = runtime.all(&self.component);
        let owners = owners.inspect_err(|why| self.complain(why));
        let mut shown = BTreeSet::new();
        for entity in owners.unwrap_or_default() {
            let value = or_marker(read(entity, &self.component));
            if let Ok(value) = value.inspect_err(|why| self.complain(why))
                && let Some(twin) = links::twin(ecs, entity)
                && let Ok(mut twin) = ecs.get_entity_mut(twin)
            {
                shown.insert(twin.id());
                note(twin.id(), &value);
                if twin.get::<T>() != Some(&value) {
                    twin.insert(value);
                }
            }
        }
        for &twin in self.shown.difference(&shown) {
            if let Ok(mut twin) = ecs.get_entity_mut(twin) {
                twin.remove::<T>();
            }
        }
        self.shown = shown;
    }
}

impl<T: Component + DeserializeOwned + PartialEq> Mirror for OneWay<T> {
    fn show(&mut self, ecs: &mut Ecs, runtime: &Runtime<Host>) {
        let read = |entity, component: &str| runtime.extract(entity, component);
        self.show_noting(ecs, runtime, read, |_, _| {});
    }

    fn forget_complaints(&mut self) {
        self.has_complained = false;
    }
}

pub(super) struct TwoWay<T> {
    one_way: OneWay<T>,
    /// Each value as the plugin last saw it. A difference from that is the game's doing.
    known: BTreeMap<BevyEntity, T>,
    /// The twins whose last write was refused. A system may well try it in every frame.
    refused: BTreeSet<BevyEntity>,
}

impl<T: Component + DeserializeOwned + Serialize + Clone + PartialEq> TwoWay<T> {
    pub fn new(component: &str) -> TwoWay<T> {
        TwoWay {
            one_way: OneWay::new(component),
            known: BTreeMap::new(),
            refused: BTreeSet::new(),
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
            if self.known.get(&twin) != Some(value) {
                self.known.insert(twin, value.clone());
            }
        });
        let shown = &self.one_way.shown;
        self.known.retain(|twin, _| shown.contains(twin));
        self.refused.retain(|twin| shown.contains(twin));
    }

    fn store(&mut self, ecs: &Ecs, runtime: &mut Runtime<Host>) {
        let component = &self.one_way.component;
        for (&twin, known) in &mut self.known {
            let Some(now) = ecs.get::<T>(twin).filter(|&now| now != known) else {
                continue;
            };
            let Some(entity) = ecs.get::<WorldEntity>(twin).map(|it| it.get()) else {
                continue;
            };
            let before = mem::replace(known, now.clone());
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
