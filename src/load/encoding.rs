//! From a file's bytes to its text.

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Why a file is not UTF-8.
#[derive(Debug)]
pub(crate) struct NotUtf8 {
    pub message: String,
    /// As much of the file as is worth showing.
    pub text: String,
    /// Where in `text` the fault is.
    pub offset: usize,
}

/// The text of a UTF-8 file, without any byte order mark.
pub(crate) fn decode(mut bytes: Vec<u8>) -> Result<String, NotUtf8> {
    if let Some(encoding) = wide_encoding(&bytes) {
        return Err(NotUtf8 {
            message: format!("this file is saved as {encoding}, not as UTF-8"),
            text: String::new(),
            offset: 0,
        });
    }
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    String::from_utf8(bytes).map_err(|error| {
        let offset = error.utf8_error().valid_up_to();
        let bytes = error.as_bytes();
        let rest_of_line = bytes[offset..].iter().take_while(|&&byte| byte != b'\n');
        let shown = offset + rest_of_line.take(200).count();
        NotUtf8 {
            message: format!(
                "byte 0x{:02X} is not UTF-8: the file may be saved as Latin-1 or Windows-1252",
                bytes[offset]
            ),
            text: String::from_utf8_lossy(&bytes[..shown]).into_owned(),
            offset,
        }
    })
}

/// Without a byte order mark, the zeros around a first ASCII character give these away.
fn wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Some("UTF-32"),
        [1..=255, 0, 0, 0, ..] | [0, 0, 0, 1..=255, ..] => Some("UTF-32"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=255, 0, ..] | [0, 1..=255, ..] => Some("UTF-16"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_is_dropped() {
        assert_eq!(decode("\u{feff}a = 1".into()).unwrap(), "a = 1");
    }

    #[test]
    fn wide_encodings_are_named() {
        for text in ["a = 1", "\u{feff}a = 1"] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes = text.encode_utf16().flat_map(order).collect();
                assert!(decode(bytes).unwrap_err().message.contains("UTF-16"));
            }
            for order in [u32::to_le_bytes, u32::to_be_bytes] {
                let bytes = text.chars().map(u32::from).flat_map(order).collect();
                assert!(decode(bytes).unwrap_err().message.contains("UTF-32"));
            }
        }
    }

    #[test]
    fn latin_1_is_named_at_its_first_byte() {
        let fault = decode(b"a = 'caf\xE9'\nb = 1".to_vec()).unwrap_err();
        assert!(fault.message.contains("Latin-1"));
        assert_eq!((&*fault.text, fault.offset), ("a = 'caf\u{fffd}'", 8));
    }
}
