//! Reading a running world: names, states, and values as they print.

use std::fmt::{self, Write};

use super::state::{Fate, Origin};
use super::{Dispatch, Instance, Layout, Telegram, WorldState};
use crate::program::{Children, ComponentId, FieldId, Program, Route, StateId, TemplateId};
use crate::value::{EntityRef, FnRef, FunctionId, Value};

/// Bytes of a value that a message, a listing or a trace shows.
const SHOWN: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub program: &'a Program,
    pub layout: &'a Layout,
    pub state: &'a WorldState,
}

/// Text that refuses to grow past a length. Shared lists can print far larger than they are.
pub(crate) struct Bounded {
    pub text: String,
    pub limit: usize,
}

impl Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        let room = self.limit.saturating_sub(self.text.len());
        self.text.push_str(&more[..more.floor_char_boundary(room)]);
        if more.len() > room {
            Err(fmt::Error)
        } else {
            Ok(())
        }
    }
}

impl<'a> View<'a> {
    pub const SUGGESTED_NAMES: usize = 2_000;

    /// The siblings that an origin's position counts from.
    fn siblings_of(&self, origin: Origin) -> &'a Children {
        match origin.spawn {
            0 => &self.program.entities,
            _ => &self.program[self.program[origin.prefab].template].children,
        }
    }

    /// What an existing entity was made from.
    pub fn template(&self, entity: EntityRef) -> TemplateId {
        let origin = self.state.entities.record(entity).origin;
        match self
            .program
            .descend(self.siblings_of(origin), origin.position)
            .last()
        {
            Some((child, _)) => child.template,
            None => self.program[origin.prefab].template,
        }
    }

    /// `none` for an entity that has been removed.
    pub fn name(&self, entity: EntityRef) -> String {
        if !self.state.entities.exists(entity) {
            return "none".to_owned();
        }
        let origin = self.state.entities.record(entity).origin;
        let mut name = match origin.spawn {
            0 => String::new(),
            spawn => format!("{}#{spawn}", self.program[origin.prefab].declared.name),
        };
        self.program
            .append_path(&mut name, self.siblings_of(origin), origin.position);
        name
    }

    /// Whether the last part of an existing entity's name is this.
    pub fn name_ends_in(&self, entity: EntityRef, part: &str) -> bool {
        let origin = self.state.entities.record(entity).origin;
        match self
            .program
            .descend(self.siblings_of(origin), origin.position)
            .last()
        {
            Some((child, _)) if child.count.is_none() => child.declared.name == part,
            _ => self.name(entity).rsplit('/').next() == Some(part),
        }
    }

    /// The entity with a full name, unless it has been removed.
    pub fn find(&self, name: &str) -> Option<EntityRef> {
        let position_in = |siblings: &Children, path: &str| {
            let found = self.program.find_path(siblings, path)?;
            (!found.is_list).then_some(found.group.first)
        };
        let Some((prefab, rest)) = name.split_once('#') else {
            let entity = EntityRef::declared(position_in(&self.program.entities, name)?);
            return self.state.entities.exists(entity).then_some(entity);
        };
        let (number, path) = rest
            .split_once('/')
            .map_or((rest, None), |(n, p)| (n, Some(p)));
        let mut origin = Origin {
            prefab: self.program.names.prefabs.get(prefab)?,
            position: 0,
            spawn: number
                .parse()
                .ok()
                .filter(|_| !number.starts_with(['0', '+']))?,
        };
        if let Some(path) = path {
            origin.position = position_in(self.siblings_of(origin), path)?;
        }
        self.state.entities.spawned(origin)
    }

    /// An existing entity's components, in component order.
    pub fn components(&self, entity: EntityRef) -> &'a [ComponentId] {
        self.state
            .shapes
            .components(self.state.entities.status(entity).shape)
    }

    /// A field of an entity, unless it lacks the component; or a global.
    pub fn field(&self, entity: EntityRef, id: FieldId) -> Option<Value> {
        let (field, store) = (&self.program[id], &self.state.store);
        let row = match field.owner.component() {
            Some(component) => store.instance(entity, component)?.row,
            None => 0,
        };
        Some(store.read(field, row))
    }

    /// Every entity in tree order, each with how many it has above it.
    pub fn tree(&self) -> Vec<(EntityRef, usize)> {
        let (mut found, mut children) = (Vec::new(), Vec::new());
        let mut waiting = vec![(EntityRef::NONE, 0)];
        while let Some((entity, level)) = waiting.pop() {
            found.extend((level > 0).then(|| (entity, level - 1)));
            self.state.entities.push_children(entity, &mut children);
            waiting.extend(children.drain(..).rev().map(|child| (child, level + 1)));
        }
        found
    }

    /// Names to compare a misspelt one with. Of a `count` only the first, so that a crowd does
    /// not push out everyone after it.
    pub fn some_names(&self) -> Vec<String> {
        let entities = &self.state.entities;
        let firsts = entities
            .iter()
            .filter(|&entity| entities.status(entity).index == 0);
        // By age, since a restore changes the slots and must not change a suggestion.
        let mut firsts: Vec<(u64, EntityRef)> = firsts
            .map(|entity| (entities.age(entity), entity))
            .collect();
        if firsts.len() > View::SUGGESTED_NAMES {
            firsts.select_nth_unstable(View::SUGGESTED_NAMES);
            firsts.truncate(View::SUGGESTED_NAMES);
        }
        firsts.sort_unstable();
        firsts
            .into_iter()
            .map(|(_, entity)| self.name(entity))
            .collect()
    }

    /// The active states, parents first, without the component itself.
    pub fn active_states(&self, at: Instance) -> impl Iterator<Item = StateId> + use<'a> {
        let end = self.program[at.component].state(StateId::ROOT).end;
        let chart = self.layout.chart(at.component);
        self.state
            .store
            .active_between(chart, at.row, (StateId::ROOT, end))
    }

    /// The entities with a component that are not doomed, oldest first.
    pub fn all(&self, component: ComponentId) -> Vec<EntityRef> {
        let entities = &self.state.entities;
        let owners = self.state.store.instances(component).map(|at| at.entity);
        let mut all: Vec<EntityRef> = owners
            .filter(|&owner| entities.status(owner).fate == Fate::Alive)
            .collect();
        all.sort_unstable_by_key(|&entity| entities.age(entity));
        all
    }

    /// Writes a value as it prints.
    pub fn write(&self, out: &mut Bounded, value: &Value) -> fmt::Result {
        match value {
            Value::Bool(flag) => write!(out, "{flag}"),
            Value::Int(number) => write!(out, "{number}"),
            Value::Float(number) => write!(out, "{number:?}"),
            Value::Duration(units) => out.write_str(&self.program.clock.format(*units)),
            Value::Vec2([x, y]) => write!(out, "({x:?}, {y:?})"),
            Value::Vec3([x, y, z]) => write!(out, "({x:?}, {y:?}, {z:?})"),
            Value::Enum(id, at) => out.write_str(&self.program[*id].values[*at as usize]),
            Value::Entity(entity) => out.write_str(&self.name(*entity)),
            Value::Timer(0) | Value::Fn(FnRef { function: None, .. }) => out.write_str("none"),
            Value::Timer(id) => write!(out, "{id}"),
            Value::Fn(FnRef {
                function: Some(id), ..
            }) => out.write_str(&self.program[*id].declared.name),
            Value::Text(text) => out.write_str(text),
            Value::List(list) => {
                out.write_char('[')?;
                for (at, element) in list.iter().enumerate() {
                    out.write_str(if at == 0 { "" } else { ", " })?;
                    self.write(out, element)?;
                }
                out.write_char(']')
            }
            Value::Map(map) => {
                out.write_char('{')?;
                for (at, (key, element)) in map.iter().enumerate() {
                    out.write_str(if at == 0 { "" } else { ", " })?;
                    self.write(out, &key.to_value())?;
                    out.write_str(": ")?;
                    self.write(out, element)?;
                }
                out.write_char('}')
            }
        }
    }

    /// A value as it prints, cut short if it is huge.
    pub fn show(&self, value: &Value) -> String {
        let mut out = Bounded {
            text: String::new(),
            limit: SHOWN,
        };
        if self.write(&mut out, value).is_err() {
            out.text.push('…');
        }
        out.text
    }

    /// `Hit(damage: 5)`.
    pub fn show_telegram(&self, telegram: &Telegram) -> String {
        let message = &self.program[telegram.message];
        let fields = message.fields.ids().map(|id| {
            let field = &self.program[id];
            format!(
                "{}: {}",
                field.declared.name,
                self.show(&telegram.payload.read(field))
            )
        });
        match fields.collect::<Vec<String>>().as_slice() {
            [] => message.declared.name.clone(),
            fields => format!("{}({})", message.declared.name, fields.join(", ")),
        }
    }

    /// `after 3s in alert`, for an entry of [`Layout::timers`].
    pub fn show_state_timer(&self, timer: usize) -> String {
        let site = self.layout.timers[timer];
        let state = self.program[site.component].state(site.state);
        let timer = &state.timers[site.index];
        format!(
            "{} {} in {}",
            if timer.repeats { "every" } else { "after" },
            timer.key,
            state.declared.name
        )
    }

    /// `Hit(damage: 5) from wolf to alice`.
    pub fn show_dispatch(&self, dispatch: &Dispatch) -> String {
        let (telegram, to) = (&dispatch.telegram, self.show_route(dispatch.route));
        format!(
            "{} from {} to {to}",
            self.show_telegram(telegram),
            self.name(telegram.sender)
        )
    }

    /// Whom a telegram goes to, as it reads after "to".
    pub fn show_route(&self, route: Route<EntityRef>) -> String {
        match route {
            Route::Direct(entity) => self.name(entity),
            Route::Broadcast => "its listeners".to_owned(),
            Route::Notify => "its observers".to_owned(),
            Route::Cascade(entity) => format!("{} and its descendants", self.name(entity)),
        }
    }

    /// `health.heal(5)`, or without a function `print(5)`.
    pub fn show_call(&self, function: Option<FunctionId>, args: &[Value]) -> String {
        let name = function.map_or("print".to_owned(), |id| self.program.function_name(id));
        let args: Vec<String> = args.iter().map(|arg| self.show(arg)).collect();
        format!("{name}({})", args.join(", "))
    }
}
