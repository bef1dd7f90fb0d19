//! Saves and reloads, when the mods differ.

use worldloom::{Change, ErrorKind, Files, Loader, Loss, Runtime, SaveSummary, World};

use crate::support::{lines, repository};

const GAME: &str = r#"
world = "shore"
tick_rate = 1
enums.side = ["crabs", "gulls"]
records.slot.fields.n = 0
messages.Hit.fields.amount = 1
prefabs.crab.components.beast = {}
entities.a.extends = "crab"

[components.beast]
fields = { hp = 10, side.type = "side", sides.type = "list<side>", hand.type = "slot" }
initial = "march"
states.march = {}
on.Hit = "hp -= msg.amount"

[components.banner]
"#;

/// Each mod is a name, and the rest of its root file.
fn load(mods: &[(&str, &str)]) -> World {
    let mut files = Files::new().with("world.toml", GAME);
    let mut roots = Vec::new();
    for (name, text) in mods {
        roots.push(format!("{name}/mod.toml"));
        files = files.with(&roots[roots.len() - 1], format!("mod = '{name}'\n{text}"));
    }
    let mut loader = Loader::from_source(&files, "world.toml");
    for root in &roots {
        loader = loader.mods_from(&files, root);
    }
    loader.load().unwrap()
}

fn start(mods: &[(&str, &str)]) -> Runtime {
    Runtime::start(&load(mods)).unwrap()
}

/// Goes on under another world, having checked that a restore and a reload agree, and that a
/// refusal lists every loss.
#[track_caller]
fn change_to(game: &mut Runtime, world: &World) -> Vec<String> {
    let save = game.save().unwrap();
    let restore = |loss| Runtime::builder(world, ()).restore(&save, loss);
    let changes = restore(Loss::Allow).unwrap().1;
    let refusal = restore(Loss::Refuse).err();
    assert_eq!(refusal.is_some(), changes.iter().any(Change::is_loss));
    for loss in changes.iter().filter(|change| change.is_loss()) {
        let refusal = refusal.as_ref().unwrap();
        assert_eq!(refusal.kind(), ErrorKind::Loss);
        assert!(refusal.to_string().contains(&loss.to_string()));
    }
    assert_eq!(game.reload(world, Loss::Allow).unwrap(), changes);
    assert_eq!(game.reload(world, Loss::Refuse).unwrap(), []);
    changes.iter().map(Change::to_string).collect()
}

fn losses(mut changes: Vec<String>) -> Vec<String> {
    changes.retain(|change| change.starts_with("lost: "));
    changes
}

#[test]
fn a_save_tells_its_mods_without_any_world() {
    let game = start(&[("late", "after = 'early'"), ("early", "version = '1.2'")]);
    let save = game.save().unwrap();
    let summary = SaveSummary::read(&save).unwrap();
    let mods: Vec<_> = summary.mods().map(|it| (it.name(), it.version())).collect();
    assert_eq!(summary.world(), "shore");
    assert_eq!(mods, [("early", Some("1.2")), ("late", None)]);

    let cut = SaveSummary::read(&save[..save.len() - 1]);
    assert_eq!(cut.unwrap_err().kind(), ErrorKind::DamagedSave);
    let old = std::fs::read(repository("tests/saves/1/harbour/game.save")).unwrap();
    assert_eq!(SaveSummary::read(&old).unwrap().mods().len(), 0);
}

#[test]
fn the_state_hash_does_not_follow_the_mods() {
    let hash = |mods: &[(&str, &str)]| start(mods).state_hash().unwrap();
    assert_eq!(hash(&[]), hash(&[("idle", "version = '1'")]));
    let (gull, score) = ("entities.g.components.banner = {}", "globals.score = 1");
    let both = format!("{gull}\n{score}");
    assert_eq!(hash(&[("x", gull), ("y", score)]), hash(&[("z", &both)]));
    assert_ne!(hash(&[]), hash(&[("x", gull)]));
}

