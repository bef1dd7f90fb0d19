//! Turning values into text, within the frame's allowance of steps.

use std::fmt::{self, Write};
use std::sync::Arc;

use crate::diagnostic::Span;
use crate::run::code::Args;
use crate::run::{Bounded, Flow, Machine, Output, View};
use crate::state::{Exporter, Handle, Heap, LinePiece, QueuedLine, TypeId, Types, text};
use crate::value::{Value, Word};

/// A part of interpolated text. A value is found at an offset into a routine's arguments.
#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(Arc<str>),
    Value(usize, TypeId),
    /// A float with this many decimals.
    Decimals(usize, usize),
}

pub(crate) fn write_piece(
    view: View,
    out: &mut Bounded,
    piece: &Piece,
    words: &[Word],
) -> fmt::Result {
    let heap = &view.state.heap;
    match *piece {
        Piece::Text(ref text) => out.write_str(text),
        Piece::Value(offset, Types::TEXT) => out.write_str(text::read(heap.words(), words[offset])),
        Piece::Value(offset, ty) => {
            let value = Exporter::limited(out.limit).value(view.state, &words[offset..], ty);
            view.write(out, &value)
        }
        Piece::Decimals(offset, decimals) => {
            write!(out, "{:.decimals$}", f64::from_bits(words[offset]))
        }
    }
}

/// Writes into an empty buffer, and counts a step for each byte.
fn write(
    machine: &mut Machine,
    buffer: String,
    span: &Span,
    write: impl FnOnce(&Machine, &mut Bounded) -> fmt::Result,
) -> Flow<String> {
    let mut out = Bounded {
        text: buffer,
        limit: machine.allowance(),
    };
    write(machine, &mut out).map_err(|_| machine.out_of_steps(span))?;
    machine.charge(out.text.len(), span)?;
    Ok(out.text)
}

fn interpolate(
    machine: &mut Machine,
    buffer: String,
    pieces: &[Piece],
    args: Args,
) -> Flow<String> {
    write(machine, buffer, args.span, |machine, out| {
        let words = &machine.work.stack[args.at..];
        pieces
            .iter()
            .try_for_each(|piece| write_piece(machine.view(), out, piece, words))
    })
}

/// A new text of whatever is written.
pub(crate) fn make(
    machine: &mut Machine,
    span: &Span,
    content: impl FnOnce(&Machine, &mut Bounded) -> fmt::Result,
) -> Flow<Handle> {
    let buffer = std::mem::take(&mut machine.work.rules.text);
    let mut content = write(machine, buffer, span, content)?;
    machine.grow(
        Heap::bytes_for(content.len().div_ceil(size_of::<Word>())),
        span,
    )?;
    let made = text::create(&mut machine.state.heap, &content);
    content.clear();
    machine.work.rules.text = content;
    Ok(made)
}

/// A value as it prints.
pub(crate) fn printed(machine: &mut Machine, value: &Value, span: &Span) -> Flow<String> {
    write(machine, String::new(), span, |machine, out| {
        machine.view().write(out, value)
    })
}

pub(super) fn print(machine: &mut Machine, value: &Value, span: &Span) -> Flow {
    let line = printed(machine, value, span)?;
    print_line(machine, line, span)
}

pub(crate) fn print_pieces(machine: &mut Machine, pieces: &[Piece], args: Args) -> Flow {
    let line = interpolate(machine, String::new(), pieces, args)?;
    print_line(machine, line, args.span)
}

fn print_line(machine: &mut Machine, line: String, span: &Span) -> Flow {
    machine.charge(1, span)?;
    machine.emit(Output::Print(line), span)
}

/// Takes over two texts, and gives the second with some pieces at its end.
///
/// The first is what the result is about to replace. Letting go of it here is what lets
/// `log += line` grow the text in place.
pub(crate) fn append(
    machine: &mut Machine,
    [replaced, start]: [Handle; 2],
    pieces: &[Piece],
    args: Args,
) -> Flow<Handle> {
    let buffer = std::mem::take(&mut machine.work.rules.text);
    let mut more = interpolate(machine, buffer, pieces, args)?;
    let (heap, length) = (&machine.state.heap, machine.state.heap.len(start));
    let is_shared = heap.holders(start) > 1 + Word::from(replaced == start);
    if is_shared || !text::has_room(heap, start, more.len()) {
        machine.charge(if is_shared { length } else { 0 }, args.span)?;
        machine.grow(
            Heap::bytes_for((length + more.len()).div_ceil(size_of::<Word>())),
            args.span,
        )?;
    }
    machine.state.heap.release(replaced);
    let result = text::append(&mut machine.state.heap, start, &more);
    more.clear();
    machine.work.rules.text = more;
    Ok(result)
}

pub(crate) fn queue_command(machine: &mut Machine, pieces: &[Piece], args: Args) -> Flow {
    let mut line = QueuedLine {
        pieces: Vec::new(),
        span: Some(*args.span),
    };
    for piece in pieces {
        if let Piece::Text(text) = piece {
            line.pieces.push(LinePiece::Text(text.clone()));
            continue;
        }
        let printed = interpolate(machine, String::new(), std::slice::from_ref(piece), args)?;
        let value = match *piece {
            Piece::Value(offset, ty) => Exporter::unlimited().value(
                machine.state,
                &machine.work.stack[args.at + offset..],
                ty,
            ),
            _ => Value::text(&printed),
        };
        line.pieces.push(LinePiece::Data(value, printed));
    }
    let bytes: usize = line.pieces.iter().map(|piece| piece.text().len()).sum();
    machine.charge(bytes, args.span)?;
    machine.grow(
        bytes + size_of::<QueuedLine>() + size_of_val(line.pieces.as_slice()),
        args.span,
    )?;
    machine.state.commands.push_back(line);
    super::causes::queued(machine, args.span);
    Ok(())
}
