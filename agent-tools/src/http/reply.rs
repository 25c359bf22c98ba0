//! A reply whose body has been read, up to the limits.

use std::fmt;
use std::time::{Duration, SystemTime};

use agent_core::ToolError;
use reqwest::header::HeaderMap;
use reqwest::{Method, StatusCode, Url};
use serde::de::DeserializeOwned;

use super::secret::{Secret, redact};

/// A longer `Retry-After` is reported to the model and not waited out.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const EXCERPT_CHARS: usize = 300;

pub(crate) struct Reply {
    pub(crate) status: StatusCode,
    pub(crate) headers: HeaderMap,
    /// Where the reply came from, after any redirects.
    pub(crate) url: Url,
    /// The method of the last request, which a redirect may have changed.
    pub(crate) method: Method,
    /// The status of the first redirect that was followed.
    pub(crate) redirect: Option<StatusCode>,
    /// The body, decompressed.
    pub(crate) body: Vec<u8>,
    /// Why the body is only a part, if it is.
    pub(crate) cut: Option<Cut>,
    pub(super) secrets: Vec<Secret>,
    pub(super) repeatable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    Size(usize),
    Time,
    Broken,
    Damaged,
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size(limit) => write!(f, "the download stopped at the limit of {limit} bytes"),
            Self::Time => f.write_str("the download stopped at the time limit"),
            Self::Broken => f.write_str("the download broke off"),
            Self::Damaged => f.write_str("the compressed data is damaged"),
        }
    }
}

impl Reply {
    /// An error if the body was cut before its first byte, so that there is nothing to show.
    pub(crate) fn check_arrived(&self) -> Result<(), ToolError> {
        let Some(cut) = self.cut.filter(|_| self.body.is_empty()) else {
            return Ok(());
        };
        let message = format!("HTTP {}, but no content arrived: {cut}", self.status);
        Err(match cut {
            Cut::Broken if self.repeatable => self.transient_error(message, None),
            _ => ToolError::new(message),
        })
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        std::str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    /// The body as `T`, or `None` if it has another shape.
    pub(crate) fn json<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&self.body).ok()
    }

    /// `text` without the secrets of the request.
    pub(crate) fn redact(&self, text: impl Into<String>) -> String {
        redact(&self.secrets, text)
    }

    /// The start of the body on one line, without secrets, for an error message.
    pub(crate) fn excerpt(&self) -> String {
        let text = self.redact(String::from_utf8_lossy(&self.body));
        let spaced = text.split_whitespace().flat_map(|w| w.chars().chain([' ']));
        let excerpt: String = spaced
            .filter(|c| !c.is_control())
            .take(EXCERPT_CHARS)
            .collect();
        excerpt.trim_end().to_owned()
    }

    /// An error for this reply, without secrets. It is transient, with the server's `Retry-After`,
    /// after a 429, and after a 408, 500, 502, 503 or 504 to a request that may be repeated.
    pub(crate) fn error(&self, message: impl Into<String>) -> ToolError {
        let status = self.status.as_u16();
        let passing = matches!(status, 408 | 500 | 502..=504);
        // After a redirect, a 429 says nothing about the first request, which may have had its effect.
        let turned_away = status == 429 && (self.repeatable || self.redirect.is_none());
        if turned_away || (passing && self.repeatable) {
            self.transient_error(message, None)
        } else {
            ToolError::new(self.redact(message))
        }
    }

    /// An error that is worth another attempt, after `Retry-After` or else `wait`. A wait of more
    /// than half a minute makes it final.
    pub(crate) fn transient_error(
        &self,
        message: impl Into<String>,
        wait: Option<Duration>,
    ) -> ToolError {
        let message = self.redact(message);
        match self.retry_after().or(wait) {
            None => ToolError::new(message).transient(),
            Some(wait) if wait <= LONGEST_WAIT => ToolError::new(message).retry_after(wait),
            Some(wait) => ToolError::new(format!(
                "{message}\nThe server asks to wait {} seconds before the next request.",
                wait.as_secs()
            )),
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        let value = self.header("retry-after")?.trim();
        if let Ok(seconds) = value.parse() {
            return Duration::try_from_secs_f64(seconds).ok();
        }
        let date = httpdate::parse_http_date(value).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    }
}
