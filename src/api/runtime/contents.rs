//! The methods of [`Runtime`] for what is in a world: entities, fields, calls and telegrams.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Runtime;
use crate::api::error::look_up;
use crate::api::scope::{Scope, for_a_frame};
use crate::api::{
    Callee, Entity, Error, Field, Function, Pending, Sent, Telegram, Timer, Timing, Topic,
    ValueType, WorldView, calls, entities, fields, messaging,
};
use crate::diagnostic::Span;
use crate::run::rules::{moves, removal};
use crate::value::EntityRef;

/// Entities.
impl<S> Runtime<S> {
    /// Finds an entity by its full name, such as `alice/sword`, `wolf[3]` or `imp#1`.
    ///
    /// # Errors
    ///
    /// There is none, or it has been removed.
    pub fn entity(&self, name: &str) -> Result<Entity, Error> {
        self.view().entity(name)
    }

    /// Whether a handle names an entity that this runtime has now.
    pub fn contains(&self, entity: Entity) -> bool {
        self.scope().reference(entity).is_ok()
    }

    /// An entity's full name.
    pub fn name(&self, entity: Entity) -> Result<String, Error> {
        self.view().name(entity)
    }

    /// Every entity, depth first, parents first.
    pub fn entities(&self) -> Vec<Entity> {
        self.handles(
            self.engine
                .view()
                .tree()
                .into_iter()
                .map(|(entity, _)| entity),
        )
    }

    /// The entities that have a component, oldest first.
    ///
    /// # Errors
    ///
    /// The component is unknown.
    pub fn all(&self, component: &str) -> Result<Vec<Entity>, Error> {
        self.view().all(component)
    }

    pub(in crate::api) fn handles(
        &self,
        existing: impl IntoIterator<Item = EntityRef>,
    ) -> Vec<Entity> {
        let scope = self.scope();
        existing
            .into_iter()
            .map(|entity| scope.existing(entity))
            .collect()
    }

    /// An entity's parent, unless it is at the top level.
    pub fn parent(&self, entity: Entity) -> Result<Option<Entity>, Error> {
        let scope = self.scope();
        Ok(scope.entity(self.engine.state.entities.parent(scope.reference(entity)?)))
    }

    /// An entity's children, or with `None` the top level, by `order` and then oldest first.
    pub fn children(&self, parent: impl Into<Option<Entity>>) -> Result<Vec<Entity>, Error> {
        let (parent, mut children) = (self.scope().reference_or_none(parent.into())?, Vec::new());
        self.engine.state.push_children(parent, &mut children);
        Ok(self.handles(children))
    }

    /// Moves an entity under another, or with `None` to the top level.
    ///
    /// # Errors
    ///
    /// That would make a loop, or nest too deep.
    pub fn set_parent(
        &mut self,
        entity: Entity,
        parent: impl Into<Option<Entity>>,
    ) -> Result<(), Error> {
        entities::set_parent(self, entity, parent)
    }

    /// An entity's `order` among its siblings.
    pub fn order(&self, entity: Entity) -> Result<i64, Error> {
        Ok(self
            .engine
            .state
            .entities
            .record(self.scope().reference(entity)?)
            .order)
    }

    /// Changes an entity's `order` among its siblings.
    pub fn set_order(&mut self, entity: Entity, order: i64) -> Result<(), Error> {
        let entity = self.scope().reference(entity)?;
        self.operate(|machine| {
            moves::set_order(machine, entity, order);
            Ok(())
        })
    }

    /// Makes and starts an instance of a prefab, at the top level.
    ///
    /// # Errors
    ///
    /// The prefab is unknown, or leaves a required field open.
    pub fn spawn(&mut self, prefab: &str) -> Result<Entity, Error> {
        self.spawn_with(prefab, None, ())
    }

