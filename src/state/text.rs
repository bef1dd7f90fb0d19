//! Text in the heap, as UTF-8 packed into words.

use super::heap::header::{EXTRA, LEN, META, SIZE};
use super::heap::{Handle, Heap, fixed};
use super::memory::Address;
use super::types::Types;
use crate::value::Word;

const WORD_BYTES: usize = size_of::<Word>();

#[inline]
pub(crate) fn bytes(words: &[Word], text: Handle) -> &[u8] {
    let length = words[text as Address + LEN] as usize;
    &bytemuck::cast_slice(&words[text as Address + SIZE..])[..length]
}

pub(crate) fn read(words: &[Word], text: Handle) -> &str {
    // Only whole characters are ever written.
    str::from_utf8(bytes(words, text)).unwrap_or_default()
}

/// The words that a text fills. The last is padded with zeros.
#[inline(always)]
fn filled(words: &[Word], text: Handle) -> &[Word] {
    let length = words[text as Address + LEN] as usize;
    &words[text as Address + SIZE..][..length.div_ceil(WORD_BYTES)]
}

#[inline(always)]
pub(crate) fn equal(words: &[Word], a: Handle, b: Handle) -> bool {
    a == b || words[a as Address + LEN] == words[b as Address + LEN] && same_words(words, a, b)
}

/// For two texts of one length. Most are short, and a call of `memcmp` would cost more.
#[inline(always)]
fn same_words(words: &[Word], a: Handle, b: Handle) -> bool {
    for (a, b) in filled(words, a).iter().zip(filled(words, b)) {
        if a != b {
            return false;
        }
    }
    true
}

/// What comparing or looking up a text costs: a step for each word.
#[inline]
pub(crate) fn steps(words: &[Word], text: Handle) -> usize {
    words[text as Address + LEN] as usize / WORD_BYTES
}

/// A text's hash, if [`hash`] has been asked for it.
#[inline(always)]
pub(crate) fn known_hash(words: &[Word], text: Handle) -> Option<Word> {
    // The empty object is also a list and a map, whose capacity lies there and must stay zero.
    let hash = words[text as Address + META] >> 32 | Word::from(text == 0);
    (hash != 0).then_some(hash)
}

/// Never 0. It is worked out once for each text.
pub(crate) fn hash(words: &mut [Word], text: Handle) -> Word {
    known_hash(words, text).unwrap_or_else(|| {
        let hash = xxhash_rust::xxh64::xxh64(bytes(words, text), words[fixed::HASH_SEED]);
        let hash = Word::from(hash as u32).max(1);
        words[text as Address + META] |= hash << 32;
        hash
    })
}

/// Whether a text's block can take this many more bytes.
pub(crate) fn has_room(heap: &Heap, text: Handle, more: usize) -> bool {
    SIZE + (heap.len(text) + more).div_ceil(WORD_BYTES) <= heap.block(text).size()
}

pub(crate) fn create(heap: &mut Heap, content: &str) -> Handle {
    append(heap, 0, content)
}

/// Takes over a text, and gives it with more at its end. It grows in place if it is not shared.
pub(crate) fn append(heap: &mut Heap, old: Handle, more: &str) -> Handle {
    if more.is_empty() {
        return old;
    }
    let (length, characters) = (heap.len(old), heap.get(old, EXTRA));
    let used = length.div_ceil(WORD_BYTES);
    let needed = (length + more.len()).div_ceil(WORD_BYTES);
    let mut text = old;
    if heap.holders(old) != 1 || !has_room(heap, old, more.len()) {
        text = heap.create(Types::TEXT, needed);
        let from = old as Address + SIZE;
        heap.words_mut()
            .copy_within(from..from + used, text as Address + SIZE);
        heap.release(old);
    }
    let words = &mut heap.words_mut()[text as Address..][..SIZE + needed];
    if needed > used {
        words[SIZE + needed - 1] = 0;
    }
    words[LEN] = (length + more.len()) as Word;
    words[EXTRA] = characters + more.chars().count() as Word;
    words[META] &= Word::from(u32::MAX);
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words[SIZE..]);
    bytes[length..][..more.len()].copy_from_slice(more.as_bytes());
    text
}
