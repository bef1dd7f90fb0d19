//! `Loader`, as a game uses it.

use std::cell::RefCell;
use std::path::PathBuf;
use std::{fs, io};

use tempfile::TempDir;
use worldloom::{Diagnostics, ErrorKind, Files, Folder, Limits, Loader, Runtime, Source, World};

/// A file that no mod may read. Were it read, the load would succeed or would quote it.
const SECRET: &str = "entities.hush_hush = {}";

/// A folder that holds a world in `game`, an empty `mods`, and `private/secret.toml`.
struct Disk(TempDir);

impl Disk {
    fn new() -> Disk {
        let disk = Disk(tempfile::tempdir().unwrap());
        disk.write("game/world.toml", "entities.own = {}");
        disk.write("private/secret.toml", SECRET);
        fs::create_dir(disk.at("mods")).unwrap();
        disk
    }

    fn at(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), text).unwrap();
    }

    /// Writes the root of a mod in the folder of its name.
    fn add(&self, name: &str, text: &str) {
        let root = format!("mod = '{name}'\n{text}");
        self.write(&format!("mods/{name}/mod.toml"), &root);
    }

    #[cfg(unix)]
    fn link(&self, path: &str, target: &str) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.at(target), self.at(path)).unwrap();
    }

    fn world(&self) -> Loader<'static> {
        Loader::new(self.at("game/world.toml"))
    }

    fn loader(&self) -> Loader<'static> {
        self.world().mods(self.at("mods"))
    }

    /// Asserts that the mod `a` is refused however it is given, and that nothing outside was read.
    #[track_caller]
    fn assert_confined(&self, text: &str) {
        self.add("a", text);
        self.add("other", "");
        let spy = Spy(Folder::new(self.at("")), RefCell::default());
        let named = self.world().mods(self.at("mods/a/mod.toml"));
        for loader in [
            self.loader(),
            named.mods(self.at("mods/other")),
            self.world().mods_from(&spy, "mods"),
        ] {
            let problems = loader.load().expect_err(text);
            assert_eq!(problems[0].code(), "bad-include", "{text}: {problems}");
            assert_eq!(at_fault(&problems), ["a"], "{text}: {problems}");
            assert!(!format!("{problems:?}").contains("hush_hush"));
        }
        let read = spy.1.take();
        assert!(
            !read.iter().any(|it| it.contains("private")),
            "{text}: {read:?}"
        );
    }
}

/// Notes where each file that is read really is.
struct Spy(Folder, RefCell<Vec<String>>);

impl Source for Spy {
    fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
        let top = self.0.identity("")?;
        let real = self.0.identity(path)?.replacen(&top, "", 1);
        self.1.borrow_mut().push(real);
        self.0.read(path, max_bytes)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.0.list(folder)
    }

    fn identity(&self, path: &str) -> io::Result<String> {
        self.0.identity(path)
    }
}

fn at_fault(problems: &Diagnostics) -> Vec<String> {
    let names = problems.mods_at_fault().into_iter();
    names.map(str::to_owned).collect()
}

fn mods(world: &World) -> Vec<&str> {
    world.mods().map(|it| it.name()).collect()
}

fn entities(world: &World) -> Vec<String> {
    let game = Runtime::start(world).unwrap();
    let names = game.entities().into_iter().map(|it| game.name(it).unwrap());
    names.collect()
}

/// As a game would: drops whichever are at fault, until the rest load.
fn load_what_works(mut loader: Loader) -> Result<World, Diagnostics> {
    for _ in 0..20 {
        match loader.load() {
            Err(problems) if !at_fault(&problems).is_empty() => {
                loader = at_fault(&problems)
                    .iter()
                    .fold(loader, |all, it| all.without(it));
            }
            outcome => return outcome,
        }
    }
    panic!(
        "leaving out those at fault does not help: {:?}",
        loader.load()
    );
}

