//! Records after an edit.

use super::{Live, NOTHING, live};

const PACK: &str = r#"
enums.item = ['sword', 'junk']
records.slot.fields = { what = { type = 'item' }, n = { default = 1, max = 99 } }
globals = { hand.type = 'slot', pack.type = 'list<slot>' }
"#;

fn packed() -> Live {
    let fill = "let all = values(item)
        world.hand = slot(what: all[len(all) - 1], n: 50)
        world.pack = [slot(what: all[0], n: 2), world.hand]";
    let mut live = live(&format!("{PACK}functions.fill = '''{fill}'''"));
    live.ask("world fill");
    live.edit(&[(fill, "")]);
    live
}

#[test]
fn fields_go_by_name_and_was() {
    let mut live = packed();
    let changes = live.edit(&[
        (
            "records.slot.fields",
            "records.stack.was = 'slot'\nrecords.stack.fields",
        ),
        ("<slot>", "<stack>"),
        ("type = 'slot'", "type = 'stack'"),
        ("what = { type = 'item' }, n = {", "count = { was = 'n',"),
        ("99 }", "99 }, what = { type = 'item' }"),
    ]);
    assert_eq!(
        changes,
        [
            "changed: the type `slot` is now called `stack`",
            "changed: the field `n` of `stack` is now called `count`"
        ]
    );
    assert_eq!(
        live.ask("world get pack"),
        "[stack(count: 2, what: sword), stack(count: 50, what: junk)]"
    );
}

#[test]
fn fields_can_be_new_clamped_widened_reset_and_lost() {
    let mut live = packed();
    let mut edit = |old: &str, new: &str| {
        let changes = live.edit(&[(old, new)]);
        assert_eq!(changes.len(), 2, "{changes:?}");
        format!("{} => {}", changes[0], live.ask("world get hand"))
    };
    assert_eq!(
        edit("99 }", "99 }, wet = true"),
        "changed: `slot.wet` in `world.hand` is new => slot(what: junk, n: 50, wet: true)"
    );
    assert_eq!(
        edit("99", "9"),
        "changed: `slot.n` in `world.hand` is clamped to its new range => slot(what: junk, n: 9, wet: true)"
    );
    assert_eq!(
        edit("default = 1,", "default = 1.0,"),
        "changed: `slot.n` in `world.hand` is now a `float` => slot(what: junk, n: 9.0, wet: true)"
    );
    assert_eq!(
        edit("wet = true", "wet = 3"),
        "lost: the value of `slot.wet` in `world.hand`, which does not fit the type `int` => slot(what: junk, n: 9.0, wet: 3)"
    );
    assert_eq!(
        edit(", wet = 3", ""),
        "lost: the field `slot.wet` in `world.hand`, which is no longer declared => slot(what: junk, n: 9.0)"
    );
}

#[test]
fn a_record_that_names_a_removed_value_leaves_its_list_but_not_its_field() {
    let mut live = packed();
    assert_eq!(
        live.edit(&[(", 'junk'", "")]),
        [
            "lost: `junk` in `world.hand`, which is no longer declared",
            "lost: `junk` in `world.pack`, which is no longer declared"
        ]
    );
    assert_eq!(
        live.ask("world get hand; world get pack"),
        "slot(what: sword, n: 50); [slot(what: sword, n: 2)]"
    );
}

#[test]
fn another_record_does_not_fit() {
    let mut live = packed();
    assert_eq!(
        live.edit(&[("slot", "cell")]),
        [
            "lost: the value of `world.hand`, which does not fit the type `cell`",
            "lost: the value of `world.pack`, which does not fit the type `list<cell>`"
        ]
    );
}

#[test]
fn an_untouched_record_follows_its_defaults() {
    let mut live = live(PACK);
    assert_eq!(
        live.edit(&[("default = 1", "default = 5")]),
        ["changed: `world.hand` takes its new value from the files"]
    );
    assert_eq!(live.ask("world get hand"), "slot(what: sword, n: 5)");
}

#[test]
fn the_deepest_value_is_restored() {
    let mut text = "records.r0.fields.n = 1\n".to_owned();
    for level in 1..60 {
        text += &format!("records.r{level}.fields.inner.type = 'r{}'\n", level - 1);
    }
    let [ty, value] = [["list<", "r59", ">"], ["[", "r59()", "]"]]
        .map(|[open, inner, close]| format!("{}{inner}{}", open.repeat(20), close.repeat(20)));
    let mut live = live(&format!(
        "{text}globals.g.type = '{ty}'\nfunctions.fill = 'world.g = {value}'"
    ));
    live.ask("world fill");
    assert_eq!(live.edit(&[]), NOTHING);
}

#[test]
fn a_hugely_shared_default_is_compared_once() {
    let mut text = "constants.c0 = 1\n".to_owned();
    let ty = |level: usize| format!("{}int{}", "list<".repeat(level), ">".repeat(level));
    for level in 1..=18 {
        let (ty, below) = (ty(level), level - 1);
        let value = format!("= [c{below}, c{below}]");
        text += &format!("constants.c{level} = {{ type = '{ty}', default = '{value}' }}\n");
    }
    let mut live = live(&format!(
        "{text}components.c.fields.f = {{ type = '{}', default = '= c18' }}
         entities.e = {{ count = 2000, components.c = {{}} }}",
        ty(18)
    ));
    assert_eq!(live.edit(&[]), NOTHING);
}
