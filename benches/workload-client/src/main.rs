//! Usage: `workload-client <workload> <base URL>`. Prints the calls run and the bytes of final text.
//! A workload's name can end in a multiple of its size, as in `w4x10`.

mod tools;

use agent_core::{Agent, Client, Event, RunError};
use std::{error::Error, sync::atomic::Ordering::Relaxed};

async fn awaited(agent: Agent) -> Result<usize, RunError> {
    Ok(agent.run("go").await?.text().len())
}

async fn streamed(agent: Agent) -> Result<usize, RunError> {
    let (mut events, mut bytes) = (agent.run("go").stream(), 0);
    while let Some(event) = events.next().await {
        if let Event::Text(text) = event? {
            bytes += text.len();
        }
    }
    Ok(bytes)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [workload, url] = &arguments[..] else {
        return Err("usage: workload-client <workload> <base URL>".into());
    };
    let (workload, scale) = workload.split_once('x').unwrap_or((workload, "1"));
    let scale = scale.parse::<u32>()?;
    let agent = Agent::new(Client::builder().api_key("test").base_url(url).build()?)
        .model("claude-sonnet-4-6")
        .max_tokens(1024)
        .max_turns(250 * scale)
        .tools(tools::all());
    let mut bytes = 0;
    match workload {
        "w1" => {
            for _ in 0..500 * scale {
                bytes += awaited(agent.clone()).await?;
            }
        }
        "w4" => {
            let runs: Vec<_> = (0..1000 * scale)
                .map(|_| tokio::spawn(awaited(agent.clone())))
                .collect();
            for run in runs {
                bytes += run.await??;
            }
        }
        "w3a" | "w3b" | "w5" => bytes = streamed(agent).await?,
        _ => bytes = awaited(agent).await?,
    }
    println!("{} {bytes}", tools::CALLS.load(Relaxed));
    Ok(())
}
