//! Exact time: a count of units that holds both frames and microseconds.

use std::time::Duration;

/// Units in one frame, at any tick rate.
pub(crate) const FRAME: i64 = 1_000_000;
/// The greatest speed of a clock.
pub(crate) const FASTEST: f64 = 1000.0;
const MICROS_PER_SECOND: i64 = 1_000_000;
const NANOS_PER_MICRO: u128 = 1000;
/// Decimals of a written duration that are read. Later ones are far below one unit.
const DECIMALS: usize = 18;

/// Converts between units and what people write. A unit is 1/(`tick_rate` x 1,000,000) s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Clock {
    pub tick_rate: u32,
}

impl Default for Clock {
    fn default() -> Clock {
        Clock { tick_rate: 60 }
    }
}

/// Why some text is not a duration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DurationError {
    /// A bare number.
    NoUnit,
    Malformed,
    TooLong,
}

/// `a / b` to the nearest whole number, halves away from zero. `b` is not zero.
pub(crate) fn divide_rounding(a: i128, b: i128) -> i128 {
    let magnitude = (a.abs() + b.abs() / 2) / b.abs();
    magnitude * a.signum() * b.signum()
}

/// The speed of a clock in millionths, or why it cannot be one.
pub(crate) fn speed_from(speed: f64) -> Result<i64, String> {
    match (0.0..=FASTEST).contains(&speed) {
        true => Ok(libm::round(speed * FRAME as f64) as i64),
        false => Err(format!(
            "a speed must be from 0 to {FASTEST}, but this is {speed:?}"
        )),
    }
}

impl Clock {
    /// Units in one second.
    pub fn second(self) -> i64 {
        i64::from(self.tick_rate) * MICROS_PER_SECOND
    }

    /// Reads `250ms`, `-1.5s`, `2min`, `1h` or `3 frames`, to the nearest unit.
    pub fn parse(self, text: &str) -> Result<i64, DurationError> {
        let text = text.trim();
        let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        let in_number = |letter: char| letter.is_ascii_digit() || matches!(letter, '.' | '_');
        let unit = text.trim_start_matches(in_number);
        let number = &text[..text.len() - unit.len()];
        let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));
        let is_digits = |part: &str| part.starts_with(|first: char| first.is_ascii_digit());
        if !is_digits(whole) || !is_digits(fraction) || fraction.contains('.') {
            return Err(DurationError::Malformed);
        }
        let unit = i128::from(match unit.trim_start() {
            "" => return Err(DurationError::NoUnit),
            "ms" => self.second() / 1000,
            "s" => self.second(),
            "min" => self.second() * 60,
            "h" => self.second() * 3600,
            "frame" | "frames" => FRAME,
            _ => return Err(DurationError::Malformed),
        });
        let whole: i64 = whole
            .replace('_', "")
            .parse()
            .or(Err(DurationError::TooLong))?;
        let decimals = fraction.bytes().filter(u8::is_ascii_digit).take(DECIMALS);
        let (numerator, denominator) = decimals.fold((0, 1), |(numerator, denominator), digit| {
            (numerator * 10 + i128::from(digit - b'0'), denominator * 10)
        });
        let units = i128::from(whole) * unit + divide_rounding(numerator * unit, denominator);
        i64::try_from(sign * units).or(Err(DurationError::TooLong))
    }

    /// Seconds to six decimals, without trailing zeros: `1.5s`.
    pub fn format(self, units: i64) -> String {
        let micros = divide_rounding(units.into(), self.tick_rate.into());
        let sign = if micros < 0 { "-" } else { "" };
        let per_second = i128::from(MICROS_PER_SECOND);
        let (whole, fraction) = (micros.abs() / per_second, micros.abs() % per_second);
        let decimals = format!(".{fraction:06}");
        let decimals = decimals.trim_end_matches('0').trim_end_matches('.');
        format!("{sign}{whole}{decimals}s")
    }

    /// A length of real time, to the nearest unit, unless it is too long.
    pub fn units(self, duration: Duration) -> Option<i64> {
        let scaled = duration.as_nanos() * u128::from(self.tick_rate);
        ((scaled + NANOS_PER_MICRO / 2) / NANOS_PER_MICRO)
            .try_into()
            .ok()
    }

    /// Units to the nearest nanosecond. A negative length gives zero.
    pub fn duration(self, units: i64) -> Duration {
        let rate = u128::from(self.tick_rate);
        Duration::from_nanos_u128((units.max(0) as u128 * NANOS_PER_MICRO + rate / 2) / rate)
    }

    /// The first frame at or after a time that is not negative.
    #[inline]
    #[expect(
        clippy::manual_div_ceil,
        reason = "this is shorter, as it need not serve every `u64`"
    )]
    pub fn frame_at(units: i64) -> u64 {
        (units.max(0) as u64 + (FRAME as u64 - 1)) / FRAME as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLOCK: Clock = Clock { tick_rate: 60 };

    #[test]
    fn durations_are_read_exactly() {
        assert_eq!(CLOCK.parse("1s"), Ok(60 * FRAME));
        assert_eq!(CLOCK.parse("0.1s"), Ok(6 * FRAME));
        assert_eq!(CLOCK.parse("-1_000ms"), Ok(-60 * FRAME));
        assert_eq!(CLOCK.parse("1.5 frames"), Ok(FRAME * 3 / 2));
        assert_eq!(CLOCK.parse("0.000001s"), Ok(60));
        assert_eq!(CLOCK.parse("2min"), CLOCK.parse("120s"));
    }

    #[test]
    fn other_text_is_refused_with_the_reason() {
        assert_eq!(CLOCK.parse("5"), Err(DurationError::NoUnit));
        assert_eq!(CLOCK.parse("99999999999h"), Err(DurationError::TooLong));
        for text in ["", "s", ".5s", "5.s", "1.2.3s", "5 days", "_1s"] {
            assert_eq!(CLOCK.parse(text), Err(DurationError::Malformed), "{text}");
        }
    }

    #[test]
    fn units_survive_a_trip_through_real_time() {
        for clock in [1, 7, 60, 1000].map(|tick_rate| Clock { tick_rate }) {
            for units in [0, 1, FRAME, 1234567, i64::MAX] {
                assert_eq!(clock.units(clock.duration(units)), Some(units));
            }
        }
        assert_eq!(
            CLOCK.units(Duration::from_secs_f64(1.0 / 60.0)),
            Some(FRAME)
        );
        assert_eq!(CLOCK.units(Duration::MAX), None);
    }

    #[test]
    fn durations_print_in_seconds() {
        assert_eq!(CLOCK.format(0), "0s");
        assert_eq!(CLOCK.format(FRAME), "0.016667s");
        assert_eq!(CLOCK.format(-90 * FRAME), "-1.5s");
        assert_eq!(CLOCK.format(600 * FRAME), "10s");
        assert_eq!(CLOCK.format(-1), "0s");
    }
}
