//! Measures and draws one line of text. Characters go straight to glyphs: there is no markup.

use ab_glyph::{
    Font, FontRef, GlyphId, InvalidFont, OutlineCurve, OutlinedGlyph, PxScaleFactor, point,
};

use super::canvas::{Canvas, Color, Point};

/// More than fits across any chart; bounds the work on one label.
const MAX_CHARACTERS: usize = 400;
/// From the middle of a line down to its baseline, in ems.
const BASELINE: f32 = 0.36;

/// Which point of the text is at the given position.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy)]
pub struct Style {
    /// Pixels to the em.
    pub size: f32,
    pub color: Color,
    pub anchor: Anchor,
    /// Anticlockwise, in degrees.
    pub angle: f32,
}

pub struct Typeface {
    font: FontRef<'static>,
    units_per_em: f32,
    /// Whether any text drawn so far could not be shown faithfully.
    pub fell_short: bool,
}

impl Typeface {
    pub fn new() -> Result<Self, InvalidFont> {
        let font = FontRef::try_from_slice(dejavu::sans::regular())?;
        Ok(Self {
            units_per_em: font.units_per_em().ok_or(InvalidFont)?,
            font,
            fell_short: false,
        })
    }

    pub fn width(&self, text: &str, size: f32) -> f32 {
        text.chars()
            .take(MAX_CHARACTERS)
            .map(|c| self.advance(c, size))
            .sum()
    }

    /// `text` cut to `width` in the middle, since similar labels often differ only at the end.
    pub fn shorten(&self, text: &str, size: f32, width: f32) -> String {
        let fitting = |characters: &mut dyn Iterator<Item = char>, share: f32| {
            let mut room = (width - self.advance('…', size)) * share;
            let fits = |c: &char| {
                room -= self.advance(*c, size);
                room >= 0.0
            };
            characters
                .take(MAX_CHARACTERS / 2 - 1)
                .take_while(fits)
                .collect::<Vec<_>>()
        };
        let (head, tail) = (
            fitting(&mut text.chars(), 0.6),
            fitting(&mut text.chars().rev(), 0.4),
        );
        head.iter().chain(&['…']).chain(tail.iter().rev()).collect()
    }

    pub fn draw(&mut self, canvas: &mut Canvas, text: &str, at: Point, style: Style) {
        let mut pen = match style.anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => -self.width(text, style.size) / 2.0,
            Anchor::End => -self.width(text, style.size),
        };
        let (sin, cos) = style.angle.to_radians().sin_cos();
        let drop = BASELINE * style.size;
        // A baseline on a pixel boundary keeps small text sharp.
        let origin = ((at.0 + drop * sin).round(), (at.1 + drop * cos).round());
        for character in text.chars().take(MAX_CHARACTERS) {
            let id = self.glyph(character);
            let right_to_left = ('\u{590}'..='\u{8ff}').contains(&character);
            self.fell_short |= id.0 == 0 || right_to_left;
            let position = point(origin.0 + pen * cos, origin.1 - pen * sin);
            if let Some(glyph) = self.outline(id, position, style) {
                let corner = glyph.px_bounds().min;
                glyph.draw(|x, y, coverage| {
                    let (x, y) = (corner.x + x as f32, corner.y + y as f32);
                    if x >= 0.0 && y >= 0.0 {
                        canvas.blend(x as usize, y as usize, style.color, coverage);
                    }
                });
            }
            pen += self.advance(character, style.size);
        }
    }

    fn outline(
        &self,
        id: GlyphId,
        position: ab_glyph::Point,
        style: Style,
    ) -> Option<OutlinedGlyph> {
        let mut outline = self.font.outline(id)?;
        let (sin, cos) = style.angle.to_radians().sin_cos();
        // Font units grow upwards, and ab_glyph keeps the top edge in `min`.
        let (mut min, mut max) = (point(f32::MAX, f32::MIN), point(f32::MIN, f32::MAX));
        let mut turn = |p: &mut ab_glyph::Point| {
            *p = point(p.x * cos - p.y * sin, p.x * sin + p.y * cos);
            min = point(min.x.min(p.x - 1.0), min.y.max(p.y + 1.0));
            max = point(max.x.max(p.x + 1.0), max.y.min(p.y - 1.0));
        };
        for curve in &mut outline.curves {
            match curve {
                OutlineCurve::Line(a, b) => [a, b].into_iter().for_each(&mut turn),
                OutlineCurve::Quad(a, b, c) => [a, b, c].into_iter().for_each(&mut turn),
                OutlineCurve::Cubic(a, b, c, d) => [a, b, c, d].into_iter().for_each(&mut turn),
            }
        }
        outline.bounds = ab_glyph::Rect { min, max };
        let factor = style.size / self.units_per_em;
        let scale = PxScaleFactor {
            horizontal: factor,
            vertical: factor,
        };
        let glyph = id.with_scale_and_position(style.size, position);
        (!outline.curves.is_empty()).then(|| OutlinedGlyph::new(glyph, outline, scale))
    }

    fn glyph(&self, character: char) -> GlyphId {
        self.font.glyph_id(if character.is_control() {
            ' '
        } else {
            character
        })
    }

    fn advance(&self, character: char, size: f32) -> f32 {
        self.font.h_advance_unscaled(self.glyph(character)) * size / self.units_per_em
    }
}
