//! A response body that can pause, stall and break off.

use std::collections::VecDeque;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use hyper::body::{Body, Bytes, Frame};
use tokio::time::Sleep;

pub(super) enum Action {
    Send(Bytes),
    Wait(Duration),
    Stall,
    Cut,
}

pub(super) struct Playback {
    actions: VecDeque<Action>,
    pause: Option<Pin<Box<Sleep>>>,
    flushed: bool,
}

impl Playback {
    pub fn new(actions: Vec<Action>) -> Self {
        Self {
            actions: actions.into(),
            pause: None,
            flushed: false,
        }
    }
}

impl Body for Playback {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        loop {
            if let Some(pause) = &mut self.pause {
                ready!(pause.as_mut().poll(cx));
                self.pause = None;
            }
            match self.actions.pop_front() {
                None => return Poll::Ready(None),
                Some(Action::Send(bytes)) => return Poll::Ready(Some(Ok(Frame::data(bytes)))),
                Some(Action::Wait(pause)) => self.pause = Some(Box::pin(tokio::time::sleep(pause))),
                Some(Action::Stall) => {
                    self.actions.push_front(Action::Stall);
                    return Poll::Pending;
                }
                Some(Action::Cut) if self.flushed => {
                    return Poll::Ready(Some(Err(io::ErrorKind::ConnectionAborted.into())));
                }
                Some(Action::Cut) => {
                    // On an error hyper discards what it has buffered; while pending, it flushes.
                    self.flushed = true;
                    self.actions.push_front(Action::Cut);
                    cx.waker().wake_by_ref();
                    return Poll::Pending;
                }
            }
        }
    }
}