    /// As [`Runtime::spawn`], under a parent and with values: any serde struct or map that has
    /// a struct or map of fields for each of some components.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// # let text = "components.health.fields.hp = 10\nprefabs.wolf.components.health = {}";
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let mut game = Runtime::start(&world)?;
    /// let wolf = game.spawn_with("wolf", None, serde_json::json!({ "health": { "hp": 5 } }))?;
    /// assert_eq!(game.name(wolf)?, "wolf#1");
    /// assert_eq!(game.get(wolf, game.field::<i64>("health.hp")?)?, 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A name is unknown, a value does not fit or is for a formula, a required one is missing, or
    /// it would nest too deep.
    pub fn spawn_with(
        &mut self,
        prefab: &str,
        parent: impl Into<Option<Entity>>,
        values: impl Serialize,
    ) -> Result<Entity, Error> {
        entities::spawn_with(self, prefab, parent, values)
    }

    /// Removes an entity and its descendants.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        let entity = self.scope().reference(entity)?;
        self.operate(|machine| removal::despawn(machine, entity, &Span::default()))
    }
}

/// Components and states.
impl<S> Runtime<S> {
    /// The names of an entity's components, in the order in which they update.
    pub fn components(&self, entity: Entity) -> Result<Vec<&str>, Error> {
        let view = self.engine.view();
        let ids = view.components(self.scope().reference(entity)?).into_iter();
        Ok(ids
            .map(|id| view.program[id].declared.name.as_str())
            .collect())
    }

    /// Whether an entity has a component.
    ///
    /// # Errors
    ///
    /// The component is unknown.
    pub fn has(&self, entity: Entity, component: &str) -> Result<bool, Error> {
        self.view().has(entity, component)
    }

    /// Attaches a component and what it requires. `fields` is any serde struct or map, or `()`.
    /// If the component is already there, the values are stored, its `on_reattach` runs and its
    /// `lasts` starts afresh.
    ///
    /// # Errors
    ///
    /// A name is unknown, a value does not fit, is missing or is for a formula, or another
    /// component excludes it.
    pub fn attach(
        &mut self,
        entity: Entity,
        component: &str,
        fields: impl Serialize,
    ) -> Result<(), Error> {
        entities::attach(self, entity, component, fields)
    }

    /// Detaches a component, if it is there.
    ///
    /// # Errors
    ///
    /// The component is unknown, or another requires it.
    pub fn detach(&mut self, entity: Entity, component: &str) -> Result<(), Error> {
        entities::detach(self, entity, component)
    }

    /// The active states of an entity's component, parents first.
    ///
    /// # Errors
    ///
    /// The component is unknown or not there.
    pub fn states(&self, entity: Entity, component: &str) -> Result<Vec<&str>, Error> {
        entities::states(self, entity, component)
    }

    /// Whether a state of an entity's component is active.
    ///
    /// # Errors
    ///
    /// A name is unknown, or the component is not there.
    pub fn is_in(&self, entity: Entity, component: &str, state: &str) -> Result<bool, Error> {
        self.view().is_in(entity, component, state)
    }

    /// Takes an entity's component to a state, as `goto` does.
    ///
    /// # Errors
    ///
    /// A name is unknown, or the component is not there.
    pub fn goto(&mut self, entity: Entity, component: &str, state: &str) -> Result<(), Error> {
        let (at, state) = self.scope().state_of(entity, component, state)?;
        let span = self.engine.program[at.component].state(state).declared.span;
        self.operate(|machine| machine.goto(at.entity, at.component, state, &span))
    }
}

/// Fields.
impl<S> Runtime<S> {
    /// Finds a component's field, written as `health.hp`. Keep the handle: it is quick to use.
    ///
    /// # Errors
    ///
    /// There is none, or `T` does not stand for its type.
    pub fn field<T: ValueType>(&self, path: &str) -> Result<Field<T>, Error> {
        self.view().field(path)
    }

