//! The general schema, and the one that knows a world.

use std::fs;
use std::path::{Path, PathBuf};

use jsonschema::Validator;
use serde_json::Value;

use crate::support::{files_under, marks, repository, worldloom};

fn printed(args: &[&str]) -> String {
    let run = worldloom(&repository(""), args);
    assert_eq!(run.status, 0, "{args:?}\n{}", run.stderr);
    run.stdout
}

fn schema(world: Option<&Path>) -> Value {
    let mut args = vec!["schema"];
    args.extend(world.and_then(Path::to_str));
    serde_json::from_str(&printed(&args)).unwrap()
}

fn validator(world: Option<&Path>) -> Validator {
    jsonschema::validator_for(&schema(world)).unwrap()
}

fn document(file: &Path) -> Option<Value> {
    let text = match file.extension()?.to_str()? {
        "toml" => fs::read_to_string(file).unwrap(),
        "ron" => printed(&["convert", file.to_str()?, "--to", "toml"]),
        _ => return None,
    };
    Some(toml::from_str(&text).unwrap())
}

fn documents(folder: &Path) -> Vec<(PathBuf, Value)> {
    let files = files_under(folder).into_iter();
    let read = |file: PathBuf| document(&file).map(|document| (file, document));
    files.filter_map(read).collect()
}

/// A few cases are about worlds that do not load, and those have no schema of their own.
fn is_refused(file: &Path) -> bool {
    worldloom(&repository(""), &["check", file.to_str().unwrap()]).status == 1
}

fn assert_passes(validator: &Validator, file: &Path, document: &Value) {
    if let Err(error) = validator.validate(document) {
        panic!("{}: {error}", file.display());
    }
}

#[test]
fn every_case_and_shipped_file_passes_both_schemas() {
    let general = validator(None);
    for folder in ["tests/cases/run", "worlds"].map(repository) {
        let (mut worlds, mut parts) = (Vec::new(), Vec::new());
        for (file, document) in documents(&folder) {
            assert_passes(&general, &file, &document);
            let text = fs::read_to_string(&file).unwrap();
            if !marks(&text, '!').is_empty() && is_refused(&file) {
                continue;
            }
            let is_case = !marks(&text, '$').is_empty();
            if is_case || document["world"].is_string() {
                let own = validator(Some(&file));
                assert_passes(&own, &file, &document);
                worlds.push((file.parent().unwrap().to_owned(), own));
            } else {
                parts.push((file, document));
            }
        }
        assert!(!worlds.is_empty());
        for (file, document) in parts {
            let mut above = worlds.iter().filter(|world| file.starts_with(&world.0));
            let passes = above.any(|world| world.1.is_valid(&document));
            assert!(passes, "{}", file.display());
        }
    }
}

const WORLD: &str = r#"
world = "w"
enums.mood = ["calm", "wild"]
messages.Hit.fields.damage = 1
prefabs.beast = {}

[components.body]
doc = "Flesh and bone."
fields.hp = { default = 1, min = 0, max = 9, doc = "Hit points." }
fields.mood.type = "mood"
fields.at.type = "vec2"
fields.rest = "1s"
fields.beat.type = "timer"
fields.odds.type = "map<mood, list<float>>"
"#;

fn sample_schema() -> Value {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("w.toml"), WORLD).unwrap();
    schema(Some(folder.path()))
}

fn passes(validator: &Validator, text: &str) -> bool {
    validator.is_valid(&toml::from_str(text).unwrap())
}

#[test]
fn structural_mistakes_fail_both_schemas() {
    let own = jsonschema::validator_for(&sample_schema()).unwrap();
    let general = validator(None);
    for text in [
        "wrold = 'w'",
        "tick_rate = 0",
        "prefabs.p.count = 2",
        "entities.e.components.body = 1",
        "components.c.states.s.type = 'last'",
        "components.c.on.Hit.too = 's'",
        "[[telegrams]]\nto = 'e'",
    ] {
        assert!(!passes(&general, text) && !passes(&own, text), "{text}");
    }
}

#[test]
fn only_a_worlds_schema_knows_its_names_and_types() {
    let own = jsonschema::validator_for(&sample_schema()).unwrap();
    let general = validator(None);
    for (form, right, wrong) in [
        ("entities.e.components.? = {}", "body", "bdy"),
        ("prefabs.p.children.c.components.body.? = 1", "hp", "h"),
        ("entities.e.components.body.hp = ?", "9", "10"),
        ("entities.e.components.body.hp = ?", "0", "-1"),
        ("entities.e.components.body.hp = ?", "1", "1.5"),
        ("entities.e.components.body.mood = '?'", "wild", "sad"),
        ("entities.e.components.body.at = ?", "[1, 2.5]", "[1]"),
        ("entities.e.components.body.rest = '?'", "3 frames", "3"),
        ("entities.e.components.body.? = 1", "hp", "beat"),
        ("entities.e.components.body.odds.? = [1]", "calm", "sad"),
        ("entities.e.extends = ['?']", "beast", "best"),
        ("prefabs.p.without = '?'", "body", "bdy"),
        ("components.c.requires = '?'", "body", "bdy"),
        ("components.c.listens = '?'", "Hit", "Hot"),
        ("components.c.states.s.on.? = ''", "Hit", "Hot"),
        ("[[telegrams]]\nmessage = '?'", "Hit", "Hot"),
        ("[[telegrams]]\nmessage = 'Hit'\ndata.? = 1", "damage", "d"),
    ] {
        let [right, wrong] = [right, wrong].map(|word| form.replace('?', word));
        assert!(passes(&own, &right), "{right}");
        assert!(passes(&general, &wrong) && !passes(&own, &wrong), "{wrong}");
    }
}

#[test]
fn docs_become_descriptions() {
    let body = &sample_schema()["definitions"]["ComponentValues"]["properties"]["body"];
    assert_eq!(body["description"], "Flesh and bone.");
    let hp = &body["properties"]["hp"];
    assert_eq!(hp["description"], "Hit points.\n\n`int`");
}
