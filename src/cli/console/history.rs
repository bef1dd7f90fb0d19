//! Where typed lines are remembered.

use std::path::PathBuf;

fn absolute(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(variable)?);
    path.is_absolute().then_some(path)
}

/// The history file in the user's state folder, unless that cannot be found or made.
pub(super) fn file() -> Option<PathBuf> {
    let state = match cfg!(windows) {
        true => absolute("LOCALAPPDATA"),
        false => {
            absolute("XDG_STATE_HOME").or_else(|| Some(absolute("HOME")?.join(".local/state")))
        }
    };
    let folder = state?.join("worldloom");
    std::fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}
