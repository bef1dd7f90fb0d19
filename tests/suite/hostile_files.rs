//! No file, however damaged or large, panics, hangs or overflows the stack while it loads.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use worldloom::{Diagnostics, Files, Limits, Runtime, World};

use crate::support::dice::Dice;
use crate::support::{files_under, lines, repository};

/// The stack that no content may overflow.
const STACK: usize = if cfg!(debug_assertions) {
    2 << 20
} else {
    1 << 20
};
/// Far more links than the stack has room for, if each took a call.
const CHAIN: usize = 20_000;

/// What mutations put in, apart from the text's own words.
const ODD_WORDS: &str = r#"" ' """ \ [ ] ( ) { } , . = : ; # @ / - % ż 🐝 0 -1 1e308 0s none self
    9223372036854775807 99999999999h [] {} previous parallel history"#;

const ARENA: &str = r#"
enums.mood = ["happy", "sad"]
messages.Hit.fields.damage = 1
functions.twice = { params = ["x: int"], returns = "int", do = "return x * 2" }
prefabs.wolf = { components.health = {}, children.tail = {} }
entities.alice.components.c.e = "bob"
entities.bob.extends = "wolf"

[components.health]
fields.hp = { default = 10, min = 0 }
on.Hit = "hp -= msg.damage; if hp == 0 { despawn self }"

[components.c]
requires = "health"
initial = "idle"
states = { idle = {}, alert = {} }
fields = {
    b = true, n = 7, x = 1.5, s = "żółw", d = "2s",
    v.type = "vec2", o.type = "mood", e.type = "entity", t.type = "timer",
    f = { type = "fn(int) -> int", default = "twice" },
    l = { type = "list<int>", default = [1, 2] },
    m.type = "map<string, float>",
}
"#;

/// Sound actions of `c` in the [`ARENA`].
const ACTIONS: &[&str] = &[
    "n += n * 2 // 3 % 5 - -n; x /= n / 2; d = d * x + 3 frames",
    "for i in 0..n { l.push(i) }; l[0] = l.pop(); l.remove(n)",
    "m[s] = x; if s in m and not b { m.clear() } else { print(keys(m)) }",
    "v = normalize(vec2(x, n)) * 2; v.x += length(v); n = floor(pow(x, n))",
    "s += '{x:.2} {o} {t} {f} {e}'; o = 'sad'; n = f(pick(l))",
    "send Hit(damage: n) to e after d with receipt; cascade Hit to self",
    "t = schedule twice(n) after 1 frames every d; print(remaining(t)); cancel t",
    "e = spawn wolf(health.hp: n) under e; set_parent(e, self); despawn e",
    "attach c(n: n) to e; observe e; goto alert; detach c from e",
    "n = if e has health { e.health.hp } else { random(0, n) }; b = c is idle",
];

fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK);
        thread.spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    change(&mut limits);
    limits
}

/// Runs of letters and digits, and each other character by itself.
fn pieces(text: &str) -> Vec<&str> {
    let is_sign = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let mut pieces = Vec::new();
    for run in text.split_inclusive(is_sign) {
        let (word, sign) = run.split_at(run.trim_end_matches(is_sign).len());
        pieces.extend([word, sign].into_iter().filter(|piece| !piece.is_empty()));
    }
    pieces
}

/// Drops, adds or replaces one or two pieces.
fn mutate(text: &str, dice: &mut Dice) -> String {
    let mut pieces = pieces(text);
    let odd: Vec<&str> = ODD_WORDS.split_whitespace().collect();
    let is_word = |piece: &&str| piece.starts_with(char::is_alphanumeric);
    let words: Vec<&str> = pieces.iter().copied().filter(is_word).collect();
    for _ in 0..=dice.below(2) {
        let at = dice.below(pieces.len());
        match dice.below(6) {
            0 => pieces[at] = "",
            1 => pieces.insert(at, dice.pick(&odd)),
            2 => pieces[at] = dice.pick(&odd),
            // A word for a word most often gets past the parsers.
            _ => {
                if let Some(word) = pieces[at..].iter_mut().find(|piece| is_word(piece)) {
                    *word = dice.pick(&words);
                }
            }
        }
    }
    pieces.concat()
}

/// Loads a world, gives it a command and runs it briefly. Tells whether it loaded.
fn exercise(files: &Files, root: &str) -> bool {
    let small = limits(|limits| {
        limits.entities = 500;
        limits.steps = 5_000;
        limits.memory = 8 << 20;
    });
    let world = match World::load_with_limits(files, root, small) {
        Ok(world) => world,
        Err(diagnostics) => {
            assert!(diagnostics.to_string().contains("error["));
            return false;
        }
    };
    if let Ok(mut runtime) = Runtime::start(&world) {
        // A refusal or a halt is as good as success here.
        let _ = runtime.command("alice go");
        while runtime.frame() < 10 && runtime.step().is_ok() {
            lines(&mut runtime);
        }
    }
    true
}

