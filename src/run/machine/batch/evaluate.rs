//! Working out a kernel's nodes for the lanes of one part. Nothing in the world changes here.

use super::chunk::{Lanes, Part, Positions};
use super::columns;
use crate::program::{Binary, Unary, with_operators};
use crate::run::Telegram;
use crate::run::kernel::{Kernel, NO_ROW, Node, NodeId};
use crate::run::machine::Machine;
use crate::run::machine::draw::sample;
use crate::run::state::Parcel;
use crate::value::{EntityRef, Value, Word};

/// The telegrams of a chunk.
#[derive(Clone, Copy)]
pub(super) enum Mailbag<'a> {
    Empty,
    Shared(&'a Telegram),
    /// One for each position.
    Each(&'a [Parcel]),
}

/// Marks lanes as bailed.
struct Bails<'a> {
    positions: &'a [u16],
    bailed: &'a mut Positions,
}

impl Bails<'_> {
    #[cold]
    #[inline(never)]
    fn mark(&mut self, mask: Lanes, fails: &dyn Fn(usize) -> bool) {
        for (lane, &position) in self.positions.iter().enumerate() {
            if mask.at(lane) != 0 && fails(lane) {
                self.bailed.insert(position.into());
            }
        }
    }
}

/// Applies a function to each lane, and bails those in the mask for which it has no result.
#[inline(always)]
fn map(
    out: &mut [Word],
    a: Lanes,
    mask: Lanes,
    bails: &mut Bails,
    apply: impl Fn(Word) -> Option<Word>,
) {
    zip(out, a, Lanes::Same(0), mask, bails, |a, _| apply(a));
}

/// Gives whether any lane had no result. The loop has no branch of its own, so that the compiler
/// can make vector code of it.
#[inline(always)]
#[expect(
    clippy::needless_range_loop,
    reason = "one index for every slice removes their bounds checks"
)]
fn each(out: &mut [Word], result: impl Fn(usize) -> Option<Word>) -> bool {
    let mut any_failed = false;
    for lane in 0..out.len() {
        let result = result(lane);
        any_failed |= result.is_none();
        out[lane] = result.unwrap_or(0);
    }
    any_failed
}

#[inline(always)]
fn zip(
    out: &mut [Word],
    a: Lanes,
    b: Lanes,
    mask: Lanes,
    bails: &mut Bails,
    apply: impl Fn(Word, Word) -> Option<Word>,
) {
    let len = out.len();
    let any_failed = match (a, b) {
        (Lanes::Each(a), Lanes::Each(b)) => {
            let (a, b) = (&a[..len], &b[..len]);
            each(out, |lane| apply(a[lane], b[lane]))
        }
        (Lanes::Each(a), Lanes::Same(b)) => {
            let a = &a[..len];
            each(out, |lane| apply(a[lane], b))
        }
        (Lanes::Same(a), Lanes::Each(b)) => {
            let b = &b[..len];
            each(out, |lane| apply(a, b[lane]))
        }
        (Lanes::Same(a), Lanes::Same(b)) => each(out, |_| apply(a, b)),
    };
    if any_failed {
        bails.mark(mask, &|lane| apply(a.at(lane), b.at(lane)).is_none());
    }
}

/// Adds ints, and says whether none overflowed. A checked addition makes no vector code.
fn add_without_overflow(out: &mut [Word], a: Lanes, b: Lanes) -> bool {
    let mut overflows: Word = 0;
    let mut add = |a: Word, b: Word| {
        let sum = a.wrapping_add(b);
        overflows |= (a ^ sum) & (b ^ sum);
        sum
    };
    match (a, b) {
        (Lanes::Each(a), Lanes::Each(b)) => {
            out.iter_mut()
                .zip(a)
                .zip(b)
                .for_each(|((out, &a), &b)| *out = add(a, b));
        }
        (Lanes::Each(each), Lanes::Same(same)) | (Lanes::Same(same), Lanes::Each(each)) => {
            out.iter_mut()
                .zip(each)
                .for_each(|(out, &word)| *out = add(word, same));
        }
        (Lanes::Same(a), Lanes::Same(b)) => out.fill(add(a, b)),
    }
    overflows >> 63 == 0
}

/// For what costs more than a branch: only the lanes in the mask.
fn sparsely(
    out: &mut [Word],
    mask: &[Word],
    bails: &mut Bails,
    mut apply: impl FnMut(usize) -> Option<Word>,
) {
    for (block, masks) in mask.chunks(16).enumerate() {
        if masks.iter().fold(0, |any, mask| any | mask) == 0 {
            continue;
        }
        for lane in (block * 16..)
            .zip(masks)
            .filter(|(_, mask)| **mask != 0)
            .map(|(lane, _)| lane)
        {
            match apply(lane) {
                Some(word) => out[lane] = word,
                None => bails.bailed.insert(bails.positions[lane].into()),
            }
        }
    }
}

