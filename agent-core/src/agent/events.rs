//! What a run reports while it goes.

use super::{BoxFuture, Reply, RunError, ToolCall};
use crate::{ToolResult, Usage, api::StopReason};
use std::{
    collections::VecDeque,
    fmt,
    future::poll_fn,
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Context, Poll},
    time::Duration,
};

/// One thing that happened in a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// More of the model's text.
    Text(String),
    /// More of the model's reasoning.
    Thinking(String),
    /// More of a call's arguments.
    #[non_exhaustive]
    ToolInput {
        /// The call's id.
        id: Arc<str>,
        /// The tool's name.
        name: Arc<str>,
        /// The next piece of the JSON.
        json: String,
    },
    /// A call has started.
    CallStart(ToolCall),
    /// A call has its result. One that was denied or replaced has had no `CallStart`.
    #[non_exhaustive]
    CallEnd {
        /// The call.
        call: ToolCall,
        /// What the model will read.
        result: Box<ToolResult>,
        /// How long it ran.
        duration: Duration,
    },
    /// A request or a call failed, and will be tried again.
    #[non_exhaustive]
    Retry {
        /// The call, or `None` for a request.
        call: Option<Box<ToolCall>>,
        /// Which retry this is, from 1.
        attempt: u32,
        /// How long until it.
        wait: Duration,
        /// What went wrong.
        error: String,
    },
    /// A reply has ended.
    #[non_exhaustive]
    Turn {
        /// The tokens of this reply.
        usage: Usage,
        /// Why it ended.
        stop_reason: StopReason,
    },
    /// The run has its answer. This is the last event.
    Done(Reply),
}

/// Where a run puts its events, if anyone reads them.
#[derive(Clone, Default)]
pub(super) struct Sink(Option<Arc<Mutex<VecDeque<Event>>>>);

impl Sink {
    pub fn with_reader() -> Self {
        Self(Some(Arc::default()))
    }

    pub fn has_reader(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    fn queue(&self) -> Option<MutexGuard<'_, VecDeque<Event>>> {
        Some(
            self.0
                .as_ref()?
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        )
    }

    #[inline]
    pub fn push(&self, event: impl FnOnce() -> Event) {
        if let Some(mut queue) = self.queue() {
            queue.push_back(event());
        }
    }

    /// Pushes an event and waits until the reader asks for the one after it.
    #[inline]
    pub fn deliver(&self, event: impl FnOnce() -> Event) -> impl Future<Output = ()> {
        self.push(event);
        let mut is_taken = !self.has_reader();
        // No waker is needed: the reader finds the event, and polls again when it wants more.
        poll_fn(move |_| match std::mem::replace(&mut is_taken, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
    }
}

/// The events of a run, ending in [`Event::Done`] or an error.
///
/// The run advances only while this is read, so a slow reader slows the reply down instead of
/// filling memory. Dropping it cancels the run.
#[must_use = "nothing runs until the stream is read"]
pub struct EventStream<'a> {
    sink: Sink,
    run: Option<BoxFuture<'a, Result<Reply, RunError>>>,
    outcome: Option<Result<Reply, RunError>>,
}

impl<'a> EventStream<'a> {
    pub(super) fn new(sink: Sink, run: BoxFuture<'a, Result<Reply, RunError>>) -> Self {
        Self {
            sink,
            run: Some(run),
            outcome: None,
        }
    }

    /// The next event. It is safe to cancel, as in `select!`.
    pub async fn next(&mut self) -> Option<Result<Event, RunError>> {
        poll_fn(|cx| self.poll_event(cx)).await
    }

    #[inline]
    fn take_queued(&self) -> Option<Event> {
        self.sink.queue()?.pop_front()
    }

    fn poll_event(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Event, RunError>>> {
        if let Some(event) = self.take_queued() {
            return Poll::Ready(Some(Ok(event)));
        }
        if let Some(run) = &mut self.run
            && let Poll::Ready(outcome) = run.as_mut().poll(cx)
        {
            (self.run, self.outcome) = (None, Some(outcome));
        }
        match self.take_queued() {
            Some(event) => Poll::Ready(Some(Ok(event))),
            None if self.run.is_some() => Poll::Pending,
            None => Poll::Ready(self.outcome.take().map(|outcome| outcome.map(Event::Done))),
        }
    }
}

impl futures_core::Stream for EventStream<'_> {
    type Item = Result<Event, RunError>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.get_mut().poll_event(cx)
    }
}

impl fmt::Debug for EventStream<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventStream").finish_non_exhaustive()
    }
}
