//! The HTTP side: receive a request, check it, and answer with the next step.

use std::collections::{HashSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderName, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Response};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::history::{self, Turn};
use super::json::{Fingerprint, items};
use super::playback::{Action, Playback};
use super::render::Message;
use super::step::Answer;
use super::{Request, Step, rules, tokens};

const MAX_BODY_BYTES: usize = 128 << 20;
const JSON: &str = "application/json";
const EVENTS: &str = "text/event-stream";

const ERROR_TYPES: [(u16, &str); 11] = [
    (400, "invalid_request_error"),
    (401, "authentication_error"),
    (402, "billing_error"),
    (403, "permission_error"),
    (404, "not_found_error"),
    (409, "conflict_error"),
    (413, "request_too_large"),
    (429, "rate_limit_error"),
    (500, "api_error"),
    (504, "timeout_error"),
    (529, "overloaded_error"),
];

/// The state that a model's handle and its connections share.
#[derive(Default)]
pub(super) struct Script(Mutex<State>);

#[derive(Default)]
pub(super) struct State {
    pub steps: VecDeque<Step>,
    pub fallback: Option<Step>,
    pub accepts_forced_choice: bool,
    pub requests: Vec<Request>,
    pub rejections: Vec<String>,
    /// The blocks of paused replies, which may come last in a request.
    paused: HashSet<Fingerprint>,
}

impl Script {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Serves until the task is aborted, which drops the connections with it.
pub(super) async fn serve(listener: TcpListener, script: Arc<Script>) {
    let mut connections = JoinSet::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::task::yield_now().await;
            continue;
        };
        // Without it, small events only arrive later.
        let _ = stream.set_nodelay(true);
        let script = script.clone();
        let service = service_fn(move |request| receive(request, script.clone()));
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        while connections.try_join_next().is_some() {}
    }
}

async fn receive(
    request: hyper::Request<Incoming>,
    script: Arc<Script>,
) -> hyper::Result<Response<Playback>> {
    let (head, body) = request.into_parts();
    let bytes = body.collect().await?.to_bytes();
    let (body, unreadable) = match serde_json::from_slice(&bytes) {
        Ok(body) => (body, None),
        Err(error) => (
            Value::Null,
            Some(format!("The request body is not valid JSON: {error}")),
        ),
    };
    let raw = String::from_utf8_lossy(&bytes).into_owned();
    let request = Request::new(head.uri.path().to_owned(), head.headers, raw, body);
    script.lock().requests.push(request.clone());

    let exchange = Exchange {
        script: &script,
        request: &request,
        turns: history::turns(request.body()),
        // Random, so that ids stay unique when a saved conversation meets another model.
        serial: format!("{:016x}", random()),
    };
    Ok(match exchange.check(&head.method, unreadable) {
        Ok(()) => exchange.answer(),
        Err((status, message)) => {
            let response = exchange.error(status, &message);
            script.lock().rejections.push(message);
            response
        }
    })
}

/// Independent of `fastrand`, which a test may have seeded.
fn random() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())
}

struct Exchange<'a> {
    script: &'a Script,
    request: &'a Request,
    turns: Vec<Turn<'a>>,
    serial: String,
}

