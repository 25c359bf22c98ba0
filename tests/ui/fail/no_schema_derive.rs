#![allow(unused)]
use agent_core::{tool, tool_set};

#[derive(serde::Deserialize)]
struct Widget;

/// Find an order.
#[tool]
async fn find(
    widget: Widget, // error
) {}

fn main() {
    tool_set![find];
}
