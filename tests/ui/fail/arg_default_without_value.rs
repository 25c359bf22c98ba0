#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    #[arg(default)] limit: u32, // error
) {}

fn main() {
    tool_set![find];
}
