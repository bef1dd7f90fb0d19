//! What holds for any world with any mods.
//!
//! `WORLDLOOM_SEEDS=0..1000 cargo test --test suite mods::properties` tries more of them.

use std::collections::BTreeSet;
use std::ops::Range;

use ordered_json::{Value, json};
use worldloom::{Runtime, World};

use super::generated::{Author, Mod, Written};
use crate::support::dice::Dice;
use crate::support::lines;

const FRAMES: usize = 8;

fn seeds(usual: u64) -> Range<u64> {
    let Ok(text) = std::env::var("WORLDLOOM_SEEDS") else {
        return 0..usual;
    };
    let (first, end) = text.split_once("..").expect("a range such as 0..100");
    first.parse().unwrap()..end.parse().unwrap()
}

/// All that a world prints until its entities are removed, and what they held by then.
fn transcript(world: &World) -> Vec<String> {
    let mut game = Runtime::start(world).unwrap();
    for _ in 0..FRAMES {
        game.step().unwrap();
    }
    let mut said = lines(&mut game);
    for entity in game.entities() {
        let Ok(name) = game.name(entity) else {
            continue;
        };
        // An entity with no components has nothing to show.
        let reply = game.command(format!("{name} show")).unwrap();
        let shown = reply.unwrap_or_default();
        // Fields are shown as declared, and their order is no rule.
        let mut shown: Vec<String> = shown.lines().map(str::to_owned).collect();
        shown.sort();
        said.extend(shown);
    }
    for entity in game.entities().into_iter().rev() {
        game.despawn(entity).unwrap();
    }
    said.extend(lines(&mut game));
    said
}

fn load(written: &Written, seed: u64) -> World {
    let world = written.load();
    world.unwrap_or_else(|problems| panic!("{written}seed {seed}: {problems}"))
}

#[track_caller]
fn assert_same_run(worlds: [&World; 2], context: &str) {
    let [one, other] = worlds.map(transcript);
    let differing = one.iter().zip(&other).find(|(a, b)| a != b);
    assert!(
        one == other,
        "{context}: they run differently: {differing:?}"
    );
}

/// Each waits for the one before it, so they can be given in any order.
fn chain(mods: &mut [Mod], dice: &mut Dice) {
    for later in 1..mods.len() {
        let (holder, key, named) = dice.pick(&[
            (later, "needs", later - 1),
            (later, "after", later - 1),
            (later - 1, "before", later),
        ]);
        let name = json!(mods[named].name);
        mods[holder].files.last_mut().unwrap()[key] = name;
    }
    mods.reverse();
}

#[test]
fn a_world_with_mods_is_the_world_edited_by_hand() {
    let (mut used, mut hashed) = (BTreeSet::new(), 0);
    for seed in seeds(30) {
        let mut author = Author::new(seed);
        let world = author.world.clone();
        let mut mods = ["one", "two", "three"].map(|name| author.write_mod(name, None));
        if author.dice.one_in(2) {
            chain(&mut mods, &mut author.dice);
        }
        let with_mods = Written::new(&world, &mods, &mut author.dice);
        let by_hand = Written::new(&author.world, &[], &mut author.dice);
        let worlds = [&load(&with_mods, seed), &load(&by_hand, seed)];

        let context = format!("{with_mods}by hand:\n{by_hand}seed {seed}");
        assert_same_run(worlds, &context);
        if !author.has_added_blocks() {
            let [one, other] = worlds.map(World::content_hash);
            assert!(one == other, "{context}: their hashes differ");
            hashed += 1;
        }
        used.append(&mut author.used);
    }
    assert!(hashed > 0, "no hashes were compared");
    assert_eq!(Author::unused_kinds(&used), [[""; 2]; 0]);
}

#[test]
fn mods_that_touch_different_things_commute() {
    let (mut tried, mut loaded) = (0, 0);
    for seed in seeds(20) {
        let mut author = Author::new(seed);
        let world = author.world.clone();
        let first = author.write_mod("one", None);
        author.world = world.clone();
        let second = author.write_mod("two", Some(&first));
        let written = Written::new(&world, &[first, second], &mut author.dice);
        let mut swapped = written.clone();
        swapped.roots.reverse();

        let context = format!("{written}seed {seed}");
        tried += 1;
        match [written.load(), swapped.load()] {
            [Ok(one), Ok(other)] => {
                assert_same_run([&one, &other], &context);
                let is_same = one.content_hash() == other.content_hash();
                assert!(is_same, "{context}: their hashes differ");
                let warnings = one.warnings().to_string();
                assert!(!warnings.contains("mod-conflict"), "{context}: {warnings}");
                loaded += 1;
            }
            // One may use what the other removes.
            [Err(_), Err(_)] => {}
            [Err(problems), _] | [_, Err(problems)] => {
                panic!("{context}: only one order fails: {problems}")
            }
        }
    }
    assert!(loaded * 2 > tried, "only {loaded} of {tried} pairs load");
}

