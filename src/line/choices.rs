//! The choices in a move of `explore`, as in `hero go {north|south}`.

use std::ops::Range;

/// A line as a row of stretches, each of which is one of some alternatives.
pub(crate) struct Choices(Vec<Vec<Range<usize>>>);

/// The end of a quoted text that starts at a byte, unless that is an apostrophe or the text has braces.
fn end_of_quote(line: &str, at: usize) -> Option<usize> {
    let (quote, rest) = (char::from(line.as_bytes()[at]), &line[at + 1..]);
    let length = rest.find([quote, '{', '}'])?;
    let is_quote =
        rest[length..].starts_with(quote) && !line[..at].ends_with(char::is_alphanumeric);
    is_quote.then_some(at + length + 2)
}

impl Choices {
    /// Braces with no `|` outside quotes, or with other braces inside, are left as they are: they may be a map.
    pub fn of(line: &str) -> Choices {
        let (mut stretches, mut plain_from) = (Vec::new(), 0);
        let (mut open, mut bars) = (None, Vec::new());
        let only = |stretch: Range<usize>| vec![stretch];
        let mut quoted_until = 0;
        for (at, byte) in line.bytes().enumerate() {
            match (byte, open) {
                _ if at < quoted_until => {}
                (b'\'' | b'"', Some(_)) => quoted_until = end_of_quote(line, at).unwrap_or(0),
                (b'{', _) => (open, bars) = (Some(at), Vec::new()),
                (b'|', Some(_)) => bars.push(at),
                (b'}', Some(first)) if !bars.is_empty() => {
                    let starts = [first].into_iter().chain(bars.iter().copied());
                    let ends = bars.iter().copied().chain([at]);
                    stretches.push(only(plain_from..first));
                    stretches.push(starts.zip(ends).map(|(a, b)| a + 1..b).collect());
                    (open, plain_from) = (None, at + 1);
                }
                (b'}', _) => open = None,
                _ => {}
            }
        }
        stretches.push(only(plain_from..line.len()));
        Choices(stretches)
    }

    /// How many lines it stands for. It saturates.
    pub fn count(&self) -> usize {
        let counts = self.0.iter().map(Vec::len);
        counts.fold(1, usize::saturating_mul)
    }

    /// The stretches of one of those lines. The last choice varies fastest.
    pub fn nth(&self, mut number: usize) -> Vec<Range<usize>> {
        let mut pieces = Vec::new();
        for alternatives in self.0.iter().rev() {
            pieces.push(alternatives[number % alternatives.len()].clone());
            number /= alternatives.len();
        }
        pieces.reverse();
        pieces
    }
}
