#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find() {}

fn main() {
    let more = tool_set![];
    tool_set![find, more]; // error
}
