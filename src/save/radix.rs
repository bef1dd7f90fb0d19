//! Putting ages and serial numbers in order, in linear time. Comparing them would be most of the
//! cost of a checksum.

/// The counters of a wider digit do not stay in the cache.
const WIDEST_DIGIT: u32 = 12;

/// The positions of the keys, from that of the least key to that of the greatest.
pub(super) fn ascending(keys: &[u64]) -> Vec<u32> {
    let mut order: Vec<u32> = (0..keys.len() as u32).collect();
    if keys.is_sorted() {
        return order;
    }
    let mask: u64 = (1 << (keys.len().ilog2() + 1).min(WIDEST_DIGIT)) - 1;
    let (mut starts, mut next) = (vec![0u32; mask as usize + 1], vec![0; keys.len()]);
    // Bits in which all agree are passed over.
    let mut unsorted = keys.iter().fold(0, |bits, key| bits | (key ^ keys[0]));
    while unsorted != 0 {
        let shift = unsorted.trailing_zeros();
        let digit = |key: u64| ((key >> shift) & mask) as usize;
        starts.fill(0);
        for &key in keys {
            starts[digit(key)] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += std::mem::replace(start, total);
        }
        for &position in &order {
            let start = &mut starts[digit(keys[position as usize])];
            next[*start as usize] = position;
            *start += 1;
        }
        std::mem::swap(&mut order, &mut next);
        unsorted &= !(mask << shift);
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Stream;

    #[test]
    fn it_agrees_with_a_stable_sort() {
        let mut dice = Stream::seeded(4);
        for count in [0, 1, 2, 3, 100, 5_000] {
            for bits in [0x7, 0xF0F_0000, 1 << 63 | 0xFFFF, u64::MAX] {
                let draw = |_| dice.between(i64::MIN, i64::MAX) as u64 & bits;
                let keys: Vec<u64> = (0..count).map(draw).collect();
                let mut wanted: Vec<u32> = (0..count).collect();
                wanted.sort_by_key(|&position| keys[position as usize]);
                assert_eq!(ascending(&keys), wanted);
            }
        }
    }
}
