//! A one-tool agent, for build cost.
use agent_core::{Agent, Client, tool, tool_set};

#[tool(description = "Add two numbers.")]
async fn add(a: i32, b: i32) -> i32 {
    a + b
}

#[tokio::main]
async fn main() {
    let agent = Agent::new(Client::from_env().unwrap()).tools(tool_set![add]);
    println!("{}", agent.run("Add 1 and 2.").await.unwrap().text());
}
