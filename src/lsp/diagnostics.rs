//! Problems as the editor shows them, and their quick fixes.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::analysis::Analysis;
use super::index::unquoted;
use super::lines::Range;
use super::rename::spelling;
use super::workspace::Workspace;
use crate::diagnostic::{Problem, Severity, one_line};

/// More than this in one file only slows an editor down.
const MOST_PER_FILE: usize = 500;

/// The diagnostics of every file that has some, by URI.
pub(super) fn all(workspace: &Workspace) -> BTreeMap<String, Vec<Value>> {
    let mut by_file: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for world in workspace.worlds() {
        let mut problems: Vec<&Problem> = world.problems.iter().collect();
        problems.sort_by_key(|it| (it.code.severity(), it.span));
        for problem in problems {
            let uri = &world.file(problem.span.file).uri;
            let list = by_file.entry(uri.clone()).or_default();
            // Worlds that share a file find the same things in it.
            let new = (list.len() < MOST_PER_FILE).then(|| diagnostic(world, problem));
            list.extend(new.filter(|new| !list.contains(new)));
        }
    }
    by_file
}

fn diagnostic(world: &Analysis, problem: &Problem) -> Value {
    let mut message = one_line(&problem.message);
    if let Some(help) = &problem.help {
        message += &format!("\nhelp: {}", one_line(help));
    }
    let related = problem.related.iter().map(
        |(span, note)| json!({ "location": world.location(*span), "message": one_line(note) }),
    );
    json!({
        "range": world.range(problem.span),
        "severity": if problem.code.severity() == Severity::Error { 1 } else { 2 },
        "code": problem.code.name(),
        "source": "worldloom",
        "message": message,
        "relatedInformation": related.collect::<Value>(),
    })
}

/// The fixes for the problems on some lines of a file.
pub(super) fn quick_fixes(world: &Analysis, real: &Path, asked: Range) -> Option<Value> {
    let (file, index) = (world.file_id(real)?, world.index.as_ref()?);
    let fixes = world.problems.iter().filter_map(|problem| {
        let name = problem.replacement.as_ref()?;
        let range = world.range(problem.span);
        let is_asked = range.start.line <= asked.end.line && asked.start.line <= range.end.line;
        if problem.span.file != file || !is_asked {
            return None;
        }
        let places = index.repeats.all(
            &world.program.sources,
            unquoted(&world.program.sources, problem.span),
        );
        let edits = places.into_iter().map(
            |span| json!({ "range": world.range(span), "newText": spelling(index, span, name) }),
        );
        Some(json!({
            "title": format!("Change to `{name}`"),
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [diagnostic(world, problem)],
            "edit": { "changes": { &world.file(file).uri: edits.collect::<Value>() } },
        }))
    });
    Some(fixes.take(MOST_PER_FILE).collect())
}
