#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    #[arg(min = 1, min = 2)] limit: u32, // error
) {}

fn main() {
    tool_set![find];
}
