//! Records, tables, prefabs as values, and what came with them.

use std::fmt::Write;

use serde_json::Value;
use worldloom::{Files, Runtime, World};

use super::client::Editor;
use super::completion::{assert_offers, items};
use super::navigation::shown;
use super::rename::with_word;
use crate::support::lines;

const ROOT: &str = include_str!("../../cases/run/data/two_formats/world.toml");
const PART: &str = include_str!("../../cases/run/data/two_formats/part.ron");

/// The root without the comments at its top, which a rename leaves alone.
fn root() -> &'static str {
    &ROOT[ROOT.find("world = ").unwrap()..]
}

fn editor() -> Editor {
    Editor::with_open(&[("world.toml", root()), ("part.ron", PART)])
}

fn printed([root, part]: [&str; 2]) -> String {
    let files = Files::new().with("world.toml", root.to_owned());
    let world = World::load_from(&files.with("part.ron", part.to_owned()), "world.toml").unwrap();
    assert!(world.warnings().is_empty(), "{}", world.warnings());
    lines(&mut Runtime::builder(&world, ()).start().unwrap()).join("\n")
}

#[test]
fn each_name_changes_everywhere_and_the_world_runs_the_same() {
    let (mut editor, before) = (editor(), printed([root(), PART]));
    let words = "base finest season wet dry drop item weight goods price swap tags coin pearl amber \
        health hp soaked wire targets loot drops best tiers crab old_crab claw gate door hinge \
        lever crank north what times worth blessing kind ware prices born place got";
    for word in words.split(' ') {
        let expected = [root(), PART].map(|text| with_word(text, word, "ZZ"));
        let at = editor.at_offset("world.toml", expected[0].find("ZZ").unwrap());
        let texts = editor.rename(at.clone(), "ZZ").expect(word);
        assert_eq!(
            [&texts["world.toml"], &texts["part.ron"]],
            expected.each_ref()
        );
        // Such a name needs quotes as a key of TOML.
        let texts = editor.rename(at, "żółw").expect(word);
        let after = printed([&texts["world.toml"], &texts["part.ron"]]);
        assert_eq!(after, with_word(&before, word, "żółw"));
    }
}

#[test]
fn a_rename_that_would_change_a_meaning_is_refused() {
    let mut editor = editor();
    for (cursor, name, why) in [
        ("records.d|rop", "goods", "the table `goods` already exists"),
        ("records.d|rop", "worth", "would cause an error"),
        ("records.d|rop", "is_a", "would cause an error"),
        ("{ p|rice = 1", "extends", "a key of every row"),
        ("rows.c|oin", "none", "a reserved word"),
        ("rows.c|oin", "amber", "the row `amber` already exists"),
        ("let p|rices", "now", "change what is meant"),
    ] {
        let at = editor.at("world.toml", cursor);
        let refusal = editor.rename(at, name).unwrap_err();
        assert!(refusal.contains(why), "{name}: {refusal}");
    }
}

#[test]
fn each_name_leads_to_its_declaration() {
    let mut editor = editor();
    for (name, cursor, expected) in [
        ("part.ron", "\"g|oods\"", "world.toml:17 goods"),
        ("part.ron", "extends: p|earl", "world.toml:20 pearl"),
        ("part.ron", "').p|rice", "world.toml:18 price"),
        ("part.ron", "= b|ase", "world.toml:7 base"),
        ("part.ron", "[d|rop(", "world.toml:10 drop"),
        ("part.ron", "[w|et]", "world.toml:9 wet"),
        ("world.toml", "item: a|mber", "part.ron:4 amber"),
        ("world.toml", "../d|oor", "world.toml:29 door"),
        ("world.toml", "@'old_crab#1/c|law", "part.ron:10 claw"),
        ("world.toml", "prefab<h|ealth", "world.toml:12 health"),
        ("world.toml", "[w|are.price", "world.toml:56 ware"),
    ] {
        let found = editor.ask("definition", name, cursor);
        assert_eq!(shown(&editor, &found).join(", "), expected, "{cursor}");
    }
}

fn hover(editor: &mut Editor, name: &str, cursor: &str) -> String {
    let found = editor.ask("hover", name, cursor);
    found["contents"]["value"].as_str().unwrap().to_owned()
}

