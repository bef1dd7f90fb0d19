//! `worldloom inspect`.

use std::path::PathBuf;

use super::output::{Failure, Output, Verdict};
use crate::{Limits, save};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A file from `run --save`, `:save` or a game
    save: PathBuf,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let path = arguments.save.display();
    let bytes = std::fs::read(&arguments.save)
        .map_err(|why| Failure::Call(format!("cannot read `{path}`: {why}")))?;
    match save::from_bytes(&bytes, &Limits::default()) {
        Ok(saved) => output
            .result(save::describe(&saved, bytes.len()).trim_end())
            .map(|()| Verdict::Fine),
        Err(why) => output
            .remark(format_args!("error: {path}: {why}"))
            .map(|()| Verdict::Wrong),
    }
}
