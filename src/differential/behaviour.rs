//! What clocks, scripts, modifiers, formulas and scores add to a random world.

use super::generate::{DECLARATIONS, LOCALS, MOVES, SPAWNS, TELEGRAM, Writer};
use super::grammar::{MESSAGES, Place};

/// The rules through which actions reach any of it.
const ALL: &[&str] = &[
    "$attribute",
    "$measure",
    "$bearing",
    "$bundle",
    "$caption",
    "$vicinity",
    "$circumstance",
    "$adjustment",
    "$upheaval",
    "$reading",
    "$decree",
    "$scene",
    "$retiming",
    "$intermission",
];

/// Functions, and the components and prefabs that are the same in every world.
const SHARED: &str = include_str!("behaviour.toml");

/// Formulas read what modifiers change. Most of those read only what nothing changes, so there
/// is no cycle.
const FIELDS: &str = r#"fields.tier = { default = 1, min = 0, max = 6 }
fields.cap = { type = "int", formula = "8 + tier * 3 - $swayed", max = 25 }
fields.hp = { type = "int", default = "= cap", min = "= tier + $steady % 3", max = "= cap" }
fields.pace = { type = "float", formula = "sqrt(x + 1.0) + hp / 4 + $swayed" }
fields.vigour = { type = "float", default = "= pace * $steady", min = -1.0, max = "= pace + tier" }
fields.span = { default = "90ms", max = "= rest * (tier + 1)" }
fields.title = { type = "string", formula = "'{clip(note)}:{hp}:{$swayed}'" }
fields.tops = { type = "list<int>", formula = "[n + tier for n in slice(xs, 0, 3)] + [$swayed]" }
fields.kit = { type = "list<int>", default = "= [cap, $swayed]" }
fields.spot = { type = "vec2", formula = "v + vec2(tier, $swayed)" }
fields.aim = { type = "vec2", default = "= spot * 0.5" }
fields.site = { type = "vec2", default = [$digit, 0] }
fields.pos = { type = "vec3" }
methods.promote = { returns = "int", do = "tier = (tier + 1) % 6; body.mark += 1; return hp" }
methods.tick_time = { returns = "float", do = "return dt + seconds(time)" }"#;

/// Fields that may be modified, each with the rule for its amounts.
const TARGETS: [(&str, &str); 20] = [
    ("body.a", "$amounts"),
    ("body.x", "$amounts"),
    ("body.gauge", "$amounts"),
    ("mind.a", "$amounts"),
    ("extra.x", "$amounts"),
    ("body.cap", "$later_amounts"),
    ("body.hp", "$later_amounts"),
    ("body.vigour", "$later_amounts"),
    ("mind.cap", "$later_amounts"),
    ("body.rest", "$time_amounts"),
    ("body.span", "$time_amounts"),
    ("body.v", "$vector_amounts"),
    ("body.site", "$vector_amounts"),
    ("body.flag", "$bool_amounts"),
    ("body.note", "$text_amounts"),
    ("body.mood", "$enum_amounts"),
    ("body.xs", "$list_amounts"),
    ("body.stock", "$map_amounts"),
    ("body.held", "$row_amounts"),
    ("body.rule", "$function_amounts"),
];

/// What the world for a seed does without. The engine has faster ways for one that has none of
/// this, for one with a single clock, and for one in which no entity leaves the clock it began on.
pub(super) fn banned(seed: u64) -> &'static [&'static str] {
    match seed % 7 {
        0 | 3 => ALL,
        1 => &["$retiming", "$intermission"],
        4 => &["$retiming"],
        _ => &[],
    }
}

impl Place {
    pub fn has_behaviour(&self) -> bool {
        self.allows("$upheaval")
    }
}

