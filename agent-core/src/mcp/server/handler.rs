//! Answers `tools/list` and `tools/call`, on any transport.

use super::{Incoming, Server, stream::Turn};
use crate::{
    Context, Tool, ToolResult,
    mcp::{Error, content},
    tool::{Caller, Gate, Progress},
};
use hyper::http::request::Parts;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        self, CallToolRequestParams, CallToolResponse, JsonObject, ListToolsResult,
        PaginatedRequestParams, ServerConfig, ToolAnnotations,
    },
    service::RequestContext,
};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use std::{
    borrow::Cow,
    collections::HashMap,
    future::poll_fn,
    pin::pin,
    sync::{Arc, Mutex, PoisonError},
};

/// A call's arguments as they arrived. rmcp parses them into `Value`, which rounds long numbers.
#[derive(Clone)]
pub(super) struct RawArguments(pub Arc<str>);

/// The text of the arguments, if the message is a call that has some.
pub(super) fn arguments_in(message: &[u8]) -> Option<&str> {
    #[derive(Deserialize)]
    struct Call<'a> {
        method: String,
        #[serde(borrow)]
        params: Params<'a>,
    }
    #[derive(Deserialize)]
    struct Params<'a> {
        #[serde(borrow)]
        arguments: &'a RawValue,
    }
    let call: Call = serde_json::from_slice(message).ok()?;
    (call.method == "tools/call").then(|| call.params.arguments.get())
}

#[derive(Clone)]
pub(super) struct Handler(Arc<Shared>);

struct Shared {
    server: Server,
    listed: Vec<model::Tool>,
    /// One for each `Authorization` header. The newest protocol has no sessions, so a credential is
    /// all that tells one user from another.
    gates: Mutex<HashMap<Option<String>, Gate>>,
}

impl Handler {
    pub fn new(server: Server) -> Result<Self, Error> {
        let needs_source = |tool: &Tool| {
            let missing = tool.missing_context(&Context::new())?;
            Some(format!(
                "tool `{}` needs a `{missing}` context; give the server a source with `.context(..)`",
                tool.name()
            ))
        };
        if server.context.is_none()
            && let Some(problem) = server.tools.iter().find_map(needs_source)
        {
            return Err(Error::Setup(problem));
        }
        let listed = server
            .tools
            .iter()
            .map(describe)
            .collect::<Result<_, _>>()?;
        Ok(Self(Arc::new(Shared {
            server,
            listed,
            gates: Mutex::default(),
        })))
    }

    fn gate(&self, incoming: &Incoming<'_>) -> Gate {
        let mut gates = self.0.gates.lock().unwrap_or_else(PoisonError::into_inner);
        if gates.len() == gates.capacity() {
            gates.retain(|_, gate| !gate.is_unused());
        }
        let credential = incoming.header("authorization").map(String::from);
        gates.entry(credential).or_default().clone()
    }

    async fn run(&self, incoming: &Incoming<'_>, arguments: &str, turn: &Turn) -> ToolResult {
        let server = &self.0.server;
        let context = match server
            .context
            .as_ref()
            .map(|source| source(incoming))
            .transpose()
        {
            Ok(context) => context.unwrap_or_default(),
            Err(refusal) => return ToolResult::error(format!("Not run: {refusal}")),
        };
        let gate = self.gate(incoming);
        let caller = Caller {
            context: &context,
            gate: Some(&gate),
            observer: Some(&|_: Progress<'_>| turn.end()),
        };
        let mut call = pin!(server.tools.call_as(incoming.tool, arguments, caller));
        poll_fn(|cx| {
            // Once polled, the call is through the gate or has its place in the queue.
            let poll = call.as_mut().poll(cx);
            turn.end();
            poll
        })
        .await
    }
}

fn describe(tool: &Tool) -> Result<model::Tool, Error> {
    tool.definition()?;
    let schema: JsonObject = serde_json::from_str(tool.input_schema().unwrap_or_default())
        .map_err(|error| Error::Setup(format!("the schema of tool `{}`: {error}", tool.name())))?;
    let mut listed = model::Tool::new(
        tool.name().to_owned(),
        tool.description().trim().to_owned(),
        schema,
    );
    listed.annotations = Some(ToolAnnotations::new().read_only(tool.is_read_only()));
    Ok(listed)
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        self.0.server.info.clone()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.listed.clone()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        mut request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let turn = request.extensions.remove::<Turn>().unwrap_or_default();
        let tools = &self.0.server.tools;
        if tools.get(&call.name).is_none() {
            // The protocol makes this an error of the request, not a result.
            let unknown = tools.call(&call.name, "{}").await;
            return Err(ErrorData::invalid_params(unknown.text().into_owned(), None));
        }
        let incoming = Incoming {
            tool: &call.name,
            http: request.extensions.get::<Parts>(),
        };
        let raw = request
            .extensions
            .get()
            .or(incoming.extension::<RawArguments>());
        let arguments = match (call.arguments, raw) {
            (None, _) => Cow::Borrowed("{}"),
            (Some(_), Some(exact)) => Cow::Borrowed(&*exact.0),
            (Some(parsed), None) => Cow::Owned(Value::Object(parsed).to_string()),
        };
        let result = request
            .ct
            .run_until_cancelled(self.run(&incoming, &arguments, &turn))
            .await;
        let result = result.unwrap_or_else(|| ToolResult::error("The call was cancelled."));
        Ok(content::to_mcp(&result).into())
    }
}
