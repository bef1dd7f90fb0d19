//! What each key of a world file holds, as far as an edit has to know.

use crate::diagnostic::Code;
use crate::model::Row;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// A table whose keys are the author's names for these.
    Names(Thing),
    /// A table with the fixed keys of this.
    One(Thing),
    /// It may drop its brackets.
    List,
    Handlers,
    Actions,
    /// Any other value.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Thing {
    World,
    Enum,
    Record,
    Table,
    Row,
    Constant,
    Global,
    Field,
    Message,
    Function,
    Method,
    Component,
    State,
    Prefab,
    Entity,
    Child,
    Test,
    /// A key of `on`, `on_receipt` or `provides`.
    Event,
    /// A key of `after` or `every`.
    Timer,
    /// A component under `modifies`.
    Modified,
    Modifier,
    ScalesTime,
    StandIn,
    Passes,
}

impl Thing {
    pub fn noun(self) -> &'static str {
        match self {
            Thing::World => "world",
            Thing::Enum => "enum",
            Thing::Record => "record",
            Thing::Table => "table",
            Thing::Row => "row",
            Thing::Constant => "constant",
            Thing::Global => "global",
            Thing::Field => "field",
            Thing::Message => "message",
            Thing::Function => "function",
            Thing::Method => "method",
            Thing::Component => "component",
            Thing::State => "state",
            Thing::Prefab => "prefab",
            Thing::Entity => "entity",
            Thing::Child => "child",
            Thing::Test => "test",
            Thing::Event => "handler for",
            Thing::Timer => "timer",
            Thing::Modified | Thing::Modifier => "modifier of",
            Thing::ScalesTime => "clock",
            Thing::StandIn => "stand-in for",
            Thing::Passes => "share",
        }
    }

    /// The code for a name that no such thing has.
    pub fn unknown(self) -> Code {
        match self {
            Thing::Field => Code::UnknownField,
            Thing::Message => Code::UnknownMessage,
            Thing::Function | Thing::Method => Code::UnknownFunction,
            Thing::Component => Code::UnknownComponent,
            Thing::State => Code::UnknownState,
            Thing::Prefab => Code::UnknownPrefab,
            Thing::Entity | Thing::Child => Code::UnknownEntity,
            _ => Code::UnknownName,
        }
    }

    /// Whether it is declared at the top level of a file.
    pub fn is_declaration(self) -> bool {
        use Thing::*;
        matches!(self, Enum | Record | Table | Constant | Global | Message)
            || matches!(self, Function | Component | Prefab | Entity | Test)
    }

    pub fn is_field(self) -> bool {
        matches!(self, Thing::Constant | Thing::Global | Thing::Field)
    }

    pub fn is_entry(self) -> bool {
        matches!(self, Thing::Prefab | Thing::Entity | Thing::Child)
    }

    /// The key that its short form is the value of.
    pub fn short_key(self) -> Option<&'static str> {
        match self {
            Thing::Enum => Some("values"),
            Thing::Function | Thing::Method => Some("do"),
            _ => self.is_field().then_some("default"),
        }
    }
}

impl Shape {
    pub fn under(self, key: &str) -> Shape {
        match self {
            Shape::Names(Thing::Event | Thing::Timer) => Shape::Handlers,
            Shape::Names(Thing::Modified) => Shape::Names(Thing::Modifier),
            Shape::Names(Thing::StandIn) => Shape::Plain,
            Shape::Names(thing) => Shape::One(thing),
            Shape::One(Thing::World) => section(key),
            Shape::One(Thing::Row) if !Row::KEYS.contains(&key) => Shape::Plain,
            Shape::One(_) => member(key),
            _ => Shape::Plain,
        }
    }

    /// Whether a key of this table holds a cell of a row.
    pub fn has_cell(self, key: &str) -> bool {
        self == Shape::One(Thing::Row) && !Row::KEYS.contains(&key)
    }
}

fn section(key: &str) -> Shape {
    Shape::Names(match key {
        "enums" => Thing::Enum,
        "records" => Thing::Record,
        "tables" => Thing::Table,
        "constants" => Thing::Constant,
        "globals" => Thing::Global,
        "messages" => Thing::Message,
        "functions" => Thing::Function,
        "components" => Thing::Component,
        "prefabs" => Thing::Prefab,
        "entities" => Thing::Entity,
        "tests" => Thing::Test,
        _ => return Shape::List,
    })
}

/// A key means the same in every declaration that takes it.
fn member(key: &str) -> Shape {
    match key {
        "fields" => Shape::Names(Thing::Field),
        "methods" => Shape::Names(Thing::Method),
        "states" => Shape::Names(Thing::State),
        "rows" => Shape::Names(Thing::Row),
        "children" => Shape::Names(Thing::Child),
        "on" | "on_receipt" | "provides" => Shape::Names(Thing::Event),
        "after" | "every" => Shape::Names(Thing::Timer),
        "modifies" | "modifies_parent" => Shape::Names(Thing::Modified),
        "scales_time" => Shape::One(Thing::ScalesTime),
        "stand_ins" => Shape::Names(Thing::StandIn),
        "passes" => Shape::One(Thing::Passes),
        "always" | "done" | "failed" => Shape::Handlers,
        "enter" | "exit" | "update" | "update_after" | "on_set" => Shape::Actions,
        "on_create" | "on_attach" | "on_reattach" | "on_detach" | "on_destroy" => Shape::Actions,
        "was" | "values" | "params" | "steps" | "initial" | "requires" | "excludes" => Shape::List,
        "extends" | "without" | "listens" | "observes" => Shape::List,
        _ => Shape::Plain,
    }
}
