//! Checking that a snapshot agrees with itself, so that what follows can index it freely.
//!
//! Whether it agrees with a program is for `rebuild` to find out.

use std::collections::HashSet;

use super::Refusal;
use super::changes::brief;
use super::snapshot::{
    Alarm, Call, Catalog, Clock, Component, Datum, Entity, Expression, Held, Keeper, Object, Part,
    Progress, Route, Snapshot, Task, Telegram, Topic, Until, Wait, Where, Who,
};
use crate::limits::Limits;
use crate::program::{Child, Children, Declared, Program, Template, TemplateId};
use crate::value::{FASTEST, FRAME};

/// Counters stop here, so that counting on from one cannot overflow.
pub(super) const MOST_COUNTED: u64 = 1 << 62;
/// What an entity leaves to a paused clock as it is removed can be overdue, but never by this much.
const MOST_OVERDUE: i64 = 1 << 40;
/// The deepest that any world's entities, types or records nest.
const DEEPEST: u32 = 66;
/// The deepest record may be inside the deepest list.
const DEEPEST_VALUE: u32 = 2 * DEEPEST;

/// A snapshot in which every number that stands for something does.
pub(crate) struct Checked {
    pub(super) snapshot: Snapshot,
    /// The format that it was read from.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(super) format: u32,
    /// The old files' entities and prefabs, as a program that has nothing but templates.
    pub(super) outline: Program,
    /// For each object, how many values it stands for once its sharing is undone.
    pub(super) weights: Vec<u64>,
}

impl Checked {
    /// The template whose children an entity's position counts from.
    pub(super) fn top(&self, entity: &Entity) -> TemplateId {
        match entity.spawn {
            Some((prefab, _)) => {
                TemplateId(self.snapshot.catalog.prefabs[prefab as usize].template)
            }
            None => self.declared(),
        }
    }

    /// What an entity was made from.
    pub(super) fn template(&self, entity: &Entity) -> TemplateId {
        let top = self.top(entity);
        let path = self
            .outline
            .descend(&self.outline[top].children, entity.position);
        path.last().map_or(top, |(child, _)| child.template)
    }

    /// The template that has the declared entities as its children.
    pub(super) fn declared(&self) -> TemplateId {
        (self.outline.templates.len() - 1).into()
    }

    pub(super) fn name(&self, who: Who) -> String {
        let Some(entity) = who
            .checked_sub(1)
            .map(|at| &self.snapshot.entities[at as usize])
        else {
            return "none".to_owned();
        };
        let prefabs = &self.snapshot.catalog.prefabs;
        let root = entity
            .spawn
            .map(|(prefab, spawn)| format!("{}#{spawn}", brief(&prefabs[prefab as usize].name)));
        let top = &self.outline[self.top(entity)].children;
        let path = self.outline.descend(top, entity.position);
        let path = path.map(|(child, index)| match child.count {
            Some(_) => format!("{}[{index}]", brief(&child.declared.name)),
            None => brief(&child.declared.name).to_owned(),
        });
        root.into_iter().chain(path).collect::<Vec<_>>().join("/")
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Refusal> {
    holds.then_some(()).ok_or(Refusal::Damaged(otherwise))
}

fn within<T>(list: &[T], at: u32) -> bool {
    (at as usize) < list.len()
}

pub(super) fn validate(
    snapshot: Snapshot,
    format: u32,
    limits: &Limits,
) -> Result<Checked, Refusal> {
    if snapshot.entities.len() as u64 > limits.entities {
        return Err(Refusal::TooLarge(format!(
            "has more than {} entities",
            limits.entities
        )));
    }
    require(
        (1..=1000).contains(&snapshot.tick_rate),
        "its tick rate is impossible",
    )?;
    let counts = [
        snapshot.timer_ids,
        snapshot.random.offspring,
        snapshot.frame.saturating_mul(FRAME as u64),
    ];
    require(
        counts.iter().all(|&count| count <= MOST_COUNTED),
        "a counter is impossible",
    )?;
    let mut clocks = snapshot.entities.iter().filter_map(|entity| entity.clock);
    require(
        is_possible_clock(snapshot.clock) && clocks.all(is_possible_clock),
        "a clock is impossible",
    )?;
    require(
        is_sound(&snapshot.catalog) && snapshot.has_possible_records(),
        "a declaration refers to nothing",
    )?;
    let checked = Checked {
        outline: outline(&snapshot.catalog)?,
        weights: weights(&snapshot)?,
        snapshot,
        format,
    };
    let snapshot = &checked.snapshot;
    require(
        checked.observes_only_the_declared(),
        "a declaration observes nothing",
    )?;
    require(
        snapshot.has_fields(&snapshot.globals, snapshot.catalog.globals.len()),
        "a global is impossible",
    )?;
    require(
        snapshot
            .entities
            .iter()
            .all(|entity| checked.is_possible(entity)),
        "an entity is impossible",
    )?;
    let is_rooted = |entity: &Entity| {
        let parent = |who: &Who| Some(snapshot.entities[who.checked_sub(1)? as usize].parent);
        std::iter::successors(Some(entity.parent), parent)
            .nth(DEEPEST as usize)
            .is_none()
    };
    require(
        snapshot.entities.iter().all(is_rooted),
        "its entities form no tree",
    )?;
    require(
        snapshot.has_possible_subscriptions(),
        "a subscription refers to nothing",
    )?;
    require(
        snapshot.has_possible_pending(),
        "something pending is impossible",
    )?;
    let is_line = |pieces: &[(String, Option<Datum>)]| {
        pieces
            .iter()
            .filter_map(|piece| piece.1)
            .all(|it| snapshot.has_datum(it))
    };
    let mut commands = snapshot.commands.iter();
    require(
        commands.all(|line| is_line(&line.pieces) && snapshot.has_place(line.place)),
        "a command refers to nothing",
    )?;
    Ok(checked)
}

fn is_possible_clock(clock: Clock) -> bool {
    let speeds = 0..=FASTEST as i64 * FRAME;
    (0..=MOST_COUNTED as i64).contains(&clock.reading)
        && speeds.contains(&clock.rate)
        && speeds.contains(&clock.speed)
}

fn has_state(component: &Component, state: u32) -> bool {
    state as usize <= component.states.len()
}

/// The wait that a script is at, if it has one and that is declared.
fn wait_at<'s>(component: &'s Component, progress: &Progress) -> Option<&'s Wait> {
    match progress {
        Progress::Waiting(wait, _) => component.waits.get(*wait as usize),
        Progress::Finished | Progress::Failed => None,
    }
}

