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
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    String::from_utf8(bytes).map_err(|error| {
        let offset = error.utf8_error().valid_up_to();
        let bytes = error.as_bytes();
        let rest_of_line = bytes[offset..]
            .iter()
            .take_while(|&&byte| !b"\n\0".contains(&byte));
        let shown = offset + rest_of_line.take(200).count();
        NotUtf8 {
            message: format!(
                "byte 0x{:02X} is not UTF-8: the file may be saved as UTF-16 or Latin-1",
                bytes[offset]
            ),
            text: String::from_utf8_lossy(&bytes[..shown]).into_owned(),
            offset,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_is_dropped() {
        assert_eq!(decode("\u{feff}a = 1".into()).unwrap(), "a = 1");
    }

    #[test]
    fn latin_1_is_named_at_its_first_byte() {
        let fault = decode(b"a = 'caf\xE9'\nb = 1".to_vec()).unwrap_err();
        assert!(fault.message.contains("Latin-1"));
        assert_eq!((&*fault.text, fault.offset), ("a = 'caf\u{fffd}'", 8));
    }
}
