//! The watcher, on real files.

use std::fs;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use tempfile::TempDir;
use worldloom::{Diagnostics, Runtime, Watcher, World};

const PAUSE: Duration = Duration::from_millis(10);
/// Pauses before giving up: half a minute.
const PATIENCE: u32 = 3000;

/// A world in `top/w/`, whose files each declare entities.
pub struct Site {
    top: TempDir,
    pub watcher: Watcher,
}

pub fn entity(name: &str) -> String {
    format!("entities.{name} = {{}}\n")
}

fn root(include: &str) -> String {
    format!("world = 'w'\ninclude = [{include}]\n")
}

/// The entities' names, or the first problem's code.
pub fn summary(loaded: Result<World, Diagnostics>) -> String {
    match loaded {
        Ok(world) => {
            let listed = Runtime::start(&world).unwrap().command("world entities");
            let listed = listed.unwrap().unwrap_or_default();
            let names = listed.lines().filter_map(|line| line.split(' ').next());
            names.collect::<Vec<_>>().join(" ")
        }
        Err(problems) => problems[0].code().to_owned(),
    }
}

impl Site {
    /// Each of `files` is a path and its one entity.
    pub fn new(include: &str, files: &[(&str, &str)]) -> Site {
        let top = tempfile::tempdir().unwrap();
        let watcher = Watcher::new(top.path().join("top/w/world.toml")).unwrap();
        let mut site = Site { top, watcher };
        site.write("world.toml", &root(include));
        for (path, name) in files {
            site.write(path, &entity(name));
        }
        site.watcher.load().unwrap();
        site
    }

    /// Changes the watcher's settings.
    pub fn with(self, change: impl FnOnce(Watcher) -> Watcher) -> Site {
        let watcher = change(self.watcher);
        Site { watcher, ..self }
    }

    pub fn at(&self, path: &str) -> PathBuf {
        self.top.path().join("top/w").join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), text).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.at(from), self.at(to)).unwrap();
    }

    /// Waits for this outcome. A slow machine may show a half-done edit first.
    #[track_caller]
    pub fn expect(&mut self, wanted: &str) {
        let mut seen = Vec::new();
        for _ in 0..PATIENCE {
            match self.watcher.poll().map(summary) {
                Some(found) if found == wanted => return,
                other => seen.extend(other),
            }
            sleep(PAUSE);
        }
        panic!("waited for `{wanted}`, and saw {seen:?}");
    }

    #[track_caller]
    pub fn expect_nothing(&mut self) {
        for _ in 0..40 {
            assert_eq!(self.watcher.poll().map(summary), None);
            sleep(PAUSE);
        }
    }
}

#[test]
fn every_way_of_saving_is_seen_again_and_again() {
    let mut site = Site::new("'parts/a.toml'", &[("parts/a.toml", "a")]);
    for round in 0..2 {
        site.write("parts/a.toml", &entity("in_place"));
        site.expect("in_place");
        site.write("parts/draft", &entity("renamed"));
        site.rename("parts/draft", "parts/a.toml");
        site.expect("renamed");
        site.rename("parts/a.toml", &format!("parts/a.toml~{round}"));
        site.write("parts/a.toml", &entity("backed_up"));
        site.expect("backed_up");
    }
}

#[test]
fn what_changes_no_file_of_the_world_gives_nothing() {
    let mut site = Site::new("'parts/a*.toml'", &[("parts/a.toml", "a")]);
    site.write("parts/draft", &entity("a"));
    site.rename("parts/draft", "parts/a.toml");
    site.write("parts/b.toml", &entity("unmatched"));
    site.write("notes.txt", "hello");
    site.expect_nothing();
    site.write("parts/a2.toml", &entity("b"));
    site.expect("a b");
    site.expect_nothing();
}

#[test]
fn a_newly_included_file_is_followed_even_before_it_exists() {
    let mut site = Site::new("", &[]);
    site.write("world.toml", &root("'../far/away/a.toml'"));
    site.expect("bad-include");
    fs::create_dir(site.at("../far")).unwrap();
    site.expect_nothing();
    site.write("../far/away/a.toml", &entity("a"));
    site.expect("a");
    site.write("../far/away/a.toml", &entity("b"));
    site.expect("b");
}

