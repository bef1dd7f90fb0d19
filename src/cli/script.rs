//! A file of console lines, for `run --script`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::output::{Failure, Output, Verdict};
use super::session::Session;
use crate::diagnostic::{Location, SourceMap, one_line};
use crate::{Limits, Source, load};

/// The largest script, in bytes.
const LARGEST: u64 = 64 << 20;

pub(super) struct Script {
    name: String,
    text: String,
}

/// Gives the same bytes for any path.
struct Bytes(Vec<u8>);

impl Source for Bytes {
    fn read(&self, _: &str, _: u64) -> std::io::Result<Vec<u8>> {
        Ok(self.0.clone())
    }
}

/// Decodes bytes exactly as a world file's are. An error has the line, and what is wrong there.
pub(super) fn decode(bytes: Vec<u8>) -> Result<String, (usize, String)> {
    let mut sources = SourceMap::default();
    match load::read_text(
        &Bytes(bytes),
        "lines.toml",
        &Limits::default(),
        &mut sources,
    ) {
        Ok((file, _)) => Ok(sources.file(file).text.to_string()),
        Err(problem) => Err((
            Location::new(&sources, problem.span).line(),
            problem.message.clone(),
        )),
    }
}

impl Script {
    /// Reads a script, or shows why it is not text.
    pub fn read(path: &Path, output: &mut Output) -> Result<Result<Script, Verdict>, Failure> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        let unreadable = |why: String| Failure::Call(format!("cannot read `{name}`: {why}"));
        File::open(path)
            .and_then(|file| file.take(LARGEST + 1).read_to_end(&mut bytes))
            .map_err(|error| unreadable(error.to_string()))?;
        if bytes.len() as u64 > LARGEST {
            let most = LARGEST >> 20;
            return Err(unreadable(format!("a script can be at most {most} MiB")));
        }
        match decode(bytes) {
            Ok(text) => Ok(Ok(Script { name, text })),
            Err((line, why)) => {
                let name = one_line(&name);
                output.remark(format_args!("{name}:{line}: error: {why}"))?;
                Ok(Err(Verdict::Wrong))
            }
        }
    }

    /// Runs the lines, up to any `:quit`.
    pub fn run(&self, session: &mut Session) -> Result<(), Failure> {
        for (line, number) in self.text.lines().zip(1..) {
            session.line(line, Some((&self.name, number)))?;
            if session.has_quit {
                break;
            }
        }
        Ok(())
    }
}