    /// Reads an entity's field, with its modifiers.
    ///
    /// # Errors
    ///
    /// The entity lacks the component, `T` cannot hold the value, as an [`Entity`] cannot hold
    /// `none`, or the value has more elements than [`Limits::steps`](crate::Limits::steps).
    #[inline]
    pub fn get<T: ValueType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        self.view().get(entity, field)
    }

    /// Reads a field's base, which is its value before any modifier. A value for [`Runtime::set`]
    /// should be worked out from this, or the modifiers would be stored for good.
    ///
    /// # Errors
    ///
    /// As [`Runtime::get`].
    #[inline]
    pub fn get_base<T: ValueType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        self.view().get_base(entity, field)
    }

    /// Writes a field's base. As with a write by another entity, no `on_set` runs, and an
    /// `always` sees it in the next frame.
    ///
    /// # Errors
    ///
    /// The entity lacks the component, the field has a formula, or the value is outside its
    /// present range.
    pub fn set<T: ValueType>(
        &mut self,
        entity: Entity,
        field: Field<T>,
        value: T,
    ) -> Result<(), Error> {
        let (id, component) = self.scope().resolve(field)?;
        fields::write(self, self.scope().instance(entity, component)?, id, value)
    }

    /// Writes the bases of some of a component's fields, all or none, and lets the entity settle.
    /// `fields` is any serde struct or map. No `on_set` or `on_reattach` runs.
    ///
    /// # Errors
    ///
    /// A name is unknown, the component is not there, a field has a formula, or a value does not
    /// fit its type or its present range.
    pub fn set_fields(
        &mut self,
        entity: Entity,
        component: &str,
        fields: impl Serialize,
    ) -> Result<(), Error> {
        fields::set_fields(self, entity, component, fields)
    }

    /// Every entity that has a field, with its value, in the order of storage. For the order of
    /// age use [`Runtime::all`]. It leaves out what it cannot give: `none` in a `Field<Entity>`
    /// or a `Field<String>`, a value that does not fit a [`Serde`](crate::Serde), and lists, maps,
    /// records and long text once it has copied as many elements as a frame has steps.
    #[inline]
    pub fn iter<T: ValueType>(
        &self,
        field: Field<T>,
    ) -> Result<impl Iterator<Item = (Entity, T)>, Error> {
        let view = self.engine.view();
        let limits = for_a_frame(self.engine.limits, view);
        WorldView(Scope::new(view, &self.identities, &limits)).iter(field)
    }

    /// Copies a component's fields into any serde type. A struct may leave some out.
    ///
    /// Types are as for [`ValueType`]. A record is a struct, which may leave some fields out too.
    /// An enum's value, a row, a prefab or a component also fits a Rust enum's variant of that
    /// name, in an `Option` if it may be `none`. A vector fits any sequence or tuple, a map's keys
    /// may be integers or [`Entity`], and a `fn` gives its name.
    ///
    /// ```
    /// # let world = worldloom::World::load("worlds/outpost/world.toml")?;
    /// # let game = worldloom::Runtime::start(&world)?;
    /// #[derive(serde::Deserialize)]
    /// struct Health {
    ///     hp: u8,
    /// }
    /// let health: Health = game.extract(game.entity("bram")?, "health")?;
    /// assert_eq!(health.hp, 12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The component is unknown or not there, or its fields do not fit `T`.
    pub fn extract<T: DeserializeOwned>(
        &self,
        entity: Entity,
        component: &str,
    ) -> Result<T, Error> {
        fields::extract(self, entity, component, |field| field)
    }

    /// As [`Runtime::extract`], with each field's [base](Runtime::get_base).
    pub fn extract_base<T: DeserializeOwned>(
        &self,
        entity: Entity,
        component: &str,
    ) -> Result<T, Error> {
        fields::extract(self, entity, component, fields::at_base)
    }

    /// Reads a global or, if there is none of that name, a constant.
    ///
    /// # Errors
    ///
    /// There is neither, or `T` does not stand for its type.
    pub fn global<T: ValueType>(&self, name: &str) -> Result<T, Error> {
        self.view().global(name)
    }

    /// Writes a global. No `on_set` runs.
    ///
    /// # Errors
    ///
    /// There is none, `T` does not stand for its type, or the value is outside its range.
    pub fn set_global<T: ValueType>(&mut self, name: &str, value: T) -> Result<(), Error> {
        let id = look_up(&self.engine.program.names.globals, "global", name)?;
        self.scope().check_type::<T>(id)?;
        fields::write(self, self.engine.view().globals(), id, value)
    }
}

