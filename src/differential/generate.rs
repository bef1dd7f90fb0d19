//! Random worlds: crowds that run everyday code, in which a few members cause trouble.

use super::behaviour;
use super::grammar::{Dice, MESSAGES, Place};

/// Each world does without some of these, so that no kind of trouble always hides another.
const FEATURES: [&[&str]; 19] = [
    &["$other"],
    &[
        "$other.body.a",
        "$other.body.x",
        "$other.body.v",
        "$other.body.flag",
        "$other.body.peek",
    ],
    &["$mishap"],
    &["world."],
    &["for ", "while ", "$repetition"],
    &["broadcast $telegram }"],
    &["goto", "jump"],
    &["attach", "detach"],
    &["spawn"],
    &["despawn"],
    &["set_parent", "set_order"],
    &["listen", "retune", "observe"],
    &["$near.", "pal.mind.a =", "pal.extra.nudge"],
    &["alarm", "schedule"],
    &["receipt"],
    &["$edit", "$reshape", "$count", "$repetition"],
    &["$effect"],
    &["mint("],
    &["all(", "children(", "child(", "$entities"],
];
pub(super) const DRAWS: &[&str] = &["random", "chance", "roll(", "pick(", "shuffled("];
/// What a guard may not do.
pub(super) const EFFECTS: &[&str] = &["$effect"];
/// What only a `Pong` carries.
const CARGO: &[&str] = &["msg.items", "msg.tag", "msg.sums", "msg.cargo", "msg.marks"];
pub(super) const TELEGRAM: &[&str] = &["msg.", "sender"];
pub(super) const LOCALS: &[&str] = &["tmp_"];
const SENDS: &[&str] = &["$telegram", "$message", "forward("];
pub(super) const MOVES: &[&str] = &["goto", "jump"];
/// A new entity enters states and settles, so spawning there would go on without end.
pub(super) const SPAWNS: &[&str] = &["spawn sprite", "spawn kind", "spawn each"];
/// What keeps an `always` from sleeping.
const OUTSIDE: &[&str] = &["$other", "pal", "world.", "frame", "time", "dt"];

/// How many blocks of dense code a world has. One with scripts and the like has fewer, to save time.
const DRILLS: usize = 8;
const FEWER_DRILLS: usize = 1;

const PRELUDE: &str = r#"world = "generated"
tick_rate = 10
enums.moods = ["calm", "wild"]
enums.goods = ["ore", "wood", "fish", "salt"]
constants.primes = { type = "list<int>", default = [2, 3, 5, 7, 11] }
constants.prices = { type = "map<goods, int>", default = { salt = 4, ore = 1, fish = 3, wood = 2 } }
messages.Ping.fields = { n = 0, f = 0.5 }
messages.Tap.fields = { n = 0, f = 0.5, who = { type = "entity" } }

[messages.Pong.fields]
n = 0
f = 0.5
tag = "pong"
items = { type = "list<int>", default = [4] }
sums = { type = "map<string, int>" }
cargo = { type = "pack" }
marks = { type = "map<entity, int>" }

[globals]
level = 3
wind = 0.5
log = 0
diary = ""
trail = { type = "list<int>" }
ledger = { type = "map<string, int>", default = { ada = 1 } }
vault = { type = "pack", default = { top = "= restocked(slot(n: base))" } }
census = { type = "map<entity, int>" }

