//! What the values of one measure come to.

use std::collections::BTreeMap;

use super::trial::Cell;

/// How many different values are counted, and how many of those are named.
const MOST_COUNTED: usize = 1000;
const MOST_NAMED: usize = 12;
/// The point of the normal distribution that leaves 2.5% above it.
const Z: f64 = 1.959_963_984_540_054;

#[derive(Default)]
pub(super) struct Tally {
    numbers: Vec<f64>,
    is_time: bool,
    counts: BTreeMap<String, u64>,
    /// With those that there was no room to count.
    texts: u64,
}

pub(super) enum Summary {
    /// No run gave a value.
    Empty,
    Numbers(Numbers),
    Shares(Shares),
}

pub(super) struct Numbers {
    /// They are seconds.
    pub is_time: bool,
    pub mean: f64,
    pub median: f64,
    /// From 25% to 75%, from 5% to 95%, and from the least to the most.
    pub middle: [f64; 2],
    pub bulk: [f64; 2],
    pub range: [f64; 2],
}

pub(super) struct Shares {
    /// The commonest first.
    pub named: Vec<(String, u64)>,
    pub others: u64,
    pub total: u64,
}

impl Tally {
    pub fn add(&mut self, cell: &Cell) {
        match *cell {
            Cell::Missing => {}
            Cell::Int(number) => self.numbers.push(number as f64),
            Cell::Float(number) => self.numbers.push(number),
            Cell::Seconds(seconds) => {
                self.numbers.push(seconds);
                self.is_time = true;
            }
            Cell::Bool(flag) => self.count(if flag { "true" } else { "false" }),
            Cell::Text(ref text) => self.count(text),
        }
    }

    fn count(&mut self, text: &str) {
        self.texts += 1;
        if let Some(count) = self.counts.get_mut(text) {
            *count += 1;
        } else if self.counts.len() < MOST_COUNTED {
            self.counts.insert(text.to_owned(), 1);
        }
    }

    pub fn sum_up(mut self) -> Summary {
        if self.texts > 0 {
            let mut named: Vec<(String, u64)> = self.counts.into_iter().collect();
            named.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            named.truncate(MOST_NAMED);
            return Summary::Shares(Shares {
                others: self.texts - named.iter().map(|it| it.1).sum::<u64>(),
                total: self.texts,
                named,
            });
        }
        if self.numbers.is_empty() {
            return Summary::Empty;
        }
        self.numbers.sort_by(f64::total_cmp);
        let at = |fraction| quantile(&self.numbers, fraction);
        Summary::Numbers(Numbers {
            is_time: self.is_time,
            mean: mean(&self.numbers),
            median: at(0.5),
            middle: [0.25, 0.75].map(at),
            bulk: [0.05, 0.95].map(at),
            range: [0.0, 1.0].map(at),
        })
    }
}

fn mean(numbers: &[f64]) -> f64 {
    let count = numbers.len() as f64;
    match numbers.iter().sum::<f64>() {
        sum if sum.is_finite() => sum / count,
        _ => numbers.iter().map(|number| number / count).sum(),
    }
}

/// It lies between the two nearest values, as a spreadsheet's `PERCENTILE` does.
fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let position = fraction * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[position as usize], sorted[position.ceil() as usize]);
    (below * (1.0 - position.fract()) + above * position.fract()).clamp(below, above)
}

impl Shares {
    /// A share in percent, and its 95% Wilson interval.
    pub fn estimate(&self, count: u64) -> (f64, [f64; 2]) {
        let (count, total) = (count as f64, self.total as f64);
        let centre = count + Z * Z / 2.0;
        let reach = Z * (count * (total - count) / total + Z * Z / 4.0).sqrt();
        let percent = |end: f64| (100.0 * end / (total + Z * Z)).clamp(0.0, 100.0);
        let interval = [centre - reach, centre + reach].map(percent);
        (100.0 * count / total, interval)
    }

    /// `None` if it may be among the others.
    pub fn count_of(&self, value: &str) -> Option<u64> {
        let named = self.named.iter().find(|it| it.0 == value);
        named.map(|it| it.1).or((self.others == 0).then_some(0))
    }
}

/// A number with at most so many decimals, and no zeros after the last that counts.
pub(super) fn decimal(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    let text = match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.'),
        false => &text,
    };
    if text == "-0" { "0" } else { text }.to_owned()
}

/// A number for people: to two decimals, or to three digits if it is small.
pub(super) fn rounded(number: f64) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        size if !(1e-6..1e15).contains(&size) => format!("{number:.2e}"),
        size => decimal(number, (2.0 - libm::log10(size).floor()).max(2.0) as usize),
    }
}
