//! What each edit does, and what is said when it cannot.

use super::loading::{errors, printed};

const GAME: &str = r#"
world = "shore"
allow = ["unused-prefab", "unused-component", "unreachable-state", "unhandled-message", "unsent-message"]
enums.side = ["wardens", { name = "drowned", doc = "Once wardens." }]
records.stats.fields = { might = 1, wits = 1, tags = { type = "list<string>" } }
constants.base = 10
constants.names = { type = "list<string>", default = ["ann", "bo"] }
globals.prices = { type = "map<string, int>", default = { rope = 1, net = 2 } }
globals.hero = { type = "stats" }
messages = { Hit.fields.amount = 0, Tide = {} }
functions.say = { params = ["what: string"], do = "print(what)" }
schedules = [{ call = "say", args = ["one"], after = "1s" }, { call = "say", args = ["two"], after = "2s" }]
components.banner = {}
components.pole = {}
components.flag.requires = "pole"

[tables.loot]
fields = { price = 1, parts = { type = "list<string>" } }
rows.bone = { price = 2, parts = ["rib"] }
rows.skull = { extends = "bone", price = 5 }
rows.dust = {}

[components.beast]
on_attach = "let n = 1; if hp > 90 { return }"
on.Hit = [{ if = "msg.amount > 50", do = "print('ouch')" }, "print('hit')"]
methods.heal = { params = ["n: int"], do = "hp += n" }
initial = "march"
states.march = { after."0.5s" = "print('half')", states.left = {} }

[components.beast.fields]
hp = { default = 10, max = 99 }
pace = 1.5
call = "crab"
drops = { type = "list<string>", default = ["sand"] }
bags = { type = "map<string, list<int>>" }
stats = { type = "stats" }

[prefabs]
crab.components = { beast = { hp = 30, drops = ["bone"], bags.a = [1, 2], stats.might = 5 }, banner = {} }
crab.children.claw = { components.beast.hp = 3 }
old = { extends = "crab", components.beast.hp = 55 }
inky = { extends = "crab", add.components.beast.drops = ["ink"] }
herald = { components.banner = {}, listens = "Tide" }

[entities]
a.extends = "crab"
b.extends = "old"
c.extends = "inky"
d.extends = ["herald", "crab"]
"#;

/// What some actions print at the start, once a mod has been applied.
fn probe(edits: &str, actions: &str) -> String {
    let probe = format!(
        "mod = 'probe'\nentities.z.components.z = {{}}\ncomponents.z.after.0s = \"{actions}\""
    );
    let lines = printed(GAME, &[&format!("mod = 'm'\n{edits}"), &probe], 1);
    lines.join("|")
}

fn assert_values(cases: &[(&str, &str, &str)]) {
    for (edits, text, expected) in cases {
        assert_eq!(
            probe(edits, &format!("print('{text}')")),
            *expected,
            "{edits}"
        );
    }
}

#[test]
fn short_and_long_forms_are_one_thing() {
    assert_values(&[
        (
            "change.components.beast.fields.pace = 2",
            "{@a.beast.pace}",
            "2.0",
        ),
        (
            "change.components.beast.fields.call = '2s'",
            "{len(@a.beast.call)}",
            "2",
        ),
        (
            "change.components.beast.fields.pace.max = 1.0\nchange.components.beast.fields.pace.default = 1",
            "{@a.beast.pace}",
            "1.0",
        ),
        (
            "change.components.beast.fields.call = { type = 'int', default = 4 }",
            "{@a.beast.call + 1}",
            "5",
        ),
        ("change.constants.base = '= len(names) * 3'", "{base}", "6"),
        ("remove.constants.base = 'default'", "{base}", "0"),
        (
            "add.enums.side = 'smugglers'\nremove.enums.side = 'drowned'",
            "{values(side)}",
            "[wardens, smugglers]",
        ),
        ("change.enums.side = ['x']", "{values(side)}", "[x]"),
    ]);
    let healed = probe(
        "change.components.beast.methods.heal = 'hp += n * 2'",
        "@a.beast.heal(2); print(@a.beast.hp)",
    );
    assert_eq!(healed, "34");
}

