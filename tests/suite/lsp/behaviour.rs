//! Scripts, modifiers, formulas, scores and `near`.

use super::client::Editor;
use super::completion::{assert_offers, items};
use super::navigation::shown;
use super::rename::with_word;

const ROOT: &str = include_str!("../../graphs/behaviour.toml");

fn editor() -> Editor {
    Editor::with_open(&[("world.toml", ROOT)])
}

#[test]
fn each_name_changes_everywhere() {
    let mut editor = editor();
    let words = "Choose option answer body speed pos health level max_hp mired stacks sword bonus \
        flee lost outro ada";
    for word in words.split(' ') {
        let expected = with_word(ROOT, word, "ZZ");
        for (offset, _) in expected.match_indices("ZZ") {
            let before = expected[..offset].replace("ZZ", word);
            let at = editor.at_offset("world.toml", before.len());
            assert_eq!(editor.rename(at, "ZZ").expect(word)["world.toml"], expected);
        }
    }
}

#[test]
fn each_name_leads_to_its_declaration() {
    let mut editor = editor();
    for (cursor, expected) in [
        ("modifies.body.s|peed.times", "world.toml:10 speed"),
        ("near('body.p|os", "world.toml:11 pos"),
        ("max = \"= m|ax_hp", "world.toml:15 max_hp"),
        ("answer.o|ption", "world.toml:3 option"),
        ("wait for C|hoose", "world.toml:3 Choose"),
    ] {
        let found = editor.ask("definition", "world.toml", cursor);
        assert_eq!(shown(&editor, &found).join(", "), expected, "{cursor}");
    }
}

#[test]
fn hover_shows_formulas_and_the_new_keys() {
    let mut editor = editor();
    for (cursor, expected) in [
        (
            "health.m|ax_hp",
            "field health.max_hp: int = 40 + level * 10",
        ),
        ("answer.o|ption", "field Choose.option: int"),
        ("if a|nswer", "local answer: Choose"),
        ("speed.t|imes", "What the result is multiplied by."),
        ("scales_time.w|orld", "For the world's clock."),
    ] {
        let found = editor.ask("hover", "world.toml", cursor);
        assert_eq!(found["contents"]["value"], expected, "{cursor}");
    }
}

#[test]
fn the_record_of_a_wait_is_no_symbol() {
    let found = editor().ask("documentSymbol", "world.toml", "|world");
    for name in ["Choose", "option"] {
        let symbols = found.as_array().unwrap().iter();
        assert_eq!(symbols.filter(|it| it["name"] == name).count(), 1, "{name}");
    }
}

#[test]
fn completion_in_a_script() {
    let mut editor = editor();
    for (script, expected) in [
        ("|", "~wait let n real_time near pause !until !Choose"),
        ("wait |", "~until for n !wait"),
        ("wait un|", "~until"),
        ("let k = 1; wait until |", "~k n time !until !wait"),
        ("let k = 1; wait 1s; print(|", "~k n !wait"),
        ("wait for |", "Choose"),
        ("if n > 0 { while true { wait for |", "Choose"),
        ("let a = |", "~wait n"),
        ("let a = wait for |", "Choose"),
        ("wait for Choose if msg.|", "option"),
        ("let a = wait for Choose; print(a.|", "option"),
        ("let a = wait for Choose; let b: |", "~int !Choose"),
        ("wait 1s; for e in near('body.|", "speed pos"),
        ("print(near('|", "~body health !n"),
        ("print(near('body.|', vec2(0, 0), 1))", "speed pos"),
        ("print(base(self.body.|", "speed pos"),
        ("print(remaining(self.|", "~mired"),
    ] {
        let text = format!("{ROOT}[components.new]\nfields.n = 1\nscript = \"{script}\"");
        assert_offers(&items(&mut editor, "world.toml", &text), expected, script);
    }
}

#[test]
fn completion_of_keys_and_expressions() {
    let mut editor = editor();
    for (line, expected) in [
        (
            "|",
            "~script failed lasts on_reattach modifies modifies_parent scales_time",
        ),
        ("update = \"|", "~let !wait"),
        ("scales_time.|", "world self parent"),
        ("modifies.|", "~body health mired !ada"),
        ("modifies_parent.health.|", "level max_hp hp"),
        ("states.s.modifies = { body = { |", "speed pos"),
        ("modifies.body.speed.|", "if set add percent times"),
        ("modifies.body.speed.add = \"1 + |", "~n body base !let"),
        ("modifies.body.speed.set = \"= body.|", "speed pos"),
        ("modifies.body.speed = { add = 1, if = \"|", "~n"),
        ("fields.f = { |", "~formula"),
        ("fields.f = { type = 'int', formula = \"min(|", "~n body"),
        ("fields.f = { type = 'int', default = \"= |", "~n body"),
        ("fields.f = { type = 'float', max = \"= body.|", "speed pos"),
        ("lasts = \"1s * |", "~n remaining"),
        ("every.1s = [{ |", "~score"),
        ("on.Choose = [{ score = \"msg.|", "option"),
    ] {
        let text = format!("{ROOT}[components.new]\nrequires = 'body'\nfields.n = 1\n{line}");
        assert_offers(&items(&mut editor, "world.toml", &text), expected, line);
    }
}
