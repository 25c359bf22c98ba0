//! `cargo run --example approval`
//!
//! A hook pauses the run before any call that changes something. The conversation is saved to a
//! file, and another process approves or denies each waiting call and resumes.

use std::path::Path;
use std::process::Command;

use agent_core::testing::{Reply, Request, Step};
use agent_core::{Agent, Conversation, Decision, RunErrorKind, tool, tool_set};
use anyhow::{Result, ensure};
use examples::{Model, show};
use serde_json::{Value, json};

/// Pay a customer back.
#[tool(exclusive)]
async fn refund(order: u32, dollars: u32) -> String {
    format!("Refunded ${dollars} for order {order}.")
}

fn agent(model: &Model) -> Agent {
    let agent = Agent::new(model.client()).tools(tool_set![refund]);
    agent.hook(|call| async move {
        if call.is_read_only() {
            Decision::allow()
        } else {
            Decision::pause()
        }
    })
}

#[tokio::main]
async fn main() -> Result<()> {
    match std::env::args_os().nth(1) {
        None => begin().await,
        Some(file) => review(file.as_ref()).await,
    }
}

async fn begin() -> Result<()> {
    let model = Model::claude_or([ask_for_refunds()]).await?;
    let mut chat = Conversation::new();
    let prompt = "Refund $40 for order 17 and $900 for order 18, both at once.";
    match agent(&model).send(&mut chat, prompt).await {
        Err(error) if matches!(error.kind(), RunErrorKind::Paused(_)) => println!("{error}"),
        outcome => return examples::print_now(outcome?.text()),
    }

    let folder = tempfile::tempdir()?;
    let file = folder.path().join("conversation.json");
    std::fs::write(&file, serde_json::to_vec(&chat)?)?;
    println!("Saved. A new process takes over.\n");
    let status = Command::new(std::env::current_exe()?).arg(file).status()?;
    ensure!(status.success(), "the review failed");
    Ok(())
}

async fn review(file: &Path) -> Result<()> {
    let mut chat: Conversation = serde_json::from_slice(&std::fs::read(file)?)?;
    for call in Vec::from_iter(chat.paused_calls()) {
        // A real program would ask a person here.
        let input: Value = serde_json::from_str(call.input())?;
        if input["dollars"]
            .as_u64()
            .is_some_and(|dollars| dollars <= 100)
        {
            chat.approve(call.id())?;
        } else {
            chat.deny(call.id(), "A refund over $100 needs a manager.")?;
        }
    }
    let model = Model::claude_or([report()]).await?;
    show(agent(&model).resume(&mut chat)).await?;
    Ok(())
}

// These two stand in for Claude when there is no key.

fn ask_for_refunds() -> Step {
    Reply::call("refund", json!({"order": 17, "dollars": 40}))
        .and_call("refund", json!({"order": 18, "dollars": 900}))
        .into()
}

fn report() -> Step {
    Step::with(|request: &Request| {
        let results = request.tool_results();
        Reply::text(format!(
            "First: {}\nSecond: {}",
            results[0].text, results[1].text
        ))
    })
}