#[test]
fn mods_come_from_disk_and_from_other_sources_in_the_order_given() {
    let disk = Disk::new();
    disk.write("mods/1/mod.toml", "mod = 'zebra'\nversion = '2 beta'");
    disk.write("mods/2/any.ron", "(mod: \"ant\")");
    let built_in = Files::new().with("hard.toml", "mod = 'hard'\nentities.boss = {}");
    let loader = disk.loader().mods_from(&built_in, "hard.toml");
    let world = loader.load().unwrap();
    let found: Vec<_> = world.mods().map(|it| (it.name(), it.version())).collect();
    assert_eq!(
        found,
        [("ant", None), ("zebra", Some("2 beta")), ("hard", None)]
    );
    assert_eq!(entities(&world), ["own", "boss"]);

    // Each load looks again.
    disk.add("new", "");
    assert_eq!(
        mods(&loader.load().unwrap()),
        ["ant", "new", "zebra", "hard"]
    );
    let loader = loader.without("zebra").without("no_such_mod");
    assert_eq!(mods(&loader.load().unwrap()), ["ant", "new", "hard"]);
}

#[test]
fn a_folder_may_be_empty_and_a_mod_may_be_given_twice() {
    let disk = Disk::new();
    assert_eq!(mods(&disk.loader().load().unwrap()), [""; 0]);
    disk.add("a", "entities.a = {}");
    let twice = disk.loader().mods(disk.at("mods/a/../a/mod.toml"));
    assert_eq!(mods(&twice.load().unwrap()), ["a"]);
}

#[test]
fn of_two_copies_the_later_is_at_fault_and_their_name_leaves_both_out() {
    let disk = Disk::new();
    disk.add("a", "version = '1'");
    disk.write("mods/copy/mod.toml", "mod = 'a'\nversion = '2'");
    let world = load_what_works(disk.loader()).unwrap();
    let versions: Vec<_> = world.mods().map(|it| it.version()).collect();
    assert_eq!(versions, [Some("1")]);
    assert_eq!(mods(&disk.loader().without("a").load().unwrap()), [""; 0]);
}

#[test]
fn a_source_that_cannot_list_gives_the_mods_that_are_named() {
    struct Archive(Files);
    impl Source for Archive {
        fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
            self.0.read(path, max_bytes)
        }
    }
    let files = Files::new()
        .with("a/mod.toml", "mod = 'a'\ninclude = 'part.toml'")
        .with("a/part.toml", "entities.a = {}");
    let (disk, archive) = (Disk::new(), Archive(files));
    let world = disk.world().mods_from(&archive, "a/mod.toml").load();
    assert_eq!(entities(&world.unwrap()), ["own", "a"]);
    assert!(disk.world().mods_from(&archive, "a").load().is_err());
}

#[test]
fn no_path_leads_out_of_a_mod() {
    let disk = Disk::new();
    disk.write(
        "mods/a/in/deep.toml",
        "include = '../../../private/secret.toml'",
    );
    disk.write("mods/a_neighbour/part.toml", "entities.neighbour = {}");
    let absolute = disk.at("private/secret.toml");
    let absolute = absolute.to_str().unwrap().replace('\\', "/");
    for path in [
        "../../private/secret.toml",
        "in/../../../private/secret.toml",
        "in/deep.toml",
        "../../private/*.toml",
        "../../*/secret.toml",
        "../../**",
        "**/../../../private/secret.toml",
        "../a_neighbour/part.toml",
        "../../game/world.toml",
        "..\\..\\private\\secret.toml",
        &absolute,
    ] {
        disk.assert_confined(&format!("include = '{path}'"));
        disk.assert_confined(&format!("with.other = '{path}'"));
    }
}

