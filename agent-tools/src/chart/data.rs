//! What a chart is drawn from, and the checks made before any drawing.

use std::borrow::Cow;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};
use serde_json::Number;

use super::figure::PALETTE;

const MAX_VALUES: usize = 2_000_000;
/// Leaves room to add and subtract values without overflow.
const MAX_MAGNITUDE: f64 = 1e300;

/// The kind of chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(
    missing_docs,
    reason = "a doc comment on each variant would lengthen the schema"
)]
pub enum ChartType {
    Bar,
    Line,
    Pie,
    Scatter,
    Histogram,
}

/// The labels and values of a chart.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ChartData {
    /// One for each value: categories, slice names, or the x values of a scatter chart.
    /// 1, 2, 3... when absent. A histogram needs none.
    #[serde(default)]
    pub labels: Vec<Label>,
    /// The series, each in its own colour (or its own pie).
    pub datasets: Vec<Dataset>,
}

/// One series of values.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Dataset {
    /// Its name in the legend.
    #[serde(default)]
    pub label: String,
    /// The numbers; null is a missing value.
    pub values: Vec<Option<f64>>,
}

/// A name or a position on the horizontal axis.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged)]
#[expect(
    missing_docs,
    reason = "a doc comment on each variant would lengthen the schema"
)]
pub enum Label {
    Text(String),
    Number(f64),
}

// Written out because a derived untagged enum builds an error for every numeric label.
impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Label;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string or a number")
            }
            fn visit_str<E>(self, text: &str) -> Result<Label, E> {
                Ok(Label::Text(text.into()))
            }
            fn visit_f64<E>(self, number: f64) -> Result<Label, E> {
                Ok(Label::Number(number))
            }
            fn visit_i64<E>(self, number: i64) -> Result<Label, E> {
                Ok(Label::Number(number as f64))
            }
            fn visit_u64<E>(self, number: u64) -> Result<Label, E> {
                Ok(Label::Number(number as f64))
            }
            // With serde_json's `arbitrary_precision`, a fraction arrives in this form.
            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Label, A::Error> {
                let number = Number::deserialize(de::value::MapAccessDeserializer::new(map))?;
                Ok(Label::Number(number.as_f64().unwrap_or(f64::INFINITY)))
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}

impl Label {
    pub(super) fn number(&self) -> Option<f64> {
        let number = match self {
            Self::Text(text) => text.trim().parse().ok()?,
            Self::Number(number) => *number,
        };
        drawable(number).then_some(number)
    }
}

impl Dataset {
    pub(super) fn numbers(&self) -> impl Iterator<Item = f64> {
        self.values.iter().flatten().copied()
    }
}

impl ChartData {
    /// The number of positions on the horizontal axis.
    pub(super) fn len(&self) -> usize {
        self.datasets
            .iter()
            .map(|dataset| dataset.values.len())
            .max()
            .unwrap_or(0)
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = f64> {
        self.datasets.iter().flat_map(Dataset::numbers)
    }

    pub(super) fn label(&self, index: usize) -> Cow<'_, str> {
        match self.labels.get(index) {
            Some(Label::Text(text)) => text.into(),
            Some(Label::Number(number)) => number.to_string().into(),
            None => (index + 1).to_string().into(),
        }
    }

    /// What the legend calls each dataset; nothing for a single one without a name.
    pub(super) fn names(&self) -> Vec<String> {
        let name = |(index, dataset): (usize, &Dataset)| match dataset.label.trim() {
            "" => (self.datasets.len() > 1).then(|| format!("Dataset {}", index + 1)),
            label => Some(label.into()),
        };
        self.datasets.iter().enumerate().filter_map(name).collect()
    }

    pub(super) fn check(&self, chart_type: ChartType) -> Result<(), String> {
        if self.datasets.len() > PALETTE.len() {
            let most = PALETTE.len();
            return Err(format!(
                "a chart holds at most {most} datasets; draw several charts"
            ));
        }
        if self
            .datasets
            .iter()
            .map(|dataset| dataset.values.len())
            .sum::<usize>()
            > MAX_VALUES
        {
            return Err(format!(
                "a chart holds at most {MAX_VALUES} values; aggregate them first"
            ));
        }
        if self.numbers().next().is_none() {
            return Err("there is nothing to draw; give a dataset with at least one value".into());
        }
        for (index, dataset) in self.datasets.iter().enumerate() {
            self.check_dataset(dataset, chart_type)
                .map_err(|problem| format!("data.datasets[{index}] {problem}"))?;
        }
        Ok(())
    }

    fn check_dataset(&self, dataset: &Dataset, chart_type: ChartType) -> Result<(), String> {
        let (values, labels) = (dataset.values.len(), self.labels.len());
        if chart_type != ChartType::Histogram && labels != 0 && values != labels {
            return Err(format!(
                "has {values} values for {labels} labels; give one value for each label, with \
                 null for a missing one"
            ));
        }
        if !dataset.numbers().all(drawable) {
            return Err(format!(
                "has a value beyond ±{MAX_MAGNITUDE:e}; scale the values down"
            ));
        }
        if chart_type == ChartType::Pie {
            if dataset.numbers().any(|value| value < 0.0) {
                return Err(
                    "has a negative value, which a pie cannot show; use a bar chart".into(),
                );
            }
            if dataset.numbers().all(|value| value == 0.0) {
                return Err("sums to 0; a pie needs at least one positive value".into());
            }
        }
        Ok(())
    }
}

fn drawable(number: f64) -> bool {
    number.abs() <= MAX_MAGNITUDE
}
