#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find() -> Result<Odrer, String> { // error
    Err(String::new())
}

fn main() {
    tool_set![find];
}
