#![allow(unused)]
use agent_core::{tool, tool_set};

#[derive(serde::Serialize)]
struct Missing;

/// Find an order.
#[tool]
async fn find() -> Result<u8, Missing> { // error
    Err(Missing)
}

fn main() {
    tool_set![find];
}
