//! Descriptive statistics in linear time.

use schemars::JsonSchema;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::Outcome;

/// A figure that describes a list of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(
    missing_docs,
    reason = "a doc comment on each variant would lengthen the schema"
)]
pub enum Metric {
    Mean,
    Median,
    Std,
    Min,
    Max,
    P25,
    P75,
    P95,
}

use Metric::{Max, Mean, Median, Min, P25, P75, P95, Std};

/// The result of [`run_statistics`](super::run_statistics()). It serializes as one flat object.
#[derive(Clone, Debug)]
pub struct Statistics {
    count: usize,
    /// Whether the values are so large that whole numbers among them may have lost digits.
    rounded: bool,
    /// `None` is a metric that is undefined for the data.
    metrics: Vec<(Metric, Option<f64>)>,
}

impl Statistics {
    /// The value of a metric, if it was asked for and is defined for the data.
    pub fn get(&self, metric: Metric) -> Option<f64> {
        self.metrics.iter().find(|(known, _)| *known == metric)?.1
    }

    pub(super) fn of(data: Vec<f64>, wanted: &[Metric]) -> Outcome<Self> {
        let mut sample = Sample::new(data)?;
        let mut metrics = Vec::new();
        for metric in [Mean, Median, Std, Min, Max, P25, P75, P95] {
            if !wanted.is_empty() && !wanted.contains(&metric) {
                continue;
            }
            let value = match metric {
                Mean => Some(sample.mean),
                Median => Some(sample.percentile(50)),
                Std => sample.deviation()?,
                Min => Some(sample.min),
                Max => Some(sample.max),
                P25 => Some(sample.percentile(25)),
                P75 => Some(sample.percentile(75)),
                P95 => Some(sample.percentile(95)),
            };
            metrics.push((metric, value));
        }
        Ok(Self {
            count: sample.values.len(),
            rounded: sample.max.max(-sample.min) >= 2_f64.powi(53),
            metrics,
        })
    }
}

impl Serialize for Statistics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("count", &self.count)?;
        let mut methods = Vec::new();
        for (metric, value) in &self.metrics {
            match value {
                Some(value) => map.serialize_entry(metric, value)?,
                None => map.serialize_entry(metric, "undefined for a single value")?,
            }
            let method = match metric {
                Std => "sample standard deviation (n-1)",
                Median | P25 | P75 | P95 => "percentiles by linear interpolation",
                Mean | Min | Max => continue,
            };
            if !methods.contains(&method) {
                methods.push(method);
            }
        }
        if self.rounded {
            methods.push("values rounded to about 16 digits, so subtract a common offset first if later digits matter");
        }
        if !methods.is_empty() {
            map.serialize_entry("method", &methods.join("; "))?;
        }
        map.end()
    }
}

struct Sample {
    values: Vec<f64>,
    min: f64,
    max: f64,
    mean: f64,
    /// A power of two (so that scaling is exact) that keeps sums and squares within range.
    scale: f64,
    /// Positions that already hold the value they would hold if `values` were sorted.
    settled: Vec<usize>,
}

impl Sample {
    fn new(values: Vec<f64>) -> Outcome<Self> {
        if values.is_empty() || !values.iter().all(|value| value.is_finite()) {
            return Err("`data` must hold at least one number, and only finite ones".into());
        }
        let (min, max) = values.iter().fold((f64::MAX, f64::MIN), |(min, max), &x| {
            (min.min(x), max.max(x))
        });
        let scale = match min.abs().max(max.abs()) {
            1e130.. => 2_f64.powi(-600),
            ..1e-130 => 2_f64.powi(600),
            _ => 1.0,
        };
        let count = values.len() as f64;
        let mut mean = sum(values.iter().copied()) / count;
        if !mean.is_finite() {
            mean = sum(values.iter().map(|value| value * scale)) / count / scale;
        }
        Ok(Self {
            values,
            min,
            max,
            mean: mean.clamp(min, max),
            scale,
            settled: Vec::new(),
        })
    }

    /// The corrected two-pass formula, which a large common offset does not disturb.
    fn deviation(&self) -> Outcome<Option<f64>> {
        if self.values.len() < 2 {
            return Ok(None);
        }
        let count = self.values.len() as f64;
        let offsets = self
            .values
            .iter()
            .map(|value| value * self.scale - self.mean * self.scale);
        let squares = sum(offsets.clone().map(|x| x * x)) - sum(offsets).powi(2) / count;
        let deviation = (squares.max(0.0) / (count - 1.0)).sqrt() / self.scale;
        if deviation.is_infinite() {
            return Err("the standard deviation exceeds 1.8e308; scale the data down".into());
        }
        Ok(Some(deviation))
    }

    fn percentile(&mut self, percent: u64) -> f64 {
        let hundredths = (self.values.len() as u64 - 1) * percent;
        let (rank, weight) = (
            (hundredths / 100) as usize,
            (hundredths % 100) as f64 / 100.0,
        );
        let low = self.ranked(rank);
        if weight == 0.0 {
            return low;
        }
        let high = self.ranked(rank + 1);
        match high - low {
            f64::INFINITY => low * (1.0 - weight) + high * weight,
            gap if weight < 0.5 => low + gap * weight,
            gap => high - gap * (1.0 - weight),
        }
    }

    /// Selects only between the settled positions on either side of `rank`.
    fn ranked(&mut self, rank: usize) -> f64 {
        if let Err(slot) = self.settled.binary_search(&rank) {
            let start = self.settled[..slot].last().map_or(0, |before| before + 1);
            let end = self.settled.get(slot).copied().unwrap_or(self.values.len());
            self.values[start..end].select_nth_unstable_by(rank - start, f64::total_cmp);
            self.settled.insert(slot, rank);
        }
        self.values[rank]
    }
}

/// Compensated summation: what each addition rounds away is added up on the side.
fn sum(values: impl Iterator<Item = f64>) -> f64 {
    let (total, lost) = values.fold((0.0, 0.0), |(total, lost), value| {
        let next: f64 = total + value;
        let added = next - total;
        (next, lost + ((total - (next - added)) + (value - added)))
    });
    total + lost
}