fn waits_for_time(component: &Component, progress: &Progress) -> bool {
    wait_at(component, progress).is_some_and(|wait| wait.until == Until::Time)
}

fn is_sound(catalog: &Catalog) -> bool {
    let are_messages = |list: &[u32]| list.iter().all(|&id| within(&catalog.messages, id));
    let is_component = |id: &u32| within(&catalog.components, *id);
    let components_hold = catalog.components.iter().all(|component| {
        let (mut timers, mut waits) = (component.timers.iter(), component.waits.iter());
        let mut places = HashSet::new();
        are_messages(&component.listens)
            && are_messages(&component.provides)
            && timers.all(|timer| has_state(component, timer.state))
            && waits.all(|wait| {
                has_state(component, wait.state)
                    && wait.position < wait.count
                    && places.insert((wait.state, wait.position))
            })
    });
    let templates_hold = (0..).zip(&catalog.templates).all(|(at, template)| {
        template.components.iter().all(is_component)
            && are_messages(&template.listens)
            && template.children.iter().all(|child| child.template < at)
    });
    components_hold
        && templates_hold
        && !catalog.templates.is_empty()
        && catalog
            .functions
            .iter()
            .all(|function| function.component.iter().all(is_component))
        && catalog.prefabs.iter().all(|prefab| {
            within(&catalog.templates, prefab.template) && prefab.spawns <= MOST_COUNTED
        })
}

fn outline(catalog: &Catalog) -> Result<Program, Refusal> {
    let mut templates: Vec<Template> = Vec::new();
    for template in &catalog.templates {
        let children = template.children.iter().map(|child| Child {
            declared: Declared {
                name: child.name.clone(),
                ..Declared::default()
            },
            count: child.count,
            template: TemplateId(child.template),
        });
        // They are saved in tree order, which an `order` of zero throughout keeps.
        let children = Children::new(children.collect(), &templates);
        require(children.height <= DEEPEST, "its entities nest too deep")?;
        templates.push(Template {
            children,
            ..Template::default()
        });
    }
    Ok(Program {
        templates,
        ..Program::default()
    })
}

