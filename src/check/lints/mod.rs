//! Warnings: what a world may say, but is unlikely to mean.
//!
//! Each pass warns only of what it is sure of, and takes time in proportion to the world.

mod absent_components;
mod absent_keys;
mod early_reads;
mod hidden_handlers;
mod hidden_names;
mod listening;
mod messages;
mod requirements;
mod stale_schedules;
mod states;
mod unused;
mod usage;

use std::collections::HashSet;

use super::names::words;
use crate::diagnostic::{Code, Problem, Problems, Severity, Span};
use crate::model::Loaded;
use crate::program::Program;
use usage::Usage;

/// The program must have no errors.
pub(crate) fn lint(program: &Program, problems: &mut Problems) {
    let usage = Usage::of(program);
    states::unreachable_states(program, &usage, problems);
    hidden_handlers::hidden_handlers(program, problems);
    messages::one_sided_messages(program, &usage, problems);
    messages::unrequested_receipts(program, &usage, problems);
    listening::unheard_broadcasts(program, &usage, problems);
    early_reads::early_reads(program, problems);
    absent_keys::absent_keys(program, problems);
    absent_components::absent_components(program, &usage, problems);
    stale_schedules::stale_schedules(program, problems);
    hidden_names::hidden_names(program, problems);
    unused::unused_components(program, &usage, problems);
    unused::unused_prefabs(program, &usage, problems);
}

/// A root without `world` is likely to be only a part of one.
pub(crate) fn lint_root(loaded: &Loaded, problems: &mut Problems) {
    if let Some(root) = loaded.files.last().filter(|root| root.world.is_none()) {
        let span = Span::new(root.file, 0..0);
        problems
            .report(Code::UnnamedWorld, span, "this root file has no `world`")
            .help("add `world = \"its_name\"`, or load the file that includes this one");
    }
}

/// Leaves out each warning whose code is in the `allow` of the file that it points into.
pub(crate) fn without_allowed(loaded: &Loaded, problems: Problems) -> Vec<Problem> {
    let mut allowed = HashSet::new();
    for file in &loaded.files {
        let codes = words(&file.allow).filter_map(|(name, _)| Code::named(name));
        let warnings = codes.filter(|code| code.severity() == Severity::Warning);
        allowed.extend(warnings.map(|code| (file.file, code)));
    }
    let mut problems = problems.into_vec();
    problems.retain(|problem| !allowed.contains(&(problem.span.file, problem.code)));
    problems
}
