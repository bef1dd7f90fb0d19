//! Several mods together: their order, their conflicts, and which of them is at fault.

use worldloom::{Diagnostic, Files, Loader};

use super::loading::{errors, load, printed};

const GAME: &str = r#"
world = "shore"
constants.bonus = 1
prefabs.crab.components.beast = { hp = 30, drops = ["bone", "ink"] }
entities.a.extends = "crab"

[components.beast]
fields = { hp = { default = 10, max = 99 }, armour = 0, drops = { type = "list<string>" } }
on_attach = "print('{hp + bonus} {armour} {drops}')"
initial = "march"
states.march.after.1s = "print('on')"
"#;

fn order(mods: &[&str]) -> String {
    let world = load(GAME, mods).unwrap();
    world.mods().map(|it| it.name()).collect()
}

/// The first line that is printed, and each warning as its mod and the mod of its other place.
fn outcome(mods: &[&str]) -> (String, Vec<String>) {
    let pair = |it: &Diagnostic| {
        assert_eq!(it.code(), "mod-conflict", "{it}");
        let places = [it.location(), it.related()[0].location()];
        places.map(|place| place.mod_name().unwrap()).concat()
    };
    let warnings = load(GAME, mods)
        .unwrap()
        .warnings()
        .iter()
        .map(pair)
        .collect();
    (printed(GAME, mods, 0).concat(), warnings)
}

#[test]
fn the_first_mod_that_waits_for_none_comes_next() {
    assert_eq!(order(&["mod = 'c'", "mod = 'a'", "mod = 'b'"]), "cab");
    assert_eq!(
        order(&["mod = 'a'\nneeds = 'c'", "mod = 'b'", "mod = 'c'"]),
        "bca"
    );
    assert_eq!(
        order(&["mod = 'a'\nafter = ['x', 'b']", "mod = 'b'", "mod = 'c'"]),
        "bac"
    );
    assert_eq!(
        order(&["mod = 'a'", "mod = 'b'", "mod = 'c'\nbefore = 'a'"]),
        "bca"
    );
    assert_eq!(order(&["mod = 'a'\nwith.b = []", "mod = 'b'"]), "ba");
}

#[test]
fn a_folder_gives_its_mods_by_name_and_never_by_path() {
    let files = Files::new()
        .with("w.toml", GAME)
        .with("mods/a/deep/mod.toml", "mod = 'z'")
        .with("mods/b.ron", "(mod: \"y\")")
        .with("mods/c/notes.toml", "title = 'no mod'")
        .with("mods/d/any.toml", "mod = 'x'");
    let loader = Loader::from_source(&files, "w.toml").mods_from(&files, "mods");
    let world = loader.mods_from(&files, "mods/b.ron").load().unwrap();
    assert_eq!(world.mods().map(|it| it.name()).collect::<String>(), "xyz");
}

#[test]
fn optional_files_come_last_and_only_with_their_mod() {
    let files = Files::new()
        .with("w.toml", GAME)
        .with(
            "a/mod.toml",
            "mod = 'a'\ninclude = '*.toml'\nwith.b = 'b.toml'\nchange.constants.bonus = 2",
        )
        .with(
            "a/b.toml",
            "change.constants.bonus = 3\nchange.constants.of_b = 1",
        )
        .with("b/mod.toml", "mod = 'b'\nconstants.of_b = 0");
    let start = |loader: Loader| {
        let mut game = worldloom::Runtime::start(&loader.load().unwrap()).unwrap();
        crate::support::lines(&mut game).concat()
    };
    let alone = Loader::from_source(&files, "w.toml").mods_from(&files, "a");
    assert_eq!(start(alone.clone()), "32 0 [bone, ink]");
    assert_eq!(start(alone.mods_from(&files, "b")), "33 0 [bone, ink]");
}

