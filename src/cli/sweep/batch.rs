//! The runs of one combination, summed up.

use std::collections::BTreeMap;

use super::plan::Plan;
use super::statistics::{Summary, Tally};
use super::trial::{Cell, Mishap, Run};

/// How many seeds are kept for each kind of mishap.
const MOST_SEEDS: usize = 10;
/// How many times a plot shows, beside the end.
const MOST_MOMENTS: usize = 200;

pub(super) struct Batch<'a> {
    plan: &'a Plan<'a>,
    runs: u64,
    time: Tally,
    measures: Vec<Tally>,
    mishaps: BTreeMap<Mishap, Replays>,
    /// The whole runs, if they are to be drawn over time.
    kept: Vec<Run>,
}

/// The runs that had one kind of mishap.
#[derive(Default)]
pub(super) struct Replays {
    pub count: usize,
    pub first_seeds: Vec<u64>,
    /// That of the first seed.
    pub message: Option<String>,
}

pub(super) struct Findings {
    pub runs: u64,
    pub time: Summary,
    pub measures: Vec<Summary>,
    pub mishaps: BTreeMap<Mishap, Replays>,
    /// Times in seconds, each with the measures then.
    pub moments: Vec<(f64, Vec<Summary>)>,
}

impl Findings {
    pub fn has_trouble(&self) -> bool {
        self.mishaps.keys().any(|&it| it != Mishap::Unfinished)
    }
}

impl<'a> Batch<'a> {
    pub fn new(plan: &'a Plan) -> Batch<'a> {
        Batch {
            plan,
            runs: 0,
            time: Tally::default(),
            measures: tallies(plan),
            mishaps: BTreeMap::new(),
            kept: Vec::new(),
        }
    }

    pub fn add(&mut self, mut run: Run) {
        self.runs += 1;
        for (mishap, message) in run.troubles.drain(..) {
            let replays = self.mishaps.entry(mishap).or_default();
            replays.count += 1;
            if replays.count <= MOST_SEEDS {
                replays.first_seeds.push(run.seed);
            }
            replays.message = replays.message.take().or(message);
        }
        if !run.is_whole {
            return;
        }
        (self.time).add(&Cell::Seconds(self.plan.seconds_at(run.last.frame)));
        add_all(&mut self.measures, &run.last.cells);
        if self.plan.is_plotted && self.plan.every.is_some() {
            self.kept.push(run);
        }
    }

    pub fn sum_up(self) -> Findings {
        Findings {
            moments: self.moments(),
            runs: self.runs,
            time: self.time.sum_up(),
            measures: self.measures.into_iter().map(Tally::sum_up).collect(),
            mishaps: self.mishaps,
        }
    }

    /// A run that has ended keeps its last values. Without it, late times would show only slow runs.
    fn moments(&self) -> Vec<(f64, Vec<Summary>)> {
        let Some(longest) = self.kept.iter().max_by_key(|run| run.last.frame) else {
            return Vec::new();
        };
        let count = longest.earlier.len();
        let positions = (0..count).step_by(count.div_ceil(MOST_MOMENTS).max(1));
        let moment = |position: usize| {
            let mut tallies = tallies(self.plan);
            for run in &self.kept {
                let row = run.earlier.get(position).unwrap_or(&run.last);
                add_all(&mut tallies, &row.cells);
            }
            let frame = longest.earlier.get(position).unwrap_or(&longest.last).frame;
            let summaries = tallies.into_iter().map(Tally::sum_up).collect();
            (self.plan.seconds_at(frame), summaries)
        };
        positions.chain([count]).map(moment).collect()
    }
}

fn tallies(plan: &Plan) -> Vec<Tally> {
    plan.measures.iter().map(|_| Tally::default()).collect()
}

fn add_all(tallies: &mut [Tally], cells: &[Cell]) {
    for (tally, cell) in tallies.iter_mut().zip(cells) {
        tally.add(cell);
    }
}
