//! Printing structs as JSON, whose keys then come in the order of their fields.

use std::fmt;

use serde::Serialize;

/// On one line, or with `{:#}` indented.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> fmt::Display for Json<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match f.alternate() {
            true => serde_json::to_string_pretty(&self.0),
            false => serde_json::to_string(&self.0),
        };
        f.write_str(&text.map_err(|_| fmt::Error)?)
    }
}
