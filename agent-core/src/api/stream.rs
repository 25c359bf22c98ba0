//! A streamed reply: connecting, retrying before any output, and timing silence.

use super::{
    ApiError, Block, Client, Message, Outgoing,
    assemble::{Assembler, Change},
    pump::Pump,
    sse::EventReader,
};
use bytes::Bytes;
use reqwest::header::HeaderMap;
use std::{
    fmt,
    future::poll_fn,
    io,
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};
use tokio::time::{Instant, Sleep, sleep, timeout};

/// The server gives up after about an hour; pings alone must not hold a client for longer.
const LONGEST_STREAM: Duration = Duration::from_secs(2 * 3600);
/// How long the end of the body is waited for, which lets the connection be used again.
const LONGEST_DRAIN: Duration = Duration::from_millis(50);
const TICKS: u32 = 4;

/// What has just arrived. Indexes are into the content of [`MessageStream::message`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum StreamEvent<'a> {
    /// The members beside `content`, such as the usage, have changed.
    Metadata,
    /// A block has begun.
    BlockStart(usize),
    /// More of the answer.
    Text(&'a str),
    /// More of the reasoning.
    Thinking(&'a str),
    /// More of the JSON of the call at this index.
    ToolInput(usize, &'a str),
    /// A block is whole.
    BlockStop(usize),
    /// The attempt failed before any output, and the request will be sent again.
    Retry {
        /// Which retry this is, from 1.
        attempt: u32,
        /// How long until it.
        wait: Duration,
        /// What went wrong.
        error: ApiError,
    },
}

/// A reply as it is written. Dropping it closes the request.
pub struct MessageStream {
    client: Client,
    request: Outgoing,
    /// Kept here so that a `next` that is given up sends no second request.
    starting: Option<Starting>,
    attempt: Option<Attempt>,
    assembler: Assembler,
    retries: u32,
    wait: Duration,
    has_output: bool,
    end: Option<Result<(), ApiError>>,
}

type Starting = Pin<Box<dyn Future<Output = Result<Attempt, ApiError>> + Send>>;

struct Attempt {
    headers: HeaderMap,
    body: Pump,
    reader: EventReader,
    bytes_left: usize,
    silence: Silence,
    is_whole: bool,
}

impl MessageStream {
    pub(crate) fn new(client: Client, request: Outgoing) -> Self {
        Self {
            client,
            request,
            starting: None,
            attempt: None,
            assembler: Assembler::default(),
            retries: 0,
            wait: Duration::ZERO,
            has_output: false,
            end: None,
        }
    }

    /// The next event, or `None` when the message is whole. It is safe to cancel, as in `select!`.
    ///
    /// # Errors
    ///
    /// If the last attempt fails, or one fails after it has given output.
    pub async fn next(&mut self) -> Result<Option<StreamEvent<'_>>, ApiError> {
        if let Some(end) = &self.end {
            return end.clone().map(|()| None);
        }
        let change = match self.next_change().await {
            Ok(change) => change,
            Err(error) => return self.retry_or_fail(error),
        };
        let content = &self.assembler.message.content;
        let (event, is_output) = match change {
            Change::Text(index, from) | Change::Thinking(index, from) => match &content[index] {
                Block::Text { text, .. } => (StreamEvent::Text(&text[from..]), true),
                Block::Thinking { thinking, .. } => {
                    (StreamEvent::Thinking(&thinking[from..]), true)
                }
                _ => (StreamEvent::Metadata, false),
            },
            Change::Input(index, from) => (
                StreamEvent::ToolInput(index, &self.assembler.input(index)[from..]),
                true,
            ),
            Change::BlockStart(index) => {
                let block = &content[index];
                (
                    StreamEvent::BlockStart(index),
                    !block.is_thinking() && block.kind() != "text",
                )
            }
            Change::BlockStop(index) => (StreamEvent::BlockStop(index), false),
            Change::Finished => {
                self.end = Some(Ok(()));
                return Ok(None);
            }
            Change::Metadata | Change::None | Change::Failed => (StreamEvent::Metadata, false),
        };
        self.has_output |= is_output;
        Ok(Some(event))
    }

    /// The message as far as it has come.
    pub fn message(&self) -> &Message {
        &self.assembler.message
    }

    /// The id of the request, once the server has answered.
    pub fn request_id(&self) -> Option<&str> {
        let headers = &self.attempt.as_ref()?.headers;
        headers.get("request-id")?.to_str().ok()
    }

    /// Reads to the end.
    ///
    /// # Errors
    ///
    /// As [`next`](Self::next).
    pub async fn finish(mut self) -> Result<Message, ApiError> {
        while self.next().await?.is_some() {}
        Ok(self.assembler.message)
    }

    #[inline]
    async fn next_change(&mut self) -> Result<Change, ApiError> {
        let attempt = match &mut self.attempt {
            Some(attempt) => attempt,
            none => {
                self.assembler = Assembler::default();
                let starting = self.starting.get_or_insert_with(|| {
                    let (client, request) = (self.client.clone(), self.request.clone());
                    Box::pin(Attempt::start(client, request, self.wait))
                });
                let started = starting.await;
                self.starting = None;
                none.insert(started?)
            }
        };
        if attempt.is_whole {
            return Ok(Change::Finished);
        }
        loop {
            while let Some(event) = attempt.reader.next()? {
                match self.assembler.apply(&event)? {
                    Change::None => {}
                    Change::Failed => {
                        return Err(self.client.rejection(200, &attempt.headers, event.data));
                    }
                    Change::Finished => {
                        attempt.is_whole = true;
                        Box::pin(attempt.drain()).await;
                        return Ok(Change::Finished);
                    }
                    change => return Ok(change),
                }
            }
            let chunk = attempt.chunk().await?;
            let bytes_left = attempt.bytes_left.checked_sub(chunk.len());
            attempt.bytes_left =
                bytes_left.ok_or_else(|| ApiError::TooLarge(self.client.limits().reply_bytes))?;
            attempt.reader.feed(chunk);
        }
    }

    #[cold]
    fn retry_or_fail(&mut self, error: ApiError) -> Result<Option<StreamEvent<'_>>, ApiError> {
        self.attempt = None;
        let wait = self.client.wait_before_retry(&error, self.retries);
        let Some(wait) = wait.filter(|_| !self.has_output) else {
            self.end = Some(Err(error.clone()));
            return Err(error);
        };
        self.retries += 1;
        self.wait = wait;
        let attempt = self.retries;
        Ok(Some(StreamEvent::Retry {
            attempt,
            wait,
            error,
        }))
    }
}

