//! The language server inside mods.

use serde_json::json;

use super::client::Editor;
use super::completion::{assert_offers, items};
use super::navigation::shown;
use super::rename::with_word;

const GAME: &str = "game/world.toml";
const HARD: &str = "mods/hard/mod.toml";
const MORE: &str = "mods/hard/more.toml";
const DAZE: &str = "mods/daze/mod.ron";
const BOTH: &str = "mods/daze/both.toml";
const LOUD: &str = "mods/loud/mod.toml";

const GAME_TEXT: &str = r#"world = "shore"
enums.side = ["wardens", "drowned", "lost"]
globals.score = 0
messages = { Hit.fields.amount = 0, Poke = {}, Wave = {} }
tables.loot = { fields.worth = 1, rows = { pearl = {}, sand = {} } }
components.banner.doc = "A flag on a pole."
components.shell = {}
components.wet = {}
components.swimmer.requires = ["wet"]
prefabs.crab = { components = { beast.hp = 30, shell = {} }, children = { claw = {}, eye = {} } }
prefabs.old_crab.extends = "crab"
entities.anna.extends = "old_crab"

[components.beast]
fields.hp = { default = 10, doc = "What is left." }
fields.pause = "1s"
fields.spare = 0
fields.team.type = "side"
methods.heal = "hp += 1"
on_attach = "print(hp + spare)"
on.Hit = "hp -= msg.amount"
on.Poke = "world.score += 1"
initial = "march"
states.march.after."pause * 2" = "heal()"
states.march.after.3s = "print(3)"
states.rest.states.doze = {}
"#;

const HARD_TEXT: &str = r#"mod = "hard"
base = "../../game"
include = "more.toml"
components.armour.fields.plates = 2
change.prefabs.crab.components.beast.hp = 45
change.components.beast.on_attach = "print(hp)"
change.components.beast.states.march.after."pause * 2" = "print(2)"
change.tables.loot.rows.pearl.worth = 9
add.prefabs.crab.components.armour = {}

[remove]
components.beast.fields = ["spare"]
components.beast.on = ["Poke"]
components.swimmer.requires = ["wet"]
enums.side = ["lost"]
prefabs.old_crab.components = "shell"
prefabs.old_crab.children = ["eye"]
"#;

const MORE_TEXT: &str = r#"remove.components = ["banner"]
change.prefabs.old_crab.children.claw.order = 2
add.components.beast.on_detach = "heal()"
"#;

const DAZE_TEXT: &str = r#"(
    mod: "daze",
    base: "../../game",
    needs: ["hard"],
    with: {"loud": "both.toml"},
    change: (components: {"armour": (fields: {"plates": 3})}),
    add: (components: {"beast": (
        on: {"Hit": (if: "msg.amount > hp", to: "dazed")},
        states: {"dazed": (enter: "print(team)")},
    )}),
)
"#;

const FILES: [(&str, &str); 6] = [
    (GAME, GAME_TEXT),
    (HARD, HARD_TEXT),
    (MORE, MORE_TEXT),
    (DAZE, DAZE_TEXT),
    (BOTH, "change.globals.volume = 11\n"),
    (
        LOUD,
        "mod = 'loud'\nbase = '../../game'\nglobals.volume = 1\n",
    ),
];

fn editor_at(names: &[&str]) -> Editor {
    let mut editor = Editor::with(&FILES);
    for name in names {
        editor.open(name);
    }
    editor
}

fn assert_sound(editor: &mut Editor) {
    for (name, _) in FILES {
        assert_eq!(editor.errors(name), [""; 0], "{name}");
    }
}

#[test]
fn each_file_of_a_mod_is_checked_when_it_alone_is_open() {
    for (name, right, wrong, error) in [
        (HARD, "prefabs.crab", "prefabs.carb", "unknown-prefab carb"),
        (MORE, "heal()", "heel()", "unknown-function heel"),
        (DAZE, "\"plates", "\"plate", "unknown-field \"plate\""),
        (DAZE, "\"hard\"", "\"herd\"", "missing-mod \"herd\""),
        (BOTH, "volume", "volum", "unknown-name volum"),
        (HARD, "../../game", "../gone", "no-world \"../gone\""),
        (HARD, "base =", "version =", "missing-key mod"),
    ] {
        let mut editor = editor_at(&[name]);
        assert_sound(&mut editor);
        editor.replace(name, right, wrong);
        assert_eq!(editor.errors(name), [error]);
        editor.replace(name, wrong, right);
        assert_sound(&mut editor);
    }
}