#[test]
fn hover_shows_fields_cells_and_defaults() {
    let mut editor = editor();
    for (cursor, expected) in [
        (
            "records.d|rop",
            "record drop(item: goods, weight: int)\n\nWhat a foe leaves.",
        ),
        (
            "values(g|oods",
            "table goods(price: int, swap: goods, tags: map<season, int>), 3 rows",
        ),
        (
            "!= 'c|oin",
            "row goods.coin\n\nMoney.\n\nprice = 1\nswap = none\ntags = {wet: 1}",
        ),
        (
            "item: a|mber",
            "row goods.amber\n\nprice = 120\nswap = none\ntags = {dry: 2}",
        ),
        ("ware.p|rice", "field goods.price: int"),
        ("values(s|eason", "enum season: wet | dry\n\nThe weather."),
        (
            "{w|orth()",
            "function worth(what: goods = coin, times: int = 5) -> int",
        ),
        ("for place, g|ot", "local got: goods"),
        ("spawn f|inest", "constant finest: prefab<health>"),
        (
            "{ e|xtends = \"coin",
            "Rows of the same table to start from, left to right.",
        ),
    ] {
        assert_eq!(hover(&mut editor, "world.toml", cursor), expected);
    }
}

#[test]
fn hover_stays_short_for_what_is_huge() {
    let mut text =
        "world = 'w'\nconstants.c0 = { type = 'list<int>', default = [1, 2] }\n".to_owned();
    let mut ty = "list<int>".to_owned();
    for level in 1..=6 {
        ty = format!("list<{ty}>");
        let below = format!("c{}", level - 1);
        let default = format!("= [{below}, {below}, {below}]");
        writeln!(
            text,
            "constants.c{level} = {{ type = '{ty}', default = '{default}' }}"
        )
        .unwrap();
    }
    let values: Vec<String> = (0..10_000).map(|at| format!("v{at}")).collect();
    writeln!(text, "enums.many = {values:?}\n[tables.long]").unwrap();
    writeln!(text, "fields.deep = {{ type = '{ty}', default = '= c6' }}").unwrap();
    for value in values {
        writeln!(text, "rows.{value} = {{}}").unwrap();
    }
    let mut editor = Editor::with_open(&[("w.toml", &text)]);
    for (cursor, end) in [
        ("tables.l|ong", ", 10000 rows"),
        ("enums.m|any", "v23 | …"),
        ("rows.v|9999", "…"),
    ] {
        let found = hover(&mut editor, "w.toml", cursor);
        assert!(found.ends_with(end) && found.len() < 400, "{found}");
    }
}

#[test]
fn a_file_lists_the_rows_that_it_adds() {
    let found = editor().ask("documentSymbol", "part.ron", "|(");
    let pair = |it: &Value| format!("{} {}", it["containerName"], it["name"]).replace('"', "");
    let names: Vec<String> = found.as_array().unwrap().iter().map(pair).collect();
    assert_eq!(names, ["goods amber", " old_crab", " claw"]);
}

#[test]
fn completion_in_actions() {
    let mut editor = editor();
    for (action, expected) in [
        ("goods('|", "amber coin pearl"),
        ("goods('coin').|", "price swap tags"),
        ("goods('coin').swap == '|", "amber coin pearl"),
        ("let d = drop(|", "item weight"),
        ("let d = drop(we|)", "item weight"),
        ("let d = drop(weight: 1, |", "item weight"),
        ("let d = drop(item: '|", "amber coin pearl"),
        ("let d = drop(); d.|", "item weight"),
        (
            "let d = |",
            "~drop goods season prefab sorted prefab_of !int !list",
        ),
        ("let d: |", "~drop goods season prefab component int"),
        ("let d: prefab<|", "~health loot !drop"),
        ("print(values(|", "season goods"),
        ("print(prefab('|", "old_crab crab gate"),
        ("is_a(self, '|", "old_crab crab gate"),
        ("finest.|", "~health loot"),
        ("finest.health.|", "hp"),
        ("blessing = '|", "~soaked wire !crab"),
        (
            "let n = 1; let p = finest; spawn |",
            "old_crab crab gate p finest",
        ),
        ("attach |", "~soaked blessing !now"),
        ("print([w.| for w in values(goods)])", "price swap tags"),
        (
            "print([[w.|, 1] for w in values(goods)])",
            "price swap tags",
        ),
        ("print([wa| for ware in values(goods)])", "~ware base"),
        ("print([w for w in values(goods) if w.|", "price swap tags"),
        ("for i, w in values(goods) { print(|", "~i w"),
        ("while ba|", "~base !while"),
        ("while true { |", "~break continue while"),
        ("print(@'north/|", "door hinge lever crank"),
        ("command('world stock drop(|)')", "item weight"),
    ] {
        let line = format!("update = \"{action}\"\non_attach =");
        let found = items(
            &mut editor,
            "world.toml",
            &root().replace("on_attach =", &line),
        );
        assert_offers(&found, expected, action);
    }
}

