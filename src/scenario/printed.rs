//! What a test has printed, and the steps that ask about it.

use indexmap::IndexSet;

use super::Failure;
use crate::program::Line;

/// The nearest line is sought among this many different ones, the latest first.
const MOST_COMPARED: usize = 10_000;
/// Comparing is quadratic, so it takes this many letters from where two lines first differ.
const COMPARED_LETTERS: usize = 100;

#[derive(Default)]
pub(super) struct Printed {
    /// Each with its frame.
    lines: Vec<(String, u64)>,
    /// How many there are up to the one that the last `printed` found.
    passed: usize,
    pub bytes: usize,
}

impl Printed {
    pub fn push(&mut self, line: String, frame: u64) {
        self.bytes += line.len() + size_of::<(String, u64)>();
        self.lines.push((line, frame));
    }

    pub fn clear(&mut self) {
        self.lines.clear();
        (self.passed, self.bytes) = (0, 0);
    }

    pub fn find(&mut self, wanted: &Line) -> Result<(), Failure> {
        let mut unread = self.lines[self.passed..].iter();
        if let Some(at) = unread.position(|(line, _)| *line == wanted.text) {
            self.passed += at + 1;
            return Ok(());
        }
        let mut failure = Failure::new(wanted.span, format!("`{}` was not printed", wanted.text));
        let Some(nearest) = self.nearest(&wanted.text) else {
            failure.details.push("nothing was printed".to_owned());
            return Err(failure);
        };
        (failure.details).push(format!("the nearest line is: {nearest}"));
        if !(self.lines[self.passed..].iter()).any(|(line, _)| line == nearest) {
            let note = "an earlier `printed` has already found or passed that line";
            failure.details.push(note.to_owned());
        }
        Err(failure)
    }

    pub fn rule_out(&self, unwanted: &Line) -> Result<(), Failure> {
        let Some((line, frame)) = self.lines.iter().find(|(line, _)| *line == unwanted.text) else {
            return Ok(());
        };
        let message = format!("`{line}` was printed, in frame {frame}");
        Err(Failure::new(unwanted.span, message))
    }

    fn nearest(&self, wanted: &str) -> Option<&str> {
        let lines = self.lines.iter().rev().map(|(line, _)| line.as_str());
        let lines: IndexSet<&str> = lines.collect();
        if let Some(&same) = lines.get(wanted) {
            return Some(same);
        }
        let lines = lines.into_iter().take(MOST_COMPARED);
        let rated = lines.map(|line| (difference(wanted, line), line));
        rated.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
    }
}

/// The share of the longer line that must be edited to make it the other.
fn difference(one: &str, other: &str) -> f64 {
    let pairs = one.chars().zip(other.chars());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    let [(one, one_rest), (other, other_rest)] = [one, other].map(|line| {
        let mut letters = line.chars().skip(shared);
        let compared: String = letters.by_ref().take(COMPARED_LETTERS).collect();
        (compared, letters.count())
    });
    let edits = strsim::levenshtein(&one, &other) + one_rest.abs_diff(other_rest);
    let longer = shared + (one.chars().count() + one_rest).max(other.chars().count() + other_rest);
    edits as f64 / longer.max(1) as f64
}
