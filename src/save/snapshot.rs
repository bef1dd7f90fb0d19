//! Format 2 of a save. These types are its definition: once it has been released, changing one
//! makes a new format. Earlier formats have types of their own, and are migrated to these.
//!
//! A number that stands for something is a position in one of the snapshot's own lists.

use serde::{Deserialize, Serialize};

use super::changes::brief;
use crate::value::FRAME;

/// An entity's position in [`Snapshot::entities`] plus one, or 0 for `none`.
pub(super) type Who = u32;
/// A position in [`Snapshot::places`].
pub(super) type Where = Option<u32>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub world: String,
    /// In the order of loading.
    pub mods: Vec<Mod>,
    pub tick_rate: u32,
    pub frame: u64,
    pub clock: Clock,
    /// How many timer IDs have been given.
    pub timer_ids: u64,
    pub catalog: Catalog,
    /// Text, lists, maps and records, each once, and after those that it holds.
    pub objects: Vec<Object>,
    pub places: Vec<SourceRange>,
    pub random: Random,
    pub globals: Vec<Held>,
    /// Oldest first.
    pub entities: Vec<Entity>,
    pub subscriptions: Vec<Subscribers>,
    /// Of two that fall due at the same moment, the earlier here goes first.
    pub pending: Vec<Due>,
    pub commands: Vec<Command>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Mod {
    pub name: String,
    pub version: Option<String>,
    /// What it has declared or added, sorted. These only choose the words for a loss, so one that
    /// stands for nothing does no harm.
    pub things: Vec<Thing>,
}

/// An entry of the catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Thing {
    /// An enum, and one of its values.
    Value(u32, u32),
    Field(Holder, u32),
    Message(u32),
    Component(u32),
    /// A component, and one of its states.
    State(u32, u32),
    Function(u32),
    Prefab(u32),
    /// A template, and one of its children.
    Child(u32, u32),
    /// A template, and a component that it gives.
    Part(u32, u32),
}

/// What has fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Holder {
    World,
    Record(u32),
    Message(u32),
    Component(u32),
}

/// As much of the old files as it takes to tell what new ones have changed.
///
/// It has only what the state refers to. Things go in the order that they were first referred to,
/// and fields by name, so nothing here follows the order of the files but trees and timers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Catalog {
    pub enums: Vec<Enum>,
    pub records: Vec<Record>,
    pub globals: Vec<Field>,
    pub messages: Vec<Message>,
    pub components: Vec<Component>,
    pub functions: Vec<Function>,
    /// Each after those of its children. The last holds the declared entities as its children.
    pub templates: Vec<Template>,
    pub prefabs: Vec<Prefab>,
}