/// Tables. [`World::tables`](crate::World::tables) lists them, with their rows.
impl<S> Runtime<S> {
    /// Copies the cells of a table's row into any serde type, as [`Runtime::extract`] does a component.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// let text = r#"
    /// [tables.item]
    /// fields = { price = 1, icon = "" }
    /// rows.pearl = { price = 40, icon = "pearl.png" }
    /// "#;
    /// #[derive(serde::Deserialize)]
    /// struct Item {
    ///     icon: String,
    /// }
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let game = Runtime::start(&world)?;
    /// assert_eq!(game.row::<Item>("item", "pearl")?.icon, "pearl.png");
    /// assert_eq!(game.cell::<i64>("item", "pearl", "price")?, 40);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The table or the row is unknown, or its cells do not fit `T`.
    pub fn row<T: DeserializeOwned>(&self, table: &str, row: &str) -> Result<T, Error> {
        self.view().row(table, row)
    }

    /// Reads one cell of a table.
    ///
    /// # Errors
    ///
    /// A name is unknown, or `T` does not stand for the field's type.
    pub fn cell<T: ValueType>(&self, table: &str, row: &str, field: &str) -> Result<T, Error> {
        self.view().cell(table, row, field)
    }
}

/// Calls.
impl<S> Runtime<S> {
    /// Finds a function, or a method written as `health.heal`, to call without looking it up again.
    ///
    /// # Errors
    ///
    /// There is none.
    pub fn function(&self, path: &str) -> Result<Function, Error> {
        Ok(self
            .identities
            .function(calls::function_id(&self.engine.program, path)?))
    }

    /// Calls an entity's method, or with `None` a function, and gives its result.
    ///
    /// `args` is a tuple, or `()`, and may leave out the last parameters if they have defaults. The
    /// arguments and the result are any serde types, as for [`Runtime::extract`]. Ask for `()` to
    /// ignore the result.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// # let text = "entities.alice.components.health = {}\n[components.health]\nfields.hp = 10
    /// # methods.heal = { params = ['by: int'], returns = 'int', do = 'hp += by; return hp' }";
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// # let mut game = Runtime::start(&world)?;
    /// let alice = game.entity("alice")?;
    /// let hp: i64 = game.call(alice, "heal", (5,))?;
    /// assert_eq!(hp, 15);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The name is unknown, the component is not there, or an argument does not fit. Two errors
    /// come after the call has run: a fault cut it short, or its result does not fit `T`.
    pub fn call<T: DeserializeOwned>(
        &mut self,
        entity: impl Into<Option<Entity>>,
        callee: impl Callee,
        args: impl Serialize,
    ) -> Result<T, Error> {
        calls::call(self, entity, callee, args)
    }

    /// As [`Runtime::call`], but later.
    ///
    /// # Errors
    ///
    /// The name is unknown, the component is not there, an argument does not fit, or the period is zero.
    pub fn schedule(
        &mut self,
        entity: impl Into<Option<Entity>>,
        callee: impl Callee,
        args: impl Serialize,
        timing: Timing,
    ) -> Result<Timer, Error> {
        calls::schedule(self, entity, callee, args, timing)
    }

    /// Every delayed telegram and scheduled call, in the order that they will happen at the
    /// present rates. Those whose clocks stand still come last.
    ///
    /// At most [`Limits::steps`](crate::Limits::steps) elements of lists and maps are copied.
    /// Past that, [`Telegram::fields`] gives an error.
    pub fn pending(&self) -> Vec<Pending> {
        calls::pending(self)
    }

