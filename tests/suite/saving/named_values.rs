//! Values of enums, rows, prefabs and components after an edit, and the maps that they key.

use super::{NOTHING, live};

const BAG: &str = r#"
enums.tool = ['rope', 'sword', 'key', 'junk']
[globals]
hand.type = 'tool'
bag.type = 'list<tool>'
shelves.type = 'list<list<tool>>'
counts.type = 'map<tool, int>'
slots.type = 'map<int, tool>'
[functions]
fill = """
let all = values(tool)
world.bag = slice(all, 1, 4); world.shelves = [[all[3]], all]
for i, it in all { world.counts[it] = i; world.slots[-i] = it }
"""
"#;
const ALL: &str = "world get bag; world get shelves; world get counts; world get slots";

#[test]
fn a_removed_value_takes_only_its_elements_and_entries() {
    let mut live = live(BAG);
    live.ask("world fill");
    let lost = ["bag", "shelves", "counts", "slots"]
        .map(|it| format!("lost: `junk` in `world.{it}`, which is no longer declared"));
    assert_eq!(live.edit(&[(", 'junk'", "")]), lost);
    assert_eq!(
        live.ask(ALL),
        "[sword, key]; [[], [rope, sword, key]]; {rope: 0, sword: 1, key: 2}; {-2: key, -1: sword, 0: rope}"
    );
}

#[test]
fn was_carries_an_enum_and_a_value() {
    let mut live = live(BAG);
    live.ask("world set bag [junk, key]");
    let changes = live.edit(&[
        ("tool", "gear"),
        ("['rope',", "{ was = 'tool', values = ['rope',"),
        ("'junk']", "{ name = 'scrap', was = 'junk' }] }"),
    ]);
    assert_eq!(
        changes,
        [
            "changed: the type `tool` is now called `gear`",
            "changed: `junk` in `world.bag` is now called `scrap`"
        ]
    );
    assert_eq!(live.ask("world get bag"), "[scrap, key]");
}

#[test]
fn was_merges_values_and_the_heirs_own_entry_stays() {
    let mut live = live(BAG);
    live.ask("world fill");
    let changes = live.edit(&[("'key', 'junk'", "{ name = 'key', was = 'junk' }")]);
    let losses: Vec<&String> = changes.iter().filter(|it| it.starts_with("lost")).collect();
    assert_eq!(
        losses,
        ["lost: the entry for `junk` in `world.counts`, which already has one for `key`"]
    );
    assert_eq!(
        live.ask("world get bag; world get counts"),
        "[sword, key, key]; {rope: 0, sword: 1, key: 2}"
    );
}

#[test]
fn a_field_without_a_default_keeps_its_value_when_another_comes_first() {
    let mut live = live(
        "enums.tool = ['rope', 'sword']
         records.slot.fields = { tool.type = 'tool', n = 1 }
         globals.hand.type = 'tool'
         entities.e.components.c.slots = [{ n = 2 }]
         [components.c.fields]
         hand.type = 'tool'
         slot.type = 'slot'
         slots.type = 'list<slot>'",
    );
    assert_eq!(live.edit(&[("['rope'", "['net', 'rope'")]), NOTHING);
    assert_eq!(
        live.ask("world get hand; e get hand; e get slot; e get slots"),
        "rope; rope; slot(tool: rope, n: 1); [slot(tool: rope, n: 2)]"
    );
}

