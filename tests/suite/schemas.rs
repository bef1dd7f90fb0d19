//! The general schema, and the one that knows a world.

use std::fs;
use std::path::{Path, PathBuf};

use jsonschema::Validator;
use serde_json::Value;
use worldloom::{Files, Loader, World};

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
            if is_case
                || ["world", "mod"]
                    .iter()
                    .any(|&key| document[key].is_string())
            {
                let own = validator(Some(&file));
                assert_passes(&own, &file, &document);
                worlds.push((file.parent().unwrap().to_owned(), own));
                // A `with` file knows the names of another mod.
                let mods = file.with_file_name("mods");
                if mods.is_dir() {
                    let [world, path] = [&file, &mods].map(|it| it.to_str().unwrap());
                    let all = serde_json::from_str(&printed(&["schema", world, "--mod", path]));
                    worlds.push((mods, jsonschema::validator_for(&all.unwrap()).unwrap()));
                }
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
prefabs.wolf.components.body = {}
components.wet = {}
components.scene.script = "let hit = wait for Hit"
components.led.fields.by = { type = "entity", required = true }
records.drop.fields = { item.type = "item", weight = { default = 1, max = 9 }, tags.type = "list<mood>" }
tables.item.fields = { price = 1, next.type = "item", odds.type = "map<mood, int>" }
tables.item.rows.coin = {}
prefabs.full.children.c.components.bag.stock.coin = 1
prefabs.full.components.bag = { drops = [{ item = "coin" }], stock.coin = 1, tiers.1 = "a", best.tags = ["calm"] }

[components.bag.fields]
label = ""
gun.type = "item"
best.type = "drop"
drops.type = "list<drop>"
stock.type = "map<item, int>"
tiers.type = "map<int, string>"
summons.type = "prefab<body>"
leaves.type = "component"

[components.body]
doc = "Flesh and bone."
fields.hp = { default = 1, min = 0, max = 9, doc = "Hit points." }
fields.mood.type = "mood"
fields.at.type = "vec2"
fields.rest = "1s"
fields.twice = { type = "int", formula = "hp * 2" }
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
        "enums.e = { valeus = ['a'] }",
        "enums.e = [{ was = 'a' }]",
        "records.r.feilds.a = 1",
        "tables.item.row.tin = {}",
        "tables.item.rows.tin = 1",
        "tables.item.rows.tin.add = 1",
        "prefabs.p.add.order = 1",
        "prefabs.p.own_clock = 1",
        "components.c.lasts = 3",
        "components.c.scales_time.wrold = 0",
        "components.c.modifies.body.hp.tmes = 2",
        "prefabs.p.remove.children.c.extends = 'beast'",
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
        ("entities.e.components.body.? = 1", "hp", "twice"),
        ("components.c.modifies.?.hp.add = 'n'", "body", "bdy"),
        (
            "components.c.states.s.modifies_parent.body.?.times = 2",
            "twice",
            "h",
        ),
        ("components.c.modifies.body.mood.? = 'wild'", "set", "add"),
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
fn the_record_of_a_wait_is_no_type() {
    let schema = sample_schema();
    let names = schema["definitions"].as_object().unwrap().keys();
    assert_eq!(names.filter(|it| it.starts_with("RecordValues")).count(), 1);
}

#[test]
fn docs_become_descriptions() {
    let body = &sample_schema()["definitions"]["ComponentValues"]["properties"]["body"];
    assert_eq!(body["description"], "Flesh and bone.");
    let hp = &body["properties"]["hp"];
    assert_eq!(hp["description"], "Hit points.\n\n`int`");
}

#[test]
fn a_worlds_schema_and_the_checker_agree_on_data() {
    let own = jsonschema::validator_for(&sample_schema()).unwrap();
    let general = validator(None);
    for (form, right, wrong) in [
        ("components.body.hp = '?'", "= 1 + 1", "1 + 1"),
        ("components.body.at = [1, '?']", "= 2", "2"),
        ("components.body.rest = '?'", "= 1s * 2", "1s * 2"),
        ("components.body.mood = \"?\"", "= 'wild'", "none"),
        ("components.bag.gun = '?'", "coin", "cion"),
        ("components.bag.gun = '?'", "none", "nil"),
        ("components.bag.drops = '?'", "= [drop()]", "[]"),
        ("components.bag.drops = ['?']", "= drop()", "drop"),
        ("components.bag.best.? = 2", "weight", "wieght"),
        ("components.bag.drops = [{ weight = ? }]", "9", "10"),
        ("components.bag.stock.? = 1", "coin", "none"),
        ("components.bag.tiers.? = ''", "-12", "012"),
        ("components.bag.summons = '?'", "wolf", "beast"),
        ("components.bag.leaves = '?'", "wet", "led"),
        ("add.components.bag.? = []", "drops", "dorps"),
        ("add.components.bag.drops = '?'", "= [drop()]", "drop"),
        ("add.components.bag.? = { 2 = 'b' }", "tiers", "label"),
        ("add.components.bag.best.tags = ['?']", "wild", "sad"),
        ("add.listens = '?'", "Hit", "Hot"),
        (
            "remove.components.bag.stock = ?",
            "['coin']",
            "{ coin = 1 }",
        ),
        ("remove.components.bag.tiers = [?]", "1", "'1'"),
        (
            "remove.components.bag.drops = [{ item = '?' }]",
            "coin",
            "cion",
        ),
        ("remove.components.bag.best.? = ['calm']", "tags", "weight"),
        (
            "remove.children.c.components.bag.stock = ['?']",
            "coin",
            "tin",
        ),
        ("tables.item.rows.tin.? = 2", "price", "prize"),
        ("tables.item.rows.tin.price = '?'", "= 2", "2"),
        ("tables.item.rows.tin.extends = ['?']", "coin", "none"),
        ("tables.item.rows.tin.add.odds.? = 1", "calm", "sad"),
    ] {
        let start = if form.starts_with("tables") {
            ""
        } else {
            "prefabs.p."
        };
        for (word, is_sound) in [(right, true), (wrong, false)] {
            let text = format!(
                "prefabs.p.extends = 'full'\n{start}{}",
                form.replace('?', word)
            );
            let files = Files::new()
                .with("w.toml", format!("include = 'part.toml'\n{WORLD}"))
                .with("part.toml", text.clone());
            let loaded = World::load_from(&files, "w.toml");
            assert_eq!(loaded.is_ok(), is_sound, "{form}: {:?}", loaded.err());
            assert_eq!(passes(&own, &text), is_sound, "{form} with {word}");
            assert!(passes(&general, &text), "{form} with {word}");
        }
    }
}

const MOD_START: &str = "mod = 'm'\nbase = '../w.toml'\n";

const MODDED: &str = r#"
globals.sizes = { type = "list<int>", default = [1] }
tests.t.steps = [{ expect = "true" }]
schedules = [{ call = "cheer", after = "1s" }]
telegrams = [{ message = "Hit", to = "e" }]
functions.cheer = "print(1)"
entities.e.components.mind = {}
components.mind = { initial = "a", states.a.states.b = {}, on.Hit = "print(1)", after.1s = "print(2)" }
"#;

/// A folder with a world, and a mod that says this.
fn with_mod(text: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("w.toml"), format!("{MODDED}{WORLD}")).unwrap();
    fs::create_dir(folder.path().join("m")).unwrap();
    fs::write(folder.path().join("m/mod.toml"), text).unwrap();
    folder
}

