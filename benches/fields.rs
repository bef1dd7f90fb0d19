//! What fields cost from the game's side, beside hecs: `cargo bench --bench fields`.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use worldloom::{Entity, Field, Files, Runtime, World};

/// The best of this many counts.
const ROUNDS: usize = 200;
/// How many times as long as hecs each may take.
const TARGET: f64 = 3.0;
const DT: f64 = 0.25;

const WORLD: &str = r#"
components.body.fields = { position.type = "vec2", mass = 1.0 }
components.motion.fields.velocity = { type = "vec2", default = [1, 2] }
components.health.fields.hp = { default = 10, min = 0, max = 1000000 }
prefabs.unit.components = { body = {}, motion = {}, health = {} }
"#;
/// A write to `position` must then wake this.
const GUARD: &str = r#"
components.body.initial = "inside"
components.body.states.inside.always = { if = "position.x < -1", to = "outside" }
components.body.states.outside = {}
"#;

struct Position([f64; 2]);
struct Velocity([f64; 2]);
struct Health(i64);

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The same units in both.
struct Twins {
    game: Runtime,
    position: Field<[f64; 2]>,
    velocity: Field<[f64; 2]>,
    hp: Field<i64>,
    ours: Vec<Entity>,
    ecs: hecs::World,
    theirs: Vec<hecs::Entity>,
    replaced: usize,
}

fn unit() -> (Position, Velocity, Health) {
    (Position([0.0; 2]), Velocity([1.0, 2.0]), Health(10))
}

fn advance(position: &mut [f64; 2], velocity: &[f64; 2]) {
    position[0] += velocity[0] * DT;
    position[1] += velocity[1] * DT;
}

impl Twins {
    fn new(text: &str, count: usize) -> Outcome<Twins> {
        let files = Files::new().with("world.toml", text.to_owned());
        let mut game = Runtime::start(&World::load_from(&files, "world.toml")?)?;
        let ours = (0..count).map(|_| game.spawn("unit"));
        let ours = ours.collect::<Result<Vec<Entity>, _>>()?;
        game.step()?;
        let mut ecs = hecs::World::new();
        Ok(Twins {
            position: game.field("body.position")?,
            velocity: game.field("motion.velocity")?,
            hp: game.field("health.hp")?,
            theirs: (0..count).map(|_| ecs.spawn(unit())).collect(),
            replaced: 0,
            game,
            ours,
            ecs,
        })
    }

    /// Replaces one unit in a thousand, here and there.
    fn churn(&mut self) -> Outcome<()> {
        for _ in 0..self.ours.len() / 1000 {
            self.replaced += 1;
            let at = self.replaced * 7919 % self.ours.len();
            self.game.despawn(self.ours[at])?;
            self.ecs.despawn(self.theirs[at])?;
            self.ours[at] = self.game.spawn("unit")?;
            self.theirs[at] = self.ecs.spawn(unit());
        }
        Ok(())
    }

    #[inline(never)]
    fn move_ours(&mut self) -> Outcome<()> {
        let query = (self.position.mutable(), self.velocity);
        Ok((self.game).query_mut(query, |_, (position, velocity)| advance(position, velocity))?)
    }

    #[inline(never)]
    fn move_theirs(&mut self) -> Outcome<()> {
        for (position, velocity) in self.ecs.query_mut::<(&mut Position, &Velocity)>() {
            advance(&mut position.0, &velocity.0);
        }
        Ok(())
    }

    #[inline(never)]
    fn read_ours(&mut self) -> Outcome<()> {
        let all = self.game.query((self.position, self.velocity))?;
        black_box(
            all.map(|(_, (position, velocity))| position[0] * velocity[1])
                .sum::<f64>(),
        );
        Ok(())
    }

    #[inline(never)]
    fn read_theirs(&mut self) -> Outcome<()> {
        let all = self.ecs.query_mut::<(&Position, &Velocity)>().into_iter();
        black_box(
            all.map(|(position, velocity)| position.0[0] * velocity.0[1])
                .sum::<f64>(),
        );
        Ok(())
    }

    #[inline(never)]
    fn get_ours(&mut self) -> Outcome<()> {
        for &entity in &self.ours {
            black_box(self.game.get(entity, self.hp)?);
        }
        Ok(())
    }

    #[inline(never)]
    fn get_theirs(&mut self) -> Outcome<()> {
        for &entity in &self.theirs {
            black_box(self.ecs.get::<&Health>(entity)?.0);
        }
        Ok(())
    }

    #[inline(never)]
    fn set_ours(&mut self) -> Outcome<()> {
        for (&entity, hp) in self.ours.iter().zip(0..) {
            self.game.set(entity, self.hp, hp)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn set_theirs(&mut self) -> Outcome<()> {
        for (&entity, hp) in self.theirs.iter().zip(0..) {
            self.ecs.get::<&mut Health>(entity)?.0 = hp;
        }
        Ok(())
    }

    fn check(&self) -> Outcome<()> {
        for (&ours, &theirs) in self.ours.iter().zip(&self.theirs) {
            if self.game.get(ours, self.position)? != self.ecs.get::<&Position>(theirs)?.0
                || self.game.get(ours, self.hp)? != self.ecs.get::<&Health>(theirs)?.0
            {
                return Err("the two have come to differ".into());
            }
        }
        Ok(())
    }
}

type Pass = fn(&mut Twins) -> Outcome<()>;

/// Times a pass of ours and of theirs in turn, with something else between the rounds.
#[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
fn compare(name: &str, mut twins: Twins, between: Pass, passes: [Pass; 2]) -> Outcome<()> {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        between(&mut twins)?;
        for (best, pass) in best.iter_mut().zip(passes) {
            let start = Instant::now();
            pass(black_box(&mut twins))?;
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    let count = twins.ours.len();
    let [ours, theirs] = best.map(|seconds| seconds * 1e9 / count as f64);
    let ratio = ours / theirs;
    let verdict = if ratio > TARGET { " miss" } else { "" };
    println!("{name:<26}{count:>7}{ours:>8.2} ns  hecs{theirs:>6.2} ns{ratio:>6.1}x{verdict}");
    twins.check()
}

fn main() -> Outcome<()> {
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return Ok(());
    }
    let guarded = format!("{WORLD}{GUARD}");
    let (rest, step): (Pass, Pass) = (|_| Ok(()), |twins| Ok(twins.game.step()?));
    let moving: [Pass; 2] = [Twins::move_ours, Twins::move_theirs];
    let cases: [(&str, &str, Pass, [Pass; 2]); 6] = [
        ("query_mut", WORLD, rest, moving),
        ("query_mut, with churn", WORLD, Twins::churn, moving),
        ("query_mut, waking a guard", &guarded, step, moving),
        ("query", WORLD, rest, [Twins::read_ours, Twins::read_theirs]),
        ("get", WORLD, rest, [Twins::get_ours, Twins::get_theirs]),
        ("set", WORLD, rest, [Twins::set_ours, Twins::set_theirs]),
    ];
    for (name, text, between, passes) in cases {
        for count in [1_000, 10_000, 100_000] {
            compare(name, Twins::new(text, count)?, between, passes)?;
        }
    }
    Ok(())
}
