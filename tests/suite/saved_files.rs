//! Files as editors and platforms save them give the same results, at the same places.

use std::fs;

use worldloom::{Diagnostics, Runtime, World};

use crate::support::lines;

const TOML: &str = r#"world = "café"
[components.c]
    fields.sign = """
open
late"""
    on_attach = """
    # Says what the sign does.
    print('é {sign}')
    print(1 // DIVISOR)
    """
[entities.e.components.c]
"#;

const RON: &str = r#"(world: "café", // A comment.
    components: {"c": (
        fields: {"sign": "open
late"},
        on_attach: "
            # Says what the sign does.
            print('é {sign}')
            print(1 // DIVISOR)
        ",
    )},
    entities: {"e": (components: {"c": ()})},
)
"#;

/// Each sample, with the line and column of its `DIVISOR` when a tab stands for each indent.
const SAMPLES: [(&str, &str, &str); 2] = [("toml", TOML, "9:13"), ("ron", RON, "8:15")];

/// Saves files in a new folder and loads the first.
fn load(files: &[(&str, &[u8])]) -> Result<World, Diagnostics> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    World::load(folder.path().join(files[0].0))
}

/// The names and texts under which an indented sample may be saved. An indent is one character.
fn ways_to_save(extension: &str, sample: &str) -> Vec<(String, String)> {
    let name = format!("w.{extension}");
    let plain = sample.replace("    ", " ");
    let crlf = plain.replace('\n', "\r\n");
    vec![
        (name.clone(), plain.clone()),
        (name.clone(), format!("\u{feff}{plain}")),
        (name.clone(), format!("\u{feff}{crlf}")),
        (name.clone(), crlf),
        (name.clone(), sample.replace("    ", "\t")),
        (name.clone(), plain.trim_end().to_owned()),
        (name.to_uppercase(), plain.clone()),
        (format!("mój świat [2]/é {name}"), plain),
    ]
}

#[test]
fn every_way_of_saving_runs_alike() {
    for (extension, sample, _) in SAMPLES {
        for (name, text) in ways_to_save(extension, &sample.replace("DIVISOR", "1")) {
            let world = load(&[(&name, text.as_bytes())]).unwrap();
            assert_eq!(world.name(), "café");
            let printed = lines(&mut Runtime::start(&world).unwrap());
            assert_eq!(printed, ["é open\nlate", "1"], "{name}: {text:?}");
        }
    }
}

#[test]
fn every_way_of_saving_gives_the_same_line_and_column() {
    for (extension, sample, place) in SAMPLES {
        for (name, text) in ways_to_save(extension, sample) {
            let found = load(&[(&name, text.as_bytes())]).unwrap_err();
            assert_eq!(found.len(), 1, "{found}");
            let expected = format!("{name}:{place}: error[unknown-name]");
            assert!(found.to_string().contains(&expected), "{found}: {text:?}");
        }
    }
}

#[test]
fn a_byte_order_mark_takes_no_column() {
    for (name, text) in [("w.toml", " wrld = 1"), ("w.ron", "(wrld: 1)")] {
        let found = load(&[(name, format!("\u{feff}{text}").as_bytes())]).unwrap_err();
        let location = found[0].location();
        assert_eq!((location.line(), location.column()), (1, 2), "{found}");
    }
}

#[test]
fn includes_find_files_whatever_they_are_called() {
    let root = "include = ['dwa słowa.RON', 'części [[]1]/*']";
    let world = load(&[
        ("my world [old]/w.toml", root.as_bytes()),
        ("my world [old]/dwa słowa.RON", b"(entities: (a: ()))"),
        ("my world [old]/części [1]/É.TOML", b"[entities.b]"),
    ]);
    let runtime = Runtime::start(&world.unwrap()).unwrap();
    assert!(runtime.entity("a").is_ok() && runtime.entity("b").is_ok());
}

#[test]
fn other_encodings_are_refused_by_name() {
    for (extension, sample, _) in SAMPLES {
        let marked = format!("\u{feff}{sample}");
        let utf_16 = |text: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(order).collect()
        };
        let latin_1 = sample.chars().map(|letter| u8::try_from(letter).unwrap());
        for (encoding, bytes) in [
            ("UTF-16", utf_16(&marked, u16::to_le_bytes)),
            ("UTF-16", utf_16(&marked, u16::to_be_bytes)),
            ("UTF-16", utf_16(sample, u16::to_le_bytes)),
            ("Latin-1", latin_1.collect()),
        ] {
            let found = load(&[(&format!("w.{extension}"), &bytes)]).unwrap_err();
            assert_eq!((found.len(), found[0].code()), (1, "encoding"), "{found}");
            assert!(found[0].message().contains(encoding), "{found}");
            assert_eq!(found[0].help(), Some("save it as UTF-8"));
        }
    }
}

#[test]
fn characters_that_pass_for_others_are_named() {
    for (name, text, column, words) in [
        ("w.toml", "world =\u{a0}'a'", 8, "kind of space (U+00A0)"),
        ("w.toml", "world\u{a0}= 'a'", 6, "kind of space (U+00A0)"),
        ("w.toml", "\u{3000}world = 'a'", 1, "kind of space (U+3000)"),
        ("w.toml", "seed = 1\n\u{feff}world = 'a'", 1, "invisible"),
        ("w.toml", "world = “a b”", 9, "curly quote"),
        ("w.toml", "# a\rworld = 'a'\r", 4, "carriage return alone"),
        ("w.toml", "world = '\u{a0}“a", 13, "not closed"),
        ("w.ron", "(world\u{a0}: \"a\")", 7, "kind of space (U+00A0)"),
        ("w.ron", "(world: “a”)", 9, "curly quote"),
        (
            "w.ron",
            "// a\r(world: \"a\")\r",
            5,
            "carriage return alone",
        ),
        ("w.ron", "(world: \"\u{a0}“a)", 9, "not closed"),
    ] {
        let found = load(&[(name, text.as_bytes())]).unwrap_err();
        assert!(found[0].message().contains(words), "{text:?}: {found}");
        assert_eq!(found[0].location().column(), column, "{text:?}: {found}");
    }
}
