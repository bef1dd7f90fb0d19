//! The content hash follows the rules, and nothing else.

use std::collections::BTreeMap;

use worldloom::{Files, World};

use crate::support::{files_under, repository, world};

const WORLD: &str = r#"
world = "keep"
tick_rate = 50
seed = 3
schedules = [{ call = "toll", args = [2], after = "1s", every = "2s" }]
telegrams = [{ message = "Hit", to = "gate", from = "wolf[0]", data.amount = 4, after = "3s" }]
commands = ["world set gold 7"]
enums.season = ["wet", "dry"]
enums.side = ["left", "right"]
records.stack.fields = { item = { type = "item" }, n = 1 }
constants.reach = 1.5
constants.spare = 8
globals.gold = { default = 5, on_set = "print(world.gold)" }
globals.now = { type = "season", default = "wet" }
messages.Hit.fields = { amount = 1, loud = false }
messages.Bell = {}
functions.toll = { params = ["n: int = 1"], do = "let twice = n * 2; print(min(twice, 9))" }
functions.ring = { params = ["n: int = 2"], do = "toll(); broadcast Bell" }
functions.roll = { host = true, returns = "int" }

[tables.item]
fields = { price = 1, tag = "" }
rows.coin = {}
rows.pearl = { extends = "coin", price = 40 }

[components.health]
fields.hp = 10
fields.cap = { default = 20, min = 0, max = 99 }
fields.left = { type = "int", formula = "cap - hp" }
fields.bag = { type = "list<stack>" }
fields.marks = { type = "map<string, int>", default = { a = 1, b = 2 } }
fields.pal = { type = "entity" }
fields.spot = { type = "vec2", default = [1, 2] }
methods.heal = "hp += 1"
listens = ["Bell"]
on.Hit = [{ if = "msg.amount > 3", to = "hurt" }, { do = "heal()" }]
on.Bell = "print('dong')"
initial = "well"
states.well.after.1s = { to = "hurt" }
states.hurt.enter = "print('{self} is hurt')"
states.hurt.modifies.health.cap = { add = 5 }
states.hurt.scales_time = { self = 0.5 }
states.hurt.script = "let n = hp; wait until hp > n; wait 2s"

[components.flag]
on_attach = "print(reach)"

[components.burning]
lasts = "5s"

[prefabs.beast]
components.health = { hp = 12, bag = [{ item = "coin", n = 5 }] }

[prefabs.post]
children = { bell = {}, rope.components.health.pal = "../bell", hook = {} }

[entities.wolf]
extends = "beast"
count = 2

[entities.gate]
extends = "post"
components.health.pal = "wolf[1]"
observes = ["wolf"]
"#;

fn hash(text: &str) -> u64 {
    world(text).content_hash()
}

fn edited(old: &str, new: &str) -> String {
    assert_eq!(WORLD.matches(old).count(), 1, "{old}");
    WORLD.replace(old, new)
}

/// With one line moved to stand before another.
fn moved(line: &str, before: &str) -> String {
    let line = WORLD.lines().find(|it| it.starts_with(line)).unwrap();
    let rest = edited(&format!("{line}\n"), "");
    assert_eq!(rest.matches(before).count(), 1, "{before}");
    rest.replace(before, &format!("{line}\n{before}"))
}

