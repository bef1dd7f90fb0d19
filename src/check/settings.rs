//! The keys that describe the world or a file as a whole.

use super::Checker;
use super::names::words;
use crate::diagnostic::{Code, Severity, Span};
use crate::model::WorldFile;

pub(super) fn read_settings(checker: &mut Checker) {
    if let Some(root) = checker.files.last() {
        read_root(checker, root);
    }
    for (name, span) in checker.files.iter().flat_map(|file| words(&file.allow)) {
        check_allowed(checker, name, span);
    }
}

fn read_root(checker: &mut Checker, root: &WorldFile) {
    if let Some(name) = root.world.as_ref().and_then(|name| name.as_str()) {
        checker.program.name = name.to_owned();
    }
    if let Some(&seed) = root.seed.as_ref().and_then(|seed| seed.get()) {
        checker.program.seed = seed.cast_unsigned();
    }
    if let Some(&rate) = root.tick_rate.as_ref().and_then(|rate| rate.get()) {
        // Reading has refused a rate that is out of range.
        checker.program.clock.tick_rate = rate as u32;
    }
}

fn check_allowed(checker: &mut Checker, name: &str, span: Span) {
    let is_warning = |code: &Code| code.severity() == Severity::Warning;
    match Code::named(name) {
        Some(code) if is_warning(&code) => {}
        Some(_) => {
            let message = format!("`{name}` is an error, and only warnings can be allowed");
            checker.problems.report(Code::InvalidValue, span, message);
        }
        None => {
            let warnings = Code::ALL.iter().copied().filter(is_warning).map(Code::name);
            let message = format!("unknown warning `{name}`");
            checker
                .problems
                .report_unknown(Code::InvalidAllow, span, message, name, warnings);
        }
    }
}
