//! The bytes of a save. What surrounds the body is the same in every format.

use super::snapshot::Snapshot;
use super::{Refusal, format1};

const MAGIC: &[u8; 8] = b"WRLDLOOM";
pub(super) const FORMAT: u32 = 2;
/// The magic number, the format, and the body's length.
const HEADER: usize = 8 + 4 + 8;

pub(super) fn checksum(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh64::xxh64(bytes, 0)
}

/// Appends something in postcard's encoding.
pub(super) fn encode(data: &impl serde::Serialize, bytes: Vec<u8>) -> Vec<u8> {
    // A vector has room for anything, and every list of ours knows its length.
    postcard::to_extend(data, bytes).unwrap_or_default()
}

pub(super) fn seal(snapshot: &Snapshot) -> Vec<u8> {
    wrap(FORMAT, &encode(snapshot, Vec::new()))
}

pub(super) fn wrap(format: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(HEADER + body.len() + 8);
    bytes.extend(MAGIC);
    bytes.extend(format.to_le_bytes());
    bytes.extend((body.len() as u64).to_le_bytes());
    bytes.extend_from_slice(body);
    bytes.extend(checksum(&bytes).to_le_bytes());
    bytes
}

/// The format and the body, if the checksum holds.
pub(super) fn unwrap(bytes: &[u8]) -> Result<(u32, &[u8]), Refusal> {
    let Some(rest) = bytes.strip_prefix(MAGIC) else {
        return Err(if MAGIC.starts_with(bytes) {
            Refusal::CutShort
        } else {
            Refusal::NotASave
        });
    };
    let (format, rest) = rest.split_first_chunk().ok_or(Refusal::CutShort)?;
    let (length, rest) = rest.split_first_chunk().ok_or(Refusal::CutShort)?;
    let (body, sum) = rest.split_last_chunk().ok_or(Refusal::CutShort)?;
    let (format, length) = (u32::from_le_bytes(*format), u64::from_le_bytes(*length));
    if length != body.len() as u64 {
        // If all the rest agrees with the checksum, it is the length that has been harmed.
        let is_cut = length > body.len() as u64 && !wrap(format, body).ends_with(sum);
        return Err(match is_cut {
            true => Refusal::CutShort,
            false => Refusal::Damaged("its length is wrong"),
        });
    }
    if checksum(&bytes[..HEADER + body.len()]) != u64::from_le_bytes(*sum) {
        return Err(Refusal::Damaged("its checksum is wrong"));
    }
    Ok((format, body))
}

pub(super) fn decode<T: serde::de::DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    match postcard::take_from_bytes(body) {
        Ok((data, [])) => Ok(data),
        _ => Err(Refusal::Damaged("its contents cannot be read")),
    }
}

/// The format that a save was written in, and its contents in today's.
pub(super) fn open(bytes: &[u8]) -> Result<(u32, Snapshot), Refusal> {
    let (format, body) = unwrap(bytes)?;
    let snapshot = match format {
        0 => Err(Refusal::Damaged("there is no format 0")),
        1 => format1::read(body),
        FORMAT => decode(body),
        _ => Err(Refusal::Newer(format)),
    };
    Ok((format, snapshot?))
}
