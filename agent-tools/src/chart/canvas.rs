//! An RGB image with the few anti-aliased shapes that charts need. Everything is clipped.

use std::ops::Range;

pub type Color = [u8; 3];
pub type Point = (f32, f32);

#[derive(Clone, Copy)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    pub fn spanning((x0, y0): Point, (x1, y1): Point) -> Self {
        Self {
            left: x0.min(x1),
            top: y0.min(y1),
            right: x0.max(x1),
            bottom: y0.max(y1),
        }
    }

    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    pub fn height(&self) -> f32 {
        self.bottom - self.top
    }

    pub fn center(&self) -> Point {
        (
            (self.left + self.right) / 2.0,
            (self.top + self.bottom) / 2.0,
        )
    }
}

pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pixels: Vec<Color>,
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Self {
        Self {
            width,
            height,
            pixels: vec![[255; 3]; width * height],
        }
    }

    pub fn blend(&mut self, x: usize, y: usize, color: Color, coverage: f32) {
        if x >= self.width || y >= self.height || coverage <= 0.0 {
            return;
        }
        let weight = (coverage.min(1.0) * 256.0) as i32;
        for (old, new) in self.pixels[y * self.width + x].iter_mut().zip(color) {
            *old = (i32::from(*old) + (i32::from(new) - i32::from(*old)) * weight / 256) as u8;
        }
    }

    /// Fills whole pixels, at least one each way, so that edges are crisp and nothing vanishes.
    pub fn fill(&mut self, rect: Rect, color: Color) {
        let snap = |from: f32, to: f32, limit| {
            span(from.round(), to.round().max(from.round() + 1.0), limit)
        };
        let columns = snap(rect.left, rect.right, self.width);
        for y in snap(rect.top, rect.bottom, self.height) {
            self.pixels[y * self.width..][columns.clone()].fill(color);
        }
    }

    /// A disc whose colour depends on the offset from its centre.
    pub fn disc(
        &mut self,
        (cx, cy): Point,
        radius: f32,
        opacity: f32,
        paint: impl Fn(Point) -> Color,
    ) {
        let reach = radius + 0.5;
        for y in span(cy - reach, cy + reach, self.height) {
            for x in span(cx - reach, cx + reach, self.width) {
                let (dx, dy) = (x as f32 + 0.5 - cx, y as f32 + 0.5 - cy);
                let coverage = (reach - (dx * dx + dy * dy).sqrt()).min(1.0);
                if coverage > 0.0 {
                    self.blend(x, y, paint((dx, dy)), coverage * opacity);
                }
            }
        }
    }

    /// A straight stroke with round ends.
    pub fn line(&mut self, (x0, y0): Point, (x1, y1): Point, thickness: f32, color: Color) {
        let reach = thickness / 2.0 + 0.5;
        let (dx, dy) = (x1 - x0, y1 - y0);
        let inverse_square = 1.0 / (dx * dx + dy * dy).max(1e-6);
        for y in span(y0.min(y1) - reach, y0.max(y1) + reach, self.height) {
            let py = y as f32 + 0.5 - y0;
            // Only the part of the stroke within reach of this row can touch it.
            let x_at = |offset: f32| x0 + dx * ((py + offset) / dy).clamp(0.0, 1.0);
            let (a, b) = if dy.abs() < 1e-3 {
                (x0, x1)
            } else {
                (x_at(-reach), x_at(reach))
            };
            for x in span(a.min(b) - reach, a.max(b) + reach, self.width) {
                let px = x as f32 + 0.5 - x0;
                let along = ((px * dx + py * dy) * inverse_square).clamp(0.0, 1.0);
                let (ex, ey) = (px - along * dx, py - along * dy);
                self.blend(x, y, color, reach - (ex * ex + ey * ey).sqrt());
            }
        }
    }

    pub fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        // Flat colours repeat exactly, so a quick search for matches beats filtering.
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}

/// The pixels that the interval touches, below `limit`.
fn span(from: f32, to: f32, limit: usize) -> Range<usize> {
    let end = (to.ceil() as usize).min(limit);
    (from as usize).min(end)..end
}
