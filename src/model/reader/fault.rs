//! Why a value could not be read, in an author's words.

use std::fmt;

use super::KeyContext;
use crate::diagnostic::{Code, Problem, Span, nearest, one_of};
use crate::load::{Kind, Node};

/// The custom message that stands for [`Fault::Reported`].
pub(super) const REPORTED: &str = "reported";

#[derive(Debug)]
pub(super) enum Fault {
    /// The cause has a problem of its own already.
    Reported,
    Shape {
        expected: String,
        found: &'static str,
        help: Option<String>,
    },
    MissingKey(&'static str),
    UnknownWord(String, &'static [&'static str]),
    Other(String),
}

impl Fault {
    pub fn shape(expected: &str, found: &Node, place: KeyContext) -> Fault {
        let help = match (expected, &found.kind) {
            ("text", Kind::Bool(_) | Kind::Int(_) | Kind::Float(_)) => Some("put it in quotes"),
            ("text", Kind::List(_)) if !place.is_item => {
                Some("write one text; in actions, `;` or a new line separates the statements")
            }
            ("a list", Kind::Table(_)) if found.is_header => {
                Some("put it between `[` and `]`; a TOML header needs `[[` and `]]`")
            }
            ("a list", Kind::Table(_)) => Some("put it between `[` and `]`"),
            _ => None,
        };
        let found = match found.kind {
            Kind::Broken => return Fault::Reported,
            Kind::Bool(true) => "`true`",
            Kind::Bool(false) => "`false`",
            Kind::Int(_) => "a number",
            Kind::Float(_) => "a decimal number",
            Kind::Text(_) => "text",
            Kind::List(_) => "a list",
            Kind::Table(_) => "a table",
            Kind::Empty => "`()`",
            Kind::None => "`None`",
        };
        let expected = match place.alternative {
            Some(alternative) => format!("{expected} or {alternative}"),
            None => expected.to_owned(),
        };
        Fault::Shape {
            expected,
            found,
            help: help.map(str::to_owned),
        }
    }

    pub fn with_help(mut self, advice: String) -> Fault {
        if let Fault::Shape { help, .. } = &mut self {
            *help = Some(advice);
        }
        self
    }

    pub fn into_problem(self, span: Span, place: KeyContext) -> Option<Problem> {
        let subject = match place.key {
            _ if place.key_span.is_none() => "a world file".to_owned(),
            key if place.is_item => format!("an item of `{key}`"),
            key => format!("`{key}`"),
        };
        let mut meant = None;
        let (code, message, help) = match self {
            Fault::Reported => return None,
            Fault::Shape {
                expected,
                found,
                help,
            } => {
                let message = format!("{subject} must be {expected}, not {found}");
                (Code::WrongShape, message, help)
            }
            Fault::MissingKey(key) => {
                let message = format!("{subject} has no `{key}`");
                (
                    Code::MissingKey,
                    message,
                    Some(format!("add the key `{key}`")),
                )
            }
            Fault::UnknownWord(word, words) => {
                let words = words.iter().copied();
                let help = format!("write {}, or leave it out", one_of(words.clone()));
                meant = nearest(&word, words.clone());
                let message = format!("{subject} cannot be `{word}` here");
                (Code::InvalidValue, message, Some(help))
            }
            Fault::Other(reason) => (
                Code::WrongShape,
                format!("{subject} cannot be read"),
                Some(reason),
            ),
        };
        let mut problem = Problem::new(code, span, message);
        problem.help = help;
        problem.suggest(meant);
        Some(problem)
    }
}

impl serde::de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Fault {
        match message.to_string() {
            message if message == REPORTED => Fault::Reported,
            message => Fault::Other(message),
        }
    }

    fn missing_field(key: &'static str) -> Fault {
        Fault::MissingKey(key)
    }

    fn unknown_variant(word: &str, words: &'static [&'static str]) -> Fault {
        Fault::UnknownWord(word.to_owned(), words)
    }
}

/// Serde asks for this. Authors see [`Fault::into_problem`].
impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

impl std::error::Error for Fault {}
