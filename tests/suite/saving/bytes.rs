//! What a save's bytes follow, and bytes that are no good.

use worldloom::ErrorKind::{DamagedSave, NewerSave, OtherWorld};
use worldloom::{ErrorKind, Loss, Runtime};

use super::{Live, NOTHING, live};
use crate::support::world;

const POND: &str = r#"
world = "pond"
messages.Croak = {}
globals = { a.type = "list<string>", b.type = "list<string>" }
prefabs.fly.components.frog = {}
entities.kit.components.frog = {}
entities.log = {}
schedules = [{ call = "hatch", every = "1s" }]
functions.hatch = """
for fly in all(frog) { if fly != @kit { despawn fly } }
spawn fly
send Croak to @kit after 3s
"""
functions.share = "world.a = ['x', 'y']; world.b = world.a"
[components.frog]
listens = "Croak"
fields.hops = 0
initial = "sit"
states.sit.after.1s.to = "hop"
states.hop.after = { 1s.to = "sit", 1h = "hops = 0" }
"#;

/// Asserts that bytes are refused and change nothing, and gives why.
#[track_caller]
fn refusal(live: &mut Live, bytes: &[u8]) -> (ErrorKind, String) {
    let before = live.game.save();
    let error = live.game.restore(bytes, Loss::Allow).unwrap_err();
    assert_eq!(live.game.save(), before);
    assert_eq!(live.game.events().count(), 0);
    (error.kind(), error.to_string())
}

/// A world, and a save of its past.
fn pond() -> (Live, Vec<u8>) {
    let mut live = live(POND);
    live.run(2);
    let save = live.game.save().unwrap();
    live.run(1);
    (live, save)
}

#[test]
fn a_save_cut_at_any_length_is_said_to_be() {
    let (mut live, save) = pond();
    for length in 0..save.len() {
        let wanted = (DamagedSave, "the save is cut short".to_owned());
        assert_eq!(refusal(&mut live, &save[..length]), wanted, "{length}");
    }
}

#[test]
fn a_change_to_any_byte_is_noticed() {
    let (mut live, save) = pond();
    for at in 0..save.len() {
        let mut bytes = save.clone();
        bytes[at] ^= 1 << (at % 8);
        let wanted = match at {
            0..8 => "this is not a worldloom save",
            12..20 => "the save is damaged: its length is wrong",
            _ => "the save is damaged: its checksum is wrong",
        };
        assert_eq!(
            refusal(&mut live, &bytes),
            (DamagedSave, wanted.to_owned()),
            "{at}"
        );
    }
    let longer = [save.as_slice(), b"\n"].concat();
    assert_eq!(
        refusal(&mut live, &longer).1,
        "the save is damaged: its length is wrong"
    );
}

#[test]
fn other_files_formats_and_worlds_are_each_named() {
    let (mut live, mut save) = pond();
    let wanted = (DamagedSave, "this is not a worldloom save".to_owned());
    assert_eq!(refusal(&mut live, POND.as_bytes()), wanted);

    let other = Runtime::start(&world("world = 'lake'"))
        .unwrap()
        .save()
        .unwrap();
    let wanted = "the state is from another world: `lake`, not `pond`";
    assert_eq!(refusal(&mut live, &other), (OtherWorld, wanted.to_owned()));

    save[8] = 3;
    save.truncate(save.len() - 8);
    save.extend(xxhash_rust::xxh64::xxh64(&save, 0).to_le_bytes());
    let wanted = "the save has format 3, which is newer than this release's 2";
    assert_eq!(refusal(&mut live, &save), (NewerSave, wanted.to_owned()));
}

#[test]
fn size_follows_the_state_and_not_the_time_played() {
    let mut live = live(POND);
    let [early, late] = [10, 3000].map(|frames| {
        live.run(frames);
        live.game.save().unwrap().len()
    });
    // Times and counters take a byte or two more each.
    assert!(late < early + 32, "{early} bytes, and then {late}");
}

#[test]
fn equal_states_give_equal_bytes() {
    let paths = [
        "world share; world spawn fly; fly#1 despawn; log despawn; world spawn fly",
        "log despawn; world spawn fly; world spawn fly; fly#1 despawn; world set b [x, y]; world set a [x, y]",
    ];
    let [one, other] = paths.map(|lines| {
        let mut live = live(POND);
        live.ask(lines);
        live
    });
    assert_eq!(one.game.save(), other.game.save());
    assert_eq!(one.game.state_hash(), other.game.state_hash());
    assert_ne!(one.game.state_hash(), live(POND).game.state_hash());
}

