//! rig's agent. Usage: client [parallel] [notimeout] <workload> <base URL>
use futures::StreamExt;
use rig::{
    prelude::*,
    providers::anthropic::AnthropicConfig,
    streaming::{Item, StreamEvent},
};
use std::sync::atomic::Ordering::Relaxed;

async fn conversation(agent: &Agent, stream: bool, parallel: bool) -> usize {
    let mut run = agent.prompt("go").max_turns(250);
    if parallel {
        run = run.tool_concurrency(4);
    }
    if !stream {
        return run.await.unwrap().output().len();
    }
    let (mut items, mut size) = (run.stream(), 0);
    while let Some(item) = items.next().await {
        if let MultiTurnStreamItem::StreamAssistantItem(Item::Event(StreamEvent::Text {
            text,
            ..
        })) = item.unwrap()
        {
            size += text.len();
        }
    }
    size
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let args: Vec<String> = std::env::args().collect();
    let [flags @ .., workload, url] = &args[1..] else {
        panic!("usage: client [parallel] [notimeout] <workload> <base URL>")
    };
    let parallel = flags.iter().any(|flag| flag == "parallel");
    let mut model = AnthropicConfig::new("test")
        .with_base_url(url)
        .client()
        .completion("claude-sonnet-4-6");
    if flags.iter().any(|flag| flag == "notimeout") {
        model = model.with_idle_timeout(None);
    }
    let agent: &Agent = Box::leak(Box::new(peer_rig::agent(
        AgentBuilder::new(model).max_tokens(1024),
    )));
    let stream = matches!(&**workload, "w3a" | "w3b" | "w5");
    let mut size = 0;
    if workload == "w4" {
        let tasks: Vec<_> = (0..1000)
            .map(|_| tokio::spawn(conversation(agent, false, parallel)))
            .collect();
        for task in tasks {
            size += task.await.unwrap();
        }
    } else {
        for _ in 0..if workload == "w1" { 500 } else { 1 } {
            size += conversation(agent, stream, parallel).await;
        }
    }
    println!("{} {size}", peer_rig::CALLS.load(Relaxed));
}