fn loads(folder: &Path) -> Result<World, worldloom::Diagnostics> {
    Loader::new(folder.join("w.toml"))
        .mods(folder.join("m"))
        .load()
}

#[test]
fn a_mod_that_loads_passes_both_schemas() {
    let general = validator(None);
    for edits in [
        "version = '1'\nformat = 1\nafter = 'a'\nbefore = ['b']\nexcludes = 'c'\nwith.d = 'mod.ron'",
        "change.tests.t.doc = 'No steps.'\nadd.tests.t.steps = { run = '1s' }",
        "change.globals.sizes = [2]\nadd.globals.sizes = [3]\nremove.globals.sizes = [1]",
        "change.components.body.fields.hp = 2\nadd.components.body.fields.new = 1",
        "change.components.mind.after.1000ms = 'print(3)'\nadd.components.mind.states.c = {}",
        "add.enums.mood = 'sad'\nchange.prefabs.wolf.components.body.mood = 'sad'",
        "add.prefabs.full.components.bag = { drops = [{ item = 'coin' }], tiers.2 = 'b' }",
        "add.schedules = { call = 'cheer', after = '2s' }\nremove.schedules = [{ after = '1s' }]",
        "remove.telegrams = [{ to = 'e' }]",
        "remove = 'telegrams'",
        "remove.components = ['wet', 'led']\nremove.prefabs = 'beast'",
        "remove.components.mind = ['on', 'after']\nremove.components.body.fields.hp = 'max'",
        "remove.components.mind.states.a.states = 'b'\nremove.components.mind.on = ['Hit']",
        "remove.components.bag.fields = 'stock'\nremove.prefabs.full.components.bag = 'stock'\nremove.prefabs.full.children = 'c'",
        "remove.prefabs.full.components.bag = { stock = ['coin'], tiers = [1], best.tags = ['calm'] }",
        "remove.prefabs.wolf.components = 'body'\nremove.enums.mood = ['wild']",
        "change.tables.item.rows.coin.price = 3\nadd.tables.item.rows.tin.price = 2",
    ] {
        let text = format!("{MOD_START}{edits}");
        let folder = with_mod(&text);
        if let Err(errors) = loads(folder.path()) {
            panic!("{edits}\n{errors}");
        }
        let root = folder.path().join("m/mod.toml");
        let own = validator(Some(&root));
        for file in [root, folder.path().join("w.toml")] {
            assert_passes(&general, Path::new(edits), &document(&file).unwrap());
            assert_passes(&own, Path::new(edits), &document(&file).unwrap());
        }
    }
}

