//! Reading and writing several fields of many entities.

use worldloom::ErrorKind::{ForeignHandle, OutOfRange, Refused, WrongType};
use worldloom::{Entity, Loss, Runtime, WorldView};

use super::{refused, start};
use crate::support::dice::Dice;
use crate::support::{lines, world};

const FLOCK: &str = r#"
components.body.fields = { at.type = "vec2", grip = { default = 0.8, max = 0.8 }, name = "bird" }
components.motion.fields = { velocity = { type = "vec2", default = [1, 2] }, leader.type = "entity" }
prefabs.bird.components.body = {}
entities.rock.components.body = {}
entities.gull = { count = 3, components = { body = {}, motion = {} } }
entities.wind.components.motion = {}
"#;

fn names<T>(game: &Runtime, all: impl Iterator<Item = (Entity, T)>) -> Vec<String> {
    all.map(|(entity, _)| game.name(entity).unwrap()).collect()
}

#[test]
fn a_query_visits_those_that_have_every_field() {
    let game = &mut start(FLOCK);
    let at = game.field::<[f64; 2]>("body.at").unwrap();
    let velocity = game.field::<[f32; 2]>("motion.velocity").unwrap();
    let name = game.field::<String>("body.name").unwrap();
    let mut visited = Vec::new();
    let query = (at.mutable(), (velocity, name.mutable()));
    let moved = game.query_mut(query, |entity, (at, (velocity, name))| {
        visited.push(entity);
        at[1] += f64::from(velocity[1]) * visited.len() as f64;
        name.push('s');
    });
    assert_eq!(moved, Ok(()));
    assert_eq!(visited, game.all("motion").unwrap()[..3]);
    let all = game.query((name, at)).unwrap();
    let all: Vec<_> = all
        .map(|(_, (name, at))| format!("{name} {}", at[1]))
        .collect();
    assert_eq!(all, ["bird 0", "birds 2", "birds 4", "birds 6"]);
}

#[test]
fn the_order_is_that_of_age_whatever_has_come_and_gone() {
    let (game, dice) = (&mut start(FLOCK), &mut Dice::new(5));
    let at = game.field::<[f64; 2]>("body.at").unwrap();
    let velocity = game.field::<[f64; 2]>("motion.velocity").unwrap();
    let mut snapshot = game.snapshot().unwrap();
    for round in 0..300 {
        // Now and then there are more changes than are worth following.
        for _ in 0..if round % 50 == 49 { 400 } else { dice.below(5) } {
            let all = game.entities();
            match (dice.below(7), all.get(dice.below(all.len() + 1))) {
                (0 | 1, Some(&entity)) => game.despawn(entity).unwrap(),
                (2 | 3, Some(&entity)) => game.attach(entity, "motion", ()).unwrap(),
                (4, Some(&entity)) => game.detach(entity, "motion").unwrap(),
                _ => drop(game.spawn("bird").unwrap()),
            }
        }
        match dice.below(20) {
            0 => drop(game.restore(&game.save().unwrap(), Loss::Refuse).unwrap()),
            1 => game.roll_back(&snapshot).unwrap(),
            2..6 => game.snapshot_into(&mut snapshot).unwrap(),
            _ => {}
        }
        let mut wanted = game.all("body").unwrap();
        assert!(game.iter(at).unwrap().map(|it| it.0).eq(wanted.clone()));
        wanted.retain(|&entity| game.has(entity, "motion").unwrap());
        assert!(
            game.query((velocity, at))
                .unwrap()
                .map(|it| it.0)
                .eq(wanted)
        );
    }
}

#[test]
fn a_refused_value_is_left_out_and_the_rest_are_stored() {
    for (bad, why) in [(0.9, "0.8"), (f64::NAN, "NaN")] {
        let game = &mut start(FLOCK);
        let (grip, gull) = (
            game.field::<f64>("body.grip").unwrap(),
            game.entity("gull[1]").unwrap(),
        );
        let outcome = game.query_mut(grip.mutable(), |entity, grip| {
            *grip = if entity == gull { bad } else { 0.5 };
        });
        let error = outcome.unwrap_err();
        assert_eq!(error.kind(), OutOfRange);
        assert!(error.to_string().starts_with("in `gull[1]`: ") && error.to_string().contains(why));
        assert!(
            game.iter(grip)
                .unwrap()
                .map(|it| it.1)
                .eq([0.5, 0.5, 0.8, 0.5])
        );
    }
}

#[test]
fn a_value_that_cannot_be_read_is_not_passed_over_in_silence() {
    let game = &mut start(FLOCK);
    let (leader, wind) = (
        game.field::<Entity>("motion.leader").unwrap(),
        game.entity("wind").unwrap(),
    );
    game.set(wind, leader, wind).unwrap();
    let mut visited = Vec::new();
    let outcome = game.query_mut(leader, |entity, _| visited.push(entity));
    assert_eq!(
        (outcome.unwrap_err().kind(), visited),
        (WrongType, vec![wind])
    );
    assert_eq!(names(game, game.query(leader).unwrap()), ["wind"]);
}

