//! What a search says when it ends.

use std::cmp::Reverse;

use super::{Failure, Mishap, Search};
use crate::diagnostic::{Location, counted};
use crate::program::{Move, Owner};
use crate::save::Aspect;

/// How many of the things that vary an undecided search names, and how many refused moves any does.
const NAMED: usize = 5;
/// How many moves of the way to the goal a pass shows.
const SHOWN_MOVES: usize = 50;

impl Search<'_, '_> {
    /// `frames` is how many of the last move's ran, if not all.
    fn lines_of(&self, way: &[usize], frames: Option<u64>) -> Vec<String> {
        let moves = way.iter().map(|&number| &self.plan.moves[number]);
        let mut lines: Vec<String> = moves.map(|it| it.line.text.clone()).collect();
        if let (Some(last), Some(frames)) = (lines.last_mut(), frames) {
            *last = format!(":step {frames} # the start of `{last}`");
        }
        lines
    }

    /// What `ignore` may have hidden.
    fn caveats(&self) -> Vec<String> {
        let (program, mut lines) = (&self.trial.engine.program, Vec::new());
        for &(id, _) in &self.plan.ignored {
            if let Some(&span) = self.habits.reads.get(&id) {
                let name = self.describe(Aspect::Field(id));
                let place = Location::new(&program.sources, span);
                lines.push(format!(
                    "{name} is ignored although {place} reads it, so this holds only if that decides nothing"
                ));
            }
        }
        lines.dedup();
        let of_draws = "states that differ only in their random streams were taken for one, \
            so this proves nothing of other draws";
        lines.extend(self.plan.ignores_random.then(|| of_draws.to_owned()));
        lines
    }

    /// The failure that some moves lead to.
    pub(super) fn after(
        &self,
        way: &[usize],
        Mishap {
            mut failure,
            frames,
        }: Mishap,
    ) -> Failure {
        failure.details.extend(self.caveats());
        failure.details.push(match way.len() {
            0 => "that is so before any move".to_owned(),
            count => format!("the shortest way there is {}:", counted(count, "move")),
        });
        failure.moves = Some(self.lines_of(way, frames));
        failure
    }

    /// Each that was tried and never made, with why it was first refused.
    fn idle_moves(&self) -> impl Iterator<Item = (&Move, &String)> {
        let tried = self
            .plan
            .moves
            .iter()
            .zip(&self.refusals)
            .zip(&self.is_ever_made);
        let idle = tried.filter(|(_, is_made)| !**is_made);
        idle.filter_map(|((it, why), _)| Some((it, why.as_ref()?)))
    }

    /// For a search that has met every state.
    pub(super) fn conclude(&mut self) -> Result<Vec<String>, Failure> {
        let states = counted(self.graph.len(), "state");
        let idle = self.idle_moves().take(NAMED);
        let idle = idle.map(|(it, why)| {
            let message = format!(
                "the move `{}` is refused in every state: {why}",
                it.line.text
            );
            Failure::fatal(it.line.span, message)
        });
        let mut idle = idle.collect::<Vec<Failure>>().into_iter();
        if let Some(goal) = &self.plan.goal
            && let dead_ends @ [nearest, ..] = &self.graph.dead_ends()[..]
        {
            let text = goal.written.text.trim();
            let (message, detail) = match self.graph.goals.len() {
                0 => (
                    format!("no moves lead to `{text}`"),
                    format!("it holds in none of {states}"),
                ),
                _ => (
                    format!("a state can be reached from which no moves lead to `{text}`"),
                    format!("the game is lost in {} of {states}", dead_ends.len()),
                ),
            };
            let mut failure = Failure::new(goal.written.span, message);
            failure.details.push(detail);
            failure.details.extend(idle.map(|it| it.message));
            return Err(self.after(&self.graph.way_to(*nearest), failure.into()));
        }
        if let Some(mut first) = idle.next() {
            first.details.extend(idle.map(|it| it.message));
            return Err(first);
        }

        let mut notes = vec![format!("explored {states}")];
        if let Some(&nearest) = self.graph.goals.first() {
            let way = self.lines_of(&self.graph.way_to(nearest), self.last_frames);
            let end = match way.is_empty() {
                true => ", as it holds already, so no move was tried",
                false => ":",
            };
            let length = counted(way.len(), "move");
            notes[0] += &format!("; the shortest way to the goal is {length}{end}");
            notes.extend(way.iter().take(SHOWN_MOVES).map(|line| format!("  {line}")));
            let rest = way.len().saturating_sub(SHOWN_MOVES);
            notes.extend((rest > 0).then(|| format!("  and {rest} more")));
        }
        notes.extend(self.caveats());
        Ok(notes)
    }

    pub(super) fn undecided(&self, why: String) -> Failure {
        let mut failure = Failure::fatal(self.plan.span, format!("undecided: {why}"));
        let counts = self.variety.iter().map(|(&it, seen)| (it, seen.len()));
        let mut varied: Vec<(Aspect, usize)> = counts.filter(|it| it.1 > 1).collect();
        varied.sort_by_key(|it| Reverse(it.1));
        let lines = varied.iter().take(NAMED).map(|&(aspect, count)| {
            format!("  {}: at least {count} values", self.describe(aspect))
        });
        let advice = "raise `max_states`, try fewer moves, or `ignore` what cannot matter";
        failure.details.push(match varied.is_empty() {
            true => advice.to_owned(),
            false => format!("{advice}; these vary most:"),
        });
        failure.details.extend(lines.chain(self.caveats()));
        failure
    }

    fn describe(&self, aspect: Aspect) -> String {
        let program = &self.trial.engine.program;
        match (aspect, self.habits.time.or(self.habits.frame)) {
            (Aspect::Field(id), _) if program[id].owner == Owner::Global => {
                format!("`world.{}`", program[id].declared.name)
            }
            (Aspect::Field(id), _) => format!("`{}`", program.field_name(id)),
            (Aspect::Random, _) => "`random`".to_owned(),
            (Aspect::Time, Some(span)) => {
                let place = Location::new(&program.sources, span);
                format!("the time, which counts because {place} reads it")
            }
            (Aspect::Time, None) => "the speeds of the clocks".to_owned(),
            (Aspect::Entities, _) => "which entities there are, and where".to_owned(),
            (Aspect::Timers, _) => "the timers that are pending".to_owned(),
        }
    }
}
