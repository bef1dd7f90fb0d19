//! The order, faults and limits of includes.

use std::io;

use super::*;

#[test]
fn includes_come_first_and_once() {
    let outcome = read_files(&[
        (
            "./w/root.toml",
            "include = ['z.ron', 'parts/*', './parts/../z.ron']",
        ),
        ("w/z.ron", "\u{feff}(include: \"root.toml\")"),
        ("w/parts/a.toml", "include = 'c.TOML'"),
        ("w/parts/b.toml", "include = '*'"),
        ("w/parts/c.TOML", ""),
        ("w/parts/d.toml", ""),
    ]);
    outcome.assert_problems(&[]);
    let order = "w/z.ron w/parts/c.TOML w/parts/a.toml w/parts/d.toml w/parts/b.toml w/root.toml";
    assert_eq!(outcome.names.join(" "), order);
    assert!(!outcome.loaded.incomplete);
}

#[test]
fn one_faulty_file_hides_no_other() {
    let outcome = read_files(&[
        (
            "w.toml",
            "include = ['no.toml', 'no/*', '/a.toml', 'a.txt', 'a.toml', 'b.ron', 'c.ron']",
        ),
        ("a.toml", "x = ["),
        ("b.ron", "(seed: 1)"),
        ("c.ron", "[]"),
    ]);
    outcome.assert_problems(&[
        "bad-include ['no.toml'] cannot read `no.toml`: there is no such file",
        "bad-include ['no/*'] `no/*` matches no",
        "bad-include ['/a.toml'] `/a.toml` is not a relative path",
        "bad-include ['a.txt'] cannot read `a.txt`: its name does not end in",
        "syntax",
        "misplaced-key [seed] `seed` cannot be set in an included file",
        "wrong-shape [[]] a world file must be a table, not a list",
    ]);
    assert_eq!(outcome.names, ["b.ron", "w.toml"]);
    assert!(outcome.loaded.incomplete);
}

#[test]
fn a_misplaced_include_is_still_followed() {
    let outcome = read_files(&[("w.toml", "[globals]\ninclude = 'a.toml'"), ("a.toml", "")]);
    outcome.assert_problems(&["misplaced-key [include]"]);
    assert_eq!(outcome.names, ["a.toml", "w.toml"]);
}

#[test]
fn a_missing_root_is_unreadable() {
    let outcome = read_with(&Files::new(), "w.toml", Limits::default());
    outcome.assert_problems(&["unreadable-file [] cannot read `w.toml`"]);
    assert!(outcome.loaded.files.is_empty() && outcome.loaded.incomplete);
}

/// Files named by numbers, each of which includes the next. It cannot list them.
struct Chain {
    last: usize,
}

impl Source for Chain {
    fn read(&self, path: &str, _: u64) -> io::Result<Vec<u8>> {
        Ok(match path.trim_end_matches(".ron").parse::<usize>() {
            Ok(number) if number == self.last => "()".into(),
            Ok(number) => format!("(include: \"{}.ron\")", number + 1).into(),
            Err(_) => "(include: \"*\")".into(),
        })
    }
}

#[test]
fn the_longest_chain_is_read() {
    let outcome = read_with(&Chain { last: 100_000 }, "1.ron", Limits::default());
    outcome.assert_problems(&[]);
    assert_eq!(
        (outcome.names.len(), &*outcome.names[0]),
        (100_000, "100000.ron")
    );
}

#[test]
fn each_limit_is_reported_once() {
    let limited = |change: fn(&mut Limits)| {
        let mut limits = Limits::default();
        change(&mut limits);
        read_with(&Chain { last: 99 }, "1.ron", limits)
    };
    limited(|limits| limits.files = 3).assert_problems(&["limit [\"4.ron\"]"]);
    limited(|limits| limits.total_bytes = 36).assert_problems(&["limit [\"3.ron\"]"]);
    limited(|limits| limits.file_bytes = 18).assert_problems(&["limit [\"9.ron\"]"]);
    limited(|limits| limits.file_bytes = 1).assert_problems(&["limit [] `1.ron` is larger"]);
}

#[test]
fn a_source_that_cannot_list_says_so() {
    read_with(&Chain { last: 1 }, "w.ron", Limits::default())
        .assert_problems(&["bad-include [\"*\"] cannot list the folder `.`: this source"]);
}
