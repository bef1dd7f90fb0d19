//! Records, names, keys and default arguments in terminal lines.

use worldloom::ErrorKind::Command;
use worldloom::{Line, Runtime};

use super::data::{WORLD, shown};
use super::{refused, start};
use crate::support::{lines, world};

#[test]
fn a_value_is_read_as_it_prints() {
    let game = &mut start(WORLD);
    game.command("world spawn wolf").unwrap();
    let chest = "chest(label: big box, best: drop(item: none, weight: 9), all: [drop(item: coin, weight: 1)], open: rattle)";
    for (field, value) in [
        ("held", "pearl"),
        ("held", "none"),
        ("pet", "wolf"),
        ("pet", "none"),
        ("curse", "health"),
        ("drop", "drop(item: coin, weight: 5)"),
        ("chest", chest),
        ("counts", "{coin: 1, pearl: 2}"),
        ("kills", "{wolf: 1}"),
        ("slots", "{-3: none, 2: coin}"),
        ("grudges", "{b: 1, wolf#1: 2}"),
    ] {
        game.command(format!("a set {field} {value}")).unwrap();
        assert_eq!(shown(game, field), value);
        game.command(Line::new("a set").arg(field).arg(value))
            .unwrap();
        assert_eq!(shown(game, field), value);
    }
    game.command("a try").unwrap();
    assert_eq!(lines(game), ["a rattles"]);
    game.command("a attach bag drop=drop() chest=chest( label = 'a, b)', )")
        .unwrap();
    assert_eq!(shown(game, "drop"), "drop(item: none, weight: 1)");
    assert!(shown(game, "chest").starts_with("chest(label: a, b), best"));
}

#[test]
fn trailing_arguments_have_their_defaults() {
    let game = &mut start(WORLD);
    for (line, reply) in [
        ("price pearl", "180"),
        ("price pearl 1", "140"),
        ("price pearl 1 []", "40"),
        ("price pearl 1 2 3", "45"),
        ("rake", "0"),
        ("rake drop() drop(weight: 2)", "2"),
        ("rake [drop(), drop(), drop()]", "3"),
    ] {
        assert_eq!(
            game.command(format!("world {line}")),
            Ok(Some(reply.into()))
        );
    }
}

#[test]
fn a_mistake_is_named_with_the_nearest_name() {
    let game = &mut start(WORLD);
    for (line, why) in [
        (
            "a set held perl",
            "`item` has no row `perl`; did you mean `pearl`?",
        ),
        (
            "a set mood none",
            "`mood` has no value `none`; it is `calm` or `wild`",
        ),
        (
            "a set pet wulf",
            "there is no prefab `wulf`; did you mean `wolf`?",
        ),
        ("a set pet rock", "so it is not a `prefab<health>`"),
        ("a set curse helth", "did you mean `health`?"),
        ("a set curse keyed", "`keyed.code` is required"),
        ("a set drop drop(wieght: 1)", "did you mean `weight`?"),
        (
            "a set drop drop(weight: 10)",
            "above the maximum of `weight`",
        ),
        ("a set drop drop(weight: 1, weight: 2)", "given twice"),
        (
            "a set drop drop(coin, 5)",
            "write it as `drop(FIELD: VALUE, ...)`",
        ),
        ("a set drop chest(label: x)", "write it as"),
        ("a set drop drop()()", "write it as"),
        ("a set chest chest()", "in `chest`, `label` needs a value"),
        ("a set counts {none: 1}", "`none` cannot be a key"),
        ("a set grudges {none: 1}", "`none` cannot be a key"),
        ("a set grudges {b: 1, @b: 2}", "given twice"),
        ("a set slots {1: coin, 01: coin}", "given twice"),
        ("world price", "takes 1 to 3 arguments, but was given 0"),
        ("world rake [drop(item: con)]", "did you mean `coin`?"),
    ] {
        let told = refused(game, Command, |game| game.command(line));
        assert!(told.contains(why), "{line}: {told}");
    }
}

#[test]
fn a_short_line_cannot_stand_for_endless_defaults() {
    let fields: String = (0..2_000).map(|n| format!("f{n} = 0\n")).collect();
    let text = format!("globals.all.type = 'list<r>'\n[records.r.fields]\n{fields}");
    let line = format!("world set all [{}]", "r(),".repeat(1_000));
    let why = refused(&mut start(&text), Command, |game| game.command(line));
    assert!(why.contains("at most"), "{why}");
}

#[test]
fn a_worlds_own_lines_may_hold_such_values() {
    let text = r#"
world = "w"
commands = [
    "world summon wolf", "world summon wolf", "world set grudges {wolf#1: 1, wolf#2: 2}",
    "world set spell spell(curse: burning)", "world again", "world get grudges",
]
prefabs = { wolf = {}, summon = {} }
components.burning = {}
records.spell.fields = { curse.type = "component", power = 1 }
globals = { grudges.type = "map<entity, int>", spell.type = "spell" }
functions.summon = { params = ["p: prefab"], do = "spawn p" }
functions.again = "command('world set spell spell(curse: {world.spell.curse}, power: {1 + 1})')"
"#;
    let loaded = world(text);
    let warnings = loaded.warnings().to_string();
    assert_eq!(warnings.lines().count(), 1, "{warnings}");
    assert!(warnings.contains("`summon`"), "{warnings}");
    let game = &mut Runtime::start(&loaded).unwrap();
    game.step().unwrap();
    let spell = game.command("world get spell").unwrap().unwrap();
    assert_eq!(spell, "spell(curse: burning, power: 2)");
}
