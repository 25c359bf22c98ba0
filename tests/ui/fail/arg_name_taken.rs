#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    id: u32,
    #[arg(name = "id")] other: u32, // error
) {}

fn main() {
    tool_set![find];
}
