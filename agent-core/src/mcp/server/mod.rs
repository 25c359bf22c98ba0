//! Offers a tool set to MCP hosts.

mod handler;
mod http;
mod incoming;
mod stream;

pub use http::{HttpServer, HttpService};
pub use incoming::Incoming;

use super::Error;
use crate::{Context, ToolError, ToolSet};
use handler::Handler;
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use std::{fmt, sync::Arc};
use tokio::io::{AsyncRead, AsyncWrite};

type ContextSource = dyn Fn(&Incoming<'_>) -> Result<Context, ToolError> + Send + Sync;

/// An MCP server for a tool set.
///
/// Calls run as they do in [`ToolSet::call`], with its checks, time limits and size limits. A call
/// that the host cancels is dropped. Tools that Anthropic defines have no schema and are left out.
///
/// ```no_run
/// # use agent_core::{mcp, tool, tool_set};
/// # /// Add.
/// # #[tool] async fn add(a: f64, b: f64) -> f64 { a + b }
/// # #[tokio::main] async fn main() -> Result<(), mcp::Error> {
/// mcp::Server::new(tool_set![add]).serve_stdio().await
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Server {
    tools: ToolSet,
    info: ServerConfig,
    context: Option<Arc<ContextSource>>,
    hosts: Vec<String>,
    origins: Vec<String>,
}

impl Server {
    /// A server for these tools.
    pub fn new(tools: impl Into<ToolSet>) -> Self {
        let capabilities = ServerCapabilities::builder().enable_tools().build();
        Self {
            tools: tools.into().filter(|tool| tool.is_custom()),
            info: ServerConfig::new(capabilities).with_server_info(super::this_library()),
            context: None,
            hosts: Vec::new(),
            origins: Vec::new(),
        }
    }

    /// Sets the name and version that hosts show.
    pub fn name(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
        self.info.server_info = Implementation::new(name, version);
        self
    }

    /// Sets advice on using the tools, which a host may give to its model.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.info.instructions = Some(instructions.into());
        self
    }

    /// Sets where `#[context]` values come from. It is asked before each call, and an error from
    /// it becomes that call's error result. Without it, a set that needs context is not served.
    pub fn context(
        mut self,
        source: impl Fn(&Incoming<'_>) -> Result<Context, ToolError> + Send + Sync + 'static,
    ) -> Self {
        self.context = Some(Arc::new(source));
        self
    }

    /// Accepts HTTP requests for this `Host`, such as `tools.example.com` (any port) or
    /// `tools.example.com:8443`. Loopback names are always accepted.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.hosts.push(host.into());
        self
    }

    /// Accepts HTTP requests from pages of this `Origin`, such as `https://app.example.com`.
    /// Loopback origins, and requests with no origin, are always accepted.
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.origins.push(origin.into());
        self
    }

    /// Serves on standard input and output until the input ends. Nothing else in the program may
    /// write to standard output.
    ///
    /// # Errors
    ///
    /// If a tool's definition is faulty or its context has no source, or the host's first message
    /// is not one that can open a connection.
    pub async fn serve_stdio(self) -> Result<(), Error> {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        self.serve_stream(input, output).await
    }

    /// As [`serve_stdio`](Self::serve_stdio), on any pair of streams, such as a socket's halves.
    ///
    /// # Errors
    ///
    /// As for `serve_stdio`.
    pub async fn serve_stream(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<(), Error> {
        stream::serve(Handler::new(self)?, input, output).await
    }

    /// Opens a loopback port for streamable HTTP; 0 picks a free one. Every program on the machine
    /// can reach it.
    ///
    /// # Errors
    ///
    /// As for [`into_service`](Self::into_service), or if the port cannot be opened.
    pub async fn listen(self, port: u16) -> Result<HttpServer, Error> {
        HttpServer::bind(self.into_service()?, port).await
    }

    /// Streamable HTTP as a tower service, to mount in your own server behind your own
    /// authentication.
    ///
    /// # Errors
    ///
    /// If a tool's definition is faulty or its context has no source, or an allowed host or origin
    /// is malformed.
    pub fn into_service(self) -> Result<HttpService, Error> {
        let config = http::config(&self.hosts, &self.origins)?;
        Ok(HttpService::new(Handler::new(self)?, config))
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("tools", &self.tools)
            .finish_non_exhaustive()
    }
}
