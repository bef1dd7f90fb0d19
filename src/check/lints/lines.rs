//! What terminal lines send, attach, spawn and go to.
//!
//! Only the first words count, and they are names, so white space is enough to tell them apart.

use super::usage::{Open, Usage};
use crate::diagnostic::Span;
use crate::program::{Piece, Program, StateId, Step};

/// Stands for an interpolated value. No name holds it.
const HOLE: &str = "\0";

fn is_open(word: &str) -> bool {
    word.contains(HOLE)
}

impl Usage {
    /// The lines of `commands` and of tests.
    pub(super) fn note_written_lines(&mut self, program: &Program) {
        let steps = program.tests.iter().flat_map(|test| &test.steps);
        let tested = steps.filter_map(|step| match step {
            Step::Command { line, .. } => Some(line),
            _ => None,
        });
        for line in program.commands.iter().chain(tested) {
            self.note_line(program, &line.text, line.span);
        }
    }

    /// The argument of a `command`.
    pub(super) fn note_queued_line(&mut self, program: &Program, pieces: &[Piece], span: Span) {
        let texts = pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Value(_) | Piece::Decimals(..) => HOLE,
        });
        self.note_line(program, &texts.collect::<String>(), span);
    }

    fn note_line(&mut self, program: &Program, line: &str, span: Span) {
        let line = line.replace(['\'', '"'], "");
        let mut words = line.split_whitespace().skip(1);
        let (Some(verb), Some(name)) = (words.next(), words.next()) else {
            return;
        };
        let names = &program.names;
        match verb {
            "send" | "broadcast" => {
                self.open.send |= is_open(name);
                if let Some(message) = names.messages.get(name) {
                    self.note_send(message, span).is_addressed |= verb == "send";
                }
            }
            "attach" => {
                self.open.attach |= is_open(name);
                self.attached.extend(names.components.get(name));
            }
            "spawn" => {
                self.open.spawn |= is_open(name);
                self.spawned.extend(names.prefabs.get(name));
            }
            "goto" => self.note_goto(program, name, words.next().unwrap_or_default()),
            _ if is_open(verb) => {
                self.open = Open {
                    send: true,
                    goto: true,
                    attach: true,
                    spawn: true,
                };
            }
            _ => {}
        }
    }

    fn note_goto(&mut self, program: &Program, component: &str, state: &str) {
        self.open.goto |= is_open(component);
        let Some(component) = program.names.components.get(component) else {
            return;
        };
        if let Some(target) = program[component].state_names.get(state) {
            self.gotos[component.index()].push((StateId::ROOT, target));
        } else if is_open(state) {
            self.steered.insert(component);
        }
    }
}
