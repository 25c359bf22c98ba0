//! A numeric axis that starts, ends and is marked at round numbers.

pub struct Axis {
    /// The axis runs from `first * step` to `(first + steps) * step`.
    first: f64,
    pub steps: usize,
    /// A step is `multiple * 10^exponent`.
    multiple: f64,
    exponent: i32,
}

impl Axis {
    /// Covers `values` in about `wanted` steps or fewer. Whole values get whole steps.
    pub fn covering(values: impl Iterator<Item = f64>, wanted: f32) -> Self {
        let (mut low, mut high, mut whole) = (f64::MAX, f64::MIN, true);
        for value in values {
            (low, high) = (low.min(value), high.max(value));
            whole &= value == value as i64 as f64;
        }
        let size = low.abs().max(high.abs());
        if high - low <= (size * 1e-13).max(1e-300) {
            let margin = if size < 1e-290 { 1.0 } else { size / 10.0 };
            (low, high) = (low - margin, high + margin);
        }
        let rough = ((high - low) / f64::from(wanted.max(1.0))).max(if whole { 1.0 } else { 0.0 });
        let exponent = rough.log10().floor() as i32;
        let mut axis = Self {
            first: 0.0,
            steps: 1,
            multiple: 1.0,
            exponent,
        };
        match rough / axis.value(1) {
            ..=1.0 => {}
            ..=2.0 => axis.multiple = 2.0,
            ..=5.0 => axis.multiple = 5.0,
            _ => axis.exponent += 1,
        }
        let step = axis.value(1);
        axis.first = (low / step + 1e-9).floor();
        axis.steps = ((high / step - 1e-9).ceil() - axis.first).max(1.0) as usize;
        axis
    }

    /// The value at a mark. Dividing by a power of ten gives 0.3, not 0.30000000000000004.
    pub fn value(&self, mark: usize) -> f64 {
        let digits = (self.first + mark as f64) * self.multiple;
        let power = 10_f64.powi(self.exponent.abs());
        if self.exponent < 0 {
            digits / power
        } else {
            digits * power
        }
    }

    pub fn ends(&self) -> (f64, f64) {
        (self.value(0), self.value(self.steps))
    }

    pub fn label(&self, mark: usize) -> String {
        let value = self.value(mark);
        let size = self.value(0).abs().max(self.value(self.steps).abs());
        if value == 0.0 {
            return "0".into();
        }
        if !(1e-4..1e13).contains(&size) {
            let decimals = (value.abs().log10() + 1e-12).floor() as i32 - self.exponent;
            return format!("{value:.*e}", decimals.max(0) as usize);
        }
        let mut text = format!("{value:.*}", (-self.exponent).max(0) as usize);
        // Below five digits there is no grouping, so that years look like years.
        if size >= 10_000.0 {
            let (start, end) = (
                usize::from(value < 0.0),
                text.find('.').unwrap_or(text.len()),
            );
            for at in (start + 1..end).rev().skip(2).step_by(3) {
                text.insert(at, ',');
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::Axis;

    #[test]
    fn marks_are_round_and_distinct() {
        for (values, expected) in [
            ([0.0, 0.3], "0 0.1 0.2 0.3"),
            ([-150_000.0, 900_000.0], "-500,000 0 500,000 1,000,000"),
            ([2020.0, 2022.0], "2020 2021 2022"),
            ([5.0, 5.0], "4 5 6"),
            ([1e-9, 3e-9], "1e-9 2e-9 3e-9"),
            ([1e20, 1.3e20], "1.0e20 1.1e20 1.2e20 1.3e20"),
        ] {
            let axis = Axis::covering(values.into_iter(), 3.5);
            let labels: Vec<_> = (0..=axis.steps).map(|mark| axis.label(mark)).collect();
            assert_eq!(labels.join(" "), expected);
        }
    }
}
