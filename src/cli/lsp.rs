//! `worldloom lsp`.

use std::io::{self, BufWriter};

use super::output::{Failure, Verdict};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Changes nothing; some editors always pass it
    #[arg(long)]
    stdio: bool,
    /// Changes nothing, as the server ends when its input does; some editors always pass it
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process_id: Option<u32>,
}

pub(super) fn run() -> Result<Verdict, Failure> {
    let mut output = BufWriter::new(io::stdout().lock());
    // The protocol asks for status 1 unless `shutdown` came before the end.
    let was_shut_down = crate::lsp::serve(io::stdin(), &mut output)?;
    Ok(if was_shut_down {
        Verdict::Fine
    } else {
        Verdict::Wrong
    })
}
