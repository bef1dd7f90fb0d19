//! Noting what changes in the entities that a page follows.

use std::collections::BTreeMap;

use super::clocks::note_clock;
use super::quotes::{Quotes, shorten};
use super::recording::{Clock, Entity, Field, Part, Track, Wait};
use crate::program::{FieldId, Names, StateId};
use crate::run::{Bounded, Machine, View};
use crate::state::{Exporter, Instance};
use crate::terminal::{Modifiers, workings};
use crate::value::{EntityRef, Value};

/// Entities that are followed at one time.
pub(super) const MOST_FOLLOWED: usize = 300;
/// Of a `count`, those that come before anybody else is left out.
const FIRST_OF_A_CROWD: u32 = 20;
/// Bytes of a value that are shown.
const SHOWN: usize = 400;
/// Elements that are read of all that one script keeps.
const KEPT_ELEMENTS: usize = 100 * SHOWN;
/// Of a field's base and modifiers, the lines that are shown.
const MOST_WORKINGS: usize = 50;
/// Roughly what an entry of a track takes in the page, beside its text.
const BYTES_PER_CHANGE: usize = 12;

#[derive(Default)]
pub(super) struct Followed {
    pub all: Vec<Entity>,
    pub globals: Vec<Field>,
    pub clock: Track<Clock>,
    /// Those that are still there, by name, each with its position in `all`.
    living: BTreeMap<String, (EntityRef, usize)>,
    pub left_out: u64,
    pub bytes: usize,
}

fn shown(view: View, value: &Value) -> String {
    let mut out = Bounded {
        text: String::new(),
        limit: SHOWN,
    };
    if view.write(&mut out, value).is_err() {
        out.text.push('…');
    }
    out.text
}

/// Gives whether it is a change.
fn extend<T: PartialEq>(track: &mut Track<T>, frame: u64, value: T) -> bool {
    let is_new = track.last().is_none_or(|last| last.1 != value);
    track.extend(is_new.then_some((frame, value)));
    is_new
}

/// The same for a list that is mostly empty. Its track begins when it first is not.
fn extend_sparse<T: PartialEq>(track: &mut Track<Vec<T>>, frame: u64, list: Vec<T>) -> bool {
    !(track.is_empty() && list.is_empty()) && extend(track, frame, list)
}

/// Gives the bytes that the changes take.
fn note_fields(
    view: View,
    entity: EntityRef,
    declared: &Names<FieldId>,
    fields: &mut Vec<Field>,
) -> usize {
    let mut bytes = 0;
    if fields.is_empty() {
        fields.extend(declared.names().map(|name| Field {
            name: name.to_owned(),
            values: Track::new(),
            workings: Track::new(),
        }));
        bytes += fields
            .iter()
            .map(|field| field.name.len() + 2 * BYTES_PER_CHANGE)
            .sum::<usize>();
    }
    for (field, id) in fields.iter_mut().zip(declared.ids()) {
        let text = shown(view, &view.field(entity, id, SHOWN).unwrap_or_default());
        let size = text.len() + BYTES_PER_CHANGE;
        bytes += usize::from(extend(&mut field.values, view.state.frame(), text)) * size;
    }
    bytes
}

fn note_workings(view: View, at: Instance, modifiers: &Modifiers, fields: &mut [Field]) -> usize {
    let mut bytes = 0;
    for (field, id) in fields
        .iter_mut()
        .zip(view.program[at.component].fields.ids())
    {
        let all = workings(view, at, id, modifiers);
        let shown = all.iter().take(MOST_WORKINGS);
        let mut lines: Vec<String> = shown.map(|line| shorten(line.trim_start())).collect();
        if all.len() > MOST_WORKINGS {
            lines.push(format!("and {} more", all.len() - MOST_WORKINGS));
        }
        let size = BYTES_PER_CHANGE + lines.iter().map(|line| line.len() + 3).sum::<usize>();
        bytes += usize::from(extend_sparse(
            &mut field.workings,
            view.state.frame(),
            lines,
        )) * size;
    }
    bytes
}

fn note_waits(
    view: View,
    at: Instance,
    places: &mut Quotes,
    track: &mut Track<Vec<Wait>>,
) -> usize {
    let (mut waits, mut size) = (Vec::new(), BYTES_PER_CHANGE);
    for state in [StateId::ROOT].into_iter().chain(view.active_states(at)) {
        let Some(wait) = view.wait(at, state) else {
            continue;
        };
        let values = view.kept(at, state, &mut Exporter::limited(KEPT_ELEMENTS));
        let named = wait.locals.iter().zip(&values);
        let locals: Vec<(String, String)> = named
            .filter(|(local, _)| !local.name.contains(' '))
            .map(|(local, value)| (local.name.clone(), shown(view, value)))
            .collect();
        let texts = locals
            .iter()
            .map(|(name, value)| name.len() + value.len() + BYTES_PER_CHANGE);
        size += 3 * BYTES_PER_CHANGE + texts.sum::<usize>();
        waits.push(Wait {
            state: state.0,
            place: places.note(&view.program.sources, wait.span),
            locals,
        });
    }
    usize::from(extend_sparse(track, view.state.frame(), waits)) * size
}

