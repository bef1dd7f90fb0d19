//! The console when its lines come from a pipe or a file.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};

use super::{FOR_EVER, receive};
use crate::cli::output::Failure;
use crate::cli::session::{LONGEST_LINE, Reporter, Session, too_long};
use crate::cli::signals::uninterrupted;
use crate::load::decode;

/// What stands for a file's name in messages.
const NAME: &str = "<stdin>";
/// How many lines are read before their turn.
const READ_AHEAD: usize = 64;

enum Input {
    Line(String),
    /// Why what came is not lines of text.
    Garbled(String),
    Broken(io::Error),
    End,
}

pub(super) fn serve(session: &mut Session) -> Result<(), Failure> {
    let (sender, inputs) = mpsc::sync_channel(READ_AHEAD);
    // Never joined: after `:quit` it may be waiting for a pipe that stays open.
    uninterrupted(|| std::thread::spawn(move || read_all(&sender)));
    for number in 1.. {
        match next(session, &inputs)? {
            Input::Line(line) => session.line(&line, Some((NAME, number)))?,
            Input::Garbled(why) => {
                let message = format!("{NAME}:{number}: error: {why}");
                return session.reporter.failure(message);
            }
            Input::Broken(error) => {
                return Err(Failure::Call(format!("cannot read the input: {error}")));
            }
            Input::End => break,
        }
        if session.has_quit {
            break;
        }
    }
    Ok(())
}

fn next(session: &mut Session, inputs: &Receiver<Input>) -> Result<Input, Failure> {
    let wait = |_: &mut Reporter, time| match inputs.recv_timeout(time) {
        Ok(input) => Some(input),
        Err(RecvTimeoutError::Timeout) => None,
        Err(RecvTimeoutError::Disconnected) => Some(Input::End),
    };
    if session.is_playing
        && let Some(input) = session.play(FOR_EVER, wait)?
    {
        return Ok(input);
    }
    if let Ok(input) = inputs.try_recv() {
        return Ok(input);
    }
    // The writer may be waiting for a reply before it goes on.
    session.reporter.flush()?;
    Ok(receive(session, inputs, |_| {})?.unwrap_or(Input::End))
}

fn read_all(sender: &SyncSender<Input>) {
    let mut stdin = io::stdin().lock();
    loop {
        let input = read_line(&mut stdin);
        let is_last = !matches!(input, Input::Line(_));
        if sender.send(input).is_err() || is_last {
            return;
        }
    }
}

fn read_line(from: &mut impl BufRead) -> Input {
    let (mut bytes, room) = (Vec::new(), LONGEST_LINE + "\r\n".len());
    match from.take(room as u64).read_until(b'\n', &mut bytes) {
        Err(error) => Input::Broken(error),
        Ok(0) => Input::End,
        Ok(length) if length == room && !bytes.ends_with(b"\n") => Input::Garbled(too_long()),
        Ok(_) => decode(bytes).map_or_else(|fault| Input::Garbled(fault.message), Input::Line),
    }
}