#[test]
fn a_refusal_does_not_tell_what_exists_outside() {
    let disk = Disk::new();
    #[cfg(unix)]
    disk.link("mods/a/out", "private");
    let refusal = |pattern: &str, name: &str| {
        disk.add("a", &format!("include = '{}'", pattern.replace('%', name)));
        let problems = disk.loader().load().unwrap_err();
        problems.to_string().replace(name, "%")
    };
    for (pattern, there) in [
        ("../../private/%.toml", "secret"),
        ("../../private/%*.toml", "secret"),
        ("../../%/*.toml", "private"),
        ("out/%.toml", "secret"),
        ("out/%*.toml", "secret"),
    ] {
        assert_eq!(refusal(pattern, there), refusal(pattern, "absent"));
    }
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_a_mod() {
    let disk = Disk::new();
    disk.link("mods/a/files/out.toml", "private/secret.toml");
    disk.link("mods/a/folders/out", "private");
    disk.link("mods/a/chain/first.toml", "mods/a/files/out.toml");
    for path in [
        "files/out.toml",
        "files/*.toml",
        "chain/first.toml",
        "folders/out/secret.toml",
        "folders/out/*.toml",
        "folders/*/secret.toml",
        "folders/**",
    ] {
        disk.assert_confined(&format!("include = '{path}'"));
        disk.assert_confined(&format!("with.other = '{path}'"));
    }
}

#[cfg(unix)]
#[test]
fn links_within_a_mod_are_followed_and_their_loops_end() {
    let disk = Disk::new();
    disk.add("a", "include = ['same.toml', '**', 'in/../in/part.toml']");
    disk.write("mods/a/in/part.toml", "entities.a = {}");
    disk.link("mods/a/same.toml", "mods/a/in/part.toml");
    disk.link("mods/a/in/loop", "mods/a");
    disk.link("mods/loop", "mods");
    assert_eq!(entities(&disk.loader().load().unwrap()), ["own", "a"]);
}

#[cfg(unix)]
#[test]
fn a_mods_folder_may_be_a_link_and_confines_it_all_the_same() {
    let disk = Disk::new();
    disk.write("work/a/mod.toml", "mod = 'a'\ninclude = 'part.toml'");
    disk.write("work/a/part.toml", "entities.a = {}");
    disk.link("mods/a", "work/a");
    assert_eq!(entities(&disk.loader().load().unwrap()), ["own", "a"]);
    disk.assert_confined("include = '../../private/secret.toml'");
}

#[cfg(unix)]
#[test]
fn a_root_that_is_a_link_out_of_its_folder_is_not_read() {
    for root in ["mods/a/mod.toml", "mods/a.toml"] {
        let disk = Disk::new();
        disk.write("private/root.toml", "mod = 'hush_hush'\ninclude = '*.toml'");
        disk.link(root, "private/root.toml");
        for loader in [disk.loader(), disk.world().mods(disk.at(root))] {
            let problems = loader.load().unwrap_err().to_string();
            assert!(problems.contains("outside the mod's folder"), "{problems}");
            assert!(!problems.contains("hush_hush"), "{problems}");
            assert_eq!(entities(&load_what_works(loader).unwrap()), ["own"]);
        }
    }
}

#[test]
fn a_mod_in_memory_is_confined_too() {
    let files = Files::new()
        .with("world.toml", "")
        .with("secret.toml", SECRET)
        .with("a/mod.toml", "mod = 'a'\ninclude = '../secret.toml'")
        .with("b/mod.toml", "mod = 'b'\ninclude = '../*.toml'");
    let loader = Loader::from_source(&files, "world.toml").mods_from(&files, "");
    assert_eq!(at_fault(&loader.load().unwrap_err()), ["a", "b"]);
}

fn limited(disk: &Disk, change: fn(&mut Limits)) -> Loader<'static> {
    let mut limits = Limits::default();
    change(&mut limits);
    disk.loader().limits(limits)
}

fn comment(bytes: usize) -> String {
    "#".repeat(bytes)
}

#[test]
fn limits_on_files_and_bytes_count_the_world_and_its_mods_together() {
    let disk = Disk::new();
    disk.write("game/world.toml", "include = '?.toml'");
    for name in ["x", "y", "z"] {
        disk.write(&format!("game/{name}.toml"), &comment(1000));
    }
    disk.add("a", &comment(1200));
    disk.add("b", "include = 'part.toml'");
    disk.write("mods/b/part.toml", &comment(2000));
    let enough = limited(&disk, |it| (it.files, it.total_bytes) = (7, 6300));
    assert_eq!(mods(&enough.load().unwrap()), ["a", "b"]);
    for loader in [
        limited(&disk, |it| it.files = 6),
        limited(&disk, |it| it.total_bytes = 6200),
        limited(&disk, |it| it.file_bytes = 1500),
    ] {
        let problems = loader.load().unwrap_err();
        assert_eq!(problems[0].code(), "limit", "{problems}");
        assert_eq!(at_fault(&problems), ["b"], "{problems}");
        assert_eq!(mods(&load_what_works(loader).unwrap()), ["a"]);
    }
    // Roots count as well.
    fs::remove_dir_all(disk.at("mods/b")).unwrap();
    for loader in [
        limited(&disk, |it| it.files = 4),
        limited(&disk, |it| it.total_bytes = 4000),
        limited(&disk, |it| it.file_bytes = 1100),
    ] {
        assert_eq!(loader.load().unwrap_err()[0].code(), "limit");
        assert_eq!(mods(&load_what_works(loader).unwrap()), [""; 0]);
    }
}

