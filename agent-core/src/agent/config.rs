//! An agent's settings.

use super::{
    BoxFuture, Cache, Conversation, Decision, Effort, Run, RunError, Thinking, ToolCall,
    request::Prefix, run::Chat,
};
use crate::{Client, Content, ToolSet};
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::{Arc, OnceLock},
    time::Duration,
};

pub(super) type Hook = Arc<dyn Fn(ToolCall) -> BoxFuture<'static, Decision> + Send + Sync>;

/// A model with its instructions, tools and limits. Cloning is cheap, and one agent can serve any
/// number of runs at once.
#[derive(Clone)]
#[must_use]
pub struct Agent(pub(super) Arc<Config>);

#[derive(Clone)]
pub(super) struct Config {
    pub client: Client,
    pub model: String,
    pub max_tokens: u32,
    pub system: String,
    pub tools: ToolSet,
    pub cache: Cache,
    pub effort: Option<Effort>,
    pub fields: BTreeMap<String, Value>,
    /// The entries of `context_management.edits`, by type.
    pub context_edits: BTreeMap<&'static str, Value>,
    pub betas: BTreeSet<String>,
    pub parallel_calls: bool,
    pub concurrency: usize,
    pub max_turns: u32,
    pub token_budget: Option<u64>,
    pub time_budget: Option<Duration>,
    pub hook: Option<Hook>,
    pub trace_content: bool,
    pub prefix: OnceLock<Result<Prefix, String>>,
}

impl Agent {
    /// An agent on `claude-sonnet-5-6`, with no tools.
    pub fn new(client: Client) -> Self {
        Self(Arc::new(Config {
            client,
            model: "claude-sonnet-5-6".into(),
            max_tokens: 32_000,
            system: String::new(),
            tools: ToolSet::new(),
            cache: Cache::default(),
            effort: None,
            fields: BTreeMap::new(),
            context_edits: BTreeMap::new(),
            betas: BTreeSet::new(),
            parallel_calls: true,
            concurrency: 16,
            max_turns: 50,
            token_budget: None,
            time_budget: None,
            hook: None,
            trace_content: false,
            prefix: OnceLock::new(),
        }))
    }

