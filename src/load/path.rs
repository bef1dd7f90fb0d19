//! Paths as text, with `/` between their parts.

pub(super) const USE_SLASHES: &str = "write `/` between folders on every platform";

/// Removes `.`, doubled slashes, and each `..` that follows a folder's name.
pub(crate) fn tidy(path: &str) -> String {
    let relative = path.trim_start_matches('/');
    // Two slashes begin a network path on Windows.
    let most_slashes = if cfg!(windows) { 2 } else { 1 };
    let root = &path[..(path.len() - relative.len()).min(most_slashes)];
    let mut parts = Vec::new();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    format!("{root}{}", parts.join("/"))
}

pub(crate) fn join(folder: &str, relative: &str) -> String {
    if folder.is_empty() {
        tidy(relative)
    } else {
        tidy(&format!("{}/{relative}", folder.trim_end_matches('/')))
    }
}

/// The folder that holds a file; empty for a bare name.
pub(crate) fn parent(path: &str) -> &str {
    path.rfind('/').map_or("", |slash| &path[..slash.max(1)])
}

/// Whether it starts from a root or a drive, on any platform.
pub(crate) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [_, b':', ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_tidied_lexically() {
        assert_eq!(tidy("./a//b/../c.toml"), "a/c.toml");
        assert_eq!(tidy("a/../../../c"), "../../c");
        assert_eq!(join(parent("/w.toml"), "a.toml"), "/a.toml");
        assert_eq!(join(parent("w.toml"), "./a.toml"), "a.toml");
        assert_eq!(join(parent("x/y/w.toml"), "../a.toml"), "x/a.toml");
    }
}