#[test]
fn mods_that_cannot_be_together_are_one_error_each() {
    let cases: [(&[&str], _, _); 6] = [
        (
            &["mod = 'a'\nneeds = 'b'\nchange.constants.of_b = 1"],
            "missing-mod",
            "a",
        ),
        (
            &[
                "mod = 'a'\nexcludes = 'b'\nglobals.x = 1",
                "mod = 'b'\nglobals.x = 1",
            ],
            "excluded-mod",
            "a",
        ),
        (
            &["mod = 'a'\nafter = 'b'", "mod = 'b'\nneeds = 'a'"],
            "mod-cycle",
            "a",
        ),
        (
            &["mod = 'a'\nglobals.x = 1", "mod = 'a'\nglobals.x = 1"],
            "duplicate-name",
            "1/mod.toml",
        ),
        (
            &[
                "mod = 'a'\nafter = 'b'\nrecords.x = {}",
                "mod = 'b'\nenums.x = ['y']",
            ],
            "duplicate-name",
            "a",
        ),
        (&["version = '1'"], "missing-key", "0/mod.toml"),
    ];
    for (mods, code, at_fault) in cases {
        let found = errors(GAME, mods);
        assert_eq!(
            found.iter().map(Diagnostic::code).collect::<Vec<_>>(),
            [code],
            "{found}"
        );
        assert_eq!(found.mods_at_fault(), [at_fault], "{found}");
    }
}

#[test]
fn the_later_of_two_changes_wins_with_a_warning_unless_it_is_declared_later() {
    let hp = |name: &str, keys: &str, hp: u32| {
        format!("mod = '{name}'\n{keys}\nchange.prefabs.crab.components.beast.hp = {hp}")
    };
    let (a, line) = (hp("a", "", 40), "51 0 [bone, ink]".to_owned());
    assert_eq!(
        outcome(&[&a, &hp("b", "", 50)]),
        (line.clone(), vec!["ba".into()])
    );
    assert_eq!(
        outcome(&[&hp("a", "", 50), &hp("b", "", 50)]),
        (line.clone(), vec![])
    );
    assert_eq!(
        outcome(&[&hp("b", "after = 'a'", 50), &a]),
        (line.clone(), vec![])
    );
    assert_eq!(
        outcome(&[&a, &hp("b", "allow = 'mod-conflict'", 50)]),
        (line.clone(), vec![])
    );
    let through = [&a, "mod = 'c'\nneeds = 'a'\nbefore = 'b'", &hp("b", "", 50)];
    assert_eq!(outcome(&through), (line, vec![]));

    let short = "mod = 'a'\nchange.components.beast.fields.armour = 1";
    let long = "mod = 'b'\nchange.components.beast.fields.armour.default = 2";
    assert_eq!(
        outcome(&[short, long]),
        ("31 2 [bone, ink]".into(), vec!["ba".into()])
    );
}

#[test]
fn an_edit_of_what_a_rival_has_removed_is_skipped() {
    let remove = "mod = 'r'\nremove.components.beast.states.march.after = '1s'";
    for edit in ["change", "add"] {
        let edit =
            format!("mod = 'e'\n{edit}.components.beast.states.march.after.1000ms = 'print(1)'");
        assert_eq!(outcome(&[remove, &edit]).1, ["er"]);
        assert_eq!(outcome(&[&edit, remove]).1, ["re"]);
        assert_eq!(printed(GAME, &[remove, &edit], 90).len(), 1);
    }
    let twice =
        |name| format!("mod = '{name}'\nremove.prefabs.crab.components.beast.drops = ['ink']");
    assert_eq!(
        outcome(&[&twice("a"), &twice("b")]),
        ("31 0 [bone]".into(), vec!["ba".into()])
    );

    let knowing = "mod = 'e'\nafter = 'r'\nchange.components.beast.states.march.after.1s = ''";
    assert_eq!(errors(GAME, &[remove, knowing]).mods_at_fault(), ["e"]);
}

