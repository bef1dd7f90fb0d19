//! Actions as one line that means the same.

use std::collections::BTreeSet;

use super::ast::{Block, StatementKind};
use super::lexer::{TextEnds, lex};
use super::parse_block;
use super::token::{Bracket, Kind};

/// For actions that parse, or an expression. Comments are left out.
pub(crate) fn on_one_line(text: &str, nesting: usize) -> String {
    let parsed = parse_block(text, nesting);
    let mut starts = BTreeSet::new();
    if parsed.errors.is_empty() {
        note_statements(&parsed.tree, &mut starts);
    }
    let (mut line, mut end, mut is_separated) = (String::new(), 0, true);
    for token in lex(text, TextEnds::Anywhere) {
        let range = token.range.start..token.range.end;
        if token.kind == Kind::End {
            break;
        }
        line += match &text[end..range.start] {
            _ if line.is_empty() => "",
            _ if !is_separated && starts.contains(&range.start) => "; ",
            "" => "",
            _ => " ",
        };
        // Only quoted text can hold a line break.
        line += &text[range.clone()]
            .replace("\r\n", "\n")
            .replace('\n', "\\n");
        end = range.end;
        is_separated = matches!(token.kind, Kind::Semicolon | Kind::Open(Bracket::Curly));
    }
    line
}

fn note_statements(block: &Block, starts: &mut BTreeSet<usize>) {
    for statement in &block.statements {
        starts.insert(statement.range.start);
        match &statement.kind {
            StatementKind::If {
                branches,
                otherwise,
            } => {
                for inner in branches.iter().map(|it| &it.body).chain(otherwise) {
                    note_statements(inner, starts);
                }
            }
            StatementKind::For { body, .. } => note_statements(body, starts),
            StatementKind::While(written) => note_statements(&written.body, starts),
            _ => {}
        }
    }
}