/// As [`exercise`], with one more file, which is shown if it causes a panic.
fn exercise_with(files: &Files, root: &str, path: &str, text: &str) -> bool {
    let files = files.clone().with(path, text.to_owned());
    catch_unwind(|| exercise(&files, root)).unwrap_or_else(|_| panic!("{path}:\n{text}"))
}

/// The name and text of each world file in a folder, without lines that are comments.
fn samples(folder: &Path) -> Vec<(String, String)> {
    let sample = |path: &Path| {
        let name = path.strip_prefix(folder).unwrap().to_str().unwrap();
        let text = fs::read_to_string(path).unwrap();
        let kept = text.split_inclusive('\n');
        let kept = kept.filter(|line| !line.starts_with(['#', '/']));
        (name.replace('\\', "/"), kept.collect())
    };
    let mut paths = files_under(folder);
    paths.retain(|path| {
        path.extension()
            .is_some_and(|end| end == "toml" || end == "ron")
    });
    paths.iter().map(|path| sample(path)).collect()
}

/// Mutates each file of a folder in turn, and counts the worlds that loaded and that did not.
fn mutate_folder(folder: &str, rounds: usize, root_of: fn(&str) -> String) -> (usize, usize) {
    let samples = samples(&repository(folder));
    let add = |files: Files, (path, text): &(String, String)| files.with(path, text.clone());
    let files = samples.iter().fold(Files::new(), add);
    let mut loaded = 0;
    for (path, text) in &samples {
        let mut dice = Dice::new(text.len() as u64);
        for _ in 0..rounds {
            let mutated = mutate(text, &mut dice);
            loaded += usize::from(exercise_with(&files, &root_of(path), path, &mutated));
        }
    }
    (loaded, samples.len() * rounds - loaded)
}

#[test]
fn no_mutated_case_panics() {
    let (loaded, refused) = on_small_stack(|| mutate_folder("tests/cases/run", 20, str::to_owned));
    assert!(loaded > 50 && refused > 50, "{loaded} and {refused}");
}

#[test]
fn no_mutated_shipped_world_panics() {
    let root_of = |path: &str| {
        let toml = format!("{}/world.toml", path.split('/').next().unwrap());
        match repository("worlds").join(&toml).exists() {
            true => toml,
            false => toml.replace(".toml", ".ron"),
        }
    };
    let (loaded, refused) = on_small_stack(|| mutate_folder("worlds", 30, root_of));
    assert!(loaded > 5 && refused > 5, "{loaded} and {refused}");
}

fn exercise_action(action: &str) -> bool {
    let text = format!("{ARENA}methods.go = '''\n{action}\n'''");
    exercise_with(&Files::new(), "w.toml", "w.toml", &text)
}

#[test]
fn no_mutated_action_panics() {
    let mut dice = Dice::new(1);
    for action in ACTIONS {
        assert!(exercise_action(action), "{action}");
        let mutated = (0..150).map(|_| mutate(action, &mut dice));
        let loaded = on_small_stack(|| mutated.filter(|text| exercise_action(text)).count());
        assert!((1..150).contains(&loaded), "{loaded} from {action}");
    }
}

fn load(files: &Files, root: &str, limits: Limits) -> Result<World, Diagnostics> {
    on_small_stack(|| World::load_with_limits(files, root, limits))
}

fn load_text(name: &str, text: String) -> Result<World, Diagnostics> {
    load(&Files::new().with(name, text), name, Limits::default())
}

#[track_caller]
fn assert_one_short(result: Result<World, Diagnostics>, code: &str, words: &str) {
    let diagnostics = result.unwrap_err();
    let shown = diagnostics.to_string();
    assert_eq!(diagnostics.len(), 1, "{shown:.2000}");
    assert_eq!(diagnostics[0].code(), code, "{shown}");
    assert!(shown.contains(words) && shown.len() < 600, "{shown}");
}

/// One line for each link of a chain, from its number and the next.
fn chain(length: usize, link: impl Fn(usize, usize) -> String) -> String {
    (0..length).map(|n| link(n, n + 1) + "\n").collect()
}

/// `0.toml` and on, each 100 bytes long and including the next. The last includes the first.
fn ring_of_files(count: usize) -> Files {
    (0..count).fold(Files::new(), |files, n| {
        let line = format!("include = '{}.toml'", (n + 1) % count);
        files.with(&format!("{n}.toml"), format!("{line:100}"))
    })
}

#[test]
fn files_are_limited_in_size_and_number() {
    let files = ring_of_files(10);
    let within = |change: fn(&mut Limits)| load(&files, "0.toml", limits(change));
    within(|l| (l.file_bytes, l.total_bytes, l.files) = (100, 1000, 10)).unwrap();
    assert_one_short(within(|l| l.file_bytes = 99), "limit", "99 bytes");
    assert_one_short(within(|l| l.total_bytes = 999), "limit", "999 bytes");
    assert_one_short(within(|l| l.files = 9), "limit", "9 files");
}

