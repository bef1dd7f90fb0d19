//! The lexer and parser of actions. It knows neither types nor files.
//!
//! Each entry point takes the decoded text of one string and the limit on nesting:
//! `parse_block`, `parse_expression`, `parse_type` and `parse_parameter` give a [`ast::Parsed`]
//! block, expression, type and optional parameter. `is_name`, `is_reserved` and `is_verb` judge a
//! word, and `foreign_name_hint` has help for an unknown name such as `null`.

pub(crate) mod ast;