#[test]
fn an_f32_that_is_left_alone_does_not_round_the_field() {
    let game = &mut start(FLOCK);
    let (grip, before) = (game.field::<f32>("body.grip").unwrap(), game.save());
    game.query_mut(grip.mutable(), |_, grip| *grip = grip.min(1.0))
        .unwrap();
    assert_eq!(game.save(), before);
    game.query_mut(grip.mutable(), |_, grip| *grip = 0.1)
        .unwrap();
    game.query_mut(grip.mutable(), |_, grip| *grip = 0.8)
        .unwrap();
    assert!(game.iter(grip).unwrap().all(|it| it.1 == 0.8));
}

const HOOKED: &str = r#"
entities.unit = { count = 3, components = { stats = {}, haste = {} } }
components.haste.modifies.stats.speed.times = 2
functions.crowd = { returns = "int", do = "return len(near('stats.at', vec2(50, 0), 1))" }

[components.stats]
initial = "well"
states.well.always = { if = "hp < 5", to = "weak" }
states.weak.enter = "print('{self} is weak')"

[components.stats.fields]
at.type = "vec2"
speed = 1.0
most = 20
hp = { default = 10, max = "= most" }
spare = { type = "int", formula = "most - hp" }
"#;

#[test]
fn a_query_does_all_that_a_set_for_each_entity_does() {
    let (game, twin) = (&mut start(HOOKED), &mut start(HOOKED));
    let fields = |game: &mut Runtime| {
        game.step().unwrap();
        game.step().unwrap();
        assert_eq!(game.call(None, "crowd", ()), Ok(0));
        let (at, speed) = (
            game.field::<[f64; 2]>("stats.at"),
            game.field::<f64>("stats.speed"),
        );
        (
            at.unwrap(),
            speed.unwrap(),
            game.field::<i64>("stats.hp").unwrap(),
        )
    };
    let (at, speed, hp) = fields(twin);
    for (unit, to) in twin.entities().into_iter().zip([3, 21, 20]) {
        twin.set(unit, at, [50.0, 0.0]).unwrap();
        twin.set(unit, speed, twin.get_base(unit, speed).unwrap() + 1.0)
            .unwrap();
        assert_eq!(twin.set(unit, hp, to).is_ok(), to <= 20);
    }
    let ((at, speed, hp), mut values) = (fields(game), [3, 21, 20].into_iter());
    let outcome = game.query_mut(
        (at.mutable(), speed.mutable(), hp.mutable()),
        |_, (at, speed, hp)| {
            (*at, *hp) = ([50.0, 0.0], values.next().unwrap());
            *speed += 1.0;
        },
    );
    assert_eq!(outcome.unwrap_err().kind(), OutOfRange);
    assert_eq!(game.save(), twin.save());

    let spare = game.field::<i64>("stats.spare").unwrap();
    let all: Vec<_> = game.query((speed, spare)).unwrap().map(|it| it.1).collect();
    assert_eq!(all, [(4.0, 17), (4.0, 10), (4.0, 0)]);
    assert_eq!(game.call(None, "crowd", ()), Ok(3));
    game.step().unwrap();
    assert_eq!(lines(game), ["unit[0] is weak"]);
    refused(game, Refused, |game| {
        game.query_mut((hp.mutable(), spare.mutable()), |_, (hp, _)| *hp = 1)
    });
    refused(twin, ForeignHandle, |twin| twin.query_mut(hp, |_, _| {}));
}

#[test]
fn a_write_ends_a_rest() {
    let text = "components.c = { fields.n = 0 }\nentities.e.components.c = {}\nentities.f.components.d = {}
components.d = { initial = 'a', states.a.always = { if = '@e.c.n > 1', to = 'b' }, states.b = {} }";
    let game = &mut start(text);
    let (e, n) = (game.entity("e").unwrap(), game.field::<i64>("c.n").unwrap());
    let writes: [&dyn Fn(&mut Runtime); 2] = [&|game| game.set(e, n, 1).unwrap(), &|game| {
        game.query_mut(n.mutable(), |_, n| *n = 2).unwrap()
    }];
    for write in writes {
        (0..3).for_each(|_| game.step().unwrap());
        assert!(game.is_at_rest());
        write(game);
        assert!(!game.is_at_rest());
    }
}

#[test]
fn a_host_function_sees_the_order_in_the_middle_of_a_frame() {
    let text = format!(
        "{FLOCK}functions.look.host = true
        functions.stir = 'look(); despawn @gull[0]; look()'
        functions.more = 'spawn bird; look()'"
    );
    let look = |seen: &mut Vec<String>, world: &WorldView| {
        let all = world
            .iter(world.field::<f64>("body.grip").unwrap())
            .unwrap();
        let all: Vec<String> = all.map(|it| world.name(it.0).unwrap()).collect();
        seen.push(all.join(" "));
    };
    let mut game = Runtime::builder(&world(&text), Vec::new())
        .bind("look", look)
        .start()
        .unwrap();
    game.call::<()>(None, "stir", ()).unwrap();
    game.call::<()>(None, "more", ()).unwrap();
    let all = "rock gull[0] gull[1] gull[2]";
    assert_eq!(game.host(), &[all, all, "rock gull[1] gull[2] bird#1"]);
}

#[test]
fn threads_share_a_view() {
    let game = &mut start(FLOCK);
    let (grip, view) = (game.field::<f64>("body.grip").unwrap(), &game.view());
    std::thread::scope(|scope| {
        let counters = [(); 3].map(|()| scope.spawn(move || view.iter(grip).unwrap().count()));
        assert_eq!(counters.map(|it| it.join().unwrap()), [4; 3]);
    });
}
