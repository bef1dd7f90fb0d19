//! The watcher, with mods on real files.

use std::fs;

use worldloom::{Limits, Loss, Runtime};

use crate::watch::{Site, entity, summary};

/// A mod with one entity of its own name.
fn named(name: &str) -> String {
    format!("mod = '{name}'\n{}", entity(name))
}

/// A world with the entity `own`, and the folder `mods` beside its own.
fn modded(files: &[(&str, &str)]) -> Site {
    let site = Site::new("'own.toml'", &[("own.toml", "own")]);
    let mods = site.at("../mods");
    fs::create_dir(&mods).unwrap();
    for (path, text) in files {
        site.write(&format!("../mods/{path}"), text);
    }
    let mut site = site.with(|watcher| watcher.mods(mods));
    site.watcher.load().unwrap();
    site
}

#[test]
fn every_file_of_a_mod_is_followed() {
    let root = "mod = 'a'\ninclude = 'parts/*.toml'\nwith.b = 'both.toml'\n";
    let mut site = modded(&[
        ("a/mod.toml", root),
        ("a/parts/1.toml", &entity("part")),
        ("a/both.toml", &entity("both")),
    ]);
    site.write("../mods/a/parts/1.toml", &entity("edited"));
    site.expect("own edited");
    site.write("../mods/a/parts/2.toml", &entity("more"));
    site.expect("own edited more");
    site.write("../mods/b/mod.toml", &named("b"));
    site.expect("own b edited more both");
    site.write("../mods/a/both.toml", &entity("last"));
    site.expect("own b edited more last");
    site.write("../mods/a/mod.toml", &named("a"));
    site.expect("own a b");
}

#[test]
fn mods_are_dropped_in_and_taken_out() {
    let mut site = modded(&[]);
    site.write("../downloads/b/mod.toml", &named("b"));
    site.rename("../downloads/b", "../mods/b");
    site.expect("own b");
    site.write("../mods/a.toml", &named("a"));
    site.expect("own a b");
    site.rename("../mods/b", "../downloads/b");
    site.expect("own a");
    fs::remove_file(site.at("../mods/a.toml")).unwrap();
    site.expect("own");

    // As an archive is unpacked: first the folder, and later its files.
    fs::create_dir(site.at("../mods/c")).unwrap();
    site.expect_nothing();
    site.write("../mods/c/mod.toml", &named("c"));
    site.expect("own c");
}

#[test]
fn the_folder_of_mods_may_be_replaced() {
    let mut site = modded(&[("a/mod.toml", &named("a"))]);
    site.write("../other/b/mod.toml", &named("b"));
    site.rename("../mods", "../old");
    site.rename("../other", "../mods");
    site.expect("own b");
    site.write("../mods/c/mod.toml", &named("c"));
    site.expect("own b c");
}

#[test]
fn what_is_no_part_of_a_loaded_mod_gives_nothing() {
    let site = modded(&[("a/mod.toml", &named("a")), ("b/mod.toml", &named("b"))]);
    let mut site = site.with(|watcher| watcher.without("b"));
    assert_eq!(summary(site.watcher.load()), "own a");
    site.write("../mods/a/picture.png", "not text");
    site.write("../mods/settings.toml", "volume = 3");
    site.write("../mods/b/mod.toml", "mod = 'b'\nentities.b.extends = 'no'");
    site.expect_nothing();
    site.write("../mods/b/mod.toml", &named("renamed"));
    site.expect("own a renamed");
}

#[test]
fn a_broken_mod_is_named_and_the_game_goes_on_when_it_is_left_out() {
    let mut site = modded(&[("a/mod.toml", &named("a"))]);
    let mut game = Runtime::start(&site.watcher.load().unwrap()).unwrap();
    let before = game.save().unwrap();
    site.write(
        "../mods/b/mod.toml",
        "mod = 'b'\nchange.entities.onw.order = 1",
    );
    site.expect("unknown-entity");
    site.expect_nothing();
    let problems = site.watcher.load().unwrap_err();
    assert_eq!(Vec::from_iter(problems.mods_at_fault()), ["b"]);

    let mut site = site.with(|watcher| watcher.without("b"));
    let world = site.watcher.load().unwrap();
    assert_eq!(game.reload(&world, Loss::Refuse).unwrap(), []);
    assert!(game.save().unwrap() == before);
    site.write("../mods/a/mod.toml", "mod = 'a'");
    site.expect("own");
}

#[test]
fn a_mod_that_is_given_twice_is_one_and_limits_cover_it() {
    let site = modded(&[("a/mod.toml", &named("a"))]);
    let again = site.at("../mods/a/mod.toml");
    let mut limits = Limits::default();
    limits.files = 3;
    let mut site = site.with(|watcher| watcher.mods(again).limits(limits));
    assert_eq!(summary(site.watcher.load()), "own a");
    site.write("../mods/b/mod.toml", &named("b"));
    site.expect("limit");
}

#[cfg(unix)]
#[test]
fn a_file_that_becomes_a_link_out_of_its_mod_is_refused() {
    let root = "mod = 'a'\ninclude = 'part.toml'";
    let mut site = modded(&[("a/mod.toml", root), ("a/part.toml", &entity("a"))]);
    site.write("../secret.toml", &entity("a"));
    std::os::unix::fs::symlink("../../secret.toml", site.at("../mods/a/new")).unwrap();
    site.rename("../mods/a/new", "../mods/a/part.toml");
    site.expect("bad-include");
}
