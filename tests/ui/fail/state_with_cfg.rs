#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    #[cfg(unix)] #[state] db: &str, // error
) {}

fn main() {
    tool_set![find("db")];
}