fn weights(snapshot: &Snapshot) -> Result<Vec<u64>, Refusal> {
    let (mut weights, mut heights): (Vec<u64>, Vec<u32>) = (Vec::new(), Vec::new());
    for object in &snapshot.objects {
        let elements = match object {
            Object::Text(_) => [].as_slice(),
            Object::List(elements) | Object::Map(elements) => elements,
            Object::Record(id, fields) => {
                let record = snapshot.catalog.records.get(*id as usize);
                let is_whole = record.is_some_and(|it| it.fields.len() == fields.len());
                require(is_whole, "a record is impossible")?;
                fields
            }
        };
        let is_odd_map = matches!(object, Object::Map(_)) && elements.len() % 2 == 1;
        require(!is_odd_map, "a key has no value")?;
        let (mut weight, mut height): (u64, u32) = (1, 0);
        for &element in elements {
            let inner = match element {
                Datum::Object(at) => weights
                    .get(at as usize)
                    .copied()
                    .zip(heights.get(at as usize).copied()),
                _ => snapshot.has_datum(element).then_some((1, 0)),
            };
            let inner = inner.ok_or(Refusal::Damaged("a value refers to nothing"))?;
            (weight, height) = (weight.saturating_add(inner.0), height.max(inner.1 + 1));
        }
        require(height <= DEEPEST_VALUE, "a value nests too deep")?;
        weights.push(weight);
        heights.push(height);
    }
    Ok(weights)
}

impl Checked {
    fn observes_only_the_declared(&self) -> bool {
        let declared = self.outline[self.declared()].children.size;
        let templates = self.snapshot.catalog.templates.iter();
        let mut groups = templates.flat_map(|template| &template.observes);
        groups.all(|group| {
            let [first, count, stride] = group.map(u64::from);
            let most = declared.min(u32::MAX.into());
            count == 0 || first > 0 && stride > 0 && first + (count - 1) * stride <= most
        })
    }

    fn is_possible(&self, entity: &Entity) -> bool {
        let snapshot = &self.snapshot;
        let has_origin = match entity.spawn {
            Some((prefab, spawn)) => snapshot
                .catalog
                .prefabs
                .get(prefab as usize)
                .is_some_and(|prefab| (1..=prefab.spawns).contains(&spawn)),
            None => entity.position > 0,
        };
        has_origin
            && u64::from(entity.position) <= self.outline[self.top(entity)].children.size
            && snapshot.has_entity(entity.parent)
            && entity.random.offspring <= MOST_COUNTED
            && entity.parts.is_sorted_by(|a, b| a.component < b.component)
            && entity.parts.iter().all(|part| snapshot.has_part(part))
    }
}

impl Snapshot {
    fn has_entity(&self, who: Who) -> bool {
        who as usize <= self.entities.len()
    }

    fn has_place(&self, place: Where) -> bool {
        place.is_none_or(|at| within(&self.places, at))
    }

    fn has_function(&self, function: Option<u32>) -> bool {
        function.is_none_or(|at| within(&self.catalog.functions, at))
    }

    fn has_datum(&self, datum: Datum) -> bool {
        match datum {
            Datum::Enum(id, at) => self
                .catalog
                .enums
                .get(id as usize)
                .is_some_and(|it| within(&it.values, at)),
            Datum::NoneOf(id) => within(&self.catalog.enums, id),
            Datum::Entity(who) => self.has_entity(who),
            Datum::Timer(id) => id <= self.timer_ids,
            Datum::Fn(function, who) => self.has_function(function) && self.has_entity(who),
            Datum::Object(at) => within(&self.objects, at),
            _ => true,
        }
    }

    fn has_possible_records(&self) -> bool {
        self.catalog.records.iter().all(|record| {
            let is_its_message = |id: u32| {
                let message = self.catalog.messages.get(id as usize);
                message.is_some_and(|it| it.fields.len() == record.fields.len())
            };
            record.message.is_none_or(is_its_message)
                && record.firsts.iter().all(|&(field, first)| {
                    within(&record.fields, field)
                        && matches!(first, Datum::Enum(..))
                        && self.has_datum(first)
                })
        })
    }

    fn has_fields(&self, fields: &[Held], count: usize) -> bool {
        fields.len() == count && fields.iter().all(|held| self.has_datum(held.value))
    }

    fn has_part(&self, part: &Part) -> bool {
        let Some(component) = self.catalog.components.get(part.component as usize) else {
            return false;
        };
        let is_state = |state: u32| has_state(component, state);
        let are_states = |states: &[u32]| {
            states.is_sorted_by(|a, b| a < b)
                && states.iter().all(|&state| state > 0 && is_state(state))
        };
        self.has_fields(&part.fields, component.fields.len())
            && are_states(&part.active)
            && part
                .memories
                .iter()
                .all(|(state, states)| is_state(*state) && are_states(states))
            && part.faulted.iter().all(|(state, _)| is_state(*state))
            && part.scripts.is_sorted_by(|a, b| a.0 < b.0)
            && (part.scripts.iter()).all(|it| part.is_in(it.0) && self.has_script(component, it))
            && part.faulty.iter().all(|it| self.has_expression(it.1))
    }

