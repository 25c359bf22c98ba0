#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    rows: &[&[&str]], // error
) {}

fn main() {
    tool_set![find];
}
