#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(#[state] db: &str) {
    let x = ; // error
}

fn main() {
    tool_set![find("db")];
}