#[test]
fn a_deep_glob_gains_and_loses_matches() {
    let mut site = Site::new("'parts/**/*.toml'", &[("parts/a.toml", "a")]);
    fs::create_dir_all(site.at("parts/x/y")).unwrap();
    site.expect_nothing();
    site.write("parts/x/y/b.toml", &entity("b"));
    site.expect("a b");
    fs::remove_file(site.at("parts/a.toml")).unwrap();
    site.expect("b");
    site.write("elsewhere/c.toml", &entity("c"));
    site.rename("elsewhere", "parts/z");
    site.expect("b c");
    site.rename("parts/x", "gone");
    site.expect("c");
}

#[test]
fn a_folder_may_be_deleted_or_swapped_for_another() {
    let mut site = Site::new("'parts/in/a.toml'", &[("parts/in/a.toml", "a")]);
    // The same text in a new folder gives nothing to report, yet the old watch has ended.
    site.write("copy/in/a.toml", &entity("a"));
    site.rename("parts", "old");
    site.rename("copy", "parts");
    sleep(30 * PAUSE);
    site.watcher.poll();
    site.write("parts/in/a.toml", &entity("b"));
    site.expect("b");

    fs::remove_dir_all(site.top.path().join("top")).unwrap();
    site.expect("unreadable-file");
    site.write("world.toml", &root("'parts/in/a.toml'"));
    site.write("parts/in/a.toml", &entity("c"));
    site.expect("c");
    site.write("parts/in/a.toml", &entity("d"));
    site.expect("d");
}

#[test]
fn a_broken_edit_is_reported_once_and_the_mended_world_is_whole() {
    let mut site = Site::new("'parts/a.toml'", &[("parts/a.toml", "a")]);
    site.write("world.toml", "include = [");
    site.expect("syntax");
    site.write("parts/a.toml", &entity("b"));
    site.expect_nothing();
    site.write("world.toml", &root("'parts/a.toml'"));
    site.expect("b");
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_to_its_target_and_may_be_repointed() {
    use std::os::unix::fs::symlink;

    let mut site = Site::new("", &[("../x/a.toml", "a")]);
    symlink("../x/a.toml", site.at("link.toml")).unwrap();
    site.write("world.toml", &root("'link.toml'"));
    site.expect("a");
    site.write("../x/a.toml", &entity("b"));
    site.expect("b");
    for target in ["link.toml", "../y/later.toml"] {
        symlink(target, site.at("new")).unwrap();
        site.rename("new", "link.toml");
        site.expect("bad-include");
    }
    site.write("../y/later.toml", &entity("c"));
    site.expect("c");
}

#[test]
fn a_log_that_never_rests_does_not_hold_an_edit_back() {
    let mut site = Site::new("'*.toml'", &[("a.toml", "a")]);
    site.write("a.toml", &entity("b"));
    let loaded = (0..PATIENCE).find_map(|line| {
        site.write("run.log", &line.to_string());
        sleep(PAUSE);
        site.watcher.poll()
    });
    assert_eq!(loaded.map(summary).as_deref(), Some("b"));
}

#[test]
fn a_watcher_can_go_to_another_thread() {
    let mut site = Site::new("'a.toml'", &[("a.toml", "a")]);
    site.write("a.toml", &entity("b"));
    std::thread::spawn(move || site.expect("b")).join().unwrap();
}

#[test]
fn a_deferred_load_comes_again_once_unless_an_edit_comes_first() {
    let mut site = Site::new("'a.toml'", &[("a.toml", "a")]);
    site.watcher.defer();
    site.write("a.toml", &entity("b"));
    site.expect("b");
    assert!(!site.watcher.is_settled());
    site.watcher.defer();
    assert!(site.watcher.poll().is_none());
    site.expect("b");
    assert!(site.watcher.is_settled());
    site.expect_nothing();
    site.write("a.toml", &entity("c"));
    site.expect("c");
    assert!(!site.watcher.is_settled());
}
