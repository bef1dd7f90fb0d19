//! Converting changes no tree.

use std::path::Path;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use super::*;

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "components", "entities", "states", "children", "fields", "on", "type", "default", "telegrams",
    "", "a", "r", "a.b", "1.5s", "3", "é", "two words", "None", "Some", "true", "inf", "\"", "\n",
];
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "final", "'", "'''", "\"", "\"\"\"", "\"#", "\\", "\n", "\r\n", "\t", "\0", "\u{1b}", "\u{7f}",
    "\u{85}", "\u{feff}", "🐺", " ", "#", "//", "a piece that is long enough to fill half a line",
];
#[rustfmt::skip]
const SCALARS: &[&str] = &[
    "true", "0", "-9223372036854775808", "9223372036854775807", "-0.0", "0.1", "1.0", "1e300",
    "5e-324", "1e16", "0.10000000149011612", "inf", "-inf", "NaN",
];

fn below(random: &mut Pcg32, count: usize) -> usize {
    random.next_u32() as usize % count
}

fn pick(random: &mut Pcg32, choices: &[&'static str]) -> &'static str {
    choices[below(random, choices.len())]
}

fn any_table(random: &mut Pcg32, depth: usize) -> String {
    let (mut keys, mut text) = (Vec::new(), String::new());
    for _ in 0..below(random, 5) {
        let among = if below(random, 2) == 0 { 9 } else { KEYS.len() };
        let key = pick(random, &KEYS[..among]);
        if !keys.contains(&key) {
            keys.push(key);
            text += &format!("{key:?}: {},", any_value(random, depth + 1));
        }
    }
    format!("{{{text}}}")
}

fn any_value(random: &mut Pcg32, depth: usize) -> String {
    let count = below(random, 4);
    match below(random, if depth < 6 { 8 } else { 3 }) {
        0 => pick(random, SCALARS).to_owned(),
        1 => format!("{:?}", f64::from_bits(random.next_u64())),
        2 => {
            let text: String = (0..count).map(|_| pick(random, PIECES)).collect();
            format!("{text:?}")
        }
        3 => {
            let items: Vec<_> = (0..count).map(|_| any_value(random, depth + 1)).collect();
            format!("[{}]", items.join(","))
        }
        _ => any_table(random, depth),
    }
}

fn converted(text: &str, from: Format, to: Target) -> String {
    let result = convert(text, FileId(0), from, to);
    result.unwrap_or_else(|why| panic!("{why:?}\n{text}")).text
}

/// A tree in written order, but for its top-level keys.
fn outline(text: &str, format: Format) -> String {
    let mut root = load::parse(text, FileId(0), format, 64).expect(text).root;
    if let Kind::Table(pairs) = &mut root.kind {
        pairs.sort_by(|a, b| a.key.cmp(&b.key));
    }
    root.outline()
}

fn assert_round_trip(toml: &str) {
    let ron = converted(toml, Format::Toml, Target::Ron);
    let back = converted(&ron, Format::Ron, Target::Toml);
    let wanted = outline(toml, Format::Toml);
    assert_eq!(outline(&back, Format::Toml), wanted, "{ron}\n{back}");
    assert!(::ron::from_str::<::ron::Value>(&ron).is_ok(), "{ron}");
}

#[test]
fn generated_trees_survive_both_ways() {
    for seed in 0..500 {
        let ron = any_table(&mut Pcg32::new(seed, 0), 0);
        let toml = converted(&ron, Format::Ron, Target::Toml);
        let wanted = outline(&ron, Format::Ron);
        assert_eq!(outline(&toml, Format::Toml), wanted, "seed {seed}\n{toml}");
        assert_round_trip(&toml);
    }
}

#[test]
fn the_trees_of_real_worlds_survive() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    for folder in ["tests/cases/run", "worlds"] {
        let Ok(found) = roots::search(&repository.join(folder)) else {
            panic!("{folder} cannot be read");
        };
        assert!(!found.worlds.is_empty());
        for path in [found.worlds, found.mods, found.others].concat() {
            if Format::of(path.to_str().unwrap()) == Some(Format::Toml) {
                assert_round_trip(&std::fs::read_to_string(path).unwrap());
            }
        }
    }
}

#[test]
fn the_deepest_tree_survives() {
    assert_round_trip(&format!("components.c{} = {{}}", ".states.s".repeat(31)));
}
