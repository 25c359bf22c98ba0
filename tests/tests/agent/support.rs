//! An agent on a scripted model, with tools that write down what they do.

pub use agent_core::{
    Agent, Conversation, Decision, Event, RunError, RunErrorKind, Tool, ToolChoice, ToolError,
    ToolSet,
    testing::{Reply, Request, ScriptedModel, Step},
    tool, tool_set,
};
pub use serde_json::{Value, json};
pub use std::time::Duration;

use agent_core::{Client, EventStream};
use std::sync::Arc;
use tokio::sync::watch;

/// Longer than any test waits for something that is bound to happen.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// What has happened, in order. Tests wait for entries instead of for time to pass.
#[derive(Clone, Default)]
pub struct Journal(Arc<watch::Sender<Vec<String>>>);

impl Journal {
    pub fn add(&self, entry: impl Into<String>) {
        self.0.send_modify(|entries| entries.push(entry.into()));
    }

    pub fn entries(&self) -> Vec<String> {
        self.0.borrow().clone()
    }

    pub async fn wait_for(&self, entry: &str) {
        let mut entries = self.0.subscribe();
        let seen = entries.wait_for(|entries| entries.iter().any(|other| other == entry));
        let seen = tokio::time::timeout(PATIENCE, seen).await.is_ok();
        assert!(seen, "no `{entry}` in {:?}", self.entries());
    }

    async fn work(&self, key: &str, after: Option<&str>) -> String {
        struct Unfinished<'a>(&'a Journal, &'a str);
        impl Drop for Unfinished<'_> {
            fn drop(&mut self) {
                self.0.add(format!("stopped {}", self.1));
            }
        }
        self.add(format!("start {key}"));
        let unfinished = Unfinished(self, key);
        if let Some(entry) = after {
            self.wait_for(entry).await;
        }
        tokio::task::yield_now().await;
        std::mem::forget(unfinished);
        self.add(format!("end {key}"));
        format!("did {key}")
    }
}

/// Read something.
#[tool(read_only)]
pub async fn read(#[state] journal: &Journal, key: &str, after: Option<&str>) -> String {
    journal.work(key, after).await
}

/// Change something.
#[tool]
pub async fn post(#[state] journal: &Journal, key: &str, after: Option<&str>) -> String {
    journal.work(key, after).await
}

/// Change something, alone.
#[tool(exclusive)]
pub async fn edit(#[state] journal: &Journal, key: &str, after: Option<&str>) -> String {
    journal.work(key, after).await
}

pub struct Rig {
    pub model: ScriptedModel,
    pub journal: Journal,
    pub tools: ToolSet,
    pub agent: Agent,
}

/// A rig whose script is these replies and steps.
macro_rules! rig {
    ($($step:expr),* $(,)?) => {{
        let steps: Vec<Step> = vec![$(Step::from($step)),*];
        Rig::new(ScriptedModel::start(steps).await.unwrap())
    }};
}
pub(crate) use rig;

macro_rules! assert_stops {
    ($outcome:expr, $kind:pat) => {{
        let error: RunError = $outcome.expect_err("the run should have stopped");
        assert!(matches!(error.kind(), $kind), "{error:?}");
        error
    }};
}
pub(crate) use assert_stops;

impl Rig {
    pub fn new(model: ScriptedModel) -> Self {
        let journal = Journal::default();
        let tools = tool_set![
            read(journal.clone()),
            post(journal.clone()),
            edit(journal.clone())
        ];
        let agent = Agent::new(model.client()).system("Be brief.").tools(&tools);
        Self {
            model,
            journal,
            tools,
            agent,
        }
    }

    /// The agent with more tools.
    pub fn agent_with(&self, more: impl Into<ToolSet>) -> Agent {
        self.agent
            .clone()
            .tools(self.tools.clone().merge(more).unwrap())
    }

    /// An agent that gives up on a silent stream after `limit`, without a retry.
    pub fn impatient_agent(&self, limit: Duration) -> Agent {
        let client = Client::builder()
            .api_key("scripted")
            .base_url(self.model.url());
        Agent::new(client.idle_timeout(limit).max_retries(0).build().unwrap()).tools(&self.tools)
    }

    pub fn request(&self, position: usize) -> Request {
        self.model.requests()[position].clone()
    }

    pub fn last(&self) -> Request {
        self.model.requests().pop().unwrap()
    }

    /// The texts of the results in the last request. An error's begins with `!`.
    pub fn results(&self) -> Vec<String> {
        let results = self.last().tool_results().into_iter();
        results
            .map(|result| format!("{}{}", if result.is_error { "!" } else { "" }, result.text))
            .collect()
    }

    /// Requires that each result of the last request begins as given.
    #[track_caller]
    pub fn assert_results(&self, beginnings: &[&str]) {
        let results = self.results();
        let fits = results
            .iter()
            .zip(beginnings)
            .all(|(text, start)| text.starts_with(start));
        assert!(fits && results.len() == beginnings.len(), "{results:#?}");
    }

    /// Saves, loads and resumes the conversation, and requires that the model takes it.
    pub async fn assert_resumes(&self, chat: &Conversation) -> Conversation {
        self.model.push(Reply::text("Resumed."));
        let mut chat = reloaded(chat);
        assert_eq!(
            self.agent.resume(&mut chat).await.unwrap().text(),
            "Resumed."
        );
        chat
    }

    /// The same with a new prompt.
    pub async fn assert_goes_on(&self, chat: &Conversation) {
        self.model.push(Reply::text("Going on."));
        let reply = self.agent.send(&mut reloaded(chat), "Go on.").await;
        assert_eq!(reply.unwrap().text(), "Going on.");
    }
}

/// A reply with these calls, each a tool and its `key`.
pub fn calls(calls: &[(&str, &str)]) -> Reply {
    let add = |reply: Reply, (tool, key): &(&str, &str)| reply.and_call(*tool, json!({"key": key}));
    calls.iter().fold(Reply::new(), add)
}

pub fn done() -> Reply {
    Reply::text("Done.")
}

/// A tool without parameters.
pub fn plain_tool<F, O>(name: &str, run: impl Fn() -> F + Send + Sync + 'static) -> Tool
where
    F: Future<Output = Result<O, ToolError>> + Send + 'static,
    O: Into<agent_core::Content>,
{
    let schema = json!({"type": "object", "properties": {}});
    Tool::new(name, "A tool.", schema, move |_: Value| run())
}

pub fn reloaded(chat: &Conversation) -> Conversation {
    serde_json::from_str(&serde_json::to_string(chat).unwrap()).unwrap()
}

pub fn messages(request: &Request) -> &[Value] {
    request.body()["messages"].as_array().unwrap()
}

/// The types of a message's blocks.
pub fn kinds(message: &Value) -> Vec<&str> {
    let blocks = message["content"].as_array().unwrap().iter();
    blocks
        .map(|block| block["type"].as_str().unwrap())
        .collect()
}

pub fn last_kinds(request: &Request) -> Vec<&str> {
    kinds(messages(request).last().unwrap())
}

pub async fn drain(mut stream: EventStream<'_>) -> (Vec<Event>, Option<RunError>) {
    let mut events = Vec::new();
    while let Some(event) = stream.next().await {
        match event {
            Ok(event) => events.push(event),
            Err(error) => return (events, Some(error)),
        }
    }
    (events, None)
}

pub fn streamed_text(events: &[Event]) -> String {
    let texts = events.iter().filter_map(|event| match event {
        Event::Text(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}
