//! What is printed for one combination.

use super::batch::{Findings, Replays};
use super::plan::Plan;
use super::statistics::{Numbers, Shares, Summary, rounded};
use super::trial::Mishap;
use crate::diagnostic::{counted, one_line};
use crate::graph::cut;

/// The most letters of a value that are shown.
const LONGEST_VALUE: usize = 60;

pub(super) fn lines(plan: &Plan, combination: usize, findings: &Findings) -> Vec<String> {
    let runs = counted(findings.runs as usize, "run");
    let mut lines = Vec::from_iter((combination > 0).then(String::new));
    lines.push(match plan.variations.is_empty() {
        true => runs,
        false => format!("{}: {runs}", one_line(&plan.describe(combination, 0))),
    });
    let time = plan.until.map(|_| ("time", &findings.time));
    let measures = plan.measures.iter().map(String::as_str);
    for (name, summary) in time.into_iter().chain(measures.zip(&findings.measures)) {
        let name = one_line(name);
        match summary {
            Summary::Empty => lines.push(format!("  {name}: no run gave a value")),
            Summary::Numbers(numbers) => lines.push(format!("  {name}: {}", spread(numbers))),
            Summary::Shares(shares) => {
                lines.push(format!("  {name}:"));
                lines.extend(share_lines(shares));
            }
        }
    }
    for (&mishap, replays) in &findings.mishaps {
        lines.push(format!("  {}", mishap_line(mishap, replays)));
        if let (Some(message), Some(seed)) = (&replays.message, replays.first_seeds.first()) {
            lines.push(format!("    seed {seed}: {}", one_line(message)));
        }
    }
    lines
}

fn spread(numbers: &Numbers) -> String {
    let unit = if numbers.is_time { "s" } else { "" };
    let figures = [
        ("mean", numbers.mean),
        ("min", numbers.range[0]),
        ("p5", numbers.bulk[0]),
        ("p25", numbers.middle[0]),
        ("median", numbers.median),
        ("p75", numbers.middle[1]),
        ("p95", numbers.bulk[1]),
        ("max", numbers.range[1]),
    ];
    let figures = figures.map(|(name, number)| format!("{name} {}{unit}", rounded(number)));
    figures.join(", ")
}

fn share_lines(shares: &Shares) -> Vec<String> {
    let shown = |value: &str| match value {
        "" => "\"\"".to_owned(),
        _ => cut(&one_line(value), LONGEST_VALUE),
    };
    let named = shares
        .named
        .iter()
        .map(|(value, count)| (shown(value), *count));
    let others = (shares.others > 0).then(|| ("(other values)".to_owned(), shares.others));
    let rows: Vec<(String, u64)> = named.chain(others).collect();
    let widths = rows.iter().map(|(value, _)| value.chars().count());
    let width = widths.max().unwrap_or(0);
    let line = |(value, count): (String, u64)| {
        let (share, [low, high]) = shares.estimate(count);
        let runs = counted(count as usize, "run");
        format!("    {value:width$} {share:5.1}% ({low:.1}% to {high:.1}%), {runs}")
    };
    rows.into_iter().map(line).collect()
}

fn mishap_line(mishap: Mishap, replays: &Replays) -> String {
    let what = match mishap {
        Mishap::Unfinished => "met `--for` first",
        Mishap::Unmeasured => "could not be measured",
        Mishap::Faulted => "faulted",
        Mishap::Halted => "halted",
    };
    let mut seeds: Vec<String> = replays.first_seeds.iter().map(u64::to_string).collect();
    seeds.extend((replays.count > seeds.len()).then(|| "...".to_owned()));
    let noun = if replays.count == 1 { "seed" } else { "seeds" };
    let runs = counted(replays.count, "run");
    format!("{runs} {what}: {noun} {}", seeds.join(", "))
}
