//! Requests to a service whose address the user configured.

use std::fmt;
use std::time::Duration;

use reqwest::Url;
use url::Host;

use super::reply::Cut;
use super::transport::{self, Route, Transport};
use super::{Failure, InvalidSetting, Reply, Request};

const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_BYTES: usize = 4 << 20;

/// A client for trusted addresses, private ones included. It follows no redirect, so no
/// credential can leave the configured origin: a 3xx comes back like any other status.
#[derive(Clone, Default)]
pub(crate) struct Service {
    transport: Transport,
}

impl Service {
    /// Any status is `Ok`. The body of a 2xx reply is complete.
    pub(crate) async fn send(&self, request: Request) -> Result<Reply, Failure> {
        let request = request.with_login_as_header();
        let deadline = transport::deadline_after(TIMEOUT);
        let route = if is_loopback(&request.url) {
            Route::Direct
        } else {
            Route::Proxied
        };
        let response = self.transport.start(route, &request, deadline).await?;
        let reply = transport::read(response, request, MAX_BYTES, deadline).await;
        match reply.cut {
            Some(cut) if reply.status.is_success() => Err(Failure {
                message: format!(
                    "the reply of {} is incomplete: {cut}",
                    transport::authority(&reply.url)
                ),
                maybe_sent: true,
                passing: cut == Cut::Broken,
                repeatable: reply.repeatable,
            }),
            _ => Ok(reply),
        }
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service").finish_non_exhaustive()
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// A configured http or https URL. `user:password@` in it is sent as Basic authentication;
/// `Debug` shows neither that nor the query.
#[derive(Clone)]
pub(crate) struct BaseUrl(Url);

impl BaseUrl {
    /// `setting` names the value in the error, as in "the Slack base URL".
    pub(crate) fn parse(setting: &str, text: &str) -> Result<Self, InvalidSetting> {
        match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Self(url)),
            _ => Err(InvalidSetting(format!(
                "{setting} must be a full http:// or https:// URL"
            ))),
        }
    }

    /// For a default that is written in the source.
    pub(crate) fn from_static(text: &'static str) -> Self {
        Self::parse("a built-in URL", text).expect("built-in URLs are valid")
    }

    /// The base, with or without a final slash, followed by `segments`, each percent-encoded.
    pub(crate) fn join(&self, segments: &[&str]) -> Url {
        let mut url = self.0.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }
}

impl fmt::Debug for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = self.0.origin().ascii_serialization();
        write!(f, "{origin}{}", self.0.path())
    }
}
