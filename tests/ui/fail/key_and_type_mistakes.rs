#![allow(unused)]
use agent_core::{tool, tool_set};

struct Widget;

/// Find an order.
#[tool(raed_only)] // error
async fn find(
    widget: Widget, // error
) {}

fn main() {
    tool_set![find];
}
