#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async unsafe fn find() {} // error

fn main() {
    tool_set![find];
}
