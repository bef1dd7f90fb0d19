//! `worldloom inspect`.

use std::path::PathBuf;

use super::output::{Failure, Output, Verdict};
use super::session::SaveFile;
use crate::diagnostic::one_line;
use crate::{Limits, save};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A file from `run --save`, `:save` or a game
    save: PathBuf,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let SaveFile { name, bytes } = SaveFile::read(&arguments.save).map_err(Failure::Call)?;
    match save::from_bytes(&bytes, &Limits::default()) {
        Ok(saved) => output
            .result(save::describe(&saved, bytes.len()).trim_end())
            .map(|()| Verdict::Fine),
        Err(why) => output
            .remark(one_line(&format!("error: {name}: {why}")))
            .map(|()| Verdict::Wrong),
    }
}
