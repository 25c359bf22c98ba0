//! Sends requests, and repeats those that fail in passing.

use super::{ApiError, ClientBuilder, Fields, Message, MessageStream, Outgoing, Rejection};
use crate::backoff::{LONGEST_REQUESTED_WAIT, backoff};
use reqwest::{
    Method, Request, Response, Url,
    header::{HeaderMap, HeaderValue},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    collections::BTreeSet,
    fmt,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};
use tokio::time::{sleep, timeout};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_ERROR_BYTES: usize = 64 << 10;
/// The slowest that a model writes, as the official SDKs assume.
const TOKENS_AN_HOUR: f64 = 128_000.0;

/// A client of the Messages API. Clones share their connections.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    settings: Settings,
    models_without_forced_choice: Mutex<BTreeSet<String>>,
}

pub(super) struct Settings {
    pub http: reqwest::Client,
    pub messages: Url,
    pub count_tokens: Url,
    pub headers: HeaderMap,
    pub key: String,
    pub limits: Limits,
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub retries: u32,
    pub retry_wait: Duration,
    pub attempt: Duration,
    pub silence: Duration,
    pub reply_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            retries: 2,
            retry_wait: LONGEST_REQUESTED_WAIT,
            attempt: Duration::from_secs(600),
            silence: Duration::from_secs(300),
            reply_bytes: 256 << 20,
        }
    }
}

impl Client {
    /// A client with the key in `ANTHROPIC_API_KEY`. [`ClientBuilder`] lists the other variables.
    ///
    /// # Errors
    ///
    /// If there is no key, or a variable is not valid.
    pub fn from_env() -> Result<Self, ApiError> {
        Self::builder().build()
    }

    /// A client with other settings.
    pub fn builder() -> ClientBuilder {
        ClientBuilder::default()
    }

    /// Sends a request body and waits for the whole reply.
    ///
    /// # Errors
    ///
    /// If the last attempt fails, or `max_tokens` could take longer than the client's timeout
    /// (above 21,333 by default): [`stream`](Self::stream) those.
    pub async fn create(&self, request: &(impl Serialize + ?Sized)) -> Result<Message, ApiError> {
        let mut body = fields(request)?;
        body.remove("stream");
        let most = self
            .limits()
            .attempt
            .max(Limits::default().attempt)
            .as_secs_f64()
            / 3600.0
            * TOKENS_AN_HOUR;
        if body
            .get("max_tokens")
            .is_some_and(|tokens: f64| tokens > most)
        {
            let problem = format!(
                "a reply of more than {most:.0} tokens may outlast the timeout; use `stream`"
            );
            return Err(ApiError::Config(problem));
        }
        self.fetch(&self.settings().messages, &encoded(&body)?)
            .await
    }

    /// Sends a request body, and gives the reply as it is written. Nothing is sent until the stream
    /// is read.
    ///
    /// # Errors
    ///
    /// If the request is not a JSON object.
    pub fn stream(&self, request: &(impl Serialize + ?Sized)) -> Result<MessageStream, ApiError> {
        let mut body = fields(request)?;
        body.set("stream", &true);
        Ok(MessageStream::new(self.clone(), encoded(&body)?))
    }

    /// Counts the input tokens of a request body. Its `max_tokens` and `stream` are left out.
    ///
    /// # Errors
    ///
    /// If the last attempt fails.
    pub async fn count_tokens(&self, request: &(impl Serialize + ?Sized)) -> Result<u64, ApiError> {
        let mut body = fields(request)?;
        body.remove("max_tokens");
        body.remove("stream");
        self.count(&encoded(&body)?).await
    }

    pub(crate) async fn count(&self, request: &Outgoing) -> Result<u64, ApiError> {
        #[derive(Deserialize)]
        struct Count {
            input_tokens: u64,
        }
        let count: Count = self.fetch(&self.settings().count_tokens, request).await?;
        Ok(count.input_tokens)
    }

