//! Bar, line and scatter charts.

use super::axis::Axis;
use super::canvas::{Point, Rect};
use super::data::{ChartData, Label};
use super::figure::{Figure, PALETTE};
use super::frame::{self, Captions, Horizontal};

pub fn bars(figure: &mut Figure, data: &ChartData, captions: Captions) {
    let heights = data.numbers().chain([0.0]);
    let frame = frame::draw(figure, data, captions, Horizontal::Categories, heights);
    let rows: Vec<_> = data
        .datasets
        .iter()
        .map(|dataset| &dataset.values[..])
        .collect();
    draw_bars(figure, &rows, 0.8, |slot, value| {
        frame.place(slot - 0.5, value)
    });
}

/// Groups of bars, each filling `share` of a slot. Slot `i` runs from `i` to `i + 1`.
pub fn draw_bars(
    figure: &mut Figure,
    datasets: &[&[Option<f64>]],
    share: f64,
    place: impl Fn(f64, f64) -> Point,
) {
    let slot = place(1.0, 0.0).0 - place(0.0, 0.0).0;
    // Gaps of under a pixel would show as irregular stripes.
    let share = if slot < 4.0 { 1.0 } else { share };
    let width = share / datasets.len() as f64;
    let mut bars = Vec::new();
    for (series, values) in datasets.iter().enumerate() {
        let mut previous: Option<Rect> = None;
        for (index, value) in values.iter().enumerate() {
            let Some(value) = value.filter(|&value| value != 0.0) else {
                continue;
            };
            let left = index as f64 + (1.0 - share) / 2.0 + width * series as f64;
            let bar = Rect::spanning(place(left, 0.0), place(left + width, value));
            match &mut previous {
                // Bars in one column of pixels become one that keeps both extremes.
                Some(last) if last.left.round() == bar.left.round() => {
                    let (top, bottom) = (last.top.min(bar.top), last.bottom.max(bar.bottom));
                    *last = Rect { top, bottom, ..bar };
                }
                _ => bars.extend(previous.replace(bar).map(|bar| (bar, PALETTE[series]))),
            }
        }
        bars.extend(previous.map(|bar| (bar, PALETTE[series])));
    }
    if slot < datasets.len() as f32 {
        figure
            .note("There are more bars than pixels, so they overlap; a line chart may be clearer.");
    }
    // Where bars overlap, the shorter one stays visible.
    bars.sort_by(|(a, _), (b, _)| b.height().total_cmp(&a.height()));
    for (bar, color) in bars {
        figure.canvas.fill(bar, color);
    }
}

pub fn lines(figure: &mut Figure, data: &ChartData, captions: Captions) {
    // Strings such as "007" are names; and a line over unordered numbers would double back.
    let all_numbers = data
        .labels
        .iter()
        .all(|label| matches!(label, Label::Number(_)));
    let xs = all_numbers
        .then(|| positions(data))
        .flatten()
        .filter(|xs| xs.is_sorted());
    let place = point_frame(figure, data, captions, xs);
    let roomy = data.len() as f32 * figure.em <= figure.free.width();
    let thickness = (figure.em / if roomy { 6.0 } else { 10.0 }).max(1.0);
    for (dataset, color) in data.datasets.iter().zip(PALETTE) {
        let (mut start, mut upright) = (0, Vec::new());
        for run in dataset.values.split(Option::is_none) {
            let points = run
                .iter()
                .flatten()
                .zip(start..)
                .map(|(&y, index)| place(index, y));
            let points = thin(points);
            start += run.len() + 1;
            if let [first, .., last] = points[..]
                && !roomy
                && first.0 as i32 == last.0 as i32
            {
                let span = |(top, bottom): Point, &(_, y): &Point| (top.min(y), bottom.max(y));
                upright.push((first.0 as i32, points.iter().fold((first.1, first.1), span)));
                continue;
            }
            for pair in points.windows(2) {
                figure.canvas.line(pair[0], pair[1], thickness, color);
            }
            if roomy || points.len() == 1 {
                for &point in &points {
                    figure.canvas.disc(point, thickness * 1.6, 1.0, |_| color);
                }
            }
        }
        for (column, (top, bottom)) in merged(upright) {
            let x = column as f32 + 0.5;
            figure.canvas.line((x, top), (x, bottom), thickness, color);
        }
    }
}