impl Writer {
    /// The components that come and go, and all else that is declared beside the usual ones.
    pub fn enchantments(&mut self, place: &Place) {
        let place = &place.without(TELEGRAM).without(LOCALS);
        if !place.has_behaviour() {
            return;
        }
        self.line(place, SHARED);
        self.line(place, "[components.frost]\nlasts = '$digit0ms + 50ms'");
        if place.allows("$retiming") {
            self.line(place, "scales_time.self = $scale");
        }
        for name in ["haste", "curse", "charm"] {
            self.line(place, &format!("[components.{name}]\nrequires = 'body'"));
            self.line(
                place,
                "fields = { tier = { default = 1, max = 6 }, mark = 0 }",
            );
            self.modifiers(place, "modifies", 20);
            self.modifiers(
                place,
                "modifies_parent",
                if name == "charm" { 30 } else { 5 },
            );
            self.maybe(
                50,
                place,
                "every.100ms = \"mark += 1; body.hp -= 1; print('{self} {time} {body.a}')\"",
            );
            self.maybe(
                50,
                place,
                "on_attach = \"print('{body.a} {body.hp} {body.cap}')\"",
            );
            self.maybe(
                50,
                place,
                "on_detach = \"print('{time} {body.a} {body.hp}')\"",
            );
            self.maybe(70, place, "on_reattach = 'tier += 1'");
            let lasts = match name {
                "haste" => "lasts = '100ms + tier * 50ms'",
                "curse" => "lasts = 'remaining(curse) + 100ms * (4 // (1 + mark % 3 - tier % 2))'",
                _ if place.allows("$retiming") => "scales_time.parent = $speed",
                _ => "",
            };
            self.line(place, lasts);
        }
    }

    /// The fields that go with those of every component.
    pub fn followers(&mut self, place: &Place) {
        if place.has_behaviour() {
            self.line(place, FIELDS);
        }
    }

    fn modifiers(&mut self, place: &Place, key: &str, percent: usize) {
        for (field, amounts) in TARGETS {
            let proviso = self.dice.pick(&["", "", "$proviso"]);
            let entry = format!("{key}.{field} = {{ {amounts}{proviso} }}");
            self.maybe(percent, place, &entry);
        }
    }

    /// What a state or a component changes while it is there.
    pub fn influence(&mut self, place: &Place, is_component: bool) {
        if !place.has_behaviour() {
            return;
        }
        self.modifiers(place, "modifies", 4);
        self.modifiers(place, "modifies_parent", 2);
        if place.allows("$retiming") && !is_component {
            self.maybe(12, place, "scales_time.self = $scale");
        }
    }

    /// Gives a state a script, perhaps, and gives whether it has.
    pub fn script(&mut self, place: &Place) -> bool {
        if !place.has_behaviour() || self.dice.chance(45) {
            return false;
        }
        // A script runs as its entity starts, and may answer a telegram.
        let mut place = place.without(TELEGRAM).without(SPAWNS).without(&MOVES[1..]);
        place.banned.extend(["spawn amulet", "goto previous"]);
        place.messages = &MESSAGES[2..];
        self.line(&place, "script = \"\"\"");
        self.line(&place.without(LOCALS), DECLARATIONS);
        let repeats = self.dice.chance(40);
        self.line(&place, if repeats { "while true {" } else { "if true {" });
        self.line(&place, "wait $delay");
        for _ in 0..self.dice.between(1, 4) {
            self.line(&place, "$scene");
        }
        self.line(&place, "}\n\"\"\"");
        true
    }

    /// What happens when a state's script ends.
    pub fn endings(&mut self, table: &str, place: &Place, targets: &[&str]) {
        for (key, percent) in [("done", 75), ("failed", 50)] {
            if self.dice.chance(percent) {
                self.line(place, &format!("[[{table}.{key}]]\nif = 'fuel > 0'"));
                self.line(
                    place,
                    &format!("do = \"fuel -= 1; print('{key} {{self}}')\""),
                );
                if !targets.is_empty() && self.dice.chance(80) {
                    self.target(targets);
                }
            }
        }
    }

    /// Handlers that are chosen by score, and one whose period can fall to zero.
    pub fn choices(&mut self, table: &str, place: &Place, targets: &[&str]) {
        if !place.has_behaviour() {
            return;
        }
        if self.dice.chance(15) {
            self.line(place, &format!("[[{table}.every.'body.rest * 2']]"));
            self.line(
                place,
                "do = \"print('{self} beats at {time}'); body.rest = b % 3 * 40ms\"",
            );
        }
        if self.dice.chance(15) {
            for _ in 0..self.dice.between(2, 3) {
                self.handler(&format!("[[{table}.every.200ms]]"), place, targets);
                self.score(place);
            }
        }
    }

    pub fn score(&mut self, place: &Place) {
        let score = self.dice.pick(&[
            "$float_leaf",
            "$int_leaf % 2",
            "sqrt(x - 1)",
            "3 // (b % 3)",
        ]);
        self.line(&place.without(LOCALS), &format!("score = \"{score}\""));
    }
}
