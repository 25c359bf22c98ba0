#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn größe() {} // error

fn main() {
    tool_set![größe];
}