/// A column of pixels, and the top and bottom of a stroke in it.
type Upright = (i32, (f32, f32));

/// Joins strokes that overlap, so that a line with many gaps costs no more than the image's area.
fn merged(mut strokes: Vec<Upright>) -> Vec<Upright> {
    strokes
        .sort_unstable_by(|(a, (a_top, _)), (b, (b_top, _))| a.cmp(b).then(a_top.total_cmp(b_top)));
    strokes.dedup_by(|(column, (top, bottom)), (kept_column, (_, kept_bottom))| {
        let overlaps = column == kept_column && *top <= *kept_bottom;
        if overlaps {
            *kept_bottom = kept_bottom.max(*bottom);
        }
        overlaps
    });
    strokes
}

pub fn scatter(figure: &mut Figure, data: &ChartData, captions: Captions) {
    let xs = positions(data);
    if xs.is_none() {
        figure.note("The labels are not all numbers, so the points are evenly spaced.");
    }
    let place = point_frame(figure, data, captions, xs);
    let radius = (figure.em * (1.2 / (data.len() as f32).powf(0.25)).clamp(0.12, 0.36)).max(1.6);
    let (width, height) = (figure.canvas.width, figure.canvas.height);
    // A dot on top of one of its own colour adds little, so work is bounded by the image's area.
    let mut topmost = vec![u8::MAX; width * height];
    let cell = (radius / 2.0).max(1.0);
    // Taking turns keeps the last dataset from burying the others.
    for index in 0..data.len() {
        for (series, dataset) in data.datasets.iter().enumerate() {
            let Some(&Some(value)) = dataset.values.get(index) else {
                continue;
            };
            let (x, y) = place(index, value);
            let top = topmost.get_mut((y / cell) as usize * width + (x / cell) as usize);
            if top.is_some_and(|top| std::mem::replace(top, series as u8) != series as u8) {
                figure.canvas.disc((x, y), radius, 0.8, |_| PALETTE[series]);
            }
        }
    }
}

/// The labels as x values, if they all are numbers.
fn positions(data: &ChartData) -> Option<Vec<f64>> {
    if data.labels.is_empty() {
        return Some((1..=data.len()).map(|position| position as f64).collect());
    }
    data.labels.iter().map(Label::number).collect()
}

/// Draws the axes, and returns the map from a value and its index to pixels.
fn point_frame(
    figure: &mut Figure,
    data: &ChartData,
    captions: Captions,
    xs: Option<Vec<f64>>,
) -> impl Fn(usize, f64) -> Point + use<> {
    let axis = xs
        .as_ref()
        .map(|xs| Axis::covering(xs.iter().copied(), 12.0));
    let horizontal = axis
        .as_ref()
        .map_or(Horizontal::Categories, Horizontal::Numbers);
    let frame = frame::draw(figure, data, captions, horizontal, data.numbers());
    move |index, y| frame.place(xs.as_ref().map_or(index as f64, |xs| xs[index]), y)
}

/// Keeps the first, highest, lowest and last point of each column of pixels: the same picture.
fn thin(points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut points = points.peekable();
    let mut kept = Vec::new();
    while let Some(first) = points.next() {
        let (mut high, mut low, mut last) = (first, first, first);
        while let Some(point) = points.next_if(|point| point.0 as i32 == first.0 as i32) {
            high = if point.1 < high.1 { point } else { high };
            low = if point.1 > low.1 { point } else { low };
            last = point;
        }
        kept.extend(if high.0 < low.0 {
            [first, high, low, last]
        } else {
            [first, low, high, last]
        });
    }
    kept.dedup();
    kept
}
