//! The body of a save of format 1. It has been released, so nothing here may ever change.
//!
//! Each part means what its namesake in `save::snapshot` does.

use serde::Deserialize;

pub(super) type Who = u32;
pub(super) type Where = Option<u32>;

#[derive(Deserialize)]
pub(super) struct Snapshot {
    pub world: String,
    pub tick_rate: u32,
    pub frame: u64,
    pub timer_ids: u64,
    pub catalog: Catalog,
    pub objects: Vec<Object>,
    pub places: Vec<SourceRange>,
    pub random: Random,
    pub globals: Vec<Held>,
    pub entities: Vec<Entity>,
    pub subscriptions: Vec<Subscribers>,
    pub pending: Vec<Due>,
    pub commands: Vec<Command>,
}

#[derive(Deserialize)]
pub(super) struct Catalog {
    pub enums: Vec<Vec<String>>,
    pub globals: Vec<Field>,
    pub messages: Vec<Message>,
    pub components: Vec<Component>,
    pub functions: Vec<Function>,
    pub templates: Vec<Template>,
    pub prefabs: Vec<Prefab>,
}

#[derive(Deserialize)]
pub(super) struct Field {
    pub name: String,
    pub ty: String,
}

#[derive(Deserialize)]
pub(super) struct Message {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Deserialize)]
pub(super) struct Component {
    pub name: String,
    pub fields: Vec<Field>,
    pub states: Vec<String>,
    pub timers: Vec<StateTimer>,
    pub listens: Vec<u32>,
    pub provides: Vec<u32>,
}

#[derive(Deserialize)]
pub(super) struct StateTimer {
    pub state: u32,
    pub repeats: bool,
    pub key: String,
}

#[derive(Deserialize)]
pub(super) struct Function {
    pub component: Option<u32>,
    pub name: String,
}

#[derive(Deserialize)]
pub(super) struct Template {
    pub components: Vec<u32>,
    pub order: i64,
    pub listens: Vec<u32>,
    pub observes: Vec<[u32; 3]>,
    pub children: Vec<Child>,
}

#[derive(Deserialize)]
pub(super) struct Child {
    pub name: String,
    pub count: Option<u32>,
    pub template: u32,
}

#[derive(Deserialize)]
pub(super) struct Prefab {
    pub name: String,
    pub template: u32,
    pub spawns: u64,
}

#[derive(Deserialize)]
pub(super) enum Datum {
    Bool(bool),
    Int(i64),
    Float(f64),
    Duration(i64),
    Vec2([f64; 2]),
    Vec3([f64; 3]),
    Enum(u32, u32),
    Entity(Who),
    Timer(u64),
    Fn(Option<u32>, Who),
    Object(u32),
}

#[derive(Deserialize)]
pub(super) enum Object {
    Text(String),
    List(Vec<Datum>),
    Map(Vec<Datum>),
}

#[derive(Deserialize)]
pub(super) struct SourceRange {
    pub file: u32,
    pub start: [u32; 2],
    pub end: [u32; 2],
    pub fingerprint: u32,
}

#[derive(Deserialize)]
pub(super) struct Random {
    pub generator: [[u8; 8]; 2],
    pub offspring: u64,
}

#[derive(Deserialize)]
pub(super) struct Held {
    pub value: Datum,
    pub is_given: bool,
}

#[derive(Deserialize)]
pub(super) struct Entity {
    pub spawn: Option<(u32, u64)>,
    pub position: u32,
    pub parent: Who,
    pub order: i64,
    pub random: Random,
    pub parts: Vec<Part>,
}

#[derive(Deserialize)]
pub(super) struct Part {
    pub component: u32,
    pub fields: Vec<Held>,
    pub active: Vec<u32>,
    pub memories: Vec<(u32, Vec<u32>)>,
    pub faulted: Vec<(u32, u32)>,
}

#[derive(Deserialize)]
pub(super) enum Topic {
    Listen(u32),
    Provide(u32),
    Observe(Who),
}

#[derive(Deserialize)]
pub(super) struct Subscribers {
    pub topic: Topic,
    pub members: Vec<(Who, Option<u32>)>,
}

#[derive(Deserialize)]
pub(super) struct Due {
    pub time: i64,
    pub task: Task,
}

#[derive(Deserialize)]
pub(super) enum Task {
    StateTimer {
        entity: Who,
        component: u32,
        timer: u32,
    },
    Telegram(Box<Telegram>),
    Call(Box<Call>),
}

#[derive(Deserialize)]
pub(super) enum Route {
    Direct(Who),
    Broadcast,
    Notify,
    Cascade(Who),
}

#[derive(Deserialize)]
pub(super) struct Telegram {
    pub id: u64,
    pub message: u32,
    pub fields: Vec<Datum>,
    pub sender: Who,
    pub route: Route,
    pub receipt: bool,
    pub place: Where,
}

#[derive(Deserialize)]
pub(super) struct Call {
    pub id: u64,
    pub function: Option<u32>,
    pub entity: Who,
    pub args: Vec<Datum>,
    pub every: Option<i64>,
    pub place: Where,
}

#[derive(Deserialize)]
pub(super) struct Command {
    pub pieces: Vec<(String, Option<Datum>)>,
    pub place: Where,
}
