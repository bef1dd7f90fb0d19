//! Reading a line that names one of the game's own commands or attributes.

use super::command::{Command, Reader};
use crate::diagnostic::unknown;
use crate::line::Word;
use crate::run::{Offer, Role};
use crate::value::Type;

/// The game's offers for an object, each with its position.
pub(super) fn offers_of<'r>(
    reader: &'r Reader,
    object: &str,
    role: Role,
) -> impl Iterator<Item = (usize, &'r Offer)> {
    let offers = reader.offers.iter().enumerate();
    offers.filter(move |(_, offer)| offer.object == object && offer.role == role)
}

/// The offer that some words name, with the words that are its arguments.
pub(super) fn offer_in<'w>(
    reader: &Reader,
    object: &str,
    words: &'w [Word<'w>],
) -> Option<(usize, &'w [Word<'w>])> {
    let (verb, rest) = words.split_first()?;
    let (role, words) = match verb.text().as_str() {
        "get" => (Role::Get, rest),
        "set" => (Role::Set, rest),
        _ => (Role::Command, words),
    };
    let (name, arguments) = words
        .split_first()
        .map(|(name, rest)| (name.text(), rest))?;
    let (at, _) = offers_of(reader, object, role).find(|(_, offer)| offer.name == name)?;
    Some((at, arguments))
}

/// `None` if the line is for the world to read.
pub(super) fn offered(
    reader: &Reader,
    object: &str,
    words: &[Word],
) -> Option<Result<Command, String>> {
    if let Some((at, arguments)) = offer_in(reader, object, words) {
        let Offer {
            name, signature, ..
        } = &reader.offers[at];
        let usage = || {
            let types = signature
                .params
                .iter()
                .map(|ty: &Type| reader.program.type_name(ty));
            format!("{name}({})", types.collect::<Vec<String>>().join(", "))
        };
        let params = &signature.params;
        let args = reader.arguments(params, params.len(), arguments, None, usage);
        return Some(args.map(|args| Command::Offered(at, args)));
    }
    let is_the_games = reader.offers.iter().any(|offer| offer.object == object);
    if !is_the_games || object == "world" || reader.directory.find(object).is_some() {
        return None;
    }
    let names = |role: Role| offers_of(reader, object, role).map(|(_, offer)| offer.name.as_str());
    let words: Vec<String> = words.iter().map(|word| word.text()).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    Some(match words.as_slice() {
        ["show"] => Ok(Command::ShowOffered(
            offers_of(reader, object, Role::Get)
                .map(|(at, _)| at)
                .collect(),
        )),
        ["get" | "set", name, ..] => Err(unknown(
            &format!("`{object}` has no attribute"),
            name,
            names(Role::Get),
        )),
        [] | ["get" | "set" | "show", ..] => Err(format!(
            "write it as `{object} show`, `{object} get ATTRIBUTE` or `{object} set ATTRIBUTE VALUE`"
        )),
        [verb, ..] => Err(unknown(
            &format!("`{object}` has no command"),
            verb,
            names(Role::Command).chain(["get", "set", "show"]),
        )),
    })
}
