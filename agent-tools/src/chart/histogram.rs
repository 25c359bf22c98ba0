//! Counts samples into equal bins with round edges, shared by all datasets.

use super::axis::Axis;
use super::data::{ChartData, Dataset, Label};
use super::figure::Figure;
use super::frame::{self, Captions, Horizontal};
use super::plot;

pub fn draw(figure: &mut Figure, data: &ChartData, captions: Captions) {
    if is_counted(data) {
        figure.note("The labels are ranges, so the values were drawn as their counts.");
        return plot::bars(figure, data, captions);
    }
    let wanted =
        (2.5 * (data.len() as f32).cbrt()).clamp(5.0, 80.0 / data.datasets.len().min(8) as f32);
    let mut bins = Axis::covering(data.numbers(), wanted);
    // With whole numbers, a closed last bin would hold one value more than the others.
    if data.numbers().any(|value| value >= bins.value(bins.steps)) {
        bins.steps += 1;
    }
    let edges: Vec<_> = (0..=bins.steps).map(|mark| bins.value(mark)).collect();
    let counts: Vec<_> = data
        .datasets
        .iter()
        .map(|dataset| count(dataset, &edges))
        .collect();
    let (first, last) = (bins.label(0), bins.label(bins.steps));
    figure.note(format!(
        "{} equal bins from {first} to {last}, each including its lower edge.",
        bins.steps
    ));
    if !data.labels.is_empty() {
        figure.note("The labels were not used; for values that are counts, use a bar chart.");
    }
    let captions = Captions {
        y: captions.y.or(Some("Count")),
        ..captions
    };
    let heights = counts.iter().flatten().flatten().copied().chain([0.0]);
    let frame = frame::draw(figure, data, captions, Horizontal::Numbers(&bins), heights);
    let rows: Vec<_> = counts.iter().map(Vec::as_slice).collect();
    let width = edges[1] - edges[0];
    plot::draw_bars(figure, &rows, 0.92, |slot, count| {
        frame.place(edges[0] + slot * width, count)
    });
}

fn count(dataset: &Dataset, edges: &[f64]) -> Vec<Option<f64>> {
    let inner = &edges[1..edges.len() - 1];
    let mut counts = vec![0.0; edges.len() - 1];
    for value in dataset.numbers() {
        counts[inner.partition_point(|&edge| edge <= value)] += 1.0;
    }
    counts.into_iter().map(Some).collect()
}

/// Whether there is one value for each label, and the labels are ranges.
fn is_counted(data: &ChartData) -> bool {
    let labels = data.labels.len();
    // The outer two are often open, as in "<10" and "60+".
    data.labels.iter().filter(|label| is_range(label)).count() >= labels.saturating_sub(2).max(1)
        && data
            .datasets
            .iter()
            .all(|dataset| dataset.values.len() == labels)
}

/// True of "10-20", "$5k – $10k", "-5 to 0" and "[0, 5)", but not of the dates "2024-01(-31)"
/// and "Jan 5, 2024".
fn is_range(label: &Label) -> bool {
    let Label::Text(text) = label else {
        return false;
    };
    let pieces = text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    let numbers: Vec<_> = pieces
        .filter(|piece| piece.contains(|c: char| c.is_ascii_digit()))
        .collect();
    let [low, high] = numbers[..] else {
        return false;
    };
    let is_month = low.len() == 4 && high.len() == 2;
    let is_interval = text.starts_with(['[', '(']) && text.contains(", ");
    let is_joined = ["-", "–", "—", " to "]
        .iter()
        .any(|joint| text.contains(joint));
    !is_month && (is_interval || is_joined)
}
