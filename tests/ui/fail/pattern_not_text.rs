#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    #[arg(pattern = 5)] id: String, // error
) {}

fn main() {
    tool_set![find];
}
