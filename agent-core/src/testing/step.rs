//! One entry of a script.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Reply, Request};

/// How a [`ScriptedModel`](super::ScriptedModel) answers one request. A [`Reply`] converts into it.
#[derive(Clone)]
#[must_use]
pub struct Step {
    source: Source,
    headers: Vec<(String, String)>,
}

#[derive(Clone)]
enum Source {
    Fixed(Answer),
    Computed(Arc<Mutex<Closure>>),
}

type Closure = dyn FnMut(&Request) -> Step + Send;

#[derive(Clone, Debug)]
pub(super) enum Answer {
    Reply(Reply),
    Error { status: u16, message: String },
    Raw { status: u16, body: Vec<u8> },
}

impl Step {
    fn new(source: Source) -> Self {
        Self {
            source,
            headers: Vec::new(),
        }
    }

    /// An error in the API's envelope, of the type that goes with the status.
    pub fn error(status: u16, message: impl Into<String>) -> Self {
        Self::new(Source::Fixed(Answer::Error {
            status,
            message: message.into(),
        }))
    }

    /// Any status and body, such as a proxy's HTML page or a recorded stream.
    ///
    /// Unless [`header`](Self::header) sets it, the content type is `text/event-stream` for a 200
    /// to a request for a stream, and `application/json` otherwise.
    pub fn raw(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::new(Source::Fixed(Answer::Raw {
            status,
            body: body.into(),
        }))
    }

    /// A step chosen once the request is known. If the closure panics, the request gets a 400
    /// with the panic's message.
    pub fn with<S: Into<Step>>(mut choose: impl FnMut(&Request) -> S + Send + 'static) -> Self {
        let choose = move |request: &Request| choose(request).into();
        Self::new(Source::Computed(Arc::new(Mutex::new(choose))))
    }

    /// Sets a response header, such as `retry-after`.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Runs any closures, and gives the answer with its headers.
    pub(super) fn resolve(self, request: &Request) -> (Answer, Vec<(String, String)>) {
        match self.source {
            Source::Fixed(answer) => (answer, self.headers),
            Source::Computed(choose) => {
                let mut step = choose.lock().unwrap_or_else(PoisonError::into_inner)(request);
                step.headers.extend(self.headers);
                step.resolve(request)
            }
        }
    }
}

impl From<Reply> for Step {
    fn from(reply: Reply) -> Self {
        Self::new(Source::Fixed(Answer::Reply(reply)))
    }
}

impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.source {
            Source::Fixed(answer) => answer.fmt(f),
            Source::Computed(_) => f.write_str("Step::with(..)"),
        }
    }
}
