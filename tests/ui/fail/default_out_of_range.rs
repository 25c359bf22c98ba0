#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    #[arg(default = 300)] limit: u8, // error
) {}

fn main() {
    tool_set![find];
}
