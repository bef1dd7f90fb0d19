//! What the picture of `--plot` shows: for each measure, one panel or a few.

mod scale;
mod svg;

use std::collections::BTreeMap;

use super::batch::Findings;
use super::plan::Plan;
use super::statistics::Summary;

/// As many as there are colours.
const MOST_SERIES: usize = 6;

struct Panel {
    title: String,
    x_title: String,
    y_title: String,
    /// What each whole `x` stands for. With none, `x` is a time.
    categories: Vec<String>,
    are_shares: bool,
    series: Vec<Series>,
}

struct Series {
    name: String,
    points: Vec<Point>,
}

struct Point {
    x: f64,
    /// A mean, or a share in percent.
    y: f64,
    /// From 5% to 95% of the runs, or the interval of a share.
    spread: [f64; 2],
    /// Only for numbers.
    quartiles: Option<[f64; 3]>,
}

/// The summaries that lie along the `x` axis, with the varied values that they have in common.
struct Track<'a> {
    name: String,
    summaries: Vec<(f64, &'a Summary)>,
}

/// `findings` are those of the first combinations, or of all.
pub(super) fn draw(plan: &Plan, findings: &[Findings]) -> String {
    let mut panels = Vec::new();
    for (at, name) in plan.measures.iter().enumerate() {
        panels.extend(match plan.every {
            Some(_) => over_time(plan, findings, name, at),
            None => across_values(plan, findings, name, |it| &it.measures[at]),
        });
    }
    if plan.until.is_some() {
        panels.extend(across_values(plan, findings, "time", |it| &it.time));
    }
    svg::draw(&panels)
}

/// The values of the first `--vary` lie along the axis.
fn across_values(
    plan: &Plan,
    findings: &[Findings],
    name: &str,
    pick: impl Fn(&Findings) -> &Summary,
) -> Vec<Panel> {
    let (x_title, categories) = match plan.variations.first() {
        Some(first) => {
            let values = first.choices.iter().map(|it| it.typed.clone());
            (first.path.as_str(), values.collect())
        }
        None => ("seeds", vec![format!("0 to {}", plan.seeds - 1)]),
    };
    let others = plan.combinations / categories.len();
    let track = |first: usize| {
        let along = findings.iter().skip(first).step_by(others).enumerate();
        Track {
            name: plan.describe(first, 1),
            summaries: along.map(|(x, it)| (x as f64, pick(it))).collect(),
        }
    };
    let tracks: Vec<Track> = (0..others).map(track).collect();
    panels((name, "at the end of a run"), x_title, &categories, &tracks)
}

fn over_time(plan: &Plan, findings: &[Findings], name: &str, measure: usize) -> Vec<Panel> {
    let mut tracks = Vec::new();
    for (combination, findings) in findings.iter().enumerate() {
        let moments = findings.moments.iter();
        tracks.push(Track {
            name: plan.describe(combination, 0),
            summaries: moments.map(|(time, all)| (*time, &all[measure])).collect(),
        });
    }
    panels((name, "over time"), "time (seconds)", &[], &tracks)
}

/// For a number each track is a series. Otherwise each value is one, in a panel for each track.
fn panels(
    (name, when): (&str, &str),
    x_title: &str,
    categories: &[String],
    tracks: &[Track],
) -> Vec<Panel> {
    let all = || tracks.iter().flat_map(|it| &it.summaries).map(|it| it.1);
    let is_time = all().any(|it| matches!(it, Summary::Numbers(numbers) if numbers.is_time));
    let (values, has_more) = commonest_values(all());
    let are_shares = !values.is_empty();
    let panel = |title: String, series: Vec<Series>| Panel {
        title,
        x_title: x_title.to_owned(),
        y_title: match (are_shares, is_time) {
            (true, _) => "share of runs (%)".to_owned(),
            (false, true) => format!("{name} (seconds)"),
            (false, false) => name.to_owned(),
        },
        categories: categories.to_vec(),
        are_shares,
        series,
    };
    let title = format!("{name} {when}");
    if !are_shares {
        let series = |tracks: &[Track]| tracks.iter().map(|it| numbers(it, name)).collect();
        let chunks = tracks.chunks(MOST_SERIES);
        return chunks.map(|it| panel(title.clone(), series(it))).collect();
    }
    let title = title + if has_more { " (commonest values)" } else { "" };
    let of_track = |track: &Track| {
        let series = values.iter().map(|value| shares(track, value)).collect();
        match track.name.as_str() {
            "" => panel(title.clone(), series),
            settings => panel(format!("{title}, with {settings}"), series),
        }
    };
    tracks.iter().map(of_track).collect()
}

/// In order of name, and whether any is left out.
fn commonest_values<'a>(summaries: impl Iterator<Item = &'a Summary>) -> (Vec<&'a str>, bool) {
    let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
    for summary in summaries {
        if let Summary::Shares(shares) = summary {
            for (value, count) in &shares.named {
                *counts.entry(value).or_default() += count;
            }
        }
    }
    let mut values: Vec<&str> = counts.keys().copied().collect();
    values.sort_by_key(|value| std::cmp::Reverse(counts[value]));
    values.truncate(MOST_SERIES);
    values.sort_unstable();
    (values, counts.len() > MOST_SERIES)
}

fn numbers(track: &Track, measure: &str) -> Series {
    let point = |&(x, summary): &(f64, &Summary)| match summary {
        Summary::Numbers(numbers) => Some(Point {
            x,
            y: numbers.mean,
            spread: numbers.bulk,
            quartiles: Some([numbers.middle[0], numbers.median, numbers.middle[1]]),
        }),
        _ => None,
    };
    Series {
        name: match track.name.as_str() {
            "" => measure.to_owned(),
            settings => settings.to_owned(),
        },
        points: track.summaries.iter().filter_map(point).collect(),
    }
}

fn shares(track: &Track, value: &str) -> Series {
    let point = |&(x, summary): &(f64, &Summary)| {
        let Summary::Shares(shares) = summary else {
            return None;
        };
        let (y, spread) = shares.estimate(shares.count_of(value)?);
        Some(Point {
            x,
            y,
            spread,
            quartiles: None,
        })
    };
    Series {
        name: if value.is_empty() { "\"\"" } else { value }.to_owned(),
        points: track.summaries.iter().filter_map(point).collect(),
    }
}