#[test]
fn other_mods_are_changes_and_no_loss() {
    let [one, two] = ["version = '1'", "version = '2'"];
    let mut game = start(&[("same", one), ("gone", one), ("up", one), ("bare", one)]);
    let hard = "change.components.beast.fields.hp = 45";
    let world = load(&[("new", hard), ("bare", ""), ("up", two), ("same", one)]);
    assert_eq!(
        change_to(&mut game, &world),
        [
            "changed: the mod `gone` (version 1) is missing",
            "changed: the mod `up` (version 1) now has version 2",
            "changed: the mod `bare` (version 1) now has no version",
            "changed: the mod `new` is new",
            "changed: `beast.hp` takes its new value from the files (`a`)",
        ]
    );
}

#[test]
fn a_loss_names_the_very_mod_that_brought_the_thing() {
    let later = |action: &str| format!("add.components.beast.on_attach = '{action} after 9s'\n");
    let cases = [
        ("entities.g = {}".to_owned(), "", "an entity that"),
        (
            "add.prefabs.crab.children.claw = {}".into(),
            "",
            "an entity that",
        ),
        (
            "prefabs.gull = {}".into(),
            "world spawn gull",
            "prefab `gull`",
        ),
        ("globals.score = 0".into(), "", "`world.score`"),
        (
            "components.wet = {}".into(),
            "a attach wet",
            "component `wet`",
        ),
        (
            "add.prefabs.crab.components.banner = {}".into(),
            "",
            "no longer give",
        ),
        (
            "add.components.beast.fields.mood = 0".into(),
            "",
            "`beast.mood`",
        ),
        (
            "add.records.slot.fields.worn = false".into(),
            "a set hand slot(n:2)",
            "`slot.worn`",
        ),
        (
            "add.components.beast.states.dazed = {}".into(),
            "a goto beast dazed",
            "state `dazed`",
        ),
        (
            "add.enums.side = ['seals']".into(),
            "a set side seals",
            "`beast.side`",
        ),
        (
            "add.enums.side = ['seals']".into(),
            "a set sides [seals]",
            "`seals` in",
        ),
        (
            later("send Boo to self") + "messages.Boo = {}",
            "",
            "pending `Boo`",
        ),
        (
            later("send Hit to self") + "add.messages.Hit.fields.crit = false",
            "",
            "`crit`",
        ),
        (
            later("schedule ebb()") + "functions.ebb = 'print(1)'",
            "",
            "call of `ebb`",
        ),
    ];
    for (text, line, words) in cases {
        let mut game = start(&[("before", ""), ("it", &text), ("after", "")]);
        game.command(line).unwrap();
        let losses = losses(change_to(&mut game, &load(&[])));
        let is_right = |loss: &String| {
            loss.contains(words) && loss.contains("; that came from the missing mod `it`")
        };
        assert!(
            matches!(&losses[..], [loss] if is_right(loss)),
            "{text}: {losses:?}"
        );
    }
}

#[test]
fn like_losses_of_two_mods_are_told_apart_in_the_refusal() {
    let gulls = ("gulls", "version = '2'\nentities.gull.count = 3");
    let mut game = start(&[gulls, ("seals", "entities.seal = {}")]);
    let refusal = game.reload(&load(&[]), Loss::Refuse).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "the files have changed, and some of the state would be lost
changed: the mod `gulls` (version 2) is missing
changed: the mod `seals` is missing
lost: an entity that is no longer declared; that came from the missing mod `gulls` (`gull[0]` and 2 more)
lost: an entity that is no longer declared; that came from the missing mod `seals` (`seal`)"
    );
}

#[test]
fn a_loss_that_no_one_mod_explains_names_those_that_are_missing() {
    let script = ("x", "add.components.beast.states.march.script = 'wait 9s'");
    let lost = |mods: &[(&str, &str)]| losses(change_to(&mut start(mods), &load(&[])));
    let start = "lost: the script of `march`, which is no longer declared";
    assert_eq!(
        lost(&[script]),
        [format!("{start}; the mod `x` is missing (`a`)")]
    );
    assert_eq!(
        lost(&[script, ("y", "")]),
        [format!("{start}; the mods `x` and `y` are missing (`a`)")]
    );
}

