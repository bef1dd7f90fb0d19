//! Turning values into text, within the frame's allowance of steps.

use std::fmt::{self, Write};

use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::program::{Piece, Var};
use crate::run::Output;
use crate::run::view::Bounded;
use crate::value::Value;

impl Machine<'_> {
    fn write_text(
        &mut self,
        span: &Span,
        write: impl FnOnce(&mut Self, &mut Bounded) -> fmt::Result,
    ) -> Flow<String> {
        let mut out = Bounded {
            text: String::new(),
            limit: self.allowance(),
        };
        write(self, &mut out).map_err(|_| self.out_of_steps(span))?;
        self.charge(out.text.len(), span)?;
        Ok(out.text)
    }

    /// A value as it prints.
    pub fn printed(&mut self, value: &Value, span: &Span) -> Flow<String> {
        self.write_text(span, |machine, out| machine.view().write(out, value))
    }

    pub(super) fn print(&mut self, value: &Value, span: &Span) -> Flow {
        let line = self.printed(value, span)?;
        self.charge(1, span)?;
        self.emit(Output::Print(line), span)
    }

    pub(super) fn interpolate(&mut self, pieces: &[Piece], span: &Span) -> Flow<String> {
        self.write_text(span, |machine, out| {
            pieces.iter().try_for_each(|piece| match *piece {
                Piece::Text(ref text) => out.write_str(text),
                Piece::Value(var) => {
                    let value = machine.read(var);
                    machine.view().write(out, &value)
                }
                Piece::Decimals(number, decimals) => {
                    write!(out, "{:.decimals$}", f64::from_bits(machine.get(number)))
                }
            })
        })
    }

    pub(super) fn format(&mut self, to: Var, pieces: &[Piece], span: &Span) -> Flow {
        let text = self.interpolate(pieces, span)?;
        self.grow(text.len(), span)?;
        self.write(to, Value::text(&text));
        Ok(())
    }
}
