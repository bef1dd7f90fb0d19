//! A quick look at the depth and the cost of a file before it is parsed.
//!
//! The `toml` crate limits brackets and dotted keys separately; together they make tables
//! thousands deep, which overflow the stack when they are dropped. It does not limit its memory, which
//! can be 500 times the size of the file.

// Bytes that `toml` and the tree take together, as measured on 64 bits and rounded up.
const BYTE_COST: u64 = 8;
const TOKEN_COST: u64 = 64;
const VALUE_COST: u64 = 192;
const LIST_COST: u64 = 256;
const TABLE_COST: u64 = 1100;

/// About the most memory that parsing takes.
pub(super) fn cost(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let mut cost = BYTE_COST * bytes.len() as u64;
    // Whether each open bracket holds keys, and whether a key is being written now.
    let (mut open, mut is_in_key) = (Vec::new(), true);
    // Up to `repeated` a line starts as the one before did, so its dots make no new tables.
    let (mut line, mut repeated) = (0, 0);
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let run =
            |is_part: fn(&u8) -> bool| bytes[at + 1..].iter().take_while(|b| is_part(b)).count();
        cost += TOKEN_COST;
        match byte {
            b'"' | b'\'' => at = string_end(bytes, at, byte),
            b'#' => at += run(|&b| b != b'\n'),
            b' ' | b'\t' => at += run(|b| b" \t".contains(b)),
            b'\n' if open.is_empty() => {
                let pairs = bytes[line..at].iter().zip(&bytes[at + 1..]);
                (line, is_in_key) = (at + 1, true);
                repeated = line + pairs.take_while(|(a, b)| a == b).count();
            }
            b'.' if is_in_key && (at >= repeated || bytes[line..].starts_with(b"[[")) => {
                cost += TABLE_COST;
            }
            b'=' => {
                cost += VALUE_COST;
                (is_in_key, repeated) = (false, 0);
            }
            b',' => {
                cost += VALUE_COST;
                is_in_key = open.last() == Some(&true);
            }
            b'[' | b'{' => {
                is_in_key |= byte == b'{';
                cost += if is_in_key { TABLE_COST } else { LIST_COST };
                open.push(is_in_key);
            }
            b']' | b'}' => {
                open.pop();
                is_in_key = false;
            }
            _ if is_in_word(&byte) => at += run(is_in_word),
            _ => {}
        }
        at += 1;
    }
    cost
}

fn is_in_word(byte: &u8) -> bool {
    !b"\"'# \t\r\n.=,[]{}".contains(byte)
}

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
