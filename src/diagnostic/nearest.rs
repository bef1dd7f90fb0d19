//! Suggestions for a misspelt name.

/// Longer words get no suggestion: the comparison is quadratic in their length.
const LONGEST_WORD: usize = 128;
/// How many names a list in a message shows.
const LISTED: usize = 12;

/// The candidate that `word` is most likely a misspelling of. Of equals, the first.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let length = word.chars().count();
    if length > LONGEST_WORD {
        return None;
    }
    let letters = letter_set(word);
    let mut allowed = length.div_ceil(3).clamp(1, 3);
    let mut best = None;
    for candidate in candidates {
        if candidate == word {
            continue;
        }
        if candidate.eq_ignore_ascii_case(word) {
            return Some(candidate);
        }
        if allowed == 0 || least_edits(letters, letter_set(candidate)) > allowed {
            continue;
        }
        let other_length = candidate.chars().count();
        if other_length.abs_diff(length) > allowed {
            continue;
        }
        // One edit changes at most two neighbouring letters.
        if allowed == 1 && shared_ends(word, candidate) + 2 < length {
            continue;
        }
        let distance = strsim::osa_distance(word, candidate);
        if distance <= allowed && distance < length.max(other_length) {
            best = Some(candidate);
            allowed = distance - 1;
        }
    }
    best
}

/// How many letters two words share at their starts, plus how many at their ends.
fn shared_ends(word: &str, other: &str) -> usize {
    let starts = word.chars().zip(other.chars());
    let ends = word.chars().rev().zip(other.chars().rev());
    starts.take_while(|(a, b)| a == b).count() + ends.take_while(|(a, b)| a == b).count()
}

/// "`start` `word`", with the nearest name.
pub(crate) fn unknown<'a>(
    start: &str,
    word: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> String {
    match nearest(word, names) {
        Some(name) => format!("{start} `{word}`; {}", did_you_mean(name)),
        None => format!("{start} `{word}`"),
    }
}

fn letter_set(word: &str) -> u128 {
    word.chars()
        .fold(0, |set, letter| set | 1 << (letter as u32 % 128))
}

/// One edit adds at most one letter and removes at most one, so this rules out most candidates.
fn least_edits(letters: u128, others: u128) -> usize {
    let (removed, added) = (letters & !others, others & !letters);
    removed.count_ones().max(added.count_ones()) as usize
}

/// The hint for a name that was found with [`nearest`].
pub(crate) fn did_you_mean(name: &str) -> String {
    format!("did you mean `{name}`?")
}

/// Names as a reader would list them: "`a`, `b` or `c`". A long list is cut short.
pub(crate) fn one_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let quoted = names.into_iter().map(|name| format!("`{name}`"));
    let mut names: Vec<String> = quoted.take(LISTED + 1).collect();
    if let Some(extra) = names.get_mut(LISTED) {
        *extra = "another".to_owned();
    }
    match names.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} or {last}", rest.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_typos_and_leaves_strangers() {
        let names = ["shoot", "health", "enter", "x"];
        assert_eq!(nearest("helth", names), Some("health"));
        assert_eq!(nearest("entre", names), Some("enter"));
        assert_eq!(nearest("HEALTH", names), Some("health"));
        assert_eq!(nearest("mana", names), None);
        assert_eq!(nearest("y", names), None);
    }

    #[test]
    fn lists_read_as_prose() {
        assert_eq!(one_of(["a"]), "`a`");
        assert_eq!(one_of(["a", "b", "c"]), "`a`, `b` or `c`");
        assert!(one_of(["a"; 50]).ends_with("`a` or another"));
    }
}
