//! Forgeries that are made by design: small ones that stand for much, and ones that chance would miss.

use super::{exercise, snapshot, world};
use crate::save::envelope::seal;
use crate::save::snapshot::{Call, Datum, Due, Entity, Keeper, Object, Snapshot, Task};
use crate::{Loss, Runtime};

const MANY: u32 = 2_000;

/// Asserts that a forgery is restored, with work that follows its size.
#[track_caller]
pub(super) fn assert_cheap(snapshot: &Snapshot) {
    let (world, bytes) = (world(), seal(snapshot));
    let restore = || {
        drop(
            Runtime::builder(&world, ())
                .restore(&bytes, Loss::Allow)
                .unwrap(),
        )
    };
    let memory = allocation_counter::measure(restore);
    assert!(memory.bytes_total < 100 * bytes.len() as u64, "{memory:?}");
}

pub(super) fn refusal(snapshot: &Snapshot) -> String {
    let restored = Runtime::builder(&world(), ()).restore(&seal(snapshot), Loss::Allow);
    restored.unwrap_err().to_string()
}

pub(super) fn long_name() -> String {
    "x".repeat(100_000)
}

fn add(snapshot: &mut Snapshot, object: Object) -> Datum {
    snapshot.objects.push(object);
    Datum::Object(snapshot.objects.len() as u32 - 1)
}

/// `print` takes a value of any type.
fn print_soon(snapshot: &mut Snapshot, value: Datum) {
    snapshot.timer_ids += 1;
    let call = Call {
        id: snapshot.timer_ids,
        function: None,
        entity: 0,
        args: vec![value],
        every: None,
        keeper: Keeper::Owner(0),
        place: None,
    };
    snapshot.pending.push(Due {
        time: snapshot.clock.reading + 1,
        task: Task::Call(Box::new(call)),
    });
}

#[test]
fn a_long_name_is_not_copied_for_each_loss() {
    let mut snapshot = snapshot();
    snapshot.catalog.prefabs[0].name = long_name();
    snapshot.catalog.prefabs[0].spawns = (2 * MANY).into();
    let model = snapshot.entities.last().unwrap().clone();
    snapshot
        .entities
        .extend((MANY..2 * MANY).map(|spawn| Entity {
            spawn: Some((0, spawn.into())),
            ..model.clone()
        }));
    assert_cheap(&snapshot);
}

#[test]
fn a_long_enum_value_is_not_copied_for_each_use() {
    let mut snapshot = snapshot();
    snapshot.catalog.enums[0].values[0] = long_name();
    let list = add(
        &mut snapshot,
        Object::List(vec![Datum::Enum(0, 0); MANY as usize]),
    );
    print_soon(&mut snapshot, list);
    assert_cheap(&snapshot);
}

#[test]
fn sharing_is_never_undone() {
    let mut snapshot = snapshot();
    let mut value = Datum::Int(1);
    for _ in 0..60 {
        value = add(&mut snapshot, Object::List(vec![value; 4]));
    }
    print_soon(&mut snapshot, value);
    snapshot.commands[0]
        .pieces
        .push(("x".to_owned(), Some(value)));
    assert!(exercise(&world(), &seal(&snapshot)));
}

/// Comparing the keys afresh for each map would read 200 GB.
#[test]
fn huge_keys_are_not_read_for_each_map() {
    let mut snapshot = snapshot();
    let keys =
        ["a", "b", "c"].map(|end| add(&mut snapshot, Object::Text("x".repeat(2 << 20) + end)));
    let maps = (0..25_000).map(|number| {
        let entries = keys.iter().rev().flat_map(|&key| [key, Datum::Int(number)]);
        add(&mut snapshot, Object::Map(entries.collect()))
    });
    let maps = Object::List(maps.collect());
    let list = add(&mut snapshot, maps);
    print_soon(&mut snapshot, list);
    let restored = Runtime::builder(&world(), ()).restore(&seal(&snapshot), Loss::Refuse);
    assert!(restored.unwrap().0.save().unwrap().len() > 6 << 20);
}

#[test]
fn few_of_a_values_losses_are_told() {
    let mut snapshot = snapshot();
    let first = snapshot.catalog.enums[0].values.len() as u32;
    let names = (0..MANY).map(|at| format!("gone{at}"));
    snapshot.catalog.enums[0].values.extend(names);
    let entries = (first..first + MANY).flat_map(|at| [Datum::Enum(0, at), Datum::Entity(0)]);
    let map = add(&mut snapshot, Object::Map(entries.collect()));
    let marks = snapshot
        .catalog
        .globals
        .iter()
        .position(|it| it.name == "marks");
    snapshot.globals[marks.unwrap()].value = map;
    let restored = Runtime::builder(&world(), ()).restore(&seal(&snapshot), Loss::Allow);
    assert_eq!(restored.unwrap().1.len(), 8);
}

#[test]
fn impossible_records_are_refused() {
    for (object, why) in [
        (Object::Record(0, Vec::new()), "a record is impossible"),
        (Object::Record(99, Vec::new()), "a record is impossible"),
        (
            Object::List(vec![Datum::NoneOf(99)]),
            "a value refers to nothing",
        ),
    ] {
        let mut snapshot = snapshot();
        add(&mut snapshot, object);
        assert_eq!(refusal(&snapshot), format!("the save is damaged: {why}"));
    }
    let mut snapshot = snapshot();
    snapshot.catalog.records[0]
        .firsts
        .push((99, Datum::Enum(0, 0)));
    assert!(refusal(&snapshot).ends_with("a declaration refers to nothing"));
}

#[test]
fn what_is_not_a_number_reaches_no_field() {
    let mut snapshot = snapshot();
    for held in &mut snapshot.globals {
        if let Datum::Float(number) = &mut held.value {
            *number = f64::NAN;
        }
    }
    let restored = Runtime::builder(&world(), ()).restore(&seal(&snapshot), Loss::Allow);
    assert_eq!(restored.unwrap().0.global("depth"), Ok(0.5));
}

#[test]
fn loops_and_twins_are_refused() {
    let forged = |change: fn(&mut Snapshot)| {
        let mut snapshot = snapshot();
        change(&mut snapshot);
        refusal(&snapshot).replace("the save is damaged: ", "")
    };
    assert_eq!(
        forged(|it| it.entities[0].parent = 1),
        "its entities form no tree"
    );
    assert_eq!(
        forged(|it| it.objects[0] = Object::List(vec![Datum::Object(0)])),
        "a value refers to nothing"
    );
    assert_eq!(
        forged(|it| it.entities.push(it.entities[0].clone())),
        "two entities have one name"
    );
    assert_eq!(
        forged(|it| it.entities.extend(it.entities.last().cloned())),
        "two entities have one name"
    );
    assert_eq!(
        forged(|it| it.pending.push(it.pending[0].clone())),
        "something pending is impossible"
    );
    assert_eq!(
        forged(|it| it.catalog.templates[0].observes.push([1, u32::MAX, 0])),
        "a declaration observes nothing"
    );
}