#[test]
fn every_change_to_the_rules_gives_another_hash() {
    let edits = [
        ("\"keep\"", "\"tower\""),
        ("tick_rate = 50", "tick_rate = 25"),
        ("seed = 3", "seed = 4"),
        ("args = [2]", "args = [3]"),
        ("call = \"toll\"", "call = \"ring\""),
        ("every = \"2s\"", "every = \"3s\""),
        ("from = \"wolf[0]\"", "from = \"wolf[1]\""),
        ("data.amount = 4", "data.amount = 5"),
        ("after = \"3s\"", "after = \"3s\", receipt = true"),
        ("gold 7", "gold 8"),
        ("[\"wet\", \"dry\"]", "[\"dry\", \"wet\"]"),
        ("\"right\"", "\"middle\""),
        ("\"right\"", "{ name = \"right\", was = \"starboard\" }"),
        (
            "{ item = { type = \"item\" }, n = 1 }",
            "{ n = 1, item.type = \"item\" }",
        ),
        ("reach = 1.5", "reach = 1.25"),
        ("spare = 8", "spare = 8.0"),
        ("constants.spare", "globals.spare"),
        ("print(world.gold)", "print(world.now)"),
        ("default = \"wet\"", "default = \"dry\""),
        ("loud = false", "loud = true"),
        ("Bell = {}", "Bell.host = true"),
        ("int = 1\"", "int = 2\""),
        ("n * 2", "n + 2"),
        ("min(twice", "max(twice"),
        ("min(twice", "min(n"),
        ("broadcast Bell", "broadcast Hit"),
        ("host = true", "host = true, pure = true"),
        ("price = 40", "price = 41"),
        ("rows.coin = {}", "rows.coin.tag = 'x'"),
        ("min = 0", "min = 1"),
        ("max = 99", "max = 98"),
        ("cap - hp", "hp - cap"),
        ("b = 2", "c = 2"),
        ("b = 2", "b = 3"),
        ("[1, 2]", "[2, 1]"),
        ("hp += 1", "cap += 1"),
        ("[\"Bell\"]", "[\"Hit\"]"),
        ("> 3", ">= 3"),
        ("3\", to = \"hurt\"", "3\", to = \"well\""),
        ("do = \"heal()\"", "do = \"heal()\", consume = true"),
        ("on.Bell", "on_receipt.Bell"),
        ("initial = \"well\"", "initial = \"hurt\""),
        ("after.1s", "after.2s"),
        ("after.1s", "every.1s"),
        ("hurt.enter", "hurt.exit"),
        ("hurt.enter", "hurt.update"),
        ("hurt.enter", "well.enter"),
        ("is hurt", "is  hurt"),
        ("add = 5", "percent = 5"),
        ("self = 0.5", "self = 0.25"),
        ("self = 0.5", "world = 0.5"),
        ("hp > n", "hp < n"),
        ("wait 2s", "wait 3s"),
        ("on_attach", "on_create"),
        ("on_attach", "on_detach"),
        (
            "[components.flag]",
            "[components.flag]\nrequires = 'health'",
        ),
        (
            "[components.flag]",
            "[components.flag]\nexcludes = 'burning'",
        ),
        ("\"5s\"", "\"6s\""),
        ("hp = 12", "hp = 13"),
        ("hp = 12", "cap = 12"),
        ("item = \"coin\"", "item = \"pearl\""),
        ("../bell", "../hook"),
        ("hook = {}", "hook.order = -1"),
        ("hook = {}", "hook.own_clock = true"),
        ("hook = {}", "hook.listens = 'Bell'"),
        ("hook = {}", "hook.components.flag = {}"),
        ("count = 2", "count = 3"),
        ("pal = \"wolf[1]\"", "pal = \"wolf[0]\""),
        ("[\"wolf\"]", "[\"wolf[0]\"]"),
    ];
    let mut seen = BTreeMap::from([(hash(WORLD), "nothing")]);
    for (old, new) in edits {
        assert_eq!(seen.insert(hash(&edited(old, new)), new), None, "{new}");
    }
}

#[test]
fn how_the_rules_are_written_does_not_count() {
    let test =
        "[tests.t]\nsteps = [{ do = 'toll()' }, { expect = 'world.gold == 7' }]\n[tables.item]";
    let edits = [
        (
            "seed = 3",
            "# A comment.\nseed=3\nformat = 1\nallow = ['bad-command']",
        ),
        ("[tables.item]", test),
        ("gold 7", "gold   7 # enough"),
        (
            "[\"left\", \"right\"]",
            "{ doc = 'Hands.', values = ['left', { name = 'right' }] }",
        ),
        (
            "fields.hp = 10",
            "fields.hp = { type = 'int', default = 10, doc = 'Life.' }",
        ),
        ("\"hp += 1\"", "{ do = '''\n  hp+=1 # a little\n''' }"),
        (
            "let twice = n * 2; print(min(twice",
            "let both = (n * 2)\\nprint(min(both",
        ),
        ("\"print('dong')\"", "[{ do = 'print(\"dong\")' }]"),
        ("[\"Bell\"]", "'Bell'"),
        ("after.1s", "after.1000ms"),
        ("\"5s\"", "'250 frames'"),
        (
            "let n = hp; wait until hp > n",
            "let m = hp;  wait until hp>m",
        ),
        ("a = 1, b = 2", "b = 2, a = 1"),
        ("hp = 12", "hp = '= spare + 4'"),
        ("../bell", "./../bell"),
        ("pal = \"wolf[1]\"", "pal = '@wolf[1]'"),
        ("extends = \"coin\", ", ""),
    ];
    for (old, new) in edits {
        assert_eq!(hash(&edited(old, new)), hash(WORLD), "{new}");
    }
}

