#![allow(unused)]
use agent_core::{tool, tool_set};

#[tool(descripton = "Find an order.")] // error
async fn find() {}

fn main() {
    tool_set![find];
}
