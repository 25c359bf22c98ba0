//! Reads a response body a little ahead, in a task of its own.
//!
//! A server sends each event as an HTTP chunk, and handing one over costs more than parsing it.
//! Here the chunks that have already arrived reach the reader together; none waits for another.

use bytes::Bytes;
use reqwest::Response;
use std::{
    future::poll_fn,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Context, Poll, Waker},
};
use tokio::task::JoinHandle;

/// Past this the pump waits for the reader, and so in the end does the server.
const READ_AHEAD_BYTES: usize = 64 << 10;

pub(super) struct Pump {
    pipe: Arc<Mutex<Pipe>>,
    task: JoinHandle<()>,
}

#[derive(Default)]
struct Pipe {
    bytes: Vec<u8>,
    error: Option<reqwest::Error>,
    has_ended: bool,
    /// The reader if the pipe is empty, the pump if it is full.
    waiting: Option<Waker>,
}

/// Ends the pipe however the task ends, as when its runtime shuts down.
struct Writer(Arc<Mutex<Pipe>>);

fn lock(pipe: &Mutex<Pipe>) -> MutexGuard<'_, Pipe> {
    pipe.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pump {
    pub fn start(response: Response) -> Self {
        let pipe = Arc::<Mutex<Pipe>>::default();
        let task = tokio::spawn(Writer(Arc::clone(&pipe)).fill(response));
        Self { pipe, task }
    }

    /// All that has arrived, or `None` at the end of the body.
    pub fn poll_bytes(&mut self, cx: &mut Context<'_>) -> Poll<reqwest::Result<Option<Bytes>>> {
        let mut pipe = lock(&self.pipe);
        if !pipe.bytes.is_empty() {
            pipe.wake();
            return Poll::Ready(Ok(Some(std::mem::take(&mut pipe.bytes).into())));
        }
        if pipe.has_ended {
            return Poll::Ready(pipe.error.take().map_or(Ok(None), Err));
        }
        pipe.waiting = Some(cx.waker().clone());
        Poll::Pending
    }
}

impl Writer {
    async fn fill(self, mut response: Response) {
        loop {
            match response.chunk().await {
                Ok(Some(chunk)) => poll_fn(|cx| lock(&self.0).poll_write(cx, &chunk)).await,
                Ok(None) => return,
                Err(error) => return lock(&self.0).error = Some(error),
            }
        }
    }
}

impl Pipe {
    fn poll_write(&mut self, cx: &mut Context<'_>, chunk: &[u8]) -> Poll<()> {
        if self.bytes.len() >= READ_AHEAD_BYTES {
            self.waiting = Some(cx.waker().clone());
            return Poll::Pending;
        }
        self.bytes.extend_from_slice(chunk);
        self.wake();
        Poll::Ready(())
    }

    fn wake(&mut self) {
        if let Some(waiting) = self.waiting.take() {
            waiting.wake();
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let mut pipe = lock(&self.0);
        pipe.has_ended = true;
        pipe.wake();
    }
}

impl Drop for Pump {
    fn drop(&mut self) {
        self.task.abort();
    }
}
