//! What a name is made of, and the words that the language keeps for itself.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    And,
    Or,
    Not,
    In,
    Is,
    Has,
    If,
    Else,
    For,
    Let,
    Return,
    True,
    False,
    None,
    SelfEntity,
    Msg,
    Sender,
    Listener,
    World,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    Goto,
    Send,
    Broadcast,
    Notify,
    Cascade,
    Schedule,
    Cancel,
    Listen,
    Unlisten,
    Observe,
    Unobserve,
    Attach,
    Detach,
    Spawn,
    Despawn,
}

const KEYWORDS: [(&str, Keyword); 19] = [
    ("and", Keyword::And),
    ("or", Keyword::Or),
    ("not", Keyword::Not),
    ("in", Keyword::In),
    ("is", Keyword::Is),
    ("has", Keyword::Has),
    ("if", Keyword::If),
    ("else", Keyword::Else),
    ("for", Keyword::For),
    ("let", Keyword::Let),
    ("return", Keyword::Return),
    ("true", Keyword::True),
    ("false", Keyword::False),
    ("none", Keyword::None),
    ("self", Keyword::SelfEntity),
    ("msg", Keyword::Msg),
    ("sender", Keyword::Sender),
    ("listener", Keyword::Listener),
    ("world", Keyword::World),
];

const VERBS: [(&str, Verb); 15] = [
    ("goto", Verb::Goto),
    ("send", Verb::Send),
    ("broadcast", Verb::Broadcast),
    ("notify", Verb::Notify),
    ("cascade", Verb::Cascade),
    ("schedule", Verb::Schedule),
    ("cancel", Verb::Cancel),
    ("listen", Verb::Listen),
    ("unlisten", Verb::Unlisten),
    ("observe", Verb::Observe),
    ("unobserve", Verb::Unobserve),
    ("attach", Verb::Attach),
    ("detach", Verb::Detach),
    ("spawn", Verb::Spawn),
    ("despawn", Verb::Despawn),
];

pub(super) fn look_up<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    let entry = table.iter().find(|(spelling, _)| *spelling == word);
    entry.map(|(_, meaning)| *meaning)
}

pub(super) fn keyword(word: &str) -> Option<Keyword> {
    look_up(&KEYWORDS, word)
}

pub(super) fn verb(word: &str) -> Option<Verb> {
    look_up(&VERBS, word)
}

/// The words that open a statement.
pub(super) fn statement_words<'a>() -> impl Iterator<Item = &'a str> {
    let verbs = VERBS.iter().map(|(spelling, _)| *spelling);
    ["let", "if", "for", "while", "break", "continue", "return"]
        .into_iter()
        .chain(verbs)
}

/// Every reserved word and every verb.
#[cfg(feature = "cli")]
pub(crate) fn all_words() -> impl Iterator<Item = &'static str> {
    let verbs = VERBS.iter().map(|(spelling, _)| *spelling);
    KEYWORDS.iter().map(|(spelling, _)| *spelling).chain(verbs)
}

/// Whether a word can name no field, local, parameter, constant, component, method or function.
/// The verbs are not among these.
pub(crate) fn is_reserved(word: &str) -> bool {
    keyword(word).is_some()
}

/// Whether a word is a verb. A verb is reserved too, except as a method's or function's name.
pub(crate) fn is_verb(word: &str) -> bool {
    verb(word).is_some()
}

/// Whether text is letters of any script, digits and `_`, not starting with a digit.
pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty() && leading_name(text).len() == text.len()
}

/// The name that `text` starts with, or nothing.
pub(super) fn leading_name(text: &str) -> &str {
    if !text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
        return "";
    }
    let rest = text.trim_start_matches(unicode_ident::is_xid_continue);
    &text[..text.len() - rest.len()]
}
