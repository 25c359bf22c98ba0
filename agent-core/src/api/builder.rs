//! Sets a client up.

use super::{
    ApiError, Client,
    client::{Limits, Settings},
};
use reqwest::{
    Url,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, USER_AGENT},
    redirect::Policy,
};
use std::{fmt, time::Duration};

const API_VERSION: &str = "2026-10-21";
const BASE_URL: &str = "https://api.anthropic.com";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Builds a [`Client`]. What is not set here comes from the environment:
/// `ANTHROPIC_API_KEY` or else `ANTHROPIC_AUTH_TOKEN`, `ANTHROPIC_BASE_URL`, and
/// `ANTHROPIC_CUSTOM_HEADERS` (`Name: value` lines).
#[derive(Clone, Default)]
#[must_use]
pub struct ClientBuilder {
    key: Option<String>,
    key_header: Option<String>,
    base_url: Option<String>,
    headers: Vec<(String, String)>,
    betas: Vec<String>,
    http: Option<reqwest::Client>,
    limits: Limits,
}

impl ClientBuilder {
    /// An API key or an OAuth token. It is sent as `Authorization: Bearer`.
    pub fn api_key(mut self, key: impl Into<String>) -> Self {
        self.key = Some(key.into());
        self
    }

    /// Sends the key bare in this header instead, such as `x-api-key` for Microsoft Foundry.
    pub fn key_header(mut self, name: impl Into<String>) -> Self {
        self.key_header = Some(name.into());
        self
    }

    /// Where the API is. A gateway's path prefix is kept.
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.base_url = Some(url.into());
        self
    }

    /// Adds a header to every request.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Turns a beta on for every request.
    pub fn beta(mut self, name: impl Into<String>) -> Self {
        self.betas.push(name.into());
        self
    }

    /// Uses your own HTTP client, with its proxy, TLS and connection settings.
    pub fn http_client(mut self, client: reqwest::Client) -> Self {
        self.http = Some(client);
        self
    }

    /// How often a failed request is repeated. The default is 2.
    pub fn max_retries(mut self, retries: u32) -> Self {
        self.limits.retries = retries;
        self
    }

    /// The longest `retry-after` that is waited for; a longer one is returned as the error. The
    /// default is 60 seconds.
    pub fn max_retry_wait(mut self, wait: Duration) -> Self {
        self.limits.retry_wait = wait;
        self
    }

    /// The time for one attempt at a request that does not stream. The default is 10 minutes.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.limits.attempt = limit;
        self
    }

    /// How long a stream may be silent. The default is 5 minutes.
    pub fn idle_timeout(mut self, limit: Duration) -> Self {
        self.limits.silence = limit;
        self
    }

    /// The most bytes of one reply on the wire. The default is 256 MiB. One event of a stream may
    /// have a quarter of it.
    pub fn max_reply_bytes(mut self, limit: usize) -> Self {
        self.limits.reply_bytes = limit;
        self
    }

    /// Makes the client. It connects when it is first used.
    ///
    /// # Errors
    ///
    /// If there is no key, or the URL or a header is not valid.
    pub fn build(self) -> Result<Client, ApiError> {
        self.build_in(|name| std::env::var(name).ok())
    }

    pub(crate) fn build_in(
        mut self,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Client, ApiError> {
        let given = |value: Option<String>| {
            Some(value?.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let variable = |name| given(variable(name));
        let key = match self.key.take() {
            Some(key) => given(Some(key)).ok_or_else(|| config("the API key is empty"))?,
            None => variable("ANTHROPIC_API_KEY")
                .or_else(|| variable("ANTHROPIC_AUTH_TOKEN"))
                .ok_or_else(|| {
                    config(
                        "no API key: set ANTHROPIC_API_KEY, or use `Client::builder().api_key(..)`",
                    )
                })?,
        };
        let base_url = self
            .base_url
            .take()
            .or_else(|| variable("ANTHROPIC_BASE_URL"));
        let messages = endpoint(base_url.as_deref().unwrap_or(BASE_URL))?;
        let headers = self.headers(
            &key,
            &variable("ANTHROPIC_CUSTOM_HEADERS").unwrap_or_default(),
        )?;
        let http = match self.http {
            Some(_) if self.key_header.is_some() => {
                let problem = "`key_header` cannot go with `http_client`, which could follow a redirect with the key";
                return Err(config(problem));
            }
            Some(http) => http,
            None => own_http_client(&messages)?,
        };
        let mut count_tokens = messages.clone();
        count_tokens.set_path(&format!("{}/count_tokens", messages.path()));
        Ok(Client::new(Settings {
            http,
            messages,
            count_tokens,
            headers,
            key,
            limits: self.limits,
        }))
    }

    fn headers(&self, key: &str, from_environment: &str) -> Result<HeaderMap, ApiError> {
        let mut pairs = vec![
            (CONTENT_TYPE.as_str(), "application/json"),
            (
                USER_AGENT.as_str(),
                concat!("agent-core/", env!("CARGO_PKG_VERSION")),
            ),
            ("anthropic-version", API_VERSION),
        ];
        for line in from_environment
            .lines()
            .filter(|line| !line.trim().is_empty())
        {
            let pair = line.split_once(':');
            pairs.push(
                pair.ok_or_else(|| {
                    config("ANTHROPIC_CUSTOM_HEADERS must hold `Name: value` lines")
                })?,
            );
        }
        pairs.extend(
            self.headers
                .iter()
                .map(|(name, value)| (name.as_str(), value.as_str())),
        );
        let is_beta = |name: &str| name.trim().eq_ignore_ascii_case("anthropic-beta");
        let betas = pairs
            .iter()
            .filter(|pair| is_beta(pair.0))
            .map(|pair| pair.1.trim());
        let betas: Vec<_> = betas.chain(self.betas.iter().map(String::as_str)).collect();
        let betas = betas.join(",");
        if !betas.is_empty() {
            pairs.push(("anthropic-beta", &betas));
        }
        let bearer = format!("Bearer {key}");
        pairs.push(
            self.key_header
                .as_deref()
                .map_or((AUTHORIZATION.as_str(), &bearer), |name| (name, key)),
        );

        let mut headers = HeaderMap::new();
        for (name, value) in pairs {
            let name = HeaderName::try_from(name.trim())
                .map_err(|_| config("a header's name is not valid"))?;
            let invalid = |_| {
                config(format!(
                    "the value of header `{name}` has a character that HTTP forbids"
                ))
            };
            let mut value = HeaderValue::try_from(value.trim()).map_err(invalid)?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(headers)
    }
}

fn config(problem: impl Into<String>) -> ApiError {
    ApiError::Config(problem.into())
}

fn endpoint(base_url: &str) -> Result<Url, ApiError> {
    let url = Url::parse(base_url)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        config("the base URL (ANTHROPIC_BASE_URL) must start with https:// or http://")
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(config(
            "the base URL cannot hold a user or password; send them with `header`",
        ));
    }
    url.set_path(&format!("{}/v1/messages", url.path().trim_end_matches('/')));
    url.set_fragment(None);
    Ok(url)
}

fn own_http_client(url: &Url) -> Result<reqwest::Client, ApiError> {
    crate::http::client_for(url)
        .redirect(Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .build()
        .map_err(|error| config(format!("no HTTP client could be made: {error:?}")))
}

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientBuilder").finish_non_exhaustive()
    }
}
