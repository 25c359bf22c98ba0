//! Reads a reply's body, and decompresses it, within limits.
//!
//! reqwest could decompress, but its features for that would change every reqwest client in the
//! user's program.

use std::io::{self, Read};

use brotli_decompressor::Decompressor;
use bytes::Bytes;
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use reqwest::Response;
use reqwest::header::CONTENT_ENCODING;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use super::reply::Cut;

pub(super) const ACCEPTED_ENCODINGS: &str = "gzip, br, deflate";
const QUEUED_CHUNKS: usize = 4;
const BUFFER_BYTES: usize = 32 << 10;

type Decoder = fn(Chunks) -> Box<dyn Read>;

/// The body up to its end, `max_bytes` or the deadline, and why it is only a part if it is.
/// `Content-Encoding` stays among the headers only if the body is still compressed.
pub(super) async fn read(
    response: &mut Response,
    max_bytes: usize,
    deadline: Instant,
) -> (Vec<u8>, Option<Cut>) {
    let (mut body, cut) = match decoder(response) {
        Some(decoder) => {
            response.headers_mut().remove(CONTENT_ENCODING);
            decompress(response, decoder, max_bytes, deadline).await
        }
        None => copy(response, max_bytes, deadline).await,
    };
    if body.len() > max_bytes {
        body.truncate(max_bytes);
        return (body, Some(Cut::Size(max_bytes)));
    }
    (body, cut)
}

fn decoder(response: &Response) -> Option<Decoder> {
    let name = response.headers().get(CONTENT_ENCODING)?.as_bytes();
    Some(match &name.to_ascii_lowercase()[..] {
        b"gzip" | b"x-gzip" => |chunks| Box::new(MultiGzDecoder::new(chunks)),
        b"deflate" => |chunks| Box::new(ZlibDecoder::new(chunks)),
        b"br" => |chunks| Box::new(Decompressor::new(chunks, BUFFER_BYTES)),
        _ => return None,
    })
}

async fn next_chunk(response: &mut Response, deadline: Instant) -> Result<Option<Bytes>, Cut> {
    // A timeout does not fire while its future is ready, as it always is for a fast server.
    if Instant::now() >= deadline {
        return Err(Cut::Time);
    }
    let chunk = timeout_at(deadline, response.chunk()).await;
    chunk.map_err(|_| Cut::Time)?.map_err(|_| Cut::Broken)
}

async fn copy(
    response: &mut Response,
    max_bytes: usize,
    deadline: Instant,
) -> (Vec<u8>, Option<Cut>) {
    let mut body = Vec::new();
    while body.len() <= max_bytes {
        match next_chunk(response, deadline).await {
            Ok(Some(chunk)) => body.extend_from_slice(&chunk),
            end => return (body, end.err()),
        }
    }
    (body, None)
}

/// Decodes on the blocking pool while the download goes on.
async fn decompress(
    response: &mut Response,
    decoder: Decoder,
    max_bytes: usize,
    deadline: Instant,
) -> (Vec<u8>, Option<Cut>) {
    let (sender, receiver) = mpsc::channel(QUEUED_CHUNKS);
    let decoding = tokio::task::spawn_blocking(move || {
        let rest = Bytes::new();
        let mut body = Vec::new();
        let decoded = decoder(Chunks { receiver, rest });
        let mut bounded = decoded.take((max_bytes as u64).saturating_add(1));
        let is_whole = bounded.read_to_end(&mut body).is_ok();
        (body, is_whole)
    });
    let mut is_empty = true;
    let cut = loop {
        let chunk = tokio::select! {
            chunk = next_chunk(response, deadline) => chunk,
            () = sender.closed() => Ok(None),
        };
        let Ok(Some(chunk)) = chunk else {
            break chunk.err();
        };
        is_empty &= chunk.is_empty();
        if sender.send(chunk).await.is_err() {
            break None;
        }
    };
    drop(sender);
    let (body, is_whole) = decoding.await.unwrap_or_default();
    // A reply with no body, such as a 204, may name an encoding all the same.
    let damage = (!is_whole && !is_empty).then_some(Cut::Damaged);
    (body, cut.or(damage))
}

/// The download as a blocking reader. It ends when the download does, or is cancelled.
struct Chunks {
    receiver: mpsc::Receiver<Bytes>,
    rest: Bytes,
}

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.rest.is_empty() {
            match self.receiver.blocking_recv() {
                Some(chunk) => self.rest = chunk,
                None => return Ok(0),
            }
        }
        let piece = self.rest.split_to(buffer.len().min(self.rest.len()));
        buffer[..piece.len()].copy_from_slice(&piece);
        Ok(piece.len())
    }
}