#[test]
fn an_error_in_another_file_points_at_the_edit_that_caused_it() {
    let cases = [
        (
            "remove.components.beast.fields = ['armour']",
            "removes `components.beast.fields.armour`",
        ),
        (
            "change.components.beast.fields.hp.max = 20",
            "changes `components.beast.fields.hp.max`",
        ),
        (
            "change.constants.bonus = { type = 'bool', default = true }",
            "changes `constants.bonus.type`",
        ),
        (
            "remove.components.beast.states = 'march'",
            "removes `components.beast.states.march`",
        ),
        (
            "add.components.beast.fields.owner = { type = 'entity', required = true }",
            "adds `components.beast.fields.owner`",
        ),
    ];
    let harmless =
        |at| format!("mod = 'n{at}'\nglobals.g{at} = 1\nadd.components.beast.fields.f{at} = 1");
    for (edit, note) in cases {
        let mut mods: Vec<String> = (0..20).map(harmless).collect();
        mods[13] = format!("mod = 'bad'\nglobals.before = 1\n{edit}\nadd.entities.a.order = 1");
        let found = errors(GAME, &mods.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(found.mods_at_fault(), ["bad"], "{found}");
        assert_eq!(found[0].location().file(), "world.toml");
        assert!(
            found[0].message().starts_with("mod `bad` breaks this"),
            "{found}"
        );
        let cause = found[0].related().last().unwrap();
        assert_eq!(cause.message(), format!("mod `bad` {note} here"));
        assert_eq!(
            (cause.location().file(), cause.location().line()),
            ("13/mod.toml", 3)
        );
    }
}

#[test]
fn of_two_mods_the_later_is_at_fault_and_of_the_game_none() {
    let declares = "mod = 'a'\nglobals.x = 1\nfunctions.f = 'world.x += 1'";
    let removes = "mod = 'b'\nremove.globals = 'x'";
    assert_eq!(errors(GAME, &[declares, removes]).mods_at_fault(), ["b"]);

    let removes = "mod = 'a'\nremove.prefabs = 'crab'\nremove.entities = 'a'";
    let found = errors(GAME, &[removes, "mod = 'b'\nentities.b.extends = 'crab'"]);
    assert_eq!(found.mods_at_fault(), ["b"]);
    assert_eq!(
        found[0].related()[0].message(),
        "mod `a` removes `prefabs.crab` here"
    );

    let broken = format!("{GAME}update = 'speed = 1'");
    assert!(
        errors(&broken, &["mod = 'a'\nglobals.speed = 1"])
            .mods_at_fault()
            .is_empty()
    );
}

#[test]
fn an_element_that_a_rival_has_taken_away_is_skipped() {
    let (drops, handlers) = (
        "prefabs.crab.components.beast.drops",
        "components.beast.states.march.after.1s",
    );
    let cases = [
        (
            format!("change.{drops} = ['ink', 'pearl']"),
            format!("remove.{drops} = ['bone', 'ink']"),
            "31 0 [pearl]",
        ),
        (
            format!("change.{handlers} = 'print(1)'"),
            format!("remove.{handlers} = [\"print('on')\"]"),
            "31 0 [bone, ink]",
        ),
        (
            format!("remove.{handlers} = [\"print('on')\"]"),
            format!("remove.{handlers} = [{{ do = \"print('on')\" }}]"),
            "31 0 [bone, ink]",
        ),
    ];
    for (first, second, line) in cases {
        let (a, b) = (
            format!("mod = 'a'\n{first}"),
            format!("mod = 'b'\n{second}"),
        );
        assert_eq!(outcome(&[&a, &b]), (line.into(), vec!["ba".into()]));
        let knowing = format!("after = 'a'\n{b}");
        assert_eq!(errors(GAME, &[&a, &knowing]).mods_at_fault(), ["b"]);
    }

    let a = format!("mod = 'a'\nremove.{drops} = ['ink']");
    let misspelt = format!("mod = 'b'\nremove.{drops} = ['boen']");
    assert_eq!(errors(GAME, &[&a, &misspelt]).mods_at_fault(), ["b"]);
}

#[test]
fn an_edit_of_what_is_no_longer_inherited_points_at_the_removal() {
    let removes = "mod = 'a'\nremove.prefabs.crab.components = ['beast']";
    for edit in [
        "change.entities.a.components.beast.hp = 1",
        "remove.entities.a.components = ['beast']",
    ] {
        let found = errors(GAME, &[removes, &format!("mod = 'b'\n{edit}")]);
        assert_eq!(found.mods_at_fault(), ["b"]);
        let error = found.iter().find(|it| it.code() == "invalid-edit").unwrap();
        assert_eq!(
            error.related()[0].message(),
            "mod `a` removes `prefabs.crab.components.beast` here"
        );
    }
}

#[test]
fn a_key_that_another_mod_has_added_to_a_map_is_for_change() {
    let game = "world = 'w'\nglobals.prices = { type = 'map<string, int>' }";
    let mods = ["a", "b"].map(|it| format!("mod = '{it}'\nadd.globals.prices.default.rope = 1"));
    let found = errors(game, &[&mods[0], &mods[1]]);
    assert!(found[0].help().unwrap().contains("`change`"), "{found}");
}