#[test]
fn a_default_is_edited_by_its_type() {
    assert_values(&[
        (
            "add.constants.names = ['cy']\nremove.constants.names = ['ann']",
            "{names}",
            "[bo, cy]",
        ),
        (
            "change.globals.prices.default.net = 7\nadd.globals.prices.default.oar = 3\nremove.globals.prices = ['rope']",
            "{world.prices}",
            "{net: 7, oar: 3}",
        ),
        (
            "change.globals.hero.default.wits = 4\nadd.globals.hero.default.tags = ['x']",
            "{world.hero}",
            "stats(might: 1, wits: 4, tags: [x])",
        ),
    ]);
}

#[test]
fn an_edit_of_a_prefab_reaches_what_inherits_from_it() {
    let drops = "{@a.beast.drops} {@c.beast.drops}";
    assert_values(&[
        (
            "change.prefabs.crab.components.beast.hp = 45",
            "{@a.beast.hp} {@b.beast.hp}",
            "45 55",
        ),
        (
            "add.prefabs.crab.components.beast.drops = ['amber']",
            drops,
            "[bone, amber] [bone, amber, ink]",
        ),
        (
            "change.prefabs.inky.components.beast.drops = ['x']",
            drops,
            "[bone] [x]",
        ),
        (
            "remove.prefabs.inky.components.beast.drops = ['bone', 'ink']",
            drops,
            "[bone] []",
        ),
        (
            "remove.prefabs.crab.components.beast = ['drops']",
            drops,
            "[sand] [sand, ink]",
        ),
        (
            "remove.prefabs.old.components.beast = 'hp'",
            "{@b.beast.hp}",
            "30",
        ),
        (
            "change.entities.a.components.beast.stats.wits = 2",
            "{@a.beast.stats}",
            "stats(might: 5, wits: 2, tags: [])",
        ),
        (
            "add.prefabs.old.components.beast = { pace = 3, stats.wits = 2, bags.b = [3] }",
            "{@b.beast.pace} {@b.beast.stats.wits} {@b.beast.bags}",
            "3.0 2 {a: [1, 2], b: [3]}",
        ),
        (
            "remove.prefabs.old.components.beast.bags.a = [1]",
            "{@b.beast.bags}",
            "{a: [2]}",
        ),
        ("add.entities.a.extends = 'old'", "{@a.beast.hp}", "55"),
    ]);
}

#[test]
fn components_and_children_come_and_go_as_if_by_hand() {
    let banners = "{@a has banner} {@b has banner} {@d has banner}";
    assert_values(&[
        (
            "remove.prefabs.old.components = ['banner']",
            banners,
            "true false true",
        ),
        // `d` has one from `herald` too.
        (
            "remove.prefabs.crab.components = ['banner']",
            banners,
            "false false true",
        ),
        (
            "add.prefabs.crab.components.flag = {}",
            "{@b has pole}",
            "true",
        ),
        (
            "remove.prefabs.old.components = 'beast'\nadd.prefabs.old.components.beast.drops = ['x']",
            "{@b.beast.hp} {@b.beast.drops}",
            "10 [x]",
        ),
        (
            "change.prefabs.old.children.claw = { count = 2, components.beast.hp = 4 }",
            "{children(@b)} {@b/claw[1].beast.hp}",
            "[b/claw[0], b/claw[1]] 4",
        ),
        (
            "remove.prefabs.old.children = ['claw']",
            "{children(@a)} {children(@b)}",
            "[a/claw] []",
        ),
        (
            "remove.prefabs.crab.children = ['claw']\nadd.prefabs.crab.children.leg = {}",
            "{children(@b)}",
            "[b/leg]",
        ),
        (
            "remove.prefabs.old.children = ['claw']\nadd.prefabs.old.children.claw = {}",
            "{@b/claw has beast}",
            "false",
        ),
    ]);
}

#[test]
fn rows_are_edited_before_they_are_merged() {
    let cells = |edits| {
        probe(
            edits,
            "for it in values(loot) { print('{it} {it.price} {it.parts}') }",
        )
    };
    assert_eq!(
        cells("add.tables.loot.rows.bone.parts = ['hip']\nadd.tables.loot.rows.dust.price = 9"),
        "bone 2 [rib, hip]|skull 5 [rib, hip]|dust 9 []"
    );
    assert_eq!(
        cells("change.tables.loot.rows.bone.price = 3\nremove.tables.loot.rows.skull = ['price']"),
        "bone 3 [rib]|skull 3 [rib]|dust 1 []"
    );
    assert_eq!(
        cells(
            "tables.loot.rows.fin = {}\nremove.tables.loot.rows = ['dust', 'skull']\nchange.tables.loot.fields.price = 4\nadd.tables.loot.rows.eye.price = 8"
        ),
        "bone 2 [rib]|fin 4 []|eye 8 []"
    );
}