[functions]
twist = { params = ["m: int", "n: int"], returns = "int", do = "if m > n { return m - n }; return (m + n) % 7" }
roll = { params = ["n: int"], returns = "int", do = "if n % 2 == 0 { return n }; return random(0, 5)" }
forward = { params = ["e: entity", "n: int"], do = "send Tap(n: n, who: e) to e after 1 frames" }
double = { params = ["n: int"], returns = "int", do = "return n % 50 * 2" }
apply = { params = ["f: fn(int) -> int", "n: int"], returns = "int", do = "return f(f(n) % 9)" }
fib = { params = ["n: int"], returns = "int", do = "if n < 2 { return n }; return fib(n - 1) + fib(n - 2)" }
descend = { params = ["n: int"], returns = "int", do = "if n <= 0 { return 0 }; return descend(n - 1) + 1" }
is_even = { params = ["n: int"], returns = "bool", do = "return n == 0 or is_odd(n - 1)" }
is_odd = { params = ["n: int"], returns = "bool", do = "return n != 0 and is_even(n - 1)" }
total = { params = ["xs: list<int>"], returns = "int", do = "let sum = 0; for x in xs { sum += x % 97 }; return sum" }
weigh = { params = ["xs: list<int>", "n: int"], returns = "int", do = "return total(xs) + n" }
spoil = { params = ["xs: list<int>"], returns = "int", do = "world.trail.clear(); world.trail.push(1); return total(xs)" }
nth = { params = ["xs: list<int>", "n: int"], returns = "int", do = "if len(xs) == 0 { return 0 }; return xs[n % len(xs)]" }
find = { params = ["xs: list<int>", "n: int"], returns = "int", do = "for i in 0..len(xs) { if xs[i] >= n { return i } }; return -1" }
grown = { params = ["xs: list<int>", "n: int"], returns = "list<int>", do = "if len(xs) > 8 { return [n] }; xs.push(n); return xs" }
backwards = { params = ["xs: list<int>"], returns = "list<int>", do = "let out: list<int> = []; for x in xs { out.push(xs.pop()) }; return out" }
lookup = { params = ["m: map<string, int>", "key: string"], returns = "int", do = "if key in m { return m[key] }; return 0" }
counted = { params = ["m: map<string, int>", "key: string"], returns = "map<string, int>", do = "m[key] = lookup(m, key) + 1; return m" }
clip = { params = ["text: string"], returns = "string", do = "return if len(text) > 40 { 'long' } else { text }" }
repeated = { params = ["text: string", "n: int"], returns = "string", do = "if n <= 0 { return '' }; return text + repeated(text, n - 1)" }
keep = { params = ["xs: list<int>", "text: string"], do = "world.trail = xs; xs.push(0); world.ledger[text] = len(xs)" }

[functions.ordered]
params = ["xs: list<int>"]
returns = "list<int>"
do = """
if len(xs) < 2 or len(xs) > 8 { return xs }
let most = xs[0]
for x in xs { most = max(most, x) }
xs.remove(most)
let rest = ordered(xs)
rest.push(most)
return rest
"""

[prefabs.sprite]
components = { body = {}, mind = {} }
"#;

/// Records, a table, and prefabs that use them.
const DATA: &str = include_str!("data.toml");

/// `fuel` is what an `always` or a `done` uses up, so that settling ends soon. Only trouble writes
/// `mark`, so a guard that reads it can sleep for long. `churn`, `stir` and `shake` change what
/// their callers may be reading.
const FIELDS: &str = r#"fields.a = 1
fields.b = 2
fields.mark = 0
fields.gauge = { default = 3, min = 0, max = 9 }
fields.x = 0.5
fields.heat = { default = 0.0, min = -4.0, max = 4.0 }
fields.v = { type = "vec2", default = [1, 2] }
fields.flag = false
fields.mood = { type = "moods" }
fields.rest = "50ms"
fields.pal = { type = "entity" }
fields.alarm = { type = "timer" }
fields.fuel = 5
fields.note = "hi"
fields.good = { type = "goods" }
fields.xs = { type = "list<int>", default = [3, 1, 2] }
fields.grid = { type = "list<list<int>>", default = [[1, 2], [3]] }
fields.names = { type = "list<string>", default = ["ada"] }
fields.path = { type = "list<vec2>", default = [[0, 1]] }
fields.friends = { type = "list<entity>" }
fields.stock = { type = "map<goods, int>", default = { ore = 2, fish = 1 } }
fields.tally = { type = "map<string, int>", default = { bram = 2 } }
fields.bins = { type = "map<string, list<int>>" }
fields.rule = { type = "fn(int) -> int", default = "double" }
fields.rules = { type = "list<fn(int) -> int>", default = ["double", "churn"] }
fields.bag = { type = "pack", default = { hook = "churn" } }
fields.slots = { type = "list<slot>", default = [{ n = 4 }, { ware = "pearl", bits = [] }] }
fields.held = { type = "ware", default = "pearl" }
fields.kind = { type = "prefab<body>", default = "imp" }
fields.brood = { type = "list<prefab<body>>", default = ["ghost", "nest", "thrall", "imp"] }
fields.boon = { type = "component", default = "glow" }
fields.link = { type = "entity" }
fields.marks = { type = "map<entity, int>" }
fields.wards = { type = "map<entity, slot>" }
fields.ranks = { type = "map<int, int>", default = { 3 = 1, -2 = 5 } }
fields.hoard = { type = "map<ware, list<int>>", default = { gem = [1] } }
fields.labels = { type = "map<int, string>" }
fields.kinds = { type = "map<prefab, int>" }
methods.shake = { params = ["n: int = 2"], returns = "int", do = "bag.top.n += 1; bag.top.bits = [n % 9]; bag.top.tag = '{n % 9}'; slots = slice([bag.top] + slots, 0, 4); slots[0].n -= 1; marks[self] = n % 9; return n % 5" }
methods.churn = { params = ["n: int"], returns = "int", do = "xs = grown(xs, n % 9); xs[0] += 1; grid[0] = xs; note = clip(note + '+'); tally['ada'] = n; a = (a + 1) % 97; return n % 5" }
methods.stir = { params = ["ys: list<int>", "text: string"], returns = "int", do = "xs[0] += 1; grid[0].push(1); note += '~'; names[0] = '{a}'; return total(ys) + len(text)" }
methods.sink = { params = ["n: int"], returns = "int", do = "if n <= 0 { return 0 }; let held = [n]; mark = n; return pal.body.sink(n - 1) + held[0]" }
methods.retune = "unlisten Ping; if a % 2 == 0 { listen Ping }""#;

