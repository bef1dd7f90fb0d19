//! `worldloom show`.

use crate::support::{Finished, repository, worldloom};

const WORLD: &str = r#"world = "den"
messages = { Howl = {}, Dawn = {} }
components.health.fields = { hp = 10, rest = "2s" }
components.hunter.requires = "health"
components.hunter.listens = "Howl"
components.hunter.fields.prey = { type = "entity", required = true }
components.fur.fields.colour = "grey"
prefabs.beast.components.fur.colour = "brown"
prefabs.wolf.extends = "beast"
prefabs.wolf.components.hunter = {}
prefabs.wolf.children.tail.components.fur.colour = "white"
entities.sheep.count = 2

[entities.wolf]
extends = "wolf"
count = 4
order = -1
listens = "Dawn"
observes = "sheep"
components.hunter.prey = "sheep[1]"
"#;

fn show(name: &str) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("w.toml"), WORLD).unwrap();
    worldloom(folder.path(), &["show", "w.toml", name])
}

#[test]
fn a_name_that_is_both_shows_both_with_every_origin() {
    let run = show("wolf");
    assert_eq!(run.stderr, "note: `wolf` is both a prefab and an entity\n");
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn a_path_leads_to_a_child() {
    let wanted = r#"entity wolf[3]/tail (w.toml:11)
  order: 0
  component fur: from prefab wolf/tail, w.toml:11
    colour = "white"  from prefab wolf/tail, w.toml:11
"#;
    assert_eq!(show("wolf[3]/tail").stdout, wanted);
    assert!(show("wolf/tail").stdout.starts_with("prefab wolf/tail"));
}

#[test]
fn an_unknown_name_gets_a_hint() {
    for (name, hint) in [
        ("baest", "did you mean `beast`?"),
        ("wolf[3]/tial", "did you mean `wolf[3]/tail`?"),
        ("wolf[4]", "there are `wolf[0]` to `wolf[3]`"),
        ("beast[0]", "takes no index"),
        ("", "no prefab or entity"),
    ] {
        let run = show(name);
        assert_eq!((run.status, &*run.stdout), (2, ""));
        assert!(run.stderr.contains(hint), "{}", run.stderr);
    }
}

fn show_data(name: &str) -> Finished {
    let folder = repository("tests/cases/run/data/two_formats");
    worldloom(&folder, &["show", "world.toml", name])
}

#[test]
fn data_is_shown_with_each_edit() {
    let names = ["old_crab", "north/crank", "goods", "goods/amber"];
    insta::assert_snapshot!(names.map(|name| show_data(name).stdout).join("\n"));
}

#[test]
fn an_unknown_table_or_row_gets_a_hint() {
    for (name, meant) in [
        ("godos", "goods"),
        ("goods/cion", "goods/coin"),
        ("goods.coin", "goods/coin"),
    ] {
        let run = show_data(name);
        assert_eq!(run.status, 2);
        assert!(
            run.stderr.contains(&format!("did you mean `{meant}`?")),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn the_rows_of_a_diamond_apply_once_and_in_order() {
    let world = "world = 'w'
        prefabs.t = {}
        [tables.t]
        fields.xs.type = 'list<int>'
        rows.top.add.xs = [1]
        rows.left = { extends = 'top', add.xs = [2] }
        rows.right = { extends = 'top', add.xs = [3] }
        rows.both.extends = ['left', 'right']";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("w.toml"), world).unwrap();
    let wanted = "row t/both (w.toml:8)
  builds on: top, left, right
  xs = [1, 2, 3]  default, w.toml:4
                  then `add` in row top, w.toml:5
                  then `add` in row left, w.toml:6
                  then `add` in row right, w.toml:7
";
    let show = |name| worldloom(folder.path(), &["show", "w.toml", name]);
    assert_eq!(show("t/both").stdout, wanted);
    assert_eq!(show("t").stderr, "note: `t` is both a prefab and a table\n");
}

#[test]
fn what_follows_other_fields_is_shown_as_it_is_written() {
    let world = "world = 'w'
        entities.a = { own_clock = true, components.c.given = 3 }
        [components.c.fields]
        level = 1
        most = { type = 'int', formula = '= level * 10' }
        hp = { type = 'int', default = '= most', max = '= most' }
        given = { type = 'int', default = '= most' }";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("w.toml"), world).unwrap();
    let wanted = "entity a (w.toml:2)
  order: 0
  own_clock: true
  component c: from entity a, w.toml:2
    level = 1          default, w.toml:4
    most = level * 10  formula, w.toml:5
    hp = most          following default, w.toml:6
      at most most     moving bound, w.toml:6
    given = 3          from entity a, w.toml:2
";
    assert_eq!(
        worldloom(folder.path(), &["show", "w.toml", "a"]).stdout,
        wanted
    );
}
