//! The built-ins that speak to the game and its terminal.

use super::{Arguments, Body, Builtin, Effect};
use crate::run::rules::text::{self, Piece};

pub(super) const ROWS: &[Builtin] = &[
    Builtin {
        name: "print",
        arguments: Arguments::Any,
        effect: Effect::Prints,
        body: Body::Run(|machine, args| {
            text::print_pieces(machine, &[Piece::Value(0, args.types[0])], args)
        }),
        ..Builtin::PLAIN
    },
    Builtin {
        name: "command",
        arguments: Arguments::Line,
        effect: Effect::Acts,
        ..Builtin::PLAIN
    },
];
