//! Why a call from the game was refused.

use std::fmt;

use miette::{LabeledSpan, SourceCode};

use crate::diagnostic::{Location, did_you_mean, nearest, one_line};

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A name that the world does not have.
    UnknownName,
    /// A handle to an entity that has been removed.
    StaleHandle,
    /// A handle from another runtime.
    ForeignHandle,
    /// An entity lacks the component.
    MissingComponent,
    /// A value of another type than the world declares, or a required one left out.
    WrongType,
    /// A value outside its field's range, a NaN or an infinity.
    OutOfRange,
    /// A terminal line that could not be carried out.
    Command,
    /// The world has passed a limit. It can still be read, but not changed.
    Halted,
}

/// A refused call. Unless the world halted, nothing has changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    location: Option<Box<Location>>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl AsRef<str>) -> Error {
        Error {
            kind,
            message: one_line(message.as_ref()),
            location: None,
        }
    }

    pub(crate) fn at(self, location: Location) -> Error {
        Error {
            location: Some(Box::new(location)),
            ..self
        }
    }

    /// "there is no `what` `name`", with the nearest name.
    pub(crate) fn unknown<'a>(
        what: &str,
        name: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Error {
        let hint = nearest(name, names).map(|near| format!("; {}", did_you_mean(near)));
        let message = format!("there is no {what} `{name}`{}", hint.unwrap_or_default());
        Error::new(ErrorKind::UnknownName, message)
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The place in the world's files that it concerns, if there is one.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{location}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

impl miette::Diagnostic for Error {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.location.as_ref()?.source_code()
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.location.as_ref()?.labels()
    }
}