#[test]
fn a_mods_structural_mistakes_fail_the_loader_and_both_schemas() {
    let plain = with_mod(MOD_START);
    let own = validator(Some(&plain.path().join("m/mod.toml")));
    let general = validator(None);
    for edits in [
        "world = 'w'",
        "tick_rate = 30",
        "seed = 1",
        "version = 1",
        "with.other = 1",
        "neds = 'a'",
        "change = ['prefabs']",
        "change.tick_rate = 30",
        "change.prefab.wolf.order = 1",
        "change.prefabs.wolf.ordr = 1",
        "change.prefabs.wolf.order = 'first'",
        "change.components.mind.states.a.entre = ''",
        "add.components.mind.on.Hit = { too = 'a' }",
        "add.schedules = [{ after = '1s' }]",
        "add.change.globals.sizes = [1]",
        "remove.prefabs = [1]",
        "remove.prefabs.wolf.componets = ['body']",
        "remove.components.mind = ['intial']",
        "remove.components.body.doc = 'Flesh and bone.'",
        "remove.schedules = [{ cal = 'cheer' }]",
    ] {
        let text = format!("{MOD_START}{edits}");
        assert!(loads(with_mod(&text).path()).is_err(), "{edits}");
        assert!(!passes(&general, &text) && !passes(&own, &text), "{edits}");
    }
    for text in ["needs = 'a'", "mod = ''", "world = 'w'\nchange = {}"] {
        assert!(!passes(&general, text), "{text}");
    }
}

#[test]
fn a_worlds_schema_knows_the_names_in_edits() {
    let general = validator(None);
    // A removal changes how the names are listed.
    for removal in ["", "remove.components = 'led'"] {
        let folder = with_mod(&format!("{MOD_START}globals.extra = 1\n{removal}"));
        let run = worldloom(folder.path(), &["schema", "w.toml", "--mod", "m"]);
        let own = jsonschema::validator_for(&serde_json::from_str(&run.stdout).unwrap()).unwrap();
        for (form, right, wrong) in [
            ("change.globals.? = 2", "extra", "extar"),
            ("change.prefabs.?.order = 1", "wolf", "wulf"),
            ("change.prefabs.wolf.components.?.hp = 1", "body", "bdy"),
            ("change.prefabs.wolf.components.body.hp = ?", "9", "10"),
            ("change.components.body.fields.?.max = 5", "hp", "h"),
            ("change.components.mind.states.a.states.? = {}", "b", "a"),
            ("change.components.?.on.Hit = ''", "mind", "wet"),
            ("change.tables.item.rows.?.price = 1", "coin", "tin"),
            ("change.tables.item.rows.coin.? = 1", "price", "prize"),
            ("add.enums.? = ['sad']", "mood", "mod"),
            ("add.components.?.fields.new = 1", "wet", "dry"),
            ("add.components.wet.on.? = ''", "Hit", "Hot"),
            ("remove.entities = ['?']", "e", "f"),
            ("remove.components.body.fields = '?'", "hp", "h"),
            ("remove.prefabs.wolf.components = ['?']", "body", "bdy"),
            (
                "remove.prefabs.full.components.bag.stock = ['?']",
                "coin",
                "tin",
            ),
        ] {
            let [right, wrong] = [right, wrong].map(|word| form.replace('?', word));
            assert!(passes(&own, &right), "{right}");
            assert!(passes(&general, &wrong) && !passes(&own, &wrong), "{wrong}");
        }
    }
}
