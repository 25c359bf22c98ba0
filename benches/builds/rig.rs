//! A one-tool agent, for build cost. Usage: hello <base URL>
use rig::{prelude::*, providers::anthropic::AnthropicConfig, rig_tool, tool::ToolExecutionError};

#[rig_tool(description = "Add two numbers.")]
async fn add(a: i32, b: i32) -> Result<i32, ToolExecutionError> {
    Ok(a + b)
}

#[tokio::main]
async fn main() {
    let url = std::env::args().nth(1).expect("base URL");
    let model = AnthropicConfig::new("test")
        .with_base_url(url)
        .client()
        .completion("claude-sonnet-4-6");
    let agent = AgentBuilder::new(model).tool(Add).build();
    println!(
        "{}",
        agent
            .prompt("Add 1 and 2.")
            .max_turns(3)
            .await
            .unwrap()
            .output()
    );
}
