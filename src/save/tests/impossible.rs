//! Clocks, scripts and alarms that no world could have saved.

use super::amplifying::refusal;
use super::{snapshot, world};
use crate::save::envelope::seal;
use crate::save::snapshot::{
    Alarm, Datum, Expression, Keeper, Object, Part, Progress, Snapshot, Task,
};
use crate::{Loss, Runtime};

#[track_caller]
fn assert_refused(why: &str, change: impl FnOnce(&mut Snapshot)) {
    let mut snapshot = snapshot();
    change(&mut snapshot);
    assert_eq!(refusal(&snapshot), format!("the save is damaged: {why}"));
}

/// The one with several scripts.
fn bosun(snapshot: &mut Snapshot) -> &mut Part {
    let mut parts = snapshot.entities.iter_mut().flat_map(|it| &mut it.parts);
    parts.find(|part| part.scripts.len() > 1).unwrap()
}

fn is_wait(task: &Task) -> bool {
    matches!(
        task,
        Task::Alarm {
            alarm: Alarm::Wait(_),
            ..
        }
    )
}

#[test]
fn clocks_keep_their_bounds() {
    let why = "a clock is impossible";
    assert_refused(why, |it| it.clock.reading = -1);
    assert_refused(why, |it| it.clock.rate = i64::MAX);
    assert_refused(why, |it| {
        let mut clocks = it.entities.iter_mut().filter_map(|it| it.clock.as_mut());
        clocks.next().unwrap().speed = -1;
    });
}

#[test]
fn a_script_is_at_a_wait_of_an_active_state() {
    let why = "an entity is impossible";
    assert_refused(why, |it| bosun(it).active.clear());
    assert_refused(why, |it| bosun(it).scripts.reverse());
    assert_refused(why, |it| {
        bosun(it).scripts[0].1 = Progress::Waiting(99, Vec::new())
    });
    assert_refused(why, |it| {
        for (_, progress) in &mut bosun(it).scripts {
            if let Progress::Waiting(_, locals) = progress {
                locals.push(Datum::Int(0));
            }
        }
    });
    assert_refused(why, |it| {
        let modifier = Expression::Modifier {
            source: 1,
            component: 0,
            state: 99,
        };
        bosun(it).faulty.push((String::new(), modifier));
    });
    assert_refused("a declaration refers to nothing", |it| {
        for component in &mut it.catalog.components {
            component.waits.extend(component.waits.first().cloned());
        }
    });
}

#[test]
fn alarms_agree_with_what_set_them() {
    let why = "something pending is impossible";
    assert_refused(why, |it| it.pending.retain(|due| !is_wait(&due.task)));
    assert_refused(why, |it| bosun(it).scripts.clear());
    assert_refused(why, |it| {
        let mut dues = it.pending.iter_mut();
        dues.find(|due| is_wait(&due.task)).unwrap().time = 0;
    });
    assert_refused(why, |it| {
        let components = it.catalog.components.iter_mut();
        components.for_each(|component| component.has_lasts = false);
    });
    for (keeper, time) in [(Keeper::Owner(999), i64::MAX), (Keeper::RealTime, i64::MIN)] {
        assert_refused(why, |it| {
            for due in &mut it.pending {
                if let Task::Call(call) = &mut due.task {
                    (call.keeper, due.time) = (keeper, time);
                }
            }
        });
    }
}

#[test]
fn a_record_in_a_local_holds_no_infinity() {
    let mut snapshot = snapshot();
    let mut records = snapshot.catalog.records.iter();
    let order = records.position(|it| it.message.is_some()).unwrap() as u32;
    for object in &mut snapshot.objects {
        if matches!(object, Object::Record(id, _) if *id == order) {
            *object = Object::Record(order, vec![Datum::Float(f64::INFINITY)]);
        }
    }
    let restored = Runtime::builder(&world(), ()).restore(&seal(&snapshot), Loss::Allow);
    let told = restored.unwrap().1[0].to_string();
    assert!(
        told.contains("no fitting value for the local `order`"),
        "{told}"
    );
}