    /// Cancels a scheduled call or a delayed telegram, and gives whether it was still pending.
    pub fn cancel(&mut self, timer: Timer) -> Result<bool, Error> {
        let id = self.identities.timer_id(timer)?;
        self.operate(|machine| Ok(machine.cancel(id)))
    }

    /// Cancels every scheduled call of an entity's methods.
    pub fn cancel_all(&mut self, entity: Entity) -> Result<(), Error> {
        calls::cancel_all(self, entity)
    }
}

/// Telegrams.
impl<S> Runtime<S> {
    /// Sends a telegram. One without a delay is delivered before this returns.
    ///
    /// # Errors
    ///
    /// The message or a field is unknown, a value does not fit, or a required one is missing.
    pub fn send(&mut self, telegram: &Telegram) -> Result<Sent, Error> {
        messaging::send(self, telegram)
    }

    /// Reports each telegram of a message as an [`Event::Telegram`](crate::Event::Telegram), when
    /// its delivery begins, whoever sends it and whomever it goes to.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn watch(&mut self, message: &str) -> Result<(), Error> {
        messaging::message_id(self, message)?;
        self.bindings.watched.insert(message.to_owned());
        self.engine.watched = self.bindings.watch_list(&self.engine.program);
        Ok(())
    }

    /// Ends a [`Runtime::watch`], and gives whether there was one.
    pub fn unwatch(&mut self, message: &str) -> bool {
        let was_watched = self.bindings.watched.remove(message);
        self.engine.watched = self.bindings.watch_list(&self.engine.program);
        was_watched
    }

    /// Makes a closure the game's provider of a message, in place of any earlier one.
    ///
    /// It is called with each entity that starts listening from now on, after the world's own
    /// providers. If it gives fields, that entity is sent a telegram with them.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn provide<T: Serialize>(
        &mut self,
        message: &str,
        provider: impl FnMut(&mut S, Entity) -> Option<T> + Send + 'static,
    ) -> Result<(), Error> {
        messaging::message_id(self, message)?;
        self.bindings.provide(message, provider);
        Ok(())
    }

    /// Ends a [`Runtime::provide`], and gives whether there was one.
    pub fn unprovide(&mut self, message: &str) -> bool {
        self.bindings.providers.remove(message).is_some()
    }

    /// Subscribes an entity, as its own `listens` or `observes` would. Providers greet a new listener.
    ///
    /// # Errors
    ///
    /// The message is unknown, or the entity has no component that provides it.
    pub fn subscribe(&mut self, entity: Entity, topic: Topic) -> Result<(), Error> {
        messaging::subscribe(self, entity, topic)
    }

    /// Ends an entity's subscription, whichever of its components began it.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn unsubscribe(&mut self, entity: Entity, topic: Topic) -> Result<(), Error> {
        messaging::unsubscribe(self, entity, topic)
    }

    /// Ends all of an entity's listening, observing and providing.
    pub fn unsubscribe_all(&mut self, entity: Entity) -> Result<(), Error> {
        messaging::unsubscribe_all(self, entity)
    }

    /// The entities that are subscribed to a topic, in the order that they began. An entity
    /// that provides through several components is listed for each.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn subscribers(&self, topic: Topic) -> Result<Vec<Entity>, Error> {
        let subscribers = self
            .engine
            .state
            .subscriptions
            .subscribers(messaging::resolve_topic(self, topic)?);
        let entities = subscribers.iter().map(|place| place.entity);
        Ok(self.handles(entities.filter(|&entity| entity != EntityRef::NONE)))
    }

    /// Ends every subscription to a topic.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn clear_subscribers(&mut self, topic: Topic) -> Result<(), Error> {
        messaging::clear_subscribers(self, topic)
    }
}