macro_rules! define_operators {
    (unary: $($unary:ident)*; binary: $($binary:ident)*;) => {
        #[inline(never)]
        fn unary(op: Unary, out: &mut [Word], a: Lanes, mask: Lanes, bails: &mut Bails) {
            match (op, a, mask) {
                (_, Lanes::Each(a), Lanes::Each(mask)) if op.is_costly() => {
                    sparsely(out, mask, bails, |lane| op.apply(a[lane]).ok());
                }
                $((Unary::$unary, ..) => map(out, a, mask, bails, |a| Unary::$unary.apply(a).ok()),)*
            }
        }

        #[inline(never)]
        fn binary(op: Binary, out: &mut [Word], [a, b, mask]: [Lanes; 3], bails: &mut Bails) {
            match (op, mask) {
                (_, Lanes::Each(mask)) if op.is_costly() && out.len() == mask.len() => {
                    sparsely(out, mask, bails, |lane| op.apply(a.at(lane), b.at(lane)).ok());
                }
                (Binary::AddInt, _) if add_without_overflow(out, a, b) => {}
                $((Binary::$binary, _) => zip(out, a, b, mask, bails, |a, b| Binary::$binary.apply(a, b).ok()),)*
            }
        }
    };
}
with_operators!(define_operators);

#[inline(never)]
fn select(out: &mut [Word], mask: Lanes, yes: Lanes, no: Lanes) {
    let blend = |mask: Word, yes: Word, no: Word| no ^ ((yes ^ no) & mask.wrapping_neg());
    let len = out.len();
    match (mask, yes, no) {
        (Lanes::Each(mask), Lanes::Each(yes), Lanes::Each(no)) => {
            let (mask, yes, no) = (&mask[..len], &yes[..len], &no[..len]);
            each(out, |lane| Some(blend(mask[lane], yes[lane], no[lane])))
        }
        _ => each(out, |lane| {
            Some(blend(mask.at(lane), yes.at(lane), no.at(lane)))
        }),
    };
}

/// Bails the lanes in a mask whose word has a top bit in `flaw(word)`.
#[inline(always)]
fn check(words: Lanes, mask: Lanes, bails: &mut Bails, flaw: impl Fn(Word) -> Word) {
    let flaws = match words {
        Lanes::Same(word) => flaw(word),
        Lanes::Each(words) => words.iter().fold(0, |flaws, &word| flaws | flaw(word)),
    };
    if flaws >> 63 != 0 {
        bails.mark(mask, &|lane| flaw(words.at(lane)) >> 63 != 0);
    }
}

/// Carries into the top bit if every bit of the exponent is set.
#[inline(always)]
fn not_finite(word: Word) -> Word {
    (word & 0x7FF << 52) + (1 << 52)
}

