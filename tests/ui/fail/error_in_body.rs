#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find() -> u8 {
    "one" // error
}

fn main() {
    tool_set![find];
}
