//! What is expected at the end of a list, a map or a record that is still being typed.

use std::collections::BTreeSet;

use crate::line::Word;
use crate::program::Program;
use crate::value::Type;

/// What may come next in a line.
pub(super) enum Next {
    Words(Vec<String>),
    Value(Type),
    Key(Type),
    /// The first word for a last parameter that is a list of these: an element, or the whole list.
    Rest(Type),
}

/// Follows the brackets that a word leaves open, and gives what is expected in the last, with as
/// much of that as has been typed.
pub(super) fn innermost<'w>(
    program: &Program,
    mut next: Next,
    mut word: Word<'w>,
) -> (Next, Word<'w>) {
    while let Some(inner) = step_in(program, &next, word) {
        (next, word) = inner;
    }
    (next, word)
}

fn step_in<'w>(program: &Program, next: &Next, word: Word<'w>) -> Option<(Next, Word<'w>)> {
    let value = |ty: &Type, word| Some((Next::Value(ty.clone()), word));
    match next {
        Next::Rest(element) => match word.unfinished('[') {
            Some((_, last)) => value(element, last),
            None => value(element, word),
        },
        Next::Value(Type::List(element)) => value(element, word.unfinished('[')?.1),
        Next::Value(Type::Map(key, element)) => {
            let (_, last) = word.unfinished('{')?;
            match last.split_once(&[':', '=']) {
                Some((_, after)) => value(element, after),
                None => Some((Next::Key(Type::clone(key)), last)),
            }
        }
        &Next::Value(Type::Record(id)) => {
            let (name, fields) = (&program[id].declared.name, &program[id].fields);
            let (_, rest) = word.applied().filter(|(head, _)| head.text() == *name)?;
            let (earlier, last) = rest.unfinished('(')?;
            if let Some((label, after)) = last.split_once(&[':', '=']) {
                return value(&program[fields.get(&label.text())?].ty, after);
            }
            let given = earlier.iter().filter_map(|it| it.split_once(&[':', '=']));
            let given: BTreeSet<String> = given.map(|it| it.0.text()).collect();
            let open = fields.names().filter(|&name| !given.contains(name));
            let labels = open.map(|name| format!("{name}:"));
            Some((Next::Words(labels.collect()), last))
        }
        _ => None,
    }
}
