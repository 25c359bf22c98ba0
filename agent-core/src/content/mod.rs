//! Text, images and documents, as they go into prompts and come out of tools.

mod media;

pub use media::{ContentError, Document, Image};

use serde::ser::{Serialize, SerializeMap, Serializer};
use std::borrow::Cow;

/// A prompt or a tool's output: text, images and documents, in order.
///
/// ```
/// # use agent_core::{Content, Document};
/// let prompt = Content::from("Sum this up.").with(Document::text("A long report."));
/// assert_eq!(prompt.parts().count(), 2);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Content(Parts);

/// Plain text needs no list, and is moved about as cheaply as a `String`.
#[derive(Clone, Debug, PartialEq)]
enum Parts {
    One(Part),
    NoneOrSeveral(Box<[Part]>),
}

/// One piece of [`Content`]. It serializes as the API's content block.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Part {
    /// Plain text.
    Text(String),
    /// A picture.
    Image(Image),
    /// A PDF or a text document.
    Document(Document),
}

impl Content {
    /// Appends text, an [`Image`], a [`Document`] or other content.
    #[must_use]
    pub fn with(self, more: impl Into<Content>) -> Self {
        self.into_parts().chain(more.into().into_parts()).collect()
    }

    /// The pieces, in order.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        match &self.0 {
            Parts::One(part) => std::slice::from_ref(part).iter(),
            Parts::NoneOrSeveral(parts) => parts.iter(),
        }
    }

    /// The text pieces, joined by newlines.
    pub fn text(&self) -> Cow<'_, str> {
        if let Some(text) = self.as_plain_text() {
            return Cow::Borrowed(text);
        }
        let texts = self.parts().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            _ => None,
        });
        Cow::Owned(texts.collect::<Vec<_>>().join("\n"))
    }

    /// The images, in order.
    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.parts().filter_map(|part| match part {
            Part::Image(image) => Some(image),
            _ => None,
        })
    }

    #[inline]
    pub(crate) fn into_text(self) -> String {
        match self.0 {
            Parts::One(Part::Text(text)) => text,
            _ => self.text().into_owned(),
        }
    }

    pub(crate) fn into_parts(self) -> impl Iterator<Item = Part> {
        let (one, several) = match self.0 {
            Parts::One(part) => (Some(part), Box::default()),
            Parts::NoneOrSeveral(parts) => (None, parts),
        };
        one.into_iter().chain(several)
    }

    /// The text, if that is all there is.
    #[inline]
    pub(crate) fn as_plain_text(&self) -> Option<&str> {
        match &self.0 {
            Parts::One(Part::Text(text)) => Some(text),
            _ => None,
        }
    }
}

impl Part {
    /// The API rejects a block that holds only white space.
    pub(crate) fn is_blank(&self) -> bool {
        match self {
            Part::Text(text) => is_blank(text),
            Part::Document(document) => document.as_text().is_some_and(is_blank),
            Part::Image(_) => false,
        }
    }
}

#[inline]
pub(crate) fn is_blank(text: &str) -> bool {
    !text.as_bytes().first().is_some_and(u8::is_ascii_graphic) && text.trim_start().is_empty()
}

impl Serialize for Part {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut block = serializer.serialize_map(None)?;
        match self {
            Part::Text(text) => {
                block.serialize_entry("type", "text")?;
                block.serialize_entry("text", text)?;
            }
            Part::Image(image) => {
                block.serialize_entry("type", "image")?;
                block.serialize_entry("source", &image.source())?;
            }
            Part::Document(document) => {
                block.serialize_entry("type", "document")?;
                block.serialize_entry("source", &document.source())?;
            }
        }
        block.end()
    }
}

impl FromIterator<Part> for Content {
    fn from_iter<I: IntoIterator<Item = Part>>(parts: I) -> Self {
        Self(match <[Part; 1]>::try_from(Vec::from_iter(parts)) {
            Ok([part]) => Parts::One(part),
            Err(parts) => Parts::NoneOrSeveral(parts.into()),
        })
    }
}

impl Default for Content {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl From<()> for Content {
    fn from((): ()) -> Self {
        Self::default()
    }
}

macro_rules! content_from {
    ($($source:ty => $part:ident),*) => {$(
        impl From<$source> for Content {
            #[inline]
            fn from(source: $source) -> Self {
                Self(Parts::One(Part::$part(source.into())))
            }
        }
    )*};
}
content_from!(
    String => Text, &String => Text, &str => Text, Box<str> => Text, Cow<'_, str> => Text,
    Image => Image, Document => Document
);

impl From<std::sync::Arc<str>> for Content {
    fn from(text: std::sync::Arc<str>) -> Self {
        Self::from(&*text)
    }
}

impl From<Vec<Image>> for Content {
    fn from(images: Vec<Image>) -> Self {
        images.into_iter().map(Part::Image).collect()
    }
}
