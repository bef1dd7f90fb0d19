//! Expressions and actions that are typed at the command line, and are in no file.

use super::job::{Context, Job, Role};
use super::{Checker, Mentions, read_declarations};
use crate::diagnostic::{Problems, SourceMap, Span};
use crate::limits::Limits;
use crate::model::Loaded;
use crate::program::{BlockId, Program};
use crate::value::Type;

/// It is read as a step of a test is, so it has no `self`.
#[derive(Clone, Copy)]
pub(crate) struct Snippet<'a> {
    /// What stands for a file's name in a message, such as `--until`.
    pub name: &'a str,
    pub text: &'a str,
    pub kind: SnippetKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SnippetKind {
    Actions,
    /// An expression for a copy of the state, so it may draw random numbers.
    Question,
    /// An expression that leaves a run exactly as it was.
    Measure,
    /// The same, of type `bool`.
    Condition,
}

impl SnippetKind {
    fn role(self) -> Role {
        let asked = |ty, may_draw| Role::Asked { ty, may_draw };
        match self {
            SnippetKind::Actions => Role::Actions,
            SnippetKind::Question => asked(None, true),
            SnippetKind::Measure => asked(None, false),
            SnippetKind::Condition => asked(Some(Type::Bool), false),
        }
    }
}

/// As [`check`](super::check), and gives also the block of each snippet. Those follow the blocks of
/// the files' own strings, which so keep their IDs.
pub(crate) fn check_with_snippets(
    loaded: &Loaded,
    mut sources: SourceMap,
    snippets: &[Snippet],
    limits: &Limits,
    problems: &mut Problems,
) -> (Program, Vec<BlockId>) {
    let add = |snippet: &Snippet<'_>| {
        let file = sources.add_typed(snippet.name, snippet.text);
        Span::new(file, 0..snippet.text.len())
    };
    let spans: Vec<Span> = snippets.iter().map(add).collect();
    let mentions = Mentions::default();
    let mut checker = Checker::new(loaded, sources, *limits, problems, &mentions);
    read_declarations(&mut checker);
    let mut blocks = Vec::new();
    for (snippet, span) in snippets.iter().zip(spans) {
        blocks.push(checker.queue(Job {
            text: Some(snippet.text),
            span,
            role: snippet.kind.role(),
            context: Context::default(),
        }));
    }
    (checker.compile_actions(), blocks)
}
