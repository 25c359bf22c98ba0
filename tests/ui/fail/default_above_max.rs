#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    #[arg(default = 200, max = 100)] limit: u32, // error
) {}

fn main() {
    tool_set![find];
}
