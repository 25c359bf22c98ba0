//! The `agent-tools` program: lists, calls and serves the ready-made tools, or runs an agent on them.

mod call;
mod catalog;
mod config;
mod input;
mod list;
mod options;
mod output;
mod run;
mod setup;
mod signals;

use std::process::ExitCode;
use std::time::Duration;

use agent_core::mcp;
use anyhow::Result;
use clap::Parser;
use tokio::runtime::Builder;

use catalog::Toolbox;
use config::Config;
use options::{Command, Options};

/// How a command ended that was set up well. An `Err` beside it means wrong usage or set-up.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Done,
    Failed,
}

fn main() -> ExitCode {
    match start(Options::parse()) {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Failed) => ExitCode::FAILURE,
        Err(error) => {
            output::error(error);
            ExitCode::from(2)
        }
    }
}

fn start(options: Options) -> Result<Status> {
    let config = Config::load(&options)?;
    let mut builder = match options.command {
        Command::List { .. } | Command::Call { .. } => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    let runtime = builder.enable_all().build()?;
    let status = runtime.block_on(async {
        match options.command {
            Command::List { json, .. } => list::list(&config, json).await,
            Command::Call { name, json, .. } => {
                signals::until_stopped(call::call(&config, &name, json)).await
            }
            Command::Run { prompt, .. } => run::run(&config, prompt).await,
            Command::Mcp { .. } => signals::until_stopped(serve(&config)).await,
        }
    });
    // Cancelled calls get to end their processes, but a thread that waits for input is left behind.
    runtime.shutdown_timeout(Duration::from_millis(500));
    status
}

async fn serve(config: &Config) -> Result<Status> {
    let tools = Toolbox::offer(config, setup::guard(config)?).await?;
    let server = mcp::Server::new(tools).name("agent-tools", env!("CARGO_PKG_VERSION"));
    Ok(output::status_of(server.serve_stdio().await))
}
