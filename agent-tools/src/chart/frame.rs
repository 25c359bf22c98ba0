//! Lays out and draws the two axes, and maps data to pixels.

use super::axis::Axis;
use super::canvas::{Color, Point, Rect};
use super::data::ChartData;
use super::figure::Figure;
use super::text::{Anchor, Style};

const GRID: Color = [228, 231, 236];
const RULE: Color = [120, 126, 138];
const SLANT: f32 = 40.0;

#[derive(Clone, Copy)]
pub struct Captions<'a> {
    pub x: Option<&'a str>,
    pub y: Option<&'a str>,
}

pub enum Horizontal<'a> {
    /// An equal slot for each label, with value `i` in the middle of slot `i`.
    Categories,
    Numbers(&'a Axis),
}

/// The area between the axes, and the values at its edges.
pub struct Frame {
    area: Rect,
    x: (f64, f64),
    y: (f64, f64),
}

impl Frame {
    pub fn place(&self, x: f64, y: f64) -> Point {
        let share = |value: f64, (low, high): (f64, f64)| ((value - low) / (high - low)) as f32;
        let area = &self.area;
        (
            area.left + share(x, self.x) * area.width(),
            area.bottom - share(y, self.y) * area.height(),
        )
    }
}

/// Draws the legend and the axes.
pub fn draw(
    figure: &mut Figure,
    data: &ChartData,
    captions: Captions,
    horizontal: Horizontal,
    heights: impl Iterator<Item = f64>,
) -> Frame {
    let em = figure.em;
    figure.legend(&data.names());
    write_captions(figure, captions);
    let vertical = Axis::covering(
        heights,
        (figure.free.height() / (em * 4.0)).clamp(2.0, 10.0),
    );
    let mut area = figure.free;
    area.top += em * 0.6;
    area.left += (widest_mark(figure, &vertical) + em * 0.6).min(area.width() / 2.0);
    let x = match horizontal {
        Horizontal::Categories => {
            label_categories(figure, data, &mut area);
            (-0.5, data.len() as f64 - 0.5)
        }
        Horizontal::Numbers(axis) => {
            label_numbers(figure, axis, &mut area);
            axis.ends()
        }
    };
    let frame = Frame {
        area,
        x,
        y: vertical.ends(),
    };
    for mark in 0..=vertical.steps {
        let value = vertical.value(mark);
        let y = frame.place(x.0, value).1;
        let color = if value == 0.0 || mark == 0 {
            RULE
        } else {
            GRID
        };
        figure.canvas.fill(
            Rect {
                top: y,
                bottom: y,
                ..area
            },
            color,
        );
        let at = (area.left - em * 0.5, y);
        figure.write(&vertical.label(mark), at, at.0, figure.style(Anchor::End));
    }
    figure.canvas.fill(
        Rect {
            right: area.left,
            ..area
        },
        RULE,
    );
    frame
}

fn write_captions(figure: &mut Figure, captions: Captions) {
    let (free, em, style) = (figure.free, figure.em, figure.style(Anchor::Middle));
    if let Some(caption) = captions.x {
        figure.write(
            caption,
            (free.center().0, free.bottom - em / 2.0),
            free.width(),
            style,
        );
        figure.free.bottom -= em * 1.6;
    }
    if let Some(caption) = captions.y {
        let at = (free.left + em / 2.0, free.center().1);
        figure.write(
            caption,
            at,
            free.height(),
            Style {
                angle: 90.0,
                ..style
            },
        );
        figure.free.left += em * 1.8;
    }
}

fn widest_mark(figure: &Figure, axis: &Axis) -> f32 {
    (0..=axis.steps)
        .map(|mark| figure.width_of(&axis.label(mark)))
        .fold(0.0, f32::max)
}

/// Takes the room for the labels from `area`.
fn label_numbers(figure: &mut Figure, axis: &Axis, area: &mut Rect) {
    let (em, widest) = (figure.em, widest_mark(figure, axis));
    area.bottom -= em * 1.6;
    area.left = area.left.max(widest / 2.0);
    area.right -= (widest / 2.0).min(area.width() / 4.0);
    let slot = area.width() / axis.steps as f32;
    for mark in (0..=axis.steps).step_by(stride(widest + em, slot)) {
        let x = area.left + slot * mark as f32;
        figure.canvas.fill(
            Rect {
                left: x,
                right: x,
                ..*area
            },
            GRID,
        );
        tick(figure, (x, area.bottom));
        let at = (x, area.bottom + em * 1.1);
        figure.write(&axis.label(mark), at, widest, figure.style(Anchor::Middle));
    }
}

/// Labels lie flat if they fit, slant if they do not, and are thinned out as a last resort.
fn label_categories(figure: &mut Figure, data: &ChartData, area: &mut Rect) {
    let (em, count) = (figure.em, data.len());
    let sample = (0..count).step_by(count.div_ceil(1000)).chain([count - 1]);
    let widest = sample
        .map(|index| figure.width_of(&data.label(index)))
        .fold(0.0, f32::max);
    let (flat_pitch, slanted_pitch) = (widest + em * 0.6, em * 1.6);
    let slot = area.width() / count as f32;
    let flat =
        flat_pitch <= slot || widest <= em * 2.0 || slot < slanted_pitch && widest <= em * 7.0;
    let (sin, cos) = SLANT.to_radians().sin_cos();
    let length = widest
        .min(area.height() * 0.3 / sin)
        .min(area.width() * 0.3 / cos);
    if flat {
        area.bottom -= em * 1.6;
        area.left = area.left.max((widest - slot) / 2.0);
        area.right -= ((widest - slot) / 2.0).max(0.0);
    } else {
        area.bottom -= length * sin + em * 1.2;
        let first = figure.width_of(&data.label(0)).min(length);
        area.left = area.left.max(figure.free.left + first * cos - slot / 2.0);
    }
    let slot = area.width() / count as f32;
    let stride = stride(if flat { flat_pitch } else { slanted_pitch }, slot);
    if stride > 1 && !data.labels.is_empty() {
        figure.note(format!("One label in {stride} is shown."));
    }
    for index in (0..count).step_by(stride) {
        let (x, label) = (area.left + slot * (index as f32 + 0.5), data.label(index));
        tick(figure, (x, area.bottom));
        if flat {
            let at = (x, area.bottom + em * 1.1);
            figure.write(
                &label,
                at,
                slot * stride as f32,
                figure.style(Anchor::Middle),
            );
        } else {
            let style = Style {
                angle: SLANT,
                ..figure.style(Anchor::End)
            };
            figure.write(
                &label,
                (x, area.bottom + em * 0.8),
                length.min(x / cos),
                style,
            );
        }
    }
}

/// How many slots a label needs: 1, 2, 3, 4, 5 or 10 times a power of ten.
fn stride(pitch: f32, slot: f32) -> usize {
    let needed = (pitch / slot.max(1e-6)).ceil().max(1.0) as usize;
    let power = 10_usize.pow(needed.ilog10());
    power
        * Some(needed.div_ceil(power))
            .filter(|&digit| digit <= 5)
            .unwrap_or(10)
}

fn tick(figure: &mut Figure, (x, y): Point) {
    figure
        .canvas
        .fill(Rect::spanning((x, y), (x, y + figure.em * 0.35)), RULE);
}
