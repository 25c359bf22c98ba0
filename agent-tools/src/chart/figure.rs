//! The page that a chart is drawn on: title, legend, the room that is left, and remarks.

use super::canvas::{Canvas, Color, Point, Rect};
use super::text::{Anchor, Style, Typeface};

pub const INK: Color = [40, 44, 52];

/// Neighbours differ in lightness as well as hue.
#[rustfmt::skip]
pub const PALETTE: [Color; 20] = [
    [38, 110, 190], [240, 140, 30], [30, 150, 110], [205, 55, 65], [135, 95, 195],
    [140, 95, 60], [230, 120, 185], [165, 175, 35], [50, 190, 215], [25, 50, 105],
    [245, 205, 70], [125, 130, 140], [150, 190, 240], [120, 20, 55], [140, 215, 150],
    [75, 35, 125], [250, 175, 150], [20, 85, 50], [205, 180, 235], [200, 185, 150],
];

pub struct Figure {
    pub canvas: Canvas,
    /// The part that has not been given to anything yet.
    pub free: Rect,
    /// The size of ordinary text, and the unit of all spacing.
    pub em: f32,
    typeface: Typeface,
    notes: Vec<String>,
}

impl Figure {
    pub fn new(width: u32, height: u32) -> Result<Self, ab_glyph::InvalidFont> {
        let size = (width as f32, height as f32);
        let em = ((size.0 / 800.0).min(size.1 / 600.0).powf(0.7) * 13.0)
            .round()
            .max(7.0);
        Ok(Self {
            canvas: Canvas::new(width as usize, height as usize),
            free: Rect::spanning((em, em), (size.0 - em, size.1 - em)),
            em,
            typeface: Typeface::new()?,
            notes: Vec::new(),
        })
    }

    pub fn style(&self, anchor: Anchor) -> Style {
        Style {
            size: self.em,
            color: INK,
            anchor,
            angle: 0.0,
        }
    }

    pub fn width_of(&self, text: &str) -> f32 {
        self.typeface.width(text, self.em)
    }

    /// Draws `text`, shortened if it is wider than `room`.
    pub fn write(&mut self, text: &str, at: Point, room: f32, style: Style) {
        if self.typeface.width(text, style.size) <= room + 0.5 {
            return self.typeface.draw(&mut self.canvas, text, at, style);
        }
        let short = self.typeface.shorten(text, style.size, room);
        self.typeface.draw(&mut self.canvas, &short, at, style);
        self.note("Long text was shortened.");
    }

    pub fn title(&mut self, title: &str) {
        let room = self.free.width();
        let size = self.em * (room / self.width_of(title)).clamp(1.0, 1.4);
        let style = Style {
            size,
            ..self.style(Anchor::Middle)
        };
        self.write(
            title,
            (self.free.center().0, self.free.top + size / 2.0),
            room,
            style,
        );
        self.free.top += size + self.em * 0.8;
    }

    /// Centred rows of swatches at the top, in the order of the palette.
    pub fn legend(&mut self, names: &[String]) {
        let (em, room) = (self.em, self.free.width());
        let (padding, line) = (em * 2.6, em * 1.5);
        let most_rows = (self.free.height() * 0.3 / line).max(1.0) as usize;
        let mut widths: Vec<_> = names
            .iter()
            .map(|name| self.width_of(name) + padding)
            .collect();
        let mut rows = Vec::new();
        // Names are cut more and more until the rows fit.
        for columns in 1..=(room / (em * 6.0)).max(1.0) as usize {
            widths
                .iter_mut()
                .for_each(|width| *width = width.min(room / columns as f32 - 0.1));
            rows = wrap(&widths, room);
            if rows.len() <= most_rows {
                break;
            }
        }
        if rows.len() > most_rows {
            self.note("Part of the legend did not fit; a larger image would show it.");
        }
        for row in rows.into_iter().take(most_rows) {
            let used: f32 = row.iter().map(|&index| widths[index]).sum();
            let (mut x, y) = (self.free.left + (room - used + em) / 2.0, self.free.top);
            for index in row {
                let swatch = Rect::spanning((x, y), (x + em, y + em));
                self.canvas.fill(swatch, PALETTE[index]);
                let at = (x + em * 1.4, y + em / 2.0);
                self.write(
                    &names[index],
                    at,
                    widths[index] - padding,
                    self.style(Anchor::Start),
                );
                x += widths[index];
            }
            self.free.top += line;
        }
    }

    /// Adds a sentence to the caption, once.
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The remarks so far, each after a space.
    pub fn notes(&self) -> String {
        let script = self.typeface.fell_short.then_some(
            "Some characters are not drawn correctly: the font covers Latin, Greek and Cyrillic \
             text, so write the labels in one of those.",
        );
        self.notes
            .iter()
            .map(String::as_str)
            .chain(script)
            .flat_map(|note| [" ", note])
            .collect()
    }
}

/// The indices of `widths`, in rows no wider than `room`.
fn wrap(widths: &[f32], room: f32) -> Vec<Vec<usize>> {
    let mut rows: Vec<Vec<usize>> = Vec::new();
    let mut used = 0.0;
    for (index, width) in widths.iter().enumerate() {
        used += width;
        match rows.last_mut() {
            Some(row) if used <= room => row.push(index),
            _ => {
                rows.push(vec![index]);
                used = *width;
            }
        }
    }
    rows
}