    fn has_script(&self, component: &Component, (state, progress): &(u32, Progress)) -> bool {
        let Progress::Waiting(_, locals) = progress else {
            return true;
        };
        wait_at(component, progress)
            .is_some_and(|wait| wait.state == *state && wait.locals.len() == locals.len())
            && locals.iter().all(|&local| self.has_datum(local))
    }

    fn has_expression(&self, expression: Expression) -> bool {
        let Expression::Modifier {
            source,
            component,
            state,
        } = expression
        else {
            return true;
        };
        let component = self.catalog.components.get(component as usize);
        self.has_entity(source) && component.is_some_and(|it| has_state(it, state))
    }

    fn has_possible_subscriptions(&self) -> bool {
        self.subscriptions.iter().all(|subscribers| {
            let has_topic = match subscribers.topic {
                Topic::Listen(message) | Topic::Provide(message) => {
                    within(&self.catalog.messages, message)
                }
                Topic::Observe(who) => self.has_entity(who),
            };
            let is_member = |&(who, holder): &(Who, Option<u32>)| {
                self.has_entity(who) && holder.is_none_or(|id| within(&self.catalog.components, id))
            };
            has_topic && subscribers.members.iter().all(is_member)
        })
    }

    fn has_possible_pending(&self) -> bool {
        let (mut ids, mut alarms) = (HashSet::new(), HashSet::new());
        let mut is_new = |id: u64| (1..=self.timer_ids).contains(&id) && ids.insert(id);
        let are_possible = self.pending.iter().all(|due| {
            if matches!(due.task.keeper(), Keeper::Owner(who) if !self.has_entity(who)) {
                return false;
            }
            let left = self.time_left(due);
            left > -MOST_OVERDUE
                && match due.task {
                    Task::Telegram(ref telegram) => {
                        is_new(telegram.id) && self.has_telegram(telegram)
                    }
                    Task::Call(ref call) => is_new(call.id) && self.has_call(call),
                    Task::Alarm {
                        entity,
                        component,
                        alarm,
                    } => {
                        // A timer is never set beside its retry.
                        let name = match alarm {
                            Alarm::Retry(timer) => Alarm::StateTimer(timer),
                            other => other,
                        };
                        left > 0
                            && self.has_alarm(entity, component, alarm)
                            && alarms.insert((entity, component, name))
                    }
                }
        });
        let waits = alarms.iter().filter(|it| matches!(it.2, Alarm::Wait(_)));
        are_possible && waits.count() == self.timed_waits()
    }

    /// How many scripts need an alarm to go on.
    fn timed_waits(&self) -> usize {
        let count = |part: &Part| {
            let component = &self.catalog.components[part.component as usize];
            let scripts = part.scripts.iter();
            scripts
                .filter(|it| waits_for_time(component, &it.1))
                .count()
        };
        self.entities
            .iter()
            .flat_map(|it| &it.parts)
            .map(count)
            .sum()
    }

    fn has_alarm(&self, who: Who, component: u32, alarm: Alarm) -> bool {
        let Some(declared) = self.catalog.components.get(component as usize) else {
            return false;
        };
        match alarm {
            Alarm::StateTimer(timer) => within(&declared.timers, timer),
            Alarm::Retry(timer) => declared
                .timers
                .get(timer as usize)
                .is_some_and(|it| it.repeats),
            Alarm::Wait(state) => {
                let script = self.part(who, component).and_then(|it| it.script(state));
                script.is_some_and(|progress| waits_for_time(declared, progress))
            }
            Alarm::Expiry => declared.has_lasts,
        }
    }

    fn has_telegram(&self, telegram: &Telegram) -> bool {
        let message = self.catalog.messages.get(telegram.message as usize);
        let to = match telegram.route {
            Route::Direct(who) | Route::Cascade(who) => who,
            Route::Broadcast | Route::Notify => 0,
        };
        message.is_some_and(|message| message.fields.len() == telegram.fields.len())
            && telegram.fields.iter().all(|&field| self.has_datum(field))
            && self.has_entity(to)
            && self.has_entity(telegram.sender)
            && self.has_place(telegram.place)
    }

    fn has_call(&self, call: &Call) -> bool {
        self.has_function(call.function)
            && self.has_entity(call.entity)
            && call.args.iter().all(|&arg| self.has_datum(arg))
            && call.every.is_none_or(|period| period > 0)
            && self.has_place(call.place)
    }
}
