//! Problems as the editor shows them, and their quick fixes.

use std::collections::BTreeMap;
use std::path::Path;

use gen_lsp_types::{
    Code, CodeAction, CodeActionKind, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity,
    Range, TextEdit, WorkspaceEdit,
};

use super::analysis::Analysis;
use super::index::unquoted;
use super::rename::spelling;
use super::workspace::Workspace;
use crate::diagnostic::{Problem, Severity, one_line};

/// More than this in one file only slows an editor down.
const MOST_PER_FILE: usize = 500;

/// The diagnostics of every file that has some, by URI.
pub(super) fn all(workspace: &Workspace) -> BTreeMap<String, Vec<Diagnostic>> {
    let mut by_file: BTreeMap<String, Vec<Diagnostic>> = BTreeMap::new();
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

fn diagnostic(world: &Analysis, problem: &Problem) -> Diagnostic {
    let mut message = one_line(&problem.message);
    if let Some(help) = &problem.help {
        message += &format!("\nhelp: {}", one_line(help));
    }
    let related = problem.related.iter();
    let related = related.map(|(span, note)| {
        DiagnosticRelatedInformation::new(world.location(*span), one_line(note))
    });
    let severity = match problem.code.severity() {
        Severity::Error => DiagnosticSeverity::Error,
        _ => DiagnosticSeverity::Warning,
    };
    Diagnostic {
        range: world.range(problem.span),
        severity: Some(severity),
        code: Some(Code::String(problem.code.name().to_owned())),
        source: Some("worldloom".to_owned()),
        message: message.into(),
        related_information: Some(related.collect()),
        ..Diagnostic::default()
    }
}

/// The fixes for the problems on some lines of a file.
pub(super) fn quick_fixes(world: &Analysis, real: &Path, asked: Range) -> Option<Vec<CodeAction>> {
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
        let edit = |span| TextEdit::new(world.range(span), spelling(index, span, name));
        let edits = places.into_iter().map(edit).collect();
        Some(CodeAction {
            title: format!("Change to `{name}`"),
            kind: Some(CodeActionKind::QuickFix),
            is_preferred: Some(true),
            diagnostics: Some(vec![diagnostic(world, problem)]),
            edit: Some(WorkspaceEdit {
                changes: Some([(world.uri(file), edits)].into()),
                ..WorkspaceEdit::default()
            }),
            ..CodeAction::default()
        })
    });
    Some(fixes.take(MOST_PER_FILE).collect())
}
