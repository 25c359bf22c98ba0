//! Streamable HTTP: a service to mount, and a loopback server around it.

use super::handler::{Handler, RawArguments, arguments_in};
use crate::mcp::{Error, MAX_MESSAGE_BYTES};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited, combinators::BoxBody};
use hyper::{
    Request, Response, StatusCode, Uri,
    body::{Body, Bytes, Incoming},
    http::uri::Authority,
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use std::{
    convert::Infallible,
    fmt,
    net::Ipv4Addr,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};
use tokio::{net::TcpListener, task::JoinSet};

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
const PATH: &str = "/mcp";

type Answer = Response<BoxBody<Bytes, Infallible>>;
type BoxError = Box<dyn std::error::Error + Send + Sync>;

pub(super) fn config(
    hosts: &[String],
    origins: &[String],
) -> Result<StreamableHttpServerConfig, Error> {
    if let Some(host) = hosts.iter().find(|host| host.parse::<Authority>().is_err()) {
        return Err(Error::Setup(format!(
            "`{host}` is not a host; write it as `example.com` or `example.com:8443`"
        )));
    }
    let local = LOOPBACK
        .iter()
        .flat_map(|host| ["http", "https"].map(|scheme| Ok(format!("{scheme}://{host}:*"))));
    let origins = local.chain(origins.iter().map(|origin| with_port(origin)));
    Ok(StreamableHttpServerConfig::default()
        .with_allowed_hosts(LOOPBACK.into_iter().chain(hosts.iter().map(String::as_str)))
        .with_allowed_origins(origins.collect::<Result<Vec<_>, _>>()?)
        .with_max_request_body_bytes(MAX_MESSAGE_BYTES))
}

/// rmcp takes an origin without a port for any port; a browser means the scheme's own.
fn with_port(origin: &str) -> Result<String, Error> {
    let complete = |uri: Uri| {
        let (scheme, usual) = [("http", 80), ("https", 443)]
            .into_iter()
            .find(|(scheme, _)| uri.scheme_str() == Some(scheme))?;
        Some(format!(
            "{scheme}://{}:{}",
            uri.host()?,
            uri.port_u16().unwrap_or(usual)
        ))
    };
    let malformed = || {
        Error::Setup(format!(
            "`{origin}` is not an origin; write it as `https://example.com`"
        ))
    };
    origin.parse().ok().and_then(complete).ok_or_else(malformed)
}

/// A tower service that speaks streamable HTTP at whatever path it is mounted on, as with axum's
/// `Router::route_service("/mcp", service)`. It checks `Host` and `Origin`, and nothing else about
/// who is calling. Made by [`Server::into_service`](super::Server::into_service).
#[derive(Clone)]
pub struct HttpService(Arc<StreamableHttpService<Handler, LocalSessionManager>>);

impl HttpService {
    pub(super) fn new(handler: Handler, config: StreamableHttpServerConfig) -> Self {
        let service =
            StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config);
        Self(Arc::new(service))
    }

    async fn answer<B: Body<Error: Into<BoxError>>>(self, request: Request<B>) -> Answer {
        let (mut head, body) = request.into_parts();
        let bytes = match Limited::new(body, MAX_MESSAGE_BYTES).collect().await {
            Ok(body) => body.to_bytes(),
            Err(error) if error.is::<LengthLimitError>() => {
                return plain(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    format!("A message may have {MAX_MESSAGE_BYTES} bytes"),
                );
            }
            Err(error) => return plain(StatusCode::BAD_REQUEST, error.to_string()),
        };
        if let Some(arguments) = arguments_in(&bytes) {
            head.extensions.insert(RawArguments(arguments.into()));
        }
        self.0
            .handle(Request::from_parts(head, Full::new(bytes)))
            .await
    }
}

fn plain(status: StatusCode, text: String) -> Answer {
    let mut response = Response::new(Full::from(text).boxed());
    *response.status_mut() = status;
    response
}

impl<B> tower_service::Service<Request<B>> for HttpService
where
    B: Body<Data: Send, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Answer;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Answer, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let answer = self.clone().answer(request);
        Box::pin(async { Ok(answer.await) })
    }
}

impl fmt::Debug for HttpService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpService").finish_non_exhaustive()
    }
}

/// An open loopback port, made by [`Server::listen`](super::Server::listen).
#[derive(Debug)]
#[must_use = "nothing is answered until `serve` is awaited"]
pub struct HttpServer {
    listener: TcpListener,
    service: HttpService,
    url: String,
}

impl HttpServer {
    pub(super) async fn bind(service: HttpService, port: u16) -> Result<Self, Error> {
        let failed = |error| Error::Connection(format!("cannot listen on port {port}: {error}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .await
            .map_err(failed)?;
        let url = format!("http://{}{PATH}", listener.local_addr().map_err(failed)?);
        Ok(Self {
            listener,
            service,
            url,
        })
    }

    /// The address to give a host, such as `http://127.0.0.1:8000/mcp`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Serves until the future is dropped, which closes every connection and cancels every call.
    pub async fn serve(self) {
        let _sessions = self
            .service
            .0
            .config
            .cancellation_token
            .clone()
            .drop_guard();
        let mut connections = JoinSet::new();
        loop {
            let Ok((stream, _)) = self.listener.accept().await else {
                // Most likely out of file descriptors, until some connection closes.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            // Without it, small events only arrive later.
            let _ = stream.set_nodelay(true);
            let service = self.service.clone();
            let route = service_fn(move |request| route(service.clone(), request));
            connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), route));
            while connections.try_join_next().is_some() {}
        }
    }
}

async fn route(service: HttpService, request: Request<Incoming>) -> Result<Answer, Infallible> {
    Ok(match request.uri().path().trim_end_matches('/') {
        PATH => service.answer(request).await,
        _ => plain(StatusCode::NOT_FOUND, format!("The MCP endpoint is {PATH}")),
    })
}
