#![allow(unused)]
use agent_core::{tool, tool_set};

#[tool(description = " ")] // error
async fn find() {}

fn main() {
    tool_set![find];
}
