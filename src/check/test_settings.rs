//! The keys of a test that say how it is run.

use super::job::{Context, Role};
use super::{Checker, is_damaged, start};
use crate::diagnostic::Code;
use crate::model::{self, Spanned};
use crate::program::{BlockId, Passes};
use crate::value::FunctionId;

const MOST_SEEDS: u32 = 1_000_000;

pub(super) fn read_seeds(checker: &mut Checker, test: &model::Test) -> Option<u32> {
    let written = test.seeds.as_ref()?;
    if let Some(seed) = &test.seed {
        let message = "a test cannot have both `seed` and `seeds`";
        (checker.problems)
            .report(Code::InvalidTest, seed.span, message)
            .help("`seeds` runs it with each seed from 0 on; `seed` runs it once");
    }
    let count = u32::try_from(*written.get()?).ok();
    let count = count.filter(|count| (1..=MOST_SEEDS).contains(count));
    if count.is_none() {
        let message = format!("`seeds` must be from 1 to {MOST_SEEDS}");
        (checker.problems).report(Code::OutOfRange, written.span, message);
    }
    count
}

pub(super) fn read_passes(
    checker: &mut Checker,
    test: &Spanned<model::Test>,
    seeds: Option<u32>,
) -> Option<Passes> {
    let spanned = test.get()?.passes.as_ref()?;
    let (span, written) = (spanned.span, spanned.get()?);
    if test.get()?.seeds.is_none() && !test.has_unknown_key {
        (checker.problems)
            .report(Code::InvalidTest, span, "`passes` needs `seeds`")
            .help("it is a share of many runs: say how many, as in `seeds = 100`");
    }
    let min = read_share(checker, &written.min, 0.0);
    let max = read_share(checker, &written.max, 1.0);
    let (min, max, seeds) = (min?, max?, seeds.filter(|_| !is_damaged(spanned))?);

    // A product may round either way, so the counts around it are tried.
    let share = |count: u32| f64::from(count) / f64::from(seeds);
    let around = |bound: f64| {
        let count = (bound * f64::from(seeds)) as u32;
        count.saturating_sub(1)..=count + 1
    };
    let least = around(min).find(|&count| share(count) >= min)?;
    let most = around(max).rfind(|&count| share(count) <= max)?;
    let (message, help) = if min > max {
        (
            "the `min` of `passes` is above its `max`".to_owned(),
            "swap them",
        )
    } else if least > most {
        (
            format!("no share of {seeds} runs lies from {min} to {max}"),
            "widen the range, or raise `seeds`",
        )
    } else if (least, most) == (0, seeds) {
        (
            "this `passes` allows any share, so the test checks nothing".to_owned(),
            "give it a `min` above 0, or a `max` below 1",
        )
    } else {
        let counts = least..=most;
        return Some(Passes { span, counts });
    };
    (checker.problems)
        .report(Code::InvalidTest, span, message)
        .help(help);
    None
}

fn read_share(checker: &mut Checker, written: &Option<Spanned<f64>>, default: f64) -> Option<f64> {
    let Some(written) = written else {
        return Some(default);
    };
    let share = *written.get()?;
    if (0.0..=1.0).contains(&share) {
        return Some(share);
    }
    let message = "a share must be from 0 to 1";
    (checker.problems)
        .report(Code::OutOfRange, written.span, message)
        .help("for 40%, write `0.4`");
    None
}

pub(super) fn read_stand_ins<'a>(
    checker: &mut Checker<'a>,
    test: &'a model::Test,
) -> Vec<(FunctionId, BlockId)> {
    let mut stand_ins = Vec::new();
    for entry in &test.stand_ins {
        let Some(id) = start::find_function(checker, &entry.name, entry.span, true) else {
            continue;
        };
        if checker.program[id].host {
            let block = checker.queue_text(&entry.value, Role::Body(id), Context::default());
            stand_ins.push((id, block));
        } else if !checker.doubts.functions.contains(&id) {
            let message = format!("`{}` is not a host function", entry.name);
            (checker.problems)
                .report(Code::InvalidTest, entry.span, message)
                .related(checker.program[id].declared.span, "it is declared here")
                .help("only a function with `host = true` can have a stand-in");
        }
    }
    stand_ins
}
