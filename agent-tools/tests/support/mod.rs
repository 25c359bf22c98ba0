//! A loopback HTTP server that records its requests and answers as the test says.
//!
//! Include it with `#[path = "../support/mod.rs"] mod support;`.

// Each test binary uses a part of it.
#![allow(dead_code)]

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::{Body, Bytes, Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::task::{JoinHandle, JoinSet};

/// A request as it arrived.
#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    /// Still percent-encoded, without the query.
    pub path: String,
    pub query: Vec<(String, String)>,
    pub headers: hyper::HeaderMap,
    pub body: Vec<u8>,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().unwrap())
    }

    /// A decoded query parameter.
    pub fn param(&self, name: &str) -> Option<&str> {
        let (_, value) = self.query.iter().find(|(key, _)| key == name)?;
        Some(value)
    }

    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.body).unwrap()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Normal,
    Endless,
    Stalled,
    HangUp,
}

/// What the server does with a request.
#[derive(Clone)]
pub struct Answer {
    status: u16,
    headers: Vec<(String, String)>,
    body: Bytes,
    delay: Duration,
    ending: Ending,
}

impl Answer {
    /// A status with no body.
    pub fn status(status: u16) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: Bytes::new(),
            delay: Duration::ZERO,
            ending: Ending::Normal,
        }
    }

    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into().into();
        Self {
            body,
            ..Self::status(status)
        }
        .header("content-type", content_type)
    }

    /// `body` is JSON text or a `serde_json::Value`.
    pub fn json(status: u16, body: impl ToString) -> Self {
        Self::new(status, "application/json", body.to_string())
    }

    pub fn html(body: impl Into<Vec<u8>>) -> Self {
        Self::new(200, "text/html", body)
    }

    pub fn redirect(status: u16, location: &str) -> Self {
        Self::status(status).header("location", location)
    }

    /// Reads the request, then closes the connection without a reply.
    pub fn hang_up() -> Self {
        Self {
            ending: Ending::HangUp,
            ..Self::status(200)
        }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Waits before answering.
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Repeats the body for ever.
    pub fn endless(self) -> Self {
        Self {
            ending: Ending::Endless,
            ..self
        }
    }

    /// Sends the body, then stays silent without ending it.
    pub fn stalled(self) -> Self {
        Self {
            ending: Ending::Stalled,
            ..self
        }
    }
}

impl Body for Answer {
    type Data = Bytes;
    type Error = std::convert::Infallible;

    fn poll_frame(
        mut self: std::pin::Pin<&mut Self>,
        _: &mut std::task::Context<'_>,
    ) -> std::task::Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        let data = match self.ending {
            Ending::Endless => self.body.clone(),
            Ending::Stalled if self.body.is_empty() => return std::task::Poll::Pending,
            _ => std::mem::take(&mut self.body),
        };
        (!data.is_empty()).then(|| Ok(Frame::data(data))).into()
    }
}

/// Stops when it is dropped.
pub struct Server {
    host: String,
    received: Arc<Mutex<Vec<Received>>>,
    task: JoinHandle<()>,
}

impl Server {
    /// Answers each request with what `respond` returns for it.
    pub async fn start(respond: impl Fn(&Received) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = received.clone();
        let respond = Arc::new(move |request: Received| {
            let answer = respond(&request);
            log.lock().unwrap().push(request);
            answer
        });
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let respond = respond.clone();
                let service = service_fn(move |request| serve(request, respond.clone()));
                connections
                    .spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        });
        Self {
            host,
            received,
            task,
        }
    }

    /// Gives the answers in order, and then the last one again and again.
    pub async fn script(answers: impl Into<Vec<Answer>>) -> Self {
        let answers = answers.into();
        let next = AtomicUsize::new(0);
        Self::start(move |_| {
            let index = next.fetch_add(1, Ordering::Relaxed);
            answers[index.min(answers.len() - 1)].clone()
        })
        .await
    }

    /// `127.0.0.1:PORT`
    pub fn host(&self) -> &str {
        &self.host
    }

    /// `path` is empty or starts with a slash.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    pub fn requests(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(
    request: hyper::Request<Incoming>,
    respond: Arc<impl Fn(Received) -> Answer>,
) -> Result<hyper::Response<Answer>, Box<dyn std::error::Error + Send + Sync>> {
    let (head, body) = request.into_parts();
    let query = url::form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes());
    let body = body.collect().await?.to_bytes().to_vec();
    let answer = respond(Received {
        method: head.method.to_string(),
        path: head.uri.path().to_owned(),
        query: query.into_owned().collect(),
        headers: head.headers,
        body,
    });
    tokio::time::sleep(answer.delay).await;
    if answer.ending == Ending::HangUp {
        return Err("hanging up".into());
    }
    let mut response = hyper::Response::builder().status(answer.status);
    for (name, value) in &answer.headers {
        response = response.header(name, value);
    }
    Ok(response.body(answer)?)
}

/// A recorded reply from the folder in `FIXTURES_DIR`, such as `services/tavily/search.json`.
pub fn fixture(path: &str) -> String {
    let folder = std::env::var("FIXTURES_DIR").expect("FIXTURES_DIR names the recorded replies");
    std::fs::read_to_string(std::path::Path::new(&folder).join(path)).unwrap()
}

/// Calls a tool: its text, or that of its error.
pub async fn outcome(
    tools: &agent_core::ToolSet,
    name: &str,
    arguments: impl ToString,
) -> Result<String, String> {
    let result = tools.call(name, &arguments.to_string()).await;
    let text = result.text().into_owned();
    if result.is_error() {
        Err(text)
    } else {
        Ok(text)
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

/// The URL of the httpbin that `tests/with-servers.sh` started, and a guard that allows it.
pub fn httpbin() -> (String, agent_tools::http::Guard) {
    let url = std::env::var("TEST_HTTPBIN_URL").expect("run this through tests/with-servers.sh");
    let guard = agent_tools::http::Guard::new().allow_host(url.trim_start_matches("http://"));
    (url, guard.unwrap())
}
