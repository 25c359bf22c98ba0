//! What the examples share: the choice of a model, and the printing of a run.

use std::io::Write;

use agent_core::testing::{self, Request, ScriptedModel, Step};
use agent_core::{Client, Event, Reply, Run};
use anyhow::{Result, bail};

/// Claude if there is a key, and otherwise a scripted model that lives as long as this does.
pub struct Model {
    client: Client,
    scripted: Option<ScriptedModel>,
}

impl Model {
    /// Claude if `ANTHROPIC_API_KEY` is set, or else a model that answers with these steps.
    pub async fn claude_or(script: impl IntoIterator<Item = Step>) -> Result<Self> {
        if std::env::var("ANTHROPIC_API_KEY").is_ok_and(|key| !key.trim().is_empty()) {
            return Ok(Self {
                client: Client::from_env()?,
                scripted: None,
            });
        }
        println!("No ANTHROPIC_API_KEY: using the scripted model. The tools really run.\n");
        let model = ScriptedModel::start(script).await?;
        Ok(Self {
            client: model.client(),
            scripted: Some(model),
        })
    }

    /// A client of this model. In your own program, this is `Client::from_env()?`.
    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// Whether the scripted model stands in for Claude.
    pub fn is_scripted(&self) -> bool {
        self.scripted.is_some()
    }
}

/// A step whose reply is made from the text of the latest tool results.
/// If one of them is an error, the request fails, and with it the example.
pub fn from_results(reply: impl Fn(&[String]) -> testing::Reply + Send + 'static) -> Step {
    Step::with(move |request: &Request| {
        let results = request.tool_results();
        if let Some(failed) = results.iter().find(|result| result.is_error) {
            return Step::error(400, format!("{} failed: {}", failed.name, failed.text));
        }
        reply(&Vec::from_iter(
            results.into_iter().map(|result| result.text),
        ))
        .into()
    })
}

/// Runs to the answer, printing the text, each call and each result as they happen.
pub async fn show(run: Run<'_>) -> Result<Reply> {
    let mut events = run.stream();
    let mut is_mid_line = false;
    while let Some(event) = events.next().await {
        let line = match event? {
            Event::Text(text) => {
                print_now(&text)?;
                is_mid_line = !text.ends_with('\n');
                continue;
            }
            Event::CallStart(call) => format!("-> {}({})", call.name(), call.input()),
            Event::CallEnd { call, result, .. } => {
                let outcome = if result.is_error() { " failed" } else { "" };
                format!("<- {}{outcome}: {}", call.name(), result.text())
            }
            Event::Retry { call, error, .. } => {
                let what = call.as_ref().map_or("the request", |call| call.name());
                format!("   retrying {what}: {error}")
            }
            Event::Done(reply) => {
                println!();
                return Ok(reply);
            }
            _ => continue,
        };
        if std::mem::take(&mut is_mid_line) {
            println!();
        }
        print_now(&format!("{}\n", line.replace('\n', "\n   ")))?;
    }
    bail!("the run ended without an answer")
}

/// Prints at once, without control characters: a model's text must not steer the terminal.
pub fn print_now(text: &str) -> Result<()> {
    let text = text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "");
    let mut terminal = std::io::stdout().lock();
    terminal.write_all(text.as_bytes())?;
    Ok(terminal.flush()?)
}
