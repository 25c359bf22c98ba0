#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    (x, y): (u8, u8), // error
) {}

fn main() {
    tool_set![find];
}
