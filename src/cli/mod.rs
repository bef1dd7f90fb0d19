//! The `worldloom` command. Nothing else in the crate prints or exits.

mod check;
mod output;
mod roots;
mod run;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use output::{Failure, Output, Verdict};

/// Checks, runs and tests declarative game worlds.
#[derive(Parser)]
#[command(name = "worldloom", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the mistakes in worlds without running them
    Check(check::Arguments),
    /// Run a world, and show what it prints
    Run(run::Arguments),
    /// Run the tests written in worlds
    Test(test::Arguments),
    /// Print the JSON Schema of world files
    Schema,
}

fn dispatch(command: Command, output: &mut Output) -> Result<Verdict, Failure> {
    match command {
        Command::Check(arguments) => check::run(&arguments, output),
        Command::Run(arguments) => run::run(&arguments, output),
        Command::Test(arguments) => test::run(&arguments, output),
        Command::Schema => {
            output.result(format_args!("{:#}", crate::model::schema()))?;
            Ok(Verdict::Fine)
        }
    }
}

/// Runs the command line that the process was given.
pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    let mut output = Output::new();
    let outcome = dispatch(command, &mut output);
    output.finish(outcome)
}
