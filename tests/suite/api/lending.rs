//! Lending something to the game's closures for a frame.

use std::time::Duration;

use worldloom::{Runtime, WorldView};

use crate::support::{lines, world};

const CAR: &str = r#"
tick_rate = 10
functions.push = { host = true, params = ["force: int"] }
functions.look = { host = true, returns = "int" }
components.engine.update = "push(look())"
entities.car.components.engine = {}
"#;

struct Physics(Vec<i64>);

fn car() -> Runtime {
    Runtime::builder(&world(CAR), ())
        .bind("push", |_: &mut (), physics: &mut Physics, force: i64| {
            physics.0.push(force)
        })
        .bind(
            "look",
            |_: &mut (), physics: &mut Physics, world: &WorldView| {
                10 * physics.0.len() as i64 + world.frame() as i64
            },
        )
        .register_command("physics", "clear", |_: &mut (), physics: &mut Physics| {
            physics.0.clear()
        })
        .start()
        .unwrap()
}

#[test]
fn closures_get_what_is_lent_in_each_frame() {
    let (mut game, mut physics) = (car(), Physics(Vec::new()));
    game.step_with(&mut physics).unwrap();
    assert_eq!(
        game.advance_with(Duration::from_millis(200), &mut physics),
        Ok(2)
    );
    assert_eq!(physics.0, [1, 12, 23]);
    game.queue_command("physics clear").unwrap();
    game.step_with(&mut physics).unwrap();
    assert!(physics.0.is_empty());
}

#[test]
fn a_closure_that_is_lent_nothing_or_something_else_faults() {
    let mut game = car();
    game.step().unwrap();
    game.step_with(&mut 5_u8).unwrap();
    let faults = lines(&mut game);
    assert_eq!(faults.len(), 2);
    for fault in faults {
        assert!(
            fault.contains("is not lending a") && fault.contains("Physics"),
            "{fault}"
        );
    }
}
