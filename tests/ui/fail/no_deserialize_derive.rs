#![allow(unused)]
use agent_core::{tool, tool_set};

#[derive(schemars::JsonSchema)]
struct Widget;

/// Find an order.
#[tool]
async fn find(
    widgets: Option<Vec<Widget>>, // error
) {}

fn main() {
    tool_set![find];
}
