//! One pie for each dataset, with a shared legend.

use std::f32::consts::TAU;

use super::canvas::{Color, Rect};
use super::data::{ChartData, Dataset};
use super::figure::{Figure, INK, PALETTE};
use super::text::{Anchor, Style};

/// With more labels than colours, this many keep a slice and the rest share the grey one.
const KEPT_OF_MANY: usize = 11;
const WHITE: Color = [255; 3];

pub fn draw(figure: &mut Figure, data: &ChartData) {
    let shares: Vec<_> = data.datasets.iter().map(shares).collect();
    let kept = largest(&shares, data.len());
    let others = data.len() - kept.len();
    let mut names: Vec<_> = kept
        .iter()
        .map(|&index| data.label(index).into_owned())
        .collect();
    if others > 0 {
        names.push(format!("{others} others"));
        figure.note(format!("The {others} smallest slices were combined."));
    }
    let slices = |shares: &Vec<f64>| {
        let mut slices: Vec<_> = kept
            .iter()
            .map(|&index| shares.get(index).map_or(0.0, |&s| s as f32))
            .collect();
        slices.extend((others > 0).then_some((1.0 - slices.iter().sum::<f32>()).max(0.0)));
        slices
    };
    let pies: Vec<_> = shares.iter().map(slices).collect();
    // Thin slices have no room for a percentage, and one pie can give it in the legend.
    if let [slices] = &pies[..] {
        for (name, &share) in names.iter_mut().zip(slices) {
            name.push_str(&format!(" ({})", percentage(share)));
        }
    }
    figure.legend(&names);
    let (free, headings) = (figure.free, data.names());
    let cell = |columns: usize| {
        (
            free.width() / columns as f32,
            free.height() / pies.len().div_ceil(columns) as f32,
        )
    };
    let side = |columns| cell(columns).0.min(cell(columns).1) as u32;
    let columns = (1..=pies.len())
        .max_by_key(|&columns| side(columns))
        .unwrap_or(1);
    let (width, height) = cell(columns);
    for (index, slices) in pies.iter().enumerate() {
        let left = free.left + width * (index % columns) as f32;
        let top = free.top + height * (index / columns) as f32;
        let area = Rect::spanning((left, top), (left + width, top + height));
        draw_one(figure, area, slices, headings.get(index));
    }
}

fn shares(dataset: &Dataset) -> Vec<f64> {
    let total: f64 = dataset.numbers().sum();
    dataset
        .values
        .iter()
        .map(|value| value.unwrap_or(0.0) / total)
        .collect()
}

/// The indices that get a slice of their own, in their original order.
fn largest(shares: &[Vec<f64>], count: usize) -> Vec<usize> {
    let mut indices: Vec<_> = (0..count).collect();
    if count > PALETTE.len() {
        let weight = |index: usize| shares.iter().filter_map(|pie| pie.get(index)).sum::<f64>();
        indices.select_nth_unstable_by(KEPT_OF_MANY, |&a, &b| weight(b).total_cmp(&weight(a)));
        indices.truncate(KEPT_OF_MANY);
        indices.sort_unstable();
    }
    indices
}

/// Slices run clockwise from the top.
fn draw_one(figure: &mut Figure, area: Rect, slices: &[f32], heading: Option<&String>) {
    let em = figure.em;
    let below = if heading.is_some() { em * 1.8 } else { 0.0 };
    let radius = ((area.width().min(area.height() - below) - em) / 2.0).max(1.0);
    let center = (area.center().0, area.center().1 - below / 2.0);
    let at = |turn: f32, distance: f32| {
        let (sin, cos) = (turn * TAU).sin_cos();
        (center.0 + distance * sin, center.1 - distance * cos)
    };
    let mut ends = slices.to_vec();
    (1..ends.len()).for_each(|index| ends[index] += ends[index - 1]);
    let last = slices.iter().rposition(|&share| share > 0.0).unwrap_or(0);
    figure.canvas.disc(center, radius, 1.0, |(dx, dy)| {
        let turn = 0.5 - dx.atan2(dy) / TAU;
        PALETTE[ends[..last].partition_point(|&end| end <= turn)]
    });
    for ((&share, &end), color) in slices.iter().zip(&ends).zip(PALETTE) {
        if share > 0.0 && share < 1.0 {
            figure.canvas.line(center, at(end, radius), em / 9.0, WHITE);
        }
        let (text, distance) = (percentage(share), radius * 0.72);
        let width = figure.width_of(&text);
        if (share * TAU * distance).min(radius * 0.55) >= width {
            let is_light = color.iter().map(|&channel| u32::from(channel)).sum::<u32>() > 405;
            let color = if is_light { INK } else { WHITE };
            let style = Style {
                color,
                ..figure.style(Anchor::Middle)
            };
            figure.write(&text, at(end - share / 2.0, distance), width, style);
        }
    }
    if let Some(heading) = heading {
        figure.write(
            heading,
            at(0.5, radius + em * 1.2),
            area.width(),
            figure.style(Anchor::Middle),
        );
    }
}

fn percentage(share: f32) -> String {
    if share > 0.0 && share < 0.0005 {
        "<0.1%".into()
    } else {
        format!("{:.1}%", share * 100.0)
    }
}
