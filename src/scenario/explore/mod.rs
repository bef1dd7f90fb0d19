//! `explore`: trying every move from every state, breadth first.

mod frontier;
mod graph;
mod likeness;
mod report;

use std::collections::{BTreeMap, BTreeSet};

use super::{Failure, Trial};
use crate::program::{Exploration, MoveKind};
use crate::run::Checkpoint;
use crate::save::{Aspect, Lens};
use crate::state::QueuedLine;
use crate::terminal;
use crate::value::mix;
use frontier::Frontier;
use graph::{Graph, Node};
use likeness::Habits;

/// About this many states are looked at closely, in case the search must say what varies.
const SAMPLES: usize = 1_000;

/// What came of a move.
enum Outcome {
    Refused(String),
    Made { is_goal: bool },
}

/// A move that fails the test.
struct Mishap {
    failure: Failure,
    /// How many of its frames ran, if not all.
    frames: Option<u64>,
}

impl From<Failure> for Mishap {
    fn from(failure: Failure) -> Mishap {
        Mishap {
            failure,
            frames: None,
        }
    }
}

struct Search<'a, 't> {
    trial: &'a mut Trial<'t>,
    plan: &'a Exploration,
    /// That of each move.
    lines: Vec<QueuedLine>,
    habits: Habits,
    lens: Lens,
    graph: Graph,
    frontier: Frontier,
    /// For each move: why it was first refused, until it has been made.
    refusals: Vec<Option<String>>,
    is_ever_made: Vec<bool>,
    /// If the move to the nearest goal was cut short there, how many of its frames ran.
    last_frames: Option<u64>,
    /// The hashes that each aspect has had among the samples.
    variety: BTreeMap<Aspect, BTreeSet<u64>>,
}

/// Gives the lines that report a pass.
pub(super) fn explore(trial: &mut Trial, plan: &Exploration) -> Result<Vec<String>, Failure> {
    let (start, printed) = (
        trial.engine.checkpoint(),
        std::mem::take(&mut trial.printed),
    );
    let habits = Habits::of(&trial.engine.program, trial.test, plan);
    let lines = plan.moves.iter();
    let lines = lines.map(|it| QueuedLine::typed(&it.line.text, Some(it.line.span)));
    let mut search = Search {
        lens: habits.lens(trial.engine.view(), plan),
        frontier: Frontier::new(trial.engine.limits.memory / 4),
        lines: lines.collect(),
        graph: Graph::default(),
        refusals: vec![None; plan.moves.len()],
        is_ever_made: vec![false; plan.moves.len()],
        last_frames: None,
        variety: BTreeMap::new(),
        habits,
        trial,
        plan,
    };
    let verdict = search.run(&start).and_then(|()| search.conclude());
    trial.engine.roll_back(&start);
    trial.printed = printed;
    verdict
}

impl Search<'_, '_> {
    fn run(&mut self, start: &Checkpoint) -> Result<(), Failure> {
        let is_goal = self.ask().map_err(|it| self.after(&[], it.into()))?;
        self.meet(0, 0, is_goal)?;
        let (mut held, mut targets) = (Box::new(start.clone()), Vec::new());
        while let Some((node, is_held)) = self.frontier.pop(&mut held) {
            if !is_held {
                self.replay(start, node)?;
                self.trial.engine.overwrite(&mut held);
            }
            for number in 0..self.plan.moves.len() {
                self.trial.engine.roll_back(&held);
                match self.make(number) {
                    Ok(Outcome::Made { is_goal }) => {
                        self.is_ever_made[number] = true;
                        targets.push(self.meet(node, number, is_goal)?);
                    }
                    Ok(Outcome::Refused(why)) => _ = self.refusals[number].get_or_insert(why),
                    Err(mishap) => {
                        let way = [self.graph.way_to(node), vec![number]].concat();
                        return Err(self.after(&way, mishap));
                    }
                }
            }
            match self.plan.goal {
                Some(_) => self.graph.link(node, &mut targets),
                None => targets.clear(),
            }
            (self.trial.progress)(node as u64 + 1, self.graph.len() as u64);
        }
        Ok(())
    }

    /// Puts the world in a state of which no copy was kept.
    fn replay(&mut self, start: &Checkpoint, node: Node) -> Result<(), Failure> {
        self.trial.engine.roll_back(start);
        for number in self.graph.way_to(node) {
            self.make(number).map_err(|mishap| mishap.failure)?;
        }
        Ok(())
    }

    /// Notes the state that a move has led to.
    fn meet(&mut self, from: Node, by: usize, is_goal: bool) -> Result<Node, Failure> {
        let engine = &self.trial.engine;
        // The goal may read what is ignored.
        let key = mix(self.lens.key(engine.view()), is_goal.into());
        let (node, is_new) = self.graph.meet(key, from, by);
        if !is_new {
            return Ok(node);
        }
        match is_goal {
            true => self.graph.goals.push(node),
            false => self.frontier.push(node, engine),
        }
        let most = self.plan.max_states as usize;
        // A fixed stride could fall in step with the moves.
        if mix(node.into(), 0) % most as u64 <= SAMPLES as u64 {
            for (aspect, hash) in self.lens.aspects(engine.view()) {
                self.variety.entry(aspect).or_default().insert(hash);
            }
        }
        if self.graph.len() > most {
            return Err(self.undecided(format!("there are more than {most} states")));
        }
        if self.graph.bytes() as u64 > engine.limits.memory / 2 {
            let why = format!(
                "{} states have filled the limit on memory",
                self.graph.len()
            );
            return Err(self.undecided(why));
        }
        Ok(node)
    }

    fn make(&mut self, number: usize) -> Result<Outcome, Mishap> {
        self.trial.printed.clear();
        match self.plan.moves[number].kind {
            MoveKind::Command => {
                let line = &self.lines[number];
                let reply = self
                    .trial
                    .act(|machine| terminal::run_line(machine, line).map(Some))?;
                if let Some(Err(why)) = reply {
                    return Ok(Outcome::Refused(why));
                }
            }
            MoveKind::Do(block) => _ = self.trial.evaluate(block)?,
            MoveKind::Frames(count) => return self.run_frames(count),
        }
        let is_goal = self.ask()?;
        Ok(Outcome::Made { is_goal })
    }

    fn run_frames(&mut self, count: u64) -> Result<Outcome, Mishap> {
        for frames in 1..=count {
            self.trial.printed.clear();
            let is_goal = self.trial.act(terminal::step).and_then(|()| self.ask());
            let is_goal = is_goal.map_err(|failure| Mishap {
                failure,
                frames: (frames < count).then_some(frames),
            })?;
            if is_goal {
                if self.graph.goals.is_empty() {
                    self.last_frames = (frames < count).then_some(frames);
                }
                return Ok(Outcome::Made { is_goal });
            }
        }
        Ok(Outcome::Made { is_goal: false })
    }

    /// Fails if `never` holds, and gives whether `goal` does.
    fn ask(&mut self) -> Result<bool, Failure> {
        if let Some(never) = &self.plan.never
            && self.trial.holds(never)?
        {
            let message = format!("`{}` came true", never.written.text.trim());
            return Err(self.trial.explain(never, message));
        }
        self.plan
            .goal
            .as_ref()
            .map_or(Ok(false), |it| self.trial.holds(it))
    }
}
