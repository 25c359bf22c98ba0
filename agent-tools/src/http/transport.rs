//! Sends one request, follows no redirect, and reads the reply within limits.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{ACCEPT_ENCODING, RANGE};
use reqwest::{Client, Response, Url, redirect};
use tokio::sync::OnceCell;
use tokio::time::{Instant, timeout_at};

use super::address::{NotPublic, PublicResolver};
use super::{Failure, Reply, Request, body};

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

/// For each route, a connection pool without and one with TLS, made on first use and shared by
/// clones.
#[derive(Clone, Default)]
pub(super) struct Transport(Arc<[[OnceCell<Client>; 2]; 3]>);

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
        if let Some(fault) = &request.fault {
            return Err(failure(fault.clone(), false, false));
        }
        let client = self.client(route, &request.url).await;
        let client = client.map_err(|cause| failure(cause, false, false))?;
        let mut builder = client
            .request(request.method.clone(), request.url.clone())
            .headers(request.headers.clone());
        // A range of compressed data could not be decompressed.
        if !request.headers.contains_key(RANGE) {
            builder = builder.header(ACCEPT_ENCODING, body::ACCEPTED_ENCODINGS);
        }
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

    async fn client(&self, route: Route, url: &Url) -> Result<&Client, String> {
        // A proxy may itself be reached over TLS.
        let needs_tls = url.scheme() == "https" || route == Route::Proxied;
        let make = async || {
            // The system's certificates are read from disk.
            let made = tokio::task::spawn_blocking(move || new_client(route, needs_tls)).await;
            made.map_err(|error| error.to_string())?
        };
        self.0[route as usize][usize::from(needs_tls)]
            .get_or_try_init(make)
            .await
    }
}

fn new_client(route: Route, needs_tls: bool) -> Result<Client, String> {
    let mut builder = Client::builder()
        .user_agent(USER_AGENT)
        .redirect(redirect::Policy::none())
        .no_decompression()
        .connect_timeout(CONNECT_TIMEOUT);
    // Plain HTTP then works on a machine without certificates, and starts sooner.
    if !needs_tls {
        builder = builder.tls_certs_only([]);
    }
    match route {
        Route::Public => builder.no_proxy().dns_resolver(PublicResolver),
        Route::Direct => builder.no_proxy(),
        Route::Proxied => builder,
    }
    .build()
    .map_err(|error| format!("cannot set up HTTP: {}", root_cause(&error)))
}

/// Reads the body until it ends, holds `max_bytes` after decompression, or the deadline passes.
pub(super) async fn read(
    mut response: Response,
    request: Request,
    max_bytes: usize,
    deadline: Instant,
) -> Reply {
    let (body, cut) = body::read(&mut response, max_bytes, deadline).await;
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
