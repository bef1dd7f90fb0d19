//! Terminal lines and their completions, as a game sees them.

use crate::state::{LinePiece, QueuedLine};
use crate::value::Value;

/// A terminal line, in which some arguments are known to be single words.
///
/// Plain text converts into one. Build a line that holds a player's text with [`Line::arg`].
///
/// ```
/// # use worldloom::{Files, Line, Runtime, World};
/// # let text = "components.hero.fields.title = ''\nentities.alice.components.hero = {}";
/// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
/// # let mut game = Runtime::start(&world)?;
/// let typed = "the \"Bold\" # 1";
/// game.command(Line::new("alice set title").arg(typed))?;
/// assert_eq!(game.command("alice get title")?.as_deref(), Some(typed));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Line(pub(super) QueuedLine);

impl Line {
    /// A line that is read as if it had been typed.
    pub fn new(text: &str) -> Line {
        Line(QueuedLine::typed(text, None))
    }

    /// Adds one argument. Whatever it holds, it never splits, opens a quote or starts a comment.
    ///
    /// After a line that ends with `=`, as `alice send Say text=` does, it is that field's value.
    pub fn arg(mut self, text: impl ToString) -> Line {
        let text = text.to_string();
        let last = self.0.pieces.last();
        if !matches!(last, Some(LinePiece::Text(typed)) if typed.ends_with('=')) {
            self.0.pieces.push(LinePiece::Text(" ".into()));
        }
        self.0
            .pieces
            .push(LinePiece::Data(Value::text(&text), text));
        self
    }
}

impl From<&str> for Line {
    fn from(text: &str) -> Line {
        Line::new(text)
    }
}

impl From<&String> for Line {
    fn from(text: &String) -> Line {
        Line::new(text)
    }
}

impl From<String> for Line {
    fn from(text: String) -> Line {
        Line::new(&text)
    }
}

/// The ways to finish the last word of a partial line, from
/// [`Runtime::complete`](super::Runtime::complete).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completions {
    /// The byte at which the text to replace starts. It runs to the end of the line.
    pub start: usize,
    /// What may replace it: sorted, and at most 1,000.
    pub words: Vec<String>,
}