impl Machine<'_> {
    pub(super) fn evaluate_part(&self, part: &mut Part, mail: Mailbag, bailed: &mut Positions) {
        let Part {
            kernel,
            len,
            rows,
            positions,
            is_contiguous,
            words,
            streams,
            ..
        } = part;
        let (len, rows) = (*len, &rows[..*len]);
        let mut bails = Bails {
            positions: &positions[..len],
            bailed,
        };
        let Some(kernel) = kernel.as_deref() else {
            return bails.mark(Lanes::Same(1), &|_| true);
        };
        if words.len() < kernel.nodes.len() * len {
            words.resize(kernel.nodes.len() * super::CHUNK, 0);
        }
        let gaps = rows
            .iter()
            .zip(&rows[1..])
            .map(|(row, next)| next.wrapping_sub(*row) ^ 1);
        *is_contiguous = rows[len - 1].wrapping_sub(rows[0]) == len as u32 - 1
            && gaps.fold(0, |any, gap| any | gap) == 0;
        if kernel.draws {
            let entity = |&row: &u32| self.state.store.instance_in(kernel.component, row).entity;
            streams.clear();
            streams.extend(
                rows.iter()
                    .map(|row| self.state.entities.record(entity(row)).stream.clone()),
            );
        }
        let run = (*is_contiguous).then_some(rows[0] as usize);
        columns::load(&self.state.store.words, &kernel.loads, (rows, run), words);
        for (at, &node) in kernel.nodes.iter().enumerate().skip(kernel.loads.len()) {
            let (earlier, out) = words.split_at_mut(at * len);
            let out = &mut out[..if kernel.varies[at] { len } else { 1 }];
            let of = |input: NodeId| Lanes::of(input, kernel, earlier, len);
            let Node::Draw {
                builtin,
                args,
                arity,
                scalar,
                mask,
            } = node
            else {
                self.evaluate_node(node, (kernel, rows, mail), out, &of, &mut bails);
                continue;
            };
            let (args, mask) = (args.map(of), of(mask));
            for lane in (0..len).filter(|&lane| mask.at(lane) != 0) {
                let args = args.map(|arg| Value::from_words(scalar, |_| arg.at(lane)));
                match sample(&mut streams[lane], builtin, &args[..arity]) {
                    Ok(drawn) => out[lane] = drawn.words()[0],
                    Err(_) => bails.bailed.insert(positions[lane].into()),
                }
            }
        }
    }

    #[inline(always)]
    fn evaluate_node<'w>(
        &self,
        node: Node,
        (kernel, rows, mail): (&Kernel, &[u32], Mailbag),
        out: &mut [Word],
        of: &impl Fn(NodeId) -> Lanes<'w>,
        bails: &mut Bails,
    ) {
        let (store, entities) = (&self.state.store, &self.state.entities);
        let all = Lanes::Same(1);
        let existing = |word: Word| Some(EntityRef(word)).filter(|&entity| entities.exists(entity));
        match node {
            Node::Constant(word) => out[0] = word,
            Node::Register(register) => out[0] = self.get(register),
            Node::Global(column) => out[0] = store.word(column, 0),
            Node::Message(cell) => mail.fill(out, bails.positions, |_, words| words[cell as usize]),
            Node::Sender => mail.fill(out, bails.positions, |sender, _| sender.0),
            Node::Entity => {
                let owners = store.tables[kernel.component.index()].owners.as_slice();
                out.iter_mut()
                    .zip(rows)
                    .for_each(|(out, &row)| *out = owners[row as usize].0);
            }
            Node::RowOf { entity, component } if kernel.nodes[entity.index()] == Node::Entity => {
                let rows = store.tables[component.index()].rows_by_slot();
                map(out, of(entity), all, bails, |own| {
                    Some(
                        rows.get(own as u32 as usize)
                            .map_or(NO_ROW, |&row| row.into()),
                    )
                });
            }
            Node::RowOf { entity, component } => {
                let table = &store.tables[component.index()];
                map(out, of(entity), all, bails, |entity| {
                    Some(table.row(EntityRef(entity)).map_or(NO_ROW, Word::from))
                });
            }
            Node::Gather { column, row } => {
                gather_other(out, &store.words[column.index()], of(row));
            }
            Node::Unary { op, a, mask } => unary(op, out, of(a), of(mask), bails),
            Node::Binary { op, a, b, mask } => binary(op, out, [of(a), of(b), of(mask)], bails),
            Node::Select { mask, yes, no } => select(out, of(mask), of(yes), of(no)),
            Node::Or(a, b) => zip(out, of(a), of(b), all, bails, |a, b| Some((a | b) & 1)),
            Node::AndNot(a, b) => zip(out, of(a), of(b), all, bails, |a, b| Some(a & !b & 1)),
            Node::Bit { word, bit } => map(out, of(word), all, bails, |word| Some(word >> bit & 1)),
            Node::Spread(word) => out.fill(of(word).at(0)),
            Node::Live(entity) => map(out, of(entity), all, bails, |entity| {
                Some(entities.live(EntityRef(entity)).0)
            }),
            Node::Index { entity, mask } => map(out, of(entity), of(mask), bails, |entity| {
                Some(entities.status(existing(entity)?).index.into())
            }),
            Node::Parent { entity, mask } => map(out, of(entity), of(mask), bails, |entity| {
                Some(entities.parent(existing(entity)?).0)
            }),
            Node::Member { group, index, mask } => map(out, of(index), of(mask), bails, |index| {
                Some(group.member(index as i64)?.0)
            }),
            Node::Finite { value, mask } => check(of(value), of(mask), bails, not_finite),
            Node::Present { row, mask } => {
                check(of(row), of(mask), bails, |row| row.wrapping_add(1) << 31)
            }
            Node::Bail { mask } => check(of(mask), of(mask), bails, |mask| mask << 63),
            Node::Own(_) | Node::Draw { .. } => {}
        }
    }
}

#[inline(never)]
fn gather_other(out: &mut [Word], column: &[Word], rows: Lanes) {
    let cell = |row: Word| column.get(row as usize).copied().unwrap_or(0);
    let rows = match rows {
        Lanes::Same(row) => return out.fill(cell(row)),
        Lanes::Each(rows) => rows,
    };
    let ((outs, last_outs), (eights, last_rows)) =
        (out.as_chunks_mut::<8>(), rows.as_chunks::<8>());
    for (out, rows) in outs.iter_mut().zip(eights) {
        for at in 0..8 {
            out[at] = cell(rows[at]);
        }
    }
    for (out, &row) in last_outs.iter_mut().zip(last_rows) {
        *out = cell(row);
    }
}

impl Mailbag<'_> {
    #[inline(always)]
    fn fill(self, out: &mut [Word], positions: &[u16], read: impl Fn(EntityRef, &[Word]) -> Word) {
        match self {
            Mailbag::Empty => {}
            Mailbag::Shared(telegram) => out[0] = read(telegram.sender, telegram.payload.words()),
            Mailbag::Each(all) => {
                for (out, &position) in out.iter_mut().zip(positions) {
                    let parcel = &all[usize::from(position)];
                    *out = read(parcel.sender, &parcel.words);
                }
            }
        }
    }
}