#[test]
fn an_unsaved_edit_of_the_game_or_of_a_need_shows_in_the_mod() {
    let mut editor = editor_at(&[DAZE, HARD, GAME]);
    for (name, right, wrong, error) in [
        (GAME, "fields.team", "fields.band", "unknown-name team"),
        (HARD, "plates", "scales", "unknown-field \"plates\""),
        (HARD, "\"hard\"", "\"soft\"", "missing-mod \"hard\""),
    ] {
        editor.replace(name, right, wrong);
        assert_eq!(editor.errors(DAZE), [error]);
        editor.replace(name, wrong, right);
        assert_sound(&mut editor);
    }
}

#[test]
fn a_root_that_stops_parsing_is_reported_and_keeps_its_files() {
    let mut editor = editor_at(&[MORE, HARD]);
    assert_sound(&mut editor);
    editor.replace(HARD, "[remove]", "[remove");
    assert_eq!(editor.errors(HARD).len(), 1);
    editor.replace(MORE, "heal()", "heel()");
    editor.replace(HARD, "[remove", "[remove]");
    assert_eq!(editor.errors(MORE), ["unknown-function heel"]);
}

#[test]
fn what_a_mod_breaks_in_the_game_shows_there_until_the_mod_is_closed() {
    let mut editor = editor_at(&[HARD, GAME]);
    editor.replace(HARD, "[\"spare\"]", "[\"spare\"]\nglobals = 'score'");
    editor.replace(HARD, "components.beast.on = [\"Poke\"]", "");
    let found = editor.diagnostics(GAME);
    let error = found.iter().find(|it| it["severity"] == 1).unwrap();
    assert_eq!(editor.covered(GAME, &error["range"]), "score");
    assert!(error.to_string().contains("hard/mod.toml"), "{error}");
    let closed = json!({ "textDocument": { "uri": editor.uri(HARD) } });
    editor.notify("textDocument/didClose", closed);
    assert_sound(&mut editor);
}

#[test]
fn a_file_of_the_game_belongs_to_the_world_alone() {
    let mut editor = editor_at(&[DAZE]);
    assert_sound(&mut editor);
    editor.open(GAME);
    let text = format!("{GAME_TEXT}[prefabs.new.components.|");
    let found = items(&mut editor, GAME, &text);
    assert_offers(&found, "banner shell wet swimmer beast", "components");
    let found = items(&mut editor, GAME, &format!("|\n{GAME_TEXT}"));
    assert_offers(&found, "~seed include !mod !change !needs", "keys");
}

#[test]
fn completion_in_toml() {
    let mut editor = editor_at(&[LOUD]);
    for (line, expected) in [
        ("|", "~change add remove needs prefabs !mod !world !seed"),
        ("needs = [\"|", "daze hard"),
        ("with.|", "daze hard"),
        ("change.|", "~prefabs schedules !include !world !change"),
        ("change.prefabs.|", "crab old_crab"),
        ("[change.entities.|", "anna"),
        ("change.globals.|", "score volume"),
        ("change.prefabs.crab.|", "~components children order"),
        ("change.prefabs.old_crab.components.|", "shell beast"),
        ("change.entities.anna.children.|", "claw eye"),
        (
            "change.prefabs.crab.components.beast.|",
            "hp pause spare team",
        ),
        (
            "change.prefabs.crab.components.beast.team = \"|",
            "wardens drowned lost",
        ),
        (
            "change.components.beast.fields.team = \"|",
            "wardens drowned lost",
        ),
        ("change.components.beast.fields.hp.|", "~max default"),
        ("change.components.beast.methods.|", "heal"),
        ("change.components.beast.on.|", "Hit Poke"),
        ("change.components.beast.states.|", "march rest"),
        ("change.components.beast.states.rest.states.|", "doze"),
        (
            "change.components.beast.states.march.after.|",
            "pause * 2 3s",
        ),
        ("change.tables.loot.rows.|", "pearl sand"),
        ("change.tables.loot.rows.sand.|", "~worth extends"),
        ("change.components.beast.methods.heal = \"h|", "~hp heal"),
        ("change.components.beast.on.Hit = \"msg.|", "amount"),
        ("add.components.|", "banner shell wet swimmer beast"),
        ("add.components.beast.on.|", "Hit Poke Wave"),
        ("add.components.beast.on_attach = \"world.|", "score volume"),
        ("add.components.beast.always.to = \"|", "march rest doze"),
        ("add.components.beast.requires = [\"|", "~wet shell"),
        (
            "add.prefabs.crab.components.|",
            "shell beast banner wet swimmer",
        ),
        ("remove.prefabs = [\"|", "crab old_crab"),
        ("remove.prefabs.crab.components = [|]", "shell beast"),
        ("remove.components.beast = [\"|", "~on_attach initial"),
        ("remove.components.beast.|", "~fields on !on_attach !doc"),
        (
            "remove.components.beast.fields = \"|",
            "hp pause spare team",
        ),
        ("remove.components.swimmer.requires = [\"|", "wet"),
        ("remove.enums.side = [\"lost\", \"|", "wardens drowned"),
    ] {
        let text = format!("{}{line}", FILES[5].1);
        assert_offers(&items(&mut editor, LOUD, &text), expected, line);
    }
    let text = format!("{}change.components.beast.states.march.after.|", FILES[5].1);
    let timer = &items(&mut editor, LOUD, &text)[0];
    assert_eq!(timer["textEdit"]["newText"], "\"pause * 2\"");
}