#[test]
fn handlers_go_in_front_and_actions_come_after() {
    let blows = "send Hit(amount: 1) to @a; send Hit(amount: 20) to @a; send Hit(amount: 60) to @a";
    let hit = |edits| probe(edits, blows);
    assert_eq!(
        hit("add.components.beast.on.Hit = { if = 'msg.amount > 9', do = 'print(0)' }"),
        "hit|0|0"
    );
    assert_eq!(hit("change.components.beast.on.Hit = 'print(1)'"), "1|1|1");
    assert_eq!(
        hit("remove.components.beast.on.Hit = [{ if = 'msg.amount > 50' }]"),
        "hit|hit|hit"
    );
    assert_eq!(hit("remove.components.beast.on = 'Hit'"), "");

    let own_block = "change.entities.a.components.beast.hp = 99\nadd.components.beast.on_attach = 'let n = hp; if n > 90 { print(n) }'";
    assert_eq!(probe(own_block, ""), "99");
}

#[test]
fn timers_and_schedules_match_by_value() {
    let run = |edits| {
        let text = format!(
            "mod = 'm'\nremove.entities = ['b', 'c', 'd']\nremove.prefabs.crab.children = 'claw'\n{edits}"
        );
        printed(GAME, &[&text], 200).join("|")
    };
    assert_eq!(
        run("change.components.beast.states.march.after.500ms = 'print(5)'"),
        "5|one|two"
    );
    assert_eq!(
        run("remove.components.beast.states.march.after = ['30 frames']"),
        "one|two"
    );
    assert_eq!(run("remove.schedules = [{ after = '1000ms' }]"), "half|two");
    assert_eq!(
        run("add.schedules = [{ call = 'say', args = ['three'], after = '2s' }]"),
        "half|one|two|three"
    );
    assert_eq!(run("change.schedules = []"), "half");
}

#[test]
fn subscriptions_are_edited_with_those_that_are_inherited() {
    let heard = |edits| {
        probe(
            &format!("add.components.beast.on.Tide = 'print(self)'\n{edits}"),
            "broadcast Tide",
        )
    };
    assert_eq!(heard("add.prefabs.old.listens = 'Tide'"), "b|d");
    assert_eq!(heard("remove.entities.d.listens = 'Tide'"), "");
    assert_eq!(heard("change.entities.d.listens = []"), "");
}

