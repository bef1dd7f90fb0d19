//! A component's states, as a Bevy component and as events.

use std::any::type_name;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::mem;

use bevy_app::App;
use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity as BevyEntity;
use bevy_ecs::event::EntityEvent;
use bevy_ecs::message::Message;
use bevy_ecs::world::World as Ecs;
use indexmap::IndexSet;
use serde::de::DeserializeOwned;
use serde_json::Value as Data;

use super::changes::{Follower, Removals};
use super::links::{self, Departed};
use super::{Host, LOG, probe};
use crate::{ComponentMeta, Entity, Event, Runtime};

/// The active states of a component whose [states are shown](super::WorldloomPlugin::states) as `S`.
///
/// It is on each entity that has the component, and counts as changed when one of them is entered
/// or left.
#[derive(Component)]
pub struct ActiveStates<S: Send + Sync + 'static>(Vec<Active<S>>);

struct Active<S> {
    name: String,
    state: S,
}

impl<S: Send + Sync + 'static> ActiveStates<S> {
    /// Whether a state is active, as it is while any of its children is.
    pub fn contains(&self, state: &S) -> bool
    where
        S: PartialEq,
    {
        self.iter().any(|active| active == state)
    }

    /// All of them, parents first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &S> + ExactSizeIterator {
        self.0.iter().map(|active| &active.state)
    }

    /// The last of them. Unless some are parallel, it is inside all the others.
    pub fn innermost(&self) -> Option<&S> {
        self.iter().next_back()
    }

    fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(|active| active.name.as_str())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.names().position(|active| active == name)
    }
}

impl<S: fmt::Debug + Send + Sync + 'static> fmt::Debug for ActiveStates<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// A [shown](super::WorldloomPlugin::states) state was entered, after its parent. It is both a
/// message and an event for observers.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entered<S: Send + Sync + 'static> {
    /// Whose it is.
    pub entity: BevyEntity,
    /// The state.
    pub state: S,
}

/// A [shown](super::WorldloomPlugin::states) state was left, after its children. It is both a
/// message and an event for observers.
///
/// An entity that the world removes leaves its states. Observers still find it, and readers do not.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Left<S: Send + Sync + 'static> {
    /// Whose it is.
    pub entity: BevyEntity,
    /// The state.
    pub state: S,
}

/// Shows the states of one component. Each time, `look` comes first and `catch_up` last.
pub(super) trait StateMirror: Send + Sync {
    fn component(&self) -> &str;

    /// Notes which entities are in other states than they were.
    fn look(&mut self, ecs: &Ecs, runtime: &Runtime<Host>);

    /// Follows one event.
    fn hear(&mut self, ecs: &mut Ecs, runtime: &Runtime<Host>, departed: &Departed, event: &Event);

    /// Makes up for events that never came, as when the game has taken them.
    fn catch_up(&mut self, ecs: &mut Ecs, runtime: &Runtime<Host>, departed: &Departed);

    fn forget_complaints(&mut self);
}

pub(super) struct StatesAs<S> {
    component: String,
    /// By name, the states that `S` has a value for.
    values: BTreeMap<String, S>,
    follower: Follower,
    removals: Removals,
    /// The entities to read again.
    outdated: IndexSet<Entity>,
    has_complained: bool,
}

