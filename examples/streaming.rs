//! `cargo run --example streaming`
//!
//! A run as a stream of events: thinking, text and tool input as they arrive, then results and
//! usage. The run advances only while it is read, and dropping the stream cancels it.

use agent_core::testing::{Reply, Step};
use agent_core::{Agent, Event, Thinking, tool, tool_set};
use examples::{Model, from_results, print_now};
use serde_json::json;

/// List the prime factors of a number.
#[tool(read_only)]
fn factorize(#[arg(min = 2)] number: u32) -> Vec<u32> {
    let (mut rest, mut factors) = (number, Vec::new());
    for divisor in 2..=number.isqrt() {
        while rest.is_multiple_of(divisor) {
            factors.push(divisor);
            rest /= divisor;
        }
    }
    factors.extend((rest > 1).then_some(rest));
    factors
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let model = Model::claude_or(script()).await?;
    let agent = Agent::new(model.client())
        .thinking(Thinking::Summarized)
        .tools(tool_set![factorize]);

    let mut events = agent.run("What are the prime factors of 9699691?").stream();
    while let Some(event) = events.next().await {
        print_now(&match event? {
            Event::Thinking(piece) | Event::Text(piece) => piece,
            Event::ToolInput { json, .. } => json,
            Event::CallEnd {
                call,
                result,
                duration,
                ..
            } => {
                format!(
                    "[{} gave {} in {duration:.0?}]\n",
                    call.name(),
                    result.text()
                )
            }
            Event::Turn {
                usage, stop_reason, ..
            } => {
                format!("\n[{stop_reason} after {} tokens]\n", usage.output_tokens)
            }
            Event::Done(reply) => format!("[done in {} turns]\n", reply.turns()),
            _ => continue,
        })?;
    }
    Ok(())
}

/// Stands in for Claude when there is no key.
fn script() -> [Step; 2] {
    [
        Reply::new()
            .and_thinking("The tool is surer than my own arithmetic.\n")
            .and_text("I will factorize it.\n")
            .and_call("factorize", json!({"number": 9_699_691}))
            .into(),
        from_results(|factors| Reply::text(format!("The prime factors are {}.", factors[0]))),
    ]
}
