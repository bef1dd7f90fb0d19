//! Small generated worlds, each also searched as a model in plain Rust.

use std::collections::BTreeMap;

use super::{moves, tested};
use crate::support::dice::Dice;

const SIZE: u8 = 3;

/// All that matters of a world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Model {
    a: u8,
    b: u8,
    imps: u8,
    /// Seconds until the door shuts, and until a scheduled call adds to `a`; or 0.
    door: u8,
    bump: u8,
}

type Condition = (&'static str, fn(&Model) -> bool);
type Effect = (&'static str, fn(&mut Model));

const CONDITIONS: [Condition; 9] = [
    ("true", |_| true),
    ("world.a != 1", |it| it.a != 1),
    ("world.a == 2", |it| it.a == 2),
    ("world.b < 2", |it| it.b < 2),
    ("world.b == 1", |it| it.b == 1),
    ("len(all(imp)) > 0", |it| it.imps > 0),
    ("@door.door is open", |it| it.door > 0),
    ("@door.door is shut", |it| it.door == 0),
    ("pending(world.bump)", |it| it.bump > 0),
];

const EFFECTS: [Effect; 8] = [
    ("bump()", |it| it.a = (it.a + 1) % SIZE),
    ("world.b = min(world.b + 1, 2)", |it| {
        it.b = (it.b + 1).min(2)
    }),
    ("world.b = world.a", |it| it.b = it.a),
    ("if len(all(imp)) < 2 { spawn imp }", |it| {
        it.imps = (it.imps + 1).min(2)
    }),
    ("for e in all(imp) { despawn e; break }", |it| {
        it.imps = it.imps.saturating_sub(1)
    }),
    ("send Open to @door", |it| it.door = 3),
    (
        "cancel world.bump; world.bump = schedule bump() after 2s",
        |it| it.bump = 2,
    ),
    ("cancel world.bump", |it| it.bump = 0),
];

const PARTS: &str = r#"
globals = { a = 0, b = 0, turns = 0, bump.type = "timer" }
messages.Open = {}
prefabs.imp.components.imp = {}
entities.door.components.door = {}
components.imp = {}
functions.bump = "world.a = (world.a + 1) % 3"

[components.door]
initial = "shut"
states.shut.on.Open = { to = "open" }
states.open = { on.Open = { to = "open" }, after.3s = { to = "shut" } }
"#;

/// What a search comes to: a phrase of its report, and the moves that it lists.
type Verdict = (&'static str, Vec<usize>);

struct Puzzle {
    /// The last move, after these, is a frame.
    rules: Vec<(Condition, Effect)>,
    goal: [Condition; 2],
    never: Option<[Condition; 3]>,
}

impl Puzzle {
    fn new(dice: &mut Dice) -> Puzzle {
        let rule = |_| (dice.pick(&CONDITIONS), dice.pick(&EFFECTS));
        let mut rules: Vec<_> = (0..7).map(rule).collect();
        rules[0].0 = CONDITIONS[0];
        let has_never = dice.one_in(3);
        let mut condition = |()| dice.pick(&CONDITIONS[1..]);
        Puzzle {
            goal: [(); 2].map(&mut condition),
            never: has_never.then(|| [(); 3].map(condition)),
            rules,
        }
    }

    fn line(&self, number: usize, name: &str) -> String {
        match number < self.rules.len() {
            true => format!("world {name}_{number}"),
            false => ":step".to_owned(),
        }
    }

    fn text(&self, name: &str) -> String {
        let all = |conditions: &[Condition]| {
            Vec::from_iter(conditions.iter().map(|it| it.0)).join(" and ")
        };
        let mut text = String::new();
        for (number, (condition, effect)) in self.rules.iter().enumerate() {
            let actions = format!("world.turns += 1; if {} {{ {} }}", condition.0, effect.0);
            text += &format!("[functions.{name}_{number}]\ndo = '{actions}'\n");
        }
        let lines = Vec::from_iter((0..=self.rules.len()).map(|it| self.line(it, name)));
        text += &format!("[[tests.{name}.steps]]\nexplore = {lines:?}\nignore = ['world.turns']\n");
        text += &format!("goal = '{}'\n", all(&self.goal));
        text.extend(
            self.never
                .map(|never| format!("never = '{}'\n", all(&never))),
        );
        text
    }

    fn after(&self, mut state: Model, number: usize) -> Model {
        match self.rules.get(number) {
            Some((condition, effect)) if condition.1(&state) => effect.1(&mut state),
            Some(_) => {}
            None => {
                state.a = (state.a + u8::from(state.bump == 1)) % SIZE;
                (state.door, state.bump) =
                    (state.door.saturating_sub(1), state.bump.saturating_sub(1));
            }
        }
        state
    }

    fn is_won(&self, state: &Model) -> bool {
        self.goal.iter().all(|it| it.1(state))
    }

    /// Every state that can be reached from one, nearest first, each with the way there.
    fn reach(&self, start: Model) -> Vec<(Model, Vec<usize>)> {
        let (mut found, mut next) = (vec![(start, Vec::new())], 0);
        while let Some((state, way)) = found.get(next).cloned() {
            next += 1;
            for number in (0..=self.rules.len()).filter(|_| !self.is_won(&state)) {
                let reached = self.after(state, number);
                if found.iter().all(|it| it.0 != reached) {
                    found.push((reached, [&way[..], &[number]].concat()));
                }
            }
        }
        found
    }

    fn verdict(&self) -> Verdict {
        let all = self.reach(Model::default());
        let first = |is_it: &dyn Fn(&Model) -> bool| {
            all.iter().find(|it| is_it(&it.0)).map(|it| it.1.clone())
        };
        let is_banned = |state: &Model| {
            self.never
                .is_some_and(|never| never.iter().all(|it| it.1(state)))
        };
        let is_lost = |state: &Model| !self.reach(*state).iter().any(|it| self.is_won(&it.0));
        (first(&is_banned).map(|way| ("came true", way)))
            .or_else(|| first(&is_lost).map(|way| ("no moves lead to", way)))
            .unwrap_or_else(|| {
                (
                    "the shortest way to the goal",
                    first(&|it| self.is_won(it)).unwrap(),
                )
            })
    }
}

#[test]
fn it_agrees_with_a_plain_search() {
    let dice = &mut Dice::new(17);
    let puzzles: Vec<(String, Puzzle)> = (0..200)
        .map(|it| (format!("p{it}"), Puzzle::new(dice)))
        .collect();
    let text: String = puzzles
        .iter()
        .map(|(name, puzzle)| puzzle.text(name))
        .collect();
    let run = tested(&format!("{PARTS}{text}"));
    let reports = run
        .stdout
        .replace("FAILED w::", "\0")
        .replace("ok     w::", "\0");
    let reports: Vec<&str> = reports.split('\0').skip(1).collect();
    assert_eq!(reports.len(), puzzles.len(), "{}", run.stderr);

    let mut long_ways: BTreeMap<&str, u32> = BTreeMap::new();
    for ((name, puzzle), report) in puzzles.iter().zip(reports) {
        let (phrase, way) = puzzle.verdict();
        let lines = Vec::from_iter(way.iter().map(|&it| puzzle.line(it, name)));
        assert!(report.contains(phrase), "wanted `{phrase}` of {report}");
        assert_eq!(moves(report), lines, "{report}");
        *long_ways.entry(phrase).or_default() += u32::from(way.len() > 1);
    }
    assert!(
        long_ways.len() == 3 && long_ways.values().all(|&count| count > 3),
        "{long_ways:?}"
    );
}
