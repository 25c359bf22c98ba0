#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find() -> Result<Result<u8, String>, String> { // error
    Ok(Ok(1))
}

fn main() {
    tool_set![find];
}
