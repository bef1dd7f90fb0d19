//! An axis of numbers, with round ticks.

use crate::cli::sweep::statistics::decimal;

/// About how many steps an axis has.
const STEPS: f64 = 6.0;
/// Greater numbers are drawn at the edge, since the distance between two could overflow.
const FARTHEST: f64 = 1e300;

pub(super) struct Scale {
    step: f64,
    /// Its ends, in steps from zero.
    first: i64,
    last: i64,
}

impl Scale {
    /// It starts from zero, unless that would squeeze the numbers together.
    pub fn around(numbers: impl Iterator<Item = f64>) -> Scale {
        let ends = numbers.map(|it| [it.clamp(-FARTHEST, FARTHEST); 2]);
        let ends = ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [mut low, mut high] = ends.unwrap_or_default();
        let size = low.abs().max(high.abs());
        if size < 1.0 / FARTHEST {
            (low, high) = (0.0, 1.0);
        } else if high - low > size / 2.0 || high - low < size * 1e-9 {
            (low, high) = (low.min(0.0), high.max(0.0));
        }
        let least = (high - low) / STEPS;
        let power = libm::pow(10.0, libm::log10(least).floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
        let step = steps.find(|&step| step >= least).unwrap_or(10.0 * power);
        Scale {
            step,
            first: (low / step).floor() as i64,
            last: (high / step).ceil() as i64,
        }
    }

    /// How far along the axis a number is, from 0 to 1.
    pub fn fraction(&self, number: f64) -> f64 {
        let steps = number / self.step - self.first as f64;
        (steps / (self.last - self.first) as f64).clamp(0.0, 1.0)
    }

    /// Each number with its label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let exponent = |number: f64| (libm::log10(number.abs()) + 1e-9).floor();
        let decimals = (-exponent(self.step)).max(0.0) as usize;
        (self.first..=self.last).map(move |steps| {
            let number = steps as f64 * self.step;
            if steps == 0 || (1e-6..1e9).contains(&self.step) {
                return (number, decimal(number, decimals));
            }
            let digits = (exponent(number) - exponent(self.step)) as usize;
            (number, format!("{number:.digits$e}"))
        })
    }
}
