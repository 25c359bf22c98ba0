//! Why a request failed, and whether another attempt can help.

use reqwest::header::HeaderMap;
use serde_json::Value;
use std::{
    error::Error,
    fmt,
    sync::Arc,
    time::{Duration, SystemTime},
};

const MAX_MESSAGE_BYTES: usize = 2000;

/// Why a request gave no reply. The credential never appears in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ApiError {
    /// The client or the request is set up wrongly. Nothing was sent.
    Config(String),
    /// The API answered with an error, at once or in the middle of a stream.
    Rejected(Box<Rejection>),
    /// The connection could not be made, or broke before the reply was whole.
    Connection(Arc<dyn Error + Send + Sync>),
    /// The server was silent, or had not finished, after this long.
    Timeout(Duration),
    /// What came back is not a valid reply.
    Malformed(String),
    /// The reply, or one event in it, is longer than this many bytes.
    TooLarge(usize),
}

/// An error that the API, or a proxy before it, sent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rejection {
    /// The HTTP status. It is 200 for an error inside a stream.
    pub status: u16,
    /// The error's `type`, such as `rate_limit_error`. Empty if the body is not the API's.
    pub kind: String,
    /// The `error_code` among its details.
    pub code: Option<String>,
    /// Its message, or else the start of the body.
    pub message: String,
    /// What to quote to Anthropic's support.
    pub request_id: Option<String>,
    /// How long the server asked the client to wait.
    pub retry_after: Option<Duration>,
    should_retry: Option<bool>,
}

impl ApiError {
    /// Whether the same request may succeed later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Rejected(rejection) => rejection.is_transient(),
            Self::Connection(_) | Self::Timeout(_) => true,
            Self::Config(_) | Self::Malformed(_) | Self::TooLarge(_) => false,
        }
    }

    /// The API's own error, if it sent one.
    pub fn rejection(&self) -> Option<&Rejection> {
        match self {
            Self::Rejected(rejection) => Some(rejection),
            _ => None,
        }
    }

    /// The API gives these 400s no code, so only their words tell them apart.
    pub(crate) fn is_invalid_request_about(&self, words: &str) -> bool {
        self.rejection()
            .is_some_and(|error| error.status == 400 && error.message.contains(words))
    }

    pub(super) fn connection(error: reqwest::Error) -> Self {
        // A gateway's URL can hold a secret.
        Self::Connection(Arc::new(error.without_url()))
    }

    pub(super) fn malformed(problem: impl fmt::Display) -> Self {
        Self::Malformed(shortened(problem.to_string()))
    }
}

impl Rejection {
    /// Some proxies quote the request's credential back, hence `secret`.
    pub(super) fn new(status: u16, headers: &HeaderMap, body: &[u8], secret: &str) -> Self {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let envelope: Value = serde_json::from_slice(body).unwrap_or_default();
        let text = |pointer| {
            envelope
                .pointer(pointer)
                .and_then(Value::as_str)
                .map(String::from)
        };
        let mut message =
            text("/error/message").unwrap_or_else(|| String::from_utf8_lossy(body).into());
        // A shorter key is a placeholder, and would match ordinary words.
        if secret.len() >= 8 {
            message = message.replace(secret, "[credential]");
        }
        let seconds = |text: &str, unit: f64| {
            Duration::try_from_secs_f64(text.parse::<f64>().ok()? * unit).ok()
        };
        let until = |date| {
            httpdate::parse_http_date(date)
                .ok()?
                .duration_since(SystemTime::now())
                .ok()
        };
        let retry_after = header("retry-after-ms")
            .and_then(|text| seconds(text, 0.001))
            .or_else(|| {
                header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text)))
            });
        Self {
            status,
            kind: text("/error/type").unwrap_or_default(),
            code: text("/error/details/error_code"),
            message: shortened(message),
            request_id: header("request-id")
                .map(String::from)
                .or_else(|| text("/request_id")),
            retry_after: retry_after.filter(|wait| !wait.is_zero()),
            should_retry: header("x-should-retry").and_then(|flag| flag.parse().ok()),
        }
    }

    fn is_transient(&self) -> bool {
        self.should_retry.unwrap_or(match self.status {
            _ if self.code.as_deref() == Some("enforced_spend_limit_reached") => false,
            200 => matches!(
                self.kind.as_str(),
                "overloaded_error" | "api_error" | "rate_limit_error" | "timeout_error"
            ),
            status => matches!(status, 408 | 409 | 429 | 500..),
        })
    }
}

fn shortened(mut message: String) -> String {
    message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
    message
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Config(problem) => f.write_str(problem),
            Self::Rejected(rejection) => rejection.fmt(f),
            Self::Connection(error) => {
                f.write_str("the connection to the API failed")?;
                let first: &dyn Error = &**error;
                std::iter::successors(Some(first), |&error| error.source())
                    .try_for_each(|cause| write!(f, ": {cause}"))
            }
            Self::Timeout(limit) => write!(f, "the API timed out after {limit:?}"),
            Self::Malformed(problem) => write!(f, "the API's reply is malformed: {problem}"),
            Self::TooLarge(limit) => write!(f, "the API's reply passed the limit of {limit} bytes"),
        }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status {
            200 => f.write_str("the API broke off its reply")?,
            status => write!(f, "the API answered {status}")?,
        }
        if !self.kind.is_empty() {
            write!(f, " ({})", self.kind)?;
        }
        write!(f, ": {}", self.message)?;
        self.request_id
            .iter()
            .try_for_each(|id| write!(f, " [request {id}]"))
    }
}

impl Error for ApiError {}
