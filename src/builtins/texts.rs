//! The built-ins on text.

use std::fmt::{self, Write};
use std::ops::Range;

use super::{Arguments, Body, Builtin};
use crate::diagnostic::Span;
use crate::run::code::Args;
use crate::run::rules::text::{self as making, Piece};
use crate::run::{Bounded, Flow, Machine, objects};
use crate::state::{Handle, Heap, Kind, list, text};
use crate::value::{Type, Word};

const ON_TEXT: Builtin = Builtin {
    arguments: Arguments::Typed(&[Type::Text, Type::Text, Type::Text]),
    result: |_| Some(Type::Text),
    ..Builtin::YIELDING
};

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "lower",
        body: Body::Run(|machine, args| {
            derive(machine, args, |[whole], out| {
                out.write_str(&whole.to_lowercase())
            })
        }),
        ..ON_TEXT
    },
    Builtin {
        name: "upper",
        body: Body::Run(|machine, args| {
            derive(machine, args, |[whole], out| {
                out.write_str(&whole.to_uppercase())
            })
        }),
        ..ON_TEXT
    },
    Builtin {
        name: "trim",
        body: Body::Run(|machine, args| {
            derive(machine, args, |[whole], out| out.write_str(whole.trim()))
        }),
        ..ON_TEXT
    },
    Builtin {
        name: "replace",
        counts: &[3],
        body: Body::Run(replace),
        ..ON_TEXT
    },
    Builtin {
        name: "split",
        counts: &[2],
        result: |_| Some(Type::List(Type::Text.into())),
        body: Body::Run(split),
        ..ON_TEXT
    },
    Builtin {
        name: "join",
        counts: &[2],
        arguments: Arguments::Following(|_| [Type::Text, Type::Unknown]),
        result: |types| matches!(types[0], Type::List(_)).then_some(Type::Text),
        takes: "a list",
        body: Body::Run(join),
        ..Builtin::YIELDING
    },
];

/// Counts the steps of reading some texts.
fn pay_to_read(machine: &mut Machine, texts: &[Handle], span: &Span) -> Flow {
    let steps = texts
        .iter()
        .map(|&it| text::steps(machine.state.heap.words(), it));
    machine.charge(steps.sum(), span)
}

/// Gives a text that is written from the arguments, which are all texts.
fn derive<const N: usize>(
    machine: &mut Machine,
    args: Args,
    write: impl FnOnce([&str; N], &mut Bounded) -> fmt::Result,
) -> Flow {
    let texts: [Word; N] = machine.arguments(args);
    pay_to_read(machine, &texts, args.span)?;
    let made = making::make(machine, args.span, |machine, out| {
        write(
            texts.map(|it| text::read(machine.state.heap.words(), it)),
            out,
        )
    })?;
    machine.give(args, made)
}

fn replace(machine: &mut Machine, args: Args) -> Flow {
    let [_, old] = machine.arguments(args);
    if machine.state.heap.len(old) == 0 {
        return Err(machine.fault(args.span, "`replace` cannot look for empty text"));
    }
    derive(machine, args, |[whole, old, new], out| {
        let mut parts = whole.split(old).enumerate();
        parts.try_for_each(|(at, part)| write!(out, "{}{part}", if at == 0 { "" } else { new }))
    })
}

/// Some characters of a text, by their positions.
pub(super) fn slice(
    machine: &mut Machine,
    whole: Handle,
    range: Range<usize>,
    span: &Span,
) -> Flow<Handle> {
    pay_to_read(machine, &[whole], span)?;
    making::make(machine, span, |machine, out| {
        let letters = text::read(machine.state.heap.words(), whole).chars();
        let mut wanted = letters.skip(range.start).take(range.len());
        wanted.try_for_each(|letter| out.write_char(letter))
    })
}

/// Whether one text is a part of another.
pub(crate) fn is_within(machine: &mut Machine, texts: [Handle; 2], span: &Span) -> Flow<bool> {
    pay_to_read(machine, &texts, span)?;
    let [part, whole] = texts.map(|it| text::read(machine.state.heap.words(), it));
    Ok(whole.contains(part))
}

fn split(machine: &mut Machine, args: Args) -> Flow {
    let (texts, ty): ([Word; 2], _) = (machine.arguments(args), args.types[2]);
    machine.charge(
        texts.iter().map(|&it| machine.state.heap.len(it)).sum(),
        args.span,
    )?;
    let [whole, at] = texts.map(|it| text::read(machine.state.heap.words(), it).to_owned());
    let parts: Vec<&str> = match at.is_empty() {
        true => whole.split_inclusive(|_| true).collect(),
        false => whole.split(&at).collect(),
    };
    objects::pay_for(machine, ty, parts.len(), parts.len(), args.span)?;
    machine.grow(
        parts.len() * Heap::bytes_for(1) + 2 * whole.len(),
        args.span,
    )?;
    let heap = &mut machine.state.heap;
    let list = list::with_capacity(heap, ty, parts.len());
    for part in parts {
        let part = text::create(heap, part);
        list::push(heap, list, &[part]);
    }
    machine.give(args, list)
}

/// The elements may be of any type, and are written as they print.
fn join(machine: &mut Machine, args: Args) -> Flow {
    let ([list, between], ty) = (machine.arguments(args), args.types[0]);
    machine.charge(machine.state.heap.len(list), args.span)?;
    let made = making::make(machine, args.span, |machine, out| {
        let heap = &machine.state.heap;
        let (Kind::List(element), stride) = (&heap.types()[ty].kind, heap.types()[ty].stride)
        else {
            return Ok(());
        };
        for (at, words) in list::elements(heap, list, ty).chunks(stride).enumerate() {
            out.write_str(if at == 0 {
                ""
            } else {
                text::read(heap.words(), between)
            })?;
            making::write_piece(machine.view(), out, &Piece::Value(0, *element), words)?;
        }
        Ok(())
    })?;
    machine.give(args, made)
}