/// A set of values that are written by name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Enum {
    pub set: Set,
    pub values: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Set {
    /// An enum or a table.
    Named(String),
    /// An enum of format 1, which had only its position in the files.
    Numbered(u32),
    Prefabs,
    Components,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub name: String,
    pub fields: Vec<Field>,
    /// Each field that holds an enum's first value somewhere, and has no default but that.
    pub firsts: Vec<(u32, Datum)>,
    /// It is what a `wait for` gives, and has the fields of this message.
    pub message: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Field {
    pub name: String,
    /// As an author writes it, but without the components that a `prefab` must have.
    pub ty: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Message {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Component {
    pub name: String,
    /// Without those that have a formula.
    pub fields: Vec<Field>,
    /// Counted from 1: state 0 is the component itself.
    pub states: Vec<String>,
    pub timers: Vec<StateTimer>,
    /// Those that some script is at.
    pub waits: Vec<Wait>,
    pub has_lasts: bool,
    pub listens: Vec<u32>,
    pub provides: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct StateTimer {
    pub state: u32,
    pub repeats: bool,
    pub key: String,
    /// If the files alone decide it.
    pub duration: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Wait {
    pub state: u32,
    /// Among the waits of its script, and how many those are.
    pub position: u32,
    pub count: u32,
    /// A checksum of their wordings, to tell whether any has been edited.
    pub outline: u32,
    pub label: Option<String>,
    pub wording: String,
    /// No other wait of its script has that wording.
    pub is_unique: bool,
    pub until: Until,
    /// Oldest first. One with a space in its name is the progress of a loop.
    pub locals: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Until {
    Time,
    Condition,
    Message,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Function {
    pub component: Option<u32>,
    pub name: String,
}

/// A prefab, an entity or a child after merging, without its values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Template {
    pub components: Vec<u32>,
    pub order: i64,
    pub own_clock: bool,
    pub listens: Vec<u32>,
    /// Declared entities, as first position, count and stride.
    pub observes: Vec<[u32; 3]>,
    /// Relative paths, as the parents that they go up by and the path down from there.
    pub observes_relatives: Vec<(u32, String)>,
    /// In tree order.
    pub children: Vec<Child>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Child {
    pub name: String,
    pub count: Option<u32>,
    pub template: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Prefab {
    pub name: String,
    pub template: u32,
    pub spawns: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Datum {
    Bool(bool),
    Int(i64),
    Float(f64),
    Duration(i64),
    Vec2([f64; 2]),
    Vec3([f64; 3]),
    /// An enum, and one of its values.
    Enum(u32, u32),
    Entity(Who),
    Timer(u64),
    /// A function, and whose method it is.
    Fn(Option<u32>, Who),
    Object(u32),
    /// The `none` of a table, of the prefabs or of the components.
    NoneOf(u32),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Object {
    Text(String),
    List(Vec<Datum>),
    /// Keys and elements by turns.
    Map(Vec<Datum>),
    Record(u32, Vec<Datum>),
}

/// Where in the files a pending call, telegram or command was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct SourceRange {
    pub file: File,
    /// Lines from 1, each with bytes into it. Both are the same whatever ends the lines.
    pub start: [u32; 2],
    pub end: [u32; 2],
    /// Of its first words, to tell whether they are still there.
    pub fingerprint: u32,
}

/// One of the files, in terms that other mods do not affect.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum File {
    /// Among the world's own, in the order of loading.
    Own(u32),
    /// A mod's name, and a path within its folder.
    OfMod(String, String),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Random {
    /// PCG32's stream and state.
    pub generator: [[u8; 8]; 2],
    /// How many entities its owner has spawned.
    pub offspring: u64,
}

/// Rates and speeds are in millionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Clock {
    pub reading: i64,
    /// In the frame that has just ended.
    pub rate: i64,
    pub speed: i64,
    pub is_paused: bool,
}

/// Whose clock something goes by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Keeper {
    /// With 0 it is the world's.
    Owner(Who),
    RealTime,
}

/// A field's base.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Held {
    pub value: Datum,
    /// It is what the files gave the field.
    pub is_given: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entity {
    /// A prefab and which of its spawns, from 1, unless it is declared.
    pub spawn: Option<(u32, u64)>,
    /// In tree order: among the declared entities from 1, or within its spawn from 0.
    pub position: u32,
    pub parent: Who,
    pub order: i64,
    pub random: Random,
    /// Unless it is that of a [follower](Clock::follower) of its parent.
    pub clock: Option<Clock>,
    pub parts: Vec<Part>,
}

/// One component of one entity.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    pub component: u32,
    pub fields: Vec<Held>,
    pub active: Vec<u32>,
    /// What a history state remembers, or what `previous` stands for in a state.
    pub memories: Vec<(u32, Vec<u32>)>,
    /// Each `always` that has reported a fault since its state was entered, as state and position.
    pub faulted: Vec<(u32, u32)>,
    /// Each active state that has a script, in order.
    pub scripts: Vec<(u32, Progress)>,
    /// Each expression whose fault has been reported, after the name of its field.
    pub faulty: Vec<(String, Expression)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Progress {
    /// One of its component's waits, and the values of that one's locals.
    Waiting(u32, Vec<Datum>),
    Finished,
    Failed,
}

/// One of those that a field is worked out from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Expression {
    Formula,
    Min,
    Max,
    /// Its source is the field's own entity, or a child.
    Modifier {
        source: Who,
        component: u32,
        state: u32,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Topic {
    Listen(u32),
    Provide(u32),
    Observe(Who),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Subscribers {
    pub topic: Topic,
    /// In the order that they subscribed: an entity, and the component that keeps it subscribed
    /// unless its own entry does. One that is kept by several is listed for each.
    pub members: Vec<(Who, Option<u32>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Due {
    /// On the clock of its keeper.
    pub time: i64,
    pub task: Task,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Task {
    Alarm {
        entity: Who,
        component: u32,
        alarm: Alarm,
    },
    Telegram(Box<Telegram>),
    Call(Box<Call>),
}

/// What a component has set on its entity's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Alarm {
    /// One of its timers.
    StateTimer(u32),
    /// Such an `every`, whose period must be asked for again.
    Retry(u32),
    /// The end of the wait that a state's script is at.
    Wait(u32),
    /// The end of its `lasts`.
    Expiry,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Route {
    Direct(Who),
    Broadcast,
    Notify,
    Cascade(Who),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Telegram {
    pub id: u64,
    pub message: u32,
    pub fields: Vec<Datum>,
    pub sender: Who,
    pub route: Route,
    pub receipt: bool,
    pub keeper: Keeper,
    pub place: Where,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Call {
    pub id: u64,
    /// `None` for `print`.
    pub function: Option<u32>,
    pub entity: Who,
    pub args: Vec<Datum>,
    pub every: Option<i64>,
    pub keeper: Keeper,
    pub place: Where,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Command {
    /// Text as typed or, with a value, as that printed.
    pub pieces: Vec<(String, Option<Datum>)>,
    pub place: Where,
}

impl Snapshot {
    /// Its entities must be known to form a tree.
    pub fn clock_of(&self, keeper: Keeper) -> Clock {
        let who = match keeper {
            Keeper::RealTime => return Clock::real(self.frame),
            Keeper::Owner(0) => return self.clock,
            Keeper::Owner(who) => who,
        };
        let entity = &self.entities[who as usize - 1];
        let inherited = || self.clock_of(Keeper::Owner(entity.parent)).follower();
        entity.clock.unwrap_or_else(inherited)
    }

    pub fn time_left(&self, due: &Due) -> i64 {
        let now = self.clock_of(due.task.keeper()).reading;
        due.time.saturating_sub(now)
    }

    pub fn part(&self, who: Who, component: u32) -> Option<&Part> {
        let parts = &self.entities.get(who.checked_sub(1)? as usize)?.parts;
        let found = parts.binary_search_by_key(&component, |part| part.component);
        Some(&parts[found.ok()?])
    }
}

impl Clock {
    /// One that has never been paused or scaled.
    pub fn real(frame: u64) -> Clock {
        let reading = frame.saturating_mul(FRAME as u64);
        Clock {
            reading: reading.try_into().unwrap_or(i64::MAX),
            rate: FRAME,
            speed: FRAME,
            is_paused: false,
        }
    }

    /// That of an entity which has only ever gone by this one.
    pub fn follower(self) -> Clock {
        Clock {
            speed: FRAME,
            is_paused: false,
            ..self
        }
    }
}

impl Task {
    pub fn keeper(&self) -> Keeper {
        match self {
            Task::Alarm { entity, .. } => Keeper::Owner(*entity),
            Task::Telegram(telegram) => telegram.keeper,
            Task::Call(call) => call.keeper,
        }
    }
}

impl Catalog {
    pub fn value_name(&self, id: u32, at: u32) -> &str {
        &self.enums[id as usize].values[at as usize]
    }

    /// `heal` for a function, `health.heal` for a method, `print` for none.
    pub fn function_name(&self, function: Option<u32>) -> String {
        match function.map(|at| &self.functions[at as usize]) {
            Some(Function {
                component: Some(owner),
                name,
            }) => {
                let owner = &self.components[*owner as usize].name;
                format!("{}.{}", brief(owner), brief(name))
            }
            Some(function) => brief(&function.name).to_owned(),
            None => "print".to_owned(),
        }
    }
}

impl Part {
    /// State 0 always is.
    pub fn is_in(&self, state: u32) -> bool {
        state == 0 || self.active.binary_search(&state).is_ok()
    }

    pub fn script(&self, state: u32) -> Option<&Progress> {
        let found = self.scripts.binary_search_by_key(&state, |it| it.0);
        Some(&self.scripts[found.ok()?].1)
    }
}

impl Component {
    pub fn state_name(&self, state: u32) -> &str {
        let at = state.checked_sub(1);
        brief(at.map_or(&self.name, |at| &self.states[at as usize]))
    }
}
