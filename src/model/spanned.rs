//! A value with its place in a file.

use crate::diagnostic::Span;

/// A written value. One that could not be read is *broken*: its problem has been reported, and
/// later passes say nothing more about it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spanned<T> {
    /// For text, the whole literal with its quotes. For a table that a TOML header or dotted key
    /// opens, that header or key.
    pub span: Span,
    /// `None` if it is broken.
    pub value: Option<T>,
    /// A key of this table was reported and left out, so what it lacks may be no second mistake.
    pub has_unknown_key: bool,
}

/// A name, an expression or a block of actions.
pub(crate) type Text = Spanned<String>;

impl<T> Spanned<T> {
    /// The value, unless it is broken.
    pub fn get(&self) -> Option<&T> {
        self.value.as_ref()
    }
}

impl Text {
    /// The text, unless it is broken.
    pub fn as_str(&self) -> Option<&str> {
        self.value.as_deref()
    }
}
