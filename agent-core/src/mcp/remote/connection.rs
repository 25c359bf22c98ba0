//! An open connection to a server: listing its tools and calling them.

use super::endpoint::Endpoint;
use crate::{
    Content, ToolError,
    mcp::{MAX_MESSAGE_BYTES, content, this_library},
    tool::chain,
};
use reqwest::{StatusCode, Url, redirect};
use rmcp::{
    RoleClient, ServiceError,
    model::{
        CallToolRequestParams, ClientCapabilities, ClientConfig, ListToolsRequest,
        PaginatedRequestParams, ProtocolVersion,
    },
    service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService},
    transport::{
        StreamableHttpClientTransport, TokioChildProcess,
        streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError},
    },
};
use serde_json::{Number, Value};
use std::{collections::HashSet, error::Error};

/// The most that the API takes in one request.
const MAX_TOOLS: usize = 10_000;

pub(super) struct Connection {
    service: RunningService<RoleClient, ClientConfig>,
    url: Option<Url>,
}

impl Connection {
    pub async fn open(endpoint: &Endpoint) -> Result<Self, String> {
        let newest_first = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: None,
        };
        match Self::open_as(endpoint, newest_first).await {
            // Some older servers exit, or answer nonsense, when asked anything before `initialize`.
            Err(first) => Self::open_as(endpoint, ClientLifecycleMode::Initialize)
                .await
                .map_err(|second| match second == first {
                    true => first,
                    false => format!("{first}; with the older handshake: {second}"),
                }),
            opened => opened,
        }
    }

    async fn open_as(endpoint: &Endpoint, mode: ClientLifecycleMode) -> Result<Self, String> {
        let client = ClientConfig::new(ClientCapabilities::default(), this_library())
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let (opened, url) = match endpoint {
            Endpoint::Child(program) => {
                let child = TokioChildProcess::new(program.command())
                    .map_err(|error| format!("it did not start: {error}"))?;
                (client.serve_with_lifecycle(child, mode).await, None)
            }
            Endpoint::Http(url, headers) => {
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                    .custom_headers(headers.clone())
                    .max_json_response_size(MAX_MESSAGE_BYTES);
                let transport =
                    StreamableHttpClientTransport::with_client(http_client(url)?, config);
                (
                    client.serve_with_lifecycle(transport, mode).await,
                    Some(url.clone()),
                )
            }
        };
        match opened {
            Ok(service) => Ok(Self { service, url }),
            Err(error) if error.is_authorization_required() => {
                Err("it wants a valid credential; send one with `header`".into())
            }
            Err(error) => Err(explain(&error, url.as_ref())),
        }
    }

    /// The entries stay plain JSON, since rmcp's typed list fails as a whole over one bad tool.
    pub async fn list_tools(&self) -> Result<Vec<Value>, String> {
        let server = self.service.peer_info();
        if server.is_some_and(|server| server.capabilities.tools.is_none()) {
            return Ok(Vec::new());
        }
        let (mut tools, mut cursors, mut cursor) = (Vec::new(), HashSet::new(), None);
        loop {
            let request =
                ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
            let page = self.service.send_request(request.into()).await;
            let page = page.map_err(|error| {
                format!(
                    "listing its tools failed: {}",
                    explain(&error, self.url.as_ref())
                )
            })?;
            let mut page = serde_json::to_value(page).map_err(|error| error.to_string())?;
            let Some(Value::Array(entries)) = page.get_mut("tools") else {
                return Err("its answer to `tools/list` has no list of tools".into());
            };
            tools.append(entries);
            if tools.len() > MAX_TOOLS {
                return Err(format!("it lists more than {MAX_TOOLS} tools"));
            }
            cursor = match page["nextCursor"].as_str() {
                None | Some("") => return Ok(tools),
                Some(next) if cursors.len() < MAX_TOOLS && cursors.insert(next.to_owned()) => {
                    Some(next.to_owned())
                }
                Some(_) => return Err("its list of tools never ends".into()),
            };
        }
    }

    /// Dropping the future tells the server to cancel the call.
    pub async fn call(&self, name: String, arguments: &str) -> Result<Content, ToolError> {
        if let Some(integer) = rounded_integer(arguments) {
            return Err(ToolError::new(format_args!(
                "Not run: {integer:.40} is too large to send exactly. Whole numbers must fit in 64 bits."
            )));
        }
        if self.service.is_transport_closed() {
            return Err("Not run: the tool's server has stopped.".into());
        }
        let call =
            CallToolRequestParams::new(name).with_arguments(serde_json::from_str(arguments)?);
        match self.service.call_tool(call).await {
            Ok(result) => content::from_mcp(result),
            Err(ServiceError::McpError(error)) => Err(ToolError::new(error.message)),
            // Never transient: the server may have done the work before it failed.
            Err(error) => Err(ToolError::new(format_args!(
                "The tool's server failed, so the outcome is unknown: {}",
                explain(&error, self.url.as_ref())
            ))),
        }
    }
}

/// rmcp's own client is set up the same way, but panics if it cannot be built.
fn http_client(url: &Url) -> Result<reqwest::Client, String> {
    let origin = url.origin();
    let within_origin = redirect::Policy::custom(move |attempt| {
        let keeps_body = matches!(
            attempt.status(),
            StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT
        );
        match keeps_body && attempt.url().origin() == origin && attempt.previous().len() <= 10 {
            true => attempt.follow(),
            false => attempt.stop(),
        }
    });
    // Reusing a connection whose event stream was not read to its end stalls for 40 ms.
    let builder = crate::http::client_for(url)
        .pool_max_idle_per_host(0)
        .redirect(within_origin);
    builder.build().map_err(|error| chain(&error))
}

/// An error with its causes, but without the URL's path and query, which can hold a key.
fn explain(error: &(dyn Error + 'static), url: Option<&Url>) -> String {
    let message = chain(transport_cause(error).unwrap_or(error));
    let Some(url) = url else { return message };
    let origin = url.origin().ascii_serialization();
    let query = url
        .query()
        .map(|query| format!("?{query}"))
        .unwrap_or_default();
    let sent = format!("{origin}{}{query}", url.path());
    message
        .replace(url.as_str(), &origin)
        .replace(&sent, &origin)
}

/// rmcp wraps a transport's error in long type names, and hides the causes of reqwest's.
fn transport_cause<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    let wrapped = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(ServiceError::TransportSend(error)), _)
        | (_, Some(ClientInitializeError::TransportError { error, .. })) => &*error.error,
        _ => return None,
    };
    match wrapped.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => Some(error),
        _ => Some(wrapped),
    }
}

/// The first whole number in valid JSON that would change on its way through rmcp's `Value`.
fn rounded_integer(json: &str) -> Option<&str> {
    let (mut in_string, mut escaped) = (false, false);
    let mut literals = json.split(move |c: char| {
        let was_in_string = in_string;
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        was_in_string || !(c.is_ascii_alphanumeric() || "+-.".contains(c))
    });
    literals.find(|literal| {
        literal.len() > 18
            && !literal.contains(['.', 'e', 'E'])
            && !literal
                .parse::<Number>()
                .is_ok_and(|number| number.to_string() == *literal)
    })
}
