//! The Model Context Protocol, in both directions.
//!
//! [`Server`] offers a [`ToolSet`](crate::ToolSet) to any MCP host, and [`Remote`] makes a tool set
//! of any MCP server's tools.
//!
//! ```no_run
//! use agent_core::mcp::{Remote, Server};
//!
//! # #[tokio::main] async fn main() -> Result<(), agent_core::mcp::Error> {
//! let remote = Remote::http("http://127.0.0.1:8000/mcp").prefix("notes_").connect().await?;
//! Server::new(remote.tools).serve_stdio().await
//! # }
//! ```

mod content;
mod error;
mod remote;
mod server;

pub use error::Error;
pub use remote::{Remote, RemoteTools};
pub use server::{HttpServer, HttpService, Incoming, Server};

/// The largest message in either direction. It is also rmcp's limit for a line or an event.
const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// How this library names itself to a peer.
fn this_library() -> rmcp::model::Implementation {
    rmcp::model::Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
}