    /// Starts a new conversation with this prompt: text, or [`Content`] with images and documents.
    pub fn run(&self, prompt: impl Into<Content>) -> Run<'static> {
        Run::new(self, Chat::Own(Box::default()), Some(prompt.into()))
    }

    /// Adds a prompt to a conversation. Calls that still wait for approval are declined.
    pub fn send<'a>(
        &self,
        conversation: &'a mut Conversation,
        prompt: impl Into<Content>,
    ) -> Run<'a> {
        Run::new(self, Chat::Lent(conversation), Some(prompt.into()))
    }

    /// Goes on after a pause, a limit, an error or a cancel. No call that has run is run again.
    pub fn resume<'a>(&self, conversation: &'a mut Conversation) -> Run<'a> {
        Run::new(self, Chat::Lent(conversation), None)
    }

    /// The input tokens of a first request with this prompt, tools and system prompt included.
    ///
    /// # Errors
    ///
    /// If the agent is set up wrongly or the request fails.
    pub async fn count_tokens(&self, prompt: impl Into<Content>) -> Result<u64, RunError> {
        let request = self.0.counting_request(&prompt.into())?;
        let count = self.0.client.count(&request).await;
        count.map_err(|error| super::RunErrorKind::Api(error).into())
    }

    /// Sets the model's id.
    pub fn model(self, id: impl Into<String>) -> Self {
        self.edited(|config| config.model = id.into())
    }

    /// Sets the system prompt.
    pub fn system(self, prompt: impl Into<String>) -> Self {
        self.edited(|config| config.system = prompt.into())
    }

    /// Sets the tools, in place of any earlier ones.
    pub fn tools(self, tools: impl Into<ToolSet>) -> Self {
        self.edited(|config| config.tools = tools.into())
    }

    /// The most tokens of one reply, thinking included. The default is 32,000.
    pub fn max_tokens(self, tokens: u32) -> Self {
        self.edited(|config| config.max_tokens = tokens)
    }

    /// The most replies in one run. The default is 50.
    pub fn max_turns(self, turns: u32) -> Self {
        self.edited(|config| config.max_turns = turns)
    }

    /// Stops a run before its next request once it has used this many tokens, cached ones included.
    pub fn token_budget(self, tokens: u64) -> Self {
        self.edited(|config| config.token_budget = Some(tokens))
    }

    /// Stops a run after this long, wherever it is.
    pub fn time_budget(self, limit: Duration) -> Self {
        self.edited(|config| config.time_budget = Some(limit))
    }

    /// The most calls that run at once. The default is 16.
    pub fn concurrency(self, calls: usize) -> Self {
        self.edited(|config| config.concurrency = calls.max(1))
    }

    /// With `false`, asks the model for at most one call in a reply.
    pub fn parallel_calls(self, allowed: bool) -> Self {
        self.edited(|config| config.parallel_calls = allowed)
    }

    /// Sets how long the tools, the system prompt and the history are cached.
    pub fn cache(self, cache: Cache) -> Self {
        self.edited(|config| config.cache = cache)
    }

    /// Sets how the model thinks. Without it, the model's own default holds.
    pub fn thinking(self, thinking: Thinking) -> Self {
        self.field("thinking", thinking.to_json())
    }

    /// Sets how hard the model works. Without it, the model's own default holds.
    pub fn effort(self, effort: Effort) -> Self {
        self.edited(|config| config.effort = Some(effort))
    }

    /// Has the server sum up the history once the input passes this many tokens (50,000 or more).
    pub fn compact_at(self, input_tokens: u64) -> Self {
        self.context_edit("compact_20260112", "compact-2026-01-12", input_tokens)
    }

    /// Has the server leave out old tool results once the input passes this many tokens.
    pub fn clear_tool_results_at(self, input_tokens: u64) -> Self {
        self.context_edit(
            "clear_tool_uses_20250919",
            "context-management-2025-06-27",
            input_tokens,
        )
    }

    /// Adds a member to the body of every request, such as `metadata` or `stop_sequences`.
    pub fn field(self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.edited(|config| _ = config.fields.insert(name.into(), value.into()))
    }

    /// Turns a beta on.
    pub fn beta(self, name: impl Into<String>) -> Self {
        self.edited(|config| _ = config.betas.insert(name.into()))
    }

    /// Decides about each call before it starts, one call at a time and in the model's order.
    ///
    /// ```
    /// # use agent_core::{Agent, Decision};
    /// # fn ask_first(agent: Agent) -> Agent {
    /// agent.hook(|call| async move {
    ///     if call.is_read_only() { Decision::allow() } else { Decision::pause() }
    /// })
    /// # }
    /// ```
    pub fn hook<F>(self, decide: impl Fn(ToolCall) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Decision> + Send + 'static,
    {
        self.edited(|config| config.hook = Some(Arc::new(move |call| Box::pin(decide(call)))))
    }

    /// With `true`, spans also record prompts, replies, arguments and results.
    pub fn trace_content(self, record: bool) -> Self {
        self.edited(|config| config.trace_content = record)
    }

    fn context_edit(self, kind: &'static str, beta: &str, input_tokens: u64) -> Self {
        let edit =
            json!({"type": kind, "trigger": {"type": "input_tokens", "value": input_tokens}});
        self.beta(beta)
            .edited(|config| _ = config.context_edits.insert(kind, edit))
    }

    fn edited(mut self, edit: impl FnOnce(&mut Config)) -> Self {
        let config = Arc::make_mut(&mut self.0);
        config.prefix = OnceLock::new();
        edit(config);
        self
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent")
            .field("model", &self.0.model)
            .field("tools", &self.0.tools)
            .finish_non_exhaustive()
    }
}
