//! MCP in both directions.
#![cfg(feature = "mcp")]

mod http;
mod official;
mod remote;
mod stream;
mod tools;

use agent_core::mcp::{Remote, Server};
use std::{env, process, time::Duration};
use tokio::task::JoinSet;

/// Set in a copy of this test program that is to act as a server on its standard streams.
const ROLE: &str = "TEST_MCP_CHILD";

/// The arguments with which this program runs only the current test. That test must first call
/// `become_child`.
fn child_arguments() -> [String; 4] {
    let test = std::thread::current().name().unwrap().to_owned();
    [
        test,
        "--exact".into(),
        "--include-ignored".into(),
        "--quiet".into(),
    ]
}

fn child() -> Remote {
    Remote::command(env::current_exe().unwrap(), child_arguments()).env(ROLE, "yes")
}

/// In the child, runs `role` and exits. In the test itself, does nothing.
async fn become_child(role: impl Future<Output = ()>) {
    if env::var_os(ROLE).is_some() {
        role.await;
        process::exit(0);
    }
}

async fn serve_stdio() {
    tools::server().0.serve_stdio().await.unwrap();
}

/// The server's URL, and its task, which stops when dropped.
async fn listen(server: Server) -> (String, JoinSet<()>) {
    let server = server.listen(0).await.unwrap();
    let (url, mut task) = (server.url().to_owned(), JoinSet::new());
    task.spawn(server.serve());
    (url, task)
}

async fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..2000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    panic!("never happened: {what}");
}