    /// No capability tells whether a model takes a forced choice, so a rejection is remembered.
    pub(crate) fn models_without_forced_choice(
        &self,
    ) -> impl std::ops::DerefMut<Target = BTreeSet<String>> {
        let models = self.0.models_without_forced_choice.lock();
        models.unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn host(&self) -> &str {
        self.settings().messages.host_str().unwrap_or("")
    }

    pub(super) fn new(settings: Settings) -> Self {
        Self(Arc::new(Shared {
            settings,
            models_without_forced_choice: Mutex::default(),
        }))
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.settings().limits
    }

    async fn fetch<T: DeserializeOwned>(
        &self,
        url: &Url,
        request: &Outgoing,
    ) -> Result<T, ApiError> {
        let limits = self.limits();
        let mut retries = 0;
        loop {
            let attempt = async {
                let mut response = self.send(url, request).await?;
                let mut body = Vec::new();
                read(&mut response, &mut body, limits.reply_bytes).await?;
                serde_json::from_slice(&body).map_err(ApiError::malformed)
            };
            let error = match timeout(limits.attempt, attempt).await {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(error)) => error,
                Err(_) => ApiError::Timeout(limits.attempt),
            };
            sleep(self.wait_before_retry(&error, retries).ok_or(error)?).await;
            retries += 1;
        }
    }

    /// `None` if the request is not to be repeated.
    pub(super) fn wait_before_retry(
        &self,
        error: &ApiError,
        retries_so_far: u32,
    ) -> Option<Duration> {
        if !error.is_transient() || retries_so_far >= self.limits().retries {
            return None;
        }
        match error
            .rejection()
            .and_then(|rejection| rejection.retry_after)
        {
            Some(wait) => (wait <= self.limits().retry_wait).then_some(wait),
            None => Some(backoff(FIRST_BACKOFF, retries_so_far)),
        }
    }

    /// One attempt, as far as the headers of a successful response.
    pub(super) async fn send(&self, url: &Url, request: &Outgoing) -> Result<Response, ApiError> {
        let mut post = Request::new(Method::POST, url.clone());
        *post.headers_mut() = self.headers(&request.betas)?;
        *post.body_mut() = Some(request.body());
        let mut response = self
            .settings()
            .http
            .execute(post)
            .await
            .map_err(ApiError::connection)?;
        if response.url() != url {
            return Err(ApiError::malformed(
                "the request was redirected; set the base URL to the new address",
            ));
        }
        if response.status().is_success() {
            return Ok(response);
        }
        let mut body = Vec::new();
        // The status is the news, even if the body breaks off.
        _ = read(&mut response, &mut body, MAX_ERROR_BYTES).await;
        Err(self.rejection(response.status().as_u16(), response.headers(), &body))
    }

    pub(super) fn rejection(&self, status: u16, headers: &HeaderMap, body: &[u8]) -> ApiError {
        let rejection = Rejection::new(status, headers, body, &self.settings().key);
        ApiError::Rejected(Box::new(rejection))
    }

    fn headers(&self, betas: &[String]) -> Result<HeaderMap, ApiError> {
        let mut headers = self.settings().headers.clone();
        if !betas.is_empty() {
            let own = headers
                .get("anthropic-beta")
                .and_then(|own| own.to_str().ok());
            let own = own.into_iter().flat_map(|own| own.split(','));
            let all: BTreeSet<_> = own.chain(betas.iter().map(String::as_str)).collect();
            let all = HeaderValue::try_from(Vec::from_iter(all).join(","));
            let all = all.map_err(|_| ApiError::Config("a beta's name is not valid".into()))?;
            headers.insert("anthropic-beta", all);
        }
        Ok(headers)
    }
}

async fn read(response: &mut Response, body: &mut Vec<u8>, limit: usize) -> Result<(), ApiError> {
    while let Some(chunk) = response.chunk().await.map_err(ApiError::connection)? {
        body.extend_from_slice(&chunk);
        if body.len() > limit {
            return Err(ApiError::TooLarge(limit));
        }
    }
    Ok(())
}

fn not_an_object(error: serde_json::Error) -> ApiError {
    ApiError::Config(format!("the request is not a JSON object: {error}"))
}

fn fields(request: &(impl Serialize + ?Sized)) -> Result<Fields, ApiError> {
    let text = serde_json::to_string(request).map_err(not_an_object)?;
    serde_json::from_str(&text).map_err(not_an_object)
}

fn encoded(body: &Fields) -> Result<Outgoing, ApiError> {
    serde_json::to_vec(body)
        .map(Outgoing::whole)
        .map_err(not_an_object)
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("host", &self.host())
            .finish_non_exhaustive()
    }
}
