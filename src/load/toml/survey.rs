//! A quick look at the depth of a file before it is parsed.
//!
//! The `toml` crate limits brackets and dotted keys separately; together they make tables
//! thousands deep, which overflow the stack when they are dropped.

/// The offset of the first bracket or dot that surely lies deeper than `nesting`.
pub(super) fn first_too_deep(text: &str, nesting: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut open_depths = Vec::new();
    let mut dots = 0;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' | b'\'' => at = string_end(bytes, at, byte),
            b'#' => at += bytes[at + 1..].iter().take_while(|&&b| b != b'\n').count(),
            b',' | b'\n' => dots = 0,
            b'.' => {
                dots += 1;
                if dots > nesting {
                    return Some(at);
                }
            }
            b'[' | b'{' => {
                let depth = open_depths.last().unwrap_or(&0) + dots + 1;
                if depth > nesting {
                    return Some(at);
                }
                open_depths.push(depth);
                dots = 0;
            }
            b']' | b'}' => {
                open_depths.pop();
            }
            _ => {}
        }
        at += 1;
    }
    None
}

/// The offset of the last byte of the string that opens at `start`.
fn string_end(bytes: &[u8], start: usize, quote: u8) -> usize {
    let is_multi_line = bytes[start..].starts_with(&[quote; 3]);
    let mut at = start + if is_multi_line { 3 } else { 1 };
    while let Some(&byte) = bytes.get(at) {
        if !is_multi_line && (byte == quote || byte == b'\n') {
            break;
        }
        if byte == quote && bytes[at..].starts_with(&[quote; 3]) {
            // Up to two more quotes belong to the string.
            let extra = bytes[at + 3..].iter().take(2).take_while(|&&b| b == quote);
            return at + 2 + extra.count();
        }
        let is_escape = byte == b'\\' && quote == b'"' && bytes.get(at + 1) != Some(&b'\n');
        at += 1 + usize::from(is_escape);
    }
    at
}
