//! Forged lists of mods.

use super::amplifying::{assert_cheap, long_name};
use super::{exercise, snapshot, world};
use crate::save::envelope::seal;
use crate::save::snapshot::{Entity, File, Mod, Snapshot, Thing};
use crate::save::{describe, from_bytes};
use crate::{Limits, Loss, Runtime};

fn missing(name: String, things: Vec<Thing>) -> Mod {
    Mod {
        version: Some(name.clone()),
        name,
        things,
    }
}

/// One that loses this many entities.
fn lossy(count: u64) -> Snapshot {
    let mut snapshot = snapshot();
    snapshot.catalog.prefabs[0].name = "gone".to_owned();
    snapshot.catalog.prefabs[0].spawns = 2 * count;
    let model = snapshot.entities.last().unwrap().clone();
    let spawns = (count..2 * count).map(|spawn| Entity {
        spawn: Some((0, spawn)),
        ..model.clone()
    });
    snapshot.entities.extend(spawns);
    snapshot
}

#[test]
fn a_long_name_is_cut_and_not_copied_for_each_loss() {
    for things in [vec![Thing::Prefab(0)], Vec::new()] {
        let mut snapshot = lossy(2_000);
        snapshot.mods.push(missing(long_name(), things));
        assert_cheap(&snapshot);

        let bytes = seal(&snapshot);
        let refusal = Runtime::builder(&world(), ()).restore(&bytes, Loss::Refuse);
        let text = describe(&from_bytes(&bytes, &Limits::default()).unwrap(), 1 << 20);
        for text in [refusal.unwrap_err().to_string(), text] {
            assert!(text.contains(&"x".repeat(200)) && !text.contains(&"x".repeat(201)));
        }
    }
}

#[test]
fn few_of_a_long_list_are_told() {
    let mut snapshot = lossy(10);
    let names = (0..10_000).map(|at| format!("m{at}\n"));
    (snapshot.mods).extend(names.map(|name| missing(name, Vec::new())));
    assert_cheap(&snapshot);

    let restore = |loss| Runtime::builder(&world(), ()).restore(&seal(&snapshot), loss);
    let changes = restore(Loss::Allow).unwrap().1;
    assert!(changes.len() < 300);
    assert_eq!(
        changes[256].to_string(),
        "changed: another mod is missing (9744 of them)"
    );
    let refusal = restore(Loss::Refuse).unwrap_err().to_string();
    assert!(refusal.contains("and 9997 more are missing"), "{refusal}");
    assert!(refusal.lines().count() <= 43, "{refusal}");
}

#[test]
fn things_and_places_that_stand_for_nothing_do_no_harm() {
    let mut snapshot = lossy(10);
    let things = vec![Thing::Child(u32::MAX, 7), Thing::Value(99, u32::MAX)];
    snapshot.mods.push(missing("twice".to_owned(), things));
    snapshot.mods.extend(snapshot.mods.clone());
    snapshot.places[0].file = File::OfMod("terns".to_owned(), "../../world.toml".to_owned());
    snapshot.places[1].file = File::Own(u32::MAX);
    assert!(exercise(&world(), &seal(&snapshot)));
}