/// Some part of a tree, more likely a deep one.
fn part<'a>(tree: &'a mut Value, dice: &mut Dice) -> &'a mut Value {
    let count = match tree {
        Value::Array(list) => list.len(),
        Value::Object(table) => table.len(),
        _ => 0,
    };
    if count == 0 || dice.one_in(6) {
        return tree;
    }
    let inner = match tree {
        Value::Array(list) => list.get_mut(dice.below(count)),
        table => table
            .as_object_mut()
            .unwrap()
            .values_mut()
            .nth(dice.below(count)),
    };
    part(inner.unwrap(), dice)
}

fn damage_tree(file: &mut Value, world: &mut Value, dice: &mut Dice) {
    let keys = [
        "add",
        "change",
        "remove",
        "default",
        "fields",
        "states",
        "components",
        "children",
        "rows",
        "extends",
        "without",
        "on",
        "enter",
        "do",
        "values",
        "body",
        "xs",
        "kid",
        "needs",
        "with",
        "",
    ];
    let strays = [
        json!(-1),
        json!(0.5),
        json!(true),
        json!(""),
        json!("= 1 // 0"),
        json!([]),
        json!({}),
        json!([[], {}, "beast", 3]),
        json!([dice.pick(&keys)]),
        part(world, dice).clone(),
        part(file, dice).clone(),
    ];
    let stray = dice.pick(&strays);
    let target = match dice.one_in(5) {
        true => &mut *file,
        false => part(file, dice),
    };
    match (dice.below(3), target) {
        (0, Value::Object(table)) => drop(table.insert(dice.pick(&keys).to_owned(), stray)),
        // What is under one key goes under another, such as another verb.
        (_, Value::Object(table)) if !table.is_empty() => {
            let key = table.keys().nth(dice.below(table.len())).unwrap().clone();
            let value = table.shift_remove(&key).unwrap();
            table.insert(dice.pick(&keys).to_owned(), value);
        }
        (_, target) => *target = stray,
    }
}

fn damage_text(text: &mut String, dice: &mut Dice) {
    let start = dice.below(text.len() + 1);
    let end = text
        .len()
        .min(start + dice.pick(&[0, 1, 5, usize::MAX / 2]));
    text.replace_range(start..end, dice.pick(&["", ".", "[", "}", "\"", "\n", "é"]));
}

#[test]
fn a_damaged_mod_loads_or_is_blamed() {
    let (mut loaded, mut refused) = (0, 0);
    for seed in seeds(8) {
        let mut author = Author::new(seed);
        let mut world = author.world.clone();
        let mods = ["one", "two"].map(|name| author.write_mod(name, None));
        let dice = &mut author.dice;
        for round in 0..60 {
            let mut mods = mods.clone();
            let files = &mut mods[dice.below(2)].files;
            let file = dice.below(files.len());
            damage_tree(&mut files[file], &mut world, dice);
            if !files[file].is_object() {
                continue;
            }
            let mut written = Written::new(&world, &mods, dice);
            if dice.one_in(5) {
                let file = 1 + dice.below(written.texts.len() - 1);
                damage_text(&mut written.texts[file].1, dice);
            }
            let context = format!("{written}seed {seed}, round {round}");
            let outcome = std::panic::catch_unwind(|| {
                let world = written.load()?;
                Ok::<_, worldloom::Diagnostics>((world.content_hash(), transcript(&world)))
            });
            match outcome.unwrap_or_else(|_| panic!("{context}: it panicked")) {
                Ok(_) => loaded += 1,
                Err(problems) => {
                    let is_blamed = problems.mods_at_fault().into_iter().next().is_some();
                    assert!(is_blamed, "{context}: no mod is at fault for {problems}");
                    refused += 1;
                }
            }
        }
    }
    assert!(loaded > 0 && refused > 0, "{loaded} loaded, {refused} not");
}
