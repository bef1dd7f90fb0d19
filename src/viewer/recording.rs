//! What the page is told of a run. `page/run.js` reads it.

use serde::Serialize;

use crate::state::Cause;

/// A value and the frame from whose end on it holds, for each time that it changed.
pub(super) type Track<T> = Vec<(u64, T)>;

#[derive(Serialize)]
pub(crate) struct Recording {
    pub(super) world: String,
    pub(super) tick_rate: u32,
    /// As text, since a script's numbers do not hold 64 bits.
    pub(super) seed: String,
    /// 0, or the frame of the save that the run went on from.
    pub first_frame: u64,
    pub last_frame: u64,
    /// What was left out, and why the run ended, a sentence each.
    pub notices: Vec<String>,
    /// Faults, failed commands and a halt, whether they were kept or not.
    pub problems: u64,
    pub(super) components: Vec<Component>,
    pub(super) messages: Vec<String>,
    pub(super) globals: Vec<Field>,
    pub(super) clock: Track<Clock>,
    pub(super) entities: Vec<Entity>,
    pub(super) events: Vec<Event>,
    pub(super) writes: Vec<Write>,
    /// The names that writes refer to.
    pub(super) names: Vec<String>,
    pub(super) pending: Vec<Pending>,
    pub(super) places: Vec<Quote>,
}

#[derive(Serialize)]
pub(super) struct Component {
    pub name: String,
    pub doc: Option<String>,
    /// Each with whether it is a leaf. The first is the component itself.
    pub states: Vec<(String, bool)>,
}

#[derive(Serialize)]
pub(super) struct Field {
    pub name: String,
    pub values: Track<String>,
    /// Its base and then its modifiers, a line each, while it has any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub workings: Track<Vec<String>>,
}

/// A clock, which goes on evenly until the next entry of its track. All is in millionths of a frame.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub(super) struct Clock {
    pub time: i64,
    /// How far it will advance in the next frame.
    pub rate: i64,
    pub speed: i64,
    pub paused: bool,
}

/// The time that is left to something, which runs down evenly in the same way.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub(super) struct Countdown {
    pub left: i64,
    pub rate: i64,
}

/// A script that has stopped.
#[derive(PartialEq, Serialize)]
pub(super) struct Wait {
    pub state: u32,
    pub place: usize,
    /// The names and values of the locals that it keeps.
    pub locals: Vec<(String, String)>,
}

#[derive(Serialize)]
pub(super) struct Entity {
    pub name: String,
    /// The first frame at whose end it is there, and the first at whose end it is not.
    pub born: u64,
    pub gone: Option<u64>,
    /// Its parent's name, and its `order`.
    pub position: Track<(Option<String>, i64)>,
    pub own_clock: bool,
    pub clock: Track<Clock>,
    pub parts: Vec<Part>,
}

#[derive(Serialize)]
pub(super) struct Part {
    pub component: u32,
    /// `None` while it is not attached.
    pub states: Track<Option<Vec<u32>>>,
    pub fields: Vec<Field>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waits: Track<Vec<Wait>>,
}

#[derive(Default, Serialize)]
pub(super) struct Event {
    pub frame: u64,
    pub kind: String,
    pub text: String,
    /// Its number in the trace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Link>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<u32>,
    /// A component, and the states that it entered or whose timer fired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<(u32, Vec<u32>)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Delivery>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<Condition>,
}

/// What is behind an event or a write: the number of another, or where a chain begins.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Link {
    Start,
    Update,
    #[serde(untagged)]
    Line(u32),
}

impl Link {
    /// `None` if the cause is not known.
    pub fn to(cause: Cause) -> Option<Link> {
        match cause {
            Cause::START => Some(Link::Start),
            Cause::UPDATE => Some(Link::Update),
            _ => cause.is_line().then_some(Link::Line(cause.0)),
        }
    }
}

/// A copy of a telegram that was offered or dropped.
#[derive(Serialize)]
pub(super) struct Delivery {
    pub label: String,
    pub sender: Option<String>,
    /// The places of those that were taken. With none it was not handled.
    pub handlers: Vec<usize>,
}

/// An `always` or a `wait until` that held. If it has just one cause, that is its event's too.
#[derive(Serialize)]
pub(super) struct Condition {
    pub causes: Vec<Link>,
    /// It also read something that is not recorded.
    pub partial: bool,
}

/// A change to a field or a global.
#[derive(Serialize)]
pub(super) struct Write(
    /// Its number, among those of the events.
    pub u32,
    pub Option<Link>,
    /// Its frame.
    pub u64,
    /// The entity, the field and the writer, as positions in `names`.
    pub usize,
    pub usize,
    pub usize,
    /// Its place.
    pub Option<usize>,
    /// 0 for a plain write, 1 for one to a base, and 2 for a value that was worked out.
    pub u8,
    pub String,
);

#[derive(Serialize)]
pub(super) struct Pending {
    /// As an entity's `born` and `gone`.
    pub set: u64,
    pub over: Option<u64>,
    pub countdown: Track<Countdown>,
    pub entities: Vec<String>,
    pub text: String,
    pub place: usize,
    pub cause: u32,
}

/// A line of a source file, as the page quotes it.
#[derive(Serialize)]
pub(super) struct Quote {
    /// `file:line:column`.
    pub name: String,
    /// Its line: what comes before it, itself, and what follows.
    pub text: [String; 3],
}
