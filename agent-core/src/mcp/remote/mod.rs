//! Makes a tool set of an MCP server's tools.

mod connection;
mod endpoint;
mod names;
mod schema;

use super::Error;
use crate::{Tool, ToolSet, ToolSetError};
use connection::Connection;
use endpoint::Endpoint;
use names::Names;
use serde_json::{Value, value::RawValue};
use std::{collections::HashSet, ffi::OsStr, fmt, sync::Arc, time::Duration};

/// An MCP server whose tools you want to use.
///
/// ```no_run
/// # use agent_core::mcp::{self, Remote};
/// # #[tokio::main] async fn main() -> Result<(), mcp::Error> {
/// let notes = Remote::command("python3", ["notes_server.py"]).prefix("notes_").connect().await?;
/// let result = notes.tools.call("notes_search", r#"{"query": "milk"}"#).await;
/// # Ok(()) }
/// ```
#[must_use]
pub struct Remote {
    /// An error holds the first wrong setting, until `connect` reports it.
    endpoint: Result<Endpoint, String>,
    prefix: String,
    trusts_read_only: bool,
    connect_timeout: Duration,
}

/// The tools of a connected server. `tool_set![..remote_tools]` takes it as it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoteTools {
    /// The tools that can be offered to the model. The connection lasts as long as any of them,
    /// and a child process is stopped with it.
    pub tools: ToolSet,
    /// Why each of the others was left out.
    pub skipped: Vec<ToolSetError>,
}

impl From<RemoteTools> for ToolSet {
    fn from(remote: RemoteTools) -> Self {
        remote.tools
    }
}

impl Remote {
    /// A server to start as a child process. It shares this program's standard error.
    ///
    /// Of this program's environment it gets only the likes of `PATH` and `HOME`, so that no key
    /// reaches it by accident; add more with [`env`](Self::env).
    pub fn command(
        program: impl AsRef<OsStr>,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Self {
        Self::at(Ok(Endpoint::command(program, args)))
    }

    /// A server that speaks streamable HTTP at this URL.
    pub fn http(url: impl AsRef<str>) -> Self {
        Self::at(Endpoint::http(url.as_ref()))
    }

    fn at(endpoint: Result<Endpoint, String>) -> Self {
        Self {
            endpoint,
            prefix: String::new(),
            trusts_read_only: false,
            connect_timeout: Duration::from_secs(60),
        }
    }

    /// Sets an environment variable of the child process.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.endpoint = self
            .endpoint
            .and_then(|endpoint| endpoint.with_env(name.as_ref(), value.as_ref()));
        self
    }

    /// Sets a header of every HTTP request, such as `Authorization`.
    pub fn header(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        self.endpoint = self
            .endpoint
            .and_then(|endpoint| endpoint.with_header(name.as_ref(), value.as_ref()));
        self
    }

    /// Puts `prefix` before each tool's name. Unlike [`ToolSet::prefixed`], it shortens a name that
    /// becomes too long.
    pub fn prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = prefix.into();
        self
    }

    /// Believes the server when it says that a tool is read-only. Such a tool may start before the
    /// model's reply is complete, and approval hooks commonly let it pass.
    pub fn trust_read_only_hints(mut self) -> Self {
        self.trusts_read_only = true;
        self
    }

    /// Sets how long starting, connecting and listing the tools may take together. The default is
    /// 60 seconds. For the time limit of calls, use [`ToolSet::timeout`].
    pub fn connect_timeout(mut self, limit: Duration) -> Self {
        self.connect_timeout = limit;
        self
    }

    /// Connects, and reads every page of the server's list of tools.
    ///
    /// # Errors
    ///
    /// If a setting is wrong, or the server cannot be started, reached or understood in time.
    pub async fn connect(self) -> Result<RemoteTools, Error> {
        let endpoint = self.endpoint.map_err(Error::Setup)?;
        let mut names = Names::new(self.prefix).map_err(Error::Setup)?;
        let (label, limit) = (endpoint.label(), self.connect_timeout);
        let opening = async {
            let connection = Connection::open(&endpoint).await?;
            let listed = connection.list_tools().await?;
            Ok((Arc::new(connection), listed))
        };
        let (connection, listed) = tokio::time::timeout(limit, Box::pin(opening))
            .await
            .unwrap_or_else(|_| Err(format!("no answer within {limit:?}")))
            .map_err(|problem| {
                Error::Connection(format!("cannot use the MCP server {label}: {problem}"))
            })?;

        names.reserve(listed.iter().filter_map(|entry| entry["name"].as_str()));
        let (mut tools, mut skipped, mut seen) = (ToolSet::new(), Vec::new(), HashSet::new());
        for entry in &listed {
            let remote_name = entry["name"].as_str().unwrap_or_default();
            let tool = match remote_name {
                "" => Err("it has no name".into()),
                name if !seen.insert(name) => Err("the server lists it twice".into()),
                name => adopt(entry, name, names.local(name), &connection),
            };
            let read_only = self.trusts_read_only && entry["annotations"]["readOnlyHint"] == true;
            match tool {
                Ok(tool) => tools = tools.merge(if read_only { tool.read_only() } else { tool })?,
                Err(problem) => skipped.push(ToolSetError::Definition {
                    tool: remote_name.into(),
                    problem,
                }),
            }
        }
        Ok(RemoteTools { tools, skipped })
    }
}

/// A local tool that forwards to the listed one, or why the API would reject it.
fn adopt(
    entry: &Value,
    remote_name: &str,
    name: String,
    connection: &Arc<Connection>,
) -> Result<Tool, String> {
    if entry["execution"]["taskSupport"] == "required" {
        return Err("it runs only as an MCP task".into());
    }
    let mut description = entry["description"]
        .as_str()
        .or(entry["title"].as_str())
        .unwrap_or_default()
        .to_owned();
    let schema = schema::adapt(entry["inputSchema"].clone(), &mut description);
    let (connection, remote_name) = (Arc::clone(connection), remote_name.to_owned());
    let tool = Tool::new(
        name,
        description,
        schema,
        move |arguments: Box<RawValue>| {
            let (connection, remote_name) = (Arc::clone(&connection), remote_name.clone());
            async move { connection.call(remote_name, arguments.get()).await }
        },
    );
    match tool.definition() {
        Ok(_) => Ok(tool),
        Err(ToolSetError::Definition { problem, .. }) => Err(problem),
        Err(other) => Err(other.to_string()),
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Remote")
            .field(&self.endpoint.as_ref().map(Endpoint::label))
            .finish()
    }
}