impl Exchange<'_> {
    fn check(&self, method: &Method, unreadable: Option<String>) -> Result<(), (u16, String)> {
        let request = self.request;
        if method != Method::POST
            || !(request.counts_tokens() || request.path().ends_with("/v1/messages"))
        {
            return Err((404, format!("Not found: {method} {}", request.path())));
        }
        if request.header("authorization").is_some() == request.header("x-api-key").is_some() {
            return Err((401, "Send either `Authorization` or `x-api-key`".into()));
        }
        if request.raw().len() > MAX_BODY_BYTES {
            return Err((413, "Request exceeds the maximum size".into()));
        }
        if let Some(message) = unreadable {
            return Err((400, message));
        }
        let last_block = self.turns.last().and_then(|turn| turn.blocks.last());
        let last_block = last_block.map(|block| Fingerprint::EMPTY.with_unmarked(&block.value));
        let leeway = {
            let state = self.script.lock();
            rules::Leeway {
                forced_choice: state.accepts_forced_choice,
                resumes_pause: last_block.is_some_and(|block| state.paused.contains(&block)),
            }
        };
        rules::check(request, &self.turns, leeway).map_err(|message| (400, message))
    }

    fn answer(&self) -> Response<Playback> {
        if self.request.counts_tokens() {
            let count = json!({"input_tokens": tokens::of_input(self.request.body(), &self.turns)});
            return self.respond(200, JSON, vec![Action::Send(count.to_string().into())]);
        }
        self.play_next_step()
            .unwrap_or_else(|fault| self.error(400, &format!("the scripted model {fault}")))
    }

    fn play_next_step(&self) -> Result<Response<Playback>, String> {
        let step = {
            let mut state = self.script.lock();
            let step = state.steps.pop_front().or_else(|| state.fallback.clone());
            step.ok_or_else(|| {
                format!(
                    "has no step left for request {}; add one to its script",
                    state.requests.len()
                )
            })?
        };
        let (answer, headers) = catch_unwind(AssertUnwindSafe(|| step.resolve(self.request)))
            .map_err(|panic| {
                let owned = panic.downcast_ref::<String>().map(String::as_str);
                let message = owned.or(panic.downcast_ref::<&str>().copied());
                format!(
                    "ran a step that panicked: {}",
                    message.unwrap_or("no message")
                )
            })?;

        let streams = self.request.body()["stream"] == true;
        let mut response = match answer {
            Answer::Error { status, message } => self.error(status, &message),
            Answer::Raw { status, body } => {
                let content_type = if streams && status == 200 {
                    EVENTS
                } else {
                    JSON
                };
                self.respond(status, content_type, vec![Action::Send(body.into())])
            }
            Answer::Reply(reply) => {
                let message = Message::new(reply, self.request.body(), &self.turns, &self.serial);
                self.note_pause(&message.whole);
                match message.error_type() {
                    _ if streams => self.respond(200, EVENTS, message.as_stream()),
                    Some(error_type) => {
                        let known = ERROR_TYPES.iter().find(|(_, name)| *name == error_type);
                        self.error(known.map_or(500, |(status, _)| *status), "Scripted error")
                    }
                    None => self.respond(200, JSON, message.as_json()),
                }
            }
        };
        for (name, value) in headers {
            let (Ok(header), Ok(value)) =
                (HeaderName::try_from(&name), HeaderValue::try_from(value))
            else {
                return Err(format!("has a step with an invalid header {name:?}"));
            };
            response.headers_mut().insert(header, value);
        }
        Ok(response)
    }

    fn note_pause(&self, message: &Value) {
        if message["stop_reason"] == "pause_turn" || message["stop_reason"] == "compaction" {
            let blocks = items(&message["content"]).iter();
            let blocks = blocks.map(|block| Fingerprint::EMPTY.with_unmarked(block));
            self.script.lock().paused.extend(blocks);
        }
    }

    fn error(&self, status: u16, message: &str) -> Response<Playback> {
        let type_of = |status| {
            ERROR_TYPES
                .iter()
                .find(|known| known.0 == status)
                .map(|known| known.1)
        };
        let error_type = type_of(status).or(type_of(if status < 500 { 400 } else { 500 }));
        let mut body = json!({
            "type": "error",
            "error": {"type": error_type, "message": message},
            "request_id": format!("req_{}", self.serial),
        });
        if let Some(code) = rules::error_code(message) {
            body["error"]["details"] = json!({"error_code": code});
        }
        self.respond(status, JSON, vec![Action::Send(body.to_string().into())])
    }

    fn respond(&self, status: u16, content_type: &str, actions: Vec<Action>) -> Response<Playback> {
        Response::builder()
            .status(status)
            .header(CONTENT_TYPE, content_type)
            .header("request-id", format!("req_{}", self.serial))
            .body(Playback::new(actions))
            .unwrap_or_else(|_| {
                self.error(
                    400,
                    &format!("the scripted model has a step with the invalid status {status}"),
                )
            })
    }
}