pub(super) const DECLARATIONS: &str = "let tmp_int = $int % 50
let tmp_float = $float_leaf
let tmp_list = $list_leaf
let tmp_grid = $grid_leaf
let tmp_text = $text_leaf
let tmp_map = $map
let tmp_slot = $slot_leaf
let tmp_pack = $pack_leaf
let tmp_marks = $marks";

/// States by their paths, each with the keys that shape the chart. The first is the component.
type Chart = &'static [(&'static str, &'static str)];

const STATELESS: Chart = &[("", "")];
const FLAT: Chart = &[("", "initial = 'p'"), ("p", ""), ("q", ""), ("r", "")];
const NESTED: Chart = &[
    ("", "initial = 'p'"),
    ("p", "initial = 'q'"),
    ("p.back", "type = 'history'"),
    ("p.deep", "type = 'deep_history'"),
    ("p.q", "initial = 'r'"),
    ("p.q.r", ""),
    ("p.q.s", ""),
    ("p.end", "type = 'final'"),
    ("t", ""),
];
const PARALLEL: Chart = &[
    ("", "initial = 'both'"),
    ("both", "type = 'parallel'"),
    ("both.left", "initial = 'p'"),
    ("both.left.p", ""),
    ("both.left.end", "type = 'final'"),
    ("both.right", "initial = 'q'"),
    ("both.right.q", ""),
    ("both.right.r", ""),
    ("t", ""),
];
const TANGLED: Chart = &[
    ("", "initial = 'both'"),
    ("both", "type = 'parallel'"),
    ("both.deep", "type = 'deep_history'"),
    ("both.left", "initial = 'inner'"),
    ("both.left.back", "type = 'history'"),
    ("both.left.inner", "type = 'parallel'"),
    ("both.left.inner.p", ""),
    ("both.left.inner.q", "initial = 'r'"),
    ("both.left.inner.q.r", ""),
    ("both.left.inner.q.s", ""),
    ("both.left.end", "type = 'final'"),
    ("both.right", "initial = 'u'"),
    ("both.right.u", ""),
    ("both.right.over", "type = 'final'"),
    ("t", ""),
];

