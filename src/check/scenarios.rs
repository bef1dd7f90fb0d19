//! A world's own tests.

use std::collections::HashMap;

use super::job::{Context, Role};
use super::names::Kind;
use super::start::line;
use super::{Checker, explorations, is_damaged, values};
use crate::diagnostic::Code;
use crate::model::{self, Entry, Raw, Spanned, Text};
use crate::program::{Condition, Step, Test};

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
                .help("add a step with `expect`, `printed`, `reply` or `explore`");
        }
        let steps = written.steps.iter();
        let steps = steps.filter_map(|step| read_step(checker, step)).collect();
        checker.program.tests.push(Test { declared, steps });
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
    let context = Context::default();
    let actions = written.actions.as_ref();
    let actions = actions.map(|text| checker.queue_text(text, Role::Actions, context));
    let run = written.run.as_ref().and_then(|it| read_run(checker, it));
    let expect = read_condition(checker, &written.expect, Role::Expect).map(Step::Expect);
    let exploration = explorations::read(checker, written, spanned);
    let [printed, command, reply] =
        [&written.printed, &written.command, &written.reply].map(|text| line(text.as_ref()?));
    (actions.map(Step::Do))
        .or(run.map(Step::Run))
        .or(expect)
        .or(printed.map(Step::Printed))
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
        ("printed", step.printed.is_some()),
        ("command", step.command.is_some()),
        ("explore", step.explore.is_some()),
    ];
    let companions = [
        ("reply", step.reply.is_some(), "command"),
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
            "give it `do`, `run`, `expect`, `printed`, `command` or `explore`",
        ),
        (Some(_), None, None) => return,
    };
    checker
        .problems
        .report(Code::InvalidTest, spanned.span, message)
        .help(help);
}

fn read_run<'a>(checker: &mut Checker<'a>, written: &'a Spanned<Raw>) -> Option<i64> {
    let duration = values::read_duration(checker, written)?;
    if duration < 0 {
        let message = "`run` cannot go back in time";
        checker
            .problems
            .report(Code::OutOfRange, written.span, message);
    }
    Some(duration)
}

fn may_assert(step: &Spanned<model::Step>) -> bool {
    let asserts = |it: &model::Step| {
        it.expect.is_some() || it.printed.is_some() || it.reply.is_some() || it.explore.is_some()
    };
    is_damaged(step) || step.get().is_some_and(asserts)
}