impl<S: DeserializeOwned + Clone + PartialEq + Send + Sync + 'static> StatesAs<S> {
    pub fn new(app: &mut App, component: &str) -> StatesAs<S> {
        app.add_message::<Entered<S>>().add_message::<Left<S>>();
        StatesAs {
            component: component.to_owned(),
            values: BTreeMap::new(),
            follower: Follower::default(),
            removals: Removals::of::<ActiveStates<S>>(app.world_mut()),
            outdated: IndexSet::new(),
            has_complained: false,
        }
    }

    fn complain(&mut self, why: &dyn Display) {
        if !mem::replace(&mut self.has_complained, true) {
            let (component, type_name) = (&self.component, type_name::<S>());
            log::error!(target: LOG, "the states of `{component}` do not fit `{type_name}`: {why}");
        }
    }

    /// Meets new files.
    fn meet(&mut self, declared: ComponentMeta) {
        let value_of = |name: &str| S::deserialize(Data::from(name)).ok();
        let names = declared.states().map(|state| state.name());
        let values = names.filter_map(|name| Some((name.to_owned(), value_of(name)?)));
        self.values = values.collect();

        // A variant that is misspelt would never be heard of. One for `#[serde(other)]` need not be.
        let mut in_use: Vec<S> = self.values.values().cloned().collect();
        in_use.extend(value_of(""));
        let variants = probe::names_read_by::<S>().unwrap_or_default();
        let is_stray = |name: &&&str| value_of(name).is_none_or(|it| !in_use.contains(&it));
        if let Some(stray) = variants.iter().find(is_stray) {
            self.complain(&format_args!("there is no state `{stray}`"));
        } else if self.values.is_empty() {
            self.complain(&"it has a value for none of them");
        }
    }

    fn enter(&self, ecs: &mut Ecs, twin: BevyEntity, name: &str) {
        let Some(state) = self.values.get(name).cloned() else {
            return;
        };
        Self::provide(ecs, twin);
        if let Some(mut active) = ecs.get_mut::<ActiveStates<S>>(twin)
            && active.position(name).is_none()
        {
            active.0.push(Active {
                name: name.to_owned(),
                state: state.clone(),
            });
            let entered = Entered {
                entity: twin,
                state,
            };
            ecs.write_message(entered.clone());
            ecs.trigger(entered);
            ecs.flush();
        }
    }

    fn leave(ecs: &mut Ecs, twin: BevyEntity, name: &str) {
        if let Some(mut active) = ecs.get_mut::<ActiveStates<S>>(twin)
            && let Some(at) = active.position(name)
        {
            let left = Left {
                entity: twin,
                state: active.0.remove(at).state,
            };
            ecs.write_message(left.clone());
            ecs.trigger(left);
            ecs.flush();
        }
    }

    fn provide(ecs: &mut Ecs, twin: BevyEntity) {
        if let Ok(mut twin) = ecs.get_entity_mut(twin)
            && !twin.contains::<ActiveStates<S>>()
        {
            twin.insert(ActiveStates::<S>(Vec::new()));
        }
    }

    /// Leaves and enters whatever it takes to be in these states.
    fn go_to(&self, ecs: &mut Ecs, twin: BevyEntity, names: &[&str]) {
        let shown = ecs.get::<ActiveStates<S>>(twin).into_iter();
        let ended = (shown.flat_map(|it| it.names())).filter(|name| !names.contains(name));
        let ended: Vec<String> = ended.map(str::to_owned).collect();
        for name in ended.iter().rev() {
            Self::leave(ecs, twin, name);
        }
        for name in names {
            self.enter(ecs, twin, name);
        }
        // Parallel states are entered in any order.
        let rank = |active: &Active<S>| names.iter().position(|name| *name == active.name);
        if let Some(mut active) = ecs.get_mut::<ActiveStates<S>>(twin)
            && !active.0.is_sorted_by_key(rank)
        {
            active.0.sort_by_key(rank);
        }
    }
}

impl<S: DeserializeOwned + Clone + PartialEq + Send + Sync + 'static> StateMirror for StatesAs<S> {
    fn component(&self) -> &str {
        &self.component
    }

    fn look(&mut self, ecs: &Ecs, runtime: &Runtime<Host>) {
        let mut follower = mem::take(&mut self.follower);
        let changed = follower.changed(ecs, runtime, || {
            if let Some(declared) = runtime.world().component(self.component.as_str()) {
                self.meet(declared);
            }
            let tracker = runtime.track_states(&self.component);
            tracker.inspect_err(|why| self.complain(why)).ok()
        });
        self.follower = follower;
        let removals = self.removals.take().into_iter();
        self.outdated.extend(changed);
        self.outdated.extend(removals.map(|(_, entity)| entity));
    }

    fn hear(&mut self, ecs: &mut Ecs, runtime: &Runtime<Host>, departed: &Departed, event: &Event) {
        if let Event::Entered(change) | Event::Left(change) = event
            && change.component() == self.component
            && let Some(twin) = departed.or_present(ecs, runtime, change.entity())
        {
            self.outdated.insert(change.entity());
            match event {
                Event::Entered(_) => self.enter(ecs, twin, change.state()),
                _ => Self::leave(ecs, twin, change.state()),
            }
        }
    }

    fn catch_up(&mut self, ecs: &mut Ecs, runtime: &Runtime<Host>, departed: &Departed) {
        for twin in departed.twins() {
            self.go_to(ecs, twin, &[]);
        }
        for entity in mem::take(&mut self.outdated) {
            let Some((entity, twin)) = links::pair(ecs, entity) else {
                continue;
            };
            let names = runtime.states(entity, &self.component);
            self.go_to(ecs, twin, names.as_deref().unwrap_or_default());
            if names.is_ok() {
                Self::provide(ecs, twin);
            } else if let Ok(mut twin) = ecs.get_entity_mut(twin) {
                twin.remove::<ActiveStates<S>>();
            }
        }
    }

    fn forget_complaints(&mut self) {
        self.has_complained = false;
    }
}
