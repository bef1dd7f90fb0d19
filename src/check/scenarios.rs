//! A world's own tests.

use std::collections::HashMap;

use super::job::{Context, Role};
use super::names::Kind;
use super::start::line;
use super::{Checker, explorations, is_damaged, is_set, test_settings, values};
use crate::diagnostic::Code;
use crate::model::{self, Entry, Raw, Spanned, Text};
use crate::program::{Condition, Step, Test};
use crate::value::Clock;

/// The longest `within`.
const MOST_FRAMES: u64 = 100_000_000;

pub(super) fn read_tests(checker: &mut Checker) {
    for entry in distinct_tests(checker) {
        let mut declared = checker.named(Kind::Test, entry);
        let Some(written) = entry.value.get() else {
            continue;
        };
        declared.doc = written.doc.as_ref().and_then(|doc| doc.value.clone());
        if !entry.value.has_unknown_key && !written.steps.iter().any(may_assert) {
            let message = format!("test `{}` checks nothing", entry.name);
            checker
                .problems
                .report(Code::InvalidTest, entry.span, message)
                .help("add a step with `expect`, `until`, `printed`, `not_printed`, `reply` or `explore`");
        }
        let seed = written.seed.as_ref().and_then(|seed| seed.value);
        let seeds = test_settings::read_seeds(checker, written);
        let steps = written.steps.iter();
        let test = Test {
            declared,
            seed: seed.map(i64::cast_unsigned),
            seeds,
            passes: test_settings::read_passes(checker, &entry.value, seeds),
            stand_ins: test_settings::read_stand_ins(checker, written),
            is_quiet: is_set(&written.quiet_start),
            steps: steps.filter_map(|step| read_step(checker, step)).collect(),
        };
        checker.program.tests.push(test);
    }
}

/// Two mods may each have a test of one name, as it is reported under theirs.
fn distinct_tests<'a>(checker: &mut Checker<'a>) -> Vec<&'a Entry<model::Test>> {
    let mut kept: Vec<_> = checker.entries(|file| &file.tests).collect();
    let mut seen = HashMap::new();
    kept.retain(|&entry| {
        let owner = &checker.program.sources.file(entry.span.file).mod_name;
        let own = (owner.clone(), entry.name.as_str());
        let Some(&first) = seen.get(&(None, own.1)).or(seen.get(&own)) else {
            seen.insert(own, entry.span);
            return true;
        };
        checker.report_duplicate(Kind::Test, &entry.name, entry.span, first);
        false
    });
    kept
}

fn read_step<'a>(checker: &mut Checker<'a>, spanned: &'a Spanned<model::Step>) -> Option<Step> {
    let written = spanned.get()?;
    if !spanned.has_unknown_key {
        check_step_keys(checker, written, spanned);
    }
    let actions = written.actions.as_ref().and_then(|text| {
        Some(Step::Do {
            block: checker.queue_text(text, Role::Actions, Context::default()),
            written: line(text)?,
        })
    });
    let run = (written.run.as_ref()).and_then(|it| read_length(checker, "run", it));
    let until = read_until(checker, written);
    let not_printed = written.not_printed.as_ref().and_then(line);
    let expect = read_condition(checker, &written.expect, Role::Expect).map(Step::Expect);
    let exploration = explorations::read(checker, written, spanned);
    let [printed, command, reply] =
        [&written.printed, &written.command, &written.reply].map(|text| line(text.as_ref()?));
    actions
        .or(run.map(Step::Run))
        .or(expect)
        .or(until)
        .or(printed.map(Step::Printed))
        .or(not_printed.map(Step::NotPrinted))
        .or(command.map(|line| Step::Command { line, reply }))
        .or(exploration.map(|it| Step::Explore(Box::new(it))))
}

pub(super) fn read_condition<'a>(
    checker: &mut Checker<'a>,
    text: &'a Option<Text>,
    role: Role,
) -> Option<Condition> {
    let text = text.as_ref()?;
    Some(Condition {
        block: checker.queue_text(text, role, Context::default()),
        written: line(text)?,
    })
}

fn check_step_keys(checker: &mut Checker, step: &model::Step, spanned: &Spanned<model::Step>) {
    let keys = [
        ("do", step.actions.is_some()),
        ("run", step.run.is_some()),
        ("expect", step.expect.is_some()),
        ("until", step.until.is_some()),
        ("printed", step.printed.is_some()),
        ("not_printed", step.not_printed.is_some()),
        ("command", step.command.is_some()),
        ("explore", step.explore.is_some()),
    ];
    let companions = [
        ("reply", step.reply.is_some(), "command"),
        ("within", step.within.is_some(), "until"),
        ("goal", step.goal.is_some(), "explore"),
        ("never", step.never.is_some(), "explore"),
        ("ignore", step.ignore.is_some(), "explore"),
        ("max_states", step.max_states.is_some(), "explore"),
    ];
    let mut companions = companions.into_iter();
    let stray = companions.find(|&(_, is_there, main)| is_there && !keys.contains(&(main, true)));
    let mut present = keys.iter().filter(|key| key.1).map(|key| key.0);
    let (message, help) = match (present.next(), present.next(), stray) {
        (Some(one), Some(other), _) => (
            format!("a step cannot have both `{one}` and `{other}`"),
            "make each of them a step of its own",
        ),
        (.., Some((key, _, main))) => (
            format!("`{key}` needs `{main}`"),
            match main {
                "command" => "put it in the step whose command gives the reply",
                _ => "put it in the step that it belongs to",
            },
        ),
        (None, ..) => (
            "this step does nothing".to_owned(),
            "give it `do`, `run`, `expect`, `until`, `printed`, `not_printed`, `command` or `explore`",
        ),
        (Some("until"), ..) if step.within.is_none() => (
            "`until` needs `within`".to_owned(),
            "give the longest that it may wait, such as `10s`",
        ),
        (Some(_), None, None) => return,
    };
    checker
        .problems
        .report(Code::InvalidTest, spanned.span, message)
        .help(help);
}

fn read_until<'a>(checker: &mut Checker<'a>, step: &'a model::Step) -> Option<Step> {
    let condition = read_condition(checker, &step.until, Role::Awaited);
    let within = step.within.as_ref()?;
    let frames = Clock::frame_at(read_length(checker, "within", within)?.max(0));
    if frames > MOST_FRAMES {
        let message = format!("`within` can be at most {MOST_FRAMES} frames");
        (checker.problems).report(Code::OutOfRange, within.span, message);
    }
    let condition = condition?;
    Some(Step::Until { condition, frames })
}

fn read_length<'a>(checker: &mut Checker<'a>, key: &str, written: &'a Spanned<Raw>) -> Option<i64> {
    let duration = values::read_duration(checker, written)?;
    if duration < 0 {
        let message = format!("`{key}` cannot go back in time");
        checker
            .problems
            .report(Code::OutOfRange, written.span, message);
    }
    Some(duration)
}

fn may_assert(step: &Spanned<model::Step>) -> bool {
    let asserts = |it: &model::Step| {
        let texts = [
            &it.expect,
            &it.until,
            &it.printed,
            &it.not_printed,
            &it.reply,
        ];
        texts.iter().any(|text| text.is_some()) || it.explore.is_some()
    };
    is_damaged(step) || step.get().is_some_and(asserts)
}
