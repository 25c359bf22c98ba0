#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    widget: Wdiget, // error
) {}

fn main() {
    tool_set![find];
}
