//! Sends one request, follows no redirect, and reads the reply within limits.

use std::error::Error;
use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::{Client, Response, Url, redirect};
use tokio::time::{Instant, timeout_at};

use super::address::{NotPublic, PublicResolver};
use super::reply::Cut;
use super::{Failure, Reply, Request};

const USER_AGENT: &str = concat!("agent-tools/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Keeps a deadline representable whatever timeout was configured.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// How a connection is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// A name is dialled only at its public addresses. No proxy, which would resolve for itself.
    Public,
    /// Any address, and no proxy.
    Direct,
    /// Any address, through the proxy that the environment names, if any.
    Proxied,
}

/// One connection pool for each route, made on first use and shared by clones.
#[derive(Clone, Default)]
pub(super) struct Transport(Arc<[OnceLock<Result<Client, String>>; 3]>);

impl Transport {
    /// Returns once the head of the reply has arrived.
    pub(super) async fn start(
        &self,
        route: Route,
        request: &Request,
        deadline: Instant,
    ) -> Result<Response, Failure> {
        let failure = |message: String, maybe_sent, passing| Failure {
            message,
            maybe_sent,
            passing,
            repeatable: request.repeatable,
        };
        let client = match (&request.fault, self.client(route)) {
            (Some(fault), _) | (_, Err(fault)) => return Err(failure(fault.clone(), false, false)),
            (None, Ok(client)) => client,
        };
        let mut builder = client
            .request(request.method.clone(), request.url.clone())
            .headers(request.headers.clone());
        if let Some(body) = &request.body {
            builder = builder.body(body.clone());
        }
        let host = authority(&request.url);
        let error = match timeout_at(deadline, builder.send()).await {
            Ok(Ok(response)) => return Ok(response),
            Ok(Err(error)) => error.without_url(),
            Err(_) => {
                let message = format!("timed out waiting for {host} to answer");
                return Err(failure(message, true, false));
            }
        };
        let cause = root_cause(&error);
        Err(if cause.is::<NotPublic>() {
            failure(NotPublic::explain(&host), false, false)
        } else if error.is_builder() {
            failure(format!("the request is not valid: {cause}"), false, false)
        } else if error.is_dns() {
            let message = format!("cannot find {host} ({cause}); check the host name");
            failure(message, false, false)
        } else if error.is_connect() {
            // Only the operating system's errors pass; a bad certificate does not.
            let system = cause.downcast_ref().and_then(io::Error::raw_os_error);
            let passing = system.is_some() || error.is_timeout();
            failure(format!("cannot connect to {host}: {cause}"), false, passing)
        } else {
            let message = format!("the connection to {host} broke: {cause}");
            failure(message, true, true)
        })
    }

    fn client(&self, route: Route) -> &Result<Client, String> {
        self.0[route as usize].get_or_init(|| {
            let builder = Client::builder()
                .user_agent(USER_AGENT)
                .redirect(redirect::Policy::none())
                .connect_timeout(CONNECT_TIMEOUT);
            match route {
                Route::Public => builder.no_proxy().dns_resolver(PublicResolver),
                Route::Direct => builder.no_proxy(),
                Route::Proxied => builder,
            }
            .build()
            .map_err(|error| format!("cannot set up HTTP: {}", root_cause(&error)))
        })
    }
}

/// Reads the body until it ends, holds `max_bytes` after decompression, or the deadline passes.
pub(super) async fn read(
    mut response: Response,
    request: Request,
    max_bytes: usize,
    deadline: Instant,
) -> Reply {
    let mut body = Vec::new();
    let cut = loop {
        match timeout_at(deadline, response.chunk()).await {
            Ok(Ok(Some(chunk))) => {
                let room = max_bytes - body.len();
                body.extend_from_slice(&chunk[..chunk.len().min(room)]);
                if chunk.len() > room {
                    break Some(Cut::Size(max_bytes));
                }
            }
            Ok(Ok(None)) => break None,
            Ok(Err(_)) => break Some(Cut::Broken),
            Err(_) => break Some(Cut::Time),
        }
    };
    Reply {
        status: response.status(),
        headers: std::mem::take(response.headers_mut()),
        url: request.url,
        method: request.method,
        redirect: None,
        body,
        cut,
        secrets: request.secrets,
        repeatable: request.repeatable,
    }
}

pub(super) fn deadline_after(timeout: Duration) -> Instant {
    Instant::now() + timeout.min(LONGEST_TIMEOUT)
}

/// The host and any unusual port: the only part of a URL that an error may quote.
pub(super) fn authority(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
}

fn root_cause<'a>(mut error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    while let Some(source) = error.source() {
        error = source;
    }
    error
}