impl Attempt {
    async fn start(client: Client, request: Outgoing, wait: Duration) -> Result<Self, ApiError> {
        if !wait.is_zero() {
            sleep(wait).await;
        }
        let limits = client.limits();
        let mut silence = Silence::new(limits.silence);
        let mut response = silence
            .guard(client.send(&client.settings().messages, &request))
            .await??;
        let content_type = response.headers().get("content-type");
        if let Some(other) =
            content_type.filter(|kind| !kind.as_bytes().starts_with(b"text/event-stream"))
        {
            return Err(ApiError::malformed(format_args!(
                "expected an event stream, got {other:?}"
            )));
        }
        Ok(Self {
            headers: std::mem::take(response.headers_mut()),
            body: Pump::start(response),
            reader: EventReader::new(limits.reply_bytes / 4),
            bytes_left: limits.reply_bytes,
            silence,
            is_whole: false,
        })
    }

    #[inline]
    async fn chunk(&mut self) -> Result<Bytes, ApiError> {
        let chunk = self
            .silence
            .guard(poll_fn(|cx| self.body.poll_bytes(cx)))
            .await?;
        chunk.map_err(ApiError::connection)?.ok_or_else(|| {
            let cut = io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "the stream ended before the message did",
            );
            ApiError::Connection(Arc::new(cut))
        })
    }

    async fn drain(&mut self) {
        let to_the_end =
            async { while let Ok(Some(_)) = poll_fn(|cx| self.body.poll_bytes(cx)).await {} };
        _ = timeout(LONGEST_DRAIN, to_the_end).await;
    }
}

/// Counts quiet ticks of one timer, which costs less than resetting it for every chunk. Time
/// spent waiting for a slow reader counts as one tick at most.
struct Silence {
    limit: Duration,
    timer: Pin<Box<Sleep>>,
    began: Instant,
    quiet_ticks: u32,
}

impl Silence {
    fn new(limit: Duration) -> Self {
        let limit = limit.min(LONGEST_STREAM);
        Self {
            limit,
            timer: Box::pin(sleep(limit / TICKS)),
            began: Instant::now(),
            quiet_ticks: 0,
        }
    }

    #[inline]
    async fn guard<T>(&mut self, work: impl Future<Output = T>) -> Result<T, ApiError> {
        let mut work = pin!(work);
        poll_fn(|cx| match work.as_mut().poll(cx) {
            Poll::Ready(output) => {
                self.quiet_ticks = 0;
                Poll::Ready(Ok(output))
            }
            Poll::Pending => self.poll_expired(cx).map(Err),
        })
        .await
    }

    #[inline]
    fn poll_expired(&mut self, cx: &mut Context<'_>) -> Poll<ApiError> {
        loop {
            ready!(self.timer.as_mut().poll(cx));
            let now = Instant::now();
            if now - self.began > LONGEST_STREAM {
                return Poll::Ready(ApiError::Timeout(LONGEST_STREAM));
            }
            // The first tick may have been mostly over when the silence began.
            if self.quiet_ticks == TICKS {
                return Poll::Ready(ApiError::Timeout(self.limit));
            }
            self.quiet_ticks += 1;
            self.timer.as_mut().reset(now + self.limit / TICKS);
        }
    }
}

impl fmt::Debug for MessageStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MessageStream").finish_non_exhaustive()
    }
}