#[test]
fn completion_in_ron_and_in_a_with_file() {
    let mut editor = editor_at(&[DAZE, BOTH]);
    for (old, new, expected) in [
        ("\"plates\": 3", "|", "plates"),
        ("\"armour\"", "\"|\"", "shell wet swimmer beast armour"),
        ("(fields: {\"plates\": 3})", "(|)", "~fields on_attach"),
        ("print(team)", "print(|", "~hp team !spare"),
        ("needs:", "remove: (prefabs: [|]), needs:", "crab old_crab"),
    ] {
        let found = items(&mut editor, DAZE, &DAZE_TEXT.replace(old, new));
        assert_offers(&found, expected, new);
    }
    editor.set(DAZE, DAZE_TEXT);
    let found = items(&mut editor, BOTH, "change.globals.|");
    assert_offers(&found, "score volume", "with");
    assert_eq!(found[1]["detail"], "global volume: int");
}

#[test]
fn names_in_edits_have_a_definition_and_a_hover() {
    let mut editor = editor_at(&[HARD, MORE, DAZE, BOTH]);
    for (name, cursor, place, hover) in [
        (HARD, "prefabs.c|rab", "10 crab", "prefab crab"),
        (
            HARD,
            "beast.h|p",
            "15 hp",
            "field beast.hp: int\n\nWhat is left.",
        ),
        (
            HARD,
            "print(h|p)",
            "15 hp",
            "field beast.hp: int\n\nWhat is left.",
        ),
        (HARD, "b|east.states", "14 beast", "component beast"),
        (HARD, "states.m|arch", "24 march", "state beast.march"),
        (
            HARD,
            "\"p|ause *",
            "24 pause * 2",
            "field beast.pause: duration",
        ),
        (
            HARD,
            "rows.p|earl",
            "5 pearl",
            "row loot.pearl\n\nworth = 9",
        ),
        (HARD, "\"s|pare", "17 spare", "field beast.spare: int"),
        (HARD, "\"P|oke", "22 Poke", "message Poke()"),
        (HARD, "\"s|hell", "7 shell", "component shell"),
        (
            MORE,
            "b|anner",
            "6 banner",
            "component banner\n\nA flag on a pole.",
        ),
        (MORE, "h|eal", "19 heal", "method beast.heal()"),
        (DAZE, "{\"b|east", "14 beast", "component beast"),
    ] {
        let found = editor.ask("definition", name, cursor);
        assert_eq!(shown(&editor, &found), [format!("{GAME}:{place}")]);
        let found = editor.ask("hover", name, cursor);
        assert_eq!(found["contents"]["value"], hover, "{cursor}");
    }
    let found = editor.ask("definition", DAZE, "p|lates");
    assert_eq!(shown(&editor, &found), [format!("{HARD}:4 plates")]);
    let found = editor.ask("definition", BOTH, "v|olume");
    assert_eq!(shown(&editor, &found), [format!("{LOUD}:3 volume")]);
    for (cursor, about) in [("[r|emove]", "take out"), ("b|ase", "find the world")] {
        let found = editor.ask("hover", HARD, cursor);
        assert!(found.to_string().contains(about), "{found}");
    }
}

#[test]
fn references_reach_from_the_game_into_open_mods_and_back() {
    let mut editor = editor_at(&[GAME, HARD]);
    let expected = [(GAME, 17), (GAME, 20), (HARD, 12)];
    let expected = expected.map(|(name, line)| format!("{name}:{line} spare"));
    for (name, cursor) in [(GAME, "fields.s|pare"), (HARD, "s|pare")] {
        let found = editor.ask("references", name, cursor);
        assert_eq!(shown(&editor, &found), expected);
    }
}

