//! Images and documents. They are checked when made, because one that the API rejects would stay
//! in the history and fail every later request.

use base64::{Engine, engine::general_purpose::STANDARD};
use imagesize::ImageType;
use serde::Serialize;
use std::{borrow::Cow, fmt, sync::Arc};

/// The API's 10 MB, which it counts after base64.
const MAX_IMAGE_BYTES: usize = 7_500_000;
const MAX_IMAGE_SIDE: usize = 8000;
const MAX_PDF_BYTES: usize = 24_000_000;

/// Why some bytes cannot be an [`Image`] or a [`Document`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContentError(String);

impl fmt::Display for ContentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ContentError {}

#[derive(Serialize)]
pub(super) struct Source<'a> {
    r#type: &'static str,
    media_type: &'static str,
    data: Cow<'a, str>,
}

impl<'a> Source<'a> {
    fn base64(media_type: &'static str, bytes: &[u8]) -> Self {
        Self {
            r#type: "base64",
            media_type,
            data: STANDARD.encode(bytes).into(),
        }
    }

    fn text(text: &'a str) -> Self {
        Self {
            r#type: "text",
            media_type: "text/plain",
            data: text.into(),
        }
    }
}

fn at_most(kind: &str, bytes: &[u8], limit: usize) -> Result<(), ContentError> {
    match bytes.len() {
        size if size > limit => Err(ContentError(format!(
            "the {kind} is {size} bytes; the limit is {limit}"
        ))),
        _ => Ok(()),
    }
}

/// A picture that Claude can see.
#[derive(Clone, PartialEq, Eq)]
pub struct Image(Arc<ImageFile>);

#[derive(PartialEq, Eq)]
struct ImageFile {
    media_type: &'static str,
    bytes: Vec<u8>,
}

impl Image {
    /// Takes the bytes of an image file, and reads its type from them.
    ///
    /// # Errors
    ///
    /// Unless its header is that of a PNG, JPEG, GIF or WebP of at most 8,000 pixels a side, and
    /// it has at most 7.5 MB.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Result<Self, ContentError> {
        let bytes = bytes.into();
        at_most("image", &bytes, MAX_IMAGE_BYTES)?;
        let unreadable = || ContentError("the data is not a PNG, JPEG, GIF or WebP image".into());
        let media_type = match imagesize::image_type(&bytes) {
            Ok(ImageType::Png) => "image/png",
            Ok(ImageType::Jpeg) => "image/jpeg",
            Ok(ImageType::Gif) => "image/gif",
            Ok(ImageType::Webp) => "image/webp",
            _ => return Err(unreadable()),
        };
        let size = imagesize::blob_size(&bytes).map_err(|_| unreadable())?;
        let sides = 1..=MAX_IMAGE_SIDE;
        if !sides.contains(&size.width) || !sides.contains(&size.height) {
            return Err(ContentError(format!(
                "the image is {} by {} pixels; each side must be from 1 to {MAX_IMAGE_SIDE}",
                size.width, size.height
            )));
        }
        Ok(Self(Arc::new(ImageFile { media_type, bytes })))
    }

    /// The media type, such as `image/png`.
    pub fn media_type(&self) -> &'static str {
        self.0.media_type
    }

    /// The bytes of the file.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    pub(super) fn source(&self) -> Source<'_> {
        Source::base64(self.media_type(), self.bytes())
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Image({}, {} bytes)",
            self.media_type(),
            self.bytes().len()
        )
    }
}

/// A PDF or a text document that Claude can read.
#[derive(Clone, PartialEq, Eq)]
pub struct Document(Box<Body>);

#[derive(Clone, PartialEq, Eq)]
enum Body {
    Pdf(Vec<u8>),
    Text(String),
}

impl Document {
    /// Takes the bytes of a PDF file.
    ///
    /// # Errors
    ///
    /// Unless it starts as a PDF does and has at most 24 MB.
    pub fn pdf(bytes: impl Into<Vec<u8>>) -> Result<Self, ContentError> {
        let bytes = bytes.into();
        at_most("PDF", &bytes, MAX_PDF_BYTES)?;
        // Readers accept the header anywhere in the first kilobyte.
        if !bytes.windows(5).take(1024).any(|start| start == b"%PDF-") {
            return Err(ContentError("the data is not a PDF".into()));
        }
        Ok(Self(Body::Pdf(bytes).into()))
    }

    /// A plain-text document.
    pub fn text(text: impl Into<String>) -> Self {
        Self(Body::Text(text.into()).into())
    }

    /// `application/pdf` or `text/plain`.
    pub fn media_type(&self) -> &'static str {
        match *self.0 {
            Body::Pdf(_) => "application/pdf",
            Body::Text(_) => "text/plain",
        }
    }

    /// The bytes of the PDF, or the text as UTF-8.
    pub fn bytes(&self) -> &[u8] {
        match &*self.0 {
            Body::Pdf(bytes) => bytes,
            Body::Text(text) => text.as_bytes(),
        }
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        match &*self.0 {
            Body::Pdf(_) => None,
            Body::Text(text) => Some(text),
        }
    }

    pub(crate) fn as_text_mut(&mut self) -> Option<&mut String> {
        match &mut *self.0 {
            Body::Pdf(_) => None,
            Body::Text(text) => Some(text),
        }
    }

    pub(super) fn source(&self) -> Source<'_> {
        match &*self.0 {
            Body::Pdf(bytes) => Source::base64(self.media_type(), bytes),
            Body::Text(text) => Source::text(text),
        }
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.bytes().len();
        write!(f, "Document({}, {size} bytes)", self.media_type())
    }
}