#[test]
fn a_written_first_value_is_still_taken_from_the_files() {
    let mut live = live(
        "enums.tool = ['rope', 'sword']
         records.slot.fields.tool.type = 'tool'
         components.c.fields = { hand.type = 'tool', slot.type = 'slot' }
         entities.e.components.c = { hand = \"sword\", slot.tool = \"sword\" }",
    );
    assert_eq!(live.edit(&[("\"sword\"", "\"rope\"")]).len(), 2);
    assert_eq!(live.ask("e get hand; e get slot"), "rope; slot(tool: rope)");
}

const ARMOURY: &str = r#"
globals = { gun.type = 'weapon', spare.type = 'weapon', ammo.type = 'map<weapon, int>' }
functions.fire = "print(world.gun.damage)"
[tables.weapon]
fields.damage = 1
rows.sabre.damage = 5
rows.bow = {}
"#;

#[test]
fn a_row_is_saved_by_name_so_an_edited_cell_reaches_its_holders() {
    let mut live = live(ARMOURY);
    live.ask("world set gun sabre");
    let edits = [(
        "rows.sabre.damage = 5",
        "rows.club = {}\nrows.sabre.damage = 9",
    )];
    assert_eq!(live.edit(&edits), NOTHING);
    assert_eq!(live.ask("world fire; world get spare"), "none");
    assert_eq!(live.run(0), ["9"]);
}

#[test]
fn a_row_can_be_merged_or_lost() {
    let mut live = live(ARMOURY);
    live.ask("world set gun sabre; world set spare bow");
    assert_eq!(
        live.edit(&[(
            "rows.sabre.damage = 5\nrows.bow = {}",
            "rows.bow.was = 'sabre'"
        )]),
        ["changed: `sabre` in `world.gun` is now called `bow`"]
    );
    assert_eq!(live.ask("world get gun; world get spare"), "bow; bow");
    live.ask("world set spare none");
    assert_eq!(
        live.edit(&[("rows.bow", "rows.sling")]),
        ["lost: the value of `world.gun`, which does not fit the type `weapon`"]
    );
    assert_eq!(live.ask("world get gun"), "none");
}

const WAVES: &str = r#"
components = { health = {}, wings = {}, wet = {}, cold = {} }
[prefabs]
crab.components.health = {}
gull.components = { health = {}, wings = {} }
none.components = { health = {}, wings = {} }
[globals]
wave.type = 'list<prefab<health>>'
kills.type = 'map<prefab, int>'
curses.type = 'list<component>'
"#;

#[test]
fn a_prefab_that_no_longer_meets_a_demand_is_lost_alone() {
    let mut live = live(WAVES);
    live.ask("world set wave [crab, gull, crab]");
    assert_eq!(
        live.edit(&[("prefab<health>", "prefab<health, wings>")]),
        ["lost: `crab` in `world.wave`, which no longer fits its type"]
    );
    assert_eq!(live.edit(&[("prefab<health, wings>", "prefab")]), NOTHING);
    assert_eq!(live.ask("world get wave"), "[gull]");
}

#[test]
fn prefabs_and_components_as_values_follow_was() {
    let mut live = live(&format!(
        "functions.kill = \"world.kills[world.wave[0]] = 2\"{WAVES}"
    ));
    live.ask("world set wave [crab]; world kill; world set curses [wet, cold]");
    let changes = live.edit(&[
        ("crab.", "lobster.was = 'crab'\nlobster."),
        ("wet = {}", "damp.was = 'wet'"),
        (
            "cold = {}",
            "cold.fields.n = { type = 'int', required = true }",
        ),
    ]);
    assert_eq!(
        changes,
        [
            "changed: `crab` in `world.wave` is now called `lobster`",
            "changed: `crab` in `world.kills` is now called `lobster`",
            "changed: `wet` in `world.curses` is now called `damp`",
            "lost: `cold` in `world.curses`, which no longer fits its type"
        ]
    );
    assert_eq!(
        live.ask("world get wave; world get kills; world get curses"),
        "[lobster]; {lobster: 2}; [damp]"
    );
}

#[test]
fn a_map_keyed_by_entities_keeps_their_order_and_loses_those_that_go() {
    let mut live = live(
        "globals.owed.type = 'map<entity, int>'
         globals.given = { type = 'map<entity, int>', default = { a = 1, b = 2, c = 3 } }
         prefabs.p = {}
         entities = { a = {}, b = {}, c = {} }
         functions.owe = '''
         despawn @c
         let young = spawn p
         world.owed[young] = 1; world.owed[@b] = 2; world.owed[@a] = 3'''",
    );
    live.ask("world owe");
    assert_eq!(live.edit(&[("a = {}, b = {}", "b = {}, a = {}")]), NOTHING);
    assert_eq!(live.ask("world get owed"), "{a: 3, b: 2, p#1: 1}");
    assert_eq!(
        live.edit(&[
            ("prefabs.p", "prefabs.q"),
            ("spawn p", "spawn q"),
            ("a = 1", "a = 7")
        ]),
        [
            "lost: an entity whose prefab `p` is no longer declared (`p#1`)",
            "changed: `world.given` takes its new value from the files"
        ]
    );
    assert_eq!(
        live.ask("world get owed; world get given"),
        "{a: 3, b: 2}; {a: 7, b: 2}"
    );
}

#[test]
fn a_removed_function_takes_only_its_element() {
    let mut live = live(
        "globals.hooks.type = 'list<fn()>'
         functions = { a = 'print(1)', b = 'print(2)' }",
    );
    live.ask("world set hooks [a, b]");
    assert_eq!(
        live.edit(&[("a = 'print(1)', ", "")]),
        ["lost: `a` in `world.hooks`, which is no longer declared"]
    );
    assert_eq!(live.ask("world get hooks"), "[b]");
}

#[test]
fn what_is_pending_loses_only_the_element_and_gains_default_arguments() {
    let mut live = live(
        "enums.tool = ['key', 'junk']
         messages.Give.fields.all.type = 'list<tool>'
         components.c.on.Give = 'print(msg.all)'
         entities.e.components.c = {}
         functions.show = { params = ['all: list<tool>'], do = 'print(all)' }
         functions.go = 'send Give(all: values(tool)) to @e after 1s; schedule show(values(tool)) after 2s'",
    );
    live.ask("world go");
    let changes = live.edit(&[
        (", 'junk'", ""),
        (
            "'], do = 'print(all)",
            "', 'n: int = 4'], do = 'print(all); print(n)",
        ),
    ]);
    assert_eq!(
        changes,
        [
            "lost: `junk` in a pending `Give`, which is no longer declared",
            "lost: `junk` in a pending call of `show`, which is no longer declared"
        ]
    );
    assert_eq!(live.run(2), ["[key]", "[key]", "4"]);
}