#[test]
fn a_mod_too_large_to_search_does_not_take_the_others_with_it() {
    let disk = Disk::new();
    for name in ["a", "huge", "z"] {
        disk.add(name, "");
    }
    for at in 0..30 {
        disk.write(&format!("mods/huge/{at}.toml"), &comment(100));
    }
    for loader in [
        limited(&disk, |it| it.files = 20),
        limited(&disk, |it| it.total_bytes = 2000),
    ] {
        assert_eq!(loader.load().unwrap_err()[0].code(), "limit");
        assert_eq!(mods(&load_what_works(loader).unwrap()), ["a", "z"]);
    }
}

#[test]
fn the_limit_on_steps_halts_a_mods_endless_action() {
    let disk = Disk::new();
    let text = "components.spin.update = 'let n = 0; while n >= 0 { n += 1 }'";
    disk.add(
        "a",
        &format!("{text}\nadd.entities.own.components.spin = {{}}"),
    );
    let mut limits = Limits::default();
    limits.steps = 1000;
    let mut game = Runtime::start(&disk.loader().limits(limits).load().unwrap()).unwrap();
    let halt = game.step().unwrap_err();
    assert_eq!(halt.kind(), ErrorKind::Halted);
    assert_eq!(halt.location().unwrap().mod_name(), Some("a"));
}

#[test]
fn a_game_goes_on_without_every_kind_of_broken_mod() {
    let disk = Disk::new();
    disk.write(
        "game/world.toml",
        "globals.score = 0\ncomponents.c.update = 'world.score += 1'\nentities.own.components.c = {}",
    );
    disk.add("good", "entities.good = {}\nwith.typo = 'more.toml'");
    disk.write("mods/good/more.toml", "entities.more = {}");
    for (name, text) in [
        ("typo", "change.globals.scroe = 1"),
        ("needy", "needs = 'typo'"),
        ("lonely", "needs = 'absent'"),
        ("hen", "needs = 'egg'"),
        ("egg", "needs = 'hen'"),
        ("jealous", "excludes = 'good'"),
        ("twin", "entities.own = {}"),
        ("thief", "remove.globals = ['score']"),
        ("retyper", "change.globals.score = 'none'"),
        ("bossy", "tick_rate = 5"),
        ("garbled", "entities = ["),
        ("lost", "include = 'absent.toml'"),
    ] {
        disk.add(name, text);
    }
    disk.write("mods/nameless/mod.toml", "mod = 3");
    let world = load_what_works(disk.loader()).unwrap();
    assert_eq!(mods(&world), ["good"]);
    assert_eq!(entities(&world), ["own", "good"]);
}

#[test]
fn no_mod_is_blamed_for_the_worlds_own_fault() {
    let disk = Disk::new();
    disk.write("game/world.toml", "entities.own.extends = 'absent'");
    disk.add("a", "entities.a = {}");
    let problems = disk.loader().load().unwrap_err();
    assert_eq!(problems[0].code(), "unknown-prefab");
    assert_eq!(problems[0].location().mod_name(), None);
    assert_eq!(at_fault(&problems), [""; 0]);
}

#[test]
fn a_warning_puts_no_mod_at_fault() {
    let disk = Disk::new();
    disk.write("game/world.toml", "globals.score = 0");
    disk.add("a", "change.globals.score = 1");
    disk.add("b", "change.globals.score = 2");
    let world = disk.loader().load().unwrap();
    let mut warnings = world.warnings().iter();
    assert!(warnings.any(|it| it.code() == "mod-conflict"));
    assert_eq!(at_fault(world.warnings()), [""; 0]);
    assert_eq!(Runtime::start(&world).unwrap().global("score"), Ok(2));
}
