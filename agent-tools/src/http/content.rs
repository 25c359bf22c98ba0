//! What kind of body a reply has, and its text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use mime::Mime;

use super::{Reply, clip};

/// How much of a body is examined when the server does not say what it is.
const SAMPLE_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Html,
    Text,
    Pdf,
    Binary,
}

impl Reply {
    pub(crate) fn kind(&self) -> Kind {
        let head = &self.body[..self.body.len().min(SAMPLE_BYTES)];
        let mime = self.mime();
        let essence = mime.as_ref().map_or("", Mime::essence_str);
        let (family, subtype) = essence.split_once('/').unwrap_or_default();
        // The header is still there only if the body could not be decompressed.
        let compressed = matches!(self.header("content-encoding"), Some("zstd" | "compress"));
        let wide = Encoding::for_bom(head).is_some()
            || self
                .charset()
                .is_some_and(|e| e.name().starts_with("UTF-16"));
        let starts_with = |tag: &[u8]| {
            let start = head.trim_ascii_start().get(..tag.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(tag))
        };
        let is_control = |byte: &u8| matches!(byte, 0..=8 | 0x0e..=0x1a | 0x1c..=0x1f);
        match (family, subtype) {
            _ if compressed => Kind::Binary,
            _ if head.starts_with(b"%PDF-") => Kind::Pdf,
            (_, "pdf") if head.windows(5).any(|bytes| bytes == b"%PDF-") => Kind::Pdf,
            // Pages do hold a stray control character; other files labelled as pages are full of them.
            (_, "html" | "xhtml+xml")
                if wide || head.iter().filter(|b| is_control(b)).count() <= head.len() / 50 + 1 =>
            {
                Kind::Html
            }
            ("image", "svg+xml") => Kind::Text,
            ("image" | "audio" | "video" | "font", _) => Kind::Binary,
            ("text", "plain" | "csv") if !head.contains(&0) => Kind::Text,
            _ if !wide && head.iter().any(is_control) => Kind::Binary,
            ("", _) if starts_with(b"<!doctype html") || starts_with(b"<html") => Kind::Html,
            _ => Kind::Text,
        }
    }

    /// The body as text. Its encoding comes from a byte order mark, else the header, else
    /// `in_document`, else the bytes.
    pub(crate) fn text(
        &self,
        in_document: impl FnOnce(&[u8]) -> Option<&'static Encoding>,
    ) -> Cow<'_, str> {
        let is_json = |mime: Mime| mime.essence_str().ends_with("json");
        let encoding = self
            .charset()
            .or_else(|| self.mime().is_some_and(is_json).then_some(UTF_8))
            .or_else(|| in_document(&self.body))
            .unwrap_or_else(|| {
                let end = Encoding::ascii_valid_up_to(&self.body) + SAMPLE_BYTES;
                let sample = &self.body[..end.min(self.body.len())];
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(
                    sample,
                    sample.len() == self.body.len() && self.cut.is_none(),
                );
                detector.guess(None, Utf8Detection::Allow)
            });
        encoding.decode(&self.body).0
    }

    /// The type and size, as in `application/zip, 2048 bytes`.
    pub(crate) fn describe(&self) -> String {
        let mime = self.mime();
        let essence = mime.as_ref().map_or("unknown type", Mime::essence_str);
        let bound = if self.cut.is_some() { "at least " } else { "" };
        format!("{}, {bound}{} bytes", clip(essence, 100), self.body.len())
    }

    fn mime(&self) -> Option<Mime> {
        let value = self.header("content-type")?;
        // The parser takes no space before a semicolon and no empty parameter; servers send both.
        let parts = value.split(';').map(str::trim).filter(|p| !p.is_empty());
        parts.collect::<Vec<_>>().join(";").parse().ok()
    }

    fn charset(&self) -> Option<&'static Encoding> {
        let mime = self.mime()?;
        Encoding::for_label_no_replacement(mime.get_param(mime::CHARSET)?.as_str().as_bytes())
    }
}
