#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    #[state] log: &mut Vec<u8>, // error
) {}

fn main() {
    tool_set![find(vec![0u8])];
}