#[test]
fn a_mod_that_is_there_is_not_called_missing() {
    let mut game = start(&[("x", "entities.g = {}")]);
    assert_eq!(
        change_to(&mut game, &load(&[("x", "")])),
        ["lost: an entity that is no longer declared (`g`)"]
    );
}

/// Sends a `Hit` that is still to come, from the same place in whichever file holds this.
fn late_hit(amount: u32) -> String {
    // A place is known by its first words, and these are long enough to fill them.
    let action = format!(
        "send Hit{} (amount: {amount}) to self after 2s",
        " ".repeat(64)
    );
    format!("\nadd.components.beast.on_attach = '{action}'")
}

/// Each `Hit` as the trace has it, and the file that it is said to come from.
fn hits(game: &mut Runtime) -> Vec<String> {
    game.set_trace(true);
    (0..3).for_each(|_| game.step().unwrap());
    let hit = |line: &String| {
        let (_, amount) = line.split_once("delivery a Hit(amount: ")?;
        let file = line.rsplit('(').next()?.split(':').next()?;
        Some(format!("{} {file}", &amount[..1]))
    };
    lines(game).iter().filter_map(hit).collect()
}

#[test]
fn a_place_stays_in_its_own_mod_or_is_dropped() {
    let (one, two) = (late_hit(1), late_hit(2));
    let (x, y) = (("x", one.as_str()), ("y", two.as_str()));
    for (mods, wanted) in [
        (vec![y, x], ["1 x/mod.toml", "2 y/mod.toml"]),
        (vec![("z", &one), x, y], ["1 x/mod.toml", "2 y/mod.toml"]),
        // It falls back on the message's declaration.
        (vec![y], ["1 world.toml", "2 y/mod.toml"]),
    ] {
        let mut game = start(&[x, y]);
        change_to(&mut game, &load(&mods));
        assert_eq!(hits(&mut game), wanted);
    }
}

#[test]
fn a_place_outlasts_a_move_of_its_mod_and_files_that_others_bring() {
    let load = |folder: &str, without: &str| {
        let root = "mod = 'x'\nwith = { p = 'p.toml', q = 'q.toml' }";
        let files = Files::new()
            .with("world.toml", GAME)
            .with("mods/p.toml", "mod = 'p'")
            .with("mods/q.toml", "mod = 'q'")
            .with(&format!("mods/{folder}/mod.toml"), root)
            .with(&format!("mods/{folder}/p.toml"), late_hit(1))
            .with(&format!("mods/{folder}/q.toml"), late_hit(2));
        let loader = Loader::from_source(&files, "world.toml").mods_from(&files, "mods");
        loader.without(without).load().unwrap()
    };
    let mut game = Runtime::start(&load("old", "nobody")).unwrap();
    change_to(&mut game, &load("new", "p"));
    assert_eq!(hits(&mut game), ["1 world.toml", "2 mods/new/q.toml"]);
}

#[test]
fn a_fault_is_not_silenced_by_that_of_another_mods_handler() {
    let faulty = |name| {
        format!("add.components.beast.always = {{ if = '1 / (hp - 10) > {name}', to = 'march' }}")
    };
    let (x, y) = (faulty(1), faulty(2));
    let mut game = start(&[("x", &x)]);
    let faults = |game: &mut Runtime| {
        (0..2).for_each(|_| game.step().unwrap());
        lines(game).join("\n")
    };
    assert!(faults(&mut game).contains("x/mod.toml"));
    change_to(&mut game, &load(&[("x", &x)]));
    assert_eq!(faults(&mut game), "");
    change_to(&mut game, &load(&[("x", &x), ("y", &y)]));
    assert!(faults(&mut game).contains("y/mod.toml"));
}