#[test]
fn an_edit_that_finds_nothing_is_one_error_at_its_word() {
    let cases = [
        (
            "change.prefabs.carb.order = 1",
            "carb",
            "did you mean `crab`?",
        ),
        (
            "change.prefab.crab.order = 1",
            "prefab",
            "did you mean `prefabs`?",
        ),
        (
            "chnage.prefabs.crab.order = 1",
            "chnage",
            "did you mean `change`?",
        ),
        (
            "change.prefabs.crab.ordre = 1",
            "ordre",
            "did you mean `order`?",
        ),
        ("add.globals.luck = 1", "luck", "declared as usual"),
        (
            "change.components.beast.fields.hpp = 1",
            "hpp",
            "did you mean `hp`?",
        ),
        (
            "change.components.beast.methods.hael = ''",
            "hael",
            "did you mean `heal`?",
        ),
        (
            "change.components.beast.on.Tide = ''",
            "Tide",
            "`add` creates",
        ),
        (
            "change.components.beast.states.left.enter = ''",
            "left",
            "`states.march.states.left`",
        ),
        (
            "change.components.beast.states.march.after.1s = ''",
            "1s",
            "no timer",
        ),
        (
            "change.tables.loot.rows.boen.price = 1",
            "boen",
            "did you mean `bone`?",
        ),
        (
            "change.tables.loot.rows.bone.prize = 1",
            "prize",
            "did you mean `price`?",
        ),
        (
            "change.prefabs.herald.components.beast.hp = 1",
            "beast",
            "has no `beast`",
        ),
        (
            "change.prefabs.old.components.beast.hpp = 1",
            "hpp",
            "did you mean `hp`?",
        ),
        (
            "change.prefabs.old.children.clew.order = 1",
            "clew",
            "did you mean `claw`?",
        ),
        (
            "change.prefabs.old.children.clew.components.beast.hp = 1",
            "clew",
            "did you mean `claw`?",
        ),
        (
            "change.prefabs.old.components.beast.bags.b = []",
            "b",
            "not in the map",
        ),
        (
            "change.globals.prices.default.ropes = 1",
            "ropes",
            "did you mean `rope`?",
        ),
        (
            "remove.prefabs.old.components.beast.drops = ['boen']",
            "'boen'",
            "did you mean `bone`?",
        ),
        (
            "remove.prefabs.herald.components = ['pole']",
            "'pole'",
            "has no `pole`",
        ),
        (
            "remove.prefabs.old.children = ['clew']",
            "'clew'",
            "did you mean `claw`?",
        ),
        (
            "remove.prefabs.inky.components.beast = ['hp']",
            "'hp'",
            "no value of its own",
        ),
        (
            "remove.tables.loot.rows.dust = ['price']",
            "'price'",
            "no value of its own",
        ),
        (
            "remove.enums.side = ['drownd']",
            "'drownd'",
            "did you mean `drowned`?",
        ),
        ("remove.components.beast = ['updat']", "'updat'", "no key"),
        (
            "remove.schedules = [{ call = 'shout' }]",
            "{ call = 'shout' }",
            "nothing in `schedules`",
        ),
        (
            "remove.prefabs.crab = {}",
            "crab",
            "list \"crab\" at `remove.prefabs`",
        ),
        (
            "remove.prefabs.crab = true",
            "true",
            "names nothing to remove",
        ),
        (
            "remove.components.beast.on_attach = 'x'",
            "on_attach",
            "names nothing to remove",
        ),
        ("change.prefabs = ['crab']", "['crab']", "must be a table"),
        ("change.seed = 1", "seed", "cannot change `seed`"),
        ("tick_rate = 1", "tick_rate", "a mod cannot have"),
        (
            "[change]\nneeds = 'x'",
            "needs",
            "above the first `[header]`",
        ),
        (
            "change.components.beast.fields.pace = 'fast'",
            "'fast'",
            "float",
        ),
        ("change.constants.base = 2.5", "2.5", "int"),
    ];
    for (edits, word, said) in cases {
        assert_one_error(edits, word, said);
    }
}

#[test]
fn add_never_replaces() {
    let cases = [
        (
            "add.components.beast.fields.hp = 1",
            "hp",
            "already written",
        ),
        (
            "add.components.beast.methods.heal = ''",
            "heal",
            "already written",
        ),
        (
            "add.prefabs.crab.components.beast.hp = 1",
            "1",
            "already written",
        ),
        (
            "add.prefabs.inky.components.beast.hp = 1",
            "1",
            "already written",
        ),
        (
            "add.prefabs.crab.components.beast.stats.might = 1",
            "1",
            "already written",
        ),
        (
            "add.prefabs.crab.components.beast.bags.a = [1]",
            "a",
            "already has the key",
        ),
        (
            "add.tables.loot.rows.bone.price = 1",
            "1",
            "already written",
        ),
        (
            "add.globals.prices.default.net = 1",
            "net",
            "already has the key",
        ),
        (
            "add.enums.side = ['wardens']",
            "'wardens'",
            "use `change` or `add`",
        ),
        (
            "components.banner = {}\nremove.components = 'banner'",
            "banner",
            "use `change` or `add`",
        ),
        ("records.side.fields.x = 1", "side", "use `change` or `add`"),
        (
            "tables.loot.rows.bone = {}",
            "bone",
            "use `change` or `add`",
        ),
    ];
    for (edits, word, said) in cases {
        assert_one_error(edits, word, said);
    }
}

fn assert_one_error(edits: &str, word: &str, said: &str) {
    let text = format!("mod = 'm'\n{edits}");
    let found = errors(GAME, &[&text]);
    let [error] = &found[..] else {
        panic!("{edits}\n{found}");
    };
    let place = error.location();
    let line = text.lines().nth(place.line() - 1).unwrap();
    assert_eq!(place.mod_name(), Some("m"), "{found}");
    assert_eq!(
        &line[place.column() - 1..place.end_column() - 1],
        word,
        "{found}"
    );
    assert!(error.short().contains(said), "{found}");
    assert_eq!(found.mods_at_fault(), ["m"]);
}
