//! The lexer and parser of actions. It knows neither types nor files.
//!
//! Each entry point takes the decoded text of one string, and how many levels of brackets, blocks,
//! interpolations and types may nest in it.

pub(crate) mod ast;
mod expressions;
mod hints;
mod lexer;
mod literals;
mod loops;
#[cfg(feature = "cli")]
mod one_line;
mod parser;
mod recovery;
mod statements;
#[cfg(test)]
mod tests;
mod token;
mod types;
mod verbs;
mod waits;
mod words;

use ast::{Block, Expr, Parameter, Parsed, TypeExpr};
pub(crate) use hints::foreign_name_hint;
use lexer::TextEnds;
#[cfg(feature = "cli")]
pub(crate) use one_line::on_one_line;
use parser::Parser;
#[cfg(feature = "cli")]
pub(crate) use words::all_words;
pub(crate) use words::{is_name, is_reserved, is_verb};

/// Parses a block of actions.
pub(crate) fn parse_block(text: &str, nesting: usize) -> Parsed<Block<'_>> {
    parse(text, nesting, statements::whole_block)
}

/// Parses actions that can wait.
pub(crate) fn parse_script(text: &str, nesting: usize) -> Parsed<Block<'_>> {
    parse(text, nesting, |parser| {
        parser.is_script = true;
        statements::whole_block(parser)
    })
}

/// Parses one expression, such as a guard. After an error the whole tree is an `Error` node.
pub(crate) fn parse_expression(text: &str, nesting: usize) -> Parsed<Expr<'_>> {
    parse(text, nesting, expressions::whole_expression)
}

/// Parses `= expression`, as [`parse_expression`] does.
pub(crate) fn parse_value(text: &str, nesting: usize) -> Parsed<Expr<'_>> {
    parse(text, nesting, |parser| {
        parser.eat_operator(token::Kind::Assign(None));
        expressions::whole_expression(parser)
    })
}

/// Parses a type. After an error the whole tree is an `Error` node.
pub(crate) fn parse_type(text: &str, nesting: usize) -> Parsed<TypeExpr<'_>> {
    parse(text, nesting, types::whole_type)
}

/// Parses `amount: int`. A broken parameter is still given if its name can be read.
pub(crate) fn parse_parameter(text: &str, nesting: usize) -> Parsed<Option<Parameter<'_>>> {
    parse(text, nesting, types::whole_parameter)
}

/// Quoted text may hold a line break, since that is what `\n` becomes in a file's own string.
/// A forgotten quote looks the same, so the reading with fewer errors is taken.
fn parse<'a, T>(text: &'a str, nesting: usize, rule: fn(&mut Parser<'a>) -> T) -> Parsed<T> {
    let read = |text_ends| {
        let mut parser = Parser::new(text, nesting, text_ends);
        let tree = rule(&mut parser);
        let errors = parser.errors;
        (Parsed { tree, errors }, parser.has_unclosed_text)
    };
    let (by_line, has_unclosed_text) = read(TextEnds::WithinLine);
    if has_unclosed_text {
        let (across_lines, still_unclosed) = read(TextEnds::Anywhere);
        if !still_unclosed && across_lines.errors.len() < by_line.errors.len() {
            return across_lines;
        }
    }
    by_line
}
