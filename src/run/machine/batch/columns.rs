//! Copying between the store's columns and a part's lanes.
//!
//! Several columns go in one pass, so that a row is fetched and its bounds are checked only once.

use crate::program::Column;
use crate::value::Word;

/// Columns in one pass: as many as leave their addresses in registers.
pub(super) const TOGETHER: usize = 4;

/// Fills the start of `words` with one column after another. `run` is the first of the rows if
/// they follow one another.
pub(super) fn load(
    store: &[Vec<Word>],
    columns: &[Column],
    (rows, run): (&[u32], Option<usize>),
    words: &mut [Word],
) {
    let len = rows.len();
    if let Some(first) = run {
        for (column, out) in columns.iter().zip(words.chunks_exact_mut(len)) {
            out.copy_from_slice(&store[column.index()][first..][..len]);
        }
        return;
    }
    for (columns, words) in columns
        .chunks(TOGETHER)
        .zip(words.chunks_mut(TOGETHER * len))
    {
        match *columns {
            [a] => gather(store, [a], rows, words),
            [a, b] => gather(store, [a, b], rows, words),
            [a, b, c] => gather(store, [a, b, c], rows, words),
            [a, b, c, d] => gather(store, [a, b, c, d], rows, words),
            _ => {}
        }
    }
}

#[inline(never)]
fn gather<const N: usize>(
    store: &[Vec<Word>],
    columns: [Column; N],
    rows: &[u32],
    mut words: &mut [Word],
) {
    let height = store[columns[0].index()].len();
    let mut sources: [&[Word]; N] = [&[]; N];
    let mut outs: [&mut [Word]; N] = std::array::from_fn(|_| Default::default());
    for at in 0..N {
        sources[at] = &store[columns[at].index()][..height];
        (outs[at], words) = words.split_at_mut(rows.len());
    }
    for (lane, &row) in rows.iter().enumerate() {
        for at in 0..N {
            outs[at][lane] = sources[at][row as usize];
        }
    }
}

/// Writes each lane's words to its row, in distinct columns of one component.
pub(super) fn store(store: &mut [Vec<Word>], writes: &[(Column, &[Word])], rows: &[u32]) {
    match *writes {
        [a] => scatter(store, [a], rows),
        [a, b] => scatter(store, [a, b], rows),
        [a, b, c] => scatter(store, [a, b, c], rows),
        [a, b, c, d] => scatter(store, [a, b, c, d], rows),
        _ => {}
    }
}

#[inline(never)]
fn scatter<const N: usize>(store: &mut [Vec<Word>], writes: [(Column, &[Word]); N], rows: &[u32]) {
    let Ok(columns) = store.get_disjoint_mut(writes.map(|write| write.0.index())) else {
        return;
    };
    let height = columns[0].len();
    let mut targets: [&mut [Word]; N] = std::array::from_fn(|_| Default::default());
    let mut sources: [&[Word]; N] = [&[]; N];
    for (at, column) in columns.into_iter().enumerate() {
        targets[at] = &mut column[..height];
        sources[at] = &writes[at].1[..rows.len()];
    }
    for (lane, &row) in rows.iter().enumerate() {
        for at in 0..N {
            targets[at][row as usize] = sources[at][lane];
        }
    }
}