#[test]
fn order_counts_only_where_a_run_could_show_it() {
    let hidden = [
        ("enums.side", "enums.season"),
        ("constants.spare", "constants.reach"),
        ("globals.now", "globals.gold"),
        ("messages.Bell", "messages.Hit"),
        ("functions.ring", "functions.toll"),
        ("fields.spot", "fields.hp"),
        ("fields.bag", "fields.hp"),
        ("on.Bell", "on.Hit"),
    ];
    for (line, before) in hidden {
        assert_eq!(hash(&moved(line, before)), hash(WORLD), "{line}");
    }
    for (line, before) in [
        ("rows.pearl", "rows.coin"),
        ("states.hurt.enter", "states.well"),
    ] {
        assert_ne!(hash(&moved(line, before)), hash(WORLD), "{line}");
    }

    let counts = |kind: &str, rest: &str| {
        let [ab, ba] = [["a", "b"], ["b", "a"]].map(|[one, other]| {
            hash(&format!(
                "{kind} = {{ {one} = {{}}, {other} = {{}} }}\n{rest}"
            ))
        });
        ab != ba
    };
    assert!(counts("components", ""));
    assert!(counts("entities", ""));
    assert!(!counts(
        "prefabs",
        "globals.p = { type = 'prefab', default = 'a' }"
    ));
    assert!(counts("prefabs", "globals.p.type = 'map<prefab, int>'"));
}

#[test]
fn formats_and_paths_do_not_count() {
    let ron = r#"(components: {"frog": (fields: {"legs": 4}, on_attach: "print(legs)")})"#;
    let files = Files::new()
        .with(
            "pond/root.toml",
            "include = ['life/*.ron']\nentities.kit.components.frog = {}",
        )
        .with("pond/life/frog.ron", ron);
    let split = World::load_from(&files, "pond/root.toml").unwrap();
    let whole = "entities.kit.components.frog = {}
        components.frog = { fields.legs = 4, on_attach = 'print(legs)' }";
    assert_eq!(split.content_hash(), hash(whole));
}

/// Written out, the value and the prefab would each have 2^25 parts or more.
#[test]
fn what_is_shared_is_read_once() {
    let text = |leaf: u32| {
        let mut text = format!("records.r0.fields.n = {leaf}\nprefabs.p0.order = 1\n");
        for (below, level) in (0..25).zip(1..) {
            text += &format!(
                "records.r{level}.fields.all = {{ type = 'list<r{below}>', default = [{{}}, {{}}, {{}}] }}
                prefabs.p{level}.children = {{ a.extends = 'p{below}', b.extends = 'p{below}' }}\n"
            );
        }
        text
    };
    assert_ne!(hash(&text(1)), hash(&text(2)));
}

#[test]
fn shipped_worlds_have_hashes_of_their_own() {
    let mut roots = files_under(&repository("worlds"));
    roots.retain(|path| path.file_stem().is_some_and(|stem| stem == "world"));
    let mut seen = BTreeMap::new();
    for root in &roots {
        let [first, second] = [(); 2].map(|()| World::load(root).unwrap().content_hash());
        assert_eq!(first, second, "{}", root.display());
        assert_eq!(seen.insert(first, root), None);
    }
    assert!(seen.len() > 1);
}

/// It may change with what a program holds, but never with the platform, the features or the build.
#[test]
fn the_hash_is_the_same_everywhere() {
    assert_eq!(hash(WORLD), 6_236_579_604_574_180_825);
}
