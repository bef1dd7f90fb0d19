//! The line editor. It has a thread of its own, so that a world can play while it waits for keys.

use std::sync::mpsc::{self, Receiver, Sender};

use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, CompletionType, Config, Context};

use super::history;
use crate::Completions;

const REMEMBERED_LINES: usize = 1000;

pub(super) type Editor = rustyline::Editor<Helper, FileHistory>;

/// What the editor tells the thread that has the world.
pub(super) enum Message {
    /// The prompt is over, and the terminal is as it was before.
    Entered(Result<String, ReadlineError>),
    /// A partial line, and where to send its completions.
    Complete(String, Sender<Completions>),
}

pub(super) fn new(messages: Sender<Message>) -> rustyline::Result<Editor> {
    let config = Config::builder()
        // The prompt stays out of standard output when that goes to a file.
        .behavior(Behavior::PreferTerm)
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .max_history_size(REMEMBERED_LINES)?
        .build();
    let mut editor = Editor::with_config(config)?;
    editor.set_helper(Some(Helper { messages }));
    Ok(editor)
}

/// Reads one line for each prompt that it is sent.
pub(super) fn read_lines(editor: &mut Editor, prompts: Receiver<String>, lines: &Sender<Message>) {
    // The console works as well without a history that lasts, so its errors are passed over.
    let history = history::file();
    if let Some(file) = &history {
        let _ = editor.load_history(file);
    }
    for prompt in prompts {
        let entered = editor.readline(&prompt);
        if let Ok(line) = &entered
            && editor.add_history_entry(line.trim()).unwrap_or(false)
            && let Some(file) = &history
        {
            let _ = editor.append_history(file);
        }
        if lines.send(Message::Entered(entered)).is_err() {
            return;
        }
    }
}

pub(super) struct Helper {
    messages: Sender<Message>,
}

impl Helper {
    fn ask(&self, partial: &str) -> Option<Completions> {
        let (sender, answer) = mpsc::channel();
        let question = Message::Complete(partial.to_owned(), sender);
        self.messages.send(question).ok()?;
        answer.recv().ok()
    }
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (before, after) = line.split_at_checked(cursor).unwrap_or((line, ""));
        // A paste can hold several lines.
        let partial = before.rsplit('\n').next().unwrap_or(before);
        let Completions { start, words } = self.ask(partial).unwrap_or_default();
        let is_settled = words.len() == 1 && after.is_empty();
        let pairs = words.into_iter().map(|word| Pair {
            replacement: match is_settled && !word.ends_with(['=', '(']) {
                true => format!("{word} "),
                false => word.clone(),
            },
            display: word,
        });
        Ok((before.len() - partial.len() + start, pairs.collect()))
    }
}

impl rustyline::hint::Hinter for Helper {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Helper {}

impl rustyline::validate::Validator for Helper {}

impl rustyline::Helper for Helper {}
