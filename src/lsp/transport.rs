//! Reading messages. `lsp_server`'s own reader stops at the first bad one, and allocates whatever
//! length a header claims.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

const LONGEST_HEADER: u64 = 4096;
const LONGEST_BODY: u64 = 256 << 20;

/// Input that is no message of the protocol.
pub(super) struct Malformed {
    id: Value,
    code: ErrorCode,
    message: String,
}

impl Malformed {
    fn unreadable(message: String) -> Malformed {
        Malformed {
            id: Value::Null,
            code: ErrorCode::ParseError,
            message,
        }
    }

    /// `lsp_server` cannot write a response whose ID is null.
    pub fn answer(&self, output: &mut dyn Write) -> io::Result<()> {
        let error = json!({ "code": self.code as i32, "message": self.message });
        let body = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        output.flush()
    }
}

/// `None` at the end of the input.
pub(super) fn read(input: &mut impl BufRead) -> Option<Result<Message, Malformed>> {
    let length = read_length(input)?;
    if length > LONGEST_BODY {
        let message = format!("a message may hold at most {} MiB", LONGEST_BODY >> 20);
        return Some(Err(Malformed::unreadable(message)));
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    (body.len() as u64 == length).then(|| decode(&body))
}

/// Reads past the headers. Whatever comes before a `Content-Length` is skipped.
fn read_length(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input
            .take(LONGEST_HEADER)
            .read_until(b'\n', &mut line)
            .ok()?
            == 0
        {
            return None;
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, digits)) = line.rsplit_once("content-length:") {
            length = digits.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            return length;
        }
    }
}

fn decode(body: &[u8]) -> Result<Message, Malformed> {
    let value: Value =
        serde_json::from_slice(body).map_err(|error| Malformed::unreadable(error.to_string()))?;
    let id = value
        .get("id")
        .filter(|id| id.is_number() || id.is_string())
        .cloned();
    match serde_json::from_value(value) {
        // A request with an ID that `lsp_server` cannot hold would pass for a notification.
        Ok(Message::Notification(_)) if id.is_some() => {}
        Ok(message) => return Ok(message),
        Err(_) => {}
    }
    Err(Malformed {
        id: id.unwrap_or_default(),
        code: ErrorCode::InvalidRequest,
        message: "this is no request, response or notification".to_owned(),
    })
}
