#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    #[state] #[arg(min = 1)] limit: u32, // error
) {}

fn main() {
    tool_set![find(1)];
}