#[test]
fn a_world_that_is_too_large_is_refused_before_its_parts_are_parsed() {
    let root = format!("{:100}", "include = ['a.toml', '*', 'b.toml']");
    let files = Files::new()
        .with("w.toml", root)
        .with("a.toml", "?".repeat(100))
        .with("b.toml", " ".repeat(100));
    let within = |bytes| load(&files, "w.toml", limits(|l| l.total_bytes = bytes));
    assert_one_short(within(299), "limit", "w.toml:1:22");
    assert_one_short(within(300), "syntax", "a.toml");
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + core + &close.repeat(depth)
}

#[test]
fn deep_data_is_refused() {
    for depth in [65, 100_000] {
        for (name, start, open, close, end) in [
            ("w.toml", "a = ", "[", "]", ""),
            ("w.toml", "a = ", "{ a = ", "}", ""),
            ("w.toml", "", "a.", "", " = 1"),
            ("w.ron", "(a: ", "[", "]", ")"),
            ("w.ron", "(a: ", "(a: ", ")", ")"),
            ("w.ron", "(a: ", "{\"a\": ", "}", ")"),
        ] {
            let text = format!("{start}{}{end}", nested(open, "1", close, depth));
            assert_one_short(load_text(name, text), "limit", "64");
        }
    }
}

#[test]
fn deep_brackets_in_actions_are_refused() {
    for (open, core, close) in [
        ("(", "1", ")"),
        ("[", "1", "]"),
        ("abs(", "1", ")"),
        ("if true { ", "1", " } else { 0 }"),
    ] {
        let world = |depth| {
            let value = nested(open, core, close, depth);
            load_text("w.toml", format!("functions.f = 'let x = {value}'"))
        };
        world(60).unwrap();
        assert_one_short(world(65), "limit", "64");
        assert_one_short(world(100_000), "limit", "64");
    }
}

#[test]
fn deep_types_are_refused_whether_written_or_inferred() {
    let written = |depth| format!("globals.g.type = '{}'", nested("list<", "int", ">", depth));
    let inferred = |depth| {
        let wrappings = chain(depth, |n, next| format!("let a{next} = [a{n}]"));
        format!("functions.f = '''let a0 = 1\n{wrappings}'''")
    };
    for text in [written, inferred] {
        load_text("w.toml", text(60)).unwrap();
        assert_one_short(load_text("w.toml", text(65)), "limit", "64");
        assert_one_short(load_text("w.toml", text(CHAIN)), "limit", "64");
    }
}

/// An entity made of `p0`, where each prefab has these children, made of the next.
fn prefabs_within_prefabs(depth: usize, children: &[&str]) -> String {
    let child = |name| {
        chain(depth, |n, next| {
            format!("prefabs.p{n}.children.{name}.extends = 'p{next}'")
        })
    };
    let prefabs: String = children.iter().map(child).collect();
    format!("{prefabs}prefabs.p{depth} = {{}}\nentities.e.extends = 'p0'")
}

#[test]
fn deep_entities_are_refused() {
    let world = |depth| load_text("w.toml", prefabs_within_prefabs(depth, &["a"]));
    world(63).unwrap();
    assert_one_short(world(64), "limit", "64");
    assert_one_short(world(CHAIN), "limit", "64");
}

#[test]
fn declared_entities_are_counted_before_they_are_made() {
    for text in [
        "entities.e.count = 10_000_001".to_owned(),
        "entities.e.count = 1_000_000_000_000_000_000".to_owned(),
        "entities.e = { count = 4_000_000, children.c.count = 4_000_000 }".to_owned(),
        "entities = { a.count = 6_000_000, b.count = 6_000_000 }".to_owned(),
        prefabs_within_prefabs(60, &["a", "b"]),
    ] {
        assert_one_short(load_text("w.toml", text), "limit", "entities");
    }
}

#[test]
fn a_long_chain_of_includes_needs_no_stack() {
    load(&ring_of_files(CHAIN), "0.toml", Limits::default()).unwrap();
}

#[test]
fn long_chains_load_and_long_cycles_give_one_short_error() {
    for (table, key, code) in [
        ("prefabs", "extends", "prefab-cycle"),
        ("components", "requires", "requires-cycle"),
    ] {
        let links = chain(CHAIN, |n, next| format!("{table}.x{n}.{key} = 'x{next}'"));
        let ending = |last| load_text("w.toml", format!("{links}{table}.x{CHAIN}.{key} = {last}"));
        ending("[]").unwrap();
        assert_one_short(ending("'x0'"), code, "x0");
    }
}
