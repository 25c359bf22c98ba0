#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    #[arg(default = 20)] limit: Option<u32>, // error
) {}

fn main() {
    tool_set![find];
}