#[test]
fn the_order_of_declarations_and_unused_ones_change_no_byte() {
    let lines = [
        "prefabs.ant.components = { a = {}, b = {} }",
        "prefabs.bee.listens = ['Hi', 'Ho']",
        "components.a.listens = 'Hi'",
        "components.a.fields.x = 'x'",
        "components.a.fields.y = 'y'",
        "components.a.initial = 'idle'",
        "components.a.states.idle = {}",
        "components.b.listens = 'Hi'",
        "components.b.type = 'parallel'",
        "components.b.states.s = {}",
        "components.b.states.t = {}",
        "messages.Hi.fields.m = 'm'",
        "messages.Hi.fields.n = 'n'",
        "messages.Ho = {}",
        "enums.e = ['p', 'q']",
        "tables.t.rows.r = {}",
        "tables.t.rows.s = {}",
        "records.one.fields.u = 'u'",
        "records.one.fields.v = 'v'",
        "globals.one.type = 'one'",
        "globals.e = { type = 'e', default = 'q' }",
        "globals.rows = { type = 'map<t, string>', default = { r = 'r', s = 's' } }",
        "globals.kinds = { type = 'list<prefab<a, b>>', default = ['ant'] }",
        "globals.hooks = { type = 'list<fn()>', default = ['f', 'g'] }",
        "functions.f = 'print(1)'",
        "functions.g = 'print(2)'",
    ];
    let unused = "prefabs.aa = {}\ncomponents.aa = {}\nmessages.Aa = {}\nenums.aa = ['a']
        tables.t.rows.aa = {}\nrecords.ab.fields.n = 1\nfunctions.aa = 'print(3)'
        components.a.states.aa.after.1s = 'print(4)'";
    let forwards = lines.join("\n");
    let backwards: Vec<&str> = lines.into_iter().rev().collect();
    let texts = [
        format!(
            "{unused}\n{}",
            forwards.replace("['p', 'q']", "['o', 'q', 'p']")
        ),
        backwards.join("\n"),
        forwards,
    ];
    let [added, swapped, plain] = texts.map(|text| {
        let mut live = live(&text);
        live.ask("world spawn ant; world spawn bee");
        (live.game.save().unwrap(), live.game.state_hash().unwrap())
    });
    assert_eq!(added, plain);
    assert_eq!(swapped, plain);
}

#[test]
fn a_large_table_takes_no_room() {
    let rows: String = (0..2000).map(|at| format!("r{at} = {{}}\n")).collect();
    let live = live(&format!(
        "globals.g = {{ type = 't', default = 'r77' }}\n[tables.t.rows]\n{rows}"
    ));
    assert!(live.game.save().unwrap().len() < 120);
}

#[test]
fn maps_with_huge_keys_keep_their_order_and_their_entries() {
    let mut live = live(
        "globals.all.type = 'list<map<string, int>>'
         functions.fill = '''
         let long = 'x'
         for i in 0..16 { long = long + long }
         let keys = [long + 'b', 'y', long + 'a', 'w']
         for i in 0..50 {
             world.all.push(world.empty)
             for n, key in keys { world.all[i][key] = i + n }
         }'''
         globals.empty.type = 'map<string, int>'
         functions.peek = 'for key, n in world.all[40] { print(world.all[40][key]) }'",
    );
    live.ask("world fill");
    assert_eq!(live.edit(&[]), NOTHING);
    live.ask("world peek");
    assert_eq!(live.run(0), ["43", "42", "40", "41"]);
}

#[test]
fn line_ends_change_no_byte_and_comments_no_hash() {
    let after = |text: &str| {
        let mut game = Runtime::start(&world(text)).unwrap();
        (0..130).for_each(|_| game.step().unwrap());
        (game.save().unwrap(), game.state_hash().unwrap())
    };
    let plain = after(POND);
    assert_eq!(
        after(&format!("\u{FEFF}{}", POND.replace('\n', "\r\n"))),
        plain
    );
    assert_eq!(after(&format!("# A pond.\n{POND}")).1, plain.1);
}

#[test]
fn a_hugely_shared_list_saves_small() {
    let mut live = live(
        "globals.all.type = 'list<list<list<list<list<list<entity>>>>>>'
         entities.e = {}
         functions.fill = '''
         let a = [@e, @e, @e, @e, @e, @e, @e, @e, @e, @e]
         let b = [a, a, a, a, a, a, a, a, a, a]
         let c = [b, b, b, b, b, b, b, b, b, b]
         let d = [c, c, c, c, c, c, c, c, c, c]
         let f = [d, d, d, d, d, d, d, d, d, d]
         world.all = [f, f, f, f, f, f, f, f, f, f]'''
         functions.peek = 'print(world.all[9][9][9][9][9][9])'",
    );
    live.ask("world fill");
    let save = live.game.save().unwrap();
    assert!(save.len() < 400, "{} bytes", save.len());
    live.game.restore(&save, Loss::Refuse).unwrap();
    live.ask("world peek");
    assert_eq!(live.run(0), ["e"]);
}