#[test]
fn completion_in_toml() {
    let mut editor = editor();
    let row = "[tables.goods.rows.tin]\n";
    let loot = "[prefabs.eel]\nextends = 'crab'\n";
    let gate = "[entities.south]\nextends = 'gate'\n";
    for (head, line, expected) in [
        (row, "|", "price swap tags doc was extends remove add"),
        (row, "extends = \"|", "amber coin pearl tin"),
        (row, "swap = |", "amber coin pearl tin"),
        (row, "add.|", "price swap tags"),
        (row, "tags = { |", "wet dry"),
        (row, "price = \"= ba|", "~base worth goods !let"),
        (row, "price = \"= max(1, goods('coin').|", "price swap tags"),
        (loot, "components.loot.best.|", "item weight"),
        (loot, "components.loot.drops = [{ |", "item weight"),
        (
            loot,
            "components.loot.drops = [{ item = \"|",
            "amber coin pearl",
        ),
        (
            loot,
            "components.tide.blessing = \"|",
            "~soaked health !crab",
        ),
        (loot, "add.|", "components children listens observes"),
        (loot, "add.components.loot.|", "drops best tiers"),
        (loot, "remove.components.loot.drops = [{ |", "item weight"),
        (gate, "add.children.|", "door hinge lever crank"),
        (
            gate,
            "components.wire.targets = [\"./|",
            "door hinge lever crank",
        ),
        (
            gate,
            "children.door.observes = \"../|",
            "door hinge lever crank",
        ),
        ("[globals.g]\n", "type = \"list<prefab<|", "~health loot"),
        (
            "[globals.g]\n",
            "type = \"map<int, |",
            "~goods drop component",
        ),
        (
            "[globals.g]\ntype = 'prefab'\n",
            "default = \"|",
            "old_crab crab gate",
        ),
        (
            "[functions.f]\n",
            "params = [\"n: goods = '|",
            "amber coin pearl",
        ),
        (
            "[functions.f]\n",
            "params = [\"n: int = min(1, |",
            "~base worth",
        ),
        ("[enums.e]\n", "values = [{ |", "name doc was"),
    ] {
        let found = items(
            &mut editor,
            "world.toml",
            &format!("{}{head}{line}", root()),
        );
        assert_offers(&found, expected, line);
    }
}

#[test]
fn completion_in_ron() {
    let mut editor = editor();
    for (old, new, expected) in [
        ("swap: none,", "|", "~swap doc !extends"),
        ("swap: none", "swap: |", "amber coin pearl"),
        ("[wet]", "[|]", "wet dry"),
        ("(weight: 4)", "(|)", "item weight"),
        (
            "drop(item: coin, weight: 8)",
            "drop(item: coin, |)",
            "item weight",
        ),
        ("7: amber", "7: \"|\"", "amber coin pearl"),
        ("= base * 2", "= finest.|", "~health"),
    ] {
        let found = items(&mut editor, "part.ron", &PART.replace(old, new));
        assert_offers(&found, expected, new);
    }
}

#[test]
fn names_that_are_partly_interpolated_are_renamed_too() {
    let text = "world = 'w'
        prefabs.wolf.children.leg = { count = 2, children.paw = {} }
        functions.f = \"let e = spawn wolf; print([@'wolf#{1}/leg[{0}]', @'{e}/leg[1]/paw'])\"";
    let mut editor = Editor::with_open(&[("w.toml", text)]);
    for word in ["wolf", "leg", "paw"] {
        let at = editor.at("w.toml", &format!("|{word}"));
        let texts = editor.rename(at, "ZZ").unwrap();
        assert_eq!(texts["w.toml"], with_word(text, word, "ZZ"));
    }
}