impl Followed {
    /// Whether what happened to the entity of this name in the last frame is worth keeping.
    pub fn covers(&self, name: &str) -> bool {
        self.left_out == 0 || self.living.contains_key(name)
    }

    pub fn references(&self) -> impl Iterator<Item = (EntityRef, &str)> {
        self.living
            .iter()
            .map(|(name, &(entity, _))| (entity, name.as_str()))
    }

    /// Finds them again in a world that was rebuilt. Gives the new reference for each old one.
    pub fn rebind(&mut self, view: View) -> BTreeMap<EntityRef, EntityRef> {
        let mut successors = BTreeMap::from([(EntityRef::NONE, EntityRef::NONE)]);
        for (name, (entity, _)) in &mut self.living {
            let found = view.find(name);
            successors.extend(found.map(|new| (*entity, new)));
            *entity = found.unwrap_or(EntityRef::NONE);
        }
        successors
    }

    /// Begins to follow those of some new entities, oldest first, that there is room for.
    pub fn admit(&mut self, view: View, mut newcomers: Vec<EntityRef>) {
        let entities = &view.state.entities;
        newcomers.retain(|&entity| entities.exists(entity));
        let room = MOST_FOLLOWED - self.living.len();
        self.left_out += newcomers.len().saturating_sub(room) as u64;
        newcomers.sort_by_key(|&entity| entities.status(entity).index >= FIRST_OF_A_CROWD);
        newcomers.truncate(room);
        newcomers.sort_by_key(|&entity| entities.age(entity));
        for entity in newcomers {
            let name = view.name(entity);
            self.bytes += name.len() + 8 * BYTES_PER_CHANGE;
            self.living.insert(name.clone(), (entity, self.all.len()));
            self.all.push(Entity {
                name,
                born: view.state.frame(),
                gone: None,
                position: Track::new(),
                own_clock: view.program[view.template(entity)].own_clock,
                clock: Track::new(),
                parts: Vec::new(),
            });
        }
    }

    pub fn note_frame(&mut self, machine: &mut Machine, places: &mut Quotes) {
        let view = machine.view();
        self.bytes += note_clock(view, EntityRef::NONE, &mut self.clock);
        self.bytes += note_fields(
            view,
            EntityRef::NONE,
            &view.program.names.globals,
            &mut self.globals,
        );
        // Looking must not use up the steps, which would halt the world.
        let reserve = machine.allowance() / 2;
        self.living.retain(|_, &mut (entity, at)| {
            if !machine.state.entities.exists(entity) {
                self.all[at].gone = Some(machine.state.frame());
                return false;
            }
            let modifiers = (machine.allowance() > reserve && machine.state.halt.is_none())
                .then(|| Modifiers::on(machine, entity));
            let modifiers = modifiers.and_then(Result::ok).unwrap_or_default();
            self.bytes += note_entity(
                machine.view(),
                (entity, &modifiers),
                places,
                &mut self.all[at],
            );
            true
        });
    }
}

fn note_entity(
    view: View,
    (entity, modifiers): (EntityRef, &Modifiers),
    places: &mut Quotes,
    record: &mut Entity,
) -> usize {
    let (entities, frame) = (&view.state.entities, view.state.frame());
    let parent = Some(entities.parent(entity)).filter(|&parent| parent != EntityRef::NONE);
    let position = (
        parent.map(|parent| view.name(parent)),
        entities.record(entity).order,
    );
    let mut bytes =
        usize::from(extend(&mut record.position, frame, position)) * 3 * BYTES_PER_CHANGE;
    bytes += note_clock(view, entity, &mut record.clock);
    for id in view.components(entity) {
        if let Err(at) = record
            .parts
            .binary_search_by_key(&id.0, |part| part.component)
        {
            record.parts.insert(
                at,
                Part {
                    component: id.0,
                    states: Track::new(),
                    fields: Vec::new(),
                    waits: Track::new(),
                },
            );
        }
    }
    for part in &mut record.parts {
        let at = view
            .state
            .instance(entity, (part.component as usize).into());
        let states: Option<Vec<u32>> =
            at.map(|at| view.active_states(at).map(|state| state.0).collect());
        let size = BYTES_PER_CHANGE + 3 * states.as_ref().map_or(0, Vec::len);
        bytes += usize::from(extend(&mut part.states, frame, states)) * size;
        if let Some(at) = at {
            bytes += note_fields(
                view,
                entity,
                &view.program[at.component].fields,
                &mut part.fields,
            );
            bytes += note_workings(view, at, modifiers, &mut part.fields);
            bytes += note_waits(view, at, places, &mut part.waits);
        }
    }
    bytes
}
