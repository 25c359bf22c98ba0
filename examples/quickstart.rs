//! `cargo run --example quickstart`
//!
//! Annotate a function, and Claude calls it.

use agent_core::testing::{Reply, Step};
use agent_core::{Agent, tool, tool_set};
use examples::{Model, from_results, show};
use serde_json::json;

/// Count how often a letter occurs in a word.
#[tool(read_only)]
async fn count_letter(
    /// The word to look in.
    word: &str,
    /// The letter to count.
    letter: char,
) -> usize {
    let is_match = |other: &char| other.to_lowercase().eq(letter.to_lowercase());
    word.chars().filter(is_match).count()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let model = Model::claude_or(script()).await?;
    let agent = Agent::new(model.client())
        .system("Count with your tool, then answer in one sentence.")
        .tools(tool_set![count_letter]);

    let question = "How many times is the letter r in the word strawberry?";
    println!("{question}");
    // `agent.run(question).await?` is enough for the answer; `show` also prints each step.
    let reply = show(agent.run(question)).await?;
    println!(
        "({} turns, {} tokens)",
        reply.turns(),
        reply.usage().total_tokens()
    );
    Ok(())
}

/// Stands in for Claude when there is no key.
fn script() -> [Step; 2] {
    [
        Reply::call("count_letter", json!({"word": "strawberry", "letter": "r"})).into(),
        from_results(|count| Reply::text(format!("The letter r occurs {} times.", count[0]))),
    ]
}