#[test]
fn symbols_are_what_a_mod_declares_or_adds() {
    let mut editor = editor_at(&[HARD, MORE, DAZE]);
    for (name, expected) in [(HARD, "armour plates"), (MORE, ""), (DAZE, "dazed")] {
        let found = editor.ask("documentSymbol", name, "|");
        let symbols = found.as_array().unwrap().iter();
        let names: Vec<&str> = symbols.map(|it| it["name"].as_str().unwrap()).collect();
        assert_eq!(names.join(" "), expected);
    }
}

#[test]
fn a_quick_fix_undoes_each_typo() {
    let mut editor = editor_at(&[HARD, DAZE]);
    for (name, right, wrong) in [
        (HARD, "prefabs.crab", "prefabs.carb"),
        (HARD, "change.tables", "change.tabels"),
        (HARD, "states.march", "states.marsh"),
        (HARD, "\"spare", "\"spar"),
        (HARD, "\"lost", "\"lots"),
        (HARD, "\"shell", "\"shel"),
        (DAZE, "\"plates", "\"plats"),
        (DAZE, "needs", "neds"),
    ] {
        let before = editor.texts.clone();
        editor.replace(name, right, wrong);
        let found = editor.diagnostics(name);
        let range = &found.iter().find(|it| it["severity"] == 1).expect(wrong)["range"];
        let params = json!({ "textDocument": { "uri": editor.uri(name) }, "range": range });
        let fixes = editor.request("textDocument/codeAction", params).unwrap();
        assert!(fixes[0].is_object(), "{wrong}");
        assert_eq!(editor.applied(&fixes[0]["edit"]), before, "{wrong}");
        editor.set(name, &before[name]);
    }
}

#[test]
fn a_name_changes_in_the_game_and_all_its_mods_from_any_file() {
    let words = "side lost score Hit amount Poke loot worth pearl banner shell wet swimmer crab \
        old_crab claw eye beast hp pause spare team heal march armour plates dazed volume";
    for (name, text) in FILES {
        let mut editor = editor_at(&[name]);
        for word in words.split_whitespace() {
            let Some(offset) = with_word(text, word, "ZZ").find("ZZ") else {
                continue;
            };
            let at = editor.at_offset(name, offset);
            let range = editor.request("textDocument/prepareRename", at.clone());
            assert_eq!(editor.covered(name, &range.expect(word)), word);
            let texts = editor.rename(at, "ZZ").expect(word);
            for (other, text) in FILES {
                assert_eq!(
                    texts[other],
                    with_word(text, word, "ZZ"),
                    "{word} in {name}"
                );
            }
        }
    }
}

#[test]
fn a_rename_that_would_break_a_mod_is_refused() {
    let extra = "mods/extra/mod.toml";
    let with = ("mods/extra/later.toml", "change.globals.score = 1");
    for (keys, name, why) in [
        (
            "base = '../../game'",
            "volume",
            "already exists, at loud/mod.toml:3",
        ),
        (
            "base = '../../game'\nchange.globals.none = 1",
            "points",
            "until this is mended: extra/mod.toml:3",
        ),
        (
            "include = 'later.toml'",
            "points",
            "extra/later.toml has the word `score`, and cannot be checked: extra/mod.toml:1: this mod has no `base`",
        ),
        (
            "base = '../../game'\nwith.absent = 'later.toml'",
            "points",
            "extra/later.toml has the word `score`, and cannot be checked",
        ),
    ] {
        let mut editor = editor_at(&[GAME]);
        editor.save(extra, &format!("mod = 'extra'\n{keys}"));
        editor.save(with.0, with.1);
        let refusal = editor.rename(editor.at(GAME, "s|core"), name).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
}

#[test]
fn names_in_a_pattern_change_with_what_it_matches() {
    let mut editor = editor_at(&[GAME]);
    let telegram = "telegrams = [{ message = 'Wave', to = 'anna', after = '1s' }]";
    editor.set(GAME, &format!("{telegram}\n{GAME_TEXT}"));
    let removal = "remove.telegrams = [{ message = 'Wave' }]";
    editor.save(LOUD, &format!("{}{removal}", FILES[5].1));
    let texts = editor.rename(editor.at(GAME, "W|ave"), "Bow").unwrap();
    assert!(texts[LOUD].ends_with("[{ message = 'Bow' }]"));
}