fn last_name(path: &'static str) -> &'static str {
    path.rsplit('.').next().unwrap_or(path)
}

pub(super) struct Writer {
    pub dice: Dice,
    lines: Vec<String>,
    /// How many in a hundred blocks have trouble, and how many states an `always`.
    trouble: usize,
    always: usize,
    /// For each message, the component that mostly handles it. A sole handler has a faster route.
    handlers: [&'static str; MESSAGES.len()],
}

/// The text of the world for a seed. It has a statement to a line, which suits shrinking.
pub(super) fn world(seed: u64) -> String {
    let mut dice = Dice::new(seed);
    let favourites = [(); 3].map(|()| dice.production("trouble"));
    let is_favoured = |word: &&str| favourites.iter().any(|text| text.contains(word));
    let absent = FEATURES
        .iter()
        .filter(|words| dice.chance(35) && !words.iter().any(is_favoured));
    let mut banned: Vec<&str> = absent.copied().flatten().copied().collect();
    // The reference queues no commands, so most worlds do without.
    if dice.chance(90) {
        banned.push("command(");
    }
    banned.extend(behaviour::banned(seed));
    let has_behaviour = !banned.contains(&"$upheaval");
    let place = Place {
        banned,
        component: "body",
        states: Vec::new(),
        messages: &MESSAGES,
        favourites,
        // Sets of members are kept in words of 64 bits.
        crowd: match seed % 32 {
            _ if has_behaviour && seed % 64 != 39 => dice.between(5, 12),
            7 => dice.between(65, 70),
            31 => dice.between(129, 135),
            _ => dice.between(5, 40),
        },
    };
    let mut writer = Writer {
        trouble: dice.pick(&[25, 50, 90]),
        always: dice.pick(&[0, 30, 70]),
        handlers: MESSAGES.map(|_| dice.pick(&["body", "body", "mind"])),
        lines: vec![format!("seed = {seed}"), PRELUDE.to_owned()],
        dice,
    };
    writer.line(&place, DATA);
    writer.enchantments(&place);
    for component in ["body", "mind", "extra"] {
        writer.component(Place {
            component,
            ..place.clone()
        });
    }
    writer.drills(&Place {
        component: "clerk",
        ..place.without(TELEGRAM)
    });
    writer.entities(&place.without(TELEGRAM).without(LOCALS));
    writer.lines.join("\n") + "\n"
}

impl Writer {
    pub fn line(&mut self, place: &Place, text: &str) {
        self.lines.push(place.expand(text, &mut self.dice));
    }

    pub fn maybe(&mut self, percent: usize, place: &Place, text: &str) {
        if self.dice.chance(percent) {
            self.line(place, text);
        }
    }

    fn block(&mut self, key: &str, place: &Place, first: &str) {
        self.line(place, &format!("{key} = \"\"\"{first}"));
        let bare = place.without(LOCALS);
        let has_locals = self.dice.chance(50);
        if has_locals {
            self.line(&bare, DECLARATIONS);
        }
        let place = if has_locals { place } else { &bare };
        for _ in 0..self.dice.between(1, 3) {
            self.maybe(self.trouble / 2, place, "if $rarely { $trouble }");
            self.line(place, "$statement");
        }
        self.maybe(self.trouble, place, "if $rarely { $trouble; $change }");
        self.line(place, "\"\"\"");
    }

    fn component(&mut self, mut place: Place) {
        let charts = [
            STATELESS, STATELESS, FLAT, FLAT, FLAT, NESTED, PARALLEL, TANGLED,
        ];
        let chart = self.dice.pick(&charts);
        let real = chart[1..]
            .iter()
            .filter(|state| !state.1.contains("history"));
        place.states = real.map(|state| last_name(state.0)).collect();
        let targets: Vec<&str> = chart[1..].iter().map(|state| last_name(state.0)).collect();
        for &(path, keys) in chart {
            let names = path.split('.').filter(|name| !name.is_empty());
            let below: String = names.map(|name| format!(".states.{name}")).collect();
            let table = format!("components.{}{below}", place.component);
            self.line(&place, &format!("\n[{table}]\n{keys}"));
            if path.is_empty() {
                self.members(&place.without(TELEGRAM).without(LOCALS));
            }
            if !keys.contains("history") {
                self.influence(&place, path.is_empty());
            }
            if !keys.contains("history") && !keys.contains("final") {
                self.actions(&place.without(TELEGRAM), path.is_empty());
                if keys.is_empty() && self.script(&place) {
                    self.endings(&table, &place, &targets);
                }
                self.handlers(&table, &place, &targets);
            }
            let can_finish = match path {
                "p" => chart == NESTED,
                "both" => chart == TANGLED,
                _ => path == "both.left",
            };
            if can_finish {
                self.line(&place, &format!("[[{table}.done]]\nif = 'fuel > 0'"));
                self.line(&place, "to = 't'\ndo = 'fuel -= 1'");
            }
            // Pushes the real states out of the first word of active states.
            if path.is_empty() && chart.len() > 1 && self.dice.chance(10) {
                let spares = (0..62).map(|number| format!("[{table}.states.spare{number}]"));
                self.lines.extend(spares);
            }
        }
    }

    /// What a component has beside its states.
    fn members(&mut self, place: &Place) {
        self.line(place, FIELDS);
        self.followers(place);
        let is_body = place.component == "body";
        if !is_body {
            self.line(place, "requires = 'body'");
        }
        self.maybe(80, place, "listens = ['Ping', 'Pong', 'Tap']");
        let simple = place.without(&["peek(", "nudge("]);
        self.line(
            &simple.without(DRAWS).without(EFFECTS).without(&["$other", "pal"]),
            "methods.peek = { params = ['n: int'], returns = 'int', do = \"return (n + $int) % 61\" }",
        );
        self.line(
            &simple,
            "methods.nudge = { params = ['n: int'], do = \"a = (a + n) % 97; $change\" }",
        );
        match place.states.is_empty() {
            true => self.line(place, "methods.jump = 'b += 1'"),
            false => self.line(place, "methods.jump = 'goto $state'"),
        }
        self.line(place, "on_attach = \"\"\"");
        self.line(place, "a = (index(self) * $digit + $digit) % 97");
        self.line(place, "x = index(self) / $digit % 7");
        self.line(&place.without(&["pal"]), "pal = $near");
        if !place.states.is_empty() {
            self.maybe(70, place, "if index(self) % 3 == 1 { goto $state }");
        }
        if is_body {
            self.maybe(60, place, "if index(self) % $digit == 0 { attach extra }");
            self.maybe(40, place, "if index(self) % $digit == 0 { attach mind }");
        }
        self.line(place, "\"\"\"");
        self.maybe(20, place, "on_detach = \"$near.body.a += 1\"");
        self.maybe(20, place, "on_create = 'xs.push(random(0, 9))'");
        self.maybe(
            30,
            &place.without(SPAWNS),
            "on_destroy = \"$change; $trouble\"",
        );
        if !is_body {
            let greeting = "provides.Pong = { if = 'a % 4 == 0', do = 'b += index(listener)' }";
            self.maybe(15, place, greeting);
        }
    }

    fn actions(&mut self, place: &Place, is_component: bool) {
        for (key, percent) in [("update", 55), ("update_after", 20)] {
            if self.dice.chance(percent) {
                self.block(key, place, "");
            }
        }
        for key in ["enter", "exit"] {
            if !is_component && self.dice.chance(25) {
                self.block(
                    key,
                    &place.without(SENDS).without(MOVES).without(SPAWNS),
                    "",
                );
            }
        }
    }

    fn handlers(&mut self, table: &str, place: &Place, targets: &[&str]) {
        for (rank, message) in MESSAGES.iter().enumerate() {
            let mut place = place.without(&["forward("]);
            place.messages = &MESSAGES[rank + 1..];
            if *message != "Pong" {
                place.banned.extend(CARGO);
            }
            let percent = match (self.handlers[rank] == place.component, targets) {
                (false, _) => 2,
                (true, []) => 95,
                (true, _) => 45,
            };
            let is_scored = place.has_behaviour() && self.dice.chance(25);
            for (key, percent) in [
                ("on", percent),
                ("on", percent / 2),
                ("on_receipt", percent / 5),
            ] {
                if self.dice.chance(percent) {
                    let header = format!("[[{table}.{key}.{message}]]");
                    match key {
                        "on" => {
                            self.handler(&header, &place, targets);
                            self.maybe(10, &place, "consume = true");
                            if is_scored {
                                self.score(&place);
                            }
                        }
                        _ => self.handler(&header, &place.without(SENDS), targets),
                    }
                }
            }
        }
        let place = place.without(TELEGRAM);
        for timer in ["after.250ms", "every.300ms", "after.'rest + 100ms'"] {
            if self.dice.chance(7) {
                self.handler(&format!("[[{table}.{timer}]]"), &place, targets);
            }
        }
        self.choices(table, &place, targets);
        for percent in [self.always, self.always / 3] {
            if !targets.is_empty() && self.dice.chance(percent) {
                self.always(table, &place, targets);
            }
        }
    }

    pub fn handler(&mut self, header: &str, place: &Place, targets: &[&str]) {
        self.line(place, header);
        let guard = place.without(LOCALS).without(EFFECTS);
        if !targets.is_empty() && self.dice.chance(25) {
            self.maybe(85, &guard, "if = \"$seldom\"");
            self.target(targets);
        } else {
            self.maybe(50, &guard, "if = \"$bool\"");
        }
        self.block("do", place, "");
    }

    pub fn target(&mut self, targets: &[&str]) {
        let target = match self.dice.chance(8) {
            true => "previous",
            false => self.dice.pick(targets),
        };
        self.lines.push(format!("to = '{target}'"));
        if self.dice.chance(10) {
            self.lines.push("reenter = true".to_owned());
        }
    }

    fn always(&mut self, table: &str, place: &Place, targets: &[&str]) {
        let mut guard = place.without(LOCALS).without(DRAWS).without(EFFECTS);
        if self.dice.chance(65) {
            guard.banned.extend(OUTSIDE);
        }
        self.line(place, &format!("[[{table}.always]]"));
        self.line(&guard, "if = \"fuel > 0 and $seldom\"");
        self.target(targets);
        let first = match self.dice.chance(35) {
            true => "fuel -= 1; a += 1; $near.body.a += 1",
            false => "fuel -= 1; a += 1",
        };
        let mut place = place.without(SPAWNS);
        place.messages = &MESSAGES[2..];
        self.block("do", &place, first);
    }

    /// One entity with dense code on collections. Each region has a block, so a fault stops little.
    fn drills(&mut self, place: &Place) {
        let mut place = place.without(&["return"]);
        let wanted = [
            "$edit",
            "$reshape",
            "$count",
            "$repetition",
            "$effect",
            "for ",
            "while ",
        ];
        place.banned.retain(|word| !wanted.contains(word));
        self.line(&place, "\n[entities.clerk]\ncomponents.clerk = {}");
        self.line(&place, "[components.clerk]\ntype = 'parallel'");
        self.members(&place.without(LOCALS));
        let drills = if place.has_behaviour() {
            FEWER_DRILLS
        } else {
            DRILLS
        };
        for region in 0..drills {
            self.line(&place, &format!("states.drill{region}.update = \"\"\""));
            self.line(&place.without(LOCALS), DECLARATIONS);
            self.line(&place, "$drill\n$drill\n$drill\n$drill");
            self.line(
                &place,
                "print('{a} {b} {tmp_list} {tmp_grid} {tmp_text} {tmp_map}')",
            );
            self.line(&place, "print('{tmp_slot} {tmp_pack} {tmp_marks}')");
            self.line(&place, "\"\"\"");
        }
    }

    fn entities(&mut self, place: &Place) {
        self.line(place, "\n[components.director]\nrequires = 'body'");
        self.line(place, FIELDS);
        self.followers(place);
        self.line(place, "on_receipt.Ping = 'b += 1'\nupdate = \"\"\"");
        let calm = place.without(&["peek(", "pal", "$other"]);
        for _ in 0..self.dice.between(1, 3) {
            self.line(&calm, "$direction");
        }
        if place.has_behaviour() {
            self.line(&calm, "broadcast Ping(n: frame)\n$decree");
        }
        self.line(place, "\"\"\"\n[entities.boss]\ncomponents.director = {}");
        self.maybe(30, place, "order = -1");
        if place.allows("$intermission") {
            self.line(place, "own_clock = true");
        }

        self.line(
            place,
            "[entities.crowd]\ncount = $size\ncomponents.body.b = 2",
        );
        self.maybe(60, place, "components.mind = {}");
        self.maybe(70, place, "observes = 'boss'");
        self.maybe(20, place, "children.pet.components.body = {}");
        if place.has_behaviour() {
            self.maybe(25, place, "children.ring.extends = 'amulet'");
        }
        if place.allows("$intermission") {
            self.maybe(15, place, "own_clock = true");
        }
        self.maybe(30, place, "extends = 'ghost'");
        self.maybe(30, place, "components.body.link = '../clerk'");
        self.maybe(60, place, "[entities.roost]\nextends = 'nest'");
        if self.dice.chance(40) {
            self.line(
                place,
                "[entities.band]\ncount = $digit\ncomponents.extra = {}",
            );
            self.maybe(30, place, "order = 1");
            self.maybe(50, place, "observes = ['boss', 'crowd[$member]']");
        }
    }
}
