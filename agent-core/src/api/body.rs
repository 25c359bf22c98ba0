//! A request body made of shared pieces, so that nothing already encoded is copied.

use bytes::Bytes;
use http_body::{Frame, SizeHint};
use serde::Serialize;
use std::{
    convert::Infallible,
    pin::Pin,
    task::{Context, Poll},
};

/// JSON under construction, from encoded pieces and values.
#[derive(Default)]
pub(crate) struct Json(pub Vec<u8>);

impl Json {
    pub fn raw(&mut self, json: impl AsRef<[u8]>) -> &mut Self {
        self.0.extend_from_slice(json.as_ref());
        self
    }

    /// Only for values that always serialize: strings, numbers, and JSON trees.
    pub fn value(&mut self, value: &(impl Serialize + ?Sized)) -> &mut Self {
        _ = serde_json::to_writer(&mut self.0, value);
        self
    }

    /// Adds `,"name":value`.
    pub fn member(&mut self, name: &str, value: &(impl Serialize + ?Sized)) -> &mut Self {
        self.raw(",").value(name).raw(":").value(value)
    }

    /// Adds a comma, unless a list has just been opened or nothing is written yet.
    pub fn separate(&mut self) -> &mut Self {
        match self.0.last() {
            None | Some(b'[') => self,
            Some(_) => self.raw(","),
        }
    }

    pub fn into_string(self) -> String {
        String::from_utf8(self.0).unwrap_or_default()
    }
}

/// One request, which can be sent any number of times.
#[derive(Clone, Default)]
pub(crate) struct Outgoing {
    pub pieces: [Bytes; 4],
    /// In addition to the client's.
    pub betas: Vec<String>,
}

impl Outgoing {
    pub(super) fn whole(body: Vec<u8>) -> Self {
        let mut request = Self::default();
        request.pieces[0] = body.into();
        request
    }

    pub(super) fn body(&self) -> reqwest::Body {
        reqwest::Body::wrap(Pieces(self.pieces.clone()))
    }
}

struct Pieces([Bytes; 4]);

impl http_body::Body for Pieces {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let next = self.0.iter_mut().find(|piece| !piece.is_empty());
        Poll::Ready(next.map(|piece| Ok(Frame::data(std::mem::take(piece)))))
    }

    fn is_end_stream(&self) -> bool {
        self.0.iter().all(Bytes::is_empty)
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.0.iter().map(|piece| piece.len() as u64).sum())
    }
}
