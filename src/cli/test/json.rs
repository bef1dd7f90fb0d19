//! The lines of `test --format json`.

use std::borrow::Cow;

use serde::Serialize;

use super::coverage::{Count, Coverage, Kind};
use super::finding::Finding;
use crate::cli::formats::{self, Place, place};
use crate::cli::json::Json;
use crate::{Diagnostic, Location};

#[derive(Serialize)]
struct Line<T> {
    r#type: &'static str,
    #[serde(flatten)]
    rest: T,
}

#[derive(Serialize)]
struct Test<'a> {
    name: String,
    passed: bool,
    #[serde(flatten)]
    place: Place<'a>,
    seed: Option<i64>,
    runs: u32,
    runs_passed: u32,
    notes: &'a [String],
    failure: Option<Failure<'a>>,
}

#[derive(Serialize)]
struct Failure<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    details: &'a [String],
    moves: Option<&'a [String]>,
    replay: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
struct Summary<'a> {
    states: Count,
    handlers: Count,
    methods: Count,
    unreached: Vec<Unreached<'a>>,
}

#[derive(Serialize)]
struct Unreached<'a> {
    kind: &'static str,
    name: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

fn line(r#type: &'static str, rest: impl Serialize) -> String {
    Json(Line { r#type, rest }).to_string()
}

pub(super) fn diagnostic(found: &Diagnostic) -> String {
    line("diagnostic", formats::json(found))
}

pub(super) fn test(finding: &Finding) -> String {
    let (report, own_place) = (&finding.report, finding.place());
    let failure = report.failure.as_ref();
    let failed_at = failure.map(|it| Location::new(&finding.program.sources, it.span));
    let failure = failure.zip(failed_at.as_ref()).map(|(it, at)| Failure {
        message: &it.message,
        place: place(at),
        details: &it.details,
        moves: it.moves.as_deref(),
        replay: finding.replay.as_ref().map(|file| file.to_string_lossy()),
    });
    let test = Test {
        name: finding.name(),
        passed: failure.is_none(),
        place: place(&own_place),
        seed: finding.seed(),
        runs: report.runs,
        runs_passed: report.passes,
        notes: &report.notes,
        failure,
    };
    line("test", test)
}

pub(super) fn coverage(coverage: &Coverage) -> String {
    let unreached = coverage.unreached().map(|item| Unreached {
        kind: item.kind.noun(),
        name: &item.name,
        place: place(&item.place),
    });
    let summary = Summary {
        states: coverage.count(Kind::State),
        handlers: coverage.count(Kind::Handler),
        methods: coverage.count(Kind::Method),
        unreached: unreached.collect(),
    };
    line("coverage", summary)
}
